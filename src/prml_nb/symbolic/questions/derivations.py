"""Mark an answer that is a derivation of several lines."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import sympy as sp

from ..display.printing import latex
from ..language.notation import Group
from ..language.parts import families, split
from ..language.relations import RELATIONS
from ..marking import Marked, refuse_lone_formulas
from ..reading import Chain, Step, Unreadable
from ..reading.as_typed import negative
from ..reading.forms import form, written_out
from .feedback import Feedback, NotAnAnswer
from .posed import Answer, chains_in, holds

MIRROR = str.maketrans("<>", "><")


def mark_derivation(answer: Answer, fewest: int, slips: Mapping[str, str]) -> Feedback:
    marked = _marked(answer)
    rows = marked._repr_html_()
    if "refuted" in marked.statuses:
        shared = (words for text, words in slips.items() if _shares_slip(answer, marked, text))
        return Feedback(
            "wrong", next(shared, f"Step {marked.statuses.index('refuted') + 1} is false."), details=rows
        )
    if shortfall := _shortfall(answer, fewest):
        return Feedback("wrong", shortfall, details=rows)
    for number, verdict in enumerate(marked.verdicts, 1):
        if not holds(verdict):
            message = f"The checker cannot tell whether step {number} holds. Try smaller steps."
            return Feedback("undecided", message, details=rows)
    return Feedback("right", "Every step holds.", details=rows)


def _marked(answer: Answer) -> Marked:
    posed = answer.posed
    refuse_lone_formulas(answer.items, answer.text)
    theirs = {name.name for name in families(*posed.sides, *(given.formula for given in posed.given))}
    for item in answer.items:
        if isinstance(item, Chain):
            assumes = bool(item.provisos)
        else:
            assumes = not item.defines or split(item.formula.lhs)[0].name in theirs
        if assumes:
            raise NotAnAnswer("You may define new letters with :=, but not add hypotheses.")
    return posed.judge(answer.reading).mark(answer.items)


def _main_steps(chains: list[Chain]) -> list[Step]:
    """Return the last chain, with those that it carries on or meets. The rest are side calculations."""
    steps = list(chains[-1].steps)
    for chain in reversed(chains[:-1]):
        end = form(chain.formulas[-1])
        if end == form(steps[0].lhs):
            steps = [*chain.steps, *steps]
        elif end == form(steps[-1].rhs) and form(chain.start) != form(steps[0].lhs):  # worked from both sides
            steps = [*chain.steps, *map(_reversed, reversed(steps))]
    return steps


def _reversed(step: Step) -> Step:
    return replace(step, lhs=step.rhs, relation=step.relation.translate(MIRROR), rhs=step.lhs)


def _equivalents(goal: Step) -> Iterator[Step]:
    """Yield the goal, its difference set against zero, and each of them backwards."""
    for way in (goal, _reversed(goal)):
        yield way
        if way.relation in RELATIONS:
            difference = replace(way, lhs=Group(way.lhs, negative(way.rhs)), rhs=sp.S.Zero)
            yield from (difference, _reversed(difference))


def _shortfall(answer: Answer, fewest: int) -> str:
    """Say why these steps, even if each holds, are not a derivation of the goal."""
    steps, goal = _main_steps(chains_in(answer.items)), answer.posed.steps[0]
    definitions = [
        *answer.reading.standard,
        *(given.formula for given in answer.posed.given if given.defines),
    ]

    def ends(start: sp.Expr, end: sp.Expr) -> list[sp.Basic]:
        return [form(written_out(side, definitions)) for side in (start, end)]

    reached = ends(steps[0].lhs, steps[-1].rhs)
    ways = [way for way in _equivalents(goal) if ends(way.lhs, way.rhs) == reached]
    if not ways:
        return f"Start from ${latex(goal.lhs)}$, and end at ${latex(goal.rhs)}$."
    if not any(_add_up(steps, way) for way in ways):
        return "The relations of these steps do not add up to the one that is asked for."
    if len({form(step.rhs) for step in steps} - {form(steps[0].lhs)}) < fewest:
        return f"Show your working: at least {fewest} steps, each of which changes something."
    return ""


def _add_up(steps: list[Step], goal: Step) -> bool:
    others = [step.relation for step in steps if step.relation != "=="]
    if goal.relation in ("<", "<=", ">", ">="):
        one_way = all(relation.startswith(goal.relation[0]) for relation in others)
        return one_way and (goal.relation.endswith("=") or goal.relation in others)
    if any(not set(step.wrt) >= set(goal.wrt) for step in steps if step.wrt):
        return False
    return others == ["!="] if goal.relation == "!=" else set(others) <= {goal.relation}


def _first_false(answer: Answer, marked: Marked) -> list[Step]:
    steps = [step for chain in chains_in(answer.items) for step in chain.steps]
    return [step for step, status in zip(steps, marked.statuses, strict=True) if status == "refuted"][:1]


def _shares_slip(answer: Answer, marked: Marked, text: str) -> bool:
    """Say whether the first false line equals that of a foreseen slip."""
    slip = answer.posed.foreseen(text)
    try:
        pairs = zip(_first_false(answer, marked), _first_false(slip, _marked(slip)), strict=False)
        judge = answer.posed.judge(answer.reading)
        return any(a.rhs == b.rhs or holds(judge.decide(answer.equates(a.rhs, b.rhs))) for a, b in pairs)
    except (NotAnAnswer, Unreadable):
        return False
