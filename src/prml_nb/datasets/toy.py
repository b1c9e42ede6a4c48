"""Toy data. Each function returns inputs and targets, and the same seed gives the same data."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]


def make_sine(n: int = 50, *, noise: float = 0.3, seed: int = 0) -> tuple[Floats, Floats]:
    """Return noisy samples of sin(2πx), with x uniform on [0, 1] and sorted.

    Parameters
    ----------
    n : int
        Number of points.
    noise : float
        Standard deviation of the Gaussian noise on the targets.
    seed : int
        Seed of the random draws.

    Returns
    -------
    x, t : arrays, shape (n,)

    Examples
    --------
    >>> x, t = make_sine(5, noise=0)
    >>> np.allclose(t, np.sin(2 * np.pi * x))
    True
    """
    rng = np.random.default_rng(seed)
    x = np.sort(rng.uniform(0, 1, n))
    return x, np.sin(2 * np.pi * x) + rng.normal(0, noise, n)


def make_moons(n: int = 30, *, noise: float = 0.25, seed: int = 0) -> tuple[Floats, Integers]:
    """Return two interlocking crescents in the plane, which no single stump separates.

    They suit AdaBoost, as in PRML's figure 14.2. The crescents lie in [-1.5, 1.5] × [-0.75, 0.75].

    Parameters
    ----------
    n : int
        Number of points. The classes alternate.
    noise : float
        Standard deviation of the Gaussian noise on each coordinate.
    seed : int
        Seed of the random draws.

    Returns
    -------
    X : array, shape (n, 2)
    t : array of -1 and +1, shape (n,)

    Examples
    --------
    >>> X, t = make_moons(4)
    >>> X.shape, t
    ((4, 2), array([-1,  1, -1,  1]))
    """
    rng = np.random.default_rng(seed)
    t = 2 * (np.arange(n) % 2) - 1
    angle = rng.uniform(0, np.pi, n)
    crescent = np.column_stack([np.cos(angle) - 0.5, np.sin(angle) - 0.25])
    return t[:, None] * crescent + rng.normal(0, noise, (n, 2)), t


def make_blobs(
    n: int = 150, *, classes: int = 3, noise: float = 0.6, seed: int = 0
) -> tuple[Floats, Integers]:
    """Return round Gaussian classes in the plane, with means spaced evenly on the unit circle.

    Class k has its mean at the angle 2πk/classes. The covariance is shared, so the true posterior is a
    softmax (4.62) with activations mean_k · x / noise².

    Parameters
    ----------
    n : int
        Number of points. The classes take turns.
    classes : int
        Number of classes.
    noise : float
        Standard deviation of each coordinate within a class.
    seed : int
        Seed of the random draws.

    Returns
    -------
    X : array, shape (n, 2)
    t : array of 0, 1, ..., classes - 1, shape (n,)

    Examples
    --------
    >>> X, t = make_blobs(6)
    >>> X.shape, t
    ((6, 2), array([0, 1, 2, 0, 1, 2]))
    """
    if classes < 1:
        raise ValueError(f"classes must be at least 1, not {classes}")
    t = np.arange(n) % classes
    angle = 2 * np.pi * t / classes
    return np.random.default_rng(seed).normal(np.column_stack([np.cos(angle), np.sin(angle)]), noise), t


def make_two_lines(
    n: int = 100, *, gap: float = 1.6, noise: float = 0.12, gated: bool = False, seed: int = 0
) -> tuple[Floats, Floats]:
    """Return points from a mixture of two lines (14.34), as in PRML's figure 14.8.

    The lines are t = gap/2 + 0.3x and t = -gap/2 - 0.1x, with x uniform on [-1, 1] and sorted.

    Parameters
    ----------
    n : int
        Number of points.
    gap : float
        Distance between the lines at x = 0.
    noise : float
        Standard deviation of the Gaussian noise on the targets.
    gated : bool
        If false, each line has probability ½ everywhere. If true, the first has probability σ(8x).
    seed : int
        Seed of the random draws.

    Returns
    -------
    x, t : arrays, shape (n,)

    Examples
    --------
    >>> x, t = make_two_lines()
    >>> print(np.sum(abs(t) < 0.3))  # no data near the conditional mean
    0
    """
    rng = np.random.default_rng(seed)
    x = np.sort(rng.uniform(-1, 1, n))
    first = rng.logistic(size=n) < (8 * x if gated else 0)
    return x, np.where(first, gap / 2 + 0.3 * x, -gap / 2 - 0.1 * x) + rng.normal(0, noise, n)


def make_vector_lines(n: int = 100, *, noise: float = 0.12, seed: int = 0) -> tuple[Floats, Floats]:
    """Return two-dimensional targets from an even mixture of two lines, for exercise 14.12.

    The means are (x, 0.5 + 0.5x) and (-0.8x, -0.5 + 0.2x), with x uniform on [-1, 1] and sorted.

    Parameters
    ----------
    n : int
        Number of points.
    noise : float
        Standard deviation of the Gaussian noise on each coordinate of the targets.
    seed : int
        Seed of the random draws.

    Returns
    -------
    x : array, shape (n,)
    T : array, shape (n, 2)

    Examples
    --------
    >>> x, T = make_vector_lines()
    >>> T.shape
    (100, 2)
    """
    rng = np.random.default_rng(seed)
    x = np.sort(rng.uniform(-1, 1, n))
    first = rng.random((n, 1)) < 0.5
    means = np.where(first, np.outer(x, [1, 0.5]) + [0, 0.5], np.outer(x, [-0.8, 0.2]) + [0, -0.5])
    return x, rng.normal(means, noise)


def make_logistic_mixture(n: int = 400, *, sharpness: float = 4.0, seed: int = 0) -> tuple[Floats, Integers]:
    """Return two classes drawn from an even mixture of two logistic models, as in PRML's figure 14.10.

    With s the sharpness, p(t = 1 | x) = ½ σ(s(x₁ + x₂)) + ½ σ(s(x₁ - x₂)), and x is uniform on [-2, 2]².
    The probability is near ½ in two whole wedges of the plane, which one logistic model cannot express.

    Parameters
    ----------
    n : int
        Number of points.
    sharpness : float
        Slope s of both components.
    seed : int
        Seed of the random draws.

    Returns
    -------
    X : array, shape (n, 2)
    t : array of 0 and 1, shape (n,)

    Examples
    --------
    >>> X, t = make_logistic_mixture()
    >>> X.shape, np.unique(t)
    ((400, 2), array([0, 1]))
    """
    rng = np.random.default_rng(seed)
    X = rng.uniform(-2, 2, (n, 2))
    activation = sharpness * (X[:, 0] + rng.choice([-1, 1], n) * X[:, 1])
    return X, (rng.logistic(size=n) < activation).astype(np.int64)
