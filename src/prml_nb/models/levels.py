"""The training rows, sorted once by each feature and then handed down a tree in that order.

The nodes of one depth lie side by side in the same arrays, so one numpy call serves them all.
"""

from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from .arrays import BoolArray, FloatArray, IntArray

BLOCK = 2**15  # entries to work on at a time, so that temporary arrays stay in the cache
LEFT, RIGHT = np.array(1, np.int8), np.array(2, np.int8)  # as arrays, they need no conversion at each use


class Cuts(NamedTuple):
    """Which nodes of a level are divided, and where.

    In ``order[feature[j]]``, node j's left part ends at position[j], with the row below[j]. Its right part
    begins with the row above[j].
    """

    divided: BoolArray
    feature: IntArray
    position: IntArray
    below: IntArray
    above: IntArray


class Level:
    """The nodes at one depth of a tree, and which of the N training rows each holds.

    order, shape (D, n), lists the rows node by node, and within a node by the value of feature d. ranks
    numbers those values, so that equal ones can be found; it is None if no feature repeats a value.
    Node j takes up the positions starts[j] to lasts[j], and ``values.repeat(sizes)`` gives each position
    the value of its node.
    """

    def __init__(self, order: IntArray, ranks: NDArray[Any] | None, sizes: IntArray, N: int) -> None:
        self.order, self.ranks, self.sizes, self.N = order, ranks, sizes, N
        self.rows, self.counts = order[0], sizes.astype(float)
        ends = np.add.accumulate(sizes)
        self.starts, self.lasts = ends - sizes, ends - 1
        self.positions = np.arange(len(self.rows))
        D, step = len(order), BLOCK // len(self.rows) or 1
        self.blocks = [slice(D)] if step >= D else [slice(d, d + step) for d in range(0, D, step)]

    @classmethod
    def root(cls, X: FloatArray) -> Self:
        """Return one node that holds all rows of X."""
        x = X.T.copy()
        order, ranks = x.argsort(), None
        x.sort()
        rises = x[:, 1:] != x[:, :-1]
        if not rises.all():
            ranks = np.zeros(x.shape, dtype=np.uint32)
            np.add.accumulate(rises, axis=1, dtype=np.uint32, out=ranks[:, 1:])
        return cls(order, ranks, np.array([len(X)]), len(X))

    def sum(self, values: NDArray[Any]) -> NDArray[Any]:
        """Add up, for each node, values that are listed along their last axis as ``rows`` is."""
        return np.add.reduceat(values, self.starts, -1)

    def varies(self, values: NDArray[Any]) -> BoolArray:
        """Say, for each node, whether such values differ within it."""
        return np.minimum.reduceat(values, self.starts) < np.maximum.reduceat(values, self.starts)

    def by_row(self, values: IntArray) -> IntArray:
        """Put such values back in the order of the training rows. Rows that are in no node get zero."""
        result = np.zeros((*values.shape[:-1], self.N), np.int64)
        result.T[self.rows] = values.T
        return result

    def divide(self, cuts: Cuts, rows: IntArray) -> Self:
        """Return the next level, overwriting this one: all the left children, and then all the right.

        rows lists each node's rows in the order of the feature that cuts it.
        """
        side = np.empty(self.N, np.int8)  # of each row: LEFT, RIGHT, or 0 if it stays in a leaf
        goes_right = self.positions > cuts.position.repeat(self.sizes)
        side[rows] = (LEFT + goes_right.view(np.int8)) * cuts.divided.view(np.int8).repeat(self.sizes)
        parents = cuts.divided.nonzero()[0]
        right_sizes = (self.lasts - cuts.position)[parents]
        sizes = np.concatenate([self.sizes[parents] - right_sizes, right_sizes])

        D, n = len(self.order), sum(sizes.tolist())
        order = self.order.ravel()[: D * n].reshape(D, n)  # in place, since fresh memory is slow to come by
        ranks = None if self.ranks is None else self.ranks.ravel()[: D * n].reshape(D, n)
        for block in self.blocks:
            old = self.order[block]
            sides = side.take(old.ravel())
            left, right = (sides == LEFT).nonzero()[0], (sides == RIGHT).nonzero()[0]  # each is still sorted
            moved = np.concatenate([left.reshape(len(old), -1), right.reshape(len(old), -1)], 1)
            order[block] = old.take(moved)
            if ranks is not None and self.ranks is not None:
                ranks[block] = self.ranks[block].take(moved)
        return type(self)(order, ranks, sizes, self.N)
