"""Problems whose constraints are easy to miss."""

import re
from itertools import accumulate, combinations, pairwise
from math import gcd

from shrinking.planted import (
    Hang,
    Problem,
    connected_graph,
    distances,
    interval,
    letters,
    numbers,
    read_edges,
    tree,
    wrapped,
)


class EqualSizes(Problem):
    """Distances in a tree with n = q. Bug: the path is assumed to pass the root."""

    smallest = "2 1/1 2/2 2"

    def generate(self, r):
        return [(20, 20), *tree(r, 20), *(numbers(r, 2, 1, 20) for _ in range(20))]

    def read(self, t):
        n, q = t.num(2), t.num(1)
        return read_edges(t, n, n - 1, connected=True), [t.nums(2, 1, n) for _ in range(q)]

    def solve(self, bug, edges, queries):
        depth = distances(edges, 1)
        return [depth[u] + depth[v] if bug else distances(edges, u)[v] for u, v in queries]


class RoadsAndQueries(Problem):
    """Distances in a graph with n = m = q and weights up to n. Bug: roads are one-way."""

    smallest = "2 1 1/1 2 1/2 1"

    def generate(self, r):
        edges = [(*edge, r.randint(1, 15)) for edge in connected_graph(r, 15, 15)]
        return [(15, 15, 15), *edges, *(numbers(r, 2, 1, 15) for _ in range(15))]

    def read(self, t):
        n, m, q = t.num(2), t.num(1), t.num(1)
        return read_edges(t, n, m, weights=(1, 100), connected=True), [t.nums(2, 1, n) for _ in range(q)]

    def solve(self, bug, edges, queries):
        return [distances(edges, u, bug).get(v) for u, v in queries]


class FreeStart(Problem):
    """The area around a free cell. Bug: the last column is never entered."""

    smallest = "1 2/../1 1"

    def generate(self, r):
        n, m = numbers(r, 2, 8, 14)
        rows = [letters(r, m, "..#") for _ in range(n)]
        return [
            (n, m),
            *rows,
            r.choice([(x + 1, y + 1) for x in range(n) for y in range(m) if rows[x][y] == "."]),
        ]

    def read(self, t):
        n, m = t.nums(2, 1)
        rows = [t.word(".#", m) for _ in range(n)]
        x, y = t.num(1, n) - 1, t.num(1, m) - 1
        t.need(rows[x][y] == ".")
        return rows, complex(x, y)

    def solve(self, bug, rows, start):
        free = {
            complex(x, y)
            for x, row in enumerate(rows)
            for y, c in enumerate(row[: len(row) - bug])
            if c == "."
        }
        steps = [(a, a + d) for a in free | {start} for d in (1, -1, 1j, -1j) if a + d in free]
        return len(distances(steps, start, True))


class Expression(Problem):
    """Sums and products of numbers. Bug: strictly left to right."""

    smallest = "1+1*2"

    def generate(self, r):
        return ["".join(str(r.randint(1, 99)) + r.choice("+*") for _ in range(r.randint(20, 40)))[:-1]]

    def read(self, t):
        text = t.word()
        t.need(re.fullmatch(r"[1-9]\d*([+*][1-9]\d*)*", text))
        return [text]

    def solve(self, bug, text):
        total, term = 0, 0
        for sign, number in re.findall(r"([+*])(\d*)", "+" + text):
            value = int(number or 0)
            total, term = (
                (total, term * value) if sign == "*" else (0, term + value) if bug else (total + term, value)
            )
        return total + term


class BinaryTreeDepth(Problem):
    """Each row gives two children, 0 for none. Bug: a lone right child is missed."""

    smallest = "2/0 2/0 0"

    def generate(self, r):
        n = r.randint(30, 50)
        rows, vacancies = [[0, 0] for _ in range(n)], [(0, 0), (0, 1)]
        for child in r.sample(range(1, n), n - 1):
            parent, side = vacancies.pop(r.randrange(len(vacancies)))
            rows[parent][side] = child + 1
            vacancies += [(child, 0), (child, 1)]
        return [n, *rows]

    def read(self, t):
        rows = [t.nums(2, 0, n) for n in [t.num(1)] for _ in range(n)]
        arcs = [(i, child) for i, row in enumerate(rows, 1) for child in row if child]
        t.need(len(arcs) + 1 == len(distances(arcs, 1, True)) == len(rows))
        return [rows]

    def solve(self, bug, rows):
        arcs = [(i, child) for i, row in enumerate(rows, 1) for child in row if child and (row[0] or not bug)]
        return max(distances(arcs, 1, True).values())


class Piles(Problem):
    """The pile that holds the x-th thing. Bug: off by one at the end of a pile."""

    smallest = "1/1/1/1"

    def generate(self, r):
        piles = numbers(r, r.randint(30, 60), 1, 50)
        return [len(piles), piles, 10, numbers(r, 10, 1, sum(piles))]

    def read(self, t):
        piles = t.nums(t.num(1), 1)
        return piles, t.nums(t.num(1), 1, sum(piles))

    def solve(self, bug, piles, queries):
        return [sum(total < x + bug for total in accumulate(piles)) for x in queries]


class Boats(Problem):
    """Two to a boat, and nobody outweighs one. Bug: neighbours by weight are paired."""

    smallest = "4 3/1 1 2 2"

    def generate(self, r):
        n, limit = r.randint(30, 60), r.randint(80, 200)
        return [(n, limit), numbers(r, n, 5, 80)]

    def read(self, t):
        n, limit = t.nums(2, 1)
        return limit, sorted(t.nums(n, 1, limit))

    def solve(self, bug, limit, weights):
        boats = 0
        while weights:
            first, boats = weights.pop(0 if bug else -1), boats + 1
            if weights and first + weights[0] <= limit:
                weights.pop(0)
        return boats


class ParentsWithLengths(Problem):
    """A parent before its child and a length on each line. Bug: the depth overflows."""

    smallest = "4/1 1000000000/2 1000000000/3 1000000000"

    def generate(self, r):
        return [60, *((r.randint(1, i), r.randint(1, 10**9)) for i in range(1, 60))]

    def read(self, t):
        return [[(t.num(1, i), t.num(1)) for i in range(1, t.num(2))]]

    def solve(self, bug, rows):
        depth = [0, 0]
        for parent, length in rows:
            depth.append(depth[parent] + length)
        return max(map(wrapped, depth) if bug else depth)


class Median(Problem):
    """The median of an odd number of values. Bug: equal values count once."""

    smallest = "3/1 1 2"

    def generate(self, r):
        n = 2 * r.randint(15, 40) + 1
        return [n, numbers(r, n, 1, 100)]

    def read(self, t):
        n = t.num(1)
        t.need(n % 2)
        return [t.nums(n, 1)]

    def solve(self, bug, a):
        a = sorted(set(a) if bug else a)
        return a[len(a) // 2]


class RangePerLine(Problem):
    """T ranges, each asking for its multiples of k. Bug: the left end is left out."""

    smallest = "1/1 1 1"

    def generate(self, r):
        return [20, *((*interval(r, 10**5), r.randint(1, 100)) for _ in range(20))]

    def read(self, t):
        return [[(low := t.num(1), t.num(low), t.num(1)) for _ in range(t.num(1))]]

    def solve(self, bug, tests):
        return [high // k - (low - 1 + bug) // k for low, high, k in tests]


class Stations(Problem):
    """The widest gap between increasing positions inside a road. Bug: the last stretch is forgotten."""

    smallest = "1 3/1"

    def generate(self, r):
        n, length = r.randint(10, 30), r.randint(10**8, 10**9)
        return [(n, length), sorted(r.sample(range(1, length), n))]

    def read(self, t):
        n, length = t.num(1), t.num(2)
        a = t.nums(n, 1, length - 1)
        t.need(all(x < y for x, y in pairwise(a)))
        return a, length

    def solve(self, bug, a, length):
        return max(y - x for x, y in pairwise([0, *a] + [length] * (not bug)))


class Teleports(Problem):
    """Where k jumps lead, in several tests. Bug: a cycle that misses the start hangs."""

    smallest, verdict = "1/2 1/2 2", "TLE"

    def generate(self, r):
        sizes = numbers(r, r.randint(2, 4), 20, 40)
        return [
            len(sizes),
            *(line for n in sizes for line in ((n, r.randint(1, 10**6)), numbers(r, n, 1, n))),
        ]

    def read(self, t):
        return [[(t.num(1), t.nums(n, 1, n)) for _ in range(t.num(1)) for n in [t.num(2)]]]

    def solve(self, bug, tests):
        for _jumps, to in tests:
            if bug and 1 not in distances(list(enumerate(to, 1)), to[0], True):
                raise Hang
        return 0


class SameWidthOperations(Problem):
    """`0 l r` flips and `1 l r` counts, from position 0. Bug: a flip sets."""

    smallest = "1 3/0 0 0/0 0 0/1 0 0"

    def generate(self, r):
        n = r.randint(30, 60)
        return [(n, 30), *((r.randint(0, 1), *(x - 1 for x in interval(r, n))) for _ in range(30))]

    def read(self, t):
        n, q = t.nums(2, 1)
        return n, [(t.num(0, 1), low := t.num(0, n - 1), t.num(low, n - 1)) for _ in range(q)]

    def solve(self, bug, n, ops):
        lit, answers = set(), []
        for op, low, high in ops:
            span = set(range(low, high + 1))
            answers += [len(lit & span)] * op
            lit = lit if op else lit | span if bug else lit ^ span
        return answers


class Triangles(Problem):
    """The largest perimeter, or -1. Bug: a flat triangle counts."""

    smallest = "3/1 1 2"

    def generate(self, r):
        return [12, [r.randint(1, 2 ** r.randint(1, 14)) for _ in range(12)]]

    def read(self, t):
        return [sorted(t.nums(t.num(3), 1))]

    def solve(self, bug, a):
        return max((x + y + z for x, y, z in combinations(a, 3) if x + y + bug > z), default=-1)


class Scores(Problem):
    """Rank distinct names by score, then name. Bug: ties keep their order."""

    smallest = "2/b 0/a 0"

    def generate(self, r):
        names = list(
            dict.fromkeys(letters(r, r.randint(3, 8), "abcdefghijklmnopqrstuvwxyz") for _ in range(25))
        )
        return [len(names), *((name, r.randint(0, 100)) for name in names)]

    def read(self, t):
        rows = [(t.word(), t.num(0, 100)) for _ in range(t.num(1))]
        t.need(len(dict(rows)) == len(rows))
        return [rows]

    def solve(self, bug, rows):
        return sorted(rows, key=lambda row: (-row[1], "" if bug else row[0]))


class TwoPermutations(Problem):
    """The pairs that two rankings order alike. Bug: positions and values are confused."""

    smallest = "3/2 1 3/2 3 1"

    def generate(self, r):
        n = r.randint(15, 30)
        return [n, r.sample(range(1, n + 1), n), r.sample(range(1, n + 1), n)]

    def read(self, t):
        n = t.num(1)
        a, b = t.nums(n, 1, n), t.nums(n, 1, n)
        t.need(len(set(a)) == len(set(b)) == n)
        return a, b

    def solve(self, bug, a, b):
        order = [b[x - 1] for x in a] if bug else [b.index(x) for x in a]
        return sum(x < y for x, y in combinations(order, 2))


class Fractions(Problem):
    """Reduce a/b, where b is not 0. Bug: the sign stays below."""

    smallest = "1 -1"

    def generate(self, r):
        return [(r.randint(-(10**6), 10**6), r.choice((-1, 1)) * r.randint(1, 10**6))]

    def read(self, t):
        a, b = t.nums(2, -(10**9))
        t.need(b)
        return a, b

    def solve(self, bug, a, b):
        divisor = (gcd(a, b) or 1) * (-1 if b < 0 and not bug else 1)
        return a // divisor, b // divisor


class BlockedCells(Problem):
    """Paths across a board with k distinct blocked cells. Bug: a block in the first row does not cut it."""

    smallest = "1 3 1/1 2"

    def generate(self, r):
        n, m, k = r.randint(8, 12), r.randint(8, 12), r.randint(5, 15)
        return [(n, m, k), *((cell // m + 1, cell % m + 1) for cell in r.sample(range(1, n * m - 1), k))]

    def read(self, t):
        n, m, k = t.num(1), t.num(1), t.num(0)
        cells = {(t.num(1, n), t.num(1, m)) for _ in range(k)}
        t.need(len(cells) == k and not cells & {(1, 1), (n, m)})
        return n, m, cells

    def solve(self, bug, n, m, blocked):
        ways = [0, 1] + [0] * m
        for x in range(1, n + 1):
            for y in range(1, m + 1):
                ways[y] = 0 if (x, y) in blocked else 1 if bug and x == 1 else ways[y] + ways[y - 1]
        return ways[m]
