"""The text around a field, which is the same on the site and in Jupyter."""

from html import escape

from ..prose import as_html
from ..symbolic.questions import Question

SPELLING = (
    "Plain text or LaTeX: <code>a_k^2/2</code>, <code>ln(1 + x)</code>, <code>sum_n x_n</code>, "
    r"<code>\frac{1}{\beta}</code>."
)
LINES = "Give each step a line that starts with its relation, such as <code>=</code> or <code>&lt;=</code>."
HYPOTHESES = "State a hypothesis as <code>given x &gt; 0</code>, or define <code>given y := ln x</code>."


def question_help(question: Question) -> str:
    return f'{question.names_html()} <span class="prml-spelling">{SPELLING}</span>'


def scratchpad_help() -> str:
    return f'<span class="prml-spelling">{SPELLING} {LINES} {HYPOTHESES}</span>'


def folded_answer(question: Question, explanation: str) -> str:
    paragraphs = "".join(
        f"<p>{as_html(paragraph)}</p>" for paragraph in explanation.split("\n\n") if paragraph
    )
    model = f'<div class="prml-model">{question.answer_html()}</div>'
    typed = f'<p class="prml-typed">One way to type it: <code>{escape(question.answer)}</code></p>'
    return f"<details><summary>Answer</summary>{model}{paragraphs}{typed}</details>"
