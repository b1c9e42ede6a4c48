"""``mark``: read a typed derivation, judge each step, and show what was read."""

from collections.abc import Iterable
from dataclasses import dataclass

import sympy as sp
from sympy.core.function import AppliedUndef

from ..prose import as_html
from .display.grounds import SYMBOLS
from .display.printing import latex
from .language.records import Statement
from .reading import Chain, Given, Place, Reading, Step, Unreadable, read
from .reading.building import GAUSSIAN, PROBIT, SIGMOID
from .reading.contents import family, free_indices, names_in
from .reading.names import is_capital
from .steps import Derivation, Line, check, define, show
from .verdicts import Verdict

STANDARD_NAMES = {
    SIGMOID: r"$\sigma$ is the logistic sigmoid",
    PROBIT: r"$\Phi$ is the probit function",
    GAUSSIAN: r"$\mathcal{N}$ is the Gaussian density",
}


@dataclass(frozen=True, repr=False)
class Marked:
    """A typed derivation with its verdicts. It displays itself.

    Attributes
    ----------
    verdicts
        One for each step, in order.
    notes
        What was inferred in reading it, as sentences with $mathematics$.
    """

    steps: tuple[Step, ...]
    verdicts: tuple[Verdict, ...]
    notes: tuple[str, ...]
    rows: Derivation

    @property
    def statuses(self) -> list[str]:
        """The status of each step: "proved", "refuted", "undecided", "assumed" or "defined"."""
        return [verdict.status for verdict in self.verdicts]

    @property
    def false_steps(self) -> list[Step]:
        return [step for step, status in zip(self.steps, self.statuses, strict=True) if status == "refuted"]

    def __repr__(self) -> str:
        return "\n".join([*map(repr, self.verdicts), *self.notes])

    def _repr_html_(self) -> str:
        notes = f'<p class="prml-read">{as_html(" ".join(self.notes))}</p>' if self.notes else ""
        return self.rows._repr_html_() + notes


def mark(text: str) -> Marked:
    r"""Judge each step of a derivation that is typed in plain text, Unicode or LaTeX.

    A line that starts with ``given`` is a hypothesis, and ``:=`` defines a name. Any other line opens a
    chain, or continues one if it starts with a relation. Each step is judged against the formula before it.

    Raises
    ------
    ValueError
        If the text cannot be read. The message names the place, and a way to write it.

    Examples
    --------
    >>> mark(r'''
    ... given y_k := \frac{e^{a_k}}{\sum_j e^{a_j}}
    ... \frac{\partial y_k}{\partial a_j} = y_k (\delta_{kj} - y_j)
    ...                                   = y_k (1 - y_j)
    ... ''').statuses
    ['proved', 'refuted']
    """
    reading = read(text)
    chains = [item for item in reading.texts[0] if isinstance(item, Chain)]
    refuse_lone_formulas(chains, text)
    return judge(reading, reading.texts[0])


def refuse_lone_formulas(chains: list[Chain], text: str) -> None:
    for place in [chain.place for chain in chains if not chain.steps] if chains else [Place(text, len(text))]:
        raise Unreadable(
            place, "there is no step to check here; write one such as (a + b)^2 = a^2 + 2ab + b^2"
        )


def preview(text: str) -> str:
    """Return the LaTeX of what is read in a typed derivation, without checking it."""
    return as_latex(read(text).texts[0])


def as_latex(items: Iterable[Given | Chain]) -> str:
    rows = []
    for item in items:
        if isinstance(item, Given):
            sides = rf"{latex(item.formula.lhs)} := {latex(item.formula.rhs)}" if item.defines else ""
            rows.append(rf"&\text{{given }} {sides or latex(item.formula)}")
        else:
            steps = [f"{SYMBOLS[step.relation]} {latex(step.rhs)}" for step in item.steps]
            rows += [
                " ".join(["&" + latex(item.start), *steps[:1]]),
                *(rf"&\quad {step}" for step in steps[1:]),
            ]
    return r"\begin{aligned}" + r" \\ ".join(rows) + r"\end{aligned}" if rows[1:] else "".join(rows)[1:]


def judge(
    reading: Reading, items: Iterable[Given | Chain], given: Iterable[Given] = (), granted: list | None = None
) -> Marked:
    """Judge the chains among the items. Each step takes its own conditions, unless they are ``granted``."""
    items, given = list(items), list(given)
    lines: list[Line] = []
    verdicts, inferred = [], []
    for item in items:
        if isinstance(item, Given):
            given.append(item)
            lines += show(statement(item)).lines
            continue
        for position, step in enumerate(item.steps):
            conditions = reading.conditions([step.lhs, step.rhs], given) if granted is None else granted
            verdicts.append(decide(step, [*hypotheses(reading, given), *item.provisos, *conditions]))
            lines.append(Line(verdicts[-1], continues=position > 0))
            inferred += conditions
    steps = tuple(step for item in items if isinstance(item, Chain) for step in item.steps)
    return Marked(steps, tuple(verdicts), notes(reading, items, inferred), Derivation(lines))


def statement(given: Given) -> Statement:
    try:
        if given.defines:
            return define(given.formula.lhs, given.formula.rhs)
        show(Statement(given.formula, "given"))._repr_html_()
        return Statement(given.formula, "given")
    except (ValueError, TypeError) as error:
        advice = "a definition gives a new name, with plain indices or arguments, in terms of other names"
        raise Unreadable(given.place, advice if given.defines else "this cannot be a hypothesis") from error


def hypotheses(reading: Reading, given: list[Given]) -> list:
    standard = [define(definition.lhs, definition.rhs) for definition in reading.standard]
    return [*standard, *reading.memberships, *map(statement, given)]


def decide(step: Step, given: list) -> Verdict:
    try:
        return check(step.lhs, step.rhs, given, relation=step.relation)
    except (ValueError, TypeError) as error:
        raise Unreadable(step.place, f"this step cannot be checked: {error}") from error


def _listed(formulas: Iterable[str]) -> str:
    *others, last = (f"${formula}$" for formula in dict.fromkeys(formulas))
    return f"{', '.join(others)} and {last}" if others else last


def notes(reading: Reading, items: list[Given | Chain], conditions: list[sp.Basic]) -> tuple[str, ...]:
    """Say what was inferred and cannot be seen in the formulas, so that a misreading shows."""
    formulas = [f for item in items for f in (item.formulas if isinstance(item, Chain) else [item.formula])]
    defined = {
        family(item.formula.lhs)
        for text in reading.texts
        for item in text
        if isinstance(item, Given) and item.defines
    }
    names = list(names_in(*formulas).values())[::-1]
    free = [name for name in names if family(name) not in defined]
    whole = sp.Tuple(*formulas)
    found = [words for function, words in STANDARD_NAMES.items() if whole.has(function)]
    for matrix in (name for name in names if name.is_Matrix):
        found.append(f"${latex(matrix)}$ is ${latex(matrix.rows)} \\times {latex(matrix.cols)}$")
    for index in sp.ordered(index for index in free_indices(*formulas) if isinstance(index, sp.Idx)):
        found.append(f"${latex(index)}$ runs from ${latex(index.lower)}$ to ${latex(index.upper)}$")
    capitals = [
        n for n in free if not (n.is_Matrix or n.is_integer or n.is_Function) and is_capital(latex(n))
    ]
    random = {latex(name) for name in reading.random}
    functions = [n for n in free if isinstance(n, AppliedUndef) and not latex(n).endswith(r"(\omega)")]
    for texts, one, several in (
        ([latex(name) for name in capitals], "is a number", "are numbers"),
        ([latex(name) for name in functions], "is any function", "are any functions"),
        (reading.factors, "multiplies the bracket after it", "multiply the brackets after them"),
        (sorted(random), "is random", "are jointly random"),
    ):
        if texts:
            found.append(f"{_listed(texts)} {several if len(set(texts)) > 1 else one}")
    sentences = [f"As read, {'; '.join(found)}."] if found else []
    return (*sentences, *([f"Taken as given: {_listed(map(latex, conditions))}."] if conditions else []))
