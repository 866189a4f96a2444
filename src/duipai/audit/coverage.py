"""Finds the lines of a solution that no audited run has reached."""

import ast
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from duipai.audit.findings import source_lines
from duipai.audit.instrument import Instrumented, compiled_copy
from duipai.text import decode
from duipai.toolchains.program import Runtime
from duipai.toolchains.scripts import parse_python
from duipai.toolchains.sources import code_only
from duipai.toolchains.tools import Tool, find_tool

_MARKS = "lines"
_HAS_CODE, _RAN = 1, 2  # as in python_lines.py
# A compiler hangs clean-up and implicit members on lines that say nothing themselves.
_SAYS_NOTHING = re.compile(
    r"(?:[\s{}();,]|else|do|try|(?:struct|class|union)\s[^(]*$)*(?://.*|/\*.*)?|(?:except|finally)\b.*:"
)
_ENDS_WITHOUT_COUNTS = re.compile(rb"\b(?:_exit|_Exit|quick_exit)\b")


class _Function(NamedTuple):
    name: str
    header: int  # the line that names it
    body: range


def recording_in(folder: Path) -> dict[str, str]:
    """Return the environment under which an instrumented program keeps its counts in this folder."""
    return {"GCOV_PREFIX": str(folder), "GCOV_PREFIX_STRIP": "1000", "DUIPAI_LINES": str(folder / _MARKS)}


def unreached_lines(built: Instrumented, folder: Path) -> dict[int, str] | None:
    """Return their text by number, or None if the runs left no record that can be trusted.

    A function that never ran is left out unless a line that ran names it: it is a spare part of the user's
    template, or the line that would have called it is listed.
    """
    assert built.program.source
    lines = source_lines(built.program.source)
    if built.program.runtime is Runtime.PYTHON:
        ran, functions = _marked_by_python(folder), _python_functions(built.program.source)
    else:
        listing = _gcov_listing(built, folder)
        ran, functions = read_listing(listing), _listed_functions(listing, lines)
    if not any(ran.values()):
        return None
    words = {
        number: set(re.findall(r"\w+", code_only(code))) for number, code in lines.items() if ran.get(number)
    }
    spare = {
        number
        for name, header, body in functions
        if not any(map(ran.get, body)) and not any(name in words[other] for other in words.keys() - {header})
        for number in body
    }
    return {
        number: code
        for number, code in lines.items()
        if ran.get(number) is False and number not in spare and not _SAYS_NOTHING.fullmatch(code)
    }


def _python_functions(source: Path) -> Iterator[_Function]:
    with suppress(SyntaxError, ValueError, OSError):  # it is for a newer Python, or was edited meanwhile
        for node in ast.walk(parse_python(decode(source.read_bytes()))):
            if isinstance(node, ast.FunctionDef):
                yield _Function(
                    node.name, node.lineno, range(node.body[0].lineno, (node.end_lineno or 0) + 1)
                )


def _listed_functions(listing: bytes, lines: dict[int, str]) -> Iterator[_Function]:
    """Yield the functions in gcov's listing. A lambda, whose symbol starts with _ZZ, is part of its owner."""
    headers = re.findall(rb"(?m)^function (?!_ZZ)\S+ called.*\n(?:function .*\n)*[^:\n]+: *(\d+):", listing)
    for start, end in pairwise([*sorted(set(map(int, headers))), len(lines) + 1]):
        name = re.search(r"(\w+)\s*\(", lines.get(start, ""))
        yield _Function(name[1] if name else "", start, range(start, end))


def _marked_by_python(folder: Path) -> dict[int, bool]:
    marks = (folder / _MARKS).read_bytes() if (folder / _MARKS).exists() else b""
    return {line: mark == _RAN for line, mark in enumerate(marks) if mark in (_HAS_CODE, _RAN)}


def _gcov_listing(built: Instrumented, folder: Path) -> bytes:
    copy = compiled_copy(built.program)
    counts = [path.name for path in folder.glob("*.gcda") if _is_own(path, copy)]
    if not counts or _ENDS_WITHOUT_COUNTS.search(copy.read_bytes()):
        return b""
    for path in (copy, *copy.parent.glob("*.gcno")):
        shutil.copyfile(path, folder / path.name)
    for reader, arguments in _readers_for(built.tool):
        # With -r it leaves out the library's headers, which have absolute paths. -b adds the functions.
        if reader.run([*arguments, "-r", "-b", *counts], folder).succeeded and (
            listed := list(folder.glob("*.gcov"))
        ):
            return listed[0].read_bytes()
    return b""


def _is_own(counts: Path, copy: Path) -> bool:
    """Tell whether these are the source's counts, and not those of a grader that is linked with it."""
    return copy.with_name(f"{counts.stem}.gcno").exists()


def read_listing(listing: bytes) -> dict[int, bool]:
    """Return whether each line with code ran. A template's line is listed for each type; any run counts."""
    ran: dict[int, bool] = {}
    # Lines that only an exception can reach are marked =====, and left out.
    for count, number in re.findall(rb"(?m)^ *(#####|-?\d+)\*?: *(\d+):", listing):
        ran[int(number)] = ran.get(int(number), False) or count != b"#####"
    return ran


def _readers_for(compiler: Tool) -> Iterator[tuple[Tool, list[str]]]:
    """Yield the programs that read counts, the compiler's own first: each reads only its own version."""
    path = Path(compiler.path)
    gcov, llvm_cov = (
        str(path.with_name(re.sub(r"clang(\+\+)?|[gc]\+\+|g?cc", name, path.name)))
        for name in ("gcov", "llvm-cov")
    )
    readers = [([gcov, "gcov"], []), ([llvm_cov, "llvm-cov"], ["gcov"])]
    for names, arguments in reversed(readers) if compiler.is_clang else readers:
        if reader := find_tool(names, compiler.stop):
            yield reader, arguments
