"""Turn runs of factors into formulas: decide how far each sum, function, derivative and slash reaches.

The kinds of node that come out, with their parts:

    number, name, infinity, const       call (name, *arguments), function (*arguments)
    add (*terms), minus (term)          sum, prod (body, index, lower, upper)
    product (*factors), over (factor)   integral (body, variable, lower, upper)
    dotted (factor), power (base, n)    derivative (body, *variables), limit, at (body, variable, point)
    transpose, bars, norm (operand)     expectation (body, variable), member (index, set)
    entry (matrix, *indices)            matrix (*rows), row (*entries), compare (lhs, rhs)
"""

from dataclasses import replace

from .calls import Calls, base_of, bracket_of, is_d
from .limits import MOST_FACTORS
from .scripts import contents, unbraced
from .tokens import INDEX_LETTERS
from .tree import NONE, Node, Unreadable, number, walk

Run = list[Node]
JOINTS = ("TIMES", "SLASH")
SEPARATORS = {"COMMA": ", ", "MID": r" \mid "}
INVERSES = {"tanh": "atanh", "sin": "asin", "cos": "acos", "tan": "atan", "sigmoid": "logit"}
MINUS_ONE = Node("minus", (number(1),))
SUM_ADVICE = r"write a sum as \sum_n x_n or \sum_{n=1}^N x_n"


class Scope:
    def __init__(self, calls: Calls) -> None:
        self.calls = calls

    def formula(self, node: Node) -> Node:
        if node.kind == "add":
            return self.terms(node)
        if node.kind == "relation" or node.kind == "property":
            raise Unreadable(node.parts[1].place, "a relation cannot stand here; an indicator is I(a = b)")
        run = list(node.parts) if node.kind == "run" else [node]
        if len(run) > MOST_FACTORS:
            raise Unreadable(node.place, f"a product may have at most {MOST_FACTORS} factors")
        return self.product(run)

    def terms(self, node: Node) -> Node:
        terms, negative = [], False
        for part in node.parts:
            if part.kind == "SIGN":
                negative ^= part.text == "-"
            else:
                term = self.formula(part)
                terms.append(term.make("minus", term) if negative else term)
                negative = False
        return node.make("add", *terms) if len(terms) > 1 else terms[0]

    def product(self, run: Run) -> Node:
        factors: list[Node] = []
        while run:
            joint = run[0] if run[0].kind in JOINTS else NONE
            operand = run[joint is not NONE :]
            if not operand or (joint is not NONE and not factors):
                raise Unreadable(joint.place, "this needs a number or a letter on each side")
            if factors and joint is NONE:
                _refuse_adjacent_numbers(factors[-1], operand[0])
            factor, run = self.factor(operand)
            if joint.kind == "SLASH":
                _refuse_open_denominator(factors[-1], operand[: len(operand) - len(run)], run)
                factor = factor.make("over", factor)
            factors.append(factor.make("dotted", factor) if joint.is_a("TIMES", ".") else factor)
        # What precedes a bare |_{x=0} is evaluated as a whole.
        if len(factors) > 1 and factors[-1].is_a("at", "bar"):
            last, *where = factors[-1].parts
            return last.make("at", factors[0].make("product", *factors[:-1], last), *where)
        return factors[0].make("product", *factors) if len(factors) > 1 else factors[0]

    def factor(self, run: Run) -> tuple[Node, Run]:
        """Return the first factor of a run, and what is left."""
        first, rest = run[0], run[1:]
        if first.kind == "SIGN":
            factor, rest = self.factor(rest)
            return (factor.make("minus", factor) if first.text == "-" else factor), rest
        if evaluated := self.evaluated(run):
            return evaluated
        if derivative := self.derivative(run):
            return derivative
        if first.kind == "BIG":
            return self.limit(first, rest) if first.text == "lim" else self.repeated(first, rest)
        if first.kind == "FUNCTION":
            return self.function(first, rest)
        name, bracket = base_of(first), bracket_of(rest[0]) if rest else None
        if name.kind == "name" and bracket and (meaning := self.calls.meaning(name, bracket)) != "product":
            return self.wrapped(rest[0], self.raised_call(first, self.call(meaning, name, bracket))), rest[1:]
        if first.is_a("raised", "bare") and name.is_letter("e") and rest and _glued(rest[0]):
            raise Unreadable(rest[0].place, "write e^{ax} for one exponent, or e^a x for a product")
        return self.wrapped(first, self.atom(name)), rest

    def evaluated(self, run: Run) -> tuple[Node, Run] | None:
        """Read dE/dx|_{x=0}, where the bar follows the x but applies to the derivative."""
        end = next((i for i, part in enumerate(run) if part.kind == "at"), 0)
        if (
            end
            and (is_d(run[0]) or run[0].kind in ("pair", "NABLA"))
            and self.derivative(run[:end] + [run[end].parts[0]])
        ):
            return self.wrapped_once(run[end], self.product([*run[:end], run[end].parts[0]])), run[end + 1 :]
        return None

    def atom(self, node: Node) -> Node:
        match node.kind:
            case "NUMBER" | "INFINITY":
                return replace(node, kind=node.kind.lower())
            case "CONSTANT":
                return node.make("const")
            case "name":
                if bracket := self.calls.arguments(node, differentiated=False):
                    return self.call("call", node, bracket)
                return self.name(node)
            case "bracket":
                return self.bracket(node)
            case "pair":
                first, second = (self.bracket(part) for part in node.parts[1:])
                if node.parts[0].text == "root":
                    return node.make(
                        "power", second, first.make("product", number(1), first.make("over", first))
                    )
                if node.parts[0].text == "binomial":
                    return node.make("function", first, second, text="binomial")
                return node.make("product", first, second.make("over", second), text="fraction")
            case "matrix":
                return self.matrix(node)
            case "entry":
                return node.make("entry", *map(self.formula, node.parts))
            case "integral":
                body, variable, lower, upper = (p if p is NONE else self.formula(p) for p in node.parts)
                if variable.kind != "name" or (lower is NONE) != (upper is NONE):
                    raise Unreadable(node.place, r"write \int_a^b f(x) dx, or leave out both limits")
                return node.make("integral", body, variable, lower, upper)
            case "PARTIAL":
                raise Unreadable(node.place, r"write a derivative as \partial E/\partial w or d/dw (...)")
        raise Unreadable(node.place, "this needs brackets, as in e^{ln x} or (ln x)^2")

    def name(self, node: Node) -> Node:
        return node.map(lambda part: part if part.kind == "LABEL" else self.subscript(part))

    def subscript(self, node: Node) -> Node:
        return self.name(node) if node.kind == "name" else self.formula(node)

    def bracket(self, node: Node) -> Node:
        opener, _, closer = node.parts
        inside = contents(node)
        if opener.text != closer.text:
            raise Unreadable(closer.place, "this does not match the bracket that it closes")
        if any(separator.kind != "COMMA" for separator in inside[1::2]):
            raise Unreadable(inside[1].place, "this belongs in the brackets of a function, as in p(t | x)")
        items = [self.formula(item) for item in inside[::2]]
        value = node.make("matrix", *(item.make("row", item) for item in items), text="list")
        value = value if len(items) > 1 else items[0]
        return node.make({"|": "bars", "||": "norm"}[opener.text], value) if "|" in opener.text else value

    def matrix(self, node: Node) -> Node:
        rows: list[list[Node]] = [[]]
        for part in node.parts[1:-1]:
            if part.kind == "ROW":
                rows.append([])
            elif part.kind != "CELL":
                rows[-1].append(self.formula(part))
        if len({len(row) for row in rows}) > 1:
            raise Unreadable(node.place, "every row of a matrix needs the same number of entries")
        return node.make("matrix", *(row[0].make("row", *row) for row in rows))

    def wrapped(self, node: Node, core: Node) -> Node:
        """Put the powers and other marks of node around core, which is what its base was read as."""
        if node is base_of(node):
            return core
        return self.wrapped_once(node, self.wrapped(node.parts[0], core))

    def wrapped_once(self, node: Node, core: Node) -> Node:
        if node.kind == "factorial":
            return node.make("function", core, text="factorial")
        if node.kind == "at":
            point = node.parts[1]
            if point.kind != "relation" or len(point.parts) != 3 or point.parts[0].kind != "name":
                raise Unreadable(point.place, "say where to evaluate, as in (dE/dx)|_{x=0}")
            barred = node.parts[0].kind == "bracket" and node.parts[0].parts[0].text == "|"
            core = core.parts[0] if barred else core  # \left. f \right|_{x=0}
            where = self.name(point.parts[0]), self.formula(point.parts[2])
            return node.make("at", core, *where, text="" if barred else "bar")
        return self.power(core, node.parts[1])

    def power(self, base: Node, exponent: Node) -> Node:
        bare = unbraced(exponent, "{(")
        if bare.is_a("LABEL", "T") or bare.is_letter("T"):
            return base if base.is_a("matrix", "list") else base.make("transpose", base)  # PRML's (a, b)^T
        if base.kind == "entry":
            raise Unreadable(exponent.place, "put an entry in brackets before raising it to a power")
        value = self.formula(exponent)
        if value.kind == "minus" and value.parts[0].is_letter("T") and base.bold:
            return base.make("transpose", base.make("power", base, MINUS_ONE))
        if base.kind == "norm" and value == number(2) and base.parts[0].kind == "matrix":
            return base.make("power", base, value)
        return base.make("power", base, value)

    def raised_call(self, node: Node, call: Node) -> Node:
        """Read f^2(x) as the square of f(x)."""
        power = node.kind == "raised" and not unbraced(node.parts[1]).is_a("LABEL", "T")
        if not power or self.formula(node.parts[1]) != MINUS_ONE:
            return self.wrapped(node, call)
        if not call.is_a("function", *INVERSES):
            raise Unreadable(node.place, "write 1/f(x) for a reciprocal, or give the inverse a name")
        return replace(call, text=INVERSES[call.text])

    def call(self, meaning: str, name: Node, bracket: Node) -> Node:
        inside = contents(bracket)
        if meaning == "expectation":
            if len(inside) > 1 or len(name.parts) > 1:
                raise Unreadable(name.place, r"write \mathbb{E}[f] or \mathbb{E}_x[f], without a condition")
            return name.make("expectation", self.formula(inside[0]), (*self.name(name).parts, NONE)[0])
        if meaning == "indicator":
            return name.make("function", self.comparison(inside[0]), text="indicator")
        arguments, pattern = [], ""
        for position, part in enumerate(inside):
            if position % 2:
                pattern += SEPARATORS.get(part.kind, ", ")
            elif part.kind == "relation" and len(part.parts) == 3 and part.parts[0].is_letter():
                arguments.append(self.formula(part.parts[2]))  # p(t = 1 | x)
                pattern += f"{part.parts[0].text} {'=' if part.parts[1].text == '==' else _refuse(part)} #"
            else:
                arguments.append(self.formula(part))
                pattern += "#"
        letter = replace(self.name(name), text=name.text.replace("'", ""))
        if meaning == "call":
            call = name.make("call", letter, *arguments, text=pattern)
        else:
            call = name.make("function", *arguments, text=meaning)
        return _primed(call, name.text.count("'"))

    def comparison(self, node: Node) -> Node:
        if len(node.parts) != 3 or node.parts[1].text not in ("==", "!=", "<", "<=", ">", ">="):
            raise Unreadable(node.place, "a condition compares two things, as in I(y != t)")
        lhs, relation, rhs = node.parts
        return node.make("compare", self.formula(lhs), self.formula(rhs), text=relation.text)

    def function(self, function: Node, run: Run) -> tuple[Node, Run]:
        subscript, superscript = function.parts
        if not run or run[0].kind in JOINTS:
            raise Unreadable(function.place, f"{function.text} needs an argument, as in {function.text}(x)")
        bracket = bracket_of(run[0])
        if bracket and bracket.parts[0].text == bracket.parts[2].text:
            arguments = [self.formula(part) for part in contents(bracket)[::2]]
            if any(separator.kind != "COMMA" for separator in contents(bracket)[1::2]):
                raise Unreadable(function.place, "separate arguments by commas, and leave out any condition")
            marks, rest = run[0], run[1:]
            if function.text == "ln" and marks.kind == "raised" and arguments[0].kind not in ("name", "call"):
                raise Unreadable(
                    function.place, "write (ln(a))^2 for a power of ln, or ln((a)^2) for ln of a power"
                )
        else:
            argument, rest = self.bare_argument(function, run)
            arguments, marks = [argument], NONE
        value = _applied(function, arguments, subscript if subscript is NONE else self.formula(subscript))
        if superscript is not NONE:
            value = self.raised_call(function.make("raised", NONE, superscript), value)
        return self.wrapped(marks, value), rest

    def bare_argument(self, function: Node, run: Run) -> tuple[Node, Run]:
        """``ln 2π`` and ``ln xy`` take both factors, and ``ln x ln y`` takes one. ``ln x y`` is unclear."""
        factor, rest = self.factor(run)
        factors, closed = [factor], base_of(run[0]).kind == "bracket" or function.text == "sqrt"
        while rest and not closed and not self.opens_operator(rest) and rest[0].kind != "TIMES":
            if rest[0].kind == "SLASH":
                if rest[0].spaced or self.opens_operator(rest[1:]):
                    break
                raise Unreadable(rest[0].place, f"write {function.text}(a/b) or {function.text}(a)/b")
            if (
                rest[0].spaced
                and not factors[-1].is_a("number")
                and factors[-1].text != r"\pi" * bool(factors[1:])
            ):
                raise Unreadable(rest[0].place, f"write {function.text}(a b) or {function.text}(a) b")
            factor, rest = self.factor(rest)
            factors.append(factor)
        return (factors[0].make("product", *factors) if factors[1:] else factors[0]), rest

    def opens_operator(self, run: Run) -> bool:
        return bool(run) and (
            run[0].kind in ("FUNCTION", "BIG", "NABLA", "PARTIAL", "integral")
            or base_of(run[0]).text == r"\mathbb{E}"
            or _quotient_of_differentials(run) is not None
        )

    def repeated(self, sign: Node, run: Run) -> tuple[Node, Run]:
        """A sum runs over the product that follows it, up to any later sum that has no use for its index."""
        if not run or run[0].kind in JOINTS:
            raise Unreadable(sign.place, SUM_ADVICE)
        below, above = sign.parts
        if below is NONE and run[0].kind == "bracket" and len(inside := contents(run[0])) > 1:
            return self.repeated_as_in_sympy(sign, inside), run[1:]
        below = _only_index(sign, run) if below is NONE else unbraced(below, "{(")
        clauses = contents(below)[::2] if below.kind == "bracket" else (below,)
        letters = {name.text for name in walk(clauses, "name")}
        end = next((i for i in range(1, len(run)) if _is_independent(run, i, letters)), len(run))
        end -= run[end - 1].kind in JOINTS
        body = self.product(run[:end])
        lower, upper = NONE, above if above is NONE else self.formula(above)
        for clause in reversed(clauses):
            if clause.kind == "relation":
                body, clause, lower, upper = self.restricted(sign, body, clause, upper)
            for index in reversed(clause.parts if clause.kind == "run" else (clause,)):
                if not index.is_letter():
                    raise Unreadable(index.place, f"an index is one letter; {SUM_ADVICE}")
                body = sign.make(sign.text, body, index, lower, upper)
        return body, run[end:]

    def restricted(self, sign: Node, body: Node, clause: Node, upper: Node) -> tuple[Node, Node, Node, Node]:
        """Read n=1, 1 ≤ n ≤ N, j ≠ k or n ∈ C under a sum. Return its body, index and limits."""
        index, relation, other, *further = clause.parts
        if further and relation.text == further[0].text == "<=":
            return body, other, self.formula(index), self.formula(further[1])
        if relation.text == "==" and not further:
            return body, index, self.formula(other), upper
        if relation.text == "in" and other.kind == "name" and not further:
            counted = clause.make("member", index, self.name(other))
        elif relation.text == "!=" and not further:
            delta = clause.make("name", index, self.formula(other), text=r"\delta")
            counted = clause.make("add", number(1), delta.make("minus", delta))
        else:
            counted = clause.make("function", self.comparison(clause), text="indicator")
        kind, parts = ("product", (counted, body)) if sign.text == "sum" else ("power", (body, counted))
        return body.make(kind, *parts), index, NONE, upper

    def repeated_as_in_sympy(self, sign: Node, inside: tuple[Node, ...]) -> Node:
        """Read Sum(x_n, n) and Sum(x_n, (n, 1, N))."""
        body = self.formula(inside[0])
        for limits in inside[2::2]:
            index, *ends = contents(limits)[::2] if limits.kind == "bracket" else (limits,)
            if not index.is_letter() or len(ends) not in (0, 2):
                raise Unreadable(limits.place, SUM_ADVICE)
            body = sign.make(sign.text, body, index, *(list(map(self.formula, ends)) or [NONE, NONE]))
        return body

    def limit(self, sign: Node, run: Run) -> tuple[Node, Run]:
        approach = unbraced(sign.parts[0], "{(")
        if (
            not run
            or [part.kind for part in approach.parts[:2]] != ["name", "RELATION"]
            or approach.parts[3:]
        ):
            raise Unreadable(sign.place, r"write a limit as \lim_{x \to 0} f(x)")
        variable, _, point = approach.parts
        side = (
            point.parts[1].text if point.kind == "raised" and point.parts[1].is_a("LABEL", "+", "-") else ""
        )
        point = self.formula(point.parts[0] if side else point)
        return sign.make("limit", self.product(run), self.name(variable), point, text=side), []

    def derivative(self, run: Run) -> tuple[Node, Run] | None:
        """Read dE/dx, d/dx, their forms with \\frac, ∂_x and ∇_x, if the run starts with one."""
        first = run[0]
        if quotient := _quotient_of_differentials(run):
            operand, variables, rest = quotient
        elif first.kind == "NABLA" or (first.kind == "PARTIAL" and first.parts[0] is not NONE):
            operand, rest = [], run[1:]
            variables = [first.parts[0]] * _order(first)
        else:
            return None
        if operand:
            body = self.differentiated(operand)
        elif not rest or rest[0].kind in JOINTS:
            raise Unreadable(first.place, "put what is differentiated after this, as in d/dx (x^2)")
        else:
            encloses_a_term = rest[0].kind == "bracket" and contents(rest[0])[0].kind != "add"
            if encloses_a_term and rest[1:] and rest[1].kind != "SLASH":
                raise Unreadable(rest[1].place, "write d/dx (f g) for both factors, or g d/dx (f) for one")
            body, rest = self.differentiated(rest), []
        for variable in reversed(variables):
            body = self.by(body, _implied_variable(first, body) if variable is NONE else variable)
        return body, rest

    def differentiated(self, run: Run) -> Node:
        if len(run) == 1 and run[0].kind == "name" and (bracket := self.calls.arguments(run[0], True)):
            return self.call(self.calls.meaning(run[0], bracket), run[0], bracket)
        return self.product(run)

    def by(self, body: Node, typed: Node) -> Node:
        variable = self.name(typed) if typed.kind == "name" else self.formula(typed)
        if variable.kind == "transpose" and body.kind == "derivative":  # a Hessian
            variable = variable.parts[0]
        if variable.kind == "name":
            earlier = body.parts if body.kind == "derivative" else (body,)
            return body.make("derivative", *earlier, variable)
        if variable.kind == "power" and variable.parts[1].kind == "number" and not variable.parts[0].bold:
            base, n = variable.parts  # by σ², through the chain rule
            slope = n.make("product", n, n.make("power", base, n.make("add", n, MINUS_ONE)))
            slope = n.make("product", n, base) if n == number(2) else slope
            return body.make("product", self.by(body, base), slope.make("over", slope))
        raise Unreadable(typed.place, "differentiate by a name, as in d/dx; give anything else a name first")


def _refuse(relation: Node) -> str:
    raise Unreadable(relation.place, "give the probability of this event a name of its own")


def _glued(node: Node) -> bool:
    return not node.spaced and base_of(node).kind == "name" and not base_of(node).is_letter("e")


def _refuse_adjacent_numbers(before: Node, after: Node) -> None:
    if before.kind == "number" and base_of(after).kind == "NUMBER":
        raise Unreadable(after.place, "put * or + between two numbers, and no space or comma within one")
    is_fraction = after.kind == "pair" and after.parts[0].text == "fraction"
    if (
        before.kind == "number"
        and is_fraction
        and not any(walk([after], "name", "add", "raised", "FUNCTION"))
    ):
        raise Unreadable(after.place, "put * or + between a number and a fraction")


def _refuse_open_denominator(numerator: Node, denominator: Run, rest: Run) -> None:
    """``1/2 x`` is half of x, and ``1/N \\sum`` a mean; but people mean two things by ``1/2x``."""
    if not rest or rest[0].kind in (*JOINTS, "BIG", "integral"):
        return
    last = base_of(denominator[-1])
    closed = last.kind in ("NUMBER", "bracket")
    if not (closed and (rest[0].spaced or rest[0].kind == "FUNCTION")):
        raise Unreadable(rest[0].place, "write a/(b c) to divide by both, or (a/b) c to divide by one")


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
    if (len(arguments) > 1) != (name in ("max", "min", "cov")):
        count = "two arguments" if len(arguments) == 1 else "one argument"
        raise Unreadable(function.place, f"{name} takes {count}, in brackets")
    if name in ("var", "cov"):
        x, y = (
            a.make("add", a, a.make("minus", a.make("expectation", a, subscript)))
            for a in (first, arguments[-1])
        )
        spread = first.make("power", x, number(2)) if x == y else first.make("product", x, y)
        return function.make("expectation", spread, subscript)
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


def _only_index(sign: Node, run: Run) -> Node:
    indices = [i for name in walk(run, "name") for i in name.parts if i.is_letter(*INDEX_LETTERS)]
    if len(set(indices)) != 1:
        raise Unreadable(sign.place, f"say which index runs; {SUM_ADVICE}")
    return indices[0]


def _is_independent(run: Run, position: int, letters: set[str]) -> bool:
    """Say whether a sum starts here that does not use the letters, or that runs over one of them anew."""
    if run[position].kind != "BIG" or all(part.kind == "BIG" for part in run[:position]):
        return False
    own = [name.text for name in walk(run[position].parts[:1], "name")][:1]
    return bool(letters & set(own)) or not letters & {name.text for name in walk(run[position:], "name")}


def _order(d: Node) -> int:
    exponent = unbraced(d.parts[1]) if d.kind in ("raised", "PARTIAL", "NABLA") else NONE
    if exponent is not NONE and not exponent.is_a("NUMBER", "1", "2", "3", "4"):
        raise Unreadable(exponent.place, "the order of a derivative is 1, 2, 3 or 4")
    return int(exponent.text or 1)


def _as_run(bracket: Node) -> Run:
    inside = unbraced(bracket)
    return list(inside.parts) if inside.kind == "run" else [inside]


def _quotient_of_differentials(run: Run) -> tuple[Run, list[Node], Run] | None:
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
