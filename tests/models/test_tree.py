import dataclasses
import itertools
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import entropy
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from prml_nb import fit_tree

CRITERIA = ["gini", "entropy", "squared"]
XOR = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]


def sample(criterion, n=300, *, seed=0, classes=3, coarse=False):
    """Coarse data are full of ties; the rest lie on a grid that scikit-learn's float32 can resolve."""
    rng = np.random.default_rng(seed)
    X = rng.integers(5, size=(n, 3)) if coarse else (rng.normal(size=(n, 3)) * 2**16).round() / 2**16
    score = np.sin(2 * X[:, 0]) + X[:, 1] / 2 + rng.normal(size=n)
    if criterion == "squared":
        return X.astype(float), score.round() if coarse else score
    return X.astype(float), score.argsort().argsort() * classes // n


def splits(tree):
    return [(node.feature, node.threshold) for node in tree.nodes]


def error(t, w, criterion):
    if criterion == "squared":
        return w @ (t - np.average(t, weights=w)) ** 2
    p = np.bincount(t, w) / w.sum()
    return w.sum() * (entropy(p) if criterion == "entropy" else 1 - p @ p)


def inside(node, X):
    return ((np.array(node.lower) < X) & (np.array(node.upper) >= X)).all(axis=1)


@pytest.mark.parametrize("criterion", CRITERIA)
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(("n", "classes"), [(500, 2), (500, 4), (40_000, 3)])
def test_agrees_with_scikit_learn(criterion, weighted, n, classes):
    X, t = sample(criterion, n, classes=classes)
    w = np.random.default_rng(1).exponential(size=n) if weighted else None
    ours = fit_tree(X, t, criterion=criterion, max_depth=3, weights=w)
    if criterion == "squared":
        peer = DecisionTreeRegressor(max_depth=3, random_state=0).fit(X, t, w)
        assert_allclose(ours.predict(X), peer.predict(X))
    else:
        peer = DecisionTreeClassifier(criterion=criterion, max_depth=3, random_state=0).fit(X, t, w)
        assert_allclose(ours.predict_proba(X), peer.predict_proba(X))
        assert_array_equal(ours.predict(X), peer.predict(X))
    assert (ours.n_leaves, ours.depth) == (peer.get_n_leaves(), peer.get_depth())


@pytest.mark.parametrize("criterion", CRITERIA)
@pytest.mark.parametrize("seed", range(6))
def test_every_node_matches_brute_force_and_the_tie_rule(criterion, seed):
    X, t = sample(criterion, 60, seed=seed, classes=2 + seed % 3, coarse=True)
    w = np.random.default_rng(seed).integers(1, 4, 60) / 10 if seed % 2 else np.ones(60)
    tree = fit_tree(X, t, criterion=criterion, weights=w)
    for node in tree.nodes:
        rows = inside(node, X)
        assert node.weight == pytest.approx(w[rows].sum())
        assert node.weight * node.impurity == pytest.approx(error(t[rows], w[rows], criterion))
        errors = {}
        for d, x in enumerate(X.T):
            for a, b in itertools.pairwise(np.unique(x[rows])):
                sides = rows & (x <= a), rows & (x > a)
                errors[d, (a + b) / 2] = sum(error(t[s], w[s], criterion) for s in sides)
        if not errors or np.ptp(t[rows]) == 0:
            assert node.feature is None
        else:
            first_best = min(split for split, e in errors.items() if e < min(errors.values()) + 1e-11)
            assert (node.feature, node.threshold) == first_best


@pytest.mark.parametrize("criterion", CRITERIA)
def test_leaf_boxes_tile_the_space_and_agree_with_predict(criterion):
    tree = fit_tree(*sample(criterion), criterion=criterion).prune(0.7)
    X = np.random.default_rng(5).normal(size=(20_000, 3))
    assert tree.depth > 6 and len(tree.leaves) == tree.n_leaves
    assert (sum(inside(leaf, X) for leaf in tree.leaves) == 1).all()
    assert_array_equal(sum(inside(leaf, X) * leaf.prediction for leaf in tree.leaves), tree.predict(X))


def test_leaves_run_from_left_to_right():
    tree = fit_tree([3, 1, 4, 2, 5], [30, 10, 40, 20, 90], criterion="squared")
    assert [leaf.prediction for leaf in tree.leaves] == [10, 20, 30, 40, 90]


def subtrees(tree, node):
    """Yield the error and the number of leaves of every subtree."""
    yield node.weight * node.impurity, 1
    if node.feature is not None:
        sides = (subtrees(tree, tree.nodes[child]) for child in (node.left, node.right))
        for (e1, n1), (e2, n2) in itertools.product(*sides):
            yield e1 + e2, n1 + n2


@pytest.mark.parametrize("criterion", CRITERIA)
@pytest.mark.parametrize("lam", [0.01, 0.5, 1, 2, 5, 1000])
def test_prune_finds_the_smallest_cheapest_subtree(criterion, lam):
    X, t = sample(criterion, 80, coarse=True)
    tree = fit_tree(X, t, criterion=criterion, max_depth=4)
    cost, n_leaves = min((round(e + lam * n, 9), n) for e, n in subtrees(tree, tree.nodes[0]))
    pruned = tree.prune(lam)
    assert (pruned.cost(lam), pruned.n_leaves) == (pytest.approx(cost), n_leaves)


@pytest.mark.parametrize("lam", [0, 1.3, 4.1])
def test_prune_agrees_with_scikit_learn(lam):
    X, t = sample("squared")
    peer = DecisionTreeRegressor(ccp_alpha=lam / len(t), random_state=0).fit(X, t)
    assert_allclose(fit_tree(X, t, criterion="squared").prune(lam).predict(X), peer.predict(X))


def test_prune_breaks_a_tie_towards_the_smaller_tree():
    tree = fit_tree([0, 1], [0.1, 0.4], criterion="squared")
    assert (tree.prune(0.045).n_leaves, tree.prune(0.0449).n_leaves) == (1, 2)


@pytest.mark.parametrize(("criterion", "a", "b"), [("gini", 3 / 8, 1 / 3), ("entropy", 0.562335, 0.477386)])
def test_cost_of_the_trees_of_exercise_14_11(criterion, a, b):
    for counts, expected in ([300, 100, 100, 300], a), ([200, 400, 200, 0], b):
        tree = fit_tree([0, 0, 1, 1], [0, 1, 0, 1], criterion=criterion, weights=counts)
        assert tree.cost(5) == pytest.approx(800 * expected + 10, abs=1e-3)


@pytest.mark.parametrize("criterion", CRITERIA)
@pytest.mark.parametrize("coarse", [False, True])
def test_weights_repeat_rows_and_neither_their_scale_nor_row_order_matters(criterion, coarse):
    X, t = sample(criterion, 2000, coarse=coarse)
    rng = np.random.default_rng(2)
    w = rng.integers(4, size=len(t))
    rows = rng.permutation(np.arange(len(t)).repeat(w))
    repeated = fit_tree(X[rows], t[rows], criterion=criterion)
    for scale in (1, 0.1, 1 / 3, 1e-300, 1e307):
        weighted = fit_tree(X, t, criterion=criterion, weights=w * scale)
        assert splits(weighted) == splits(repeated)
        assert_allclose(weighted.predict(X), repeated.predict(X), atol=1e-12)


def test_a_row_of_weight_zero_is_deleted():
    tree = fit_tree([0, 1, 2], [1, 1, 1e9], criterion="squared", weights=[1, 1, 0])
    assert tree.n_leaves == 1 and tree.predict([2]) == 1
    assert fit_tree([0, 1, 4], [0, 1, 1], weights=[1, 0, 1]).nodes[0].threshold == 2


@pytest.mark.parametrize("criterion", CRITERIA)
def test_weights_of_every_magnitude(criterion):
    X, t = sample(criterion, coarse=criterion == "squared")
    X, w = sample(criterion)[0], 10 ** np.random.default_rng(0).uniform(-200, 0, len(t))
    assert_allclose(fit_tree(X, t, criterion=criterion, weights=w).predict(X), t)


@pytest.mark.parametrize("criterion", CRITERIA)
def test_a_light_node_is_split_as_well_as_a_heavy_one(criterion):
    X, t = sample(criterion)
    alone = fit_tree(X, t, criterion=criterion, max_depth=3)
    both = np.r_[X, X + 100], np.r_[t, np.full(len(t), 1000)]
    w = np.r_[np.full(len(t), 1e-10), np.ones(len(t))]
    assert_allclose(fit_tree(*both, criterion=criterion, max_depth=4, weights=w).predict(X), alone.predict(X))


def test_small_targets_are_split_well_beside_huge_ones():
    X, t = sample("squared")
    alone = fit_tree(X, t, criterion="squared", max_depth=3)
    both = fit_tree(np.r_[X, X - 100], np.r_[t, 1e18 * (100 + t)], criterion="squared", max_depth=4)
    assert_allclose(both.predict(X), alone.predict(X))


@pytest.mark.parametrize(("scale", "offset"), [(1e-200, 0), (1e200, 0), (1e307, 0), (1, 1.7e9), (-1, 1e15)])
def test_units_and_offsets(scale, offset):
    X, t = sample("squared", coarse=True)
    expected = fit_tree(X, t, criterion="squared", max_depth=4).predict(X)
    X = X * [1e-300, 1e300, 1] + [0, 0, 1.7e15]
    tree = fit_tree(X, t * scale + offset, criterion="squared", max_depth=4)
    assert_allclose((tree.prune(0).predict(X) - offset) / scale, expected, atol=1e-12 + offset * 2e-16)


@pytest.mark.parametrize("low", [0.0, 5e-324, -5e-324, 1e-7, 1.0, 1 + 2**-52, -1.0, 1.7e308, -1.7e308])
def test_neighbouring_floats_get_two_leaves(low):
    x = [low, np.nextafter(low, np.inf)]
    assert fit_tree(x, [0, 1]).predict(x).tolist() == [0, 1]


def test_equally_heavy_classes_go_to_the_first():
    assert fit_tree([0, 0, 0], ["b", "b", "a"], weights=[0.1, 0.2, 0.3]).predict([0]) == "a"


def test_a_split_that_gains_nothing_is_still_made():
    assert fit_tree(*XOR).predict(XOR[0]).tolist() == XOR[1]
    assert fit_tree(*XOR, max_depth=1).prune(1e-9).n_leaves == 1


def test_a_very_deep_tree():
    x, t = np.arange(5000), np.arange(5000) % 2
    tree = pickle.loads(pickle.dumps(fit_tree(x, t)))
    assert tree.depth == 4999 and len(tree.leaves) == 5000
    assert_array_equal(tree.prune(0.1).predict(x), t)


def test_many_rows():
    x = np.random.default_rng(0).permutation(300_000)
    tree = fit_tree(x, x, criterion="squared", max_depth=3)
    assert_allclose(tree.predict(x), x // 37_500 * 37_500 + 37_499 / 2)


@pytest.mark.parametrize("criterion", CRITERIA)
@pytest.mark.parametrize("labels", [(0, 1), (1, 0)])
def test_a_very_rare_or_very_light_class(criterion, labels):
    x = np.arange(300_000)
    t = np.take(labels, x == 200_000)
    assert fit_tree(x, t, criterion=criterion, max_depth=1).nodes[0].threshold == 199_999.5
    x, rare = x[:100], np.isin(x[:100], [70, 80])
    tree = fit_tree(
        x, np.take(labels, rare), criterion=criterion, max_depth=1, weights=np.where(rare, 1e-8, 1)
    )
    assert tree.nodes[0].threshold == 69.5


@pytest.mark.parametrize("criterion", CRITERIA)
@pytest.mark.parametrize("n", [3, 300_001, 700_003, 900_007])
def test_a_tie_between_the_two_ends_of_a_long_table(criterion, n):
    x = np.arange(n)
    t = np.isin(x, [0, n - 1])
    assert fit_tree(x, t, criterion=criterion, max_depth=1).nodes[0].threshold == 0.5


def test_trees_of_one_leaf():
    assert fit_tree([7], [3], criterion="squared").predict([0]) == 3
    assert fit_tree([7, 7, 7], [0, 1, 1]).predict([0]) == 1
    assert fit_tree([1, 2, 3, 4], [1, 2, 4, 9], criterion="squared", max_depth=0).cost() == 38


@pytest.mark.parametrize("labels", [(0, 1), (-1, 1), (False, True), ("no", "yes"), (0.0, 1.0)])
def test_data_as_readers_hold_them(labels):
    X, t = sample("gini", classes=2, coarse=True)
    expected = np.take(labels, fit_tree(X, t).predict(X))
    t, frame = np.take(labels, t), pd.DataFrame(X, columns=list("abc"))
    X.flags.writeable = t.flags.writeable = False
    for inputs, targets in (X.tolist(), t.tolist()), (X.astype(np.uint8), t[:, None]), (frame, pd.Series(t)):
        assert_array_equal(fit_tree(inputs, targets).predict(inputs), expected, strict=True)
    assert_array_equal(fit_tree(frame, t).predict(frame[list("cab")]), expected)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"X": [0, np.nan, 2]}, "X has nan in row 1"),
        ({"X": [0, 1, "two"]}, "X has 'two' in row 2"),
        ({"X": [], "t": []}, "X has no rows"),
        ({"t": [0, 1]}, "X has 3 rows but t has 2"),
        ({"t": [1, 1, 1]}, "only one class"),
        ({"t": [0.1, 0.2, 0.3]}, "labels"),
        ({"t": [0, np.inf, 1], "criterion": "squared"}, "t has inf in row 1"),
        ({"X": range(300), "t": list(map(str, range(300)))}, "limit is 256.*squared"),
        ({"weights": [0, 0, 0]}, "weights are all zero"),
        ({"weights": [1, -1, 1]}, "weights .* negative"),
        ({"criterion": "mse"}, "'gini', 'entropy', 'squared'"),
        ({"max_depth": -1}, "max_depth"),
    ],
)
def test_bad_data(change, message):
    with pytest.raises(ValueError, match=message):
        fit_tree(**{"X": [0, 1, 2], "t": [0, 1, 1]} | change)


def test_bad_use_of_a_tree():
    tree = fit_tree(*XOR, criterion="squared")
    for call, argument, message in [
        (tree.predict, [[1, 2, 3]], "3 column"),
        (tree.predict, [[1, np.nan]], "nan in row 0"),
        (tree.predict_proba, [[1, 2]], "use predict"),
        (tree.prune, -1, "lam"),
        (tree.cost, np.nan, "lam"),
    ]:
        with pytest.raises(ValueError, match=message):
            call(argument)
    with pytest.raises(dataclasses.FrozenInstanceError):
        tree.criterion = "gini"


def test_a_short_fit_is_silent_and_prints_a_summary(capsys):
    assert repr(fit_tree(*XOR)).split()[-6:] == ["4", "depth", "2", "total", "error", "0"]
    assert capsys.readouterr() == ("", "")


def test_trees_and_data_need_only_numpy():
    code = """if True:
        import sys
        from prml_nb import fit_adaboost, fit_committee, fit_tree, load_penguins
        birds = load_penguins()
        fit_tree(birds["body_mass_g"], birds["species"])
        assert not {"sympy", "matplotlib", "scipy", "pandas"} & set(sys.modules)"""
    subprocess.run([sys.executable, "-c", code], check=True)
