"""Build a program and run it once, in the current folder, on the caller's own streams."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

from duipai.grading.results import CaseResult
from duipai.model import Limits, Request, Verdict
from duipai.processes.watch import run_to_end
from duipai.runners.fresh import run_of
from duipai.runners.launching import launch_for
from duipai.settings import Options, load_settings
from duipai.toolchains.builder import Builder
from duipai.toolchains.locating import locate
from duipai.toolchains.program import Program
from duipai.trial.verdicts import describe_ending, verdict_of

STANDARD_STREAMS = (0, 1, 2)
_ANY_OUTPUT = 1 << 50
_NO_REDIRECTION = {"DUIPAI_UNTOUCHED": "\n"}  # every path starts with the empty prefix


@dataclass(frozen=True)
class _Patient(Limits):
    @property
    def wall_seconds(self) -> float:
        return math.inf  # a person may be typing the input


def run(
    program: str | Path, *, streams: tuple[int, int, int] = STANDARD_STREAMS, **options: Unpack[Options]
) -> CaseResult:
    """Run it on these descriptors. The verdict is AC if it ended cleanly. Raises CompileError."""
    settings = load_settings(".", **options)
    return run_once(Builder(settings.build).build(locate(program)), settings.limits(), streams)


def run_once(
    program: Program, limits: Limits, streams: tuple[int, int, int] = STANDARD_STREAMS
) -> CaseResult:
    limits = _Patient(limits.cpu_seconds, limits.memory_bytes, _ANY_OUTPUT)
    facts = run_of(
        run_to_end(launch_for(program, Request(), Path.cwd(), streams, limits, _NO_REDIRECTION)), b"", b""
    )
    verdict = verdict_of(facts)
    usage = (facts.cpu_seconds, facts.wall_seconds, facts.peak_bytes)
    if verdict:
        return CaseResult(program.name, verdict, 0, *usage, describe_ending(facts, limits))
    return CaseResult(program.name, Verdict.AC, 1, *usage)
