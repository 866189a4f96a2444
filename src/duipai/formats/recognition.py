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
from duipai.formats.luogu import is_luogu_config, read_luogu
from duipai.formats.pairs import TEST_FOLDERS, find_pairs, read_pairs
from duipai.formats.polygon import read_polygon
from duipai.formats.problem import MOST_TESTS, Problem, StoredTest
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
    if not (path.is_file() and (path.suffix.lower() == ".zip" or zipfile.is_zipfile(path))):
        yield _checked(_read_file(path) if path.is_file() else _read_folder(path, solution), path)
        return
    with unpacked(path) as folder:
        problem = _checked(_read_folder(folder, solution), path)
        files = (
            file for test in problem.tests for file in (test.input, test.answer) if isinstance(file, Path)
        )
        if not all(is_inside(file, folder) for file in files):
            message = _("{archive} names tests outside itself.").format(archive=path.name)
            raise ConfigError(message, _("A package can only use files in its own folder."))
        yield problem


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


def _read_folder(path: Path, solution: Path | None, wrappers: int = 0) -> Problem | None:
    if problem := _read_package(path):
        return problem
    if solution and (prob := find_prob(path, solution)):
        return read_cph(prob)
    folder = Folder(path)
    own = _read_loose(path)
    if own and any(map(_is_real_test, own.tests)):
        return _noting_other_tests(own)
    names = [*([solution.stem, f"data/{solution.stem}"] if solution else []), *TEST_FOLDERS]
    for inner in filter(Path.is_dir, map(folder.resolve, names)):
        if problem := _read_package(inner) or _read_loose(inner):
            return replace(problem, program_folders=problem.program_folders and (inner, path))
    return own or (_read_only_child(path, solution, wrappers) if wrappers < _MOST_WRAPPERS else None)


def _is_real_test(test: StoredTest) -> bool:
    """Not a sample, nor an unnumbered pair, which beside a folder of tests is what a program last used."""
    is_sample = test.name.lower().startswith(("sample/", "samples/"))
    return bool(test.answer) and test.name[-1:].isdigit() and not is_sample


def _noting_other_tests(problem: Problem) -> Problem:
    """A sample beside the sources must not pass for all the tests."""
    used = {test.name.partition("/")[0] for test in problem.tests}
    places = filter(None, map(Folder(problem.folder).find, TEST_FOLDERS))
    if not (names := [place.name for place in places if place.name not in used and find_pairs(place)[0]]):
        return problem
    note = _("There are more tests in {names}. To judge those, give that folder.").format(names=listed(names))
    return replace(problem, notes=(*problem.notes, note))


def _read_only_child(path: Path, solution: Path | None, wrappers: int) -> Problem | None:
    folders = [entry for entry in entries_of(path) if entry.is_dir()]
    if len(folders) == 1:
        return _read_folder(folders[0], solution, wrappers + 1)
    problems = {
        inner.name: found for inner in folders if (found := _read_folder(inner, None, _MOST_WRAPPERS))
    }
    if len(problems) > 1:
        raise ConfigError(
            _("{folder} holds several problems: {names}.").format(
                folder=path.name, names=listed([*problems])
            ),
            _("Give the folder of one, or name the solution after it."),
        )
    return next(iter(problems.values()), None)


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
