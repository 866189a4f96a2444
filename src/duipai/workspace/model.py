"""One problem, understood once. Every command starts from this value."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING

from duipai.comparing.comparison import Comparison
from duipai.data import Data, bytes_of
from duipai.folders import FAILURES_FOLDER
from duipai.formats.problem import Problem
from duipai.inputs.generator import Generator
from duipai.inputs.seeds import random_seed
from duipai.inputs.source import EmptyInputs, InputSource
from duipai.inputs.tryout import tried_out
from duipai.judging.answers import AnswerCache
from duipai.judging.model import Test
from duipai.judging.programs import InteractorProgram, Programs
from duipai.model import Limits, Role
from duipai.processes.threads import result_of, thread_pool
from duipai.runners.ladder import Ladder
from duipai.toolchains.builder import Builder
from duipai.toolchains.languages import load_languages
from duipai.toolchains.locate import Source
from duipai.workspace.build import (
    build_checker,
    build_member,
    build_solution,
    files_for,
    files_of_members,
    with_grader,
)
from duipai.workspace.files import program_file
from duipai.workspace.settings import Settings

if TYPE_CHECKING:
    from duipai.shapes.model import Shape
    from duipai.statements.read import Statement


@dataclass(frozen=True)
class Setup:
    """What a command shows first: the name in each role, and the terms on which they are judged."""

    programs: Mapping[Role, str]
    comparison: str | None  # None where a checker program or nothing judges the output
    limits: Limits
    seed: int
    run_options: tuple[str, ...] = ()  # with which `duipai run` builds and limits the solution as here
    solution: Source | None = None

    def name_of(self, role: Role) -> str:
        return self.programs.get(role, role.word)


@dataclass(frozen=True)
class TrialProgress:
    """Says how many of a contest's solutions are built, in the trial that finds the one to test."""

    built: int
    total: int


@dataclass(frozen=True)
class Workspace:
    """A problem's sources, rules and tests, with the user's settings applied. It can be pickled."""

    settings: Settings
    problem: Problem  # how outputs are checked; the grader; any stored tests
    roles: Mapping[Role, Source] = field(default_factory=dict)  # a package's own programs are in `problem`
    wrong: tuple[Source, ...] = ()  # a setter's solutions that the tests must defeat
    witness: Source | None = None  # a second trusted program, which has to agree wherever it finishes
    std_gives_answers: bool = False  # so it has the reference's role, and the brute force is the witness
    shape: Shape | None = None
    shape_is_certain: bool = True  # all that it draws is known to be legal
    statement: Statement | None = None
    samples: tuple[Test, ...] = ()
    generator_stdin: str | None = None  # what the generator reads if it does, with `{seed}` in it
    unclear_loop: str | None = None  # the old loop, if it does not show which program is the reference
    failures_folder: str = FAILURES_FOLDER  # counted from `folder`
    notes: tuple[str, ...] = ()  # on what the folder holds but cannot be used

    @property
    def folder(self) -> Path:
        return self.settings.folder

    @property
    def failures(self) -> Path:
        return self.folder / self.failures_folder

    @property
    def limits(self) -> Limits:
        return self.settings.limits()

    @property
    def comparison(self) -> Comparison:
        return self.problem.comparison

    @property
    def generator_check(self) -> Shape | None:
        """The shape that the generator's inputs must fit. A generator may go below a statement's bounds."""
        is_read = self.statement and self.statement.shape is self.shape
        return self.shape if Role.GENERATOR in self.roles and not is_read else None

    def shape_vouches_for(self, data: Data) -> bool:
        """Tell whether the problem's limits are fully known, and this input keeps them."""
        if not (self.shape and self.shape_is_certain):
            return False
        from duipai.shapes.read import violation_of

        return not (violation_of(self.shape, bytes_of(data)) or self.guessed_sizes_in(data))

    def guessed_sizes_in(self, data: Data) -> list[str]:
        """Return the sizes that are 1 in this input, though the statement may not allow that."""
        if self.statement and self.statement.shape is self.shape:
            return self.statement.guessed_sizes_in(bytes_of(data))
        return []

    def setup(self, seed: int | None) -> Setup:
        """Return the roles as they are shown. Without a seed, one is drawn."""
        names = {role: source.name for role, source in self.roles.items()}
        if self.witness:  # as in a search, `std` beside a brute force is called the solution
            trusted = (names[Role.REFERENCE], self.witness.name)
            names[Role.REFERENCE], names[Role.SOLUTION] = trusted[::-1] if self.std_gives_answers else trusted
        if self.shape:
            names.setdefault(Role.VALIDATOR if self.generator_check else Role.GENERATOR, self.shape.source)
        if seed is None:
            seed = random_seed()
        compares = Role.REFERENCE in names and not names.keys() & {Role.CHECKER, Role.INTERACTOR}
        in_order = {role: names[role] for role in Role if role in names}
        return Setup(
            in_order,
            self.comparison.name if compares else None,
            self.limits,
            seed,
            self.settings.run_options,
            self.roles.get(Role.SOLUTION),
        )

    def swapped(self) -> Workspace:
        """Return the workspace in which the solution is the reference, and the reference the solution."""
        solution, reference = self.roles[Role.SOLUTION], self.roles[Role.REFERENCE]
        roles = {**self.roles, Role.SOLUTION: reference, Role.REFERENCE: solution}
        return replace(self, roles=roles, unclear_loop=None)

    def builder(self, stop: Event | None = None) -> Builder:
        return Builder(self.settings.build, stop)

    def build(self, builder: Builder | None = None) -> Programs:
        """Build all programs but the generator, side by side. The builder is for the problem's own."""
        stop, problem = Event(), self.problem
        own, users = builder or self.builder(stop), self.builder(stop)
        with thread_pool(max(len(self.roles), self.settings.jobs), stop) as pool:
            solutions = {
                source: pool.submit(self.build_solution, source, users)
                for source in filter(None, [self.roles.get(Role.SOLUTION), self.witness, *self.wrong])
            }
            trusted = {
                role: pool.submit(self._build_trusted, role, users)
                for role in (Role.REFERENCE, Role.VALIDATOR)
                if role in self.roles
            }
            checker = problem.checker and pool.submit(build_checker, problem, own, self.settings)
            interactor = None
            if stated := problem.interactor:
                program = build_member(stated.source, problem, own)
                interactor = InteractorProgram(program, stated.protocol, problem.judge_files)
            by_role = {role: result_of(build) for role, build in trusted.items()}
            if solution := self.roles.get(Role.SOLUTION):
                by_role[Role.SOLUTION] = result_of(solutions[solution])
            key = by_role[Role.REFERENCE].program.results_key if Role.REFERENCE in by_role else None
            return Programs(
                result_of(checker) if checker else self.comparison,
                by_role,
                interactor,
                self.generator_check,
                AnswerCache(key) if key else None,
                tuple(result_of(solutions[source]) for source in self.wrong),
                result_of(solutions[self.witness]) if self.witness else None,
            )

    def build_solution(self, source: Source, builder: Builder) -> Ladder:
        """Build any solution to this problem, in a sandbox if the builder has one. Raises CompileError."""
        program = build_solution(source, self.problem, builder)
        files = files_for(program, self.problem) if self.problem.subtasks else self.problem.files
        return Ladder(program, self.limits, files)

    def build_reference_as_solution(self) -> Ladder:
        """Build the reference, held to a solution's limits but free to name its files."""
        ladder = self.build_solution(self.roles[Role.REFERENCE], self.builder())
        return replace(ladder, files=self.settings.file_hints)

    def with_grader(self, source: Source) -> Source:
        """Link a solution or a reference with the grader's sources in its language."""
        # Where no judge sets the rules, a brute force may well have a `main` of its own.
        if self.problem.grader and not self.problem.subtasks:
            file = program_file(source.path, load_languages(self.settings.languages))
            if source.linked or not file.is_functions_only:
                return source
        return with_grader(source, self.problem, self.builder())

    def build_generator(self, stop: Event | None = None) -> Generator:
        """Build the generator. It has yet to be given any further arguments, and tried out."""
        program = self.builder(stop).build(self.roles[Role.GENERATOR])
        ladder = Ladder(program.untimed(), self.limits.loosened(), self.settings.file_hints, generating=True)
        return Generator(ladder=ladder, stdin=self.generator_stdin).with_arguments(program.arguments)

    def generator_for_search(self, stop: Event | None = None) -> Generator:
        """Build the generator and try it out. If it wants sizes, it gets small ones."""
        return tried_out(self.build_generator(stop), stop, may_guess=True)

    def build_for_search(self, seed: int) -> tuple[Programs, InputSource]:
        """Build everything side by side. The inputs are the generator's, or else the shape's."""
        stop = Event()
        if Role.GENERATOR in self.roles:
            with thread_pool(1, stop) as pool:
                generator = pool.submit(self.generator_for_search, stop)
                return self.build(), result_of(generator).starting_at(seed)
        programs = self.build()
        if self.shape:
            from duipai.inputs.literals import constants_of
            from duipai.inputs.shape import ShapeInputs

            constants = constants_of(ladder.program for ladder in programs.by_role.values())
            legal = self.shape_is_certain
            return programs, ShapeInputs(seed=seed, shape=self.shape, legal=legal, constants=constants)
        if not programs.interactor:
            return programs, EmptyInputs(seed=seed)
        follows_seed = programs.interactor.program.follows_seed
        return programs.without_validation(), EmptyInputs(seed=seed, interactor_follows_seed=follows_seed)

    def files_needed(self) -> set[Path]:
        """Return the user's files and folders that another machine needs to build and judge this problem."""
        builder, problem = self.builder(), self.problem
        stored = (file for test in problem.tests for file in (test.input, test.answer))
        return {
            self.folder,
            *(path for source in self.roles.values() for path in builder.files_needed(source)),
            *(file for file in stored if isinstance(file, Path) and os.path.isfile(file)),
            *files_of_members(problem, builder),
        }

    def _build_trusted(self, role: Role, builder: Builder) -> Ladder:
        source = self.roles[role]
        program = builder.build(self.with_grader(source) if role is Role.REFERENCE else source).untimed()
        return Ladder(program, self.limits.loosened(), self.settings.file_hints)
