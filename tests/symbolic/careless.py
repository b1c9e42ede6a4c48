"""Random steps, made by rewriting an expression as a careless student might, and a judge of their own.

The judge shares nothing with the checker: it works on plain tuples, in Python's fractions. To run many steps:
``python -m tests.symbolic.careless FIRST_SEED COUNT``.
"""

import math
import sys
from collections import Counter
from fractions import Fraction
from itertools import permutations, product
from random import Random

import sympy as sp

from prml_nb import Group, Scalar, check, evaluate, indices, sizes
from prml_nb.symbolic import kernel
from prml_nb.symbolic.language.budget import at_most
from prml_nb.symbolic.language.parts import Unsupported

N, M = sizes("N M")
SHAPES = {"A": "NN", "B": "NN", "C": "NM", "E": "MN", "u": "N1", "v": "N1"}
SIZE = {"N": N, "M": M, "1": 1}
NAMES = {
    **{name: sp.Symbol(name) for name in "xz"},
    **{name: sp.IndexedBase(name) for name in "ab"},
    **{name: sp.Symbol(name, integer=True) for name in "rqs"},
    **{name: sp.MatrixSymbol(name, SIZE[r], SIZE[c]) for name, (r, c) in SHAPES.items()},
    "p": sp.IndexedBase("p", positive=True),
    "j": indices("j", N),
    "N": N,
    None: 0,
}
HOLDS = {"==": {0}, ">=": {0, 1}, ">": {1}, "!=": {1, -1}}


class Undefined(Exception):
    pass


# ---- The same tuple as sympy, and as a number. An index or a limit is (name or None, offset).


def as_sympy(e):
    kind, *args = e
    if kind in ("name", "number"):
        return NAMES[args[0]] if kind == "name" else sp.S(args[0])
    if kind == "index":
        return NAMES[args[0]] + sp.S(args[1])
    if kind == "identity":
        return sp.Identity(SIZE[args[0]])
    if kind == "entry":
        return NAMES[args[0]][as_sympy(args[1])]
    if kind in ("sum", "product"):
        body, lower, upper = map(as_sympy, args[1:])
        return (sp.Sum if kind == "sum" else sp.Product)(body, (NAMES[args[0]], lower, upper))
    parts = [as_sympy(arg) for arg in args]
    if kind in ("inverse", "transpose"):
        return (sp.Inverse if kind == "inverse" else sp.Transpose)(Group(parts[0]))
    operations = {
        "add": lambda a, b: a + b,
        "mul": lambda a, b: a * b if a.is_Matrix and b.is_Matrix else Group(a) * b,
        "div": lambda a, b: a / Group(b),
        "power": lambda a, n: Group(a) ** n,
        "trace": lambda a: Scalar(a) if a.shape == (1, 1) else sp.Trace(a),
        **{"delta": sp.KroneckerDelta, "abs": sp.Abs, "slope": sp.Derivative, "det": sp.Determinant},
        **{"exp": lambda a: sp.exp(Group(a)), "log": lambda a: sp.log(Group(a))},
    }
    return operations[kind](*parts)


def value(e, at):
    """Return (value, slope), where the slope is by the element that ``at["moving"]`` names."""
    kind, *args = e
    if kind in ("name", "entry"):
        key = args[0] if kind == "name" else (args[0], value(args[1], at)[0])
        return at[key], int(key == at.get("moving"))
    if kind in ("number", "index"):
        return Fraction(args[0] if kind == "number" else (at[args[0]] if args[0] else 0) + args[1]), 0
    if kind == "slope":
        moving = args[1][1] if args[1][0] == "name" else (args[1][1], value(args[1][2], at)[0])
        return value(args[0], at.with_({"moving": moving}))[1], 0
    if kind in ("sum", "product"):
        lower, upper = (int(value(end, at)[0]) for end in args[2:])
        if upper < lower - 1:
            raise Undefined
        total, slope = int(kind == "product"), 0
        for f, df in (value(args[1], at.with_({args[0]: i})) for i in range(lower, upper + 1)):
            total, slope = (total + f, slope + df) if kind == "sum" else (total * f, slope * f + total * df)
        return Fraction(total) if isinstance(total, int) else total, slope
    (f, df), (g, dg) = [value(arg, at) for arg in args] + [(0, 0)] * (2 - len(args))
    if (kind == "div" and g == 0) or (kind == "power" and f == 0 and g < 0) or (kind == "log" and f <= 0):
        raise Undefined
    if kind == "power":
        return f ** int(g), g * f ** int(g - 1) * df if g else 0
    operations = {
        "add": lambda: (f + g, df + dg),
        "mul": lambda: (f * g, df * g + f * dg),
        "div": lambda: (f / g, (df * g - f * dg) / g**2),
        "delta": lambda: (Fraction(f == g), 0),
        "abs": lambda: (abs(f), None),
        "exp": lambda: (math.exp(f) if f else Fraction(1), None),
        "log": lambda: (math.log(f) if f != 1 else Fraction(0), None),
    }
    number, slope = operations[kind]()
    return number, slope or 0


def matrix(e, at):
    """Return a matrix as rows, or a number as a 1 × 1 matrix."""
    kind, *args = e
    if kind == "identity":
        return [[Fraction(i == j) for j in range(at[args[0]])] for i in range(at[args[0]])]
    if kind == "name" and args[0] in SHAPES:
        rows, columns = (at[size] for size in SHAPES[args[0]])
        return [[at[args[0], i, j] for j in range(columns)] for i in range(rows)]
    if kind in ("name", "number"):
        return [[value(e, at)[0]]]
    a, b = matrix(args[0], at), matrix(args[-1], at)
    if kind == "mul" and shape_of(args[0]) == "":
        return [[a[0][0] * cell for cell in row] for row in b]
    if kind == "mul":
        return [
            [sum(map(math.prod, zip(row, column, strict=True))) for column in zip(*b, strict=True)]
            for row in a
        ]
    if kind == "add":
        return [list(map(sum, zip(r, s, strict=True))) for r, s in zip(a, b, strict=True)]
    if kind == "transpose":
        return [list(column) for column in zip(*a, strict=True)]
    if kind in ("trace", "det"):
        return [[sum(row[i] for i, row in enumerate(a)) if kind == "trace" else determinant(a)]]
    if not determinant(a):
        raise Undefined
    span = range(len(a))

    def cofactor(i, j):
        return (-1) ** (i + j) * determinant([[a[r][c] for c in span if c != j] for r in span if r != i])

    return [[cofactor(j, i) / determinant(a) for j in span] for i in span]


def determinant(a):
    def sign(order):
        return (-1) ** sum(x > y for i, x in enumerate(order) for y in order[i:])

    orders = permutations(range(len(a)))
    return Fraction(sum(sign(order) * math.prod(a[i][j] for i, j in enumerate(order)) for order in orders))


def shape_of(e):
    """Return two letters for a matrix and none for a number. Raise TypeError if the shapes do not fit."""
    kind, *args = e
    if kind in ("name", "number", "identity"):
        return SHAPES.get(args[0], "") if kind != "identity" else args[0] * 2
    a, b = shape_of(args[0]), shape_of(args[-1])
    fits = {"add": a == b, "mul": not a or a[1:] == b[:1], "transpose": a}.get(kind, a and a[0] == a[1])
    if not fits or (kind == "inverse" and a == "11"):
        raise TypeError
    return {"mul": a[:1] + b[1:] if a else b, "transpose": a[::-1], "trace": "", "det": ""}.get(kind, a)


class Point(dict):
    """Values that are drawn when they are first read."""

    def __init__(self, values, draw, parent=None):
        super().__init__(values)
        self.draw, self.parent = draw, parent

    def __missing__(self, key):
        if self.parent is not None:
            return self.parent[key]
        self[key] = Fraction(self.draw(key))
        return self[key]

    def with_(self, values):
        return Point({"moving": self.get("moving")} | values, None, self)


def holds(lhs, relation, rhs, at, of_matrices):
    """Return whether a relation holds, or None where floats cannot tell."""
    if of_matrices:
        left, right = ([cell for row in matrix(side, at) for cell in row] for side in (lhs, rhs))
        gaps = [a - b for a, b in zip(left, right * (len(left) // len(right)), strict=True)]
    else:
        gaps = [value(lhs, at)[0] - value(rhs, at)[0]]
    if any(isinstance(gap, float) and abs(gap) < 1e-7 for gap in gaps):
        return None
    return (any if relation == "!=" else all)((gap > 0) - (gap < 0) in HOLDS[relation] for gap in gaps)


# ---- Random expressions, and careless rewriting


def number(n):
    return "number", n


def index(name, offset=0):
    return "index", name, offset


def minus(e):
    return "mul", number(-1), e


ONE, LAST = index(None, 1), index("N")


def scalar(rng, depth, bound=(), smooth=True):
    def place():
        return (
            index(rng.choice(bound), rng.choice([0, 0, 0, 0, 1, -1]))
            if bound
            else rng.choice([index("j"), ONE, LAST])
        )

    kind = rng.choice(["add", "mul", "mul", "sum", "sum", "product", "div", "power"]) if depth else None
    if kind in ("sum", "product") and len(bound) < 2:
        name = "rq"[len(bound)]
        lower, upper = index(None, rng.choice([1, 1, 1, 0, 2])), index("N", rng.choice([0, 0, 0, 1]))
        return kind, name, scalar(rng, depth - 1, (*bound, name)), lower, upper
    if kind == "power":
        return kind, scalar(rng, depth - 1, bound), rng.choice([number(2), number(2), LAST, index("N", -1)])
    if kind in ("add", "mul", "div"):
        return kind, scalar(rng, depth - 1, bound), scalar(rng, rng.randrange(depth), bound)
    arrays = [("entry", name, place()) for name in "aabp"]
    return rng.choice(
        [*arrays, *arrays, ("name", "x"), ("name", "z"), ("delta", place(), index("j")), place()]
    )


def replaced(e, name, new):
    """Put an index in place of a free name."""
    if e[0] == "index":
        return index(new[1], new[2] + e[2]) if e[1] == name else e
    if e[0] in ("sum", "product") and e[1] == name:
        return e
    return tuple(replaced(part, name, new) if isinstance(part, tuple) else part for part in e)


def scalar_rewrites(e, rng):
    """Yield what e might be rewritten as. Some are right, and some are right only nearly always."""
    kind, *args = e
    if kind in ("sum", "product"):
        r, body, lower, upper = args
        join, undo = (
            ("add", lambda a, b: ("add", a, minus(b)))
            if kind == "sum"
            else ("mul", lambda a, b: ("div", a, b))
        )
        by = rng.choice([1, -1])
        down, up = index(lower[1], lower[2] + by), index(upper[1], upper[2] + by)
        yield kind, r, replaced(body, r, index(r, -by)), down, up
        yield kind, r, replaced(body, r, index(r, -by)), lower, rng.choice([up, upper])
        yield join, replaced(body, r, lower), (kind, r, body, index(None, lower[2] + 1), upper)
        yield join, replaced(body, r, upper), (kind, r, body, lower, index("N", upper[2] - 1))
        yield undo(
            (kind, r, body, index(None, lower[2] - 1), upper), replaced(body, r, index(None, lower[2] - 1))
        )
        yield replaced(body, r, index("j"))
        once = replaced(body, r, ONE)
        yield ("mul", LAST, once) if kind == "sum" else ("power", once, LAST)
        if body[0] in ("add", "mul", "div"):
            yield body[0], (kind, r, body[1], lower, upper), (kind, r, body[2], lower, upper)
            yield body[0], replaced(body[1], r, index("j")), (kind, r, body[2], lower, upper)
        if body[0] in ("sum", "product"):
            yield body[0], body[1], (kind, r, body[2], lower, upper), *body[3:]
        if body[0] == "power":
            yield "power", (kind, r, body[1], lower, upper), body[2]
    elif kind == "slope":
        f, by = args
        yield number(0)
        if f[0] in ("sum", "product"):
            yield f[0], f[1], ("slope", f[2], by), *f[3:]
            yield "mul", f, ("sum", f[1], ("div", ("slope", f[2], by), f[2]), *f[3:])
            yield "slope", replaced(f[2], f[1], index("j")), by
        if f[0] in ("add", "mul", "div"):
            yield f[0], ("slope", f[1], by), ("slope", f[2], by)
            yield "add", ("mul", ("slope", f[1], by), f[2]), ("mul", f[1], ("slope", f[2], by))
        if f[0] == "power":
            yield "mul", ("mul", f[2], ("div", f, f[1])), ("slope", f[1], by)
    elif kind == "power":
        yield "mul", args[0], ("power", args[0], ("add", args[1], number(-1)))
        yield "div", ("power", args[0], ("add", args[1], number(1))), args[0]
        if args[0][0] in ("add", "mul", "div"):
            yield args[0][0], ("power", args[0][1], args[1]), ("power", args[0][2], args[1])
    elif kind in ("mul", "div"):
        yield kind, args[1], args[0]
        yield rng.choice([*args, number(0), number(1)])
        if args[0][0] == "add":
            yield "add", (kind, args[0][1], args[1]), (kind, args[0][2], args[1])
        if args[1][0] == "add":
            yield "add", (kind, args[0], args[1][1]), (kind, args[0], args[1][2])
    elif kind == "add":
        yield "mul", args[0], ("add", number(1), ("div", args[1], args[0]))


def random_matrix(rng, depth, shape):
    rows, columns = shape
    kind = rng.choice(["add", "mul", "mul", "inverse", "transpose", "scale"]) if depth else None
    if kind == "mul":
        inner = rng.choice("NNM1")
        return (
            kind,
            random_matrix(rng, depth - 1, rows + inner),
            random_matrix(rng, rng.randrange(depth), inner + columns),
        )
    if kind == "add":
        return kind, random_matrix(rng, depth - 1, shape), random_matrix(rng, 0, shape)
    if kind == "transpose" or (kind == "inverse" and rows == columns != "1"):
        return kind, random_matrix(rng, depth - 1, columns + rows)
    if kind == "scale":
        return "mul", ("name", "x"), random_matrix(rng, depth - 1, shape)
    named = [("name", name) for name in SHAPES if SHAPES[name] == shape]
    named += [("transpose", ("name", name)) for name in SHAPES if SHAPES[name] == shape[::-1] and not named]
    named += [("identity", rows)] * (rows == columns != "1")
    return (
        rng.choice(named)
        if named
        else ("mul", random_matrix(rng, 0, rows + "N"), random_matrix(rng, 0, "N" + columns))
    )


def matrix_rewrites(e, rng):
    kind, *args = e
    if kind in ("inverse", "transpose", "det", "trace"):
        inner = args[0]
        yield inner if kind in ("inverse", "transpose") else (kind, ("transpose", inner))
        if inner[0] in ("add", "mul"):
            a, b = inner[1:]
            yield from (
                (inner[0], (kind, a), (kind, b)),
                (inner[0], (kind, b), (kind, a)),
                (inner[0], a, (kind, b)),
            )
            yield kind, (inner[0], b, a)
        if inner[0] in ("inverse", "transpose"):
            yield from (inner[1], (inner[0], (kind, inner[1])), (kind, inner[1]))
        if inner[0] == "add":
            a, b = inner[1:]
            yield "add", ("inverse", a), minus(("mul", ("mul", ("inverse", a), b), e))
            yield (
                "mul",
                (kind, a),
                (kind, ("add", ("identity", shape_of(a)[:1] or "N"), ("mul", ("inverse", a), b))),
            )
            yield (
                "mul",
                ("mul", ("inverse", a), ("inverse", ("add", ("inverse", a), ("inverse", b)))),
                ("inverse", b),
            )
    elif kind == "mul":
        a, b = args
        yield from (("mul", b, a), a, b, ("transpose", ("mul", ("transpose", b), ("transpose", a))))
        yield (
            "mul",
            a,
            ("mul", ("mul", b, ("transpose", b)), ("mul", ("inverse", ("mul", b, ("transpose", b))), b)),
        )
        yield (
            "mul",
            ("mul", a, b),
            ("mul", ("inverse", ("mul", ("transpose", b), b)), ("mul", ("transpose", b), b)),
        )
        yield (
            "mul",
            ("mul", a, ("mul", b, ("inverse", ("mul", ("transpose", b), b)))),
            ("mul", ("transpose", b), b),
        )
        if b[0] == "add":
            yield "add", ("mul", a, b[1]), rng.choice([("mul", a, b[2]), ("mul", b[2], a)])


def parts(e):
    yield e
    for arg in e[1:2] if e[0] == "slope" else e[1:3]:
        if isinstance(arg, tuple) and e[0] not in ("entry", "delta"):
            yield from parts(arg)


def rewritten(e, rewrites, rng):
    options = [(old, new) for old in parts(e) for new in rewrites(old, rng)]
    old, new = rng.choice(options) if options else (e, e)

    def swap(part):
        return new if part is old else tuple(swap(p) if isinstance(p, tuple) else p for p in part)

    return swap(e)


def is_closed(e):
    return not {"r", "q"} & {symbol.name for symbol in as_sympy(e).free_symbols if symbol.is_Symbol}


def scalar_step(rng):
    lhs = scalar(rng, rng.choice([1, 1, 2, 2, 2, 3]))
    if rng.random() < 0.3:
        lhs = "slope", lhs, rng.choice([("name", "x"), ("entry", "a", index("j"))])
    rhs, given = rewritten(lhs, scalar_rewrites, rng), []
    if rng.random() < 0.4:  # an equation about a part of it, or about that part rewritten
        part = rng.choice(
            [part for part in parts(lhs) if is_closed(part) and part[0] != "slope"] or [("name", "z")]
        )
        part = rewritten(part, scalar_rewrites, rng) if rng.random() < 0.6 else part
        given = [
            (("mul", rng.choice([number(2), ("name", "z"), ("entry", "b", ONE)]), part), "==", number(0))
        ]
        rhs = rng.choice([rhs, number(0)])
    return lhs, "==", rhs, given


def bound_step(rng):
    def total(body):
        return "sum", "r", body, ONE, LAST

    def curve(e):
        return (
            ("power", e, number(2 if shape == "square" else 3)) if shape in ("square", "cube") else (shape, e)
        )

    shape = rng.choice(["square", "square", "cube", "abs", "exp", "log"])
    weight = rng.choice(
        [("entry", "p", index("r")), ("entry", "b", index("r")), ("div", number(1), LAST), number(1)]
    )
    point = ("entry", "p", index("r")) if shape == "log" else ("entry", rng.choice("aap"), index("r"))
    x, z, free = ("name", "x"), ("name", "z"), replaced(point, "r", index("j"))
    mean = total(("mul", weight, point))
    sides = [
        *(
            total(("mul", weight, curve(point))),
            curve(mean),
            mean,
            ("add", mean, number(rng.choice([1, -1]))),
        ),
        *(curve(free), free, number(0), number(1), ("mul", x, free), total(("mul", point, point))),
    ]
    lhs, rhs = rng.sample(sides[:4], 2) if rng.random() < 0.5 else rng.sample([*sides, scalar(rng, 1)], 2)
    facts = [(total(weight), "==", number(1)), (("entry", "b", index("j")), ">=", number(0))]
    facts += [
        (free, rng.choice([">", ">="]), rng.choice([x, number(0), number(1)])),
        (x, ">=", rng.choice([z, number(1)])),
    ]
    return lhs, rng.choice([">=", ">=", ">", "!="]), rhs, [fact for fact in facts if rng.random() < 0.45]


def matrix_step(rng):
    lhs, given = random_matrix(rng, rng.choice([1, 2, 2]), rng.choice(["NN", "NN", "NM", "N1", "MM"])), []
    if shape_of(lhs) in ("NN", "MM"):
        lhs = rng.choice([lhs, ("inverse", lhs), ("inverse", lhs), ("det", lhs), ("trace", lhs)])
    rhs, luck = rewritten(lhs, matrix_rewrites, rng), rng.random()
    if luck < 0.15:
        given = [(("name", "A"), "==", ("transpose", ("name", "A")))]
    elif luck < 0.3:  # cancel a factor that may be singular, or not square
        factor, other = random_matrix(rng, 0, rng.choice("NM") + "N"), random_matrix(rng, 1, "N1")
        lhs, rhs = ("name", "u"), other
        given = [(("mul", factor, lhs), "==", ("mul", factor, rhs))]
        given += [(("det", ("mul", ("transpose", factor), factor)), "!=", number(0))] * rng.randrange(2)
    elif luck < 0.4:
        form = (
            "mul",
            ("transpose", ("name", "u")),
            ("mul", random_matrix(rng, 1, "NN"), ("name", rng.choice("uuv"))),
        )
        return ("trace", form), rng.choice([">=", ">"]), number(0), []
    if shape_of(lhs) != shape_of(rhs):
        raise TypeError
    return lhs, "==", rhs, given


def random_step(seed):
    """Return the tuples of a step, the same in sympy, and whether it is about matrices."""
    rng = Random(seed)
    make = {0: bound_step, 10: bound_step, 5: matrix_step}.get(seed % 20, scalar_step)
    while True:
        try:
            lhs, relation, rhs, given = make(rng)
            typed = (
                as_sympy(lhs),
                as_sympy(rhs),
                [sp.Rel(as_sympy(a), as_sympy(b), r, evaluate=False) for a, r, b in given],
            )
        except (TypeError, ValueError):  # the shapes do not fit
            continue
        closed = make is matrix_step or all(map(is_closed, [lhs, rhs, *(a for a, _, _ in given)]))
        step = lhs, relation, rhs, given
        if closed and typed[0] != typed[1] and any(outcomes(step, make is matrix_step, rng)):
            return step, typed, make is matrix_step


# ---- The judge


def satisfies(given, at, of_matrices):
    """The index j in a hypothesis means "for all", unless a hypothesis without arrays singles it out."""
    is_single = any("entry" not in str(h) and "'j'" in str(h) for h in given)
    points = [at] if is_single else [at.with_({"j": j}) for j in range(1, at["N"] + 1)]
    return all(holds(*h, point, of_matrices) for h in given for point in points)


def outcomes(step, of_matrices, rng):
    """Yield points where the hypotheses hold and both sides have values, and whether the step holds there."""
    lhs, relation, rhs, given = step
    for size, _ in product((1, 2, 3), range(15)):
        pool = rng.choice([(0, 1), (0, 0, 1, -1, 2), (1, -1, 2, 3, -2), (Fraction(1, size),) * 3 + (1,)])
        at = Point(
            {"N": size, "M": rng.randint(1, 3), "1": 1, "j": rng.randint(1, size)},
            lambda key, pool=pool: abs(rng.choice(pool)) or 1 if key[0] == "p" else rng.choice(pool),
        )
        try:
            if satisfies(given, at, of_matrices):
                yield at, holds(lhs, relation, rhs, at, of_matrices)
        except (Undefined, OverflowError):
            continue


def is_excluded(theorem, at):
    """A proof may list a divisor that the step does not show, as the product rule does. The page says so."""
    values = {N: at["N"], NAMES["j"]: at["j"], NAMES["x"]: at["x"], NAMES["z"]: at["z"]}
    values |= {NAMES[name]: lambda i, name=name: at[name, int(i)] for name in "abp"}
    for condition in theorem.grounds.conditions:
        subject = condition.lhs
        for variable in reversed(condition.every):
            subject = sp.Product(subject, (variable.symbol, *variable.limits))
        if condition.relation in ("!=", "raised to") and evaluate(subject, values) in (0, sp.nan, sp.zoo):
            return True
    return False


def confirms(example, step, of_matrices):
    """Say whether a counter-example breaks the step, and satisfies the hypotheses that it has values for."""
    values = {"1": 1}
    for name, number in example.values.items():
        if name.is_Matrix:
            values |= {(name.name, *at): number[at] for at in product(*map(range, number.shape))}
        else:
            values[(name.base.name, int(name.indices[0])) if name.is_Indexed else name.name] = number
    if not all(sp.S(number).is_Rational for number in values.values()):
        return True  # the judge knows no irrational numbers
    values = {key: int(n) if key in ("N", "M", "j", "1") else Fraction(n.p, n.q) for key, n in values.items()}

    def missing(key):
        raise KeyError(key)

    lhs, relation, rhs, given = step
    for hypothesis in given:
        try:
            if satisfies([hypothesis], Point(values, missing), of_matrices) is False and len(given) == 1:
                return False
            if holds(*hypothesis, Point(values, missing), of_matrices) is False:
                return False
        except (KeyError, Undefined):  # sympy may have cancelled what the judge reads
            continue
    try:
        return not holds(
            lhs, relation, rhs, Point({"N": 1, "M": 1, "j": 1} | values, lambda key: 1), of_matrices
        )
    except Undefined:
        typed = sp.preorder_traversal(sp.Tuple(as_sympy(lhs), as_sympy(rhs)))
        divisions = sum(part.is_Pow and bool(part.exp.is_negative) for part in typed)
        is_cancelled = divisions < str((lhs, rhs)).count("'div'")  # by sympy, before the checker saw it
        return bool(example.negative) or is_cancelled


def judge(seed):
    """Return the verdict on one step, after raising if it is wrong, or if the exact route alone would be."""
    step, (lhs, rhs, given), of_matrices = random_step(seed)
    verdict = check(lhs, rhs, given, relation=step[1])
    theorem = verdict.decision.theorem
    if verdict.status == "refuted":
        assert confirms(verdict.counter_example, step, of_matrices), f"{seed}: {verdict!r} given {given}"
        with at_most(250):
            try:
                theorem = (kernel.prove(verdict.decision.claim) or [None])[0]
            except Unsupported:
                theorem = None
    for at, is_true in outcomes(step, of_matrices, Random(seed)) if theorem else ():
        is_wrong = is_true is False and (of_matrices or not is_excluded(theorem, at))
        assert not is_wrong, f"{seed}: {verdict!r} given {given} fails at {at}"
    return verdict.status


if __name__ == "__main__":
    first, count = map(int, sys.argv[1:])
    tally = Counter()
    for seed in range(first, first + count):
        try:
            tally[judge(seed)] += 1
        except Exception as error:
            tally["wrong"] += 1
            print(seed, repr(error)[:900], flush=True)
        if (seed + 1 - first) % 1000 == 0 or seed == first + count - 1:
            print(dict(tally), flush=True)
    sys.exit(tally["wrong"] > 0)
