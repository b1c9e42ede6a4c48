"""A box for the static site: a plain form, which ``site/answering/boxes.js`` brings to life."""

from html import escape

from ..prose import math_html
from ..symbolic.questions import Question
from .wording import folded_answer, question_help, scratchpad_help

# A phone must not correct the algebra.
FIELD = 'class="prml-field" autocapitalize="off" autocomplete="off" autocorrect="off" spellcheck="false"'
BUTTONS = (
    '<button type="submit" class="prml-check" disabled>Check</button>'
    '<button type="button" class="prml-stop" hidden>Stop</button>'
)
VERDICT = (
    '<label class="prml-loading" hidden>Loading the checker <progress></progress></label>'
    '<div class="prml-reply"></div><div class="prml-spoken" role="status"></div>'
    '<noscript><p class="prml-notice">Marking needs JavaScript.</p></noscript>'
)


def question_form(question: Question, explanation: str) -> str:
    key = escape(question.key)
    field = f'{FIELD} aria-label="Your answer" aria-describedby="{key}-description"'
    if question.lines:
        entry = f'<textarea {field} rows="4"></textarea>'
    else:
        label = math_html(r"\displaystyle " + question.label())
        entry = f'<span class="prml-unknown">{label}</span><input type="text" {field}>'
    return (
        f'<form class="prml-box" data-key="{key}" data-question="{escape(question.to_json())}">'
        '<span class="prml-solved" hidden>✓ Solved</span>'
        f'<div class="prml-statement">{question.statement_html()}</div>'
        f'<div class="prml-entry">{entry}{BUTTONS}</div>'
        f'<div class="prml-help">{question_help(question)}</div>'
        f'<pre class="prml-description" id="{key}-description" hidden></pre>'  # boxes.js fills it
        f'<div class="prml-preview"></div>{VERDICT}{folded_answer(question, explanation)}</form>'
    )


def scratchpad_form(key: str, text: str, examples: dict[str, str]) -> str:
    key = escape(key)
    choices = "".join(
        f'<button type="button" data-example="{escape(example)}" disabled>{escape(name)}</button>'
        for name, example in examples.items()
    )
    if choices:
        choices = f'<div class="prml-examples" role="group" aria-label="Examples">Load {choices}</div>'
    return (
        f'<form class="prml-box" data-key="{key}">{choices}<div class="prml-entry">'
        f'<textarea {FIELD} aria-label="Your derivation" aria-describedby="{key}-help" rows="4">'
        f"{escape(text)}</textarea>{BUTTONS}"
        '<button type="button" class="prml-restore" hidden>Back to your text</button>'
        '<button type="button" class="prml-share" disabled>Copy a link</button>'
        '<span class="prml-shared" aria-live="polite"></span></div>'
        f'<div class="prml-help" id="{key}-help">{scratchpad_help()}</div>{VERDICT}</form>'
    )
