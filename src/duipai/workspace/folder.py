"""Opens a folder of programs, for a search or for a setter."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from enum import Enum, auto
from pathlib import Path
from typing import Unpack

from duipai.comparing.named import LINES, STOCK_CHECKERS, parse_comparison
from duipai.data import digest_of
from duipai.errors import AmbiguityError, ConfigError
from duipai.folders import FAILURES_FOLDER, Folder
from duipai.formats.problem import Checker, Interactor, Problem
from duipai.i18n import _
from duipai.judging.protocols import CasePart
from duipai.model import Role
from duipai.shapes.find import SHAPE_FILE, shape_in
from duipai.toolchains.locate import Source, locate
from duipai.workspace.lineup import Lineup
from duipai.workspace.model import TrialProgress, Workspace
from duipai.workspace.problems import FoundProblem
from duipai.workspace.roles import Roles
from duipai.workspace.samples import samples_in
from duipai.workspace.settings import Options, Settings, load_problem_settings
from duipai.workspace.solutions import wrong_in
from duipai.workspace.statement import with_statement, with_ways_around_a_generator

_JUDGES = (Role.CHECKER, Role.VALIDATOR, Role.INTERACTOR)
_ANY_SPACING = STOCK_CHECKERS["lcmp"]  # as `diff -w` compares
# An interactor may draw its own input. Neither it nor a checker needs an answer to judge by.
_EXCUSES = {Role.INTERACTOR: (Role.GENERATOR, Role.REFERENCE), Role.CHECKER: (Role.REFERENCE,)}


class Purpose(Enum):
    """What a folder is opened for, which decides the roles that have to be filled."""

    SEARCH = auto()
    SHRINK = auto()  # the input is given
    SCALE = auto()
    SHAPE = auto()
    MAKE = auto()
    EXPORT = auto()  # the tests are made already
    EXPORT_LIVE = auto()
    VERIFY = auto()


# A setter's statement may still be unfinished, so it decides nothing about the tests.
_FOR_SETTERS = (Purpose.MAKE, Purpose.EXPORT, Purpose.EXPORT_LIVE, Purpose.VERIFY)
_SEARCHES = (Purpose.SEARCH, Purpose.SHRINK)
_READS_STATEMENT = (*_SEARCHES, Purpose.SCALE, Purpose.SHAPE)


def open_workspace(
    path: str | Path,
    purpose: Purpose,
    on_trial: Callable[[TrialProgress], None] | None = None,
    **options: Unpack[Options],
) -> Workspace:
    """Read the settings, shape and samples of a folder or of one problem in it, and find its programs."""
    settings = load_problem_settings(path, **options)
    try:
        return _opened(settings, purpose)
    except AmbiguityError as question:
        is_only_about_solution = all(choice.keys() == {"sol"} for choice in question.choices)
        if purpose not in _SEARCHES or settings.problem or not is_only_about_solution:
            raise
        from duipai.workspace.trial import open_by_trial

        return open_by_trial(
            question,
            settings,
            lambda name: _opened(replace(settings, problem=name), purpose),
            on_trial or (lambda _progress: None),
        )


def _opened(settings: Settings, purpose: Purpose) -> Workspace:
    for_setter = purpose in _FOR_SETTERS
    wrong = [solution.source_in(settings.folder) for solution in wrong_in(settings)] if for_setter else []
    generators = _subtasks_generators(settings) if for_setter else []
    roles = Roles(settings, without={source.path for source in (*wrong, *generators)})
    # The problem's statement decides which roles are needed, and the roles decide which problem it is.
    found = FoundProblem() if for_setter else roles.likeliest_problem()
    workspace = _without_programs(settings, purpose, found)
    makes_inputs = purpose not in (Purpose.SHRINK, Purpose.EXPORT, Purpose.VERIFY)
    has_inputs = workspace.shape or (generators and all(subtask.gen for subtask in settings.subtasks))
    needed = [Role.GENERATOR] if makes_inputs and not has_inputs else []
    match purpose:
        case Purpose.SEARCH | Purpose.SHRINK:
            lineup = _for_search(roles, workspace, needed)
        case Purpose.SCALE:
            # The reference does not run, but finding it tells which of the other programs is the solution.
            filters = [Role.VALIDATOR] if workspace.shape else []
            lineup = roles.cast([*needed, Role.SOLUTION], [Role.REFERENCE, Role.INTERACTOR, *filters])
            lineup.sources.pop(Role.REFERENCE, None)
        case Purpose.SHAPE:
            generator = roles.revealed(Role.GENERATOR)
            lineup = roles.cast([Role.GENERATOR] if generator else [])
        case Purpose.MAKE | Purpose.EXPORT | Purpose.EXPORT_LIVE | Purpose.VERIFY:
            return _for_setter(workspace, roles, purpose, needed, wrong)
    if lineup.problem != found and Role.SOLUTION in lineup.sources:
        workspace = _without_programs(settings, purpose, lineup.problem)
    return _with_lineup(workspace, roles, lineup)


def _without_programs(settings: Settings, purpose: Purpose, found: FoundProblem) -> Workspace:
    """Return the workspace with the shape, the samples, the statement and the failures of one problem."""
    ignores_shape = purpose is Purpose.SHAPE or (purpose is Purpose.SCALE and settings.gen)
    comparison = (settings.checker and parse_comparison(settings.checker)) or LINES
    samples, notes = samples_in(settings.folder, found)
    shared = settings.folder / FAILURES_FOLDER
    failures = Folder(shared).resolve(found.name).relative_to(settings.folder).as_posix()
    if found.name and any(shared.glob("*.in")):
        note = _("The inputs in {shared}/ may be another problem's. Move those for this one to {own}/.")
        notes.append(note.format(shared=FAILURES_FOLDER, own=failures))
    workspace = Workspace(
        settings,
        Problem("", settings.folder, (), comparison=comparison, files=settings.solution_files),
        shape=None if ignores_shape else shape_in(settings.folder, _shape_name(settings.folder, found)),
        samples=tuple(samples),
        failures_folder=failures,
        notes=tuple(notes),
    )
    reads_statement = purpose in _READS_STATEMENT and not (ignores_shape and settings.gen)
    return with_statement(workspace, found.name) if reads_statement else workspace


def _shape_name(folder: Path, found: FoundProblem) -> str:
    """Return the name of the problem's own shape, such as `C.shape`, or else that of the folder's."""
    names = [path.name for path in folder.glob("*.shape", case_sensitive=False) if found.is_called(path.stem)]
    return max(names, key=len, default=SHAPE_FILE)


def _with_lineup(workspace: Workspace, roles: Roles, lineup: Lineup) -> Workspace:
    sources, problem = lineup.sources, workspace.problem
    interactor = sources.get(Role.INTERACTOR)
    solvers = filter(None, [*map(sources.get, (Role.SOLUTION, Role.REFERENCE)), *workspace.wrong])
    is_lenient = lineup.loop and lineup.loop.ignores_spaces and not workspace.settings.checker
    problem = replace(
        problem,
        comparison=_ANY_SPACING if is_lenient and problem.comparison is LINES else problem.comparison,
        checker=_checker_in(sources, roles, workspace.settings),
        interactor=Interactor(interactor) if interactor else None,
        grader=roles.evidence.graders_for(source.path for source in solvers),
    )
    notes = (*workspace.notes, *lineup.notes)
    workspace = replace(
        workspace,
        problem=problem,
        roles=sources,
        generator_stdin=lineup.generator_stdin,
        unclear_loop=lineup.unclear_loop,
        notes=notes,
    )
    # The sample of an interactive problem shows a conversation, and is no input for the interactor.
    return replace(workspace, samples=()) if interactor else workspace


def _for_search(roles: Roles, workspace: Workspace, needed: list[Role]) -> Lineup:
    required = [*needed, Role.SOLUTION]
    try:
        lineup = roles.cast(
            required if workspace.settings.no_ref else [*required, Role.REFERENCE], Role, _EXCUSES
        )
    except AmbiguityError:
        raise
    except ConfigError as error:
        if needed and not roles.has(Role.GENERATOR):
            raise with_ways_around_a_generator(error, workspace) from None
        if not (workspace.shape or workspace.statement):
            raise
        lineup = roles.cast(required, Role, _EXCUSES)  # the solution is checked alone
    sources = lineup.sources
    _require_own_reference(sources)
    if Role.REFERENCE in sources and not sources.keys() & {Role.CHECKER, Role.INTERACTOR}:
        _require_different(sources[Role.SOLUTION], sources[Role.REFERENCE])
    return lineup


def _checker_in(sources: Mapping[Role, Source], roles: Roles, settings: Settings) -> Checker | None:
    if not (source := sources.get(Role.CHECKER)):
        return None
    # Where both write one name, the file is the solution's.
    writers = {
        CasePart.ANSWER: Role.REFERENCE,
        CasePart.OUTPUT: Role.SOLUTION,
        CasePart.INPUT: Role.GENERATOR,
    }
    checker = roles.evidence.checker(source, {part: sources.get(role) for part, role in writers.items()})
    file = roles.evidence.load(source.path)
    if not (checker.call or settings.checker) and (file.needs_homemade_call or file.takes_one_argument):
        raise ConfigError(
            _("{name} takes too few arguments to be called as a checker.").format(name=source.name),
            _("Have it open INPUT OUTPUT ANSWER, its arguments, or use --checker lines."),
        )
    return checker


def _require_own_reference(sources: Mapping[Role, Source]) -> None:
    """Refuse a generator that works out its answer, which it cannot do for a shrunk or a saved input."""
    generator, reference = map(sources.get, (Role.GENERATOR, Role.REFERENCE))
    if generator and reference and (generator.path, generator.name) == (reference.path, reference.name):
        raise ConfigError(
            _("{name} writes the answer as well as the input.").format(name=generator.name),
            _("Move the part that works out the answer to brute.cpp, and have that read the input."),
        )


def _require_different(solution: Source, reference: Source) -> None:
    def identity(source: Source) -> object:
        return source.arguments, source.tool, source.path.suffix, digest_of(source.path)

    if identity(solution) == identity(reference):
        raise ConfigError(
            _("The solution {solution} and the reference {reference} are the same program.").format(
                solution=solution.name, reference=reference.name
            ),
            _("Comparing it with itself would prove nothing. Save your changes, or use --no-ref."),
        )


def _subtasks_generators(settings: Settings) -> list[Source]:
    """Return the generators that only subtasks use. One that is called `gen` may serve the others too."""
    named = [locate(command, settings.folder) for subtask in settings.subtasks for command in subtask.gen]
    serves_all = all(subtask.gen for subtask in settings.subtasks)
    return [source for source in named if serves_all or source.path.stem.lower() not in ("gen", "generator")]


def _for_setter(
    workspace: Workspace, roles: Roles, purpose: Purpose, needed: list[Role], wrong: list[Source]
) -> Workspace:
    settings = workspace.settings
    required = [*needed, Role.REFERENCE]
    lineup = roles.cast(required, _JUDGES if purpose is Purpose.EXPORT else [Role.GENERATOR, *_JUDGES])
    found, witness = lineup.sources, roles.standard() if roles.has(Role.REFERENCE) else None
    taken = [*found.values(), *filter(None, [witness])]
    # A brute force seldom copes with a setter's largest tests.
    std_gives_answers = bool(witness and not settings.ref)
    if witness and std_gives_answers:
        found[Role.REFERENCE], witness = witness, found[Role.REFERENCE]
    solution = _setters_solution(roles, required) if purpose in (Purpose.MAKE, Purpose.VERIFY) else None
    if solution and solution not in taken:
        found[Role.SOLUTION] = solution
    workspace = replace(
        workspace,
        wrong=() if purpose is Purpose.EXPORT_LIVE else tuple(_named_apart(wrong, {*taken, *found.values()})),
        # An interactor gives the verdicts, and a brute force may run out of questions.
        witness=None if Role.INTERACTOR in found else witness,
        std_gives_answers=std_gives_answers,
    )
    return _with_lineup(workspace, roles, lineup)


def _setters_solution(roles: Roles, required: list[Role]) -> Source | None:
    with suppress(ConfigError):  # a setter needs no solution besides the reference
        if roles.has(Role.SOLUTION) or roles.has(Role.REFERENCE):
            return roles.cast([*required, Role.SOLUTION]).sources[Role.SOLUTION]
    return None


def _named_apart(wrong: Sequence[Source], others: Iterable[Source]) -> Iterator[Source]:
    """Yield the sources under names that differ, as `a/sol.cpp` and `b/sol.cpp` do. Results go by name."""
    names = Counter(source.name for source in (*wrong, *others))
    for source in wrong:
        is_shared = names[source.name] > 1
        yield replace(source, name=f"{source.path.parent.name}/{source.name}") if is_shared else source
