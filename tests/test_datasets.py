import numpy as np
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from statsmodels.datasets import anes96

from prml_nb import datasets

MAKERS = [getattr(datasets, name) for name in datasets.__all__ if name.startswith("make_")]


@pytest.mark.parametrize("make", MAKERS)
def test_the_seed_fixes_the_data(make):
    X, t = make(37, seed=1)
    assert len(X) == len(t) == 37
    np.testing.assert_equal(make(37, seed=1), (X, t))
    assert not np.array_equal(make(37, seed=2)[0], X)


def test_sine_has_the_stated_noise():
    x, t = datasets.make_sine(20_000, noise=0.2)
    assert np.std(t - np.sin(2 * np.pi * x)) == pytest.approx(0.2, rel=0.02)


def test_no_threshold_separates_the_moons():
    X, t = datasets.make_moons()
    assert all(np.count_nonzero(np.diff(t[np.argsort(x)])) > 1 for x in X.T)


def test_blobs_have_the_stated_posterior():
    X, t = datasets.make_blobs(20_000, classes=4, noise=0.8)
    means = np.array([[1, 0], [0, 1], [-1, 0], [0, -1]])
    np.testing.assert_allclose(LogisticRegression().fit(X, t).coef_, means / 0.8**2, atol=0.06)


@pytest.mark.parametrize("gated", [False, True])
def test_two_lines_have_the_stated_gate(gated):
    x, t = datasets.make_two_lines(20_000, noise=0, gated=gated)
    first = np.isclose(t, 0.8 + 0.3 * x)
    np.testing.assert_allclose(t[~first], -0.8 - 0.1 * x[~first])
    assert LogisticRegression(C=1e6).fit(x[:, None], first).coef_ == pytest.approx(8 * gated, abs=0.3)


def test_vector_targets_lie_on_the_stated_lines():
    x, T = datasets.make_vector_lines(noise=0)
    first = np.isclose(T, np.c_[x, 0.5 + 0.5 * x]).all(axis=1)
    assert 30 < first.sum() < 70
    np.testing.assert_allclose(T[~first], np.c_[-0.8 * x, -0.5 + 0.2 * x][~first])


def test_logistic_mixture_has_the_stated_probability():
    X, t = datasets.make_logistic_mixture(500_000)
    p = (expit(4 * X @ [1, 1]) + expit(4 * X @ [1, -1])) / 2
    for band in (p < 0.2, abs(p - 0.5) < 0.1, p > 0.8):
        assert t[band].mean() == pytest.approx(p[band].mean(), abs=0.005)


def test_penguins():
    birds = datasets.load_penguins()
    assert np.unique(birds["species"], return_counts=True)[1].tolist() == [151, 68, 123]
    assert np.sum(birds["sex"] == "NA") == 9
    slope, _ = np.polyfit(birds["bill_length_mm"], birds["bill_depth_mm"], 1)
    assert slope == pytest.approx(-0.085, abs=5e-4)


def test_election_equals_the_copy_in_statsmodels():
    voters, original = datasets.load_election(), anes96.load_pandas().data
    assert len(voters.dtype.names) == 10
    for name in voters.dtype.names:
        np.testing.assert_array_equal(voters[name], original[name])
