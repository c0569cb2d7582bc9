"""scikit-learn's own installed tests of `KernelDensity`, run on ours."""

import pytest
from sklearn.neighbors.tests import test_kde as upstream

from parzen.sklearn import KernelDensity

globals().update({name: test for name, test in vars(upstream).items() if name.startswith("test_")})

# Some upstream tests give normal draws as latitudes.
pytestmark = pytest.mark.filterwarnings("ignore:X has a latitude beyond a pole")


def difference_tested(name, parameters):
    """Why a test must fail, if it asserts one of the faults that docs/moving.md lists."""
    if parameters.get("bandwidth") in ("scott", "silverman"):
        return "expects a rule to ignore the data's scale", AssertionError
    if name == "test_kernel_density_sampling":
        return "expects four kernels to refuse to sample", pytest.fail.Exception
    return None


@pytest.fixture(autouse=True)
def _use_ours(monkeypatch, request):
    monkeypatch.setattr(upstream, "KernelDensity", KernelDensity)
    parameters = request.node.callspec.params if hasattr(request.node, "callspec") else {}
    if found := difference_tested(request.node.originalname, parameters):
        request.applymarker(pytest.mark.xfail(reason=found[0], raises=found[1], strict=True))
