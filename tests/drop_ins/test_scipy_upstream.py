"""SciPy's own installed tests of `gaussian_kde`, all of them, run on ours."""

import warnings
from unittest import mock

import pytest
from scipy import stats

from parzen.scipy import gaussian_kde

# The patch is needed while the module loads too, as it defines subclasses.
with mock.patch.object(stats, "gaussian_kde", gaussian_kde), warnings.catch_warnings():
    warnings.simplefilter("ignore", pytest.PytestUnknownMarkWarning)
    from scipy.stats.tests import test_kdeoth as upstream
globals().update({name: test for name, test in vars(upstream).items() if name.startswith("test_")})


@pytest.fixture(autouse=True)
def _use_ours(monkeypatch):
    monkeypatch.setattr(stats, "gaussian_kde", gaussian_kde)


def test_the_upstream_tests_get_our_class():
    assert upstream.stats.gaussian_kde is gaussian_kde
    subclasses = [
        value for name, value in vars(upstream).items() if name.startswith("_kde_subclass")
    ]
    assert {subclass.__base__ for subclass in subclasses} == {gaussian_kde}
