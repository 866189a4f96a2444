"""Opens a problem with stored tests, with the user's settings and its own `duipai.toml` on top."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from duipai.comparing.named import parse_comparison
from duipai.errors import ConfigError
from duipai.folders import is_inside
from duipai.formats.config import no_limits_note
from duipai.formats.noi import with_noi_rules
from duipai.formats.problem import ONLINE_JUDGE, Checker, Interactor, Problem, Validator, shared_equally
from duipai.formats.recognition import is_archive, open_problem
from duipai.i18n import _
from duipai.model import FileIO, Limits, Role
from duipai.shapes.find import shape_in
from duipai.text import listed
from duipai.toolchains.locate import Source
from duipai.workspace.evidence import FolderEvidence
from duipai.workspace.model import Workspace
from duipai.workspace.roles import Roles
from duipai.workspace.settings import Options, Settings, load_settings, settings_file
from duipai.workspace.solutions import declared_in
from duipai.workspace.subtasks import with_own_subtasks

# What any package can say. The rest would choose what runs on the user's machine.
_PACKAGE_ROLES = (Role.CHECKER, Role.INTERACTOR, Role.VALIDATOR)
_PACKAGE_KEYS = (
    "time_limit",
    "memory_limit",
    "input_file",
    "output_file",
    "subtasks",
    "solutions",
    "noi",
    *_PACKAGE_ROLES,
)
_BUILD_KEYS = {"compiler", "cxxflags", "python", "languages"}


@contextmanager
def open_package(path: Path, solution: Path | None, **options: Unpack[Options]) -> Iterator[Workspace]:
    """Open the problem in a folder or a zip, whose files last until the block ends."""
    with open_problem(path, solution) as problem:
        if is_archive(path):
            users = load_settings(path.parent, **options)
            problem, own = zipped_settings(problem, users, **options)
        else:
            own = users = load_settings(settings_folder(problem) or problem.root or path.parent, **options)
        problem = _for_solution(problem, solution, users) if solution and problem.is_loose else problem
        require_terms(problem, own)
        problem = with_factors(configured(with_own_subtasks(problem, own), own, solution), solution)
        declared = declared_in(replace(own, wrong=()) if is_archive(path) else own)
        yield Workspace(users, replace(problem, solutions=(*declared, *problem.solutions)))


def with_loose_grader(
    problem: Problem, solutions: Sequence[Path], settings: Settings, *more: Path
) -> Problem:
    """Add the grader that lies beside loose tests or in these further folders, if a solution needs one."""
    if problem.grader or not problem.is_loose:
        return problem
    places = (FolderEvidence(folder, settings) for folder in dict.fromkeys([*more, *problem.program_folders]))
    return replace(problem, grader=next(filter(None, (place.graders_for(solutions) for place in places)), ()))


def _for_solution(problem: Problem, solution: Path, settings: Settings) -> Problem:
    """Leave out the loose tests of other problems in the solution's folder, and add its grader."""
    problem = with_loose_grader(problem, [solution], settings, solution.parent)
    if not is_inside(problem.folder, solution.parent):
        return problem
    evidence = FolderEvidence(solution.parent, settings)
    choice = evidence.problems.choose(evidence.load(solution))
    own = set(choice.among([test.name for test in problem.tests]))
    if not (others := [test.name for test in problem.tests if test.name not in own]):
        return problem
    note = _("These tests are named after other programs, and are left out: {names}.").format(
        names=listed(others)
    )
    if not own:
        raise ConfigError(
            note, _("If they are for this solution, move them to a folder of their own and give that.")
        )
    tests = [test for test in problem.tests if test.name in own]
    return replace(problem, subtasks=shared_equally(tests), notes=(*problem.notes, note))


def with_own_shape(workspace: Workspace) -> Workspace:
    """Return the workspace with the `input.shape` that lies among its programs."""
    shapes = filter(None, map(shape_in, workspace.problem.program_folders))
    return replace(workspace, shape=next(shapes, None))


def configured(problem: Problem, settings: Settings, solution: Path | None = None) -> Problem:
    """Return the problem under these settings, with the programs that lie beside loose tests."""
    beside = [Roles(Settings(folder, languages=settings.languages)) for folder in problem.program_folders]

    def program(role: Role) -> Source | None:
        revealed = filter(None, (roles.revealed(role, solution) for roles in beside))
        return settings.source(role) or next((found for found in revealed if found.path != solution), None)

    problem = _with_limits(problem, settings)
    if comparison := parse_comparison(settings.checker or ""):
        problem = replace(_without_own_checking(problem), comparison=comparison, checker=None)
    elif checker := program(Role.CHECKER):
        called = beside[0].evidence.checker(checker) if beside else Checker(checker)
        problem = replace(_without_own_checking(problem), checker=called)
    if interactor := program(Role.INTERACTOR):
        problem = replace(problem, interactor=Interactor(interactor))
    if validator := program(Role.VALIDATOR):
        if problem.validators:  # their arguments mean nothing to another
            tests = (replace(t, validator_arguments=(), named_validator_arguments=()) for t in problem.tests)
            problem = problem.with_tests(list(tests))
        problem = replace(problem, validators=(Validator(validator),))
    if settings.input_file or settings.output_file:
        names = (
            settings.input_file or problem.files.input_name,
            settings.output_file or problem.files.output_name,
        )
        problem = replace(problem, files=FileIO(*names, required=False, only_these=True))
    if settings.noi:
        problem = with_noi_rules(problem, solution.stem if solution else settings.folder.name)
    return problem if settings.cxxflags is None else _with_users_flags(problem, settings.cxxflags)


def require_terms(problem: Problem, settings: Settings) -> None:
    """Refuse loose tests beside a configuration of an unknown layout, unless the user states the terms."""
    if problem.unread and not (settings.from_file or settings.time_limit or settings.checker):
        raise ConfigError(
            _("{name} seems to say how to judge, in a layout that is not read here.").format(
                name=problem.unread[0].name
            ),
            _("To judge without it, give --time-limit or --checker, or add a duipai.toml."),
        )


def with_factors(problem: Problem, solution: Path | None) -> Problem:
    """Return the problem with the limits that its judge gives to the language of this solution."""
    suffix = solution.suffix.lower() if solution else ""
    time, memory = problem.time_factors.get(suffix, 1), problem.memory_factors.get(suffix, 1)
    return _with_each_limit(
        problem,
        lambda old: replace(
            old, cpu_seconds=old.cpu_seconds * time, memory_bytes=int(old.memory_bytes * memory)
        ),
    )


def _with_limits(problem: Problem, settings: Settings) -> Problem:
    """Put the user's limits in place of the package's, for every language alike."""
    problem = _with_each_limit(problem, settings.limits)
    if settings.time_limit:
        notes = tuple(note for note in problem.notes if note != no_limits_note(problem.layout))
        problem = replace(problem, pace=None, time_factors={}, notes=notes)
    return replace(problem, memory_factors={}) if settings.memory_limit else problem


def _with_users_flags(problem: Problem, cxxflags: str) -> Problem:
    """Drop the judge's flags that would override the user's."""
    flags = tuple(
        flag for flag in problem.rules.flags if flag != ONLINE_JUDGE or "-UONLINE_JUDGE" not in cxxflags
    )
    return replace(problem, rules=replace(problem.rules, flags=flags, cxxflags=()))


def _with_each_limit(problem: Problem, change: Callable[[Limits], Limits]) -> Problem:
    changed = {limits: change(limits) for limits in {test.limits for test in problem.tests}}
    return problem.with_tests([replace(test, limits=changed[test.limits]) for test in problem.tests])


def _without_own_checking(problem: Problem) -> Problem:
    return problem.with_tests([replace(t, comparison=None, checker_arguments=()) for t in problem.tests])


def settings_folder(problem: Problem) -> Path | None:
    """Find the folder of the problem's `duipai.toml`: on the way to the tests, or with the programs."""
    root = problem.root or problem.folder
    way = [
        folder for folder in (*reversed(problem.folder.parents), problem.folder) if is_inside(folder, root)
    ]
    return next(filter(settings_file, [root, *way, *problem.program_folders]), None)


def zipped_settings(
    problem: Problem, users: Settings, **options: Unpack[Options]
) -> tuple[Problem, Settings]:
    """Return the user's settings, with the zip's own in their place wherever a package has a say."""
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
