"""Lays out two outputs as the rows of a table, around the place where they first differ."""

import re
from itertools import zip_longest
from typing import NamedTuple

from duipai.comparing.difference import Difference, OutputPlace
from duipai.data import Data
from duipai.report.neighbourhood import neighbourhood
from duipai.text import printable

_ROWS_BEFORE, _ROWS_AFTER = 5, 40
_MOST_LINE_BYTES = 400
_START = OutputPlace(0, 1, 1, b"")


class DiffCell(NamedTuple):
    number: int
    before: str
    marked: str = ""
    after: str = ""


class DiffRow(NamedTuple):
    expected: DiffCell | None
    actual: DiffCell | None
    differs: bool = False


def side_by_side(expected: Data, actual: Data, difference: Difference | None) -> tuple[list[DiffRow], bool]:
    """Return the rows, with the differing lines level, and whether anything was left out."""
    places = (difference.expected, difference.actual) if difference else (None, None)
    (above, below, cut), (other_above, other_below, other_cut) = map(_cells, (expected, actual), places)
    rising = list(zip_longest(above[::-1], other_above[::-1]))
    rows = [DiffRow(*cells) for cells in reversed(rising)]  # the comparison accepted these, however they look
    rows += [
        DiffRow(left, right, _text(left) != _text(right)) for left, right in zip_longest(below, other_below)
    ]
    return rows, cut or other_cut


def _text(cell: DiffCell | None) -> str:
    return (cell.before + cell.marked + cell.after).rstrip() if cell else ""


def _cells(data: Data, marked: OutputPlace | None) -> tuple[list[DiffCell], list[DiffCell], bool]:
    """Return the lines above the place, those from it on, and whether there are more."""
    place = marked or _START
    above, left, right, below, ends_line, is_whole = neighbourhood(
        data, place.offset, _ROWS_BEFORE, _ROWS_AFTER
    )
    middle = _marked(place.line, left, right, ends_line) if marked else DiffCell(1, _shown(right))
    return (
        _numbered(above, place.line - len(above)),
        [middle, *_numbered(below, place.line + 1)],
        not is_whole,
    )


def _numbered(lines: list[bytes], first: int) -> list[DiffCell]:
    return [DiffCell(number, _shown(line)) for number, line in enumerate(lines, first)]


def _marked(number: int, left: bytes, right: bytes, ends_line: bool) -> DiffCell:
    """Mark the whole token at the place, or else the blank or the end that is there."""
    ending = re.split(rb"\s", right, maxsplit=1)[0]
    opening = re.split(rb"\s", left[-_MOST_LINE_BYTES:])[-1] if ending else b""
    token = ending or right[:1]
    left = left.removesuffix(opening)
    before = "..." * (len(left) > _MOST_LINE_BYTES) + printable(left[-_MOST_LINE_BYTES:])
    shown = (printable(opening + token[:_MOST_LINE_BYTES]).replace(" ", "·")) or ("⏎" if ends_line else "∎")
    return DiffCell(number, before, shown, _shown(right[min(len(token), _MOST_LINE_BYTES) :]))


def _shown(line: bytes) -> str:
    return printable(line[:_MOST_LINE_BYTES].removesuffix(b"\r")) + "..." * (len(line) > _MOST_LINE_BYTES)
