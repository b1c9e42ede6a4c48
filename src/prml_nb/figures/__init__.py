"""One figure style, and sliders that work both in Jupyter and on the static site."""

from . import colors
from .controls import Choice, Player, Slider
from .diagrams import graphical_model
from .show import explore, still

__all__ = ["Choice", "Player", "Slider", "colors", "explore", "graphical_model", "still"]
