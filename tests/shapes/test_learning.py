import pytest
from shapes.catalogue import SHAPES

from duipai.shapes.generating import generate
from duipai.shapes.learn.learn import learn_shape
from duipai.shapes.learn.widen import widenings
from duipai.shapes.read import violation_of
from duipai.shapes.syntax import parse_shape
from duipai.shapes.write import format_shape


def learned_from(text, size=None, samples=60):
    shape = parse_shape(text)
    return format_shape(learn_shape([generate(shape, seed, size) for seed in range(samples)]))


@pytest.mark.parametrize("name", SHAPES)
def test_the_learned_shape_accepts_its_samples(name):
    samples = [generate(parse_shape(SHAPES[name]), seed, 12) for seed in range(30)]
    shape = learn_shape(samples)
    assert [violation_of(shape, sample) for sample in samples] == [None] * len(samples)


def test_constant_sizes_are_seen_as_counts():
    assert learned_from("n: 50, q: 15\na[n]: 0..1000\nrepeat q:\n  l: 1..n, r: l..n") == (
        "n: 1..50, m: 1..15\na[n]: 0..1000\nrepeat m:\n    l: 1..n, r: l..n\n"
    )


def test_equal_sizes_are_told_apart():
    text = "n: 20, m: 20\nrepeat m:\n    u: 1..n, v: 1..n\nwhere simple(u, v)\nwhere connected(u, v, n)\n"
    assert learned_from(text) == text.replace("20", "1..20")


def test_many_tests():
    text = "T: 1..5\nrepeat T:\n    n: 1..9, k: 1..n\n    s: [a-z]{n}\n"
    assert learned_from(text, samples=150) == text


@pytest.mark.parametrize(
    "text",
    [
        "repeat 1..5 until 0:\n    n: 1..9, m: 0..9\n    repeat m:\n        x: 1..n, y: 1..n\n",
        "repeat 1..20 until 0 0:\n    x: 0..5, y: 0..5\n",
        "T: 1..5\nrepeat T:\n    empty line\n    n: 1..9\n    a[n]: 0..99\n",
        "T: 1..5\nrepeat T:\n    n: 1..9\n    a[n]: 0..99\n    empty line\n",
        "n: 1..9\ns: [东北南西]{n}\n",
    ],
)
def test_closing_lines_empty_lines_and_other_scripts(text):
    assert learned_from(text, samples=150).startswith(text)


def test_widenings_relax_one_thing_each():
    shape = parse_shape("n: 3..9\na[n]: 1..99\nwhere increasing(a)\nl: 1..n-1, r: l+1..n\n")
    lines = set(format_shape(shape).splitlines())
    assert [(name, *set(format_shape(wider).splitlines()) - lines) for name, wider in widenings(shape)] == [
        ("n", "n: 1..9"),
        ("a", "a[n]: 0..99"),
        ("r", "l: 1..n-1, r: l..n"),
        ("increasing(a)", "where sorted(a)"),
    ]


def test_one_sample_gives_a_draft():
    draft = format_shape(learn_shape([b"5 2\n30 10 40 10 50\n1 3\n2 5\n"]))
    assert draft == "n: 1..5, m: 1..2\na[n]: 1..50\nrepeat m:\n    l: 1..n-1, r: l+1..n\n"


def test_unlike_inputs_have_no_shape():
    assert learn_shape([b"3\n1 2 3\n", b""]) is None


@pytest.mark.parametrize("text", ["s: [RMS]{3}\n", "s: [0-9]{9}\n"])
def test_a_short_word_keeps_the_length_that_it_always_has(text):
    shape = learn_shape([generate(parse_shape(text), seed) for seed in range(30)])
    assert violation_of(shape, generate(parse_shape(text), 0)[1:])
