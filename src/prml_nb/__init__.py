"""Checked derivations, sliders and small models for chapters 4 and 14 of PRML.

The public names are listed in ``__init__.pyi``. They load on first use, so that fitting a tree imports
neither sympy nor matplotlib.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
