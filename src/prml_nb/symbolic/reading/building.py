"""Turn resolved trees into sympy, keeping the form that was typed so that the reader can recognise it."""

import re
from collections.abc import Callable
from dataclasses import replace

import sympy as sp

from .interim import Entry, Expectation, Group, Indicator, Matrices, Scalar, grouped, shape
from .names import Names, in_bold
from .shapes import ONE
from .sizes import Sizes, Span
from .tree import NONE, Node, Unreadable, walk

Bound = dict[str, sp.Expr]  # the index that each letter stands for, within sums
FUNCTIONS: dict[str, Callable[..., sp.Expr]] = {
    "ln": sp.log, "abs": sp.Abs, "max": sp.Max, "min": sp.Min, "trace": sp.Trace, "det": sp.Determinant,
    "diag": sp.DiagMatrix, "indicator": Indicator, "logit": lambda p: sp.log(p / grouped(1, -p)),
}  # fmt: skip
_a, _mean, _variance = (sp.Dummy(name, real=True) for name in ("a", r"\mu", "v"))
SIGMOID, PROBIT, GAUSSIAN = (
    sp.Function(name) for name in (r"\sigma", r"\Phi", r"\mathcal{N}(#1 \mid #2, #3)")
)
STANDARD = {
    "sigmoid": sp.Eq(SIGMOID(_a), 1 / (1 + sp.exp(-_a)), evaluate=False),
    "probit": sp.Eq(PROBIT(_a), (1 + sp.erf(_a / sp.sqrt(2))) / 2, evaluate=False),
    "gaussian": sp.Eq(
        GAUSSIAN(_a, _mean, _variance),
        sp.exp(-((_a - _mean) ** 2) / (2 * _variance)) / sp.sqrt(2 * sp.pi * _variance),
        evaluate=False,
    ),
}


def plain(expr: sp.Basic) -> sp.Basic:
    """Return expr as sympy would have made it, without the Groups that keep its typed form."""
    args = [plain(arg) for arg in expr.args] if isinstance(expr, sp.Basic) and not expr.is_symbol else []
    if not args or isinstance(expr, (sp.Idx, Matrices, sp.MatrixBase)):
        return expr
    if type(expr).__name__ == "MatrixGroup":
        return sp.MatAdd(*args).doit(deep=False) if all(a.is_Matrix for a in args) else grouped(*args)
    if isinstance(expr, Group):
        return sp.Add(*args)
    if isinstance(expr, sp.Rel):
        return expr.func(*args, evaluate=False)
    rebuilt = expr.func(*args)
    return rebuilt.doit(deep=False) if isinstance(rebuilt, (sp.MatMul, sp.Transpose)) else rebuilt


class Builder:
    def __init__(self, statements: list[Node], names: Names, sizes: Sizes) -> None:
        self.names, self.sizes = names, sizes
        self.integers = {s.parts[0].family for s in statements if s.is_a("property", "integer")}
        self.arities: dict[tuple[str, bool], int] = {}
        self.standard: dict[str, sp.Eq] = {}  # the standard functions that were used
        self.memberships: dict[sp.Basic, sp.Basic] = {}
        self.sigma_is_taken = (r"\sigma", 0, False) in names.defined
        # sympy's functions take and give only numbers, so those of vectors are written out at each use.
        definitions = [s for s in statements if s.kind == "define" and s.parts[0].kind == "call"]
        self.written_out = {s.parts[0].parts[0].family: s for s in definitions}
        while ordinary := [key for key, s in self.written_out.items() if not self._involves_vectors(s)]:
            del self.written_out[ordinary[0]]
        moving = walk(statements, "derivative", "integral", "expectation", "limit", "at")
        self.moved = {
            (node.kind, (v.parts[0] if v.kind == "entry" else v).text)
            for node in moving
            for v in (node.parts[1:] if node.kind == "derivative" else node.parts[1:2])
        }
        self.algebraic = {name.text for name in _outside_calls(statements) if name.bold}

    def _involves_vectors(self, definition: Node) -> bool:
        own = definition.parts[0].parts[0].family
        return any(
            any(part.bold for part in call.parts) or call.parts[0].family in self.written_out.keys() - {own}
            for call in walk([definition], "call")
        )

    def formula(self, node: Node, bound: Bound | None = None) -> sp.Expr:
        bound = bound or {}
        match node.kind:
            case "number":
                return sp.Rational(node.text)
            case "infinity":
                return sp.oo
            case "constant":
                return sp.E if node.text == "e" else sp.pi
            case "name":
                return self.name(node, bound)
            case "identity":
                return sp.Identity(self.size(node.keys[0]))
            case "ones":
                return sp.OneMatrix(self.size(node.keys[0]), 1)
            case "sum" | "prod":
                return self.repeated(node, bound)
            case "call":
                return self.call(node, bound)
            case "member":
                return self.member(node, bound)
            case "delta":
                return sp.KroneckerDelta(*(self.count(index, bound) for index in node.parts))
            case "entry":
                indices = [self.count(index, bound) for index in node.parts[1:]]
                return _entry(_matrix(self.formula(node.parts[0], bound)), *indices)
            case "matrix":
                return sp.ImmutableMatrix([[self.formula(e, bound) for e in row.parts] for row in node.parts])
            case "integral" | "expectation":
                return self.averaged(node, bound)
        return self.combined(node, [self.formula(part, bound) for part in node.parts])

    def combined(self, node: Node, parts: list[sp.Expr]) -> sp.Expr:
        first = parts[0]
        match node.kind:
            case "add":
                return grouped(*parts)
            case "minus":
                return (
                    -(grouped(first) if first.could_extract_minus_sign() else first)
                    if not shape(first)
                    else _scaled(-1, first)
                )
            case "over":
                return 1 / (grouped(first) if sp.denom(first) != 1 else first)
            case "product":
                return _scaled(_product(parts[:-1]), parts[-1]) if shape(parts[-1]) else _product(parts)
            case "matmul":
                return sp.MatMul(*map(_matrix, parts))
            case "scalar":
                return Scalar(first)
            case "transpose":
                return sp.Transpose(_matrix(first))
            case "power":
                return _power(*parts)
            case "compare":
                return sp.Rel(*parts, node.text, evaluate=False)
            case "derivative":
                return sp.Derivative(first, *parts[1:], evaluate=False)
            case "limit":
                return sp.Limit(first, parts[1], plain(parts[2]), node.text or "+-")
            case "at":
                return sp.Subs(*parts)
            case "normal":
                x, mean, covariance = parts
                gap = _matrix(x if mean == 0 else grouped(x, _scaled(-1, mean)))
                distance = Scalar(sp.MatMul(sp.Transpose(gap), sp.Inverse(_matrix(covariance)), gap))
                volume = grouped(2 * sp.pi) ** (shape(x)[0] / 2) * sp.sqrt(
                    sp.Determinant(_matrix(covariance))
                )
                return sp.exp(-distance / 2) / volume
            case "function":
                return self.function(node.text, parts)
        raise Unreadable(node.place, "this cannot stand in a formula")

    def function(self, name: str, arguments: list[sp.Expr]) -> sp.Expr:
        if name == "sigmoid" and self.sigma_is_taken:
            return 1 / grouped(1, sp.exp(-arguments[0]))
        if name in STANDARD:
            return self.standard.setdefault(name, STANDARD[name]).lhs.func(*arguments)
        if name == "sqrt":
            return _power(arguments[0], sp.S.Half)
        function = FUNCTIONS.get(name) or getattr(sp, name)
        if shape(arguments[0]):
            return function(_matrix(arguments[0]))
        if name in ("max", "min", "factorial", "binomial"):
            return function(*map(plain, arguments), evaluate=False)
        value = function(*arguments)
        as_typed = name in ("indicator", "logit") or (
            value.func == function and value.args == tuple(arguments)
        )
        return value if as_typed else function(*map(Group, arguments))

    def size(self, key: object) -> sp.Expr:
        return sp.S.One if key == ONE else self.count(self.sizes.span(key)[1], {})  # type: ignore[index]

    def count(self, node: Node, bound: Bound) -> sp.Expr:
        """Return an index, a limit or a size."""
        value = plain(self.formula(node, bound))
        if not (value.is_integer or value.is_infinite):
            raise Unreadable(node.place, "a whole number is needed here, such as 1, N or n + 1")
        return value

    def index(self, letter: str, span: Span | None, bound: Bound) -> sp.Expr:
        label = sp.Symbol(letter, integer=True)
        return sp.Idx(label, tuple(self.count(end, bound) for end in span)) if span else label

    def name(self, node: Node, bound: Bound) -> sp.Expr:
        if node.is_letter() and node.text in self.names.indices:
            return bound.get(node.text) or self.index(node.text, self.sizes.widest(node.text), {})
        if node.is_letter() and node.text in self.names.sizes:
            return sp.Symbol(node.text, integer=True, positive=True)
        indices = tuple(self.count(index, bound) for index in node.parts)
        text = self.spelled(node)
        if node.bold and node.keys:
            rows, columns = map(self.size, node.keys)
            return Matrices(text, rows, columns)[indices] if indices else sp.MatrixSymbol(text, rows, columns)
        facts = {"integer" if node.family in self.integers else "real": True}
        return sp.IndexedBase(text, **facts)[indices] if indices else sp.Symbol(text, **facts)

    def spelled(self, name: Node) -> str:
        """Return the LaTeX of a name. x_{ni} gets another name than x_n, since it is another array."""
        count = len(name.parts)
        is_second = count and self.arities.setdefault((name.text, name.bold), count) != count
        text = _with_places(name) if is_second else name.text
        return in_bold(text) if name.bold else text

    def repeated(self, node: Node, bound: Bound) -> sp.Expr:
        body, letter, lower, upper = node.parts
        usual = self.sizes.span(node.keys[0]) or (lower, upper)
        index = self.index(
            letter.text, (usual[0] if lower is NONE else lower, usual[1] if upper is NONE else upper), bound
        )
        inner = self.formula(body, bound | {letter.text: index})
        total = (sp.Sum if node.kind == "sum" else sp.Product)(inner, (index, index.lower, index.upper))
        return grouped(total) if shape(inner) else total

    def averaged(self, node: Node, bound: Bound) -> sp.Expr:
        body, variable, *limits = node.parts
        if (
            variable.kind != "name"
            or variable.parts
            or variable.text in self.names.indices | self.names.sizes
        ):
            raise Unreadable(variable.place, "integrate or average over a plain variable, such as x")
        is_vector = variable.bold and variable.text in self.algebraic
        if is_vector and node.kind == "integral":
            raise Unreadable(variable.place, "an integral is over one number, or over a function's argument")
        x = self.name(variable if is_vector else replace(variable, keys=()), bound)
        inner = self.formula(body, bound)
        if node.kind == "expectation":
            return Expectation(inner, x)
        ends = [plain(self.formula(end, bound)) for end in limits if end is not NONE] or [-sp.oo, sp.oo]
        return sp.Integral(inner, (x, *ends))

    def member(self, node: Node, bound: Bound) -> sp.Expr:
        """The n ∈ C_k under a sum is an array of zeros and ones."""
        index, group = node.parts
        text = _with_places(group, after=1)
        flag = self.name(node.make("name", index, *group.parts, text=rf"I(#1 \in {text})"), bound)
        self.memberships.setdefault(flag.base, sp.Contains(flag, sp.FiniteSet(0, 1), evaluate=False))
        return flag

    def call(self, node: Node, bound: Bound) -> sp.Expr:
        head, *arguments = node.parts
        definition = self.written_out.get(head.family)
        if definition and definition.parts[0].parts[1:] != node.parts[1:]:
            return self.formula(_written_out(definition, node), bound)
        if definition or head.bold:
            return self.name(self.as_one_name(node, checked=not definition), bound)
        values = [self.count(index, bound) for index in head.parts] + [
            self.point(a, bound) for a in arguments
        ]
        places = iter(range(len(head.parts) + 1, len(values) + 1))
        pattern = re.sub("#", lambda _: f"#{next(places)}", node.text)
        return sp.Function(head.text if pattern == "#1" else f"{_with_places(head)}({pattern})", real=True)(
            *values
        )

    def point(self, argument: Node, bound: Bound) -> sp.Expr:
        """A vector that an arbitrary function is applied to counts as one point, with no entries."""
        if argument.kind == "name" and argument.bold:
            moved = {kind for kind, text in self.moved if text == argument.text}
            if not (moved - {"integral", "expectation"} or (moved and argument.text in self.algebraic)):
                return self.name(replace(argument, keys=()), bound)
        elif not shape(value := self.formula(argument, bound)):
            return value
        raise Unreadable(argument.place, "define this function first, as in: given E(w) := w^T A w")

    def as_one_name(self, call: Node, checked: bool) -> Node:
        """Read the vector φ(x_n) as the nth of a family, which is right only while x stays as it is."""
        head, *arguments = call.parts
        indices, texts = list(head.parts), []
        for argument in arguments:
            if argument.kind != "name" or (checked and any(text == argument.text for _, text in self.moved)):
                raise Unreadable(
                    argument.place, "give this vector a name without an argument, or use its entries"
                )
            text = _with_places(argument, after=len(indices))
            texts.append(in_bold(text) if argument.bold else text)
            indices += argument.parts
        filled = iter(texts)
        text = f"{_with_places(head)}({re.sub('#', lambda _: next(filled), call.text)})"
        return replace(head, text=text, parts=tuple(indices))


def _with_places(name: Node, after: int = 0) -> str:
    """Return a name with the places of its indices marked #1, #2 and so on, or from a later number."""
    places = " ".join(f"#{i + 1}" for i in range(len(name.parts)))
    text = f"{name.text}_{{{places}}}" if places and "#" not in name.text else name.text
    return re.sub(r"#(\d)", lambda place: f"#{int(place[1]) + after}", text)


def _outside_calls(nodes: list[Node] | tuple[Node, ...]) -> list[Node]:
    """Return the names that are more than the argument of a function, or the variable of an average."""
    found = []
    for node in nodes:
        if node.kind == "name":
            found.append(node)
        elif node.kind == "call":
            found += _outside_calls([part for part in node.parts if part.kind != "name"])
        else:
            found += _outside_calls(
                node.parts[:1] if node.kind in ("integral", "expectation") else node.parts
            )
    return found


def _written_out(definition: Node, call: Node) -> Node:
    """Return the meaning of a defined function, with these arguments in place of its parameters."""
    (head, *parameters), meaning = definition.parts[0].parts, definition.parts[1]
    values = dict(zip([*head.parts, *parameters], [*call.parts[0].parts, *call.parts[1:]], strict=True))
    values = {parameter: value for parameter, value in values.items() if parameter != value}
    binders = walk([meaning], "sum", "prod", "integral", "expectation", "derivative", "limit", "at")
    at_risk = {binder.parts[1].text for binder in binders} & {
        name.text for name in walk([*values, *values.values()], "name")
    }
    if at_risk or any(other.parts[0].family == head.family for other in walk([meaning], "call")):
        raise Unreadable(call.place, "the definition uses one of these letters for itself; use another there")

    def substituted(node: Node) -> Node:
        return values[node] if node.kind == "name" and node in values else node.map(substituted)

    return substituted(meaning)


def _matrix(expr: sp.Expr) -> sp.Expr:
    return expr if isinstance(expr, sp.MatrixExpr) and not isinstance(expr, sp.MatMul) else grouped(expr)


def _entry(matrix: sp.Expr, row: sp.Expr, column: sp.Expr = sp.S.One) -> sp.Expr:
    return Entry(matrix, row, column)


def _scaled(scale: sp.Expr, matrix: sp.Expr) -> sp.Expr:
    return sp.MatMul(scale, *(matrix.args if isinstance(matrix, sp.MatMul) else [_matrix(matrix)]))


def _product(factors: list[sp.Expr]) -> sp.Expr:
    """Multiply, but keep x/x and x·x from merging."""
    product = sp.Mul(*factors)
    symbolic = [part for factor in factors for part in sp.Mul.make_args(factor) if not part.is_Rational]
    if sum(not part.is_Rational for part in sp.Mul.make_args(product)) == len(symbolic) or product == 0:
        return product
    kept: list[sp.Expr] = []
    for factor in factors:
        base, exponent = (1 / factor, -1) if sp.numer(factor) == 1 else (factor, 1)
        while not base.is_Rational and any(
            base.as_base_exp()[0] == k.as_base_exp()[0] or k.has(base) for k in kept
        ):
            base = grouped(base)
        kept.append(base**exponent)
    return sp.Mul(*kept)


def _power(base: sp.Expr, exponent: sp.Expr) -> sp.Expr:
    if shape(base):
        return sp.Inverse(_matrix(base)) if exponent == -1 else sp.MatPow(_matrix(base), exponent)
    if base is sp.E:
        value = sp.exp(exponent)
        return value if value.args == (exponent,) and isinstance(value, sp.exp) else sp.exp(grouped(exponent))
    exponent = plain(exponent) if plain(exponent).is_Rational else exponent
    value = base**exponent
    return value if value.is_Pow and value.args == (base, exponent) else grouped(base) ** exponent
