"""One figure style, and sliders that work both in Jupyter and on the static site."""

from . import colors
from .controls import Choice, Player, Slider
from .diagrams import graphical_model
from .grid import Grid
from .listing import source
from .show import explore, still

__all__ = ["Choice", "Grid", "Player", "Slider", "colors", "explore", "graphical_model", "source", "still"]
