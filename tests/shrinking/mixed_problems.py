"""Problems of assorted shapes."""

from itertools import combinations, pairwise, permutations

from shrinking.planted import (
    Problem,
    connected_graph,
    distances,
    interval,
    letters,
    numbers,
    read_edges,
    wrapped,
)


class RectangleSums(Problem):
    """Bug: the corner is not added back."""

    smallest = "2 2 1/1 0/0 0/2 2 2 2"

    def generate(self, r):
        n, m = numbers(r, 2, 5, 9)
        spans = [(interval(r, n), interval(r, m)) for _ in range(8)]
        return [
            (n, m, 8),
            *(numbers(r, m, 0, 50) for _ in range(n)),
            *((x[0], y[0], x[1], y[1]) for x, y in spans),
        ]

    def read(self, t):
        n, m, q = t.nums(3, 1)
        rows = [t.nums(m, 0) for _ in range(n)]
        return rows, [(x := t.num(1, n), y := t.num(1, m), t.num(x, n), t.num(y, m)) for _ in range(q)]

    def solve(self, bug, rows, queries):
        def above(x, y):
            return sum(sum(row[:y]) for row in rows[:x])

        return [
            above(c, d) - above(a - 1, d) - above(c, b - 1) + above(a - 1, b - 1) * (not bug)
            for a, b, c, d in queries
        ]


class Cows(Problem):
    """Place k cows in distinct stalls as far apart as possible. Bug: the search stops one short."""

    smallest = "2 2/0 1"

    def generate(self, r):
        n = r.randint(20, 40)
        return [(n, r.randint(2, n)), *r.sample(range(200), n)]

    def read(self, t):
        n = t.num(2)
        k, stalls = t.num(2, n), t.nums(n, 0)
        t.need(len(set(stalls)) == n)
        return k, sorted(stalls)

    def solve(self, bug, k, stalls):
        def fits(gap):
            placed = stalls[:1]
            for x in stalls:
                placed += [x] * (x - placed[-1] >= gap)
            return len(placed) >= k

        return max(filter(fits, range(1, stalls[-1] - stalls[0] + 1 - bug)), default=0)


class PrefixWords(Problem):
    """How many words start with each query. Bug: a word that was seen before is not counted."""

    smallest = "2/a/a/1/a"

    def generate(self, r):
        n, q = r.randint(20, 40), r.randint(10, 20)
        words = [letters(r, r.randint(1, 6), "abc") for _ in range(n + q)]
        return [n, *words[:n], q, *words[n:]]

    def read(self, t):
        return [[t.word("abc") for _ in range(t.num(1))] for _ in range(2)]

    def solve(self, bug, words, queries):
        return [sum(word.startswith(query) for word in (set(words) if bug else words)) for query in queries]


class Salesman(Problem):
    """The shortest tour in a symmetric matrix. Bug: the nearest town is always next."""

    smallest = "4/0 1 1 2/1 0 1 1/1 1 0 1/2 1 1 0"

    def generate(self, r):
        d = {pair: r.randint(1, 99) for pair in combinations(range(7), 2)}
        return [7, *([d.get((min(i, j), max(i, j)), 0) for j in range(7)] for i in range(7))]

    def read(self, t):
        n = t.num(2)
        d = [t.nums(n, 0) for _ in range(n)]
        t.need(all(d[i][j] == d[j][i] and (d[i][j] == 0) == (i == j) for i in range(n) for j in range(n)))
        return [d]

    def solve(self, bug, d):
        towns, greedy = range(1, len(d)), [0]
        for _ in towns:
            greedy.append(min((x for x in towns if x not in greedy), key=d[greedy[-1]].__getitem__))
        tours = [greedy[1:]] if bug else permutations(towns)
        return min(sum(d[x][y] for x, y in pairwise([0, *tour, 0])) for tour in tours)


class Multiset(Problem):
    """`+ x`, `- x` of a value that is there, and `?` for the size. Bug: all copies are erased."""

    smallest = "4/+ 1/+ 1/- 1/?"

    def generate(self, r):
        held, lines = [], []
        for _ in range(r.randint(40, 60)):
            op = r.choice("++-?") if held else "+"
            if op == "+":
                held.append(r.randint(1, 30))
            lines.append(
                op if op == "?" else (op, held[-1] if op == "+" else held.pop(r.randrange(len(held))))
            )
        return [len(lines), *lines]

    def read(self, t):
        ops = [(op := t.word("+-?", 1), 0 if op == "?" else t.num(1)) for _ in range(t.num(1))]
        t.need(
            all(
                ops[: i + 1].count(("-", x)) <= ops[:i].count(("+", x))
                for i, (op, x) in enumerate(ops)
                if op == "-"
            )
        )
        return [ops]

    def solve(self, bug, ops):
        held, answers = {}, []
        for op, x in ops:
            if op == "?":
                answers.append(sum(held.values()))
            else:
                held[x] = held.get(x, 0) + 1 if op == "+" else 0 if bug else held.get(x, 0) - 1
        return answers


class OddCycles(Problem):
    """Whether each connected graph is bipartite. Bug: only triangles are looked for."""

    smallest = "1/5 5/1 2/2 3/3 4/4 5/1 5"

    def generate(self, r):
        lines = [3]
        for n in numbers(r, 3, 12, 20):
            m = n + r.randint(0, 3)
            lines += [(n, m), *connected_graph(r, n, m)]
        return lines

    def read(self, t):
        return [[read_edges(t, t.num(2), t.num(1), connected=True) for _ in range(t.num(1))]]

    def solve(self, bug, graphs):
        def odd(edges):
            if not bug:
                depth = distances(edges, 1)
                return any(depth[u] == depth[v] for u, v in edges)
            pairs = set(map(frozenset, edges))
            return any(a ^ b in pairs for a, b in combinations(pairs, 2))

        return list(map(odd, graphs))


class BinaryQueries(Problem):
    """The longest run of ones in a range of a string. Bug: a run that reaches the end is lost."""

    smallest = "1/1/1 1"

    def generate(self, r):
        n = r.randint(50, 90)
        return [letters(r, n, "01"), 15, *(interval(r, n) for _ in range(15))]

    def read(self, t):
        s = t.word("01")
        return s, [(a := t.num(1, len(s)), t.num(a, len(s))) for _ in range(t.num(1))]

    def solve(self, bug, s, queries):
        return [max(map(len, s[a - 1 : b].split("0")[: -1 if bug else None]), default=0) for a, b in queries]


class DotProduct(Problem):
    """The least dot product of two arrays in any order. Bug: 32 bits."""

    smallest = "3/30000 30000 30000/30000 30000 30000"

    def generate(self, r):
        n = r.randint(30, 60)
        return [n, numbers(r, n, 1, 30000), numbers(r, n, 1, 30000)]

    def read(self, t):
        n = t.num(1)
        return t.nums(n, 1), t.nums(n, 1)

    def solve(self, bug, a, b):
        total = sum(x * y for x, y in zip(sorted(a), sorted(b)[::-1], strict=True))
        return wrapped(total) if bug else total


class PairWithSum(Problem):
    """How many pairs add up to the target, in tests that end with `0 0`. Bug: a value pairs with itself."""

    smallest = "2 2/1 2/0 0"

    def generate(self, r):
        sizes = numbers(r, r.randint(2, 5), 10, 20)
        return [*(line for n in sizes for line in ((n, r.randint(50, 150)), numbers(r, n, 1, 100))), (0, 0)]

    def read(self, t):
        tests = []
        while (head := t.nums(2, 0)) != [0, 0]:
            t.need(head[0] >= 2 and head[1] >= 1)
            tests.append((head[1], t.nums(head[0], 1)))
        return [tests]

    def solve(self, bug, tests):
        return [sum(x + y == total for i, x in enumerate(a) for y in a[i + 1 - bug :]) for total, a in tests]


class Prerequisites(Problem):
    """When all jobs are done, each after a list of earlier ones. Bug: only the last one listed counts."""

    smallest = "3/2 0/1 0/1 2 1 2"

    def generate(self, r):
        n = r.randint(15, 30)
        lists = [r.sample(range(1, i), r.randint(0, min(4, i - 1))) for i in range(1, n + 1)]
        return [n, *((r.randint(1, 50), len(jobs), *jobs) for jobs in lists)]

    def read(self, t):
        jobs = [(t.num(1), t.nums(t.num(0, i), 1, i)) for i in range(t.num(1))]
        t.need(all(len(set(before)) == len(before) for _, before in jobs))
        return [jobs]

    def solve(self, bug, jobs):
        done = [0]
        for time, before in jobs:
            done.append(time + max((done[j] for j in before[-1 if bug else 0 :]), default=0))
        return max(done)
