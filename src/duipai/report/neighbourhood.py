"""Finds the lines around a place in a text, without reading the rest."""

from typing import NamedTuple

from duipai.data import Data, open_data

_REACH_BYTES = 1 << 16


class Neighbourhood(NamedTuple):
    above: list[bytes]
    left: bytes  # of the place, on its line
    right: bytes
    below: list[bytes]
    ends_line: bool  # a line feed follows `right`
    is_whole: bool  # the text has no more than this


def neighbourhood(data: Data, offset: int, most_above: int, most_below: int) -> Neighbourhood:
    with open_data(data) as stream:
        start = stream.seek(max(0, offset - _REACH_BYTES))
        *above, left = stream.read(offset - start).split(b"\n")
        rest = stream.read(_REACH_BYTES)
    right, *below = rest.removesuffix(b"\n").split(b"\n")
    is_whole = (
        not start and len(rest) < _REACH_BYTES and len(above) <= most_above and len(below) <= most_below
    )
    above = above[1:] if start else above  # the first may have lost its start
    return Neighbourhood(above[-most_above:], left, right, below[:most_below], b"\n" in rest, is_whole)
