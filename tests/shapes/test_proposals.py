"""Each case in which a rule proposes itself, with a plain generator whose inputs obey it."""

from itertools import accumulate
from math import gcd
from random import Random

import pytest
from shrinking.planted import connected_graph, letters, numbers, tree

from duipai.shapes.learn.learn import learn_shapes
from duipai.shapes.learn.spans import Caution
from duipai.shapes.model import all_blocks, conditions_of
from duipai.shapes.write import format_expression

CASES = []


def learns(*laws):
    """The generator takes a Random and a size, and gives lines, or None to try again."""
    return lambda generator: CASES.append(pytest.param(generator, laws, id=laws[0])) or generator


def array(values):
    return [len(values), values]


def table(rows, *sizes):
    return [(*sizes, len(rows)), *rows]


def board(rows):
    return [(len(rows), len(rows[0])), *rows]


def walk(r, n, steps):
    """Operations that `steps` gives, from those so far."""
    rows = []
    while len(rows) < 3 * n:
        rows.append(steps(rows))
    return table(rows)


def held(rows):
    return [x for op, x in rows if op == "add"]


learns("increasing(a)")(lambda r, n: array(sorted(r.sample(range(99), n))))
learns("sorted(a)")(lambda r, n: array(sorted(numbers(r, n, 0, 20))))
learns("descending(a)")(lambda r, n: array(sorted(numbers(r, n, 0, 20))[::-1]))
learns("sorted(s)")(lambda r, n: ["".join(sorted(letters(r, n, "abcde")))])
learns("increasing(l, r)")(
    lambda r, n: table([*zip(*[iter(sorted(r.sample(range(99), 2 * n)))] * 2, strict=True)])
)
learns("sorted(y)")(
    lambda r, n: table([r.choice([("a", 0, t), ("b",)]) for t in sorted(numbers(r, 2 * n, 1, 30))])
)
learns("distinct(p)")(lambda r, n: array(r.sample(range(1, n + 1), n)))
learns("distinct(s)")(lambda r, n: ["".join(r.sample("abcdefghijklmn", n))])
learns("distinct(x, y)")(lambda r, n: table([divmod(cell - 8, 4) for cell in r.sample(range(16), n)]))
learns("distinct(a)")(lambda r, n: board([r.sample(range(20 * row, 20 * row + 20), n) for row in range(3)]))
learns("changing(s)")(
    lambda r, n: None if any(map(str.__eq__, s := letters(r, n, "abcdefgh"), s[1:])) else [s]
)
learns("among(b, a)")(lambda r, n: [(n, 4), a := numbers(r, n, 50, 999), r.choices(a, k=4)])
learns("among(x, a)")(
    lambda r, n: [
        (n, n + 2),
        a := numbers(r, n, 50, 999),
        *(r.choice([("a", x), ("b",)]) for x in r.choices(a, k=n + 2)),
    ]
)
learns("unique(a, b)")(lambda r, n: [n, (cards := r.sample(range(30, 60), 2 * n))[:n], cards[n:]])
learns("unique(x, y)")(lambda r, n: table([*zip(*[iter(r.sample(range(30, 60), 2 * n))] * 2, strict=True)]))
learns("occurs(p, 2)")(lambda r, n: [n, r.sample([*range(1, n + 1)] * 2, 2 * n)])
learns("covers(p, 1, n)")(lambda r, n: [n, r.sample([*range(1, n + 1), *numbers(r, n, 1, n)], 2 * n)])
learns("tree(u, v)")(lambda r, n: [n, *tree(r, n)])
learns("forest(u, v)")(lambda r, n: table(r.sample(tree(r, n), r.randint(2, n - 2)), n))
learns("simple(u, v)", "connected(u, v, n)")(
    lambda r, n: table(connected_graph(r, n, n + r.randint(0, 4)), n)
)
learns("spanned(u, v, 1, n)")(
    lambda r, n: table(
        [*tree(r, n, shuffled=False), *(numbers(r, 2, 1, n) for _ in range(r.randint(2, 4)))], n
    )
)
learns('pattern(s, "??:??")')(lambda r, n: [f"{r.randrange(24):02}:{r.randrange(60):02}"])
learns("integer(s)", 'starts(s, "-123456789")')(lambda r, n: [r.choice((1, -1)) * r.randint(1, 10**30)])
learns('border(s, "#")')(
    lambda r, n: board(["#" * n, *(f"#{letters(r, n - 2, '.#')}#" for _ in "abc"), "#" * n])
)
learns("prime(x)")(lambda r, n: [r.choice((2, 3, 5, 7, 11, 13, 17, 19, 23))])
learns("power(x, 2)")(lambda r, n: [2**n, r.randint(1, 9999)])
learns("n%2 = 0")(lambda r, n: array(numbers(r, 2 * n, 0, 99)))
learns("n%2 = 1")(lambda r, n: array(numbers(r, 51, 0, 99)))
learns("r%l = 0")(lambda r, n: [(n, n * r.randint(1, 9))])
learns("gcd(x, y) = 1")(lambda r, n: [pair] if gcd(*(pair := numbers(r, 2, 2, 60))) == 1 else None)
learns("x+y > z")(lambda r, n: [sides] if 2 * max(sides := numbers(r, 3, 1, 60)) < sum(sides) else None)
learns("a != 0")(lambda r, n: array([r.choice((-1, 1)) * x for x in numbers(r, n, 1, 9)]))
learns("x != y")(lambda r, n: table([r.sample(range(20, 26), 2) for _ in range(n)]))
learns("(x, y) != (z, w)")(
    lambda r, n: table([p for _ in range(n) if (p := numbers(r, 4, 70, 72))[:2] != p[2:]])
)
learns("(x, y) != (0, 0)")(lambda r, n: table([p for _ in range(2 * n) if any(p := numbers(r, 2, -1, 1))]))
learns("p != i")(lambda r, n: array([(at + r.randrange(1, n)) % n + 1 for at in range(n)]))
learns("x != i")(
    lambda r, n: table([((at + r.randrange(1, n)) % n + 1, r.randint(50, 99)) for at in range(n)])
)
learns("b >= a")(lambda r, n: [n, a := numbers(r, n, 20, 60), [r.randint(x, 60) for x in a]])
learns("b <= a")(lambda r, n: [n, a := numbers(r, n, 20, 60), [r.randint(20, x) for x in a]])
learns("sum(a) = 0")(lambda r, n: array(a) if not sum(a := numbers(r, n, -9, 9)) else None)
learns("sum(a) = k")(lambda r, n: [(n, sum(a := numbers(r, n, 20, 60))), a])
learns("sum(a)%n = 0")(lambda r, n: array(a) if not sum(a := numbers(r, n, 20, 60)) % n else None)
learns("k <= sum(a)")(lambda r, n: [n, a := numbers(r, n, 20, 60), r.randint(1, sum(a))])
learns("last(a) = 0", "count(a, 0) = 1")(lambda r, n: array([*numbers(r, n, 1, 99), 0]))
learns('first(s) != "0"')(lambda r, n: [r.choice("123") + letters(r, n, "0123x")])
learns('last(s) = "."', 'count(s, ".") = 1')(lambda r, n: [letters(r, n, "abc") + "."])
learns('count(s, "a") = count(s, "b")')(lambda r, n: ["".join(r.sample("ab" * n, 2 * n))])
learns('count(s, "#") >= 1')(lambda r, n: board([letters(r, n, ".#") for _ in range(6)]))
learns('starts(s, "ABCDEF")')(lambda r, n: [letters(r, n // 2, "abcdef").title()])
learns('apart(s, "+", "+")')(lambda r, n: ["+".join(letters(r, r.randint(1, 2), "12") for _ in range(n))])

learns("sorted(l, r)")(
    lambda r, n: table([*zip(*[iter(sorted(numbers(r, 2 * n, 30, 50)))] * 2, strict=True)])
)
learns("changing(a)")(lambda r, n: array([20 + each % 3 for each in accumulate(numbers(r, n, 1, 2))]))
learns("occurs(x, y, 2)")(
    lambda r, n: table([*zip(*[iter(r.sample([*range(50, 50 + n)] * 2, 2 * n))] * 2, strict=True)])
)
learns("b <= sum(a)")(lambda r, n: [(n, 4), a := numbers(r, n, 20, 60), numbers(r, 4, 1, sum(a))])
learns('last(s) != "+"')(lambda r, n: [letters(r, n, "12+") + r.choice("12")])
learns('count(s, "S") = 1')(
    lambda r, n: board(r.sample([letters(r, n, ".#"), "." * n, "S" + letters(r, n - 1, ".#")], 3))
)
learns('first(s) = "."')(
    lambda r, n: board(["." + letters(r, n - 1, ".#"), *(letters(r, n, ".#") for _ in "ab")])
)
learns('pattern(s, "?-??")')(
    lambda r, n: array([f"{r.randrange(10)}-{r.randrange(99):02}" for _ in range(n)])
)


@learns("reachable(u, v, 1, n)")
def _path(r, n):
    arcs = [(1, k := r.randint(1, n)), (k, n), *(numbers(r, 2, 1, n) for _ in range(r.randint(1, 4)))]
    return (
        table(r.sample(arcs, len(arcs)), n)
        if len({frozenset(a) for a in arcs if a[0] != a[1]}) == len(arcs)
        else None
    )


@learns("acyclic(u, v)")
def _dag(r, n):
    label = r.sample(range(1, n + 1), n)
    return table([[label[end] for end in sorted(r.sample(range(n), 2))] for _ in range(r.randint(9, 20))], n)


@learns("tree(i, v)", "count(v, 0) = 1")
def _managers(r, n):
    boss = {child: parent for parent, child in tree(r, n)}
    return array([boss.get(each, 0) for each in range(1, n + 1)])


@learns("children(x, y)")
def _binary_tree(r, n):
    rows, order = [[0, 0] for _ in range(n)], [0, *r.sample(range(1, n), n - 1)]
    for at, child in enumerate(order[1:], 1):
        row, side = r.choice([(row, side) for row in order[:at] for side in (0, 1) if not rows[row][side]])
        rows[row][side] = child + 1
    return table(rows)


@learns("symmetric(a)", "diagonal(a, 0)", "count(a, 0) = n")
def _distances(r, n):
    d = [numbers(r, n, 1, 99) for _ in range(n)]
    return table([[(i != j) * d[min(i, j)][max(i, j)] for j in range(n)] for i in range(n)])


@learns("count(p, 2) = 1", "first(p) = 0")
def _maze_of_numbers(r, n):
    cells = [0, *r.sample([2, *numbers(r, 3 * n - 2, 0, 1)], 3 * n - 1)]
    return board([cells[row * n : (row + 1) * n] for row in range(3)])


@learns('cell(s, k, x) = "."')
def _start(r, n):
    rows = [letters(r, n, ".#") for _ in range(r.randint(5, 9))]
    x, y = r.randint(1, len(rows)), r.randint(1, n)
    return [*board(rows), (x, y)] if rows[x - 1][y - 1] == "." else None


@learns("x+y > 2", "x+y < n+m")
def _obstacles(r, n):
    m = r.randint(3, 6)
    cells = [(x, y) for x in range(1, n + 1) for y in range(1, m + 1)][1:-1]
    return table(r.choices(cells, k=r.randint(13, 19)), n, m)


@learns('balanced(s, "(", ")")')
def _brackets(r, n):
    text = ""
    for _ in range(n):
        text = text[: (at := r.randint(0, len(text)))] + "()" + text[at:]
    return [text]


@learns('stack(op, "add", "pop")')
def _stack(r, n):
    return walk(
        r,
        n,
        lambda rows: (
            ("pop",)
            if r.randrange(2) and sum(map(len, rows)) > 1.5 * len(rows)
            else ("add", r.randint(1, 99))
        ),
    )


@learns("recalls(y, x)")
def _lookups(r, n):
    return walk(
        r,
        n,
        lambda rows: ("ask", r.choice(held(rows))) if rows and r.randrange(2) else ("add", r.randint(1, 99)),
    )


@learns("removes(y, x)")
def _multiset(r, n):
    bag = []

    def step(_rows):
        if bag and r.randrange(2):
            return "erase", bag.pop(r.randrange(len(bag)))
        bag.append(r.randint(1, 99))
        return "add", bag[-1]

    return walk(r, n, step)


@learns("spends(y, x)")
def _stock(r, n):
    def step(rows):
        stock = 2 * sum(held(rows)) - sum(x for _op, x in rows)
        return ("take", r.randint(1, stock)) if stock and r.randrange(2) else ("add", r.randint(1, 5))

    return walk(r, n, step)


def laws_of(generator):
    r = Random(0)
    drawn = filter(None, (generator(r, r.randint(5, 12)) for _ in range(20_000)))
    texts = (
        "".join(f"{' '.join(map(str, x)) if isinstance(x, list | tuple) else x}\n" for x in lines)
        for lines in drawn
    )
    [shape] = learn_shapes([next(texts).encode() for _ in range(120)], [Caution(loose_sizes=True)])
    return [law for block in all_blocks(shape.body) for law in conditions_of(block)]


@pytest.mark.parametrize(("generator", "laws"), CASES)
def test_a_rule_is_learned(generator, laws):
    learned = list(map(format_expression, laws_of(generator)))
    assert set(laws) <= set(learned), learned
