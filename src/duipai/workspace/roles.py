"""Which program in a folder is which: the lineup with the weightiest claims, or else a question."""

from collections import defaultdict
from collections.abc import Collection, Container, Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from duipai.comparing.named import parse_comparison
from duipai.model import Role
from duipai.toolchains.locate import Source
from duipai.workspace.drafts import Contender, Draft, ambiguity, missing_role
from duipai.workspace.evidence import Claim, FolderEvidence, Rank
from duipai.workspace.files import ProgramFile
from duipai.workspace.lineup import Lineup, lineup_of
from duipai.workspace.names import NameKind
from duipai.workspace.problems import FoundProblem, are_related
from duipai.workspace.setting_values import ROLE_OPTIONS
from duipai.workspace.settings import Settings

type Excuses = Mapping[Role, Collection[Role]]  # the roles that each one makes unnecessary

_MOST_SPARE = 100  # each is weighed beside every other
_MOST_GUESSED = 4  # among more programs without a role, any one is too unlikely to offer


class Roles:
    """A folder's programs by role: those that the user named, and those that the evidence reveals."""

    def __init__(self, settings: Settings, without: Container[Path] = ()) -> None:
        self._settings = settings
        is_comparison = bool(settings.checker and parse_comparison(settings.checker))
        self._ruled_out = {
            role for role, out in ((Role.CHECKER, is_comparison), (Role.REFERENCE, settings.no_ref)) if out
        }
        self.evidence = FolderEvidence(settings.folder, settings, without)
        named = {role: settings.source(role) for role in Role if role not in self._ruled_out}
        self._named = {role: source for role, source in named.items() if source}
        self._pools: dict[tuple[Role, bool], list[ProgramFile]] = {}
        self._asked = self.evidence.asked_for(settings.problem) if settings.problem else None
        if self._asked:
            self._forget_other_problems(self._asked[0])

    def has(self, role: Role) -> bool:
        """Tell whether some program is plainly in this role. That is not so of `std`, which has two."""
        return bool(self._best(role, None, _least_plain(role)))

    def likeliest_problem(self) -> FoundProblem:
        """Return the problem of the likeliest solution, whichever of the other roles are needed."""
        drafts = [self._draft(it, [], Role, {}) for it in self._contenders(Role.SOLUTION, None)]
        if not drafts:
            return FoundProblem()
        return self._lineup(max(drafts, key=lambda draft: draft.weight)).problem

    def revealed(self, role: Role, solution: Path | None = None) -> Source | None:
        """Return the one program of the folder that is plainly in this role, beside this solution."""
        if role in self._named:
            return self._named[role]
        file = self.evidence.load(solution) if solution else None
        tied = self._best(role, file, _least_plain(role))
        # A loop in someone else's package must not choose among the user's files.
        tied = [it for it in tied if it.file.path.parent == self._settings.folder]
        if len(tied) > 1:
            raise ambiguity([Draft({role: tied})], self._settings.folder)
        return self._lineup(Draft({role: tied})).sources[role] if tied else None

    def standard(self) -> Source | None:
        """Return the program called `std`, unless the user has named it as the reference."""
        named = self._named.get(Role.SOLUTION)
        files = [self.evidence.load(named.path)] if named else []
        files += [file for file in self.evidence.files if not self._is_taken(file)]
        tied = [
            Contender(file, (Rank.STANDARD,)) for file in files if _is_standard(file) and file.name.is_exact
        ]
        if len(tied) > 1 and not (named and tied[0].file.path == named.path):
            raise ambiguity([Draft({Role.SOLUTION: tied})], self._settings.folder)
        return self._lineup(Draft({Role.SOLUTION: tied})).sources[Role.SOLUTION] if tied else None

    def cast(
        self, required: Collection[Role], optional: Iterable[Role] = (), excuses: Excuses | None = None
    ) -> Lineup:
        """Return the programs for these roles. Raises AmbiguityError unless one lineup is plainly best."""
        solutions: list[Contender | None] = []
        solutions += self._contenders(Role.SOLUTION, None) if Role.SOLUTION in required else []
        drafts = [
            self._draft(solution, required, optional, excuses or {}) for solution in solutions or [None]
        ]
        drafts.sort(key=lambda draft: draft.weight, reverse=True)
        first = drafts[0]
        # What the user's loop runs is never passed over for a program that only happens to be complete.
        if first.rank(Role.SOLUTION) < Rank.LOOP:
            first = next((draft for draft in drafts if draft.rank(Role.SOLUTION) >= Rank.LOOP), first)
        if first.missing:
            raise missing_role(first, self.evidence, self._settings)
        tied = [draft for draft in drafts if draft.weight == first.weight]
        if len(tied) > 1 or first.is_guess or any(len(best) > 1 for best in first.best.values()):
            raise ambiguity(tied, self._settings.folder, bool(self._asked))
        return self._lineup(first)

    def _forget_other_problems(self, solution: ProgramFile) -> None:
        """Drop the programs that `duipai.toml` names for another problem than the one that is asked for."""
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
        solution: Contender | None,
        required: Collection[Role],
        optional: Iterable[Role],
        excuses: Excuses,
    ) -> Draft:
        file = solution.file if solution else None
        draft = Draft({Role.SOLUTION: [solution]} if solution else {})
        for role in dict.fromkeys([*required, *optional]):
            least = Rank.CONTENT if role in required else Rank.TRUSTED
            if role is not Role.SOLUTION and (tied := self._best(role, file, least, draft.settled)):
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
        if self._is_strangers_generator(draft):
            draft.best[Role.GENERATOR] = [
                replace(it, ranks=(Rank.GUESS,)) for it in draft.best[Role.GENERATOR]
            ]
        if solution and _is_standard(solution.file) and draft.rank(Role.REFERENCE) >= Rank.WORD:
            draft.best[Role.SOLUTION] = [replace(solution, ranks=(max(solution.rank, Rank.STANDARD),))]
        return draft

    def _is_strangers_generator(self, draft: Draft) -> bool:
        """Tell whether it may be another problem's: the reference has the solution's name, and it has not."""
        if not draft.best.keys() >= {Role.GENERATOR, Role.REFERENCE}:
            return False
        generator, reference = draft.best[Role.GENERATOR][0], draft.best[Role.REFERENCE][0]
        is_unmarked = generator.rank is Rank.CONTENT and not generator.closeness
        return is_unmarked and reference.closeness > 0 and bool(self.evidence.contest)

    def _contenders(self, role: Role, solution: ProgramFile | None) -> list[Contender]:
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
        contenders = []
        for file, its_ranks in ranks.items():
            closeness = self._closeness(file, solution)
            contender = Contender(file, tuple(sorted(its_ranks, reverse=True)), closeness or 0)
            if closeness is not None or contender.is_stated:
                contenders.append(contender)
        return contenders

    def _closeness(self, file: ProgramFile, solution: ProgramFile | None) -> int | None:
        if solution is None:
            return 0
        closeness = self.evidence.problems.closeness(file.name.key, solution.name.key)
        # A helper called `g.cpp`, or a `sol.cpp` that the user asks for, may be for any problem.
        is_unmarked = file.name.kind is None and len(file.name.key) == 1
        is_free = is_unmarked or (Role.SOLUTION in self._named and not solution.name.key)
        return closeness or 0 if is_free else closeness

    def _best(
        self, role: Role, solution: ProgramFile | None, least: Rank, beside: Collection[ProgramFile] = ()
    ) -> list[Contender]:
        def fits(it: Contender) -> bool:
            is_foreign = self.evidence.problems.is_foreign
            return it.is_stated or not any(is_foreign(it.file.name.key, other.name.key) for other in beside)

        contenders = [it for it in self._contenders(role, solution) if it.rank >= least and fits(it)]
        top = max((it.weight for it in contenders), default=None)
        return [it for it in contenders if it.weight == top]

    def _left_for(self, role: Role, solution: ProgramFile | None, taken: set[ProgramFile]) -> list[Contender]:
        """Return the programs that nothing speaks for, as contenders for the one role that is still open."""
        is_suspect = solution is not None and solution.name.kind is NameKind.SUSPECT
        key = solution.name.key if solution else ()
        pool = self._spare(role, is_suspect)
        left = [file for file in pool if file not in taken] if len(pool) < _MOST_SPARE else []
        left = [file for file in left if not self.evidence.problems.is_foreign(file.name.key, key)]
        is_passed_over = any({solution, *left} & {*loop.solvers} for loop in self.evidence.loops)
        is_rivalled = any(
            file not in taken and file not in left
            for file in self._spare(Role.REFERENCE, False)[:_MOST_SPARE]
        )
        is_sure = len(left) == 1 and not (is_passed_over or is_rivalled)
        if len(left) > _MOST_GUESSED or (self._asked and key):
            left = [file for file in left if are_related(key, file.name.key)]
        return [Contender(file, (Rank.LEFT if is_sure else Rank.GUESS,)) for file in left]

    def _spare(self, role: Role, beside_suspect: bool) -> list[ProgramFile]:
        if (role, beside_suspect) not in self._pools:
            files = dict.fromkeys(claim.file for claim in self.evidence.claims(Role.SOLUTION, None))
            self._pools[role, beside_suspect] = [
                file for file in files if _could_fill(file, role, beside_suspect) and not self._is_taken(file)
            ]
        return self._pools[role, beside_suspect]

    def _is_taken(self, file: ProgramFile) -> bool:
        """Tell whether the user has named it, or its executable."""
        return any(
            source.path == file.path
            or (
                not self.evidence.load(source.path).language
                and source.path.with_suffix("") == file.path.with_suffix("")
            )
            for source in self._named.values()
        )

    def _lineup(self, draft: Draft) -> Lineup:
        files = {role: tied[0].file for role, tied in draft.best.items()}
        return lineup_of(files, self._named, self.evidence, self._settings)


def _could_fill(file: ProgramFile, role: Role, beside_suspect: bool) -> bool:
    """Tell whether neither its name nor its text speaks against a role. Beside `wrong`, `sol` is trusted."""
    name = file.name
    if name.kind and not (name.kind is NameKind.SOLUTION and (beside_suspect or name.is_affix)):
        return False
    if role is Role.GENERATOR:
        return (file.varies or not file.reads_input) and not file.prints_verdicts
    return not file.reads_nothing


def _least_plain(role: Role) -> Rank:
    return Rank.CONTENT if role is Role.GENERATOR else Rank.WORD


def _is_standard(file: ProgramFile) -> bool:
    return file.name.kind is NameKind.STANDARD
