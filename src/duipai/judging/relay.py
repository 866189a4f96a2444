"""Carries what a solution and an interactor say to each other, and keeps a record of it."""

import os
import sys
import time
from collections import deque
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from queue import SimpleQueue
from threading import Event, Lock, Thread

import xxhash

from duipai.model import MIB, Role

_CHUNK_BYTES = 1 << 16
_MOST_BYTES_WAITING = 32 * MIB
_MOST_BYTES_KEPT = MIB // 2  # of the start of a conversation, and again of its end
_TURN_BYTES = 16  # what a turn is charged beyond its text, so that tiny turns are bounded too
_MARKS = {Role.INTERACTOR: b"< ", Role.SOLUTION: b"> "}


@dataclass(frozen=True)
class Transcript:
    """Holds what the two programs said to each other."""

    text: bytes  # "< " before each line that the solution was sent, "> " before each that it wrote
    digest: int  # of all that each side said, however the two were interleaved
    sent: bytes  # to the solution
    written: bytes  # by the solution
    whole: bool  # if not, the middle of the three texts is missing


class Recorder:
    """Keeps the start and the end of a conversation."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._start: list[tuple[Role, bytes]] = []
        self._end: deque[tuple[Role, bytes]] = deque()
        self._start_size = self._end_size = 0
        self._cut = False
        self._digests = {role: xxhash.xxh3_64() for role in _MARKS}
        self.turns = 0

    def record(self, speaker: Role, chunk: bytes) -> None:
        with self._lock:
            self._digests[speaker].update(chunk)
            self.turns += 1
            if self._start_size < _MOST_BYTES_KEPT:
                self._start.append((speaker, chunk))
                self._start_size += len(chunk) + _TURN_BYTES
                return
            self._end.append((speaker, chunk))
            self._end_size += len(chunk) + _TURN_BYTES
            while self._end_size > _MOST_BYTES_KEPT:
                self._end_size -= len(self._end.popleft()[1]) + _TURN_BYTES
                self._cut = True

    def transcript(self) -> Transcript:
        parts = [self._start, list(self._end)] if self._cut else [[*self._start, *self._end]]
        digest = xxhash.xxh3_64_intdigest(b"".join(digest.digest() for digest in self._digests.values()))
        text = b"...\n".join(map(_marked, parts))
        sent, written = (
            b"".join(chunk for part in parts for speaker, chunk in part if speaker is role)
            for role in (Role.INTERACTOR, Role.SOLUTION)
        )
        return Transcript(text, digest, sent, written, not self._cut)


def _marked(turns: list[tuple[Role, bytes]]) -> bytes:
    speeches = (
        (_MARKS[speaker], b"".join(chunk for _speaker, chunk in chunks))
        for speaker, chunks in groupby(turns, key=itemgetter(0))
    )
    return b"".join(
        mark + text.removesuffix(b"\n").replace(b"\n", b"\n" + mark) + b"\n" for mark, text in speeches
    )


class Relay:
    """Carries one direction of a conversation, through two pipes with us in between.

    Standing between the programs settles who failed first without a race. The listener sees the end of its
    input only after `pass_on_end`, and the speaker's pipe breaks only after `hang_up`.
    """

    def __init__(self, speaker: Role, recorder: Recorder) -> None:
        self._source, self.speaker_end = os.pipe()
        self.listener_end, self._sink = os.pipe()
        os.set_blocking(self._sink, False)
        self._speaker, self._recorder = speaker, recorder
        self._waiting: SimpleQueue[bytes] = SimpleQueue()
        self.collected_bytes = self._delivered_bytes = 0
        self._may_end = Event()
        self._hung_up = False
        self.talked_on = False  # the speaker wrote after `hang_up`
        self.closed_at: float | None = None  # when the speaker closed its output
        self._threads = [Thread(target=job, daemon=True) for job in (self._collect, self._deliver)]
        for thread in self._threads:
            thread.start()

    def pass_on_end(self) -> None:
        self._may_end.set()

    @property
    def has_passed_on_end(self) -> bool:
        return self._may_end.is_set()

    def hang_up(self) -> None:
        self._hung_up = True

    def close(self) -> None:
        """Call it once both programs are gone, and our copies of their ends are closed."""
        self.pass_on_end()
        for thread in self._threads:
            thread.join()

    def _collect(self) -> None:
        while (chunk := os.read(self._source, _CHUNK_BYTES)) and not self._hung_up:
            if sys.platform == "win32":  # undo text mode, as the runners do
                chunk = chunk.replace(b"\r\n", b"\n")
            self._recorder.record(self._speaker, chunk)
            is_next = self.collected_bytes == self._delivered_bytes
            self.collected_bytes += len(chunk)
            # Waking the other thread takes longer than a whole turn, so it gets only what has to wait.
            if rest := self._write_some(chunk) if is_next else chunk:
                self._waiting.put(rest)
            while self.collected_bytes - self._delivered_bytes > _MOST_BYTES_WAITING:
                time.sleep(0.001)
        self.talked_on = bool(chunk)
        self.closed_at = time.perf_counter()
        os.close(self._source)
        self._waiting.put(b"")

    def _deliver(self) -> None:
        """Wait at a full pipe, so that two programs that both write before they read block nobody."""
        while chunk := self._waiting.get():
            with suppress(OSError):  # the listener has gone
                os.set_blocking(self._sink, True)
                written = 0
                while written < len(chunk):
                    written += os.write(self._sink, chunk[written:])
                os.set_blocking(self._sink, False)
            self._delivered_bytes += len(chunk)
        self._may_end.wait()
        os.close(self._sink)

    def _write_some(self, chunk: bytes) -> bytes:
        """Deliver as much as the pipe takes at once, and return the rest."""
        try:
            written = os.write(self._sink, chunk)
        except OSError:  # it is full, or the listener has gone
            return chunk
        self._delivered_bytes += written
        return chunk[written:]
