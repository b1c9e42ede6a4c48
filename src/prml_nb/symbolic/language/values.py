"""Accept what an author passes as an expression, or say why it would be misread."""

import sys
from fractions import Fraction

import sympy as sp

from .notation import Group, Matrices, shape
from .parts import bound_by, families, parts_in, spelling

SIMPLE = 10**10  # a fraction p/q is simple if p q is less than this
KINDS = [(sp.Symbol, sp.Idx), sp.IndexedBase, sp.MatrixSymbol, Matrices, sp.FunctionClass]
ROUNDING = 4 * sys.float_info.epsilon


def exact(value: object) -> sp.Basic:
    """Return value as sympy, with exact numbers in place of floats."""
    try:
        expr = sp.sympify(value, strict=True)
    except sp.SympifyError:
        raise TypeError(f"expected a sympy expression or a number, not {value!r}") from None
    expr = expr.xreplace({number: _meant_by(number) for number in expr.atoms(sp.Float)})
    return expr.replace(sp.UnevaluatedExpr, Group) if expr.has(sp.UnevaluatedExpr) else expr


def _meant_by(number: sp.Float) -> sp.Rational:
    """Python turns 2/3 and 0.1**2 into floats. Return the short decimal or simple fraction that was meant."""
    value = float(number)
    if number._prec > 53 or not sys.float_info.min < abs(value) < sys.float_info.max:
        return sp.Rational(str(number))
    fraction = Fraction(value).limit_denominator(10**5)
    simple = [fraction] if abs(fraction.numerator) * fraction.denominator < SIMPLE else []
    for candidate in (Fraction(f"{value:.12g}"), *simple):
        if abs(candidate - Fraction(value)) <= ROUNDING * abs(value):
            return sp.Rational(candidate)
    return sp.Rational(repr(value))


def refuse_misuse(whole: sp.Basic) -> None:
    """Raise if sympy has taken a matrix for a number, or a symbol for something that does not commute."""
    if any(not symbol.is_commutative for symbol in parts_in(whole, sp.Symbol)):
        raise ValueError("symbols are real numbers; for a matrix, use MatrixSymbol")
    for part in parts_in(whole, sp.MatMul, sp.Pow, sp.Function, sp.Product):
        numbers = [arg for arg in part.args if not (isinstance(part, sp.MatMul) and arg.is_Matrix)]
        for arg in numbers:
            if shape(arg) not in ((), (1, 1)):
                advice = "" if arg.is_Matrix else "; to use it as a matrix, put it in Group(...)"
                raise ValueError(f"{arg} is a matrix, but stands where a number is needed{advice}")


def refuse_namesakes(whole: sp.Basic, sides: sp.Basic) -> None:
    """Raise if two different things of one kind have one name, since a page could not tell them apart.

    An index may be declared again for another sum, or for a hypothesis, where the other is out of sight.
    """
    operators = [part for part in sp.preorder_traversal(whole) if bound_by(part)]
    in_sight = [
        {family for family in families(whole) if not isinstance(family, sp.Idx)} | families(sides),
        parts_in(whole, sp.MatrixSymbol),
        *(families(operator, *bound_by(operator)) for operator in operators),
    ]
    for together in in_sight:
        seen: dict[tuple[str, int], sp.Basic] = {}
        for family in together:
            kind = next(i for i, kinds in enumerate(KINDS) if isinstance(family, kinds))
            if (
                not isinstance(family, sp.Dummy)
                and seen.setdefault((spelling(family.name), kind), family) != family
            ):
                raise ValueError(f"two different symbols are called {family.name}; declare it only once")
