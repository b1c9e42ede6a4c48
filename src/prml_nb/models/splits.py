"""The split search that trees and boosting share: where a threshold can go, and which is best."""

import math
from typing import Any, NamedTuple

import numpy as np

from .arrays import BoolArray, FloatArray, IntArray
from .levels import Cuts, Level

TIE = 1e-11  # values closer than this, relative to their size, are equal: rounding must not choose
TINY = 1e-300


class Splits:
    """Every split of a level: split (d, i) cuts a node between positions i and i + 1 of feature d.

    A criterion writes the gains into `blocks`, a few features at a time, and then calls ``scored``.
    """

    def __init__(self, level: Level) -> None:
        self.level = level
        is_lone = len(level.sizes) == 1  # as in every round of boosting, where plain numbers are quicker
        self.sizes: Any = len(level.rows) if is_lone else level.counts
        self.lasts: Any = -1 if is_lone else level.lasts
        right = level.lasts.repeat(level.sizes) - level.positions
        left = level.sizes.repeat(level.sizes) - right
        self.counts = left, right  # of the rows on each side
        self.left_times_right = (left * right).astype(float)
        self.left_times_right[self.lasts] = 1  # nothing lies to the right of these
        self.tied = None  # the places in the flattened gains where a threshold would part equal values
        if level.ranks is not None:
            ranks = level.ranks.ravel()
            self.tied = (ranks[1:] == ranks[:-1]).nonzero()[0]
        self.gains = np.empty(level.order.shape)
        self.blocks = [(level.order[block], self.gains[block]) for block in level.blocks]

    def scored(self, noise: Any, tie: float = TIE) -> "Gains":
        """Strike out the places where no threshold can go."""
        self.gains.T[self.lasts] = -np.inf
        if self.tied is not None:
            self.gains.ravel()[self.tied] = -np.inf
        return Gains(self.level, self.gains, noise, tie)


class Gains(NamedTuple):
    """What each split of a level gains, shape (D, n). Among equals, the first is best."""

    level: Level
    values: FloatArray
    noise: Any  # gains that differ by this much are equal; one number, or one for each node
    tie: float  # and so are gains that differ by this part of their size

    def best(self) -> tuple[int, int]:
        """Return the feature and position of a lone node's best split."""
        values = self.values.ravel()
        top = values.argmax()
        good = values[: top + 1] >= self._as_good_as(values.item(top))
        return divmod(int(good.argmax()), self.values.shape[1])

    def best_cuts(self, wanted: BoolArray) -> tuple[Cuts, IntArray]:
        """Choose the best split of every node that is `wanted`. Return what ``Level.divide`` takes."""
        level, sizes = self.level, self.level.sizes
        by_feature = np.maximum.reduceat(self.values, level.starts, 1)
        enough = self._as_good_as(np.maximum.reduce(by_feature))
        feature = (by_feature >= enough).argmax(0)
        chosen = (feature * len(level.rows)).repeat(sizes) + level.positions  # in the flattened (D, n) arrays
        good = (self.values.take(chosen) >= enough.repeat(sizes)).nonzero()[0]
        position = good[good.searchsorted(level.starts)]
        rows = level.order.take(chosen)
        below, above = rows[position], rows.take(position + 1, mode="clip")
        return Cuts(wanted & np.isfinite(enough), feature, position, below, above), rows

    def _as_good_as(self, top: Any) -> Any:
        return top * (1 - self.tie) - self.noise


def midpoint(below: Any, above: Any) -> Any:
    """Return a threshold in [below, above): halfway, unless that rounds up between neighbouring floats."""
    middle = below / 2 + above / 2
    return middle * (middle < above) + below * (middle >= above)


def unit_of(values: FloatArray) -> float:
    """Return a power of two near the largest magnitude: dividing by it is exact, and averts overflow."""
    return math.ldexp(0.5, math.frexp(np.abs(values).max())[1])
