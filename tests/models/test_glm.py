"""Generalised linear models and softmax regression, which share Newton's method."""

import re
from functools import partial

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose, assert_array_equal
from scipy import optimize, stats
from sklearn.linear_model import LogisticRegression, PoissonRegressor, Ridge

from prml_nb import fit_glm, fit_softmax, with_ones

pytestmark = pytest.mark.filterwarnings("error")

PEERS = {"gaussian": sm.OLS, "logistic": sm.Logit, "probit": sm.Probit, "poisson": sm.Poisson}
MODELS = [*PEERS, "softmax"]
CLASSIFIERS = ["logistic", "probit", "softmax"]
every_model = pytest.mark.parametrize("model", MODELS)


def fit(model, Phi, t, **options):
    return fit_softmax(Phi, t, **options) if model == "softmax" else fit_glm(Phi, t, family=model, **options)


def means(result, Phi):
    return result.predict(Phi) if result.classes is None else result.predict_proba(Phi)


def sample(model, N=150, D=2, seed=0):
    rng = np.random.default_rng(seed)
    Phi = np.column_stack([np.ones(N), rng.normal(size=(N, D))])
    a = Phi @ rng.normal(size=(D + 1, 3)) / np.sqrt(D)
    if model == "softmax":
        return Phi, (a + rng.gumbel(size=a.shape)).argmax(axis=1)
    if model == "poisson":
        return Phi, rng.poisson(np.exp(a[:, 0]))
    return Phi, rng.normal(a[:, 0]) if model == "gaussian" else (rng.logistic(a[:, 0]) > 0).astype(int)


@pytest.mark.parametrize("model", PEERS)
@pytest.mark.parametrize(("N", "D"), [(150, 2), (30_000, 14)])
def test_matches_statsmodels(model, N, D):
    Phi, t = sample(model, N, D)
    ours, peer = fit(model, Phi, t), PEERS[model](t, Phi).fit(disp=False)
    assert ours.converged
    assert_allclose(ours.w, peer.params, atol=1e-7, rtol=0)
    assert ours.log_likelihood == pytest.approx(peer.llf, abs=1e-7)
    assert_allclose(means(ours, Phi).reshape(N, -1)[:, -1], peer.predict(Phi), atol=1e-6)


@pytest.mark.parametrize("N", [150, 30_000])
def test_softmax_matches_statsmodels(N):
    Phi, t = sample("softmax", N)
    ours, peer = fit_softmax(Phi, t), sm.MNLogit(t, Phi).fit(disp=False)
    assert_allclose(ours.W, np.vstack([np.zeros(3), peer.params.T]), atol=1e-7)
    assert ours.log_likelihood == pytest.approx(peer.llf, abs=1e-7)
    assert_array_equal(ours.predict(Phi), peer.predict(Phi).argmax(axis=1))


@pytest.mark.parametrize(("family", "expected"), [("logistic", -426.3804621217), ("probit", -427.9149233414)])
def test_election_reaches_the_likelihood_of_statsmodels(family, expected):
    peer = sm.datasets.anes96.load_pandas().data
    Phi = sm.add_constant(peer[["selfLR", "age", "educ", "income"]])
    assert fit(family, Phi, peer.vote).log_likelihood == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize("model", ["gaussian", "logistic", "poisson", "softmax"])
@pytest.mark.parametrize("repeat_a_column", [False, True])
def test_ridge_and_weights_match_scikit_learn(model, repeat_a_column):
    Phi, t = sample(model)
    Phi = Phi + [0, 3, -1]
    if repeat_a_column:
        Phi = np.column_stack([Phi, 5 * Phi[:, 1]])
    weights, options = np.random.default_rng(1).uniform(0, 3, len(t)), {"fit_intercept": False, "tol": 1e-12}
    peer = {
        "gaussian": Ridge(2.5, **options),
        "poisson": PoissonRegressor(alpha=2.5 / weights.sum(), solver="newton-cholesky", **options),
    }.get(model, LogisticRegression(C=1 / 2.5, solver="newton-cg", **options))
    ours = fit(model, Phi, t, weights=weights, ridge=2.5)
    with np.errstate(all="ignore"):  # the peer's line search overflows on its way
        expected = peer.fit(Phi, t, sample_weight=weights).coef_.squeeze()
    assert_allclose(ours.W if model == "softmax" else ours.w, expected, atol=1e-6)


@every_model
@pytest.mark.parametrize("ridge", [0, 4])
def test_every_entry_of_the_history_holds_its_own_log_likelihood(model, ridge):
    Phi, t = sample(model)
    result = fit(model, Phi, t, ridge=ridge)
    for state in (*result.history, result):
        y = means(state, Phi)
        if model == "gaussian":
            expected = stats.norm.logpdf(t, y, np.sqrt(np.mean((t - y) ** 2)))
        else:
            expected = stats.poisson.logpmf(t, y) if model == "poisson" else np.log(y[np.arange(len(t)), t])
        assert state.log_likelihood == pytest.approx(expected.sum(), abs=1e-9)
    assert ridge or np.diff([state.log_likelihood for state in result.history]).min() > -1e-10


def test_the_history_holds_newtons_steps():
    Phi, t = sample("logistic")
    w = np.zeros(3)
    for state in fit("logistic", Phi, t).history:
        assert_allclose(state.w, w, atol=1e-12)
        y = 1 / (1 + np.exp(-Phi @ w))
        w = w - np.linalg.solve(Phi.T @ np.diag(y * (1 - y)) @ Phi, Phi.T @ (y - t))


@every_model
@pytest.mark.parametrize("seed", range(3))
def test_weights_repeat_or_delete_rows_in_any_order(model, seed):
    Phi, t = sample(model, seed=seed)
    rng = np.random.default_rng(seed)
    weights = rng.integers(0, 4, len(t))
    rows = rng.permutation(np.repeat(np.arange(len(t)), weights))
    t = np.where(weights > 0, t, 10**9)
    weighted, repeated = fit(model, Phi, t, weights=weights), fit(model, Phi[rows], t[rows])
    assert weighted.log_likelihood == pytest.approx(repeated.log_likelihood, abs=1e-9)
    for scale in 1, 1e-100, 1e100:
        scaled = fit(model, Phi, t, weights=scale * weights)
        assert_allclose(means(scaled, Phi), means(repeated, Phi), atol=1e-8)


def test_an_exact_gaussian_fit_says_so():
    result = fit("gaussian", [1, 1, 1], [1, 1, 1e9], weights=[1, 1, 0])
    assert_allclose(result.w, [1])
    assert result.log_likelihood == np.inf and "variance collapsed" in result.ending
    assert fit("gaussian", [[1, 0.1], [1, 0.7], [1, 0.9]], [0.3, 2.1, 2.7]).log_likelihood == np.inf
    assert fit("gaussian", [1, 2], [0, 0]).log_likelihood == np.inf


@every_model
@pytest.mark.parametrize(
    ("scale", "shift"),
    [
        ([1e3, 1e-3], 0),
        ([1e200, 1e-200], 0),
        (1, [2020, 1.7e9]),
        ([1, 1e9], [0, 1.7e18]),
        ([1e-9, 1], [1e-3, 0]),
    ],
)
def test_units_and_offsets_of_features_do_not_matter(model, scale, shift):
    Phi, t = sample(model)
    Phi = (Phi * 64).round() / 64
    moved = np.column_stack([Phi[:, 1:] * scale + shift, np.full(len(t), 3)])
    ours, expected = fit(model, moved, t), fit(model, Phi, t)
    assert ours.log_likelihood == pytest.approx(expected.log_likelihood, abs=1e-5)
    assert_allclose(means(ours, moved), means(expected, Phi), atol=1e-5, rtol=1e-5)


@every_model
def test_powers_of_a_year(model):
    Phi, t = sample(model)
    years = (10 * Phi[:, 1]).round()
    raw, centred = np.vander(2000 + years, 4), np.vander(years, 4)
    assert_allclose(means(fit(model, raw, t), raw), means(fit(model, centred, t), centred), atol=1e-6)


@pytest.mark.parametrize(("scale", "shift"), [(1e200, 0), (1e-200, 0), (1, 1e9)])
def test_units_and_offset_of_the_target_do_not_matter(scale, shift):
    Phi, t = sample("gaussian")
    ours, expected = fit("gaussian", Phi, scale * t + shift), fit("gaussian", Phi, t)
    assert_allclose((ours.predict(Phi) - shift) / scale, expected.predict(Phi), atol=1e-6)
    assert ours.log_likelihood + len(t) * np.log(scale) == pytest.approx(expected.log_likelihood, abs=1e-4)


@pytest.mark.parametrize("large", [10, 1e6, 1e9])
def test_poisson_means_of_groups_however_different(large):
    groups = np.repeat([0, 1], 3)
    Phi = np.column_stack([np.ones(6), groups])
    result = fit("poisson", Phi, [0, 1, 5, large - 1, large, large + 1])
    assert_allclose(result.predict(Phi), np.array([2, large])[groups], rtol=1e-6)


@every_model
def test_redundant_columns_change_nothing(model):
    Phi, t = sample(model)
    group = Phi[:, 2] > 0
    plain = np.column_stack([Phi[:, :2], group])
    stamp = 1e6 + Phi[:, 1]
    for extra in [Phi[:, 1]], [~group], [0 * group], [2 * Phi[:, 0]], [stamp, stamp / 3600]:
        padded = np.column_stack([plain, *extra])
        ours, expected = fit(model, padded, t), fit(model, plain, t)
        assert "rank 3" in ours.ending
        assert ours.log_likelihood == pytest.approx(expected.log_likelihood, abs=1e-6)
        assert_allclose(means(ours, padded), means(expected, plain), atol=1e-6)


@pytest.mark.parametrize("model", CLASSIFIERS)
@pytest.mark.parametrize(
    ("x", "t"),
    [
        ([-2, -1, 1, 2], [0, 0, 1, 1]),
        ([-2, -1, 0, 0, 1, 2], [0, 0, 0, 1, 1, 1]),
        ([0, 0, 0, 0, 1], [0, 1, 0, 1, 1]),
        (1.7e9 + np.arange(6), [0, 0, 0, 1, 1, 1]),
        (np.arange(25_000), np.arange(25_000) > 7000),
        (np.arange(25_000) == 1, np.arange(25_000) % 2),
    ],
)
def test_separation_is_refused_and_a_ridge_mends_it(model, x, t):
    Phi = np.column_stack([np.ones(len(x)), x])
    with pytest.raises(ValueError, match="separation.*ridge="):
        fit(model, Phi, t)
    result = fit(model, Phi, t, ridge=0.1)
    assert result.converged and np.isfinite(result.log_likelihood)


def test_a_group_of_zero_counts_is_separation_too():
    for t in [0, 0, 2, 3], [0, 0, 2 * 10**6, 3 * 10**6], [0, 0, 0, 0]:
        with pytest.raises(ValueError, match="separation.*ridge="):
            fit("poisson", [[1, 0], [1, 0], [1, 1], [1, 1]], t)
        assert fit("poisson", [[1, 0], [1, 0], [1, 1], [1, 1]], t, ridge=1).converged


def is_separated(Phi, t):
    """Ask a linear programme for weights that favour no wrong class anywhere, and a right one somewhere."""
    one_hot = np.eye(t.max() + 1)
    margins = np.array([np.kron(one_hot[c] - e, phi) for phi, c in zip(Phi, t, strict=True) for e in one_hot])
    best = optimize.linprog(-margins.sum(axis=0), -margins, np.zeros(len(margins)), bounds=(-1, 1))
    return -best.fun > 1e-6


def test_separation_agrees_with_linear_programming():
    verdicts = []
    for seed in range(120):
        rng = np.random.default_rng(seed)
        Phi = np.column_stack(
            [np.ones(14), rng.integers(-1, 2, (14, 2)) if seed % 2 else rng.normal(size=(14, 2))]
        )
        scores = Phi @ rng.normal(size=(3, 2 + seed % 3 // 2))
        classes, t = np.unique((scores + rng.gumbel(size=scores.shape)).argmax(axis=1), return_inverse=True)
        for model in {1: [], 2: CLASSIFIERS, 3: ["softmax"]}[len(classes)]:
            verdicts.append(is_separated(Phi, t))
            if verdicts[-1]:
                with pytest.raises(ValueError, match="separation"):
                    fit(model, Phi, t)
            else:
                assert fit(model, Phi, t).converged
    assert 0.2 < np.mean(verdicts) < 0.8


@pytest.mark.parametrize("model", CLASSIFIERS)
def test_a_slight_overlap_or_a_wild_value_is_not_separation(model):
    Phi = np.column_stack([np.ones(6), [-2, -1, 1e-6, -1e-6, 1, 2]])
    assert fit(model, Phi, [0, 0, 0, 1, 1, 1]).log_likelihood == pytest.approx(2 * np.log(0.5), abs=1e-4)
    Phi, t = sample("logistic")
    expected = fit(model, Phi, t)
    for far in [1, 1e4, 0], [1, 999_999_999, 0]:
        ours = fit(model, np.vstack([Phi, far]), np.append(t, expected.predict([far])))
        assert_allclose(means(ours, Phi), means(expected, Phi), atol=1e-7)


@pytest.mark.parametrize("model", ["logistic", "probit", "poisson"])
def test_a_wild_row_that_the_first_guess_misses(model):
    Phi, t = sample(model, 20_000)
    Phi[1, 1:], t[1] = 1e5 * fit(model, Phi, t).w[1:], 0
    result = fit(model, Phi, t)
    a = Phi @ result.w
    residuals = t - means(result, Phi).reshape(len(t), -1)[:, -1]
    if model == "probit":
        residuals *= stats.norm.pdf(a) / (stats.norm.cdf(a) * stats.norm.sf(a))
    assert result.converged
    assert_allclose(residuals @ Phi, 0, atol=1e-3)


@pytest.mark.parametrize(("family", "f"), [("logistic", stats.logistic.cdf), ("probit", stats.norm.cdf)])
@pytest.mark.parametrize("outliers", [[], [8], [100], [30, 31, 32, 33], [1e5]])
def test_label_noise_finds_the_best_maximum(family, f, outliers):
    rng = np.random.default_rng(0)
    x = np.append(rng.normal(size=150), outliers)
    t = np.append(rng.normal(1.5 * x[:150]) > 0, np.zeros(len(outliers)))
    Phi = np.column_stack([np.ones(len(x)), x])

    def error(w):
        return -np.log(0.05 + 0.9 * f((2 * t - 1) * (Phi @ w))).sum()

    search = partial(optimize.minimize, error, method="Nelder-Mead", options={"xatol": 1e-8, "fatol": 1e-12})
    best = min((search([0.1, slope]) for slope in (-1, 0, 1, 5)), key=lambda found: found.fun)
    result = fit(family, Phi, t, flip=0.05)
    assert_allclose(result.w, best.x, atol=1e-5)
    assert result.log_likelihood == pytest.approx(-best.fun, abs=1e-8)
    assert_allclose(result.predict_proba(Phi)[:, 1], 0.05 + 0.9 * f(Phi @ result.w))


def test_label_noise_sees_an_outlier_in_a_column_that_is_mostly_one_value():
    x, sign, w = np.array([1] * 9 + [10]), np.array([1] * 8 + [-1, -1]), np.linspace(-3, 3, 60_001)
    grid = np.log(0.05 + 0.9 * stats.norm.cdf(np.outer(w, sign * x))).sum(axis=1)
    assert fit("probit", x, sign, flip=0.05).w[0] == pytest.approx(w[grid.argmax()], abs=1e-4)


@pytest.mark.parametrize("model", CLASSIFIERS)
def test_probabilities_far_from_the_data(model):
    p = fit(model, *sample(model)).predict_proba([[1, 1e6, 0], [1, -1e300, 0]])
    assert_array_equal(np.sort(p)[:, -2:], [[0, 1], [0, 1]])


@pytest.mark.parametrize("model", CLASSIFIERS)
def test_the_advice_on_separation_leads_to_a_good_fit(model):
    X = np.repeat(np.arange(2000, 2020), 10)
    with pytest.raises(ValueError, match="ridge=1.0") as refusal:
        fit(model, with_ones(X), X >= 2010)
    Phi = eval(re.search(r"with_ones\(.*\)", str(refusal.value))[0])
    assert_array_equal(fit(model, Phi, X >= 2010, ridge=1.0).predict(Phi), X >= 2010)
