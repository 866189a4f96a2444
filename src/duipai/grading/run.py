"""Builds a program and runs it once, on the caller's own streams."""

import math
import os
import shutil
import stat
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from duipai.data import as_typed, write_data
from duipai.grading.results import CaseResult
from duipai.judging.verdicts import describe_ending, verdict_of
from duipai.model import Limits, Request, Verdict
from duipai.processes.supervise import Watched, run_to_end
from duipai.runners.fresh import FreshRunner, run_of
from duipai.runners.launch import launch_for
from duipai.toolchains.builder import Builder
from duipai.toolchains.locate import locate
from duipai.toolchains.program import Program
from duipai.workspace.evidence import as_in_search
from duipai.workspace.settings import Options, load_settings

STANDARD_STREAMS = (0, 1, 2)
_ANY_OUTPUT = 1 << 50
_NO_REDIRECTION = {"DUIPAI_UNTOUCHED": "\n"}  # every path starts with the empty prefix


def run(
    program: str | Path, *, streams: tuple[int, int, int] = STANDARD_STREAMS, **options: Unpack[Options]
) -> CaseResult:
    """Run it on these descriptors. The verdict is AC if it ended cleanly. Raises CompileError.

    If stdin is a file, the run is like a test of a search: the program's own files stand for the streams.
    Otherwise it runs in the current folder, with nothing redirected.
    """
    settings = load_settings(".", **options)
    built = Builder(settings.build).build(as_in_search(locate(program), settings))
    if not stat.S_ISREG(os.fstat(streams[0]).st_mode):
        return run_once(built, settings.limits(), streams, settings.seed)
    with FreshRunner(built, _patient(settings.limits()), settings.solution_files) as runner:
        return _result(built, _run_connected(runner, streams, settings.seed), runner.limits)


def run_once(
    program: Program,
    limits: Limits,
    streams: tuple[int, int, int] = STANDARD_STREAMS,
    seed: int | None = None,
) -> CaseResult:
    launch = launch_for(program, Request(seed=seed), Path.cwd(), streams, _patient(limits), _NO_REDIRECTION)
    return _result(program, run_to_end(launch), limits)


def _run_connected(runner: FreshRunner, streams: tuple[int, int, int], seed: int | None) -> Watched:
    given = runner.private.scratch / "given"
    with open(streams[0], "rb", closefd=False) as stdin, given.open("wb") as copy:
        shutil.copyfileobj(stdin, copy)
    if (typed := as_typed(given)) != given:
        write_data(typed, given)
    runner.private.adopt_data_files()
    runner.private.prepare(given)
    with given.open("rb") as stdin:
        watched = run_to_end(runner.launch(Request(seed=seed), (stdin.fileno(), *streams[1:]), str(given)))
    runner.private.written()
    if output := runner.private.output_file(printed=False):
        with output.open("rb") as written, open(streams[1], "wb", closefd=False) as stdout:
            shutil.copyfileobj(written, stdout)
    return watched


def _patient(limits: Limits) -> Limits:
    """Lift the limits on waiting and on output, since a person may be typing the input."""
    return replace(limits, output_bytes=_ANY_OUTPUT, patience_seconds=math.inf)


def _result(program: Program, watched: Watched, limits: Limits) -> CaseResult:
    facts = run_of(watched, b"", b"")
    usage = (facts.cpu_seconds, facts.wall_seconds, facts.peak_bytes)
    if verdict := verdict_of(facts):
        return CaseResult(program.name, verdict, 0, *usage, describe_ending(facts, limits))
    return CaseResult(program.name, Verdict.AC, 1, *usage)
