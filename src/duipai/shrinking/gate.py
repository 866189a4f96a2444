"""The one place that accepts a candidate: it has the shape, and it still fails."""

import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

from duipai.data import digest_of
from duipai.shapes.edit.fit import fitted
from duipai.shapes.model import Shape
from duipai.shapes.read import Violation, read_input
from duipai.shapes.records import Record, write_input

# Given inputs in order of preference: the position of the first on which the failure shows, if any.
FirstFailing = Callable[[Sequence[bytes]], int | None]

_PATIENCE_SECONDS = 5


class Weight(NamedTuple):
    """Inputs are ordered by this, and a lower weight is a simpler input."""

    tokens: int
    size: int
    text: bytes


def weigh(data: bytes) -> Weight:
    return Weight(len(data.split()), len(data), data)


class Candidate(NamedTuple):
    """Holds a legal input, as text and as parsed values."""

    weight: Weight
    record: Record


class OutOfTime(Exception):
    """The time for shrinking has run out."""


class Gate:
    """Checks that candidates are legal, asks which of them still fail, and remembers the answers."""

    def __init__(self, first_failing: FirstFailing, seconds: float) -> None:
        self._first_failing = first_failing
        self._deadline = time.monotonic() + seconds
        self._fails: dict[int, bool] = {}
        self.note_progress()

    def note_progress(self) -> None:
        self._patient_until = time.monotonic() + _PATIENCE_SECONDS

    @property
    def is_tired(self) -> bool:
        """Whether the input has not got shorter for so long that polishing it is not worth more runs."""
        return time.monotonic() > self._patient_until

    def prepare(self, shape: Shape, record: Record, below: Weight | None = None) -> Candidate | None:
        """Return the edited record as a candidate, unless it is illegal, not below that weight, or known to
        pass.
        """
        self._check_time()
        for last_try in (False, True):
            data = write_input(shape, record)
            if self._fails.get(digest_of(data)) is False:
                return None
            weight = weigh(data)
            if below and data == below.text:
                return None
            try:
                legal = read_input(shape, data)
            except Violation:
                record = record if last_try else fitted(shape.body, record)
            else:
                return None if below and weight >= below else Candidate(weight, legal)
        return None

    def first_failing(self, inputs: Sequence[bytes]) -> int | None:
        self._check_time()
        digests = list(map(digest_of, inputs))
        known = next((position for position, digest in enumerate(digests) if self._fails.get(digest)), None)
        unknown = {d: data for d, data in zip(digests[:known], inputs, strict=False) if d not in self._fails}
        hit = self._first_failing(list(unknown.values())) if unknown else None
        self._fails |= dict.fromkeys(list(unknown)[:hit], False)
        if hit is None:
            return known
        digest = list(unknown)[hit]
        self._fails[digest] = True
        return digests.index(digest)

    def _check_time(self) -> None:
        if time.monotonic() > self._deadline:
            raise OutOfTime
