"""The shared file through which a resident process takes requests and gives replies, a batch at a time.

The file holds a header, the requests and then the replies. All numbers are native 64-bit integers.

    header    count, finished, replies_start, replies_end, replies_limit, stream_bytes
    request   seed (-1 for none), argument_count, arguments_size, input_size;
              then the arguments, each ended by NUL, and the input
    reply     status, CPU nanoseconds, wall nanoseconds, peak KiB (0 if unknown), and three texts' sizes;
              then what went to stdout, to stderr and to the output file, each cut at stream_bytes

A status is a wait status, or on Windows an exit code. The process writes a byte to DONE when it is ready, and
waits for one from GO. It ends a batch early after a status other than 0, or once replies_end reaches
replies_limit. processes/channel.py says how it finds the pipes and the files.
"""

import os
import struct
import sys
from collections.abc import Sequence
from mmap import mmap

from duipai.data import MOST_BYTES_HELD, undo_text_mode
from duipai.model import Request, Run
from duipai.processes.channel import read_status

_HEADER = struct.Struct("6q")
_REQUEST = struct.Struct("4q")
_REPLY = struct.Struct("7q")
_BATCH_BYTES = 1 << 20  # of requests, and of replies, after which a batch takes no more
_LATER_FIELDS = Run(b"")[Run._fields.index("crash") :]
EXCHANGE_BYTES = 4 * _BATCH_BYTES + 4 * MOST_BYTES_HELD


class Exchange:
    """Writes the requests for a program that always takes these arguments first, and reads the replies."""

    def __init__(self, memory: mmap, arguments: Sequence[str], output_bytes: int) -> None:
        self._memory = memory
        self._argument_count, self._arguments = len(arguments), _packed(arguments)
        self.stream_bytes = min(output_bytes, MOST_BYTES_HELD)

    def send(self, requests: Sequence[Request]) -> int:
        """Write as many of the requests as make a batch, and return how many."""
        records: list[bytes] = []
        size, pack, count, own = _HEADER.size, _REQUEST.pack, self._argument_count, self._arguments
        for data, seed, given in requests:
            if not isinstance(data, bytes) or len(data) > MOST_BYTES_HELD or size > _BATCH_BYTES:
                break
            words = own and own.replace(b"{seed}", b"%d" % (seed or 0))
            if given:
                words += _packed(given)
            records += (
                pack(-1 if seed is None else seed, count + len(given), len(words), len(data)),
                words,
                data,
            )
            size += _REQUEST.size + len(words) + len(data)
        # So a reply with a text that was cut is always the last.
        limit = size + min(_BATCH_BYTES, self.stream_bytes)
        header = _HEADER.pack(len(records) // 3, 0, size, size, limit, self.stream_bytes)
        self._memory[:size] = b"".join([header, *records])
        return len(records) // 3

    def finished(self) -> int:
        """Return how many runs of the batch have ended so far."""
        return int(_HEADER.unpack_from(self._memory)[1])

    def receive(self) -> tuple[list[Run], dict[int, bytes]]:
        """Return the finished runs, and by position what those that used the output file wrote there."""
        _count, finished, start, end, *_limits = _HEADER.unpack_from(self._memory)
        replies, unpack = self._memory[start:end], _REPLY.unpack_from
        runs, files, at, header_size = [], {}, 0, _REPLY.size
        for position in range(finished):
            status, cpu, wall, peak_kib, printed, complained, filed = unpack(replies, at)
            output = replies[at + header_size : (at := at + header_size + printed)]
            errors = replies[at : (at := at + complained)] if complained else b""
            if filed:
                files[position] = replies[at : (at := at + filed)]
            fields = (output, errors, 0, cpu / 1e9, wall / 1e9, peak_kib << 10 or None)
            runs.append(tuple.__new__(Run, fields + _LATER_FIELDS))  # a third of the cost of Run(...)
        if finished and status:
            code, crash = read_status(status)
            runs[-1] = runs[-1]._replace(exit_code=code, crash=crash)
        if sys.platform == "win32":
            runs = [Run(undo_text_mode(run.output), *run[1:]) for run in runs]
            files = {position: text.replace(b"\r\n", b"\n") for position, text in files.items()}
        return runs, files


def _packed(arguments: Sequence[str]) -> bytes:
    return b"".join(os.fsencode(word) + b"\0" for word in arguments)
