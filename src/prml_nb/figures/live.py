"""A figure for Jupyter: ipywidgets that draw each frame when it is asked for."""

from copy import copy
from functools import cache
from html import escape
from typing import Any

import ipywidgets as widgets

from ..prose import as_html
from .ahead import DrawAhead
from .controls import Choice, Control, Player
from .frames import Frames
from .present import Present
from .text import as_plain


def figure_widget(frames: Frames, caption: str, alt: str, stylesheet: str) -> widgets.VBox:
    """Return the picture, its controls and its caption. An error in the default frame is raised."""
    _tie_to_the_present(frames)
    frame_at = cache(frames.__getitem__)
    picture = widgets.HTML(frames.html(frame_at(frames.start), alt))
    inputs, rows = zip(*map(_control_row, frames.controls.values()), strict=True)

    ahead = DrawAhead(frame_at, frames.shape)

    def redraw(change: Any) -> None:
        index = [widget.index for widget in inputs]
        try:
            picture.value = frames.html(frame_at(tuple(index)), alt)
        except RuntimeError as error:  # Jupyter would hide it in the log, and leave a stale picture
            picture.value = f'<pre class="prml-error" role="alert">{escape(str(error))}</pre>'
        ahead.start(index, moved=inputs.index(change.owner), step=change.new - change.old)

    for widget in inputs:
        widget.observe(redraw, "index")
    text = widgets.HTMLMath(stylesheet + as_html(caption)).add_class("prml-caption")
    return widgets.VBox([picture, *rows, text]).add_class("prml-figure")


def _tie_to_the_present(frames: Frames) -> None:
    present = Present(frames.draw)
    frames.draw = present.tie(frames.draw)
    frames.controls = {name: copy(control) for name, control in frames.controls.items()}
    for control in frames.controls.values():
        control.values = present.tie(control.values)  # an option may stand for a function


def _control_row(control: Control) -> tuple[widgets.Widget, widgets.HBox]:
    options = [(as_plain(name), i) for i, name in enumerate(control.names)]
    kind = widgets.RadioButtons if isinstance(control, Choice) else widgets.SelectionSlider
    selector = kind(options=options, index=control.start)
    row = [widgets.HTMLMath(as_html(control.label)).add_class("prml-label"), selector]
    if isinstance(control, Player):
        play = widgets.Play(control.start, max=len(options) - 1, interval=control.interval, show_repeat=False)
        widgets.jslink((selector, "index"), (play, "value"))
        row[1:1] = [_step_button(selector, -1), play, _step_button(selector, 1)]
    return selector, widgets.HBox(row).add_class("prml-row")


def _step_button(slider: widgets.SelectionSlider, step: int) -> widgets.Button:
    def move(_: Any) -> None:
        slider.index = min(max(slider.index + step, 0), len(slider.options) - 1)

    name = "forward" if step > 0 else "backward"
    button = widgets.Button(icon=f"step-{name}", tooltip=f"Step {name}")
    button.on_click(move)
    return button
