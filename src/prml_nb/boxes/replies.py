"""What a box says to the reader's text. The widgets call this, and so does the site's worker, in Pyodide."""

import json
from collections import Counter
from html import escape
from typing import NamedTuple

from ..prose import math_html
from ..symbolic.marking import mark
from ..symbolic.questions import Question


class Reply(NamedTuple):
    status: str  # right, wrong, undecided or unreadable
    html: str


def verdict(question: Question | None, text: str) -> Reply:
    """Mark an answer. With no question, mark each step of a derivation, as the scratchpad does."""
    if not text.strip():
        return Reply("unreadable", notice("Type something first."))
    if question:
        feedback = question.mark(text)
        return Reply(feedback.status, feedback._repr_html_())
    try:
        marked = mark(text)
    except ValueError as error:
        return Reply("unreadable", notice(str(error)))
    counts = Counter(marked.statuses)
    status = "wrong" if counts["refuted"] else "right" if set(counts) == {"proved"} else "undecided"
    tally = ", ".join(f"{count} {name}" for name, count in counts.items()) or "none to check"
    return Reply(status, f'<p class="prml-tally">Steps: {tally}.</p>{marked._repr_html_()}')


def preview(question: Question, text: str) -> str:
    """Return the text as it is read, typeset, or nothing: half an answer is no cause for a complaint."""
    try:
        return "Read as " + math_html(r"\displaystyle " + question.read(text)) if text.strip() else ""
    except ValueError:
        return ""


def notice(text: str) -> str:
    """Return a message that may quote the reader. MathJax leaves <pre> alone, in Jupyter too."""
    return f'<pre class="prml-notice">{escape(text)}</pre>'


def reply_in_json(request_json: str) -> str:
    """Answer a request from the site's ``boxes.js``."""
    request = json.loads(request_json)
    question = Question.from_json(request["question"]) if request["question"] else None
    if question and request["job"] == "read":
        return json.dumps({"html": preview(question, request["text"])})
    return json.dumps(verdict(question, request["text"])._asdict())
