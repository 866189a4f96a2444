"""Builds the command and the environment that start a program, whichever runner does it."""

import math
import os
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from duipai.data import digest_of
from duipai.model import MIB, SEEDS, Limits, Request
from duipai.processes.base import Launch
from duipai.toolchains.languages import fill
from duipai.toolchains.program import Program

_PRELOAD_DESCRIPTOR = 210
_HASH_SEEDS, _RARER = 16, 2.5
_MOST_STACK_MIB = 1024  # the JVM refuses more
# A sanitizer's finding fails the run; a leak is no finding.
_SANITIZERS = {
    "ASAN_OPTIONS": "detect_leaks=0:verify_asan_link_order=0",
    "UBSAN_OPTIONS": "halt_on_error=1",
}


def hash_seed_for(request: Request) -> int:
    """Return the seed of Python's string hashes, which varies between tests as it does on a judge.

    In a search each takes a resident process of its own. So each is rarer than the one before, and a short
    search starts only a few.
    """
    if request.seed is None:
        return 1 + digest_of(request.input) % _HASH_SEEDS
    return min(1 + int(math.log(2**64 / (1 + digest_of(b"%d" % request.seed)), _RARER)), _HASH_SEEDS)


def launch_for(
    program: Program,
    request: Request,
    folder: Path,
    streams: tuple[int, int, int],
    limits: Limits,
    environment: Mapping[str, str],
) -> Launch:
    """Say how to start the program for one request, with these variables on top of its own."""
    memory_mib = max(2, min(limits.memory_bytes // MIB, 1 << 20))
    seed = SEEDS - 1 if request.seed == 0 else request.seed or 0  # to a runtime such as V8, 0 means no seed
    values = {"memory": memory_mib, "stack": min(memory_mib, _MOST_STACK_MIB), "seed": seed}
    command = fill(program.command, {name: str(value) for name, value in values.items()})
    command += [word.replace("{seed}", str(request.seed or 0)) for word in program.arguments]
    command += request.arguments
    variables = {**_SANITIZERS, **program.environment, **environment}
    if request.seed is not None:
        variables["DUIPAI_SEED"] = str(request.seed)
    if program.uses_hashes:
        variables["PYTHONHASHSEED"] = str(hash_seed_for(request))
    inherited = {}
    if program.preload:
        # By descriptor, because LD_PRELOAD cannot hold a path with a space.
        inherited[_PRELOAD_DESCRIPTOR] = _kept_open(program.preload)
        variables["LD_PRELOAD"] = f"/proc/self/fd/{_PRELOAD_DESCRIPTOR}"
    return Launch(command, folder, streams, limits, variables, inherited, sandbox=program.sandbox)


@cache
def _kept_open(library: Path) -> int:
    return os.open(library, os.O_RDONLY)
