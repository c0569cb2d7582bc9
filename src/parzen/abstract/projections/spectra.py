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
    """One vector at a time, as a single run can miss the second of two equal eigenvalues."""
    from scipy.sparse.linalg import LinearOperator, eigsh

    size, rng = len(matrix), np.random.default_rng(0)
    values, vectors, unit = np.zeros(k), np.zeros((size, k)), matrix.trace()

    def times(vector: Floats) -> Floats:  # the last term keeps a matrix of low rank from being 0
        return np.asarray(
            (matrix @ vector - vectors @ (values * (vector @ vectors))) / unit + vector / size
        )

    rest = LinearOperator((size, size), times, dtype=float)
    for at in range(k):
        value, vector = eigsh(rest, 1, which="LA", v0=rng.standard_normal(size), tol=1e-14)
        values[at], vectors[:, at] = (value[0] - 1 / size) * unit, vector[:, 0]
    return values, vectors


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
