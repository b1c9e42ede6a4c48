"""Trees, bagging and boosting against scikit-learn."""

import math
import subprocess
import sys
import timeit
import tracemalloc
from collections.abc import Callable, Iterator
from functools import cache, partial
from time import process_time
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone
from sklearn.ensemble import (
    AdaBoostClassifier,
    BaggingClassifier,
    GradientBoostingRegressor,
    HistGradientBoostingRegressor,
    RandomForestClassifier,
)
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from prml_nb import fit_adaboost, fit_committee, fit_residual_boosting, fit_tree

from .harness import Figure, Row, Timed

ROUNDS, DEPTH, MEMBERS = 60, 6, 10


class Case(NamedTuple):
    """A data set: its size, and the kind of features."""

    N: int
    D: int
    kind: str = "normal"

    def __str__(self) -> str:
        size = "large" if self.N >= 10_000 else "small"
        return f"{size} {self.N:,}×{self.D}" + ("" if self.kind == "normal" else f", {self.kind}")


SMALL, LARGE = Case(200, 2), Case(100_000, 10)
NEARBY = [Case(100, 2), Case(400, 3), Case(200, 2, "correlated"), Case(200, 2, "heavy-tailed")]
NEARBY += [Case(50_000, 20), Case(200_000, 5), LARGE._replace(kind="correlated")]
NEARBY += [LARGE._replace(kind="heavy-tailed")]


@cache
def data(case: Case, labels: bool) -> tuple[Any, Any]:
    """Return inputs and noisy targets. The inputs lie on a grid that scikit-learn's float32 can resolve."""
    rng = np.random.default_rng(0)
    shape = case.N, case.D
    X = rng.standard_t(2, shape) if case.kind == "heavy-tailed" else rng.normal(size=shape)
    if case.kind == "correlated":
        X = math.sqrt(0.1) * X + math.sqrt(0.9) * rng.normal(size=(case.N, 1))
    X = ((X * 2**20).round() / 2**20).astype(np.float32).astype(float)
    t = np.sin(2 * X[:, 0]) + np.tanh(X[:, 1:].sum(axis=1)) + rng.normal(0, 0.7, case.N)
    return X, (t > 0).astype(int) if labels else t


def same_predictions(X: Any, t: Any, ours: Any, peer: Any) -> bool:
    """scikit-learn breaks ties at random, so one of its seeds must give our fit."""
    expected, seeds = ours.predict(X), range(100 if len(X) < 10_000 else 10)
    return np.allclose(peer.predict(X), expected, rtol=0, atol=1e-9) or any(
        np.allclose(
            clone(peer).set_params(random_state=seed).fit(X, t).predict(X), expected, rtol=0, atol=1e-9
        )
        for seed in seeds
    )


def same_alpha(X: Any, t: Any, ours: Any, peer: Any) -> bool:
    return np.allclose(ours.alpha, peer.estimator_weights_, rtol=0, atol=1e-10)


def similar_accuracy(X: Any, t: Any, ours: Any, peer: Any) -> bool:
    """A peer's own accuracy moves by about 1/√N from one seed to another, so allow twice that."""
    return abs(np.mean(ours.predict(X) == t) - peer.score(X, t)) < 2 / math.sqrt(len(t))


class Model(NamedTuple):
    """One of our fits, and the estimators that do the same."""

    name: str
    fit: Callable[..., Any]
    peers: list[Any]
    labels: bool = True
    floors: tuple[float | None, float | None] = (None, None)  # on small and on large data
    same: Callable[..., bool] | None = same_predictions
    note: str = ""


tree = partial(fit_tree, max_depth=DEPTH)
stumps = partial(fit_residual_boosting, rounds=ROUNDS, shrinkage=0.5)
# The peers get no seed: seeding a generator takes a quarter of the time of their small trees.
sk_tree = DecisionTreeClassifier(max_depth=DEPTH)
sk_stumps = GradientBoostingRegressor(n_estimators=ROUNDS, learning_rate=0.5, max_depth=1)
sk_bags = [
    BaggingClassifier(sk_tree, n_estimators=MEMBERS),
    RandomForestClassifier(MEMBERS, max_depth=DEPTH, max_features=None),
]
sk_histogram = HistGradientBoostingRegressor(
    max_iter=ROUNDS, learning_rate=0.5, max_depth=1, min_samples_leaf=1, early_stopping=False
)

ADABOOST = Model(
    "AdaBoost, Gini stumps",
    partial(fit_adaboost, rounds=ROUNDS, criterion="gini"),
    [AdaBoostClassifier(n_estimators=ROUNDS)],
    floors=(20, 5),
    same=same_alpha,
)
RESIDUAL = Model("Residual boosting", stumps, [sk_stumps], labels=False, floors=(12, 10))
TREE = Model("Tree, Gini", tree, [sk_tree], floors=(1, 2))
REGRESSION = Model(
    "Tree, squared error",
    partial(tree, criterion="squared"),
    [DecisionTreeRegressor(max_depth=DEPTH)],
    labels=False,
    floors=(None, 2),
)
ENTROPY = Model(
    "Tree, entropy",
    partial(tree, criterion="entropy"),
    [clone(sk_tree).set_params(criterion="entropy")],
    floors=(1, 2),
)
UNLIMITED = Model("Tree, unlimited depth", fit_tree, [DecisionTreeClassifier()])
BAGGING = Model(
    f"Bagging, {MEMBERS} trees",
    partial(fit_committee, tree, members=MEMBERS),
    sk_bags,
    same=similar_accuracy,
    note="other resamples, so only accuracy is compared",
)
HISTOGRAM = Model(
    "Residual boosting", stumps, [sk_histogram], False, same=None, note="it bins X: results differ"
)


def fit_row(model: Model, case: Case) -> Row:
    table = partial(data, case, model.labels)
    return Row(
        f"{model.name}; {case}",
        lambda: model.fit(*table()),
        {type(peer).__name__: lambda peer=peer: peer.fit(*table()) for peer in model.peers},
        model.same and (lambda ours, peer: model.same(*table(), ours, peer)),
        model.floors[case.N >= 10_000],
        model.note,
        setup=table,
    )


def predict_row(model: Model, case: Case, method: str = "predict") -> Row:
    """Time predictions on all rows, by models fitted to the first 20,000 to keep the run short."""

    @cache
    def fitted() -> tuple[Any, ...]:
        X, t = data(case, model.labels)
        ours, *peers = (
            fit(X[:20_000], t[:20_000]) for fit in [model.fit] + [clone(p).fit for p in model.peers]
        )
        assert model.same and all(model.same(X[:20_000], t[:20_000], ours, peer) for peer in peers)
        return X, ours, *peers

    def call(index: int) -> Any:
        return getattr(fitted()[index], method)(fitted()[0])

    peers = {type(peer).__name__: partial(call, i) for i, peer in enumerate(model.peers, start=2)}
    return Row(
        f"{method}: {model.name}; {case}", partial(call, 1), peers, None, note=model.note, setup=fitted
    )


def time_import(statement: str) -> Timed:
    code = f"import time; start = time.process_time(); {statement}; print(time.process_time() - start)"
    return Timed(float(subprocess.check_output([sys.executable, "-c", code])))


def growth(fit: Callable[..., Any], labels: bool) -> float:
    """Return how many times as long a million rows take as 100,000."""

    def seconds(case: Case) -> float:
        X, t = data(case, labels)
        started = process_time()
        fit(X, t)
        return process_time() - started

    million = LARGE._replace(N=1_000_000)
    return min(seconds(million) for _ in range(2)) / min(seconds(LARGE) for _ in range(3))


def growth_of_lookups() -> float:
    """Return the same for reading an array in a shuffled order, which every round and level must do."""

    def seconds(N: int) -> float:
        rng = np.random.default_rng(0)
        values, orders = rng.random(N), [rng.permutation(N) for _ in range(LARGE.D)]
        return min(timeit.repeat(lambda: [values.take(o)[0] for o in orders], timer=process_time, number=1))

    return seconds(1_000_000) / seconds(LARGE.N)


def peak_memory(fit: Callable[..., Any], labels: bool, D: int) -> float:
    """Return the peak memory of a fit to a million rows, the data included, as a multiple of the data."""
    X, t = data(Case(1_000_000, D), labels)
    tracemalloc.start()
    fit(X, t)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return 1 + peak / (X.nbytes + t.nbytes)


def rows() -> Iterator[Row | Figure]:
    models = ADABOOST, RESIDUAL, TREE, REGRESSION, ENTROPY, UNLIMITED, BAGGING
    yield from (fit_row(model, case) for model in (*models, HISTOGRAM) for case in (SMALL, LARGE))
    yield from (fit_row(model, case) for model in (ADABOOST, RESIDUAL, TREE) for case in NEARBY)
    for case in SMALL, LARGE:
        yield from (predict_row(model, case) for model in models if model is not ENTROPY)
        yield predict_row(TREE, case, "predict_proba")
    yield Row(
        "Import of a tree",
        partial(time_import, "from prml_nb import fit_tree"),
        {"sklearn.tree": partial(time_import, "import sklearn.tree")},
        None,
    )
    prml_stumps = Model("AdaBoost, PRML's stumps", partial(fit_adaboost, rounds=ROUNDS), [])
    for model in ADABOOST, prml_stumps, RESIDUAL, TREE, REGRESSION:
        fit = model.fit if model in (TREE, REGRESSION) else partial(model.fit, rounds=20)
        name = f"{model.name}; 1,000,000×10"
        yield Figure(f"Growth: {name}", partial(growth, fit, model.labels), "×", note="from 100,000 rows")
        for D in 10, 2:
            measure = partial(peak_memory, fit, model.labels, D)
            yield Figure(f"Memory: {model.name}; 1,000,000×{D}", measure, "×", 10, "of the data")
    yield Figure("Growth: numpy's take alone; 1,000,000×10", growth_of_lookups, "×", note="the cache's doing")
