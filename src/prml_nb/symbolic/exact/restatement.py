"""Notice a hypothesis that merely says what the step says. This can only weaken a verdict."""

from contextlib import suppress
from dataclasses import replace

import sympy as sp

from ..language.claims import Claim
from ..language.notation import common_shape
from ..language.parts import Unsupported, families
from ..language.records import Hypothesis, Statement
from ..language.relations import NEGATIVE, RELATIONS, times
from .context import Context
from .facts import Fact
from .learning import gap_of
from .rules import REWRITES
from .terms import Binder
from .translate import Translator


def restated(claim: Claim, used: list[Statement]) -> Statement | None:
    """Return one of the statements that a proof used, if it is the step itself up to indices and a factor."""
    if sum(source.status in ("given", "assumed") for source in used) > 1:
        return None  # putting two hypotheses together is real work
    definitions = [d.as_equation() for d in claim.definitions.values() if d.family in claim.own]
    for h in (*definitions, *claim.hypotheses):
        if h.source in used and h.source.status != "shown" and h.relation in RELATIONS and not h.unless_equal:
            with suppress(Unsupported):
                if (h in definitions or h.source.status != "defined") and _same(claim, h, h in definitions):
                    return h.source
    return None


def _same(claim: Claim, h: Hypothesis, is_definition: bool) -> bool:
    # Rearranging what a name stands for is real work, so a definition is compared as it was typed.
    definitions = {} if is_definition else {f: d for f, d in claim.definitions.items() if f in claim.own}
    reach = families if is_definition else claim.reach
    ours, theirs = (reach(side.lhs, side.rhs) - claim.variables.keys() for side in (claim, h))
    if len(ours) > len(theirs) or bool(claim.shape) != bool(common_shape(h.lhs, h.rhs)):
        return False  # a quick way out
    context = Context(REWRITES)
    translate = Translator(claim, definitions, context)
    form = _as_typed if is_definition else context.normal
    _, lhs, rhs, _ = gap_of(Hypothesis(None, claim.lhs, "==", claim.rhs), translate)
    step = form(lhs - rhs)
    every, lhs, rhs, _ = gap_of(replace(h, relation="=="), translate)
    said = form(lhs - rhs)
    for _, chosen in context.instances([Fact(frozenset(), tuple(every), said, None)], step):
        here = form(said.xreplace(chosen)).as_content_primitive()[1]
        for sign, allowed in ((1, RELATIONS[h.relation]), (-1, times(RELATIONS[h.relation], NEGATIVE))):
            if (
                allowed <= RELATIONS[claim.relation]
                and here != 0
                and step.as_content_primitive()[1] == sign * here
            ):
                return True
    return False


def _as_typed(term: sp.Expr) -> sp.Expr:
    return term.replace(lambda t: isinstance(t, Binder), lambda t: t.range.bind_standard(*t.args[:2]))
