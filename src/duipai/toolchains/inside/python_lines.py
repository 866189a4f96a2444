"""Marks the lines of a script that run, in a file with a byte per line. audit/coverage.py reads it."""

import dis
import mmap
import sys
import threading
from types import CodeType, FrameType
from typing import Any

HAS_CODE, RAN = 1, 2


def watch(script: CodeType, path: str) -> None:
    """The file is mapped, so a mark lasts however the run ends, and all runs share their marks."""
    waiting = lines_by_code(script)
    size = max(set().union({0}, *waiting.values())) + 1
    with open(path, "a+b", buffering=0) as file:
        file.write(bytes(max(0, size - file.tell())))
        marks = mmap.mmap(file.fileno(), size)
    for lines in waiting.values():
        for line in lines:
            marks[line] = max(marks[line], HAS_CODE)

    def on_line(frame: FrameType, event: str, _argument: object) -> Any:
        marks[frame.f_lineno or 0] = RAN
        return on_line

    def on_call(frame: FrameType, event: str, _argument: object) -> Any:
        lines = waiting.get(id(frame.f_code))
        while lines and marks[lines[-1]] == RAN:
            lines.pop()
        return on_line if lines else None  # a function that has all run is left to go at full speed

    threading.settrace(on_call)
    sys.settrace(on_call)


def lines_by_code(code: CodeType) -> "dict[int, list[int]]":
    """For the code and each function in it, by identity: the lines that have instructions."""
    found = {id(code): [line for _offset, line in dis.findlinestarts(code) if line]}
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            found.update(lines_by_code(constant))
    return found
