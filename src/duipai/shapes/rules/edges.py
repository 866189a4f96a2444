"""Draw two columns as the edges of a graph that obeys all the rules on them at once."""

from array import array
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice
from math import trunc
from random import Random
from typing import NamedTuple

from duipai.shapes.dice import Dice, TreeForm
from duipai.shapes.expressions import Call, Expr, call, plus, split_offset
from duipai.shapes.model import Span
from duipai.shapes.rules.context import Company, Outline, Sheet, compare
from duipai.shapes.spreads import different, permutation, shuffled, uniform
from duipai.shapes.traits import Trait

_USUAL_FORMS = (*TreeForm, TreeForm.DEEP, TreeForm.RANDOM, TreeForm.RANDOM)
_MANY = 5000
_STRIDE = 13  # edges this far apart are turned round together, which is far quicker than one by one


class GraphDemands(NamedTuple):
    """What the rules on two columns ask of them."""

    start: str
    end: str
    is_ordered: bool  # no edge leads to a lower vertex
    is_loopless: bool
    is_distinct: bool
    is_one_way: bool  # two vertices can be joined in one direction only
    is_forest: bool
    is_tree: bool
    is_spanning: bool  # it is built around a tree
    may_turn: bool  # any edge obeys the rules the other way round too
    is_ruled: bool  # by a rule of graphs
    terminals: tuple[Expr, ...]  # the vertex from which edges must lead on, and then one that they must reach


@lru_cache(maxsize=256)
def _graph(company: Company, start: str, end: str) -> GraphDemands:
    traits = company.traits_of(start, end)
    paths = [
        law
        for law, own in company.calls.items()
        if {*law.arguments[:2]} == {start, end} and Trait.DIRECTED in own
    ]
    path = max(paths, key=lambda law: len(law.arguments), default=None)

    def says(sign: str, mirror: str, one: str, other: str) -> bool:
        return call(sign, one, other) in company or call(mirror, other, one) in company

    def leads(one: str, other: str) -> tuple[bool, bool]:
        is_rooted = Trait.FOREST in traits and Trait.DISTINCT in company.traits_of(other)
        return says("<", ">", one, other) or says("<=", ">=", one, other), is_rooted

    if leads(end, start) > leads(start, end) or (path and path.arguments[0] == end):
        start, end = end, start
    if says("<", ">", start, end) or says("!=", "!=", start, end):
        traits |= Trait.LOOPLESS
    terminals = path.arguments[2 : 3 if Trait.CONNECTED in company.calls[path] else 4] if path else ()
    is_ordered, is_rooted = leads(start, end)
    is_one_way = is_ordered or bool(traits & (Trait.SIMPLE | Trait.ACYCLIC))
    is_directed = is_ordered or is_rooted or Trait.DIRECTED in traits
    return GraphDemands(
        start,
        end,
        is_ordered,
        is_loopless=Trait.LOOPLESS in traits,
        is_distinct=Trait.DISTINCT in traits,
        is_one_way=is_one_way,
        is_forest=Trait.FOREST in traits,
        is_tree=Trait.TREE in traits,
        is_spanning=bool(terminals or traits & (Trait.FOREST | Trait.CONNECTED)),
        may_turn=not is_directed and (is_one_way or Trait.DISTINCT not in traits),
        is_ruled=Trait.GRAPH in traits,
        terminals=terminals,
    )


def are_edges(company: Company, names: Sequence[Expr]) -> bool:
    """Tell whether these are two columns that no row may hold in just any combination."""
    if len(names) != 2:
        return False
    graph = _graph(company, *map(str, names))
    return graph.is_ordered or graph.is_loopless or graph.is_ruled


def are_alike(sheet: Sheet, start: str, end: str) -> bool:
    """Tell whether both ends have about the same range, as they have not in a bipartite graph."""
    one, other = sheet.domains[start], sheet.domains[end]
    return abs(one.low - other.low) <= 1 and abs(one.high - other.high) <= 1


def vertex_count(outline: Outline, start: Expr, end: Expr) -> Expr | None:
    graph = _graph(outline.company, str(start), str(end))
    first, last = outline.of(graph.start), outline.of(graph.end)
    if not (first.span and last.span):
        return None
    if any(not _is_near(one, other) for one, other in zip(first.span, last.span, strict=True)):
        return None
    low = min(first.span.low, last.span.low, key=_offset)
    return first._replace(span=Span(low, max(first.span.high, last.span.high, key=_offset))).width


def _offset(bound: Expr) -> int:
    return bound if isinstance(bound, int) else split_offset(bound)[1]


def _is_near(one: Expr, other: Expr) -> bool:
    is_same_base = plus(one, -_offset(one)) == plus(other, -_offset(other))
    return is_same_base and abs(_offset(one) - _offset(other)) <= 1


def count_limits(outline: Outline, start: Expr, end: Expr) -> Iterator[Call]:
    """Yield how many edges there may be."""
    graph, height = _graph(outline.company, str(start), str(end)), outline.of(start).height
    if (vertices := vertex_count(outline, start, end)) is None or height is None:
        return
    others = plus(vertices, -1 if graph.is_loopless else 1 if graph.is_one_way else 0)
    pairs = call("*", vertices, others)
    if graph.is_forest:
        yield call("<", height, vertices)
    elif graph.is_distinct:
        yield call("<=", height, call("/", pairs, 2) if graph.is_one_way else pairs)
    elif graph.is_loopless:
        yield from compare(call("min", height, 1), "<", vertices)


def draw_edges(sheet: Sheet, start: str, end: str) -> None:
    """Leaves the columns alone if the edges cannot fit."""
    graph, rng, count = _graph(sheet.company, start, end), sheet.rng, sheet.height
    low = min(sheet.domains[start].low, sheet.domains[end].low)
    high = max(sheet.domains[start].high, sheet.domains[end].high)
    vertices = min(high - low + 1, count + 1 if graph.is_tree else 2 * count + 2)
    if count > _most_edges(graph, vertices) or not sheet.knows(*graph.terminals):
        return
    is_tidy = sheet.dice.is_tidy or graph.is_ordered
    if is_tidy and vertices > high - low:
        labels = list(range(low, high + 1))
    else:
        labels = different(rng, low, high, vertices)
    terminals = [
        vertex for vertex in dict.fromkeys(map(sheet.value, graph.terminals)) if low <= vertex <= high
    ]
    route = _route(labels, terminals, count, graph.is_ordered)
    starts: list[int] = []
    ends: list[int] = []
    if sheet.dice.form or graph.is_spanning:
        starts, ends = list(parents(sheet.dice, len(route))), list(route[1:])
        starts = starts if isinstance(route, range) else list(map(route.__getitem__, starts))
    if len(starts) < count:
        starts, ends = _filled(sheet.dice, graph, vertices, count, starts, ends)
    if not sheet.dice.is_tidy:
        starts, ends = _mixed(rng, starts, ends, graph.may_turn)
    starts, ends = _picked(labels, starts), _picked(labels, ends)
    sheet.codes[graph.start], sheet.codes[graph.end] = starts, ends
    sheet.shaped |= {start: vertices, end: vertices}


def _most_edges(graph: GraphDemands, vertices: int) -> float:
    loops = 0 if graph.is_loopless else vertices
    pairs = loops + vertices * (vertices - 1) // (2 if graph.is_one_way else 1)
    if graph.is_forest:
        return vertices - 1
    return pairs if graph.is_distinct or not pairs else float("inf")


def _route(labels: list[int], terminals: list[int], count: int, is_ordered: bool) -> Sequence[int]:
    """Put the terminals among the labels. Returns the places, in order, of those that a tree is to join."""
    route = range(min(len(labels), count + 1))
    for place, vertex in zip((0, route[-1]), terminals, strict=False):
        if vertex in labels:
            labels[labels.index(vertex)] = labels[place]
        labels[place] = vertex
    if is_ordered:
        labels.sort()
        if len(terminals) == 2:
            source, target = map(labels.index, terminals)
            return [*range(source, target)[:count], target]
    return route


def parents(dice: Dice, vertices: int) -> Sequence[int]:
    """Return the parents of the vertices from 1 on, in a tree whose root is 0. Each is below its child."""
    random, children = dice.rng.random, range(1, vertices)
    match dice.form or dice.rng.choice(_USUAL_FORMS):
        case TreeForm.CHAIN:
            return range(vertices - 1)
        case TreeForm.STAR:
            return [0] * len(children)
        case TreeForm.BINARY:
            return [(child - 1) // 2 for child in children]
        case TreeForm.CATERPILLAR:
            return [(child - 1) // 2 * 2 for child in children]
        case TreeForm.DEEP:
            return [max(0, child - 1 - trunc(random() * 3)) for child in children]
    return [trunc(random() * child) for child in children]


def _filled(
    dice: Dice, graph: GraphDemands, vertices: int, count: int, starts: list[int], ends: list[int]
) -> tuple[list[int], list[int]]:
    """With more edges, up to the count. Each is one number here, as tuples would be slow to collect."""
    rng, edges = dice.rng, [u * vertices + v for u, v in zip(starts, ends, strict=True)]
    is_one_way, shortest = graph.is_one_way, int(graph.is_loopless)
    is_distinct = graph.is_distinct
    if dice.form is TreeForm.CHAIN:  # short cuts at random would make every distance small
        near = (u * vertices + u + step for step in range(2, vertices) for u in range(vertices - step))
        edges += islice(near, count - len(edges))
    if is_distinct and 8 * count > vertices**2:  # so dense that guessing would mostly hit a used pair
        rows = (chain(range(0 if is_one_way else u), range(u + shortest, vertices)) for u in range(vertices))
        used = set(edges)
        free = [edge for u, row in enumerate(rows) for v in row if (edge := u * vertices + v) not in used]
        edges += shuffled(rng, free)[: count - len(edges)]
    while missing := count - len(edges):
        pairs = zip(*(uniform(rng, 0, vertices - 1, missing) for _side in "uv"), strict=True)
        edges += [
            v * vertices + u if is_one_way and u > v else u * vertices + v
            for u, v in pairs
            if u != v or not shortest
        ]
        if is_distinct:
            edges = list(dict.fromkeys(edges))
    return [edge // vertices for edge in edges], [edge % vertices for edge in edges]


def _picked(numbers: list[int], places: Sequence[int]) -> list[int]:
    """A long list goes through an array. Its numbers then lie in memory in their new order, which halves
    the time of all later work on them."""
    is_packed = len(numbers) > _MANY and -(2**63) <= min(numbers) <= max(numbers) < 2**63
    return list(map((array("q", numbers) if is_packed else numbers).__getitem__, places))


def _mixed(rng: Random, starts: list[int], ends: list[int], may_turn: bool) -> tuple[list[int], list[int]]:
    """Return the edges in random order, and each either way round."""
    order = permutation(rng, len(starts))
    starts, ends = _picked(starts, order), _picked(ends, order)
    for first in range(min(_STRIDE, len(order)) if may_turn else 0):
        if rng.random() < 0.5:
            turned = slice(first, None, _STRIDE)
            starts[turned], ends[turned] = ends[turned], starts[turned]
    return starts, ends
