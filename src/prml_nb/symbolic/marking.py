"""``mark``: read a typed derivation, judge each step, and show what was read."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

import sympy as sp
from sympy.core.function import AppliedUndef

from ..prose import as_html
from .display.grounds import SYMBOLS
from .display.printing import latex
from .language.claims import Claim
from .language.records import Statement
from .reading import Chain, Given, Place, Reading, Step, Unreadable, read
from .reading.contents import family, names_in
from .reading.names import is_capital
from .steps import Derivation, Line, check, define, show
from .verdicts import Verdict

Item = Given | Chain


@dataclass(frozen=True, repr=False)
class Marked:
    """A typed derivation with its verdicts. It displays itself.

    Attributes
    ----------
    notes
        What was inferred in reading it, as sentences with ``$mathematics$``.
    """

    notes: tuple[str, ...]
    _rows: Derivation = field(repr=False)

    @property
    def verdicts(self) -> list[Verdict]:
        """The verdict on each step, in order."""
        return self._rows.verdicts

    @property
    def statuses(self) -> list[str]:
        """The status of each step, in order."""
        return self._rows.statuses

    def __repr__(self) -> str:
        return "\n".join([*map(repr, self.verdicts), *self.notes])

    def _repr_html_(self) -> str:
        notes = f'<p class="prml-read">{as_html(" ".join(self.notes))}</p>' if self.notes else ""
        return self._rows._repr_html_() + notes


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
    refuse_lone_formulas(reading.texts[0], text)
    return Judge(reading).mark(reading.texts[0])


def preview(text: str) -> str:
    """Return the LaTeX of what is read in a typed derivation, without checking it."""
    return as_latex(read(text).texts[0])


def refuse_lone_formulas(items: Iterable[Item], text: str) -> None:
    """Raise unless there is a step, and every formula belongs to one."""
    chains = [item for item in items if isinstance(item, Chain)]
    lone = [chain.place for chain in chains if not chain.steps]
    if lone or not chains:
        advice = "there is no step to check here; write one such as (a + b)^2 = a^2 + 2ab + b^2"
        raise Unreadable(lone[0] if lone else Place(text, len(text)), advice)


class Judge:
    """Passes steps to the checker, with the hypotheses so far.

    A step is given the conditions that it takes for granted, such as a > 0 for ln a, unless ``granted`` says
    which ones every step has.
    """

    def __init__(
        self, reading: Reading, given: Iterable[Given] = (), granted: Sequence[sp.Basic] | None = None
    ) -> None:
        self.reading, self.granted = reading, granted
        self.given: list[Given] = []
        self.premises: list[object] = [define(f.lhs, f.rhs) for f in reading.standard]
        self.premises += reading.implied
        for hypothesis in given:
            self.take(hypothesis)

    def take(self, given: Given) -> Statement:
        formula = given.formula
        with _blamed_on(given):
            statement = define(formula.lhs, formula.rhs) if given.defines else Statement(formula, "given")
        self.given.append(given)
        self.premises.append(statement)
        return statement

    def conditions(self, step: Step) -> Sequence[sp.Basic]:
        if self.granted is not None:
            return self.granted
        return self.reading.conditions([step.lhs, step.rhs], self.given)

    def decide(self, step: Step, *also: sp.Basic) -> Verdict:
        given = [self.premises, list(also), list(self.conditions(step))]
        try:
            return check(step.lhs, step.rhs, given, relation=step.relation, wrt=step.wrt)
        except (ValueError, TypeError, AttributeError) as error:
            raise Unreadable(step.place, f"this step cannot be checked: {error}") from error

    def mark(self, items: Sequence[Item]) -> Marked:
        lines: list[Line] = []
        conditions: list[sp.Basic] = []
        for item in items:
            if isinstance(item, Given):
                lines += show(self.take(item)).lines
                with _blamed_on(item):
                    Claim(0, "==", 0, self.premises)  # refuses it here, and not at some later step
                continue
            for position, step in enumerate(item.steps):
                lines.append(Line(self.decide(step, *item.provisos), continues=position > 0))
                conditions += [*item.provisos, *self.conditions(step)]
        conditions += [h for h in self.reading.implied if not isinstance(h, sp.Contains)]
        inferred = _inferred(self.reading, items, self.given)
        notes = [f"As read, {'; '.join(inferred)}."] if inferred else []
        notes += [f"Taken as given: {_listed(map(latex, conditions))}."] if conditions else []
        return Marked(tuple(notes), Derivation(lines))


@contextmanager
def _blamed_on(given: Given) -> Iterator[None]:
    try:
        yield
    except (ValueError, TypeError) as error:
        advice = (
            "a definition gives a new name in terms of others; an index on its right is summed, or is on its "
            "left too"
        )
        raise Unreadable(given.place, advice if given.defines else "this cannot be a hypothesis") from error


def _listed(formulas: Iterable[str]) -> str:
    *others, last = (f"${formula}$" for formula in dict.fromkeys(formulas))
    return f"{', '.join(others)} and {last}" if others else last


def _inferred(reading: Reading, items: Sequence[Item], given: list[Given]) -> list[str]:
    """Say what was inferred and cannot be seen in the formulas, so that a misreading shows."""
    formulas = [f for item in items for f in (item.formulas if isinstance(item, Chain) else [item.formula])]
    equations = [each for each in given if isinstance(each.formula, sp.Eq)]
    defined = {family(e.formula.lhs) for e in equations if e.defines or e.formula.lhs.is_symbol}
    defined |= {family(flag.args[0]) for flag in reading.implied if isinstance(flag, sp.Contains)}
    names = list(names_in(*formulas).values())
    by_shape: dict[str, list[str]] = {}
    for matrix in (name for name in names if name.is_Matrix):
        by_shape.setdefault(r"${} \times {}$".format(*map(latex, matrix.shape)), []).append(latex(matrix))
    free = [name for name in names if family(name) not in defined and not name.is_Matrix]
    functions = [latex(name) for name in free if isinstance(name, AppliedUndef)]
    numbers = [latex(name) for name in free if not isinstance(name, AppliedUndef) and not name.is_integer]
    has_sums = sp.Tuple(*formulas).has(sp.Sum)  # sum_i runs to I, though 1/N may stand before it
    unlimited = [number for number in numbers if has_sums and number in ("N", "M", "K")]
    facts = [
        *((texts, f"is {shape}", f"are {shape}") for shape, texts in by_shape.items()),
        ([n for n in numbers if is_capital(n) and n not in unlimited], "is a number", "are numbers"),
        (unlimited, "is not the limit of any sum", "are not the limits of any sums"),
        ([f for f in functions if not f.endswith(r"(\omega)")], "is any function", "are any functions"),
        (list(reading.factors), "multiplies the bracket after it", "multiply the brackets after them"),
        (list(map(latex, reading.random)), "is random", "are jointly random"),
    ]
    return [f"{_listed(texts)} {several if texts[1:] else one}" for texts, one, several in facts if texts]


def as_latex(items: Iterable[Item]) -> str:
    """Return the LaTeX of hypotheses and chains, with a line for each hypothesis and each step."""
    rows = []
    for item in items:
        if isinstance(item, Given):
            rows.append(rf"\text{{given }} {hypothesis_latex(item)}")
            continue
        steps = [
            f"{SYMBOLS[step.relation]} {latex(step.rhs)}" + r" + \text{const}" * (step.relation == "+const")
            for step in item.steps
        ]
        rows += [" ".join([latex(item.start), *steps[:1]]), *(rf"\quad {step}" for step in steps[1:])]
        rows[-1] += "".join(rf"\ \text{{ if }} {latex(proviso)}" for proviso in item.provisos)
    return r"\begin{aligned}&" + r" \\ &".join(rows) + r"\end{aligned}" if rows[1:] else "".join(rows)


def hypothesis_latex(given: Given) -> str:
    formula = given.formula
    return f"{latex(formula.lhs)} := {latex(formula.rhs)}" if given.defines else latex(formula)
