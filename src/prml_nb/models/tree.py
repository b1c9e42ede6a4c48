"""Classification and regression trees (PRML section 14.4)."""

import itertools
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .arrays import FloatArray, IntArray, is_number
from .inputs import Columns, read_data
from .labels import as_categorical
from .options import check_choice, check_integer, check_number
from .progress import progress
from .results import Result, describe
from .splits import BLOCK, TIE, TINY, Level, SplitSearch, midpoint, unit_of, xlogx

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
    # One entry a node. A leaf is its own child, on both sides.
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
    weight_unit = 1.0 if weights is None else unit_of(data.weights)
    target_unit = unit_of(data.t) if regression else 1.0
    w = None if weights is None else np.maximum(data.weights / weight_unit, TINY)
    statistics, splits = _grow(data.X, data.t / target_unit, w, len(data.classes), criterion, max_depth)

    level_weights, means, variances = zip(*statistics, strict=True)
    depths = np.arange(len(means)).repeat([len(weight) for weight in level_weights])
    mean = np.concatenate(means, axis=-1)
    with np.errstate(over="ignore"):  # only these reported totals can overflow
        weight = np.concatenate(level_weights) * weight_unit
        if regression:
            mean, impurity = mean[None] * target_unit, np.concatenate(variances) * target_unit * target_unit
        else:
            mean = mean if mean.ndim == 2 else np.array([1 - mean, mean])
            terms = mean * (1 - mean) if criterion == "gini" else 0 - xlogx(mean)  # (14.33), (14.32)
            impurity = terms.sum(axis=0)
    classes, links = None if regression else data.classes, _link(data.X, splits, depths)
    return Tree(criterion, classes, data.columns, *links, depths, mean.T.copy(), weight, impurity)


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


def _grow(
    X: FloatArray, t: FloatArray, w: FloatArray | None, K: int, criterion: str, max_depth: int | None
) -> tuple[list[Any], list[Any]]:
    """Return each level's statistics and splits. K is the number of classes, or 0 for regression.

    All nodes of a level are split at once, so the number of numpy calls grows with the depth alone.
    """
    (N, D), level = X.shape, Level.root(X)
    pulls, shares = np.empty((K if K > 2 else 1, N)), None if w is None else np.empty(N)
    statistics, splits = [], []
    for depth in progress(itertools.count(), "fit_tree: level"):
        row_t, starts = t[level.order[0]], level.starts
        weight, mean, variance = _statistics(level, row_t, w, K, pulls, shares)
        statistics.append((weight, mean, variance))
        if depth == max_depth:
            break

        chosen, position, possible = SplitSearch(level, criterion).best_of_each(pulls, shares, mean)
        divided = possible & (np.minimum.reduceat(row_t, starts) < np.maximum.reduceat(row_t, starts))
        cut = chosen[position[divided]]
        if not len(cut):
            break
        order = level.order.ravel()
        splits.append((divided, cut // len(row_t), order[cut], order[1:][cut]))
        # The last level is not searched, so one feature will do to list its rows.
        level = level.divide(divided, chosen, position, N, 1 if depth + 1 == max_depth else D)
        del chosen  # its memory is needed for the next search
    return statistics, splits


def _statistics(
    level: Level, t: FloatArray, w: FloatArray | None, K: int, pulls: FloatArray, shares: FloatArray | None
) -> tuple[Any, ...]:
    """Return each node's weight, mean target and (for regression) variance; fill in pulls and shares."""
    rows, starts, node = level.order[0], level.starts, level.node
    targets = t == np.arange(K)[:, None] if K > 2 else t
    if w is None or shares is None:
        weight = level.sizes.astype(float)
        share, mean = np.reciprocal(weight)[node], np.add.reduceat(targets, starts, -1) / weight
    else:
        w = w[rows]
        weight = np.add.reduceat(w, starts)
        share, mean = w / weight[node], np.add.reduceat(w * targets, starts, -1) / weight
        shares[rows] = share
    deviation = targets - (mean.take(node, 1) if K > 2 else mean[node])
    pull = share * deviation
    if K:
        for c, channel in enumerate(pull if K > 2 else [pull]):
            pulls[c][rows] = channel
        return weight, mean, None
    correction = np.add.reduceat(pull, starts)  # what rounding lost to a large offset
    deviation -= correction[node]
    pull = share * deviation
    # Give every node one scale, or a node of large targets would drown the next in the running sum.
    scale = np.add.reduceat(np.abs(pull), starts) + np.abs(correction) + TINY
    pulls[0][rows] = pull / scale[node]
    return weight, mean + correction, np.add.reduceat(pull * deviation, starts)


def _link(X: FloatArray, splits: list[Any], depths: IntArray) -> tuple[IntArray, FloatArray, IntArray]:
    """Return every node's feature, threshold and children, from the splits of each level."""
    feature, threshold = np.zeros(len(depths), dtype=np.intp), np.zeros(len(depths))
    children = np.arange(len(depths)).repeat(2).reshape(-1, 2)
    if splits:
        divided, features, below, above = map(np.concatenate, zip(*splits, strict=True))
        parents = divided.nonzero()[0]
        feature[parents], threshold[parents] = features, midpoint(X[below, features], X[above, features])
        # After the root, each level lists the left children of its parents, and then the right.
        in_order = np.concatenate([depths[parents]] * 2).argsort(kind="stable")
        children[parents] = 1 + in_order.argsort().reshape(2, -1).T
    return feature, threshold, children
