"""Errors, or minus log likelihoods, as functions of the activations, with their first two derivatives.

Each takes activations a of shape (F, N) and targets with N columns. It returns the weighted error, less any
term that is free of a; its slope in a, shape (F, N); and its curvature, shape (F, F, N). F is 1 except for
the softmax.
"""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from scipy.special import erfcx, log_ndtr, ndtr

from .arrays import FloatArray
from .logspace import normalise

Terms = tuple[float, FloatArray, FloatArray]
Family = Callable[[FloatArray, FloatArray], Terms]
Activation = Callable[[FloatArray], tuple[FloatArray, FloatArray, FloatArray]]

LOG_ROOT_TWO_PI = 0.5 * float(np.log(2 * np.pi))


def poisson(a: FloatArray, targets: FloatArray) -> Terms:
    """Counts with mean y = exp(a). The rows of targets are t and the weights."""
    t, weights = targets[0], targets[1]
    y = np.exp(a[0])
    return weights.dot(y - t * a[0]), (weights * (y - t))[None], (weights * y)[None, None]  # (4.124)


def binary(activation: Activation, flip: float, a: FloatArray, targets: FloatArray) -> Terms:
    """Two classes, p(s) = flip + (1 - 2 flip) f(s a). The rows of targets are s = ±1 and the weights."""
    sign, weights = targets[0], targets[1]
    log_p, slope, curvature = activation(sign * a[0])
    if flip:
        clean = (1 - 2 * flip) * np.exp(log_p)
        share = clean / (flip + clean)
        log_p, curvature = np.log(flip + clean), share * (curvature - (1 - share) * slope**2)
        slope = share * slope
    return -weights.dot(log_p), (-sign * weights * slope)[None], (weights * curvature)[None, None]


def logistic(a: FloatArray) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Return ln f(a), its slope and its curvature, for the logistic sigmoid f (4.59)."""
    log_f, odds = _log_sigmoid(a)
    rest = np.exp(log_f - a)  # 1 - f, without the cancellation
    return log_f, rest, odds / (1.0 + odds) ** 2


def _log_sigmoid(a: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return ln sigma(a), and the odds of the less likely class, which cannot overflow."""
    odds = np.exp(-np.abs(a))
    return np.minimum(a, 0.0) - np.log1p(odds), odds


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


def multinomial(a: FloatArray, T: FloatArray) -> Terms:
    """The softmax over F + 1 classes, where T[k, n] is the weight that row n gives to class k.

    The first class has activation zero. That removes the shift which leaves every softmax unchanged
    and makes the full Hessian singular.
    """
    if len(a) == 1:
        return _two_classes(a[0], T[0], T[1])
    a = with_zero_row(a)
    y, log_denominator = normalise(a)  # (4.62)
    E = float(np.vdot(T, log_denominator - a))  # (4.108)
    y = y[1:]
    weighted_y = T.sum(axis=0) * y  # just y, if the targets are one-of-K
    slope = weighted_y - T[1:]  # y_k - t_k, as in (4.109)
    curvature = weighted_y[:, None] * (_identity(len(y)) - y)  # y_k (I_kj - y_j), as in (4.110)
    return E, slope, curvature


@lru_cache(maxsize=8)
def _identity(size: int) -> FloatArray:
    return np.eye(size)[:, :, None]


def _two_classes(a: FloatArray, t0: FloatArray, t1: FloatArray) -> Terms:
    """The softmax of two classes is the sigmoid, which costs half as much."""
    log_y1, _ = _log_sigmoid(a)
    log_y0 = log_y1 - a
    y0, y1 = np.exp(log_y0), np.exp(log_y1)
    E = -t0.dot(log_y0) - t1.dot(log_y1)
    return E, (t0 * y1 - t1 * y0)[None], ((t0 + t1) * y0 * y1)[None, None]


def with_zero_row(a: FloatArray) -> FloatArray:
    """Put the first class's zeros above the activations, or the weights, of the other classes."""
    padded = np.zeros((len(a) + 1, a.shape[1]))
    padded[1:] = a
    return padded
