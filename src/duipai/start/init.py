"""Start a problem's folder from a template."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from duipai.errors import ConfigError, suggest
from duipai.i18n import _
from duipai.model import Role
from duipai.shapes.find import SHAPE_FILE, shape_file
from duipai.text import listed
from duipai.workspace.roles import Roles
from duipai.workspace.settings import load_settings

_ROLES = (Role.GENERATOR, Role.REFERENCE, Role.SOLUTION, Role.CHECKER, Role.INTERACTOR)
TEMPLATES = {
    "cpp": ("gen.cpp", "brute.cpp", "sol.cpp", "checker.cpp", "interactor.cpp"),
    "python": ("gen.py", "brute.py", "sol.py", "checker.py", "interactor.py"),
    "java": ("Gen.java", "Brute.java", "Main.java", "Checker.java", "Interactor.java"),
}
_HOME = Path(__file__).with_name("templates")


@dataclass(frozen=True)
class NewFolder:
    """Says which files of a new folder were written, and which were there already."""

    folder: Path
    written: tuple[str, ...]
    kept: tuple[str, ...]  # the user's own files, in place of ours


def init(
    folder: str | Path = ".",
    *,
    template: str = "cpp",
    shape: bool = False,
    checker: bool = False,
    interactor: bool = False,
    force: bool = False,
) -> NewFolder:
    """Write a generator (or a shape), a reference and a solution for an example problem.

    `checker` adds a checker. With `interactor` the example is interactive, and has no reference.
    A role that the folder has filled already is left alone, unless `force` is set and the file has our name.
    """
    programs = template_files(template, shape, checker=checker, interactor=interactor)
    started = start_folder(Path(folder).absolute(), programs, {}, force)
    if not started.written:
        raise ConfigError(
            _("All the programs are there already: {names}.").format(names=listed(started.kept)),
            _("Give a new folder, or use --force to replace files that have the template's names."),
        )
    return started


def template_files(
    template: str, shape: bool, *, checker: bool = False, interactor: bool = False, blank: bool = False
) -> dict[Role, tuple[str, str]]:
    """Return the name and the text for each role. A blank reference or solution solves no problem yet."""
    if template not in TEMPLATES:
        message = _("There is no template {name}.").format(name=template)
        raise ConfigError(message, suggest(template, TEMPLATES))
    files = {}
    is_wanted = {Role.REFERENCE: not interactor, Role.CHECKER: checker, Role.INTERACTOR: interactor}
    for role, name in zip(_ROLES, TEMPLATES[template], strict=True):
        if not is_wanted.get(role, True):
            continue
        text = _read(template, "interactive" if interactor and role is Role.SOLUTION else name)
        if blank and role in (Role.REFERENCE, Role.SOLUTION):
            text = text.splitlines(True)[0] + _read(template, "blank").replace("{name}", Path(name).stem)
        files[role] = name, text
    return files | {Role.GENERATOR: (SHAPE_FILE, _read(SHAPE_FILE))} if shape else files


def start_folder(
    folder: Path, programs: Mapping[Role, tuple[str, str]], others: Mapping[str, str], force: bool
) -> NewFolder:
    """Write the programs whose roles are still open, and the other files. Only `force` replaces a file."""
    folder.mkdir(parents=True, exist_ok=True)
    holders = _role_holders(folder)
    wanted = {name: text for role, (name, text) in programs.items() if holders.get(role, name) == name}
    kept = [holders[role] for role, (name, _text) in programs.items() if name not in wanted]
    written = []
    for name, text in (wanted | dict(others)).items():
        path = folder / name
        path.parent.mkdir(exist_ok=True)
        if force:
            path.unlink(missing_ok=True)  # and not what a link points to
        try:
            with path.open("x", encoding="utf-8", errors="replace", newline="\n") as file:
                file.write(text)
            written.append(name)
        except FileExistsError:
            kept.append(name)
    return NewFolder(folder, tuple(written), tuple(kept))


def _role_holders(folder: Path) -> dict[Role, str]:
    programs = Roles(load_settings(folder))
    holders = {role: source.name for role in _ROLES if (source := programs.revealed(role))}
    with suppress(ConfigError):  # a lone a.cpp is the solution, and ours must not take its place
        holders = {
            role: source.name for role, source in programs.cast([Role.SOLUTION], _ROLES).sources.items()
        }
    return {Role.GENERATOR: shape.name} | holders if (shape := shape_file(folder)) else holders


def _read(*parts: str) -> str:
    return Path(f"{_HOME.joinpath(*parts)}.txt").read_text(encoding="utf-8")
