"""The evidence on a folder's programs. Each piece is a claim to a role, and all claims share one scale."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import replace
from enum import IntEnum, auto
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from duipai.errors import ConfigError
from duipai.formats.problem import Checker
from duipai.i18n import _
from duipai.judging.protocols import CasePart, CheckerProtocol
from duipai.model import Role
from duipai.toolchains.languages import load_languages
from duipai.toolchains.locate import Source
from duipai.workspace.files import ProgramFile, files_in, program_file
from duipai.workspace.homemade import call_of
from duipai.workspace.loop_script import OldLoop, read_loop
from duipai.workspace.names import NameKind, words_in
from duipai.workspace.problems import Problems, are_related
from duipai.workspace.settings import Settings


class Rank(IntEnum):
    """How much a claim weighs, the least first."""

    GUESS = auto()  # it is offered to the user, and never acted on
    SPARE = auto()  # the program seems meant for something else, but would do
    LEFT = auto()  # the program has no other role
    CONTENT = auto()
    TRUSTED = auto()
    STANDARD = auto()
    WORD = auto()
    NAME = auto()
    LOOP = auto()
    TESTLIB = auto()
    OPTION = auto()


class Claim(NamedTuple):
    """Says that one piece of evidence speaks for a program in a role, and how strongly."""

    file: ProgramFile
    role: Role
    rank: Rank


_ROLE_OF_KIND = {NameKind(role.value): role for role in Role} | {NameKind.SUSPECT: Role.SOLUTION}
_FEWEST_PROBLEMS, _MOST_SOLUTIONS = 3, 20  # in a contest
_RANK_AS_REFERENCE = {NameKind.STANDARD: Rank.STANDARD, NameKind.TRUSTED: Rank.TRUSTED}


class FolderEvidence:
    """What the names, the sources and the old loops of one folder say."""

    def __init__(self, folder: Path, settings: Settings, without: Container[Path] = ()) -> None:
        languages = load_languages(settings.languages)
        self.files = [file for file in files_in(folder, languages) if file.path not in without]
        known = {file.path: file for file in self.files}
        self.load = cache(lambda path: known.get(path) or program_file(path, languages))
        scripts = (file for file in self.files if not file.testlib_role)
        loops = (loop for file in scripts if (loop := read_loop(file, self.load, list(languages))))
        self.loops = sorted(loops, key=lambda loop: not loop.gives_verdicts)
        self._graders = [file for file in self.files if file.name.kind is NameKind.GRADER]

    @cached_property
    def problems(self) -> Problems:
        rivals = (claim.file for claim in self._claims[Role.SOLUTION] if claim.rank >= Rank.LEFT)
        helpers = (claim.file for role in Role if role is not Role.SOLUTION for claim in self._claims[role])
        return Problems(rivals, helpers)

    @property
    def left(self) -> list[ProgramFile]:
        """The programs that could be solutions, and have no other role."""
        return [claim.file for claim in self._claims[Role.SOLUTION] if claim.rank is Rank.LEFT]

    @property
    def contest(self) -> list[ProgramFile]:
        """The solutions, if they seem to be for several problems rather than attempts at one."""
        problems = {file.name.key[:1] for file in self.left}
        return self.left if len(problems) >= _FEWEST_PROBLEMS and len(self.left) <= _MOST_SOLUTIONS else []

    def asked_for(self, problem: str) -> list[ProgramFile]:
        """Return the programs that `duipai C.cpp` or `duipai C` may mean as the solution."""
        sources, name = [file for file in self.files if file.language], problem.lower()
        words = words_in(problem.removesuffix(".exe"))
        found = (
            [file for file in sources if file.path.name == problem]
            or [file for file in sources if name in (file.path.name.lower(), file.path.stem.lower())]
            or [
                claim.file
                for claim in self.claims(Role.SOLUTION, None)
                if words and claim.rank >= Rank.LEFT and claim.file.name.key[: len(words)] == words
            ]
        )
        if not found:
            raise ConfigError(
                _("There is no folder, program or problem called {name}.").format(name=problem),
                _("Give the folder that holds the programs, or see duipai --help."),
            )
        return found

    def graders_for(self, programs: Iterable[Path]) -> tuple[Path, ...]:
        """Return the grader in the language of each of these programs that has only functions."""
        found = []
        for file in (file for file in map(self.load, programs) if self._graders and file.is_functions_only):
            fitting = [
                (closeness, "grader" in grader.path.name.lower(), grader.path)
                for grader in self._graders
                if grader.language is file.language
                and (closeness := self.problems.closeness(grader.name.key, file.name.key)) is not None
            ]
            found += [max(fitting)[-1]] if fitting else []
        return tuple(dict.fromkeys(found))

    def checker(self, source: Source, writers: Mapping[CasePart, Source | None] | None = None) -> Checker:
        """Return a checker, with its call if it is home-made. It may open files that the `writers` write."""
        file = self.load(source.path)
        call = next((loop.checker_call for loop in self.loops if loop.checker == file), None)
        if file.needs_homemade_call and not call:
            programs = {part: self.load(writer.path) for part, writer in (writers or {}).items() if writer}
            call = call_of(
                file, {name.lower(): part for part in programs for name in programs[part].files_written}
            )
        return Checker(source, CheckerProtocol.HOMEMADE, call) if call else Checker(source)

    def claims(self, role: Role, solution: ProgramFile | None) -> list[Claim]:
        """Return the claims to a role, if this is the solution."""
        is_compared = any(solution in loop.solvers[1:] for loop in self.loops)
        if role is Role.INTERACTOR and is_compared:
            return []  # the user compares this solution's output with another's, so it holds no conversation
        claims = list(self._claims[role])
        is_judged = any(loop.gives_verdicts and solution in loop.solvers for loop in self.loops)
        for loop in self.loops:
            found = _claims_in(loop, role, solution)
            if is_judged and not loop.gives_verdicts:  # a setter's script, which makes the final tests
                found = (claim._replace(rank=min(claim.rank, Rank.CONTENT)) for claim in found)
            if solution is None or solution in loop.solvers:
                claims += found
            elif not (role is Role.CHECKER and is_compared):  # its own loop would have called the checker
                claims += (
                    it for it in found if not self.problems.is_foreign(it.file.name.key, solution.name.key)
                )
        return claims

    @cached_property
    def _claims(self) -> dict[Role, list[Claim]]:
        claims = defaultdict(list)
        for file in self.files:
            for role, rank in self._claims_of(file):
                claims[role].append(Claim(file, role, rank))
        return claims

    @cached_property
    def _imported(self) -> set[str]:
        texts = (file.text for file in self.files if file.is_python and file not in self._graders)
        lines = (line for text in texts for line in re.findall(r"(?m)^\s*(from \w+|import .*)", text))
        return {name for line in lines for name in re.findall(r"\w+", line)}

    def _claims_of(self, file: ProgramFile) -> Iterator[tuple[Role, Rank]]:
        name, kind = file.name, file.name.kind
        if file.testlib_role:
            yield file.testlib_role, Rank.TESTLIB
        if self._is_bystander(file):
            return
        role = _ROLE_OF_KIND.get(kind) if kind else None
        if role and file.testlib_role in (role, None):
            is_blank = role is Role.SOLUTION and file.reads_nothing
            yield (
                role,
                Rank.SPARE if is_blank else Rank.NAME if name.is_exact and not name.is_affix else Rank.WORD,
            )
        if file.testlib_role or not (file.language or kind is NameKind.STANDARD):
            return
        if kind in _RANK_AS_REFERENCE:
            yield Role.REFERENCE, _RANK_AS_REFERENCE[kind]
        is_imported = file.path.stem in self._imported
        is_module = is_imported or (file.is_functions_only and not self._graders)
        if kind in (None, NameKind.SOLUTION) and file.makes_inputs and not is_module:
            yield Role.GENERATOR, Rank.CONTENT
        elif kind is None:
            if file.does_chores:
                yield Role.SOLUTION, Rank.GUESS
            elif not (is_imported and (file.reads_nothing or file.is_functions_only)):
                yield Role.SOLUTION, Rank.SPARE if is_module or file.reads_nothing else Rank.LEFT
        elif name.is_affix and role is not Role.SOLUTION and not file.reads_nothing:
            yield Role.SOLUTION, Rank.SPARE

    def _is_bystander(self, file: ProgramFile) -> bool:
        """Tell whether it is a loop, a part of one, or a grader, whatever its name may suggest."""
        kind = file.name.kind
        if file.is_windows_script or kind in (NameKind.BYSTANDER, NameKind.GRADER):
            return True
        if kind is NameKind.GENERATOR:  # it may well run another generator, or the model solution
            return any(loop.script == file and len(loop.solvers) > 1 for loop in self.loops)
        is_checker = kind is NameKind.CHECKER and not file.testlib_role
        return any(
            loop.script == file
            or (is_checker and file in loop.solvers)
            or (is_checker and (loop.unusable_judge == file.path.name or not file.takes_arguments))
            for loop in self.loops
        ) or (
            file.starts_programs
            and not file.reads_input
            and kind not in (NameKind.VALIDATOR, NameKind.INTERACTOR)
        )


def as_in_search(source: Source, settings: Settings) -> Source:
    """Give the source the flags and the grader that a search here, or in its own folder, would."""
    for folder in dict.fromkeys([settings.folder, source.path.parent]) if not source.home else ():
        evidence = FolderEvidence(folder, settings)
        called = next(
            (loop.sources[source.path] for loop in evidence.loops if source.path in loop.sources), source
        )
        linked = called.linked or evidence.graders_for([source.path])
        source = replace(source, linked=linked, flags=() if settings.cxxflags else called.flags)
    return source


def _is_for(loop: OldLoop, solution: ProgramFile | None) -> bool:
    """Tell whether the loop was written for this solution, or for another attempt at its problem."""
    if solution is None or solution in loop.solvers:
        return True
    keys = [file.name.key for file in loop.solvers if file.name.key]
    return not keys or any(are_related(key, solution.name.key) for key in keys)


def _claims_in(loop: OldLoop, role: Role, solution: ProgramFile | None) -> Iterator[Claim]:
    rank = Rank.LOOP if _is_for(loop, solution) else Rank.GUESS
    match role, loop.solvers:
        case Role.GENERATOR, _ if loop.generator:
            # A script that only writes a test is as likely to be left over from some other job.
            yield Claim(loop.generator, role, rank if loop.solvers else min(rank, Rank.CONTENT))
        case Role.CHECKER, _ if loop.checker:
            yield Claim(loop.checker, role, rank)
        case Role.REFERENCE, [_, _, *_] if solution:
            yield Claim(next(file for file in loop.solvers if file != solution), role, rank)
        case Role.SOLUTION, [trusted, *tested] if tested:
            yield Claim(trusted, role, Rank.SPARE)
            yield from (Claim(file, role, Rank.LOOP) for file in tested)
        case Role.SOLUTION, [only] if loop.generator and _may_be_solution(only):
            yield Claim(only, role, Rank.LOOP if loop.has_lost_solver or loop.checker else Rank.WORD)


def _may_be_solution(file: ProgramFile) -> bool:
    return file.name.kind in (None, NameKind.SOLUTION, NameKind.SUSPECT) and not file.does_chores
