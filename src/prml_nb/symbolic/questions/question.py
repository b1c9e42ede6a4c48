"""A question whose answer a reader types."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, asdict, dataclass, field
from functools import cached_property, lru_cache

from ...prose import as_html, math_html
from ..display.printing import latex
from ..marking import as_latex, hypothesis_latex, refuse_lone_formulas
from ..reading import Unreadable
from .derivations import mark_derivation
from .feedback import Feedback, NotAnAnswer
from .posed import Posed, holds
from .values import equations, mark_values, values_of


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

    @staticmethod
    @lru_cache(32)  # a page sends its question with every answer, and it need be read only once
    def from_json(text: str) -> "Question":
        return Question(**json.loads(text))

    @cached_property
    def _posed(self) -> Posed:
        lines = [line.strip().removeprefix("given ") for line in str(self.given).splitlines()]
        given = "\n".join(f"given {line}" for line in lines if line)
        return Posed((given, str(self.step), self.unknown, str(self.names)))

    def label(self) -> str:
        """Return the LaTeX that stands before the field for the answer."""
        return r",\ ".join(map(latex, self._posed.unknowns)) + " =" if self.unknown else ""

    def statement_html(self) -> str:
        """Return the prompt, and under it the hypotheses and the steps as they will be checked."""
        given = [hypothesis_latex(hypothesis) for hypothesis in self._posed.given]
        steps = [as_latex([chain]) for chain in self._posed.chains]
        sentences = [f"Given {', '.join(map(_displayed, given))}."] if given else []
        for number, step in enumerate(steps):
            words = "Show that" if self.lines else "And this:" if number else "Make this true:"
            sentences.append(f"{words} {_displayed(step)}.")
        parts = [f'<p class="prml-task">{sentence}</p>' for sentence in sentences]
        return f'<p class="prml-prompt">{as_html(self.prompt)}</p>{"".join(parts)}'

    def names_html(self) -> str:
        """Return a sentence that says what an answer may use."""
        if self.lines:
            return f"Write at least {self.lines} steps, and start each new line with its relation, such as =."
        names = [math_html(latex(name)) for name in self._posed.names]
        if names:
            return f"You may use {', '.join(names)}."
        return "Answer with numbers alone."

    def answer_html(self) -> str:
        """Return the model answer, typeset."""
        model = self._posed.foreseen(self.answer)
        return _displayed(as_latex(model.items) if self.lines else equations(model, values_of(model)))

    def read(self, text: str) -> str:
        """Return the LaTeX of what is read in an answer, unmarked. Raise ValueError if it is unreadable."""
        return as_latex(self._posed.answered(text).items)

    def mark(self, text: str) -> Feedback:
        """Mark an answer. Whatever the text is, this returns feedback and does not raise."""
        posed, was_read = self._posed, ""  # a fault in the question itself raises here
        try:
            answer = posed.answered(text)
            if not answer.items:
                return Feedback("unreadable", "Type an answer first.")
            was_read = "" if self.lines else as_latex(answer.items)
            if answer.changes_the_question:
                raise NotAnAnswer("This uses a name in another way than the question does.")
            if self.lines:
                return mark_derivation(answer, self.lines, self.slips)
            return mark_values(answer, self.answer, self.slips)
        except NotAnAnswer as reason:
            return Feedback(reason.status, str(reason), was_read)
        except Unreadable as error:
            return Feedback.of_error(error, text)

    def verify(self, *, slips: bool = True) -> None:
        """Raise ValueError unless the model answer is right, and each slip is wrong and gets its sentence."""
        try:
            fault = next(self._faults(self.slips if slips else {}), "")
        except (Unreadable, NotAnAnswer) as error:
            fault = str(error)
        if fault:
            raise ValueError(f"question {self.key!r}: {fault}")

    def _faults(self, slips: Mapping[str, str]) -> Iterator[str]:
        posed = self._posed
        if self.step:
            refuse_lone_formulas(posed.chains, str(self.step))
        if not posed.is_in_order or (self.lines and len(posed.steps) != 1):
            yield "hypotheses belong in given and steps in step, and a derivation has one step to show"
        if self.unknown and self.step and all(holds(posed.judge().decide(step)) for step in posed.steps):
            yield "the step holds whatever the unknown is"
        model = self.mark(self.answer)
        if model.status != "right":
            yield f"the answer {self.answer!r} is {model.status}: {model.message}"
        for slip, sentence in slips.items():
            feedback = self.mark(slip)
            if (feedback.status, feedback.message) != ("wrong", sentence):
                yield f"the slip {slip!r} is {feedback.status}, and is told: {feedback.message}"


def _displayed(tex: str) -> str:
    return math_html(rf"\displaystyle {tex}")
