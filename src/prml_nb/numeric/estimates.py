"""Routes to a number that use no algebra."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

MOST_HALVINGS = 40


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


def finite_difference(f: Callable[[NDArray], ArrayLike], x: ArrayLike, step: float | None = None) -> NDArray:
    """Return the derivative of f at x by a five-point rule, with shape ``f(x).shape + x.shape``.

    Unless `step` is given, each coordinate's step is halved until the result settles, so that it suits the
    units of that coordinate. Apply it twice for a Hessian.

    Examples
    --------
    >>> finite_difference(lambda w: w @ w, [1.0, 2.0]).round(9)
    array([2., 4.])
    """
    point = np.asarray(x, dtype=float)

    def slope(direction: NDArray, coordinate: float) -> NDArray:
        @cache
        def along(h: float) -> NDArray:
            return np.array(f(point + h * direction), dtype=float)

        return _five_point(along, step) if step else _settled(along, max(1e-3, 1e-5 * abs(coordinate)))

    directions = np.eye(point.size).reshape(point.size, *point.shape)
    slopes = list(map(slope, directions, point.flat))
    return np.stack(slopes, axis=-1).reshape(np.shape(slopes[0]) + point.shape)


def _five_point(f: Callable[[float], NDArray], h: float) -> NDArray:
    return (8 * (f(h) - f(-h)) - (f(2 * h) - f(-2 * h))) / (12 * h)


@np.errstate(all="ignore")  # a step that leaves the domain of f gives NaN, and is halved like any other
def _settled(f: Callable[[float], NDArray], h: float) -> NDArray:
    """Return the slope of f at zero, from the longest step that halving no longer changes."""
    best, least_doubt = _five_point(f, h), 1e-2
    # So small a change may be f's own rounding error, which shorter steps would only magnify.
    if _change(f, h) <= 1e-9 * (1 + np.abs(f(0)).max()):
        return best
    for _ in range(MOST_HALVINGS):
        h /= 2
        rise = np.abs([f(h) - f(0), f(-h) - f(0)]).max()
        doubt = _change(f, h) / rise
        fourth_difference = f(2 * h) + f(-2 * h) - 4 * (f(h) + f(-h)) + 6 * f(0)
        is_smooth = np.abs(fourth_difference).max() < 0.1 * rise  # or the step spans what looks like a corner
        if rise == 0 and least_doubt > 1e-4:  # f is flat here
            return _five_point(f, h / 2)
        if is_smooth and doubt < least_doubt:
            best, least_doubt = _five_point(f, h), doubt
        elif least_doubt < 1e-4:  # it had all but settled, so rounding error has taken over
            break
        if least_doubt < 1e-10:
            break
    return best


def _change(f: Callable[[float], NDArray], h: float) -> float:
    """Return how much halving the step changes the estimated rise of f over it."""
    return h * np.abs(_five_point(f, h) - _five_point(f, h / 2)).max()
