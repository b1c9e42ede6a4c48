"""All that the figures use of matplotlib beyond its public interface.

Check this file, and run tests/figures, before raising the cap on matplotlib in pyproject.toml.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib import _path
from matplotlib._mathtext_data import tex2uni
from matplotlib._pylab_helpers import Gcf
from matplotlib.artist import Artist
from matplotlib.backend_bases import FigureCanvasBase, RendererBase
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.transforms import Transform


def path_commands(path: Path, transform: Transform | None, window: Any, simplify: bool) -> str:
    """Return a path as SVG's commands, to one decimal, clipped to the window if there is one."""
    codes = [b"M", b"L", b"Q", b"C", b"z"]
    return _path.convert_to_string(path, transform, window, simplify, None, 1, codes, False).decode()  # type: ignore[attr-defined]


def character_of(command: str) -> str:
    """Return the character that a TeX command, such as alpha, stands for; or else the command."""
    return chr(tex2uni[command]) if command in tex2uni else command


def count_pyplot_figures() -> int:
    """Count them without importing pyplot, which would choose a backend."""
    return Gcf.get_num_fig_managers()


def all_titles(axes: Any) -> list[Text]:
    return [axes.title, axes._left_title, axes._right_title]


def measure_text_with(renderer: RendererBase, figure: Figure) -> None:
    FigureCanvasBase(figure).get_renderer = lambda: renderer  # type: ignore[attr-defined]


def axis_settings(axis: Any) -> str:
    """Return everything that decides how an axis looks."""
    spines = axis.axes.spines.values()
    settings = [axis.get_view_interval().tolist(), axis.axes.bbox.bounds]
    settings += [(spine.get_position(), spine.get_bounds(), spine.get_visible()) for spine in spines]
    for ticker in (axis.major, axis.minor):
        places = np.asarray(ticker.locator(), dtype=float)
        settings += [places.tolist(), ticker.formatter.format_ticks(places), ticker.formatter.get_offset()]
        settings += [axis.get_transform().transform(places).tolist()]
    marks = [mark for tick in axis.majorTicks + axis.minorTicks for mark in (tick, *tick.get_children())]
    marks += [axis, axis.label, axis.offsetText]
    marks += [mark.get_bbox_patch() for mark in marks if isinstance(mark, Text) and mark.get_bbox_patch()]
    values = [value for mark in marks for value in vars(mark).values() if value is not None]
    settings += [value for value in values if isinstance(value, (str, int, float, tuple, list))]
    settings += [value.tobytes() for value in values if isinstance(value, np.ndarray)]
    settings += [hash(value) for value in values if isinstance(value, FontProperties)]
    return repr(settings)


def snapshot(root: object) -> Callable[[], None]:
    """Record the state of all matplotlib objects in reach of `root`; return a function to restore it."""
    saved: list[tuple[Any, Any]] = []
    seen, pending = set(), [root]
    while pending:
        item = pending.pop()
        if id(item) in seen:
            continue
        seen.add(id(item))
        if isinstance(item, dict | list | set) or (isinstance(item, np.ndarray) and item.flags.writeable):
            saved.append((item, item.copy()))
        if isinstance(item, dict | list | tuple):
            pending += item.values() if isinstance(item, dict) else item
        elif _is_matplotlibs(item) and hasattr(item, "__dict__"):
            pending.append(vars(item))

    def restore() -> None:
        for item, state in saved:
            if isinstance(item, dict | set):
                item.clear()
                item.update(state)
            else:
                item[:] = state

    return restore


def _is_matplotlibs(item: object) -> bool:
    return isinstance(item, Artist) or type(item).__module__.startswith("matplotlib")
