"""Finds the problem in a folder, a zip or a configuration file, whatever its layout."""

import os
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from duipai.errors import ConfigError
from duipai.folders import Folder, entries_of, is_inside
from duipai.formats import timus
from duipai.formats.archive import is_cached, unpacked
from duipai.formats.config import several_problems
from duipai.formats.cph import find_prob, read_cph
from duipai.formats.layouts import CONFIG_NAMES, read_package
from duipai.formats.leftovers import inner_folders, with_leftovers
from duipai.formats.lemon import read_task
from duipai.formats.pairs import EXTRA_FOLDER, SAMPLE, TEST_FOLDERS, is_extra, read_pairs
from duipai.formats.problem import MOST_TESTS, Problem, StoredTest, shared_equally
from duipai.i18n import _

_MOST_WRAPPERS = 3  # folders that hold nothing but the next one


@contextmanager
def open_problem(path: Path, solution: Path | None = None) -> Iterator[Problem]:
    """Yield the problem, whose files last until the block ends. A solution's name chooses among several."""
    path = Path(os.path.abspath(path))
    if not path.exists():
        message = _("There is no folder or file {path}.").format(path=path)
        raise ConfigError(message, _("Give the folder or the zip that holds the tests."))
    if not is_archive(path):
        yield _checked(_read_file(path, solution) if path.is_file() else _read_root(path, solution), path)
        return
    with unpacked(path) as folder:
        problem = _checked(_read_root(folder, solution), path)
        files = (
            file for test in problem.tests for file in (test.input, test.answer) if isinstance(file, Path)
        )
        if not all(is_inside(file, folder) or is_cached(file) for file in files):
            message = _("{archive} names tests outside itself.").format(archive=path.name)
            raise ConfigError(message, _("A package can only use files in its own folder."))
        yield problem


def is_archive(path: Path) -> bool:
    return path.is_file() and (path.suffix.lower() == ".zip" or zipfile.is_zipfile(path))


def _checked(problem: Problem | None, path: Path) -> Problem:
    if not (problem and problem.tests):
        raise ConfigError(
            _("No tests were found in {path}.").format(path=path),
            "\n".join(
                [
                    *(problem.notes if problem else ()),
                    _("Name each test like 1.in, and its answer 1.out or 1.ans."),
                ]
            ),
        )
    if len(problem.tests) > MOST_TESTS:
        message = _("There are more than {most:,} tests.").format(most=MOST_TESTS)
        raise ConfigError(message, _("Split them into several folders."))
    return problem


def _read_file(path: Path, solution: Path | None) -> Problem | None:
    name = path.name.lower()
    if name.endswith(".prob"):
        return read_cph(path)
    if name.endswith(".cdf"):
        return read_task(path, solution)
    if name in CONFIG_NAMES:
        return read_package(path)
    if name.endswith(".ini"):
        return timus.read_package(path)
    message = _("{name} is not a folder, a zip or the configuration of a problem.").format(name=path.name)
    raise ConfigError(message, _("Give the solution first, and then the folder or the zip of tests."))


def _read_root(root: Path, solution: Path | None) -> Problem | None:
    if not (problem := _read_folder(root, solution)):
        return None
    problem = replace(problem, root=root)
    return with_leftovers(problem, root, solution) if problem.is_loose else problem


def _read_folder(path: Path, solution: Path | None, wrappers: int = 0) -> Problem | None:
    if problem := read_package(path) or read_task(path, solution):
        return problem
    if solution and (prob := find_prob(path, solution)):
        return read_cph(prob)
    own = _read_loose(path)
    if own and any(test.answer and _is_numbered(test) for test in _real_tests(own)):
        return own
    folder, samples = Folder(path), None
    namesakes = [solution.stem, f"data/{solution.stem}"] if solution else []
    for inner in filter(Path.is_dir, map(folder.resolve, [*namesakes, *TEST_FOLDERS])):
        if problem := read_package(inner) or _read_loose(inner):
            if _is_more_than_samples(problem):
                return _joined(problem, path, own)
            samples = samples or _joined(problem, path, own)
    found = samples or own
    # Around the solution, or beside a folder that is named after it, other folders hold other problems.
    is_workplace = solution and (solution.parent == path or any(map(folder.find, namesakes)))
    if wrappers >= _MOST_WRAPPERS or (found and (is_workplace or _is_more_than_samples(found))):
        return found
    child = _read_only_child(path, solution, wrappers)
    if child and (_is_more_than_samples(child) or not found):
        return _joined(child, path, own) if child.folder.parent == path else child
    return found


def _real_tests(problem: Problem) -> list[StoredTest]:
    return [test for test in problem.tests if not (SAMPLE.match(test.name) or is_extra(test))]


def _is_numbered(test: StoredTest) -> bool:
    """Tell a test from the pair without a number that a program last used beside a folder of tests."""
    return test.name[-1:].isdigit()


def _is_more_than_samples(problem: Problem) -> bool:
    tests = [] if _is_aside(problem.folder) else _real_tests(problem)
    return not problem.is_loose or len(tests) > 1 or any(map(_is_numbered, tests))


def _is_aside(folder: Path) -> bool:
    return bool(SAMPLE.fullmatch(folder.name) or EXTRA_FOLDER.fullmatch(folder.name))


def _joined(problem: Problem, outer: Path, beside: Problem | None) -> Problem:
    """Add to a problem the programs and the extra tests of the folder around it."""
    problem = replace(problem, program_folders=problem.program_folders and (problem.folder, outer))
    tests = beside.tests if beside and problem.is_loose else []
    taken = {test.input for test in problem.tests}
    extras = [test for test in tests if is_extra(test) and test.input not in taken]
    return replace(problem, subtasks=shared_equally([*problem.tests, *extras])) if extras else problem


def _read_only_child(path: Path, solution: Path | None, wrappers: int) -> Problem | None:
    folders = inner_folders(path) or list(filter(Path.is_dir, entries_of(path)))
    if len(folders) == 1:
        return _read_folder(folders[0], solution, wrappers + 1)
    problems = {
        inner.name: found for inner in folders if (found := _read_folder(inner, None, _MOST_WRAPPERS))
    }
    names = [name for name, found in problems.items() if not (found.is_loose and _is_aside(path / name))]
    if len(names) > 1:
        raise several_problems(path, names)
    return next((problems[name] for name in names or problems), None)


def _read_loose(path: Path) -> Problem | None:
    problem = read_pairs(path)
    # The checker of `tests/` usually lies beside that folder.
    places = (path, path.parent) if path.name.lower() in TEST_FOLDERS else (path,)
    return problem and replace(problem, program_folders=places)
