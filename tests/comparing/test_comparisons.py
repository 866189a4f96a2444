import pickle
from codecs import BOM_UTF8
from dataclasses import replace
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from duipai.comparing import comparison as engine
from duipai.comparing import scan
from duipai.comparing.comparison import Comparison
from duipai.comparing.named import (
    CPH,
    EXACT,
    HYDRO_DEFAULT,
    HYDRO_STRICT,
    LEMON_LINES,
    LEMON_TOKENS,
    LINES,
    OJ,
    TIMUS_CHAR,
    TOKENS,
    kattis_default,
    lemon_reals,
    parse_comparison,
    timus_float,
)
from duipai.comparing.whitespace import Spacing
from duipai.errors import ConfigError

FLOAT = parse_comparison("float:1e-6")
STRICT_KATTIS = kattis_default(["space_change_sensitive", "float_tolerance", "0.1"])

CASES = [
    (LINES, b"1 2\n3\n", b"1 2 \t\r\n3", True),
    (LINES, b"1\n", b"1\n \n\n", True),
    (LINES, BOM_UTF8 + b"1\r\n", b"1\n", True),
    (LINES, b"1\n2\n", b"1 2\n", False),
    (LINES, b"1\n\n2\n", b"1\n2\n", False),
    (LINES, b"1\n", b" 1\n", False),
    (LINES, b"1\n", b"1\x00\n", False),
    (LINES, "对".encode(), "对".encode("gbk"), False),
    (LINES, b"0.000", b"-0.000", False),
    (TOKENS, b"1\n\n2\n", b" 1 2", True),
    (TOKENS, b"12", b"1 2", False),
    (TOKENS, b"YES", b"yes", False),
    (EXACT, b"1\n", b"1\r\n", False),
    (EXACT, b"1\n", b"1", False),
    (EXACT, b"1", BOM_UTF8 + b"1", False),
    (FLOAT, b"0.000", b"-0.000", True),
    (FLOAT, b"0", b"0.000001", True),
    (FLOAT, b"0.3", b"0.300001", True),
    (FLOAT, b"0.3", b"0.30000100000000000001", False),
    (FLOAT, b"1000.0", b"1000.001", True),
    (FLOAT, b"1000.0", b"1000.0011", False),
    (FLOAT, b"2", b"2.0", True),
    (FLOAT, b"7", b"+007", True),
    (FLOAT, b"1e3", b"1000", True),
    (FLOAT, b"Case 1: 0.5", b"Case 1: 0.5000001", True),
    (FLOAT, b"1000000000", b"1000000001", False),
    (FLOAT, b"0.5 1000000000", b"0.50 1000000001", False),
    (FLOAT, b"9007199254740993", b"9007199254740992", False),
    (FLOAT, b"7" * 5000, b"7" * 4999 + b"8", False),
    (FLOAT, b"1000.0", b"1_000", False),
    (FLOAT, b"1.0", "１".encode(), False),
    (FLOAT, b"1.0", b"1..0", False),
    (FLOAT, b"1.0", b"1.0 1.0", False),
    (HYDRO_DEFAULT, b"1\n", b"1 \t\r\n\r\n", True),
    (HYDRO_DEFAULT, b"1\n", b"1\n \n", False),
    (HYDRO_STRICT, b"1\n2\n", b"1\r\n2", True),
    (HYDRO_STRICT, b"1\n", b"1 \n", False),
    (HYDRO_STRICT, b"1\n", b"1\n\n", False),
    (OJ, b"1\n", b"1\r\n", True),
    (TIMUS_CHAR, b"1\n", b"1", False),
    (CPH, b"1\n2\n", b"\n  1\r\n  2  ", True),
    (CPH, b"1 2\n", b"1  2\n", False),
    (LEMON_LINES, b"1\n", b"1\r\n\r\n", True),
    (LEMON_LINES, b"1\n", b"1 \n", False),
    (LEMON_TOKENS, b"1 2\n3\n", b" 1   2\n3\n\n", True),
    (LEMON_TOKENS, b"1 2\n3\n", b"1\n2 3\n", False),
    (lemon_reals(3), b"2000", b"2002", True),
    (timus_float(3), b"11", b"11.0011", True),
    (timus_float(3), b"11", b"11.00115", False),
    (timus_float(3), b"1000000", b"1000000.01", False),
    (timus_float(-2), b"0", b"110", True),
    (kattis_default(), b"YES 1\n", b"yes\n1", True),
    (kattis_default(), b"1.0", b"1.00", False),
    (kattis_default(["case_sensitive"]), b"YES", b"yes", False),
    (kattis_default(["float_relative_tolerance", "0.1"]), b"100", b"110", True),
    (kattis_default(["float_relative_tolerance", "0.1"]), b"0", b"0.01", False),
    (kattis_default(["float_absolute_tolerance", "0.1"]), b"100", b"101", False),
    (kattis_default(["float_tolerance", "0"]), b"1.0", b"1.00", True),
    (STRICT_KATTIS, b"1 2\n", b"1.01 2\n", True),
    (STRICT_KATTIS, b"1 2\n", b"1  2\n", False),
    (parse_comparison("std::rcmp6.cpp"), b"1000000000", b"1000000001", True),
    (parse_comparison("rcmp"), b"1000", b"1000.0001", False),
    (parse_comparison("ncmp"), b"1", b"+1", False),
    (parse_comparison("yesno"), b"YES", b"yEs", True),
    (parse_comparison("uncmp"), b"1 2 2", b"2 1 2", True),
    (parse_comparison("uncmp"), b"1 2 2", b"2 1 1", False),
]


@pytest.mark.parametrize(("comparison", "expected", "actual", "equal"), CASES, ids=range(len(CASES)))
def test_verdicts(comparison, expected, actual, equal, tmp_path):
    (tmp_path / "actual").write_bytes(actual)
    for output in (actual, tmp_path / "actual"):
        assert (comparison.first_difference(expected, output) is None) == equal


NUMERIC_CASES = [case for case in CASES if case[0].tolerance and case[0].spacing is Spacing.TOKENS] + [
    (FLOAT, b"1.0", odd, False) for odd in (b"1.0,1.0", b"true", b"[1.0]", b"1e999", b"NaN")
]


@pytest.mark.parametrize(
    ("comparison", "expected", "actual", "equal"), NUMERIC_CASES, ids=range(len(NUMERIC_CASES))
)
def test_verdicts_among_many_numbers(comparison, expected, actual, equal):
    assert (comparison.first_difference(b"0.5 " * 100 + expected, b"0.50 " * 100 + actual) is None) == equal


@pytest.mark.parametrize("comparison", [FLOAT, timus_float(-100), lemon_reals(0), STRICT_KATTIS])
@pytest.mark.parametrize("token", [b"nan", b"-nan", b"inf", b"Infinity", b"1e999"])
def test_only_finite_numbers_are_close(comparison, token):
    assert comparison.first_difference(b"1.5", token)
    assert comparison.first_difference(token, b"1.5")


@pytest.mark.parametrize(
    ("comparison", "expected", "actual", "description"),
    [
        (LINES, b"1\n23 45\n", b"1  \r\n23 46\n", 'Line 2, column 5: expected "45", found "46".'),
        (LINES, b"12\n", b"123\n", 'Line 1, column 3: expected "12", found "123".'),
        (LINES, b"1 2\n", b"1\n2\n", "Line 1, column 2: expected a space, found the end of the line."),
        (LINES, b"1\n2\n", b"1\n", 'Line 2, column 1: expected "2", found the end of the output.'),
        (LINES, b"1\n", b"1\n2\n", 'Line 2, column 1: expected the end of the output, found "2".'),
        (LINES, b"1 2\n", b"1\n", "Line 1, column 2: expected a space, found the end of the line."),
        (LINES, "是 对".encode(), "是 寻".encode(), 'Line 1, column 3: expected "对", found "寻".'),
        (LINES, b"a", b"\xff\x1b", r'Line 1, column 1: expected "a", found "\xff\x1b".'),
        (EXACT, b"1\n", b"1\r\n", "Line 1, column 2: expected the end of the line, found a carriage return."),
        (TOKENS, b"1 2 3", b"1\n2\n  4", 'Line 3, column 3: expected "3", found "4".'),
        (TOKENS, b"1 2\n", b"1\n", 'Line 2, column 1: expected "2", found the end of the output.'),
    ],
)
def test_the_difference_is_located(comparison, expected, actual, description):
    assert comparison.first_difference(expected, actual).describe() == description


@pytest.mark.parametrize("comparison", [LINES, TOKENS, FLOAT])
def test_a_difference_deep_in_a_large_file(comparison, tmp_path):
    (tmp_path / "expected").write_bytes(b"10 20\n" * 100_000 + b"10 20\n" * 50_000 + b"7 8\n")
    (tmp_path / "actual").write_bytes(b"10 20\n" * 100_000 + b"10 20 \r\n" * 50_000 + b"7 9\n")
    difference = comparison.first_difference(tmp_path / "expected", tmp_path / "actual")
    assert (difference.line, difference.column, difference.expected.token) == (150_001, 3, b"8")


@pytest.mark.parametrize("text", ["float:1e6", "float:1", "float:-1e-6", "float:nan", "float:", "float:tiny"])
def test_a_bad_tolerance_is_refused(text):
    with pytest.raises(ConfigError, match="tolerance"):
        parse_comparison(text)


def test_bad_kattis_flags_are_refused():
    with pytest.raises(ConfigError, match="Did you mean float_tolerance"):
        kattis_default(["float_tolerence", "1e-6"])
    with pytest.raises(ConfigError, match="tolerance"):
        kattis_default(["float_tolerance"])


@pytest.mark.parametrize("text", ["checker.cpp", "wcmp.cpp", "./lines", "python3 check.py", "floaty"])
def test_other_text_names_a_program(text):
    assert parse_comparison(text) is None


def test_a_comparison_can_be_sent_to_a_worker():
    assert pickle.loads(pickle.dumps(FLOAT)) == FLOAT


def without_final_empty(lines):
    return without_final_empty(lines[:-1]) if lines and not lines[-1] else lines


# Each rule once more, on whole texts, in the plainest way.
PLAIN_RULES = {
    Spacing.EXACT: lambda text: text,
    Spacing.LINES: lambda text: without_final_empty([line.rstrip() for line in text.split(b"\n")]),
    Spacing.TRIMMED_LINES: lambda text: [line.strip() for line in text.strip().split(b"\n")],
    Spacing.TOKENS_BY_LINE: lambda text: without_final_empty([line.split() for line in text.split(b"\n")]),
    Spacing.TOKENS_BY_FILLED_LINE: lambda text: list(filter(None, map(bytes.split, text.split(b"\n")))),
    Spacing.TOKENS: bytes.split,
}
FRAGMENTS = st.sampled_from(
    [b"1", b"2", b"12", b"\xe5\xaf", b"\xb9", b" ", b"  ", b"\t", b"\n", b"\r\n", b"\r"]
)


@st.composite
def similar_texts(draw):
    fragments = draw(st.lists(FRAGMENTS, max_size=20))
    edited = list(fragments)
    for _ in range(draw(st.integers(1, 2))):
        at = draw(st.integers(0, len(edited)))
        edited[at : at + draw(st.integers(0, 1))] = draw(st.lists(FRAGMENTS, max_size=1))
    return b"".join(fragments), b"".join(edited)


@settings(derandomize=True, max_examples=400, deadline=None)
@given(similar_texts(), st.integers(1, 6), st.integers(1, 6))
def test_block_boundaries_change_nothing(texts, block_bytes, raw_block_bytes):
    for spacing in Spacing:
        comparison = Comparison("any", spacing)
        whole = comparison.first_difference(*texts)
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(engine, "BLOCK_BYTES", 0)
            patch.setattr("duipai.comparing.whitespace._MOST_SPLIT_BYTES", 3)
            patch.setattr(scan, "BLOCK_BYTES", block_bytes)
            patch.setattr(scan, "_RAW_BLOCK_BYTES", raw_block_bytes)
            assert comparison.first_difference(*texts) == whole
            numeric = replace(comparison, tolerance=FLOAT.tolerance)
            assert (numeric.first_difference(*texts) is None) == (whole is None)
        if rule := PLAIN_RULES.get(spacing):
            assert (whole is None) == (rule(texts[0]) == rule(texts[1]))


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.decimals(-3, 3, places=7), st.integers(-35, 35))
def test_tolerance_agrees_with_decimal_arithmetic(wanted, steps):
    found = wanted + Decimal(steps) / 10**7
    close = abs(found - wanted) <= max(1, abs(wanted)) / Decimal(10**6)
    assert (FLOAT.first_difference(f"{wanted:.7f}".encode(), f"{found:.7f}".encode()) is None) == close
