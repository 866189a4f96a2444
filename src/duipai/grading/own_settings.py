"""The `duipai.toml` that comes with a problem, in its folder or in its zip."""

from dataclasses import replace
from pathlib import Path
from typing import Unpack

from duipai.comparing.named import parse_comparison
from duipai.errors import ConfigError
from duipai.folders import is_inside
from duipai.formats.problem import Problem
from duipai.i18n import _
from duipai.model import Role
from duipai.workspace.settings import Options, Settings, load_settings, settings_file

# What any package can say. The rest would choose what runs on the user's machine.
_PACKAGE_ROLES = (Role.CHECKER, Role.INTERACTOR, Role.VALIDATOR)
_PACKAGE_KEYS = ("time_limit", "memory_limit", "input_file", "output_file", "subtasks", *_PACKAGE_ROLES)
_BUILD_KEYS = {"compiler", "cxxflags", "python", "languages"}


def settings_folder(problem: Problem) -> Path | None:
    """It lies on the way down to the tests, or with the programs, which may be one folder up."""
    root = problem.root or problem.folder
    way = [
        folder for folder in (*reversed(problem.folder.parents), problem.folder) if is_inside(folder, root)
    ]
    return next(filter(settings_file, [root, *way, *problem.program_folders]), None)


def zipped_settings(
    problem: Problem, users: Settings, **options: Unpack[Options]
) -> tuple[Problem, Settings]:
    """The user's settings, with the zip's own in their place wherever a package has a say."""
    if not (folder := settings_folder(problem)):
        return problem, users
    own = load_settings(folder, **options)
    for role in own.from_file.keys() & _PACKAGE_ROLES:
        _require_own_file(own, Role(role))
    if names := sorted(own.from_file.keys() & _BUILD_KEYS):
        note = _("These settings in the zip's duipai.toml are not used: {names}.")
        problem = replace(problem, notes=(*problem.notes, note.format(names=", ".join(names))))
    said = {key: getattr(own, key) for key in _PACKAGE_KEYS if key in own.from_file}
    from_file = {**users.from_file, **dict.fromkeys(said, folder)}
    return problem, replace(users, folder=folder, from_file=from_file, **said)


def _require_own_file(settings: Settings, role: Role) -> None:
    if role is Role.CHECKER and parse_comparison(settings.checker or ""):
        return
    source = settings.source(role)
    if source and (source.home or source.tool or not is_inside(source.path, settings.folder)):
        message = _("The {role} in the zip's duipai.toml is not a file of the zip: {name}")
        raise ConfigError(
            message.format(role=role.word, name=getattr(settings, role)),
            _("If you trust it, unpack it yourself and give the folder."),
        )
