"""Routes to a number that use no algebra."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray


@dataclass(frozen=True)
class Estimate:
    """The mean of a random sample, and its standard error."""

    mean: float
    error: float


def monte_carlo(samples: ArrayLike) -> Estimate:
    """Return the mean of independent samples. ``compare`` accepts it within four standard errors.

    Examples
    --------
    >>> monte_carlo([1.0, 3.0])
    Estimate(mean=2.0, error=1.0)
    """
    values = np.asarray(samples, dtype=float)
    if values.ndim != 1 or len(values) < 2:
        raise ValueError(f"samples must be a list of two or more numbers, not of shape {values.shape}")
    return Estimate(float(values.mean()), float(values.std(ddof=1) / np.sqrt(len(values))))


def finite_difference(f: Callable[[NDArray], ArrayLike], x: ArrayLike, step: float = 1e-3) -> NDArray:
    """Return the derivative of f at x by a five-point rule, with shape ``f(x).shape + x.shape``.

    Apply it twice for a Hessian.

    Examples
    --------
    >>> finite_difference(lambda w: w @ w, [1.0, 2.0]).round(9)
    array([2., 4.])
    """
    point = np.asarray(x, dtype=float)
    slopes = []
    for direction in np.eye(point.size).reshape(point.size, *point.shape):
        far_left, left, right, far_right = (
            np.asarray(f(point + i * step * direction)) for i in (-2, -1, 1, 2)
        )
        slopes.append((8 * (right - left) - (far_right - far_left)) / (12 * step))
    return np.stack(slopes, axis=-1).reshape(np.shape(slopes[0]) + point.shape)
