"""Lists a problem's solutions, as its package, its settings or their roles declare them."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from duipai.errors import ConfigError
from duipai.folders import Folder, entries_of
from duipai.formats.expectations import WORDS
from duipai.formats.problem import Solution
from duipai.i18n import _
from duipai.model import Role
from duipai.workspace.folder import Purpose, open_workspace
from duipai.workspace.model import Workspace
from duipai.workspace.solutions import source_of

_UNDECLARED_FOLDER = "solutions"


def solutions_of(workspace: Workspace) -> list[Solution]:
    """Return every solution once, the accepted ones first."""
    found: dict[tuple[Path, tuple[str, ...]], Solution] = {}
    for solution in (*workspace.problem.solutions, *_by_role(workspace), *_undeclared(workspace)):
        source = source_of(solution, workspace.folder)
        found.setdefault((source.path.resolve(), source.arguments), solution)
    if not found:
        raise ConfigError(
            _("The problem has no solutions to verify."),
            _('List them in duipai.toml under [solutions], like this: "std.cpp" = "accepted"'),
        )
    return sorted(found.values(), key=lambda solution: solution.expectations[:1] != (WORDS["accepted"],))


def _by_role(workspace: Workspace) -> Iterator[Solution]:
    """Yield the programs that `make` trusts. Beside a faster solution, a brute force may run out of time."""
    settings = workspace.settings
    if settings.folder not in workspace.problem.program_folders and not settings.from_file:
        return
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
        yield from (Solution(each.name, each, word, (WORDS[word],)) for each, word in words.items() if each)


def _undeclared(workspace: Workspace) -> Iterator[Solution]:
    builder = workspace.builder()
    folder = Folder(workspace.problem.root or workspace.folder).resolve(_UNDECLARED_FOLDER)
    for path in entries_of(folder) if not workspace.problem.reference else ():
        if builder.language_of(path):
            yield Solution(f"{folder.name}/{path.name}", path, "", ())
