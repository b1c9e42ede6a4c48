"""Mixtures of linear regressions, of softmax classifiers and of experts, fitted by EM."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .arrays import FloatArray, check_same_rows, read_shaped, read_shares
from .em import Problem, Run, Theta, best_trial, em, has_converged, log_joint, log_mixing, normalise
from .experts import GateTree, diverges, read_gate
from .families import log_softmax
from .inputs import Columns, Data, read_data
from .labels import read_known_labels
from .newton import check_size
from .options import check_choice, check_integer, check_number
from .results import Ended, Result, describe


@dataclass(frozen=True, eq=False, repr=False)
class MixtureState(Result):
    """A mixture at one iteration of EM.

    Attributes
    ----------
    W : array
        ``W[k]`` holds expert k's weights: shape (K, M) for scalar targets, (K, M, D) for vector targets,
        and (K, C, M) for softmax experts, where ``W[k, 0]`` is zero.
    pi : array of shape (K,), or None
        The mixing coefficients of a constant gate.
    V : array, or None
        The weights of a softmax gate, shape (K, M). A tree has one row for each branch: the root's
        branches, then those of its subtrees from left to right. Each node's first row is zero.
    sigma, beta : float, or None
        The standard deviation and the precision that linear experts share.
    log_likelihood : float
        With all constants, as in (14.35).
    classes : array of shape (C,), or None
        The labels of softmax experts, in sorted order.
    """

    W: FloatArray
    pi: FloatArray | None
    V: FloatArray | None
    sigma: float | None
    log_likelihood: float
    classes: NDArray[Any] | None
    columns: Columns
    outputs: Columns
    tree: GateTree | None

    @property
    def beta(self) -> float | None:
        with np.errstate(divide="ignore", over="ignore"):
            return None if self.sigma is None else float(np.float64(self.sigma) ** -2)

    def gate_proba(self, Phi: ArrayLike) -> FloatArray:
        """Return the mixing coefficients pi_k(phi) before t is seen, shape (N, K)."""
        Z = self.columns.read(Phi).T
        return np.exp(log_mixing(self._mixing, Z, self.tree)).T * np.ones((Z.shape[1], 1))

    def expert_predictions(self, Phi: ArrayLike) -> FloatArray:
        """Return each expert's mean, shape (N, K) or (N, K, D), or its class probabilities, (N, K, C)."""
        a = self._rows @ self.columns.read(Phi).T
        if self.sigma is None:
            return np.exp(log_softmax(a.swapaxes(0, 1))).T
        return a[:, 0].T if self.W.ndim == 2 else a.transpose(2, 0, 1)

    def predict(self, Phi: ArrayLike) -> NDArray[Any]:
        """Return the conditional mean of t for linear experts, and else the most probable label."""
        mean = self._average(Phi)
        return mean if self.classes is None else self.classes[mean.argmax(axis=1)]

    def predict_proba(self, Phi: ArrayLike) -> FloatArray:
        """Return the probability of each class under softmax experts, shape (N, C)."""
        if self.sigma is not None:
            raise ValueError("linear experts have no classes: use predict, density or gate_proba")
        return self._average(Phi)

    def log_density(self, Phi: ArrayLike, t: ArrayLike) -> FloatArray:
        """Return ln p(t_n | phi_n), shape (N,). A single row of Phi, or of t, is used for every n."""
        return self._e_step(Phi, t)[1]

    def density(self, Phi: ArrayLike, t: ArrayLike) -> FloatArray:
        """Return p(t_n | phi_n) (14.34), shape (N,). A single row of Phi, or of t, is used for every n."""
        return np.exp(self.log_density(Phi, t))

    def posterior(self, Phi: ArrayLike, t: ArrayLike) -> FloatArray:
        """Return the responsibilities (14.37) for these rows, shape (N, K)."""
        return self._e_step(Phi, t)[0].T

    def summary(self) -> str:
        experts = "softmax" if self.sigma is None else "linear"
        gate = "a tree of gates" if self.tree and len(self.tree.nodes) > 1 else "a softmax gate"
        rows: dict[str, Any] = {"classes": self.classes, "W": self.W, "pi": self.pi, "V": self.V}
        rows |= {"sigma": self.sigma, "log likelihood": self.log_likelihood}
        return describe(
            f"Mixture of {len(self.W)} {experts} experts" + f" with {gate}" * bool(self.tree), rows
        )

    @property
    def _mixing(self) -> Any:
        return self.V if self.tree else self.pi

    @property
    def _rows(self) -> FloatArray:
        """W with one row for each output, shape (K, outputs, M)."""
        return self.W if self.sigma is None else np.atleast_3d(self.W).mT

    def _average(self, Phi: ArrayLike) -> FloatArray:
        return np.einsum("nk,nk...->n...", self.gate_proba(Phi), self.expert_predictions(Phi))

    def _e_step(self, Phi: ArrayLike, t: ArrayLike) -> tuple[FloatArray, FloatArray]:
        if self.sigma == 0:
            raise ValueError("the variance collapsed to zero, so this mixture has no density")
        Z, W, unit = self.columns.read(Phi).T, self._rows, self.sigma or 1.0
        linear = self.sigma is not None
        T = self.outputs.read(t).T / unit if self.classes is None else read_known_labels(t, self.classes)
        if 1 not in (T.shape[1], Z.shape[1]):
            check_same_rows(Phi, t, "Phi", "t", Z.shape[1], T.shape[1])
        gamma, log_p = normalise(log_joint(Theta(W / unit, self._mixing, 1.0), Z, T, linear, self.tree))
        return gamma, log_p - len(T) * np.log(unit)


@dataclass(frozen=True, eq=False, repr=False)
class Mixture(Ended, MixtureState):
    """A fitted mixture: the last ``MixtureState``, and how it was reached.

    Attributes
    ----------
    responsibilities : array of shape (N, K)
        The final responsibilities (14.37) for the training rows.
    history : tuple of MixtureState
        ``history[i]`` is the mixture after i iterations of the restart that was kept, so ``history[0]``
        is its start. ``history[i].posterior(Phi, t)`` gives the responsibilities at that point.
    converged : bool
        Whether the log likelihood levelled off, to within ``tol``.
    ending : str
        How the fit ended, in words. It names any empty component, and any expert or gate whose weights
        diverge. If the variance collapsed, it says so; sigma is then zero and the likelihood infinite.
    """

    responsibilities: FloatArray
    history: tuple[MixtureState, ...]


def fit_mixture(
    Phi: ArrayLike,
    t: ArrayLike,
    *,
    components: int,
    expert: str = "linear",
    gate: Any = "constant",
    restarts: int = 10,
    seed: int = 0,
    max_iter: int = 2000,
    tol: float = 1e-12,
    start: Any = None,
) -> Mixture:
    """Fit ``p(t | phi) = sum_k pi_k p_k(t | phi)`` by maximum likelihood, with EM.

    The E step finds the responsibilities (14.37). The M step fits every expert to the data weighted by
    them, (14.42) and (14.44) or (14.51) and (14.52), and fits the gate to them, (14.38) if it is constant.

    Parameters
    ----------
    Phi : table of shape (N, M)
        The design matrix of experts and gates, used as given: add a column of ones for an intercept.
    t : sequence of length N, or table of shape (N, D)
        Numbers or vectors for linear experts; labels of any kind for softmax experts.
    components : int
        The number of experts, K.
    expert : {"linear", "softmax"}
        Linear regressions that share one precision (14.34), or softmax classifiers, which for two
        classes are logistic regressions (14.46).
    gate : "constant", "softmax" or nested tuples
        Constant mixing coefficients; a softmax of phi; or a tree of softmax gates whose leaves are the
        experts, such as ``(0, (1, 2))``.
    restarts : int
        The number of random starts. Each runs until it slows down, and the best one is run to the end.
        Three or more linear experts under a constant gate get as many starts again, each of which moves
        one expert of the best fit so far.
    seed : int
        The same seed gives the same fit.
    max_iter : int
        The most iterations that a start may take.
    tol : float
        Stop when an iteration gains less than this in log likelihood for each row. Zero runs all
        ``max_iter`` iterations.
    start : dict, MixtureState or table of shape (N, K), optional
        One start in place of the random ones: a dict with ``"W"`` and any of ``"pi"`` or ``"V"`` (equal
        shares if left out) and ``"beta"`` (fitted to the nearest experts if left out); an earlier fit
        or an entry of its history; or responsibilities, from which an M step makes the start.

    Returns
    -------
    Mixture

    Examples
    --------
    >>> import numpy as np
    >>> x = np.linspace(-1, 1, 200)
    >>> noise = np.random.default_rng(0).normal(0, 0.05, 200)
    >>> t = np.where(np.arange(200) % 2, 2 * x, -x) + noise
    >>> fit = fit_mixture(np.column_stack([np.ones(200), x]), t, components=2)
    >>> sorted(fit.W[:, 1].round(1).tolist())
    [-1.0, 2.0]
    """
    check_choice(expert, "expert", ("linear", "softmax"))
    check_integer(components, "components", minimum=1)
    check_integer(restarts, "restarts", minimum=1)
    check_integer(seed, "seed", minimum=0)
    check_integer(max_iter, "max_iter", minimum=0)
    check_number(tol, "tol", 0)
    data = read_data(Phi, t, target="vectors" if expert == "linear" else "labels", name="Phi")
    if components > len(data.X):
        raise ValueError(f"components is {components}, but Phi has only {len(data.X)} rows")
    gated = not isinstance(gate, str) or gate != "constant"
    check_size(max(1, len(data.classes) - 1, gated * (components - 1)) * data.X.shape[1])
    problem = Problem(data, components, read_gate(gate, components))

    if start is None:
        run = best_trial(problem, restarts, seed, max_iter, tol)
    else:
        run = Run([_read_start(start, problem, data)], [np.nan])
    return _report(em(problem, run, max_iter, tol), problem, data, tol)


def _state(theta: Theta, value: float, problem: Problem, data: Data) -> MixtureState:
    """Return the parameters in the reader's own coordinates."""
    W, sigma = (problem.trend + problem.unit * theta.W) @ problem.B.T, None
    if problem.linear:
        W, sigma = W[:, 0] if data.t.ndim == 1 else W.mT, problem.unit * theta.sigma
    pi, V = (None, theta.mixing @ problem.B.T) if problem.gates else (theta.mixing, None)
    value -= problem.T.size * float(np.log(problem.unit))
    classes = None if problem.linear else data.classes
    return MixtureState(W, pi, V, sigma, value, classes, data.columns, data.outputs, problem.gates)


def _read_start(start: Any, problem: Problem, data: Data) -> Theta:
    """Return the reader's start in the coordinates of the problem."""
    blank = problem.blank()
    if isinstance(start, MixtureState):
        start = {key: value for key in ("W", "pi", "V", "beta") if (value := getattr(start, key)) is not None}
    if not isinstance(start, Mapping):
        return problem.m_step(blank, read_shares(start, "start", (problem.N, problem.K)).T.copy())
    keys = ["W", "V" if problem.gates else "pi"] + ["beta"] * problem.linear
    if "W" not in start or not set(start) <= set(keys):
        raise ValueError(f"start must have the key 'W' and may have {keys[1:]}, but has {list(start)}")

    like = _state(blank, 0, problem, data)
    W = read_shaped(start["W"], "start['W']", like.W.shape)
    rows = np.atleast_3d(W).mT if problem.linear else W - W[:, :1]
    W = np.array([problem.regress(w @ data.X.T) - problem.trend for w in rows]) / problem.unit
    _, mixing, sigma = problem.start_from_experts(W)
    if "pi" in start:
        mixing = read_shares(start["pi"], "start['pi']", (problem.K,))
    if problem.gates and "V" in start:
        V = read_shaped(start["V"], "start['V']", like._mixing.shape)
        V = np.concatenate([V[node] - V[node][0] for node in problem.gates.nodes])
        mixing = problem.regress(V @ data.X.T)
    if "beta" in start:
        check_number(start["beta"], "start['beta']", 0, ends="()")
        sigma = max(start["beta"] ** -0.5 / problem.unit, 2 * problem.least_sigma)
    return Theta(W, mixing, sigma)


def _report(run: Run, problem: Problem, data: Data, tol: float) -> Mixture:
    """Build the result, and say how the run ended."""
    history = tuple(_state(theta, value, problem, data) for theta, value in zip(*run, strict=True))
    theta, last, iterations = run.path[-1], vars(history[-1]), len(history) - 1
    gamma, converged = problem.e_step(theta)[0], has_converged(run.values, tol * problem.N)
    notes = [f"converged after {iterations} EM iteration{'s' * (iterations != 1)}"]
    if problem.collapsed(theta):
        notes = ["the variance collapsed: the experts pass through every point, so no maximum exists"]
        last, converged = last | {"sigma": 0.0, "log_likelihood": np.inf}, False
    elif not converged:
        notes = [f"stopped at max_iter={iterations} without converging"]

    for k in range(problem.K):
        if gamma[k].sum() < 0.5:
            notes.append(f"component {k} is empty")
        elif not problem.linear and diverges(theta.W[k], problem.Z, gamma[k] * problem.T):
            notes.append(f"expert {k} diverges: separation of its rows makes it tend to a step")
    if (gates := problem.gates) and any(
        diverges(theta.mixing[node], problem.Z, gates.below[node] @ gamma) for node in gates.nodes
    ):
        notes.append("the gate diverges: separation of the experts' rows makes it tend to a step")
    return Mixture(
        **last, responsibilities=gamma.T, history=history, converged=converged, ending="; ".join(notes)
    )
