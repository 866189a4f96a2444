import pytest
from shapes.catalogue import SHAPES

from duipai.shapes.read import violation_of
from duipai.shapes.syntax import parse_shape


def violation(name, text):
    return violation_of(parse_shape(SHAPES[name]), text.replace("/", "\n").encode())


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("ranges", "2 1/5 6/2 1", "Line 3: r is 1, but should be 2."),
        ("ranges", "2 7/5 6" + "/1 2" * 6 + "/1 3", "Line 9: r is 3, outside 1..2."),
        ("ranges", "2 1/5/1 2", "Line 2: len(a) is 1, but should be 2."),
        ("ranges", "2 1/5 6 7/1 2", "Line 2: The line should end after a."),
        ("ranges", "2 1/5 06/1 2", "Line 2: a is '06', which is not an integer."),
        ("ranges", "2 1/5 1_0/1 2", "which is not an integer"),
        ("ranges", "2 2/5 6/1 2", "Line 3: The input ends too early."),
        ("ranges", "2 1/5 6/1 2//9", "Line 5: The input should have ended"),
        ("ranges", "2/5 6", "Line 1: The line ends before q."),
        ("reals", "1/0.125 0.5", "at most 2 decimals"),
        ("strings", "aBc/a/AA/no", "s may not contain 'B'"),
        ("operations", "2 1/4 1 2", "op is '4', which is none of 1, 2, 3."),
        ("operations", "2 1/3 2 2", "l != r is broken"),
        ("permutation", "2 1/1 1", "distinct(p)"),
        ("sorted", "2/1 1/2 1", "increasing(a)"),
        ("sorted", "2/1 2/1 2", "descending(b)"),
        ("disjoint", "2/1 4/3 6", "increasing(l, r)"),
        ("brackets", "2/)(", "balanced"),
        ("expression", "1+*1", "apart"),
        ("maze", "3 4/####/#ST./####", "border"),
        ("maze", "3 4/####/#SS#/####", 'count(s, "S") = 1'),
        ("start", "1 2/.#/1 2", "cell"),
        ("matrix", "2/0 1/2 0", "symmetric"),
        ("matrix", "2/1 0/0 1", "diagonal"),
        ("tree", "4/1 2 1/2 3 1/3 1 1", "tree"),
        ("parents", "3/1 3", "p is 3, outside 1..2."),
        ("managers", "3/0 3 2", "tree"),
        ("binary", "3/0 0/3 0/2 0", "children"),
        ("graph", "2 2/1 2/2 1", "simple"),
        ("graph", "3 1/1 2", "connected"),
        ("dag", "2 2/0 1/1 0", "acyclic"),
        ("ordered", "3 1/1 2", "reachable"),
        ("flow", "3 2/1 2/3 2", "spanned"),
        ("forest", "2 2/1 2/2 1", "forest"),
        ("queries", "1 1/5/6/1", "among"),
        ("queries", "1 1/5/5/6", "k <= sum(a)"),
        ("stack", "3/push 1/erase 1/erase 1", "removes"),
        ("stack", "2/find 1/push 1", "recalls"),
        ("queue", "3/1 5/2/3", "stack"),
        ("tests", "1/1 561/1", "prime"),
        ("big integers", "-0/0", "integer(s)"),
        ("big integers", "0/0 10 00", "integer(w)"),
        ("sentence", "a .", "starts"),
        ("times", "2/12:30/123:0", "pattern"),
        ("times", "1/1::30", "pattern"),
        ("factors", "3", "power"),
        ("factors", "1/2 4 2 1", "gcd"),
        ("chords", "2/1 2/3 1", "unique(l, r)"),
        ("cards", "2/1 1 1 1", "occurs(a, 2)"),
        ("colours", "2 3/1 2/abc", "covers(c, 1, k)"),
        ("colours", "2 1/1 1/abc", "changing(c)"),
        ("colours", "1 1/1/abd", 'covers(s, "abc")'),
        ("moves", "1/1 2 1 2", "(a, b) != (c, d)"),
        ("moves", "7" + "/1 2 2 1" * 6 + "/0 0 1 1", "Line 8: The rule (a, b) != (0, 0)"),
        ("moves", "1/1 2 -3 2", "abs(c)+abs(d) <= 4"),
        ("stock", "3/1 9 2/2 1/2 2", "spends(y, c)"),
        ("closed cases", "5/1 2/-1 -1", "The input ends too early."),
        ("closed cases", "5/-1 -1/0/5/-1 -1/0", "Line 4: The input should have ended"),
        ("any script", "2 是/东", "len(s) is 1, but should be 2."),
        ("any script", "1 对/东", "none of 是, 否."),
    ],
)
def test_an_illegal_input_is_told_why(name, text, message):
    assert message in violation(name, text)


@pytest.mark.parametrize("text", ["2 1/5 6/1 2", "\ufeff2 1\r/5\t6 \r/\r/ 1  2\r/\r/"])
def test_spacing_does_not_matter(text):
    assert violation("ranges", text) is None


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk"])
def test_words_in_any_script_and_encoding(encoding):
    assert violation_of(parse_shape(SHAPES["any script"]), "2 否\n西东\n".encode(encoding)) is None


def test_bytes_written_as_escapes_stay_bytes():
    assert violation_of(parse_shape(r"s: [\x98\xaf\xe6]{3}"), "是".encode()) is None


@pytest.mark.parametrize("text", ["0///1 2", "0//ab/", "1/a//7", "1//a//b//7"])
def test_a_blank_line_is_an_empty_string_only_where_it_must_be(text):
    assert violation("empty strings", text) is None


@pytest.mark.parametrize(
    ("rule", "is_legal"),
    [("sum(n*m) = 8", True), ("sum(n*m) < 8", False), ("sum(len(s)) = 4", True), ("n + m > 3", False)],
)
def test_arithmetic_on_lists_goes_row_by_row(rule, is_legal):
    shape = parse_shape(f"repeat 2:\n    n: 1..3, m: 1..3, s: [a]{{1..3}}\nwhere {rule}")
    assert (violation_of(shape, b"1 2 a\n2 3 aaa\n") is None) == is_legal


def test_an_empty_array_needs_no_line():
    assert violation("parents", "1") is violation("parents", "1//") is None
