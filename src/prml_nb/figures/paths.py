"""Matplotlib's paths and colours in SVG's words."""

from functools import lru_cache

from matplotlib import _path
from matplotlib.colors import to_hex
from matplotlib.path import Path
from matplotlib.transforms import Transform

from . import colors

_THEMED = {
    value: name for name, value in vars(colors).items() if isinstance(value, str) and value.startswith("#")
} | {"#000000": "ink"}


def path_data(path: Path, transform: Transform | None = None, *, is_line: bool = False) -> str:
    """Return the `d` attribute, to a tenth of a pixel. A line drops the points that would not show."""
    window = (-2000, -2000, 2000, 2000) if is_line else None
    simplify = is_line and path.should_simplify
    codes = [b"M", b"L", b"Q", b"C", b"z"]
    data = _path.convert_to_string(path, transform, window, simplify, None, 1, codes, False)  # type: ignore[attr-defined]
    return data.decode().replace(" \n", "").replace("\n", "").replace("L ", "L")


@lru_cache(maxsize=4096)
def paint(role: str, rgba: tuple[float, float, float, float] | None) -> str:
    """Return the CSS that sets `role`, fill or stroke. The book's own colours follow the theme."""
    if rgba is None or rgba[3] == 0:
        return f"{role}:none;"
    color = to_hex(rgba)
    css = f"{role}:var(--prml-{_THEMED[color]});" if color in _THEMED else f"{role}:{color};"
    return css if rgba[3] == 1 else f"{css}{role}-opacity:{rgba[3]:.2g};"
