"""Finds a contest's tasks: by its `.cdf`, or else one for each folder under `data/`."""

from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from natsort import natsorted

from duipai.contests.submissions import shown_name
from duipai.errors import ConfigError
from duipai.folders import Folder, entries_of
from duipai.formats.lemon import Contest, Task, cdf_in, read_cdf
from duipai.formats.noi import with_own_files
from duipai.formats.recognition import open_problem
from duipai.i18n import _
from duipai.workspace.package import configured, require_terms, settings_folder, zipped_settings
from duipai.workspace.settings import Options, Settings, load_settings
from duipai.workspace.subtasks import with_own_subtasks


def subfolder(contest: Path, name: str) -> Path:
    if (path := Folder(contest).resolve(name)).is_dir():
        return path
    raise ConfigError(_("There is no folder {folder}.").format(folder=path), layout_hint())


def layout_hint() -> str:
    return _("Lay a contest out as data/TASK/TASK1.in, data/TASK/TASK1.ans and source/CONTESTANT/TASK.cpp.")


def read_contest(settings: Settings, closing_later: ExitStack, **options: Unpack[Options]) -> Contest:
    data = subfolder(settings.folder, "data")
    if cdf := cdf_in(settings.folder):
        title, tasks = read_cdf(cdf, data)
        return Contest(
            title, tuple(task._replace(problem=configured(task.problem, settings)) for task in tasks)
        )
    packages = [path for path in entries_of(data) if path.is_dir() or path.suffix.lower() == ".zip"]
    if not packages:
        raise ConfigError(_("There is no task in {folder}.").format(folder=data), layout_hint())
    found = []
    for path in natsorted(packages):
        if path.is_file() and path.with_suffix("") in packages:
            continue  # the zip that the folder came from
        problem = closing_later.enter_context(open_problem(path))
        if path.is_dir():
            own = load_settings(settings_folder(problem) or path, **options)
        else:
            problem, own = zipped_settings(problem, replace(settings, subtasks=()), **options)
        require_terms(problem, own if own.from_file else settings)
        name = shown_name(path.name if path.is_dir() else path.stem)
        problem = with_own_files(with_own_subtasks(problem, own), name)
        own = replace(own, cxxflags=settings.cxxflags)  # all tasks are built with the contest's flags
        found.append(Task(name, name, configured(configured(problem, settings), own)))
    return Contest(shown_name(settings.folder.name), tuple(found))
