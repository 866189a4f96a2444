"""A problem's `tests/` folder. A test's name tells its subtask: `2-1.in` is the first of subtask 2."""

import os
import re
import shutil
import tempfile
from collections.abc import Container, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from natsort import natsorted

from duipai.data import digest_of
from duipai.errors import ConfigError
from duipai.folders import RESCUED_FOLDER
from duipai.formats.pairs import find_pairs, is_extra
from duipai.formats.problem import StoredTest
from duipai.grading.complete import as_plain_text
from duipai.i18n import _
from duipai.text import listed
from duipai.workspace.settings import Settings
from duipai.workspace.subtasks import TESTS_FOLDER, by_subtask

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
    """A folder to fill. If all goes well, its files take the place of the numbered tests, all at once."""
    folder, record = tests_folder(settings), settings.folder / _RECORD
    with tempfile.TemporaryDirectory(prefix=".duipai-", dir=folder.parent) as scratch:
        new, old = Path(scratch, "new"), Path(scratch, "old")
        new.mkdir()
        yield new
        made = [_fingerprint(path) for path in _numbered(new)]
        if folder.exists():
            earlier = record.read_text(encoding="latin-1").splitlines() if record.is_file() else []
            notes += _rescue(folder, {*earlier, *made}, settings.folder / RESCUED_FOLDER)
            _swap(folder, new, old)
        else:
            new.rename(folder)
        record.write_text("".join(f"{line}\n" for line in made), encoding="utf-8")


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
    replaced = [path.name for path in _numbered(folder)]

    def left_out(parent: str, _names: list[str]) -> list[str]:
        return replaced if Path(parent) == folder else []

    shutil.copytree(folder, new, symlinks=True, ignore=left_out, dirs_exist_ok=True)
    try:
        folder.rename(old)
        new.rename(folder)
    finally:
        if not os.path.lexists(folder):
            old.rename(folder)


def stored_tests(settings: Settings) -> list[list[StoredTest]]:
    """The tests of each subtask, with those that the setter added."""
    folder = tests_folder(settings)
    tests, faults = find_pairs(folder) if folder.is_dir() else ([], [])
    if not tests:
        raise ConfigError(_("There are no tests in {folder}.").format(folder=folder), _("Run duipai make."))
    tests += filter(is_extra, find_pairs(settings.folder)[0])  # as `judge` takes them
    if unanswered := [test.name for test in tests if test.answer is None]:
        faults.append(_("These inputs have no answer: {names}.").format(names=listed(unanswered)))
    if faults:
        raise ConfigError(faults[0], _("Add the missing files, or remove these."))
    tests = list(map(as_plain_text, tests))  # a judge would pass a BOM on
    return by_subtask(tests, len(settings.subtasks)) if settings.subtasks else [tests]
