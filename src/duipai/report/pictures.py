"""Decides where the parts of a small graph or point set go in a picture."""

from collections import Counter, defaultdict
from itertools import count
from math import cos, sin, tau
from typing import NamedTuple

from duipai.shapes.figures import Edge, Graph, Points

MOST_VERTICES, MOST_EDGES, MOST_POINTS = 40, 80, 200
RADIUS = 15
_MARGIN, _COLUMN, _ROW, _BEND, _PLOT = 48, 50, 66, 26, 320
_MOST_LABELLED_POINTS = 15

# A place in the picture is a complex number: x to the right, and y downwards.


class DrawnEdge(NamedTuple):
    path: str  # as SVG writes it
    label: str
    label_at: complex


class Drawing(NamedTuple):
    size: complex
    spots: list[tuple[complex, str]]
    links: list[DrawnEdge]


def draw_graph(graph: Graph) -> Drawing:
    places = _as_forest(graph) or _on_circle(graph.vertices)
    places = dict(zip(places, _framed(list(places.values())), strict=True))
    drawn: Counter[frozenset[int]] = Counter()
    links = []
    for edge in graph.edges:
        ends = frozenset(edge[:2])
        links.append(_link(edge, places, drawn[ends]))
        drawn[ends] += 1
    return Drawing(_size(list(places.values())), [(at, str(vertex)) for vertex, at in places.items()], links)


def draw_points(points: Points) -> Drawing:
    """Place the points with one scale on both axes, so that angles are true."""
    xs, ys = zip(*points.places, strict=True)
    scale = _PLOT / (max(max(xs) - min(xs), max(ys) - min(ys)) or 1)
    places = _framed([complex(x - min(xs), min(ys) - y) * scale for x, y in points.places])
    labelled = len(places) <= _MOST_LABELLED_POINTS
    labels = [f"({x:.15g}, {y:.15g})" if labelled else "" for x, y in points.places]
    return Drawing(_size(places), list(zip(places, labels, strict=True)), [])


def _as_forest(graph: Graph) -> dict[int, complex]:
    """Place the leaves side by side and each parent above its children. A cycle gives no places."""
    neighbours = defaultdict(list)
    for start, end, _label in graph.edges:
        neighbours[start].append(end)
        neighbours[end].append(start)
    places: dict[int, complex] = {}
    columns = count(0, _COLUMN)

    def place(vertex: int, depth: int) -> float:
        places[vertex] = 0j
        below = [place(child, depth + 1) for child in neighbours[vertex] if child not in places]
        across = (below[0] + below[-1]) / 2 if below else next(columns)
        places[vertex] = complex(across, depth * _ROW)
        return across

    children = {edge.end for edge in graph.edges} if graph.rooted or graph.directed else set()
    roots = [
        place(root, 0) for root in sorted(graph.vertices, key=children.__contains__) if root not in places
    ]
    return places if len(graph.edges) + len(roots) == len(graph.vertices) else {}


def _on_circle(vertices: range) -> dict[int, complex]:
    radius, step = max(_ROW * 1.5, min(len(vertices) * 2 * _ROW / tau, _PLOT)), tau / len(vertices)
    return {vertex: radius * complex(sin(k * step), -cos(k * step)) for k, vertex in enumerate(vertices)}


def _link(edge: Edge, places: dict[int, complex], earlier: int) -> DrawnEdge:
    """Draw an edge. Those between the same two vertices bend to either side in turn."""
    start, end = places[edge.start], places[edge.end]
    if edge.start == edge.end:
        reach = 2 * RADIUS + 8 * earlier + 10
        left, right = (start + complex(side * reach * 0.7, -reach) for side in (-1, 1))
        path = f"M{_xy(_towards(start, left))} C{_xy(left)} {_xy(right)} {_xy(_towards(end, right))}"
        return DrawnEdge(path, edge.label, start - 0.85j * reach)
    sideways = (end - start) / abs(end - start) * (1j if edge.start < edge.end else -1j)
    middle, bend = (start + end) / 2, sideways * _BEND * ((earlier + 1) // 2) * (-1) ** earlier
    pull = middle + 2 * bend
    path = f"M{_xy(_towards(start, pull))} Q{_xy(pull)} {_xy(_towards(end, pull))}"
    # Off the middle, where the diagonals of a circle all cross.
    return DrawnEdge(path, edge.label, start + (end - start) * (0.5 if bend else 0.36) + bend)


def _towards(centre: complex, target: complex) -> complex:
    return centre + (target - centre) / abs(target - centre) * RADIUS


def _framed(places: list[complex]) -> list[complex]:
    corner = complex(min(at.real for at in places), min(at.imag for at in places))
    return [at - corner + complex(_MARGIN, _MARGIN) for at in places]


def _size(places: list[complex]) -> complex:
    return complex(max(at.real for at in places) + _MARGIN, max(at.imag for at in places) + _MARGIN)


def _xy(at: complex) -> str:
    return f"{at.real:.1f},{at.imag:.1f}"
