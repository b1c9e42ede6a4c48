"""Functions that sympy cannot hold, since its own take and give only numbers.

One that is defined, such as E(w) or γ(z_nk), becomes a plain name where it has its own parameters, and is
written out where it has others. An arbitrary φ(x_n) becomes the nth vector of a family. The vector x of an
arbitrary f(x) becomes a single point with no entries or, if x has other uses, a part of the name. All that is
right only while x is not differentiated.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import count

from .names import MOST_PLACES, in_bold, with_places
from .tree import Node, Unreadable, substituted, walk

DEFINE_IT = "define this function first, as in: given E(w) := w^T A w"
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
            absorbed = [a for a in arguments if head.bold or (a.bold and a.text in self.algebraic)]
            for argument in absorbed:
                if argument.text in self.varied | self.averaged:
                    raise Unreadable(argument.place, DEFINE_IT)
            return _absorbed(call, absorbed.__contains__) if absorbed else None
        own = definition.parts[0]
        if not any(parameter.parts for parameter in own.parts[1:]):
            return _as_name(call, merge=True) if call.parts == own.parts else _written_out(definition, call)
        if _as_name(call, merge=True).text != _as_name(own, merge=True).text:
            raise Unreadable(call.place, "write this as it was defined, or define it for a plain variable")
        return _as_name(call, merge=True)

    def point(self, argument: Node) -> Node:
        """Return the number that stands for a vector to which an arbitrary function is applied."""
        if argument.kind != "name" or argument.text in self.varied:
            raise Unreadable(argument.place, DEFINE_IT)
        return replace(argument, keys=())


def with_events_absorbed(statements: list[Node], indices: set[str]) -> Callable[[Node], Node]:
    """Return a rewriting that makes the C_1 of p(x | C_1) part of the function's name.

    A definition that makes no use of such a parameter speaks of that one event. If it held for all values of
    C_1, it would define p(x | C_2) as well.
    """

    def letter(name: Node) -> str:
        has_subscript = name.kind == "name" and (name.parts or "_" in name.text) and name.text not in indices
        return name.text.partition("_")[0] if has_subscript else ""

    events = {
        letter(parameter)
        for definition in statements
        if definition.kind == "define" and definition.parts[0].kind == "call"
        for parameter in definition.parts[0].parts[1:]
        if all(name.family != parameter.family for name in walk(definition.parts[1:], "name"))
    } - {""}

    def rewrite(node: Node) -> Node:
        node = node.map(rewrite)
        if node.kind == "call" and events & set(map(letter, node.parts[1:])):
            return _absorbed(node, lambda argument: letter(argument) in events, merge=True)
        return node

    return rewrite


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


def _absorbed(call: Node, absorbs: Callable[[Node], bool], merge: bool = False) -> Node:
    """Make some arguments part of a function's name. With ``merge``, the two n of p(x_n | z_n) are one."""
    head, *arguments = call.parts
    indices: list[Node] = []

    def numbers(name: Node) -> list[int]:
        found = []
        for index in name.parts:
            if not (merge and index in indices):
                indices.append(index)
            found.append(indices.index(index) + 1 if merge else len(indices))
        return found

    places = [f"#{number}" for number in numbers(head)]  # what goes in each place of the name
    for argument in arguments:
        if absorbs(argument) and argument.kind != "name":
            raise Unreadable(argument.place, "give this a name without an argument, or use its entries")
        text = with_places(argument, numbers(argument)) if absorbs(argument) else ""
        places.append(in_bold(text) if text and argument.bold else text)
    kept = [argument for argument in arguments if not absorbs(argument)]
    if len(indices) + len(kept) > MOST_PLACES:
        raise Unreadable(call.place, f"a function may have {MOST_PLACES} indices and arguments at most")
    later = count(len(indices) + 1)
    places = [place or f"#{next(later)}" for place in places]
    text = re.sub(r"#(\d)", lambda place: places[int(place[1]) - 1], head.text)
    name = replace(head, text=text, parts=tuple(indices))
    return replace(call, parts=(name, *kept)) if kept else name


def _as_name(call: Node, merge: bool) -> Node:
    return _absorbed(call, lambda _: True, merge)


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
