"""Bound a value by what the statement uses it for: "vertex u" is a vertex, and "[l, r]" is a range."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import pairwise

from duipai.statements.bounds import Fact, Trust, unknown_of
from duipai.statements.descriptions import description_of, own_description
from duipai.statements.graphs import StatedGraph
from duipai.statements.layout import Value, values_of
from duipai.statements.names import Names
from duipai.statements.phrases import find, habits, meanings
from duipai.statements.sentences import Sentence, TokenKind
from duipai.statements.terms import ONE, ZERO, Name, Op, Term, Unreadable, difference, names_in_terms
from duipai.statements.things import sizes_by_things


class Roles:
    """Adds what goes without saying, where the facts leave it open."""

    def __init__(self, graph: StatedGraph, facts: Sequence[Fact], unbounded: Sequence[Value]) -> None:
        """`unbounded` are the values that no formula bounds."""
        self._layout, self._vertices = graph.layout, _count_of_vertices(graph)
        self._unbounded = [value for value in unbounded if _is_whole(value)]
        self._related = [set(values_of(fact.condition)) for fact in facts if fact.trust is not Trust.GUESSED]
        self._neighbours = [
            (one, two)
            for one, two in pairwise(graph.layout.values)
            if (one.scope, one.sentence) == (two.scope, two.sentence) and not (one.count or two.count)
        ]

    def facts(self, told: Sequence[tuple[Sentence, Names]]) -> Iterator[Fact]:
        tokens = [token for sentence, _names in told for token in sentence.tokens]
        spans = [
            _spelt(token.names) for token in tokens if token.kind == TokenKind.NAMES and token.text[0] == "["
        ]
        ranges = [pair for pair in self._neighbours if _spelt(value.symbol for value in pair) in spans]
        ranges += [pair for pair in self._named_like("ranges") if pair[0].is_list and pair not in ranges]
        uses = [use for sentence, names in told for use in self._uses(sentence, names)]
        uses += [(value, "end") for pair in ranges if set(pair) <= set(self._unbounded) for value in pair]
        uses += [
            (value, "vertex") for pair in self._named_like("vertices") if self._vertices for value in pair
        ]
        uses += [(value, "vertex") for pair in self._neighbours if self._is_way(pair) for value in pair]
        roles = {value: role for value, role in uses if value in self._unbounded}
        sizes = {value: size for value, role in roles.items() if (size := self._size(value, role))}
        things = sizes_by_things(self._layout, told)
        sizes |= {value: size for value, size in things.items() if value in self._unbounded}
        for value, size in sizes.items():
            alike = (other for other in sizes if sizes[other] == size)
            low = ZERO if any("0" in other.seen for other in alike) else ONE
            yield Fact(Op("<=", (low, value)), None)
            yield Fact(Op("<=", (value, difference(size, ONE, int(low)))), None)
        # A statement that compares the two ends itself may allow either order.
        chains = (chain for token in tokens for chain in token.chains if len(chain.relations) == 1)
        compared = [set(_spelt(names_in_terms(*(group[0] for group in chain.groups)))) for chain in chains]
        for pair in [*ranges, *filter(self._is_period, self._neighbours)]:
            is_open = set(pair) not in self._related and {value.symbol.name for value in pair} not in compared
            if is_open and all(map(_is_whole, pair)):
                yield Fact(Op("<=", pair), None)

    def _uses(self, sentence: Sentence, names: Names) -> Iterator[tuple[Value, str]]:
        for match in find("roles", sentence):
            for [token] in match.slots.values():
                yield from ((value, match.meaning) for value in names.meant_by(token))

    def _named_like(self, kind: str) -> Iterator[tuple[Value, Value]]:
        for pair in self._neighbours:
            if " ".join(value.symbol.name.lower() for value in pair) in habits(kind):
                yield pair

    def _is_way(self, pair: tuple[Value, Value]) -> bool:
        """Tell whether the two values are alone on their line, which speaks of a path or of two vertices."""
        is_alone = sum(value.sentence is pair[0].sentence for value in self._layout.values) == 2
        told = own_description(pair[0], self._layout.values)
        return bool(self._vertices) and is_alone and "way" in meanings("positions", told)

    def _is_period(self, pair: tuple[Value, Value]) -> bool:
        start, end = (meanings("periods", description_of(value, self._layout.values)) for value in pair)
        is_alone = sum(value.sentence is pair[0].sentence for value in self._layout.values) == 2
        return "start" in start and "end" in end and (is_alone or start != end)

    def _size(self, value: Value, role: str) -> Term | None:
        """Return how many things there are of which the value picks one, unless that is in doubt."""
        earlier = [other for other in self._layout.values if other.order < value.order]
        extents = {_extent(other, value) for other in earlier} - {()}
        if self._vertices:
            is_at_hand = set(values_of(self._vertices)) <= set(earlier)
            return self._vertices if role in ("vertex", "end") and is_at_hand else None
        if not extents and value.loops:
            sizes = (other for other in earlier if other.symbol == Name("n"))
            extents = {(size,) for size in sizes if not self._layout.is_counter(size)}
        match [*extents], role:
            case ([(size,)], "item" | "vertex" | "end") | ([(size, _)], "row") | ([(_, size)], "column"):
                return None if value.count else size
        return None


def _count_of_vertices(graph: StatedGraph) -> Term | None:
    for _loop, size in graph.trees():
        return size
    with suppress(Unreadable):
        end = graph.pairs()[0]
        if graph.are_edges(end):
            return graph.size(end)
    return None


def _extent(value: Value, user: Value) -> tuple[Term, ...]:
    """Return the length of the list that the value is part of, or the height and the width of its grid."""
    if value.code or (value.is_list and not value.count and user.sees(value)):
        return ()
    rows = [loop.count for loop in value.loops if loop not in user.loops]
    width = value.count or value.length
    if value.is_text and not (width or value.is_list):
        width = unknown_of(value)
    return (*rows, width) if width else tuple(rows)


def _spelt(names: Iterable[Name]) -> list[str]:
    return [name.name for name in names]


def _is_whole(value: Value) -> bool:
    return not (value.is_text or value.decimals or value.code)
