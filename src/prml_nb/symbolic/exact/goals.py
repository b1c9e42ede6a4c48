"""What remains to be shown."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import reduce

import sympy as sp

from ..language.relations import POSITIVE, ZERO, Signs, times
from .context import Context
from .polynomials import clear_brackets


@dataclass(frozen=True)
class Goal:
    """``typed`` has one of the ``allowed`` signs: it is zero, not zero, positive, or not negative."""

    typed: sp.Expr  # before it is multiplied out, which hides squares and logarithms of ratios
    allowed: Signs
    context: Context

    @property
    def term(self) -> sp.Expr:
        """The normal form. An equation is multiplied through by its denominators."""
        normal = self.context.normal(self.typed)
        return self.context.normal(clear_brackets(normal)[0]) if self.allowed == ZERO else normal

    @property
    def is_bound(self) -> bool:
        return POSITIVE <= self.allowed <= POSITIVE | ZERO

    def of(self, term: sp.Expr, allowed: Signs | None = None, context: Context | None = None) -> "Goal":
        """Return a goal like this one about another term."""
        return Goal(term, allowed or self.allowed, context or self.context)

    def is_visible(self) -> bool:
        """Say whether the normal form, or the signs of its parts, show it at once."""
        sign = self.context.sign
        if self.allowed == ZERO:
            is_short = len(sp.Add.make_args(self.term)) <= 2 and bool(self.context.facts.signs)
            return self.term == 0 or (is_short and sign(self.term) == ZERO)
        if sign(self.typed) <= self.allowed or sign(self.term) <= self.allowed:
            return True
        factors = self.context.factors(self.term)
        return reduce(times, (sign(base**exponent) for base, exponent in factors)) <= self.allowed


# A reduction yields lists of goals. If all the goals in any one list hold, so does the original.
Reduction = Callable[[Goal], Iterator[list[Goal]]]
Ways = Iterator[list[Goal]]
