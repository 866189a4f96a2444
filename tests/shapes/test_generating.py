from collections import Counter

import pytest
from shapes.catalogue import SHAPES, TIGHT_SHAPES

from duipai.errors import ConfigError
from duipai.shapes.generating import generate
from duipai.shapes.read import read_input, violation_of
from duipai.shapes.syntax import parse_shape


@pytest.mark.parametrize("name", SHAPES)
def test_inputs_have_their_shape_and_vary(name):
    shape = parse_shape(SHAPES[name])
    inputs = [generate(shape, seed, 1 + seed % 20) for seed in range(60)]
    inputs.append(generate(shape, 0, 2000, largest=True))
    assert [violation_of(shape, data) for data in inputs] == [None] * len(inputs)
    assert len(set(inputs)) > 20
    assert inputs[7] == generate(shape, 7, 8)


@pytest.mark.parametrize(
    ("name", "first_line"),
    [
        ("parents", b"100000"),
        ("graph", b"1000 5000"),
        ("area", b"100 100"),
        ("points", b"400"),
        ("tests", b"1"),
    ],
)
def test_the_largest_input_reaches_the_bounds(name, first_line):
    assert generate(parse_shape(SHAPES[name]), 1, largest=True).split(b"\n")[0] == first_line


@pytest.mark.parametrize("name", TIGHT_SHAPES)
def test_a_tight_shape_draws_at_every_size(name):
    shape = parse_shape(TIGHT_SHAPES[name])
    inputs = [generate(shape, seed, 1 + seed) for seed in range(12)] + [generate(shape, 0, 60, largest=True)]
    assert [violation_of(shape, data) for data in inputs] == [None] * len(inputs)


@pytest.mark.parametrize(
    ("name", "first_line"),
    [("few vertices", b"100 4950"), ("few edges", b"201 200"), ("intervals", b"300 6000")],
)
def test_sizes_go_as_far_as_the_rules_let_them(name, first_line):
    assert generate(parse_shape(TIGHT_SHAPES[name]), 1, 6000, largest=True).split(b"\n")[0] == first_line


@pytest.mark.parametrize(
    "text",
    [
        "repeat 9:\n    a: 0..1e9, b: 0..1e9\n    where (a + b) % 2 = 1",
        "repeat 9:\n    a: 0..1e9, b: 0..1e9\n    where gcd(a, b) = 1, a < b",
        "repeat 9:\n    a: 0..1e9, b: 0..1e9\nwhere distinct(a, b)",
        "a[9]: 0..1e9\nwhere increasing(a)",
    ],
)
def test_a_rule_does_not_cost_the_extreme_values(text):
    shape = parse_shape(text)
    assert max(min(map(int, generate(shape, seed).split())) for seed in range(500)) > 10**9 - 20


def test_a_size_bounds_the_counts_and_a_cap_one_name():
    shape = parse_shape(SHAPES["ranges"])
    record = read_input(shape, generate(shape, 3, 50, largest=True, caps={"q": 7, "a": -5}))
    assert (record["n"], record["q"]) == (50, 7)
    assert max(record["a"]) <= -5


def test_edge_cases_come_up_often():
    arrays = parse_shape("a[10]: 1..1e9")
    seen = [read_input(arrays, generate(arrays, seed))["a"] for seed in range(200)]
    assert [1] * 10 in seen
    assert [10**9] * 10 in seen
    assert any(a == sorted(set(a)) for a in seen)
    trees = parse_shape(SHAPES["tree"])
    rows = (read_input(trees, generate(trees, seed, 20, largest=True))["*u"] for seed in range(60))
    assert {2, 19} <= {max(Counter(row[end] for row in edges for end in "uv").values()) for edges in rows}


def test_an_input_too_large_to_hold_is_refused():
    shape = parse_shape("n: 1..1e9\na[n]: 0..1")
    with pytest.raises(ConfigError, match=":2:1: The input would hold more than"):
        generate(shape, 0, largest=True)
