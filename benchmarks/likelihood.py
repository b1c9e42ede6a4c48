"""Newton's method against scikit-learn and statsmodels, and EM against R's flexmix."""

import shutil
import subprocess
import tempfile
import tracemalloc
import warnings
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from time import process_time
from typing import Any

import numpy as np
import statsmodels.api as sm
from sklearn.linear_model import LinearRegression, LogisticRegression, PoissonRegressor

from prml_nb import fit_glm, fit_mixture, fit_softmax

from .harness import Figure, NotMeasured, Row, Timed
from .trees import LARGE, NEARBY, SMALL, Case, data, time_import

K = 3
MILLION = LARGE._replace(N=1_000_000)
FLOORS = {  # on small and on large data
    "logistic": (2, 1),
    "softmax": (2, 1),
    "probit": (2, 2),
    "lines": (10, 6),
    "logistic experts": (5, 3),
    "softmax gate": (5, 3),
}
MIXTURES: dict[str, dict[str, str]] = {
    "lines": {},
    "logistic experts": {"expert": "softmax"},
    "softmax gate": {"gate": "softmax"},
}
STATSMODELS = {"logistic": sm.Logit, "softmax": sm.MNLogit, "probit": sm.Probit, "poisson": sm.Poisson}


@cache
def design(case: Case) -> Any:
    return np.column_stack([np.ones(case.N), data(case, False)[0]])


@cache
def sample(model: str, case: Case) -> tuple[Any, Any, Any]:
    """Return Phi, targets drawn from the model, and for a mixture some rough responsibilities."""
    rng, Phi = np.random.default_rng(1), design(case)
    a = Phi @ rng.normal(size=(1 + case.D, K)) * 1.5 / np.sqrt(case.D)
    chosen = (a + rng.gumbel(size=a.shape)).argmax(axis=1)
    if model not in MIXTURES:
        targets = {
            "gaussian": lambda: rng.normal(a[:, 0]),
            "logistic": lambda: (rng.logistic(a[:, 0]) > 0).astype(int),
            "probit": lambda: (rng.normal(a[:, 0] / 2) > 0).astype(int),
            "poisson": lambda: rng.poisson(np.exp(a[:, 0].clip(-8, 8) / 2)),
            "softmax": lambda: chosen,
        }
        return Phi, targets[model](), None
    z = chosen if model == "softmax gate" else rng.integers(K, size=case.N)
    mean = np.einsum("nm,nm->n", Phi, rng.normal(size=(K, 1 + case.D))[z]) / np.sqrt(case.D)
    t = (rng.logistic(2 * mean) > 0).astype(int) if model == "logistic experts" else rng.normal(mean, 0.5)
    return Phi, t, 0.2 * np.eye(K)[z] + 0.8 * rng.dirichlet(np.ones(K), case.N)


def fit(model: str, case: Case, iterations: int = 5) -> Any:
    Phi, t, start = sample(model, case)
    if model in MIXTURES:
        return fit_mixture(Phi, t, components=K, start=start, max_iter=iterations, tol=0, **MIXTURES[model])
    return fit_softmax(Phi, t) if model == "softmax" else fit_glm(Phi, t, family=model)


def peers(model: str, case: Case) -> dict[str, Callable[[], Any]]:
    """Return every peer that fits the model with second-order or quasi-Newton steps."""

    def statsmodels() -> Any:
        Phi, t, _ = sample(model, case)
        with warnings.catch_warnings(action="ignore"):  # it overflows, harmlessly, on heavy tails
            return STATSMODELS[model](t, Phi, check_rank=False).fit(disp=False, tol=1e-8)

    def scikit_learn(estimator: Any) -> Any:
        with warnings.catch_warnings(action="ignore"):
            return estimator.fit(*sample(model, case)[:2])

    if model == "gaussian":
        return {
            "statsmodels": lambda: sm.OLS(*sample(model, case)[1::-1]).fit(),
            "scikit-learn": partial(scikit_learn, LinearRegression(fit_intercept=False)),
        }
    build: Any = (
        partial(PoissonRegressor, alpha=0) if model == "poisson" else partial(LogisticRegression, C=np.inf)
    )
    solvers = {"probit": [], "poisson": ["lbfgs", "newton-cholesky"]}.get(
        model, ["lbfgs", "newton-cholesky", "newton-cg"]
    )
    return {"statsmodels": statsmodels} | {
        solver: partial(scikit_learn, build(solver=solver, fit_intercept=False, tol=1e-8, max_iter=1000))
        for solver in solvers
    }


def same_weights(ours: Any, peer: Any) -> bool:
    """L-BFGS stops furthest from the maximum, and sets the tolerance."""
    if hasattr(ours, "w"):
        return np.allclose(ours.w, peer.coef_ if hasattr(peer, "coef_") else peer.params, rtol=0, atol=1e-3)
    W = peer.coef_[1:] - peer.coef_[0] if hasattr(peer, "coef_") else peer.params.T
    return np.allclose(ours.W[1:], W, rtol=0, atol=1e-3)


def floor(model: str, case: Case) -> float | None:
    return FLOORS.get(model, (None, None))[case.N >= 10_000]


def fit_row(model: str, case: Case) -> Row:
    ours, setup = partial(fit, model, case), partial(sample, model, case)
    name = f"{model.capitalize()}; {case}"
    return Row(name, ours, peers(model, case), same_weights, floor(model, case), setup=setup)


def predict_row(model: str, case: Case, method: str) -> Row:
    """statsmodels predicts means and probabilities, but no labels."""
    labels = method == "predict" and model in ("logistic", "softmax")
    fits = {"ours": partial(fit, model, case)} | peers(model, case)
    wanted = ["statsmodels"] * (not labels) + [
        name for name in ("newton-cholesky", "scikit-learn") if name in fits
    ]
    fitted = cache(lambda name: fits[name]())

    def call(name: str) -> Any:
        return getattr(fitted(name), "predict" if name == "statsmodels" else method)(design(case))

    def same(ours: Any, peer: Any) -> bool:
        return np.allclose(ours if ours.ndim == peer.ndim else ours[:, 1], peer, rtol=1e-5, atol=1e-5)

    return Row(
        f"{method}: {model}; {case}",
        partial(call, "ours"),
        {name if name == "statsmodels" else "scikit-learn": partial(call, name) for name in wanted},
        same,
        setup=lambda: [fitted(name) for name in ("ours", *wanted)],
    )


def cpu_time(call: Callable[[], Any]) -> Timed:
    started = process_time()
    result = call()
    return Timed(process_time() - started, result)


def flexmix(model: str, case: Case, iterations: int) -> Timed:
    if not (rscript := shutil.which("Rscript")):
        raise NotMeasured("needs Rscript with flexmix")
    Phi, t, start = sample(model, case)
    with tempfile.NamedTemporaryFile() as file:
        np.column_stack([t, start, Phi[:, 1:]]).T.tofile(file.name)
        arguments = [Path(__file__).with_name("flexmix.R"), file.name, case.N, case.D, model, iterations]
        done = subprocess.run([rscript, *map(str, arguments)], capture_output=True, text=True)
    if done.returncode == 3:
        raise NotMeasured("needs R's flexmix")
    if done.returncode:
        raise RuntimeError(done.stderr)
    seconds, *figures = map(float, done.stdout.split())
    return Timed(seconds, figures)


def em_row(model: str, case: Case) -> Row:
    """Both sides start from the same responsibilities, and subtract the time of a fit with one M step."""
    iterations, trials = (20, 5) if case.N < 10_000 else (3, 1)

    def best(count: int) -> Timed:
        times = [cpu_time(partial(fit, model, case, count)) for _ in range(trials)]
        return min(times, key=lambda timed: timed.seconds)

    def ours() -> Timed:
        first, last = best(0), best(iterations)
        return Timed((last.seconds - first.seconds) / iterations, last.result)

    def same(mixture: Any, figures: list[float]) -> bool:
        first, logistic = mixture.history[0], model == "logistic experts"
        W, shares = first.W[:, 1] if logistic else first.W, first.gate_proba(design(case)[:1])[0]
        return (
            np.allclose(W.ravel(), figures[1 + K :], rtol=0, atol=1e-6)
            and np.allclose(shares, figures[1 : 1 + K], rtol=0, atol=1e-3)
            and (not logistic or np.isclose(mixture.log_likelihood, figures[0], rtol=1e-6))
        )

    note = "" if model == "logistic experts" else "it has a variance for each line: first M step compared"
    peer = {"flexmix": partial(flexmix, model, case, iterations)}
    name = f"EM iteration, {model}; {case}"
    return Row(name, ours, peer, same, floor(model, case), note, partial(sample, model, case))


def mixture_predict(model: str) -> float:
    mixture = fit(model, LARGE, 1)
    return 1e3 * min(cpu_time(partial(mixture.predict, design(LARGE))).seconds for _ in range(5))


def growth(model: str) -> float:
    """Return how many times as long a million rows take as 100,000."""
    seconds = []
    for case, repeats in (MILLION, 2), (LARGE, 3):
        sample(model, case)
        seconds.append(min(cpu_time(partial(fit, model, case)).seconds for _ in range(repeats)))
    return seconds[0] / seconds[1]


def peak_memory(model: str) -> float:
    """Return a fit's peak memory, the data included, as a multiple of the data and any responsibilities."""
    Phi, t, start = sample(model, MILLION)
    tracemalloc.start()
    if model in MIXTURES:
        fit_mixture(Phi, t, components=K, restarts=2, max_iter=1, **MIXTURES[model])
    else:
        fit(model, MILLION)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    sample.cache_clear()
    return 1 + peak / sum(array.nbytes for array in (Phi, t, start) if array is not None)


def rows() -> Iterator[Row | Figure]:
    models = "logistic", "softmax", "probit", "poisson", "gaussian"
    yield from (fit_row(model, case) for model in models for case in (SMALL, LARGE))
    yield from (fit_row(model, case) for model in models[:3] for case in NEARBY)
    yield from (em_row(model, case) for model in MIXTURES for case in (SMALL, LARGE))
    others = Case(400, 3, "correlated"), Case(100, 2, "heavy-tailed"), Case(20_000, 10, "heavy-tailed")
    yield from (em_row(model, case) for model in MIXTURES for case in others)
    for case in SMALL, LARGE:
        yield from (predict_row(model, case, "predict") for model in models if model != "probit")
        yield from (predict_row(model, case, "predict_proba") for model in models[:3])
    yield Row(
        "Import of a linear model",
        partial(time_import, "from prml_nb import fit_glm"),
        {"sklearn.linear_model": partial(time_import, "import sklearn.linear_model")},
        None,
    )
    for model in MIXTURES:
        yield Figure(f"predict: mixture, {model}; {LARGE}", partial(mixture_predict, model), " ms")
    for model in (*models[:4], *MIXTURES):
        name = f"{model}; 1,000,000×10"
        yield Figure(f"Growth: {name}", partial(growth, model), "×", note="from 100,000 rows")
        yield Figure(f"Memory: {name}", partial(peak_memory, model), "×", 10, "of the data")
