"""Hypotheses in words and in sets: A symmetric, t in {0, 1}, x in [0, 1] and w in R^M."""

from .scope import Scope
from .scripts import contents, unbraced
from .tree import Node, Unreadable, number, walk

SIGNS = {"positive": ">", "negative": "<", "nonnegative": ">=", "nonzero": "!="}
REALS = (r"\mathbb{R}", "R")


def properties(subject: Node, tokens: tuple[Node, ...]) -> list[Node]:
    words = [token.text for token in tokens]
    if "definite" in words:
        if "positive" not in words and len(words) > 1 and not {"symmetric", "matrix"} & set(words):
            raise Unreadable(tokens[0].place, "a matrix can be symmetric, invertible or positive definite")
        words = [word for word in words if word != "positive"]
    return [_property(subject, word) for word in words]


def _property(subject: Node, word: str) -> Node:
    if word in SIGNS:
        return subject.make("compare", subject, number(0), text=SIGNS[word])
    if word == "binary":
        return subject.make("among", subject, number(0), number(1))
    if subject.kind != "name" and word in ("vector", "matrix", "integer"):
        raise Unreadable(subject.place, f"only a name can be declared: given x {word}")
    return subject.make("property", subject, text=word)


def membership(subject: Node, where: Node, scope: Scope) -> list[Node]:
    if where.is_letter(*REALS):
        return [_property(subject, "real")]
    if where.is_letter(r"\mathbb{Z}"):
        return [_property(subject, "integer")]
    if where.is_letter(r"\mathbb{N}"):
        return [_property(subject, "integer"), _property(subject, "nonnegative")]
    if where.kind == "raised" and where.parts[0].is_letter(*REALS) and subject.kind == "name":
        typed = unbraced(where.parts[1], "{(")
        factors = typed.parts if typed.kind == "run" else (typed,)
        sizes = [factor for factor in factors if factor.kind != "TIMES" and not factor.is_letter("x")]
        if len(sizes) in (1, 2) and all(size.is_letter() or size.kind == "NUMBER" for size in sizes):
            return [subject.make("sized", subject, *map(scope.formula, sizes))]
    if where.kind == "bracket":
        opener, closer = where.parts[0].text, where.parts[2].text
        values = [scope.formula(value) for value in contents(where)[::2]]
        if "{" in opener and not any(walk(values, "name")):
            return [subject.make("among", subject, *values)]
        if len(values) == 2 and {opener, closer} <= {"(", "["}:
            relations = (">=" if opener == "[" else ">", "<=" if closer == "[" else "<")
            ends = [
                (end, r) for end, r in zip(values, relations, strict=True) if not any(walk([end], "infinity"))
            ]
            return [subject.make("compare", subject, end, text=r) for end, r in ends] or [
                _property(subject, "real")
            ]
    raise Unreadable(where.place, "a name can be in {0, 1}, in [0, 1], in R^D or in R^{N x M}")
