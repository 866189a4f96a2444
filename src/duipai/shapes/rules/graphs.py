"""The rules of trees and graphs. Those on one pair of columns are drawn together, by `edges.py`."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from graphlib import CycleError, TopologicalSorter

from duipai.shapes.dice import TreeForm
from duipai.shapes.evidence import index_name
from duipai.shapes.expressions import Call, Column, Expr, call, plus, split_offset
from duipai.shapes.model import own_fields
from duipai.shapes.rules import edges
from duipai.shapes.rules.apart import separate_rows
from duipai.shapes.rules.base import Rule
from duipai.shapes.rules.context import Outline, Sheet, compare
from duipai.shapes.spreads import shuffled
from duipai.shapes.subjects import LEAST_VALUES, Edges, Series, Subject, Whole
from duipai.shapes.traits import Trait


def successors(arcs: Iterable[tuple[int, int]]) -> defaultdict[int, list[int]]:
    following = defaultdict(list)
    for start, end in arcs:
        following[start].append(end)
    return following


def _joins(starts: Column, ends: Column) -> int:
    """Return how many of the edges join two components."""
    leader: dict[int, int] = {}
    above = leader.get
    # Union-find with path halving, written out since it is most of the time for a large tree.
    for u, v in zip(starts, ends, strict=False):
        while (up := above(u)) is not None:
            leader[u] = u = above(up, up)
        while (up := above(v)) is not None:
            leader[v] = v = above(up, up)
        if u != v:
            leader[v] = u
    return len(leader)


def _reached(starts: Column, ends: Column, source: int) -> set[int]:
    following, seen, waiting = successors(zip(starts, ends, strict=False)), {source}, [source]
    for vertex in waiting:
        for other in following.get(vertex, ()):
            if other not in seen:
                seen.add(other)
                waiting.append(other)
    return seen


class GraphRule(Rule):
    def implies(self, law: Call, outline: Outline) -> Iterator[Call]:
        yield from edges.count_limits(outline, *law.arguments[:2])
        if Trait.CONNECTED in self.traits:
            yield from compare(outline.of(law.arguments[0]).height, ">=", plus(law.arguments[-1], -1))

    def draw(self, law: Call, sheet: Sheet) -> None:
        names = sheet.own(law.arguments[:2])
        if len(names) < 2:
            return
        if not (edges.are_alike(sheet, *names) or Trait.FOREST in self.traits):
            if Trait.DISTINCT in self.traits:
                separate_rows(sheet, names)
            return
        if names[0] not in sheet.shaped:
            edges.draw_edges(sheet, *names)
        if (vertices := sheet.shaped.get(names[0])) and self.is_met(law, sheet, vertices):
            sheet.vouch(law)

    def is_met(self, law: Call, sheet: Sheet, vertices: int) -> bool:
        """Tell whether edges that were drawn on so many vertices are sure to obey the law."""
        return len(law.arguments) == 2


def _may_be_graph(subject: Edges) -> bool:
    """Unless it is known to be a tree, or is too short to tell, or may be ranges in an array."""
    if subject.has(Trait.TREE | Trait.CHILDREN) or len(subject.trials.values(subject.start)) < LEAST_VALUES:
        return False
    return not subject.block.arrays or subject.trials.true(call("!=", *subject.ends))


class Tree(GraphRule):
    def test(self, starts: Column, ends: Column) -> bool:
        return not starts or _joins(starts, ends) == len(starts) == len({*starts, *ends}) - 1

    def propose(self, subject: Subject) -> Iterator[Call]:
        match subject:
            case Edges():
                counted_by, offset = split_offset(subject.repeat.count.span.high)
                if counted_by == subject.size and offset:
                    yield from subject.trials.first_true(call(self.name, *subject.ends))
            case Series(block, field, count) if subject.is_links and count.index not in field.needs:
                if subject.has(Trait.ORDER | Trait.DISTINCT) or block.having(Trait.GRAPH | Trait.CHILDREN):
                    return
                first, lists = block.first_position(count), subject.trials.columns(field.name)
                trees = (self.test(range(first, first + len(each)), each) for each in lists)
                if max(map(len, lists)) > 2 and all(trees):
                    yield call(self.name, count.index or index_name(field), field.name)

    def implies(self, law: Call, outline: Outline) -> Iterator[Call]:
        yield from super().implies(law, outline)
        height, vertices = outline.of(law.arguments[0]).height, edges.vertex_count(outline, *law.arguments)
        if isinstance(height, str) and isinstance(vertices, str) and height != vertices:
            yield call("=", height, plus(vertices, -1))  # fewer edges would leave a vertex out

    def draw(self, law: Call, sheet: Sheet) -> None:
        super().draw(law, sheet)
        if sheet.index in law.arguments:
            for name in sheet.own(law.arguments):
                self._draw_parents(sheet, name)

    @staticmethod
    def _draw_parents(sheet: Sheet, name: str) -> None:
        """Draw a list of parents.

        The root is the vertex before the first, or is marked by the lowest value.
        """
        positions, low = range(sheet.first, sheet.first + sheet.height), sheet.domains[name].low
        is_marked = low < sheet.first - 1 or any(
            call("count", name, low) in law.arguments for law in sheet.company.calls
        )
        keeps_order = sheet.dice.is_tidy or sheet.row_bounds(name)
        vertices = list(positions) if keeps_order else shuffled(sheet.rng, positions)
        codes = sheet.codes[name] = [low] * sheet.height
        if not is_marked:
            vertices.insert(0, sheet.first - 1)
        for child, parent in zip(vertices[1:], edges.parents(sheet.dice, len(vertices)), strict=True):
            codes[child - sheet.first] = vertices[parent]
        sheet.pinned |= {(name, root - sheet.first) for root in vertices[:is_marked]}
        sheet.shaped[name] = len(vertices)


class Children(Rule):
    """Row k gives the children of vertex k, and 0 for none; vertex 1 is the root."""

    def test(self, lefts: Column, rights: Column) -> bool:
        arcs = [(parent, child) for side in (lefts, rights) for parent, child in enumerate(side, 1) if child]
        children = [child for _parent, child in arcs]
        once_each = sorted(children) == list(range(2, len(lefts) + 1))
        return once_each and _joins([parent for parent, _child in arcs], children) == len(arcs)

    def propose(self, subject: Subject) -> Iterable[Call]:
        if isinstance(subject, Edges) and subject.repeat.count.span.high == subject.size:
            return subject.trials.first_true(call(self.name, *subject.ends))
        return []

    def draw(self, law: Call, sheet: Sheet) -> None:
        if len(names := sheet.own(law.arguments)) < 2:
            return
        sheet.codes |= {name: [0] * sheet.height for name in names}
        vacancies, is_chain = [(name, 0) for name in names], sheet.dice.form is TreeForm.CHAIN
        for vertex in shuffled(sheet.rng, range(1, sheet.height)):
            chosen = 0 if is_chain else sheet.rng.randrange(len(vacancies))
            name, parent = vacancies[chosen]
            sheet.codes[name][parent] = vertex + 1
            vacancies[chosen] = (names[0], vertex)
            vacancies.append((names[1], vertex))


class Forest(GraphRule):
    def test(self, starts: Column, ends: Column) -> bool:
        return _joins(starts, ends) == len(starts)

    def propose(self, subject: Subject) -> Iterable[Call]:
        is_new = isinstance(subject, Edges) and _may_be_graph(subject) and not subject.has(Trait.SIMPLE)
        return (
            subject.trials.first_true(call(self.name, *subject.ends))
            if is_new and isinstance(subject, Edges)
            else []
        )


class Simple(Forest):
    def test(self, starts: Column, ends: Column) -> bool:
        pairs = zip(starts, ends, strict=False)
        return len({(u, v) if u < v else (v, u) for u, v in pairs if u != v}) == len(starts)


class Connected(GraphRule):
    def test(self, starts: Column, ends: Column, vertices: int) -> bool:
        return _joins(starts, ends) == vertices - 1

    def is_met(self, law: Call, sheet: Sheet, vertices: int) -> bool:
        return sheet.knows(law.arguments[2]) and sheet.value(law.arguments[2]) == vertices <= sheet.height + 1

    def propose(self, subject: Subject) -> Iterator[Call]:
        if isinstance(subject, Edges) and _may_be_graph(subject):
            yield from subject.trials.first_true(call(self.name, *subject.ends, subject.size))


class Acyclic(GraphRule):
    def test(self, starts: Column, ends: Column) -> bool:
        try:
            TopologicalSorter(successors(zip(starts, ends, strict=False))).prepare()
        except CycleError:
            return False
        return True

    def propose(self, subject: Subject) -> Iterator[Call]:
        if (
            isinstance(subject, Edges)
            and _may_be_graph(subject)
            and not subject.has(Trait.FOREST)
            and (subject.start.needs | subject.end.needs).isdisjoint(subject.ends)
        ):
            yield from subject.trials.first_true(call(self.name, *subject.ends))


class Spanned(GraphRule):
    def test(self, starts: Column, ends: Column, source: int, vertices: int) -> bool:
        return len(_reached(starts, ends, source)) == vertices

    def propose(self, subject: Subject) -> Iterator[Call]:
        if path := _likely_path(subject):
            u, v, source, _target, size = path
            yield from subject.trials.first_true(call(self.name, u, v, source, size))


class Reachable(GraphRule):
    def test(self, starts: Column, ends: Column, source: int, target: int) -> bool:
        return target in _reached(starts, ends, source)

    def propose(self, subject: Subject) -> Iterator[Call]:
        if not subject.has(Trait.DIRECTED) and (path := _likely_path(subject)):
            yield from subject.trials.first_true(call(self.name, *path[:4]))


def _likely_path(subject: Subject) -> tuple[Expr, Expr, Expr, Expr, Expr] | None:
    """Return the ends of the edges; the vertices that the input names, or else the first and last; their
    number.
    """
    graphs = subject.block.having(Trait.GRAPH)
    if not (isinstance(subject, Whole) and graphs) or subject.block.having(Trait.TREE):
        return None
    (u, v), size_of = graphs[0].arguments[:2], subject.pointers.size_of
    size = size_of[str(u)]
    base, fields = subject.pointers.base[size], own_fields(subject.statements)
    named = [each.name for each in fields if not each.count and size_of.get(each.name) == size]
    return u, v, named[0] if named else base, named[1] if named[1:] else plus(size, base - 1), size


_SIMPLE = Trait.GRAPH | Trait.LOOPLESS | Trait.DISTINCT | Trait.SIMPLE
_DIRECTED = Trait.GRAPH | Trait.DIRECTED
RULES = (
    Tree("tree", "LL", "tree(u, v)", _SIMPLE | Trait.FOREST | Trait.TREE),
    Children("children", "LL", "children(l, r)", Trait.CHILDREN),
    Forest("forest", "LL", "forest(u, v)", _SIMPLE | Trait.FOREST),
    Simple("simple", "LL", "simple(u, v)", _SIMPLE),
    Connected("connected", "LLN", "connected(u, v, n)", Trait.GRAPH | Trait.CONNECTED),
    Acyclic("acyclic", "LL", "acyclic(u, v)", _DIRECTED | Trait.LOOPLESS | Trait.ACYCLIC),
    Spanned("spanned", "LLNN", "spanned(u, v, 1, n)", _DIRECTED | Trait.CONNECTED),
    Reachable("reachable", "LLNN", "reachable(u, v, s, t)", _DIRECTED),
)
