"""A matplotlib renderer that writes compact SVG, one string for each artist.

Matplotlib's own SVG ties artists together by ids. These strings stand alone, so equal artists in different
frames are equal strings: they are stored once, and the browser replaces only those that change.
"""

import base64
import io
import zlib
from collections.abc import Iterable
from itertools import cycle, groupby
from typing import Any

import numpy as np
from matplotlib.backend_bases import RendererBase
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.transforms import Affine2D, Transform
from PIL import Image

from .paths import paint, path_data
from .text import EM, typeset

Box = tuple[float, float, float, float]  # left, top, right, bottom; y runs down, from the x axis
FLIP = np.diag([1.0, -1.0, 1.0])
FAR = 1e6  # pixels; browsers lose their way at much greater distances
CIRCLE = np.asarray(Path.unit_circle().vertices)


class Renderer(RendererBase):
    """Collects the `parts` of one picture, in drawing order, and the `boxes` that they cover."""

    def __init__(self) -> None:
        super().__init__()
        self.clear()

    def clear(self) -> None:
        self.parts = [""]
        self.boxes: list[Box] = []
        self._depth = 0

    def open_group(self, s: str, gid: Any = None) -> None:
        self._depth += 1

    def close_group(self, s: str) -> None:
        self._depth -= 1
        if self._depth <= 2 and self.parts[-1]:  # only the figure and its axes are still open
            self.parts.append("")

    def draw_path(self, gc: Any, path: Any, transform: Transform, rgbFace: Any = None) -> None:
        style = _style(gc, rgbFace)
        is_line = rgbFace is None and not gc.get_hatch()
        drawn = path.vertices if path.codes is None else path.vertices[path.codes != Path.CLOSEPOLY]
        points = transform.transform(drawn)
        if not is_line and (np.abs(points) > FAR).any():
            path, transform = path.transformed(transform).clip_to_bbox([[-FAR, -FAR], [FAR, FAR]]), Affine2D()
        data = path_data(path, _flipped(transform), is_line=is_line)
        svg = "" if style == "fill:none;" else f'<path d="{data}" style="{style}"/>'
        if gc.get_hatch():
            tile = path_data(gc.get_hatch_path(), Affine2D().scale(72, -72).translate(0, 72))
            color = tuple(gc.get_hatch_color())
            tile = f'<path d="{tile}" style="{paint("stroke", color)}{paint("fill", color)}"/>'
            svg += f'<pattern id="{_id(tile)}" width="72" height="72" patternUnits="userSpaceOnUse">{tile}'
            svg += f'</pattern><path d="{data}" fill="url(#{_id(tile)})"/>'
        if data and svg:
            self._add(gc, svg, points)

    def draw_markers(
        self, gc: Any, marker_path: Path, marker_trans: Any, path: Path, trans: Any, rgbFace: Any = None
    ) -> None:
        if gc.get_hatch():
            return super().draw_markers(gc, marker_path, marker_trans, path, trans, rgbFace)
        shape = _marker(marker_path, marker_trans.get_matrix())
        self._stamp(gc, trans.transform(path.vertices), [shape], [_style(gc, rgbFace)])

    def draw_path_collection(self, gc: Any, *args: Any, **kwargs: Any) -> None:
        master, paths, sizes, offsets, to_page, faces, edges, widths, dashes = args[:9]
        is_scatter = len(paths) == 1 and 0 < len(sizes) <= len(offsets) and len(widths)
        if not is_scatter or gc.get_hatch() or any(pattern is not None for _, pattern in dashes):
            return super().draw_path_collection(gc, *args, **kwargs)
        fills = [paint("fill", tuple(face)) for face in np.asarray(faces).tolist()] or ["fill:none;"]
        strokes = [paint("stroke", tuple(edge)) for edge in np.asarray(edges).tolist()] or [""]
        looks = zip(offsets, cycle(fills), cycle(strokes), cycle(widths), strict=False)
        styles = [f"{fill}{stroke}stroke-width:{width:.3g}" for _, fill, stroke, width in looks]
        shapes = [_marker(paths[0], matrix) for matrix in master.get_matrix() @ sizes]
        self._stamp(gc, to_page.transform(np.ma.filled(offsets, np.nan)), shapes, styles)

    def draw_image(self, gc: Any, x: float, y: float, im: Any, transform: Any = None) -> None:
        rows, columns = im.shape[:2]
        png = io.BytesIO()
        Image.fromarray(im).save(png, format="png")
        data = base64.b64encode(png.getvalue()).decode()
        to_page = (transform or Affine2D().scale(columns, rows)) + Affine2D().translate(x, y)
        matrix = " ".join(f"{entry:.5g}" for entry in _flipped(to_page).to_values())
        # A coarse image is a matrix, whose cells must stay sharp; a fine one samples a smooth function.
        sharp = ' style="image-rendering:pixelated"' if min(rows, columns) < 32 else ""
        alpha = gc.get_alpha() if transform else 1
        svg = (
            f'<image width="1" height="1" preserveAspectRatio="none" transform="matrix({matrix})"{sharp} '
            f'opacity="{alpha:.2g}" href="data:image/png;base64,{data}"/>'
        )
        self._add(gc, svg, to_page.transform([(0, 0), (1, 1)]))

    def draw_text(
        self,
        gc: Any,
        x: float,
        y: float,
        s: str,
        prop: Any,
        angle: float,
        ismath: Any = False,
        mtext: Any = None,
    ) -> None:
        svg, width, ascent, descent = typeset(s, bool(ismath))
        scale = prop.get_size_in_points() / EM
        style = paint("fill", gc.get_rgb())
        style += "" if prop.get_weight() == "normal" else f"font-weight:{prop.get_weight()};"
        style += "" if prop.get_style() == "normal" else "font-style:italic"
        turn = f"rotate({-angle:.4g})" if angle else ""
        svg = f'<g transform="translate({x:.1f} {-y:.1f}){turn}scale({scale:.3g})" style="{style}">{svg}</g>'
        corners = [(0, -descent), (0, ascent), (width, -descent), (width, ascent)]
        self._add(gc, svg, Affine2D().scale(scale).rotate_deg(angle).translate(x, y).transform(corners))

    def get_text_width_height_descent(
        self, s: str, prop: FontProperties, ismath: Any
    ) -> tuple[float, float, float]:
        _, width, ascent, descent = typeset(s, bool(ismath))
        scale = prop.get_size_in_points() / EM
        return width * scale, (ascent + descent) * scale, descent * scale

    def flipy(self) -> bool:
        return False

    def option_scale_image(self) -> bool:
        return True

    def _stamp(self, gc: Any, points: Any, shapes: Iterable[str], styles: Iterable[str]) -> None:
        """Draw a marker at each point, except where it is NaN or out of reach."""
        near = (np.abs(points) < FAR).all(axis=1)
        marks = [
            (style, shape % (x, -y))
            for (x, y), shown, shape, style in zip(points.tolist(), near, cycle(shapes), cycle(styles))
            if shown
        ]
        groups = groupby(marks, key=lambda mark: mark[0])
        svg = "".join(f'<g style="{style}">{"".join(m for _, m in group)}</g>' for style, group in groups)
        if svg:
            self._add(gc, svg, points)

    def _add(self, gc: Any, svg: str, points: Any) -> None:
        """Clip `svg`, which covers `points`, and add it to the current part."""
        outline, transform = gc.get_clip_path()
        if outline is not None:
            clip = f'<path d="{path_data(outline, _flipped(transform))}"/>'
            svg = f'<clipPath id="{_id(clip)}">{clip}</clipPath><g clip-path="url(#{_id(clip)})">{svg}</g>'
            points = outline.transformed(transform).vertices
        if (window := gc.get_clip_rectangle()) is not None:
            points = window.get_points()
        (left, bottom), (right, top) = np.fmin.reduce(points).tolist(), np.fmax.reduce(points).tolist()
        if window is not None:
            x, y, width, height = (f"{size:.1f}" for size in (left, -top, right - left, top - bottom))
            place = f'x="{x}" y="{y}" width="{width}" height="{height}"'
            svg = f'<svg {place} viewBox="{x} {y} {width} {height}">{svg}</svg>'
        self.parts[-1] += svg
        self.boxes.append((left, -top, right, -bottom))


def _flipped(transform: Any) -> Affine2D:
    return Affine2D(FLIP @ transform.get_matrix())


def _id(svg: str) -> str:
    return f"prml-{zlib.crc32(svg.encode()):x}"


def _marker(path: Any, matrix: Any) -> str:
    """Return a marker's SVG, with a %-field for each coordinate."""
    radius = path.vertices[0, 1] / CIRCLE[0, 1]
    if (
        len(path.vertices) == len(CIRCLE)
        and matrix[0, 0] == matrix[1, 1]
        and (path.vertices == radius * CIRCLE).all()
    ):
        return f'<circle cx="%.1f" cy="%.1f" r="{abs(radius * matrix[0, 0]):.1f}"/>'
    return f'<path transform="translate(%.1f %.1f)" d="{path_data(path, Affine2D(FLIP @ matrix))}"/>'


def _style(gc: Any, face: Any) -> str:
    if face is not None:
        face = (*face[:3], gc.get_alpha() if gc.get_forced_alpha() or len(face) == 3 else face[3])
    css = paint("fill", face)
    if gc.get_linewidth() and gc.get_rgb()[3]:
        css += f"{paint('stroke', gc.get_rgb())}stroke-width:{gc.get_linewidth():.3g};"
        css += f"stroke-linejoin:{gc.get_joinstyle()};"
        css += f"stroke-linecap:{gc.get_capstyle().replace('projecting', 'square')};"
        offset, dashes = gc.get_dashes()
        if dashes is not None:
            css += f"stroke-dasharray:{' '.join(f'{d:.3g}' for d in dashes)};stroke-dashoffset:{offset:.3g}"
    return css
