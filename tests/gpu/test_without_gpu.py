"""What holds whether or not the extra is installed."""

import subprocess
import sys

import pytest

import parzen
from parzen.sklearn import DensityClassifier

CALLS = [
    lambda device: parzen.kde([1, 2, 4], bandwidth=1, device=device),
    lambda device: parzen.bandwidth([1, 2, 4], "scott", device=device),
    lambda device: DensityClassifier(device=device).fit([[1], [2]], [0, 1]),
]


@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize("package", ["torch", "triton"])
def test_a_missing_package_is_named(monkeypatch, call, package):
    monkeypatch.setitem(sys.modules, package, None)
    with pytest.raises(ImportError, match=f"needs .*{package}.*the extra 'gpu'"):
        call("cuda")


@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize("device", ["gpu", "cuda:x", None, 0])
def test_an_unknown_device_is_refused(call, device):
    with pytest.raises(ValueError, match="is unknown; use 'cpu', 'cuda'"):
        call(device)


def test_the_cpu_paths_never_import_pytorch():
    script = """
import sys, numpy as np, parzen, parzen.cli, parzen.scipy
from parzen.sklearn import DensityClassifier
rows = np.random.default_rng(0).normal(size=(30, 2))
estimate = parzen.kde(rows, bandwidth="mlcv")
estimate.pdf(rows), estimate.leave_one_out(), parzen.bandwidth(rows[:, 0], "mlcv")
DensityClassifier(bandwidth=1).fit(rows, np.arange(30) % 2).predict_proba(rows)
assert not {"torch", "triton"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
