"""Tell numbers from vectors and matrices, and make their sizes fit.

Bold type says which names are vectors (small letters) and matrices (capitals). Plain text has no bold, so
there a name is promoted when nothing else would make sense, as the w and the x of ``w^T x``.

Products gain "matmul" and "scalar" nodes here, and I, |A| and w_j become "identity", "det" and "entry".
"""

import re
from dataclasses import replace

from .limits import Work
from .names import Names, is_capital, named_by
from .sizes import USUAL_SIZES, Key, Sizes
from .tree import MINUS_ONE, Misfit, Node, Unreadable, number, walk

Shape = tuple[Key, ...]  # (rows, columns), or () for a number
Shaped = tuple[Node, Shape]
ONE = "one"  # the columns of a vector
ZERO = number(0)


class Promotion(Exception):
    """A plain name turned out to be a vector or a matrix, so the text must be read again."""


def _kind(shape: Shape) -> str:
    if not shape:
        return "number"
    return "row vector" if shape[0] == ONE else "vector" if shape[1] == ONE else "matrix"


class Shapes:
    """``kinds`` outlives one reading. It holds "vector" or "matrix" for each name that was promoted."""

    def __init__(self, statements: list[Node], names: Names, sizes: Sizes, kinds: dict[tuple, str]) -> None:
        self.names, self.sizes, self.kinds = names, sizes, kinds
        self.work = Work()
        self.bold = {name.family[:2] for name in walk(statements, "name") if name.bold}
        self.guessing = bool(kinds.keys() - self.bold - {("I", 0)})
        self.bold |= kinds.keys()
        self.definitions = {
            named_by(s)[0][0].family[:2]: s.parts[0] for s in statements if s.kind == "define"
        }
        self.adopted: set[tuple] = set()  # names that are bold in a question, and may be plain in its answer

    def only_bold(self, names: list[Node]) -> set[tuple]:
        return self.bold - {name.family[:2] for name in names if not name.bold}

    def statement(self, node: Node) -> Node:
        if node.kind == "chain":
            start, *rest = node.parts
            steps = [part for part in rest if part.kind == "step"]
            sides, shape = self.alike([start, *(step.parts[0] for step in steps)])
            for step in steps:  # between vectors, ∝ means parallel
                if step.text == "propto" and not step.parts[1:] and not shape:
                    raise Unreadable(step.place, "say what varies, by ending the last line with: wrt x")
            steps = [
                replace(step, parts=(side, *(self.visit(v)[0] for v in step.parts[1:])))
                for step, side in zip(steps, sides[1:], strict=True)
            ]
            return replace(node, parts=(sides[0], *steps, *map(self.statement, rest[len(steps) :])))
        if node.kind in ("unless", "every"):
            variables = (self.visit(variable)[0] for variable in node.parts[1:])
            return replace(node, parts=(self.statement(node.parts[0]), *variables))
        if node.kind in ("property", "sized"):
            return self.declaration(node)
        if node.kind == "among":
            return node.map(self.number)
        if node.kind == "define":
            kind = _kind(self.visit(node.parts[1])[1])
            if kind in ("vector", "matrix"):
                self.declare(named_by(node)[0][0], kind)
        sides, shape = self.alike(list(node.parts))
        if _kind(shape) == "matrix" and node.kind == "compare" and node.text != "==":
            raise Unreadable(
                node.place, "compare entries, as in A_{ij} > 0, or write: given A positive definite"
            )
        return replace(node, parts=tuple(sides))

    def declaration(self, node: Node) -> Node:
        subject, *sizes = node.parts
        if node.text in ("real", "integer"):
            return replace(node, parts=(self.visit(subject)[0],))
        if sizes or node.text in ("vector", "matrix"):
            self.declare(subject, node.text or ("vector", "matrix")[len(sizes) - 1])
            subject, shape = self.visit(subject)
            for key, size in zip(shape, sizes, strict=False):
                self.sizes.fit(key, self.sizes.exactly(size), size.place)
            return replace(node, parts=(subject,))
        return replace(node, parts=(self.square(subject),))

    def declare(self, name: Node, kind: str) -> None:
        if _kind(self.named(name)[1]) != kind:
            if name.family[:2] in self.kinds and self.kinds[name.family[:2]] == f"declared {_other(kind)}":
                raise Misfit(name.place, "one name cannot be both a vector and a matrix")
            self.kinds[name.family[:2]] = f"declared {kind}"
            raise Promotion

    # ---- Promotion

    def candidate(self, node: Node) -> Node | None:
        """Return the plain name that would make this a vector or a matrix: the last of its first term."""
        if node.kind == "name":
            is_count = node.is_letter() and node.text in self.names.indices | self.names.sizes - {"I"}
            return None if is_count or self.named(node)[1] else node
        if node.kind == "power" and node.parts[1] != MINUS_ONE:
            return None
        if node.kind in ("add", "product"):
            if (
                any(name.bold or name.family[:2] in self.kinds for name in walk([node], "name"))
                and node.kind != "add"
            ):
                node = replace(node, parts=node.parts[-1:])
            options = node.parts if node.kind == "add" else node.parts[::-1]
            return next(filter(None, map(self.candidate, options)), None)
        passing = ("minus", "dotted", "power", "sum", "call", "expectation", "derivative")
        return self.candidate(node.parts[0]) if node.kind in passing else None

    def promote(self, node: Node, kind: str = "", certain: bool = False) -> None:
        """Read the text again if node can become a vector or a matrix. Unless certain, only in plain text."""
        name = self.candidate(node)
        if name is not None and (
            certain or self.guessing or name.family[:2] in self.bold or name.text == "I"
        ):
            natural = "matrix" if is_capital(name.text) else "vector"
            if kind in ("", natural):
                self.kinds[name.family[:2]] = natural
                raise Promotion

    # ---- Demands

    def number(self, node: Node) -> Node:
        found, shape = self.visit(node)
        if shape:
            raise Misfit(node.place, f"a number is needed here, but this is a {_kind(shape)}")
        return found

    def square(self, node: Node) -> Node:
        found, shape = self.visit(node)
        if not shape:
            self.promote(node, "matrix", certain=True)
        if _kind(shape) != "matrix":
            raise Misfit(node.place, f"a square matrix is needed here, but this is a {_kind(shape)}")
        self.sizes.fit(shape[0], shape[1], node.place)
        return found

    def alike(self, nodes: list[Node]) -> tuple[list[Node], Shape]:
        """Give terms, or sides, one shape. Zero has any."""
        visited = [self.visit(node) for node in nodes]
        common = next((shape for _, shape in visited if shape), ())
        for node, (found, shape) in zip(nodes, visited, strict=True):
            if found != ZERO and _kind(shape) != _kind(common):
                if not shape:
                    self.promote(node, _kind(common))
                raise Misfit(node.place, f"this is a {_kind(shape)}, but it stands beside a {_kind(common)}")
            for a, b in zip(shape, common, strict=False):
                if a != ONE:
                    self.sizes.fit(a, b, node.place)
        return [found for found, _ in visited], common

    # ---- Formulas

    def visit(self, node: Node) -> Shaped:
        self.work.count(node)
        match node.kind:
            case "name":
                return self.entry_of_namesake(node) or self.named(node)
            case "number" if node.bold:
                ones = self.sizes.dimension("ones", id(node))
                if node.text == "1":
                    return replace(node, kind="ones", keys=(ones,)), (ones, ONE)
                return replace(node, bold=False), ()
            case "add":
                terms, shape = self.alike(list(node.parts))
                return replace(node, parts=tuple(terms)), shape
            case "minus" | "sum" | "integral" | "limit" | "expectation":
                body, shape = self.visit(node.parts[0])
                return replace(node, parts=(body, *(self.visit(part)[0] for part in node.parts[1:]))), shape
            case "at":
                body, shape = self.visit(node.parts[0])
                return replace(node, parts=(body, *self.alike(list(node.parts[1:]))[0])), shape
            case "matrix":
                rows, columns = len(node.parts), len(node.parts[0].parts)
                written = node.map(lambda row: row.map(self.number))
                shape = tuple(ONE if n == 1 else self.sizes.exactly(number(n)) for n in (rows, columns))
                return (written, shape) if rows * columns > 1 else (written.parts[0].parts[0], ())
            case (
                "product"
                | "power"
                | "transpose"
                | "bars"
                | "norm"
                | "function"
                | "call"
                | "derivative"
                | "entry"
            ):
                return getattr(self, node.kind)(node)
            case "outer":  # of a covariance
                x, y = node.parts
                if self.visit(y)[1]:
                    return self.visit(node.make("product", x, y.make("transpose", y)))
                return self.visit(node.make("power", x, number(2)) if x == y else node.make("product", x, y))
            case "member" | "delta":
                return node, ()
        return node.map(self.number), ()

    def named(self, name: Node) -> Shaped:
        key = name.family[:2]
        if not name.bold and key not in self.kinds and key not in self.adopted:
            return name, ()
        name = replace(name, bold=True)
        if key not in self.definitions and (sized := re.fullmatch(r"I_\{([A-Z])\}", name.text)):
            size = self.sizes.exactly(name.make("name", text=sized[1]))
            return replace(name, kind="identity", keys=(size,)), (size, size)
        if key == ("I", 0) and key not in self.definitions:
            size = self.sizes.dimension("identity", id(name), len(self.sizes.pools))
            return replace(name, kind="identity", keys=(size,)), (size, size)
        kind = self.kinds.get(key, "matrix" if is_capital(name.text) else "vector")
        rows = self.sizes.dimension("rows", *key)
        shape = (rows, ONE if kind.endswith("vector") else self.sizes.dimension("columns", *key))
        return replace(name, keys=shape), shape

    def entry_of_namesake(self, name: Node) -> Shaped | None:
        """Read w_j as an entry of the vector w, and A_{ij} as one of the matrix A."""
        if name.bold or name.family[:2] in self.kinds.keys() | self.definitions.keys() | self.adopted:
            return None
        for count, kind in ((1, "vector"), (2, "matrix")):
            family, indices = name.parts[:-count], name.parts[-count:]
            if len(indices) == count and (name.text, len(family)) in self.bold and ZERO not in indices:
                whole, shape = self.named(replace(name, parts=family, bold=True))
                if _kind(shape) == kind:
                    return replace(name.make("entry", whole, *indices), keys=shape[:count]), ()
        return None

    def entry(self, node: Node) -> Shaped:
        (whole, shape), indices = self.visit(node.parts[0]), node.parts[1:]
        if not shape:
            self.promote(node.parts[0], certain=True)
        keys = tuple(key for key in shape if key != ONE)
        if len(keys) != len(indices) or _kind(shape) == "row vector":
            raise Misfit(node.place, "an entry is written (Ax)_i for a vector, and (AB)_{ij} for a matrix")
        return replace(node, parts=(whole, *indices), keys=keys), ()

    def transpose(self, node: Node) -> Shaped:
        operand, shape = self.visit(node.parts[0])
        if not shape and not any(walk([operand], "scalar")):
            self.promote(node.parts[0], certain=True)
            raise Misfit(
                node.place, "only a vector or a matrix has a transpose; for a power, use another letter"
            )
        return (replace(node, parts=(operand,)), shape[::-1]) if shape else (operand, ())

    def power(self, node: Node) -> Shaped:
        (base, shape), exponent = self.visit(node.parts[0]), self.number(node.parts[1])
        if node.parts[0].kind in ("norm", "bars") and base.is_a("function", "sqrt") and exponent == number(2):
            return base.parts[0], ()
        if shape:
            whole = exponent.parts[0] if exponent.kind == "minus" else exponent
            if _kind(shape) != "matrix":
                raise Misfit(node.place, "a vector has no powers; its squared length is x^T x or ||x||^2")
            if not (whole.kind == "number" and whole.text.isdigit()):
                raise Misfit(node.place, "the power of a matrix must be a whole number, such as 2 or -1")
            self.sizes.fit(shape[0], shape[1], node.place)
        return replace(node, parts=(base, exponent)), shape

    def bars(self, node: Node) -> Shaped:
        operand, shape = self.visit(node.parts[0])
        if _kind(shape) == "matrix":
            return node.make("function", self.square(node.parts[0]), text="det"), ()
        return self.norm(node) if shape else (node.make("function", operand, text="abs"), ())

    def norm(self, node: Node) -> Shaped:
        operand, shape = self.visit(node.parts[0])
        if not shape:
            self.promote(node.parts[0], "vector", certain=True)
        if _kind(shape) != "vector":
            raise Misfit(node.place, "a norm is of a column vector; for a matrix, write Tr(A^T A)")
        square = node.make("scalar", node.make("matmul", node.make("transpose", operand), operand))
        return node.make("function", square, text="sqrt"), ()

    def function(self, node: Node) -> Shaped:
        if node.text in ("trace", "det"):
            operand, shape = self.visit(node.parts[0])
            if not shape and any(walk([operand], "scalar")):
                return operand, ()
            return replace(node, parts=(self.square(node.parts[0]),)), ()
        if node.text == "diag":
            operand, shape = self.visit(node.parts[0])
            if not shape:
                self.promote(node.parts[0], "vector", certain=True)
            if _kind(shape) != "vector":
                raise Misfit(node.place, "diag makes a matrix of a column vector")
            return replace(node, parts=(operand,)), (shape[0], shape[0])
        if node.text == "gaussian" and any(self.visit(part)[1] for part in node.parts):
            self.visit(
                node.make("product", node.parts[2], node.make("add", *node.parts[:2]))
            )  # fits the sizes
            (x, mean), shape = self.alike(list(node.parts[:2]))
            if _kind(shape) != "vector" or x == ZERO:
                raise Misfit(node.place, "a Gaussian with a covariance matrix is the density of a vector")
            self.sizes.suggest(shape[0], "D", "M")  # which the typed normaliser may call it
            return node.make("function", x, mean, self.square(node.parts[2]), text="normal"), ()
        return node.map(self.number), ()

    def call(self, node: Node) -> Shaped:
        (head, shape), arguments = self.named(node.parts[0]), list(node.parts[1:])
        defined = self.definitions.get(head.family[:2])
        if defined is not None and defined.kind == "call":
            pairs = zip(arguments, defined.parts[1:], strict=True)
            return replace(node, parts=(head, *(self.alike(list(pair))[0][0] for pair in pairs))), shape
        return replace(node, parts=(head, *(self.visit(argument)[0] for argument in arguments))), shape

    def derivative(self, node: Node) -> Shaped:
        body, shape = self.visit(node.parts[0])
        variables = [self.visit(variable) for variable in node.parts[1:]]
        for variable, by in variables:
            if variable.kind == "name" and variable.family[:2] in self.bold:
                self.promote(variable)
            if variable.kind not in ("name", "entry") or variable.is_letter(*self.names.indices, ""):
                raise Unreadable(
                    variable.place, "differentiate by a real variable, not by an index or a constant"
                )
            if by and shape and {_kind(by), _kind(shape)} != {"vector"}:
                raise Misfit(variable.place, "this derivative has more than two indices; write it by entries")
            shape = (shape[0], by[0]) if by and shape else by or shape
        return replace(node, parts=(body, *(variable for variable, _ in variables))), shape

    def product(self, node: Node) -> Shaped:
        """Multiply the matrices in order. A stretch from a row vector to a column vector is a number."""
        typed = [part.parts[0] if part.kind == "dotted" else part for part in node.parts]
        visited = [self.visit(part) for part in typed]
        self.promote_neighbours(typed, [shape for _, shape in visited])
        numbers: list[Node] = []
        latest: Node | None = None  # the last stretch that became a number
        stretches: list[tuple[list[Node], Shape]] = []
        for part, (factor, shape) in zip(node.parts, visited, strict=True):
            if not shape:
                numbers.append(factor)
                continue
            factors, so_far = stretches[-1] if stretches else ([], ())
            if part.kind == "dotted" and _kind(so_far) == _kind(shape) == "vector":  # a dot product
                factors, so_far = [part.make("transpose", _matmul(factors))], so_far[::-1]
            if not so_far or (shape[0] == ONE and so_far[1] != ONE):
                stretches.append(([factor], shape))
                continue
            if so_far[1] == ONE and shape[0] != ONE:
                raise Misfit(
                    part.place, "this cannot follow a column vector; is a transpose missing, as in x^T y?"
                )
            if shape[0] != ONE:
                self.sizes.fit(so_far[1], shape[0], part.place)
            stretches[-1] = ([*factors, factor], (so_far[0], shape[1]))
            if stretches[-1][1] == (ONE, ONE):
                done = stretches.pop()[0]
                if numbers and numbers[-1] is latest:  # w^T d d^T w stays in one piece, as it was typed
                    done = [*numbers.pop().parts[0].parts, *done]
                numbers.append(latest := part.make("scalar", _matmul(done)))
        if len(stretches) > 1:
            raise Misfit(stretches[1][0][0].place, "a row vector cannot stand here; is its ^T one too many?")
        factors = [*numbers, *(_matmul(factors) for factors, _ in stretches)]
        return (replace(node, parts=tuple(factors)) if factors[1:] else factors[0]), stretches[0][
            1
        ] if stretches else ()

    def promote_neighbours(self, typed: list[Node], shapes: list[Shape]) -> None:
        """What follows a row vector or a matrix is no number, and nor is a capital before a vector."""
        for i in range(1, len(typed)):
            text, count, _ = typed[i - 1].family
            if shapes[i] and not shapes[i - 1] and text.endswith("'") and (text[:-1], count) in self.bold:
                raise Unreadable(typed[i - 1].place, "write a transpose as x^T, since x' is another name")
            if shapes[i - 1] and shapes[i - 1][1] != ONE and not shapes[i]:
                self.promote(typed[i])
            if shapes[i] and shapes[i][0] != ONE and not shapes[i - 1]:
                name = self.candidate(typed[i - 1])
                if name and name.text[0] not in USUAL_SIZES and name.family[:2] not in self.definitions:
                    self.promote(typed[i - 1], "matrix")


def _matmul(factors: list[Node]) -> Node:
    return factors[0].make("matmul", *factors) if factors[1:] else factors[0]


def _other(kind: str) -> str:
    return "vector" if kind == "matrix" else "matrix"
