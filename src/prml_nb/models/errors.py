"""An error function E(w) with its gradient and Hessian, as Newton's method needs it."""

from functools import partial
from typing import NamedTuple

import numpy as np

from .arrays import FloatArray
from .basis import BLOCK_SIZE, sum_of_halves
from .families import Family


class Error(NamedTuple):
    """A family's error on the activations a = w Z, plus w^T penalty w / 2.

    Z, shape (R, N), has a column phi_n for each data point, and w, shape (F, R), a row for each activation.
    `size` is the total weight of the data, against which a fall in the error is judged.
    """

    family: Family
    Z: FloatArray
    targets: FloatArray
    size: float
    penalty: FloatArray | None = None

    def derivatives(self, w: FloatArray) -> tuple[float, FloatArray, FloatArray]:
        """Return E(w), its gradient as one vector, and at least the upper triangle of its Hessian."""
        E, gradient, H = _summed(self.family, w, self.Z, self.targets)
        if self.penalty is None:
            return E, gradient, H
        pull = self.penalty @ w.ravel()
        return E + 0.5 * float(w.ravel() @ pull), gradient + pull, H + self.penalty


def _summed(family: Family, w: FloatArray, Z: FloatArray, targets: FloatArray) -> tuple:
    (F, R), N = w.shape, Z.shape[1]
    # Halve the rows until their temporaries fit the cache, or are no larger than a few Hessians.
    if N > 32 and (size := N * F * max(F, R)) > BLOCK_SIZE and size > 4 * w.size**2:
        return sum_of_halves(partial(_summed, family, w), Z, targets)
    Z = np.ascontiguousarray(Z)  # or each product would copy it
    E, slope, curvature = family(w.dot(Z), targets)
    return E, slope.dot(Z.T).ravel(), _upper_hessian(curvature, Z)  # (4.109), (4.110)


def _upper_hessian(curvature: FloatArray, Z: FloatArray) -> FloatArray:
    """Return the blocks (j, k) = sum_n curvature[j, k, n] phi_n phi_n^T, for k >= j."""
    F, (R, N) = len(curvature), Z.shape
    if F == 1 and R > 8 and curvature.min() >= 0:  # a matrix times its own transpose costs less
        root = np.sqrt(curvature[0]) * Z
        return root @ root.T
    if F == 1:
        return (curvature[0] * Z).dot(Z.T)
    if min(F + 1, 16) >= R:  # with few features, one product gives every block
        outer = (Z[:, None] * Z).reshape(R * R, N)
        H = curvature.reshape(F * F, N).dot(outer.T)
        return H.reshape(F, F, R, R).swapaxes(1, 2).reshape(F * R, F * R)
    H = np.zeros((F * R, F * R))
    for j in range(F):
        H[j * R : (j + 1) * R, j * R :] = Z.dot((curvature[j, j:, None] * Z).reshape(-1, N).T)
    return H
