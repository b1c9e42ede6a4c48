"""Functions that sympy cannot hold, since its own take and give only numbers.

One that is defined, such as E(w) or γ(z_nk), becomes a plain name where it has its own parameters, and is
written out where it has others. An arbitrary φ(x_n) becomes the nth vector of a family. The vector x of an
arbitrary f(x) becomes a single point, with no entries. The last two are right only while x stays as it is.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from .names import MOST_PLACES, in_bold, with_places
from .tree import Node, Unreadable, substituted, walk

BINDERS = ("sum", "prod", "integral", "expectation", "derivative", "limit", "at")


class VectorFunctions:
    def __init__(self, statements: list[Node]) -> None:
        definitions = [s for s in statements if s.kind == "define" and s.parts[0].kind == "call"]
        self.definitions = {_head(definition).family: definition for definition in definitions}
        while ordinary := [key for key, found in self.definitions.items() if self._suits_sympy(found)]:
            del self.definitions[ordinary[0]]
        self.algebraic = {name.text for name in _outside_calls(statements) if name.bold}
        self.averaged = {node.parts[1].text for node in walk(statements, "integral", "expectation")}
        varied = [v for node in walk(statements, "derivative") for v in node.parts[1:]]
        varied += [node.parts[1] for node in walk(statements, "limit", "at")]
        self.varied = {name.text for name in walk(varied, "name")}

    def _suits_sympy(self, definition: Node) -> bool:
        parameters, calls = definition.parts[0].parts[1:], list(walk(definition.parts[1:], "call"))
        called = {call.parts[0].text.partition("(")[0] for call in calls}
        return not (
            any(parameter.parts or parameter.text in called for parameter in parameters)
            or any(part.bold for call in [definition.parts[0], *calls] for part in call.parts)
            or any(call.parts[0].family in self.definitions for call in calls)
        )

    def rewritten(self, call: Node) -> Node | None:
        """Return what stands for a call, or None if it can be a function in sympy."""
        head, *arguments = call.parts
        definition = self.definitions.get(head.family)
        if definition is None:
            for argument in arguments if head.bold else ():
                if argument.text in self.varied | self.averaged:
                    raise Unreadable(argument.place, "define this vector first, or use its entries")
            return _as_name(call, merge=False) if head.bold else None
        own = definition.parts[0]
        if not any(parameter.parts for parameter in own.parts[1:]):
            return _as_name(call, merge=True) if call.parts == own.parts else _written_out(definition, call)
        if _as_name(call, merge=True).text != _as_name(own, merge=True).text:
            raise Unreadable(call.place, "write this as it was defined, or define it for a plain variable")
        return _as_name(call, merge=True)

    def point(self, argument: Node) -> Node:
        """Return the number that stands for a vector to which an arbitrary function is applied."""
        moves = argument.text in self.varied | (self.averaged & self.algebraic)
        if argument.kind != "name" or moves:
            raise Unreadable(argument.place, "define this function first, as in: given E(w) := w^T A w")
        return replace(argument, keys=())


def _head(definition: Node) -> Node:
    return definition.parts[0].parts[0]


def _outside_calls(nodes: Iterable[Node]) -> Iterator[Node]:
    """Yield the names that are more than the argument of a function, or the variable of an average."""
    for node in nodes:
        if node.kind == "name":
            yield node
        elif node.kind == "call":
            yield from _outside_calls(part for part in node.parts if part.kind != "name")
        else:
            yield from _outside_calls(
                node.parts[:1] if node.kind in ("integral", "expectation") else node.parts
            )


def _as_name(call: Node, merge: bool) -> Node:
    """Make the arguments part of the name. With ``merge``, the two n of p(x_n | z_n) are one index."""
    head, *arguments = call.parts
    indices: list[Node] = []
    places: list[str] = []  # what goes in each place of the function's name
    for name in call.parts:
        numbers = []
        for index in name.parts:
            indices += [index] * (not merge or index not in indices)
            numbers.append(indices.index(index) + 1 if merge else len(indices))
        if name.kind != "name" or len(indices) > MOST_PLACES:
            raise Unreadable(name.place, "give this a name without an argument, or use its entries")
        if name is head:
            places += [f"#{number}" for number in numbers]
        else:
            text = with_places(name, numbers)
            places.append(in_bold(text) if name.bold else text)
    text = re.sub(r"#(\d)", lambda place: places[int(place[1]) - 1], head.text)
    return replace(head, text=text, parts=tuple(indices))


def _written_out(definition: Node, call: Node) -> Node:
    """Return the meaning of a defined function, with these arguments in place of its parameters."""
    (head, *parameters), meaning = definition.parts[0].parts, definition.parts[1]
    pairs = zip([*head.parts, *parameters], [*call.parts[0].parts, *call.parts[1:]], strict=True)
    values = {parameter: value for parameter, value in pairs if parameter != value}
    changed = {name.text for name in walk([*values, *values.values()], "name")}
    bound = {name.text for binder in walk([meaning], *BINDERS) for name in walk(binder.parts[1:2], "name")}
    called = {other.parts[0].text.partition("(")[0] for other in walk([meaning], "call")}
    if changed & bound or called & {parameter.text for parameter in values}:
        raise Unreadable(call.place, "the definition uses one of these letters for itself; write it out here")
    return substituted(meaning, values)
