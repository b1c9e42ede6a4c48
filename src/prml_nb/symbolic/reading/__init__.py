"""Read typed mathematics into sympy. Text is parsed, and never evaluated as Python.

tokens.py and lines.py cut the text up, and parsing.py applies grammar.lark. Each later stage settles one
kind of ambiguity from what the whole text shows: scripts.py, calls.py, scope.py, statements.py, names.py,
dependence.py, shapes.py and sizes.py, in that order. building.py then makes the formulas.
"""

from .forms import plain
from .reading import Chain, Given, Reading, Step, read
from .tree import Misfit, Place, Unreadable

__all__ = ["Chain", "Given", "Misfit", "Place", "Reading", "Step", "Unreadable", "plain", "read"]
