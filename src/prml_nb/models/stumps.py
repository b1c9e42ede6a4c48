"""Stumps: trees of one split, which boosting fits again and again to the same inputs."""

import math
from typing import NamedTuple

import numpy as np

from .arrays import BoolArray, FloatArray
from .gains import NOISE, error_gains, squared_gains
from .levels import Level
from .splits import Gains, Splits, midpoint
from .weights import whole


class Stump(NamedTuple):
    """The function y(x) that is `left` where x[feature] <= threshold, and `right` elsewhere."""

    feature: int
    threshold: float
    left: float
    right: float

    def __call__(self, X: FloatArray) -> FloatArray:
        return np.array([self.left, self.right]).take(X[:, self.feature] > self.threshold)

    def times(self, factor: float) -> "Stump":
        return Stump(self.feature, self.threshold, self.left * factor, self.right * factor)


class Stumps:
    """All the stumps on the inputs X, which are sorted once."""

    def __init__(self, X: FloatArray, criterion: str) -> None:
        if (X[0] == X[-1]).all() and (X[0] == X).all():
            raise ValueError("X is the same in every row, so no stump can split it")
        self.X = np.asfortranarray(X)  # each round reads one column
        self.splits, self.criterion = Splits(Level.root(X)), criterion

    def best_classifier(self, t: FloatArray, w: FloatArray) -> Stump:
        """Return the best stump for t = ±1 and weights that sum to one. A side names its heavier class."""
        votes, total = w * t, w.dot(t)
        if self.criterion == "error":
            gains = error_gains(self.splits, whole(votes))
        else:
            gains = squared_gains(self.splits, whole(votes - w * total), shares=whole(w) + 1)
        feature, threshold, on_right = self._best(gains)
        right = votes.dot(on_right)
        return Stump(feature, threshold, _winner(total - right), _winner(right))

    def best_regressor(self, r: FloatArray) -> Stump:
        """Return the stump nearest to r, whose mean is zero. Each side predicts its own mean."""
        size = math.sqrt(len(r) * r.dot(r)) or 1  # at least the sum of |r|
        feature, threshold, on_right = self._best(squared_gains(self.splits, whole(r / size)))
        n_right = int(np.count_nonzero(on_right))
        left, right = float(r.dot(~on_right)) / (len(r) - n_right), float(r.dot(on_right)) / n_right
        return Stump(feature, threshold, left, right)

    def _best(self, gains: Gains) -> tuple[int, float, BoolArray]:
        """Return the best split's feature and threshold, and which rows lie to its right."""
        d, i = gains.best()
        x, order = self.X[:, d], gains.level.order
        threshold = midpoint(x.item(order.item(d, i)), x.item(order.item(d, i + 1)))
        return d, threshold, x > threshold


def _winner(votes: float) -> float:
    return 1.0 if votes > NOISE else -1.0
