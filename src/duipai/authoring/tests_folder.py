"""Reads and replaces a problem's `tests/` folder.

A test's name tells its subtask: `2-1.in` is the first of subtask 2.
"""

import os
import re
import shutil
from collections.abc import Container, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import count
from pathlib import Path

from natsort import natsorted

from duipai.data import digest_of
from duipai.errors import ConfigError
from duipai.folders import RESCUED_FOLDER
from duipai.formats.pairs import find_pairs, is_extra
from duipai.formats.problem import Problem, StoredTest, Validator, declared_as, shared_equally
from duipai.grading.complete import as_plain_text
from duipai.i18n import _
from duipai.judging.model import Origin, Test
from duipai.model import Role
from duipai.scratch import draft_folder
from duipai.text import listed
from duipai.workspace.model import Workspace
from duipai.workspace.settings import Settings
from duipai.workspace.solutions import declared_in
from duipai.workspace.subtasks import TESTS_FOLDER, by_subtask, own_subtasks

_MADE_NAME = re.compile(r"(?i)\d+(-\d+)?\.(in|ans|out)")
# This and the rescued tests lie beside the tests, since people upload all that is in that folder.
_RECORD = ".made-tests"  # a hash of each file that the last `make` wrote


def tests_folder(settings: Settings) -> Path:
    return (settings.folder / TESTS_FOLDER).resolve()


def name_of_test(settings: Settings, subtask: int, position: int) -> str:
    return f"{subtask}-{position}" if settings.subtasks else str(position)


def require_free(folder: Path) -> None:
    if folder.exists() and _numbered(folder):
        message = _("{folder} holds tests already.").format(folder=folder)
        raise ConfigError(message, _("Use --force to replace the numbered ones."))


@contextmanager
def replacing(settings: Settings, notes: list[str]) -> Iterator[Path]:
    """Yield a folder to fill. If all goes well, its files replace the numbered tests, all at once."""
    folder, record = tests_folder(settings), settings.folder / _RECORD
    with draft_folder(folder.parent) as scratch:
        new, old = Path(scratch, "new"), Path(scratch, "old")
        new.mkdir()
        yield new
        made = [_fingerprint(path) for path in sorted(new.iterdir())]
        if folder.exists():
            notes += _rescue(folder, {*_recorded(settings), *made}, settings.folder / RESCUED_FOLDER)
            _swap(folder, new, old)
        else:
            new.rename(folder)
        record.write_text("".join(f"{line}\n" for line in made), encoding="utf-8")


def _recorded(settings: Settings) -> set[str]:
    record = settings.folder / _RECORD
    return (
        set(record.read_text(encoding="utf-8", errors="replace").splitlines()) if record.is_file() else set()
    )


def _numbered(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if _MADE_NAME.fullmatch(path.name) and path.is_file())


def _fingerprint(path: Path) -> str:
    return f"{digest_of(path):016x} {path.name}"


def _rescue(folder: Path, ours: Container[str], refuge: Path) -> list[str]:
    """Copy away each numbered test that the setter wrote or edited, whole. Returns a note on them."""
    files = _numbered(folder)
    names = natsorted({path.stem for path in files if _fingerprint(path) not in ours})
    if not names:
        return []
    place = next(path for number in count(1) if not (path := refuge / str(number)).exists())
    place.mkdir(parents=True)
    for path in files:
        if path.stem in names:
            shutil.copy2(path, place)
    note = _(
        "These tests may be your own work, so they were moved to {folder}: {names}. "
        "To keep a test in the set, give it a name with letters, like edge.in or 2-edge.in."
    )
    return [note.format(folder=place.relative_to(refuge.parent), names=listed(names))]


def _swap(folder: Path, new: Path, old: Path) -> None:
    replaced = [path.name for path in (*_numbered(folder), *new.iterdir())]

    def left_out(parent: str, _names: list[str]) -> list[str]:
        return replaced if Path(parent) == folder else []

    shutil.copytree(folder, new, symlinks=True, ignore=left_out, dirs_exist_ok=True)
    # Not yet into the draft, which the next run would remove if we were killed between these steps.
    aside = folder.rename(folder.with_name(f"{folder.name}-{os.urandom(4).hex()}"))
    try:
        new.rename(folder)
    finally:
        aside.rename(old if os.path.lexists(folder) else folder)


def own_tests(settings: Settings) -> list[tuple[int, Test]]:
    """Return the tests that the setter wrote, each with its subtask.

    An answer that `make` gave them is left out.
    """
    folder, ours = tests_folder(settings), _recorded(settings)
    pairs = find_pairs(folder)[0] if folder.is_dir() else []
    found = []
    for pair in pairs:
        if (
            isinstance(pair.input, Path)
            and pair.input.parent == folder
            and not _MADE_NAME.fullmatch(pair.input.name)
        ):
            is_ours = isinstance(pair.answer, Path) and _fingerprint(pair.answer) in ours
            plain = as_plain_text(pair)
            found.append(replace(plain, answer=None) if is_ours else plain)
    groups = by_subtask(found, len(settings.subtasks), may_be_empty=True) if settings.subtasks else [found]
    return [
        (number, Test(test.input, None, test.answer, Origin.STORED, test.name))
        for number, tests in enumerate(groups, 1)
        for test in tests
    ]


def stored_tests(workspace: Workspace) -> list[StoredTest]:
    """Return the tests that were made, with those that the setter added."""
    folder = tests_folder(workspace.settings)
    tests, faults = find_pairs(folder) if folder.is_dir() else ([], [])
    if not tests:
        raise ConfigError(_("There are no tests in {folder}.").format(folder=folder), _("Run duipai make."))
    tests += filter(is_extra, find_pairs(workspace.folder)[0])  # as `judge` takes them
    if unanswered := [test.name for test in tests if test.answer is None]:
        faults.append(_("These inputs have no answer: {names}.").format(names=listed(unanswered)))
    if faults:
        raise ConfigError(faults[0], _("Add the missing files, remove these, or run duipai make --force."))
    plain = map(as_plain_text, tests)  # a judge would pass a BOM on
    return [replace(test, limits=workspace.limits) for test in plain]


def problem_of(workspace: Workspace, tests: Sequence[StoredTest]) -> Problem:
    """Return the setter's problem with these tests, scored as `duipai.toml` says, and with its solutions."""
    settings, validator = workspace.settings, workspace.roles.get(Role.VALIDATOR)
    trusted = {workspace.roles[Role.REFERENCE]: "accepted", workspace.witness: "brute"}
    solutions = declared_as(trusted)
    taken = {each.path for each in trusted if each}
    solutions += (
        each for each in declared_in(settings) if each.source_in(workspace.folder).path not in taken
    )
    return replace(
        workspace.problem,
        subtasks=own_subtasks(tests, settings) if settings.subtasks else shared_equally(tests),
        validators=(Validator(validator),) if validator else (),
        solutions=tuple(solutions),
    )
