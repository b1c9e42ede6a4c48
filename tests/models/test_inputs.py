"""Data as readers hold them give the same fit as clean data, and bad data name their fault."""

import copy
import dataclasses
import pickle
from decimal import Decimal
from functools import partial

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from prml_nb import fit_glm, fit_mixture, fit_softmax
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
        (spoil(PHI, (3, 1), None), T, "Phi has None in row 3"),
        (FRAME.astype("Float64").mask(FRAME.a == FRAME.a[0]), T, "Phi has <NA> in row 0"),
        (FRAME.assign(a=pd.Timestamp("2020-01-01")), T, "row 0, column 1: every entry must be a real"),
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
        fit_softmax(np.ones(100_000), np.arange(100_000))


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


@every_fit
def test_a_long_fit_shows_progress_and_then_clears_it(fit, capsys, monkeypatch):
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    fit(PHI, T)
    out, err = capsys.readouterr()
    assert out == "" and ("Newton step 1" in err or "EM restart 1 of 2" in err) and err.endswith(" \r")
