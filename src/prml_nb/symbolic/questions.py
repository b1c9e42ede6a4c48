"""A question whose answer a reader types, and the marking of that answer."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, asdict, dataclass, field
from functools import cached_property
from html import escape

import sympy as sp

from ..prose import as_html, math_html
from .display.grounds import counter_example_in_words
from .display.printing import latex
from .marking import Marked, as_latex, decide, hypotheses, judge, refuse_lone_formulas
from .reading import Chain, Given, Misfit, Reading, Step, Unreadable, read
from .reading.building import plain
from .reading.contents import family, free_indices, names_in
from .reading.interim import Expectation, shape
from .verdicts import Verdict

HOLDS = ("proved", "assumed", "defined")  # the last two restate a hypothesis, which the question grants
HEADINGS = {"right": "Right", "wrong": "Not yet", "undecided": "Undecided", "unreadable": "Cannot read this"}
UNWORKED = {
    sp.Derivative: "derivative",
    sp.Integral: "integral",
    sp.Limit: "limit",
    Expectation: "expectation",
}


@dataclass(frozen=True)
class Feedback:
    """What a reader is told about an answer. It displays itself.

    Attributes
    ----------
    status
        ``"right"``, ``"wrong"``, ``"undecided"`` or ``"unreadable"``.
    message
        Why, in words with $mathematics$. It quotes nothing that was typed.
    latex
        What was read, if the answer is one formula.
    details
        HTML: a counter-example, the judged steps of a derivation, or the place that cannot be read.
    """

    status: str
    message: str
    latex: str = ""
    details: str = field(default="", repr=False)

    def _repr_html_(self) -> str:
        was_read = f'<p class="prml-read">Read as {math_html(self.latex)}</p>' if self.latex else ""
        return (
            f'<div class="prml-feedback" data-status="{self.status}"><p class="prml-verdict">'
            f"<strong>{HEADINGS[self.status]}.</strong> {as_html(self.message)}</p>"
            f"{was_read}{self.details}</div>"
        )


class NotAnAnswer(Exception):
    """The text can be read, but does not do what the question asks."""


@dataclass(frozen=True)
class _Posed:
    """A question's texts as they were read, perhaps together with an answer."""

    reading: Reading

    @property
    def given(self) -> list[Given]:
        return [item for item in self.reading.texts[0] if isinstance(item, Given)]

    def chains(self, text: int) -> list[Chain]:
        return [item for item in self.reading.texts[text] if isinstance(item, Chain)]

    @property
    def steps(self) -> list[Step]:
        return [step for chain in self.chains(1) for step in chain.steps]

    @property
    def unknowns(self) -> list[sp.Expr]:
        return [chain.start for chain in self.chains(2)]

    @property
    def names(self) -> list[sp.Expr]:
        return [chain.start for chain in self.chains(3)]

    @property
    def answer(self) -> tuple[Given | Chain, ...]:
        return self.reading.texts[4]

    @cached_property
    def granted(self) -> list[sp.Basic]:
        """What the question takes for granted. An answer adds nothing, or exp(ln x) would pass for |x|."""
        sides = [side for step in self.steps for side in (step.lhs, step.rhs)]
        provisos = [proviso for chain in self.chains(1) for proviso in chain.provisos]
        return [*provisos, *self.reading.conditions([*sides, *self.unknowns], self.given)]

    def decide(self, step: Step, *also: sp.Basic) -> Verdict:
        return decide(step, [*hypotheses(self.reading, self.given), *self.granted, *also])


@dataclass(frozen=True)
class Question:
    r"""A question, as plain data. All its mathematics is typed as for ``mark``.

    With ``unknown`` alone, the answer must equal it. With ``step`` too, setting the unknown to the answer
    must make the step true. With ``step`` and ``lines``, the answer is a derivation of the step.

    Attributes
    ----------
    key
        A name that never changes, under which a reader's answer is kept.
    prompt
        The question in words, with $mathematics$.
    answer
        The model answer.
    unknown
        What is asked for: a name, any formula, or several with commas between.
    step, given
        The steps that must hold, and the hypotheses. Each is a list, or a string with one on each line.
    names
        The names that an answer may use, with commas between. With none, it is a number.
    slips
        For each wrong answer that is foreseen, a sentence for whoever gives it, in any form.
    lines
        The fewest steps that a derivation may have.

    Examples
    --------
    >>> best = Question(
    ...     "abstain", "Which coefficient makes the slope zero?",
    ...     unknown="alpha", step="d/dalpha (p e^(-alpha/2) + q e^(alpha/2)) = 0",
    ...     given="p > 0, q > 0", names="p, q", answer="ln(p/q)",
    ... )
    >>> best.mark(r"\ln p - \ln q").status, best.mark("p/q").status
    ('right', 'wrong')
    """

    key: str
    prompt: str
    _: KW_ONLY
    answer: str
    unknown: str = ""
    step: str | Sequence[str] = ""
    given: str | Sequence[str] = ()
    names: str | Sequence[str] = ""
    slips: Mapping[str, str] = field(default_factory=dict, hash=False)
    lines: int = 0

    def __post_init__(self) -> None:
        for name, joint in (("step", "\n"), ("given", "\n"), ("names", ", ")):
            value = getattr(self, name)
            object.__setattr__(self, name, value if isinstance(value, str) else joint.join(value))
        object.__setattr__(self, "slips", dict(self.slips))
        if bool(self.unknown) == bool(self.lines) or (self.lines and not self.step):
            raise ValueError(
                f"question {self.key!r} needs an unknown, or else a step and lines= to derive it"
            )

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str) -> "Question":
        return cls(**json.loads(text))

    # ---- Reading

    def _texts(self) -> tuple[str, ...]:
        lines = [line.strip() for line in str(self.given).splitlines() if line.strip()]
        given = "\n".join(line if line.startswith("given ") else f"given {line}" for line in lines)
        return given, str(self.step), self.unknown, str(self.names)

    @cached_property
    def _alone(self) -> _Posed:
        return _Posed(read(*self._texts()))

    def _with(self, text: str) -> _Posed:
        posed = _Posed(read(*self._texts(), answer=text))
        if posed.reading.texts[:4] != self._alone.reading.texts:
            raise NotAnAnswer("This uses a name in another way than the question does. Check its indices.")
        return posed

    def _values(self, posed: _Posed) -> list[sp.Expr]:
        """Return the formula for each unknown. A reader may put the unknown and an equals sign before it."""
        chains, unknowns = posed.chains(4), posed.unknowns
        if len(chains) != len(posed.answer) or any(chain.provisos for chain in chains):
            raise NotAnAnswer("Give the formula alone, without hypotheses or definitions.")
        if len(chains) != len(unknowns):
            count = "one formula" if len(unknowns) == 1 else f"{len(unknowns)} formulas, with commas between"
            raise NotAnAnswer(f"Give {count}.")
        by_name = {plain(chain.start): chain for chain in chains if chain.steps}
        if by_name.keys() == set(map(plain, unknowns)):
            chains = [by_name[plain(unknown)] for unknown in unknowns]
        for chain, unknown in zip(chains, unknowns, strict=True):
            if [step.relation for step in chain.steps] not in ([], ["=="]) or (
                chain.steps and plain(chain.start) != plain(unknown)
            ):
                raise NotAnAnswer(f"Give just the formula for ${latex(unknown)}$.")
        return [chain.formulas[-1] for chain in chains]

    def read(self, text: str) -> str:
        """Return the LaTeX of what is read in an answer, unmarked. Raise ValueError if it is unreadable."""
        return as_latex(read(*self._texts(), answer=text).texts[4])

    # ---- Showing

    def label(self) -> str:
        """Return the LaTeX that stands before the field for the answer."""
        return ",\\ ".join(map(latex, self._alone.unknowns)) + " =" if self.unknown else ""

    def statement_html(self) -> str:
        """Return the prompt, and under it the hypotheses and the steps as they will be checked."""
        posed = self._alone
        given = [as_latex([item]).removeprefix(r"\text{given } ") for item in posed.given]
        steps = [as_latex([chain]) for chain in posed.chains(1)]
        parts = [
            f'<p class="prml-task">{words} {", ".join(map(_displayed, formulas))}.</p>'
            for words, formulas in (
                ("Given", given),
                ("Show that" if self.lines else "Make this true:", steps),
            )
            if formulas
        ]
        return f'<p class="prml-prompt">{as_html(self.prompt)}</p>{"".join(parts)}'

    def names_html(self) -> str:
        """Return a sentence that says what an answer may use."""
        if self.lines:
            return f"Write at least {self.lines} steps, and start each new line with its relation, such as =."
        names = [math_html(latex(name)) for name in self._alone.names]
        return f"You may use {', '.join(names)}." if names else "The answer is a number."

    def answer_html(self) -> str:
        """Return the model answer, typeset."""
        posed = self._with(self.answer)
        if self.lines:
            return _displayed(as_latex(posed.answer))
        return _displayed(self._equations(posed))

    def _equations(self, posed: _Posed) -> str:
        pairs = zip(posed.unknowns, self._values(posed), strict=True)
        return r",\quad ".join(f"{latex(unknown)} = {latex(value)}" for unknown, value in pairs)

    # ---- Marking

    def mark(self, text: str) -> Feedback:
        """Mark an answer. Whatever the text is, this returns feedback and does not raise."""
        self._alone  # noqa: B018  (a fault in the question itself must not be blamed on the reader)
        shown = ""
        try:
            posed = self._with(text)
            if not posed.answer:
                return Feedback("unreadable", "Type an answer first.")
            shown = "" if self.lines else as_latex(posed.answer)
            return self._mark_derivation(posed) if self.lines else self._mark_values(posed, text)
        except NotAnAnswer as reason:
            return Feedback("wrong", str(reason), shown)
        except Unreadable as error:
            return _unreadable(error, text)

    def _mark_values(self, posed: _Posed, text: str) -> Feedback:
        values = self._values(posed)
        self._refuse_non_answers(posed, values)
        verdicts = self._verdicts(posed, values)
        shown = self._equations(posed)
        if all(verdict.status in HOLDS for verdict in verdicts):
            return Feedback("right", "The checker proved it.", shown)
        slip = next((sentence for slip, sentence in self.slips.items() if self._same(text, slip)), "")
        for verdict in verdicts:
            if verdict.counter_example:
                words = counter_example_in_words(verdict.counter_example)
                example = f'<p class="prml-example">{as_html(words)}</p>'
                return Feedback("wrong", slip or "Here is a case in which it fails.", shown, example)
        if slip:
            return Feedback("wrong", slip, shown)
        note = next(verdict.note for verdict in verdicts if verdict.status not in HOLDS)
        return Feedback("undecided", f"The checker cannot tell: {note}. Try a simpler form.", shown)

    def _verdicts(self, posed: _Posed, values: list[sp.Expr]) -> list[Verdict]:
        pairs = list(zip(posed.unknowns, values, strict=True))
        for unknown, value in pairs:
            if (shape(unknown) or (1, 1)) != (shape(value) or (1, 1)) and value != 0:
                raise NotAnAnswer(
                    f"${latex(unknown)}$ is {_described(unknown)}, but this is {_described(value)}."
                )
        if not self.step:
            return [posed.decide(Step(a, "==", b, (), posed.answer[0].place)) for a, b in pairs]
        settings = [sp.Eq(unknown, value, evaluate=False) for unknown, value in pairs]
        return [posed.decide(step, *settings) for step in posed.steps]

    def _same(self, text: str, slip: str) -> bool:
        """Say whether an answer is a slip in another form."""
        try:
            posed = self._with(text)
            pairs = zip(self._values(posed), self._values(self._with(slip)), strict=True)
            return all(
                posed.decide(Step(a, "==", b, (), posed.answer[0].place)).status in HOLDS for a, b in pairs
            )
        except (NotAnAnswer, Unreadable):
            return False

    def _refuse_non_answers(self, posed: _Posed, values: list[sp.Expr]) -> None:
        allowed, asked = names_in(*posed.names), names_in(*posed.unknowns)
        for name, use in reversed(names_in(*values).items()):
            if name not in allowed:
                what = (
                    "is what you are asked about"
                    if name in asked
                    else "is not among the names that you may use"
                )
                raise NotAnAnswer(f"${latex(use)}$ {what}. Write the answer without it.")
        models = self._values(self._with(self.answer))
        for unknown, value, model in zip(posed.unknowns, values, models, strict=True):
            # t = t_n would say that all the t_n are equal, and many steps would then hold.
            for index in sp.ordered(free_indices(value) - free_indices(unknown)):
                raise NotAnAnswer(f"The index ${latex(index)}$ is left over. Is a sum missing?")
            for operator, word in UNWORKED.items():
                if value.has(operator) and not model.has(operator):
                    raise NotAnAnswer(f"Work out the {word}: the answer needs none.")
            if plain(value).has(sp.nan, sp.zoo):
                raise NotAnAnswer("This divides by zero, or is undefined in another way.")
            if not self.step and _is_a_copy(value, unknown, model, posed.given):
                raise NotAnAnswer("This is the question again, or no simpler. Work it out.")

    def _mark_derivation(self, posed: _Posed) -> Feedback:
        (goal,), chains = posed.steps, posed.chains(4)
        refuse_lone_formulas(chains, posed.answer[0].place.text)
        theirs = names_in(goal.lhs, goal.rhs, *(given.formula for given in posed.given))
        for item in posed.answer:
            if (
                item.provisos
                if isinstance(item, Chain)
                else not item.defines or family(item.formula.lhs) in theirs
            ):
                raise NotAnAnswer("You may define new names with :=, but not add hypotheses.")
        marked = judge(posed.reading, posed.answer, posed.given, posed.granted)
        try:
            status, message = self._judge_derivation(marked, chains, goal)
        except NotAnAnswer as reason:
            status, message = "wrong", str(reason)
        if status != "right":
            message = next(
                (words for slip, words in self.slips.items() if self._shares_slip(posed, marked, slip)),
                message,
            )
        return Feedback(status, message, details=marked._repr_html_())

    def _judge_derivation(self, marked: Marked, chains: list[Chain], goal: Step) -> tuple[str, str]:
        if "refuted" in marked.statuses:
            return "wrong", f"Step {marked.statuses.index('refuted') + 1} is false."
        steps = _main_steps(chains)
        ends = _form(steps[0].lhs), _form(steps[-1].rhs)
        backwards = ends == (_form(goal.rhs), _form(goal.lhs))
        if ends != (_form(goal.lhs), _form(goal.rhs)) and not backwards:
            raise NotAnAnswer(f"Start from ${latex(goal.lhs)}$, and end at ${latex(goal.rhs)}$.")
        if not _shows([step.relation for step in steps], goal.relation, backwards):
            raise NotAnAnswer("The relations of these steps do not add up to the one that is asked for.")
        if len({_form(step.rhs) for step in steps} - {ends[0]}) < self.lines:
            raise NotAnAnswer(
                f"Show your working: at least {self.lines} steps, each of which changes something."
            )
        for number, status in enumerate(marked.statuses, 1):
            if status not in HOLDS:
                return "undecided", f"The checker cannot tell whether step {number} holds. Try smaller steps."
        return "right", "Every step is proved."

    def _shares_slip(self, posed: _Posed, marked: Marked, slip: str) -> bool:
        """Say whether the first false line equals that of a foreseen slip."""
        try:
            foreseen = self._with(slip)
            theirs = judge(foreseen.reading, foreseen.answer, foreseen.given, foreseen.granted)
            pairs = zip(marked.false_steps[:1], theirs.false_steps, strict=False)
            return any(posed.decide(Step(a.rhs, "==", b.rhs, (), a.place)).status in HOLDS for a, b in pairs)
        except (NotAnAnswer, Unreadable):
            return False

    def verify(self) -> None:
        """Raise ValueError unless the model answer is right, and each slip is wrong and gets its sentence."""
        posed = self._alone
        if len(posed.given) != len(posed.reading.texts[0]) or (self.lines and len(posed.steps) != 1):
            raise ValueError(
                f"question {self.key!r}: given holds only hypotheses, and a derivation has one step"
            )
        if self.step:
            refuse_lone_formulas(posed.chains(1), str(self.step))
        if self.unknown and self.step and all(posed.decide(step).status in HOLDS for step in posed.steps):
            raise ValueError(f"question {self.key!r}: the step holds whatever the unknown is")
        for text, sentence in {self.answer: "", **self.slips}.items():
            feedback = self.mark(text)
            if feedback.status != ("wrong" if sentence else "right") or feedback.message != (
                sentence or feedback.message
            ):
                raise ValueError(f"question {self.key!r}: {text!r} is {feedback.status}: {feedback.message}")


def _displayed(tex: str) -> str:
    return math_html(rf"\displaystyle {tex}")


def _described(expr: sp.Expr) -> str:
    if not shape(expr):
        return "a number"
    rows, columns = map(latex, shape(expr))
    return f"a vector of ${rows}$ entries" if columns == "1" else rf"a ${rows} \times {columns}$ matrix"


def _unreadable(error: Unreadable, text: str) -> Feedback:
    advice = error.advice.replace("$", r"\$")
    place = f'<p class="prml-place">{error.place}: <code>{escape(error.place.excerpt())}</code></p>'
    status = "wrong" if isinstance(error, Misfit) else "unreadable"
    return Feedback(status, f"{advice[0].upper()}{advice[1:]}.", details=place * (error.place.text == text))


def _form(expr: sp.Expr) -> sp.Basic:
    """Return what is left of a formula when order, spare brackets and the letters of sums are set aside."""
    return _renamed(plain(expr), 0)


def _renamed(expr: sp.Basic, depth: int) -> sp.Basic:
    if isinstance(expr, (sp.Sum, sp.Product)):
        fresh = {v: sp.Symbol(f"#{depth + i}", integer=True) for i, v in enumerate(expr.variables)}
        body = _renamed(expr.function.xreplace(fresh), depth + len(fresh))
        return expr.func(body, *(limit.xreplace(fresh) for limit in expr.limits))
    if expr.has(sp.Sum, sp.Product):
        return expr.xreplace({part: _renamed(part, depth) for part in expr.args})
    return expr


def _size(expr: sp.Basic) -> int:
    """Count the names, numbers and operations in a formula."""
    if family(expr) is not None:
        return 1
    return 1 + sum(map(_size, expr.args[:1] if isinstance(expr, (sp.Sum, sp.Product)) else expr.args))


def _is_a_copy(value: sp.Expr, unknown: sp.Expr, model: sp.Expr, given: list[Given]) -> bool:
    """A copy holds what was asked, or its definition; or it has its names, and is as long."""
    meanings = [g.formula.rhs for g in given if g.defines and family(g.formula.lhs) == family(unknown)]
    for asked in map(_form, [unknown, *meanings]):
        ours, theirs = _form(value), _form(model)
        if ours == asked != theirs or (_size(asked) > 1 and ours.has(asked) and not theirs.has(asked)):
            return True
        as_long = _size(ours) >= _size(asked) > _size(theirs) and not asked.has(*UNWORKED)
        if as_long and names_in(asked).keys() <= names_in(ours).keys():
            return True
    return False


def _main_steps(chains: list[Chain]) -> list[Step]:
    """Return the last chain, with those before it that it carries on. Earlier ones are side calculations."""
    steps = list(chains[-1].steps)
    for chain in reversed(chains[:-1]):
        if _form(chain.formulas[-1]) == _form(steps[0].lhs):
            steps[:0] = chain.steps
    return steps


def _shows(relations: list[str], wanted: str, backwards: bool) -> bool:
    """Say whether a chain with these relations shows the wanted one between its ends."""
    wanted = wanted.translate(str.maketrans("<>", "><")) if backwards else wanted
    others = [relation for relation in relations if relation != "=="]
    if wanted in ("<", "<=", ">", ">="):
        one_way = all(relation.startswith(wanted[0]) for relation in others)
        return one_way and (wanted.endswith("=") or wanted in others)
    return others == ["!="] if wanted == "!=" else set(others) <= {wanted}
