import pytest

from duipai.comparing.hints import hint_for
from duipai.comparing.named import EXACT


def hint(expected, actual):
    return hint_for(expected, actual, EXACT.first_difference(expected, actual))


@pytest.mark.parametrize(
    ("expected", "actual", "words"),
    [
        (b"1\n", b"", "nothing"),
        ("是\n".encode(), "是\n".encode("gbk"), "another encoding"),
        (b"1\n", b"1 \r\n", "trailing blanks"),
        (b"1 2\n", b"1  2\n", "spacing within lines"),
        (b"1 2\n", b"1\n2\n", "other lines"),
        (b"1\n2\n", b"12", "run together"),
        (b"4\n", b"4.0\n", "a real number"),
        (b"1048576\n", b"1.04858e+06\n", "a real number"),
        (b"1 2 3\n", b"3 1 2\n", "checker"),
        (b"YES\n1 4\n", b"YES\n2 3\n", "checker"),
        (b"2\n1 4\n", b"2\n2 3\n", "checker"),
        (b"YES\n", b"Yes\n", "letter case"),
        (b"1 0.000\n", b"1 -0.000\n", "-0"),
        (b"0.3333333\n", b"0.33333333\n", "float:1e-6"),
        (b"3000000000\n", b"-1294967296\n", "2^32"),
        (b"18446744073709551617\n", b"1\n", "2^32"),
        (b"10000000000000000000\n", b"-8446744073709551616\n", "2^64"),
        (b"1000000006\n", b"-1\n", "1000000007"),
        (b"5\n", "请输入n:5\n".encode(), "prompts"),
        (b"1\n", b"1\nPress any key to continue . . . \r\n", "pause"),
        (b"1\n", "1\n请按任意键继续. . . ".encode("gbk"), "pause"),
    ],
)
def test_evidence_gives_a_hint(expected, actual, words):
    assert words in hint(expected, actual)


@pytest.mark.parametrize(
    ("expected", "actual"),
    [
        (b"5", b"6"),
        (b"2\n1\n4", b"2\n2\n3"),
        (b"YES\nNO", b"YES\nYES"),
        (b"5", b"15"),
        (b"5", b"-5"),
        (b"1 2 3", b"1  2 4"),
        (b"YES 1", b"yes 2"),
        (b"7" * 5000, b"8" * 5000),
    ],
    ids=range(8),
)
def test_no_hint_without_evidence(expected, actual):
    assert hint(expected, actual) is None
