"""From a folder and its settings to the built programs of a search."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from threading import Event
from typing import TYPE_CHECKING

from duipai.comparing.comparison import Comparison
from duipai.comparing.named import LINES, parse_comparison
from duipai.data import digest_of
from duipai.errors import ConfigError
from duipai.i18n import _
from duipai.inputs.base import Generator, NoGenerator
from duipai.inputs.program import generator_from
from duipai.inputs.seeds import random_seed
from duipai.judging.answers import AnswerCache
from duipai.judging.cast import Cast
from duipai.judging.checkers import CheckerProgram
from duipai.model import Role
from duipai.processes.threads import result_of, thread_pool
from duipai.runners.ladder import Ladder
from duipai.runners.methods import Method
from duipai.search.results import Lineup
from duipai.shapes.find import shape_file, shape_in
from duipai.toolchains.builder import Builder
from duipai.toolchains.locate import Source
from duipai.toolchains.program import Program
from duipai.workspace.roles import Programs
from duipai.workspace.settings import Settings

if TYPE_CHECKING:
    from duipai.shapes.model import Shape


@dataclass(frozen=True)
class Plan:
    generator: Generator
    cast: Cast
    shape: Shape | None = None  # the folder's input.shape


def find_sources(settings: Settings, *, needs_inputs: bool = True) -> dict[Role, Source]:
    programs = Programs(settings)
    if programs.has(Role.INTERACTOR):
        # It may draw its own input, and it needs no reference to judge.
        return programs.cast([Role.SOLUTION], [role for role in Role if role is not Role.SOLUTION])
    needs_generator = needs_inputs and not shape_file(settings.folder)
    required = [Role.GENERATOR, Role.SOLUTION] if needs_generator else [Role.SOLUTION]
    if not (settings.no_ref or programs.has(Role.CHECKER)):
        required.append(Role.REFERENCE)
    sources = programs.cast(required, [Role.GENERATOR, Role.REFERENCE, Role.CHECKER, Role.VALIDATOR])
    if Role.REFERENCE in sources and Role.CHECKER not in sources:
        _require_different(sources[Role.SOLUTION], sources[Role.REFERENCE])
    return sources


def comparison_for(settings: Settings) -> Comparison:
    return (settings.checker and parse_comparison(settings.checker)) or LINES


def lineup_of(settings: Settings, sources: Mapping[Role, Source], seed: int | None) -> Lineup:
    """Without a seed, one is drawn."""
    names = {role: source.name for role, source in sources.items()}
    if shape := shape_file(settings.folder):
        names.setdefault(Role.VALIDATOR if Role.GENERATOR in names else Role.GENERATOR, shape.name)
    if seed is None:
        seed = random_seed(starts_small=bool(shape) and Role.GENERATOR not in sources)
    compares = Role.REFERENCE in names and not names.keys() & {Role.CHECKER, Role.INTERACTOR}
    in_order = {role: names[role] for role in Role if role in names}
    return Lineup(in_order, comparison_for(settings).name if compares else None, settings.limits(), seed)


def make_plan(settings: Settings, sources: Mapping[Role, Source]) -> Plan:
    """Build the programs side by side."""
    shape, stop = shape_in(settings.folder), Event()
    builder = Builder(settings.build, stop)
    with thread_pool(len(sources), stop) as pool:
        generator = None
        if source := sources.get(Role.GENERATOR):
            generator = pool.submit(lambda: generator_from(builder.build(source), settings, stop))
        builds = {
            role: pool.submit(builder.build, sources[role]) for role in sources if role is not Role.GENERATOR
        }
        cast = cast_of(settings, {role: result_of(build) for role, build in builds.items()})
        if generator:
            return Plan(result_of(generator), replace(cast, shape=shape), shape)
    if shape:
        from duipai.inputs.shape import generator_for

        return Plan(generator_for(shape, None if cast.interactor else cast.reference), cast, shape)
    if cast.interactor:
        return Plan(NoGenerator(cast.interactor.follows_seed), replace(cast, validator=None))
    return Plan(NoGenerator(follows_seed=True), cast)


def cast_of(settings: Settings, programs: Mapping[Role, Program]) -> Cast:
    limits, files = settings.limits(), settings.file_hints
    reference, validator, checker = map(programs.get, (Role.REFERENCE, Role.VALIDATOR, Role.CHECKER))
    interactor = programs.get(Role.INTERACTOR)
    return Cast(
        Ladder(programs[Role.SOLUTION], limits, files, methods=[Method.FRESH] if interactor else []),
        CheckerProgram(checker, limits=limits.loosened()) if checker else comparison_for(settings),
        Ladder(reference.untimed(), limits.loosened(), files) if reference else None,
        Ladder(validator, limits.loosened(), files) if validator else None,
        AnswerCache(key) if reference and (key := reference.results_key) else None,
        interactor,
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
