"""Mixtures of linear regressions, of softmax classifiers and of experts, fitted by EM."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .arrays import FloatArray, check_same_rows, read_shaped, read_shares
from .em import Problem, Run, Theta, e_step, em, has_converged
from .experts import ConstantGate, Gate, GateTree, LinearExperts, SoftmaxExperts, SoftmaxGates, read_gate
from .inputs import Columns, Data, read_data
from .labels import read_known_labels
from .logspace import normalise
from .newton import check_size
from .options import check_choice, check_integer, check_number
from .results import Ended, Result, describe
from .starts import best_trial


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
        return np.exp(self._gate.log_pi(Z)).T * np.ones((Z.shape[1], 1))

    def expert_predictions(self, Phi: ArrayLike) -> FloatArray:
        """Return each expert's mean, shape (N, K) or (N, K, D), or its class probabilities, (N, K, C)."""
        a = self._rows @ self.columns.read(Phi).T
        if self.sigma is None:
            return normalise(a.swapaxes(0, 1))[0].T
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
    def _gate(self) -> Gate:
        return SoftmaxGates(np.asarray(self.V), self.tree) if self.tree else ConstantGate(np.asarray(self.pi))

    @property
    def _rows(self) -> FloatArray:
        """W with one row for each output, shape (K, outputs, M)."""
        return self.W if self.sigma is None else np.atleast_3d(self.W).mT

    def _average(self, Phi: ArrayLike) -> FloatArray:
        return np.einsum("nk,nk...->n...", self.gate_proba(Phi), self.expert_predictions(Phi))

    def _e_step(self, Phi: ArrayLike, t: ArrayLike) -> tuple[FloatArray, FloatArray]:
        if self.sigma == 0:
            raise ValueError("the variance collapsed to zero, so this mixture has no density")
        Z, unit = self.columns.read(Phi).T, self.sigma or 1.0
        if self.classes is None:  # in units of sigma, no square overflows
            theta, T = Theta(LinearExperts(self._rows / unit, 1.0), self._gate), self.outputs.read(t).T / unit
        else:
            theta, T = Theta(SoftmaxExperts(self.W), self._gate), read_known_labels(t, self.classes)
        if 1 not in (T.shape[1], Z.shape[1]):
            check_same_rows(Phi, t, "Phi", "t", Z.shape[1], T.shape[1])
        gamma, log_p = e_step(theta, Z, T)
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
        The design matrix of experts and gates, used as given: ``with_ones`` adds an intercept's column.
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
        Linear experts get further starts in proportion, which look for the lines one at a time or move
        one line of the best fit so far.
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
    tree = read_gate(gate, components)
    check_size(data.X.shape[1], max(2, len(data.classes), components if tree else 0))
    problem = Problem(data, components, tree)

    if start is None:
        run = _finish(best_trial(problem, restarts, seed, max_iter, tol), problem, max_iter, tol)
    else:
        run = em(_read_start(start, problem, data), problem.Z, problem.T, max_iter, tol)
    return _report(run, problem, data, tol)


def _finish(trial: Run, problem: Problem, max_iter: int, tol: float) -> Run:
    """Continue a trial run to the end."""
    if has_converged(trial.values, tol * problem.Z.shape[1]):
        return trial
    rest = em(trial.path[-1], problem.Z, problem.T, max_iter - (len(trial.path) - 1), tol)
    return Run(trial.path + rest.path[1:], trial.values + rest.values[1:])


def _states(run: Run, problem: Problem, data: Data) -> list[MixtureState]:
    """Return the parameters of a run in the reader's own coordinates."""
    nothing: Any = [None] * len(run.path)
    classes: Any
    B = problem.basis.B
    experts, gates = zip(*run.path, strict=True)
    W = (problem.trend + problem.unit * np.array([each.W for each in experts])) @ B.T
    sigma, classes, pi, V, tree = nothing, data.classes, nothing, nothing, None
    if isinstance(experts[0], LinearExperts):
        W = W[:, :, 0] if data.t.ndim == 1 else W.mT
        sigma, classes = [problem.unit * each.sigma for each in experts], None
    if isinstance(gates[0], ConstantGate):
        pi = [gate.pi for gate in gates]
    else:
        V, tree = np.array([gate.V for gate in gates]) @ B.T, gates[0].tree
    values = np.subtract(run.values, problem.T.size * np.log(problem.unit)).tolist()
    states = zip(W, pi, V, sigma, values, strict=True)
    return [MixtureState(*state, classes, data.columns, data.outputs, tree) for state in states]


def _read_start(start: Any, problem: Problem, data: Data) -> Theta:
    """Return the reader's start in the coordinates of the problem."""
    if isinstance(start, MixtureState):
        start = {key: value for key in ("W", "pi", "V", "beta") if (value := getattr(start, key)) is not None}
    if not isinstance(start, Mapping):
        return problem.start_from(read_shares(start, "start", (len(data.X), problem.K)).T.copy())
    (like,) = _states(Run([problem.blank], [0.0]), problem, data)
    others = [key for key in ("pi", "V", "beta") if getattr(like, key) is not None]
    if "W" not in start or not set(start) <= {"W", *others}:
        raise ValueError(f"start must have the key 'W' and may have {others}, but has {list(start)}")

    W = read_shaped(start["W"], "start['W']", like.W.shape)
    rows = np.atleast_3d(W).mT if like.classes is None else W - W[:, :1]
    W = np.array([problem.regress(w @ data.X.T) - problem.trend for w in rows]) / problem.unit
    experts, gate = problem.start_at(W)
    if "pi" in start:
        gate = ConstantGate(read_shares(start["pi"], "start['pi']", (problem.K,)))
    if "V" in start and like.tree:
        V = read_shaped(start["V"], "start['V']", np.shape(np.asarray(like.V)))
        V = np.concatenate([V[node] - V[node][0] for node in like.tree.nodes])
        gate = SoftmaxGates(problem.regress(V @ data.X.T), like.tree)
    if "beta" in start and isinstance(experts, LinearExperts):
        check_number(start["beta"], "start['beta']", 0, ends="()")
        experts = experts._replace(sigma=max(start["beta"] ** -0.5 / problem.unit, 2 * experts.least_sigma))
    return Theta(experts, gate)


def _report(run: Run, problem: Problem, data: Data, tol: float) -> Mixture:
    """Build the result, and say how the run ended."""
    history, theta, Z, T = tuple(_states(run, problem, data)), run.path[-1], problem.Z, problem.T
    last, iterations = vars(history[-1]), len(history) - 1
    gamma, converged = e_step(theta, Z, T)[0], has_converged(run.values, tol * len(data.X))
    notes = [f"converged after {iterations} EM iteration{'s' * (iterations != 1)}"]
    if theta.experts.collapsed:
        notes = ["the variance collapsed: the experts pass through every point, so no maximum exists"]
        last, converged = last | {"sigma": 0.0, "log_likelihood": np.inf}, False
    elif not converged:
        notes = [f"stopped at max_iter={iterations} without converging"]

    for k in range(problem.K):
        if gamma[k].sum() < 0.5:
            notes.append(f"component {k} is empty")
        elif theta.experts.diverges(k, Z, T, gamma):
            notes.append(f"expert {k} diverges: separation of its rows makes it tend to a step")
    if theta.gate.diverges(Z, gamma):
        notes.append("the gate diverges: separation of the experts' rows makes it tend to a step")
    ending = "; ".join(notes + problem.basis.remarks())
    return Mixture(**last, responsibilities=gamma.T, history=history, converged=converged, ending=ending)
