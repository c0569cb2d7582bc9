import pickle

import numpy as np
import oracle
import pytest
from scipy.integrate import quad

import parzen as pz
from parzen.kernels import KERNELS


def test_the_nine_kernels():
    assert set(KERNELS) == set(oracle.KERNELS)


@pytest.mark.parametrize("name", oracle.KERNELS)
@pytest.mark.parametrize("d", [1, 2, 3, 4, 10, 100, 784])
def test_constants_agree_with_quadrature(name, d):
    assert KERNELS[name].log_volume(d) == pytest.approx(oracle.log_volume(name, d), abs=1e-9)


@pytest.mark.parametrize("name", oracle.KERNELS)
@pytest.mark.parametrize("d", [1, 2, 5])
def test_deviations_agree_with_quadrature(name, d):
    order = 1 if name == "hypercube" else d  # the cube's axes are independent
    end = min(KERNELS[name].radius, 80)
    mass, second = (
        quad(lambda r, k=k: oracle.PROFILES[name](r) * r**k, 0, end)[0]
        for k in (order - 1, order + 1)
    )
    assert KERNELS[name].deviation(d) ** 2 == pytest.approx(second / mass / order)


def test_cosine_at_its_centre():
    found = [
        pz.kde(np.zeros((1, d)), bandwidth=1, kernel="cosine").pdf(np.zeros((1, d)))[0]
        for d in range(1, 7)
    ]
    assert found == pytest.approx(
        [0.785398, 0.687985, 0.659873, 0.683859, 0.758166, 0.892244], abs=1e-6
    )


def test_a_pickled_kernel_is_the_same_kernel():
    assert all(pickle.loads(pickle.dumps(kernel)) is kernel for kernel in KERNELS.values())
