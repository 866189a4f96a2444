"""Random edges, on the vertices 0 to n-1, that obey a set of graph rules."""

from collections.abc import Iterable, Set
from itertools import repeat
from random import Random

from duipai.shapes.draw.spreads import uniform

Edge = tuple[int, int]


def edge_range(vertices: int, rules: Set[str]) -> tuple[int, int | None]:
    """The fewest and the most edges. A rule is a graph rule, or one of `distinct`, `loopless`, `ordered`."""
    fewest = vertices - 1 if rules & {"tree", "connected"} else 0
    pairs = vertices * (vertices - 1) // 2
    if rules & {"tree", "forest"}:
        return fewest, vertices - 1
    if "simple" in rules:
        return fewest, pairs
    loops = 0 if _loopless(rules) else vertices
    if "distinct" in rules:
        return fewest, loops + pairs * (1 if rules & {"acyclic", "ordered"} else 2)
    return fewest, None if pairs + loops else 0


def _loopless(rules: Set[str]) -> bool:
    return bool(rules & {"simple", "acyclic", "loopless"})


def random_edges(rng: Random, vertices: int, count: int, rules: Set[str]) -> Iterable[Edge]:
    """With `rooted`, a tree's edges lead away from vertex 0, and the k-th of them to vertex k."""
    spanning = rules & {"tree", "forest", "connected", "reachable"}
    edges = _tree(rng, vertices)[:count] if spanning else []
    if len(edges) < count:
        edges = _filled(rng, vertices, count, edges, rules)
    if "rooted" in rules:
        return edges
    label = range(vertices) if rules & {"ordered", "reachable"} else _shuffled(rng, range(vertices))
    directed = rules & {"ordered", "acyclic", "reachable"} or ("distinct" in rules and "simple" not in rules)
    random = rng.random
    packed = [  # one number for each edge, since so many tuples would keep the garbage collector busy
        label[u] * vertices + label[v] if directed or random() < 0.5 else label[v] * vertices + label[u]
        for u, v in edges
    ]
    return map(divmod, _shuffled(rng, packed), repeat(vertices))


def _shuffled(rng: Random, numbers: Iterable[int]) -> list[int]:
    """More than twice as fast as `rng.shuffle`."""
    shuffled, random = list(numbers), rng.random
    for here in range(1, len(shuffled)):
        there = int(random() * (here + 1))
        shuffled[here], shuffled[there] = shuffled[there], shuffled[here]
    return shuffled


def _tree(rng: Random, vertices: int) -> list[Edge]:
    random, children = rng.random, range(1, vertices)
    match rng.choice(("chain", "star", "binary", "deep", "deep", "random", "random", "random")):
        case "chain":
            return [(child - 1, child) for child in children]
        case "star":
            return [(0, child) for child in children]
        case "binary":
            return [((child - 1) // 2, child) for child in children]
        case "deep":
            return [(max(0, child - 1 - int(random() * 3)), child) for child in children]
    return [(int(random() * child), child) for child in children]


def _filled(rng: Random, vertices: int, count: int, edges: list[Edge], rules: Set[str]) -> list[Edge]:
    forward = bool(rules & {"simple", "acyclic", "ordered"})
    unique, loopless = bool(rules & {"simple", "distinct"}), _loopless(rules)
    if unique and 8 * count > vertices**2:  # so dense that guessing would mostly hit a used pair
        pairs = {(u, v) for u in range(vertices) for v in range(u if forward else 0, vertices)}
        free = sorted(pair for pair in pairs.difference(edges) if not loopless or pair[0] != pair[1])
        return edges + rng.sample(free, count - len(edges))
    while missing := count - len(edges):
        ends = zip(*(uniform(rng, 0, vertices - 1, missing) for _side in "uv"), strict=True)
        edges += [(v, u) if forward and u > v else (u, v) for u, v in ends if not loopless or u != v]
        if unique:
            edges = list(dict.fromkeys(edges))
    return edges
