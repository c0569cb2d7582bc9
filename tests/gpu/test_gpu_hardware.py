"""What the interpreter hides: a card's rounding, its memory, and its compiler."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from oracle import G, assert_promise, logpdf

import parzen

torch = pytest.importorskip("torch")
triton = pytest.importorskip("triton")

import triton.language as tl  # noqa: E402
from triton.runtime.interpreter import (  # noqa: E402
    InterpretedFunction,
    TensorHandle,
    interpreter_builder,
)

from parzen.engine.gpu import forms, loop  # noqa: E402
from parzen.engine.gpu.errors import Rounding  # noqa: E402


def cut(values, largest):
    """Toward zero, to the 24 bits that `largest` has."""
    unit = np.ldexp(1.0, np.frexp(largest)[1] - 24)
    return np.trunc(values / unit) * unit


def tensor_core(left, right, total):
    """Sixteen exact products and the sum so far are cut beside the largest, added and cut again."""
    left, right, total = (array.astype(float) for array in (left, right, total))
    used = np.ix_(left.any(axis=1), right.any(axis=0))  # the rest is padding
    left, right = left[used[0][:, 0]], right[:, used[1][0]]
    for start in range(0, len(right), 16):
        axes = slice(start, start + 16)
        terms = np.concatenate([left.T[axes, :, None] * right[axes, None], total[used][None]])
        added = cut(terms, np.abs(terms).max(axis=0)).sum(axis=0)
        total[used] = cut(added, added)
    return total.astype(np.float32)


@pytest.fixture(params=[-1, 1], ids=["low", "high"])
def rough(request, monkeypatch):
    """Approximate functions are always three ulps off one way, and give 0 for tiny results."""

    def approximate(exact):
        def function(*handles):
            result = exact(*handles)
            if result.data.dtype == np.float32:
                moved = result.data * np.float32(1 + request.param * 3 * 2.0**-23)
                result.data = np.where(np.abs(moved) < 2.0**-126, np.float32(0), moved)
            return result

        return function

    def dot(left, right, total, *options, exact=interpreter_builder.create_dot):
        if left.data.dtype == np.float64:
            return exact(left, right, total, *options)
        assert left.data.dtype == np.float16  # float32 would be rounded to TF32
        return TensorHandle(tensor_core(left.data, right.data, total.data), tl.float32)

    for name in ("create_exp2", "create_sqrt", "create_fdiv"):
        exact = getattr(interpreter_builder, name)
        monkeypatch.setattr(interpreter_builder, name, approximate(exact))
    monkeypatch.setattr(interpreter_builder, "create_dot", dot)


def two_clusters(dimension, length):
    """Far from their centre, and alike on all axes, so that roundings do not cancel."""
    sides = np.where(np.arange(41) % 2, -1.0, 1.0)[:, None] * (np.arange(41) > 0)[:, None]
    rows = sides * length + G(41, 1) + 0.01 * G(41, dimension)
    rows[0] = 0
    return rows / dimension**0.5


@pytest.mark.usefixtures("rough")
@pytest.mark.parametrize(
    ("kernel", "dimension", "length"),
    [
        ("gaussian", 1, 1000),
        ("gaussian", 8, 300),
        ("exponential", 2, 3000),
        ("gaussian", 16, 40),
        ("gaussian", 128, 30),
        ("gaussian", 784, 15),
    ],
)
def test_the_bound_covers_a_cards_rounding(monkeypatch, launches, kernel, dimension, length):
    bounds, bound = [], Rounding.of_smooth_sum
    monkeypatch.setattr(
        Rounding, "of_smooth_sum", lambda *given: bounds.append(bound(*given)) or bounds[-1]
    )
    data = two_clusters(dimension, length)
    queries = data + G(41, 1)[::-1] / dimension**0.5
    found = parzen.kde(data, bandwidth=1, kernel=kernel, rtol=0.01, device="cuda").logpdf(queries)
    assert [launch["dtype"].itemsize for launch in launches] == [4 if dimension <= 8 else 2]
    shares = np.abs(found - logpdf(data, queries, 1.0, kernel)) / bounds[-1].numpy()
    assert 1e-2 < shares.max() < 1  # it holds, and is not idly wide


@pytest.mark.usefixtures("rough")
@pytest.mark.parametrize(
    ("kernel", "dimension"), [("linear", 2), ("tophat", 2), ("tophat", 40), ("triweight", 40)]
)
def test_margins_cover_a_cards_rounding(launches, kernel, dimension):
    data, gaps = two_clusters(dimension, 8)[:3], np.geomspace(1e-9, 0.5, 50)
    queries = data[1] - np.r_[1 - gaps, 1 + gaps][:, None] / dimension**0.5
    estimate = parzen.kde(data, bandwidth=1, kernel=kernel, rtol=5e-3, device="cuda")
    assert_promise(estimate.logpdf(queries), data, queries, 1.0, kernel, rtol=5e-3)
    assert launches[0]["dtype"].itemsize < 8


@pytest.mark.parametrize("dimension", [9, 784, 5000])
def test_tensor_cores_multiply_the_whole_numbers_exactly(dimension):
    rows = np.r_[np.ones((1, dimension)), np.eye(2, dimension), np.abs(G(5, dimension))]
    form = forms.form_of(torch.tensor(rows), forms.HALF_PRODUCTS, 8)
    wholes = form.coordinates[0, :, 0].transpose(0, 1).flatten(1).double().numpy()
    assert np.array_equal(tensor_core(wholes, wholes.T, np.zeros((8, 8))), wholes @ wholes.T)
    assert (wholes @ wholes.T).max() > 0.9 * 2**24


def test_no_access_leaves_its_array(monkeypatch):
    arrays, seen, run = [], [], InterpretedFunction.run

    def launch(function, *arguments, **options):
        tensors = [value for value in arguments if isinstance(value, torch.Tensor)]
        arrays[:] = [(t.data_ptr(), t.data_ptr() + t.nbytes) for t in tensors]
        return run(function, *arguments, **options)

    def guarded(access):
        def function(pointers, *rest, **options):
            first, last = pointers.data.min(), pointers.data.max()
            seen.append(any(low <= first and last < high for low, high in arrays))
            return access(pointers, *rest, **options)

        return function

    monkeypatch.setattr(InterpretedFunction, "run", launch)
    for name in ("create_masked_load", "create_masked_store"):
        monkeypatch.setattr(interpreter_builder, name, guarded(getattr(interpreter_builder, name)))
    for dimension, rtol in [(3, 1e-3), (3, 1e-6), (3, 0), (33, 1e-3), (33, 1e-6)]:
        data, matrix = G(129 if rtol else 17, dimension), np.eye(dimension) + 1
        parzen.kde(data, bandwidth=matrix, rtol=rtol, device="cuda").leave_one_out()
    assert seen
    assert all(seen)


def test_offsets_pass_32_bits():
    @triton.jit
    def offset_of_tile(out, index, size):
        tl.store(out, loop._tile(0, index, size))

    out = torch.zeros(1, dtype=torch.int64)
    offset_of_tile[(1,)](out, 100_000, 784 * 128)
    assert out.item() == 100_000 * 784 * 128


def test_every_variant_compiles_for_hopper(tmp_path):
    script = Path(__file__).with_name("compile_for_hopper.py")
    environment = os.environ | {"TRITON_INTERPRET": "0", "TRITON_CACHE_DIR": str(tmp_path)}
    done = subprocess.run([sys.executable, script], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    kernels = json.loads(done.stdout)
    ways = [value for value in vars(forms).values() if isinstance(value, forms.Way)]
    assert len(kernels) == 2 * len(ways) + 1  # smooth and compact, and the one for mlcv
    for kernel in kernels:
        used = " ".join(kernel["instructions"])
        assert kernel["shared"] <= 99 * 1024  # the least that any card since Ampere allows
        assert kernel["spilled"] <= 64
        assert "tf32" not in used
        if kernel["double"]:
            assert "approx" not in used
        if kernel["method"] == forms.RAW.method and kernel["compact"]:
            assert "fma" not in used  # so an edge is rounded as it is in the interpreter
        if kernel["method"] == forms.HALF_PRODUCTS.method:
            assert "wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16" in used
        elif kernel["method"] == forms.DOUBLE_PRODUCTS.method:
            assert any(x.startswith("mma.sync") and x.endswith(".f64") for x in used.split())
        else:
            assert "shfl" not in used  # each sum stays in its thread
    assert sum(kernel["double"] for kernel in kernels) == 7
