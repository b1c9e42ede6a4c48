"""A change of basis that frees the fits from the units, offsets and redundant columns of a design matrix.

Newton's method takes the same steps in every basis, so this changes nothing but the rounding errors.
"""

import operator
from collections.abc import Callable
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
    gram: FloatArray  # Z Z^T
    has_constant_column: bool

    def remarks(self) -> list[str]:
        """Return what a reader should know about Phi."""
        (M, R), remarks = self.B.shape, []
        if R < M:
            remarks.append(f"Phi has rank {R}, so other weights fit equally well")
        if not (self.has_constant_column or self._spans_a_constant()):
            remarks.append("there is no intercept, since Phi has no column of ones (with_ones adds one)")
        return remarks

    def _spans_a_constant(self) -> bool:
        """A full set of indicator columns, for one, adds up to an intercept."""
        length = np.sqrt(self.gram.diagonal()) + 1e-150
        v = np.linalg.lstsq(self.gram / length / length[:, None], self.Z.sum(axis=1) / length)[0] / length
        return bool(np.abs(v @ self.Z - 1).max() < 1e-9)


@np.errstate(over="ignore", invalid="ignore")
def choose_basis(Phi: FloatArray, ridge: float = 0.0) -> Basis:
    """Centre the columns if Phi has an intercept; rotate them too if they are close to dependent."""
    N, M = Phi.shape
    sample = np.sort(Phi[:: 1 + N // 64], axis=0)
    ends = enumerate(zip(sample[0].tolist(), sample[-1].tolist(), strict=True))
    j = next(
        (j for j, (low, high) in ends if low == high != 0 and not np.count_nonzero(Phi[:, j] != low)), None
    )
    B, centre = np.eye(M), np.zeros(M)
    if j is not None:
        centre = sample[len(sample) // 2]  # a median, which one wild entry cannot drag away
        centre[j] = 0
        B[j] -= centre / Phi[0, j]
    Z, gram = np.empty((M, N)), np.zeros((M, M))
    step = max(BLOCK_SIZE // (4 * M), 256)
    for start in range(0, N, step):
        rows = slice(start, start + step)
        z = np.subtract(Phi[rows].T, centre[:, None], out=Z[:, rows])
        gram += z @ z.T

    if _is_well_conditioned(gram + ridge * B.T @ B if ridge else gram, centre, N):
        return Basis(Z, B, gram, j is not None)
    Z, B = _rotated(Z, B, centre, ridge)
    return Basis(Z, B, Z @ Z.T, j is not None)


def _is_well_conditioned(gram: FloatArray, centre: FloatArray, N: int) -> bool:
    """A Cholesky pivot is the length of what the earlier columns leave unexplained."""
    factor, failed = dpotrf(gram)
    columns = zip(factor.diagonal().tolist(), gram.diagonal().tolist(), centre.tolist(), strict=True)
    return not failed and all(
        1e-5 * square + 1e-24 * N * middle * middle + 1e-100 < pivot * pivot and square < 1e100
        for pivot, square, middle in columns
    )


def _rotated(Z: FloatArray, B: FloatArray, centre: FloatArray, ridge: float) -> tuple[FloatArray, FloatArray]:
    """Return orthogonal features, without the directions that hold nothing but rounding error."""
    N = Z.shape[1]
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
    return rotation @ Z, B @ rotation.T


def sum_of_halves(sums_of: Callable[..., tuple], *arrays: FloatArray) -> tuple:
    """Return sums_of(*arrays), whose columns are data points, from one half of them at a time."""
    middle = arrays[0].shape[1] // 2
    first, second = (sums_of(*(array[:, half] for array in arrays)) for half in np.s_[:middle, middle:])
    return tuple(map(operator.add, first, second))


def rounding_error(v: FloatArray, Z: FloatArray, t: FloatArray) -> float:
    """Return the size below which a residual t - v Z cannot be told from zero."""
    return 4 * EPSILON * float((np.abs(t) + np.abs(v) @ np.abs(Z)).max())
