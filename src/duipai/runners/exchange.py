"""A resident process takes requests and gives replies through this shared file, a batch at a time.

All numbers are native 64-bit integers. The file is laid out in columns, which Python can write and read
without a step of its own for each test.

    header       count, finished, argument_count, stream_bytes,
                 arguments_at, inputs_at, texts_end, texts_limit
    seeds        one for each request, or -1 for none
    input sizes  one for each request
    replies      for each request: status, CPU nanoseconds, wall nanoseconds, peak KiB (0 if unknown),
                 and the sizes of its three texts
    arguments    argument_count for each request, each ended by NUL
    inputs       end to end
    texts        for each reply: stdout, stderr and the output file, each cut at stream_bytes

A status is a wait status, or on Windows an exit code. The process writes a byte to DONE when it is ready, and
waits for one from GO. It ends a batch early after a status other than 0, or once texts_end reaches
texts_limit. processes/channel.py says how it finds the pipes and the files.
"""

import io
import os
import struct
import sys
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate, chain, repeat
from mmap import mmap
from operator import add, truediv

from duipai.data import MOST_BYTES_HELD
from duipai.model import Request, Run
from duipai.processes.channel import read_status

_HEADER = struct.Struct("8q")
_REPLY_NUMBERS = 7
_MOST_REQUESTS = 4096
_BATCH_BYTES = 1 << 20  # of requests, and of texts, after which a batch takes no more
_LATER_FIELDS = Run(b"")[Run._fields.index("crash") :]
EXCHANGE_BYTES = 4 * _BATCH_BYTES + 4 * MOST_BYTES_HELD


class Exchange:
    """Writes the requests for a program that always takes these arguments first, and reads the replies."""

    def __init__(self, memory: mmap, arguments: Sequence[str], stream_bytes: int) -> None:
        self._memory = memory
        self._argument_count = len(arguments)
        self._around_seed = _packed(arguments).split(b"{seed}")
        self._replies_at = self._texts_at = 0
        self._stream_bytes = stream_bytes

    def send(self, requests: Sequence[Request]) -> int:
        """Write as many of the requests as make a batch, and return how many."""
        inputs, seeds, given = zip(*requests[:_MOST_REQUESTS], strict=True)
        words = self._arguments_for(seeds, given)
        too_large = MOST_BYTES_HELD + 1
        sizes = [len(data) if isinstance(data, bytes) else too_large for data in inputs]
        count = bisect_right(list(accumulate(map(add, sizes, map(len, words)))), _BATCH_BYTES)
        if not (count := count or int(sizes[0] < too_large)):
            return 0
        numbers = [-1 if seed is None else seed for seed in seeds[:count]] + sizes[:count]
        arguments, texts = b"".join(words[:count]), b"".join(inputs[:count])
        self._replies_at = _HEADER.size + 8 * len(numbers)
        arguments_at = self._replies_at + 8 * _REPLY_NUMBERS * count
        inputs_at = arguments_at + len(arguments)
        end = self._texts_at = inputs_at + len(texts)
        limit = end + min(_BATCH_BYTES, self._stream_bytes)  # so a text that is cut comes last
        argument_count = self._argument_count + len(given[0])
        header = (count, 0, argument_count, self._stream_bytes, arguments_at, inputs_at, end, limit)
        struct.pack_into(f"{len(header) + len(numbers)}q", self._memory, 0, *header, *numbers)
        self._memory[arguments_at:inputs_at], self._memory[inputs_at:end] = arguments, texts
        return count

    def finished(self) -> int:
        """Return how many runs of the batch have ended so far."""
        return int(_HEADER.unpack_from(self._memory)[1])

    def receive(self) -> tuple[list[Run], list[bytes]]:
        """Return the finished runs, and what each wrote to the output file."""
        _count, finished, *_others, texts_end, _limit = _HEADER.unpack_from(self._memory)
        numbers = struct.unpack_from(f"{_REPLY_NUMBERS * finished}q", self._memory, self._replies_at)
        statuses, cpu, wall, peaks_kib, *sizes = (numbers[at::_REPLY_NUMBERS] for at in range(_REPLY_NUMBERS))
        read = io.BytesIO(self._memory[self._texts_at : texts_end]).read
        texts = list(map(read, chain.from_iterable(zip(*sizes, strict=True))))
        if sys.platform == "win32":  # as data.undo_text_mode does for a fresh run
            texts = [text.replace(b"\r\n", b"\n") for text in texts]
        times = (map(truediv, nanoseconds, repeat(1e9)) for nanoseconds in (cpu, wall))
        peaks = [kib << 10 or None for kib in peaks_kib]
        rows = zip(
            texts[0::3], texts[1::3], repeat(0), *times, peaks, *map(repeat, _LATER_FIELDS), strict=False
        )
        runs = list(map(tuple.__new__, repeat(Run), rows))
        if runs and statuses[-1]:
            code, crash = read_status(statuses[-1])
            runs[-1] = runs[-1]._replace(exit_code=code, crash=crash)
        return runs, texts[2::3]

    def _arguments_for(self, seeds: Sequence[int | None], given: Sequence[Sequence[str]]) -> list[bytes]:
        if len(around := self._around_seed) > 1:
            own = [(b"%d" % (seed or 0)).join(around) for seed in seeds]
        else:
            own = around * len(seeds)
        return list(map(add, own, map(_packed, given))) if given[0] else own


def _packed(arguments: Sequence[str]) -> bytes:
    return b"".join(os.fsencode(word) + b"\0" for word in arguments)
