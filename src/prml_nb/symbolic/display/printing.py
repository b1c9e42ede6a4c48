"""Print expressions as PRML writes them, through sympy's printer hooks."""

import re

import sympy as sp
from sympy.core.function import AppliedUndef
from sympy.matrices.expressions.matexpr import MatrixElement
from sympy.printing.latex import LatexPrinter

from ..language.notation import Expectation, ForAll, Group, Indicator, Member, Scalar, shape
from ..language.parts import NAMED, split
from .ordering import (
    GROUPS,
    OPERATORS,
    as_fraction,
    factor_order,
    is_negative,
    is_open_ended,
    is_ratio,
    is_sum,
    place,
    term_order,
)

BOLD = r"\\(?:mathbf|boldsymbol) ?(?:\{(\\?\w+)\}|(\\\w+))"  # a name that is one bold letter
PROPERTIES = {"positive_definite": "symmetric and positive definite", "nonzero": "not zero"}


def latex(expr: sp.Basic) -> str:
    """Return the LaTeX that a page shows for expr.

    A name that holds LaTeX is printed as it stands, with its indices as subscripts, or in the places
    marked ``#1``, ``#2``, ... A function's leading index arguments become subscripts too.

    Examples
    --------
    >>> from sympy import Idx, IndexedBase, log
    >>> latex(log(IndexedBase("w^{(m)}")[Idx("n")]))
    '\\\\ln w^{(m)}_{n}'
    """
    return Printer().doprint(sp.S(expr).replace(sp.UnevaluatedExpr, Group))


def _round(text: str) -> str:
    return rf"\left({text}\right)"


class Printer(LatexPrinter):
    def __init__(self) -> None:
        super().__init__({"ln_notation": True, "mat_delim": "("})
        self._inline = False

    def terms(self, expr: sp.Expr) -> list[str]:
        """Return the signed terms of expr, positive ones first, so that a line may break between them."""
        if isinstance(expr, GROUPS) and len(expr.args) == 1:
            return self.terms(expr.args[0])
        if not is_sum(expr):
            return [self._print(expr)]
        ordered = expr.args
        if expr.is_Add:
            ordered = sorted(ordered, key=term_order)
            if expr.is_integer and ordered[0].is_Number and not is_negative(ordered[1]):  # N + 1, but 1 - n
                ordered = [*ordered[1:], ordered[0]]
        texts = [_round(self._print(t)) if is_sum(t) else self._print(t) for t in ordered]
        return [
            texts[0],
            *(f"- {text[1:].lstrip()}" if text.startswith("-") else f"+ {text}" for text in texts[1:]),
        ]

    def _print_Add(self, expr: sp.Add, order: object = None) -> str:
        return " ".join(self.terms(expr))

    _print_MatAdd = _print_Add

    def _print_Group(self, expr: Group, exp: str | None = None) -> str:
        return " ".join(self.terms(expr))

    _print_MatrixGroup = _print_Group

    def parenthesize(self, item: sp.Basic, level: int, is_neg: bool = False, strict: bool = False) -> str:
        """sympy would take a Group for a function, which needs no brackets."""
        if isinstance(item, GROUPS) and len(item.args) == 1:
            return self.parenthesize(item.args[0], level, is_neg, strict)
        return (
            _round(self._print(item))
            if isinstance(item, GROUPS)
            else super().parenthesize(item, level, is_neg, strict)
        )

    def _needs_brackets(self, expr: sp.Basic) -> bool:
        return isinstance(expr, GROUPS) or super()._needs_brackets(expr)

    def _print_Mod(self, expr: sp.Mod, exp: str | None = None) -> str:
        return _round(super()._print_Mod(expr))

    def _print_Idx(self, expr: sp.Idx) -> str:
        return self._print(expr.label)

    def _operand(self, expr: sp.Expr) -> str:
        text = self._print(expr)
        return _round(text) if is_sum(expr) or text.startswith("-") else text

    def _product(self, factors: list[sp.Expr]) -> str:
        if len(factors) == 1:
            return self._print(factors[0])
        factors = sorted(factors, key=factor_order)
        texts: list[str] = []
        for position, factor in enumerate(factors):
            text = self._operand(factor)
            has_slash = self._inline and "/" in text and isinstance(factor, Group) and not is_sum(factor)
            if position < len(factors) - 1 and (is_open_ended(factor) or has_slash):
                text = _round(text)
            elif position and (text[0].isdigit() or text.startswith(r"\frac") and texts[-1][-1].isdigit()):
                text = rf"\cdot {text}"
            texts.append(text)
        return " ".join(texts) or "1"

    def _print_Mul(self, expr: sp.Expr) -> str:
        above, below, sign = as_fraction(expr)
        minus = "-" if sign < 0 else ""
        if not below:
            return minus + (self._operand(above[0]) if len(above) == 1 else self._product(above))
        if self._inline:
            top = self._operand(above[0]) if len(above) == 1 else self._product(above)
            top = _round(top) if any(isinstance(f, (sp.log, *OPERATORS)) for f in above) else top
            single = len(below) == 1 and not isinstance(below[0], (Group, Scalar))
            bottom = self._operand(below[0]) if single else _round(self._product(below))
            return f"{minus}{top}/{bottom}"
        # 1/M goes in front of a sum and ½ in front of a long term, but a ratio of sums stays one fraction.
        tall = (*OPERATORS, Expectation, sp.log)
        after = [f for f in above if f.has(*tall)] if not sp.Tuple(*below).has(*tall) else []
        if all(f.is_Number for f in below) and (
            after or len(above) > 2 or any(f.has(sp.Add, Group, AppliedUndef) for f in above)
        ):
            after = [
                f for f in above if not (f.is_Number or len(after) == len(above) - 1 == 1 and f.is_Symbol)
            ]
        fraction = (
            rf"\frac{{{self._product([f for f in above if f not in after])}}}{{{self._product(below)}}}"
        )
        rest = self._operand(after[0]) if len(after) == 1 else self._product(after) if after else ""
        return minus + (rf"{fraction}\,{rest}" if rest else fraction)

    def _small(self, expr: sp.Expr) -> str:
        """Print for a superscript, where a fraction is written with a slash."""
        was, self._inline = self._inline, True
        text = f"{expr.p}/{expr.q}" if expr.is_Rational and expr.q != 1 else self._print(expr)
        self._inline = was
        return text

    def _print_Pow(self, expr: sp.Pow) -> str:
        base, exponent = expr.args
        if exponent.is_Rational and exponent < 0:
            return self._print_Mul(expr)
        text = self._print(base)
        base = base.args[0] if isinstance(base, Group) and len(base.args) == 1 else base
        if exponent == sp.S.Half:
            return rf"\sqrt{{{text}}}"
        simple = (
            base.is_Symbol or (base.is_Integer and base > 0) or isinstance(base, (sp.Indexed, Expectation))
        )
        simple |= isinstance(
            base, (AppliedUndef, sp.Abs, sp.Idx, sp.NumberSymbol, MatrixElement, sp.Determinant)
        )
        if not simple or ("^" in text and not text.endswith((")", "]", "|", "rVert"))):
            text = _round(text)
        return f"{text}^{{{self._small(exponent)}}}"

    def _print_ExpBase(self, expr: sp.exp, exp: str | None = None) -> str:
        argument = expr.args[0]
        if (
            argument.has(*OPERATORS, sp.log, sp.exp, Indicator)
            or len(list(sp.preorder_traversal(argument))) > 24
        ):
            return rf"\exp\left\{{{self._print(argument)}\right\}}"
        return f"e^{{{self._small(argument)}}}"

    def _print_log(self, expr: sp.log, exp: str | None = None) -> str:
        argument = expr.args[0]
        text = self._print(argument)
        bare = argument.is_Atom or isinstance(
            argument, (sp.Indexed, AppliedUndef, MatrixElement, sp.Determinant)
        )
        bare |= (
            text.startswith(r"\frac")
            and r"}\," not in text
            and text.endswith("}")
            and not is_sum(argument)
            and not argument.has(sp.Sum, sp.log)
        )
        return rf"\ln {text}" if bare and not isinstance(argument, OPERATORS) else rf"\ln{_round(text)}"

    def _name(self, name: str) -> str:
        return name if re.search(r"[\\{(]", name) else self._deal_with_super_sub(name)

    def _print_Symbol(self, expr: sp.Symbol, style: str = "plain") -> str:
        return self._name(expr.name)

    _print_Dummy = _print_Symbol

    def _apply(self, name: str, indices: tuple[sp.Expr, ...], args: tuple[sp.Expr, ...]) -> str:
        texts = [*map(self._subscript, indices), *map(self._print, args)]
        if "#" in name:
            return re.sub(
                r"#(\d)",
                lambda mark: " " * name[: mark.start()][-1:].isalpha() + texts[int(mark[1]) - 1],
                name,
            )
        text = self._name(name)
        if indices:
            subscripts = texts[: len(indices)]
            are_letters = all(re.fullmatch(r"\w'*|\\\w+", s) for s in subscripts)
            joined = " ".join(subscripts)
            joined = joined if are_letters and not re.search(r"\d \d", joined) else ",".join(subscripts)
            text = f"{{{text}}}_{{{joined}}}" if "_" in text else f"{text}_{{{joined}}}"
        inside = ", ".join(texts[len(indices) :])
        return text + (
            (rf"\!{_round(inside)}" if r"\frac" in inside or r"\sum" in inside else f"({inside})")
            if args
            else ""
        )

    def _subscript(self, index: sp.Expr) -> str:
        """A product needs its dot here, or it would read as two indices."""
        if index.is_Mul and not any(f.is_Pow or f.is_negative or not f.is_integer for f in index.args):
            return r" \cdot ".join(map(self._operand, index.args))
        return self._print(index)

    def _print_Indexed(self, expr: sp.Indexed) -> str:
        return self._apply(expr.base.name, expr.indices, ())

    def _print_AppliedUndef(self, expr: AppliedUndef, exp: str | None = None) -> str:
        count = 0
        while count < len(expr.args) - 1 and expr.args[count].is_integer:
            count += 1
        return self._apply(expr.func.name, expr.args[:count], expr.args[count:])

    def _print_Function(self, expr: sp.Function, exp: str | None = None) -> str:
        return (
            self._print_AppliedUndef(expr)
            if isinstance(expr, AppliedUndef)
            else super()._print_Function(expr, exp)
        )

    def _print_KroneckerDelta(self, expr: sp.KroneckerDelta, exp: str | None = None) -> str:
        return self._apply(r"\delta", tuple(sorted(expr.args, key=place)), ())

    def _repeated(self, sign: str, expr: sp.Sum) -> str:
        signs = [
            rf"{sign}_{{{self._print(i)}={self._print(a)}}}^{{{self._print(b)}}}" for i, a, b in expr.limits
        ]
        return " ".join([*reversed(signs), self._operand(expr.function)])

    def _print_Sum(self, expr: sp.Sum) -> str:
        return self._repeated(r"\sum", expr)

    def _print_Product(self, expr: sp.Product) -> str:
        return self._repeated(r"\prod", expr)

    def _print_Integral(self, expr: sp.Integral) -> str:
        text = self._operand(expr.function)
        for x, *ends in expr.limits:
            limits = "_{{{}}}^{{{}}}".format(*map(self._small, ends)) if len(ends) == 2 else ""
            text = rf"\int{limits} {text} \,\mathrm{{d}}{self._print(x)}"
        return text

    def _print_Limit(self, expr: sp.Limit) -> str:
        body, x, point, direction = expr.args
        side = "" if point.is_infinite or str(direction) == "+-" else f"^{direction}"
        return rf"\lim_{{{self._print(x)} \to {self._print(point)}{side}}} {self._operand(body)}"

    def _print_HadamardProduct(self, expr: sp.HadamardProduct) -> str:
        return _round(r" \circ ".join(map(self._operand, expr.args)))

    def _print_Expectation(self, expr: Expectation) -> str:
        return rf"\mathbb{{E}}_{{{self._print(expr.args[1])}}}\!\left[{self._print(expr.args[0])}\right]"

    def _print_Derivative(self, expr: sp.Derivative) -> str:
        def power(n: sp.Expr) -> str:
            return f"^{{{self._print(n)}}}" if n != 1 else ""

        by_vectors = all(shape(v)[1:] == (1,) and count.is_Integer for v, count in expr.variable_count)
        body = _round(self._print(expr.expr)) if expr.expr.is_Mul else self._operand(expr.expr)
        if by_vectors and shape(expr.expr) in ((), (1, 1)):
            return " ".join([*(rf"\nabla_{{{self._print(v)}}}" for v in expr.variables), body])
        below = r"\,".join(
            rf"\partial {self._print(v if n == 1 else sp.Pow(v, n, evaluate=False))}"
            for v, n in reversed(expr.variable_count)
        )
        top = rf"\partial{power(sp.Add(*(n for _, n in expr.variable_count)))}"
        if is_ratio(expr):
            return rf"\frac{{{top} {self._print(expr.expr)}}}{{{below}}}"
        return rf"\frac{{{top}}}{{{below}}} {body}"

    _print_ArrayDerivative = _print_Derivative

    def _print_Subs(self, expr: sp.Subs) -> str:
        at = ", ".join(f"{self._print(x)}={self._small(p)}" for x, p in zip(*expr.args[1:], strict=True))
        if isinstance(expr.expr, NAMED) or is_ratio(expr.expr):
            return rf"\left.{self._print(expr.expr)}\right|_{{{at}}}"
        return rf"\left[{self._print(expr.expr)}\right]_{{{at}}}"

    def _print_Indicator(self, expr: Indicator) -> str:
        return f"I({self._print(expr.args[0])})"

    # ---- Matrices

    def _bold(self, name: str) -> str:
        """A plain name is set in bold, as PRML does. One with LaTeX of its own is left alone."""
        parts = re.fullmatch(r"(\\?[A-Za-z]+)(\d*|[_^].*|'+)", name)
        if not parts or "#" in name:
            return self._name(name)
        head, text = self._name(parts[1]), self._name(name)
        bold = rf"\mathbf{{{head}}}" if head.isalpha() else rf"\boldsymbol{{{head}}}"
        return bold + text.removeprefix(head if text.startswith(head) else parts[1])

    def _print_MatrixSymbol(self, expr: sp.MatrixSymbol) -> str:
        return self._bold(expr.name)

    def _print_Member(self, expr: Member) -> str:
        family, indices = split(expr)
        return self._apply(self._bold(family.name), indices, ())

    def _print_MatrixElement(self, expr: MatrixElement) -> str:
        """sympy counts entries from 0, and the page from 1."""
        matrix, row, column = expr.args
        at = (row + 1,) if matrix.cols == 1 else (row + 1, column + 1)
        family, indices = split(matrix)
        if not isinstance(matrix, NAMED) or not re.fullmatch(rf"{BOLD}|\\?\w+", family.name):
            return f"{_round(self._print(matrix))}_{{{','.join(map(self._subscript, at))}}}"
        return self._apply(re.sub(BOLD, r"\1\2", family.name), (*indices, *at), ())

    def _print_MatrixSlice(self, expr: sp.MatrixSlice) -> str:
        def part(taken: sp.Tuple, size: sp.Expr) -> str:
            start, stop, step = taken
            if (start, stop, step) == (0, size, 1):
                return ":"
            ends = [start + 1] if stop - start == 1 else [start + 1, *([step] if step != 1 else []), stop]
            return "{:}".join(map(self._print, ends))

        rows, columns = part(expr.rowslice, expr.parent.rows), part(expr.colslice, expr.parent.cols)
        text = self._print(expr.parent)
        text = text if isinstance(expr.parent, NAMED) and "_" not in text else _round(text)
        return f"{text}_{{{rows},{columns}}}"

    def _print_MatMul(self, expr: sp.MatMul) -> str:
        scalar = sp.Mul(*(factor for factor in expr.args if not factor.is_Matrix))
        matrices = [factor for factor in expr.args if factor.is_Matrix]
        minus, scalar = ("-", -scalar) if is_negative(scalar) else ("", scalar)
        texts = [_round(self._print(m)) if is_open_ended(m) else self._operand(m) for m in matrices[:-1]]
        if scalar != 1:
            text = self._print(scalar)
            is_fraction = text.startswith(r"\frac") and r"}\," not in text and not is_sum(scalar)
            runs_on = is_open_ended(scalar) or any(
                isinstance(f, (sp.log, Scalar)) for f in sp.Mul.make_args(scalar)
            )
            runs_on |= self._inline and "/" in text
            texts.insert(
                0, _round(text) if is_sum(scalar) or text[0] == "-" or (runs_on and not is_fraction) else text
            )
        return minus + " ".join([*texts, self._operand(matrices[-1])])

    def _print_Scalar(self, expr: Scalar) -> str:
        return self._print(expr.arg)

    def _with_superscript(self, matrix: sp.Expr, superscript: str) -> str:
        text = self._print(matrix)
        is_closed = isinstance(matrix, (*NAMED, sp.BlockMatrix, sp.MatrixBase, sp.MatrixSlice))
        return f"{text if is_closed and '^' not in text else _round(text)}^{{{superscript}}}"

    def _print_Transpose(self, expr: sp.Transpose) -> str:
        return self._with_superscript(expr.arg, r"\mathsf{T}")

    def _print_MatPow(self, expr: sp.MatPow) -> str:
        return self._with_superscript(expr.base, self._small(expr.exp))

    _print_Inverse = _print_MatPow

    def _print_Determinant(self, expr: sp.Determinant) -> str:
        return rf"\left|{self._print(expr.arg)}\right|"

    def _print_Trace(self, expr: sp.Trace) -> str:
        return rf"\operatorname{{Tr}}{_round(self._print(expr.arg))}"

    def _print_DiagMatrix(self, expr: sp.DiagMatrix) -> str:
        return rf"\operatorname{{diag}}{_round(self._print(expr.args[0]))}"

    def _print_Identity(self, expr: sp.Identity) -> str:
        return r"\mathbf{I}"

    def _print_ZeroMatrix(self, expr: sp.ZeroMatrix) -> str:
        return r"\mathbf{0}"

    def _print_OneMatrix(self, expr: sp.OneMatrix) -> str:
        return r"\mathbf{1}"

    # ---- Hypotheses

    def _print_Implies(self, expr: sp.Implies) -> str:
        return rf"{self._print(expr.args[1])} \text{{ if }} {self._print(expr.args[0])}"

    def _print_ForAll(self, expr: ForAll) -> str:
        return rf"{self._print(expr.args[1])} \text{{ for all }} {', '.join(map(self._print, expr.args[0]))}"

    def _print_AppliedPredicate(self, expr: sp.AppliedPredicate) -> str:
        name = str(expr.function.name)
        return rf"{self._print(expr.arguments[0])} \text{{ {PROPERTIES.get(name, name)}}}"
