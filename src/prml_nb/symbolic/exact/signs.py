"""The signs that a term can take, read from its shape: squares, exponentials, sums of positives."""

from collections.abc import Callable
from functools import reduce

import sympy as sp

from ..language.relations import (
    ANY,
    NEGATIVE,
    NONNEGATIVE,
    NOT_REAL,
    POSITIVE,
    REAL,
    ZERO,
    Signs,
    plus,
    times,
)
from .terms import Arbitrary, Averaged, KnownNonnegative, Multiplied, OfSquare, Range, Whether

SignOf = Callable[[sp.Expr], Signs]
SAME_SIGN_AS_ARGUMENT = (sp.erf, sp.tanh, sp.sinh, sp.atan, sp.asinh, sp.sign)


def from_shape(term: sp.Expr, sign: SignOf) -> Signs:
    """Return the signs that a term other than a binder can take, given ``sign`` for its parts."""
    if term.is_number or term.is_Symbol or isinstance(term, Arbitrary):
        return as_declared(term)
    if term.is_Add or term.is_Mul:
        signs = reduce(plus if term.is_Add else times, map(sign, term.args))
        return signs & as_declared(term) if len(signs) > 1 and _is_a_count(term) else signs  # N - 1 ≥ 0
    if isinstance(term, sp.Piecewise):
        return Signs().union(*(sign(value) for value, _ in term.args))
    if isinstance(term, (sp.KroneckerDelta, Whether, KnownNonnegative)):
        return NONNEGATIVE
    if isinstance(term, OfSquare):
        return REAL if sign(term.square) <= REAL else ANY
    parts = [sign(arg) for arg in term.args]
    if term.is_Pow:
        return _of_power(parts[0], term.exp, parts[1])
    if any(NOT_REAL in part for part in parts):
        return ANY - ZERO if isinstance(term, sp.exp) else ANY
    if isinstance(term, sp.log):
        return sign(term.args[0] - 1) if parts[0] <= NONNEGATIVE else ANY
    if isinstance(term, sp.exp):
        return POSITIVE
    if isinstance(term, SAME_SIGN_AS_ARGUMENT):
        return parts[0]
    return as_declared(term.func(*(sp.Dummy(**assumptions_for(part)) for part in parts)))


def _is_a_count(term: sp.Expr) -> bool:
    """Say whether a term is made of whole numbers. To ask sympy about a long term takes long."""
    return all(map(_is_a_count, term.args)) if term.is_Add or term.is_Mul or term.is_Pow else term.is_integer


def _of_power(base: Signs, exponent: sp.Expr, exponent_signs: Signs) -> Signs:
    if exponent_signs == NEGATIVE:
        base -= ZERO  # a term is only ever asked about where it has a value
    zero = base & ZERO
    if NOT_REAL in base | exponent_signs:
        return ANY - ZERO | zero
    if base <= NONNEGATIVE or exponent.is_even:
        return POSITIVE | zero
    if exponent.is_odd:
        return base
    return (REAL if exponent.is_integer else ANY) - ZERO | zero


def of_total(over: Range, body: Signs, sign: SignOf) -> Signs:
    """Return the signs of a sum, product, integral or average whose body has these signs."""
    if over.kind is Multiplied:
        return body | POSITIVE | times(body, body)
    if over.kind is Averaged:
        return plus(body, body)
    length = over.total_of_one
    return times(plus(body, body), as_declared(length) if length.is_infinite else sign(length))


def as_declared(term: sp.Expr) -> Signs:
    """Return the signs that sympy's assumptions allow."""
    if not term.is_extended_real:
        return ANY - ZERO if term.is_zero is False else ANY
    possible = {1: term.is_extended_positive, 0: term.is_zero, -1: term.is_extended_negative}
    return Signs(sign for sign, known in possible.items() if known is not False)


def assumptions_for(signs: Signs) -> dict[str, bool]:
    """Return the assumptions that tell sympy these signs."""
    if not signs or NOT_REAL in signs:
        return {}
    names = {"positive": 1, "zero": 0, "negative": -1}
    return {"real": True} | {name: False for name, sign in names.items() if sign not in signs}
