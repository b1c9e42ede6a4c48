"""Matrix notation in the terms of the present checker, which has no families of vectors."""

import sympy as sp

from .. import notation
from ..notation import Entry, Expectation, Indicator, Scalar, shape

__all__ = ["Entry", "Expectation", "Group", "Indicator", "Matrices", "Scalar", "grouped", "shape"]
Group = notation.Group


def grouped(*terms: sp.Expr) -> sp.Expr:
    if any(map(shape, terms)):
        if not all(term.is_Matrix for term in terms):
            raise ValueError("sums and gradients of vectors cannot be combined yet; write them by entries")
        return sp.MatAdd(*terms) if terms[1:] else terms[0]
    return Group(*terms)


class Matrices(sp.Basic):
    def __new__(cls, *args: object) -> "Matrices":
        raise ValueError("a vector cannot have an index yet; write it by entries")
