"""Turn resolved trees into sympy."""

from dataclasses import replace

import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement

from ..language.notation import Expectation, Group, Matrices, Scalar, shape
from .as_typed import as_matrix, negative, power, product, reciprocal
from .forms import plain
from .limits import Work
from .names import MOST_PLACES, Names, in_bold, with_places
from .shapes import ONE
from .sizes import Key, Sizes, Span
from .standard import DEFINED, isotropic_variance, standard_function
from .tree import NONE, Node, Unreadable
from .vector_functions import VectorFunctions

Bound = dict[str, sp.Expr]  # the index that each letter stands for, within sums


class Builder:
    """Builds formulas, and gathers what their notation implies.

    Attributes
    ----------
    standard
        The definitions of the standard functions that were used.
    implied
        That the covariance of a Gaussian is positive definite, and that n ∈ C is either so or not.
    """

    def __init__(self, statements: list[Node], names: Names, sizes: Sizes) -> None:
        self.names, self.sizes, self.work = names, sizes, Work()
        self.functions = VectorFunctions(statements)
        self.integers = {s.parts[0].family for s in statements if s.is_a("property", "integer")}
        self.arities: dict[tuple[str, bool], int] = {}
        self.standard: dict[str, sp.Eq] = {}
        self.implied: dict[object, sp.Basic] = {}

    def formula(self, node: Node, bound: Bound | None = None) -> sp.Expr:
        bound = bound or {}
        self.work.count(node)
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
                row, column, *_ = (*(self.count(index, bound) - 1 for index in node.parts[1:]), 0)  # from 0
                return MatrixElement(as_matrix(self.formula(node.parts[0], bound)), row, column)
            case "matrix":
                return sp.ImmutableMatrix([[self.formula(e, bound) for e in row.parts] for row in node.parts])
            case "integral" | "expectation":
                return self.averaged(node, bound)
        return self.combined(node, [self.formula(part, bound) for part in node.parts])

    def combined(self, node: Node, parts: list[sp.Expr]) -> sp.Expr:
        match node.kind:
            case "add":
                return Group(*parts)
            case "minus":
                return negative(*parts)
            case "over":
                return reciprocal(*parts)
            case "product":
                return product(parts)
            case "power":
                return power(*parts)
            case "matmul":
                return sp.MatMul(*map(as_matrix, parts))
            case "scalar":
                return Scalar(*parts)
            case "transpose":
                return sp.Transpose(as_matrix(*parts))
            case "compare":
                return sp.Rel(*parts, node.text, evaluate=False)
            case "derivative":
                return sp.Derivative(*parts, evaluate=False)
            case "limit":
                return sp.Limit(*parts[:2], plain(parts[2]), node.text or "+-")
            case "at":
                return sp.Subs(*parts)
            case "function":
                return self.function(node.text, parts)
        raise Unreadable(node.place, "this cannot stand in a formula")

    def function(self, name: str, arguments: list[sp.Expr]) -> sp.Expr:
        if name == "sigmoid" and (r"\sigma", 0, False) in self.names.defined:
            name = "logistic"  # written out, since the text has a σ of its own
        if name in DEFINED:
            self.standard[name] = DEFINED[name]
        if name == "normal" and isotropic_variance(arguments[2]) is None:
            self.implied.setdefault(arguments[2], sp.Q.positive_definite(as_matrix(arguments[2])))
        return standard_function(name, arguments)

    def size(self, key: Key) -> sp.Expr:
        return sp.S.One if key == ONE else self.count(self.sizes.span(key)[1], {})

    def count(self, node: Node, bound: Bound) -> sp.Expr:
        """Return an index, a limit or a size."""
        value = plain(self.formula(node, bound))
        if not (value.is_integer or value is sp.oo):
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
        # x_{ni} is another array than x_n, so it needs another name.
        is_second = indices and self.arities.setdefault((node.text, node.bold), len(indices)) != len(indices)
        text = with_places(node) if is_second else node.text
        text = in_bold(text) if node.bold else text
        if node.bold and node.keys:
            rows, columns = map(self.size, node.keys)
            return Matrices(text, rows, columns)[indices] if indices else sp.MatrixSymbol(text, rows, columns)
        facts = {"integer" if node.family in self.integers else "real": True}
        return sp.IndexedBase(text, **facts)[indices] if indices else sp.Symbol(text, **facts)

    def repeated(self, node: Node, bound: Bound) -> sp.Expr:
        body, letter, lower, upper = node.parts
        usual = self.sizes.span(node.keys[0])
        span = usual[0] if lower is NONE else lower, usual[1] if upper is NONE else upper
        index = self.index(letter.text, span, bound)
        inner = self.formula(body, bound | {letter.text: index})
        total = (sp.Sum if node.kind == "sum" else sp.Product)(inner, (index, index.lower, index.upper))
        return Group(total) if shape(inner) else total

    def averaged(self, node: Node, bound: Bound) -> sp.Expr:
        body, variable, *limits = node.parts
        if (
            variable.kind != "name"
            or variable.parts
            or variable.text in self.names.indices | self.names.sizes
        ):
            raise Unreadable(variable.place, "integrate or average over a plain variable, such as x")
        is_vector = variable.bold and variable.text in self.functions.algebraic
        if is_vector and node.kind == "integral":
            raise Unreadable(variable.place, "an integral is over one number, or over a function's argument")
        x = self.name(variable if is_vector else replace(variable, keys=()), bound)
        if node.kind == "expectation":
            return Expectation(self.formula(body, bound), x)
        ends = [plain(self.formula(end, bound)) for end in limits if end is not NONE] or [-sp.oo, sp.oo]
        return sp.Integral(self.formula(body, bound), (x, *ends))

    def member(self, node: Node, bound: Bound) -> sp.Expr:
        """The n ∈ C_k under a sum is an array of zeros and ones."""
        index, group = node.parts
        text = rf"I(#1 \in {with_places(group, range(2, MOST_PLACES + 1))})"
        flag = self.name(node.make("name", index, *group.parts, text=text), bound)
        if len(set(flag.indices)) == len(flag.indices):
            self.implied.setdefault(flag.base, sp.Contains(flag, sp.FiniteSet(0, 1), evaluate=False))
        return flag

    def call(self, node: Node, bound: Bound) -> sp.Expr:
        if rewritten := self.functions.rewritten(node):
            return self.formula(rewritten, bound)
        head, *arguments = node.parts
        values = [self.count(index, bound) for index in head.parts]
        for argument in arguments:
            value = self.formula(argument, bound)
            values.append(self.name(self.functions.point(argument), bound) if shape(value) else value)
        return sp.Function(head.text.removesuffix("(#1)"), real=True)(*values)
