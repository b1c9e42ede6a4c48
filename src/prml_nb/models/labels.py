"""Class labels: text, pandas categories, whole numbers, or any two numbers."""

from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .arrays import DROP, MISSING, FloatArray, IntArray, as_array, is_number, one_column, refuse


def read_labels(t: ArrayLike) -> NDArray[Any]:
    """Return labels, shape (N,), in their own type: all numbers, all text or any categories; none missing."""
    labels = one_column(as_array(t, "t"), "t")
    if labels.dtype.kind in "OT":
        labels = labels.astype(object, copy=False)
        text = np.array([isinstance(label, str | bytes) for label in labels])
        number = np.array([is_number(label) and label == label for label in labels])
        if text.all() or number.all():
            labels = np.array(labels.tolist())
        elif (categorical := as_categorical(t)) is not None:
            refuse(categorical.isna(), labels, "t", f"it cannot be missing; {DROP}")
        else:
            reason = "it must be a number or text, and not missing; drop such rows, or turn objects into text"
            refuse(~text & ~number, labels, "t", reason)
            refuse(text != text[0], labels, "t", "labels must be all numbers or all text")
    if labels.dtype.kind in "fcmM":
        refuse(~np.isfinite(labels), labels, "t", f"it cannot be missing or infinite; {DROP}")
    return labels


def as_categorical(t: Any) -> Any:
    """Return the pandas Categorical that t is or holds, or None."""
    if getattr(t, "ndim", 1) == 2 and hasattr(t, "iloc"):
        t = t.iloc[:, 0]
    return getattr(t, "array", t) if hasattr(getattr(t, "dtype", None), "categories") else None


def encode(labels: NDArray[Any]) -> tuple[NDArray[Any], IntArray]:
    """Return the sorted classes, and each label's index among them."""
    if labels.dtype == object:
        distinct = list(dict.fromkeys(labels))
        with suppress(TypeError):  # categories that have no order stay as they first appear
            distinct = sorted(distinct)
        index = {label: k for k, label in enumerate(distinct)}
        return np.fromiter(distinct, object), np.array([index[label] for label in labels])
    ordered = np.sort(labels)  # several times as fast as np.unique, which hashes
    classes = ordered[np.concatenate([[True], ordered[1:] != ordered[:-1]])]
    indices = labels == classes[1] if len(classes) == 2 else np.searchsorted(classes, labels)
    return classes, indices.astype(np.intp, copy=False)


def check_classes(classes: NDArray[Any], labels: NDArray[Any]) -> None:
    """Raise if text or numbers are unfit to be classes. A categorical needs no such check."""
    if classes.dtype.kind in "US":
        _check_spelling(classes, labels)
    elif len(classes) > 2 and classes.dtype.kind in "fO" and (classes % 1).any():
        reason = (
            "class labels are needed, such as text, categories or whole numbers. To predict a number, fit a "
            "regression (for a tree, criterion='squared'); if these are classes, pass them as text"
        )
        refuse(labels % 1 != 0, labels, "t", reason)


def read_known_labels(t: ArrayLike, classes: NDArray[Any]) -> FloatArray:
    """Return the one-of-C coding of labels that a fit has seen, shape (C, N)."""
    labels = read_labels(t)
    coding = labels == classes[:, None]
    refuse(~coding.any(axis=0), labels, "t", f"the fit knows only the classes {classes.tolist()}")
    return coding.astype(float)


def _check_spelling(classes: NDArray[Any], labels: NDArray[Any]) -> None:
    seen = set()
    for label in classes.tolist():
        text = (label.decode("latin-1") if isinstance(label, bytes) else label).strip()
        if text in MISSING:
            reason = "that marks a missing label; drop such rows, or pass a categorical if it is a class"
            refuse(labels == label, labels, "t", reason)
        if text in seen:
            refuse(labels == label, labels, "t", "another label differs from it only by spaces")
        seen.add(text)
