"""The split search that trees and boosting share.

Each feature is sorted once. A running sum along the sorted rows then scores every threshold at a stroke.
The nodes of one level of a tree lie side by side in the same arrays, and are searched together.
"""

import math
from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from .arrays import FloatArray, IntArray

TIE = 1e-11  # values closer than this, relative to their size, are equal: rounding must not choose
NOISE = 1e-14  # what rounding can leave of terms that should cancel, and whose sizes add up to one
TINY = 1e-300
BLOCK = 2**15  # entries to work on at a time, so that temporary arrays stay in the cache
# Running sums are kept in integers, in units of 1/ONE. They are then exact, whatever the order of the rows,
# and numpy adds them up several times as fast as floats.
ONE = 2.0**62
LEFT, RIGHT = np.array(1, np.int8), np.array(2, np.int8)  # as arrays, they need no conversion at each use


class Level:
    """The rows of some nodes, sorted by each feature.

    order, shape (D, n), lists the rows node by node, and within a node by the value of feature d. ranks
    numbers those values, so that equal ones can be found; it is None if no feature repeats a value.
    Node j takes up the positions starts[j] to lasts[j], and node[i] is the node at position i.
    """

    def __init__(self, order: IntArray, ranks: NDArray[Any] | None, sizes: IntArray) -> None:
        self.order, self.ranks, self.sizes = order, ranks, sizes
        ends = np.add.accumulate(sizes)
        self.starts, self.lasts = ends - sizes, ends - 1
        self.node = np.arange(len(sizes)).repeat(sizes)
        self.positions = np.arange(order.shape[1])

    @classmethod
    def root(cls, X: FloatArray) -> Self:
        """Return one node that holds all rows of X."""
        x = X.T.copy()
        order, ranks = x.argsort(), None
        x.sort()
        rises = x[:, 1:] != x[:, :-1]
        if not rises.all():
            ranks = np.zeros(x.shape, dtype=np.uint32)
            np.add.accumulate(rises, 1, np.uint32, ranks[:, 1:])
        return cls(order, ranks, np.array([len(X)]))

    def divide(
        self, divided: NDArray[np.bool_], chosen: IntArray, position: IntArray, N: int, D: int
    ) -> Self:
        """Return the next level, overwriting this one: the left children, and then the right.

        chosen and position come from ``SplitSearch.best_of_each``; N is the number of rows at the root.
        Only the first D features are kept.
        """
        side = np.empty(N, dtype=np.int8)  # of each row: 0 in a leaf, LEFT or RIGHT
        goes_right = self.positions > position[self.node]
        side[self.order.ravel()[chosen]] = divided.view(np.int8)[self.node] << goes_right.view(np.int8)
        right_sizes = (self.lasts - position)[divided]
        sizes = np.concatenate([self.sizes[divided] - right_sizes, right_sizes])
        n = sum(sizes.tolist())
        order = self.order.ravel()[: D * n].reshape(D, n)  # in place, since fresh memory is slow to come by
        ranks = None if self.ranks is None else self.ranks.ravel()[: D * n].reshape(D, n)
        for block in self.blocks(D):
            old = self.order[block]
            sides = side.take(old.ravel())
            left, right = (sides == LEFT).nonzero()[0], (sides == RIGHT).nonzero()[0]
            moved = np.concatenate([left.reshape(len(old), -1), right.reshape(len(old), -1)], 1)  # sorted
            order[block] = old.take(moved)
            if ranks is not None and self.ranks is not None:
                ranks[block] = self.ranks[block].take(moved)
        return type(self)(order, ranks, sizes)

    def blocks(self, D: int) -> list[slice]:
        """Cut the first D features into blocks that fit the cache."""
        step = BLOCK // len(self.node) or 1
        return [slice(D)] if step >= D else [slice(d, min(d + step, D)) for d in range(0, D, step)]


class SplitSearch:
    """Every split of a level: split (d, i) cuts a node between positions i and i + 1 of feature d."""

    def __init__(self, level: Level, criterion: str) -> None:
        self.level, self.criterion = level, criterion
        self.noise = NOISE if criterion in ("error", "entropy") else 1e-24  # the other gains are squares
        # The weight on each side of a split, if the rows have equal shares.
        right = (level.lasts[level.node] - level.positions).astype(float)
        right *= (ONE / level.sizes.astype(float))[level.node]
        self.left: NDArray[Any] = ONE - right
        self.balance = self.left * (right + 1.0)
        self.lasts = level.lasts if len(level.lasts) > 1 else -1  # a plain index is quicker
        self.tied = None  # the places in the flattened gains where a threshold would part equal values
        if level.ranks is not None:
            ranks = level.ranks.ravel()
            self.tied = (ranks[1:] == ranks[:-1]).nonzero()[0]
        self.blocks = level.blocks(len(level.order))
        self.room = np.empty(level.order.shape)  # for the gains; each round of boosting overwrites the last

    def gains(
        self, pulls: FloatArray, shares: FloatArray | None = None, means: FloatArray | None = None
    ) -> FloatArray:
        """Return how much each split lowers its node's impurity, shape (D, n), or -inf where there is none.

        shares, shape (N,), is each row's part of its node's weight, or None for equal parts. pulls, shape
        (C, N), is share × (target - the node's mean target); two classes are targets 0 and 1, and more are
        one-of-K. Pulls cancel within a node, so their running sum starts afresh at the next. Only entropy
        needs the nodes' mean targets.
        """
        level, left, balance = self.level, self.left, self.balance
        whole_pulls = (pulls * ONE).astype(np.int64)
        if shares is not None:
            whole_shares = (shares * ONE).astype(np.int64) + 1
            totals = np.add.reduceat(whole_shares.take(level.order[0]), level.starts)
            node = level.node if len(totals) > 1 else 0
            before = (np.add.accumulate(totals) - totals)[node]  # may wrap around; differences stay exact
            beyond = (totals + 1)[node]

        gains = self.room
        for block in self.blocks:
            order, gain = level.order[block], gains[block]
            if shares is not None:
                left = _running_sum(whole_shares, order)
                left -= before
                balance = np.multiply(left, beyond - left, dtype=float)
            if self.criterion == "error":  # a lone node, with pulls = weight × target
                pull = _running_sum(whole_pulls[0], order)
                pull -= pull.item(0, -1) // 2
                np.multiply(np.abs(pull, out=pull), 1 / ONE, out=gain)
            elif self.criterion == "entropy":  # (14.32)
                running = (_running_sum(channel, order) for channel in whole_pulls)
                gain[:] = _information_gain(running, left / ONE, means, level.node)
            else:  # squared error, which for one-of-K targets is the Gini index (14.33)
                gain[:] = _running_sum(whole_pulls[0], order)
                gain *= gain
                for c in range(1, len(pulls)):
                    gain += np.square(_running_sum(whole_pulls[c], order), dtype=float)
                gain /= balance
        gains.T[self.lasts] = -np.inf
        if self.tied is not None:
            gains.ravel()[self.tied] = -np.inf
        return gains

    def best(self, gains: FloatArray) -> tuple[int, int]:
        """Return the feature and position of a lone node's best split: the first among equals."""
        top = gains.argmax()
        good = gains.ravel()[: top + 1] >= self._as_good_as(gains.item(top))
        return divmod(int(good.argmax()), gains.shape[1])

    def best_of_each(
        self, pulls: FloatArray, shares: FloatArray | None, means: FloatArray
    ) -> tuple[IntArray, IntArray, NDArray[np.bool_]]:
        """Choose as ``best`` does, in every node. The arguments are those of ``gains``.

        Return, for each position, its index in the flattened (D, n) arrays under its node's chosen feature;
        and for each node, the position of its split and whether it has one.
        """
        level, gains = self.level, self.gains(pulls, shares, means)
        by_feature = np.maximum.reduceat(gains, level.starts, 1)
        enough = self._as_good_as(np.maximum.reduce(by_feature))
        feature = (by_feature >= enough).argmax(0)
        chosen = (feature * len(level.node))[level.node] + level.positions
        good = (gains.ravel()[chosen] >= enough[level.node]).nonzero()[0]
        return chosen, good[good.searchsorted(level.starts)], np.isfinite(enough)

    def _as_good_as(self, gain: Any) -> Any:
        return gain * (1 - TIE) - self.noise


def midpoint(below: Any, above: Any) -> Any:
    """Return a threshold in [below, above): halfway, unless that rounds up between neighbouring floats."""
    middle = below / 2 + above / 2
    return middle * (middle < above) + below * (middle >= above)


def unit_of(values: FloatArray) -> float:
    """Return a power of two near the largest magnitude: dividing by it is exact, and averts overflow."""
    return math.ldexp(0.5, math.frexp(np.abs(values).max())[1])


def xlogx(p: FloatArray) -> FloatArray:
    """Return p ln p, with 0 ln 0 = 0; rounding can leave p just below zero."""
    result = np.maximum(p, TINY)
    np.log(result, out=result)
    result *= p
    return result


def _information_gain(pulls: Iterator[Any], left: FloatArray, means: Any, node: IntArray) -> FloatArray:
    """Return the entropy of the class, plus that of the side, less their joint entropy."""
    two_classes = means.ndim == 1
    classes = np.array([means, 1 - means]) if two_classes else means
    sides = np.array([left, 1 - left])
    gain = -np.add.reduce(xlogx(classes))[node] - np.add.reduce(xlogx(sides))
    for pull, mean in zip(pulls, classes, strict=False):
        p = mean[node]
        on_left = pull.astype(float) / ONE + p * left
        on_right = p - on_left
        rest = [left - on_left, sides[1] - on_right] if two_classes else []  # the other class's parts
        gain = gain + np.add.reduce(xlogx(np.array([on_left, on_right, *rest])))
    return gain


def _running_sum(values: NDArray[Any], order: IntArray) -> NDArray[np.int64]:
    ordered = values.take(order)
    return np.add.accumulate(ordered, 1, out=ordered)
