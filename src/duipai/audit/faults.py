"""Reads the stderr of a checked C or C++ build: which fault it reports, in plain words, and where."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from duipai.audit.findings import FindingKind, SourcePlace, up_to_source
from duipai.audit.instrument import FILLINGS, FRAME, compiled_copy
from duipai.i18n import _, in_a_row
from duipai.model import Run
from duipai.toolchains.program import Program
from duipai.toolchains.sources import base_name


class RuntimeFault(NamedTuple):
    kind: FindingKind
    pattern: str  # the same for faults of one sort
    message: str
    line: str  # where the report gives one without asking for the callers

    def is_like(self, other: RuntimeFault | None) -> bool:
        return other is not None and (other.pattern, other.line) == (self.pattern, self.line)


def fault_in(run: Run) -> RuntimeFault | None:
    """Return the fault that a run reports. A run that the checks made too slow reports none."""
    if run.clean:
        return None
    said = run.errors.decode(errors="replace")
    for kind, meanings in ((FindingKind.UNDEFINED, _undefined_behaviour()), (FindingKind.CRASH, _crashes())):
        for pattern, message in meanings.items():
            if found := re.search(pattern, said):
                details = {name: " ".join(text.split())[:200] for name, text in found.groupdict().items()}
                words = message.format(**details)
                if filling := next((each for each in re.findall(r"-\d+", words) if each in FILLINGS), None):
                    words = in_a_row(
                        words, _("{value} stands for a value that was never set.").format(value=filling)
                    )
                return RuntimeFault(kind, pattern, words, found.groupdict().get("line", ""))
    return None


def places_in(run: Run, program: Program) -> list[SourcePlace]:
    """Return the calls that led to the fault, from the innermost in the user's files out to the source."""
    assert program.source and program.build_folder
    by_name = {path.name: path for path in program.files_read}
    by_name[compiled_copy(program).name] = program.source
    frames = (
        (by_name.get(base_name(file)), line) for file, line in _frames(run.errors.decode(errors="replace"))
    )
    return up_to_source([SourcePlace(path, line) for path, line in frames if path], program.source)


def _frames(said: str) -> Iterator[tuple[str, int]]:
    for pattern in (
        r"(?m)^(?P<file>.+?):(?P<line>\d+):(?:\d+:)? runtime error: ",
        rf"(?m)^{FRAME} (?P<line>[1-9]\d*) (?P<file>.+?)\r?$",
        r"Assertion failed: .*, file (?P<file>.+), line (?P<line>\d+)",
    ):
        yield from ((found["file"], int(found["line"])) for found in re.finditer(pattern, said))


def _undefined_behaviour() -> dict[str, str]:
    """Return a message for each pattern of a report. The first that matches decides."""
    arithmetic = {
        r"(?:signed integer overflow:|negation of|division of) (?P<value>.+) cannot be represented in type "
        r"'(?P<type>.+?)'": _("Signed overflow: {value} does not fit in {type}."),
        "signed integer overflow": _("Signed overflow: the result does not fit in its type."),
        r"index (?P<index>\S+) out of bounds for type '(?P<type>.+?)'": _(
            "The index {index} is outside the array, which is {type}."
        ),
        "index out of bounds": _("An index is outside its array."),
        "division by zero": _("Division by zero."),
        r"shift exponent (?P<count>\d+) is too large for (?P<bits>\d+)": _(
            "A {bits}-bit number is shifted by {count} bits."
        ),
        "shift exponent": _("A number is shifted by a negative count, or by more bits than it has."),
        ".*end of a value-returning function": _("This function ends without returning its value."),
        ".*null pointer": _("A null pointer is used."),
        r"(?P<value>\S+) is outside the range of representable values of type '(?P<type>.+?)'": _(
            "The value {value} does not fit in {type}."
        ),
        ".*unreachable program point": _(
            "A condition that this line or its library call relies on is false."
        ),
        "passing zero to": _("__builtin_clz, __builtin_ctz and __lg have no value for 0."),
        r"(?P<detail>.+)": _("The check reports: {detail}"),
    }
    memory = {
        "global-buffer-overflow": _("An access is outside a global array."),
        "(?:dynamic-)?stack-buffer-(?:over|under)flow": _("An access is outside a local array."),
        "(?:heap-buffer|container)-overflow": _("An access is outside a vector or other allocated memory."),
        "heap-use-after-free": _(
            "Memory is used after it was freed, as by a reference into a vector that has grown since."
        ),
        "stack-use-after-scope": _("A local variable is used after its block has ended."),
        "(?:attempting )?(?:double-free|bad-free|free on)": _(
            "Memory is freed twice, or was never allocated."
        ),
        r"\w+-param-overlap": _("The source and the target of a copy overlap."),
        "negative-size-param": _("A range has a negative length."),
    }
    assertion = r"[/\\]c\+\+[/\\].*(?:Assertion '|assertion )"
    library = {
        assertion + r".*(?:empty\(\)|nonempty)": _("An element is taken from an empty container."),
        assertion + r".*[<>].*size\(\)": _("An index is outside a vector, an array or a string."),
        assertion + r"(?P<condition>.+?)'? failed": _(
            "The standard library is misused: {condition} is false."
        ),
        r"(?:\nE|:\s*e)rror: (?P<detail>(?:.+\n){1,5})\r?\nObjects involved": _(
            "The standard library is misused: {detail}"
        ),
    }
    return {
        **{
            rf":(?P<line>\d+):(?:\d+:)? runtime error: {pattern}": message
            for pattern, message in arithmetic.items()
        },
        **{f"AddressSanitizer: {pattern}": message for pattern, message in memory.items()},
        **library,
    }


def _crashes() -> dict[str, str]:
    """These explain a crash, but prove nothing of a program that passed: the checks take room themselves."""
    return {
        "AddressSanitizer: stack-overflow": _("The stack overflows: the recursion is endless or too deep."),
        r"Assertion (?:`|failed: )(?P<condition>.+?)(?:' failed|, f(?:ile|unction) )": _(
            "The assertion {condition} fails."
        ),
        r"(?:throwing an instance of '|uncaught exception of type )(?P<type>[\w:]*\w)": _(
            "The exception {type} is never caught."
        ),
        "SUMMARY: AddressSanitizer: SEGV .*scanf": _("scanf writes to a bad address. Is an & missing?"),
        "AddressSanitizer: (?:SEGV|BUS)": _("Memory that the program does not own is accessed."),
        "AddressSanitizer: (?:ABRT|ILL|FPE)": _("The program stops here."),
    }
