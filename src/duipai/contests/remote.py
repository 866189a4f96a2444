"""A contest's sources on a cluster, whose workers are sent the tests and confine the code themselves."""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from pathlib import Path

from duipai.contests.marks import Marking
from duipai.formats.problem import Problem
from duipai.grading.building import runnable
from duipai.toolchains.builder import Builder
from duipai.toolchains.locate import Source, locate
from duipai.toolchains.needs import files_needed
from duipai.workers.client import Cluster, on_cluster


def marking_cluster(address: str, marking: Marking) -> AbstractContextManager[Cluster]:
    builder = Builder(marking.settings.build)
    files = {path for problem in marking.problems for path in _files_of(problem, builder)}
    return on_cluster(address, marking, {marking.settings.folder, *files})


def _files_of(problem: Problem, builder: Builder) -> Iterator[Path]:
    yield from (
        problem.folder,
        *problem.folder.glob("testlib.h"),
        *problem.solution_files,
        *problem.judge_files,
    )
    yield from (
        file for test in problem.tests for file in (test.input, test.answer) if isinstance(file, Path)
    )
    for program in (member.source for member in (problem.checker, problem.interactor) if member):
        if isinstance(program, Path) and program.is_dir():
            yield from program.rglob("*")
        else:
            source = program if isinstance(program, Source) else locate(program, problem.folder)
            yield from filter(Path.is_file, [] if source.home else [source.path])
            yield from files_needed(
                runnable(source, builder), builder, [path.parent for path in problem.judge_files]
            )
