"""Follow what depends on what, so that nothing is silently held fixed under a derivative or an average."""

from collections.abc import Container, Iterator
from dataclasses import replace

from .names import Names, named_by
from .tree import NONE, Node, Unreadable, walk

OUTCOME = Node("name", text=r"\omega")  # several random variables are functions of one outcome


class Dependence:
    def __init__(self, statements: list[Node], names: Names) -> None:
        self.statements, self.names = statements, names
        self.meanings: dict[tuple, list[Node]] = {}
        for name, meaning in (pair for statement in statements for pair in named_by(statement)):
            self.meanings.setdefault(name.family[:2], []).append(meaning)
        self.defined = {name.family[:2] for s in statements if s.kind == "define" for name, _ in named_by(s)}
        self.random: list[Node] = []
        self._mentioned = {name.family for name in self._variables(statements, into_averages=True)}

    def refuse_unexplained_derivatives(self) -> None:
        """dy/dx is zero if nothing says what y is, which nobody means. But in d/dx x + d/dx c, c is fixed."""
        for statement in self.statements:
            derivatives = list(walk([statement], "derivative"))
            in_any = self._families([derivative.parts[0] for derivative in derivatives])
            for derivative in derivatives:
                body, *variables = derivative.parts
                is_bare = derivative.text == "quotient" and body.kind == "name"
                reached = self._families([body]) if is_bare else in_any
                wholes = [v.parts[0] if v.kind == "entry" else v for v in variables]
                if any(walk([body], "name")) and any(v.family not in reached for v in wholes):
                    raise Unreadable(
                        body.place,
                        "nothing says how this depends on the variable; define it first, as in: "
                        "given y := x^2, or write y(x) for any function",
                    )

    def _families(self, nodes: list[Node]) -> set[tuple]:
        return {name.family for name in self._reached(nodes, self.meanings.keys(), into_averages=True)}

    def averaged(self, statement: Node) -> Node:
        """Give each expectation its variable. Without one, what occurs only inside expectations is random."""
        if not any(map(self._lacks_variable, walk(self.statements, "expectation"))):
            return statement
        self.random = self.random or self._find_random()
        return self._filled(statement)

    def _lacks_variable(self, average: Node) -> bool:
        variable = average.parts[1]
        return variable is NONE or bool(variable.parts) or variable.family not in self._mentioned

    def _find_random(self) -> list[Node]:
        averages = list(walk(self.statements, "expectation"))
        unmarked = [average for average in averages if self._lacks_variable(average)]
        marked = {average.parts[1] for average in averages if not self._lacks_variable(average)}
        if len(marked) == 1:
            return list(marked)
        inside = self._reached([average.parts[0] for average in unmarked], self.defined, into_averages=True)
        speaking = [s for s in self.statements if s.kind == "chain" or any(walk([s], "expectation"))]
        fixed = {name.family for name in self._reached(speaking, self.defined, into_averages=False)}
        counting = self.names.indices | self.names.sizes | {index.upper() for index in self.names.summed}
        random = {
            name.family: name
            for name in inside
            if name.family not in fixed and name.family[:2] not in self.defined and name.text not in counting
        }
        if not random or marked or (len(random) > 1 and any(name.bold for name in random.values())):
            raise Unreadable(unmarked[0].place, r"say what is random, as in \mathbb{E}_x[f(x)]")
        return list(random.values())

    def _filled(self, node: Node) -> Node:
        joint = len(self.random) > 1 or bool(self.random[0].parts)
        if node.kind == "expectation" and self._lacks_variable(node):
            return replace(node, parts=(self._filled(node.parts[0]), OUTCOME if joint else self.random[0]))
        if node.kind == "call":
            return replace(node, parts=(node.parts[0], *map(self._filled, node.parts[1:])))
        if joint and node.kind == "name" and any(node.family == name.family for name in self.random):
            return node.make("call", node, OUTCOME, text="#")
        return node.map(self._filled)

    def _reached(self, nodes: list[Node], through: Container[tuple], into_averages: bool) -> list[Node]:
        """Return the variables in these nodes, and in the meanings of any that are among ``through``."""
        found: list[Node] = []
        waiting, seen = list(nodes), set()
        while waiting:
            node = waiting.pop(0)
            found += self._variables([node], into_averages)
            for name in self._variables([node], into_averages, heads=True):
                key = name.family[:2]
                if key in through and key not in seen:
                    seen.add(key)
                    waiting += self.meanings[key]
        return found

    def _variables(self, nodes: list[Node], into_averages: bool, heads: bool = False) -> Iterator[Node]:
        for node in nodes:
            if node.kind == "name":
                yield node
            elif node.kind == "expectation":
                yield from self._variables(list(node.parts[:into_averages]), into_averages, heads)
            else:
                skipped = node.kind == "call" and not heads
                yield from self._variables(list(node.parts[skipped:]), into_averages, heads)
