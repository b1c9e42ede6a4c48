"""Put into words what a step rests on, and what refutes it. The words hold $mathematics$."""

from collections.abc import Iterable, Iterator

import sympy as sp

from ..language.movement import moved_by
from ..language.notation import ForAll, Renamed
from ..language.parts import declared, declared_relation, families, free_parts, parts_in, split
from ..language.records import CounterExample, Definition, Hypothesis, Lemma, Variable
from .printing import latex

SYMBOLS = {
    **{"==": "=", "!=": r"\ne", "<": "<", "<=": r"\le", ">": ">", ">=": r"\ge"},
    **{"approx": r"\simeq", "propto": r"\propto", "+const": "="},
}
MOST_SHOWN = 40  # values of a counter-example


def hypotheses_in_words(hypotheses: Iterable[Hypothesis], step: sp.Basic) -> list[str]:
    """Return one phrase for each scope, such as "$a_k > 0$, $b_k > 0$ for all $k$"."""
    by_scope: dict[str, dict[str, None]] = {}
    differentiated = {
        family for derivative in parts_in(step, sp.Derivative) for family in moved_by(derivative)
    }
    for h in hypotheses:
        if not sp.Tuple(h.lhs, h.rhs).has(Renamed):  # that is a copy of another, at other values
            is_equation = h.source is not None and isinstance(unquantified(h.source.formula), sp.Eq)
            is_the_point = is_equation and split(h.lhs)[0] in differentiated
            by_scope.setdefault(_scope(h) + " (put in after differentiating)" * is_the_point, {})[
                _formula(h)
            ] = None
    return [", ".join(formulas) + scope for scope, formulas in by_scope.items()]


def _formula(h: Hypothesis) -> str:
    if h.source is not None:
        return f"${latex(unquantified(h.source.formula))}$"
    if h.relation == "interchangeable":
        return "that the derivative may be taken under the integral, sum or expectation"
    if h.relation in ("invertible", "defined"):
        return f"${latex(h.lhs)}$ {h.relation}"
    if h.relation == "!=" and isinstance(h.lhs, sp.Determinant):
        return f"${latex(h.lhs.arg)}$ invertible"
    if h.relation == "raised to":
        return rf"${latex(h.lhs)} \ne 0$"
    return f"${latex(h.lhs)} {SYMBOLS[h.relation]} {latex(h.rhs)}$"


def unquantified(formula: sp.Basic) -> sp.Basic:
    while isinstance(formula, (ForAll, sp.Implies)):
        formula = formula.args[1]
    return formula


def _scope(h: Hypothesis) -> str:
    if isinstance(h.source, Lemma):
        return " (shown above)" if not _only_assumed(h.source) else " (assumed above)"
    tag = f" ({h.source.tag})" if h.source and h.source.tag else ""
    return for_all(h) + tag


def _only_assumed(lemma: Lemma) -> bool:
    return any(step.source and step.source.formula == lemma.formula for step in lemma.grounds.assumed_steps)


def for_all(h: Hypothesis) -> str:
    variables = [_with_range(v) for v in h.every if v.symbol not in h.unless_equal or _has_unusual_range(v)]
    if h.unless_equal:
        variables.append(r"{} \ne {}".format(*map(latex, h.unless_equal)))
    if not h.every:
        return f" if ${variables[0]}$" if variables else ""
    return f" for all ${', '.join(variables)}$" + " that can occur" * any(v.kind == "random" for v in h.every)


def _has_unusual_range(variable: Variable) -> bool:
    if variable.kind == "real":
        return variable.limits not in ((), (-sp.oo, sp.oo))
    is_usual = isinstance(variable.symbol, sp.Idx) and variable.lower == 1 and variable.upper.is_Symbol
    return bool(variable.limits) and not is_usual


def _with_range(variable: Variable) -> str:
    name = latex(variable.symbol)
    if not _has_unusual_range(variable):
        return name
    return (
        rf"{name} \in ({latex(variable.lower)}, {latex(variable.upper)})"
        if variable.kind == "real"
        else f"{name} = {_values(variable)}"
    )


def _values(variable: Variable) -> str:
    if variable.upper in (None, sp.oo):
        return rf"{latex(variable.lower)}, {latex(variable.lower + 1)}, \dots"
    return rf"{latex(variable.lower)}, \dots, {latex(variable.upper)}"


def definition_in_words(definition: Definition) -> str:
    unusual = [variable for variable in definition.every if _has_unusual_range(variable)]
    scope = f" for ${', '.join(map(_with_range, unusual))}$" if unusual else ""
    return f"${latex(definition.name)} = {latex(definition.meaning)}${scope}"


def declarations(formulas: list[sp.Basic], variables: Iterable[Variable]) -> dict[str, str]:
    """Return what was declared of the names, which proofs rely on and the formulas do not show.

    Each phrase comes with what it is about, or with "" if it is the usual thing to say of a size or an index.
    """
    whole, variables = sp.Tuple(*formulas), list(variables)
    known = {variable.symbol for variable in variables}
    found = {}
    for part in free_parts(whole):
        family = split(part)[0]
        if family not in known and not isinstance(part, sp.Idx) and (phrase := _declaration(part, family)):
            known.add(family)
            is_size = part.is_Symbol and part.is_integer and part.is_positive and part.name[0].isupper()
            found[phrase] = "" if is_size else f"{family.name} {sorted(declared(family))}"
    return found | dict(_ranges(whole, variables))


def _declaration(part: sp.Expr, family: sp.Basic) -> str:
    facts, relation = declared(family), declared_relation(family)
    kind = next((word for word in ("even", "odd", "integer") if word in facts), None)
    words = f" ({kind.replace('integer', 'whole')})" if kind else ""
    if relation:
        return f"${latex(part)} {SYMBOLS[relation]} 0${words}"
    return f"${latex(part)}$ is {words.strip(' ()')}" if kind else ""


def _ranges(whole: sp.Basic, variables: list[Variable]) -> Iterator[tuple[str, str]]:
    """A size goes without saying where it is the size of a matrix, or a range runs from 1 to it."""
    ranges = [limit[1:] for total in parts_in(whole, sp.Sum, sp.Product) for limit in total.limits]
    ranges += [variable.limits for variable in variables if variable.limits]
    ranges += [(index.lower, index.upper) for index in parts_in(whole, sp.Idx)]
    evident = {upper for lower, upper in ranges if lower == 1}
    evident |= {size for matrix in parts_in(whole, sp.MatrixExpr) for size in matrix.shape}
    by_range: dict[tuple[str, bool], list[str]] = {}
    for variable in variables:
        symbol, is_open = variable.symbol, variable.kind == "index" and not variable.limits
        if is_open or {"even", "odd"} & declared(symbol).keys():
            phrase = _declaration(symbol, symbol) or f"${latex(symbol)}$ is whole"
            yield phrase, phrase
        is_usual = variable.lower == 1 and (not variable.limits or variable.upper.is_Symbol)
        if variable.limits:
            by_range.setdefault((f"= {_values(variable)}$", is_usual), []).append(latex(symbol))
        elif variable.kind == "size" and symbol not in evident:
            by_range.setdefault((rf"\ge {variable.lower}$ (whole)", is_usual), []).append(latex(symbol))
    for (values, is_usual), names in by_range.items():
        phrase = f"${', '.join(dict.fromkeys(names))} {values}"
        yield phrase, "" if is_usual else phrase


def counter_example_in_words(example: CounterExample, remedy: tuple[sp.Expr, ...] = ()) -> str:
    values = [_named_value(name, value) for name, value in example.values.items()]
    shown = ", ".join(values[:MOST_SHOWN]) + ", …" * (len(values) > MOST_SHOWN)
    left, right = _number(example.lhs), _number(example.rhs)
    gap = ""
    if left == right and example.lhs != example.rhs:
        gap = f", which differ by ${sp.latex((example.lhs - example.rhs).evalf(3, maxn=200))}$"
    start = f"With {shown}, the" if values else "The"
    words = f"{start} left side is ${left}$ and the right side is ${right}${gap}."
    if example.negative:
        words += " Here a logarithm or a root is taken of a negative number."
    if remedy:
        words += (
            f" Given {' and '.join(f'${latex(subject)} > 0$' for subject in remedy)}, the step is proved."
        )
    return words


def _named_value(name: sp.Basic, value: sp.Basic) -> str:
    if isinstance(name, sp.Tuple):  # a random variable
        outcomes = ", ".join(map(_number, value))
        return f"${latex(name[0])} = {outcomes}$ " + (
            "with equal probability" if len(value) > 1 else "for certain"
        )
    return f"${latex(name)} = {_number(value)}$"


def _number(value: sp.Basic) -> str:
    """Print a number exactly if that is short enough to check by hand."""
    if value.is_Matrix:
        rows = [list(map(_number, row)) for row in value.tolist()]
        if value.cols == 1:
            return (
                rows[0][0] if value.rows == 1 else rf"({', '.join(row[0] for row in rows)})^{{\mathsf{{T}}}}"
            )
        return r"\begin{pmatrix}" + r" \\ ".join(" & ".join(row) for row in rows) + r"\end{pmatrix}"
    if families(value):
        return latex(value)
    if value.is_Rational and abs(value.p) * value.q < 10**7:
        return str(value)
    is_short = (
        not value.has(sp.Float)
        and all(abs(n.p) * n.q < 1000 for n in value.atoms(sp.Rational))
        and sp.count_ops(value) <= 3
    )
    decimal = sp.latex(value.evalf(6))
    return (
        rf"{latex(value)} \approx {decimal}"
        if is_short and value.is_real
        else latex(value)
        if is_short
        else decimal
    )
