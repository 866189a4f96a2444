"""Find the edges in a layout, and say a statement's words on graphs as rules on those."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from duipai.statements.layout import Layout, Loop, Value, ValueRow, values_of
from duipai.statements.phrases import meanings
from duipai.statements.terms import ONE, ZERO, Op, Term, Unreadable, difference

GRAPH_RULES = ("tree", "connected", "simple", "no_loops", "no_repeats", "acyclic", "forest")


@dataclass(frozen=True)
class StatedGraph:
    """Stands for the graph of an input. Its edges are the first loop whose rows start with two numbers."""

    layout: Layout
    is_directed: bool
    is_in_story: bool  # the story speaks of edges or roads

    def are_edges(self, end: Value) -> bool:
        """Tell whether the lines of this value are called edges, or are the usual m lines of a graph."""
        count = end.loops[-1].count
        is_usual = self.is_in_story and isinstance(count, Value) and count.symbol.name in ("m", "M")
        return is_usual or bool(end.sentence and "graph" in meanings("story", end.sentence))

    def pairs(self, topic: Sequence[Value] = ()) -> list[Value]:
        rows = [loop.body[0] for loop in self.layout.loops if not loop.holds_cases and len(loop.body) == 1]
        pairs = [row.values[:2] for row in rows if isinstance(row, ValueRow) and len(row.values) > 1]
        pairs = [pair for pair in pairs if not any(value.is_text or value.count for value in pair)]
        if not pairs:
            raise Unreadable
        return next((pair for pair in pairs if pair[0] in topic), pairs[0])

    def may_be_hidden(self) -> bool:
        """Tell whether a list holds numbers that could be vertices, in a form that no rule here reads."""
        return any(
            all(token.isdigit() and int(token) <= len(value.seen) + 1 for token in value.seen)
            for value in self.layout.values
            if value.is_list and not value.code
        )

    def trees(self) -> Iterator[tuple[Loop, Value]]:
        """Yield each loop of n - 1 pairs, with that n."""
        for loop in self.layout.loops:
            size = difference(loop.count, -ONE)
            if (
                isinstance(size, Value)
                and isinstance(row := loop.body[0], ValueRow)
                and row.values[1:]
                and not loop.holds_cases
            ):
                yield loop, size

    def vertices(self, ends: Sequence[Value], size: Term | None = None) -> Iterator[Op]:
        """Yield the bounds of the ends of an edge."""
        low = ZERO if any("0" in value.seen for value in ends) else ONE
        for value in ends:
            yield Op("<=", (low, value))
            yield Op("<=", (value, difference(size or self.size(ends[0]), ONE, int(low))))

    def size(self, end: Value) -> Value:
        """Return the number of vertices: the value called n, or else the first that counts no edges."""
        edges = values_of(end.loops[-1].count)
        scope = end.scope[:-1]
        sizes = [
            value
            for value in self.layout.values
            if value.scope == scope and not value.count and value not in edges
        ]
        sizes = [value for value in [*sizes, *edges] if value.order < end.order]
        if not sizes:
            raise Unreadable
        return next((value for value in sizes if value.symbol.name in "nN"), sizes[0])

    def tree(self, loop: Loop, size: Value) -> Iterator[Op]:
        ends = [value for value in self.layout.values if value.scope[-1:] == (loop,)][:2]
        yield from self.vertices(ends, size)
        yield Op("tree", tuple(ends))

    def conditions(self, rule: str, topic: Sequence[Value] = ()) -> Iterator[Op]:
        trees = list(self.trees())
        if rule == "tree" or (rule == "connected" and trees):
            if not trees:
                yield from self._parents()
            for loop, size in trees:
                yield from self.tree(loop, size)
            return
        ends = tuple(self.pairs(topic))
        if rule == "connected" and self.is_directed:
            raise Unreadable
        if rule == "connected":
            yield Op(rule, (*ends, self.size(ends[0])))
        elif rule in ("acyclic", "forest"):
            yield Op(rule, ends)
        elif rule != "no_loops" and not self.is_directed:
            yield Op("simple", ends)
        else:
            yield from [Op("!=", ends)] if rule != "no_repeats" else []
            yield from [Op("distinct", ends)] if rule != "no_loops" else []

    def _parents(self) -> Iterator[Op]:
        """Read a tree that is given by the parents of the vertices from 2 on."""
        for value in self.layout.values:
            if value.position and value.first == 2:
                yield Op("tree", (value.position, value))
                return
        raise Unreadable
