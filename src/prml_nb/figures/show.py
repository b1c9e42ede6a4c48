"""Show a figure: as ipywidgets in Jupyter, and as plain HTML while the site is being built."""

import os
from pathlib import Path

from IPython.display import HTML, display

from .controls import Control
from .frames import Draw, Frames
from .static import figure_html

ASSETS = Path(__file__).with_name("assets")


def explore(
    draw: Draw, /, *, caption: str, alt: str, height: float | None = None, **controls: Control
) -> None:
    """Show `draw(ax, ..., name=value, ...)` with a Slider, Player or Choice for each name.

    `draw` gets blank axes, one for each panel, and may return a dict of numbers to show under the picture.
    `alt` describes the picture to a reader who cannot see it; `height` is that of the axes, in pixels.
    """
    if not (caption.strip() and alt.strip()):
        raise ValueError("a figure needs both a caption and alternative text")
    frames = Frames(draw, controls, height)
    if os.environ.get("PRML_NB_STATIC") == "1":  # the site's pages already hold the stylesheet and script
        display(HTML(figure_html(frames, caption, alt)))
        return
    stylesheet = f"<style>{(ASSETS / 'figures.css').read_text(encoding='utf-8')}</style>"
    if controls:
        from .live import figure_widget  # ipywidgets is slow to import, and the site has no use for it

        display(figure_widget(frames, caption, alt, stylesheet))
    else:
        display(HTML(stylesheet + figure_html(frames, caption, alt)))


def still(draw: Draw, /, *, caption: str, alt: str, height: float | None = None) -> None:
    """Show `draw(ax, ...)` as a figure without controls."""
    explore(draw, caption=caption, alt=alt, height=height)
