"""A problem's `tests/` folder. A test's name tells its subtask: `2-1.in` is the first of subtask 2."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from duipai.errors import ConfigError
from duipai.formats.pairs import find_pairs
from duipai.formats.problem import StoredTest
from duipai.grading.subtasks import TESTS_FOLDER, by_subtask
from duipai.i18n import _
from duipai.settings import Settings
from duipai.text import listed

_MADE_NAME = re.compile(r"(?i)\d+(-\d+)?\.(in|ans|out)")


def tests_folder(settings: Settings) -> Path:
    return (settings.folder / TESTS_FOLDER).resolve()


def name_of_test(settings: Settings, subtask: int, position: int) -> str:
    return f"{subtask}-{position}" if settings.subtasks else str(position)


def require_free(folder: Path) -> None:
    if folder.exists() and any(_MADE_NAME.fullmatch(path.name) for path in folder.iterdir()):
        message = _("{folder} holds tests already.").format(folder=folder)
        raise ConfigError(message, _("Use --force to replace the numbered ones."))


@contextmanager
def replacing(folder: Path) -> Iterator[Path]:
    """A folder to fill. If all goes well, its files take the place of the numbered tests, all at once."""
    with tempfile.TemporaryDirectory(prefix=".duipai-", dir=folder.parent) as scratch:
        new, old = Path(scratch, "new"), Path(scratch, "old")
        new.mkdir()
        yield new
        if not folder.exists():
            new.rename(folder)
            return

        def made(parent: str, names: list[str]) -> list[str]:
            return list(filter(_MADE_NAME.fullmatch, names)) if Path(parent) == folder else []

        shutil.copytree(folder, new, symlinks=True, ignore=made, dirs_exist_ok=True)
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
    if unanswered := [test.name for test in tests if test.answer is None]:
        faults.append(_("These inputs have no answer: {names}.").format(names=listed(unanswered)))
    if faults:
        raise ConfigError(faults[0], _("Add the missing files, or remove these."))
    return by_subtask(tests, len(settings.subtasks)) if settings.subtasks else [tests]
