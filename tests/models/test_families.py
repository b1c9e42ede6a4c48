"""The likelihoods' derivatives against finite differences, and their tails against exact arithmetic."""

from functools import partial

import mpmath
import numpy as np
import pytest
from numpy.testing import assert_allclose

from prml_nb.models import errors, families
from prml_nb.models.logspace import normalise

rng = np.random.default_rng(0)
N, R = 40, 3
weights = rng.uniform(0.5, 2, N)
signs = np.array([rng.choice([-1.0, 1.0], N), weights])
CASES = {
    "poisson": (families.poisson, np.array([rng.poisson(2, N), weights]), 1),
    "logistic": (partial(families.binary, families.logistic, 0), signs, 1),
    "probit": (partial(families.binary, families.probit, 0), signs, 1),
    "noisy logistic": (partial(families.binary, families.logistic, 0.1), signs, 1),
    "noisy probit": (partial(families.binary, families.probit, 0.1), signs, 1),
    "two classes": (families.multinomial, rng.random((2, N)), 1),
    "four classes": (families.multinomial, rng.random((4, N)), 3),
}


@pytest.mark.parametrize("name", CASES)
def test_gradient_and_hessian_match_finite_differences(name):
    family, targets, F = CASES[name]
    rng = np.random.default_rng(1)
    Z, v = rng.normal(size=(R, N)), rng.normal(size=(F, R))
    at = errors.Error(family, Z, targets, N, penalty=0.3 * np.eye(F * R)).derivatives
    _, gradient, hessian = at(v)
    pairs = [(at(v + h), at(v - h)) for h in 1e-5 * np.eye(F * R).reshape(-1, F, R)]
    assert_allclose(gradient, [(up[0] - down[0]) / 2e-5 for up, down in pairs], atol=1e-6)
    assert_allclose(np.triu(hessian), np.triu([(up[1] - down[1]) / 2e-5 for up, down in pairs]), atol=1e-6)


def test_blocks_add_up_to_the_whole(monkeypatch):
    rng = np.random.default_rng(2)
    error = errors.Error(families.multinomial, rng.normal(size=(4, 3001)), rng.random((3, 3001)), 3001)
    whole = error.derivatives(np.ones((2, 4)))
    monkeypatch.setattr(errors, "BLOCK_SIZE", 1)
    for blocked, expected in zip(error.derivatives(np.ones((2, 4))), whole, strict=True):
        assert_allclose(blocked, expected, rtol=1e-11)


def test_probit_at_minus_forty():
    log_f, slope, _ = families.probit(np.array([-40.0]))
    assert_allclose([log_f[0], slope[0]], [-804.608442, 40.024969], atol=1e-6, rtol=0)


@pytest.mark.parametrize("a", [-1e9, -1e4, -800, -30.01, -29.99, -3, 0, 3, 30, 800])
def test_tails_match_high_precision(a):
    with mpmath.workdps(80):
        x = mpmath.mpf(a)
        ratio, f, rest = mpmath.npdf(x) / mpmath.ncdf(x), mpmath.sigmoid(x), mpmath.sigmoid(-x)
        exact = {
            families.probit: [mpmath.log(mpmath.ncdf(x)), ratio, ratio * (ratio + x)],
            families.logistic: [mpmath.log(f), rest, f * rest],
        }
    for activation, expected in exact.items():
        found, expected = np.ravel(activation(np.array([a], float))), np.array(expected, float)
        assert_allclose(found[0], expected[0], rtol=1e-13, atol=1e-15)
        assert_allclose(found[1:], expected[1:], rtol=1e-7, atol=1e-300)


@pytest.mark.parametrize("shift", [0, -5000, 1e15])
def test_softmax_does_not_overflow(shift):
    assert_allclose(normalise(np.array([1000.0, 1000, 0]) + shift)[0], [0.5, 0.5, 0])
