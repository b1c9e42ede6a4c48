import itertools

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.ensemble import AdaBoostClassifier, GradientBoostingRegressor

from prml_nb import fit_adaboost, fit_residual_boosting, make_moons, make_sine

XOR = [[0, 0], [0, 1], [1, 0], [1, 1]], [-1, 1, 1, -1]
criteria = pytest.mark.parametrize("criterion", ["error", "gini"])


def sample(n, seed=0):
    rng = np.random.default_rng(seed)
    X = (rng.normal(size=(n, 3)) * 2**16).round() / 2**16  # a grid that scikit-learn's float32 can resolve
    return X, X[:, 0] ** 2 + X[:, 1] - 1 + rng.normal(size=n)


def outputs(stump, X):
    return np.where(X[:, stump.feature] <= stump.threshold, stump.left, stump.right)


@pytest.mark.parametrize(("n", "rounds"), [(300, 60), (20_000, 8)])
def test_gini_stumps_agree_with_scikit_learn(n, rounds):
    X, t = sample(n)
    ours = fit_adaboost(X, t > 0, rounds=rounds, criterion="gini")
    peer = AdaBoostClassifier(n_estimators=rounds, random_state=0).fit(X, t > 0)
    assert_allclose(ours.alpha, peer.estimator_weights_, atol=1e-10, rtol=0)
    assert_allclose(ours.errors, peer.estimator_errors_)
    assert_array_equal(ours.predict(X), peer.predict(X))


@pytest.mark.parametrize("seed", range(6))
def test_each_round_matches_brute_force(seed):
    X, t = sample(40, seed)
    X, t = X.round(seed % 2), np.sign(t)
    every_stump = np.array([s * np.where(x <= c, 1, -1) for x in X.T for c in x for s in (-1, 1)])
    model, w, f = fit_adaboost(X, t, rounds=25), np.ones(40) / 40, np.zeros(40)
    assert len(model.history) == 25
    for m, stump in enumerate(model.history):
        assert_allclose(model.after(m).data_weights(X, t), w / w.sum())
        assert_allclose(model.after(m).decision_function(X), f, atol=1e-12)
        wrong = outputs(stump, X) != t
        least = ((every_stump != t) @ w).min() / w.sum()
        assert_allclose([stump.error, w @ wrong / w.sum()], least)
        w, f = w * np.exp(stump.alpha * wrong), f + stump.alpha / 2 * outputs(stump, X)
        assert w @ wrong / w.sum() == pytest.approx(0.5)


@criteria
def test_a_perfect_stump_is_kept_and_ends_the_fit(criterion):
    model = fit_adaboost([0, 1], [-1, 1], rounds=10, criterion=criterion)
    assert len(model.history) == 1 and "perfect" in repr(model)
    assert model.decision_function([0, 1]).tolist() == [-0.5, 0.5]


@criteria
@pytest.mark.parametrize("copies", [1, 3, 1001])
def test_stops_if_no_stump_beats_chance(criterion, copies):
    model = fit_adaboost(XOR[0] * copies, XOR[1] * copies, rounds=10, criterion=criterion)
    assert model.history == () and "chance" in model.ending
    assert model.decision_function(XOR[0]).tolist() == [0] * 4
    assert model.predict(XOR[0]).tolist() == [-1] * 4


@criteria
@pytest.mark.parametrize("n", [12, 200])  # margins grow without bound on the first
def test_long_runs_stay_finite(criterion, n):
    X, t = make_moons(n, noise=0.6)
    model = fit_adaboost(X, t, rounds=10_000, criterion=criterion)
    assert len(model.history) == 10_000 and (model.errors > 0).all()
    assert model.data_weights(X, t).sum() == pytest.approx(1)
    bound = np.log(2 * np.sqrt(model.errors * (1 - model.errors))).sum()  # of the mean exponential error
    assert np.logaddexp.reduce(-t * model.decision_function(X)) - np.log(n) == pytest.approx(bound)


@criteria
def test_ties_go_to_the_first_feature_and_the_lowest_threshold(criterion):
    x = np.arange(6)
    stump = fit_adaboost(np.c_[-x, x], [0, 0, 1, 1, 0, 0], rounds=1, criterion=criterion).history[0]
    assert (stump.feature, stump.threshold) == (0, -3.5)


@criteria
def test_adaboost_ignores_row_order_and_repeating_every_row(criterion):
    X, t = sample(60)
    X, t, rows = X.round(), t > 0, np.random.default_rng(0).permutation(180) % 60
    first, second = (fit_adaboost(X[r], t[r], rounds=40, criterion=criterion) for r in (slice(None), rows))
    assert_allclose(first.history, second.history)


@pytest.mark.parametrize("labels", [(0, 1), (False, True), ("no", "yes")])
def test_adaboost_answers_in_the_readers_labels(labels):
    X, t = make_moons(noise=0.5)
    plain, named = fit_adaboost(X, t, rounds=4), np.take(labels, t > 0)
    model = fit_adaboost(pd.DataFrame(X), named.tolist(), rounds=4)
    assert_array_equal(model.predict(X), np.take(labels, plain.predict(X) > 0), strict=True)
    assert_allclose(model.data_weights(X, named), plain.data_weights(X, t))
    with pytest.raises(ValueError, match="knows only the classes"):
        model.data_weights(X, t)


@pytest.mark.parametrize(("n", "rounds", "shrinkage"), [(300, 60, 1.0), (300, 60, 0.1), (20_000, 8, 0.5)])
def test_residual_boosting_agrees_with_scikit_learn(n, rounds, shrinkage):
    X, t = sample(n)
    ours = fit_residual_boosting(X, t, rounds=rounds, shrinkage=shrinkage)
    peer = GradientBoostingRegressor(n_estimators=rounds, learning_rate=shrinkage, max_depth=1).fit(X, t)
    assert_allclose(ours.after(0).predict(X), t.mean())
    for m, stage in enumerate(peer.staged_predict(X), start=1):
        assert_allclose(ours.after(m).predict(X), stage, atol=1e-10)
        assert ours.errors[m - 1] == pytest.approx(np.mean((t - stage) ** 2))


@pytest.mark.parametrize(("scale", "offset"), [(1e-200, 0), (1e200, 0), (1e307, 0), (1, 1.7e9), (-1, 1e15)])
def test_residual_boosting_ignores_units_offsets_and_row_order(scale, offset):
    X, t = sample(100)
    X, t = X.round(), t.round()
    expected = fit_residual_boosting(X, t, rounds=30).predict(X)
    X = X * [1e-300, 1e300, 1] + [0, 0, 1.7e15]
    model = fit_residual_boosting(X[::-1], t[::-1] * scale + offset, rounds=30)
    assert_allclose((model.predict(X) - offset) / scale, expected, atol=1e-12 + offset * 2e-16)


def test_a_row_that_repeats_counts_twice_in_residual_boosting():
    X, t = sample(100)
    w = np.random.default_rng(0).integers(1, 4, 100)
    peer = GradientBoostingRegressor(n_estimators=20, learning_rate=1, max_depth=1).fit(X, t, w)
    assert_allclose(fit_residual_boosting(X.repeat(w, 0), t.repeat(w), rounds=20).predict(X), peer.predict(X))


def test_small_residuals_are_fitted_after_a_huge_one():
    x, t = make_sine()
    model = fit_residual_boosting(np.r_[x, 2], np.r_[t, 1e9], rounds=2)
    assert_allclose(model.predict(x), fit_residual_boosting(x, t, rounds=1).predict(x), atol=0.03)


@pytest.mark.parametrize(
    ("X", "t", "rounds", "expected"),
    [
        (*XOR, 0, [0] * 4),
        ([1, 2, 3], [0.1] * 3, 0, [0.1] * 3),
        ([1, 2, 3], [0.1, 0.1, 0.7], 1, [0.1, 0.1, 0.7]),
    ],
)
def test_residual_boosting_stops_when_nothing_is_left_to_gain(X, t, rounds, expected):
    model = fit_residual_boosting(X, t, rounds=10)
    assert len(model.history) == rounds and "no stump lowers" in repr(model)
    assert_allclose(model.predict(X), expected)


@pytest.mark.parametrize(
    ("fit", "low"), list(itertools.product([fit_adaboost, fit_residual_boosting], [0.0, 1 + 2**-52, 1.7e308]))
)
def test_neighbouring_floats_are_parted(fit, low):
    x = [low, np.nextafter(low, np.inf)]
    assert fit(x, [0, 1], rounds=1).predict(x).tolist() == [0, 1]


@pytest.mark.parametrize(
    ("fit", "change", "message"),
    [
        (fit_adaboost, {"t": [0, 1, 2]}, "two classes"),
        (fit_adaboost, {"t": [1, 1, 1]}, "one class"),
        (fit_adaboost, {"criterion": "entropy"}, "'error', 'gini'"),
        (fit_adaboost, {"rounds": 0}, "rounds"),
        (fit_adaboost, {"X": [5, 5, 5]}, "same in every row"),
        (fit_residual_boosting, {"rounds": 2.5}, "rounds"),
        (fit_residual_boosting, {"shrinkage": 0}, "shrinkage"),
        (fit_residual_boosting, {"t": [0, np.nan, 1]}, "t has nan in row 1"),
    ],
)
def test_bad_data(fit, change, message):
    with pytest.raises(ValueError, match=message):
        fit(**{"X": [0, 1, 2], "t": [0, 1, 1], "rounds": 3} | change)


@pytest.mark.parametrize("fit", [fit_adaboost, fit_residual_boosting])
def test_the_wrong_width_at_predict(fit):
    with pytest.raises(ValueError, match="3 column"):
        fit(*make_moons(), rounds=2).predict([[1, 2, 3]])
