"""The user's line in the traceback of a Python or Java program."""

import re
from pathlib import Path

from duipai.audit.findings import Finding, Kind, Place, finding_at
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
    place, message = found
    return finding_at(place, Kind.CRASH, Role.SOLUTION, message[:_MOST_MESSAGE_CHARACTERS])


def _in_python(said: str, source: Path, build_folder: Path) -> tuple[Place, str] | None:
    """The innermost call comes last, and the exception after it."""
    for frame in reversed(list(re.finditer(r'(?m)^  File "(.+)", line (\d+)', said))):
        path = Path(frame[1])
        exception = re.search(r"\n(\S.*)", said[frame.end() :])
        if exception and path.parent in (source.parent, build_folder):
            return Place(source.with_name(path.name), int(frame[2])), exception[1]
    return None


def _in_java(said: str, source: Path, build_folder: Path) -> tuple[Place, str] | None:
    """The first cause comes last, and its innermost call first."""
    public, _main = java_classes(decode(source.read_bytes()))
    own = {path.name: source.with_name(path.name) for path in build_folder.glob("*.java")}
    own[f"{public or source.stem}.java"] = source  # its copy is named after its class
    sections = re.findall(r'(?m)^(?:Exception in thread ".*?" |Caused by: )?(\S.*)\n((?:\tat .*\n?)+)', said)
    for exception, frames in reversed(sections):
        # A class of the JDK has its module and a slash in front.
        for name, line in re.findall(r"\tat [^/\n(]+\((.+):(\d+)\)", frames):
            if name in own:
                return Place(own[name], int(line)), exception.removeprefix("java.lang.")
    return None
