"""Data as readers hold them give the same fit as clean data, and bad data name their fault."""

import copy
import dataclasses
import pickle
import re
from decimal import Decimal
from functools import partial

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit, ndtr

from prml_nb import fit_adaboost, fit_committee, fit_glm, fit_mixture, fit_softmax, fit_tree, load_penguins
from prml_nb.models import progress

pytestmark = pytest.mark.filterwarnings("error")

rng = np.random.default_rng(0)
PHI = np.column_stack([np.ones(60), rng.integers(-5, 6, (60, 2))])
T = (rng.logistic(PHI @ [0.2, 0.4, -0.3]) > 0).astype(int)
FRAME = pd.DataFrame(PHI, columns=["one", "a", "b"])
mixture = partial(fit_mixture, components=2, restarts=2, max_iter=5)
CLASSIFIERS = {
    "logistic": partial(fit_glm, family="logistic"),
    "probit": partial(fit_glm, family="probit"),
    "softmax": fit_softmax,
    "softmax experts": partial(mixture, expert="softmax"),
}
FITS = CLASSIFIERS | {
    "gaussian": partial(fit_glm, family="gaussian"),
    "poisson": partial(fit_glm, family="poisson"),
    "lines": mixture,
}
every_fit = pytest.mark.parametrize("fit", FITS.values(), ids=FITS)
every_classifier = pytest.mark.parametrize("fit", CLASSIFIERS.values(), ids=CLASSIFIERS)


def spoil(array, place, value):
    array = array.astype(object)
    array[place] = value
    return array.tolist()


@every_fit
def test_containers_give_the_same_fit_and_are_left_alone(fit):
    expected = fit(PHI, T)
    for Phi, t in [
        (PHI.tolist(), T.tolist()),
        (PHI.astype(np.int8), T.astype(np.uint8)),
        (np.asfortranarray(PHI, np.float32), T[:, None].astype(bool)),
        (FRAME, pd.Series(T)),
        (FRAME.astype({"a": "Int64", "one": bool}), pd.Series(T, dtype="Int64")),
        (FRAME.to_records(index=False), tuple(T)),
        (spoil(PHI, (0, 0), Decimal(1)), pd.Series(T, dtype="category")),
        (PHI.copy(), T.astype(float)),
    ]:
        before = copy.deepcopy((Phi, t))
        model = fit(Phi, t)
        assert model.log_likelihood == pytest.approx(expected.log_likelihood, abs=1e-9)
        assert_allclose(np.ravel(model.predict(Phi)), expected.predict(PHI), atol=1e-9)
        assert_array_equal(Phi, before[0])
        assert_array_equal(t, before[1])
        assert not isinstance(Phi, np.ndarray) or Phi.flags.writeable


@every_fit
def test_a_flat_input_is_one_column(fit):
    assert fit(PHI[:, 1], T).log_likelihood == pytest.approx(fit(PHI[:, 1:2], T).log_likelihood)


@every_classifier
@pytest.mark.parametrize("pair", [(-1, 1), (False, True), ("no", "yes"), (1.0, 2.0), (2**60, 2**60 + 1)])
def test_predictions_come_back_in_the_readers_labels(fit, pair):
    predicted = fit(PHI, pd.Series([pair[i] for i in T])).predict(PHI).tolist()
    assert predicted == [pair[i] for i in fit(PHI, T).predict(PHI)]
    assert type(predicted[0]) is type(pair[0])


@every_fit
def test_named_columns_are_matched_by_name(fit):
    model = fit(FRAME, T)
    assert_array_equal(model.predict(FRAME[["b", "one", "a"]]), model.predict(FRAME))
    with pytest.raises(ValueError, match="Phi has the columns .*'c'"):
        model.predict(FRAME.rename(columns={"b": "c"}))


@every_fit
@pytest.mark.parametrize(
    ("Phi", "t", "message"),
    [
        (spoil(PHI, (7, 1), np.nan), T, "Phi has nan in row 7, column 1"),
        (spoil(PHI, (7, 2), -np.inf), T, "Phi has -inf in row 7, column 2"),
        (spoil(PHI, (3, 1), "n/a"), T, "Phi has 'n/a' in row 3, column 1"),
        (spoil(PHI.astype(str), (9, 2), "#DIV/0!"), T, "Phi has '#DIV/0!' in row 9, column 2"),
        (PHI.astype(str), T, r"'1.0' in row 0, column 0: .*astype\(float\)"),
        (spoil(PHI, (3, 1), None), T, "Phi has None in row 3"),
        (FRAME.astype("Float64").mask(FRAME.a == FRAME.a[0]), T, "Phi has <NA> in row 0"),
        (FRAME.assign(a=pd.Timestamp("2020-01-01")), T, "row 0, column 'a': .*turn dates"),
        (FRAME.assign(b=pd.Categorical(["x", "y"] * 30)), T, "'x' in row 0, column 'b': .*get_dummies"),
        (FRAME.assign(b=np.nan), T, "nan in row 0, column 'b'"),
        (np.rec.fromarrays([T, T.astype("M8[ns]")], names="a,when"), T, "column 'when': .*turn dates"),
        (spoil(PHI, (2, 1), np.timedelta64(3, "h")), T, "row 2, column 1: .*durations"),
        (FRAME.assign(a=2**60 + np.arange(60)), T, "column 'a' that are too large.*subtract an offset"),
        (PHI.astype(int) + 2**60, T, "column 1 that are too large"),
        (spoil(PHI, (2, 1), 10**400), T, "beyond the range of floats"),
        (list(np.ma.masked_equal(PHI, 1)), T, "row 0, column 0: it is masked"),
        (np.ma.array(FRAME.to_records(index=False), mask=[(0, 1, 0)] * 60), T, "'a'.*it is masked"),
        (np.ma.masked_equal(PHI, 1), T, "row 0, column 0: it is masked"),
        (PHI + 1j, T, "must be a real number"),
        (PHI, spoil(T, 4, np.nan), "t has nan in row 4"),
        (PHI, spoil(T, 4, None), "t has None in row 4"),
        (PHI, spoil(T, 4, "one"), "t has 'one' in row 4"),
        ([], [], "Phi has no rows"),
        (PHI[:, :0], T, "Phi has no columns"),
        (0 * PHI, T, "Phi is zero everywhere"),
        ([[1, 2], [1]], [0, 1], "Phi has rows of unequal length"),
        (PHI[None], T, r"Phi must be .* shape \(1, 60, 3\)"),
        (PHI, None, "t must be"),
        (PHI, T[1:], "Phi has 60 rows but t has 59"),
        (FRAME, pd.Series(T)[::-1], "same index in different orders"),
    ],
)
def test_bad_data_name_the_argument_and_the_cause(fit, Phi, t, message):
    with pytest.raises(ValueError, match=message):
        fit(Phi, t)


@every_classifier
def test_labels_must_be_classes(fit):
    with pytest.raises(ValueError, match="t holds only one class, 'a'"):
        fit(PHI, ["a"] * 60)
    with pytest.raises(ValueError, match="class labels are needed"):
        fit(PHI, np.linspace(0, 1, 60))
    with pytest.raises(ValueError, match="t must have one value for each row"):
        fit(PHI, np.eye(2)[T])


@every_fit
def test_predict_checks_its_input(fit):
    model = fit(PHI, T)
    with pytest.raises(ValueError, match="Phi has 2 column.*the fit had 3"):
        model.predict(PHI[:, :2])
    with pytest.raises(ValueError, match="single row"):
        model.predict(PHI[0])
    with pytest.raises(ValueError, match="nan in row 0"):
        model.predict([[1, np.nan, 0]])
    with pytest.raises(ValueError, match="inf in row 1"):
        model.predict(np.array([[1, 0, 0], [1, np.inf, np.inf]]))


@every_fit
def test_a_summary_says_when_there_is_no_intercept(fit):
    indicators = np.c_[1e6 * PHI[:, 1], PHI[:, 2] > 0, PHI[:, 2] <= 0]
    assert "intercept" not in repr(fit(PHI, T)) + repr(fit(indicators, T))
    assert "no intercept" in repr(fit(PHI[:, 1:] + [2000, 0], T))


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("logistic", {"family": "logit"}, "family must be one of 'gaussian', 'logistic'"),
        ("logistic", {"ridge": -1}, "ridge must be"),
        ("softmax", {"ridge": np.nan}, "ridge must be"),
        ("softmax", {"ridge": np.inf}, "ridge must be"),
        ("probit", {"flip": 0.5}, r"flip must be a number in \[0, 0.5\)"),
        ("poisson", {"flip": 0.1}, "flip is label noise"),
        ("gaussian", {"weights": np.zeros(60)}, "weights are all zero"),
        ("softmax", {"weights": spoil(np.ones(60), 9, -1)}, "weights has -1.0 in row 9"),
        ("logistic", {"weights": np.full(60, 1e-300)}, "weights is 1e-300: rescale"),
        ("softmax", {"weights": np.full(60, 1e307)}, "rescale"),
        ("softmax", {"weights": [1, 2]}, "weights has 2"),
        ("softmax", {"weights": T}, "only one class"),
        ("lines", {"expert": "cubic"}, "expert must be one of 'linear', 'softmax'"),
        ("lines", {"components": 0}, "components must be an integer"),
        ("lines", {"components": 2.5}, "components must be an integer"),
        ("lines", {"components": 61}, "only 60 rows"),
        ("lines", {"restarts": 0}, "restarts must be"),
        ("lines", {"seed": None}, "seed must be"),
        ("lines", {"max_iter": -1}, "max_iter must be"),
        ("lines", {"tol": -1}, "tol must be"),
        *[
            ("lines", {"gate": gate}, "gate must be")
            for gate in ["tree", 0, (0, 0), (0, (1,)), (0, 1, 2), None]
        ],
    ],
)
def test_bad_options(name, options, message):
    with pytest.raises(ValueError, match=message):
        FITS[name](PHI, T, **options)


@pytest.mark.parametrize(
    ("family", "value", "message"),
    [
        ("poisson", -1, "row 5: counts cannot be negative"),
        ("poisson", 0.5, "whole"),
        ("probit", 2, "two classes"),
    ],
)
def test_targets_outside_the_family(family, value, message):
    with pytest.raises(ValueError, match=message):
        fit_glm(PHI, spoil(T, 5, value), family=family)


def test_a_column_of_identifiers_is_refused_at_once():
    with pytest.raises(ValueError, match="limited to"):
        fit_softmax(np.ones(100_000), np.arange(100_000).astype(str))
    with pytest.raises(ValueError, match="2400 classes"):
        fit_mixture(np.ones(2400), np.arange(2400), components=2, expert="softmax")


@every_fit
def test_results_are_frozen_readable_and_can_be_saved(fit, capsys):
    model = fit(PHI, T)
    assert capsys.readouterr() == ("", "")
    assert model.ending in repr(model) and "log likelihood" in repr(model.history[0])
    assert_array_equal(pickle.loads(pickle.dumps(model)).predict(PHI), model.predict(PHI))
    for state in model, model.history[0]:
        with pytest.raises(dataclasses.FrozenInstanceError):
            state.log_likelihood = 0
        arrays = [value for value in vars(state).values() if isinstance(value, np.ndarray)]
        assert arrays and not any(array.flags.writeable for array in arrays)


@pytest.mark.parametrize(("name", "line"), [("probit", "Newton step 1"), ("lines", "EM restart 1, ")])
def test_a_long_fit_shows_progress_and_then_clears_it_but_not_on_the_site(name, line, capsys, monkeypatch):
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    FITS[name](PHI, T)
    out, err = capsys.readouterr()
    assert out == "" and line in err and err.endswith(" \r")
    monkeypatch.setenv("PRML_NB_STATIC", "1")
    FITS[name](PHI, T)
    assert capsys.readouterr() == ("", "")


bagging = partial(fit_committee, fit_tree, members=20)
X300 = np.arange(300.0)
AMBIGUOUS = {
    "prices": np.resize([210_000, 260_000, 180_000], 300),
    "scores": np.arange(300) // 6,
    "years, as floats": 2001.0 + np.arange(300) % 12,
    "uneven": np.repeat(range(12), [30] * 9 + [10] * 3),
    "from minus two": np.arange(300) % 3 - 2,
    "beyond 64 bits": np.array([10**30 * (n % 3) for n in range(300)]),
}
CLASSES = {
    "from minus one to ten": np.arange(300) % 12 - 1.0,
    "any two numbers": np.resize([0.5, 1e6], 300),
    "text": (X300 // 7).astype(str),
    "fractions as categories": pd.Series(X300 // 7 / 100, dtype="category"),
    "intervals": pd.qcut(pd.Series(X300), 3),
    "intervals in a table": pd.qcut(pd.Series(X300), 3).to_frame(),
    "months": pd.Categorical(pd.period_range("2020-01", periods=3, freq="M").repeat(100)),
    "North America": pd.Categorical(np.repeat(["EU", "NA", "SA"], 100)),
    "mixed categories": pd.Categorical([1, 2, "many"] * 100),
}


@pytest.mark.parametrize("fit", [fit_tree, bagging])
@pytest.mark.parametrize("t", AMBIGUOUS.values(), ids=AMBIGUOUS)
def test_a_tree_asks_what_other_numbers_mean(fit, t):
    with pytest.raises(ValueError, match="criterion='squared' to predict a number, or criterion='gini'"):
        fit(X300, t)


@pytest.mark.parametrize("t", AMBIGUOUS.values(), ids=AMBIGUOUS)
def test_a_stated_criterion_or_a_classifier_takes_any_whole_numbers(t):
    assert_array_equal(fit_tree(X300, t, criterion="entropy").predict(X300), t)
    assert fit_softmax(np.ones(300), t).classes.tolist() == sorted(set(t))
    bagged = fit_committee(partial(fit_tree, criterion="gini"), X300, t, members=2)
    assert bagged.classes.tolist() == sorted(set(t))


@pytest.mark.parametrize("t", CLASSES.values(), ids=CLASSES)
def test_plain_classes_need_no_criterion(t):
    labels = np.ravel(np.asarray(t))
    assert_array_equal(fit_tree(X300, t).predict(X300), labels)
    assert np.mean(bagging(X300, t).predict(X300) == labels) > 0.95
    assert set(fit_softmax(np.ones(300), t).classes) == set(labels)


@pytest.mark.parametrize("fit", [fit_tree, partial(fit_tree, criterion="gini"), bagging, fit_softmax])
def test_fractions_and_missing_categories_are_never_classes(fit):
    with pytest.raises(ValueError, match="class labels are needed.*criterion='squared'"):
        fit(X300, X300 % 3 / 2)
    with pytest.raises(ValueError, match="nan in row 0: it cannot be missing"):
        fit(X300, pd.cut(X300, [0, 100, 300]))


@pytest.mark.parametrize("fit", [fit_tree, bagging, fit_softmax, partial(fit_adaboost, rounds=2)])
def test_missing_labels_are_not_a_class(fit):
    birds = load_penguins()
    with pytest.raises(ValueError, match="marks a missing label"):
        fit(birds["body_mass_g"], birds["sex"])
    for label, message in [("", "missing"), (" n/a", "missing"), ("no ", "only by spaces")]:
        with pytest.raises(ValueError, match=f"t has '{label}' in row .*{message}"):
            fit(PHI, spoil(np.array(["no", "yes"])[T], 4, label))
    with pytest.raises(ValueError, match="NaT in row 1"):
        fit([1, 2, 3], np.array(["2020", "NaT", "2021"], dtype="M8[D]"))


def test_a_missing_label_of_weight_zero_is_deleted():
    assert fit_tree([1, 2, 3], ["a", "NA", "b"], weights=[1, 0, 1]).classes.tolist() == ["a", "b"]


def test_nanoseconds_are_fine_if_floats_can_tell_them_apart():
    stamps = 1_700_000_000 * 10**9 + np.arange(60) * 10**9 + 1
    assert_array_equal(fit_tree(stamps, T).predict(stamps), T)


def test_rows_are_never_paired_against_their_index():
    t = pd.Series(T)
    for call in (
        lambda: fit_tree(PHI, t, weights=t[::-1] + 1),
        lambda: mixture(FRAME, t, expert="softmax").posterior(FRAME, t[::-1]),
        lambda: fit_adaboost(FRAME, t, rounds=2).data_weights(FRAME, t[::-1]),
    ):
        with pytest.raises(ValueError, match="same index in different orders"):
            call()


def test_different_rows_are_not_paired_by_position():
    with pytest.raises(ValueError, match="X and t have different indexes"):
        fit_tree(FRAME.drop(3), pd.Series(T).drop(50))


def test_the_name_of_a_single_column_counts():
    for X in FRAME.a, FRAME[["a"]]:
        tree = fit_tree(X, T)
        for same in FRAME.a, FRAME[["a"]], FRAME.a.rename(None):
            assert_array_equal(tree.predict(same), tree.predict(PHI[:, 1]))
        for other in FRAME.b, FRAME[["b"]]:
            with pytest.raises(ValueError, match=r"columns \['b'\], but the fit had \['a'\]"):
                tree.predict(other)


def test_named_targets_are_matched_by_name():
    t = pd.DataFrame({"u": np.sin(np.arange(60)), "v": 5 + np.cos(np.arange(60))})
    model = mixture(PHI, t)
    assert model.log_density(PHI, t[["v", "u"]]).sum() == pytest.approx(model.log_likelihood)


def test_a_matrix_in_a_summary_has_aligned_columns():
    lines = [line for line in repr(mixture(PHI * [1, 1000, 0.01], T)).splitlines() if "[" in line][:2]
    first, second = ([entry.end() for entry in re.finditer(r"[-+.e\d]*\d", line)] for line in lines)
    assert len(first) == 3 and first == second


@pytest.mark.parametrize(("family", "f"), [("logistic", expit), ("probit", ndtr)])
@pytest.mark.parametrize("copies", [1, 20])
def test_both_probabilities_keep_their_digits_far_from_the_data(family, f, copies):
    model = fit_glm(PHI, T, family=family)
    far = np.tile(np.r_[PHI * 20, [[0, 0, 0], [0, 1e6, 0], [0, -1e300, 0]]], (copies, 1))
    a = far @ model.w
    assert_allclose(model.predict_proba(far), np.c_[f(-a), f(a)], rtol=1e-12, atol=1e-300)
