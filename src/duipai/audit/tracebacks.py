"""Finds the user's line in the traceback of a Python or Java program."""

import re
from pathlib import Path

from duipai.audit.findings import Finding, FindingKind, SourcePlace, finding_at, up_to_source
from duipai.model import Role, Run
from duipai.text import decode
from duipai.toolchains.program import Program, Runtime
from duipai.toolchains.sources import java_classes

_MOST_MESSAGE_CHARACTERS = 200


def exception_in(run: Run, program: Program) -> Finding | None:
    read = {Runtime.PYTHON: _in_python, Runtime.JVM: _in_java}.get(program.runtime)
    if not (read and program.source and program.build_folder):
        return None
    said = run.errors.decode(errors="replace").replace("\r\n", "\n")
    if not (found := read(said, program.source, program.build_folder)):
        return None
    calls, message = found
    return finding_at(
        up_to_source(calls, program.source),
        FindingKind.CRASH,
        Role.SOLUTION,
        message[:_MOST_MESSAGE_CHARACTERS],
    )


def _in_python(said: str, source: Path, build_folder: Path) -> tuple[list[SourcePlace], str] | None:
    """Return the user's calls, innermost first, and the exception. Python prints both last."""
    frames = re.finditer(r'(?m)^  File "(.+)", line (\d+)', said)
    own = [frame for frame in frames if Path(frame[1]).parent in (source.parent, build_folder)]
    exception = re.search(r"\n(\S.*)", said[own[-1].end() :]) if own else None
    calls = [SourcePlace(source.with_name(Path(frame[1]).name), int(frame[2])) for frame in reversed(own)]
    return (calls, exception[1]) if exception else None


def _in_java(said: str, source: Path, build_folder: Path) -> tuple[list[SourcePlace], str] | None:
    """Return the user's calls, innermost first, and the exception. Java prints the first cause last."""
    public, _main = java_classes(decode(source.read_bytes()))
    own = {path.name: source.with_name(path.name) for path in build_folder.glob("*.java")}
    own[f"{public or source.stem}.java"] = source  # its copy is named after its class
    sections = re.findall(r'(?m)^(?:Exception in thread ".*?" |Caused by: )?(\S.*)\n((?:\tat .*\n?)+)', said)
    for exception, frames in reversed(sections):
        # A class of the JDK has its module and a slash in front.
        named = re.findall(r"\tat [^/\n(]+\((.+):(\d+)\)", frames)
        if calls := [SourcePlace(own[name], int(line)) for name, line in named if name in own]:
            return calls, exception.removeprefix("java.lang.")
    return None
