"""The leading axes of a covariance matrix, or of the rows themselves."""

import numpy as np
from scipy.linalg import eigh, lapack

from parzen.compiled.jit import Floats

_SMALL = 400  # up to this size, waking SciPy's own BLAS threads costs more than a subset saves
_LANCZOS = 80  # iteration is quicker from about this size times k² + 1
_RESOLVED = 1e-7  # the share of the first variance below which squaring has blurred an axis


def top_eigenvectors(matrix: Floats, k: int) -> tuple[Floats, Floats]:
    """The k greatest eigenvalues of a symmetric matrix, falling, and their vectors as columns."""
    size = len(matrix)
    if size >= _LANCZOS * (k * k + 1):
        return _by_lanczos(matrix, k)
    if size <= _SMALL or 4 * k > size:
        values, vectors = np.linalg.eigh(matrix)
    else:
        values, vectors = eigh(matrix, subset_by_index=(size - k, size - 1), check_finite=False)
    return values[::-1][:k], vectors[:, ::-1][:, :k]


def _by_lanczos(matrix: Floats, k: int) -> tuple[Floats, Floats]:
    """One vector at a time, as a single run can miss the second of two equal eigenvalues.

    ARPACK would wake SciPy's BLAS threads, which then spin and slow NumPy's down.
    """
    size, rng = len(matrix), np.random.default_rng(0)
    values, basis, rounding = np.zeros(k), np.empty((size, size)), 1e-15 * matrix.trace()
    for found in range(k):  # the first rows of `basis` are the vectors found
        reduced, step = np.zeros((size, size)), rng.standard_normal(size)
        step -= basis[:found] @ step @ basis[:found]
        for at in range(found, size):
            basis[at], span = step / np.linalg.norm(step), slice(found, at + 1)
            step = matrix @ basis[at]
            overlaps = basis[: at + 1] @ step
            reduced[at, span] = overlaps[found:]
            step -= overlaps @ basis[: at + 1]
            step -= basis[: at + 1] @ step @ basis[: at + 1]
            length = np.linalg.norm(step)
            if (at - found) % 16 == 15 or length <= rounding or at == size - 1:
                estimates, mixes = np.linalg.eigh(reduced[span, span])
                if length * abs(mixes[-1, -1]) <= rounding:
                    break
        values[found], basis[found] = estimates[-1], mixes[:, -1] @ basis[span]
    return values, basis[:k].T


def resolved(variances: Floats) -> bool:
    return bool(variances[-1] > _RESOLVED * variances[0])


def top_axes(rows: Floats, k: int) -> tuple[Floats, Floats]:
    """The k greatest squared singular values, and their right singular vectors as columns."""
    wide = len(rows) < rows.shape[1]
    if k <= min(rows.shape):
        squares, vectors = top_eigenvectors(rows @ rows.T if wide else rows.T @ rows, k)
        if resolved(squares):
            return squares, rows.T @ vectors / np.sqrt(squares) if wide else vectors
    return exact_axes(rows, k)


def exact_axes(rows: Floats, k: int) -> tuple[Floats, Floats]:
    """`top_axes` by Jacobi rotations, which resolve small axes whatever the columns' units."""
    rows = np.asarray(np.linalg.qr(rows, mode="r")) if len(rows) > rows.shape[1] else rows
    rows = np.pad(rows, ((0, max(k - len(rows), 0)), (0, 0)))
    # joba=2 allows for both rows and columns of unlike size; jobv=3 skips the other vectors.
    values, vectors, _, work, _, _ = lapack.dgejsv(rows.T, joba=2, jobv=3)
    return np.square(values[:k] * (work[0] / work[1])), vectors[:, :k]
