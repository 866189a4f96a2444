"""A setter's programs: find them, and build them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from threading import Event

from duipai.errors import ConfigError
from duipai.judging.cast import Cast
from duipai.model import Role
from duipai.processes.threads import result_of, thread_pool
from duipai.search.plan import cast_of
from duipai.shapes.find import shape_file, shape_in
from duipai.shapes.model import Shape
from duipai.toolchains.builder import Builder
from duipai.toolchains.locate import Source, locate
from duipai.toolchains.program import Program
from duipai.workspace.roles import Programs
from duipai.workspace.settings import Settings

_JUDGES = (Role.CHECKER, Role.VALIDATOR, Role.INTERACTOR)


@dataclass(frozen=True)
class Sources:
    by_role: Mapping[Role, Source]  # the reference here is the program that gives the answers
    wrong: tuple[Source, ...]
    shown: Mapping[Role, Source]  # as in every command, where `std` beside a brute force is the solution
    witness: Source | None = None  # a second trusted program, which has to agree wherever it finishes

    @property
    def solution_answers(self) -> bool:
        return self.shown[Role.REFERENCE] != self.by_role[Role.REFERENCE]


@dataclass(frozen=True)
class Troupe:
    settings: Settings
    sources: Sources
    by_role: Mapping[Role, Program]
    wrong: tuple[Program, ...]
    witness: Program | None

    @cached_property
    def shape(self) -> Shape | None:
        return shape_in(self.settings.folder)

    def cast(self, solution: Program) -> Cast:
        cast = cast_of(self.settings, {**self.by_role, Role.SOLUTION: solution})
        return replace(cast, shape=self.shape)


def find_sources(settings: Settings, *, needs_inputs: bool, with_solution: bool = False) -> Sources:
    wrong = tuple(locate(text, settings.folder) for text in settings.wrong)
    programs = Programs(settings, without={source.path for source in wrong})
    needs_generator = needs_inputs and not shape_file(settings.folder)
    required = [Role.GENERATOR, Role.REFERENCE] if needs_generator else [Role.REFERENCE]
    optional = [Role.GENERATOR, *_JUDGES] if needs_inputs else _JUDGES
    found = programs.cast(required, optional)
    shown, witness = dict(found), programs.standard() if programs.has(Role.REFERENCE) else None
    if witness:
        shown[Role.SOLUTION] = witness
        if not settings.ref:  # a brute force seldom copes with a setter's largest tests
            found[Role.REFERENCE], witness = witness, found[Role.REFERENCE]
    solution = _solution(programs, required, shown) if with_solution else None
    if solution:
        found[Role.SOLUTION] = solution
    if Role.INTERACTOR in found:  # it gives the verdicts, and a brute force may run out of questions
        witness = None
    others = {*found.values(), *shown.values()}
    return Sources(found, tuple(_named_apart(wrong, others)), found | shown, witness)


def _solution(programs: Programs, required: list[Role], found: Mapping[Role, Source]) -> Source | None:
    if programs.has(Role.SOLUTION) or programs.has(Role.REFERENCE):
        with suppress(ConfigError):  # a setter needs no solution besides the reference
            solution = programs.cast([*required, Role.SOLUTION])[Role.SOLUTION]
            return None if solution in found.values() else solution
    return None


def _named_apart(wrong: Sequence[Source], others: Iterable[Source]) -> Iterator[Source]:
    """Results are filed by name, so `a/sol.cpp` and `b/sol.cpp` are shown with their folders."""
    names = Counter(source.name for source in (*wrong, *others))
    for source in wrong:
        is_shared = names[source.name] > 1
        yield replace(source, name=f"{source.path.parent.name}/{source.name}") if is_shared else source


def build_troupe(settings: Settings, sources: Sources) -> Troupe:
    stop = Event()
    builder = Builder(settings.build, stop)
    with thread_pool(settings.jobs, stop) as pool:
        by_role = {role: pool.submit(builder.build, source) for role, source in sources.by_role.items()}
        wrong = [pool.submit(builder.build, source) for source in sources.wrong]
        witness = pool.submit(builder.build, sources.witness) if sources.witness else None
        return Troupe(
            settings,
            sources,
            {role: result_of(build) for role, build in by_role.items()},
            tuple(map(result_of, wrong)),
            result_of(witness) if witness else None,
        )
