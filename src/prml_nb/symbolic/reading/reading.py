"""Run the stages of reading in turn, and hold what they find."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import sympy as sp

from ..language.notation import ForAll, Group
from .building import Builder
from .calls import Calls
from .conditions import conditions
from .dependence import Dependence
from .derivatives import sigmoid_argument
from .forms import plain
from .limits import MOST_STEPS, refuse_huge
from .lines import split_lines
from .names import Names, named_by
from .parsing import parse
from .scope import Scope
from .scripts import attach_scripts
from .shapes import Promotion, Shapes
from .sizes import Sizes
from .statements import statements
from .tokens import tokenize
from .tree import Node, Place, Unreadable, walk
from .vector_functions import with_events_absorbed

PROPERTIES = {"symmetric": sp.Q.symmetric, "definite": sp.Q.positive_definite, "invertible": sp.Q.invertible}


@dataclass(frozen=True)
class Given:
    """A hypothesis, or a definition."""

    formula: sp.Basic
    defines: bool
    place: Place


@dataclass(frozen=True)
class Step:
    """``lhs relation rhs``. A relation that holds up to a constant has the variables ``wrt``."""

    lhs: sp.Expr
    relation: str
    rhs: sp.Expr
    wrt: tuple[sp.Expr, ...]
    place: Place


@dataclass(frozen=True)
class Chain:
    """A formula and the steps from it, if any. ``provisos`` are hypotheses for this chain alone."""

    start: sp.Expr
    steps: tuple[Step, ...]
    provisos: tuple[sp.Basic, ...]
    place: Place

    @property
    def formulas(self) -> list[sp.Expr]:
        return [self.start, *(step.rhs for step in self.steps)]


@dataclass(frozen=True)
class Reading:
    """What some texts say.

    Attributes
    ----------
    texts
        The hypotheses and chains of each text, in order.
    standard
        The definitions of the standard functions that are used, such as the sigmoid.
    implied
        What the notation says by itself, such as that a Gaussian's covariance is positive definite.
    factors
        The names that were taken to multiply a bracket, and that might have been meant as functions.
    random
        The names that were taken to be random, where an expectation does not say.
    """

    texts: tuple[tuple[Given | Chain, ...], ...]
    standard: tuple[sp.Eq, ...]
    implied: tuple[sp.Basic, ...]
    factors: tuple[str, ...]
    random: tuple[sp.Expr, ...]

    def conditions(self, formulas: list[sp.Basic], given: list[Given]) -> list[sp.Basic]:
        """Return what these formulas and hypotheses take for granted, and the hypotheses do not say."""
        definitions = [g.formula for g in given if g.defines]
        hypotheses = [g.formula for g in given if not g.defines]
        said = {plain(h).canonical for h in hypotheses if isinstance(h, sp.Rel)}
        return [c for c in conditions([*formulas, *hypotheses], definitions) if c.canonical not in said]


def read(*texts: str, answer: str | None = None) -> Reading:
    """Read texts that share their names. An ``answer`` comes last, and must fit the sizes of the others."""
    typed = [*texts, *([] if answer is None else [answer])]
    for text in typed:
        if not isinstance(text, str):
            raise TypeError(f"typed mathematics is a string, not {type(text).__name__}")
    with _as_unreadable(Place(typed[-1])):
        parts, calls = _statements(typed)
        names = Names(_joined(parts))
        parts = [[names.resolve(statement) for statement in part] for part in parts]
        rewrite = with_events_absorbed(_joined(parts), names.indices)
        parts = [[_general_or_equation(rewrite(statement)) for statement in part] for part in parts]
        _refuse_redefinition(_joined(parts))
        refuse_huge(_joined(parts))
        dependence = Dependence(_joined(parts), names)
        parts = [[dependence.averaged(statement) for statement in part] for part in parts]
        parts, sizes = _fitted(parts, names, hosts=len(texts))
        Dependence(_joined(parts), names).refuse_unexplained_derivatives()
        builder = Builder(_joined(parts), names, sizes)
        built = tuple(
            tuple(item for statement in part for item in _build(statement, builder)) for part in parts
        )
        random = tuple(builder.name(name, {}) for name in dependence.random)
    standard, implied = tuple(builder.standard.values()), tuple(builder.implied.values())
    return Reading(built, standard, implied, tuple(calls.doubtful), random)


@contextmanager
def _as_unreadable(place: Place) -> Iterator[None]:
    """Give a place to what sympy refuses."""
    try:
        yield
    except Unreadable:
        raise
    except RecursionError:
        raise Unreadable(place, "this is nested too deeply; give some of its parts names") from None
    except Exception as error:  # sympy has no one kind of error for a formula that it cannot make
        raise Unreadable(place, "this has no meaning as it stands; write it in another way") from error


def _joined(parts: list[list[Node]]) -> list[Node]:
    return [statement for part in parts for statement in part]


@lru_cache(64)  # a question's own texts are read again with each answer
def _parsed(text: str) -> tuple[tuple[bool, Node], ...]:
    return tuple((line.given, parse(line.tokens)) for line in split_lines(tokenize(text)))


def _statements(texts: list[str]) -> tuple[list[list[Node]], Calls]:
    lines = [(i, given, tree) for i, text in enumerate(texts) for given, tree in _parsed(text)]
    trees = attach_scripts([tree for _, _, tree in lines])
    calls = Calls(trees, sigmoid_argument(trees))
    parts: list[list[Node]] = [[] for _ in texts]
    scope = Scope(calls)
    for (i, given, _), tree in zip(lines, trees, strict=True):
        parts[i] += statements(tree, given, scope)
    counted = [node for statement in _joined(parts) for node in (statement, *statement.parts)]
    for kinds, word in (
        (("step",), "steps"),
        (("define", "compare", "among", "unless", "property"), "hypotheses"),
    ):
        if extra := [node for node in counted if node.kind in kinds][MOST_STEPS:]:
            raise Unreadable(extra[0].place, f"a text may have at most {MOST_STEPS} {word}")
    return parts, calls


def _general_or_equation(statement: Node) -> Node:
    """A definition holds for all indices, so a_1 := 2 is an equation if a_k occurs too."""
    if statement.kind == "define" and not all(index.is_letter() for index in named_by(statement)[0][0].parts):
        return statement.make("compare", *statement.parts, text="==")
    return statement


def _refuse_redefinition(found: list[Node]) -> None:
    defined = set()
    for name in (named_by(statement)[0][0] for statement in found if statement.kind == "define"):
        if name.family in defined:
            raise Unreadable(name.place, "this name is defined already; use another")
        defined.add(name.family)


def _fitted(parts: list[list[Node]], names: Names, hosts: int) -> tuple[list[list[Node]], Sizes]:
    """Settle shapes and sizes: first those of the hosts, then those of an answer."""
    host_names = list(walk(_joined(parts[:hosts]), "name"))
    kinds: dict[tuple, str] = {}
    named_sizes = set(names.sizes)
    while True:  # each promotion is of another name, so this ends
        names.sizes = set(named_sizes)
        sizes = Sizes(_joined(parts[:hosts]), names)
        shapes = Shapes(_joined(parts), names, sizes, kinds)
        with suppress(Promotion):
            fitted = []
            for group, is_answer in ((parts[:hosts], False), (parts[hosts:], True)):
                shapes.adopted = shapes.only_bold(host_names) if is_answer else set()
                fitted += [[sizes.survey(shapes.statement(s), {}, is_answer) for s in part] for part in group]
                sizes.settle()
            return fitted, sizes


def _build(statement: Node, builder: Builder) -> list[Given | Chain]:
    with _as_unreadable(statement.place):
        if statement.kind != "chain":
            formulas = _hypothesis(statement, builder)
            return [Given(formula, statement.kind == "define", statement.place) for formula in formulas]
        start, *rest = statement.parts
        typed = [part for part in rest if part.kind == "step"]
        sides = [builder.formula(side) for side in (start, *(step.parts[0] for step in typed))]
        steps = tuple(
            Step(lhs, step.text, rhs, tuple(map(builder.formula, step.parts[1:])), step.place)
            for step, (lhs, rhs) in zip(typed, pairwise(sides), strict=True)
        )
        provisos = tuple(h for part in rest[len(typed) :] for h in _hypothesis(part, builder))
        return [Chain(sides[0], steps, provisos, statement.place)]


def _hypothesis(node: Node, builder: Builder) -> list[sp.Basic]:
    """Return what a hypothesis tells the checker. A declaration has already had its effect on the name."""
    if node.kind == "sized" or (node.kind == "property" and node.text not in PROPERTIES):
        return []
    first, *others = map(builder.formula, node.parts)
    match node.kind:
        case "property":
            return [PROPERTIES[node.text](first)]
        case "among":
            return [sp.Contains(first, sp.FiniteSet(*map(plain, others)), evaluate=False)]
        case "every":  # an index means "for all" anyway
            real = [variable for variable in others if variable.is_Symbol and not variable.is_integer]
            return [ForAll(real, first) if real else first]
        case "unless":
            return [sp.Implies(sp.Ne(*others, evaluate=False), first, evaluate=False)]
    if node.is_a("compare", "==") and {part.kind for part in node.parts} == {"name"}:
        others = [Group(*others)]  # so that z = k gives z a value, and leaves k alone
    return [sp.Rel(first, *others, "==" if node.kind == "define" else node.text, evaluate=False)]
