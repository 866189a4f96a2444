"""Points out what a wrong output itself shows about its cause."""

import re

from duipai.comparing.comparison import Comparison
from duipai.comparing.difference import Difference
from duipai.comparing.named import LINES, TOKENS
from duipai.comparing.tolerance import Tolerance, number_in
from duipai.comparing.whitespace import Spacing
from duipai.data import Data, open_data, size_of
from duipai.i18n import _, in_a_row
from duipai.text import decode

_TOKENS_BY_LINE = Comparison("tokens by line", Spacing.TOKENS_BY_LINE)
_ANY_CASE = Comparison("any letter case", Spacing.TOKENS, ignore_case=True)
_ROUNDED = Comparison("float:1e-6", Spacing.TOKENS, Tolerance(1e-6, 1e-6, exact_integers=True))
_USUAL_MODULI = (1_000_000_007, 998_244_353)
_PAUSE_PROMPTS = (b"Press any key", "请按任意键".encode(), "请按任意键".encode("gbk"))
_PROMPT_REACH = 256


def hint_for(expected: Data, actual: Data, difference: Difference) -> str | None:
    """Return the likeliest cause of the difference, if the two texts give evidence for one."""
    if size_of(actual) == 0:
        return _(
            "The solution printed nothing. Check that it gets as far as printing, and flushes its output."
        )
    if _ends_with_prompt(actual) and not _ends_with_prompt(expected):
        return _('The output ends with a "press any key" prompt. Remove system("pause").')
    return (
        _number_hint(difference.expected.token, difference.actual.token)
        or _layout_hint(expected, actual)
        or _encoding_hint(expected, actual)
        or _separator_hint(expected, actual)
        or _chatter_hint(expected, actual)
        or _other_answer_hint(expected, actual)
    )


def _encoding_hint(expected: Data, actual: Data) -> str | None:
    if not (isinstance(expected, bytes) and isinstance(actual, bytes)):
        return None
    if not actual.isascii() and decode(expected).split() == decode(actual).split():
        return _("The text is the same, but in another encoding. Save the sources and the tests as UTF-8.")
    return None


def _other_answer_hint(expected: Data, actual: Data) -> str | None:
    if not (isinstance(expected, bytes) and isinstance(actual, bytes)):
        return None
    if sorted(expected.split()) == sorted(actual.split()):
        likeness = _("The outputs hold the same values in another order.")
    elif _first_line(expected) == _first_line(actual) and all(map(_shows_its_work, (expected, actual))):
        likeness = _("The outputs begin alike, and differ only in the example that follows.")
    else:
        return None
    advice = _("If both are right, the problem needs a checker: duipai init --checker writes one.")
    return in_a_row(likeness, advice)


def _shows_its_work(output: bytes) -> bool:
    """Tell whether it is a yes or a count, followed by a list.

    One value a line is rather a series of answers.
    """
    first, *rest = output.strip().splitlines() or [b""]
    items = b" ".join(rest).split()
    if first.strip().lower() in (b"yes", b"possible", b"tak"):
        return bool(items) and not _has_words(b"".join(items))
    return len(items) > len(rest) and first.strip() in (b"%d" % len(items), b"%d" % len(rest))


def _first_line(output: bytes) -> list[bytes]:
    return output.strip().partition(b"\n")[0].split()


def _separator_hint(expected: Data, actual: Data) -> str | None:
    if not (isinstance(expected, bytes) and isinstance(actual, bytes)):
        return None
    if len(actual.split()) < len(expected.split()) and b"".join(actual.split()) == b"".join(expected.split()):
        return _("Values run together: a space or a line break between them is missing.")
    return None


def _chatter_hint(expected: Data, actual: Data) -> str | None:
    if not (isinstance(expected, bytes) and isinstance(actual, bytes) and expected.strip()):
        return None
    extra = actual.rstrip().removesuffix(expected.strip())
    if extra != actual.rstrip() and _has_words(extra) and not _has_words(expected):
        return _("The answer comes after other text. Remove prompts, and send debugging output to stderr.")
    return None


def _has_words(text: bytes) -> bool:
    return re.search(rb"[A-Za-z\x80-\xff]", text) is not None


def _ends_with_prompt(data: Data) -> bool:
    with open_data(data) as stream:
        stream.seek(max(0, size_of(data) - _PROMPT_REACH))
        ending = stream.read()
    return any(prompt in ending for prompt in _PAUSE_PROMPTS)


def _number_hint(expected: bytes, actual: bytes) -> str | None:
    if (
        number_in(expected) == 0
        and b"." in actual
        and expected.removeprefix(b"-") == actual.removeprefix(b"-")
    ):
        return _("The two zeros differ only in sign: a tiny negative number is printed as -0.")
    if re.fullmatch(rb"-?\d+", expected) and re.fullmatch(
        rb"-?\d+\.0|-?\d(\.\d+)?e\+?\d+", actual, re.IGNORECASE
    ):
        return _("The answer is an integer, but a real number is printed. Look for pow, or in Python for /.")
    if not all(re.fullmatch(rb"-?\d{1,39}", token) for token in (expected, actual)):
        return None
    wanted, found = int(expected), int(actual)
    if wanted == found:
        return None
    for bits in (32, 64):
        if (wanted - found) % 2**bits == 0 and -(2 ** (bits - 1)) <= found < 2**bits:
            return _(
                "The output equals the answer modulo 2^{bits}: a {bits}-bit integer may overflow."
            ).format(bits=bits)
    for modulus in _USUAL_MODULI:
        if found % modulus == wanted:
            return _("The output equals the answer modulo {modulus}, but is not reduced.").format(
                modulus=modulus
            )
    return None


def _layout_hint(expected: Data, actual: Data) -> str | None:
    def agree(comparison: Comparison) -> bool:
        return comparison.first_difference(expected, actual) is None

    if agree(TOKENS):
        if agree(LINES):
            return _(
                "Only line ends, trailing blanks or a byte order mark differ. --checker lines ignores them."
            )
        if agree(_TOKENS_BY_LINE):
            return _("Only the spacing within lines differs. --checker tokens ignores it.")
        return _("The tokens are the same, but on other lines. --checker tokens ignores that.")
    if agree(_ANY_CASE):
        return _("Only the letter case differs.")
    if agree(_ROUNDED):
        return _("The numbers differ by at most 1e-6. If the problem allows that, use --checker float:1e-6.")
    return None
