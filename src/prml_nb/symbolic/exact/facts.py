"""What the hypotheses say, in normal form, and how a fact "for all k" is pointed at a particular term."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from typing import Any

import sympy as sp

from ..language.budget import spend
from ..language.parts import subterms
from .terms import (
    Arbitrary,
    DeterminantOf,
    InverseEntry,
    arrays_in,
    in_order,
    swappable,
    symbols_in,
)

Choice = dict[sp.Symbol, sp.Expr]


@dataclass(frozen=True, eq=False)
class Fact:
    """Something known about ``subject`` for all values of the variables in ``every``."""

    sources: frozenset  # the hypotheses that it comes from
    every: tuple[sp.Symbol, ...]
    subject: sp.Expr
    content: Any  # what it equals, the values that it takes, or its signs

    @cached_property
    def places(self) -> dict[sp.Symbol, list[tuple[type, int, sp.Expr]]]:
        """Where each variable stands as an argument: the array, the position, and what is added to it."""
        found: dict[sp.Symbol, list] = {variable: [] for variable in self.every}
        for array in _arrays(self.subject):
            for position, arg in enumerate(array.args):
                for variable in symbols_in(arg) & found.keys():
                    if arg == variable or (arg.is_Add and (arg - variable).is_number):
                        found[variable].append((array.func, position, arg - variable))
        return found

    def bears_on(self, term: sp.Expr) -> bool:
        """Say whether this might help to find the sign of a term."""
        if getattr(self.content, "symmetric_in", ()) or isinstance(self.content, sp.KroneckerDelta):
            return False
        if isinstance(self.subject, DeterminantOf):
            return any(isinstance(part, DeterminantOf) for part in subterms(term))
        if arrays := arrays_in(self.subject):
            return not {a.family for a in arrays}.isdisjoint(a.family for a in arrays_in(term))
        return bool(self.every) or not symbols_in(self.subject).isdisjoint(symbols_in(term))

    def choices(self, term: sp.Expr) -> Iterator[Choice]:
        """Yield values for ``every`` that might make the subject appear in term. They are not yet checked."""
        for values in product(*(self._candidates(variable, term) for variable in self.every)):
            spend()
            yield dict(zip(self.every, values, strict=True))

    def _candidates(self, variable: sp.Symbol, term: sp.Expr) -> list[sp.Expr]:
        free = symbols_in(term)
        if not self.places[variable]:
            return sorted((s for s in free if s.is_integer == variable.is_integer), key=in_order)
        found = {
            array.args[other] - offset
            for func, position, offset in self.places[variable]
            for array in _arrays(term)
            if array.func == func
            for other in (swappable(array) if position in swappable(array) else [position])
            if other < len(array.args) and symbols_in(array.args[other]) <= free
        }
        return sorted(found, key=in_order)


def _arrays(term: sp.Expr) -> list[sp.Expr]:
    return [part for part in subterms(term) if isinstance(part, (Arbitrary, InverseEntry))]


@dataclass
class Facts:
    rewrites: list[Fact] = field(default_factory=list)  # subject equals content
    zeros: list[Fact] = field(default_factory=list)  # subject is zero; each rewrite comes from one of these
    signs: list[Fact] = field(default_factory=list)  # subject has one of the signs in content
    labels: list[Fact] = field(default_factory=list)  # subject has one of the values in content
    definite: list[Fact] = field(default_factory=list)  # subject is an entry of a positive definite matrix
    invertible: list[Fact] = field(default_factory=list)  # subject is a Square with several terms
    defined: list[Fact] = field(default_factory=list)  # subject, such as Γ(x), has a value

    def copy(self) -> "Facts":
        return Facts(*map(list, vars(self).values()))
