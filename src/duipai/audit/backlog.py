"""The inputs that passed and wait to be audited, in bounded memory and with the most telling first."""

from collections import deque
from collections.abc import Sequence
from threading import Lock

from duipai.data import size_of
from duipai.model import MIB, Request

_MOST_INPUTS = 2000
_MOST_BYTES = 16 * MIB


class Backlog:
    """A queue of inputs that gives each out once. One thread may add while another takes."""

    def __init__(self) -> None:
        self.added = 0
        self._lock = Lock()
        self._extremes: dict[str, Request] = {}
        self._most_bytes, self._least_bytes = -1, float("inf")  # of all inputs so far
        self._others: deque[Request] = deque()

    def add(self, requests: Sequence[Request]) -> None:
        if not requests:
            return
        sizes = [size_of(request.input) for request in requests]
        most, least = max(sizes), min(sizes)
        with self._lock:
            records = {
                "largest": sizes.index(most) if most > self._most_bytes else None,
                "first": None if self.added else 0,
                "smallest": sizes.index(least) if least < self._least_bytes else None,
            }
            self._most_bytes, self._least_bytes = max(self._most_bytes, most), min(self._least_bytes, least)
            self.added += len(requests)
            chosen = {name: requests[at] for name, at in records.items() if at is not None}
            beaten = [self._extremes[name] for name in chosen if name in self._extremes]
            self._extremes |= chosen
            kept = set(self._extremes.values())
            self._others += (
                request for request in (*dict.fromkeys(beaten), *requests) if request not in kept
            )
            room = min(_MOST_INPUTS, _MOST_BYTES // (self._most_bytes + 1))
            for _surplus in range(len(self._others) - room):
                self._others.popleft()

    @property
    def has_extremes(self) -> bool:
        return bool(self._extremes)

    def take(self, most: int) -> list[Request]:
        """Take the largest, the first or the smallest alone, in that order; after those, the oldest."""
        with self._lock:
            for name in ("largest", "first", "smallest"):
                if taken := self._extremes.get(name):
                    self._extremes = {other: each for other, each in self._extremes.items() if each != taken}
                    return [taken]
            return [self._others.popleft() for _each in range(min(most, len(self._others)))]
