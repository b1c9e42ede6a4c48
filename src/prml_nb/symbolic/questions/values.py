"""Mark an answer that is a formula for each unknown."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import sympy as sp

from ...prose import as_html
from ..display.grounds import counter_example_in_words
from ..display.printing import latex
from ..language.notation import Expectation, Group, shape
from ..language.records import CounterExample
from ..marking import Judge
from ..reading import Given, Unreadable
from ..reading.contents import family, free_indices, names_in
from ..reading.forms import form, length, plain
from ..verdicts import Verdict
from .feedback import Feedback, Mistyped, NotAnAnswer
from .posed import Answer, chains_in, holds

UNWORKED = {
    sp.Derivative: "derivative",
    sp.Integral: "integral",
    sp.Limit: "limit",
    Expectation: "expectation",
}


def mark_values(answer: Answer, model: str, slips: Mapping[str, str]) -> Feedback:
    posed, values = answer.posed, values_of(answer)
    _refuse_other_names(answer, values)
    for unknown, value, usual in zip(posed.unknowns, values, values_of(posed.foreseen(model)), strict=True):
        _refuse_misfit(unknown, value)
        _refuse_unworked(value, usual)
        if not posed.steps and _is_a_copy(value, unknown, usual, posed.given):
            raise NotAnAnswer("This is the question again, or no simpler. Work it out.")
    verdicts, was_read = _verdicts(answer, values), equations(answer, values)
    if not any(verdict.status == "refuted" for verdict in verdicts) and not all(map(holds, verdicts)):
        verdicts = _by_way_of(posed.foreseen(model), answer) or verdicts
    if all(map(holds, verdicts)):
        return Feedback("right", "The checker proved it.", was_read)
    like = next((text for text in slips if _are_equal(answer, posed.foreseen(text))), "")
    slip = slips.get(like, "")
    for position, verdict in enumerate(verdicts):
        if verdict.counter_example:
            which = f"{'step' if posed.steps else 'answer'} {position + 1}" if verdicts[1:] else ""
            fails, example = _failure(verdict.counter_example, bool(posed.steps), which)
            return Feedback("wrong", slip or fails, was_read, example)
    if slip and _is_refuted(posed.foreseen(like)):  # what equals a wrong answer is wrong
        return Feedback("wrong", slip, was_read)
    note = next(verdict.note for verdict in verdicts if not holds(verdict))
    return Feedback("undecided", f"The checker cannot tell: {note}. Try a simpler form.", was_read)


def _failure(example: CounterExample, has_steps: bool, which: str) -> tuple[str, str]:
    """Return a sentence on how an answer fails, and the HTML of the counter-example."""
    subject = which or ("the step" if has_steps else "it")
    details = f'<p class="prml-example">{as_html(counter_example_in_words(example))}</p>'
    if example.values:
        return f"Here is a case in which {subject}{' then' * has_steps} fails.", details
    if has_steps:
        return f"With this, {subject} is false.", details
    # The unknown is a plain number, so the two sides would give it away.
    is_close = not shape(example.lhs) and abs(example.lhs - example.rhs) < abs(example.lhs) / 100
    how = "close, but give the exact value" if is_close else "not the value"
    return f"{(which or 'this').capitalize()} is {how}.", ""


def values_of(answer: Answer) -> list[sp.Expr]:
    """Return the formula for each unknown. A reader may put the unknown and an equals sign before it."""
    chains, unknowns = chains_in(answer.items), answer.posed.unknowns
    if len(chains) != len(answer.items) or any(chain.provisos for chain in chains):
        raise NotAnAnswer("Give the formula alone, without hypotheses or definitions.")
    if len(unknowns) == 1 and len(chains) > 1 and shape(unknowns[0]) == (len(chains), 1):  # a, b for (a, b)
        entries = [chain.start for chain in chains if not chain.steps and not shape(chain.start)]
        if len(entries) == len(chains):
            return [sp.ImmutableMatrix(entries)]
    if len(chains) != len(unknowns):
        raise NotAnAnswer(
            f"Give {len(unknowns)} formulas, with commas between." if unknowns[1:] else "Give one formula."
        )
    by_name = {plain(chain.start): chain for chain in chains if chain.steps}
    if by_name.keys() == set(map(plain, unknowns)):
        chains = [by_name[plain(unknown)] for unknown in unknowns]
    for chain, unknown in zip(chains, unknowns, strict=True):
        relations = [step.relation for step in chain.steps]
        if relations and (relations != ["=="] or plain(chain.start) != plain(unknown)):
            raise NotAnAnswer(f"Give just the formula for ${latex(unknown)}$.")
    return [chain.formulas[-1] for chain in chains]


def equations(answer: Answer, values: list[sp.Expr]) -> str:
    """Return the LaTeX of each unknown with its value."""
    pairs = zip(answer.posed.unknowns, values, strict=True)
    return r",\quad ".join(f"{latex(unknown)} = {latex(value)}" for unknown, value in pairs)


def _verdicts(answer: Answer, values: list[sp.Expr]) -> list[Verdict]:
    posed = answer.posed
    judge, pairs = posed.judge(answer.reading), list(zip(posed.unknowns, values, strict=True))
    if not posed.steps:
        return [judge.decide(answer.equates(unknown, value)) for unknown, value in pairs]
    settings = [_setting(unknown, value) for unknown, value in pairs]
    return [judge.decide(step, *settings) for step in posed.steps]


def _is_refuted(answer: Answer) -> bool:
    return any(verdict.status == "refuted" for verdict in _verdicts(answer, values_of(answer)))


def _setting(unknown: sp.Expr, value: sp.Expr) -> sp.Eq:
    """The Group keeps the checker from reading z = k as a definition of k, which would then vary with z."""
    if plain(unknown).is_Pow and plain(unknown).exp == -1 and plain(value) != 0:  # 1/β is asked for
        return _setting(plain(unknown).base, 1 / Group(value))
    return sp.Eq(unknown, Group(value), evaluate=False)


def _comparisons(first: Answer, second: Answer, given: list[Given]) -> Iterator[Verdict]:
    """Check each formula of one answer against that of another."""
    standard = tuple(dict.fromkeys([*first.reading.standard, *second.reading.standard]))
    judge = Judge(replace(first.reading, standard=standard), given, first.posed.granted)
    for a, b in zip(values_of(first), values_of(second), strict=True):
        yield judge.decide(first.equates(a, b))


def _by_way_of(model: Answer, answer: Answer) -> list[Verdict]:
    """An answer is right if it equals a right one. If there is only one value, it is wrong if it does not."""
    if values_of(model) == values_of(answer):
        return []
    verdicts = list(_comparisons(model, answer, answer.posed.given))
    differs = not answer.posed.steps and any(verdict.status == "refuted" for verdict in verdicts)
    settled = differs or all(map(holds, verdicts))
    return verdicts if settled and all(map(holds, _verdicts(model, values_of(model)))) else []


def _are_equal(answer: Answer, slip: Answer) -> bool:
    try:
        values = values_of(answer), values_of(slip)
        given = _bearing_on([*values[0], *values[1]], answer.posed.given)
        return values[0] == values[1] or all(map(holds, _comparisons(answer, slip, given)))
    except (NotAnAnswer, Unreadable):
        return False


def _bearing_on(formulas: list[sp.Expr], given: list[Given]) -> list[Given]:
    """Return the definitions, and the hypotheses about these names alone. The rest only cost time."""
    names = names_in(*formulas).keys() | set()
    for definition in (each.formula for each in reversed(given) if each.defines):
        names |= names_in(definition.rhs).keys() if family(definition.lhs) in names else set()
    return [each for each in given if each.defines or names_in(each.formula).keys() <= names]


def _refuse_other_names(answer: Answer, values: list[sp.Expr]) -> None:
    allowed, asked = names_in(*answer.posed.names), names_in(*answer.posed.unknowns)
    for name, use in names_in(*values).items():
        if name in allowed:
            continue
        typed, offered = latex(use), list(map(latex, allowed.values()))
        if name in asked:
            raise NotAnAnswer(f"${typed}$ is what you are asked about. Write the answer without it.")
        if meant := next((each for each in offered if each.startswith(f"{typed}_")), ""):
            raise Mistyped(f"${typed}$ needs a subscript, as in ${meant}$. Type an underscore before it.")
        if "'" in typed:
            raise Mistyped(f"${typed}$ is read as a name of its own. A transpose is typed ^T.")
        raise NotAnAnswer(f"${typed}$ is not among the names that you may use. Write the answer without it.")


def _refuse_misfit(unknown: sp.Expr, value: sp.Expr) -> None:
    # t = t_n would say that all the t_n are equal, and many a step would then hold.
    for index in sp.ordered(free_indices(value) - free_indices(unknown)):
        asked = ", ".join(map(latex, sp.ordered(free_indices(unknown))))
        hint = f"Is a sum missing, or did you mean ${asked}$?" if asked else "Is a sum missing?"
        raise NotAnAnswer(f"The index ${latex(index)}$ is left over. {hint}")
    if (shape(unknown) or (1, 1)) != (shape(value) or (1, 1)) and value != 0:
        raise NotAnAnswer(f"${latex(unknown)}$ is {_described(unknown)}, but this is {_described(value)}.")
    if plain(value).has(sp.nan, sp.zoo, sp.oo, -sp.oo) and not value.has(sp.Integral, sp.Sum, sp.Limit):
        raise NotAnAnswer("This divides by zero, or is not finite for another reason.")


def _described(expr: sp.Expr) -> str:
    if not shape(expr):
        return "a number"
    rows, columns = map(latex, shape(expr))
    return f"a vector of ${rows}$ entries" if columns == "1" else rf"a ${rows} \times {columns}$ matrix"


def _refuse_unworked(value: sp.Expr, model: sp.Expr) -> None:
    for operator, word in UNWORKED.items():
        if value.has(operator) and not model.has(operator):
            raise NotAnAnswer(f"Work out the {word}: the answer needs none.")


def _is_a_copy(value: sp.Expr, unknown: sp.Expr, model: sp.Expr, given: list[Given]) -> bool:
    """A copy holds what was asked, or its definition; or it has their names, and is as long."""
    if unknown.is_Function and value.has(unknown.func) and not model.has(unknown.func):  # 1 - Φ(-a) for Φ(a)
        return True
    meanings = [g.formula.rhs for g in given if g.defines and family(g.formula.lhs) == family(unknown)]
    typed, usual = form(value), form(model)
    for asked in map(form, [unknown, *meanings]):
        if typed == asked != usual or (length(asked) > 1 and typed.has(asked) and not usual.has(asked)):
            return True
        as_long = length(typed) >= length(asked) > length(usual) and not asked.has(*UNWORKED)
        if as_long and names_in(asked).keys() <= names_in(typed).keys():
            return True
    return False
