"""Defines one way to compare an output with its answer, in bounded memory."""

from codecs import BOM_UTF8
from collections import Counter
from dataclasses import dataclass, field
from typing import BinaryIO

from duipai.comparing.difference import Difference
from duipai.comparing.scan import BLOCK_BYTES, Cursor, first_unequal, pieces_of, resume_offset
from duipai.comparing.tolerance import Tolerance
from duipai.comparing.whitespace import Spacing, Units, units_of
from duipai.data import Data, head_of, open_data


@dataclass(frozen=True)
class Comparison:
    name: str = field(compare=False)  # as shown to the user
    spacing: Spacing
    tolerance: Tolerance | None = None
    ignore_case: bool = False
    any_order: bool = False  # of the tokens
    # Where several answers are right: the lines, in lower case, which say that there is none.
    refusals: frozenset[bytes] | None = None

    def may_both_be_right(self, expected: Data, actual: Data) -> bool:
        """Tell whether only a checker can judge two outputs that differ.

        Answers may take any number of lines, so only the cases up to the first answer can be told apart.
        """
        if self.refusals is None:
            return False
        heads = (head_of(data, BLOCK_BYTES).removeprefix(BOM_UTF8).lower() for data in (expected, actual))
        for lines in zip(
            *(filter(None, map(bytes.strip, head.splitlines())) for head in heads), strict=False
        ):
            wanted, found = (line in self.refusals for line in lines)
            if not (wanted and found):
                return wanted == found
        return True

    def first_difference(self, expected: Data, actual: Data) -> Difference | None:
        if expected == actual or self._small_and_alike(expected, actual):
            return None
        with open_data(expected) as expected_stream, open_data(actual) as actual_stream:
            start = resume_offset(expected_stream, actual_stream, self._by_token)
            if start is None:
                return None
            if self.any_order and self._tally(expected_stream, start) == self._tally(actual_stream, start):
                return None
            wanted, found = self._cursor(expected_stream, start), self._cursor(actual_stream, start)
            if self._advance_while_agreeing(wanted, found):
                return None
            return Difference.at(expected, actual, *self._offsets_to_show(wanted, found))

    @property
    def _by_token(self) -> bool:
        return self.tolerance is not None or self.spacing.value >= Spacing.TOKENS_BY_LINE.value

    def _units(self, piece: bytes, last: bool) -> Units:
        return units_of(piece, self.spacing, by_token=self._by_token, last=last)

    def _small_and_alike(self, expected: Data, actual: Data) -> bool:
        """Settle the usual case in a search, without opening streams."""
        return (
            isinstance(expected, bytes)
            and isinstance(actual, bytes)
            and len(expected) + len(actual) < BLOCK_BYTES
            and self._units(expected, True) == self._units(actual, True)
        )

    def _cursor(self, stream: BinaryIO, start: int) -> Cursor:
        start = stream.seek(start or self._skip_opening(stream))
        pieces = pieces_of(stream, self._by_token)
        if self.ignore_case:
            pieces = ((piece.lower(), last) for piece, last in pieces)
        return Cursor(pieces, start, self._units)

    def _skip_opening(self, stream: BinaryIO) -> int:
        stream.seek(0)
        start = (
            len(BOM_UTF8)
            if self.spacing is not Spacing.EXACT and stream.read(len(BOM_UTF8)) == BOM_UTF8
            else 0
        )
        if self.spacing in (Spacing.TRIMMED_LINES, Spacing.TOKENS_BY_FILLED_LINE):
            stream.seek(start)
            opening, _last = next(pieces_of(stream, by_token=False))
            start += len(opening) - len(opening.lstrip())
        return start

    def _advance_while_agreeing(self, wanted: Cursor, found: Cursor) -> bool:
        """Leave both cursors at the first mismatch, and tell whether there was none."""
        while size := min(wanted.available(), found.available()):
            mismatch = self._first_mismatch(wanted.peek(size), found.peek(size))
            wanted.skip(size if mismatch is None else mismatch)
            found.skip(size if mismatch is None else mismatch)
            if mismatch is not None:
                return False
        return not (wanted.available() or found.available())

    def _first_mismatch(self, expected: Units, actual: Units) -> int | None:
        if expected == actual:
            return None
        if self.tolerance and isinstance(expected, list) and isinstance(actual, list):
            return self.tolerance.first_mismatch(expected, actual)
        return first_unequal(expected, actual)

    def _offsets_to_show(self, wanted: Cursor, found: Cursor) -> tuple[int, int]:
        """Where one text merely goes on, show what it goes on with, and not the line end before that."""
        if self.spacing not in (Spacing.EXACT, Spacing.ANY_LINE_END):
            if not found.available() and (self.spacing is Spacing.TOKENS or wanted.skip_line_end()):
                return wanted.offset(), found.end_offset()
            if not wanted.available() and (self.spacing is Spacing.TOKENS or found.skip_line_end()):
                return wanted.end_offset(), found.offset()
        return wanted.offset(), found.offset()

    def _tally(self, stream: BinaryIO, start: int) -> Counter[bytes]:
        stream.seek(start or self._skip_opening(stream))
        return Counter(token for piece, _last in pieces_of(stream, by_token=True) for token in piece.split())
