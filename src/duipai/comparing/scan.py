"""Reads two texts side by side, a block at a time."""

from collections.abc import Callable, Iterator
from itertools import compress, count
from operator import ne
from typing import BinaryIO

from duipai.comparing.whitespace import Units

BLOCK_BYTES = 1 << 16
_RAW_BLOCK_BYTES = 1 << 18
_NON_BLANKS = bytes(byte for byte in range(256) if not bytes([byte]).isspace())


def first_unequal(expected: Units, actual: Units) -> int | None:
    return next(compress(count(), map(ne, expected, actual)), None)


def resume_offset(expected: BinaryIO, actual: BinaryIO, by_token: bool) -> int | None:
    """Skip what is identical: the offset to compare from, or None if that is everything."""
    resume = offset = 0
    previous = b""
    while (block := expected.read(_RAW_BLOCK_BYTES)) == actual.read(_RAW_BLOCK_BYTES):
        if not block:
            return None
        offset, previous = offset + len(block), block
    if cut := _last_cut(previous, by_token):
        resume = offset - len(previous) + cut
    return resume


def pieces_of(stream: BinaryIO, by_token: bool) -> Iterator[tuple[bytes, bool]]:
    """Yield the rest of a stream in pieces, each with whether it is the last. No run of blanks is cut."""
    held: list[bytes] = []
    while block := stream.read(BLOCK_BYTES):
        if len(block) == BLOCK_BYTES and (cut := _last_cut(block, by_token)):
            yield b"".join([*held, block[:cut]]), False
            held = [block[cut:]]
        else:
            held.append(block)
    yield b"".join(held), True


def _last_cut(block: bytes, by_token: bool) -> int:
    return len((block.rstrip(_NON_BLANKS) if by_token else block).rstrip())


class Cursor:
    """Marks a position among the units of a text, which can be turned back into an offset in its bytes."""

    def __init__(
        self, pieces: Iterator[tuple[bytes, bool]], offset: int, reduce: Callable[[bytes, bool], Units]
    ) -> None:
        self._pieces, self._reduce = pieces, reduce
        self._piece_offset, self._piece = offset, b""
        self._units: Units = b""
        self._index = 0

    def available(self) -> int:
        """Return how many units can be taken at once; 0 at the end of the text."""
        while self._index == len(self._units) and (following := next(self._pieces, None)):
            self._piece_offset += len(self._piece)
            self._piece, self._units, self._index = following[0], self._reduce(*following), 0
        return len(self._units) - self._index

    def peek(self, size: int) -> Units:
        return self._units[self._index : self._index + size]

    def skip(self, size: int) -> None:
        self._index += size

    def skip_line_end(self) -> bool:
        at_line_end = self.peek(1) in (b"\n", [b"\n"])
        self.skip(at_line_end)
        return at_line_end

    def offset(self) -> int:
        """Return where the next unit starts, or else where the last one ended."""
        more, end = self.available(), 0
        for unit in self._units[: self._index]:
            end = self._piece.index(unit, end) + (1 if isinstance(unit, int) else len(unit))
        return self._piece_offset + (self._piece.index(self._units[self._index], end) if more else end)

    def end_offset(self) -> int:
        """Return the size of the text, once it is used up."""
        return self._piece_offset + len(self._piece)
