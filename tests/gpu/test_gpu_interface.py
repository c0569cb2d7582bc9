"""Tensors in and out, bandwidth rules, the classifier and the benchmark."""

import pickle
import sys
from pathlib import Path

import numpy as np
import pytest
from oracle import G, assert_promise

import parzen
from parzen.selection.neighbourhoods import Neighbourhoods
from parzen.sklearn import DensityClassifier

torch = pytest.importorskip("torch")
triton = pytest.importorskip("triton")

from parzen.engine.gpu import route  # noqa: E402
from parzen.engine.gpu.devices import place_of  # noqa: E402
from parzen.engine.gpu.neighbourhoods import GpuNeighbourhoods  # noqa: E402


def fitted(data, **options):
    return parzen.kde(data, **{"bandwidth": 0.8, "device": "cuda"} | options)


@pytest.mark.parametrize("dtype", ["float64", "float32", "float16", "bfloat16", "int64", "uint8"])
def test_tensors_of_any_type_and_strides(dtype):
    tensor = torch.tensor(np.abs(3 * G(20, 41))).to(getattr(torch, dtype))
    data, queries = tensor.T[1::2, 1:11], tensor[:1, 3:13].expand(3, 10)
    with torch.device("meta"):  # where a tensor lands if its maker forgets to name a device
        found = fitted(data, bandwidth=4, rtol=1e-3).logpdf(queries)
    assert (found.dtype, found.device, found.shape) == (torch.float64, data.device, (3,))
    assert_promise(found.numpy(), data.double().numpy(), queries.double().numpy(), 4.0, rtol=1e-3)


@pytest.mark.parametrize("kernel", ["gaussian", "cosine"])
@pytest.mark.parametrize("rtol", [1e-3, 1e-6, 0])
def test_every_tensor_is_made_on_the_device(kernel, rtol):
    options = {"bandwidth": 30 * np.eye(9) + 1, "adaptive": np.exp(G(9) / 9), "kernel": kernel}
    with torch.device("meta"):
        found = fitted(G(9, 9), rtol=rtol, **options).leave_one_out()
    assert np.isfinite(found).all()


@pytest.mark.parametrize("dtype", [torch.float64, torch.uint8])
def test_tensors_are_used_in_place(monkeypatch, dtype):
    data, read, numpy = torch.tensor(np.abs(3 * G(150, 3))).to(dtype), [], torch.Tensor.numpy
    monkeypatch.setattr(
        torch.Tensor, "numpy", lambda self, **how: read.append(self.numel()) or numpy(self, **how)
    )
    estimate = fitted(data, rtol=1e-3)
    assert isinstance(estimate.pdf(data[:120]), torch.Tensor)
    assert (estimate.bandwidth, estimate.device, estimate.n) == (0.8, "cuda", 150)
    assert "summed on cuda" in repr(estimate)
    assert max(read) < 120 * 3
    assert estimate._summed._built.sums.gpu._points.data_ptr() == data.data_ptr()


@pytest.mark.parametrize("options", [{"bandwidth": "auto"}, {"adaptive": True}])
def test_a_rule_and_factors_leave_the_data_in_place(options):
    data = torch.tensor(G(30, 2)).float()
    there, here = fitted(data, **options), fitted(data.numpy(), device="cpu", **options)
    assert there._summed._built.sums.gpu._points.data_ptr() == data.data_ptr()
    assert np.array_equal(there.bandwidth, here.bandwidth)
    np.testing.assert_allclose(there.leave_one_out().numpy(), here.leave_one_out(), atol=1e-5)


@pytest.mark.parametrize("device", ["cpu", "cuda"])
@pytest.mark.parametrize("question", ["cdf", "sf", "quantile", "gradient"])
def test_a_tensor_will_do_for_any_array(question, device):
    data, factors, points = G(9), np.exp(G(9)), np.array([0.25, 0.5])
    found = fitted(torch.tensor(data), adaptive=torch.tensor(factors), device=device)
    expected = getattr(fitted(data, adaptive=factors, device="cpu"), question)(points)
    np.testing.assert_allclose(getattr(found, question)(torch.tensor(points)), expected, rtol=1e-5)


def test_a_tensor_answers_every_question_as_an_array_does(tmp_path):
    data, counts = G(30, 2), np.arange(30) % 3
    data[4, 1] = np.nan
    there = fitted(torch.tensor(data), counts=torch.tensor(counts))
    here = fitted(data, counts=counts, device="cpu")
    assert (there.n, there.missing, there.rows.tolist()) == (here.n, 1, here.rows.tolist())
    np.testing.assert_allclose(there.leave_one_out().numpy(), here.leave_one_out(), atol=1e-5)
    there.save(tmp_path / "saved")
    loaded, unpickled = parzen.load(tmp_path / "saved"), pickle.loads(pickle.dumps(there))
    assert (loaded.device, unpickled.device, there.marginal(0).device) == ("cpu", "cuda", "cuda")
    for ask in (
        lambda d: d.pdf([0, 1]),
        lambda d: d.data,
        lambda d: d.sample(3, rng=0),
        lambda d: d.gradient([0, 1]),
        lambda d: d.conditional({0: 1}).cdf(0),
        lambda d: d.grid(4).values,
    ):
        for estimate in (there, loaded, unpickled):
            np.testing.assert_allclose(ask(estimate), ask(here), rtol=1e-3)


@pytest.mark.parametrize("options", [{}, {"bounds": (-9, 9)}, {"bandwidth": "scott"}])
@pytest.mark.parametrize("shape", [(), (0,), (3,), (3, 1), (2, 3, 1)])
def test_shapes_are_those_of_arrays(shape, options):
    queries = np.full(shape, 0.3)
    found = fitted(torch.tensor(G(9)), **options).pdf(torch.tensor(queries))
    expected = fitted(G(9), device="cpu", **options).pdf(queries)
    assert found.shape == expected.shape
    np.testing.assert_allclose(found.numpy(), expected, rtol=1e-5)


def test_arrays_that_pytorch_would_refuse():
    queries = np.array([[0.5, 1.0], [0.0, 0.0]])
    expected = fitted(G(9, 2)).logpdf(queries)[0]
    assert fitted(G(9, 2)).logpdf(queries[:1][::-1]) == expected
    queries.flags.writeable = False
    assert fitted(G(9, 2)).logpdf(queries)[0] == expected


@pytest.mark.filterwarnings("ignore:Sparse CSR")
def test_bad_tensors():
    data = torch.tensor(G(9, 2))
    estimate, tracked = fitted(data), data.clone().requires_grad_()
    with pytest.raises(ValueError, match=r"give points\.detach"):
        estimate.logpdf(tracked)
    with pytest.raises(ValueError, match=r"give data\.detach"):
        fitted(tracked)
    with torch.inference_mode():
        assert fitted(tracked + 0).logpdf(tracked).equal(estimate.logpdf(data))
    with pytest.raises(ValueError, match="2-dimensional"):
        estimate.logpdf(data.T)
    with pytest.raises(ValueError, match="column 0 of data has inf at index 0"):
        fitted(data / 0)
    with pytest.raises(ValueError, match="empty"):
        fitted(data[:0])
    with pytest.raises(TypeError, match="to_dense"):
        fitted(data.to_sparse_csr())
    data[0] = 1
    with pytest.raises(RuntimeError, match="changed in place"):
        estimate.pdf([0, 0])


@pytest.mark.parametrize(
    ("build", "count", "capability", "message"),
    [
        (None, 0, None, "built without CUDA"),
        ("13.0", 0, None, "finds none"),
        ("13.0", 1, None, "the last one here is 'cuda:0'"),
        ("13.0", 2, (7, 5), "the T4 is older"),
        ("13.0", 2, (9, 0), None),
    ],
)
def test_an_error_says_what_the_machine_lacks(monkeypatch, build, count, capability, message):
    monkeypatch.setenv("TRITON_INTERPRET", "0")
    monkeypatch.setattr(torch.version, "cuda", build)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: count > 0)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: count)
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda index: capability)
    monkeypatch.setattr(torch.cuda, "get_device_name", lambda index: "T4")
    if message is None:
        assert place_of("cuda:1") == torch.device("cuda", 1)
    else:
        with pytest.raises(RuntimeError, match=message):
            fitted([1, 2], device=torch.device("cuda", 1))


def test_a_tensor_stays_on_its_gpu_whichever_is_current(monkeypatch):
    class OnSecondGpu(torch.Tensor):
        device = torch.device("cuda", 1)

    monkeypatch.setenv("TRITON_INTERPRET", "0")
    monkeypatch.setattr(torch.version, "cuda", "13.0")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 3)
    monkeypatch.setattr(torch.cuda, "current_device", lambda: 2)
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda index: (9, 0))
    host = torch.tensor(G(9, 2))
    data, places = host.as_subclass(OnSecondGpu), set()
    monkeypatch.setattr(route, "on_device", lambda x, to: places.add(to) or torch.as_tensor(x))
    for given, device, index in [(data, "cuda", 1), (data, "cuda:0", 0), (host, "cuda", 2)]:
        places.clear()
        assert fitted(given, device=device)._summed._built.sums.gpu
        assert places == {torch.device("cuda", index)}


def test_what_is_kept_is_finished_before_another_stream_can_read_it(monkeypatch):
    estimate, kept = fitted(G(9, 2)), []
    built = estimate._built.sums.gpu._built
    monkeypatch.setattr(torch.cpu, "synchronize", lambda device: kept.append(len(built)))
    estimate.pdf([0, 0]), estimate.pdf([0, 1])
    assert (kept, len(built)) == ([0], 1)


def test_neighbourhoods_agree_with_the_cpu():
    points, shares, widths = G(140, 3), np.exp(G(140)) / 200, np.array([0.3, 1.0, 2.0])
    points[135] = 1e3
    with torch.device("meta"):
        found = GpuNeighbourhoods(points, shares, "cuda").at(widths)
    np.testing.assert_allclose(found[0], Neighbourhoods(points, shares).at(widths)[0], atol=1e-4)
    np.testing.assert_allclose(found[1], Neighbourhoods(points, shares).at(widths)[1], atol=1e-3)


@pytest.mark.parametrize(
    ("shape", "metric"), [((16,), "euclidean"), ((16, 3), "euclidean"), ((16, 2), "haversine")]
)
def test_mlcv_finds_the_same_bandwidth(launches, shape, metric):
    data = G(*shape) / 3
    found = parzen.bandwidth(torch.tensor(data), "mlcv", metric=metric, device="cuda")
    assert launches
    np.testing.assert_allclose(found, parzen.bandwidth(data, "mlcv", metric=metric), rtol=1e-3)


@pytest.mark.parametrize(
    "options", [{"scaling": "standard"}, {"bandwidth": "mlcv", "kernel": "epanechnikov"}]
)
def test_the_classifier_gives_the_same_probabilities(launches, options):
    labels = np.arange(24) % 2
    rows, queries = G(24, 2) + labels[:, None], 3 * G(9, 2)
    here = DensityClassifier(**options).fit(rows, labels)
    there = DensityClassifier(device="cuda", **options).fit(*map(torch.tensor, (rows, labels)))
    assert launches
    there = pickle.loads(pickle.dumps(there))
    launches.clear()
    found = there.predict_proba(torch.tensor(queries))
    assert launches
    np.testing.assert_allclose(found.numpy(), here.predict_proba(queries), atol=1e-3)
    assert np.array_equal(there.predict(torch.tensor(queries)), here.predict(queries))


def test_the_classifier_takes_tensors_throughout():
    rows, labels = torch.tensor([[0.0], [1], [9]]), torch.tensor([0, 0, 1])
    model = DensityClassifier(bandwidth=torch.ones(1), priors=torch.ones(2), device="cuda")
    assert model.fit(rows, labels).score(rows, labels * 0, torch.tensor([1, 2, 1])) == 0.75


def test_other_classifiers_refuse_a_gpu():
    with pytest.raises(ValueError, match="use method='parzen'"):
        DensityClassifier("knn", device="cuda").fit([[0], [1]], [0, 1])


@pytest.fixture
def benchmark_module(monkeypatch):
    """With one run of each entry, and without the peers that need a C++ compiler."""
    monkeypatch.syspath_prepend(Path(__file__).parents[2])
    from benchmarks import gpu, harness

    monkeypatch.setattr(harness, "timed", lambda entry: (1.0, entry.error(entry.run())))
    monkeypatch.setattr(torch, "compile", lambda function, **options: function)
    monkeypatch.setitem(sys.modules, "pykeops.torch", None)
    return gpu


def test_the_benchmark_prints_its_table(benchmark_module, capsys, monkeypatch):
    def too_large(*given):
        raise triton.OutOfResources(2, 1, "shared memory")

    monkeypatch.setattr(benchmark_module, "flash", too_large)
    benchmark_module.main(["--toy"])
    lines = capsys.readouterr().out.splitlines()
    assert "interpreter" in lines[0]
    assert sum("rtol 0.001" in line and "cdist" in line for line in lines) == 4
    assert sum("rtol 1e-06" in line for line in lines) == 4
    assert sum("Flash-SD-KDE raises" in line for line in lines) == 4
    assert "KeOps" in lines[-1]


def test_the_benchmark_stops_at_a_wrong_answer(benchmark_module, monkeypatch):
    exact = benchmark_module.exact
    monkeypatch.setattr(benchmark_module, "exact", lambda *given: exact(*given) + 0.002)
    with pytest.raises(SystemExit, match="parzen is off by"):
        benchmark_module.main(["--toy"])
