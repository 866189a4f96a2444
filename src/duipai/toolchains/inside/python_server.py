"""Serves runs of a script from a warm interpreter. runners/exchange.py describes the records."""

import ast
import atexit
import gc
import importlib
import io
import mmap
import os
import re
import struct
import sys
from contextlib import suppress
from time import perf_counter, process_time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

if sys.platform != "win32":
    import resource

GO, DONE, EXCHANGE, INPUT, OUTPUT, ERRORS, OUTPUT_FILE = range(200, 207)
HEADER, REPLY, NUMBER = struct.Struct("8q"), struct.Struct("7q"), struct.Struct("q")
FINISHED_AT, TEXTS_END_AT = 8, 48
NEWLINE = None if sys.platform == "win32" else "\n"  # as the interpreter sets its own streams
STREAMS = ("stdin", "stdout", "stderr")
# What a script needs to get below its streams' buffers, or to tell them from those of real files.
NEEDS_FILES = r"\b(?:os|open|fileno|FileIO|raw|peek|close|closed|detach|name|mode|Buffered\w+)\b"


class Files:
    """Connects the program's streams to the channel's files."""

    def open(self, data: bytes) -> "list[Any]":
        os.lseek(INPUT, 0, os.SEEK_SET)
        os.write(INPUT, data)
        os.ftruncate(INPUT, len(data))
        os.lseek(INPUT, 0, os.SEEK_SET)
        for number in range(3):
            os.dup2(INPUT + number, number)
        writers = [io.BufferedWriter(io.FileIO(number, "w", closefd=False)) for number in (1, 2)]
        return [io.BufferedReader(io.FileIO(0, closefd=False)), *writers]

    def collect(self) -> "list[bytes]":
        return [self._take(stream) for stream in (OUTPUT, ERRORS, OUTPUT_FILE)]

    def _take(self, stream: int) -> bytes:
        size = os.lseek(stream, 0, os.SEEK_END)
        if not size:
            return b""
        os.lseek(stream, 0, os.SEEK_SET)
        content = os.read(stream, size)
        os.ftruncate(stream, 0)
        return content


class Buffers:
    """Keeps the program's streams in memory, where they cost no system call."""

    class Lasting(io.BytesIO):
        def close(self) -> None:
            """A text stream that is dropped must not take the content with it."""

        def fileno(self) -> int:
            return -1  # `input` asks each time, and would be slow to handle an error

    def open(self, data: bytes) -> "list[Any]":
        self._buffers = [self.Lasting(data), self.Lasting(), self.Lasting()]
        return self._buffers

    def collect(self) -> "list[bytes]":
        return [self._buffers[1].getvalue(), self._buffers[2].getvalue(), b""]


class Script:
    """Runs the script once per call, and returns the status, the CPU seconds and the peak KiB."""

    def __init__(self, host: "Any", text: str) -> None:
        self._host, self._chance = host, host.Chance()
        imported = import_ahead(text)
        self._draws = bool({"random", "time"} & set(imported))
        self._code = host.load()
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

    def run_forked(self, seed: int, buffers: "list[Any]") -> "tuple[int, float, int]":
        child = os.fork()
        if child == 0:
            code = 1
            try:
                self._chance.begin_run(seed)
                code = self._run(buffers, forked=True)
            finally:
                os._exit(code & 255)
        _, status, usage = os.wait4(child, 0)
        return status, usage.ru_utime + usage.ru_stime, peak_kib(usage)

    def run_in_place(self, seed: int, buffers: "list[Any]") -> "tuple[int, float, int]":
        started = process_time()
        if self._draws:
            self._chance.begin_run(seed)
        code = self._run(buffers, forked=False)
        cpu_seconds = process_time() - started
        sys.setrecursionlimit(self._recursion_limit)
        if self._digit_limit:
            sys.set_int_max_str_digits(self._digit_limit)
        for namespace, original in self._namespaces:
            namespace.update(original)
            for name in namespace.keys() - original.keys() if len(namespace) > len(original) else ():
                del namespace[name]
        sys.path[:] = self._path
        if sys.platform == "win32":
            return code, cpu_seconds, 0
        return (code & 255) << 8, cpu_seconds, peak_kib(resource.getrusage(resource.RUSAGE_SELF))

    def _run(self, buffers: "list[Any]", forked: bool) -> int:
        streams = [io.TextIOWrapper(buffers[at], *self._encodings[at], newline=NEWLINE) for at in range(3)]
        sys.stdin, sys.stdout, sys.stderr = streams
        vars(sys).update(__stdin__=sys.stdin, __stdout__=sys.stdout, __stderr__=sys.stderr)
        module = self._host.new_main()
        code: int = self._host.execute(self._code, module)
        if forked:  # what the interpreter does before it ends
            if "threading" in sys.modules:
                sys.modules["threading"]._shutdown()
            atexit._run_exitfuncs()
        for stream in (sys.stdout, *streams[1:]):
            try:  # noqa: SIM105, since `suppress` would take a tenth of a small run
                stream.flush()
            except (ValueError, AttributeError):  # closed, or replaced with a stand-in
                pass
        vars(module).clear()  # which closes the files that it left open
        sys.stdin, sys.stdout, sys.stderr = streams
        return code


def peak_kib(usage: "Any") -> int:
    peak: int = usage.ru_maxrss
    return peak >> 10 if sys.platform == "darwin" else peak


def import_ahead(text: str) -> "list[str]":
    """Import the installed modules that the script starts with, and name those that it imports anywhere."""
    tree = ast.parse(text)
    for name in imported_by(tree.body):
        # The user's own modules are not on the path yet: they have to run each time.
        with suppress(ImportError):
            importlib.import_module(name)
    return [name for name in imported_by(list(ast.walk(tree))) if name in sys.modules]


def imported_by(nodes: "list[Any]") -> "list[str]":
    names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    return names + [node.module for node in nodes if isinstance(node, ast.ImportFrom) and node.module]


def open_channel() -> mmap.mmap:
    os.dup2(0, GO)
    os.dup2(1, DONE)
    for number in range(EXCHANGE, OUTPUT_FILE + 1):
        flags = os.O_RDWR | getattr(os, "O_BINARY", 0) | (number >= OUTPUT) * os.O_APPEND
        file = os.open(os.environ["DUIPAI_CHANNEL"] + str(number), flags)
        os.dup2(file, number)
        os.close(file)
    os.dup2(OUTPUT, 1)
    return mmap.mmap(EXCHANGE, 0)


def serve(host: "Any") -> "NoReturn":
    exchange = open_channel()
    with open(sys.argv[1], encoding="utf-8") as source:
        text = source.read()
    script = Script(host, text)
    rewinds = os.environ.pop("DUIPAI_SERVE") == "rewind"
    run = script.run_in_place if rewinds else script.run_forked
    streams = Buffers() if rewinds and not re.search(NEEDS_FILES, text) else Files()
    name = sys.argv[0]
    while os.write(DONE, b".") and os.read(GO, 1):
        answer_batch(exchange, name, run, streams)
    os._exit(0)


def answer_batch(exchange: mmap.mmap, name: str, run: "Any", streams: "Any") -> None:
    count, _, argument_count, most, arguments_at, input_at, end, limit = HEADER.unpack_from(exchange)
    numbers = struct.unpack_from(f"{2 * count}q", exchange, HEADER.size)
    words = os.fsdecode(exchange[arguments_at:input_at]).split("\0")
    for at in range(count):
        sys.argv = [name, *words[at * argument_count : (at + 1) * argument_count]]
        data = exchange[input_at : input_at + numbers[count + at]]
        input_at += len(data)
        started = perf_counter()
        status, cpu, peak = run(numbers[at], streams.open(data))
        wall = perf_counter() - started
        texts = [content[:most] for content in streams.collect()]
        reply = (status, int(cpu * 1e9), int(wall * 1e9), peak, *map(len, texts))
        REPLY.pack_into(exchange, arguments_at - (count - at) * REPLY.size, *reply)
        exchange.seek(end)
        end += exchange.write(b"".join(texts))
        NUMBER.pack_into(exchange, TEXTS_END_AT, end)
        NUMBER.pack_into(exchange, FINISHED_AT, at + 1)
        if status or end >= limit:
            return
