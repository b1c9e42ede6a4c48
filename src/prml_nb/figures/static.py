"""A figure for the static site: every frame, compressed, behind native controls (see assets/figures.js)."""

import base64
import json
import zlib
from html import escape

import numpy as np

from ..prose import as_html
from .controls import Choice, Control, Player
from .frames import Frames
from .text import as_speech

MAX_BYTES = 600_000  # of frames in one figure, as they stand in the page


def figure_html(frames: Frames, caption: str, alt: str) -> str:
    """Return a `<figure>` that shows the default frame, with or without JavaScript."""
    default = frames[frames.start]
    data = controls = ""
    if frames.controls:
        data = f' data-frames="{_pack(frames)}"'
        rows = "".join(_control_html(name, control) for name, control in frames.controls.items())
        controls = f'<form class="prml-controls" autocomplete="off" inert>{rows}</form>'
    return (
        f'<figure class="prml-figure"{data}>'
        f'<div class="prml-stage">{frames.html(default, alt)}{controls}</div>'
        f"<figcaption>{as_html(caption)}</figcaption></figure>"
    )


def _pack(frames: Frames) -> str:
    """Return a line of JSON for each frame. A string that appeared before is replaced by its number."""
    numbers: dict[str, int] = {}

    def once(part: str) -> str | int:
        if part in numbers:
            return numbers[part]
        numbers[part] = len(numbers)
        return part

    compressor, packed = zlib.compressobj(), b""
    for done, index in enumerate(np.ndindex(frames.shape), start=1):
        panels, readout = frames[index]
        line = json.dumps([[once(part) for part in parts] for parts in (*panels, readout)], separators=",:")  # type: ignore[arg-type]
        packed += compressor.compress(f"{line}\n".encode())
        if done == np.prod(frames.shape):
            packed += compressor.flush()
        if len(packed) * 4 / 3 > MAX_BYTES:
            raise ValueError(
                f"the figure passed the limit of {MAX_BYTES // 1000} kB after {done} of its "
                f"{np.prod(frames.shape)} frames: use fewer values, fewer points or a coarser image"
            )
    return base64.b64encode(packed).decode()


def _control_html(name: str, control: Control) -> str:
    label, speech = f'<span class="prml-label">{as_html(control.label)}</span>', as_speech(control.label)
    name = f"prml-{escape(name)}"  # the theme takes any input named "q" for its search box
    if isinstance(control, Choice):
        options = "".join(
            f'<label><input type="radio" name="{name}" value="{i}" aria-label="{as_speech(option)}"'
            f"{' checked' * (i == control.start)}><span>{as_html(option)}</span></label>"
            for i, option in enumerate(control.names)
        )
        return (
            f'<div class="prml-control" role="radiogroup" aria-label="{speech}">{label}'
            f'<div class="prml-options">{options}</div></div>'
        )
    buttons = ""
    if isinstance(control, Player):
        buttons = (
            '<button type="button" data-step="-1" aria-label="Step back"></button>'
            f'<button type="button" data-interval="{control.interval}" aria-label="Play"></button>'
            '<button type="button" data-step="1" aria-label="Step forward"></button>'
        )
    shown, width = escape(control.names[control.start]), max(map(len, control.names))
    return (
        f'<div class="prml-control">{label}<div class="prml-track">{buttons}'
        f'<input type="range" name="{name}" min="0" max="{len(control.names) - 1}" '
        f'value="{control.start}" aria-label="{speech}" aria-valuetext="{shown}" '
        f'data-names="{escape(json.dumps(control.names))}"></div>'
        f'<span class="prml-value" style="min-width:{width}ch">{shown}</span></div>'
    )
