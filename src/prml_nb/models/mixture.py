"""Mixtures of linear regressions, of softmax classifiers and of experts, fitted by EM."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .arrays import read_shaped, read_shares
from .em import Problem, Run, Theta, e_step, em, has_converged
from .experts import ConstantGate, LinearExperts, SoftmaxGates, read_gate
from .inputs import Data, read_data
from .mixture_results import Mixture, MixtureState, Path
from .newton import check_size
from .options import check_choice, check_integer, check_number
from .starts import best_trial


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
        Linear experts get further starts in proportion, which repair the best fit so far, for as long as
        they improve it.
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


def _path(run: Run, problem: Problem, data: Data) -> Path:
    """Return the parameters of a run in the reader's own coordinates."""
    experts, gates = zip(*run.path, strict=True)
    B, nothing = problem.basis.B, [None] * len(run.path)
    W = (problem.trend + problem.unit * np.array([each.W for each in experts])) @ B.T
    values = np.subtract(run.values, problem.T.size * np.log(problem.unit)).tolist()
    path = Path(W, nothing, nothing, nothing, values)
    if isinstance(experts[0], LinearExperts):
        sigma = [problem.unit * each.sigma for each in experts]
        path = path._replace(W=W[:, :, 0] if data.t.ndim == 1 else W.mT, sigma=sigma)
    if problem.tree:
        return path._replace(V=np.array([gate.V for gate in gates]) @ B.T)
    return path._replace(pi=[gate.pi for gate in gates])


def _read_start(start: Any, problem: Problem, data: Data) -> Theta:
    """Return the reader's start in the coordinates of the problem."""
    if isinstance(start, MixtureState):
        start = {key: value for key in ("W", "pi", "V", "beta") if (value := getattr(start, key)) is not None}
    if not isinstance(start, Mapping):
        return problem.start_from(read_shares(start, "start", (len(data.X), problem.K)).T.copy())
    tree, is_linear = problem.tree, isinstance(problem.blank.experts, LinearExperts)
    others = ["V" if tree else "pi"] + ["beta"] * is_linear
    if "W" not in start or not set(start) <= {"W", *others}:
        raise ValueError(f"start must have the key 'W' and may have {others}, but has {list(start)}")

    like = _path(Run([problem.blank], [0.0]), problem, data)
    W = read_shaped(start["W"], "start['W']", like.W[0].shape)
    rows = np.atleast_3d(W).mT if is_linear else W - W[:, :1]
    W = np.array([problem.regress(w @ data.X.T) - problem.trend for w in rows]) / problem.unit
    experts, gate = problem.start_at(W)
    if "pi" in start:
        gate = ConstantGate(read_shares(start["pi"], "start['pi']", (problem.K,)))
    if "V" in start and tree:
        V = read_shaped(start["V"], "start['V']", like.V[0].shape)
        V = np.concatenate([V[node] - V[node][0] for node in tree.nodes])
        gate = SoftmaxGates(problem.regress(V @ data.X.T), tree)
    if "beta" in start and isinstance(experts, LinearExperts):
        check_number(start["beta"], "start['beta']", 0, ends="()")
        experts = experts._replace(sigma=max(start["beta"] ** -0.5 / problem.unit, 2 * experts.least_sigma))
    return Theta(experts, gate)


def _report(run: Run, problem: Problem, data: Data, tol: float) -> Mixture:
    """Build the result, and say how the run ended."""
    path, theta, Z, T = _path(run, problem, data), run.path[-1], problem.Z, problem.T
    last = {name: values[-1] for name, values in path._asdict().items()}
    iterations = len(run.path) - 1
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
    classes = data.classes if len(data.classes) else None
    last |= {"classes": classes, "columns": data.columns, "outputs": data.outputs, "tree": problem.tree}
    return Mixture(**last, converged=converged, ending=ending, responsibilities=gamma.T, _path=path)
