"""Log likelihoods as functions of the activations, with the two derivatives that Newton's method needs.

Each takes activations a of shape (F, N) and targets with N columns. It returns the weighted log likelihood,
less any term that is free of a; its slope in a, shape (F, N); and its curvature, which is minus the
second derivative, shape (F, F, N). F is 1 except for the softmax.
"""

from collections.abc import Callable

import numpy as np
from scipy.special import erfcx, log_ndtr, ndtr

from .arrays import FloatArray

Terms = tuple[float, FloatArray, FloatArray]
Family = Callable[[FloatArray, FloatArray], Terms]
Activation = Callable[[FloatArray], tuple[FloatArray, FloatArray, FloatArray]]

LOG_ROOT_TWO_PI = 0.5 * float(np.log(2 * np.pi))


def gaussian(a: FloatArray, targets: FloatArray) -> Terms:
    """Least squares. The rows of targets are t and the weights."""
    t, weights = targets[0], targets[1]
    residuals = t - a[0]
    slope = weights * residuals  # (4.124)
    return -0.5 * slope.dot(residuals), slope[None], weights[None, None]


def poisson(a: FloatArray, targets: FloatArray) -> Terms:
    """Counts with mean y = exp(a). The rows of targets are t and the weights."""
    t, weights = targets[0], targets[1]
    y = np.exp(a[0])
    return weights.dot(t * a[0] - y), (weights * (t - y))[None], (weights * y)[None, None]  # (4.124)


def binary(activation: Activation, flip: float, a: FloatArray, targets: FloatArray) -> Terms:
    """Two classes, p(s) = flip + (1 - 2 flip) f(s a). The rows of targets are s = ±1 and the weights."""
    sign, weights = targets[0], targets[1]
    log_p, slope, curvature = activation(sign * a[0])
    if flip:
        clean = (1 - 2 * flip) * np.exp(log_p)
        share = clean / (flip + clean)
        log_p, curvature = np.log(flip + clean), share * (curvature - (1 - share) * slope**2)
        slope = share * slope
    return weights.dot(log_p), (weights * sign * slope)[None], (weights * curvature)[None, None]


def logistic(a: FloatArray) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Return ln f(a), its slope and its curvature, for the logistic sigmoid f (4.59)."""
    log_f = np.minimum(a, 0.0) - np.log1p(np.exp(-np.abs(a)))
    slope = np.exp(log_f - a)  # 1 - f, without the cancellation
    return log_f, slope, slope * np.exp(log_f)


def probit(a: FloatArray) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Return ln f(a), its slope and its curvature, for the standard normal distribution function f."""
    near = np.maximum(a, -30.0)
    f = ndtr(near)
    log_f, slope = np.log(f), np.exp(-0.5 * near**2 - LOG_ROOT_TWO_PI) / f
    curvature = slope * (slope + near)
    if a.min() < -30:  # further out, f underflows and slope + a cancels
        far = a < -30
        log_f[far], slope[far] = log_ndtr(a[far]), np.sqrt(2 / np.pi) / erfcx(-a[far] / np.sqrt(2))
        curvature[far] = 1 - a[far] ** -2 + 6 * a[far] ** -4  # its asymptotic series
    return log_f, slope, curvature


def multinomial(a: FloatArray, counts: FloatArray) -> Terms:
    """The softmax over F + 1 classes, where counts[k, n] is the weight that row n gives to class k.

    The first class has activation zero. That removes the shift which leaves every softmax unchanged
    and makes the full Hessian singular.
    """
    if len(a) == 1:  # with two classes it is the sigmoid, which costs half as much
        log_y, rest, curvature = logistic(a[0])
        first, second = counts[0], counts[1]
        value, slope = first.dot(log_y - a[0]) + second.dot(log_y), second * rest - first * np.exp(log_y)
        return value, slope[None], ((first + second) * curvature)[None, None]
    log_y = log_softmax(with_zero_row(a))
    y = np.exp(log_y[1:])
    expected = counts.sum(axis=0) * y
    curvature = -expected[:, None] * y  # (4.110)
    for k in range(len(y)):
        curvature[k, k] += expected[k]
    return float(np.vdot(counts, log_y)), counts[1:] - expected, curvature  # (4.108), (4.109)


def log_softmax(a: FloatArray) -> FloatArray:
    """Return the logarithm of the softmax (4.62) down the first axis, without overflow."""
    a = a - a.max(axis=0)
    a -= np.log(np.exp(a).sum(axis=0))
    return a


def with_zero_row(a: FloatArray) -> FloatArray:
    """Put the first class's zeros above the activations, or the weights, of the other classes."""
    return np.concatenate([np.zeros((1, a.shape[1])), a])
