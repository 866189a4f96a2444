"""The possible lineups of a folder, how they are weighed, and what is said if none is plainly the best."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice, product
from pathlib import Path

from duipai.errors import AmbiguityError, ConfigError
from duipai.i18n import _
from duipai.model import Role
from duipai.text import listed
from duipai.toolchains.languages import load_languages
from duipai.toolchains.locate import join_command
from duipai.workspace.evidence import FolderEvidence, Rank
from duipai.workspace.files import ProgramFile
from duipai.workspace.names import NameKind, usual_name
from duipai.workspace.setting_values import ROLE_OPTIONS
from duipai.workspace.settings import Settings

_MOST_CHOICES = 9


@dataclass(frozen=True)
class Contender:
    """Holds a program that could fill a role, and how strongly the evidence speaks for that."""

    file: ProgramFile
    ranks: tuple[Rank, ...]  # of all its claims, the highest first
    closeness: int = 0  # of its name to the solution's

    @property
    def rank(self) -> Rank:
        return self.ranks[0]

    @property
    def is_stated(self) -> bool:
        """Whether the user gave it the role, in an option or a loop, so that its name does not matter."""
        return Rank.LOOP in self.ranks or Rank.OPTION in self.ranks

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
class Draft:
    """A possible solution, and the programs that tie for each other role beside it."""

    best: dict[Role, list[Contender]] = field(default_factory=dict)
    missing: list[Role] = field(default_factory=list)

    def rank(self, role: Role) -> int:
        return self.best[role][0].rank if role in self.best else 0

    @property
    def settled(self) -> list[ProgramFile]:
        """The programs that have no rival for their role."""
        return [tied[0].file for tied in self.best.values() if len(tied) == 1]

    @property
    def is_guess(self) -> bool:
        return any(self.rank(role) == Rank.GUESS for role in self.best)

    @property
    def weight(self) -> tuple[int, ...]:
        """Completeness counts first, then a loop's word, evidence for each helper, and the solution's."""
        closeness = [tied[0].closeness for tied in self.best.values() if tied[0].closeness]
        is_loose = self.rank(Role.SOLUTION) < Rank.LOOP
        return (
            not self.missing,
            not is_loose,
            all(self.rank(role) > Rank.LEFT for role in self.best if role is not Role.SOLUTION),
            self.rank(Role.SOLUTION),
            not self.is_guess,
            len(closeness) * is_loose,
            sum(closeness) * is_loose,
            self.rank(Role.REFERENCE),
            any(it.file.language for it in self.best.get(Role.SOLUTION, ())),
        )


def ambiguity(drafts: list[Draft], folder: Path, is_asked: bool = False) -> AmbiguityError:
    """Return the question that these equally good drafts leave.

    `is_asked` says that the user named the problem.
    """

    def written(file: ProgramFile) -> str:
        return os.path.relpath(file.path, folder)

    def age(contender: Contender) -> float:
        return -contender.file.path.stat().st_mtime  # people test what they have just written

    def lineups(draft: Draft) -> Iterator[dict[Role, ProgramFile]]:
        roles = [role for role in Role if 0 < draft.rank(role) < Rank.OPTION]
        for chosen in product(*(sorted(draft.best[role], key=age) for role in roles)):
            yield {role: contender.file for role, contender in zip(roles, chosen, strict=True)}

    drafts = sorted(drafts, key=lambda draft: list(map(age, draft.best.get(Role.SOLUTION, ()))))
    choices = list(islice((lineup for draft in drafts for lineup in lineups(draft)), 100 * _MOST_CHOICES))
    names = {role: sorted({written(it[role]) for it in choices if role in it}) for role in Role}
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
        {ROLE_OPTIONS[role]: written(lineup[role]) for role in open_roles if role in lineup}
        for lineup in choices[:_MOST_CHOICES]
    ]
    asked = {"sol": names[Role.SOLUTION][0]} if is_asked and names[Role.SOLUTION] else {}
    command = join_command([word for option, name in options[0].items() for word in (f"--{option}", name)])
    return AmbiguityError(
        message.format(role=role.word, names=listed(names[role])),
        _("Choose one, like this: {options}").format(options=command),
        # With the solution beside it, a choice that is kept is not taken for another problem's.
        choices=[asked | option for option in options],
        folder=folder,
    )


def missing_role(draft: Draft, evidence: FolderEvidence, settings: Settings) -> ConfigError:
    """Return the error for the first role that nothing fills, with the programs that came close."""
    role, folder = draft.missing[0], settings.folder
    own = [
        it.file.path.stem for it in draft.best.get(Role.SOLUTION, ()) if settings.problem and it.file.name.key
    ]
    hints = [
        _("Call it {name}.cpp (or .py, .java and so on), or give it with --{option}.").format(
            name="_".join([*own, usual_name(NameKind(role.value))]), option=ROLE_OPTIONS[role]
        )
    ]
    suffixes = load_languages(settings.languages)
    if disguised := [path for path in folder.glob("*.*.txt") if Path(path.stem).suffix in suffixes]:
        renaming = _("{name} is a text file. Remove the ending .txt, which Windows may be hiding.")
        hints.append(renaming.format(name=disguised[0].name))
    if role is Role.REFERENCE:
        hints.append(_("To look only for crashes and timeouts, use --no-ref."))
    placed = {it.file for tied in draft.best.values() for it in tied}
    rivals = dict.fromkeys(claim.file for claim in evidence.claims(role, None) if claim.file not in placed)
    left = [file for file in evidence.left if not (settings.problem and file in placed)]
    groups = (
        (_("These seem to be for another problem: {names}"), rivals),
        (_("Programs without a role: {names}"), left),
    )
    lists = [
        text.format(names=listed(names))
        for text, files in groups
        if (names := [file.path.name for file in files])
    ]
    message = _("No {role} was found in {folder}.").format(role=role.word, folder=folder)
    return ConfigError(message, "\n".join(hints), "\n".join(lists))
