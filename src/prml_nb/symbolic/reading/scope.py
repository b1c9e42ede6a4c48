"""Turn runs of factors into formulas: decide how far each sum, function, derivative and slash reaches.

The kinds of node that come out, with their parts:

    number, name, infinity, const       call (name, *arguments), function (*arguments)
    add (*terms), minus (term)          sum, prod (body, index, lower, upper)
    product (*factors), over (factor)   integral (body, variable, lower, upper)
    dotted (factor), power (base, n)    derivative (body, *variables), limit, at (body, variable, point)
    transpose, bars, norm (operand)     expectation (body, variable), member (index, set)
    entry (matrix, *indices)            matrix (*rows), row (*entries), compare (lhs, rhs)
"""

from dataclasses import replace

from .calls import Calls, base_of, bracket_of
from .derivatives import quotient_of_differentials, read_derivative, read_evaluated
from .functions import raised_call, read_call, read_function
from .limits import MOST_FACTORS, Work
from .scripts import contents, is_transpose
from .sums import read_limit, read_repeated
from .tree import JOINTS, MINUS_ONE, NONE, Node, Run, Unreadable, number, walk


class Scope:
    def __init__(self, calls: Calls) -> None:
        self.calls = calls
        self.work = Work()

    def formula(self, node: Node) -> Node:
        self.work.count(node)
        if node.kind == "add":
            return self.terms(node)
        if node.kind == "relation" or node.kind == "property":
            raise Unreadable(
                node.parts[:2][-1].place, "a relation cannot stand here; an indicator is I(a = b)"
            )
        run = list(node.parts) if node.kind == "run" else [node]
        if len(run) > MOST_FACTORS:
            raise Unreadable(node.place, f"a product may have at most {MOST_FACTORS} factors")
        return self.product(run)

    def terms(self, node: Node) -> Node:
        terms, negative = [], False
        run: Run = []
        for part in (*node.parts, NONE):
            if run and not _awaits_operand(run):
                term = self.formula(run[0].make("run", *run))
                terms.append(term.make("minus", term) if negative else term)
                run, negative = [], False
            if part.kind == "SIGN" and not run:
                negative ^= part.text == "-"
            elif part is not NONE:
                run += part.parts if part.kind == "run" else [part]
        terms += [self.formula(run[0].make("run", *run))] if run else []  # which says what is missing
        return node.make("add", *terms) if len(terms) > 1 else terms[0]

    def product(self, run: Run) -> Node:
        factors: list[Node] = []
        while run:
            joint = run[0] if run[0].kind in JOINTS else NONE
            operand = run[joint is not NONE :]
            if not operand or (joint is not NONE and not factors):
                raise Unreadable(joint.place, "this needs a number or a letter on each side")
            if factors and joint is NONE:
                _refuse_adjacent_numbers(factors[-1], operand[0])
            factor, run = self.factor(operand)
            if joint.kind == "SLASH":
                _refuse_open_denominator(operand[: len(operand) - len(run)], run)
                factor = factor.make("over", factor)
            factors.append(factor.make("dotted", factor) if joint.is_a("TIMES", ".") else factor)
        # What precedes a bare |_{x=0} is evaluated as a whole.
        if len(factors) > 1 and factors[-1].is_a("at", "bar"):
            last, *where = factors[-1].parts
            return last.make("at", factors[0].make("product", *factors[:-1], last), *where)
        return factors[0].make("product", *factors) if len(factors) > 1 else factors[0]

    def factor(self, run: Run) -> tuple[Node, Run]:
        """Return the first factor of a run, and what is left."""
        first, rest = run[0], run[1:]
        if first.kind == "SIGN" and rest:
            factor, rest = self.factor(rest)
            return (factor.make("minus", factor) if first.text == "-" else factor), rest
        if evaluated := read_evaluated(self, run):
            return evaluated
        if derivative := read_derivative(self, run):
            return derivative
        if first.kind == "BIG":
            return read_limit(self, first, rest) if first.text == "lim" else read_repeated(self, first, rest)
        if first.kind == "FUNCTION":
            return read_function(self, first, rest)
        name, bracket = base_of(first), bracket_of(rest[0]) if rest else None
        if name.kind == "name" and bracket and (meaning := self.calls.meaning(first, bracket)) != "product":
            return self.wrapped(
                rest[0], raised_call(self, first, read_call(self, meaning, name, bracket))
            ), rest[1:]
        if first.is_a("raised", "bare") and name.is_letter("e") and rest and _glued(rest[0]):
            raise Unreadable(rest[0].place, "write e^{ax} for one exponent, or e^a x for a product")
        return self.wrapped(first, self.atom(name)), rest

    def atom(self, node: Node) -> Node:
        match node.kind:
            case "NUMBER" | "INFINITY":
                return replace(node, kind=node.kind.lower())
            case "CONSTANT":
                return node.make("const")
            case "name":
                if bracket := self.calls.arguments(node, differentiated=False):
                    return read_call(self, self.calls.meaning(node, bracket), node, bracket)
                return self.name(node)
            case "bracket":
                return self.bracket(node)
            case "pair":
                first, second = (self.bracket(part) for part in node.parts[1:])
                if node.parts[0].text == "root":
                    return node.make(
                        "power", second, first.make("product", number(1), first.make("over", first))
                    )
                if node.parts[0].text == "binomial":
                    return node.make("function", first, second, text="binomial")
                return node.make("product", first, second.make("over", second), text="fraction")
            case "matrix":
                return self.matrix(node)
            case "entry":
                return node.make("entry", *map(self.formula, node.parts))
            case "integral":
                body, variable, lower, upper = (p if p is NONE else self.formula(p) for p in node.parts)
                if variable.kind != "name" or (lower is NONE) != (upper is NONE):
                    raise Unreadable(node.place, r"write \int_a^b f(x) dx, or leave out both limits")
                return node.make("integral", body, variable, lower, upper)
            case "PARTIAL":
                raise Unreadable(node.place, r"write a derivative as \partial E/\partial w or d/dw (...)")
        raise Unreadable(node.place, "this needs brackets, as in e^{ln x} or (ln x)^2")

    def name(self, node: Node) -> Node:
        return node.map(lambda part: part if part.kind == "LABEL" else self.subscript(part))

    def subscript(self, node: Node) -> Node:
        return self.name(node) if node.kind == "name" else self.formula(node)

    def bracket(self, node: Node) -> Node:
        opener, _, closer = node.parts
        inside = contents(node)
        if opener.text != closer.text:
            raise Unreadable(closer.place, "this does not match the bracket that it closes")
        if any(separator.kind != "COMMA" for separator in inside[1::2]):
            raise Unreadable(inside[1].place, "this belongs in the brackets of a function, as in p(t | x)")
        items = [self.formula(item) for item in inside[::2]]
        value = node.make("matrix", *(item.make("row", item) for item in items), text="list")
        value = value if len(items) > 1 else items[0]
        return node.make({"|": "bars", "||": "norm"}[opener.text], value) if "|" in opener.text else value

    def matrix(self, node: Node) -> Node:
        rows: list[list[Node]] = [[]]
        for part in node.parts[1:-1]:
            if part.kind == "ROW":
                rows.append([])
            elif part.kind != "CELL":
                rows[-1].append(self.formula(part))
        if len({len(row) for row in rows}) > 1:
            raise Unreadable(node.place, "every row of a matrix needs the same number of entries")
        return node.make("matrix", *(row[0].make("row", *row) for row in rows))

    def wrapped(self, node: Node, core: Node) -> Node:
        """Put the powers and other marks of node around core, which is what its base was read as."""
        if node is base_of(node):
            return core
        return self.wrapped_once(node, self.wrapped(node.parts[0], core))

    def wrapped_once(self, node: Node, core: Node) -> Node:
        if node.kind == "factorial":
            return node.make("function", core, text="factorial")
        if node.kind == "at":
            point = node.parts[1]
            if point.kind != "relation" or len(point.parts) != 3 or point.parts[0].kind != "name":
                raise Unreadable(point.place, "say where to evaluate, as in (dE/dx)|_{x=0}")
            barred = node.parts[0].kind == "bracket" and node.parts[0].parts[0].text == "|"
            core = core.parts[0] if barred else core  # \left. f \right|_{x=0}
            where = self.name(point.parts[0]), self.formula(point.parts[2])
            return node.make("at", core, *where, text="" if barred else "bar")
        return self.power(core, node.parts[1])

    def power(self, base: Node, exponent: Node) -> Node:
        if is_transpose(exponent):
            return base if base.is_a("matrix", "list") else base.make("transpose", base)  # PRML's (a, b)^T
        if base.kind == "entry":
            raise Unreadable(
                exponent.place, "write (F)|_{x=b} - (F)|_{x=a} between limits, and ((Ax)_i)^2 for a power"
            )
        value = self.formula(exponent)
        if value.kind == "minus" and value.parts[0].is_letter("T") and base.bold:
            return base.make("transpose", base.make("power", base, MINUS_ONE))
        return base.make("power", base, value)


def _awaits_operand(run: Run) -> bool:
    """Say whether a minus after this belongs to it, as in ``sum_n -x_n`` and ``d/dx -x^2``."""
    if run[-1].kind in ("BIG", "FUNCTION", "NABLA", "SIGN"):
        return True
    endings = (quotient_of_differentials(run[start:]) for start in range(max(len(run) - 6, 0), len(run)))
    return any(ending and not ending[0] and not ending[2] for ending in endings)


def _glued(node: Node) -> bool:
    return not node.spaced and base_of(node).kind == "name" and not base_of(node).is_letter("e")


def _refuse_adjacent_numbers(before: Node, after: Node) -> None:
    if before.kind == "number" and base_of(after).kind == "NUMBER":
        raise Unreadable(after.place, "put * or + between two numbers, and no space or comma within one")
    is_fraction = after.kind == "pair" and after.parts[0].text == "fraction"
    if (
        before.kind == "number"
        and is_fraction
        and not any(walk([after], "name", "add", "raised", "FUNCTION"))
    ):
        raise Unreadable(after.place, "put * or + between a number and a fraction")


def _refuse_open_denominator(denominator: Run, rest: Run) -> None:
    """``1/2 x`` is half of x, and ``1/N \\sum`` a mean; but people mean two things by ``1/2x``."""
    if not rest or rest[0].kind in (*JOINTS, "BIG", "integral"):
        return
    last = base_of(denominator[-1])
    closed = last.kind in ("NUMBER", "bracket")
    if not (closed and (rest[0].spaced or rest[0].kind == "FUNCTION")):
        raise Unreadable(rest[0].place, "write a/(b c) to divide by both, or (a/b) c to divide by one")
