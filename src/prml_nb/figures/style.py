"""The one figure style. A point is a CSS pixel, so sizes here are sizes on the page."""

from typing import Any

import matplotlib
from cycler import cycler

from . import colors

# By number of panels: the plotting area's width and height, and how far a wide page may enlarge it.
# Each panel fits a phone with its text at 10 pixels or more.
SIZES = {1: (340, 205, 1.25), 2: (285, 190, 1.1), 3: (185, 165, 1.12), 4: (285, 170, 1.08)}

matplotlib.colormaps.register(colors.sequential, name="prml", force=True)

STYLE: dict[Any, Any] = {
    "font.size": 13,
    "mathtext.fontset": "cm",
    "text.color": colors.ink,
    "axes.prop_cycle": cycler(color=colors.cycle),
    "axes.facecolor": "none",
    "axes.edgecolor": colors.muted,
    "axes.linewidth": 0.8,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.labelcolor": colors.ink,
    "axes.labelsize": 13,
    "axes.labelpad": 5,
    "axes.titlesize": 13.5,
    "axes.titlelocation": "left",
    "axes.titlepad": 9,
    "axes.titley": 1.0,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "xtick.color": colors.muted,
    "ytick.color": colors.muted,
    "xtick.labelsize": 12.5,
    "ytick.labelsize": 12.5,
    "grid.color": colors.faint,
    "lines.linewidth": 2,
    "lines.markersize": 5,
    "lines.solid_capstyle": "round",
    "patch.edgecolor": colors.ink,
    "hatch.color": colors.muted,
    "contour.linewidth": 1.2,
    "legend.fontsize": 12.5,
    "legend.edgecolor": "none",
    "legend.facecolor": colors.paper,
    "legend.framealpha": 0.75,
    "legend.borderpad": 0.2,
    "legend.borderaxespad": 0.3,
    "legend.labelspacing": 0.25,
    "legend.handlelength": 1.4,
    "legend.handletextpad": 0.45,
    "legend.columnspacing": 1.1,
    "image.cmap": "prml",
    "image.origin": "lower",
    "image.aspect": "auto",
    "image.interpolation": "none",
    "image.composite_image": False,
}
