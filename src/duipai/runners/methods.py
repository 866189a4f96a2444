"""The ways to run a program, and which of them are known to be right for it."""

import sys
from enum import StrEnum

from duipai.toolchains.program import Program, Runtime


class Method(StrEnum):
    REWIND = "rewind"  # one process undoes each run: its memory, its modules or its class loader
    FORK = "fork"
    FRESH = "fresh"


def methods_for(program: Program) -> list[Method]:
    """Fastest first."""
    if sys.platform != "linux" or program.runtime is Runtime.OTHER or program.sandbox:
        return [Method.FRESH]
    if program.runtime is Runtime.NATIVE and not program.preload:
        return [Method.FRESH]
    if program.runtime is Runtime.JVM:
        return [Method.REWIND, Method.FRESH]
    return [Method.REWIND, Method.FORK, Method.FRESH] if program.rewindable else [Method.FORK, Method.FRESH]
