"""Refuse a step in which two different things would print alike."""

import re
from functools import lru_cache

import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement

from ..language.parts import NAMED, free_parts, parts_in, split
from .printing import latex


def refuse_lookalikes(*expressions: sp.Basic) -> None:
    """Raise if two names have one appearance, such as the symbol x_1 and an element of an array x."""
    whole = sp.Tuple(*expressions)
    parts = [part for part in free_parts(whole) if not isinstance(part, (sp.Idx, sp.Dummy))]
    parts += [*parts_in(whole, sp.Indexed), *parts_in(whole, sp.NumberSymbol), *parts_in(whole, sp.Identity)]
    parts += [entry for entry in parts_in(whole, MatrixElement) if isinstance(entry.parent, NAMED)]
    parts += [sp.E] * whole.has(sp.exp)
    seen: dict[str, object] = {}
    for part in parts:
        for appearance, meaning in _appearances(part):
            if seen.setdefault(re.sub(r"[{} ]", "", appearance), meaning) != meaning:
                raise ValueError(f"two different things print as {appearance}; give one of them another name")


@lru_cache(4096)
def _appearances(part: sp.Basic) -> list[tuple[str, object]]:
    """Return how a part prints. For an array, also how the first element in a sum over it would."""
    if isinstance(part, sp.Identity):
        return [(latex(part), sp.Identity)]
    if isinstance(part, MatrixElement):
        family, args = split(part.parent)
        return [(latex(entry), (family, len(args) + 2)) for entry in (part, MatrixElement(part.parent, 0, 0))]
    family, args = split(part)
    forms = [part]
    if isinstance(part, sp.Indexed):
        forms.append(
            family[tuple(i.lower if isinstance(i, sp.Idx) and i.lower is not None else i for i in args)]
        )
    return [(latex(form), (family, len(args))) for form in forms]
