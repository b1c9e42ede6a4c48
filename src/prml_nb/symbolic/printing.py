"""Print expressions as PRML writes them, through sympy's printer hooks."""

import re
from collections.abc import Iterator

import sympy as sp
from sympy.core.function import AppliedUndef
from sympy.printing.latex import LatexPrinter

from .notation import BINDERS, NAMED, Expectation, Group, Indicator, Scalar, split

_ranks: dict[sp.Basic, int] = {}
OPERATORS = (*BINDERS, sp.Derivative, sp.Limit)  # these reach to the end of a term


def rank(*families: sp.Basic) -> None:
    """Say in what order symbols, arrays and functions are printed, since sympy forgets how they were typed.

    Examples
    --------
    >>> from sympy import symbols
    >>> a, z = symbols("a z")
    >>> rank(z, a)
    >>> latex(a * z + a + z)
    'z + z a + a'
    >>> rank()
    """
    _ranks.clear()
    _ranks.update({split(family)[0]: position for position, family in enumerate(families)})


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


def _visible(expr: sp.Basic) -> Iterator[sp.Basic]:
    """Yield the names and indices in expr, leaving out the sizes that only give their ranges."""
    if isinstance(expr, (*NAMED, sp.Idx)):
        yield expr
    inner = split(expr)[1] if isinstance(expr, (*NAMED, sp.Idx)) else expr.args
    for part in inner[:1] if isinstance(expr, BINDERS) else inner:
        yield from _visible(part)


def _place(expr: sp.Basic) -> tuple:
    """Order by the page's ranks, then by name, and then by indices."""
    parts = [split(part)[0] for part in _visible(expr)]
    keys = [(_ranks.get(part, len(_ranks)), part.name.lstrip("\\").lower()) for part in parts]
    names = sorted({key for key, part in zip(keys, parts, strict=True) if not isinstance(part, sp.Idx)})
    return [key for key in names if key[0] < len(_ranks)] or names, keys, str(expr).count("-"), str(expr)


def _weight(factor: sp.Expr) -> float:
    """Numbers lead a product. Then come names, brackets and functions, and sums close it."""
    base = factor.base if factor.is_Pow else factor
    if isinstance(base, OPERATORS):
        return 6 if isinstance(base, sp.Derivative) else 5
    if isinstance(base, (sp.log, Expectation)) or isinstance(base, Group) and base.has(sp.log, *OPERATORS):
        return 4
    if factor.is_number:
        return 0
    if isinstance(base, (sp.exp, Indicator)):
        return 2.5
    if any(split(part)[0] in _ranks for part in _visible(base) if not isinstance(part, sp.Idx)):
        return 3 if base.has(sp.log, *OPERATORS) or _is_long(base) else 2
    return 1 if isinstance(base, (*NAMED, sp.Idx)) else 3


def _is_long(factor: sp.Expr) -> bool:
    return _is_sum(factor) and len({split(part)[0] for part in _visible(factor) if not part.is_integer}) > 1


def _is_sum(expr: sp.Expr) -> bool:
    """Say whether expr needs brackets as a factor, or after a sum sign."""
    if isinstance(expr, (Group, Scalar)):
        return len(expr.args) > 1 or _is_sum(expr.args[0])
    return bool(expr.is_Add)


def _is_ratio(expr: sp.Expr) -> bool:
    """Say whether expr is a derivative of a name, which is printed as one fraction."""
    return isinstance(expr, sp.Derivative) and isinstance(expr.expr, NAMED)


def _negative(term: sp.Expr) -> bool:
    return any(
        factor.is_Number and factor < 0
        for factor in (term.args if isinstance(term, sp.MatMul) else sp.Mul.make_args(term))
    )


def _fraction(product: sp.Expr) -> tuple[list[sp.Expr], list[sp.Expr], int]:
    """Return the factors above and below the line, and the sign. sympy's √2/(2√π) becomes 1/√(2π) again."""
    factors = sp.Mul.make_args(product)
    number = sp.Mul(*(f for f in factors if f.is_Rational))
    above, below = [], []
    for factor in (f for f in factors if not f.is_Rational):
        base, exponent = factor.args if factor.is_Pow else (factor, sp.S.One)
        if exponent == sp.S.Half and base.is_Integer and base > 0 and number.q % base == 0:
            number, exponent = number * base, -exponent
        if exponent.is_Rational and exponent < 0:
            below.append(base if exponent == -1 else sp.Pow(base, -exponent, evaluate=False))
        else:
            above.append(factor)
    for side, whole in ((above, abs(number.p)), (below, number.q)):
        roots = [f for f in side if f.is_Pow and f.exp == sp.S.Half and f.base.is_positive]
        if len(roots) > 1:
            side[:] = [f for f in side if f not in roots] + [sp.sqrt(Group(sp.Mul(*(r.base for r in roots))))]
        side += [sp.S(whole)] * (whole != 1)
    return above, below, -1 if number < 0 else 1


def _round(text: str) -> str:
    return rf"\left({text}\right)"


class Printer(LatexPrinter):
    def __init__(self) -> None:
        super().__init__({"ln_notation": True, "mat_delim": "("})
        self._inline = False

    def terms(self, expr: sp.Expr) -> list[str]:
        """Return the signed terms of expr, positive ones first, so that a line may break between them."""
        if isinstance(expr, (Group, Scalar)) and len(expr.args) == 1:
            return self.terms(expr.args[0])
        if not _is_sum(expr):
            return [self._print(expr)]
        ordered = expr.args
        if expr.is_Add:
            ordered = sorted(
                ordered, key=lambda t: (_negative(t), not _ranks and t.has(*OPERATORS), _place(t))
            )
            if expr.is_integer and ordered[0].is_Number and not _negative(ordered[1]):  # N + 1, but 1 - n
                ordered = [*ordered[1:], ordered[0]]
        texts = [_round(self._print(t)) if _is_sum(t) else self._print(t) for t in ordered]
        return [
            texts[0],
            *(f"- {text[1:].lstrip()}" if text.startswith("-") else f"+ {text}" for text in texts[1:]),
        ]

    def _print_Add(self, expr: sp.Add, order: object = None) -> str:
        return " ".join(self.terms(expr))

    _print_MatAdd = _print_Add

    def _print_Group(self, expr: Group, exp: str | None = None) -> str:
        return " ".join(self.terms(expr))

    def _print_Idx(self, expr: sp.Idx) -> str:
        return self._print(expr.label)

    def _operand(self, expr: sp.Expr) -> str:
        text = self._print(expr)
        return _round(text) if _is_sum(expr) or text.startswith("-") else text

    def _product(self, factors: list[sp.Expr]) -> str:
        if len(factors) == 1:
            return self._print(factors[0])
        factors = sorted(factors, key=lambda f: (_weight(f), not f.is_Number, _place(f)))
        texts: list[str] = []
        for position, factor in enumerate(factors):
            text = self._operand(factor)
            inner = factor.args[0] if isinstance(factor, Group) else factor
            open_ended = any(isinstance(f, OPERATORS) and not _is_ratio(f) for f in sp.Mul.make_args(inner))
            if position < len(factors) - 1 and open_ended and not _is_sum(factor):
                text = _round(text)
            elif position and (text[0].isdigit() or text.startswith(r"\frac") and texts[-1][-1].isdigit()):
                text = rf"\cdot {text}"
            texts.append(text)
        return " ".join(texts) or "1"

    def _print_Mul(self, expr: sp.Expr) -> str:
        above, below, sign = _fraction(expr)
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
        simple |= isinstance(base, (AppliedUndef, sp.Abs, sp.Idx, sp.NumberSymbol))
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
        bare = argument.is_Atom or isinstance(argument, (sp.Indexed, AppliedUndef, sp.Sum, sp.Product))
        bare |= (
            text.startswith(r"\frac")
            and r"}\," not in text
            and text.endswith("}")
            and not _is_sum(argument)
            and not argument.has(sp.Sum, sp.log)
        )
        return rf"\ln {text}" if bare and not isinstance(argument, OPERATORS) else rf"\ln{_round(text)}"

    def _name(self, name: str) -> str:
        return name if re.search(r"[\\{(]", name) else self._deal_with_super_sub(name)

    def _print_Symbol(self, expr: sp.Symbol, style: str = "plain") -> str:
        return self._name(expr.name)

    _print_MatrixSymbol = _print_Dummy = _print_Symbol

    def _apply(self, name: str, indices: tuple[sp.Expr, ...], args: tuple[sp.Expr, ...]) -> str:
        texts = [self._print(part) for part in (*indices, *args)]
        if "#" in name:
            return re.sub(
                r"#(\d)",
                lambda mark: " " * name[: mark.start()][-1:].isalpha() + texts[int(mark[1]) - 1],
                name,
            )
        text = self._name(name)
        if indices:
            subscripts = texts[: len(indices)]
            joined = (" " if all(re.fullmatch(r"\w'?|\\\w+", s) for s in subscripts) else ",").join(
                subscripts
            )
            text = f"{{{text}}}_{{{joined}}}" if "_" in text else f"{text}_{{{joined}}}"
        inside = ", ".join(texts[len(indices) :])
        return text + (
            (rf"\!{_round(inside)}" if r"\frac" in inside or r"\sum" in inside else f"({inside})")
            if args
            else ""
        )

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
        return self._apply(r"\delta", tuple(sorted(expr.args, key=_place)), ())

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
        def power(n: int) -> str:
            return f"^{{{n}}}" if n > 1 else ""

        below = r"\,".join(
            rf"\partial {self._print(v**n if n > 1 else v)}" for v, n in reversed(expr.variable_count)
        )
        top = rf"\partial{power(expr.derivative_count)}"
        if _is_ratio(expr):
            return rf"\frac{{{top} {self._print(expr.expr)}}}{{{below}}}"
        body = _round(self._print(expr.expr)) if expr.expr.is_Mul else self._operand(expr.expr)
        return rf"\frac{{{top}}}{{{below}}} {body}"

    _print_ArrayDerivative = _print_Derivative

    def _print_Subs(self, expr: sp.Subs) -> str:
        at = ", ".join(f"{self._print(x)}={self._small(p)}" for x, p in zip(*expr.args[1:], strict=True))
        return rf"\left.{self._operand(expr.expr)}\right|_{{{at}}}"

    def _print_Indicator(self, expr: Indicator) -> str:
        return f"I({self._print(expr.args[0])})"

    def _print_MatMul(self, expr: sp.MatMul) -> str:
        scalar, matrices = expr.as_coeff_matrices()
        front = {1: "", -1: "-"}.get(scalar)
        if front is None:
            open_ended = _is_sum(scalar) or scalar.has(*OPERATORS, sp.log)
            front = (_round(self._print(scalar)) if open_ended else self._print(scalar)) + " "
        return front + " ".join(map(self._operand, matrices))

    def _print_Scalar(self, expr: Scalar) -> str:
        return self._print(expr.arg)

    def _print_Transpose(self, expr: sp.Transpose) -> str:
        text = self._print(expr.arg)
        return rf"{text if expr.arg.is_symbol and '^' not in text else _round(text)}^{{\mathsf{{T}}}}"

    def _print_Identity(self, expr: sp.Identity) -> str:
        return r"\mathbf{I}"

    def _print_Implies(self, expr: sp.Implies) -> str:
        return rf"{self._print(expr.args[1])} \text{{ if }} {self._print(expr.args[0])}"
