"""The split search that trees and boosting share.

A row *pulls* with its share of its node's weight, times its target's distance from the node's mean. What a
split gains depends only on the weight and the total pull to its left, so running sums along the sorted rows
score every threshold at a stroke. Pulls cancel within a node, so their sum starts afresh at the next.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .arrays import BoolArray, FloatArray, IntArray
from .levels import Cuts, Level

TIE = 1e-11  # values closer than this, relative to their size, are equal: rounding must not choose
NOISE = 1e-14  # what rounding can leave of terms that should cancel, and whose sizes add up to one
TINY = 1e-300
# Running sums are kept in integers, in units of 1/ONE. They are then exact, whatever the order of the rows,
# and numpy adds them up several times as fast as floats.
ONE = 2.0**62


class Pulls(NamedTuple):
    """What the search needs to know of the targets."""

    of_rows: FloatArray  # (N,) for numbers and for the second of two classes; (K, N) for more classes
    shares: FloatArray | None = None  # (N,): each row's part of its node's weight; None for equal parts
    p: Any = None  # the nodes' proportions of those classes, which only entropy needs


class SplitSearch:
    """Every split of a level: split (d, i) cuts a node between positions i and i + 1 of feature d."""

    def __init__(self, level: Level, criterion: str) -> None:
        self.level, self.criterion = level, criterion
        self.noise = NOISE if criterion in ("error", "entropy") else 1e-24  # the other gains are squares
        # The weight on each side of a split, if the rows have equal shares.
        right = (level.lasts[level.node] - level.positions) * (ONE / level.counts)[level.node]
        self.left = ONE - right
        self.balance = self.left * (right + 1.0)
        self.lasts = level.lasts if len(level.lasts) > 1 else -1  # a plain index is quicker
        self.tied = None  # the places in the flattened gains where a threshold would part equal values
        if level.ranks is not None:
            ranks = level.ranks.ravel()
            self.tied = (ranks[1:] == ranks[:-1]).nonzero()[0]
        self.room = np.empty(level.order.shape)  # for the gains; each round of boosting overwrites the last

    def gains(self, pulls: Pulls) -> FloatArray:
        """Return how much each split lowers its node's impurity, shape (D, n); -inf where there is none."""
        level, gains, left, balance = self.level, self.room, self.left, self.balance
        whole_pulls, shares = (pulls.of_rows * ONE).astype(np.int64), pulls.shares
        if shares is not None:
            whole_shares = (shares * ONE).astype(np.int64) + 1
            totals = level.sum(whole_shares.take(level.rows))
            node = level.node if len(totals) > 1 else 0
            before = (np.add.accumulate(totals) - totals)[node]  # may wrap around; differences stay exact
            beyond = (totals + 1)[node]

        for block in level.blocks:
            order, gain = level.order[block], gains[block]
            if shares is not None:
                left = _running_sum(whole_shares, order) - before
                balance = np.multiply(left, beyond - left, dtype=float)
            if self.criterion == "error":  # a lone node, with pulls = weight × target
                pull = _running_sum(whole_pulls, order)
                gain[:] = np.abs(pull - pull.item(0, -1) // 2) / ONE
            elif self.criterion == "entropy":
                gain[:] = _information_gain(whole_pulls, order, left / ONE, pulls.p, level.node)
            elif whole_pulls.ndim == 1:  # the squared error falls by pull² / (left × right)
                gain[:] = _running_sum(whole_pulls, order)
                gain *= gain
                gain /= balance
            else:  # the Gini index is the squared error of one-of-K targets
                gain[:] = sum(np.square(_running_sum(pull, order), dtype=float) for pull in whole_pulls)
                gain /= balance
        gains.T[self.lasts] = -np.inf
        if self.tied is not None:
            gains.ravel()[self.tied] = -np.inf
        return gains

    def best(self, pulls: Pulls) -> tuple[int, int]:
        """Return the feature and position of a lone node's best split: the first among equals."""
        gains = self.gains(pulls)
        top = gains.argmax()
        good = gains.ravel()[: top + 1] >= self._as_good_as(gains.item(top))
        return divmod(int(good.argmax()), gains.shape[1])

    def best_cuts(self, pulls: Pulls, wanted: BoolArray) -> tuple[Cuts, IntArray]:
        """Choose as ``best`` does, in every node that is `wanted`. Return what ``Level.divide`` takes."""
        level, gains = self.level, self.gains(pulls)
        by_feature = np.maximum.reduceat(gains, level.starts, 1)
        enough = self._as_good_as(np.maximum.reduce(by_feature))
        feature = (by_feature >= enough).argmax(0)
        chosen = (feature * len(level.node))[level.node] + level.positions  # in the flattened (D, n) arrays
        good = (gains.take(chosen) >= enough[level.node]).nonzero()[0]
        position = good[good.searchsorted(level.starts)]
        rows = level.order.take(chosen)
        below, above = rows[position], rows.take(position + 1, mode="clip")
        return Cuts(wanted & np.isfinite(enough), feature, position, below, above), rows

    def _as_good_as(self, gain: Any) -> Any:
        return gain * (1 - TIE) - self.noise


def midpoint(below: Any, above: Any) -> Any:
    """Return a threshold in [below, above): halfway, unless that rounds up between neighbouring floats."""
    middle = below / 2 + above / 2
    return middle * (middle < above) + below * (middle >= above)


def unit_of(values: FloatArray) -> float:
    """Return a power of two near the largest magnitude: dividing by it is exact, and averts overflow."""
    return math.ldexp(0.5, math.frexp(np.abs(values).max())[1])


def entropy(p: Any) -> FloatArray:
    """Return -Σ p ln p down the first axis, with 0 ln 0 = 0; rounding can leave p just below zero."""
    p = np.asarray(p)
    terms = np.maximum(p, TINY)
    np.log(terms, out=terms)
    terms *= p
    return 0 - np.add.reduce(terms)


def _information_gain(
    pulls: NDArray[np.int64], order: IntArray, left: FloatArray, p: FloatArray, node: IntArray
) -> FloatArray:
    """Return the entropy of the class, plus that of the side, less their joint entropy."""
    right = 1 - left
    if p.ndim == 1:  # the first class has what the second leaves
        p_n = p[node]
        on_left = _running_sum(pulls, order) / ONE + p_n * left
        on_right = p_n - on_left
        joint = entropy([on_left, on_right, left - on_left, right - on_right])
        return entropy([p, 1 - p])[node] + entropy([left, right]) - joint
    gain = entropy(p)[node] + entropy([left, right])
    for pull, p_k in zip(pulls, p, strict=True):
        on_left = _running_sum(pull, order) / ONE + p_k[node] * left
        gain = gain - entropy([on_left, p_k[node] - on_left])
    return gain


def _running_sum(values: NDArray[Any], order: IntArray) -> NDArray[np.int64]:
    ordered = values.take(order)
    return np.add.accumulate(ordered, 1, out=ordered)
