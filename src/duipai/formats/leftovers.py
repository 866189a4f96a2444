"""What lies beside loose tests and is not used, though it looks as if it should be."""

import os
from collections import deque
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from duipai.folders import FAILURES_FOLDER, RESCUED_FOLDER, Folder, entries_of
from duipai.formats.hydro import CONFIG_NAMES
from duipai.formats.pairs import SAMPLE, find_pairs
from duipai.formats.problem import Problem
from duipai.formats.timus import INI_NAME
from duipai.i18n import _
from duipai.text import listed
from duipai.workspace.settings import SETTINGS_FILE

_MOST_FOLDERS = 300  # the tests may lie in a home folder


def leftover_notes(problem: Problem, root: Path) -> Iterator[str]:
    if names := [folder.relative_to(root).as_posix() for folder in _unjudged_folders(problem, root)]:
        yield _("There are more tests in {names}. To judge those, give that folder.").format(
            names=listed(names)
        )
    for folder in map(Folder, dict.fromkeys([root, problem.folder])):
        for name in (*CONFIG_NAMES, "problem.yaml", INI_NAME, SETTINGS_FILE):
            if file := folder.file(f"{name}.txt"):
                message = _("{name} is not read. Remove the ending .txt, which Windows may be hiding.")
                yield message.format(name=file.name)


def inner_folders(path: Path) -> list[Path]:
    """Those that may hold tests, unlike what a search or `make` set aside and what contestants handed in."""
    others = (FAILURES_FOLDER, RESCUED_FOLDER, *(["source"] if Folder(path).find("data") else []))
    folders = (entry for entry in entries_of(path) if entry.name.lower() not in others and entry.is_dir())
    return [folder for folder in folders if os.access(folder, os.R_OK | os.X_OK)]


def _unjudged_folders(problem: Problem, root: Path) -> Iterator[Path]:
    seen = {test.input for test in problem.tests}
    for folder in islice(_folders_under(root), _MOST_FOLDERS):
        tests = (
            find_pairs(folder)[0] if folder != problem.folder and not SAMPLE.fullmatch(folder.name) else []
        )
        if unseen := {test.input for test in tests if test.answer} - seen:
            seen |= unseen
            yield folder


def _folders_under(root: Path) -> Iterator[Path]:
    """The nearest first."""
    waiting = deque(inner_folders(root))
    while waiting:
        yield (folder := waiting.popleft())
        waiting += [] if folder.is_symlink() else inner_folders(folder)
