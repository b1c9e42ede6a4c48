"""Matplotlib's paths and colours in SVG's words."""

from functools import lru_cache

import numpy as np
from matplotlib.colors import to_hex, to_rgba_array
from matplotlib.path import Path
from matplotlib.transforms import Transform

from . import colors
from .internals import path_commands

_THEMED = {
    value: name for name, value in vars(colors).items() if isinstance(value, str) and value.startswith("#")
} | {"#000000": "ink"}
_BLENDED = colors.cycle[:4]  # red, green and blue are enough to tell the shares of four colours
_SHARES = np.linalg.inv(to_rgba_array(_BLENDED))


def path_data(path: Path, transform: Transform | None = None, *, is_line: bool = False) -> str:
    """Return the `d` attribute, to a tenth of a pixel. A line drops the points that would not show."""
    window = (-2000, -2000, 2000, 2000) if is_line else None
    data = path_commands(path, transform, window, simplify=is_line and path.should_simplify)
    return data.replace(" \n", "").replace("\n", "").replace("L ", "L")


@lru_cache(maxsize=4096)
def paint(role: str, rgba: tuple[float, float, float, float] | None) -> str:
    """Return the CSS that sets `role`, fill or stroke. The book's own colours follow the theme."""
    if rgba is None or rgba[3] == 0:
        return f"{role}:none;"
    css = f"{role}:{_css_color(rgba[:3])};"
    return css if rgba[3] == 1 else f"{css}{role}-opacity:{rgba[3]:.2g};"


def _css_color(rgb: tuple[float, float, float]) -> str:
    color = to_hex(rgb)
    if color in _THEMED:
        return f"var(--prml-{_THEMED[color]})"
    shares = (np.array([*rgb, 1]) @ _SHARES).tolist()
    was_named = all(abs(255 * channel - round(255 * channel)) < 1e-9 for channel in rgb)  # as "#808080" is
    if was_named or min(shares) < -1e-4:
        return color
    # What colors.blend mixed is mixed again by the browser, from the theme's colours.
    css, total = "", 0.0
    for pure, share in zip(_BLENDED, shares, strict=True):
        if share >= 0.005:
            variable, total = f"var(--prml-{_THEMED[pure]})", total + share
            css = f"color-mix(in srgb,{variable} {share / total:.0%},{css})" if css else variable
    return css
