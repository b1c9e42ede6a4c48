"""Arithmetic that keeps the form that was typed, so that readers recognise their own lines.

sympy would show x/x as 1 and ln(e^a) as a. A Group around an operand stops that, and changes no value.
"""

from collections.abc import Callable

import sympy as sp

from ..language.notation import Group, shape
from .forms import plain


def as_matrix(expr: sp.Expr) -> sp.Expr:
    """Return expr as one factor of a product of matrices."""
    return expr if isinstance(expr, sp.MatrixExpr) and not isinstance(expr, sp.MatMul) else Group(expr)


def negative(term: sp.Expr) -> sp.Expr:
    if shape(term):
        return product([sp.S.NegativeOne, term])
    return -Group(term) if term.could_extract_minus_sign() else -term


def reciprocal(factor: sp.Expr) -> sp.Expr:
    return 1 / (Group(factor) if sp.denom(factor) != 1 else factor)


def product(factors: list[sp.Expr]) -> sp.Expr:
    """Multiply numbers, and perhaps one matrix, which comes last."""
    *numbers, last = factors
    if shape(last):
        return sp.MatMul(product(numbers), *(last.args if isinstance(last, sp.MatMul) else [as_matrix(last)]))
    merged = sp.Mul(*factors)
    if _count(merged) == sum(map(_count, factors)) or merged == 0:
        return merged
    kept: list[sp.Expr] = []
    for factor in factors:
        base, exponent = (1 / factor, -1) if sp.numer(factor) == 1 else (factor, 1)
        while _count(sp.Mul(*kept, base**exponent)) < sum(map(_count, [*kept, base])):
            base = Group(base)
        kept.append(base**exponent)
    return sp.Mul(*kept)


def _count(expr: sp.Expr) -> int:
    return sum(not factor.is_Rational for factor in sp.Mul.make_args(expr))


def power(base: sp.Expr, exponent: sp.Expr) -> sp.Expr:
    if shape(base):
        return sp.Inverse(as_matrix(base)) if exponent == -1 else sp.MatPow(as_matrix(base), exponent)
    if base is sp.E:
        return applied(sp.exp, exponent)
    exponent = plain(exponent) if plain(exponent).is_Rational else exponent
    value = base**exponent
    return value if value.is_Pow and value.args == (base, exponent) else Group(base) ** exponent


def applied(function: Callable[[sp.Expr], sp.Expr], argument: sp.Expr) -> sp.Expr:
    value = function(argument)
    return value if value.func == function and value.args == (argument,) else function(Group(argument))
