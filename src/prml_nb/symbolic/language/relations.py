"""Signs, and relations as the signs that they allow for lhs - rhs."""

Signs = frozenset[complex]
ZERO, POSITIVE, NEGATIVE = Signs({0}), Signs({1}), Signs({-1})
NONNEGATIVE, NONPOSITIVE, NONZERO = ZERO | POSITIVE, ZERO | NEGATIVE, POSITIVE | NEGATIVE
REAL = ZERO | NONZERO
NOT_REAL = 1j  # the "sign" of the logarithm of a negative number, for instance
ANY = REAL | {NOT_REAL}

RELATIONS = {
    "==": ZERO,
    "!=": NONZERO | {NOT_REAL},
    "<": NEGATIVE,
    "<=": NONPOSITIVE,
    ">": POSITIVE,
    ">=": NONNEGATIVE,
}
UP_TO_A_CONSTANT = ("propto", "+const")
APPROXIMATELY = "approx"


def plus(a: Signs, b: Signs) -> Signs:
    """Return the signs of a sum."""
    if NOT_REAL in a | b:
        return b if a == ZERO else a if b == ZERO else ANY
    return Signs().union(*(REAL if x * y == -1 else {x or y} for x in a for y in b))


def times(a: Signs, b: Signs) -> Signs:
    """Return the signs of a product."""
    if NOT_REAL in a | b:
        return ANY if 0 in a | b else ANY - ZERO
    return Signs(x * y for x in a for y in b)


def chained(relations: list[str]) -> str:
    """Return the relation between the two ends of a chain of steps."""
    others = [relation for relation in relations if relation != "=="]
    if set(others) <= RELATIONS.keys():
        signs = ZERO
        for relation in others:
            signs = plus(signs, RELATIONS[relation])
        for name, allowed in RELATIONS.items():
            if allowed == signs:
                return name
    elif len(set(others)) == 1:
        return others[0]
    elif APPROXIMATELY in others and not set(others) & RELATIONS.keys():
        return APPROXIMATELY
    raise ValueError(f"the relations {', '.join(relations)} do not chain together")
