"""The tree that typed mathematics becomes, and the error for text that does not become one."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace

EXCERPT = 24  # characters quoted on each side of an error


@dataclass(frozen=True, repr=False)
class Place:
    """A position in the text as it was typed."""

    text: str = ""
    offset: int = 0

    def __str__(self) -> str:
        line = self.text.count("\n", 0, self.offset) + 1
        column = self.offset - self.text.rfind("\n", 0, self.offset)
        return f"Line {line}, column {column}" if "\n" in self.text.strip() else f"Column {column}"

    def excerpt(self) -> str:
        before = self.text[: self.offset].rpartition("\n")[2][-EXCERPT:]
        after = self.text[self.offset :].partition("\n")[0][:EXCERPT]
        return "".join(c if c.isprintable() else " " for c in f"{before}▸{after}").strip()


class Unreadable(ValueError):
    """Text cannot be read. ``advice`` says how to write it, and quotes nothing of it but letters."""

    def __init__(self, place: Place, advice: str) -> None:
        super().__init__(f"{place}, at “{place.excerpt()}”: {advice}")
        self.place, self.advice = place, advice


class Misfit(Unreadable):
    """Text can be read, but its numbers, vectors and matrices do not fit together."""


@dataclass(frozen=True)
class Node:
    """One piece of a formula. grammar.lark lists the kinds that are parsed, and scope.py those they become.

    Attributes
    ----------
    parts
        The operands. Those of a name are its subscripts.
    text
        The LaTeX of a name, the digits of a number, or which function, relation or bracket this is.
    bold
        Whether a name stands for a vector or a matrix.
    spaced
        Whether a space was typed before it, which is all that tells ``1/2 x`` from ``1/2x``.
    keys
        Where sizes.py keeps the range of a sum, or the dimensions of a matrix.
    """

    kind: str
    parts: tuple["Node", ...] = ()
    text: str = ""
    bold: bool = False
    place: Place = field(default=Place(), compare=False, repr=False)
    spaced: bool = field(default=False, compare=False, repr=False)
    keys: tuple = field(default=(), compare=False, repr=False)

    def make(self, kind: str, *parts: "Node", text: str = "") -> "Node":
        """Return a new node that starts at the same place."""
        return Node(kind, parts, text, place=self.place, spaced=self.spaced)

    def map(self, change: Callable[["Node"], "Node"]) -> "Node":
        return replace(self, parts=tuple(map(change, self.parts))) if self.parts else self

    def is_a(self, kind: str, *texts: str) -> bool:
        return self.kind == kind and (not texts or self.text in texts)

    def is_letter(self, *texts: str) -> bool:
        """Say whether this is a name without subscripts or bold."""
        return self.is_a("name", *texts) and not self.parts and not self.bold

    @property
    def family(self) -> tuple[str, int, bool]:
        """What x_n and x_m share, and neither x nor a bold x_n does."""
        return self.text, len(self.parts), self.bold


Run = list[Node]  # factors as they were typed, with any signs of multiplication and division between
JOINTS = ("TIMES", "SLASH")
NONE = Node("none")  # a part that was left out, such as the limit of a sum


def number(value: int) -> Node:
    return Node("number", text=str(value))


MINUS_ONE = Node("minus", (number(1),))


def substituted(node: Node, values: Mapping[Node, Node]) -> Node:
    """Return the node with each name that is among the keys replaced by its value."""
    if node.kind == "name" and node in values:
        return values[node]
    return node.map(lambda part: substituted(part, values))


def walk(nodes: Iterable[Node], *kinds: str) -> Iterator[Node]:
    """Yield the nodes and all that lie within them, in reading order; only of these kinds, if any."""
    stack = list(nodes)[::-1]
    while stack:
        node = stack.pop()
        if not kinds or node.kind in kinds:
            yield node
        stack += node.parts[::-1]
