"""The one normalisation of numbers that are held as logarithms."""

import numpy as np

from .arrays import FloatArray


def normalise(a: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return the softmax (4.62) of a down its first axis, and the logarithm of its denominator.

    The largest entry is subtracted first. That changes nothing, but keeps the exponentials in range.

    >>> normalise(np.array([1000.0, 1000.0, 0.0]))[0].tolist()
    [0.5, 0.5, 0.0]
    """
    largest = np.maximum.reduce(a)
    y = a - largest
    np.exp(y, out=y)
    total = np.add.reduce(y)
    y /= total
    return y, largest + np.log(total)


def log_softmax(a: FloatArray) -> FloatArray:
    """Return the logarithm of the softmax of a down its first axis, which stays finite where that is zero."""
    return a - normalise(a)[1]
