"""Show a box: as ipywidgets in Jupyter, and as a form while the site is being built."""

import os
import re
from collections.abc import Mapping, Sequence
from inspect import cleandoc

from IPython.display import HTML, display

from ..symbolic.marking import preview
from ..symbolic.questions import Question
from .forms import question_form, scratchpad_form


def question(
    key: str,
    prompt: str,
    *,
    answer: str,
    unknown: str = "",
    step: str | Sequence[str] = "",
    given: str | Sequence[str] = (),
    names: str = "",
    slips: Mapping[str, str] | None = None,
    lines: int = 0,
    explanation: str = "",
) -> None:
    """Show a box that marks the reader's answer. Raise unless `answer` is right.

    All mathematics is typed as for `mark`, in plain text or LaTeX. Building the page also checks the slips.

    Parameters
    ----------
    key
        The name under which a reader's answer is saved: unique on its page, and never changed.
    prompt
        The question, in words, with mathematics between dollar signs.
    answer
        The model answer, which is folded under the box.
    unknown
        What the reader must find. With no `step`, the answer must equal it.
    step
        What the answer must make true, in place of `unknown`. With no `unknown`, what must be derived.
    given
        Hypotheses and definitions, one to a line.
    names
        The names that an answer may use, between commas.
    slips
        Likely wrong answers, each with a sentence for the reader who gives it.
    lines
        For a derivation, the least number of steps.
    explanation
        Words to go with the model answer. A blank line starts a paragraph.
    """
    declared = Question(
        checked_key(key),
        prompt,
        answer=cleandoc(answer),
        unknown=unknown,
        step=step,
        given=given,
        names=names,
        slips=dict(slips or {}),
        lines=lines,
    )
    declared.verify(slips=building_the_site())  # a reader need not wait for each slip to be refuted
    if building_the_site():
        display(HTML(question_form(declared, explanation)))
    else:
        from .live import question_widget  # ipywidgets is slow to import, and the site has no use for it

        display(question_widget(declared, explanation))


def scratchpad(key: str = "scratchpad", text: str = "", *, examples: Mapping[str, str] | None = None) -> None:
    """Show a large box that marks each step of any derivation, as `mark` does.

    It starts with `text`, and has a button to load each of the named `examples`. Raises if one of these
    cannot be read. On the site, the reader's text is saved under `key`.
    """
    key, text = checked_key(key), cleandoc(text)
    examples = {name: cleandoc(example) for name, example in (examples or {}).items()}
    for derivation in filter(None, [text, *examples.values()]):
        preview(derivation)
    if building_the_site():
        display(HTML(scratchpad_form(key, text, examples)))
    else:
        from .live import scratchpad_widget

        display(scratchpad_widget(text, examples))


def building_the_site() -> bool:
    return os.environ.get("PRML_NB_STATIC") == "1"


def checked_key(key: str) -> str:
    if not re.fullmatch(r"[\w.-]+", key):
        raise ValueError(f"a box's key is a short name of letters, digits, dots and dashes, not {key!r}")
    return key
