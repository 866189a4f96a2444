"""Builds a program with as many run-time checks as its compiler has."""

import os
import re
import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from duipai.audit.findings import Check
from duipai.text import decode
from duipai.toolchains.builder import Builder
from duipai.toolchains.locate import Source
from duipai.toolchains.program import INSIDE, Program, Runtime
from duipai.toolchains.sources import code_only, global_variables
from duipai.toolchains.tools import Tool

# Unoptimised code builds fastest and keeps each line apart. A global called `free` or `read` has to be
# hidden, or the sanitizer's library would call it.
_COMMON = ("-O0", "-g1", "-fvisibility=hidden")
_FOR_DIALECT = {"c": ("-fgnu89-inline",), "c++": ()}  # or a plain `inline` function would not link at -O0
_LIBCXX_ASSERTIONS = "-D_LIBCPP_HARDENING_MODE=_LIBCPP_HARDENING_MODE_DEBUG"
# Left out, as they do no harm with a contest's compilers: 1 << 31, int a[0], memcpy(NULL, p, 0), alignment,
# and the copy of a bool that was never set.
_ARITHMETIC = "signed-integer-overflow,integer-divide-by-zero,bounds,null,return,unreachable"
_SANITIZERS = (
    f"-fsanitize=address,{_ARITHMETIC},shift-exponent,float-cast-overflow,builtin",
    "-fno-sanitize-recover=all",
    "-D_GLIBCXX_ASSERTIONS",
    # Where Linux randomises 32 bits of an address, a movable program may land on an older sanitizer's heap.
    *(["-no-pie"] if sys.platform == "linux" else []),
)
_WITH_PATTERN, _WITH_ZEROS = "-ftrivial-auto-var-init=pattern", "-ftrivial-auto-var-init=zero"
_ALLOW_ZEROS = "-enable-trivial-auto-var-init-zero-knowing-it-will-be-removed-from-clang"  # before Clang 16
# How an int and a long long print that hold the pattern of GCC, of Clang or of the sanitizer's heap.
FILLINGS = {
    str(int.from_bytes(bytes([byte] * size), signed=True)) for byte in (0xFE, 0xAA, 0xBE) for size in (4, 8)
}
_OVERFLOWS = "int main(int count, char **words) { return count + 1; }"
# The counting code is linked into the program, where it would take a variable for the function.
_CALLED_BY_GCOV = {"abort", "access", "close", "exit", "fork", "free", "malloc", "mkdir", "mmap", "open"}

FRAME = "duipai-frame"
_REPORTING = f"stack_trace_format='{FRAME} %l %s':allow_addr2line=1:color=never"
_OPTIONS = {
    "ASAN_OPTIONS": "detect_leaks=0:verify_asan_link_order=0:detect_odr_violation=0:alloc_dealloc_mismatch=0:"
    "new_delete_type_mismatch=0:detect_stack_use_after_return=0:allocator_may_return_null=1:"
    f"max_malloc_fill_size={64 << 20}:"
    f"handle_abort=1:handle_sigill=1:abort_on_error=0:malloc_context_size=0:print_legend=0:{_REPORTING}",
    "UBSAN_OPTIONS": f"halt_on_error=1:print_stacktrace=1:{_REPORTING}",
}


class Instrumented(NamedTuple):
    """Holds a checked build, and says which faults it can notice."""

    program: Program
    checks: tuple[Check, ...]
    tool: Tool
    zeroed: Callable[[], Program]  # builds its twin, in which new memory holds zeros instead of a pattern


def can_instrument(builder: Builder, source: Source, *, lines: bool) -> bool:
    """C and C++ have checks of every kind; Python has only the lines, unless a grader starts it."""
    language = None if source.home else builder.language_of(source.path)
    return bool(
        language
        and (language.dialect or (lines and language.runtime == Runtime.PYTHON and not source.linked))
    )


def instrument(builder: Builder, source: Source) -> Instrumented:
    """Build the source with the checks. Raises DuipaiError if it does not build that way."""
    language = builder.language_of(source.path)
    assert language
    tool = builder.tool_for(language, source.tool)
    if not language.dialect:
        script = builder.build(source)
        return Instrumented(script, (Check.LINES,), tool, lambda: script)
    text = decode(source.path.read_bytes())
    flags, checks = next(
        (choice for choice in _choices(tool, text) if tool.accepts(choice[0], language.dialect, _OVERFLOWS)),
        (("-D_GLIBCXX_DEBUG",), (Check.LIBRARY,)),
    )
    fills = tool.accepts([_WITH_PATTERN], language.dialect)
    checks += (Check.UNINITIALISED,) * fills
    # Both programs count their lines, since a second set of flags would need its own precompiled header.
    if not global_variables(text) & _CALLED_BY_GCOV and tool.accepts(["--coverage"], language.dialect):
        flags, checks = (*flags, "--coverage"), (*checks, Check.LINES)
    flags = (*_COMMON, *_FOR_DIALECT.get(language.dialect, ()), _LIBCXX_ASSERTIONS, *flags)

    def build(filling: list[str], heap: str = "") -> Program:
        program = builder.build(source, flags=[*flags, *filling])
        options = _OPTIONS | {"ASAN_OPTIONS": _OPTIONS["ASAN_OPTIONS"] + heap}
        # Unless the caller names a folder for the counts of lines, they would pass for the program's output.
        environment = {**program.environment, **options, "GCOV_PREFIX": os.devnull}
        return replace(
            program, environment=environment, rewindable=program.rewindable and Check.MEMORY not in checks
        )

    def zeroed() -> Program:
        allowed = tool.accepts([_WITH_ZEROS], language.dialect)
        return build([_WITH_ZEROS] if allowed else [_WITH_ZEROS, _ALLOW_ZEROS], ":malloc_fill_byte=0")

    checks = tuple(each for each in checks if language.dialect == "c++" or each is not Check.LIBRARY)
    return Instrumented(build([_WITH_PATTERN] * fills), checks, tool, zeroed)


def compiled_copy(program: Program) -> Path:
    """Return the copy of the source that the compiler saw, which may have another name."""
    assert program.build_folder and program.source
    return next(program.build_folder.glob(f"*{program.source.suffix.lower()}"))


def without_lines(program: Program) -> Program:
    """Return the program with reports that name no callers. Finding those takes far longer than a run."""
    quick = {name: f"{options}:symbolize=0" for name, options in _OPTIONS.items()}
    return replace(program, environment={**program.environment, **quick})


def _choices(compiler: Tool, source: str) -> Iterator[tuple[tuple[str, ...], tuple[Check, ...]]]:
    """Yield sets of flags with the checks that they give, the most thorough first."""
    # The address sanitizer would be asked to free what the program's own allocator handed out.
    if not re.search(r"\boperator\s+new\b", code_only(source)):
        yield _SANITIZERS, (Check.MEMORY, Check.ARITHMETIC, Check.LIBRARY)
    folder = _trap_library(compiler)
    traps = ("-L", str(folder), "-B", f"{folder}/", "-D_GLIBCXX_DEBUG")
    for names in (f"{_ARITHMETIC},shift-exponent", _ARITHMETIC):  # GCC 5 lacks the last name
        yield (f"-fsanitize={names}", *traps), (Check.ARITHMETIC, Check.LIBRARY)


def _trap_library(compiler: Tool) -> Path:
    """Return a folder with our stand-in for the library that MinGW's checks call but MinGW lacks."""
    source = INSIDE / "traps.c"
    spec = "*link_libubsan:\n\n\n"  # a static link reads from this file what else the library needs

    def make(draft: Path) -> None:
        (draft / "libsanitizer.spec").write_text(spec, encoding="ascii")
        # The linker tells an object from an archive by its content, so no archiver is needed.
        compiler.run(["-x", "c", "-c", str(source), "-o", "libubsan.a"], draft)

    return compiler.made_once("hosts", (source.read_bytes(), spec), make)
