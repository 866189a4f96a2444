"""Lists a problem's solutions, as its package, its settings or their roles declare them."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from duipai.errors import ConfigError
from duipai.folders import Folder
from duipai.formats.expectations import WORDS
from duipai.formats.problem import Solution, declared_as
from duipai.i18n import _
from duipai.model import Role
from duipai.workspace.evidence import FolderEvidence
from duipai.workspace.folder import Purpose, open_workspace
from duipai.workspace.model import Workspace
from duipai.workspace.settings import Settings

_UNDECLARED_FOLDER = "solutions"


def solutions_of(workspace: Workspace) -> list[Solution]:
    """Return every solution once, the accepted ones first."""
    found: dict[tuple[Path, tuple[str, ...]], Solution] = {}
    problem, settings = workspace.problem, workspace.settings
    is_setters_folder = settings.folder in problem.program_folders or settings.from_file
    others = [*_by_role(settings), *_undeclared(settings)] if is_setters_folder else []
    for solution in (*problem.solutions, *others):
        source = solution.source_in(workspace.folder)
        found.setdefault((source.path.resolve(), source.arguments), solution)
    if not found:
        raise ConfigError(
            _("The problem has no solutions to verify."),
            _('List them in duipai.toml under [solutions], like this: "std.cpp" = "accepted"'),
        )
    return sorted(found.values(), key=lambda solution: solution.expectations[:1] != (WORDS["accepted"],))


def _by_role(settings: Settings) -> Iterator[Solution]:
    """Yield the programs that `make` trusts. Beside a faster solution, a brute force may run out of time."""
    with suppress(ConfigError):  # there may be none
        setter = open_workspace(
            settings.folder, Purpose.VERIFY, ref=None if "ref" in settings.from_file else settings.ref
        )
        reference, solution = setter.roles[Role.REFERENCE], setter.roles.get(Role.SOLUTION)
        is_brute = not setter.std_gives_answers and (solution or setter.witness)
        words = {
            reference: "brute" if is_brute else "accepted",
            setter.witness: "accepted" if is_brute else "brute",
            solution: "accepted",
        }
        yield from declared_as(words)


def _undeclared(settings: Settings) -> Iterator[Solution]:
    """Yield the sources that have no role, and those under `solutions/`."""
    inner = Folder(settings.folder).resolve(_UNDECLARED_FOLDER)
    files = [
        *FolderEvidence(settings.folder, settings).left,
        *(FolderEvidence(inner, settings).files if inner.is_dir() else ()),
    ]
    for path in (file.path for file in files if file.language):
        yield Solution(path.relative_to(settings.folder).as_posix(), path, "", ())
