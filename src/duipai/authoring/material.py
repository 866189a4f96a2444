"""Opens what is to be exported: a setter's folder, or a package in any layout that `judge` reads."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Unpack

from duipai.authoring.checks import Answered, passed_samples, require_telling_answers, require_valid
from duipai.authoring.results import Activity, OnEvent
from duipai.authoring.tests_folder import problem_of, stored_tests
from duipai.comparing.comparison import Comparison
from duipai.folders import entries_of
from duipai.formats.layouts import read_package
from duipai.formats.pairs import find_pairs
from duipai.formats.problem import Aggregation, Problem, StoredTest
from duipai.grading.complete import missing_answers
from duipai.grading.prepare import paced, prepare
from duipai.i18n import _
from duipai.model import FileIO, Limits, Role
from duipai.toolchains.builder import Builder
from duipai.workspace.folder import Purpose, open_workspace
from duipai.workspace.model import Workspace
from duipai.workspace.package import open_package, with_own_shape
from duipai.workspace.settings import Options
from duipai.workspace.subtasks import TESTS_FOLDER


@dataclass(frozen=True)
class Material:
    """Holds a problem with all its inputs and answers, from which a target makes its package."""

    name: str
    workspace: Workspace
    samples: Sequence[Answered] = ()  # those that are not among its tests
    is_converted: bool = False  # from another judge's package, whose author we cannot ask for changes

    @property
    def problem(self) -> Problem:
        return self.workspace.problem

    @property
    def tests(self) -> list[StoredTest]:
        return self.problem.tests

    @property
    def limits(self) -> Limits:
        """Return the largest time and memory of any test."""
        limits = [test.limits for test in self.tests]
        return Limits(max(each.cpu_seconds for each in limits), max(each.memory_bytes for each in limits))

    @property
    def files(self) -> FileIO:
        return FileIO(self.problem.files.input_name, self.problem.files.output_name)

    @property
    def has_subtasks(self) -> bool:
        """Tell whether there is more to its scoring than equal points for each test."""
        first, *others = self.problem.subtasks
        is_even = len({test.points for test in first.tests}) == 1
        return bool(others) or first.aggregation is not Aggregation.SUM or not is_even

    @property
    def comparison(self) -> Comparison:
        return self.tests[0].comparison or self.problem.comparison

    @property
    def states_comparison(self) -> bool:
        return bool(self.workspace.settings.checker) or (self.is_converted and not self.problem.is_loose)

    def compares_as(self, *comparisons: Comparison) -> bool:
        """Tell whether one of these will do. If no comparison is stated, a judge's usual one does."""
        return not self.problem.checker and (not self.states_comparison or self.comparison in comparisons)


@contextmanager
def open_material(path: Path, tell: OnEvent, **options: Unpack[Options]) -> Iterator[Material]:
    """Yield the problem at this path, checked and complete. Its files last until the block ends."""
    if _is_setters_folder(path):
        workspace = open_workspace(path, Purpose.EXPORT, **options)
        tell(workspace.setup(0))
        yield _of_folder(workspace)
        return
    with open_package(path, None, **options) as workspace:
        if lacking := sum(bool(test.recipe) or test.answer is None for test in workspace.problem.tests):
            doing = _("Making the inputs and answers that the package leaves out (tests: {count:,})...")
            tell(Activity(doing.format(count=lacking)))
        workspace = with_own_shape(
            paced(*prepare(workspace, reference=workspace.settings.source(Role.REFERENCE)))
        )
        unanswered = [test for test in workspace.problem.tests if test.answer is None]
        if unanswered and not workspace.problem.interactor:
            raise missing_answers(unanswered)
        yield Material(path.resolve().stem, workspace, is_converted=True)


def _is_setters_folder(path: Path) -> bool:
    if not path.is_dir() or read_package(path):
        return False
    has_sources = any(map(Builder().language_of, entries_of(path)))
    return has_sources and ((path / TESTS_FOLDER).is_dir() or not find_pairs(path)[0])


def _of_folder(workspace: Workspace) -> Material:
    problem, notes = problem_of(workspace, stored_tests(workspace)), list[str]()
    programs = workspace.build()
    samples = passed_samples(workspace, programs, notes)
    notes += require_valid(replace(workspace, problem=problem))
    require_telling_answers(programs, [(test.input, test.answer or b"") for test in problem.tests])
    return Material(workspace.folder.name, replace(workspace, problem=problem, notes=tuple(notes)), samples)
