"""A package before it is zipped, what goes into one, and the zip itself."""

import shutil
import zipfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import NamedTuple

import yaml

from duipai.authoring.checks import Answered
from duipai.authoring.quotas import subtasks_of
from duipai.comparing.comparison import Comparison
from duipai.data import Data, open_data, size_of
from duipai.errors import ConfigError
from duipai.formats.problem import StoredTest
from duipai.i18n import _
from duipai.model import Role
from duipai.workspace.model import Workspace
from duipai.workspace.setting_values import SubtaskSettings
from duipai.workspace.settings import Settings


class Package(NamedTuple):
    files: Mapping[str, Data]  # by their names in the zip
    notes: Sequence[str] = ()
    check_packed_size: Callable[[int], None] | None = None
    cpp14_judge: str | None = None  # its name, if it compiles the checker or the interactor as C++14


class Group(NamedTuple):
    number: int
    subtask: SubtaskSettings
    tests: Sequence[StoredTest]


@dataclass(frozen=True)
class Material:
    """What a target makes its package from."""

    workspace: Workspace
    tests: Sequence[Sequence[StoredTest]]  # of each subtask
    samples: Sequence[Answered] = ()

    @property
    def settings(self) -> Settings:
        return self.workspace.settings

    @property
    def groups(self) -> Iterator[Group]:
        return map(Group, count(1), subtasks_of(self.settings), self.tests)

    @property
    def all_tests(self) -> list[StoredTest]:
        return [test for tests in self.tests for test in tests]

    @property
    def comparison(self) -> Comparison:
        return self.workspace.comparison

    def has(self, role: Role) -> bool:
        return role in self.workspace.roles

    def compares_as(self, *comparisons: Comparison) -> bool:
        """Whether one of these will do. If the setter names no comparison, a judge's usual one does."""
        if self.has(Role.CHECKER):
            return False
        return not self.settings.checker or self.comparison in comparisons


def files_of(test: StoredTest, input_name: str, answer_name: str) -> dict[str, Data]:
    return {input_name: test.input, answer_name: test.answer or b""}


def as_yaml(content: Mapping[str, object]) -> bytes:
    return yaml.safe_dump(content, sort_keys=False, allow_unicode=True).encode()


def refuse_files(settings: Settings, judge: str) -> None:
    if settings.input_file or settings.output_file:
        raise ConfigError(
            _("A problem on {judge} cannot have the solution use files.").format(judge=judge),
            _("Leave input-file and output-file unset, to use the standard streams."),
        )


def refuse_interaction(workspace: Workspace, judge: str) -> None:
    if interactor := workspace.roles.get(Role.INTERACTOR):
        raise ConfigError(
            _("A package for {judge} cannot hold the interactor {name}.").format(
                judge=judge, name=interactor.name
            ),
            _("Export the stored tests for hydro or kattis."),
        )


def write_zip(files: Mapping[str, Data], path: Path) -> None:
    """The same files give the same bytes, whenever and wherever."""
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.compress_type, entry.file_size = zipfile.ZIP_DEFLATED, size_of(content)
            entry.create_system, entry.external_attr = 3, 0o100644 << 16
            with open_data(content) as source, archive.open(entry, "w") as target:
                shutil.copyfileobj(source, target)
