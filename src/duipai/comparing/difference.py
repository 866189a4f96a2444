"""Finds where two texts first differ, and what each holds there."""

import re
from codecs import BOM_UTF8
from dataclasses import dataclass

from duipai.data import Data, open_data
from duipai.i18n import _
from duipai.text import printable

_BLOCK_BYTES = 1 << 18
_TOKEN_REACH = 24
_UTF8_CONTINUATIONS = bytes(range(0x80, 0xC0))


@dataclass(frozen=True)
class OutputPlace:
    offset: int  # in bytes, from 0
    line: int  # from 1
    column: int  # in characters, from 1
    token: bytes  # the token there (a part of a long one), or one blank; empty at the end of the text


@dataclass(frozen=True)
class Difference:
    expected: OutputPlace
    actual: OutputPlace

    @classmethod
    def at(cls, expected: Data, actual: Data, expected_offset: int, actual_offset: int) -> Difference:
        wanted, found = _Surroundings(expected, expected_offset), _Surroundings(actual, actual_offset)
        by_token = wanted.token() != found.token()
        return cls(wanted.place(by_token), found.place(by_token))

    @property
    def line(self) -> int:
        return self.actual.line

    @property
    def column(self) -> int:
        return self.actual.column

    def describe(self) -> str:
        return _("Line {line}, column {column}: expected {expected}, found {actual}.").format(
            line=self.line,
            column=self.column,
            expected=_name_of(self.expected.token),
            actual=_name_of(self.actual.token),
        )


def _name_of(token: bytes) -> str:
    names = {
        b"": _("the end of the output"),
        b"\n": _("the end of the line"),
        b"\r": _("a carriage return"),
        b" ": _("a space"),
        b"\t": _("a tab"),
    }
    return names.get(token) or _('"{text}"').format(text=printable(token))


class _Surroundings:
    def __init__(self, data: Data, offset: int) -> None:
        start = max(0, offset - _TOKEN_REACH)
        with open_data(data) as stream:
            stream.seek(start)
            before, after = stream.read(offset - start), stream.read(_TOKEN_REACH)
        # Two characters can share their first bytes.
        if after[:1] >= b"\x80" and (split := re.search(rb"[\xc2-\xf4][\x80-\xbf]{0,2}\Z", before)):
            inside = split[0] if after[0] in _UTF8_CONTINUATIONS else b""
            before, after, offset = before.removesuffix(inside), inside + after, offset - len(inside)
        self.data, self.offset, self.before, self.after = data, offset, before, after

    def token(self) -> bytes:
        return re.split(rb"\s", self.before)[-1] + re.split(rb"\s", self.after)[0]

    def place(self, by_token: bool) -> OutputPlace:
        token = (by_token and self.token()) or self.after[:1]
        return OutputPlace(self.offset, *_line_and_column(self.data, self.offset), token)


def _line_and_column(data: Data, offset: int) -> tuple[int, int]:
    line = column = 1
    with open_data(data) as stream:
        for start in range(0, offset, _BLOCK_BYTES):
            block = stream.read(min(_BLOCK_BYTES, offset - start))
            if newlines := block.count(b"\n"):
                line, column, block = line + newlines, 1, block.rpartition(b"\n")[2]
            elif start == 0:
                block = block.removeprefix(BOM_UTF8)
            column += len(block.translate(None, _UTF8_CONTINUATIONS))
    return line, column
