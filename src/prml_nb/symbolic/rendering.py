"""Lay out checked lines as HTML, for the site and for Jupyter alike."""

import re
from dataclasses import dataclass
from html import escape
from importlib.resources import files

import sympy as sp

from .claims import Claim, Statement
from .instances import Outcome
from .notation import declared, free_parts, split
from .printing import Printer, latex
from .verdicts import Verdict

SYMBOLS = {"==": "=", "!=": r"\ne", "<": "<", "<=": r"\le", ">": ">", ">=": r"\ge"}
SIGNS = {
    "positive": "> 0",
    "negative": "< 0",
    "nonnegative": r"\ge 0",
    "nonpositive": r"\le 0",
    "nonzero": r"\ne 0",
}
LABELS = {"defined": "definition"}
STYLE = re.sub(r"\s+", " ", files(__package__).joinpath("steps.css").read_text("utf-8"))
MOST_SHOWN = 40  # values of a counter-example


@dataclass(frozen=True)
class Line:
    verdict: Verdict
    reason: str = ""
    tag: str = ""
    continues: bool = False  # its left side is the right side of the line above
    statement: Statement | None = None  # shown in place of the verdict's claim
    sources: tuple[Verdict, ...] = ()  # the steps that a boxed result sums up


def math(tex: str, display: bool = False) -> str:
    style = r"\displaystyle " if display else ""
    return rf'<span class="math">\({style}{escape(tex)}\)</span>'


def prose(text: str) -> str:
    """Escape text, and typeset what stands between dollar signs."""
    return "".join(
        math(part) if i % 2 else escape(part) for i, part in enumerate(re.split(r"\$([^$]+)\$", text))
    )


def render(lines: list[Line], boxed: bool) -> str:
    rows = "".join(_row(line, above, boxed) for line, above in zip(lines, [None, *lines], strict=False))
    claims = [verdict.claim for line in lines for verdict in line.sources or [line.verdict]]
    used = [source for line in lines for source in line.verdict.used]
    declarations = _declarations(claims, used) if any(not line.statement for line in lines) else []
    foot = f'<div class="prml-foot">Here {", ".join(map(math, declarations))}.</div>' if declarations else ""
    broad = any(_length(latex(line.verdict.claim.typed[0])) > 8 for line in lines)
    classes = "prml-steps" + " prml-result" * boxed + " prml-broad" * broad
    return f'<style>{STYLE}</style><div class="{classes}">{rows}{foot}</div>'


def _row(line: Line, above: Line | None, boxed: bool) -> str:
    verdict, claim = line.verdict, line.verdict.claim
    if line.statement is None:
        lhs, relation, rhs = claim.typed[0], claim.relation, claim.typed[1]
    elif isinstance(formula := line.statement.formula, sp.Implies):
        lhs, relation, rhs = formula.args[1].lhs, "==", formula.args[1].rhs
    elif isinstance(formula, sp.Rel):
        lhs, relation, rhs = formula.lhs, formula.rel_op, formula.rhs
    else:
        lhs, relation, rhs = (
            (*formula.args[:1], "in", *formula.args[1:])
            if isinstance(formula, sp.Contains)
            else (formula, "", None)
        )
    sign = SYMBOLS.get(relation, r"\in" * bool(relation))
    sign = rf"\overset{{?}}{{{sign}}}" if verdict.status in ("refuted", "undecided") else sign
    first, *others = Printer().terms(rhs) if rhs is not None else [""]
    pieces = [f"{{}}{sign} {first}", *(f"{{}}{term}" for term in others)]
    if line.statement and line.statement.status == "assumed":
        pieces += [rf"\quad\text{{{words}}}{what}" for words, what in _quantifier(line.statement, claim)]
    left = "" if line.continues else math(latex(lhs), display=True)
    tag = f'<span class="prml-tag">({escape(line.tag)})</span>' if line.tag else ""
    label = "rests on an assumed step" if boxed and verdict.status == "assumed" else verdict.status
    why = " ".join(filter(None, [prose(line.reason), _conditions(line, above), _failure(verdict)]))
    data = f'data-status="{verdict.status}"'
    statement = escape(f"{latex(lhs)} {sign} {' '.join([first, *others])}")
    wide = " prml-wide" * (_length(left) > 22)
    return (
        f'<div class="{"prml-sum" if boxed else "prml-step"}{wide}" {data} data-statement="{statement}"'
        f' data-reason="{escape(line.reason)}"><div class="prml-lhs">{left}</div>'
        f'<div class="prml-rhs">{"".join(math(piece, display=True) for piece in pieces)}</div>{tag}'
        f'<div class="prml-why"><span class="prml-status">{LABELS.get(label, label)}</span> {why}</div></div>'
    )


def _length(markup: str) -> int:
    """Guess how many characters wide a formula is."""
    return len(re.sub(r"<.*?>|\\[a-zA-Z]+|[{}^_ \\]", "", markup)) - 2


def _quantifier(source: Statement, claim: Claim) -> list[tuple[str, str]]:
    if isinstance(source.formula, sp.Implies):
        return [("for all ", latex(source.formula.args[0]))]
    every = [v for v in claim.quantified.get(source, ()) if source.formula.has(v)]
    spans = {
        v: claim.ranges[v] for v in every if v.is_Symbol and v in claim.ranges
    }  # inferred, so spelled out
    texts = [
        latex(v) + (r" = {}, \dots, {}".format(*map(latex, spans[v])) if v in spans else "") for v in every
    ]
    return [("for all ", ", ".join(texts))] if every else []


def _conditions(line: Line, above: Line | None) -> str:
    """Name the hypotheses that a step used in full, and the definitions by their equation numbers."""
    verdict = line.verdict
    hypotheses = _hypotheses(line)
    parts = []
    if hypotheses:
        repeated = above is not None and not line.sources and _hypotheses(above) == hypotheses
        parts.append("Same hypotheses." if repeated else f"Given {'; '.join(hypotheses)}.")
    tags = sorted({f"({escape(s.tag)})" for s in verdict.used if s.status == "defined" and s.tag})
    names = [math(latex(s.lhs)) for s in verdict.used if s.status == "defined" and not s.tag]
    if names and not line.reason and not line.sources:  # no prose says what a lone verdict rests on
        tags.append(f"the definition of {', '.join(names)}")
    if tags and verdict.status == "proved":
        parts.append(f"Uses {', '.join(tags)}.")
    return f'<span class="prml-given">{" ".join(parts)}</span>' if parts else ""


def _hypotheses(line: Line) -> list[str]:
    by_scope: dict[str, list[str]] = {}
    for source in (source for source in line.verdict.used if source.status != "defined"):
        claim = next(v.claim for v in line.sources or [line.verdict] if source in v.claim.given)
        formula = source.formula.args[1] if isinstance(source.formula, sp.Implies) else source.formula
        scope = "".join(f" {words}{math(what)}" for words, what in _quantifier(source, claim))
        if source.status == "shown":
            unproved = all(cited.verdict.status == "assumed" for cited in source.lines())
            scope = " (assumed above)" if unproved else " (shown above)"
        elif source.tag:
            scope += f" ({escape(source.tag)})"
        by_scope.setdefault(scope, []).append(math(latex(formula)))
    texts = [", ".join(formulas) + scope for scope, formulas in by_scope.items()]
    return texts + [math(rf"{latex(divisor)} \ne 0") for divisor in line.verdict.divisors]


def _failure(verdict: Verdict) -> str:
    if verdict.counter_example:
        return _counter_example(verdict.counter_example, verdict.claim)
    return escape(verdict.note[:1].upper() + verdict.note[1:] + ".") if verdict.status == "undecided" else ""


def _counter_example(example: Outcome, claim: Claim) -> str:
    def number(value: sp.Expr) -> str:
        short = value.is_Rational and abs(value.p) * value.q < 10**7
        return str(value) if short else sp.latex(value.evalf(6))

    named = {name: number(value) for name, value in example.values.items()}
    for vector in sp.ordered(
        m for m in sp.Tuple(*claim.typed, claim.whole).atoms(sp.MatrixSymbol) if m.cols == 1
    ):
        base = split(vector)[0]
        entries = [base[i + 1, 1] for i in range(sum(split(name)[0] == base for name in named))]
        if entries and all(entry in named for entry in entries):
            named[vector] = f"({', '.join(map(named.pop, entries))})"
    values = [math(f"{latex(name)} = {value}") for name, value in named.items()]
    shown = ", ".join(values[:MOST_SHOWN]) + ", …" * (len(values) > MOST_SHOWN)
    left, right = number(example.lhs), number(example.rhs)
    gap = f", which differ by {math(sp.latex((example.lhs - example.rhs).evalf(3, maxn=200)))}" * (
        left == right and example.lhs != example.rhs
    )
    start = f"With {shown}, the" if values else "The"
    return f"{start} left side is {math(left)} and the right side is {math(right)}{gap}."


def _declarations(claims: list[Claim], used: list[Statement]) -> list[str]:
    """List the signs declared for the symbols in these steps, which sympy and the proofs rely on."""
    found: dict[sp.Basic, str] = {}
    for claim in claims:
        for part in free_parts(sp.Tuple(*claim.typed, *(source.formula for source in used))):
            family = split(part)[0]
            if isinstance(part, sp.Idx) or part in claim.indices or family in found:
                continue
            sign = next((SIGNS[fact] for fact in SIGNS if fact in declared(family)), None)
            if sign and part not in claim.sizes and not (part.is_Symbol and part.is_integer):
                found[family] = f"{latex(part)} {sign}"
    return list(found.values())
