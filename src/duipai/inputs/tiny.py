"""Every small input of a shape, the smallest first."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from threading import Lock

from duipai.inputs.source import ExploringSource
from duipai.shapes.model import Shape
from duipai.shapes.probes import tiny_inputs

_MOST_INPUTS = 5000  # each worker lists them for itself


@dataclass(frozen=True, kw_only=True)
class TinyInputs(ExploringSource):
    """Lists the smallest inputs of a shape, in the same order for any seed."""

    shape: Shape

    @property
    def count(self) -> int:
        return _MOST_INPUTS

    def input_at(self, index: int, seed: int) -> bytes | None:
        return tiny_input(self.shape, index)


def tiny_input(shape: Shape, index: int) -> bytes | None:
    """Return the input at this place among the shape's smallest, if the list goes that far."""
    return _listing_of(shape).at(index) if index < _MOST_INPUTS else None


class _Listing:
    """The tiny inputs of one shape, as far as any thread has asked for them."""

    def __init__(self, shape: Shape) -> None:
        self._lock, self._rest, self._known = Lock(), tiny_inputs(shape), list[bytes]()

    def at(self, index: int) -> bytes | None:
        with self._lock:
            self._known += islice(self._rest, max(0, index + 1 - len(self._known)))
            return self._known[index] if index < len(self._known) else None


_listing_of = lru_cache(maxsize=8)(_Listing)
