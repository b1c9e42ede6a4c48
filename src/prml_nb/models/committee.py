"""Committees by bagging (PRML section 14.2)."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .arrays import FloatArray, IntArray, is_number, read_numbers
from .inputs import Columns, read_data
from .labels import as_categorical, read_labels
from .options import check_integer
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
        ``fit(X, t)`` takes arrays and returns a new model with a ``predict`` method. If t is a pandas
        categorical, so is each resample of it.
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
    are_numbers = targets.dtype.kind in "biuf" or all(map(is_number, targets))
    data = read_data(X, t, target="vectors" if are_numbers else "labels")
    flat = data.columns.width == 1 and np.ndim(X) == 1
    inputs, categorical = data.X[:, 0] if flat else data.X, as_categorical(t)

    rng = np.random.default_rng(seed)
    models: list[Any] = []
    for m in progress(range(members), "fit_committee: member"):
        rows = _resample(data.t, rng)
        try:
            model = fit(
                inputs.take(rows, axis=0), targets[rows] if categorical is None else categorical[rows]
            )
        except ValueError as error:
            raise ValueError(
                f"member {m} could not be fitted to its resample, which repeats some rows of X and t and "
                f"leaves out others: {error}"
            ) from error
        if not hasattr(model, "predict") or (models and model is models[-1]):
            raise ValueError("fit must return a new model at each call, with a predict method")
        models.append(model)
    are_classifiers = any(getattr(models[0], name, None) is not None for name in ("classes", "classes_"))
    classes = read_data(X, t, target="labels").classes if are_classifiers or not are_numbers else None
    return Committee(tuple(models), classes, data.columns, flat)


def _resample(t: NDArray[Any], rng: np.random.Generator) -> IntArray:
    """Draw N rows with replacement; and again if their targets are all equal, unless all of t are."""
    while True:
        rows = rng.integers(len(t), size=len(t))
        if (t[rows] != t[rows[0]]).any() or (t == t[0]).all():
            return rows
