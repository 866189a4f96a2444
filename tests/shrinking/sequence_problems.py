"""Problems on numbers, arrays and strings."""

from itertools import accumulate, combinations, pairwise
from math import dist, isqrt

from shrinking.planted import Hang, Problem, interval, letters, numbers, wrapped


class PermutationSwaps(Problem):
    """The fewest swaps that sort a permutation. Bug: half the misplaced values."""

    smallest = "4/2 1 4 3"

    def generate(self, r):
        return [60, r.sample(range(1, 61), 60)]

    def read(self, t):
        p = t.nums(n := t.num(1), 1, n)
        t.need(len(set(p)) == n)
        return [p]

    def solve(self, bug, p):
        if bug:
            return max(0, sum(x != i for i, x in enumerate(p, 1)) - 1)
        seen, cycles = set(), 0
        for x in p:
            cycles += x not in seen
            while x not in seen:
                seen.add(x)
                x = p[x - 1]
        return len(p) - cycles


class SortedSearch(Problem):
    """The last position not above x in a sorted array. Bug: the midpoint rounds down, and the loop sticks."""

    smallest, verdict = "2 1/1 2/2", "TLE"

    def generate(self, r):
        n, q = r.randint(50, 100), r.randint(5, 10)
        return [(n, q), sorted(numbers(r, n, 1, 1000)), *numbers(r, q, 1, 1000)]

    def read(self, t):
        n, q = t.nums(2, 1)
        t.need(sorted(a := t.nums(n, 1)) == a)
        return a, t.nums(q, 1)

    def solve(self, bug, a, queries):
        if bug and len(a) > 1 and any(x >= a[-1] for x in queries):
            raise Hang
        return [sum(value <= x for value in a) for x in queries]


class WindowMaximum(Problem):
    """The largest sum of k neighbours. Bug: the last window is missed."""

    smallest = "2 1/0 1"

    def generate(self, r):
        n = r.randint(40, 80)
        return [(n, r.randint(5, 15)), numbers(r, n, -100, 100)]

    def read(self, t):
        n = t.num(1)
        return t.num(1, n), t.nums(n, -(10**9))

    def solve(self, bug, k, a):
        return max([sum(a[:k])] + [sum(a[i : i + k]) for i in range(len(a) - k + 1 - bug)]) + (
            bug and k > len(a)
        )


class BestTriple(Problem):
    """The largest product of three. Bug: two negatives are not considered."""

    smallest = "4/-1 -1 0 1"

    def generate(self, r):
        return [30, numbers(r, 30, -1000, 1000)]

    def read(self, t):
        return [t.nums(t.num(3), -1000, 1000)]

    def solve(self, bug, a):
        a = [0, 0, *sorted(a)] if bug else sorted(a)
        if len(a) < 3:
            return -(10**18)
        return max(a[-1] * a[-2] * a[-3], -(10**18) if bug else a[0] * a[1] * a[-1])


class ClosestValues(Problem):
    """The least gap between distinct values. Bug: the first gap is skipped."""

    smallest = "2/1 2"

    def generate(self, r):
        n = r.randint(20, 50)
        return [n, r.sample(range(1, 10**6), n)]

    def read(self, t):
        a = t.nums(t.num(2), 1)
        t.need(len(set(a)) == len(a))
        return [sorted(a)]

    def solve(self, bug, a):
        return min([y - x for x, y in pairwise(a[bug:])], default=10**9 + bug)


class Knapsack(Problem):
    """Bug: greedy by value per weight."""

    smallest = "2 2/1 2/2 3"

    def generate(self, r):
        n = r.randint(15, 20)
        return [(n, r.randint(100, 200)), *((r.randint(1, 50), r.randint(1, 100)) for _ in range(n))]

    def read(self, t):
        n, capacity = t.nums(2, 1)
        return capacity, [t.nums(2, 1) for _ in range(n)]

    def solve(self, bug, capacity, items):
        best = {0: 0}
        for w, v in sorted(items, key=lambda item: -item[1] / item[0]):
            more = {used + w: value + v for used, value in best.items() if used + w <= capacity}
            best = (more or best) if bug else {u: max(best.get(u, 0), more.get(u, 0)) for u in best | more}
        return max(best.values())


class MatrixPath(Problem):
    """The best path down and right. Bug: cells outside count as 0."""

    smallest = "1 2/-1 0"

    def generate(self, r):
        return [(8, 8), *(numbers(r, 8, -20, 50) for _ in range(8))]

    def read(self, t):
        n, m = t.nums(2, 1)
        return [[t.nums(m, -100, 100) for _ in range(n)]]

    def solve(self, bug, rows):
        outside = 0 if bug else -(10**9)
        best = [0] + [outside] * len(rows[0])
        for row in rows:
            for j, x in enumerate(row):
                best[j] = x + max(best[j], best[j - 1] if j else outside)
        return best[len(rows[0]) - 1]


class Triangle(Problem):
    """The best path down a triangle. Bug: greedy."""

    smallest = "3/0/1 0/0 0 2"

    def generate(self, r):
        n = r.randint(8, 14)
        return [n, *(numbers(r, i, 0, 99) for i in range(1, n + 1))]

    def read(self, t):
        return [[t.nums(i + 1, 0, 99) for i in range(t.num(1))]]

    def solve(self, bug, rows):
        if bug:
            j = total = 0
            for row in rows:
                j += row[j + 1 : j + 2] > row[j : j + 1]
                total += row[j]
            return total
        best = rows[-1]
        for row in rows[-2::-1]:
            best = [x + max(best[j : j + 2]) for j, x in enumerate(row)]
        return best[0]


class Occurrences(Problem):
    """How often a pattern occurs in a text; no lengths are given. Bug: overlaps are missed."""

    smallest = "aaa/aa"

    def generate(self, r):
        return [letters(r, r.randint(80, 150), "ab"), letters(r, r.randint(3, 6), "ab")]

    def read(self, t):
        text, pattern = t.word("ab"), t.word("ab")
        t.need(len(pattern) <= len(text))
        return text, pattern

    def solve(self, bug, text, pattern):
        return text.count(pattern) if bug else sum(text.startswith(pattern, i) for i in range(len(text)))


class CommonSubsequence(Problem):
    """Bug: letters are matched greedily."""

    smallest = "3 3/abb/bba"

    def generate(self, r):
        return [(40, 40), letters(r, 40, "abcd"), letters(r, 40, "abcd")]

    def read(self, t):
        n, m = t.nums(2, 1)
        return t.word("abcd", n), t.word("abcd", m)

    def solve(self, bug, s, other):
        if bug:
            at = found = 0
            for letter in s:
                if letter in other[at:]:
                    at, found = other.index(letter, at) + 1, found + 1
            return found
        best = [0] * (len(other) + 1)
        for letter in s:
            best = [
                0,
                *accumulate((max(best[j + 1], best[j] + (letter == c)) for j, c in enumerate(other)), max),
            ]
        return best[-1]


class BracketScore(Problem):
    """() is 1, AB is A+B, (A) is 2A. Bug: depth d is worth d+1 and not 2^d."""

    smallest = "6/((()))"

    def generate(self, r):
        s = ""
        for _ in range(r.randint(30, 60)):
            at = r.randint(0, len(s))
            s = s[:at] + "()" + s[at:]
        return [len(s), s]

    def read(self, t):
        s = t.word("()", t.num(2))
        depths = list(accumulate(1 if c == "(" else -1 for c in s))
        t.need(min(depths) == depths[-1] == 0)
        return s, depths

    def solve(self, bug, s, depths):
        return sum(d + 1 if bug else 2**d for i, d in enumerate(depths) if s[i - 1 : i + 1] == "()")


class Primality(Problem):
    """Bug: the square root itself is not tried."""

    smallest = "4"

    def generate(self, r):
        return [r.randint(2, 100000)]

    def read(self, t):
        return [t.num(2)]

    def solve(self, bug, n):
        return all(n % d for d in range(2, isqrt(n - bug) + 1))


class BigAddition(Problem):
    """Bug: the last carry is lost."""

    smallest = "1/9"

    def generate(self, r):
        return [r.randint(10**49, 10 ** r.randint(50, 52)) for _ in range(2)]

    def read(self, t):
        words = t.word("0123456789"), t.word("0123456789")
        t.need(all(word[0] != "0" for word in words))
        return words

    def solve(self, bug, a, b):
        return (int(a) + int(b)) % 10 ** (max(len(a), len(b)) + (not bug))


class ManyTests(Problem):
    """The most frequent value's count in each test. Bug: the counts of the value n are not cleared."""

    smallest = "2/1/1/1/1"

    def generate(self, r):
        sizes = numbers(r, 10, 8, 20)
        return [10, *(line for n in sizes for line in (n, numbers(r, n, 1, n)))]

    def read(self, t):
        return [[t.nums(n := t.num(1), 1, n) for _ in range(t.num(1))]]

    def solve(self, bug, tests):
        stale, answers = [], []
        for a in tests:
            answers.append(max(map((a + stale).count, a)))
            stale = [x for x in a + stale if bug and x >= len(a)]
        return answers


class UntilTheEnd(Problem):
    """The product of each pair, until the file ends. Bug: 32 bits."""

    smallest = "46341 46341"

    def generate(self, r):
        return [numbers(r, 2, 1, 50000) for _ in range(r.randint(30, 60))]

    def read(self, t):
        return [[t.nums(2, 1) for _ in range(max(1, len(t.left) // 2))]]

    def solve(self, bug, pairs):
        return [wrapped(a * b) if bug else a * b for a, b in pairs]


class RealPoints(Problem):
    """The closest pair. Bug: only neighbours by x are compared."""

    smallest = "3/0.00 0.00/1.00 5.00/2.00 0.00"

    def generate(self, r):
        return [25, *([f"{r.uniform(0, 100):.2f}" for _ in "xy"] for _ in range(25))]

    def read(self, t):
        return [sorted((t.num(0, 100, float), t.num(0, 100, float)) for _ in range(t.num(2)))]

    def solve(self, bug, points):
        return round(min(dist(*pair) for pair in (pairwise(points) if bug else combinations(points, 2))), 4)


class StackMinimum(Problem):
    """PUSH x, POP and MIN, never on an empty stack. Bug: an equal minimum is not pushed again."""

    smallest = "5/PUSH 2/PUSH 1/PUSH 1/POP/MIN"

    def generate(self, r):
        lines, depth = [], 0
        for _ in range(60):
            op = r.choice(["PUSH", "PUSH", "POP", "MIN"]) if depth else "PUSH"
            depth += (op == "PUSH") - (op == "POP")
            lines.append((op, r.randint(1, 20)) if op == "PUSH" else op)
        return [60, *lines]

    def read(self, t):
        ops, depth = [], 0
        for _ in range(t.num(1)):
            op = t.word()
            t.need(op == "PUSH" or depth > 0)
            depth += (op == "PUSH") - (op == "POP")
            ops.append((op, t.num(1) if op == "PUSH" else 0))
        return [ops]

    def solve(self, bug, ops):
        stack, least, answers = [], [10**9], []
        for op, x in ops:
            if op == "PUSH":
                stack.append(x)
                least += [x] * (x + bug <= least[-1])
            elif op == "MIN":
                answers.append(least[-1])
            elif stack.pop() == least[-1]:
                least.pop()
        return answers


class LetterOperations(Problem):
    """`U p x` sets a value and `Q l r` asks for a maximum. Bug: an update never lowers a value."""

    smallest = "1 2/2/U 1 1/Q 1 1"

    def generate(self, r):
        ops = [
            ("Q", *interval(r, 40)) if r.random() < 0.5 else ("U", r.randint(1, 40), r.randint(1, 999))
            for _ in range(40)
        ]
        return [(40, 40), numbers(r, 40, 1, 999), *ops]

    def read(self, t):
        n, q = t.nums(2, 1)
        a = t.nums(n, 1)
        return a, [
            (op := t.word("QU", 1), p := t.num(1, n), t.num(p, n) if op == "Q" else t.num(1))
            for _ in range(q)
        ]

    def solve(self, bug, a, ops):
        answers = []
        for op, p, x in ops:
            if op == "U":
                a[p - 1] = max(x, a[p - 1] * bug)
            else:
                answers.append(max(a[p - 1 : x]))
        return answers


class KthInRange(Problem):
    """The k-th smallest of a range. Bug: equal values count once, and the index runs out."""

    smallest, verdict = "2 1/1 1/1 2 2", "RE"

    def generate(self, r):
        ranges = [interval(r, 50) for _ in range(20)]
        return [(50, 20), numbers(r, 50, 1, 500), *((a, b, r.randint(1, b - a + 1)) for a, b in ranges)]

    def read(self, t):
        n, q = t.nums(2, 1)
        values = t.nums(n, 1)
        return values, [(a := t.num(1, n), b := t.num(a, n), t.num(1, b - a + 1)) for _ in range(q)]

    def solve(self, bug, values, queries):
        return [sorted((set if bug else list)(values[a - 1 : b]))[k - 1] for a, b, k in queries]


class GroupChoice(Problem):
    """The largest even sum of one value from each row. Bug: only the top two are tried."""

    smallest = "1/3 2 3 5"

    def generate(self, r):
        return [6, *([k, *numbers(r, k, 1, 100)] for k in numbers(r, 6, 3, 12))]

    def read(self, t):
        return [[t.nums(t.num(1), 1) for _ in range(t.num(1))]]

    def solve(self, bug, groups):
        sums = {0}
        for group in groups:
            sums = {total + x for total in sums for x in sorted(group)[-2 if bug else 0 :]}
        return max((total for total in sums if total % 2 == 0), default=0)
