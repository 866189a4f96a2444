"""From a folder, a zip or a configuration file to its problem, whatever the layout."""

import os
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from duipai.errors import ConfigError
from duipai.folders import Folder, entries_of, is_inside
from duipai.formats.archive import unpacked
from duipai.formats.config import unsupported
from duipai.formats.cph import find_prob, read_cph
from duipai.formats.hydro import CONFIG_NAMES, read_hydro
from duipai.formats.kattis import read_kattis
from duipai.formats.leftovers import inner_folders, leftover_notes
from duipai.formats.luogu import is_luogu_config, read_luogu
from duipai.formats.pairs import EXTRA_FOLDER, SAMPLE, TEST_FOLDERS, is_extra, read_pairs
from duipai.formats.polygon import read_polygon
from duipai.formats.problem import MOST_TESTS, Problem, StoredTest, shared_equally
from duipai.formats.timus import INI_NAME, read_timus
from duipai.i18n import _
from duipai.text import listed

_MOST_WRAPPERS = 3  # folders that hold nothing but the next one


@contextmanager
def open_problem(path: Path, solution: Path | None = None) -> Iterator[Problem]:
    """The problem, whose files last until the block ends. The solution's name chooses among several."""
    path = Path(os.path.abspath(path))
    if not path.exists():
        message = _("There is no folder or file {path}.").format(path=path)
        raise ConfigError(message, _("Give the folder or the zip that holds the tests."))
    if not is_archive(path):
        yield _checked(_read_file(path) if path.is_file() else _read_root(path, solution), path)
        return
    with unpacked(path) as folder:
        problem = _checked(_read_root(folder, solution), path)
        files = (
            file for test in problem.tests for file in (test.input, test.answer) if isinstance(file, Path)
        )
        if not all(is_inside(file, folder) for file in files):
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


def _read_file(path: Path) -> Problem | None:
    name = path.name.lower()
    if name.endswith(".prob"):
        return read_cph(path)
    if name in (*CONFIG_NAMES, "problem.yaml", "problem.xml"):
        return _read_package(path.parent)
    if name.endswith(".ini"):
        return read_timus(path, path.parent).problem
    message = _("{name} is not a folder, a zip or the configuration of a problem.").format(name=path.name)
    raise ConfigError(message, _("Give the solution first, and then the folder or the zip of tests."))


def _read_root(root: Path, solution: Path | None) -> Problem | None:
    if not (problem := _read_folder(root, solution)):
        return None
    notes = leftover_notes(problem, root) if problem.is_loose else ()
    return replace(problem, root=root, notes=(*problem.notes, *notes))


def _read_folder(path: Path, solution: Path | None, wrappers: int = 0) -> Problem | None:
    if problem := _read_package(path):
        return problem
    if solution and (prob := find_prob(path, solution)):
        return read_cph(prob)
    own = _read_loose(path)
    if own and any(test.answer and _is_numbered(test) for test in _real_tests(own)):
        return own
    folder, samples = Folder(path), None
    namesakes = [solution.stem, f"data/{solution.stem}"] if solution else []
    for inner in filter(Path.is_dir, map(folder.resolve, [*namesakes, *TEST_FOLDERS])):
        if problem := _read_package(inner) or _read_loose(inner):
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
    """Beside a folder of tests, a pair without a number is what a program last used."""
    return test.name[-1:].isdigit()


def _is_more_than_samples(problem: Problem) -> bool:
    tests = [] if _is_aside(problem.folder) else _real_tests(problem)
    return not problem.is_loose or len(tests) > 1 or any(map(_is_numbered, tests))


def _is_aside(folder: Path) -> bool:
    return bool(SAMPLE.fullmatch(folder.name) or EXTRA_FOLDER.fullmatch(folder.name))


def _joined(problem: Problem, outer: Path, beside: Problem | None) -> Problem:
    """With the programs and the extra tests of the folder around it."""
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
        raise ConfigError(
            _("{folder} holds several problems: {names}.").format(folder=path.name, names=listed(names)),
            _("Give the folder of one, or name the solution after it."),
        )
    return next((problems[name] for name in names or problems), None)


def _read_package(path: Path) -> Problem | None:
    """The problem, if the folder has the marks of one judge."""
    folder = Folder(path)
    if ini := folder.file(INI_NAME):
        return read_timus(ini, path).problem
    if description := folder.file("problem.xml"):
        return read_polygon(description)
    if folder.find("data/secret") or (folder.find("data/sample") and folder.file("problem.yaml")):
        return read_kattis(path)
    if path.name == "data" and folder.find("secret"):
        return read_kattis(path.parent)
    if folder.file("problem.yaml") and (testdata := folder.find("testdata")):
        return read_hydro(testdata)
    config = next(filter(None, map(folder.file, CONFIG_NAMES)), None)
    if config and is_luogu_config(config):
        return replace(read_luogu(config), program_folders=(path,))
    return read_hydro(path) if config else None


def _read_loose(path: Path) -> Problem | None:
    problem = read_pairs(path)
    if problem and Folder(path).file("interactive_lib.cpp"):
        raise unsupported("interactive_lib.cpp")
    # The checker of `tests/` usually lies beside that folder.
    places = (path, path.parent) if path.name.lower() in TEST_FOLDERS else (path,)
    return problem and replace(problem, program_folders=places)
