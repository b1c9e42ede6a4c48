"""The signs that an expression can take, read from its shape: squares, exponentials, sums of positives."""

from collections.abc import Callable
from functools import reduce

import sympy as sp

from .terms import Averaged, Binder, Indices, Integrated, Multiplied, Unknown

Signs = frozenset[complex]
ZERO, POSITIVE, NEGATIVE = Signs({0}), Signs({1}), Signs({-1})
NONNEGATIVE, NONZERO, REAL = ZERO | POSITIVE, POSITIVE | NEGATIVE, Signs({-1, 0, 1})
COMPLEX = REAL | {1j}  # the logarithm of a negative number, for instance


def plus(a: Signs, b: Signs) -> Signs:
    if 1j in a | b:
        return COMPLEX
    return Signs().union(*(REAL if x * y == -1 else {x or y} for x in a for y in b))


def times(a: Signs, b: Signs) -> Signs:
    return COMPLEX if 1j in a | b else Signs(x * y for x in a for y in b)


def from_shape(expr: sp.Expr, sign: Callable[[sp.Expr], Signs], indices: Indices) -> Signs:
    """Return the signs that expr can take wherever it is defined, given ``sign`` for its parts."""
    if expr.is_number or expr.is_Symbol or isinstance(expr, Unknown):
        return _as_declared(expr)
    if expr.is_Add or expr.is_Mul:
        signs = reduce(plus if expr.is_Add else times, map(sign, expr.args))
        return signs & _as_declared(expr) if expr.is_integer else signs  # N - 1 is not negative
    if isinstance(expr, Binder):
        return _of_binder(expr, sign(expr.at(indices.fresh(expr.measure))), sign)
    if isinstance(expr, sp.Piecewise):
        return Signs().union(*(sign(value) for value, _ in expr.args))
    if isinstance(expr, sp.KroneckerDelta):
        return NONNEGATIVE
    parts = [sign(arg) for arg in expr.args]
    if any(1j in part for part in parts):
        return COMPLEX
    if expr.is_Pow:
        base = parts[0] - ZERO if parts[1] == NEGATIVE else parts[0]
        if expr.exp.is_Integer:
            return Signs(s ** (expr.exp.p % 2 + 2) for s in base)
        if base <= NONNEGATIVE:
            return base | POSITIVE
        return (NONNEGATIVE if expr.exp.is_even else REAL) if expr.exp.is_integer else COMPLEX
    if isinstance(expr, sp.log):
        return sign(expr.args[0] - 1) if parts[0] <= NONNEGATIVE else COMPLEX
    return _as_declared(expr.func(*(any_number_with(part) for part in parts)))


def _of_binder(binder: Binder, body: Signs, sign: Callable[[sp.Expr], Signs]) -> Signs:
    kind, lower, upper = binder.measure
    if kind is Multiplied:
        return body | POSITIVE | times(body, body)
    if kind is Averaged:
        return plus(body, body)
    return times(plus(body, body), sign(upper - lower if kind is Integrated else upper - lower + 1))


def _as_declared(expr: sp.Expr) -> Signs:
    if not expr.is_extended_real:
        return COMPLEX
    possible = {1: expr.is_extended_positive, 0: expr.is_zero, -1: expr.is_extended_negative}
    return Signs(s for s, known in possible.items() if known is not False)


def any_number_with(signs: Signs) -> sp.Symbol:
    absent = {"positive": 1, "zero": 0, "negative": -1}
    return sp.Dummy(real=True, **{fact: False for fact, s in absent.items() if s not in signs})
