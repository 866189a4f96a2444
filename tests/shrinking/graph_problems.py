"""Problems on trees, graphs and grids."""

from shrinking.planted import Problem, connected_graph, distances, letters, numbers, read_edges, tree


class WeightedDiameter(Problem):
    """Bug: the far end is chosen by the number of edges."""

    smallest = "4/1 2 1/1 3 2/1 4 2"

    def generate(self, r):
        return [40, *((*edge, r.randint(1, 100)) for edge in tree(r, 40, shuffled=False))]

    def read(self, t):
        n = t.num(2)
        return [read_edges(t, n, n - 1, weights=(1, 10**4), connected=True)]

    def solve(self, bug, edges):
        first = distances([edge[:2] for edge in edges] if bug else edges, 1)
        return max(distances(edges, max(sorted(first), key=first.get)).values())


class PathMaximum(Problem):
    """The largest vertex weight on each path. Bug: the top of the path is left out."""

    smallest = "2 1/2 1/1 2/1 2"

    def generate(self, r):
        n, q = r.randint(20, 30), r.randint(8, 12)
        return [(n, q), numbers(r, n, 1, 1000), *tree(r, n), *(numbers(r, 2, 1, n) for _ in range(q))]

    def read(self, t):
        n, q = t.nums(2, 1)
        return t.nums(n, 1), read_edges(t, n, n - 1, connected=True), [t.nums(2, 1, n) for _ in range(q)]

    def solve(self, bug, weights, edges, queries):
        depth, answers = distances(edges, 1), []
        for u, v in queries:
            near, far = distances(edges, u), distances(edges, v)
            path = sorted((x for x in near if near[x] + far[x] == near[v]), key=depth.get)
            answers.append(max(weights[x - 1] for x in path[bug and u != v :]))
        return answers


class Managers(Problem):
    """Each one's manager, or 0 for the head; print the depth. Bug: managers are assumed to come first."""

    smallest = "2/2 0"

    def generate(self, r):
        n = r.randint(30, 60)
        parent = {child: above for above, child in tree(r, n)}
        return [n, [parent.get(i, 0) for i in range(1, n + 1)]]

    def read(self, t):
        p = t.nums(n := t.num(1), 0, n)
        t.need(p.count(0) == 1 and len(distances(list(enumerate(p, 1)), 0)) == n + 1)
        return [p]

    def solve(self, bug, p):
        depth = {}
        for _ in range(1 if bug else len(p)):
            for i, above in enumerate(p, 1):
                depth[i] = depth.get(above, 0) + 1
        return max(depth.values())


class ZeroBasedLeaves(Problem):
    """The leaves of a tree rooted at 0. Bug: a root with one child counts too."""

    smallest = "2/0 1"

    def generate(self, r):
        n = r.randint(30, 50)
        return [n, *tree(r, n, base=0)]

    def read(self, t):
        n = t.num(2)
        return n, read_edges(t, n, n - 1, base=0, connected=True)

    def solve(self, bug, n, edges):
        ends = [x for edge in edges for x in edge]
        return sum(ends.count(x) == 1 for x in range(not bug, n))


class LongestPath(Problem):
    """In a DAG with u < v. Bug: edges are relaxed in input order."""

    smallest = "3 2/2 3/1 2"

    def generate(self, r):
        n = r.randint(20, 30)
        edges = sorted({tuple(sorted(r.sample(range(1, n + 1), 2))) for _ in range(2 * n)})
        return [(n, len(edges)), *r.sample(edges, len(edges))]

    def read(self, t):
        edges = read_edges(t, t.num(2), t.num(1))
        t.need(all(u < v for u, v in edges))
        return [edges]

    def solve(self, bug, edges):
        length = {}
        for u, v in edges if bug else sorted(edges):
            length[v] = max(length.get(v, 0), length.get(u, 0) + 1)
        return max(length.values())


class ShortestPath(Problem):
    """From s to t in a connected graph. Bug: a vertex is closed when it is first seen."""

    smallest = "3 3 1 2/1 2 3/1 3 1/2 3 1"

    def generate(self, r):
        n = r.randint(15, 25)
        return [
            (n, 2 * n + (more := r.randint(0, 9)), *r.sample(range(1, n + 1), 2)),
            *((*edge, r.randint(1, 100)) for edge in connected_graph(r, n, 2 * n + more)),
        ]

    def read(self, t):
        n, m = t.num(2), t.num(1)
        source, target = t.nums(2, 1, n)
        t.need(source != target)
        return source, target, read_edges(t, n, m, weights=(1, 10**4), connected=True)

    def solve(self, bug, source, target, edges):
        if not bug:
            return distances(edges, source)[target]
        seen, done = {source: 0}, set()
        while target not in seen:
            done.add(x := min(seen.keys() - done, key=seen.get))
            seen = {u + v - x: seen[x] + w for u, v, w in edges if x in (u, v)} | seen
        return seen[target]


class Maze(Problem):
    """The distance from S to T. Bug: it never steps up."""

    smallest = "2 1/T/S"

    def generate(self, r):
        cells = list(letters(r, 100, "...#"))
        start, end = r.sample(range(100), 2)
        cells[start], cells[end] = "S", "T"
        return [(10, 10), *("".join(cells[i : i + 10]) for i in range(0, 100, 10))]

    def read(self, t):
        n, m = t.nums(2, 1)
        cells = "".join(t.word(".#ST", m) for _ in range(n))
        t.need(cells.count("S") == cells.count("T") == 1)
        return m, cells

    def solve(self, bug, m, cells):
        free = {i for i, c in enumerate(cells) if c != "#"}
        steps = [(i, i + d) for i in free for d in (m, -m)[: 2 - bug]]
        steps += [(i, j) for i in free for j in (i - 1, i + 1) if i // m == j // m]
        return distances([s for s in steps if s[1] in free], cells.index("S"), True).get(cells.index("T"), -1)


class UnionSizes(Problem):
    """`1 u v` joins and `2 u` asks for a size. Bug: joining a set to itself doubles it."""

    smallest = "1 2/1 1 1/2 1"

    def generate(self, r):
        return [
            (30, 50),
            *((1, *numbers(r, 2, 1, 30)) if r.random() < 0.6 else (2, r.randint(1, 30)) for _ in range(50)),
        ]

    def read(self, t):
        n, q = t.nums(2, 1)
        return n, [t.nums(3 - t.num(1, 2), 1, n) for _ in range(q)]

    def solve(self, bug, n, ops):
        group, answers = {x: [x] for x in range(1, n + 1)}, []
        for u, *other in ops:
            if not other:
                answers.append(len(group[u]))
            elif bug or u not in group[other[0]]:
                joined = group[u] + group[other[0]]
                group |= dict.fromkeys(joined, joined)
        return answers


class Chores(Problem):
    """Each row is its number, a time, and earlier chores up to a 0. Bug: it waits only for the last."""

    smallest = "3/1 2 0/2 1 0/3 1 1 2 0"

    def generate(self, r):
        n = r.randint(15, 30)
        earlier = [r.sample(range(1, i), r.randint(0, min(3, i - 1))) for i in range(1, n + 1)]
        return [n, *((i, r.randint(1, 100), *each, 0) for i, each in enumerate(earlier, 1))]

    def read(self, t):
        chores = []
        for i in range(1, t.num(1) + 1):
            t.num(i, i)
            chores.append((t.num(1, 100), list(iter(lambda i=i: t.num(0, i - 1), 0))))
        return [chores]

    def solve(self, bug, chores):
        done = [0]
        for time, earlier in chores:
            done.append(time + max((done[each] for each in (earlier[-1:] if bug else earlier)), default=0))
        return max(done)


class Descendants(Problem):
    """Row i lists whom i comes before, up to a 0. Bug: a second mention of somebody is not counted."""

    smallest = "3/3 0/3 0/0"

    def generate(self, r):
        n = r.randint(15, 30)
        return [
            n,
            *((*r.sample(range(i + 1, n + 1), r.randint(0, min(3, n - i))), 0) for i in range(1, n + 1)),
        ]

    def read(self, t):
        n = t.num(1)
        lists = [list(iter(lambda: t.num(0, n), 0)) for _ in range(n)]
        t.need(all(len(set(each)) == len(each) and i not in each for i, each in enumerate(lists, 1)))
        return [lists]

    def solve(self, bug, lists):
        named = [each for row in lists for each in row]
        return len(set(named) if bug else named)


class Messages(Problem):
    """Everybody tells one other person. Bug: only a cycle that the first person leads to is found."""

    smallest = "5/2 3 1 5 4"

    def generate(self, r):
        n = r.randint(30, 60)
        return [n, [(i + r.randrange(n - 1)) % n + 1 for i in range(1, n + 1)]]

    def read(self, t):
        n = t.num(2)
        told = t.nums(n, 1, n)
        t.need(all(each != i for i, each in enumerate(told, 1)))
        return [told]

    def solve(self, bug, told):
        def cycle_from(person):
            trail = []
            while person not in trail:
                trail.append(person)
                person = told[person - 1]
            return len(trail) - trail.index(person)

        return min(map(cycle_from, [1] if bug else range(1, len(told) + 1)))
