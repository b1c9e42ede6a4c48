"""Read sums, products and limits: their indices, and how far they reach."""

from dataclasses import replace
from typing import TYPE_CHECKING

from .functions import read_comparison
from .scripts import contents, unbraced
from .tokens import INDEX_LETTERS
from .tree import JOINTS, NONE, Node, Run, Unreadable, number, substituted, walk

if TYPE_CHECKING:
    from .scope import Scope

SUM_ADVICE = r"write a sum as \sum_n x_n or \sum_{n=1}^N x_n"


def read_repeated(scope: "Scope", sign: Node, run: Run) -> tuple[Node, Run]:
    """A sum runs over the product that follows it."""
    if not run or run[0].kind in JOINTS:
        raise Unreadable(sign.place, SUM_ADVICE)
    below, above = sign.parts
    if below is NONE and run[0].kind == "bracket" and len(inside := contents(run[0])) > 1:
        return _repeated_as_in_sympy(scope, sign, inside), run[1:]
    below = _only_index(sign, run) if below is NONE else unbraced(below, "{(")
    clauses = contents(below)[::2] if below.kind == "bracket" else (below,)
    letters = {name.text for name in walk(clauses, "name")}
    end = next((i for i in range(1, len(run)) if _ends_before(run, i, letters, sign.text == "sum")), len(run))
    end -= run[end - 1].kind in JOINTS
    body = scope.product(run[:end])
    if below.kind == "relation" and below.parts[1].text == "in" and below.parts[2].kind == "bracket":
        return _over_values(scope, sign, body, below), run[end:]
    lower, upper = NONE, above if above is NONE else scope.formula(above)
    for clause in reversed(clauses):
        if clause.kind == "relation":
            body, clause, lower, upper = _restricted(scope, sign, body, clause, upper)
        for index in reversed(clause.parts if clause.kind == "run" else (clause,)):
            if index.kind != "name" or not all(part.is_letter() for part in index.parts):
                raise Unreadable(index.place, f"an index is one letter; {SUM_ADVICE}")
            if index.parts:  # within a sum over z_n, that is one more letter
                subscripts = " ".join(part.text for part in index.parts)
                letter = replace(index, parts=(), text=f"{index.text}_{{{subscripts}}}")
                body, index = substituted(body, {index: letter}), letter
            body = sign.make(sign.text, body, index, lower, upper)
    return body, run[end:]


def _restricted(
    scope: "Scope", sign: Node, body: Node, clause: Node, upper: Node
) -> tuple[Node, Node, Node, Node]:
    """Read n=1, 1 ≤ n ≤ N, j ≠ k or n ∈ C under a sum. Return its body, index and limits."""
    index, relation, other, *further = clause.parts
    if further and relation.text == further[0].text == "<=":
        return body, other, scope.formula(index), scope.formula(further[1])
    if relation.text == "==" and further and further[0].text == "through" and not further[2:]:
        return body, index, scope.formula(other), scope.formula(further[1])
    if relation.text == "==" and not further:
        return body, index, scope.formula(other), upper
    if relation.text == "in" and other.kind == "name" and not further:
        counted = clause.make("member", index, scope.name(other))
    elif relation.text == "!=" and not further:
        delta = clause.make("name", index, scope.formula(other), text=r"\delta")
        counted = clause.make("add", number(1), delta.make("minus", delta))
    else:
        counted = clause.make("function", read_comparison(scope, clause), text="indicator")
    kind, parts = ("product", (counted, body)) if sign.text == "sum" else ("power", (body, counted))
    return body.make(kind, *parts), index, NONE, upper


def _over_values(scope: "Scope", sign: Node, body: Node, below: Node) -> Node:
    """Write out a sum over t ∈ {-1, 1}, term by term."""
    variable, _, where, *further = below.parts
    subscripts = [subscript for name in walk([body], "name") for subscript in name.parts]
    if further or "{" not in where.parts[0].text or not variable.is_letter() or variable in walk(subscripts):
        raise Unreadable(
            below.place, f"only a variable that is no subscript can be in {{0, 1}}; {SUM_ADVICE}"
        )
    terms = [body.make("at", body, variable, scope.formula(value)) for value in contents(where)[::2]]
    for part in walk(terms):
        scope.work.count(part)
    return sign.make("add" if sign.text == "sum" else "product", *terms)


def _repeated_as_in_sympy(scope: "Scope", sign: Node, inside: tuple[Node, ...]) -> Node:
    """Read Sum(x_n, n) and Sum(x_n, (n, 1, N))."""
    body = scope.formula(inside[0])
    for limits in inside[2::2]:
        index, *ends = contents(limits)[::2] if limits.kind == "bracket" else (limits,)
        if not index.is_letter() or len(ends) not in (0, 2):
            raise Unreadable(limits.place, SUM_ADVICE)
        body = sign.make(sign.text, body, index, *(list(map(scope.formula, ends)) or [NONE, NONE]))
    return body


def read_limit(scope: "Scope", sign: Node, run: Run) -> tuple[Node, Run]:
    approach = unbraced(sign.parts[0], "{(")
    if not run or [part.kind for part in approach.parts[:2]] != ["name", "RELATION"] or approach.parts[3:]:
        raise Unreadable(sign.place, r"write a limit as \lim_{x \to 0} f(x)")
    variable, _, point = approach.parts
    side = point.parts[1].text if point.kind == "raised" and point.parts[1].is_a("LABEL", "+", "-") else ""
    point = scope.formula(point.parts[0] if side else point)
    return sign.make("limit", scope.product(run), scope.name(variable), point, text=side), []


def _only_index(sign: Node, run: Run) -> Node:
    indices = [i for name in walk(run, "name") for i in name.parts if i.is_letter(*INDEX_LETTERS)]
    if len(set(indices)) != 1:
        raise Unreadable(sign.place, f"say which index runs; {SUM_ADVICE}")
    return indices[0]


def _ends_before(run: Run, position: int, letters: set[str], is_sum: bool) -> bool:
    """Say whether a later sum or product stands beside the one over these letters, and not under it."""
    if run[position].kind != "BIG" or all(part.kind == "BIG" for part in run[:position]):
        return False
    own = [name.text for name in walk(run[position].parts[:1], "name")][:1]
    unused = not letters & {name.text for name in walk(run[position:], "name")}
    # For a sum this changes only how it is shown. A product reaches on, unless it is being divided.
    return bool(letters & set(own)) or (unused and (is_sum or run[position - 1].kind == "SLASH"))
