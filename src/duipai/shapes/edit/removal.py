"""Remove some positions of one size from a record, with all that follows from it.

Take `n`: each list of n things loses those entries, each value that points into 1..n is renumbered,
the edges at a lost vertex are cut or contracted, and the counts of what vanished go down.
"""

from collections.abc import Iterator, Sequence, Set
from enum import Enum, auto
from itertools import accumulate
from typing import Any

from duipai.shapes.edit.dimensions import Dimension
from duipai.shapes.expressions import Call, call, split_offset
from duipai.shapes.model import (
    Block,
    Field,
    Line,
    Number,
    Repeat,
    Span,
    Text,
    Where,
    conditions_of,
    own_fields,
)
from duipai.shapes.pointers import Pointers
from duipai.shapes.records import Record, column, line_of
from duipai.shapes.rules import having
from duipai.shapes.rules.graphs import successors
from duipai.shapes.traits import Trait


class Pointing(Enum):
    """What becomes of a value that points at a removed position."""

    CUT = auto()  # its row goes too
    MERGE = auto()  # it moves to a neighbour
    KEEP = auto()  # it was a plain number after all, and stays


def without(
    root: Record, dimension: Dimension, gone: Set[int], pointing: Pointing, pointers: Pointers
) -> Record:
    """`gone` holds positions, counted from 0."""
    if dimension.path:
        (key, row), inner = dimension.path[0], dimension._replace(path=dimension.path[1:])
        rows = list(root[key])
        rows[row] = without(rows[row], inner, gone, pointing, pointers)
        return root | {key: rows}
    removal = _Removal(dimension, root, gone, pointing, pointers)
    record = removal.block(dimension.block, root)
    return record | {dimension.size: len(removal.kept)} if isinstance(dimension.size, str) else record


def pointings(dimension: Dimension, pointers: Pointers) -> list[Pointing]:
    """Return the ways to mend positions that give different results. Each costs a pass over the input."""
    names, graph = pointers.into(dimension.size), _graph_rules(dimension, pointers)
    if not names or any(names == set(rule.arguments) for rule in having(Trait.TREE, graph)):
        return [Pointing.CUT]
    return [Pointing.CUT, Pointing.MERGE] if graph else list(Pointing)


def _graph_rules(dimension: Dimension, pointers: Pointers) -> list[Call]:
    names, rules = pointers.into(dimension.size), conditions_of(dimension.block)
    return [rule for rule in having(Trait.GRAPH, rules) if set(rule.arguments[:2]) <= names]


class _Removal:
    def __init__(
        self, dimension: Dimension, record: Record, gone: Set[int], pointing: Pointing, pointers: Pointers
    ):
        self.size = dimension.size
        self.length = dimension.length_in(record)
        self.gone = gone
        self.kept = [position for position in range(self.length) if position not in gone]
        self.pointing = pointing
        self.names = pointers.into(self.size)
        self.base = pointers.base.get(self.size, 1)
        rules = conditions_of(dimension.block)
        self.graph = _graph_rules(dimension, pointers)
        self.distinct = {rule.arguments for rule in having(Trait.DISTINCT, rules)}
        self.tallied = {name for rule in having(Trait.EVEN, rules) for name in rule.arguments}
        self.is_tree = bool(having(Trait.TREE, self.graph))
        self.is_linked = False  # each position points at another: a parent, a child or a successor
        if self.names and self.kept:
            self.kept_before = [0, *accumulate(position not in gone for position in range(self.length))]
            self.heirs = self._heirs(dimension.block, record)

    def _heirs(self, block: Block, record: Record) -> dict[int, int]:
        """Return for each lost vertex of a graph, the vertex that it is contracted into."""
        if self.graph:
            ends = (
                [value - self.base for value in column(record, str(name))]
                for name in self.graph[0].arguments[:2]
            )
            return self._nearest_kept(*ends)
        for rule in having(Trait.CHILDREN, conditions_of(block)):
            if rule.arguments[0] in self.names:
                self.is_linked = True
                children = zip(*(column(record, str(name)) for name in rule.arguments), strict=True)
                return self._next_kept({at: max(each) - self.base for at, each in enumerate(children)})
        for name, span in _lists(block):
            base, offset = split_offset(span.high)
            if name in self.names and base == self.size and offset in (0, -1):
                self.is_linked = True
                values = column(record, name)
                return self._next_kept({at - offset: value - self.base for at, value in enumerate(values)})
        return {}

    def _nearest_kept(self, starts: list[int], ends: list[int]) -> dict[int, int]:
        neighbours, heirs = successors(zip(starts + ends, ends + starts, strict=True)), dict[int, int]()
        for root in self.kept:
            waiting = [] if root in heirs else [root]
            heirs.setdefault(root, root)
            for vertex in waiting:
                for neighbour in neighbours[vertex]:
                    if neighbour not in heirs:
                        heirs[neighbour] = heirs[vertex] if neighbour in self.gone else neighbour
                        waiting.append(neighbour)
        return heirs

    def _next_kept(self, parent: dict[int, int]) -> dict[int, int]:
        heirs: dict[int, int] = {}
        for vertex in self.gone:
            trail = []
            while vertex in self.gone and vertex not in heirs:
                trail.append(vertex)
                heirs[vertex] = self.kept[0]  # stands if the trail turns out to be a cycle
                vertex = parent.get(vertex, self.kept[0])
            heirs |= dict.fromkeys(trail, heirs.get(vertex, vertex))
        return heirs

    def _renumbered(self, value: int, opens_range: bool = False) -> int:
        position = value - self.base
        if position in self.gone and (self.graph or self.pointing is Pointing.MERGE):
            position = self.heirs.get(position, position)
        if not 0 <= position < self.length:
            return value if position < 0 else value - len(self.gone)
        before = self.kept_before[position]
        if position in self.gone:
            before = min(before, len(self.kept) - 1) if opens_range else max(before - 1, 0)
        return before + self.base

    def _is_lost(self, value: int) -> bool:
        return value - self.base in self.gone

    def _shortened(self, items: Sequence[Any], span: Span, name: str) -> list[Any] | None:
        """Return the list without the removed positions, or None if another size counts it."""
        if span.exact is None:
            return [items[at] for at in self.kept] if self.size == call("len", name) else None
        if span.exact == call("*", 2, self.size):
            return [item for at in self.kept for item in items[2 * at : 2 * at + 2]]
        base, offset = split_offset(span.high)
        if base != self.size:
            return None
        if offset < 0:
            return [items[at + offset] for at in self.kept[-offset:]]
        return [*items[:offset], *(items[at + offset] for at in self.kept)]

    def block(self, block: Block, old: Record, in_row: bool = False) -> Record:
        record = dict(old)
        for statement in block:
            if isinstance(statement, Repeat):
                record[statement.key] = self._rows(statement, list(old[statement.key]), record)
            elif not isinstance(statement, Where):
                line = line_of(statement, old)
                for field in line.fields:
                    if field.count or isinstance(field.kind, Text):
                        record[field.name] = self._sequence(field, old[field.name], record)
                    elif field.name in self.names and self.kept:
                        opens = _opens_range(field.name, line)
                        record[field.name] = self._pointer(old[field.name], opens, in_row)
        return record

    def _pointer(self, value: int, opens_range: bool, in_row: bool) -> int:
        if self.pointing is Pointing.KEEP:
            return value
        if self.pointing is Pointing.MERGE and not (in_row or self.graph or self.is_linked):
            return value - len(self.gone)  # a parameter such as k falls together with n
        return self._renumbered(value, opens_range)

    def _sequence(self, field: Field, items: Any, record: Record) -> Any:
        span = field.length
        assert span
        shorter = self._shortened(items, span, field.name)
        if not field.count:
            return items if shorter is None else "".join(shorter)
        if isinstance(field.kind, Text):
            words = items if shorter is None else shorter
            return ["".join(self._shortened(word, field.kind.length, "") or word) for word in words]
        if field.name not in self.names or not self.kept:
            return items if shorter is None else shorter
        is_permutation = shorter is not None and (field.name,) in self.distinct
        if self.pointing is Pointing.CUT and (
            is_permutation or field.name in self.tallied or shorter is None
        ):
            shorter = [value for value in items if not self._is_lost(value)]
            _recount(record, span, len(shorter))
        values = items if shorter is None else shorter
        if self.pointing is not Pointing.KEEP:
            return list(map(self._renumbered, values))
        return _ranks(values, self.base) if is_permutation else values

    def _rows(self, repeat: Repeat, rows: list[Record], record: Record) -> list[Record]:
        edges = next((rule for rule in self.graph if rule.arguments[0] in repeat.fields), None)
        own = None if edges and self.is_tree else self._shortened(rows, repeat.count.span, repeat.key)
        rows = rows if own is None else own
        pointing = [name for name, field in repeat.fields.items() if name in self.names and not field.count]
        if own is None and self.pointing is Pointing.CUT and not (edges and self.is_tree):
            rows = [
                row for row in rows if not any(name in row and self._is_lost(row[name]) for name in pointing)
            ]
        if not repeat.plain_line or any(isinstance(each.kind, Text) for each in repeat.fields.values()):
            rows = [self.block(repeat.body, row, in_row=True) for row in rows]
        elif pointing and self.kept:
            rows = self._repointed(rows, repeat.plain_line, pointing)
        if own is None and edges:
            rows = self._proper_edges(repeat, rows, edges)
        if own is None:
            _recount(record, repeat.count.span, len(rows))
        elif self.pointing is Pointing.KEEP:
            for name in (name for name in pointing if (name,) in self.distinct):
                ranks = _ranks([row[name] for row in rows], self.base)
                rows = [row | {name: rank} for row, rank in zip(rows, ranks, strict=True)]
        return rows

    def _repointed(self, rows: list[Record], line: Line, names: list[str]) -> list[Record]:
        """Return a table of numbers, by columns for speed."""
        rows = list(map(dict, rows))
        for name in names:
            opens = _opens_range(name, line)
            for row in rows:
                row[name] = self._pointer(row[name], opens, in_row=True)
        return rows

    def _proper_edges(self, repeat: Repeat, rows: list[Record], rule: Call) -> list[Record]:
        """Without the loops and repeats that contraction made, and each edge the right way round."""
        start, end = map(str, rule.arguments[:2])
        kind = repeat.fields[end].kind
        ordered = isinstance(kind, Number) and split_offset(kind.span.low)[0] == start
        edges: dict[object, Record] = {}
        for position, row in enumerate(rows):
            u, v = row[start], row[end]
            if u != v:
                key = frozenset((u, v)) if (start, end) in self.distinct else position
                edges.setdefault(key, row | {start: v, end: u} if ordered and u > v else row)
        return list(edges.values())


def _opens_range(name: str, line: Line) -> bool:
    return any(name in later.needs for later in line.fields)


def _lists(block: Block) -> Iterator[tuple[str, Span]]:
    """Yield the arrays of a block and the columns of its tables, with their lengths."""
    yield from ((field.name, field.count.span) for field in own_fields(block) if field.count)
    for repeat in block:
        if isinstance(repeat, Repeat) and repeat.plain_line:
            yield from ((name, repeat.count.span) for name in repeat.fields)


def _recount(record: Record, span: Span, length: int) -> None:
    name, offset = split_offset(span.high)
    if span.exact is not None and isinstance(name, str) and name in record:
        record[name] = length - offset


def _ranks(values: list[int], base: int) -> list[int]:
    rank = {value: position for position, value in enumerate(sorted(values), base)}
    return [rank[value] for value in values]
