"""Notice a hypothesis that merely says what the step says."""

from contextlib import suppress

import sympy as sp

from .claims import RELATIONS, Claim, Hypothesis, Statement
from .knowledge import Fact, matches, standard_name
from .notation import Unsupported
from .proof import Prover
from .terms import Binder


def restated(claim: Claim, candidates: list[Statement]) -> Statement | None:
    """Return a candidate that is the step itself, up to indices and a constant factor."""
    for h in (*claim.definitions.values(), *claim.constraints):
        with suppress(Unsupported):
            if h.source in candidates and h.relation != "in" and not h.unless_equal and _same(claim, h):
                return h.source
    return None


def _same(claim: Claim, h: Hypothesis) -> bool:
    ours, theirs = (
        claim.reached(c.lhs - c.rhs) - claim.indices - claim.sizes - set(h.every) for c in (claim, h)
    )
    if len(ours) > len(theirs) + len(h.every):  # a quick way out: the step speaks of more things
        return False
    # Rearranging what a name stands for is real work, so a definition is compared as it was typed.
    is_definition = h in claim.definitions.values()
    prover = Prover(
        claim.without([*claim.constraints, *(claim.definitions.values() if is_definition else ())])
    )
    form = _as_typed if is_definition else prover.normal
    step, said = (form(prover.unfold(c.lhs - c.rhs, {})) for c in (claim, h))
    fact = Fact(h.source, {p: prover.unfold(p, {}) for p in h.every}, said, said)
    for _, chosen in matches([fact], step, prover.unfold):
        here = form(said.xreplace(chosen)).as_content_primitive()[1]
        for sign in (1, -1):
            follows = {sign * s for s in RELATIONS[h.relation]} <= RELATIONS[claim.relation]
            if follows and here != 0 and step.as_content_primitive()[1] == sign * here:
                return True
    return False


def _as_typed(term: sp.Expr) -> sp.Expr:
    return term.replace(
        lambda e: isinstance(e, Binder), lambda e: standard_name(e.args[0], e.args[1], e.measure)
    )
