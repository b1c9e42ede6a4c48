"""The split search that trees and boosting share.

Each feature is sorted once. A running sum along the sorted rows then scores every threshold at a stroke.
The nodes of one level of a tree lie side by side in the same arrays, and are searched together.
"""

import math
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from .inputs import FloatArray, IntArray

TIE = 1e-11  # values closer than this, relative to their size, are equal: rounding must not choose
NOISE = 1e-14  # what rounding can leave of terms that should cancel, and whose sizes add up to one
TINY = 1e-300
BLOCK = 2**15  # entries to work on at a time, so that temporary arrays stay in the cache
# Running sums are kept in integers, in units of 1/ONE. They are then exact, whatever the order of the rows,
# and numpy adds them up several times as fast as floats.
ONE = 2.0**60


class Level:
    """The rows of some nodes, sorted by each feature.

    order, shape (D, n), lists the rows node by node, and within a node by the value of feature d; x holds
    those values. Node j takes up the positions starts[j] to lasts[j], and node[i] is the node at position i.
    """

    def __init__(self, order: IntArray, x: FloatArray, sizes: IntArray) -> None:
        self.order, self.x, self.sizes = order, x, sizes
        ends = np.add.accumulate(sizes)
        self.starts, self.lasts = ends - sizes, ends - 1
        self.node = np.arange(len(sizes)).repeat(sizes)
        self.positions = np.arange(order.shape[1])
        self.rank = self.positions - self.starts[self.node]  # position within the node

    @classmethod
    def root(cls, X: FloatArray) -> Self:
        """Return one node that holds all rows of X."""
        x = X.T.copy()
        order = x.argsort(axis=1)
        for d in range(len(x)):
            x[d] = x[d][order[d]]
        return cls(order, x, np.array([len(X)]))

    def divide(self, divided: NDArray[np.bool_], chosen: IntArray, position: IntArray, N: int) -> Self:
        """Return the left children of the divided nodes, then their right ones. N is the number of rows."""
        side = np.empty(N, dtype=np.int8)  # of each row: 0 in a leaf, 1 left, 2 right
        goes_right = self.positions > position[self.node]
        side[self.order.take(chosen)] = np.left_shift(divided[self.node], goes_right)
        sides, D = side.take(self.order).ravel(), len(self.order)
        left, right = (sides == 1).nonzero()[0], (sides == 2).nonzero()[0]
        moved = np.concatenate([left.reshape(D, -1), right.reshape(D, -1)], axis=1)  # and still sorted
        right_sizes = (self.lasts - position)[divided]
        sizes = np.concatenate([self.sizes[divided] - right_sizes, right_sizes])
        return type(self)(self.order.take(moved), self.x.take(moved), sizes)


class SplitSearch:
    """Every split of a level: split (d, i) cuts a node between positions i and i + 1 of feature d."""

    def __init__(self, level: Level) -> None:
        self.level = level
        # The weight on each side of a split, if the rows have equal shares.
        self.left: NDArray[Any] = (level.rank + 1.0) * (ONE / level.sizes)[level.node]
        self.balance = self.left * np.maximum(ONE - self.left, 1.0)
        x = level.x.ravel()
        blocked = np.empty(level.x.shape, dtype=bool)
        np.equal(x[1:], x[:-1], out=blocked.ravel()[:-1])  # no threshold parts equal values
        blocked[:, level.lasts] = True
        self.blocked = blocked.ravel().nonzero()[0]
        self.room = np.empty(level.x.shape)  # for the gains; each round of boosting overwrites the last

    def gains(
        self,
        criterion: str,
        pulls: FloatArray,
        shares: FloatArray | None = None,
        means: FloatArray | None = None,
    ) -> FloatArray:
        """Return how much each split lowers its node's impurity, shape (D, n), or -inf where there is none.

        shares, shape (N,), is each row's part of its node's weight, or None for equal parts. pulls, shape
        (C, N), is share × (target - the node's mean target); classes are one-of-K targets. Pulls cancel
        within a node, so their running sum starts afresh at the next. Only entropy needs the nodes' means.
        """
        level, left, balance = self.level, self.left, self.balance
        whole_pulls = (pulls * ONE).astype(np.int64)
        if shares is not None:
            whole_shares = (shares * ONE).astype(np.int64) + 1
            totals = np.add.reduceat(whole_shares.take(level.order[0]), level.starts)
            node = level.node if len(totals) > 1 else 0
            before = (np.add.accumulate(totals) - totals)[node]  # may wrap around; differences stay exact
            beyond = (totals + 1)[node]

        gains, step = self.room, max(1, BLOCK // len(level.node))
        for d in range(0, len(gains), step):
            order, gain = level.order[d : d + step], gains[d : d + step]
            if shares is not None:
                left = _running_sum(whole_shares, order)
                left -= before
                balance = np.multiply(left, beyond - left, dtype=float)
            if criterion == "error":  # a lone node, with pulls = weight × target
                pull = _running_sum(whole_pulls[0], order)
                pull -= pull.item(0, -1) // 2
                np.multiply(np.abs(pull, out=pull), 1 / ONE, out=gain)
            elif criterion == "entropy":  # (14.32)
                assert means is not None
                share, p = left / ONE, means.take(level.node, 1)
                gain[:] = -xlogx(share) - xlogx(1 - share) - xlogx(means).sum(axis=0)[level.node]
                for c in range(len(pulls)):
                    on_left = _running_sum(whole_pulls[c], order) / ONE + p[c] * share
                    gain += xlogx(on_left) + xlogx(p[c] - on_left)
            else:  # the Gini index (14.33) is the squared error of one-of-K targets
                gain[:] = _running_sum(whole_pulls[0], order)
                gain *= gain
                for c in range(1, len(pulls)):
                    gain += np.square(_running_sum(whole_pulls[c], order), dtype=float)
                gain /= balance
        gains.put(self.blocked, -np.inf)
        return gains

    @staticmethod
    def best(gains: FloatArray) -> tuple[int, int]:
        """Return the feature and position of a lone node's best split: the first among equals."""
        good = gains >= _as_good_as(gains.item(gains.argmax()))
        return divmod(int(good.argmax()), gains.shape[1])

    def best_of_each(self, gains: FloatArray) -> tuple[IntArray, IntArray, NDArray[np.bool_]]:
        """Choose as ``best`` does, in every node.

        Return, for each position, its index in the flattened (D, n) arrays under its node's chosen feature;
        and for each node, the position of its split and whether it has one.
        """
        level = self.level
        by_feature = np.maximum.reduceat(gains, level.starts, 1)
        enough = _as_good_as(np.maximum.reduce(by_feature))
        feature = (by_feature >= enough).argmax(0)
        chosen = (feature * len(level.node))[level.node] + level.positions
        good = (gains.take(chosen) >= enough[level.node]).nonzero()[0]
        return chosen, good[good.searchsorted(level.starts)], np.isfinite(enough)


def midpoint(below: Any, above: Any) -> Any:
    """Return a threshold in [below, above): halfway, unless that rounds up between neighbouring floats."""
    middle = below / 2 + above / 2
    return middle * (middle < above) + below * (middle >= above)


def unit_of(values: FloatArray) -> float:
    """Return a power of two near the largest magnitude: dividing by it is exact, and averts overflow."""
    return math.ldexp(0.5, math.frexp(np.abs(values).max())[1])


def xlogx(p: FloatArray) -> FloatArray:
    """Return p ln p, with 0 ln 0 = 0; rounding can leave p just below zero."""
    return p * np.log(np.maximum(p, TINY))


def _running_sum(values: NDArray[np.int64], order: IntArray) -> NDArray[np.int64]:
    ordered = values.take(order)
    return np.add.accumulate(ordered, 1, out=ordered)


def _as_good_as(gain: Any) -> Any:
    return gain * (1 - TIE) - NOISE
