"""Mixtures against the equations written out plainly, against a general optimiser, and on hard data."""

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose, assert_array_equal
from scipy import integrate, optimize, stats
from scipy.special import expit, softmax

from prml_nb import fit_glm, fit_mixture, fit_softmax
from prml_nb.datasets import load_penguins

pytestmark = pytest.mark.filterwarnings("error")

KINDS = ["scalar", "vector", "two classes", "three classes"]
GATES = ["constant", "softmax", (0, (1, 2))]
every_kind = pytest.mark.parametrize("kind", KINDS)
every_gate = pytest.mark.parametrize("gate", GATES, ids=str)


def design(x):
    return np.column_stack([np.ones(len(x)), x])


def sample(kind, N=200, seed=0):
    rng = np.random.default_rng(seed)
    Phi = design(rng.normal(size=N))
    z = (Phi[:, 1:] * [-1, 0, 1] + rng.gumbel(size=(N, 3))).argmax(axis=1)
    a = np.einsum("nm,nmd->nd", Phi, 2 * rng.normal(size=(3, 2, 3))[z])
    if kind in ("scalar", "vector"):
        return Phi, rng.normal(a[:, 0] if kind == "scalar" else a[:, :2], 0.3)
    a = a[:, : 2 if kind == "two classes" else 3] / 2
    return Phi, (a + rng.gumbel(size=a.shape)).argmax(axis=1)


def fit(kind, Phi, t, **options):
    expert = "softmax" if "classes" in kind else "linear"
    return fit_mixture(Phi, t, expert=expert, **{"components": 3, "restarts": 2} | options)


def plain_gates(state, gate, Phi):
    if gate == "constant":
        return np.tile(state.pi, (len(Phi), 1))
    if gate == "softmax":
        return softmax(Phi @ state.V.T, axis=1)
    outer, inner = expit(Phi @ (state.V[0] - state.V[1])), expit(Phi @ (state.V[2] - state.V[3]))
    return np.column_stack([outer, (1 - outer) * inner, (1 - outer) * (1 - inner)])


def plain_experts(state, Phi, t):
    if state.classes is not None:
        return np.array([softmax(Phi @ W.T, axis=1)[np.arange(len(t)), t] for W in state.W]).T
    densities = [stats.norm.pdf(t, Phi @ W, state.beta**-0.5) for W in state.W]
    return np.array([p.reshape(len(t), -1).prod(axis=1) for p in densities]).T


@every_kind
@every_gate
def test_each_iteration_matches_the_plain_equations_and_never_loses(kind, gate):
    Phi, t = sample(kind)
    result = fit(kind, Phi, t, gate=gate, max_iter=12, tol=0)
    assert len(result.history) == 13 and not result.converged and "max_iter=12" in result.ending
    assert np.diff([state.log_likelihood for state in result.history]).min() > -1e-9
    for state in (*result.history[::4], result):
        gates = plain_gates(state, gate, Phi)
        joint = gates * plain_experts(state, Phi, t)
        assert state.log_likelihood == pytest.approx(np.log(joint.sum(axis=1)).sum(), abs=1e-8)
        assert_allclose(state.gate_proba(Phi), gates, atol=1e-10)
        assert_allclose(state.density(Phi, t), joint.sum(axis=1))
        assert_allclose(state.posterior(Phi, t), joint / joint.sum(axis=1, keepdims=True), atol=1e-10)
    assert_allclose(result.responsibilities, result.posterior(Phi, t), atol=1e-10)


@every_kind
@every_gate
def test_the_m_step_is_a_set_of_weighted_fits(kind, gate):
    Phi, t = sample(kind)
    gamma = np.random.default_rng(1).dirichlet(np.ones(3), len(t))
    state = fit(kind, Phi, t, gate=gate, start=gamma, max_iter=0)
    if "classes" in kind:
        residuals = np.eye(t.max() + 1)[t][:, None] - state.expert_predictions(Phi)
        assert_allclose(np.einsum("nk,nkc,nm->kcm", gamma, residuals, Phi), 0, atol=1e-6)
    else:
        W = [np.linalg.solve(Phi.T * g @ Phi, Phi.T * g @ t) for g in gamma.T]
        errors = np.array([((t - Phi @ w) ** 2).reshape(len(t), -1).sum(axis=1) for w in W])
        assert_allclose(state.W, W, atol=1e-10)
        assert 1 / state.beta == pytest.approx((gamma.T * errors).sum() / t.size)
    if gate == "constant":
        assert_allclose(state.pi, gamma.mean(axis=0))
    elif gate == "softmax":
        assert_allclose(Phi.T @ (gamma - state.gate_proba(Phi)), 0, atol=1e-6)
    else:
        inner = gamma[:, 1:].sum(axis=1)
        for V, share, weights in (state.V[1], inner, None), (state.V[3], gamma[:, 2] / inner, inner):
            peer = sm.GLM(share, Phi, sm.families.Binomial(), var_weights=weights).fit()
            assert_allclose(V, peer.params, atol=1e-7)


def test_a_general_optimiser_finds_the_same_maximum():
    Phi, t = sample("scalar")
    result = fit_mixture(Phi, t, components=3, gate="softmax")

    def error(p):
        gates = softmax(Phi @ np.vstack([[0, 0], p[6:10].reshape(2, 2)]).T, axis=1)
        return -np.log(
            (gates * stats.norm.pdf(t[:, None], Phi @ p[:6].reshape(3, 2).T, p[10])).sum(axis=1)
        ).sum()

    ours = np.r_[result.W.ravel(), result.V[1:].ravel(), result.sigma]
    bounds = [(value - 0.1, value + 0.1) for value in ours]
    best = optimize.minimize(error, ours + 0.05, jac="3-point", method="SLSQP", tol=1e-12, bounds=bounds)
    assert result.converged and result.ending.startswith("converged") and ";" not in result.ending
    assert_allclose(ours, best.x, atol=1e-4)
    assert result.log_likelihood == pytest.approx(-best.fun, abs=1e-7)


@pytest.mark.parametrize("gate", ["constant", "softmax"])
def test_one_component_is_the_single_model(gate):
    Phi, t = sample("scalar")
    single = fit_glm(Phi, t, family="gaussian").log_likelihood
    assert fit("scalar", Phi, t, components=1, gate=gate).log_likelihood == pytest.approx(single)
    Phi, t = sample("three classes")
    assert_allclose(fit("classes", Phi, t, components=1, gate=gate).W[0], fit_softmax(Phi, t).W, atol=1e-7)


@every_gate
def test_predictions_are_means_of_the_density(gate):
    Phi, t = sample("scalar")
    result, grid = fit("scalar", Phi, t, gate=gate, max_iter=5), np.linspace(-30, 30, 3001)
    density = result.density(Phi[:1], grid)
    assert integrate.trapezoid(density, grid) == pytest.approx(1)
    assert integrate.trapezoid(grid * density, grid) == pytest.approx(result.predict(Phi)[0])

    Phi, t = sample("vector")
    result = fit("vector", Phi, t, gate=gate, max_iter=5)
    gates = plain_gates(result, gate, Phi)
    assert_allclose(result.predict(Phi), sum(gates[:, [k]] * (Phi @ result.W[k]) for k in range(3)))

    Phi, t = sample("three classes")
    result = fit("classes", Phi, np.array(list("abc"))[t], gate=gate, max_iter=5)
    p = np.column_stack([result.density(Phi, [label]) for label in "abc"])
    assert_allclose(result.predict_proba(Phi), p)
    assert result.predict(Phi).tolist() == ["abc"[c] for c in p.argmax(axis=1)]


@every_kind
@every_gate
def test_a_fit_resumes_from_any_entry_of_its_history(kind, gate):
    Phi, t = sample(kind)
    whole = fit(kind, Phi, t, gate=gate, max_iter=6, tol=0)
    resumed = fit(kind, Phi, t, gate=gate, start=whole.history[2], max_iter=4, tol=0)
    expected = [state.log_likelihood for state in whole.history[2:]]
    assert_allclose([state.log_likelihood for state in resumed.history], expected, atol=1e-6, rtol=0)


@pytest.mark.parametrize(
    ("start", "message"),
    [
        ({"W": np.zeros((2, 2))}, r"start\['W'\] must have shape \(3, 2\)"),
        ({"W": np.full((3, 2), np.nan)}, "nan in row 0"),
        ({"W": np.eye(3, 2), "V": 0}, "start must have the key 'W' and may have"),
        ({"W": np.eye(3, 2), "pi": [1, 1, 1]}, "it must be one"),
        ({"W": np.eye(3, 2), "pi": [2, -1, 0]}, "cannot be negative"),
        ({"W": np.eye(3, 2), "beta": 0}, "beta"),
        (np.ones((3, 200)), r"start must have shape \(200, 3\)"),
    ],
)
def test_bad_starts(start, message):
    with pytest.raises(ValueError, match=message):
        fit("scalar", *sample("scalar"), start=start)


def test_densities_check_their_input():
    Phi, t = sample("vector")
    lines, labels = fit("vector", Phi, t, max_iter=1), fit("classes", Phi, t[:, 0] > 0, max_iter=1)
    for call, message in [
        (lambda: lines.density(Phi, t[:, 0]), "t has 1 column"),
        (lambda: lines.density(Phi, t[:5]), "t has 5"),
        (lambda: lines.predict_proba(Phi), "no classes"),
        (lambda: labels.density(Phi, ["maybe"]), "knows only the classes"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()


@every_kind
def test_the_same_seed_gives_the_same_fit(kind):
    first, again, other = (fit(kind, *sample(kind), seed=seed, max_iter=3) for seed in (4, 4, 5))
    assert_array_equal(first.W, again.W)
    assert not np.array_equal(first.W, other.W)


@pytest.mark.parametrize("kind", ["scalar", "vector"])
@pytest.mark.parametrize("gate", ["constant", "softmax"])
def test_order_units_offsets_and_repeated_columns_do_not_matter(kind, gate):
    Phi, t = sample(kind)
    expected, x = fit_mixture(Phi, t, components=3, gate=gate), Phi[:, 1]
    for features, scale, shift, rows in [
        (Phi, 1, 0, np.random.default_rng(0).permutation(len(t))),
        (design(1.7e9 + 1000 * x), 1, 1e9, slice(None)),
        (design(1e180 * x), 1e200, 0, slice(None)),
        (design(np.column_stack([x, 3 * x + 1])), 1e-200, 0, slice(None)),
    ]:
        result = fit_mixture(features[rows], (scale * t + shift)[rows], components=3, gate=gate)
        assert_allclose((result.predict(features) - shift) / scale, expected.predict(Phi), atol=1e-4)
        for value in result.log_likelihood, result.log_density(features, scale * t + shift).sum():
            assert value + t.size * np.log(scale) == pytest.approx(expected.log_likelihood, abs=1e-4)


@pytest.mark.parametrize("far", [100, 1e6])
def test_densities_that_underflow_still_give_responsibilities(far):
    start = {"W": [[0], [1]], "pi": [0.5, 0.5], "beta": 1}
    result = fit_mixture([1, 1, 1], [0, 1, far], components=2, start=start, max_iter=0)
    for gamma in result.responsibilities[2], result.posterior([1], [far])[0]:
        assert_allclose(gamma, [np.exp(0.5 - far), 1], rtol=1e-9)
    assert result.log_density([1], [far])[0] == pytest.approx(np.log(0.5) + stats.norm.logpdf(far, 1))


@pytest.mark.parametrize("gate", ["constant", "softmax"])
@pytest.mark.parametrize(
    ("x", "t"),
    [
        ([0, 1, 2, 3], [0.3, 1.9, -0.4, 1.1]),
        ([0, 1, 2, 3], [1e9, 3e9, 2e9, 7e9]),
        (np.arange(20) / 7, np.arange(20) / 7 * np.tile([2, -1], 10)),
        (np.arange(20) / 7, np.arange(20) / 3),
        (np.arange(20), np.full(20, 0.1)),
        (np.arange(20), np.zeros(20)),
    ],
)
def test_collapse_is_reported(gate, x, t):
    result = fit_mixture(design(x), t, components=2, gate=gate)
    assert "variance collapsed" in result.ending and not result.converged
    assert (result.log_likelihood, result.sigma) == (np.inf, 0)
    misses = np.abs(result.expert_predictions(design(x)) - np.array(t)[:, None]).min(axis=1)
    assert misses.max() <= 1e-9 * np.abs(t).max()
    with pytest.raises(ValueError, match="collapsed"):
        result.density(design(x), t)


def test_tiny_noise_is_not_collapse():
    rng = np.random.default_rng(0)
    x = rng.normal(size=200)
    result = fit_mixture(design(x), rng.normal(x * np.tile([2, -1], 100), 1e-9), components=2)
    assert result.converged and result.sigma == pytest.approx(1e-9, rel=0.2)


@every_gate
def test_an_empty_component_is_reported(gate):
    Phi, t = sample("scalar")
    result = fit("scalar", Phi, t, gate=gate, start={"W": [[0, 1], [0, -1], [1e4, 0]], "beta": 1})
    assert "component 2 is empty" in result.ending
    assert np.isfinite(result.predict(Phi)).all() and np.isfinite(result.log_likelihood)


def test_a_diverging_expert_is_reported():
    # The rate jumps from nothing to a plateau, which only a step can follow, and later rises smoothly.
    dead = [0, 0, 0, 8, 8, 8, 9, 11, 14, 17, 19, 20]
    x, t = np.repeat(np.arange(12), 20), (np.arange(20) < np.array(dead)[:, None]).ravel()
    result = fit_mixture(design(x), t, components=2, expert="softmax")
    step = np.abs(result.W[:, 1, 1]).argmax()
    assert f"expert {step} diverges" in result.ending and f"expert {1 - step}" not in result.ending

    def error(p):
        y = p[0] * np.heaviside(x - 3, p[3]) + (1 - p[0]) * expit(p[1] + p[2] * x)
        return -np.log(np.where(t, y, 1 - y)).sum()

    limit = optimize.minimize(
        error, [0.4, -8, 1, 0.9], method="Nelder-Mead", tol=1e-10, bounds=[(0, 1), (-20, 0), (0, 3), (0, 1)]
    )
    assert result.log_likelihood == pytest.approx(-limit.fun, abs=1e-5)


def test_separated_data_and_a_diverging_gate_are_reported():
    x = np.linspace(-1, 1, 60)
    assert "diverges" in fit_mixture(design(x), x > 0, components=2, expert="softmax").ending
    t = np.random.default_rng(0).normal(5 * (x > 0), 0.1)
    result = fit_mixture(design(x), t, components=2, gate="softmax")
    assert "the gate diverges" in result.ending
    assert_allclose(result.predict(design(x)), 5 * (x > 0), atol=0.1)


@pytest.mark.parametrize("seed", range(4))
def test_the_default_restarts_find_the_penguin_species(seed):
    birds = load_penguins()
    Phi = design(birds["bill_length_mm"])
    result = fit_mixture(Phi, birds["bill_depth_mm"], components=3, gate="softmax", seed=seed)
    assert result.converged and result.log_likelihood == pytest.approx(-604.10, abs=0.005)
    found = stats.contingency.crosstab(birds["species"], result.responsibilities.argmax(axis=1)).count
    assert found.max(axis=1).sum() == 329


@pytest.mark.parametrize("seed", range(4))
def test_the_default_restarts_find_a_line_of_five_rows(seed):
    rng = np.random.default_rng(0)
    x, line = rng.uniform(1.3, 3, 150), np.repeat([0, 1, 2], [90, 55, 5])
    Phi, W = design(x), np.array([[1.9, 0], [0, 1], [-8.6, 4]])
    t = (Phi * W[line]).sum(axis=1) + rng.normal(0, 0.05, 150)
    from_truth = fit_mixture(Phi, t, components=3, start={"W": W})
    assert fit_mixture(Phi, t, components=3, seed=seed).log_likelihood > from_truth.log_likelihood - 1e-6


def layout(name, K, D, rng):
    """Return the true weights, and the shares of the components."""
    W, shares = np.column_stack([np.arange(K), np.tile(rng.normal(0, 10, D), (K, 1))]), np.ones(K)
    if name == "crossing":
        W = rng.normal(0, 3, (K, 1 + D))
    if name == "fan":
        W = np.column_stack([np.zeros(K), 10 * np.tan(np.linspace(-1.5, 1.5, K))])
    if name == "uneven":
        shares = rng.permutation(np.geomspace(1, 6, K))
    return W, shares / shares.sum()


@pytest.mark.parametrize(
    ("name", "K", "D", "gate"),
    [
        ("parallel", 20, 1, "constant"),
        ("parallel", 8, 5, "constant"),
        ("parallel", 6, 1, "softmax"),
        ("uneven", 12, 1, "constant"),
        ("fan", 12, 1, "constant"),
        ("crossing", 12, 3, "constant"),
    ],
)
def test_many_narrow_components_are_all_found(name, K, D, gate):
    rng = np.random.default_rng(7)
    (W, shares), Phi = layout(name, K, D, rng), design(rng.uniform(-1, 1, (60 * K, D)))
    t = rng.normal((Phi * W[rng.choice(K, len(Phi), p=shares)]).sum(axis=1), 0.05)
    found = fit_mixture(Phi, t, components=K, gate=gate).W
    assert np.abs(found[:, None] - W).max(axis=2).min(axis=0).max() < 0.1


def test_twenty_short_segments_are_fitted_as_well_as_from_the_truth():
    rng = np.random.default_rng(110)
    z, centres = rng.integers(20, size=1000), rng.uniform(-5, 5, 20)
    Phi, slopes = design(centres[z] + rng.uniform(-0.5, 0.5, 1000)), np.tan(rng.uniform(-1.4, 1.4, 20))
    W = np.column_stack([rng.uniform(-10, 10, 20) - slopes * centres, slopes])
    t = (Phi * W[z]).sum(axis=1) + rng.normal(0, 0.05, 1000)
    from_truth = fit_mixture(Phi, t, components=20, start={"W": W})
    assert fit_mixture(Phi, t, components=20).log_likelihood > from_truth.log_likelihood - 2


def test_sixteen_crossing_cubics_are_all_found():
    rng = np.random.default_rng(6)
    W, x = rng.normal(0, 4, (16, 4)), rng.uniform(-1, 1, 800)
    Phi = x[:, None] ** np.arange(4)
    t = rng.normal((Phi * W.repeat(50, axis=0)).sum(axis=1), 0.05)
    found = fit_mixture(Phi, t, components=16)
    assert np.abs((found.W[:, None] - W) @ Phi.T).mean(axis=2).min(axis=0).max() < 0.05


@pytest.mark.parametrize("gate", ["constant", "softmax"])
@pytest.mark.parametrize("n", [6, 7, 60])
def test_the_repairs_cope_with_more_lines_than_the_data_hold(n, gate):
    x = np.arange(n) % 30
    t = np.where(np.arange(n) % 2, 2 * x, -x)
    found = fit_mixture(design(x), t, components=6, gate=gate)
    assert found.sigma == 0 and "collapsed" in found.ending
