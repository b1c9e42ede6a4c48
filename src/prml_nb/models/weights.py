"""The weights of the rows in a level of a tree: means within its nodes, and whole numbers for the search."""

from typing import Any

import numpy as np

from .arrays import FloatArray, IntArray
from .levels import Level

ONE = 2.0**62  # a fraction is held as a whole number of 1/ONE


def whole(fractions: FloatArray) -> IntArray:
    return (fractions * ONE).astype(np.int64)


class Weights:
    """The weights w of a level's rows, or None for ones. Values are listed as ``level.rows`` is."""

    def __init__(self, level: Level, w: FloatArray | None) -> None:
        self.level, self.w = level, None if w is None else w[level.rows]
        self.total = level.counts if self.w is None else level.sum(self.w)

    def mean(self, values: FloatArray) -> FloatArray:
        """Return each node's mean."""
        return self.level.sum(values if self.w is None else self.w * values) / self.total

    def terms(self, values: Any) -> IntArray:
        """Return what each training row adds to its node's mean, in whole numbers."""
        sizes = self.level.sizes
        share = (
            (ONE / self.total).repeat(sizes) if self.w is None else self.w / self.total.repeat(sizes) * ONE
        )
        return self.level.by_row((share * values).astype(np.int64))

    def shares(self) -> IntArray | None:
        """Return each training row's part of its node's weight, never quite zero; or None for equal parts."""
        return None if self.w is None else self.terms(1) + 1
