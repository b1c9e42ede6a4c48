"""Classification and regression trees (PRML section 14.4)."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .arrays import FloatArray, IntArray, is_number
from .gains import Entropy
from .growing import grow, impurity, summarise_labels, summarise_numbers
from .inputs import Columns, read_data
from .labels import as_categorical
from .levels import BLOCK, Cuts
from .options import check_choice, check_integer, check_number
from .results import Result, describe
from .splits import TIE, TINY, midpoint, unit_of

MAX_CLASSES = 256


class Node(NamedTuple):
    """One node of a tree, with the box that it covers: lower < x <= upper.

    Attributes
    ----------
    depth : int
        Number of splits above the node.
    lower, upper : tuples of D floats
        Corners of the box. Open sides are infinite: clip them to the axes to draw.
    prediction : float or label
        The mean target, or the heaviest class.
    proportions : tuple of K floats
        Each class's part of the weight; empty for regression.
    weight : float
        Total weight of the training rows in the box; without weights, their number.
    impurity : float
        Their variance, Gini index (14.33) or cross-entropy (14.32), in natural logarithms.
    feature, threshold : int and float, or None in a leaf
        Inputs with x[feature] <= threshold go left.
    left, right : int, or None in a leaf
        The children's indices in ``Tree.nodes``.
    """

    depth: int
    lower: tuple[float, ...]
    upper: tuple[float, ...]
    prediction: Any
    proportions: tuple[float, ...]
    weight: float
    impurity: float
    feature: int | None = None
    threshold: float | None = None
    left: int | None = None
    right: int | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Tree(Result):
    """A fitted tree, as returned by ``fit_tree``.

    Attributes
    ----------
    criterion : str
        The impurity that it was grown on.
    classes : array, shape (K,), or None
        The sorted labels; None for regression.
    nodes : tuple of Node
        All nodes, level by level; the root is first.
    leaves : tuple of Node
        The leaves, from left to right.
    n_leaves, depth : int
        The number of leaves, ``|T|``, and the most splits on the way to one.
    """

    criterion: str
    classes: NDArray[Any] | None
    _columns: Columns
    # The tree itself, one entry a node; ``nodes`` is a view of it. A leaf is its own child, on both sides.
    _feature: IntArray
    _threshold: FloatArray
    _children: IntArray  # (nodes, 2)
    _depth: IntArray
    _mean: FloatArray  # (nodes, K), or (nodes, 1) for regression
    _weight: FloatArray
    _impurity: FloatArray

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Return the prediction of each row's leaf, shape (N,). In a tie the first class wins."""
        return self._predictions.take(self._descend(X))

    def predict_proba(self, X: ArrayLike) -> FloatArray:
        """Return the class proportions in each row's leaf, shape (N, K), in the order of ``classes``."""
        if self.classes is None:
            raise ValueError("a tree with criterion='squared' has no class probabilities: use predict")
        return self._mean.take(self._descend(X), axis=0)

    def cost(self, lam: float = 0.0) -> float:
        """Return ``C(T) = Σ Q + lam |T|`` (14.31), where a leaf's Q is its weight times its impurity.

        Leaves are weighted by size, as in CART, so for regression Σ Q is the residual sum of squares.
        """
        check_number(lam, "lam", 0)
        return float(self._weight[self._is_leaf] @ self._impurity[self._is_leaf] + lam * self.n_leaves)

    def prune(self, lam: float) -> "Tree":
        """Return the subtree of least ``cost(lam)``; in a tie, the smallest. ``prune(0)`` removes nothing."""
        check_number(lam, "lam", 0)
        own = [w * q for w, q in zip(self._weight.tolist(), self._impurity.tolist(), strict=True)]
        error, leaves = own.copy(), [1] * len(own)  # of the best subtree below each node
        branches = [(i, *self._children[i].tolist()) for i in np.flatnonzero(~self._is_leaf).tolist()]
        for i, left, right in reversed(branches):
            split_error, split_leaves = error[left] + error[right], leaves[left] + leaves[right]
            if not max(own[i] - split_error, 0) < lam * (split_leaves - 1) * (1 + TIE):
                error[i], leaves[i] = split_error, split_leaves
        kept = np.arange(len(own)) == 0
        for i, left, right in branches:
            kept[left] = kept[right] = kept[i] and leaves[i] > 1
        index = kept.cumsum() - 1
        children = np.where(np.c_[leaves] > 1, index[self._children], np.c_[index])
        arrays = ("_feature", "_threshold", "_depth", "_mean", "_weight", "_impurity")
        return replace(self, _children=children[kept], **{name: getattr(self, name)[kept] for name in arrays})

    @property
    def n_leaves(self) -> int:
        return (len(self._children) + 1) // 2

    @property
    def depth(self) -> int:
        return self._depth.item(-1)

    @cached_property
    def nodes(self) -> tuple[Node, ...]:
        boxes = {0: ((-np.inf,) * self._columns.width, (np.inf,) * self._columns.width)}
        nodes = []
        for i, (left, right) in enumerate(self._children.tolist()):
            lower, upper = boxes.pop(i)
            proportions = () if self.classes is None else tuple(self._mean[i].tolist())
            contents = self._predictions.item(i), proportions, self._weight.item(i), self._impurity.item(i)
            node = Node(self._depth.item(i), lower, upper, *contents)
            if left != right:
                d, threshold = self._feature.item(i), self._threshold.item(i)
                boxes[left] = lower, (*upper[:d], threshold, *upper[d + 1 :])
                boxes[right] = (*lower[:d], threshold, *lower[d + 1 :]), upper
                node = node._replace(feature=d, threshold=threshold, left=left, right=right)
            nodes.append(node)
        return tuple(nodes)

    @cached_property
    def leaves(self) -> tuple[Node, ...]:
        leaves, stack = [], [self.nodes[0]]
        while stack:
            node = stack.pop()
            if node.left is None or node.right is None:
                leaves.append(node)
            else:
                stack += self.nodes[node.right], self.nodes[node.left]
        return tuple(leaves)

    def summary(self) -> str:
        kind = "Regression" if self.classes is None else "Classification"
        rows = {"criterion": self.criterion, "classes": self.classes, "leaves": self.n_leaves}
        return describe(f"{kind} tree", rows | {"depth": self.depth, "total error": self.cost()})

    @cached_property
    def _is_leaf(self) -> NDArray[np.bool_]:
        return self._children[:, 0] == self._children[:, 1]

    @cached_property
    def _predictions(self) -> NDArray[Any]:
        if self.classes is None:
            return self._mean[:, 0]
        return self.classes[(self._mean >= self._mean.max(axis=1, keepdims=True) - TIE).argmax(axis=1)]

    def _descend(self, X: ArrayLike) -> IntArray:
        """Return each row's leaf. All rows step down together."""
        inputs = self._columns.read(X)
        leaf = np.empty(len(inputs), dtype=np.intp)
        for start in range(0, len(inputs), BLOCK // 4):
            block, found = inputs[start : start + BLOCK // 4], leaf[start : start + BLOCK // 4]
            x, rows, node = block.ravel(), np.arange(len(block)), np.zeros(len(block), dtype=np.intp)
            while len(rows):
                offsets = rows * block.shape[1]
                for _ in range(min(self.depth, 6)):  # then set aside the rows that have arrived
                    right = x.take(offsets + self._feature.take(node)) > self._threshold.take(node)
                    node = self._children.take(2 * node + right)
                found[rows] = node
                moving = (~self._is_leaf.take(node)).nonzero()[0]
                rows, node = rows.take(moving), node.take(moving)
        return leaf


def fit_tree(
    X: ArrayLike,
    t: ArrayLike,
    *,
    criterion: str | None = None,
    max_depth: int | None = None,
    weights: ArrayLike | None = None,
) -> Tree:
    """Grow a tree greedily: each node takes the threshold on one feature that lowers its impurity most.

    A node is a leaf once its targets agree, its inputs agree or it lies at ``max_depth``. A split that gains
    nothing is still made, since later ones may gain (think of XOR); ``prune`` removes those that never pay.
    Thresholds lie halfway between neighbouring values. Among equally good splits the first feature wins,
    and then the lowest threshold.

    Parameters
    ----------
    X : array or table, shape (N, D) or (N,)
        Inputs.
    t : array, shape (N,)
        Labels of up to 256 classes, or numbers for ``criterion="squared"``.
    criterion : {"gini", "entropy", "squared"}, optional
        The Gini index Σ p(1 - p) (14.33), the cross-entropy -Σ p ln p (14.32), or squared error. It may be
        left out if t holds text, categories, two numbers, or whole numbers from -1 to 10: it is then "gini".
    max_depth : int, optional
        The most splits on the way to a leaf. By default there is no limit.
    weights : array, shape (N,), optional
        A weight of two counts a row twice, and zero deletes it.

    Returns
    -------
    Tree

    Examples
    --------
    >>> tree = fit_tree([1, 2, 3, 4], [1, 2, 4, 9], criterion="squared")
    >>> tree.n_leaves
    4
    >>> tree.prune(1.0).predict([1, 2, 3, 4])
    array([1.5, 1.5, 4. , 9. ])
    >>> fit_tree([1, 2, 3], ["ash", "ash", "oak"]).nodes[0].threshold
    2.5
    """
    if criterion is not None:
        check_choice(criterion, "criterion", ("gini", "entropy", "squared"))
    if max_depth is not None:
        check_integer(max_depth, "max_depth", minimum=0)
    regression = criterion == "squared"
    data = read_data(X, t, weights, target="numbers" if regression else "labels")
    criterion = criterion or _default_criterion(t, data.classes)
    if len(data.classes) > MAX_CLASSES:
        raise ValueError(
            f"t holds {len(data.classes)} classes, and the limit is {MAX_CLASSES}; "
            "to predict a number, pass criterion='squared'"
        )
    # In these units no sum of weights or of squares can overflow.
    weight_unit = 1.0 if weights is None else unit_of(data.weights)
    w = None if weights is None else np.maximum(data.weights / weight_unit, TINY)
    if regression:
        unit = unit_of(data.t)
        levels, cuts = grow(data.X, partial(summarise_numbers, data.t / unit, w), max_depth)
    else:
        K = len(data.classes)
        entropy = Entropy(data.t, K) if criterion == "entropy" else None
        levels, cuts = grow(data.X, partial(summarise_labels, data.t.astype(float), K, w, entropy), max_depth)

    weight, y, _, variance = zip(*levels, strict=True)
    depth = np.arange(len(levels)).repeat([len(each) for each in weight])
    y = np.concatenate(y, axis=-1)
    with np.errstate(over="ignore"):  # but in the reader's units they can
        weight = np.concatenate(weight) * weight_unit
        if regression:
            y, Q = y[None] * unit, np.concatenate(variance) * unit * unit
        else:
            y = np.array([1 - y, y]) if y.ndim == 1 else y
            Q = impurity(y, criterion)
    classes, branches = None if regression else data.classes, _branches(data.X, cuts, depth)
    return Tree(criterion, classes, data.columns, *branches, depth, y.T.copy(), weight, Q)


def _default_criterion(t: Any, classes: NDArray[Any]) -> str:
    """Return "gini", unless t holds numbers that could as well be measurements."""
    if len(classes) > 2 and is_number(classes[0]) and as_categorical(t) is None:
        low, high = classes[[0, -1]]
        if low < -1 or high > 10:
            raise ValueError(
                f"t holds {len(classes)} different numbers from {low} to {high}. Pass criterion='squared' to "
                "predict a number, or criterion='gini' if they are classes"
            )
    return "gini"


def _branches(X: FloatArray, splits: list[Cuts], depth: IntArray) -> tuple[IntArray, FloatArray, IntArray]:
    """Return every node's feature, threshold and children, from the cuts of each level."""
    feature, threshold = np.zeros(len(depth), dtype=np.intp), np.zeros(len(depth))
    children = np.arange(len(depth)).repeat(2).reshape(-1, 2)
    if splits:
        cuts = Cuts(*map(np.concatenate, zip(*splits, strict=True)))
        parents = cuts.divided.nonzero()[0]
        feature[parents] = d = cuts.feature[parents]
        threshold[parents] = midpoint(X[cuts.below[parents], d], X[cuts.above[parents], d])
        # Each level lists the left children of its parents, and then the right. So a parent's left child
        # follows the root, the left children of earlier parents and the right children of shallower ones.
        place, depths = np.arange(1, len(parents) + 1), depth[parents]
        shallower, no_deeper = depths.searchsorted(depths), depths.searchsorted(depths, "right")
        children[parents, 0], children[parents, 1] = place + shallower, place + no_deeper
    return feature, threshold, children
