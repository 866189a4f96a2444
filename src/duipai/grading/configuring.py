"""The user's settings on top of a package, and the programs that lie beside loose tests."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from duipai.comparing.named import parse_comparison
from duipai.formats.problem import Checker, Interactor, Problem, Validator
from duipai.formats.recognition import is_archive, open_problem
from duipai.grading.own_settings import settings_folder, zipped_settings
from duipai.grading.subtasks import with_own_subtasks
from duipai.model import FileIO, Role
from duipai.toolchains.locate import Source
from duipai.workspace.roles import Programs
from duipai.workspace.settings import Options, Settings, load_settings


@contextmanager
def open_configured(
    path: Path, solution: Path | None, **options: Unpack[Options]
) -> Iterator[tuple[Problem, Settings]]:
    with open_problem(path, solution) as problem:
        if is_archive(path):
            users = load_settings(path.parent, **options)
            problem, own = zipped_settings(problem, users, **options)
        else:
            own = users = load_settings(settings_folder(problem) or problem.root or path.parent, **options)
        yield configured(with_own_subtasks(problem, own), own, solution), users


def configured(problem: Problem, settings: Settings, solution: Path | None = None) -> Problem:
    beside = [Programs(Settings(folder, languages=settings.languages)) for folder in problem.program_folders]

    def program(role: Role) -> Source | None:
        revealed = filter(None, (programs.revealed(role) for programs in beside))
        return settings.source(role) or next((found for found in revealed if found.path != solution), None)

    problem = with_limits(problem, settings, solution.suffix.lower() if solution else "")
    if comparison := parse_comparison(settings.checker or ""):
        problem = replace(_without_own_checking(problem), comparison=comparison, checker=None)
    elif checker := program(Role.CHECKER):
        problem = replace(_without_own_checking(problem), checker=Checker(checker))
    if interactor := program(Role.INTERACTOR):
        problem = replace(problem, interactor=Interactor(interactor))
    if validator := program(Role.VALIDATOR):
        tests = [replace(test, validator_arguments=()) for test in problem.tests]
        problem = replace(problem.with_tests(tests), validators=(Validator(validator),))
    if settings.input_file or settings.output_file:
        names = (
            settings.input_file or problem.files.input_name,
            settings.output_file or problem.files.output_name,
        )
        problem = replace(problem, files=FileIO(*names, required=False))
    return problem


def with_limits(problem: Problem, settings: Settings, suffix: str) -> Problem:
    time, memory = problem.time_factors.get(suffix, 1), problem.memory_factors.get(suffix, 1)
    changed = {
        limits: settings.limits(
            replace(
                limits, cpu_seconds=limits.cpu_seconds * time, memory_bytes=int(limits.memory_bytes * memory)
            )
        )
        for limits in {test.limits for test in problem.tests}
    }
    problem = problem.with_tests([replace(test, limits=changed[test.limits]) for test in problem.tests])
    return replace(problem, pace=None) if settings.time_limit else problem


def _without_own_checking(problem: Problem) -> Problem:
    return problem.with_tests([replace(t, comparison=None, checker_arguments=()) for t in problem.tests])
