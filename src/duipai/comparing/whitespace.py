"""Decides which white space counts, as a way to reduce a text to the units that are compared."""

import re
from enum import Enum, auto

# The bytes of a text, or its tokens. Each unit occurs in the original, in order.
Units = bytes | list[bytes]

_MOST_SPLIT_BYTES = 1 << 18


class Spacing(Enum):
    """Lists the ways to treat white space, the strictest first. All but the first take CRLF for LF."""

    EXACT = auto()
    ANY_LINE_END = auto()
    OPTIONAL_FINAL_NEWLINE = auto()
    OPTIONAL_FINAL_EMPTY_LINES = auto()
    HYDRO_LINES = auto()  # as LINES, except that a last line of blanks counts as a line
    LINES = auto()  # blanks at the end of a line and of the text are dropped
    TRIMMED_LINES = auto()  # and those at the start
    TOKENS_BY_LINE = auto()
    TOKENS_BY_FILLED_LINE = auto()  # blank lines are dropped
    TOKENS = auto()


def units_of(piece: bytes, spacing: Spacing, *, by_token: bool, last: bool) -> Units:
    """Reduce one piece of a text. A piece other than the last must end in a non-blank byte."""
    if spacing is Spacing.TOKENS:
        return piece.split()
    if last:
        piece = _without_ending(piece, spacing)
    if spacing is Spacing.TOKENS_BY_LINE:
        return re.findall(rb"\S+|\n", piece)
    if spacing is Spacing.TOKENS_BY_FILLED_LINE:
        return re.findall(rb"\S+|\n(?=[^\S\n]*\S)", piece)
    text = _tidy_lines(piece, spacing)
    return re.findall(rb"\S+|\s", text) if by_token else text


def _without_ending(text: bytes, spacing: Spacing) -> bytes:
    if spacing in _IGNORING_FINAL_BLANKS:
        return text.rstrip()
    if spacing is Spacing.HYDRO_LINES:
        return text.rstrip(b"\r\n")
    if spacing is Spacing.OPTIONAL_FINAL_NEWLINE:
        return text.removesuffix(b"\n")
    if spacing is Spacing.OPTIONAL_FINAL_EMPTY_LINES:
        end = text.find(b"\n", len(text.rstrip()))
        return text if end < 0 else text[:end]
    return text


def _tidy_lines(text: bytes, spacing: Spacing) -> bytes:
    # A flood of empty lines comes as one piece, and a list of them all would take a hundred times its size.
    if len(text) > _MOST_SPLIT_BYTES and (middle := text.find(b"\n", len(text) // 2, -1)) > 0:
        return _tidy_lines(text[: middle + 1], spacing)[:-1] + _tidy_lines(text[middle:], spacing)
    if spacing in _IGNORING_TRAILING_BLANKS:
        text = b"\n".join(map(bytes.rstrip, text.split(b"\n")))
        return re.sub(rb"\n[^\S\n]+", b"\n", text) if spacing is Spacing.TRIMMED_LINES else text
    if spacing is Spacing.EXACT or b"\r" not in text:
        return text
    return b"\n".join([line.rstrip(b"\r") for line in text.split(b"\n")])


_IGNORING_FINAL_BLANKS = (Spacing.LINES, Spacing.TRIMMED_LINES, Spacing.TOKENS_BY_LINE)
_IGNORING_TRAILING_BLANKS = (Spacing.LINES, Spacing.TRIMMED_LINES, Spacing.HYDRO_LINES)
