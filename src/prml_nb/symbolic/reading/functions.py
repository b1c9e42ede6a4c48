"""Read functions and their arguments: ln x, f(x), p(t | x), I(y = t) and E[f]."""

from dataclasses import replace
from typing import TYPE_CHECKING

from .calls import base_of, bracket_of
from .derivatives import quotient_of_differentials
from .scripts import contents, is_transpose
from .tree import JOINTS, MINUS_ONE, NONE, Node, Run, Unreadable, walk

if TYPE_CHECKING:
    from .scope import Scope

SEPARATORS = {"COMMA": ", ", "MID": r" \mid "}
INVERSES = {"tanh": "atanh", "sin": "asin", "cos": "acos", "tan": "atan", "sigmoid": "logit"}


def read_function(scope: "Scope", function: Node, run: Run) -> tuple[Node, Run]:
    subscript, superscript = function.parts
    if not run or run[0].kind in JOINTS:
        raise Unreadable(function.place, f"{function.text} needs an argument, as in {function.text}(x)")
    bracket = bracket_of(run[0])
    if bracket and bracket.parts[0].text == bracket.parts[2].text:
        arguments = [scope.formula(part) for part in contents(bracket)[::2]]
        if any(separator.kind != "COMMA" for separator in contents(bracket)[1::2]):
            raise Unreadable(function.place, "separate arguments by commas, and leave out any condition")
        marks, rest = run[0], run[1:]
        if function.text == "ln" and marks.kind == "raised" and arguments[0].kind not in ("name", "call"):
            raise Unreadable(
                function.place, "write (ln(a))^2 for a power of ln, or ln((a)^2) for ln of a power"
            )
    else:
        argument, rest = _bare_argument(scope, function, run)
        arguments, marks = [argument], NONE
    value = _applied(function, arguments, subscript if subscript is NONE else scope.formula(subscript))
    for part in walk([value]) if function.text in ("var", "cov") else ():
        scope.work.count(part)
    if superscript is not NONE:
        value = raised_call(scope, function.make("raised", NONE, superscript), value)
    return scope.wrapped(marks, value), rest


def _bare_argument(scope: "Scope", function: Node, run: Run) -> tuple[Node, Run]:
    """``ln 2π`` and ``ln xy`` take both factors, and ``ln x ln y`` takes one. ``ln x y`` is unclear."""
    factor, rest = scope.factor(run)
    factors, closed = [factor], base_of(run[0]).kind == "bracket" or function.text == "sqrt"
    while rest and not closed and not _opens_operator(scope, rest) and rest[0].kind != "TIMES":
        if rest[0].kind == "SLASH":
            if rest[0].spaced or _opens_operator(scope, rest[1:]):
                break
            raise Unreadable(rest[0].place, f"write {function.text}(a/b) or {function.text}(a)/b")
        if (
            rest[0].spaced
            and not factors[-1].is_a("number")
            and factors[-1].text != r"\pi" * bool(factors[1:])
        ):
            raise Unreadable(rest[0].place, f"write {function.text}(a b) or {function.text}(a) b")
        factor, rest = scope.factor(rest)
        factors.append(factor)
    return (factors[0].make("product", *factors) if factors[1:] else factors[0]), rest


def _opens_operator(scope: "Scope", run: Run) -> bool:
    return bool(run) and (
        run[0].kind in ("FUNCTION", "BIG", "NABLA", "PARTIAL", "integral")
        or base_of(run[0]).text == r"\mathbb{E}"
        or quotient_of_differentials(run) is not None
    )


def raised_call(scope: "Scope", node: Node, call: Node) -> Node:
    """Read f^2(x) as the square of f(x)."""
    power = node.kind == "raised" and not is_transpose(node.parts[1])
    if not power or scope.formula(node.parts[1]) != MINUS_ONE:
        return scope.wrapped(node, call)
    if not call.is_a("function", *INVERSES):
        raise Unreadable(node.place, "write 1/f(x) for a reciprocal, or give the inverse a name")
    return replace(call, text=INVERSES[call.text])


def read_call(scope: "Scope", meaning: str, name: Node, bracket: Node) -> Node:
    inside = contents(bracket)
    if meaning == "expectation":
        if len(inside) > 1 or len(name.parts) > 1:
            raise Unreadable(name.place, r"write \mathbb{E}[f] or \mathbb{E}_x[f], without a condition")
        return name.make("expectation", scope.formula(inside[0]), (*scope.name(name).parts, NONE)[0])
    if meaning == "indicator":
        return name.make("function", read_comparison(scope, inside[0]), text="indicator")
    arguments, pattern = [], ""
    for position, part in enumerate(inside):
        if position % 2:
            pattern += r" \,\Vert\, " if part.text == "||" else SEPARATORS.get(part.kind, ", ")
        elif part.kind == "relation" and len(part.parts) == 3 and part.parts[0].is_letter():
            arguments.append(scope.formula(part.parts[2]))  # p(t = 1 | x)
            pattern += f"{part.parts[0].text} {'=' if part.parts[1].text == '==' else _refuse(part)} #"
        else:
            arguments.append(scope.formula(part))
            pattern += "#"
    letter = replace(scope.name(name), text=name.text.replace("'", ""))
    if meaning == "call":
        call = name.make("call", letter, *arguments, text=pattern)
    else:
        call = name.make("function", *arguments, text=meaning)
    return _primed(call, name.text.count("'"))


def read_comparison(scope: "Scope", node: Node) -> Node:
    if len(node.parts) != 3 or node.parts[1].text not in ("==", "!=", "<", "<=", ">", ">="):
        raise Unreadable(node.place, "a condition compares two things, as in I(y != t)")
    lhs, relation, rhs = node.parts
    return node.make("compare", scope.formula(lhs), scope.formula(rhs), text=relation.text)


def _refuse(relation: Node) -> str:
    raise Unreadable(relation.place, "give the probability of this event a name of its own")


def _primed(call: Node, order: int) -> Node:
    """Read f'(a) as the derivative of f, evaluated at a."""
    if not order:
        return call
    *function, argument = call.parts
    if len(function) != (call.kind == "call"):
        raise Unreadable(call.place, r"say which argument varies, as in \partial f(x, y)/\partial x")
    if argument.is_letter():
        return call.make("derivative", call, *[argument] * order)
    point = argument.make("name", text=r"\xi")
    slope = call.make("derivative", replace(call, parts=(*function, point)), *[point] * order)
    return call.make("at", slope, point, argument)


def _applied(function: Node, arguments: list[Node], subscript: Node) -> Node:
    """Return a function of its arguments, spelling out those that are short for something else."""
    name, first = function.text, arguments[0]
    if (len(arguments) > 1) != (name in ("max", "min")) and not (name == "cov" and len(arguments) <= 2):
        count = "two arguments" if len(arguments) == 1 else "one argument"
        raise Unreadable(function.place, f"{name} takes {count}, in brackets")
    if name in ("var", "cov"):
        x, y = (
            a.make("add", a, a.make("minus", a.make("expectation", a, subscript)))
            for a in (first, arguments[-1])
        )
        return function.make("expectation", first.make("outer", x, y), subscript)
    if subscript is not NONE:
        if name != "ln":
            raise Unreadable(subscript.place, f"{name} takes no subscript")
        base = subscript.make("function", subscript, text="ln")
        return function.make("product", function.make("function", first, text="ln"), base.make("over", base))
    if name == "inverse":
        return function.make("power", first, MINUS_ONE)
    if name in ("abs", "norm"):
        return function.make("bars" if name == "abs" else "norm", first)
    return function.make("function", *arguments, text=name)
