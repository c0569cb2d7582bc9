import pytest


@pytest.fixture(scope="module")
def cluster():
    """Two worker processes on loopback. Gives its address."""
    from distributed import LocalCluster

    settings = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    }
    with LocalCluster(n_workers=2, threads_per_worker=1, **settings) as local:
        yield local.scheduler_address
