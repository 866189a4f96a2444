import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from shapes.catalogue import SHAPES

from duipai.errors import ConfigError
from duipai.shapes.find import shape_in
from duipai.shapes.generating import generate
from duipai.shapes.read import violation_of
from duipai.shapes.syntax import parse_shape
from duipai.shapes.write import format_shape


@pytest.mark.parametrize("name", SHAPES)
def test_a_printed_shape_reads_back(name):
    shape = parse_shape(SHAPES[name])
    assert parse_shape(format_shape(shape)) == shape


@pytest.mark.parametrize(
    ("expression", "value"),
    [("2+3*4", 14), ("(2+3)*4", 20), ("7-2-1", 4), ("7/2", 3), ("2^3^2", 512), ("-2^2", -4), ("2.5e3", 2500)],
)
def test_arithmetic(expression, value):
    shape = parse_shape(f"x: {expression}")
    assert int(generate(shape, 0)) == int(generate(parse_shape(format_shape(shape)), 0)) == value


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_a_file_as_people_save_it(tmp_path, encoding):
    text = "\n# 第一行是整数个数\n  \nn:1 .. 9   # 个数\nrepeat n:\n\n\t# 一条边\n\tu: 1..n \n  # 结束"
    (tmp_path / "Input.Shape").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert shape_in(tmp_path) == parse_shape("n: 1..9\nrepeat n:\n    u: 1..n")


def test_the_newer_keywords_are_still_names():
    assert generate(parse_shape("until: 2, empty: 1\nrepeat until:\n    line: empty"), 0) == b"2 1\n1\n1\n"


def test_full_width_punctuation_is_read_as_ascii():
    typed = "n：1..5，w：“a”\na【n】：1..9\nwhere\u3000distinct（a）"
    assert parse_shape(typed) == parse_shape('n: 1..5, w: "a"\na[n]: 1..9\nwhere distinct(a)')


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", ":1:1: Something is missing"),
        ("n: 1..5 m: 1..5", ":1:9: 'm' is not expected"),
        ("n：1。。5", ":1:4: '。' is not expected"),
        ("n: 2-100", ":1:4: A range is written with two dots"),
        ("n: 1..5, k: 1-n", ":1:13: A range is written with two dots"),
        ("n: 1..", ":1:7: Something is missing"),
        ("n: 1..5\n  m: 1..5", ":2:3: This line should not be indented"),
        ("n: 1..5\nrepeat n:\nx: 1..2", ":3:1: This line should be indented"),
        ("n: 1..5\nrepeat n:\n    x: 1..2\n  y: 1..2", ":4:3: This line is indented unlike"),
        ("num: 1..5\na[nun]: 1..2", ":2:1: nun is not known.*\n.*\n.*\nDid you mean num"),
        ("n: 1..5, n: 1..5", ":1:10: The name n is used twice"),
        ("a[3]: 1..5\nx: 1..a", ":2:1: A single number is needed"),
        ("a[3]: 1..5\nwhere distnct(a)", ":2:7: distnct is not a rule"),
        ("n: 1..5\nwhere tree(n)", ":2:7: tree cannot take these arguments"),
        ("x: 0.5..2.5\na[x]: 1..2", ":2:1: A length must be an integer"),
        ("one of:\n  op: 1\n  op: 1, x: 1..2", ":3:3: An earlier line has the same"),
        ("s: [z-a]", ":1:4: The range z-a runs backwards"),
        ("x: " + "(" * 300 + "1" + ")" * 300, "too long or too deeply nested"),
        ("n: 5..3", ":1:1: No value of n lies within"),
        ("x: 1..9^9^9", ":1:1: A bound divides by zero or is too large"),
        (
            "n: 10..20\na[n]: 1..5\nwhere distinct(a)",
            ":3:7: No input was found that obeys distinct",
        ),
        ("n: 2..3, m: 5..9\nrepeat m:\n  u: 1..n, v: 1..n\nwhere simple(u, v)", ":4:7: No input"),
        ("n: 6 | 9\nwhere power(n, 2)\na[n]: 1..9", ":2:7: No input was found"),
        ("a: 1..5, b: 1..5\nwhere (a, b) != 1", ":2:7: Both sides must have the same number"),
        ("a: 1..5, b: 1..(a, 2)", ":1:10: Values in brackets can only be compared"),
        ("repeat 2:\n  n: 1..5\n  repeat n:\n    k: 1..5\nwhere sum(n*k) < 9", "from the same rows"),
        ("repeat 2:\n  repeat 1..5:\n    k: 1..5", "Only the last repeat.*\n.*\n.*\n.*until 0"),
        ("n: 1..5\nwhere n > 5", ":2:7: No input was found that obeys n > 5"),
    ],
)
def test_a_mistake_is_pointed_at(text, message):
    with pytest.raises(ConfigError, match=message):
        parse_shape(text)


@settings(max_examples=50, deadline=None, derandomize=True)
@given(st.sampled_from(sorted(SHAPES)), st.data())
def test_a_damaged_shape_is_refused_or_works(name, data):
    text = SHAPES[name]
    start = data.draw(st.integers(0, len(text)))
    patch = data.draw(
        st.sampled_from(["", "n", "0", "-", "-1", ".5", "[2]", "\n", " ", "s", "a", '"x"', "/0", "|"])
    )
    with contextlib.suppress(ConfigError):
        shape = parse_shape(text[:start] + patch + text[start + data.draw(st.integers(0, 3)) :])
        assert violation_of(shape, generate(shape, 1, 5)) is None
