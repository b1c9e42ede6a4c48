"""Read derivatives: dE/dx and d/dx, their forms with a fraction bar, ∂_x and ∇_x."""

from dataclasses import replace
from typing import TYPE_CHECKING

from .calls import is_d
from .scripts import contents, is_transpose, unbraced
from .tree import JOINTS, MINUS_ONE, NONE, Node, Run, Unreadable, number, walk

if TYPE_CHECKING:
    from .scope import Scope


def read_derivative(scope: "Scope", run: Run) -> tuple[Node, Run] | None:
    """Read dE/dx, d/dx, their forms with \\frac, ∂_x and ∇_x, if the run starts with one."""
    first = run[0]
    enclosed = quotient_of_differentials(_as_run(unbraced(first, "("))) if first.kind == "bracket" else None
    if enclosed and not enclosed[0] and not enclosed[2]:  # (d/dx) f
        operand, variables, rest = [*enclosed[:2], run[1:]]
    elif quotient := quotient_of_differentials(run):
        operand, variables, rest = quotient
    elif first.kind == "NABLA" or (first.kind == "PARTIAL" and first.parts[0] is not NONE):
        operand, rest = [], run[1:]
        variables = [first.parts[0]] * _order(first)
    else:
        return None
    if operand:
        body = _differentiated(scope, operand)
    elif not rest or rest[0].kind in JOINTS:
        raise Unreadable(first.place, "put what is differentiated after this, as in d/dx (x^2)")
    else:
        encloses_a_term = rest[0].kind == "bracket" and contents(rest[0])[0].kind != "add"
        if encloses_a_term and rest[1:] and rest[1].kind != "SLASH":
            raise Unreadable(rest[1].place, "write d/dx (f g) for both factors, or g d/dx (f) for one")
        body, rest = _differentiated(scope, rest), []
    # In ∂²/∂a∂b^T, the a numbers the rows of the Hessian and the b its columns.
    untransposed = [v.parts[0] if v.kind == "raised" and is_transpose(v.parts[1]) else v for v in variables]
    for variable in untransposed if variables[1:] and untransposed != variables else reversed(variables):
        body = _by(scope, body, _implied_variable(first, body) if variable is NONE else variable)
    return (replace(body, text="quotient") if operand else body), rest


def sigmoid_argument(trees: list[Node]) -> Node | None:
    """Return the "(a)" that PRML leaves out of dσ/da = σ(1 - σ), unless the text gives σ another meaning."""
    if any(relation.parts[0].is_letter(r"\sigma") for relation in walk(trees, "relation")):
        return None
    for node in walk(trees, "run", "pair"):
        quotient = quotient_of_differentials(_as_run(node))
        if (
            quotient
            and len(quotient[0]) == 1
            and quotient[0][0].is_letter(r"\sigma")
            and quotient[1][0].is_letter()
        ):
            opener, closer = node.make("OPEN", text="("), node.make("CLOSE", text="(")
            return node.make("bracket", opener, node.make("list", quotient[1][0]), closer)
    return None


def read_evaluated(scope: "Scope", run: Run) -> tuple[Node, Run] | None:
    """Read dE/dx|_{x=0}, where the bar follows the x but applies to the derivative."""
    end = next((i for i, part in enumerate(run) if part.kind == "at"), 0)
    bare = [*run[:end], run[end].parts[0]] if end else []
    if bare and (quotient := quotient_of_differentials(bare)) and not quotient[2]:
        return scope.wrapped_once(run[end], scope.product(bare)), run[end + 1 :]
    return None


def _differentiated(scope: "Scope", run: Run) -> Node:
    if len(run) == 1 and run[0].kind == "name" and (bracket := scope.calls.arguments(run[0], True)):
        return scope.product([run[0], bracket])  # the σ of dσ/da is the σ(a) of elsewhere
    return scope.product(run)


def _by(scope: "Scope", body: Node, typed: Node) -> Node:
    variable = scope.name(typed) if typed.kind == "name" else scope.formula(typed)
    if variable.kind == "name":
        earlier = body.parts if body.kind == "derivative" else (body,)
        return body.make("derivative", *earlier, variable)
    if variable.kind == "power" and variable.parts[1].kind == "number" and not variable.parts[0].bold:
        base, n = variable.parts  # by σ², through the chain rule
        slope = n.make("product", n, n.make("power", base, n.make("add", n, MINUS_ONE)))
        slope = n.make("product", n, base) if n == number(2) else slope
        return body.make("product", _by(scope, body, base), slope.make("over", slope))
    raise Unreadable(typed.place, "differentiate by a name, as in d/dx; give anything else a name first")


def _order(d: Node) -> int:
    exponent = unbraced(d.parts[1]) if d.kind in ("raised", "PARTIAL", "NABLA") else NONE
    if exponent is not NONE and not exponent.is_a("NUMBER", "1", "2", "3", "4"):
        raise Unreadable(exponent.place, "the order of a derivative is 1, 2, 3 or 4")
    return int(exponent.text or 1)


def _as_run(bracket: Node) -> Run:
    inside = unbraced(bracket)
    return list(inside.parts) if inside.kind == "run" else [inside]


def quotient_of_differentials(run: Run) -> tuple[Run, list[Node], Run] | None:
    """Split dE/dx or \\frac{dE}{dx} into E, the variables and the rest of the run."""
    first = run[0]
    is_fraction = first.kind == "pair" and first.parts[0].text == "fraction"
    if is_fraction:
        top, bottom = _as_run(first.parts[1]), _as_run(first.parts[2])
    else:
        slash = next((i for i, part in enumerate(run) if part.kind == "SLASH"), len(run))
        top, bottom = run[:slash], run[slash + 1 :]
        if bottom and bottom[0].kind == "bracket" and is_d(_as_run(unbraced(bottom[0], "("))[0]):
            bottom = _as_run(unbraced(bottom[0], "(")) + bottom[1:]
    if not top or len(bottom) < 2 or not is_d(top[0]) or not is_d(bottom[0]) or bottom[1].kind in JOINTS:
        return None
    order = _order(top[0])
    variables: list[Node] = []
    while len(variables) < order and len(bottom) > 1 and is_d(bottom[0]):
        variable, bottom = bottom[1], bottom[2:]
        repeats = order > 1 and variable.kind == "raised" and unbraced(variable.parts[1]).kind == "NUMBER"
        variables += [variable.parts[0]] * _order(variable) if repeats else [variable]
    if len(variables) != order or (is_fraction and bottom):
        raise Unreadable(
            first.place, r"write a second derivative as \frac{\partial^2 E}{\partial a \partial b}"
        )
    return top[1:], variables, run[1:] if is_fraction else bottom


def _implied_variable(nabla: Node, body: Node) -> Node:
    """The ∇ of ∇E(w) is by w."""
    if body.kind == "derivative":
        return body.parts[-1]
    if body.kind != "call" or len(body.parts) != 2:
        raise Unreadable(nabla.place, r"say what the gradient is by, as in \nabla_w E")
    return body.parts[1]
