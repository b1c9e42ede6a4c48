"""Tie a notebook's functions to its variables as they are now, since later cells may reuse the names.

A live figure is redrawn long after its cell has run. So it gets copies of the notebook's functions, which
look their variables up in a copy of the notebook's namespace. The data themselves are not copied.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache, lru_cache, partial
from types import CellType, CodeType, FunctionType, MethodType
from typing import Any

CachedFunction = type(cache(print))


class Present:
    """`tie(item)` returns the item, or a copy if it holds code from the notebook or from `draw`'s module."""

    def __init__(self, draw: Any) -> None:
        function = draw.func if isinstance(draw, partial) else draw
        self.modules = {"__main__", getattr(function, "__module__", "__main__")}
        self.copies: dict[int, Any] = {}  # by the original's id; this also ends cycles

    def tie(self, item: Any) -> Any:
        if id(item) in self.copies:
            return self.copies[id(item)]
        if isinstance(item, FunctionType) and self._is_ours(item):
            return self._function(item)
        if isinstance(item, CachedFunction) and self._is_ours(item):
            self.copies[id(item)] = copy = lru_cache(**item.cache_parameters())(lambda *a, **k: tied(*a, **k))
            tied = self.tie(item.__wrapped__)
            copy.__wrapped__ = tied  # for its signature
            return copy
        if isinstance(item, partial):
            keywords = {name: self.tie(value) for name, value in item.keywords.items()}
            return partial(self.tie(item.func), *map(self.tie, item.args), **keywords)
        if isinstance(item, MethodType):
            return MethodType(self.tie(item.__func__), self.tie(item.__self__))
        if type(item) in (staticmethod, classmethod):
            return type(item)(self.tie(item.__func__))
        if type(item) is property:
            return item.getter(self.tie(item.fget))
        if type(item) in (list, tuple, dict):
            return self._container(item)
        if self._is_plain_class(item):
            return self._class(item)
        if self._is_plain_class(type(item)):
            self.copies[id(item)] = instance = object.__new__(self.tie(type(item)))
            vars(instance).update({name: self.tie(value) for name, value in vars(item).items()})
            return instance
        return item

    def _is_ours(self, item: Any) -> bool:
        return item.__module__ in self.modules

    def _is_plain_class(self, item: Any) -> bool:
        return (
            type(item) is type
            and item is not object
            and all(self._is_ours(base) and "__slots__" not in vars(base) for base in item.__mro__[:-1])
        )

    def _function(self, function: FunctionType) -> FunctionType:
        variables, cells = function.__globals__, function.__closure__ or ()
        if id(variables) not in self.copies:
            self.copies[id(variables)] = dict(variables)
        namespace = self.copies[id(variables)]
        closure = tuple(self.copies.setdefault(id(cell), CellType()) for cell in cells)
        self.copies[id(function)] = copy = FunctionType(function.__code__, namespace, closure=closure)
        copy.__defaults__, copy.__kwdefaults__ = map(
            self.tie, (function.__defaults__, function.__kwdefaults__)
        )
        vars(copy).update(vars(function))
        for name in variables.keys() & set(_names(function.__code__)):
            namespace[name] = self.tie(variables[name])
        for cell, original in zip(closure, cells, strict=True):
            with suppress(ValueError):  # the variable has no value yet
                cell.cell_contents = self.tie(original.cell_contents)
        return copy

    def _container(self, container: Any) -> Any:
        self.copies[id(container)] = container
        values = list(container.values() if isinstance(container, dict) else container)
        tied = list(map(self.tie, values))
        if any(new is not old for new, old in zip(tied, values, strict=True)):
            entries = zip(container, tied, strict=True) if isinstance(container, dict) else tied
            self.copies[id(container)] = type(container)(entries)
        return self.copies[id(container)]

    def _class(self, cls: type) -> type:
        bases = tuple(map(self.tie, cls.__bases__))
        copy = self.copies.setdefault(id(cls), type(cls.__name__, bases, {}))
        for name, value in vars(cls).items():
            if name not in ("__dict__", "__weakref__"):
                setattr(copy, name, self.tie(value))
        return copy


def _names(code: CodeType) -> Iterator[str]:
    """Yield the names that a function may look up, also in its lambdas and comprehensions."""
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)
