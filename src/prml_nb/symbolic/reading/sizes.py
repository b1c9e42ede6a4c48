"""Find what each index ranges over and how large each matrix is: the most general sizes that fit."""

import re
from collections.abc import Hashable
from dataclasses import dataclass, field, replace

from .names import Names, letters, named_by
from .tree import NONE, Misfit, Node, Place, number, walk

Key = Hashable  # an index, a slot of an array, or the rows or columns of a matrix
Span = tuple[Node, Node]
ONE = number(1)
USUAL_SIZES = ("N", "K", "M", "D")
SPARE_SIZES = "DMLPRSUVWXYZ"


@dataclass
class _Pool:
    """Keys that must have one range, and what the text says of it."""

    spans: list[Span] = field(default_factory=list)  # the limits of its sums
    letters: list[str] = field(default_factory=list)  # the indices that are summed over it, or free in it
    size: Node | None = None  # declared, or the size of a written-out matrix
    is_summed: bool = False
    is_dimension: bool = False
    settled: Span | None = None


class Sizes:
    """Call ``fit`` and ``survey`` on a text, then ``settle``. No later text changes what is settled."""

    def __init__(self, statements: list[Node], names: Names) -> None:
        self.names = names
        self.pools: dict[Key, _Pool] = {}
        self.typed = letters(statements)
        self.spans_by_letter: dict[str, Span] = {}
        meanings = (pair for s in statements if s.kind == "define" for pair in named_by(s))
        # J may be a cost and H a function, and then they cannot also be the sizes for j and h.
        self.taken = {name.text for name, meaning in meanings if meaning.kind != "number"}
        self.taken |= {call.parts[0].text.partition("(")[0] for call in walk(statements, "call")}
        self.taken |= {name.text for name in walk(statements, "name") if name.bold}
        self.taken = self.taken - {*USUAL_SIZES, "I"} | names.indices

    def pool(self, key: Key) -> _Pool:
        return self.pools.setdefault(key, _Pool())

    def dimension(self, *key: Key) -> Key:
        self.pool(key).is_dimension = True
        return key

    def exactly(self, size: Node) -> Key:
        key = self.dimension("size", size)
        self.pool(key).size = size
        return key

    def suggest(self, key: Key, *sizes: str) -> None:
        """Call a dimension by one of these letters, if the text has it and it is no other size."""
        self.pool(key).letters += [size.lower() for size in sizes if size in self.typed - self.names.sizes]

    def fit(self, a: Key, b: Key, place: Place) -> None:
        """Make two dimensions equal."""
        sizes = {pool.size or pool.settled[1] for pool in map(self.pool, (a, b)) if pool.size or pool.settled}  # type: ignore[index]
        if len(sizes) > 1:
            raise Misfit(place, "the sizes of these vectors or matrices do not fit; is a transpose missing?")
        self._unite(a, b)

    def _unite(self, a: Key, b: Key) -> None:
        kept, other = sorted(map(self.pool, (a, b)), key=lambda pool: pool.settled is None)
        if kept is other or other.settled:
            return
        kept.spans += other.spans
        kept.letters += other.letters
        kept.size = kept.size or other.size
        kept.is_summed |= other.is_summed
        kept.is_dimension |= other.is_dimension
        self.pools |= {key: kept for key, pool in self.pools.items() if pool is other}

    def survey(self, node: Node, bound: dict[str, Key], guest: bool) -> Node:
        """Unite the indices that fill one slot. Return the node with a key in each sum that lacks limits."""
        if node.kind in ("sum", "prod"):
            return self._survey_sum(node, bound, guest)
        slots: list[tuple[Key, Node]] = []
        if node.kind == "name":
            slots = [(("slot", *node.family[:2], i), index) for i, index in enumerate(node.parts)]
        elif node.kind == "entry":
            slots = list(zip(node.keys, node.parts[1:], strict=True))
        elif node.kind == "delta":
            slots = [(("delta", id(node)), index) for index in node.parts]
        for slot, index in slots:
            for letter in sorted(letters([index]) & self.names.indices)[:1]:
                self.pool(bound.get(letter, letter)).letters.append(letter)
                self._unite(bound.get(letter, letter), slot)
        return node.map(lambda part: self.survey(part, bound, guest))

    def _survey_sum(self, node: Node, bound: dict[str, Key], guest: bool) -> Node:
        body, index, lower, upper = node.parts
        lower = ONE if lower is NONE and upper is not NONE else lower
        # The k of an answer's sum need not be the k of the question.
        key = (index.text, id(node)) if guest or upper is not NONE else index.text
        self.pool(key).letters.insert(0, index.text)
        self.pool(key).is_summed = True
        if upper is not NONE and not letters([lower, upper]) & self.names.indices:
            self.pool(key).spans.append((lower, upper))
            self.spans_by_letter.setdefault(index.text, (lower, upper))
        body = self.survey(body, bound | {index.text: key}, guest)
        if guest:
            self._unite(key, index.text)
        return replace(node, parts=(body, index, lower, upper), keys=(key,))

    def settle(self) -> None:
        for pool in self.pools.values():
            if not pool.settled and (pool.is_summed or pool.is_dimension):
                pool.settled = self._span(pool)
                self.names.sizes |= letters(pool.settled)

    def _span(self, pool: _Pool) -> Span:
        if pool.size:
            return ONE, pool.size
        spans = pool.spans or [self.spans_by_letter[c] for c in pool.letters if c in self.spans_by_letter]
        if spans:
            return next((span for span in spans if span[1].is_letter() and span[0] == ONE), spans[0])
        capitals = [
            c.upper() for c in pool.letters if re.fullmatch("[a-z]", c) and c.upper() not in self.taken
        ]
        usual = [size for size in USUAL_SIZES if size in capitals]
        spare = [c for c in SPARE_SIZES if c not in self.typed | self.taken | self.names.sizes]
        numbered = f"N_{{{sum(bool(other.settled) for other in self.pools.values())}}}"
        size = [
            *(c for c in usual + capitals if c in self.typed - {"I"}),
            *usual,
            *capitals,
            *spare,
            numbered,
        ][0]
        return ONE, Node("name", text=size)

    def span(self, key: Key) -> Span:
        """Return the limits of a sum that has none, or 1 and the size of a dimension."""
        return self.pool(key).settled or (NONE, NONE)

    def widest(self, letter: str) -> Span | None:
        """Return the range of a free index, which reaches as far as any sum over its slots."""
        pool = self.pool(letter)
        if not pool.settled or pool.is_dimension:
            return pool.settled
        lower, upper = pool.settled
        for start, end in pool.spans:
            lower = start if start == number(0) else lower
            upper = (
                end
                if end.kind == "add" and end.parts[0] == upper and end.parts[1].kind == "number"
                else upper
            )
        return lower, upper
