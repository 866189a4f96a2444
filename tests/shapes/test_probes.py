from collections import Counter
from decimal import Decimal
from itertools import islice, permutations, product

import pytest
from shapes.catalogue import SHAPES, TIGHT_SHAPES

from duipai.shapes.extents import capped, greatest_extent, largest_size, limits_of, merged, ranges_in
from duipai.shapes.probes import PATTERNS, edge_input, large_input, tiny_inputs
from duipai.shapes.read import violation_of
from duipai.shapes.syntax import parse_shape

EVERY_SHAPE = SHAPES | TIGHT_SHAPES


def numbers(data):
    return list(map(int, data.split()))


def large(text, name, size=None):
    return large_input(parse_shape(text), [each.name for each in PATTERNS].index(name), size)


@pytest.mark.parametrize("name", EVERY_SHAPE)
def test_every_probe_has_the_shape(name):
    shape = parse_shape(EVERY_SHAPE[name])
    inputs = [
        *islice(tiny_inputs(shape), 8),
        *(edge_input(shape, seed, 6, [7, 10**9 + 7]) for seed in range(8)),
    ]
    inputs += [large_input(shape, index, 7) for index in range(len(PATTERNS) + 1)]
    assert [violation_of(shape, data) for data in inputs] == [None] * len(inputs)


def test_a_plain_number_counts_up():
    assert list(map(int, islice(tiny_inputs(parse_shape("n: 1..1e18")), 50))) == list(range(1, 51))
    assert list(map(int, tiny_inputs(parse_shape("n: -1..3")))) == [0, 1, -1, 2, 3]


def test_a_small_shape_is_run_through_once():
    inputs = list(map(numbers, tiny_inputs(parse_shape("n: 1..3\na[n]: 0..2"))))
    assert inputs[0] == [1, 0]
    assert sorted(inputs) == [[n, *a] for n in (1, 2, 3) for a in product(range(3), repeat=n)]


def test_every_small_permutation_comes_up():
    inputs = map(numbers, tiny_inputs(parse_shape("n: 1..4\np[n]: 1..n\nwhere distinct(p)")))
    assert sorted(inputs) == [[n, *p] for n in range(1, 5) for p in permutations(range(1, n + 1))]


def test_edges_hold_bounds_constants_and_sums():
    shape = parse_shape("n: 3..9, k: 1e8..1e9\nc[n]: 1e6..9e7")
    seen = [numbers(edge_input(shape, seed, 9, [12_345_678])) for seed in range(400)]
    assert {10**8, 10**8 + 1, 10**9 - 1, 10**9} <= {k for _n, k, *_c in seen}
    assert {12_345_677, 12_345_678, 12_345_679} <= {value for _n, _k, *c in seen for value in c}
    assert any(k == sum(c) and len(set(c)) > 1 for _n, k, *c in seen)


def test_large_values_and_orders():
    text = "n: 1..500, q: 1\na[n]: -1e9..1e9\nl: 1..n, r: l..n"
    assert numbers(large(text, "highest")) == [500, 1, *[10**9] * 500, 1, 500]
    rising = numbers(large(text, "rising"))[2:-2]
    assert rising == sorted(set(rising))
    assert {value % 257 for value in numbers(large(text, "hash collisions"))[2:-2]} == {0}


@pytest.mark.parametrize("rule", ["", "where tree(u, v)"])
@pytest.mark.parametrize(("name", "degree"), [("highest", 2), ("lowest", 5999)])
def test_chains_and_stars(rule, name, degree):
    text = f"n: 2..6000\nrepeat n-1:\n    u: 1..n, v: 1..n\n{rule}"
    data = large(text, name)
    assert violation_of(parse_shape(text), data) is None
    assert max(Counter(numbers(data)[1:]).values()) == degree


def test_one_large_case_and_the_most_cases():
    text = "T: 1..1e4\nrepeat T:\n    n: 2..1e5\n    a[n]: 0\nwhere sum(n) <= 3000"
    assert numbers(large(text, "random"))[:2] == [1, 3000]
    assert numbers(large(text, "most cases"))[:2] == [1500, 2]


def test_each_side_of_an_area_gets_its_turn():
    shape = parse_shape("n: 1..900, m: 1..900\nwhere n*m <= 900\nrepeat n:\n    s: [.]{m}")
    sizes = {large_input(shape, index).split(b"\n")[0] for index in range(len(PATTERNS))}
    assert sizes == {b"30 30", b"900 1", b"1 900"}


def test_ranges_and_limits():
    shape = parse_shape("n: 1..50\ns: [a]{1..n}\np[i = 2..n]: 1..i-1\nrepeat 1..70:\n    x: -1.5..n")
    ranges = ranges_in(shape, b"3\naa\n1 2\n0.5\n-1\n")
    assert ranges == {"n": (3, 3), "len(s)": (2, 2), "p": (1, 2), "x": (-1, 0.5), "len(rows)": (2, 2)}
    assert merged(ranges, ranges_in(shape, b"1\na\n1\n"))["n"] == (1, 3)
    assert ranges_in(shape, b"0\n") == {}
    assert limits_of(shape) == {
        "n": (1, 50),
        "len(s)": (1, 50),
        "p": (1, 49),
        "x": (Decimal("-1.5"), 50),
        "len(rows)": (1, 70),
    }
    assert (greatest_extent(shape, ranges), largest_size(shape)) == (3, 70)


def test_a_capped_shape_refuses_what_is_above_its_caps():
    shape = capped(parse_shape("n: 1..50, k: 1..n\ns: [a]{1..9}"), {"k": 2, "s": 3})
    assert large_input(shape, 0) == b"50 2\naaa\n"
    assert "outside 1..2" in violation_of(shape, b"5 3\na\n")
