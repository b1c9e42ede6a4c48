"""What the hypotheses say, in normal form: rewriting rules, known signs and finite sets of values."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import sympy as sp

from .claims import Statement
from .polynomials import in_order
from .terms import Binder, Measure, Unknown
from .unfold import Unfolder


class Bound(sp.Symbol):
    """The standard name of a bound variable in normal form."""


def standard_name(body: sp.Expr, variable: sp.Symbol, measure: Measure) -> Binder:
    """Bind the variable under the first name that no inner sum uses, so that nothing is captured."""
    height = 1 + max((int(inner.args[1].name) for inner in body.atoms(Binder)), default=0)
    name = Bound(str(height), **variable.assumptions0)
    return measure[0](body.xreplace({variable: name}), name, *measure[1:])


@dataclass(frozen=True)
class Fact:
    """Something known about ``subject`` for all values of the indices in ``every``."""

    source: Statement
    every: dict[sp.Symbol, sp.Symbol]  # from the hypothesis's parameters to the indices in subject
    subject: sp.Expr
    content: sp.Expr | frozenset  # what it equals, the values that it takes or its signs


def matches(
    facts: list[Fact], expr: sp.Expr, unfold: Unfolder
) -> Iterator[tuple[Fact, dict[sp.Expr, sp.Expr]]]:
    """Yield each fact with each way of pointing its indices at those in expr."""
    if not facts:
        return
    present = expr.atoms(Unknown)
    candidates = sorted(
        {a for u in present for a in u.args if a.is_integer and not a.has(Bound)}, key=in_order
    )
    for fact in facts:
        if fact.every and not {u.func for u in fact.subject.atoms(Unknown)} & {u.func for u in present}:
            continue
        for chosen in product(candidates, repeat=len(fact.every)):
            scope = dict(zip(fact.every, chosen, strict=True))
            if all(unfold.covers(parameter, index, scope) for parameter, index in scope.items()):
                yield fact, dict(zip(fact.every.values(), chosen, strict=True))


def size(expr: sp.Expr) -> tuple[int, int]:
    """Rank expressions by the sums in them, then by length."""
    nodes = list(sp.preorder_traversal(expr))
    return sum(isinstance(node, Binder) for node in nodes), len(nodes)
