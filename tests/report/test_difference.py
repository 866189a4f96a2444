import io

from hypothesis import given, settings
from hypothesis import strategies as st
from rich.cells import cell_len
from rich.console import Console

from duipai.comparing.named import EXACT, LINES, TOKENS
from duipai.report.difference import Excerpt, SideBySide


def shown(renderable, width=60):
    console = Console(file=io.StringIO(), width=width, color_system=None, legacy_windows=False)
    console.print(renderable)
    return [line.rstrip() for line in console.file.getvalue().splitlines()]


def compared(expected, actual, comparison=LINES, width=60):
    return shown(SideBySide(expected, actual, comparison.first_difference(expected, actual)), width)


def marked_characters(lines):
    """The characters that the marks stand under, by terminal cell."""
    row = next(k for k, line in enumerate(lines) if "^" in line)
    by_cell = {cell_len(lines[row - 1][:k]): character for k, character in enumerate(lines[row - 1])}
    return [by_cell[cell] for cell, character in enumerate(lines[row]) if character == "^"]


def test_the_difference_is_marked_among_its_neighbours():
    assert compared(b"a\nb\nc\n1 25\nd\ne\nf\n", b"a\r\nb\r\nc\r\n1 26\r\nd\r\n") == [
        "   Expected     Actual",
        "2  b         2  b",
        "3  c         3  c",
        "4  1 25      4  1 26",
        "      ^            ^",
        "5  d         5  d",
        "6  e",
    ]


def test_each_side_keeps_its_own_line_numbers():
    assert compared(b"1 2 3\n", b"1\n2\n4\n", TOKENS)[3].split() == ["1", "1", "2", "3", "3", "4"]


def test_invisible_differences_are_shown():
    assert compared(b"1 2\n", b"1 2 \r\n", EXACT)[1].split() == ["1", r"1·2\n", "1", r"1·2·\r\n"]
    assert compared(b"1\n", b"1", EXACT)[1].split() == ["1", r"1\n", "1", "1(end)"]


def test_marks_stand_under_wide_characters():
    assert marked_characters(compared("答案 是\n".encode(), "答案 否\n".encode())) == ["是", "否"]


def test_a_long_line_is_shown_around_the_difference():
    lines = compared(b"1 " * 100_000 + b"7" + b" 1" * 100_000, b"1 " * 100_000 + b"8" + b" 1" * 100_000)
    assert marked_characters(lines) == ["7", "8"]
    assert lines[1].count("...") == 4


def test_without_a_difference_both_start_at_the_top():
    assert [line.split() for line in shown(SideBySide(b"1\n2\n", b"3\n", None))[1:]] == [["1", "3"], ["2"]]


def test_data_stays_text():
    assert shown(Excerpt(b"[red]:smile:[/x]\x1b[2J\xb6\x00\r\n")) == [r"[red]:smile:[/x]\x1b[2J\xb6\x00"]


def test_an_excerpt_says_how_much_there_is(tmp_path):
    (tmp_path / "in").write_bytes(b"9" * 200_000 + b"\n" + b"1 2\n" * 1000)
    assert shown(Excerpt(tmp_path / "in", 3), 40) == [
        "9" * 37 + "...",
        "1 2",
        "1 2",
        "(1,001 lines, 204,001 bytes)",
    ]
    assert shown(Excerpt(b"")) == ["(empty)"]


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.binary(max_size=200), st.binary(max_size=60), st.binary(max_size=60), st.integers(40, 120))
def test_any_bytes_fit_the_screen_without_control_codes(shared, expected, actual, width):
    lines = compared(shared + b"A" + expected, shared + b"B" + actual, width=width)
    assert len(lines) <= 7
    assert all(line.isprintable() and cell_len(line) <= width for line in lines)
    assert any(line.split() == ["^", "^"] for line in lines)
