"""Opens a folder of programs, for a search or for a setter."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from enum import Enum, auto
from pathlib import Path
from typing import Unpack

from duipai.comparing.named import LINES, parse_comparison
from duipai.data import as_typed, digest_of
from duipai.errors import AmbiguityError, ConfigError
from duipai.formats.problem import FULL_SCORE, Checker, Interactor, Problem
from duipai.i18n import _
from duipai.judging.model import Origin, Test
from duipai.model import Role
from duipai.shapes.find import shape_in
from duipai.toolchains.locate import Source
from duipai.workspace.model import Workspace
from duipai.workspace.roles import Roles
from duipai.workspace.settings import Options, load_settings
from duipai.workspace.solutions import declared_in, source_of
from duipai.workspace.statement import with_statement, with_ways_around_a_generator

SAMPLE_FOLDERS = ("samples", "sample")
_JUDGES = (Role.CHECKER, Role.VALIDATOR, Role.INTERACTOR)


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
_READS_STATEMENT = (Purpose.SEARCH, Purpose.SHRINK, Purpose.SCALE, Purpose.SHAPE)


def open_workspace(path: str | Path, purpose: Purpose, **options: Unpack[Options]) -> Workspace:
    """Read a folder's settings, shape and samples, and find which of its programs is which."""
    settings = load_settings(path, **options)
    ignores_shape = purpose is Purpose.SHAPE or (purpose is Purpose.SCALE and settings.gen)
    shape = None if ignores_shape else shape_in(settings.folder)
    comparison = (settings.checker and parse_comparison(settings.checker)) or LINES
    problem = Problem("", settings.folder, (), comparison=comparison, files=settings.solution_files)
    workspace = _with_samples(Workspace(settings, problem, shape=shape))
    if purpose in _READS_STATEMENT and not (ignores_shape and settings.gen):
        workspace = with_statement(workspace)
    workspace = _with_roles(workspace, purpose)
    checker, interactor = map(workspace.roles.get, (Role.CHECKER, Role.INTERACTOR))
    problem = replace(
        workspace.problem,
        checker=Checker(checker) if checker else None,
        interactor=Interactor(interactor) if interactor else None,
    )
    workspace = replace(workspace, problem=problem)
    # The sample of an interactive problem shows a conversation, and is no input for the interactor.
    if interactor:
        return replace(workspace, samples=())
    if workspace.several_answers:  # a sample's answer is then just one of many
        return replace(workspace, samples=tuple(test._replace(answer=None) for test in workspace.samples))
    return workspace


def _with_roles(workspace: Workspace, purpose: Purpose) -> Workspace:
    settings = workspace.settings
    makes_inputs = purpose not in (Purpose.SHRINK, Purpose.EXPORT, Purpose.VERIFY)
    needed = [Role.GENERATOR] if makes_inputs and not workspace.shape else []
    match purpose:
        case Purpose.SEARCH | Purpose.SHRINK:
            return replace(workspace, roles=_for_search(Roles(settings), workspace, needed))
        case Purpose.SCALE:
            # The reference does not run, but finding it tells which of the other programs is the solution.
            roles = Roles(settings).cast([*needed, Role.SOLUTION], [Role.REFERENCE, Role.INTERACTOR])
            return replace(
                workspace, roles={role: roles[role] for role in roles if role is not Role.REFERENCE}
            )
        case Purpose.SHAPE:
            generator = Roles(settings).revealed(Role.GENERATOR)
            return replace(workspace, roles={Role.GENERATOR: generator} if generator else {})
        case Purpose.MAKE | Purpose.EXPORT | Purpose.EXPORT_LIVE | Purpose.VERIFY:
            return _for_setter(workspace, purpose, needed)


def _for_search(roles: Roles, workspace: Workspace, needed: list[Role]) -> dict[Role, Source]:
    settings = workspace.settings
    if roles.has(Role.INTERACTOR):
        # It may draw its own input, and it needs no reference to judge.
        return roles.cast([Role.SOLUTION], [role for role in Role if role is not Role.SOLUTION])
    required = [*needed, Role.SOLUTION]
    if not (settings.no_ref or roles.has(Role.CHECKER)):
        required.append(Role.REFERENCE)
    optional = [Role.GENERATOR, Role.REFERENCE, Role.CHECKER, Role.VALIDATOR]
    try:
        sources = roles.cast(required, optional)
    except AmbiguityError:
        raise
    except ConfigError as error:
        if needed and not roles.has(Role.GENERATOR):
            raise with_ways_around_a_generator(error, workspace) from None
        if not (workspace.shape or workspace.statement):
            raise
        sources = roles.cast([*needed, Role.SOLUTION], optional)  # the solution is checked alone
    if Role.REFERENCE in sources and Role.CHECKER not in sources:
        _require_different(sources[Role.SOLUTION], sources[Role.REFERENCE])
    return sources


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


def _for_setter(workspace: Workspace, purpose: Purpose, needed: list[Role]) -> Workspace:
    settings = workspace.settings
    wrong = [
        source_of(solution, settings.folder)
        for solution in declared_in(settings)
        if any(claim.rules_out_a_pass(FULL_SCORE) for claim in solution.expectations)
    ]
    roles = Roles(settings, without={source.path for source in wrong})
    required = [*needed, Role.REFERENCE]
    found = roles.cast(required, _JUDGES if purpose is Purpose.EXPORT else [Role.GENERATOR, *_JUDGES])
    witness = roles.standard() if roles.has(Role.REFERENCE) else None
    taken = [*found.values(), *filter(None, [witness])]
    # A brute force seldom copes with a setter's largest tests.
    std_gives_answers = bool(witness and not settings.ref)
    if witness and std_gives_answers:
        found[Role.REFERENCE], witness = witness, found[Role.REFERENCE]
    solution = _setters_solution(roles, required) if purpose in (Purpose.MAKE, Purpose.VERIFY) else None
    if solution and solution not in taken:
        found[Role.SOLUTION] = solution
    return replace(
        workspace,
        roles=found,
        wrong=() if purpose is Purpose.EXPORT_LIVE else tuple(_named_apart(wrong, {*taken, *found.values()})),
        # An interactor gives the verdicts, and a brute force may run out of questions.
        witness=None if Role.INTERACTOR in found else witness,
        std_gives_answers=std_gives_answers,
    )


def _setters_solution(roles: Roles, required: list[Role]) -> Source | None:
    if roles.has(Role.SOLUTION) or roles.has(Role.REFERENCE):
        with suppress(ConfigError):  # a setter needs no solution besides the reference
            return roles.cast([*required, Role.SOLUTION])[Role.SOLUTION]
    return None


def _named_apart(wrong: Sequence[Source], others: Iterable[Source]) -> Iterator[Source]:
    """Results are filed by name, so `a/sol.cpp` and `b/sol.cpp` are shown with their folders."""
    names = Counter(source.name for source in (*wrong, *others))
    for source in wrong:
        is_shared = names[source.name] > 1
        yield replace(source, name=f"{source.path.parent.name}/{source.name}") if is_shared else source


def _with_samples(workspace: Workspace) -> Workspace:
    samples, notes = [], list(workspace.notes)
    for place in sorted(path for path in workspace.folder.iterdir() if path.name.lower() in SAMPLE_FOLDERS):
        from duipai.formats.pairs import find_pairs

        pairs, remarks = find_pairs(place)
        notes += remarks
        for pair in pairs:
            assert isinstance(pair.input, Path)
            answer = as_typed(pair.answer) if isinstance(pair.answer, Path) else None
            name = pair.input.relative_to(workspace.folder).as_posix()
            samples.append(Test(as_typed(pair.input), None, answer, Origin.SAMPLE, name))
    return replace(workspace, samples=tuple(samples), notes=tuple(notes))
