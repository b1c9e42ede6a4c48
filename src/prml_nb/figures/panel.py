"""One panel of a figure: blank axes for every frame, without the cost of making new ones."""

from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.transforms import ScaledTranslation

from .internals import all_titles, axis_settings, measure_text_with, snapshot
from .svg import Box, Renderer
from .text import EM, typeset


class Panel:
    """`blank()` gives axes to draw on; `render()` turns whatever is on them into SVG."""

    def __init__(self, width: float, height: float) -> None:
        self.size = width, height
        self.renderer = Renderer()
        self._drawn: dict[Any, tuple[str, list[Box]]] = {}
        self._build()

    def _build(self) -> None:
        self.figure = Figure((self.size[0] / 72, self.size[1] / 72), dpi=72, frameon=False)
        measure_text_with(self.renderer, self.figure)
        self.axes = self.figure.add_axes((0, 0, 1, 1), axes_class=_Axes)
        for axis in (self.axes.xaxis, self.axes.yaxis):
            axis.get_major_ticks(6)  # slow to make, so make them before the snapshot
            axis.get_minor_ticks(1)
            axis.draw = partial(self._draw_axis, axis)  # type: ignore[method-assign]
        self._restore = snapshot(self.figure)

    def blank(self) -> Axes:
        if len(self.figure.axes) > 1 or self.axes.child_axes:  # twins are also recorded outside the figure
            self._build()
        self._restore()
        return self.axes

    def render(self) -> tuple[list[str], list[Box]]:
        self.renderer.clear()
        self.figure.draw(self.renderer)
        return [part for part in self.renderer.parts if part], self.renderer.boxes

    def _draw_axis(self, axis: Axis, renderer: Renderer) -> None:
        """Draw an axis, the slowest part of a plot, unless one with the same settings was drawn before."""
        key = axis_settings(axis)
        if key not in self._drawn:
            scratch = Renderer()
            type(axis).draw(axis, scratch)
            self._drawn[key] = "".join(scratch.parts), scratch.boxes
        svg, boxes = self._drawn[key]
        renderer.parts += [svg, ""]
        renderer.boxes += boxes


class _Axes(Axes):
    """Axes whose legend, unless it is given a place, stands above them, where it can hide no data."""

    _legend_is_above = False

    def legend(self, *args: Any, **kwargs: Any) -> Legend:
        self._legend_is_above = not {"loc", "bbox_to_anchor"} & kwargs.keys()
        if self._legend_is_above:
            labels = kwargs.get("labels") or (args[-1] if args else self.get_legend_handles_labels()[1])
            labels = labels or [handle.get_label() for handle in kwargs.get("handles", [])]
            columns = _columns_that_fit(labels, self.bbox.width + 25)
            kwargs = {"loc": "lower left", "bbox_to_anchor": (-0.02, 1), "ncols": columns} | kwargs
        return super().legend(*args, **kwargs)

    def draw(self, renderer: Any) -> None:
        titles = all_titles(self)
        legend = self.get_legend()
        if legend and self._legend_is_above and any(title.get_text() for title in titles):
            lift = ScaledTranslation(
                0, legend.get_window_extent(renderer).height / 72, self.figure.dpi_scale_trans
            )
            for title in titles:
                title.set_transform(title.get_transform() + lift)
        super().draw(renderer)


def _columns_that_fit(labels: Any, room: float) -> int:
    widths = np.array([(typeset(str(label), True).width / EM + 2.95) * 12.5 for label in labels])
    for columns in range(len(widths), 1, -1):
        if sum(column.max() for column in np.array_split(widths, columns)) - 14 <= room:
            return columns
    return 1
