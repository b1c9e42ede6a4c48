"""The terms in which proofs are carried out.

sympy's Sum and Indexed confuse free and bound indices, so each step is first translated into these.
"""

from functools import cache
from itertools import count
from typing import ClassVar

import sympy as sp

from .notation import Unsupported, declared


class Unknown(sp.Function):
    """An element w[n] of an array, or a value f(x) or derivative of a smooth function."""

    family: ClassVar[sp.Basic]
    orders: ClassVar[tuple[int, ...]]  # the positions of the arguments that have been differentiated

    def fdiff(self, argindex: int = 1) -> sp.Expr:
        return unknown(self.family, tuple(sorted((*self.orders, argindex))))(*self.args)

    def _eval_evalf(self, prec: int) -> None:
        return None

    is_number = False


_serial = count()


@cache
def unknown(family: sp.Basic, orders: tuple[int, ...] = ()) -> type[Unknown]:
    """Return the function that stands for a family, or for one of its derivatives."""
    facts = {"real": True} if orders else declared(family)
    attributes = {"family": family, "orders": orders} | {f"is_{fact}": True for fact in facts}
    return type(f"{family.name}{orders}{next(_serial)}", (Unknown,), attributes)  # sympy sorts by name


class Binder(sp.Expr):
    """An operator with arguments (body, variable, lower, upper). Open it before looking at its body."""

    is_commutative = True
    is_number = False

    @property
    def measure(self) -> "Measure":
        return type(self), self.args[2], self.args[3]

    def at(self, value: sp.Expr) -> sp.Expr:
        """Return the body with the bound variable set to value."""
        return self.args[0].xreplace({self.args[1]: value})

    def over(self, body: sp.Expr) -> sp.Expr:
        return self.func(body, *self.args[1:])

    def _eval_is_real(self) -> bool | None:
        return self.args[0].is_real or None


Measure = tuple[type[Binder], sp.Expr, sp.Expr]


class Summed(Binder):
    def _eval_derivative(self, h: sp.Symbol) -> sp.Expr:
        return self.over(self.args[0].diff(h))

    def _eval_is_polynomial(self, symbols: set[sp.Symbol]) -> bool | None:
        return self.args[0]._eval_is_polynomial(symbols)


class Multiplied(Binder):
    def _eval_derivative(self, h: sp.Symbol) -> sp.Expr:
        body = self.args[0]
        return self * Summed(body.diff(h) / body, *self.args[1:])


class Integrated(Binder):
    def _eval_derivative(self, h: sp.Symbol) -> sp.Expr:
        body, _, lower, upper = self.args
        if body.has(h) and not body.is_polynomial(h):  # for a polynomial, linearity is enough
            raise Unsupported("differentiating under an integral needs a theorem: cite it with assume")
        ends = [sign * self.at(end) * end.diff(h) for sign, end in ((-1, lower), (1, upper)) if end.has(h)]
        return sp.Add(*ends, self.over(body.diff(h)))


class Averaged(Integrated):
    """An expectation. Both limits hold one label, which names the distribution."""


class Indices:
    """Makes fresh bound variables and remembers the range of each index."""

    def __init__(self) -> None:
        self.ranges: dict[sp.Expr, tuple[sp.Expr, sp.Expr]] = {}

    def fresh(self, measure: Measure) -> sp.Symbol:
        kind, lower, upper = measure
        if issubclass(kind, Integrated):
            positive = kind is Integrated and lower.is_nonnegative and upper.is_extended_nonnegative
            return sp.Dummy("x", positive=True) if positive else sp.Dummy("x", real=True)
        index = sp.Dummy("i", integer=True, **({"positive": True} if lower.is_positive else {}))
        self.ranges[index] = (lower, upper)
        return index

    def within(self, index: sp.Expr, lower: sp.Expr, upper: sp.Expr) -> bool:
        """Say whether index is certainly one of lower, ..., upper."""
        return (
            bool(index.is_integer) and self._nonnegative(index - lower) and self._nonnegative(upper - index)
        )

    def _nonnegative(self, gap: sp.Expr) -> bool:
        for index in sp.ordered(gap.free_symbols & self.ranges.keys()):
            slope = gap.diff(index)
            if slope.is_number and slope != 0:  # a linear function is least at one end of the range
                least = gap.xreplace({index: self.ranges[index][0 if slope > 0 else 1]})
                if self._nonnegative(least):
                    return True
        return bool(gap.is_extended_nonnegative)
