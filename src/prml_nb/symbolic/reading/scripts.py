"""Attach subscripts and superscripts: as indices, as part of a name, or as a power."""

import re
from dataclasses import replace

from .tokens import INDEX_LETTERS
from .tree import NONE, Node, Unreadable, walk

OPERATORS = ("FUNCTION", "BIG", "PARTIAL", "NABLA")


def attach_scripts(trees: list[Node]) -> list[Node]:
    """Replace each factor by a "name", or by a "raised", "factorial", "at" or "entry" around its base.

    An operator keeps its kind, and its parts become its subscript and its superscript.
    """
    scripts = _Scripts(trees)
    return [scripts.attach(tree) for tree in trees]


def contents(bracket: Node) -> tuple[Node, ...]:
    """Return what a bracket holds, with any commas and bars between."""
    return bracket.parts[1].parts


def unbraced(node: Node, brackets: str = "{") -> Node:
    while node.kind == "bracket" and node.parts[0].text in brackets and len(contents(node)) == 1:
        node = contents(node)[0]
    return node


def is_transpose(exponent: Node) -> bool:
    bare = unbraced(exponent, "{(")
    return bare.is_a("LABEL", "T") or bare.is_letter("T")


def _iteration(node: Node) -> str:
    """Return the text of a superscript such as (m), (m+1) or (2), which counts rounds or layers."""
    if node.kind != "bracket" or node.parts[0].text != "(":
        return ""
    text = "".join(token.text or "?" for token in walk([node.parts[1]]) if not token.parts)
    return f"({text})" if re.fullmatch(r"\d+|(\\?[A-Za-z]+)([-+]\d+)?", text) and _is_short(node) else ""


def _is_short(node: Node) -> bool:
    return len(list(walk([node], "NAME"))) <= 1 and not any(walk([node], "FUNCTION", "run"))


class _Scripts:
    def __init__(self, trees: list[Node]) -> None:
        self.labelled: set[str] = set()  # letters written with ^{(m)}, on which a plain ^(m) means the same
        self.subscripted: set[str] = set()
        for letter, *scripts in (factor.parts for factor in walk(trees, "factor")):
            arguments = [script.parts[-1] for script in scripts]
            if any(
                unbraced(argument) != argument and _iteration(unbraced(argument)) for argument in arguments
            ):
                self.labelled.add(letter.text)
            if scripts[0].parts[0].kind == "SUB":
                self.subscripted.add(letter.text)

    def attach(self, node: Node) -> Node:
        if node.kind == "factor":
            return self.factor(node.parts[0], list(node.parts[1:]))
        if node.kind == "integral":
            sign, *rest = node.parts
            end = next(i for i, part in enumerate(rest) if part.kind == "DIFFERENTIAL")
            limits = self.operator(sign, rest[: end - 1]).parts
            variable = self.factor(rest[end + 1], rest[end + 2 :])
            return node.make("integral", self.attach(rest[end - 1]), variable, *limits)
        if node.kind in ("NAME", *OPERATORS):
            return self.factor(node, [])
        return node.map(self.attach)

    def factor(self, atom: Node, scripts: list[Node]) -> Node:
        if atom.kind in OPERATORS:
            return self.operator(atom, scripts)
        base = replace(atom, kind="name") if atom.kind == "NAME" else self.attach(atom)
        if scripts and unbraced(base).kind == "name":  # {\bf x}_n
            base = replace(unbraced(base), spaced=base.spaced)
        powers: list[list[Node]] = []  # each is a script, and any further scripts of its own
        for script in scripts:
            mark = script.parts[0]
            if powers and self.belongs_to_exponent(base, powers[-1], script):
                powers[-1].append(script)
            elif mark.kind == "SUB" and base.kind == "name" and not base.parts:
                base = replace(base, parts=self.subscripts(script.parts[1]))
            elif base.kind == "name" and (label := self.label(base, script)):
                base = replace(base, text=_labelled(base.text, label))
            else:
                powers.append([script])
        for script, *further in powers:
            base = self.apply(base, script, further)
        return base

    def belongs_to_exponent(self, base: Node, power: list[Node], script: Node) -> bool:
        """The k of e^a_k belongs to the a, and the 2 of e^-x^2 to the x; but x^2_n is the square of x_n."""
        caret, exponent = power[0].parts[0], power[0].parts[-1]
        if caret.kind != "SUP" or exponent.kind not in ("NAME", "NUMBER"):
            return False
        if script.parts[0].kind != "SUB":
            return script.parts[0].kind == "SUP"
        if exponent.kind == "NUMBER":
            return False
        if caret.text == "**" or base.kind != "name" or base.parts or base.text == "e":
            return True
        on_base, on_exponent = base.text in self.subscripted, exponent.text in self.subscripted
        if on_base == on_exponent and exponent.text not in INDEX_LETTERS:
            raise Unreadable(script.place, "write y^{t_n} or y_n^t, to show whose subscript this is")
        return on_exponent and not on_base

    def label(self, name: Node, script: Node) -> str:
        mark, argument = script.parts[0], script.parts[-1]
        if mark.kind == "PRIME":
            return "'"
        if mark.kind != "SUP" or len(script.parts) > 2:
            return ""
        if argument.kind == "LABEL":
            return argument.text if argument.text != "T" else ""
        if name.text == "e" or mark.text == "**":
            return ""
        is_braced = argument.kind == "bracket" and argument.parts[0].text == "{"
        return _iteration(unbraced(argument)) if is_braced or name.text in self.labelled else ""

    def apply(self, base: Node, script: Node, further: list[Node]) -> Node:
        mark, argument = script.parts[0], script.parts[-1]
        if mark.kind == "BANG":
            return base.make("factorial", base)
        if mark.kind == "PRIME":
            raise Unreadable(mark.place, "write a derivative as d/dx (...), and a transpose as ^T")
        if mark.kind in ("SUB", "AT"):
            point = unbraced(self.attach(argument), "{(")
            if mark.kind == "AT" or point.kind == "relation":
                return base.make("at", base, point)
            if base.kind != "bracket":
                raise Unreadable(mark.place, "write several indices in one pair of braces, as in t_{nk}")
            return base.make("entry", base, *self.subscripts(argument))
        exponent = self.factor(argument, further)
        if len(script.parts) == 3:
            exponent = exponent.make("add", script.parts[1], exponent)
        typed_bare = argument.kind != "bracket" and mark.text == "^"
        return base.make("raised", base, exponent, text="bare" * typed_bare)

    def operator(self, atom: Node, scripts: list[Node]) -> Node:
        found = {"SUB": NONE, "SUP": NONE}
        for script in scripts:
            mark, *signs, argument = script.parts if len(script.parts) > 1 else (*script.parts, NONE)
            if found.get(mark.kind) is not NONE:
                raise Unreadable(mark.place, r"write limits as \sum_{n=1}^N, and a derivative as d/dx (...)")
            argument = unbraced(self.attach(argument), "{")
            found[mark.kind] = argument.make("add", *signs, argument) if signs else argument
        return replace(atom, parts=tuple(found.values()))

    def subscripts(self, argument: Node) -> tuple[Node, ...]:
        """Split nk, ``n k`` and ``n,k`` into two subscripts, but leave n+1 as one."""
        argument = unbraced(self.attach(argument))
        items = contents(argument) if argument.kind == "bracket" else (argument,)
        bar = argument.make("LABEL", text=r"\mid")  # of the mean of a given b
        items = tuple(bar if item.kind == "MID" else item for item in items if item.kind != "COMMA")
        return tuple(part for item in items for part in (item.parts if item.kind == "run" else (item,)))


def _labelled(text: str, label: str) -> str:
    if label == "'":
        return text.replace("^", "'^") if "^" in text else text + "'"
    return f"{text[:-1]} {label}}}" if "^" in text else f"{text}^{{{label}}}"
