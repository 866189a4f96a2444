"""Defines a package before it is zipped, what its judge can express, and the zip itself."""

import shutil
import zipfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from pathlib import Path
from typing import NamedTuple

import yaml

from duipai.authoring.material import Material
from duipai.authoring.results import JudgedProgram
from duipai.data import Data, open_data, size_of, write_data
from duipai.errors import ConfigError
from duipai.formats.problem import FULL_SCORE, Aggregation, StoredTest, Subtask, name_of
from duipai.i18n import _, in_a_list
from duipai.judging.protocols import CheckerProtocol, InteractorProtocol
from duipai.model import FileIO

# These are called as testlib calls them, and differ only in how they give partial points.
LIKE_TESTLIB = frozenset(
    {
        CheckerProtocol.TESTLIB,
        CheckerProtocol.POLYGON,
        CheckerProtocol.POLYGON_PERCENT,
        CheckerProtocol.HYDRO_TESTLIB,
        CheckerProtocol.EXIT_CODE,
    }
)
BUNDLED = frozenset({Aggregation.MIN, Aggregation.ALL_OR_NOTHING})


class Package(NamedTuple):
    """Holds the files that a target has made, and what else the export has to do about them."""

    files: Mapping[str, Data]  # by their names in the zip
    notes: Sequence[str] = ()
    check_packed_size: Callable[[int], None] | None = None
    cpp14_judge: str | None = None  # its name, if it compiles the checker or the interactor as C++14
    is_scored_on_site: bool = False  # the files do not say how its subtasks are scored
    has_top_folder: bool = False  # named like the zip
    solution_files: Callable[[Sequence[JudgedProgram]], Mapping[str, Data]] = lambda _judged: {}


@dataclass(frozen=True)
class Target:
    """Describes a judge that problems can be packaged for, and what its packages can say."""

    name: str
    package: Callable[[Material], Package]
    checkers: frozenset[CheckerProtocol] = LIKE_TESTLIB
    interactors: frozenset[InteractorProtocol] = frozenset()
    aggregations: frozenset[Aggregation] = BUNDLED | {Aggregation.SUM}
    has_subtasks: bool = True
    has_dependencies: bool = False
    has_limits_per_test: bool = False
    has_files: bool = False
    has_graders: bool = False
    has_checker_arguments: bool = False
    has_limits_per_language: bool = False

    def require_can_hold(self, material: Material) -> None:
        """Raise an error that names the first thing in the problem that this judge cannot express."""
        if feature := next(self._lacks(material), None):
            raise self.refusal(feature)

    def notes_on(self, material: Material) -> Iterator[str]:
        """Name what this judge's packages cannot say, but is no reason to refuse the problem."""
        problem = material.problem
        lost = {
            _("The extra time for some languages is left out: {factors}."): problem.time_factors,
            _("The extra memory for some languages is left out: {factors}."): problem.memory_factors,
        }
        for note, factors in lost.items():
            named = [f"{suffix} x{factor:g}" for suffix, factor in factors.items() if factor != 1]
            if named and not self.has_limits_per_language:
                yield note.format(factors=in_a_list(named))

    def refusal(self, feature: str) -> ConfigError:
        message = _("A package for {judge} cannot hold {feature}.").format(judge=self.name, feature=feature)
        return ConfigError(message, _("Export for another judge, or take that out of the problem."))

    def _lacks(self, material: Material) -> Iterator[str]:
        problem, tests = material.problem, material.tests
        checker, interactor = problem.checker, problem.interactor
        if interactor and interactor.protocol not in self.interactors:
            yield _("the interactor {name}").format(name=name_of(interactor.source))
        if interactor and checker:
            yield _("a checker that runs after the interactor")
        if checker and checker.protocol and checker.protocol not in self.checkers:
            yield _("a checker of the kind {protocol}").format(protocol=checker.protocol)
        if not self.has_checker_arguments and any(test.checker_arguments for test in tests):
            yield _("arguments for the checker")
        if len({test.comparison or problem.comparison for test in tests}) > 1:
            yield _("tests that are compared in different ways")
        if material.files != FileIO() and (interactor or not self.has_files):
            yield _("a solution that uses files")
        if not self.has_graders and (problem.grader or problem.solution_files):
            yield _("a grader")
        if not self.has_limits_per_test and len({test.limits for test in tests}) > 1:
            yield _("tests with limits of their own")
        if not self.has_subtasks and material.has_subtasks:
            yield _("subtasks")
        for subtask in problem.subtasks:
            if subtask.needs and not self.has_dependencies:
                yield _("subtasks that depend on others")
            if not subtask.tests:
                yield _("a subtask without tests")
            if subtask.penalty or _depends_on_order(subtask) or subtask.aggregation not in self.aggregations:
                yield _("the way in which subtask {name} is scored").format(name=subtask.name)


def _depends_on_order(subtask: Subtask) -> bool:
    """Tell whether a failed test also costs the points of the tests after it."""
    later_points = any(test.points for test in subtask.tests[1:])
    return subtask.stops_at_failure and subtask.aggregation not in BUNDLED and later_points


def whole_points(points: Sequence[float], total: float = FULL_SCORE) -> list[int]:
    """Whole numbers in the same proportions, with this total unless they are whole already."""
    if all(each == int(each) for each in points):
        return list(map(int, points))
    sums = [int(round(total * each / sum(points), 6)) for each in accumulate(points, initial=0)]
    return [after - before for before, after in pairwise(sums)]


def files_of(test: StoredTest, input_name: str, answer_name: str) -> dict[str, Data]:
    return {input_name: test.input, answer_name: test.answer or b""}


def as_yaml(content: Mapping[str, object]) -> bytes:
    return yaml.safe_dump(content, sort_keys=False, allow_unicode=True).encode()


def write_folder(files: Mapping[str, Data], folder: Path) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_data(content, folder / name)


def write_zip(files: Mapping[str, Data], path: Path) -> None:
    """Zip the files, so that the same files give the same bytes whenever and wherever."""
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.compress_type, entry.file_size = zipfile.ZIP_DEFLATED, size_of(content)
            entry.create_system, entry.external_attr = 3, 0o100644 << 16
            with open_data(content) as source, archive.open(entry, "w") as target:
                shutil.copyfileobj(source, target)
