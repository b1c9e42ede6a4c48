"""The kernel: a Theorem, and the only four ways to come by one or to use one.

A Theorem stores once what it says and all that it rests on. Chains, boxes, later steps and the list of what
is proved read that record, and never rebuild it.
"""

from collections.abc import Iterable
from dataclasses import InitVar, dataclass, replace

import sympy as sp

from .exact.prover import find_proof
from .language.claims import Claim
from .language.conditions import conditions_of
from .language.parts import families
from .language.records import Definition, Grounds, Hypothesis, Lemma, Statement, Variable
from .language.relations import RELATIONS, chained

_KERNEL = object()


@dataclass(frozen=True)
class Theorem:
    """``lhs relation rhs``, for all values of its free names that satisfy its grounds."""

    maker: InitVar[object]
    lhs: sp.Expr
    relation: str
    rhs: sp.Expr
    grounds: Grounds
    wrt: tuple[sp.Basic, ...] = ()  # for a relation that holds up to a constant

    def __post_init__(self, maker: object) -> None:
        if maker is not _KERNEL:
            raise TypeError("only the kernel makes a Theorem")

    @property
    def assumptions(self) -> list[Statement]:
        """The steps and the hypotheses behind it that were taken without proof."""
        taken = (*self.grounds.assumed_steps, *self.grounds.needs)
        return list(dict.fromkeys(h.source for h in taken if h.source and h.source.status == "assumed"))


def prove(claim: Claim) -> tuple[Theorem, list[Statement]] | None:
    """Return the claim as a Theorem and the statements that its proof used, if the exact route finds one."""
    proof = find_proof(claim)
    if proof is None:
        return None
    used = [*(d.source for d in proof.definitions), *(h.source for h in proof.hypotheses if h.source)]
    return _theorem(claim, proof.hypotheses, proof.definitions, proof.conditions), list(dict.fromkeys(used))


def assume(claim: Claim, reason: str) -> Theorem:
    """Return the claim as a Theorem that rests on itself, and on all that it was given."""
    reached = claim.reach(claim.sides, *(side for h in claim.hypotheses for side in (h.lhs, h.rhs)))
    definitions = {family: d for family, d in claim.definitions.items() if family in reached}
    conditions = conditions_of(claim, definitions) if claim.relation in RELATIONS else []
    theorem = _theorem(claim, claim.hypotheses, definitions.values(), conditions)
    # Nothing was proved by holding a name fixed, so another step may still say how it varies.
    grounds = theorem.grounds
    kept = [use for use in grounds.dependences if use.definition or use in claim.inherited.dependences]
    grounds = replace(grounds, dependences=tuple(kept))
    if claim.typed[1] not in RELATIONS:
        return Theorem(
            _KERNEL, *claim.typed, grounds, claim.wrt
        )  # its relation, an approximation, says that it is not exact
    source = Statement(sp.Rel(claim.lhs, claim.rhs, claim.relation, evaluate=False), "assumed", reason)
    step = Hypothesis(source, claim.lhs, claim.relation, claim.rhs, _general_indices(theorem))
    return Theorem(_KERNEL, *claim.typed, replace(grounds, assumed_steps=(*grounds.assumed_steps, step)))


def chain(steps: list[Theorem]) -> Theorem:
    """Join steps, each of which starts where the one before it ends."""
    if any(before.rhs != after.lhs for before, after in zip(steps, steps[1:], strict=False)):
        raise ValueError("this needs a single chain, not what show has put together")
    variables = {step.wrt for step in steps if step.wrt}
    if len(variables) > 1:
        raise ValueError("the steps of a chain must hold up to a constant in the same variables")
    relation = chained([step.relation for step in steps])
    grounds = Grounds.of_all(step.grounds for step in steps)
    return Theorem(
        _KERNEL, steps[0].lhs, relation, steps[-1].rhs, grounds, variables.pop() if variables else ()
    )


def instantiate(theorem: Theorem, tag: str = "") -> Lemma:
    """Return a Theorem as a hypothesis for later steps, for all values of the indices that it left open."""
    if theorem.relation not in RELATIONS:
        raise ValueError(f'a result with the relation "{theorem.relation}" cannot be used as a hypothesis')
    every, grounds = _general_indices(theorem), theorem.grounds
    conditions = [
        replace(c, every=(*(v for v in every if v.symbol in c.free), *c.every)) for c in grounds.conditions
    ]
    symbols = {variable.symbol for variable in every}
    still_free = [variable for variable in grounds.variables if variable.symbol not in symbols]
    formula = sp.Rel(theorem.lhs, theorem.rhs, theorem.relation, evaluate=False)
    grounds = replace(grounds, conditions=tuple(conditions), variables=tuple(still_free))
    return Lemma(formula, "shown", tag=tag, every=every, grounds=grounds)


def _general_indices(theorem: Theorem) -> tuple[Variable, ...]:
    """An index is general if it has one range, and nothing that the Theorem rests on speaks of it."""
    grounds = theorem.grounds
    spoken_of = {family for need in (*grounds.hypotheses, *grounds.assumed_steps) for family in need.free}
    spoken_of.update(*(definition.free for definition in grounds.definitions))
    stated = families(theorem.lhs, theorem.rhs)
    general: dict[sp.Basic, Variable] = {}
    for symbol in sp.ordered(stated - spoken_of):
        records = [variable for variable in grounds.variables if variable.symbol == symbol]
        ranged = [variable for variable in records if variable.limits] or records
        if len(ranged) == 1 and all(variable.kind == "index" for variable in records):
            general[symbol] = ranged[0]
    bounding = families(*(end for v in grounds.variables if v.symbol not in general for end in v.limits))
    found = [variable for symbol, variable in general.items() if symbol not in bounding]
    return tuple(sorted(found, key=lambda variable: len(families(*variable.limits))))


def _theorem(
    claim: Claim,
    hypotheses: Iterable[Hypothesis],
    definitions: Iterable[Definition],
    conditions: Iterable[Hypothesis],
) -> Theorem:
    """Record what was used. An earlier result is replaced by its own grounds."""
    hypotheses, definitions, conditions = list(hypotheses), list(definitions), tuple(conditions)
    used = [*hypotheses, *(definition.as_equation() for definition in definitions), *conditions]
    lemmas = [item.source for item in used if isinstance(item.source, Lemma)]
    mentioned = families(claim.sides).union(*(item.free for item in used))
    mentioned |= families(
        *(end for symbol in mentioned & claim.variables.keys() for end in claim.variables[symbol].limits)
    )
    own = Grounds(
        hypotheses=tuple(h for h in hypotheses if h.source and h.source.status in ("given", "assumed")),
        definitions=tuple(d for d in definitions if not isinstance(d.source, Lemma)),
        conditions=conditions,
        variables=tuple(claim.variables[symbol] for symbol in sp.ordered(mentioned & claim.variables.keys())),
        dependences=tuple(
            claim.dependences(claim.sides, *(side for h in hypotheses for side in (h.lhs, h.rhs)))
        ),
    )
    return Theorem(
        _KERNEL, *claim.typed, Grounds.of_all([*(lemma.grounds for lemma in lemmas), own]), claim.wrt
    )
