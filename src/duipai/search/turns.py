"""Which program keeps a search waiting."""

import time
from collections import defaultdict
from threading import Lock, get_ident
from typing import NamedTuple

from duipai.model import Role

_LONG_SECONDS = 1  # a whole batch of quick runs takes far less


class Wait(NamedTuple):
    role: Role
    seconds: float


class Turns:
    """Each worker says whose turn it is. A turn that was cut short stays on record."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._running: dict[int, tuple[Role, float]] = {}
        self._seconds: defaultdict[Role, float] = defaultdict(float)

    def begin(self, role: Role | None) -> None:
        now = time.perf_counter()
        with self._lock:
            if last := self._running.pop(get_ident(), None):
                self._seconds[last[0]] += now - last[1]
            if role:
                self._running[get_ident()] = role, now

    def forget_running(self) -> None:
        with self._lock:
            self._running.clear()

    @property
    def longest(self) -> Wait | None:
        """The running turn, if one is long."""
        with self._lock:
            waits = [Wait(role, time.perf_counter() - since) for role, since in self._running.values()]
        return max(
            (wait for wait in waits if wait.seconds > _LONG_SECONDS),
            key=lambda wait: wait.seconds,
            default=None,
        )

    def share_of(self, role: Role) -> float:
        with self._lock:
            return self._seconds[role] / (sum(self._seconds.values()) or 1)
