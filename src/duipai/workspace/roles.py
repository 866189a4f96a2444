"""Which program in a folder is which: the lineup with the weightiest claims, or else a question."""

import os
import shutil
from collections import defaultdict
from collections.abc import Collection, Container, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice, product
from pathlib import Path

from duipai.comparing.named import parse_comparison
from duipai.errors import AmbiguityError, ConfigError
from duipai.i18n import _
from duipai.model import Role
from duipai.text import listed
from duipai.toolchains.languages import load_languages
from duipai.toolchains.locate import Source, join_command
from duipai.workspace.evidence import Claim, Evidence, Rank
from duipai.workspace.files import ProgramFile, is_executable
from duipai.workspace.loop_script import Loop
from duipai.workspace.names import Kind, usual_name
from duipai.workspace.problems import Choice, are_related
from duipai.workspace.setting_values import ROLE_OPTIONS
from duipai.workspace.settings import Settings

type Excuses = Mapping[Role, Collection[Role]]  # the roles that each one makes unnecessary

_MOST_CHOICES = 9
_MOST_GUESSED = 4  # among more programs without a role, any one is too unlikely to offer


@dataclass(frozen=True)
class Lineup:
    """The programs for one problem, and what the old loop adds about them."""

    sources: dict[Role, Source]
    choice: Choice
    loop: Loop | None
    typed: str  # the generator's stdin, with `{seed}` in it
    notes: tuple[str, ...]


@dataclass(frozen=True)
class _Standing:
    """A program's case for one role."""

    file: ProgramFile
    ranks: tuple[Rank, ...]  # of all its claims, the highest first
    closeness: int = 0  # of its name to the solution's

    @property
    def rank(self) -> Rank:
        return self.ranks[0]

    @property
    def weight(self) -> tuple[object, ...]:
        """Below a loop's word, a name that matches the solution's beats a better-known name."""
        is_paired = self.closeness > 0 and self.rank > Rank.LEFT
        return (
            max(self.rank, Rank.NAME),
            is_paired and self.closeness,
            self.rank,
            bool(self.file.language),
            self.ranks,
        )


@dataclass
class _Draft:
    """A possible solution, and the programs that tie for each other role beside it."""

    best: dict[Role, list[_Standing]] = field(default_factory=dict)
    missing: list[Role] = field(default_factory=list)

    def rank(self, role: Role) -> int:
        return self.best[role][0].rank if role in self.best else 0

    @property
    def is_guess(self) -> bool:
        return any(self.rank(role) == Rank.GUESS for role in self.best)

    @property
    def weight(self) -> tuple[int, ...]:
        closeness = [tied[0].closeness for tied in self.best.values() if tied[0].closeness]
        is_loose = self.rank(Role.SOLUTION) < Rank.LOOP
        return (
            not self.missing,
            not is_loose,
            not self.is_guess,
            self.rank(Role.SOLUTION),
            len(closeness) * is_loose,
            sum(closeness) * is_loose,
            self.rank(Role.REFERENCE),
            any(it.file.language for it in self.best.get(Role.SOLUTION, ())),
        )


class Roles:
    """A folder's programs by role: those that the user named, and those that the evidence reveals."""

    def __init__(self, settings: Settings, without: Container[Path] = ()) -> None:
        self._settings = settings
        is_comparison = bool(settings.checker and parse_comparison(settings.checker))
        self._ruled_out = {
            role for role, out in ((Role.CHECKER, is_comparison), (Role.REFERENCE, settings.no_ref)) if out
        }
        self.evidence = Evidence(settings.folder, settings, without)
        named = {role: settings.source(role) for role in Role if role not in self._ruled_out}
        self._named = {role: source for role, source in named.items() if source}
        self._asked = self.evidence.asked_for(settings.problem) if settings.problem else None
        if self._asked:
            self._forget_other_problems(self._asked[0])

    def has(self, role: Role) -> bool:
        """Whether some program is plainly in this role. That is not so of `std`, which has two."""
        return bool(self._best(role, None, _least_plain(role)))

    def likeliest_problem(self) -> Choice:
        """The problem of the likeliest solution, whichever of the other roles are needed."""
        drafts = [self._draft(it, [], Role, {}) for it in self._standings(Role.SOLUTION, None)]
        if not drafts:
            return Choice()
        best = max(drafts, key=lambda draft: draft.weight).best
        return self._lineup({role: tied[0].file for role, tied in best.items()}).choice

    def revealed(self, role: Role, solution: Path | None = None) -> Source | None:
        """The one program of the folder that is plainly in this role, beside this solution."""
        if role in self._named:
            return self._named[role]
        file = self.evidence.load(solution) if solution else None
        tied = self._best(role, file, _least_plain(role))
        # A loop in someone else's package must not choose among the user's files.
        tied = [it for it in tied if it.file.path.parent == self._settings.folder]
        if len(tied) > 1:
            raise self._ambiguity([_Draft({role: tied})])
        return self._source(role, tied[0].file, file) if tied else None

    def standard(self) -> Source | None:
        """The program called `std`, unless the user has named it as the reference."""
        named = self._named.get(Role.SOLUTION)
        files = [self.evidence.load(named.path)] if named else []
        files += [file for file in self.evidence.files if not self._is_taken(file)]
        tied = [
            _Standing(file, (Rank.STANDARD,)) for file in files if _is_standard(file) and file.name.is_exact
        ]
        if len(tied) > 1 and not (named and tied[0].file.path == named.path):
            raise self._ambiguity([_Draft({Role.SOLUTION: tied})])
        return self._source(Role.SOLUTION, tied[0].file, None) if tied else None

    def cast(
        self, required: Collection[Role], optional: Iterable[Role] = (), excuses: Excuses | None = None
    ) -> Lineup:
        """The programs for these roles. Raises AmbiguityError unless one lineup is plainly the best."""
        solutions: list[_Standing | None] = []
        solutions += self._standings(Role.SOLUTION, None) if Role.SOLUTION in required else []
        drafts = [
            self._draft(solution, required, optional, excuses or {}) for solution in solutions or [None]
        ]
        drafts.sort(key=lambda draft: draft.weight, reverse=True)
        first = drafts[0]
        # What the user's loop runs is never passed over for a program that only happens to be complete.
        if first.rank(Role.SOLUTION) < Rank.LOOP:
            first = next((draft for draft in drafts if draft.rank(Role.SOLUTION) >= Rank.LOOP), first)
        if first.missing:
            raise self._missing(first)
        tied = [draft for draft in drafts if draft.weight == first.weight]
        if len(tied) > 1 or first.is_guess or any(len(best) > 1 for best in first.best.values()):
            raise self._ambiguity(tied)
        return self._lineup({role: best[0].file for role, best in first.best.items()})

    def _forget_other_problems(self, solution: ProgramFile) -> None:
        """What `duipai.toml` names may have been meant for another problem than the one that is asked for."""
        stored = {
            role: self.evidence.load(source.path)
            for role, source in self._named.items()
            if ROLE_OPTIONS[role] in self._settings.from_file
        }
        own = stored.pop(Role.SOLUTION, None)
        if own:
            del self._named[Role.SOLUTION]
        if own and (own == solution or are_related(own.name.key, solution.name.key)):
            return
        for role, file in stored.items():
            closeness = self.evidence.problems.closeness(file.name.key, solution.name.key)
            if closeness is None or (own and file.name.key and not closeness):
                del self._named[role]

    def _draft(
        self,
        solution: _Standing | None,
        required: Collection[Role],
        optional: Iterable[Role],
        excuses: Excuses,
    ) -> _Draft:
        file = solution.file if solution else None
        draft = _Draft({Role.SOLUTION: [solution]} if solution else {})
        for role in dict.fromkeys([*required, *optional]):
            least = Rank.CONTENT if role in required else Rank.TRUSTED
            if role is not Role.SOLUTION and (tied := self._best(role, file, least)):
                draft.best[role] = tied
        excused = {role for held in draft.best for role in excuses.get(held, ())}
        vacant = [role for role in required if role not in draft.best and role not in excused]
        for role in vacant:
            taken = {it.file for tied in draft.best.values() for it in tied}
            is_last = len(vacant) == 1 and role is not Role.SOLUTION
            left = self._left_for(role, file, taken) if is_last else []
            if tied := self._best(role, file, Rank.GUESS) or left:
                draft.best[role] = tied
            else:
                draft.missing.append(role)
        if solution and _is_standard(solution.file) and draft.rank(Role.REFERENCE) >= Rank.WORD:
            draft.best[Role.SOLUTION] = [replace(solution, ranks=(max(solution.rank, Rank.STANDARD),))]
        return draft

    def _standings(self, role: Role, solution: ProgramFile | None) -> list[_Standing]:
        if role in self._named:
            claims = [Claim(self.evidence.load(self._named[role].path), role, Rank.OPTION)]
        else:
            claims = [] if role in self._ruled_out else self.evidence.claims(role, solution)
            if role is Role.SOLUTION and self._asked:
                claims = [claim for claim in claims if claim.file in self._asked]
                claims += [Claim(file, role, Rank.SPARE) for file in self._asked]
            claims = [claim for claim in claims if claim.file != solution and not self._is_taken(claim.file)]
        ranks = defaultdict(set)
        for claim in claims:
            ranks[claim.file].add(claim.rank)
        standings = []
        for file, its_ranks in ranks.items():
            closeness = self._closeness(file, solution)
            if closeness is not None or its_ranks & {Rank.LOOP, Rank.OPTION}:
                standings.append(_Standing(file, tuple(sorted(its_ranks, reverse=True)), closeness or 0))
        return standings

    def _closeness(self, file: ProgramFile, solution: ProgramFile | None) -> int | None:
        if solution is None:
            return 0
        closeness = self.evidence.problems.closeness(file.name.key, solution.name.key)
        # A helper called `g.cpp`, or a `sol.cpp` that the user asks for, may be for any problem.
        is_unmarked = file.name.kind is None and len(file.name.key) == 1
        is_free = is_unmarked or (Role.SOLUTION in self._named and not solution.name.key)
        return closeness or 0 if is_free else closeness

    def _best(self, role: Role, solution: ProgramFile | None, least: Rank) -> list[_Standing]:
        standings = [it for it in self._standings(role, solution) if it.rank >= least]
        top = max((it.weight for it in standings), default=None)
        return [it for it in standings if it.weight == top]

    def _left_for(self, role: Role, solution: ProgramFile | None, taken: set[ProgramFile]) -> list[_Standing]:
        """The programs that nothing speaks for, as candidates for the one role that is still open."""
        is_suspect = solution is not None and solution.name.kind is Kind.SUSPECT
        left = [
            claim.file
            for claim in self.evidence.claims(Role.SOLUTION, None)
            if claim.file.name.kind is None
            or (claim.file.name.kind is Kind.SOLUTION and (is_suspect or claim.file.name.is_affix))
        ]
        left = [file for file in dict.fromkeys(left) if file not in taken and not self._is_taken(file)]
        if role is Role.GENERATOR:
            is_alone = len(left) == 1 and left[0].varies
            left = [file for file in left if (is_alone or not file.reads_input) and not file.prints_verdicts]
        elif len(left) > 1:
            left = [file for file in left if not (file.reads_nothing or file.is_functions_only)] or left
        key = solution.name.key if solution else ()
        is_passed_over = any({solution, *left} & {*loop.answerers} for loop in self.evidence.loops)
        is_sure = len(left) == 1 and not is_passed_over
        if len(left) > _MOST_GUESSED or (self._asked and key):
            left = [file for file in left if are_related(key, file.name.key)]
        return [_Standing(file, (Rank.LEFT if is_sure else Rank.GUESS,)) for file in left]

    def _is_taken(self, file: ProgramFile) -> bool:
        """Whether the user has named it, or its executable."""
        named = [self.evidence.load(source.path) for source in self._named.values()]
        executables = [it.path.with_suffix("") for it in named if not it.language]
        return file in named or file.path.with_suffix("") in executables

    def _lineup(self, files: dict[Role, ProgramFile]) -> Lineup:
        solution, generator, reference = map(files.get, (Role.SOLUTION, Role.GENERATOR, Role.REFERENCE))
        sources = {role: self._source(role, files[role], solution) for role in Role if role in files}
        loop = next((loop for loop in self.evidence.loops if solution in loop.answerers), None)
        typed = next((loop.typed for loop in self.evidence.loops if loop.generator == generator), "")
        typed = typed or ("{seed}\n" if generator and generator.reads_seed else "")
        notes = []
        if loop and solution and reference:
            words = {
                "loop": loop.script.path.name,
                "solution": solution.path.name,
                "reference": reference.path.name,
            }
            is_named = self._named.keys() & {Role.SOLUTION, Role.REFERENCE}
            if reference in loop.answerers and not (loop.is_order_sure or is_named):
                note = _(
                    "{loop} does not show which program is the reference. To swap them: --ref {solution}"
                )
                notes.append(note.format(**words))
            if loop.own_judge and not (
                self._settings.checker or files.keys() & {Role.CHECKER, Role.INTERACTOR}
            ):
                note = _("{loop} judges with {judge}, which is no checker. Here whole outputs are compared.")
                notes.append(note.format(judge=loop.own_judge, **words))
        asked = bool(self._asked)
        choice = self.evidence.problems.choose(solution, files.values(), asked) if solution else Choice()
        return Lineup(sources, choice, loop, typed, tuple(notes))

    def _source(self, role: Role, file: ProgramFile, solution: ProgramFile | None) -> Source:
        """The program as the user named it, or as their loop calls it, or else as it lies there."""
        named = self._named.get(role)
        loops = sorted(self.evidence.loops, key=lambda loop: solution not in loop.answerers)
        called = next((loop.sources[file.path] for loop in loops if file.path in loop.sources), None)
        if named and (named.arguments or named.tool or not called):
            return named
        source = called or Source(file.path.name, file.path)
        if self._settings.subtasks:  # they give the generator its arguments
            source = replace(source, name=self._written(file), arguments=())
        if file.is_shell and not is_executable(file.path) and (shell := shutil.which("bash")):
            arguments = (str(file.path), *(source.arguments or ["{seed}"] * (role is Role.GENERATOR)))
            return Source(source.name, Path(shell), arguments, home=file.path.parent)
        return replace(source, flags=()) if self._settings.cxxflags else source

    def _ambiguity(self, drafts: list[_Draft]) -> AmbiguityError:
        def age(standing: _Standing) -> float:
            return -standing.file.path.stat().st_mtime  # people test what they have just written

        def lineups(draft: _Draft) -> Iterator[dict[Role, ProgramFile]]:
            roles = [role for role in Role if role in draft.best and role not in self._named]
            for chosen in product(*(sorted(draft.best[role], key=age) for role in roles)):
                yield {role: standing.file for role, standing in zip(roles, chosen, strict=True)}

        drafts = sorted(drafts, key=lambda draft: list(map(age, draft.best.get(Role.SOLUTION, ()))))
        choices = list(islice((lineup for draft in drafts for lineup in lineups(draft)), 100 * _MOST_CHOICES))
        names = {role: sorted({self._written(it[role]) for it in choices if role in it}) for role in Role}
        open_roles = [
            role for role in (Role.SOLUTION, *Role)
            if len(names[role]) > 1 or any(draft.rank(role) == Rank.GUESS for draft in drafts)
        ]  # fmt: skip
        role = open_roles[0]
        if len(names[role]) > 1:
            message = _("More than one program could be the {role}: {names}.")
        else:
            message = _("Nothing shows that {names} is the {role}.")
        options = [
            {ROLE_OPTIONS[role]: self._written(lineup[role]) for role in open_roles if role in lineup}
            for lineup in choices[:_MOST_CHOICES]
        ]
        asked = {"sol": names[Role.SOLUTION][0]} if self._asked and names[Role.SOLUTION] else {}
        command = join_command(
            [word for option, name in options[0].items() for word in (f"--{option}", name)]
        )
        return AmbiguityError(
            message.format(role=role.word, names=listed(names[role])),
            _("Choose one, like this: {options}").format(options=command),
            # With the solution beside it, a choice that is kept is not taken for another problem's.
            choices=[asked | option for option in options],
            folder=self._settings.folder,
        )

    def _written(self, file: ProgramFile) -> str:
        return os.path.relpath(file.path, self._settings.folder)

    def _missing(self, draft: _Draft) -> ConfigError:
        role, folder = draft.missing[0], self._settings.folder
        hints = [
            _("Call it {name}.cpp (or .py, .java and so on), or give it with --{option}.").format(
                name=usual_name(Kind(role.value)), option=ROLE_OPTIONS[role]
            )
        ]
        suffixes = load_languages(self._settings.languages)
        if disguised := [path for path in folder.glob("*.*.txt") if Path(path.stem).suffix in suffixes]:
            renaming = _("{name} is a text file. Remove the ending .txt, which Windows may be hiding.")
            hints.append(renaming.format(name=disguised[0].name))
        if role is Role.REFERENCE:
            hints.append(_("To look only for crashes and timeouts, use --no-ref."))
        placed = {it.file for tied in draft.best.values() for it in tied}
        rivals = [it.file for it in self._standings(role, None)]
        groups = (
            (
                _("These seem to be for another problem: {names}"),
                [file for file in rivals if file not in placed],
            ),
            (_("Programs without a role: {names}"), self.evidence.left),
        )
        evidence = [
            text.format(names=listed(names))
            for text, files in groups
            if (names := [file.path.name for file in files])
        ]
        message = _("No {role} was found in {folder}.").format(role=role.word, folder=folder)
        return ConfigError(message, "\n".join(hints), "\n".join(evidence))


def _least_plain(role: Role) -> Rank:
    return Rank.CONTENT if role is Role.GENERATOR else Rank.WORD


def _is_standard(file: ProgramFile) -> bool:
    return file.name.kind is Kind.STANDARD
