"""A box for Jupyter, made of ipywidgets."""

from functools import partial
from importlib.resources import files
from typing import Any

import ipywidgets as widgets

from ..prose import math_html
from ..symbolic.questions import Question
from .replies import notice, preview, verdict
from .wording import folded_answer, question_help, scratchpad_help

STYLE = f"<style>{files(__package__).joinpath('boxes.css').read_text('utf-8')}</style>"


def question_widget(question: Question, explanation: str) -> widgets.VBox:
    field = widgets.Textarea(rows=6) if question.lines else widgets.Text()
    label = [] if question.lines else [html(math_html(r"\displaystyle " + question.label()), "prml-unknown")]
    read_as = html("", "prml-preview")
    button, status = marker(question, field)
    field.observe(lambda change: setattr(read_as, "value", preview(question, change.new)), "value")
    status.observe(lambda _: setattr(read_as, "value", ""), "value")  # the verdict shows what was read
    parts = [
        html(STYLE + question.statement_html(), "prml-statement"),
        widgets.HBox([*label, field, button]).add_class("prml-entry"),
        html(question_help(question), "prml-help"),
        read_as,
        status,
        html(folded_answer(question, explanation), "prml-folded"),
    ]
    return widgets.VBox(parts).add_class("prml-box")


def scratchpad_widget(text: str, examples: dict[str, str]) -> widgets.VBox:
    field = widgets.Textarea(text, rows=8)
    button, status = marker(None, field)
    back = widgets.Button(description="Back to your text", disabled=True)
    aside: list[str] = []  # the reader's own texts that were replaced

    def load(new: str, _: widgets.Button) -> None:
        if field.value.strip() and field.value not in (text, *examples.values(), *aside):
            aside.append(field.value)
        field.value, status.value, back.disabled = new, "", not aside

    back.on_click(lambda clicked: load(aside.pop(0), clicked))
    choices = [widgets.Button(description=name) for name in examples]
    for choice, example in zip(choices, examples.values(), strict=True):
        choice.on_click(partial(load, example))
    parts = [
        widgets.HBox([*choices, back] if choices else []).add_class("prml-examples"),
        widgets.HBox([field, button]).add_class("prml-entry"),
        html(STYLE + scratchpad_help(), "prml-help"),
        status,
    ]
    return widgets.VBox(parts).add_class("prml-box")


def marker(question: Question | None, field: Any) -> tuple[widgets.Button, widgets.HTMLMath]:
    """Return a button that marks the text of ``field``, and the place where the verdict appears."""
    button = widgets.Button(description="Check").add_class("prml-check")
    status = html("", "prml-reply")

    def check(_: widgets.Button) -> None:
        status.value = notice("Checking…")
        try:
            status.value = verdict(question, field.value).html
        except KeyboardInterrupt:
            status.value = notice("Stopped, with no verdict.")
        except Exception as error:  # Jupyter would hide it in the log
            status.value = notice(f"The checker broke down on this text, so there is no verdict. ({error!r})")

    def on_enter(_: Any, message: dict[str, str], buffers: Any) -> None:
        if message.get("event") == "submit" and isinstance(field, widgets.Text):
            button.click()

    button.on_click(check)
    field.on_msg(on_enter)
    field.observe(lambda _: status.add_class("prml-stale"), "value")
    status.observe(lambda _: status.remove_class("prml-stale"), "value")
    return button, status


def html(content: str, css_class: str) -> widgets.HTMLMath:
    return widgets.HTMLMath(content).add_class(css_class)
