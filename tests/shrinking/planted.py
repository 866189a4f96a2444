"""The frame of the shrink-quality suite: a problem with one planted bug, run in this process."""

import random
from itertools import count

from duipai.shapes.learn.learn import enough_samples
from duipai.shrinking.shrink import shrink_input


class Hang(Exception):
    """Stands for a loop that never ends."""


class Tokens:
    """Reads as a contestant's program does, and notes what a validator would refuse."""

    def __init__(self, data):
        self.left = data.decode().split()[::-1]
        self.legal = True

    def need(self, condition):
        self.legal &= bool(condition)

    def word(self, alphabet=None, length=None):
        word = self.left.pop()
        self.need((alphabet is None or set(word) <= set(alphabet)) and length in (None, len(word)))
        return word

    def num(self, low, high=10**9, kind=int):
        value = kind(self.left.pop())
        self.need(low <= value <= high)
        return value

    def nums(self, length, low, high=10**9):
        return [self.num(low, high) for _ in range(length)]


class Problem:
    """A subclass gives `generate`, `read` (the true constraints), `solve` and `smallest`."""

    verdict = "WA"

    def sample(self, seed):
        lines = self.generate(random.Random(seed))
        return "".join(
            (" ".join(map(str, x)) if isinstance(x, list | tuple) else str(x)) + "\n" for x in lines
        ).encode()

    def legal(self, data):
        tokens = Tokens(data)
        try:
            self.read(tokens)
        except IndexError, ValueError:
            return False
        return tokens.legal and not tokens.left

    def fails(self, data):
        try:
            answer = self.solve(False, *self.read(Tokens(data)))
        except Exception:
            return False
        try:
            verdict = "AC" if self.solve(True, *self.read(Tokens(data))) == answer else "WA"
        except Hang:
            verdict = "TLE"
        except Exception:
            verdict = "RE"
        return verdict == self.verdict

    def shrink(self, first_seed=0, validated=False):
        """The first failing input from this seed on, what it shrinks to, and the number of runs that took."""
        runs = 0

        def first_failing(candidates):
            nonlocal runs
            for position, data in enumerate(candidates):
                runs += 1
                if self.fails(data) and (not validated or self.legal(data)):
                    return position
            return None

        original = next(filter(self.fails, map(self.sample, count(first_seed))))
        samples = enough_samples(map(self.sample, count(first_seed + 10**6)))
        return original, shrink_input(original, samples, first_failing, validated=validated).data, runs

    def flaw(self, data):
        """Why this is not a good enough result, if it is not."""
        smallest = self.smallest.replace("/", "\n").encode() + b"\n"
        if not self.legal(data) or not self.fails(data):
            return "illegal"
        if len(data.split()) > 1.5 * len(smallest.split()) + 4 or len(data) > 2 * len(smallest) + 30:
            return "too large"
        return None


def problems_in(module):
    return [each() for each in vars(module).values() if isinstance(each, type) and hasattr(each, "smallest")]


def numbers(r, length, low, high):
    return [r.randint(low, high) for _ in range(length)]


def letters(r, length, alphabet):
    return "".join(r.choices(alphabet, k=length))


def interval(r, n):
    return sorted(numbers(r, 2, 1, n))


def tree(r, n, base=1, shuffled=True):
    label = r.sample(range(n), n) if shuffled else range(n)
    return [(label[r.randrange(i)] + base, label[i] + base) for i in range(1, n)]


def connected_graph(r, n, m):
    edges = {frozenset(edge): edge for edge in tree(r, n)}
    while len(edges) < m:
        edge = tuple(r.sample(range(1, n + 1), 2))
        edges.setdefault(frozenset(edge), edge)
    return r.sample(list(edges.values()), m)


def distances(edges, source, directed=False):
    """From the source to all it reaches; an edge is (u, v) or (u, v, weight)."""
    arcs = [(*edge, 1)[:3] for edge in edges]
    arcs += [] if directed else [(v, u, w) for u, v, w in arcs]
    distance, changed = {source: 0}, True
    while changed:
        changed = False
        for u, v, w in arcs:
            if u in distance and distance[u] + w < distance.get(v, 10**30):
                distance[v], changed = distance[u] + w, True
    return distance


def read_edges(t, n, m, base=1, weights=None, connected=False):
    edges = [(*t.nums(2, base, n - 1 + base), *([t.num(*weights)] if weights else [])) for _ in range(m)]
    t.need(len({frozenset(edge[:2]) for edge in edges if edge[0] != edge[1]}) == m)
    t.need(not connected or len(distances([edge[:2] for edge in edges], base)) == n)
    return edges


def wrapped(value):
    return (value + 2**31) % 2**32 - 2**31
