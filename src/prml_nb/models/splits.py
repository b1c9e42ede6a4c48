"""The split search that trees and boosting share.

Each feature is sorted once. A running sum along the sorted rows then scores every threshold at a stroke.
The nodes of one level of a tree lie side by side in the same arrays, and are searched together.
"""

import math
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from .inputs import FloatArray, IntArray

TIE = 1e-9  # values closer than this, relative to their size, are equal: rounding must not choose
NOISE = 1e-14  # a running sum of terms that add up to one cannot resolve less
TINY = 1e-300
BLOCK = 2**15  # entries to work on at a time, so that temporary arrays stay in the cache


class Level:
    """The rows of some nodes, sorted by each feature.

    order, shape (D, n), lists the rows node by node, and within a node by the value of feature d.
    x holds those values, sizes the number of rows in each node, and node the node at each position.
    """

    def __init__(self, order: IntArray, x: FloatArray, sizes: IntArray) -> None:
        self.order, self.x, self.sizes = order, x, sizes
        self.ends = sizes.cumsum()
        self.starts = self.ends - sizes
        self.node = np.arange(len(sizes)).repeat(sizes)
        self.positions = np.arange(order.shape[1])

    @classmethod
    def root(cls, X: FloatArray) -> Self:
        """Return one node that holds all rows of X."""
        columns = np.ascontiguousarray(X.T)
        order = columns.argsort(axis=1)
        x = np.array([column.take(rows) for column, rows in zip(columns, order, strict=True)])
        return cls(order, x, np.array([len(X)]))

    def divide(self, parents: IntArray, feature: IntArray, position: IntArray, N: int) -> Self:
        """Return the parents' left children, then their right. Every node has a feature and a position."""
        is_parent = np.zeros(len(self.sizes), dtype=np.int8)
        is_parent[parents] = 1
        side = np.empty(N, dtype=np.int8)  # of each row: 0 in a leaf, 1 left, 2 right
        right = self.positions > position.take(self.node)
        side[self.order[feature.take(self.node), self.positions]] = is_parent.take(self.node) << right
        sides = side.take(self.order).ravel()
        halves = [(sides == s).nonzero()[0].reshape(len(self.order), -1) for s in (1, 2)]
        moved = np.concatenate(halves, axis=1)  # keeps the sorted order, so nothing is sorted twice
        cut = position + 1
        sizes = np.concatenate([(cut - self.starts).take(parents), (self.ends - cut).take(parents)])
        return type(self)(self.order.take(moved), self.x.take(moved), sizes)


class SplitSearch:
    """Every split of a level: split (d, i) cuts a node between positions i and i + 1 of feature d."""

    def __init__(self, level: Level) -> None:
        self.level = level
        self.even_share = (1 / level.sizes).take(level.node)
        self.even_left = (level.positions - (level.starts - 1).take(level.node)) * self.even_share
        self.even_balance = _balance(self.even_left)
        blocked = np.empty(level.x.shape, dtype=bool)
        np.equal(level.x[:, 1:], level.x[:, :-1], out=blocked[:, :-1])  # no threshold parts equal values
        blocked[:, level.ends - 1] = True
        self.blocked = blocked.ravel().nonzero()[0]
        step = max(1, BLOCK // len(level.node))
        self.blocks = [slice(d, d + step) for d in range(0, len(level.x), step)]

    def gains(
        self,
        criterion: str,
        pulls: FloatArray,
        shares: FloatArray | None = None,
        means: FloatArray | None = None,
    ) -> FloatArray:
        """Return how much each split lowers its node's impurity, shape (D, n); -1 where there is no split.

        shares, shape (N,), is each row's part of its node's weight, or None for equal parts. pulls, shape
        (C, N), is share × (target - the node's mean target); classes are one-of-K targets. Pulls cancel
        within a node, so that their running sum starts afresh at the next. Only entropy needs the means.
        """
        level = self.level
        gains = np.empty(level.x.shape)
        for block in self.blocks:
            order, gain = level.order[block], gains[block]
            left, balance = self.even_left, self.even_balance
            if shares is not None:  # the excess over equal parts also cancels within a node
                left = left + (shares.take(order) - self.even_share).cumsum(axis=1)
                balance = _balance(left)
            if criterion == "error":  # here pulls are weight × target, for a single node
                running = pulls[0].take(order).cumsum(axis=1)
                np.abs(running - running[0, -1] / 2, out=gain)
            elif criterion == "entropy":  # (14.32)
                assert means is not None
                gain[:] = -xlogx(left) - xlogx(1 - left)
                for pull, mean, own in zip(pulls, means, xlogx(means), strict=True):
                    p = mean.take(level.node)
                    on_left = pull.take(order).cumsum(axis=1) + p * left
                    gain += xlogx(on_left) + xlogx(p - on_left) - own.take(level.node)
            else:  # the Gini index (14.33) is the squared error of one-of-K targets
                np.square(pulls[0].take(order).cumsum(axis=1), out=gain)
                for c in range(1, len(pulls)):
                    gain += pulls[c].take(order).cumsum(axis=1) ** 2
                gain /= balance
        gains.put(self.blocked, -1.0)
        return gains

    @staticmethod
    def best(gains: FloatArray) -> tuple[int, int]:
        """Return the feature and position of a lone node's best split: the first among equals."""
        good = gains >= _as_good_as(gains.item(gains.argmax()))
        return divmod(int(good.argmax()), gains.shape[1])

    def best_of_each(self, gains: FloatArray) -> tuple[IntArray, IntArray, NDArray[np.bool_]]:
        """Return ``best`` for every node, and whether the node has a split at all."""
        level = self.level
        by_feature = np.maximum.reduceat(gains, level.starts, axis=1)
        best = np.maximum.reduce(by_feature)
        enough = _as_good_as(best)
        feature = (by_feature >= enough).argmax(axis=0)
        good = (gains[feature.take(level.node), level.positions] >= enough.take(level.node)).nonzero()[0]
        return feature, good.take(good.searchsorted(level.starts)), best > -1


def midpoint(below: Any, above: Any) -> Any:
    """Return a threshold in [below, above): halfway, unless that rounds up between neighbouring floats."""
    middle = below / 2 + above / 2
    return middle * (middle < above) + below * (middle >= above)


def unit_of(values: FloatArray) -> float:
    """Return a power of two near the largest magnitude: dividing by it is exact, and averts overflow."""
    return math.ldexp(0.5, math.frexp(np.abs(values).max())[1])


def _as_good_as(gain: Any) -> Any:
    return gain - (TIE * abs(gain) + NOISE)


def _balance(left: FloatArray) -> FloatArray:
    return np.maximum(left * (1 - left), NOISE)


def xlogx(p: FloatArray) -> FloatArray:
    """Return p ln p, with 0 ln 0 = 0; rounding can leave p just below zero."""
    return p * np.log(np.maximum(p, TINY))
