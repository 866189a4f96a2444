"""Serves runs of a script from a warm interpreter. runners/exchange.py describes the records."""

from __future__ import annotations

import ast
import atexit
import gc
import importlib
import io
import mmap
import os
import resource
import struct
import sys
from contextlib import suppress
from time import perf_counter_ns, process_time_ns
from types import CodeType
from typing import Any, NoReturn

GO, DONE, EXCHANGE, INPUT, OUTPUT, ERRORS = range(200, 206)
HEADER, REQUEST, REPLY = struct.Struct("6q"), struct.Struct("4q"), struct.Struct("6q")
STREAMS = ("stdin", "stdout", "stderr")


class Script:
    """Runs the script once per call, and returns the wait status, the CPU nanoseconds and the peak KiB."""

    def __init__(self, host: Any) -> None:
        self._host, self._chance = host, host.Chance()
        imported = import_ahead(sys.argv[1])
        self._code: CodeType = host.load()
        host.connect_files()
        modules = [sys.modules[name] for name in {"sys", "builtins", *imported}]
        self._namespaces = [(vars(module), dict(vars(module))) for module in modules]
        self._recursion_limit = sys.getrecursionlimit()
        self._digit_limit = getattr(sys, "get_int_max_str_digits", int)()
        self._path = list(sys.path)
        self._encodings = [(getattr(sys, name).encoding, getattr(sys, name).errors) for name in STREAMS]
        self._original_streams = [getattr(sys, name) for name in STREAMS]  # held, or they would close
        gc.collect()
        getattr(gc, "freeze", int)()  # a forked run that collected these would copy all their pages

    def run_forked(self, seed: int) -> tuple[int, int, int]:
        child = os.fork()
        if child == 0:
            code = 1
            try:
                code = self._run(seed, forked=True)
            finally:
                os._exit(code & 255)
        _, status, usage = os.wait4(child, 0)
        return status, int((usage.ru_utime + usage.ru_stime) * 1e9), usage.ru_maxrss

    def run_in_place(self, seed: int) -> tuple[int, int, int]:
        started = process_time_ns()
        code = self._run(seed, forked=False)
        cpu_nanoseconds = process_time_ns() - started
        sys.setrecursionlimit(self._recursion_limit)
        if self._digit_limit:
            sys.set_int_max_str_digits(self._digit_limit)
        for namespace, original in self._namespaces:
            namespace.update(original)
            for name in namespace.keys() - original.keys() if len(namespace) > len(original) else ():
                del namespace[name]
        sys.path[:] = self._path
        return (code & 255) << 8, cpu_nanoseconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss

    def _run(self, seed: int, forked: bool) -> int:
        self._chance.begin_run(seed)
        streams = self._open_streams()
        module = self._host.new_main()
        code: int = self._host.execute(self._code, module)
        if forked:  # what the interpreter does before it ends
            if "threading" in sys.modules:
                sys.modules["threading"]._shutdown()
            atexit._run_exitfuncs()
        for stream in (sys.stdout, *streams[1:]):
            with suppress(ValueError, AttributeError):  # closed, or replaced with a stand-in
                stream.flush()
        vars(module).clear()  # which closes the files that it left open
        sys.stdin, sys.stdout, sys.stderr = streams
        return code

    def _open_streams(self) -> list[Any]:
        streams = []
        for number, name in enumerate(STREAMS):
            os.dup2(INPUT + number, number)
            raw = io.FileIO(number, "w" if number else "r", closefd=False)
            buffered: Any = io.BufferedWriter(raw) if number else io.BufferedReader(raw)
            streams.append(io.TextIOWrapper(buffered, *self._encodings[number], newline="\n"))
            vars(sys)[name] = vars(sys)[f"__{name}__"] = streams[-1]
        return streams


def import_ahead(path: str) -> list[str]:
    """Import the installed modules that the script starts with, once for all runs."""
    with open(path, encoding="utf-8") as source:
        statements = ast.parse(source.read()).body
    names = [alias.name for node in statements if isinstance(node, ast.Import) for alias in node.names]
    names += [node.module for node in statements if isinstance(node, ast.ImportFrom) and node.module]
    for name in names:
        # The user's own modules are not on the path yet: they have to run each time.
        with suppress(ImportError):
            importlib.import_module(name)
    return [name for name in names if name in sys.modules]


def collect(stream: int) -> bytes:
    size = os.lseek(stream, 0, os.SEEK_END)
    if not size:
        return b""
    content = os.pread(stream, size, 0)
    os.ftruncate(stream, 0)
    return content


def open_channel() -> None:
    os.dup2(0, GO)
    os.dup2(1, DONE)
    for number in range(EXCHANGE, ERRORS + 1):
        file = os.open(
            os.environ["DUIPAI_CHANNEL"] + str(number), os.O_RDWR | (number >= OUTPUT) * os.O_APPEND
        )
        os.dup2(file, number)
        os.close(file)
    os.dup2(OUTPUT, 1)


def serve(host: Any) -> NoReturn:
    open_channel()
    script = Script(host)
    run = script.run_in_place if os.environ.pop("DUIPAI_SERVE") == "rewind" else script.run_forked
    exchange = mmap.mmap(EXCHANGE, 0)
    name = sys.argv[0]
    while os.write(DONE, b".") and os.read(GO, 1):
        count, finished, start, end, limit, stream_bytes = HEADER.unpack_from(exchange)
        at, status = HEADER.size, 0
        while finished < count and not status and end < limit:
            seed, _, arguments_size, input_size = REQUEST.unpack_from(exchange, at)
            input_at = at + REQUEST.size + arguments_size
            sys.argv = [name, *os.fsdecode(exchange[at + REQUEST.size : input_at]).split("\0")[:-1]]
            at = input_at + input_size
            os.pwrite(INPUT, exchange[input_at:at], 0)
            os.ftruncate(INPUT, input_size)
            os.lseek(INPUT, 0, os.SEEK_SET)
            started = perf_counter_ns()
            status, cpu, peak = run(seed)
            wall, output, errors = perf_counter_ns() - started, collect(OUTPUT), collect(ERRORS)
            reply = REPLY.pack(status, cpu, wall, peak, len(output), len(errors)) + output + errors
            exchange[end : end + len(reply)] = reply
            finished, end = finished + 1, end + len(reply)
            exchange[: HEADER.size] = HEADER.pack(count, finished, start, end, limit, stream_bytes)
    os._exit(0)
