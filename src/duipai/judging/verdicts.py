"""Turns the facts of a run into a verdict, with the precedence written once."""

import re

from duipai.data import head_of
from duipai.errors import BrokenProgramError
from duipai.i18n import _, in_a_row
from duipai.model import Limit, Limits, Role, Run, Verdict
from duipai.text import printable
from duipai.units import format_bytes, format_seconds

_BY_LIMIT = {
    Limit.MEMORY: Verdict.MLE,
    Limit.OUTPUT: Verdict.OLE,
    Limit.CPU: Verdict.TLE,
    Limit.WALL: Verdict.ILE,
}
_ALLOCATION_FAILED = re.compile(
    rb"std::bad_alloc|^MemoryError|\.OutOfMemoryError|heap out of memory", re.MULTILINE
)
_OUT_OF_MEMORY = ("STATUS_NO_MEMORY", "STATUS_COMMITMENT_LIMIT")
_AS_SIGNAL = {
    "SIGTRAP": "SIGILL",  # on Apple's processors
    "STATUS_ACCESS_VIOLATION": "SIGSEGV",
    "STATUS_INTEGER_DIVIDE_BY_ZERO": "SIGFPE",
    "STATUS_FATAL_APP_EXIT": "SIGABRT",
    "STATUS_HEAP_CORRUPTION": "SIGABRT",
    "STATUS_STACK_BUFFER_OVERRUN": "SIGABRT",  # how abort ends with the newer C library
    "STATUS_ILLEGAL_INSTRUCTION": "SIGILL",
}


def verdict_of(run: Run) -> Verdict | None:
    """Return MLE, OLE, TLE, ILE or RE, in that order, or None if the run ended cleanly."""
    if run.exceeded:
        return _BY_LIMIT[run.exceeded]
    if run.clean:
        return None
    return Verdict.MLE if _ALLOCATION_FAILED.search(run.errors) or run.crash in _OUT_OF_MEMORY else Verdict.RE


def describe_ending(run: Run, limits: Limits) -> str:
    """Say in a sentence how a run that was not clean ended."""
    match verdict_of(run):
        case Verdict.TLE:
            return _("It used more than {limit} of CPU time.").format(
                limit=format_seconds(limits.cpu_seconds)
            )
        case Verdict.ILE:
            return _("It was still asleep or waiting after {limit}.").format(
                limit=format_seconds(run.wall_seconds)
            )
        case Verdict.MLE:
            return _("It needed more than {limit} of memory.").format(limit=format_bytes(limits.memory_bytes))
        case Verdict.OLE:
            return _("It wrote more than {limit}.").format(limit=format_bytes(limits.output_bytes))
    if not run.crash:
        return _("It exited with code {code}.").format(code=run.exit_code)
    if meaning := _meaning_of(run.crash):
        return _("It crashed with {crash}: {meaning}.").format(crash=run.crash, meaning=meaning)
    return _("It crashed with {crash}.").format(crash=run.crash)


def _meaning_of(crash: str) -> str | None:
    return {
        "SIGSEGV": _("an index out of range, a bad pointer or a stack overflow"),
        "SIGFPE": _("a division by zero"),
        "SIGABRT": _("a failed assertion, an uncaught exception or a damaged heap"),
        "SIGILL": _("often a function that ends without returning its value"),
        "STATUS_STACK_OVERFLOW": _("a recursion that is too deep or never ends"),
        "STATUS_DLL_NOT_FOUND": _("a DLL of its compiler is not on PATH, so give duipai the source instead"),
    }.get(_AS_SIGNAL.get(crash, crash))


def exit_hint(run: Run) -> str | None:
    """Return a hint for a run whose own stderr would say little to a beginner."""
    if run.exit_code and not (run.crash or run.exceeded or run.errors):  # as with `void main`
        return _("Any exit code but 0 is a failure: main has to return 0.")
    if read_past_end(run):
        return _("It reads more than the input holds. Compare what it reads with the input.")
    return None


def read_past_end(run: Run) -> bool:
    """Tell whether a Python or Java program died of reading past the end of its input."""
    return (
        re.search(rb"EOFError|NoSuchElementException.*\s+at (?:java\.base/)?java\.util\.Scanner", run.errors)
        is not None
    )


def broken_by(role: Role, name: str, run: Run, limits: Limits) -> BrokenProgramError:
    """Return the error for a trusted program that did not end cleanly."""
    message = _("The {role} {name} failed.").format(role=role.word, name=name)
    if role is Role.REFERENCE and run.exceeded:
        hint = _("Mend it, or have the generator make smaller inputs.")
    else:
        hint = exit_hint(run) or _("Mend it, and run again.")
    return BrokenProgramError(in_a_row(message, describe_ending(run, limits)), hint, last_words(run.errors))


def rejected_by(validator: str, run: Run) -> BrokenProgramError:
    return BrokenProgramError(
        _("The generator made an input that the validator {name} rejects.").format(name=validator),
        _("Mend the generator, or the validator if the input is legal."),
        last_words(run.errors or head_of(run.output, 1000)),
    )


def last_words(errors: bytes, most_lines: int = 6) -> str:
    """Return the end of a program's stderr, where most runtimes put the cause. The JVM puts it first."""
    lines = [
        line[:200] for line in printable(errors.replace(b"\r\n", b"\n").expandtabs(2)).strip().splitlines()
    ]
    headings = ("Exception in thread", "panic:", "Unhandled Exception", "java.lang.")
    start = next((k for k, line in enumerate(lines) if line.startswith(headings)), len(lines) - most_lines)
    return "\n".join(lines[max(start, 0) :][:most_lines])
