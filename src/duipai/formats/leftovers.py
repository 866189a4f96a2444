"""Accounts for the other tests and the configuration files that lie near loose tests."""

import os
import re
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

from duipai.data import head_of
from duipai.errors import ConfigError
from duipai.folders import FAILURES_FOLDER, RESCUED_FOLDER, SETTINGS_FILE, Folder, entries_of, is_inside
from duipai.formats.layouts import CONFIG_NAMES
from duipai.formats.pairs import SAMPLE, TEST_FOLDERS, find_pairs
from duipai.formats.problem import Problem, StoredTest, shared_equally
from duipai.i18n import _
from duipai.text import decode, listed
from duipai.toolchains.languages import load_languages

_MOST_FOLDERS = 300  # the tests may lie in a home folder
_CONFIG_NAME = re.compile(
    r"(?i)(?:(?:data)?conf(?:ig)?|problem|task|judge|info|init|meta|grade|(?:test)?data)"
    r"(?:\.\w+)?\.(?:ya?ml|json|toml|xml|conf|cfg|ini)|config|info"
)
_ABOUT_JUDGING = re.compile(r"(?i)time_?limit|subtask|checker|spj|score|points")
_SNIFFED_BYTES = 1 << 16


def with_leftovers(problem: Problem, root: Path, solution: Path | None) -> Problem:
    """Add the tests in the other folders under the root, and name those that are another problem's."""
    added, others = list[StoredTest](), []
    for folder, tests in _unjudged(problem, root):
        name = folder.relative_to(problem.folder if is_inside(folder, problem.folder) else root).as_posix()
        if _has_config(folder) and name.lower() in TEST_FOLDERS:
            message = _("There are tests in both {first} and {second}.")
            message = message.format(first=problem.folder.name, second=name)
            raise ConfigError(message, _("Give the folder that you mean after the solution."))
        if _is_apart(folder, tests, problem, root, solution):
            others.append(folder.relative_to(root).as_posix())
        else:
            added += [replace(test, name=f"{name}/{test.name}") for test in tests]
    message = _("There are more tests in {names}. To judge those, give that folder.")
    notes = [message.format(names=listed(others))] if others else []
    places = list(dict.fromkeys([root, problem.folder]))
    return replace(
        problem,
        subtasks=shared_equally([*problem.tests, *added]) if added else problem.subtasks,
        notes=(*problem.notes, *notes, *(note for place in places for note in _hidden_endings(place))),
        unread=tuple(file for place in places for file in entries_of(place) if _configures_judging(file)),
    )


def inner_folders(path: Path) -> list[Path]:
    """List the subfolders, but for what a search or `make` set aside and what contestants handed in."""
    others = (FAILURES_FOLDER, RESCUED_FOLDER, *(["source"] if Folder(path).find("data") else []))
    folders = (entry for entry in entries_of(path) if entry.name.lower() not in others and entry.is_dir())
    return [folder for folder in folders if os.access(folder, os.R_OK | os.X_OK)]


def _unjudged(problem: Problem, root: Path) -> Iterator[tuple[Path, list[StoredTest]]]:
    """Yield each folder that has answered tests which are not the problem's yet, with those tests."""
    seen = {test.input for test in problem.tests}
    for folder in islice(_folders_under(root), _MOST_FOLDERS):
        if folder != problem.folder and not SAMPLE.fullmatch(folder.name):
            tests = [test for test in find_pairs(folder)[0] if test.answer and test.input not in seen]
            seen |= {test.input for test in tests}
            if tests:
                yield folder, tests


def _is_apart(
    folder: Path, tests: list[StoredTest], problem: Problem, root: Path, solution: Path | None
) -> bool:
    """Tell whether a folder holds only samples, or the tests of another problem."""
    if _are_samples(folder, tests) or _are_samples(problem.folder, problem.tests):
        return True
    if problem.folder != root and is_inside(folder, problem.folder):
        return _has_config(folder)
    is_named_task = problem.folder != root and problem.folder.name.lower() not in TEST_FOLDERS
    return is_named_task or any(
        _has_config(place) or _has_own_source(place, solution)
        for place in (folder, *folder.parents)
        if place != root and is_inside(place, root)
    )


def _are_samples(folder: Path, tests: list[StoredTest]) -> bool:
    return bool(SAMPLE.fullmatch(folder.name)) or all(SAMPLE.match(test.name) for test in tests)


def _has_config(folder: Path) -> bool:
    return any(map(Folder(folder).file, (*CONFIG_NAMES, SETTINGS_FILE)))


def _has_own_source(folder: Path, solution: Path | None) -> bool:
    """Tell whether a source lies in a folder that is not named for tests, or beside it under its name."""
    namesakes = [file for file in entries_of(folder.parent) if file.stem.lower() == folder.name.lower()]
    sources = (file for file in (*entries_of(folder), *namesakes) if file != solution)
    suffixes = load_languages({})
    return folder.name.lower() not in TEST_FOLDERS and any(
        file.suffix.lower() in suffixes for file in sources
    )


def _configures_judging(file: Path) -> bool:
    if not (_CONFIG_NAME.fullmatch(file.name) and file.is_file()):
        return False
    return bool(_ABOUT_JUDGING.search(decode(head_of(file, _SNIFFED_BYTES))))


def _hidden_endings(folder: Path) -> Iterator[str]:
    message = _("{name} is not read. Remove the ending .txt, which Windows may be hiding.")
    files = map(Folder(folder).file, (f"{name}.txt" for name in (*CONFIG_NAMES, SETTINGS_FILE)))
    return (message.format(name=file.name) for file in files if file)


def _folders_under(root: Path) -> Iterator[Path]:
    """Yield the folders at any depth, the nearest first."""
    waiting = deque(inner_folders(root))
    while waiting:
        yield (folder := waiting.popleft())
        waiting += [] if folder.is_symlink() else inner_folders(folder)
