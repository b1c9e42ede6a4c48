"""Decide whether a name before a bracket is a function that is called, or a factor."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from .scripts import contents, unbraced
from .tree import Node, Unreadable, walk

Head = tuple[str, ...]
USUALLY_FUNCTIONS = ("f", "g", "h", "E", "F", "G", "H", "J", "L", r"\mathcal{L}", r"\ell", r"\psi")
FUNCTIONALS = (r"\mathcal{L}", "L", "H", r"\mathrm{H}", r"\mathrm{KL}")  # the q of L(q) may be a function
STANDARD = {r"\sigma": "sigmoid", r"\Gamma": "gamma", r"\Phi": "probit"}


def head(name: Node) -> Head:
    """Return what y_m and y_l share, and neither y nor y_AV does."""
    labels = (part.text if re.search("[A-Z]|mathrm", part.text) else "" for part in name.parts)
    return name.text.replace("'", ""), *labels


def base_of(node: Node) -> Node:
    """Return what is raised, transposed or evaluated: the x of x^2."""
    while node.kind in ("raised", "factorial", "at"):
        node = node.parts[0]
    return node


def bracket_of(node: Node) -> Node | None:
    """Return the visible bracket that this is, perhaps with a power."""
    bracket = unbraced(base_of(node))
    return bracket if bracket.kind == "bracket" and bracket.parts[0].text in ("(", "[", r"\{") else None


def _uses(node: Node) -> Iterator[tuple[Node, Node | None]]:
    """Yield each name with the bracket that follows it, if any. The y of dy/dx says nothing of y."""
    if node.kind == "name":
        yield node, None
    elif node.kind == "run":
        before, after = (None, *node.parts), (*node.parts[1:], None)
        for previous, part, following in zip(before, node.parts, after, strict=False):
            name, bracket = base_of(part), following and bracket_of(following)
            if name.kind == "name" and following and bracket:
                yield name, replace(bracket, text="raised") if following.kind == "raised" else bracket
            elif previous and base_of(previous).text in FUNCTIONALS and bracket_of(part):
                yield from (use for use in _uses(part) if use[0] not in contents(bracket_of(part) or part))
            elif not (part.kind == "name" and previous and is_d(previous)):
                yield from _uses(part)
    elif node.kind not in ("BIG", "NABLA"):
        for part in node.parts:
            yield from _uses(part)


def is_d(node: Node) -> bool:
    return base_of(node).kind == "PARTIAL" or base_of(node).is_letter("d")


def _holds_variables(bracket: Node) -> bool:
    return bracket.parts[0].text == "(" and all(unbraced(part).kind == "name" for part in contents(bracket))


class Calls:
    """What the whole text shows about each name."""

    def __init__(self, trees: list[Node], of_sigmoid: Node | None) -> None:
        self.of_sigmoid = of_sigmoid  # the argument of a bare σ
        self.alone: set[Head] = set()
        self.brackets: dict[Head, list[Node]] = defaultdict(list)
        self.parameters: dict[Head, Node | None] = {}  # of the names that are defined
        self.doubtful: dict[str, None] = {}  # factors that stand only before brackets, as a function would
        self.has_moments = any(function.text in ("var", "cov") for function in walk(trees, "FUNCTION"))
        for name, bracket in (use for tree in trees for use in _uses(tree)):
            if bracket is None:
                self.alone.add(head(name))
            elif len(contents(bracket)) == 1:
                self.brackets[head(name)].append(bracket)
        for relation in walk(trees, "relation"):
            if relation.parts[1].text == ":=":
                for name, bracket in list(_uses(relation.parts[0]))[:1]:
                    self.parameters[head(name)] = bracket

    def meaning(self, factor: Node, bracket: Node) -> str:
        """Return "call", "product", or the standard function that a name before a bracket is."""
        name = base_of(factor)
        key, inside, opener = head(name), contents(bracket), bracket.parts[0].text
        if any(head(other) == key and not called for other, called in _uses(bracket)) and len(inside) == 1:
            return "product"  # as in σ(1 - σ)
        if key in self.parameters:
            return "call" if self.parameters[key] else "product"
        if name.text == r"\mathbb{E}" or (name.text == "E" and (opener == "[" or self.has_moments)):
            return "expectation"
        if name.is_letter("I") and inside[0].kind == "relation":
            return "indicator"
        if name.is_letter(r"\mathcal{N}", "N") and [part.kind for part in inside[3::2]] == ["COMMA"]:
            return "gaussian"
        if len(inside) > 1 or inside[0].kind == "relation":
            return "call"
        if name.bold and name.text.lstrip("\\")[0].isupper():
            return "product"
        if not name.parts and not name.bold and name.text.rstrip("'") in STANDARD and opener == "(":
            is_power = factor.kind == "raised" and unbraced(factor.parts[1]).kind == "NUMBER"  # a variance
            return "product" if is_power and not _holds_variables(bracket) else self.standard(name, bracket)
        # In t_n (x')^2 the brackets are there for the power, which is no sign of a function.
        telling = [b for b in self.brackets[key] if b.text != "raised" or key not in self.alone]
        shown = any(map(_holds_variables, telling))
        if shown and key in self.alone:
            raise Unreadable(
                name.place,
                "this name is used both as a function and as a number; write f(x) every time, "
                "or f*(x) for a product",
            )
        usual = key[0] in USUALLY_FUNCTIONS or key[0].startswith(r"\mathrm")
        if shown or (usual and (key not in self.alone or name.text.endswith("'"))):
            return "call"
        if key not in self.alone and opener == "(" and not name.bold:
            self.doubtful[name.text] = None
        return "product"

    def standard(self, name: Node, bracket: Node) -> str:
        function = STANDARD[name.text.rstrip("'")]
        if head(name) not in self.alone or _holds_variables(bracket):
            return function
        if function == "sigmoid":
            raise Unreadable(
                name.place, "σ is a number here too; write sigmoid(...), or σ*(...) for a product"
            )
        return "product"

    def arguments(self, name: Node, differentiated: bool) -> Node | None:
        """Return the bracket that a function's bare name implies: E, once E(w) is defined."""
        if head(name) in self.parameters:
            return self.parameters[head(name)]
        if name.is_letter(r"\sigma") and self.of_sigmoid:
            return self.of_sigmoid
        plain = [bracket for bracket in self.brackets[head(name)] if _holds_variables(bracket)]
        return plain[0] if differentiated and plain and head(name) not in self.alone else None
