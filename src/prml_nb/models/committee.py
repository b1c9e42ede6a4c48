"""Committees by bagging (PRML section 14.2)."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .inputs import (
    Columns,
    FloatArray,
    are_declared,
    check_integer,
    declare,
    look_measured,
    read_data,
    read_labels,
    read_numbers,
)
from .progress import progress
from .results import Result, describe


@dataclass(frozen=True, eq=False, repr=False)
class Committee(Result):
    """Models fitted to bootstrap resamples, as returned by ``fit_committee``.

    Attributes
    ----------
    members : tuple
        The fitted models.
    classes : array, shape (K,), or None
        The sorted labels if the members vote; None if they are averaged.
    """

    members: tuple[Any, ...]
    classes: NDArray[Any] | None
    _columns: Columns
    _flat: bool  # whether X was one-dimensional, as the members will then expect

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Return the members' mean prediction, or the class with most votes (in a tie, the first)."""
        if self.classes is not None:
            return self.classes.take(self.predict_proba(X).argmax(axis=1))
        inputs = self._read(X)
        return np.asarray(sum(member.predict(inputs) / len(self.members) for member in self.members))

    def predict_proba(self, X: ArrayLike) -> FloatArray:
        """Return each class's part of the votes, shape (N, K), in the order of ``classes``."""
        if self.classes is None:
            raise ValueError("a committee that averages has no votes to count: use predict")
        inputs = self._read(X)
        votes = np.zeros((len(self.classes), len(inputs)))
        for member in self.members:
            votes += member.predict(inputs) == self.classes[:, None]
        return votes.T / len(self.members)

    def summary(self) -> str:
        rule = "mean" if self.classes is None else "vote"
        rows = {"members": len(self.members), "combined by": rule, "classes": self.classes}
        return describe(f"Committee of {type(self.members[0]).__name__} models", rows)

    def _read(self, X: ArrayLike) -> FloatArray:
        inputs = self._columns.read(X)
        return inputs[:, 0] if self._flat else inputs


def fit_committee(
    fit: Callable[[Any, Any], Any], X: ArrayLike, t: ArrayLike, *, members: int, seed: int = 0
) -> Committee:
    """Bag a model: fit each member to N rows drawn with replacement from the N given.

    Classifiers vote, and regressors are averaged. A member is a classifier if it has ``classes`` (or
    scikit-learn's ``classes_``), or if the labels are text. A resample whose targets are all equal, as
    happens with a rare class, is drawn again.

    Parameters
    ----------
    fit : function
        ``fit(X, t)`` takes arrays and returns a new model with a ``predict`` method.
    X : array or table, shape (N, D) or (N,)
        Inputs.
    t : array, shape (N,), or (N, outputs) for vector targets
        Labels or numbers.
    members : int
        Number of models, M.
    seed : int
        Seed of the resamples. A larger committee with the same seed begins with the same members.

    Returns
    -------
    Committee

    Examples
    --------
    >>> from prml_nb import fit_tree, make_sine
    >>> x, t = make_sine(200)
    >>> fit = lambda x, t: fit_tree(x, t, criterion="squared", max_depth=3)
    >>> committee = fit_committee(fit, x, t, members=20)
    >>> committee.predict([0.25, 0.75]).round()
    array([ 1., -1.])
    """
    if not callable(fit):
        raise ValueError(f"fit must be a function fit(X, t), such as fit_tree, not a {type(fit).__name__}")
    check_integer(members, "members", minimum=1)
    check_integer(seed, "seed", minimum=0)
    targets = read_numbers(t, "t") if np.ndim(t) == 2 and np.shape(t)[1] > 1 else read_labels(t)
    text = targets.dtype.kind in "US"
    data = read_data(X, t, target="labels" if text else "vectors")
    flat, N = data.columns.width == 1 and np.ndim(X) == 1, len(targets)
    inputs = data.X[:, 0] if flat else data.X
    varies, classes = (targets != targets[0]).any(), np.unique(targets)
    if len(classes) > 2 and not text and (are_declared(t) or not look_measured(targets, classes)):
        targets = declare(targets)

    rng = np.random.default_rng(seed)
    models: list[Any] = []
    for _ in progress(range(members), "fit_committee: member"):
        rows = rng.integers(N, size=N)
        while varies and (targets[rows] == targets[rows[0]]).all():
            rows = rng.integers(N, size=N)
        model = fit(inputs.take(rows, axis=0), targets[rows])
        if not hasattr(model, "predict") or (models and model is models[-1]):
            raise ValueError("fit must return a new model at each call, with a predict method")
        models.append(model)
    votes = text or any(getattr(models[0], name, None) is not None for name in ("classes", "classes_"))
    if votes:
        read_data(X, t, target="labels")  # the resamples may have passed for labels although t does not
    return Committee(tuple(models), classes if votes else None, data.columns, flat)
