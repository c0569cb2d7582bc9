import multiprocessing
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from shapes import clusters, heavy_tails

import parzen as pz
from parzen.compiled.threads import run

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs fork and signals")


@pytest.fixture(autouse=True)
def _default_threads():
    yield
    pz.set_threads(None)


@pytest.mark.parametrize(
    ("shape", "d", "kernel", "m"),
    [
        (clusters, 1, "gaussian", 200_000),
        (heavy_tails, 2, "gaussian", 100_000),
        (clusters, 3, "gaussian", 100_000),
        (clusters, 6, "gaussian", 20),
        (clusters, 1, "cosine", 20_000),
        (clusters, 2, "epanechnikov", 5000),
    ],
)
def test_results_do_not_depend_on_the_number_of_threads(shape, d, kernel, m):
    data = shape(np.random.default_rng(0), 200_000, d)
    found = []
    for count in (1, 2, 7):
        pz.set_threads(count)
        found.append(pz.kde(data, bandwidth=0.3, kernel=kernel).logpdf(data[:m]))
    np.testing.assert_array_equal(found[0], found[1])
    np.testing.assert_array_equal(found[0], found[2])


def test_the_number_of_threads(monkeypatch):
    monkeypatch.setenv("PARZEN_NUM_THREADS", "3")
    assert pz.get_threads() == 3
    pz.set_threads(5)
    assert pz.get_threads() == 5
    with pytest.raises(ValueError, match="count=0"):
        pz.set_threads(0)


def test_results_come_in_order_and_a_failure_is_raised():
    pz.set_threads(4)
    assert run(lambda job: job * job, range(100), 1.0) == [job * job for job in range(100)]
    with pytest.raises(ZeroDivisionError):
        run(lambda job: 1 / job, range(-50, 50), 1.0)


def test_threads_share_a_density():
    data = clusters(np.random.default_rng(0), 5000, 4)
    density = pz.kde(data, bandwidth=0.5)
    with ThreadPoolExecutor(6) as pool:
        found = list(pool.map(density.logpdf, [data] * 12))
    np.testing.assert_array_equal(found, [pz.kde(data, bandwidth=0.5).logpdf(data)] * 12)


@posix_only
def test_a_density_works_after_a_fork():
    data = clusters(np.random.default_rng(0), 5000, 4)
    density = pz.kde(data, bandwidth=0.5)
    expected = density.logpdf(data)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        np.testing.assert_array_equal(pool.apply_async(density.logpdf, (data,)).get(120), expected)


@posix_only
def test_ctrl_c_stops_a_call_that_would_take_hours():
    script = """
import signal, numpy as np, parzen as pz
signal.signal(signal.SIGINT, signal.default_int_handler)
x = np.random.default_rng(0).normal(size=(3_000_000, 6))
pz.kde(x[:3000], bandwidth=9).logpdf(x[:3000])
print(flush=True)
pz.kde(x, bandwidth=9).logpdf(x)
"""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as child:
        try:
            child.stdout.readline()
            time.sleep(1.5)
            child.send_signal(signal.SIGINT)
            assert "KeyboardInterrupt" in child.communicate(timeout=60)[1]
        finally:
            child.kill()
