"""The trees, graphs, grids and points that a shape says an input holds."""

from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from duipai.shapes.expressions import Call, Scope, evaluate, names_in, split_offset
from duipai.shapes.model import (
    Block,
    Count,
    Field,
    Line,
    Number,
    Repeat,
    Shape,
    conditions_of,
    own_fields,
)
from duipai.shapes.records import Record, column
from duipai.shapes.rules import having
from duipai.shapes.traits import Trait


class Edge(NamedTuple):
    start: int
    end: int
    label: str = ""


class Graph(NamedTuple):
    vertices: range
    edges: list[Edge]
    directed: bool = False
    rooted: bool = False  # each edge leads from a parent to its child


class Grid(NamedTuple):
    rows: list[list[str]]


class Points(NamedTuple):
    places: list[tuple[float, float]]


Figure = Graph | Grid | Points


def figures_in(shape: Shape, record: Record, *, learned: bool = False) -> Iterator[Figure]:
    """Yield what the input depicts, in its order. The guessed names of a learned shape are no evidence."""
    return _Finder(shape, learned).in_block(shape.body, record, {})


class _Finder:
    def __init__(self, shape: Shape, learned: bool) -> None:
        self._shape, self._learned = shape, learned

    def in_block(self, block: Block, record: Record, outer: Scope) -> Iterator[Figure]:
        scope, rules = {**outer, **record}, conditions_of(block)
        for statement in block:
            if isinstance(statement, Line):
                arrays = (each for each in statement.fields if each.count)
                yield from filter(None, (_parents(each, each.count, record, rules) for each in arrays))
            elif isinstance(statement, Repeat):
                if figure := self._table(statement, record, scope, rules):
                    yield figure
                else:
                    for index, row in enumerate(record[statement.key], statement.count.first):
                        inner = {**scope, statement.count.index or "": index}
                        yield from self.in_block(statement.body, row, inner)

    def _table(self, repeat: Repeat, record: Record, scope: Scope, rules: list[Call]) -> Figure | None:
        lines = [statement for statement in repeat.lines if statement != Line(())]
        if len(lines) != 1 or not isinstance(lines[0], Line):
            return None
        fields, rows = lines[0].fields, record[repeat.key]
        first = fields[0]
        if first.length:
            is_even = len(fields) == 1 and first.length.exact is not None and not _varies(first, repeat)
            return Grid([list(map(str, row[first.name])) for row in rows]) if is_even and rows else None
        if tree := _parents(first, repeat.count, record, rules):
            return tree
        if len(fields) < 2 or not all(
            isinstance(each.kind, Number) and not each.count for each in fields[:2]
        ):
            return None
        x, y, *others = (each.name for each in fields)
        said = [rule for rule in rules if rule.arguments[:2] in ((x, y), (y, x))]
        if having(Trait.CHILDREN, said):
            edges = [
                Edge(k, row[side], side) for k, row in enumerate(rows, 1) for side in (x, y) if row[side]
            ]
            return Graph(range(1, len(rows) + 1), edges, rooted=True)
        if having(Trait.GRAPH, said) or self._are_vertices(*fields[:2]):
            edges = [Edge(row[x], row[y], " ".join(str(row[name]) for name in others)) for row in rows]
            return Graph(_vertices(fields[:2], edges, scope), edges, bool(having(Trait.DIRECTED, said)))
        is_free = first.kind == fields[1].kind and not first.needs and not others
        if (is_free and having(Trait.DISTINCT, said) and not having(Trait.ORDER | Trait.LOOPLESS, said)) or (
            not self._learned and (x, y) == ("x", "y") and not first.needs
        ):
            return Points([(float(row[x]), float(row[y])) for row in rows]) if rows else None
        return None

    def _are_vertices(self, first: Field, second: Field) -> bool:
        """Both go up to a size that counts nothing: they cannot be positions in an array."""
        if not (isinstance(first.kind, Number) and first.is_integer and first.kind == second.kind):
            return False
        return split_offset(first.kind.span.high)[0] in self._shape.sizes - self._shape.counters


def _varies(field: Field, repeat: Repeat) -> bool:
    """Tell whether a list's length changes from row to row."""
    changing = {repeat.count.index, *(each.name for each in own_fields(repeat.body))}
    return bool(field.length and changing & set(names_in(*field.length)))


def _parents(field: Field, counted: Count | None, record: Record, rules: list[Call]) -> Graph | None:
    """Return the tree, if the value at position i is the parent of vertex i."""
    if not (counted and counted.index and isinstance(field.kind, Number)):
        return None
    pair = {counted.index, field.name}
    is_ruled = any(set(rule.arguments) == pair for rule in having(Trait.FOREST, rules))
    if not (is_ruled or split_offset(field.kind.span.high) == (counted.index, -1)):
        return None
    parents = dict(zip(count(counted.first), column(record, field.name)))
    # A root may have no entry.
    lowest = counted.first if is_ruled and counted.first < 2 else counted.first - 1
    vertices = range(lowest, counted.first + len(parents))
    return Graph(vertices, [Edge(up, child) for child, up in parents.items() if up in vertices], rooted=True)


def _vertices(ends: tuple[Field, ...], edges: list[Edge], scope: Scope) -> range:
    """Return all vertices that the bounds allow, so that one without edges is seen too."""
    spans = [each.kind.span for each in ends if isinstance(each.kind, Number)]
    bounds = [bound for span in spans for bound in span if set(names_in(bound)) <= scope.keys()]
    known = [int(evaluate(bound, scope)) for bound in bounds] + [end for edge in edges for end in edge[:2]]
    return range(min(known, default=1), max(known, default=0) + 1)
