"""A change of basis that frees the fits from the units, offsets and redundant columns of a design matrix.

Newton's method takes the same steps in every basis, so this changes nothing but the rounding errors.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dpotrf

from .arrays import FloatArray

EPSILON = float(np.finfo(float).eps)
BLOCK_SIZE = 200_000  # this many numbers stay in the processor's cache


class Basis(NamedTuple):
    """Features Z = (Phi B)^T of shape (R, N), where R is the rank. Weights v on Z are w = B v on Phi."""

    Z: FloatArray
    B: FloatArray


@np.errstate(over="ignore", invalid="ignore")
def choose_basis(Phi: FloatArray, ridge: float = 0.0) -> Basis:
    """Centre the columns if Phi has an intercept; rotate them too if they are close to dependent."""
    N, M = Phi.shape
    B, centre = np.eye(M), np.zeros(M)
    sample = np.sort(Phi[:: 1 + N // 64], axis=0)
    for j in np.flatnonzero((sample[0] == sample[-1]) & (sample[0] != 0)):
        if (Phi[:, j] == Phi[0, j]).all():
            centre = sample[len(sample) // 2]  # a median, which one wild entry cannot drag away
            centre[j] = 0
            B[j] -= centre / Phi[0, j]
            break
    Z, gram = np.empty((M, N)), ridge * B.T @ B
    for rows in blocks(N, 4 * M):
        z = np.subtract(Phi[rows].T, centre[:, None], out=Z[:, rows])
        gram += z @ z.T

    # A Cholesky pivot is the length of what the earlier columns leave unexplained.
    factor, failed = dpotrf(gram)
    least = 1e-5 * gram.diagonal() + N * (1e-12 * centre) ** 2 + 1e-100
    if not failed and gram.max() < 1e100 and (factor.diagonal() ** 2 > least).all():
        return Basis(Z, B)

    # In these units, rounding errors in the data stay below 1e-13.
    unit = np.abs(Z).max(axis=1) + 0.01 * np.abs(centre) + np.sqrt(ridge / N) * np.abs(B).max(axis=0)
    unit[unit == 0] = 1
    Z /= unit[:, None]
    B /= unit
    triangle = np.linalg.qr(Z.T, mode="r")
    _, spread, axes = np.linalg.svd(np.vstack([triangle, np.sqrt(ridge) * B]) / np.sqrt(N))
    kept = spread > 1e-13
    if not kept.any():
        raise ValueError("Phi is zero everywhere, so there is nothing to fit")
    rotation = axes[kept] / spread[kept, None]
    return Basis(rotation @ Z, B @ rotation.T)


def blocks(N: int, width: int) -> list[slice]:
    """Cut N rows into blocks whose temporaries, of this many numbers a row, stay in the cache."""
    rows = max(BLOCK_SIZE // width, 256)
    return [slice(start, start + rows) for start in range(0, N, rows)]


def rounding_error(v: FloatArray, Z: FloatArray, t: FloatArray) -> float:
    """Return the size below which a residual t - v Z cannot be told from zero."""
    sizes = (np.abs(t[..., rows]) + np.abs(v) @ np.abs(Z[:, rows]) for rows in blocks(Z.shape[1], len(Z)))
    return 4 * EPSILON * max(float(size.max()) for size in sizes)
