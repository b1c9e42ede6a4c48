"""Decide what each letter is: an index, a size, a constant, or part of a name such as S_N or w_0."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import count

from .tokens import INDEX_LETTERS
from .tree import NONE, Node, Unreadable, number, walk

CONSTANTS = {"e": "e", r"\pi": "pi"}
ROUND = re.compile(r"\^\{\((\\?[A-Za-z]+|\d+)([-+]\d+)?\)\}")  # the ^{(m+1)} of a name
MOST_PLACES = 9  # subscripts and arguments together, since a name marks their places as #1 to #9


def letters(nodes: list[Node] | tuple[Node, ...]) -> set[str]:
    return {name.text for name in walk(nodes, "name") if name.is_letter()}


def named_by(statement: Node) -> list[tuple[Node, Node]]:
    """Return the names that a definition or an equation gives a meaning, with those meanings."""
    if statement.kind == "every":
        return named_by(statement.parts[0])
    if statement.kind != "define" and not statement.is_a("compare", "=="):
        return []
    sides = [statement.parts] if statement.kind == "define" else [statement.parts, statement.parts[::-1]]
    return [
        (n.parts[0] if n.kind == "call" else n, meaning) for n, meaning in sides if n.kind in ("name", "call")
    ]


class Names:
    """What the whole text shows about its letters."""

    def __init__(self, statements: list[Node]) -> None:
        sums = list(walk(statements, "sum", "prod"))
        self.defined = {name.family for s in statements if s.kind == "define" for name, _ in named_by(s)}
        self.summed_in_bold = {total.parts[1].text for total in sums if total.parts[1].bold}
        self.summed = {total.parts[1].text for total in sums if not total.parts[1].bold}
        self.summed |= set(map(in_bold, self.summed_in_bold))
        limits = [limit for total in sums for limit in total.parts[2:]]
        declared = [size for sized in walk(statements, "sized") for size in sized.parts[1:]]
        rounds = [found for name in walk(statements, "name") if (found := ROUND.search(name.text))]
        # Under a sum over m, w^{(m)} has an index. Otherwise it speaks of one round, and so does any α_m.
        self.counted_rounds = {ROUND.sub("", found.string) for found in rounds if found[1] in self.summed}
        fixed = {found[1] for found in rounds if not found[1].isdigit()} - self.summed
        self.sizes = (letters(limits + declared) | (fixed if self.counted_rounds else set())) - self.summed
        names = [name for name in walk(statements, "name") if name.parts]
        subscripts = [part for name in names for part in name.parts]
        counting = letters([part for part in subscripts if part.kind != "name"])  # the t of y_{t-1}
        in_deltas = letters([part for name in names if self._is_delta(name) for part in name.parts])
        usual = letters(subscripts) & set(INDEX_LETTERS)
        self.sizes |= {letter for letter in counting if letter.isupper() or letter in fixed} - self.summed
        self.indices = (self.summed | counting | in_deltas | usual) - self.sizes - fixed
        self.arrays: set[tuple] = set()
        # The h of p_h is an index if p_l occurs too. That makes an array of w_h, and so on.
        while self.arrays != (
            arrays := {name.family for name in names if any(map(self._varies, name.parts))}
        ):
            self.arrays = arrays
            in_arrays = letters([part for name in names if name.family in arrays for part in name.parts])
            self.sizes |= in_arrays & (fixed | {index.upper() for index in self.indices}) - self.indices
            self.indices |= {letter for letter in in_arrays if re.fullmatch("[a-z]", letter)} - self.sizes
        self.sizes |= (
            letters([name.parts[0] for name in names if name.text == "I" and name.bold]) - self.indices
        )
        self.variables = {variable.text for variable in _variables(statements) if variable.is_letter()}

    def _is_delta(self, name: Node) -> bool:
        is_free = name.family not in self.defined and not name.bold
        counts = all(part.kind != "LABEL" and not part.text.isupper() for part in name.parts)
        return name.text in (r"\delta", "I") and len(name.parts) == 2 and is_free and counts

    def _varies(self, subscript: Node) -> bool:
        lower_case_size = subscript.is_letter(*self.sizes, "") and subscript.text.islower()
        return (
            subscript.kind in ("add", "minus") or bool(letters([subscript]) & self.indices) or lower_case_size
        )

    def _counts(self, subscript: Node) -> bool:
        if subscript.kind == "name":
            return subscript.is_letter() and subscript.text in self.indices | self.sizes
        if subscript.kind == "number":
            return subscript.text.isdigit()
        return subscript.kind in ("add", "minus", "product") and all(map(self._counts, subscript.parts))

    def resolve(self, node: Node) -> Node:
        """Leave only indices as the parts of names, and mark the constants and the deltas."""
        if node.kind == "call":
            return replace(node, parts=(self._function(node), *map(self.resolve, node.parts[1:])))
        if node.kind != "name":
            return node.map(self.resolve)
        if node.bold and not node.parts and node.text in self.summed_in_bold:  # the Z of a sum over all Z
            return replace(node, text=in_bold(node.text), bold=False)
        taken = node.family in self.defined or node.text in self.variables | self.indices | self.sizes
        if node.is_letter(*CONSTANTS) and not taken:
            return node.make("constant", text=CONSTANTS[node.text])
        if self._is_delta(node) and all(map(self._counts, node.parts)):
            return node.make("delta", *node.parts)
        return self._name(node)

    def _function(self, call: Node) -> Node:
        """Return a function's name with the places of its arguments, so p(x) and p(x | y) are two."""
        head = self._name(call.parts[0])
        if len(head.parts) + len(call.parts) - 1 > MOST_PLACES:
            raise Unreadable(call.place, f"a function may have {MOST_PLACES} indices and arguments at most")
        places = count(len(head.parts) + 1)
        return replace(
            head, text=f"{with_places(head)}({re.sub('#', lambda _: f'#{next(places)}', call.text)})"
        )

    def _name(self, name: Node) -> Node:
        if len(name.parts) >= MOST_PLACES:
            raise Unreadable(name.place, f"a name may have {MOST_PLACES - 1} subscripts at most")
        digits = name.parts[0].text if [part.kind for part in name.parts] == ["number"] else ""
        if digits.isdigit() and name.family not in self.arrays:
            entry = replace(name, parts=tuple(number(int(digit)) for digit in digits))  # A_12 beside A_ij
            name = entry if entry.family in self.arrays else name
        indices: list[Node] = []
        places = []
        for subscript in name.parts:
            if name.family in self.arrays and self._counts(subscript):
                indices.append(subscript)
                places.append(f"#{len(indices)}")
            else:
                places.append(self._label(subscript))
        text, superscript = name.text, ROUND.search(name.text)
        if superscript and ROUND.sub("", text) in self.counted_rounds:
            indices.append(_round(name, superscript[1], int(superscript[2] or 0)))
            text = text.replace(superscript[0], f"^{{(#{len(indices)})}}")
        if places and ("#" in text or len(indices) < len(places)):
            text += f"_{{{' '.join(places)}}}"
        return replace(name, text=text, parts=tuple(indices))

    def _label(self, subscript: Node) -> str:
        if subscript.kind == "name":
            label = self._name(subscript)
            if not label.parts:
                return in_bold(label.text) if label.bold else label.text
        elif subscript.kind in ("number", "LABEL"):
            return subscript.text
        raise Unreadable(subscript.place, "a subscript is a label, an index or a shifted one, as in x_{n+1}")


def _round(name: Node, start: str, shift: int) -> Node:
    index = number(int(start)) if start.isdigit() else name.make("name", text=start)
    term = number(shift) if shift > 0 else name.make("minus", number(-shift))
    return name.make("add", index, term) if shift else index


def with_places(name: Node, numbers: Sequence[int] = range(1, MOST_PLACES + 1)) -> str:
    """Return a name with the places of its indices marked #1, #2 and so on, or with other numbers."""
    places = " ".join(f"#{i + 1}" for i in range(len(name.parts)))
    text = f"{name.text}_{{{places}}}" if places and "#" not in name.text else name.text
    return re.sub(r"#(\d)", lambda place: f"#{numbers[int(place[1]) - 1]}", text)


def in_bold(text: str) -> str:
    """Put a name's letter in bold, and leave its scripts as they are."""
    letter, scripts = re.fullmatch(r"([^_^'(]*)(.*)", text).groups()  # type: ignore[union-attr]
    command = r"\boldsymbol" if re.search(r"\\[A-Za-z]+(?![A-Za-z{])", letter) else r"\mathbf"
    return f"{command}{{{letter}}}{scripts}"


def is_capital(text: str) -> bool:
    """Say whether a name's letter, under any accent, is a capital."""
    return bool(re.match(r"(\\[a-z]+\{)*\\?[A-Z]", text))


def _variables(statements: list[Node]) -> list[Node]:
    """Return what the text treats as variable: the π of ∂/∂π or of ``given 0 < π < 1`` is not 3.14."""
    found = [v for node in walk(statements, "derivative") for v in node.parts[1:]]
    found += [
        node.parts[1] for node in walk(statements, "integral", "limit", "at") if node.parts[1] is not NONE
    ]
    for statement in statements:
        if statement.kind in ("compare", "among", "property"):
            numeric = [side for side in statement.parts if not any(walk([side], "name"))]
            found += statement.parts if numeric else statement.parts[: statement.text == "=="]
    return found
