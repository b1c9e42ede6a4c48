"""Put numbers into a derived expression, so that a page tests the very formula that it proved."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import sympy as sp

from ..symbolic.instances.in_sympy import InSympy
from ..symbolic.instances.writing_out import Scope, Value, each
from ..symbolic.language.claims import Claim
from ..symbolic.language.notation import shape
from ..symbolic.language.parts import Unsupported, split


class _Numbers(InSympy):
    def __init__(self, claim: Claim, values: Mapping[Any, Any]) -> None:
        self.values = {split(name)[0]: value for name, value in values.items()}
        self.definitions = {family: d for family, d in claim.definitions.items() if family not in self.values}

    def _supplied(self, family: sp.Basic) -> Any:
        if family not in self.values:
            raise ValueError(f"values has nothing for {family}")
        return self.values[family]

    def value(self, family: sp.Basic, args: tuple[sp.Expr, ...]) -> sp.Expr:
        value, args = self._supplied(family), tuple(map(sp.S, args))
        if callable(value) and (isinstance(value, sp.Lambda) or not isinstance(value, sp.Basic)):
            return sp.sympify(value(*args), strict=True)
        if args:
            array = np.asarray(value, dtype=object)
            if array.ndim == len(args) - 1 and args[-1] == 1:  # column vectors
                array = array[..., None]
            if array.ndim != len(args) or not all(
                1 <= i <= n for i, n in zip(args, array.shape, strict=True)
            ):
                raise ValueError(
                    f"{family}{list(args)} is outside an array of shape {array.shape}, counted from 1"
                )
            value = array[tuple(int(i) - 1 for i in args)]
        return sp.sympify(int(value) if isinstance(value, (bool, np.bool_)) else value, strict=True)

    def outcomes(self, variable: sp.Basic) -> list[Value]:
        points = self._supplied(variable)
        if shape(variable):
            points = [sp.Matrix(np.asarray(point, dtype=object)).tolist() for point in points]
        return [each(lambda x: sp.sympify(x, strict=True), point) for point in points]


def evaluate(
    expr: sp.Expr, values: Mapping[Any, Any], given: object = (), *, over: Sequence[sp.Idx] = ()
) -> Any:
    """Return the value of an expression: exact if the values are exact.

    Parameters
    ----------
    expr
        Any expression that ``check`` accepts. Sums count from 1, so ``w[1]`` is the first entry of an array.
    values
        A number for each symbol and size, an array for each ``IndexedBase``, matrix and family, a Python
        function for each ``Function``, and a list of equally likely points for the variable of an
        ``Expectation``.
    given
        Definitions to substitute. A value in ``values`` takes precedence. Other hypotheses are ignored.
    over
        Free indices. The result is then an array of objects with one axis for each.

    Examples
    --------
    >>> from sympy import Derivative, Idx, IndexedBase, Sum, symbols
    >>> N, w = symbols("N"), IndexedBase("w")
    >>> n, j = Idx("n", (1, N)), Idx("j", (1, N))
    >>> evaluate(Derivative(Sum(w[n] ** 2, n), w[j]), {N: 3, w: [1, 2, 5]}, over=[j])
    array([2, 4, 10], dtype=object)
    """
    numbers = _Numbers(Claim(0, "==", 0, given), values)
    try:
        spans = [numbers.span((i.lower, i.upper), Scope()) for i in over]
        result = np.empty([len(span) for span in spans], dtype=object)
        for position in np.ndindex(result.shape):
            scope = {i: sp.S(span[p]) for i, span, p in zip(over, spans, position, strict=True)}
            value = numbers(sp.S(expr), Scope(scope))
            result[position] = sp.ImmutableMatrix(value) if isinstance(value, list) else sp.S(value)
    except Unsupported as reason:
        raise ValueError(str(reason)) from None
    return result[()]
