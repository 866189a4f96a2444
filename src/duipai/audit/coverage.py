"""The lines of a solution that no audited run has reached."""

import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from duipai.audit.findings import source_lines
from duipai.audit.instrument import Instrumented, compiled_copy
from duipai.toolchains.clang import is_clang
from duipai.toolchains.program import Runtime
from duipai.toolchains.tools import Tool, find_tool

_MARKS = "lines"
_HAS_CODE, _RAN = 1, 2  # as in python_lines.py
# A compiler hangs clean-up and implicit members on lines that say nothing themselves.
_SAYS_NOTHING = re.compile(
    r"(?:[\s{}();,]|else|do|try|(?:struct|class|union)\s[^(]*$)*(?://.*|/\*.*)?|(?:except|finally)\b.*:"
)
_ENDS_WITHOUT_COUNTS = re.compile(rb"\b(?:_exit|_Exit|quick_exit)\b")


def recording_in(folder: Path) -> dict[str, str]:
    """The environment under which an instrumented program keeps its counts in this folder."""
    return {"GCOV_PREFIX": str(folder), "GCOV_PREFIX_STRIP": "1000", "DUIPAI_LINES": str(folder / _MARKS)}


def unreached_lines(built: Instrumented, folder: Path) -> dict[int, str] | None:
    """Their text by number, or None if the runs left no record that can be trusted."""
    is_python = built.program.runtime is Runtime.PYTHON
    ran = _marked_by_python(folder) if is_python else _counted_by_gcov(built, folder)
    if not any(ran.values()):
        return None
    if all(ran.values()):
        return {}
    assert built.program.source
    return {
        number: code
        for number, code in source_lines(built.program.source).items()
        if ran.get(number) is False and not _SAYS_NOTHING.fullmatch(code)
    }


def _marked_by_python(folder: Path) -> dict[int, bool]:
    marks = (folder / _MARKS).read_bytes() if (folder / _MARKS).exists() else b""
    return {line: mark == _RAN for line, mark in enumerate(marks) if mark in (_HAS_CODE, _RAN)}


def _counted_by_gcov(built: Instrumented, folder: Path) -> dict[int, bool]:
    copy = compiled_copy(built.program)
    counts = [path.name for path in folder.glob("*.gcda")]
    if not counts or _ENDS_WITHOUT_COUNTS.search(copy.read_bytes()):
        return {}
    for path in (copy, *copy.parent.glob("*.gcno")):
        shutil.copyfile(path, folder / path.name)
    for reader, arguments in _readers_for(built.tool):
        # With -r it leaves out the library's headers, which have absolute paths.
        if reader.run([*arguments, "-r", *counts], folder).succeeded and (
            listed := list(folder.glob("*.gcov"))
        ):
            return read_listing(listed[0].read_bytes())
    return {}


def read_listing(listing: bytes) -> dict[int, bool]:
    """Whether each line with code ran. A template's line is listed for each type, and any run counts."""
    ran: dict[int, bool] = {}
    # Lines that only an exception can reach are marked =====, and left out.
    for count, number in re.findall(rb"(?m)^ *(#####|-?\d+)\*?: *(\d+):", listing):
        ran[int(number)] = ran.get(int(number), False) or count != b"#####"
    return ran


def _readers_for(compiler: Tool) -> Iterator[tuple[Tool, list[str]]]:
    """The one that came with the compiler first: each reads only the counts of its own version."""
    path = Path(compiler.path)
    gcov, llvm_cov = (
        str(path.with_name(re.sub(r"clang(\+\+)?|[gc]\+\+|g?cc", name, path.name)))
        for name in ("gcov", "llvm-cov")
    )
    readers = [([gcov, "gcov"], []), ([llvm_cov, "llvm-cov"], ["gcov"])]
    for names, arguments in reversed(readers) if is_clang(compiler) else readers:
        if reader := find_tool(names, compiler.stop):
            yield reader, arguments
