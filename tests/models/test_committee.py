from functools import partial
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import mode
from sklearn.linear_model import LinearRegression
from sklearn.tree import DecisionTreeClassifier

from prml_nb import (
    fit_adaboost,
    fit_committee,
    fit_glm,
    fit_softmax,
    fit_tree,
    load_penguins,
    make_blobs,
    make_sine,
    make_vector_lines,
    with_ones,
)

regression_tree = partial(fit_tree, criterion="squared")


def test_members_see_bootstrap_resamples():
    def remember(x, t):
        return SimpleNamespace(x=x, t=t, predict=None)

    x = np.arange(1000)
    members = fit_committee(remember, x, 2 * x, members=50).members
    assert all(member.x.shape == (1000,) and (member.t == 2 * member.x).all() for member in members)
    assert np.mean([len(set(member.x)) for member in members]) == pytest.approx(1000 * (1 - 1 / np.e), abs=5)


def test_regressors_are_averaged_even_on_whole_numbers():
    x, t = make_sine()
    committee = fit_committee(regression_tree, x, t.round().astype(int), members=7)
    assert_allclose(committee.predict(x), np.mean([m.predict(x) for m in committee.members], axis=0))
    assert "mean" in repr(committee)
    with pytest.raises(ValueError, match="use predict"):
        committee.predict_proba(x)


def test_vector_targets():
    x, T = make_vector_lines()
    committee = fit_committee(lambda X, T: LinearRegression().fit(X, T), x[:, None], T, members=100)
    assert_allclose(
        committee.predict(x), LinearRegression().fit(x[:, None], T).predict(x[:, None]), atol=0.05
    )


@pytest.mark.parametrize(
    "fit", [partial(fit_tree, criterion="gini"), lambda X, t: DecisionTreeClassifier().fit(X, t)]
)
def test_classifiers_vote_and_ties_go_to_the_first_class(fit):
    X, t = make_blobs(noise=1.0)
    committee = fit_committee(fit, X, 10 * t, members=4)
    votes = np.array([member.predict(X) for member in committee.members])
    assert_array_equal(committee.predict(X), mode(votes).mode)
    assert_allclose(committee.predict_proba(X), (votes[..., None] == [0, 10, 20]).mean(axis=0))


@pytest.mark.parametrize("fit", [fit_tree, partial(fit_adaboost, rounds=3)])
@pytest.mark.parametrize("positives", [1, 3])
def test_a_rare_class(fit, positives):
    x = np.arange(100)
    t = np.where(x < positives, "rare", "common")
    assert fit_committee(fit, x, t, members=200).predict([0, 50]).tolist() == ["rare", "common"]


def test_members_may_miss_one_class_of_several():
    t = ["a"] + ["b"] * 10 + ["c"] * 10
    committee = fit_committee(fit_tree, range(21), t, members=100)
    assert {len(member.classes) for member in committee.members} == {2, 3}
    assert committee.predict([0, 5, 20]).tolist() == ["a", "b", "c"]


@pytest.mark.parametrize(
    "fit", [fit_tree, partial(fit_softmax, ridge=1.0), partial(fit_glm, family="logistic", ridge=1.0)]
)
def test_bagging_the_classifiers_on_penguins(fit):
    birds = load_penguins()
    X, t = birds[["bill_length_mm", "bill_depth_mm"]], birds["species"] == "Gentoo"
    predicted = fit_committee(fit, X, t, members=5).predict(X)
    assert predicted.dtype == bool and np.mean(predicted == t) > 0.9


def test_constant_targets():
    assert fit_committee(regression_tree, [1, 2], [5, 5], members=2).predict([0]) == 5


def test_the_seed_fixes_the_members():
    x, t = make_sine()
    small, large, other = (
        [m.nodes for m in fit_committee(regression_tree, x, t, members=members, seed=seed).members]
        for members, seed in [(3, 0), (5, 0), (3, 1)]
    )
    assert small == large[:3] and small != other


def test_tables_are_resampled_by_position_and_read_by_name():
    X, t = make_blobs()
    frame = pd.DataFrame(X, columns=["a", "b"], index=np.arange(len(t))[::-1])
    committee = fit_committee(fit_tree, frame, pd.Series(t, index=frame.index), members=3)
    assert_array_equal(
        committee.predict(frame[["b", "a"]]), fit_committee(fit_tree, X, t, members=3).predict(X)
    )


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"members": 0}, "members"),
        ({"seed": None}, "seed"),
        ({"fit": "tree"}, "fit must be a function"),
        ({"fit": lambda X, t: None}, "predict method"),
        ({"fit": LinearRegression().fit}, "new model"),  # every member would be the last one
        ({"t": [1, 1, 1]}, "one class"),
        ({"t": [0, 1]}, "3 rows but t has 2"),
        ({"t": [0, 1, np.nan]}, "t has nan in row 2"),
        ({"X": [0, np.inf, 2]}, "X has inf in row 1"),
    ],
)
def test_bad_data(change, message):
    with pytest.raises(ValueError, match=message):
        fit_committee(**{"fit": fit_tree, "X": [[0], [1], [2]], "t": [0, 1, 1], "members": 3} | change)


def test_a_resample_that_cannot_be_fitted_is_named():
    Phi, t = with_ones(range(8)), [0, 0, 0, 1, 0, 1, 1, 1]
    assert fit_glm(Phi, t, family="logistic").converged
    with pytest.raises(ValueError, match=r"member \d+ .* resample.*separation"):
        fit_committee(partial(fit_glm, family="logistic"), Phi, t, members=20)
