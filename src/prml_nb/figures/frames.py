"""Run a drawing function at one setting of its controls."""

import inspect
import math
import threading
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import matplotlib
import numpy as np

from .controls import MAX_FRAMES, Control, format_value
from .internals import count_pyplot_figures
from .panel import Panel
from .style import SIZES, STYLE
from .text import as_inline_svg, as_plain, as_speech

MAX_MARGIN = 150  # pixels that labels may take beside a plotting area, both sides together
DRAWING = threading.RLock()  # a kernel may handle widgets in a thread, and matplotlib's settings are global

Draw = Callable[..., Mapping[str, Any] | None]


class Frame(NamedTuple):
    """For each panel, a string of SVG for each artist; and HTML for each number of the readout."""

    panels: list[list[str]]
    readout: list[str]


class Frames:
    """A drawing function with its controls. `frames[i, j]` is the picture at their i-th and j-th values."""

    def __init__(self, draw: Draw, controls: dict[str, Control], height: float | None = None) -> None:
        for name, control in controls.items():
            if not isinstance(control, Control):
                raise TypeError(
                    f"{name} must be a Slider, a Player or a Choice, not {type(control).__name__}"
                )
        self.shape = tuple(len(control.values) for control in controls.values())
        if math.prod(self.shape) > MAX_FRAMES:
            grid = " × ".join(f"{size} of {name}" for name, size in zip(controls, self.shape, strict=True))
            raise ValueError(f"{grid} make {math.prod(self.shape)} frames; the limit is {MAX_FRAMES}")
        parameters = inspect.signature(draw).parameters.values()
        count = sum(
            p.name not in controls and p.default is p.empty and p.kind <= p.POSITIONAL_OR_KEYWORD
            for p in parameters
        )
        if count not in SIZES:
            raise TypeError(f"the function must take 1 to {max(SIZES)} axes before its controls, not {count}")
        try:
            inspect.signature(draw).bind(*range(count), **controls)
        except TypeError as error:
            raise TypeError(
                f"the function must take its axes, then exactly {list(controls)}: {error}"
            ) from None

        self.draw, self.controls = draw, controls
        self.start = tuple(control.start for control in controls.values())
        width, usual_height, self.zoom = SIZES[count]
        with DRAWING, matplotlib.rc_context(STYLE):
            self.panels = [Panel(width, height or usual_height) for _ in range(count)]
        self.covered = np.tile([np.inf, np.inf, -np.inf, -np.inf], (count, 1))  # by all frames so far
        self.letters: dict[int, int] = {}  # the longest value so far, at each place in the readout

    def __getitem__(self, index: tuple[int, ...]) -> Frame:
        chosen = list(zip(self.controls.items(), index, strict=True))
        try:
            with DRAWING, matplotlib.rc_context(STYLE):
                return self._render({name: control.values[i] for (name, control), i in chosen})
        except Exception as error:
            where = ", ".join(
                f"{name} = {control.names[i].replace('−', '-')}" for (name, control), i in chosen
            )
            raise RuntimeError(
                f"the figure failed{where and ' at '}{where}: {type(error).__name__}: {error}"
            ) from error

    def _render(self, values: dict[str, Any]) -> Frame:
        pyplot_figures = count_pyplot_figures()
        readout = self.draw(*(panel.blank() for panel in self.panels), **values)
        if count_pyplot_figures() > pyplot_figures:
            raise ValueError("draw on the axes that are passed in; what pyplot draws would be lost")
        if not isinstance(readout, Mapping | None):
            raise TypeError(f"return a dict of numbers to show, or nothing, not {type(readout).__name__}")
        pictures = []
        for panel, covered in zip(self.panels, self.covered, strict=True):
            parts, boxes = panel.render()
            corners = np.reshape(boxes or [(0, -1, 1, 0)], (-1, 2))
            if (np.ptp(corners, axis=0) > np.add(panel.size, MAX_MARGIN)).any():
                raise ValueError("a label is far outside the axes: move it, shorten it or set clip_on=True")
            covered[:2] = np.minimum(covered[:2], corners.min(axis=0))
            covered[2:] = np.maximum(covered[2:], corners.max(axis=0))
            pictures.append(parts)
        items = []
        for place, (label, value) in enumerate((readout or {}).items()):
            text = format_value(value)
            self.letters[place] = max(self.letters.get(place, 0), len(as_plain(text)))
            items.append(f"<span>{as_inline_svg(label)}</span> <b>{as_inline_svg(text)}</b>")
        return Frame(pictures, items)

    def html(self, frame: Frame, alt: str) -> str:
        """Return a frame's panels and readout, with room for every frame drawn so far."""
        top, bottom = math.floor(self.covered[:, 1].min()) - 3, math.ceil(self.covered[:, 3].max()) + 3
        pictures = ""
        for parts, (left, _, right, _) in zip(frame.panels, self.covered, strict=True):
            width = math.ceil(right - left) + 6
            pictures += (
                f'<svg viewBox="{left - 3:.0f} {top} {width} {bottom - top}" style="--width:{width}">'
                f"{''.join(f'<g>{part}</g>' for part in parts)}</svg>"
            )
        readout = "".join(
            f'<div style="--letters:{self.letters[i]}">{item}</div>' for i, item in enumerate(frame.readout)
        )
        return (
            f'<div class="prml-panels" role="img" aria-label="{as_speech(alt)}" '
            f'style="--zoom:{self.zoom}">{pictures}</div>'
            f'<div class="prml-readout">{readout}</div>'
        )
