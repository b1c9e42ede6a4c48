"""The limits on typed text, which lie far above a page of algebra."""

import math

from .tree import Node, Unreadable, walk

LONGEST_TEXT = 10_000  # characters
LONGEST_NUMBER = 50  # digits, as typed
DEEPEST = 20  # brackets within brackets
MOST_FACTORS = 60
MOST_STEPS = 60
MOST_TERMS = 1000  # of sums whose limits are numbers, and the most rows that a matrix may be given
MOST_NODES = 30_000  # of the text, with its definitions written out
MOST_DIGITS = 2000  # of any number that arithmetic on the typed ones could make


class Work:
    """Counts the nodes that a stage visits, since a short text can stand for a very long formula."""

    def __init__(self) -> None:
        self.left = MOST_NODES

    def count(self, node: Node) -> None:
        self.left -= 1
        if self.left < 0:
            raise Unreadable(node.place, "this is too long once it is written out; check it in parts")


def refuse_huge(statements: list[Node]) -> None:
    """Raise before sympy meets 9^9^9, since nothing can interrupt it while it multiplies."""
    growth = _Growth(statements)
    for statement in statements:
        growth.digits(statement, {}, ())


class _Growth:
    """Bounds the digits of a formula's value, taking each name as 1, or as 2 when it is raised to a power."""

    def __init__(self, statements: list[Node]) -> None:
        self.work = Work()
        self.meanings: dict[tuple, list[tuple[Node, Node]]] = {}
        for statement in statements:
            if statement.kind == "define" or statement.is_a("compare", "=="):
                for name, meaning in (statement.parts, statement.parts[::-1])[
                    : 1 + (statement.kind != "define")
                ]:
                    if name.kind in ("name", "call"):
                        self.meanings.setdefault(_key(name), []).append((name, meaning))

    def digits(self, node: Node, bound: dict[tuple, float], within: tuple) -> float:
        self.work.count(node)
        found = self._digits(node, bound, within)
        if found > MOST_DIGITS:
            raise Unreadable(node.place, f"this could make a number of more than {MOST_DIGITS} digits")
        return found

    def _digits(self, node: Node, bound: dict[tuple, float], within: tuple) -> float:
        if node.kind == "number":
            mantissa, _, exponent = node.text.lower().partition("e")
            whole = math.log10(max(int(mantissa.replace(".", "")), 10 ** len(mantissa.partition(".")[2])))
            return whole + abs(int(exponent or 0))
        if node.kind == "at":
            point = self.digits(node.parts[2], bound, within)
            return self.digits(node.parts[0], bound | {_key(node.parts[1]): point}, within)
        parts = [self.digits(part, bound, within) for part in node.parts[node.kind == "call" :]]
        if node.kind in ("name", "call"):
            return self._named(node, parts, bound, within)
        if node.kind == "power" and not node.parts[0].is_a("constant", "e"):
            return max(parts[0], math.log10(2)) * _value(parts[1])
        if node.kind == "power" or node.is_a("function", "exp"):  # exp(n ln 2) is 2^n
            inside = list(walk(node.parts[-1:]))
            has_logarithm = parts[-1] > 4 and any(part.is_a("function", "ln") for part in inside)
            is_number = all(part.kind != "name" for part in inside)
            return _value(parts[-1]) / 4 if has_logarithm or is_number else parts[-1]
        if node.is_a("function", "factorial", "gamma", "binomial"):
            return _value(parts[0]) * parts[0]
        if node.is_a("function", "ln"):
            return math.log10(max(parts[0], 1))
        if node.kind in ("sum", "prod", "sized"):
            terms = _value(max(parts[-2:]))
            if terms > MOST_TERMS * 1.001:
                raise Unreadable(
                    node.place, f"a limit or a size that is a number may be at most {MOST_TERMS}"
                )
            return parts[0] * terms if node.kind == "prod" else parts[0] + max(parts[-2:])
        if node.kind == "product":
            return sum(parts)
        return max(parts, default=0) + (math.log10(len(parts)) if node.kind == "add" else 0)

    def _named(self, node: Node, arguments: list[float], bound: dict[tuple, float], within: tuple) -> float:
        key = _key(node)
        if key in bound:
            return bound[key]
        found = max(arguments, default=0) if node.kind == "call" else 0
        for name, meaning in self.meanings.get(key, ()) if key not in within else ():
            parameters = name.parts[name.kind == "call" :]
            given = {_key(p): a for p, a in zip(parameters, arguments, strict=False) if p.kind == "name"}
            found = max(found, self.digits(meaning, bound | given, (*within, key)))
        return found


def _key(named: Node) -> tuple:
    return (*named.parts[0].family, "call") if named.kind == "call" else named.family


def _value(digits: float) -> float:
    return 10 ** min(digits, 300)
