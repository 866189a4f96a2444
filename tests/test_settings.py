import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import write

from duipai.errors import ConfigError
from duipai.model import MIB
from duipai.units import format_bytes, format_seconds, parse_bytes, parse_seconds
from duipai.workspace.settings import load_settings

SAVED = '# 题目：区间求和\nsol = "正解.cpp"\ntime-limit = "1.5s"\nMemory_Limit = "256MB"\nfor = "2m"\n'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_the_file_reads_the_same_however_it_was_saved(folder, encoding, line_end):
    write({"Duipai.toml": SAVED.replace("\n", line_end).encode(encoding)})
    settings = load_settings(folder)
    assert (settings.sol, settings.time_limit, settings.memory_limit) == ("正解.cpp", 1.5, 256 * MIB)
    assert settings.duration == 120


def test_an_option_wins_over_the_file(folder):
    write({"duipai.toml": SAVED})
    limits = load_settings(folder, time_limit="500ms", memory_limit=None).limits()
    assert (limits.cpu_seconds, limits.memory_bytes) == (0.5, 256 * MIB)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('\ntime-limt = "1s"', r"duipai.toml:2: There is no setting time-limt.\nDid you mean time-limit\?"),
        ("tests = 0", "whole number from 1"),
        ("tests = true", "whole number from 1"),
        ("time-limit = 1000", "1000ms or 1000s"),
        ("memory-limit = 268435456", "with a unit"),
        ('input-file = "../a.in"', "without a folder"),
        ('sol = "C:\\oi\\a.cpp"', "single quotes"),
        ("time-limit=1s\ntests = 5", '\ntime-limit=1s\n.* = "1s"'),
        ("a = " + "[" * 5000, "not valid TOML"),
    ],
    ids=range(9),
)
def test_a_mistake_is_named(folder, text, message):
    write({"duipai.toml": text})
    with pytest.raises(ConfigError, match=message):
        load_settings(folder)


@given(st.text("0123456789.msSkKgib -e"))
@pytest.mark.parametrize("parse", [parse_seconds, parse_bytes])
def test_an_amount_is_positive_or_refused(parse, text):
    try:
        amount = parse(text)
    except ConfigError as error:
        assert text in error.message
    else:
        assert 0 < amount < float("inf")


@given(st.floats(0.001, 1e5), st.integers(1 << 10, 1 << 40))
def test_what_we_print_reads_back(seconds, size):
    assert parse_seconds(format_seconds(seconds)) == pytest.approx(seconds, rel=0.06)
    assert parse_bytes(format_bytes(size)) == pytest.approx(size, rel=0.06)


def test_a_misspelt_keyword_is_given_its_python_spelling(folder):
    with pytest.raises(ConfigError, match=r"Did you mean time_limit\?"):
        load_settings(folder, timelimit=1)
