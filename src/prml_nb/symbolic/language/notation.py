"""The pieces of PRML's notation that sympy lacks."""

from functools import lru_cache

import sympy as sp
from sympy.core.symbol import Str
from sympy.logic.boolalg import Boolean
from sympy.matrices.expressions.matexpr import MatrixElement

Shape = tuple[sp.Expr, ...]  # (rows, columns), or () for a number


def sizes(names: str) -> sp.Symbol | tuple[sp.Symbol, ...]:
    """Declare sizes, which are positive whole numbers.

    >>> sizes("N K")
    (N, K)
    """
    return sp.symbols(names, integer=True, positive=True)


def indices(names: str, size: sp.Expr) -> sp.Idx | tuple[sp.Idx, ...]:
    """Declare indices that run from 1 to ``size``, so that ``Sum(f, k)`` needs no limits.

    >>> k, j = indices("k j", sizes("K"))
    >>> k.lower, k.upper
    (1, K)
    """
    made = tuple(sp.Idx(sp.Symbol(name, integer=True), (1, size)) for name in names.replace(",", " ").split())
    return made[0] if len(made) == 1 else made


class Matrices(sp.Basic):
    """A family of matrices of one shape: ``Matrices("Sigma", D, D)[k]`` is PRML's Σ_k.

    >>> from prml_nb import latex
    >>> D, K = sizes("D K")
    >>> print(latex(Matrices("Sigma", D, D)[indices("k", K)].I))
    \\boldsymbol{\\Sigma}_{k}^{-1}
    """

    _iterable = False

    def __new__(cls, name: str | Str, rows: sp.Expr, columns: sp.Expr = sp.S.One) -> "Matrices":
        # Always a Matrices, so that a family is the same however it was declared.
        return sp.Basic.__new__(Matrices, Str(str(name)), sp.S(rows), sp.S(columns))

    def __getitem__(self, index: sp.Expr | tuple[sp.Expr, ...]) -> "Member":
        return Member(self, *(index if isinstance(index, tuple) else (index,)))

    @property
    def name(self) -> str:
        """The name, which may be LaTeX."""
        return self.args[0].name

    def _sympystr(self, printer: object) -> str:
        return self.name


class Vectors(Matrices):
    """A family of column vectors: ``Vectors("phi", M)[n]`` is PRML's φ_n.

    >>> from sympy import Derivative, MatrixSymbol, Sum
    >>> from prml_nb import check
    >>> N, M = sizes("N M")
    >>> n, phi, w = indices("n", N), Vectors("phi", M), MatrixSymbol("w", M, 1)
    >>> a = Scalar(w.T * phi[n])
    >>> check(Derivative(Sum(a**2, n) / 2, w), Sum(a * phi[n], n)).status
    'proved'
    """

    def __new__(cls, name: str, size: sp.Expr) -> Matrices:  # type: ignore[misc]
        return Matrices(name, size)


class _Opaque(sp.MatrixExpr):
    """A matrix that sympy carries through its algebra without looking inside."""

    def doit(self, **hints: object) -> sp.MatrixExpr:
        return self

    def _entry(self, i: sp.Expr, j: sp.Expr, **hints: object) -> sp.Expr:
        return MatrixElement(self, i, j)


class Member(_Opaque):
    """One vector or matrix of a family. Its arguments are the family and then the indices."""

    _diff_wrt = True

    @property
    def shape(self) -> Shape:
        return self.args[0].args[1:]

    def _sympystr(self, printer: object) -> str:
        return f"{self.args[0].name}{list(self.args[1:])}"


class Group(sp.Function):
    """``Group(e)`` equals e, but sympy leaves it as typed: use it to show a step before it is simplified.

    ``Group(a, b, c)`` is a + b + c, printed in that order. sympy does not know that a ``Sum`` of matrices or
    a gradient is a matrix: put it in a Group to transpose it, invert it, or combine it with other matrices.

    >>> from sympy import Symbol
    >>> from prml_nb import latex
    >>> x = Symbol("x")
    >>> print(latex(2 * Group(x, -1, x)))
    2 \\left(x - 1 + x\\right)
    """

    is_commutative = True

    def __new__(cls, *terms: sp.Expr, **options: object) -> sp.Expr:
        terms = tuple(sp.sympify(term, strict=True) for term in terms)
        if any(map(shape, terms)):
            common_shape(*terms)
            return MatrixGroup(*terms)
        return super().__new__(cls, *terms, **options)

    def doit(self, **hints: object) -> sp.Expr:
        """sympy calls this on the coefficients of matrices, and would try to evaluate a Sum among them."""
        return self


class MatrixGroup(_Opaque):
    """What ``Group`` makes of matrices."""

    def __new__(cls, *terms: sp.Expr) -> "MatrixGroup":
        if len(terms) == 1 and isinstance(terms[0], MatrixGroup):
            return terms[0]
        return super().__new__(cls, *terms)

    @property
    def shape(self) -> Shape:
        return common_shape(*self.args)


class Scalar(sp.Trace):
    """``Scalar(w.T * x)`` is a 1 × 1 matrix as a number, which can go into exp, ln or a sum of numbers.

    >>> from sympy import MatrixSymbol, Symbol, exp
    >>> from prml_nb import check
    >>> D = Symbol("D", integer=True, positive=True)
    >>> w, x = MatrixSymbol("w", D, 1), MatrixSymbol("x", D, 1)
    >>> check(exp(Scalar(w.T * x) + 1), exp(1) * exp(Scalar(x.T * w))).status
    'proved'
    """

    def __new__(cls, matrix: sp.MatrixExpr) -> sp.Expr:
        if shape(matrix) != (1, 1):
            raise ValueError(f"Scalar takes a 1 × 1 matrix, not {matrix}")
        return super().__new__(cls, matrix if matrix.is_Matrix else Group(matrix))

    def doit(self, **hints: object) -> sp.Expr:
        return self


class Expectation(sp.Expr):
    """``Expectation(f, x)`` is the average of f over x, for any one distribution of x.

    x is a symbol or a random vector. Every other name is held fixed, and the distribution does not depend
    on it.

    >>> from sympy import Function, symbols
    >>> from prml_nb import check
    >>> x, c = symbols("x c")
    >>> f = Function("f")
    >>> check(Expectation(c * f(x) + 1, x), c * Expectation(f(x), x) + 1).status
    'proved'
    """

    is_commutative = True

    def __new__(cls, body: sp.Expr, variable: sp.Symbol | sp.MatrixSymbol) -> sp.Expr:
        if not isinstance(variable, (sp.Symbol, sp.MatrixSymbol)):
            raise TypeError(f"Expectation averages over a Symbol or a MatrixSymbol, not over {variable!r}")
        average = super().__new__(cls, sp.sympify(body, strict=True), variable)
        return Group(average) if shape(average) else average


class Indicator(sp.Expr):
    """PRML's I(condition), which is 1 where the condition holds and 0 elsewhere.

    >>> from sympy import Ne
    >>> Indicator(Ne(1, -1))
    1
    """

    is_commutative = True
    is_nonnegative = True

    def __new__(cls, condition: sp.Basic) -> sp.Expr:
        if condition in (sp.true, sp.false):
            return sp.S(int(bool(condition)))
        return super().__new__(cls, condition)  # a Piecewise here would swallow the factors around it


class ForAll(Boolean):
    """``ForAll(x, hypothesis)`` says that a hypothesis holds for every x. Several symbols go in a list.

    >>> from sympy import Derivative, Function, symbols
    >>> from prml_nb import check
    >>> x, a, b = symbols("x a b")
    >>> f = Function("f")
    >>> rising = ForAll(x, Derivative(f(x), x) > 0)
    >>> check(f(a), f(b), [rising, a < b], relation="<").status
    'proved'
    """

    def __new__(cls, variables: sp.Symbol | list[sp.Symbol], hypothesis: sp.Basic) -> "ForAll":
        if not isinstance(hypothesis, (sp.Basic, bool)):
            raise TypeError("ForAll takes one equation or inequality; a chain holds for all it was shown for")
        listed = variables if isinstance(variables, (list, tuple, sp.Tuple)) else [variables]
        if not all(isinstance(variable, (sp.Symbol, sp.Idx)) for variable in listed):
            raise TypeError(f"ForAll takes a symbol or a list of symbols, not {variables!r}")
        return super().__new__(cls, sp.Tuple(*listed), sp.sympify(hypothesis, strict=True))


class Renamed(sp.Expr):
    """``Renamed(e, old, new)`` is e with one symbol or array in place of another, in definitions too."""

    is_commutative = True


@lru_cache(1 << 14)
def shape(expr: sp.Basic) -> Shape:
    """Return the shape of a matrix, or of a sum, multiple or derivative that is one, and () for a number."""
    if isinstance(expr, sp.MatMul):  # sympy's own answer takes time that doubles with each bracket
        matrices = [factor for factor in expr.args if factor.is_Matrix]
        return shape(matrices[0])[0], shape(matrices[-1])[1]
    if isinstance(expr, (sp.MatrixExpr, sp.MatrixBase)):
        return tuple(map(sp.S, expr.shape))
    if isinstance(expr, sp.Derivative):
        result = shape(expr.expr)
        for variable, count in expr.variable_count:
            for _ in range(int(count) if shape(variable) and count.is_Integer else 1):
                result = _shape_of_derivative(result, shape(variable))
        return result
    if isinstance(expr, (sp.Sum, sp.Integral, sp.Subs, sp.Limit, Expectation, Renamed)):
        return shape(expr.args[0])
    if expr.is_Add:
        return common_shape(*expr.args)
    if expr.is_Mul:
        shapes = [found for found in map(shape, expr.args) if found]
        if len(shapes) > 1:
            raise ValueError(f"sympy loses the order of the matrices in {expr}; put each in Group(...)")
        return shapes[0] if shapes else ()
    return ()


def _shape_of_derivative(of: Shape, by: Shape) -> Shape:
    if not by or of in ((), (1, 1)):
        return by or of
    if of[1] == by[1] == 1:
        return of[0], by[0]  # a Jacobian or a Hessian: entry (i, j) is ∂a_i/∂b_j
    raise ValueError("a derivative with more than two indices is no matrix; write it by entries")


def common_shape(*terms: sp.Basic) -> Shape:
    """Return the shape that terms share. Zero has any shape, and a number counts as 1 × 1."""
    shapes = {shape(term) for term in terms if term != 0}
    if len({found or (1, 1) for found in shapes}) > 1:
        described = sorted(" × ".join(map(str, found)) or "a number" for found in shapes)
        raise ValueError(f"these have different shapes: {' and '.join(described)}")
    return max(shapes, key=len, default=())
