"""Where every input fails, shrinking goes to the very edge of the learned rules, and must stay legal."""

import re
from itertools import accumulate, batched, islice
from math import gcd
from random import Random

import pytest
from shrinking.planted import letters, numbers

from duipai.shapes.learn.learn import learn_shape
from duipai.shapes.write import format_shape
from duipai.shrinking.shrink import shrink_input


def line(values):
    return " ".join(map(str, values))


def counted(*arrays):
    return "\n".join([str(len(arrays[0])), *map(line, arrays)])


def big_integers(r):
    return "\n".join(line(numbers(r, 2, 0, 10 ** r.randint(0, 40))) for _ in range(r.randint(1, 6)))


def sentence(r):
    return line(letters(r, r.randint(1, 5), "abc") for _ in range(r.randint(1, 20))) + "."


def pair(r):
    return line(numbers(r, 2, 2, 60))


def brackets(r):
    n = r.randint(1, 15)
    return f"{2 * n}\n" + "".join(r.sample("()" * n, 2 * n))


def triple(r):
    return line(numbers(r, 3, 1, 99))


def array(r):
    return counted(numbers(r, r.randint(3, 9), -9, 9))


def two_arrays(r):
    n = r.randint(3, 5)
    return counted(numbers(r, n, 1, 20), numbers(r, n, 1, 20))


def times(r):
    return counted([f"{r.randint(1, 12):02}:{r.randrange(60):02}" for _ in range(r.randint(5, 9))])


def names(r):
    return counted([letters(r, r.randint(2, 6), "abcdef").title() for _ in range(r.randint(2, 9))])


def chords(r):
    n = r.randint(6, 10)
    ends = r.sample(range(1, 2 * n + 1), 2 * n)
    return "\n".join([str(n), *map(line, zip(ends[::2], ends[1::2], strict=True))])


def cards(r):
    n = r.randint(2, 7)
    return f"{n}\n" + line(r.sample([*range(1, n + 1)] * 2, 2 * n))


def roads(r):
    lines = []
    for _ in range(r.randint(2, 5)):
        n, m = r.randint(2, 13), r.randint(0, 11)
        lines += [line((n, m)), *(line(r.sample(range(1, n + 1), 2)) for _ in range(m))]
    return "\n".join([*lines, "0"])


def are_roads(text):
    values = iter(map(int, text.split()))
    for n in iter(values.__next__, 0):
        if not all(
            0 < a <= n >= b > 0 and a != b
            for a, b in batched(islice(values, 2 * next(values)), 2, strict=True)
        ):
            return False
    return next(values, None) is None


def balls(r):
    lines, stock = [], 0
    for _ in range(r.randint(15, 30)):
        amount = r.randint(1, 10) if not stock or r.randrange(3) else -r.randint(1, stock)
        lines.append(f"1 {r.randrange(100)} {amount}" if amount > 0 else f"2 {-amount}")
        stock += amount
    return "\n".join([str(len(lines)), *lines])


def is_in_stock(_count, *rows):
    return min(accumulate(row[-1] if row[0] == 1 else -row[-1] for row in rows)) >= 0


def arcs_past_the_end(r):
    n, m = r.randint(2, 6), r.randint(1, 9)
    return "\n".join(
        [line((n, m)), *(line((u, v + (u == v))) for u, v in (numbers(r, 2, 1, n) for _ in range(m)))]
    )


def as_numbers(rule):
    return lambda text: rule(*(list(map(int, each.split())) for each in text.splitlines()))


LEGAL = {
    "no leading zero": (big_integers, lambda text: not re.search(r"\b0\d", text)),
    "full stop": (sentence, re.compile(r"([abc]+ )*[abc]+\.\n").fullmatch),
    "equal counts": (brackets, lambda text: text.count("(") == text.count(")")),
    "times": (times, re.compile(r"\d\s((0[1-9]|1[012]):[0-5]\d\s)+").fullmatch),
    "capitals": (names, lambda text: not re.search(r"\b[a-z]", text)),
    "coprime": (pair, as_numbers(lambda p: gcd(*p) == 1)),
    "multiple": (pair, as_numbers(lambda p: p[1] % p[0] == 0)),
    "triangle": (triple, as_numbers(lambda sides: 2 * max(sides) < sum(sides))),
    "power of two": (
        lambda r: counted(numbers(r, r.randint(2, 32), 1, 9)),
        as_numbers(lambda n, _a: n[0].bit_count() == 1),
    ),
    "chords": (chords, lambda text: sorted(map(int, ends := text.split()[1:])) == [*range(1, len(ends) + 1)]),
    "each twice": (cards, as_numbers(lambda n, a: sorted(a) == sorted([*range(1, n[0] + 1)] * 2))),
    "lone zero": (roads, are_roads),
    "running total": (balls, as_numbers(is_in_stock)),
    "no loop": (arcs_past_the_end, as_numbers(lambda _sizes, *arcs: all(u != v for u, v in arcs))),
    "zero total": (array, as_numbers(lambda _n, a: sum(a) == 0)),
    "whole mean": (array, as_numbers(lambda n, a: sum(a) % n[0] == 0)),
    "equal totals": (two_arrays, as_numbers(lambda _n, a, b: sum(a) == sum(b))),
    "above": (two_arrays, as_numbers(lambda _n, a, b: all(map(int.__le__, a, b)))),
}


def samples_of(generator, is_legal=bool):
    texts = (generator(Random(seed)) + "\n" for seed in range(100_000))
    return [text.encode() for text, _count in zip(filter(is_legal, texts), range(150), strict=False)]


@pytest.mark.parametrize("name", LEGAL)
def test_every_candidate_is_legal(name):
    generator, is_legal = LEGAL[name]
    samples, tried = samples_of(generator, is_legal), []
    original = max(samples, key=len)

    def first_failing(candidates):
        tried.extend(candidates)
        return 0 if candidates else None

    assert len(shrink_input(original, samples, first_failing).data) < len(original)
    assert [each for each in tried if not is_legal(each.decode())] == []


@pytest.mark.parametrize(
    "generator",
    [
        pair,
        triple,
        array,
        two_arrays,
        lambda r: line([n := r.randint(5, 99), n - 1]),
        lambda r: line([n := r.randint(5, 99), 3 * n]),
        lambda r: letters(r, 2 * r.randint(1, 9), "()"),
        lambda r: line(letters(r, r.randint(1, 5), "abc.") for _ in range(r.randint(1, 20))),
        lambda r: "\n".join(line(numbers(r, 2, 1, 10**9)) for _ in range(r.randint(1, 6))),
    ],
)
def test_chance_and_habit_make_no_rule(generator):
    assert "where" not in format_shape(learn_shape(samples_of(generator)))
