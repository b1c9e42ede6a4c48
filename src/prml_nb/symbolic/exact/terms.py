"""The terms in which proofs are carried out: numbers only, with matrices written by their entries.

sympy's Sum and Indexed confuse free and bound indices, so each step is first translated into these.
"""

from collections.abc import Iterable, Iterator
from functools import cache, cmp_to_key, lru_cache
from itertools import count
from typing import ClassVar, NamedTuple

import sympy as sp
from sympy.core.assumptions import assumptions

from ..language.parts import declared, parts_in

in_order = cmp_to_key(sp.Basic.compare)
ALL_FACTS = tuple(assumptions(sp.S.One))  # "real", "positive" and the rest that sympy can be asked


class Placeholder(sp.Symbol):
    """The standard name of a bound variable. Sums that differ only in their index become identical."""


class OpenVariable(sp.Dummy):
    """A bound variable while its binder is open. Each is new, so nothing can capture it."""


class Distribution(sp.Symbol):
    """The label of an expectation."""


class Nudge(sp.Dummy):
    """The small change in a variable from which a derivative is read."""


@lru_cache(1 << 14)
def numbered(kind: type[sp.Dummy], name: str, number: int, **facts: bool) -> sp.Symbol:
    """Return a variable that differs from those with other numbers."""
    return kind(name, dummy_index=number, **facts)


class Arbitrary(sp.Function):
    """An element w[n] of any array, or a value or derivative of any smooth function f."""

    family: ClassVar[sp.Basic]
    orders: ClassVar[tuple[int, ...]]  # the positions of the arguments that have been differentiated
    symmetric_in: ClassVar[tuple[int, ...]]  # two positions whose order does not matter, or none
    is_number = False

    def __new__(cls, *args: sp.Expr, **options: object) -> sp.Expr:
        ordered = list(map(sp.S, args))
        if cls.symmetric_in:
            p, q = cls.symmetric_in
            ordered[p], ordered[q] = sorted((ordered[p], ordered[q]), key=in_order)
        return sp.Expr.__new__(cls, *ordered)  # there is nothing for Function to evaluate

    def fdiff(self, argindex: int = 1) -> sp.Expr:
        return arbitrary(self.family, tuple(sorted((*self.orders, argindex))))(*self.args)

    def _eval_evalf(self, prec: int) -> None:
        return None


_serial = count()


@cache
def arbitrary(family: sp.Basic, orders: tuple[int, ...] = (), symmetric_in: tuple[int, ...] = ()) -> type:
    """Return the function that stands for a family, or for one of its derivatives."""
    # Saying what is unknown, too, spares sympy a search for it at every element.
    like = sp.Symbol("x", **({"real": True} if orders else declared(family)))
    facts = {f"is_{fact}": getattr(like, f"is_{fact}") for fact in ALL_FACTS}
    attributes = {"family": family, "orders": orders, "symmetric_in": symmetric_in}
    name = f"{family.name}{orders}{next(_serial)}"  # sympy sorts functions by name
    return type(name, (Arbitrary,), attributes | facts)


class Whether(sp.Expr):
    """With arguments (gap, signs), 1 if the gap has one of those signs, and 0 if not."""

    is_commutative = True
    is_nonnegative = True
    is_number = False

    def __new__(cls, gap: sp.Expr, signs: Iterable) -> sp.Expr:
        signs = sp.Tuple(*sorted(signs))
        return sp.S(int(sp.sign(gap) in signs)) if gap.is_Rational else super().__new__(cls, gap, signs)


class KnownNonnegative(sp.Expr):
    """Its argument, marked as not negative for a reason that multiplying out would hide."""

    is_commutative = True
    is_nonnegative = True
    is_number = False


class Binding(sp.Expr):
    """A term whose first argument is a body, in which the next one or two arguments are bound."""

    is_commutative = True
    is_number = False
    binds: ClassVar[int] = 1

    @property
    def body(self) -> sp.Expr:
        return self.args[0]

    @property
    def variables(self) -> tuple[sp.Symbol, ...]:
        return self.args[1 : 1 + self.binds]

    @property
    def limits(self) -> tuple[sp.Expr, ...]:
        return self.args[1 + self.binds :]

    @property
    def free_symbols(self) -> set[sp.Basic]:
        return set(symbols_in(self))

    def at(self, *values: sp.Expr) -> sp.Expr:
        """Return the body with the bound variables set to values."""
        return _renamed(self.body, self.variables, values)

    def _xreplace(self, rule: dict) -> tuple[sp.Expr, bool]:
        """Leave this binder's own variables alone, even if an outer binder uses the same names."""
        if self in rule:
            return rule[self], True
        body = self.body.xreplace({old: new for old, new in rule.items() if old not in self.variables})
        args = (body, *self.variables, *(limit.xreplace(rule) for limit in self.limits))
        return (self, False) if args == self.args else (self.func(*args), True)

    def _eval_is_real(self) -> bool | None:
        return self.body.is_real or None


@lru_cache(1 << 14)
def _renamed(body: sp.Expr, old: tuple[sp.Expr, ...], new: tuple[sp.Expr, ...]) -> sp.Expr:
    return body.xreplace(dict(zip(old, new, strict=True)))


class Range(NamedTuple):
    """What a variable is summed, multiplied, integrated or averaged over."""

    kind: type["Binder"]
    lower: sp.Expr
    upper: sp.Expr

    @property
    def is_finite_sum(self) -> bool:
        return self.kind is Summed and not (self.lower.is_infinite or self.upper.is_infinite)

    @property
    def total_of_one(self) -> sp.Expr:
        """The sum, integral or average of the constant 1."""
        if self.kind is Averaged:
            return sp.S.One
        return self.upper - self.lower + (0 if self.kind is Integrated else 1)

    def bind(self, body: sp.Expr, variable: sp.Symbol) -> "Binder":
        return self.kind(body, variable, self.lower, self.upper)

    def bind_standard(self, body: sp.Expr, variable: sp.Symbol) -> "Binder":
        """Bind the variable under the first standard name that the body does not use."""
        name = Placeholder(str(height(body) + 1), **variable.assumptions0)
        return self.bind(_renamed(body, (variable,), (name,)), name)


class Binder(Binding):
    """An operator with arguments (body, variable, lower, upper)."""

    @property
    def range(self) -> Range:
        return Range(type(self), *self.limits)


class Summed(Binder):
    """A sum, finite or not."""


class Multiplied(Binder):
    """A finite product."""


class Integrated(Binder):
    """An integral."""


class Averaged(Binder):
    """An expectation. Both limits hold one label, which names the distribution."""


class Square(Binding):
    """The square matrix with arguments (entry, row, column, size). It occurs only in the next two terms."""

    binds = 2

    @property
    def size(self) -> sp.Expr:
        return self.args[3]

    @property
    def range(self) -> Range:
        return Range(Summed, sp.S.One, self.size)

    @staticmethod
    def standard(entry: sp.Expr, row: sp.Symbol, column: sp.Symbol, size: sp.Expr) -> "Square":
        names = [Placeholder(str(height(entry) + step), **row.assumptions0) for step in (1, 2)]
        return Square(_renamed(entry, (row, column), tuple(names)), *names, size)


class OfSquare(sp.Expr):
    is_commutative = True
    is_number = False

    @property
    def square(self) -> Square:
        return self.args[0]

    def _eval_is_real(self) -> bool | None:
        return self.square.is_real


class DeterminantOf(OfSquare):
    """The determinant of a Square."""


class InverseEntry(OfSquare):
    """With arguments (square, i, j), entry (i, j) of the inverse of a Square that has one."""


class SymmetricInverseEntry(InverseEntry):
    """The same for a Square that is known to be symmetric."""

    def __new__(cls, square: Square, i: sp.Expr, j: sp.Expr) -> sp.Expr:
        return super().__new__(cls, square, *sorted((i, j), key=in_order))


def swappable(term: sp.Expr) -> tuple[int, ...]:
    """Return the positions of two arguments whose order does not matter, if there are any."""
    if isinstance(term, sp.KroneckerDelta):
        return 0, 1
    return (1, 2) if isinstance(term, SymmetricInverseEntry) else getattr(term, "symmetric_in", ())


@lru_cache(1 << 16)
def symbols_in(term: sp.Basic) -> frozenset[sp.Symbol]:
    """Return the symbols that are free in a term."""
    if isinstance(term, Binding):
        return (symbols_in(term.body) - set(term.variables)).union(*map(symbols_in, term.limits))
    return frozenset([term]) if term.is_Symbol else frozenset().union(*map(symbols_in, term.args))


@lru_cache(1 << 16)
def height(term: sp.Basic) -> int:
    """Return the highest standard name in a term."""
    return int(term.name) if isinstance(term, Placeholder) else max(map(height, term.args), default=0)


def closed_parts(term: sp.Expr, *kinds: type) -> Iterator[sp.Expr]:
    """Yield the parts of these kinds that mention no variable bound around them in the term."""
    free = symbols_in(term)
    return (part for part in parts_in(term, *kinds) if symbols_in(part) <= free)


@lru_cache(1 << 16)
def arrays_in(term: sp.Basic) -> frozenset[type[Arbitrary]]:
    """Return the arbitrary arrays and functions in a term."""
    own = [term.func] if isinstance(term, Arbitrary) else []
    return frozenset(own).union(*map(arrays_in, term.args))


@lru_cache(1 << 16)
def outline(term: sp.Basic) -> str:
    """Describe a term without the names of open variables, to make choices that do not depend on those."""
    if not term.args:
        return "_" if isinstance(term, OpenVariable) else getattr(term, "name", None) or str(term)
    parts = list(map(outline, term.args))
    unordered = term.is_Add or term.is_Mul or swappable(term)
    return f"{type(term).__name__}({','.join(sorted(parts) if unordered else parts)})"


@lru_cache(1 << 16)
def complexity(term: sp.Basic) -> tuple[int, int]:
    """Rank terms by the number of sums in them, then by length."""
    parts = list(map(complexity, term.args))
    return isinstance(term, Binding) + sum(p[0] for p in parts), 1 + sum(p[1] for p in parts)


def separate(term: sp.Expr, *variables: sp.Symbol) -> tuple[sp.Expr, sp.Expr]:
    """Split a product into the factors that mention none of the variables, and the others."""
    constant: list[sp.Expr] = []
    varying: list[sp.Expr] = []
    for factor in sp.Mul.make_args(term):
        (constant if symbols_in(factor).isdisjoint(variables) else varying).append(factor)
    return (sp.Mul(*constant), sp.Mul(*varying)) if constant else (sp.S.One, term)


def base_and_exponent(factor: sp.Expr) -> tuple[sp.Expr, sp.Expr]:
    """Unlike sympy's as_base_exp, this leaves exp(x) and 1/2 whole."""
    return factor.args if factor.is_Pow else (factor, sp.S.One)
