"""Lay out checked lines as HTML, for the site and for Jupyter alike."""

import re
from dataclasses import dataclass, field
from html import escape
from importlib.resources import files

import sympy as sp

from ...prose import as_html, math_html
from ..language.notation import ForAll
from ..language.records import CounterExample, Definition, Grounds, Hypothesis
from .grounds import (
    SYMBOLS,
    counter_example_in_words,
    declarations,
    definition_in_words,
    for_all,
    hypotheses_in_words,
    unquantified,
)
from .printing import Printer, latex

LABELS = {"defined": "definition", "approximate": "approximation"}
STYLE = re.sub(r"\s+", " ", files(__package__).joinpath("steps.css").read_text("utf-8"))


@dataclass(frozen=True)
class Row:
    """One line of a block. A row with no relation shows ``lhs``, a whole statement, by itself."""

    lhs: sp.Basic
    relation: str
    rhs: sp.Basic | None
    status: str
    reason: str = ""
    tag: str = ""
    continues: bool = False  # its left side is the right side of the row above
    is_step: bool = True  # not a definition or a hypothesis
    scope: Hypothesis | None = None  # says what a hypothesis is for all of
    wrt: tuple[sp.Basic, ...] = ()
    needs: tuple[Hypothesis, ...] = ()  # the hypotheses, earlier results and conditions to name beside it
    uses: tuple[Definition, ...] = ()
    unseen: tuple[Definition, ...] = ()  # those that the page has not displayed
    grounds: Grounds = field(default_factory=Grounds)  # all that it rests on, through earlier results too
    rests_on_assumption: bool = False
    example: CounterExample | None = None
    remedy: tuple[sp.Expr, ...] = ()
    note: str = ""

    @property
    def sides(self) -> sp.Tuple:
        return sp.Tuple(self.lhs) if self.rhs is None else sp.Tuple(self.lhs, self.rhs)

    @staticmethod
    def of_statement(
        formula: sp.Basic, status: str, reason: str, tag: str, scope: Hypothesis | None
    ) -> "Row":
        formula = unquantified(formula)
        if isinstance(formula, sp.Rel):
            return Row(
                formula.lhs, formula.rel_op, formula.rhs, status, reason, tag, is_step=False, scope=scope
            )
        return Row(formula, "", None, status, reason, tag, is_step=False, scope=scope)


def render(rows: list[Row], boxed: bool) -> str:
    spelled_out: set[Definition] = set()
    body = "".join(
        _row(row, above, boxed, spelled_out) for row, above in zip(rows, [None, *rows], strict=False)
    )
    declared = _declarations(*(row for row in rows if row.is_step))
    items = ", ".join(
        f'<span class="prml-declared" data-about="{escape(about)}">{as_html(phrase)}</span>'
        for phrase, about in declared.items()
    )
    foot = f'<div class="prml-foot">Here {items}.</div>' if declared else ""
    broad = any(_length(latex(row.lhs)) > 8 for row in rows if row.is_step)
    classes = "prml-steps" + " prml-result" * boxed + " prml-broad" * broad
    return f'<style>{STYLE}</style><div class="{classes}">{body}{foot}</div>'


def _row(row: Row, above: Row | None, boxed: bool, spelled_out: set[Definition]) -> str:
    sign = SYMBOLS.get(row.relation, "")
    sign = rf"\overset{{?}}{{{sign}}}" if row.status in ("refuted", "undecided") else sign
    first, *others = Printer().terms(row.rhs) if row.rhs is not None else [""]
    others += [r"+ \text{const}"] * (row.relation == "+const")
    pieces = [_display(f"{{}}{piece}") for piece in (f"{sign} {first}", *others)]
    scope = for_all(row.scope) if row.scope else ""
    pieces += [f'<span class="prml-scope">{as_html(scope)}</span>'] * bool(scope)
    left = "" if row.continues else _display(latex(row.lhs))
    tag = f'<span class="prml-tag">({escape(row.tag)})</span>' if row.tag else ""
    given = _given(row, None if boxed else above, spelled_out)
    why = " ".join(filter(None, [as_html(row.reason), given, as_html(_failure(row))]))
    data = {
        "status": row.status,
        "statement": f"{latex(row.lhs)} {sign} {' '.join([first, *others])}",
        "reason": row.reason,
        "tag": row.tag,
        "conditions": _all_conditions(row),
        "rests-on-assumption": "true" * row.rests_on_assumption,
    }
    attributes = " ".join(f'data-{name}="{escape(value)}"' for name, value in data.items() if value)
    classes = ("prml-sum" if boxed else "prml-step") + " prml-wide" * (_length(left) > 22)
    return (
        f'<div class="{classes}" {attributes}><div class="prml-lhs">{left}</div>'
        f'<div class="prml-rhs">{"".join(pieces)}</div>{tag}'
        f'<div class="prml-why"><span class="prml-status">{_label(row, boxed)}</span> {why}</div></div>'
    )


def _display(tex: str) -> str:
    return math_html(rf"\displaystyle {tex}")


def _label(row: Row, boxed: bool) -> str:
    if boxed and row.status == "assumed" and row.is_step:
        return "rests on an assumed step"
    if boxed and row.status == "approximate" and row.reason:  # the reason is that of the assumed step
        return "approximation, and rests on an assumed step"
    if row.status == "proved" and row.rests_on_assumption:
        return "proved from an assumption"
    return LABELS.get(row.status, row.status)


def _length(markup: str) -> int:
    """Guess how many characters wide a formula is."""
    return len(re.sub(r"<.*?>|\\[a-zA-Z]+|[{}^_ \\]", "", markup)) - 2


def _given(row: Row, above: Row | None, spelled_out: set[Definition]) -> str:
    """Name the hypotheses in full, and the definitions by number, or in full if the page lacks them."""
    sentences = [f"The constant does not depend on ${', '.join(map(_name, row.wrt))}$."] if row.wrt else []
    if hypotheses := hypotheses_in_words(row.needs, row.sides):
        repeated = above is not None and hypotheses_in_words(above.needs, above.sides) == hypotheses
        sentences.append("Same hypotheses." if repeated else f"Given {'; '.join(hypotheses)}.")
    if new := [definition for definition in row.unseen if definition not in spelled_out]:
        spelled_out.update(new)
        sentences.append(f"By definition, {'; '.join(map(definition_in_words, new))}.")
    text = as_html(" ".join(sentences))
    tags = sorted({d.source.tag for d in row.uses if d.source.tag and d not in row.unseen})
    if tags and row.status == "proved":
        cited = (f'<span class="prml-ref" data-tag="{escape(tag)}">({escape(tag)})</span>' for tag in tags)
        text += f" Uses {', '.join(cited)}."
    return f'<span class="prml-given">{text.strip()}</span>' if text else ""


def _name(variable: sp.Basic) -> str:
    return latex(sp.Symbol(variable.name) if isinstance(variable, sp.IndexedBase) else variable)


def _declarations(*rows: Row) -> dict[str, str]:
    formulas: list[sp.Basic] = []
    for row in rows:
        grounds = row.grounds
        names = [definition.as_equation() for definition in grounds.names]
        hidden = [*grounds.needs, *grounds.assumed_steps, *names]
        formulas += [
            *row.sides,
            *(ForAll([v.symbol for v in h.every], sp.Tuple(h.lhs, h.rhs)) for h in hidden),
        ]
    return declarations(formulas, dict.fromkeys(v for row in rows for v in row.grounds.variables))


def _all_conditions(row: Row) -> str:
    """Return everything that a row rests on, for a list that shows it away from its page."""
    if not row.is_step:
        return (
            f"{for_all(row.scope).strip().replace('for', 'For', 1)}."
            if row.scope and for_all(row.scope)
            else ""
        )
    parts = (
        ("Given", "; ", hypotheses_in_words(row.grounds.needs, row.sides)),
        ("Here", ", ", list(_declarations(row))),
    )
    return " ".join(f"{opening} {comma.join(phrases)}." for opening, comma, phrases in parts if phrases)


def _failure(row: Row) -> str:
    if row.example:
        return counter_example_in_words(row.example, row.remedy)
    needs_note = row.note and (row.status == "undecided" or not row.reason)
    return f"{row.note[0].upper()}{row.note[1:]}." if needs_note else ""
