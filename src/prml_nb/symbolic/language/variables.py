"""Find which symbols of a step are sizes or indices, and what the indices range over."""

from collections.abc import Iterator

import sympy as sp
from sympy.core.function import AppliedUndef
from sympy.matrices.expressions.matexpr import MatrixElement

from .notation import Member
from .parts import declared, free_parts, parts_in, split
from .records import Variable


def whole_variables(whole: sp.Basic) -> dict[sp.Basic, Variable]:
    """Return a record for each size and each index."""
    limits = {limit for total in parts_in(whole, sp.Sum, sp.Product) for limit in total.limits}
    declared_indices = parts_in(whole, sp.Idx)
    ends = [end for limit in limits for end in limit[1:]]
    ends += [
        end for index in declared_indices if index.upper is not None for end in (index.lower, index.upper)
    ]
    ends += [size for matrix in parts_in(whole, sp.MatrixExpr) if _is_basic(matrix) for size in matrix.shape]
    found = {
        size: Variable(size, "size", sp.S(0 if _may_be_zero(size) else 1))
        for size in _counted(ends)
        if size in free_parts(whole)
    }
    for index in declared_indices:
        found[index] = Variable(index, "index", index.lower, index.upper)
    for index in set(_counted(_subscripts(whole))) - found.keys():
        ranges = {tuple(limit[1:]) for limit in limits if limit[0] == index}
        if not ranges and index.is_positive and index.name[0].isupper():  # x_N is the last x, not any x
            found[index] = Variable(index, "size", sp.S.One)
        else:
            found[index] = Variable(index, "index", *(ranges.pop() if len(ranges) == 1 else ()))
    return found


def _is_basic(matrix: sp.MatrixExpr) -> bool:
    return isinstance(matrix, (sp.MatrixSymbol, Member, sp.Identity, sp.ZeroMatrix, sp.OneMatrix))


def _may_be_zero(size: sp.Symbol) -> bool:
    return "nonnegative" in declared(size) and "positive" not in declared(size)


def _subscripts(whole: sp.Basic) -> Iterator[sp.Expr]:
    for part in parts_in(whole, sp.Indexed, Member):
        yield from split(part)[1]
    for part in parts_in(whole, MatrixElement):
        yield from part.args[1:]
    for part in parts_in(whole, sp.MatrixSlice):
        yield from (part.rowslice[0], part.colslice[0])
    for part in parts_in(whole, AppliedUndef, sp.KroneckerDelta):
        yield from (arg for arg in part.args if arg.is_integer)


def _counted(expressions: list[sp.Expr] | Iterator[sp.Expr]) -> Iterator[sp.Symbol]:
    """Yield the symbols that must be whole for these limits or subscripts to be: not the x of floor(x)."""
    for expr in expressions:
        if expr.is_Symbol:
            yield expr
        elif expr.is_Add or expr.is_Mul or expr.is_Pow:
            yield from _counted(list(expr.args))
