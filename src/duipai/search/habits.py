"""With no validator, watch the reference: an illegal input often makes it act as on no legal one."""

import re
import time
from collections.abc import Iterable

from duipai.data import Data, digest_of, head_of
from duipai.model import Request
from duipai.runners.base import Runner

_FILLER = b"\n" + b"2 " * 63 + b"2\n"
_MOST_SAMPLES = 10
_LEAST_SAMPLES = 5  # for a habit that could be a coincidence
_SECONDS = 0.3
_INFINITY_DIGITS = 9


class Habits:
    """What the reference does on the legal inputs, the first of which is the one being shrunk."""

    def __init__(self, reference: Runner, seed: int, legal: Iterable[bytes]) -> None:
        self._reference, self._seed = reference, seed
        self._always_answers = self._stops_at_the_end = self._needs_the_end = True
        self._most_digits = _INFINITY_DIGITS - 1
        deadline, seen = time.monotonic() + _SECONDS, 0
        for data in legal:
            if seen >= _MOST_SAMPLES or (seen and time.monotonic() > deadline):
                break
            run = reference.run([Request(data, seed)])[0]
            if run.exceeded:  # the others would take as long
                break
            if run.clean:
                seen += 1
                self._learn(data, run.output)
        self._stops_at_the_end &= seen > 0
        self._needs_the_end &= seen >= _LEAST_SAMPLES

    def _learn(self, data: bytes, answer: Data) -> None:
        self._always_answers &= _digits(answer) is not None
        self._most_digits = max(self._most_digits, (_digits(answer) or 0) + 2 * (_digits(data) or 0) // 9)
        self._stops_at_the_end = self._stops_at_the_end and not self._reads_past(data, answer)
        self._needs_the_end = self._needs_the_end and not self._ignores_last_line(data, answer)

    def kept_on(self, data: bytes, answer: Data) -> bool:
        digits = _digits(answer)
        return not (
            (self._always_answers if digits is None else digits > self._most_digits)  # an "infinity" leaked
            or (self._stops_at_the_end and self._reads_past(data, answer))
            or (self._needs_the_end and self._ignores_last_line(data, answer))
        )

    def _reads_past(self, data: bytes, answer: Data) -> bool:
        return self._differs(data + _FILLER, answer)

    def _ignores_last_line(self, data: bytes, answer: Data) -> bool:
        rest = data.rstrip().rpartition(b"\n")[0]
        return not (rest and (self._differs(rest + _FILLER, answer) or self._differs(rest + b"\n", answer)))

    def _differs(self, data: bytes, answer: Data) -> bool:
        run = self._reference.run([Request(data, self._seed)])[0]
        return not run.clean or digest_of(run.output) != digest_of(answer)


def _digits(text: Data) -> int | None:
    """Return the length of the longest whole number in the text, or None if the text is blank."""
    head = head_of(text, 1 << 16)
    return max(map(len, re.findall(rb"(?<![.\d])\d+", head)), default=0) if head.strip() else None
