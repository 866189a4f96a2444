"""Lists the judges' layouts, and picks the one that a folder is in."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from duipai.folders import Folder
from duipai.formats import cms, dmoj, hydro, kattis, libreoj, luogu, polygon, timus, uoj
from duipai.formats.problem import Problem
from duipai.i18n import _


class PackageLayout(NamedTuple):
    """Names the files or folders that mark one judge's packages, and the function that reads those."""

    marks: tuple[str, ...]
    read: Callable[[Path], Problem | None]  # is given the mark; returns None if it is another judge's


# The first layout that reads a folder wins.
LAYOUTS = (
    PackageLayout((timus.INI_NAME,), timus.read_package),
    PackageLayout(("problem.xml",), polygon.read_package),
    PackageLayout(("problem.yaml", "data/secret", "secret"), kattis.read_package),
    PackageLayout(("problem.yaml", *hydro.CONFIG_NAMES), hydro.read_package),
    PackageLayout(("config.yml",), luogu.read_package),
    PackageLayout(("problem.conf",), uoj.read_package),
    PackageLayout(("init.yml",), dmoj.read_package),
    PackageLayout(("data.yml",), libreoj.read_package),
    PackageLayout(("task.yaml",), cms.read_package),
)
CONFIG_NAMES = tuple(dict.fromkeys(mark for layout in LAYOUTS for mark in layout.marks if "." in mark))


def read_package(path: Path) -> Problem | None:
    """Read a judge's package, given its folder or its configuration file."""
    folder = Folder(path.parent if path.is_file() else path)
    marked = [(layout, mark) for layout in LAYOUTS for mark in filter(None, map(folder.find, layout.marks))]
    for layout, mark in sorted(marked, key=lambda pair: pair[1] != path):
        if problem := layout.read(mark):
            own = {each for other, each in marked if other is layout}
            passed_over = dict.fromkeys(each for _other, each in marked if each not in own and each.is_file())
            message = _("{name} is not read, as this is a package for {judge}. To use it, give that file.")
            notes = (message.format(name=each.name, judge=problem.layout) for each in passed_over)
            return replace(problem, notes=(*problem.notes, *notes))
    return None
