"""The shared file through which a resident process takes requests and gives replies, a batch at a time.

The file holds a header, the requests and then the replies; all numbers are native 64-bit integers.

    header    count, finished, replies_start, replies_end, replies_limit, stream_bytes
    request   seed (-1 for none), argument_count, arguments_size, input_size;
              then the arguments, each ended by NUL, and the input
    reply     status, CPU nanoseconds, wall nanoseconds, peak KiB (0 if unknown), output_size,
              errors_size; then both texts

A status is a wait status, or on Windows an exit code. The process writes a byte to DONE when it is ready, and
waits for one from GO. It ends a batch early after a status other than 0, or once replies_end passes
replies_limit. INPUT, OUTPUT and ERRORS are the files behind the program's streams. processes/channel.py says
how the process finds all these.
"""

import os
import struct
from collections.abc import Sequence
from mmap import mmap

from duipai.data import MOST_BYTES_HELD
from duipai.model import Request, Run
from duipai.processes.channel import read_status
from duipai.runners.launch import arguments_for
from duipai.toolchains.program import Program

STREAM_BYTES = MOST_BYTES_HELD

_HEADER = struct.Struct("6q")
_REQUEST = struct.Struct("4q")
_REPLY = struct.Struct("6q")
_BATCH_BYTES = 1 << 20  # of requests, and of replies, after which a batch takes no more
EXCHANGE_BYTES = 4 * _BATCH_BYTES + 3 * STREAM_BYTES


class Exchange:
    def __init__(self, memory: mmap) -> None:
        self._memory = memory

    def send(self, program: Program, requests: Sequence[Request]) -> int:
        """Write as many of the requests as make a batch, and return how many."""
        records: list[bytes] = []
        size = _HEADER.size
        for request in requests:
            data, seed, given = request
            if not isinstance(data, bytes) or len(data) > STREAM_BYTES or size > _BATCH_BYTES:
                break
            words = arguments_for(program, request) if program.arguments else given
            arguments = os.fsencode("\0".join(words) + "\0") if words else b""
            header = _REQUEST.pack(-1 if seed is None else seed, len(words), len(arguments), len(data))
            records += (header + arguments, data)
            size += _REQUEST.size + len(arguments) + len(data)
        count = len(records) // 2
        header = _HEADER.pack(count, 0, size, size, size + _BATCH_BYTES, STREAM_BYTES)
        self._memory[:size] = b"".join([header, *records])
        return count

    def finished(self) -> int:
        return self._header()[1]

    def receive(self) -> list[Run]:
        _count, finished, start, end, *_limits = self._header()
        replies = self._memory[start:end]
        runs = []
        at = 0
        for _ in range(finished):
            status, cpu, wall, peak_kib, output_size, errors_size = _REPLY.unpack_from(replies, at)
            output_at = at + _REPLY.size
            errors_at = output_at + output_size
            at = errors_at + errors_size
            code, crash = read_status(status) if status else (0, None)
            output, errors = replies[output_at:errors_at], replies[errors_at:at]
            runs.append(Run(output, errors, code, cpu / 1e9, wall / 1e9, peak_kib << 10 or None, crash))
        return runs

    def _header(self) -> tuple[int, ...]:
        return _HEADER.unpack_from(self._memory)
