"""Lists the ways to run a program, and chooses those that are known to be right for it."""

import sys
from enum import StrEnum

from duipai.model import ANY_FILE_IO, FileIO
from duipai.toolchains.program import Program, Runtime


class Method(StrEnum):
    """A method is a way to run a program on many inputs."""

    REWIND = "rewind"  # one process undoes each run: its memory, its modules or its class loader
    FORK = "fork"
    FRESH = "fresh"


def methods_for(program: Program, files: FileIO = ANY_FILE_IO) -> list[Method]:
    """Return the methods that suit a program, fastest first."""
    if program.runtime is Runtime.OTHER or program.sandbox:
        return [Method.FRESH]
    if files.required and (files.input_name or files.output_name):  # a server always connects the streams
        return [Method.FRESH]
    if program.runtime is Runtime.JVM:
        return [Method.REWIND, Method.FRESH]
    slower = [Method.FRESH] if sys.platform == "win32" else [Method.FORK, Method.FRESH]
    return [Method.REWIND, *slower] if program.rewindable else slower
