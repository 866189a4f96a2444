"""Which of a folder's programs and tests belong to one problem."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import PurePath

from duipai.formats.pairs import SAMPLE
from duipai.workspace.files import ProgramFile
from duipai.workspace.names import Key, words_in

# As contests label their problems: A, c2, T1, P1001, 1850C.
_LABEL = re.compile(r"[a-z]( .*)?|\d+( .*)?|(?:cf|abc|arc|agc|task|problem|prob) .+")


@dataclass(frozen=True)
class FoundProblem:
    """One problem among those of a folder."""

    name: str = ""  # empty if the folder seems to hold no other
    key: Key = ()
    others: frozenset[Key] = frozenset()

    def is_called(self, name: str) -> bool:
        """Tell whether the solution's name begins with this one, as `C_fast` does with `c`."""
        return bool(words := words_in(name)) and _starts_with(self.key, words)

    def owns(self, test: str) -> bool:
        return any(are_related(self.key, owner) for owner in self._owners_of(test))

    def among(self, tests: list[str]) -> list[str]:
        """Return the tests that are not named after another problem, as `B_1`, `sample_B2` and `B/1` are."""
        if not (self.name or any(map(self.owns, tests))):
            return tests  # `tree1.in` beside `tree.cpp` is as much a test for `fast.cpp`
        return [test for test in tests if self.owns(test) or not self._owners_of(test)]

    def _owners_of(self, test: str) -> list[Key]:
        keys = {*self.others, *(self.key[:length] for length in range(1, len(self.key) + 1))}
        # A small number is rather that of a test or a subtask.
        keys = {key for key in keys if not (key[0].isdigit() and len(key[0]) < 3)}
        owners = []
        for words in (words_in(SAMPLE.sub("", part)) for part in PurePath(test).with_suffix("").parts):
            owners += sorted((key for key in keys if _starts_with(words, key)), key=len)[-1:]
        return owners


class Problems:
    """A folder's problems, known by the names of the programs that could be their solutions."""

    def __init__(self, solutions: Iterable[ProgramFile], helpers: Iterable[ProgramFile]) -> None:
        self._keys = {file.name.key for file in solutions} - {()}
        self._helpers = {file.name.key for file in helpers} - {()}
        self._starts = {key[:length] for key in self._keys for length in range(1, len(key) + 1)}

    def closeness(self, helper: Key, solution: Key) -> int | None:
        """Rate how a helper's name matches a solution's: 0 if it fits any, and None if it is another's."""
        if not helper or helper == solution:
            return 3 if helper else 0
        if _starts_with(solution, helper):  # C_gen, for C_fast
            return 2
        if helper not in self._starts and (owner := self._owner(helper)):  # C_gen_big
            return 1 if _starts_with(solution, owner) else None
        is_other_letter = (
            solution and _is_letter(helper[0]) and _is_letter(solution[0]) and helper[0] != solution[0]
        )
        return None if helper in self._starts or is_other_letter else 0

    def choose(
        self, solution: ProgramFile, cast: Iterable[ProgramFile] = (), is_asked: bool = False
    ) -> FoundProblem:
        """Return the problem of a solution and its `cast` of programs. `is_asked`: the user named it."""
        own = [helper for helper in self._helpers if _starts_with(solution.name.key, helper)]
        key = max(own, key=len, default=solution.name.key)
        others = {other for other in self._keys if not are_related(other, key)} - {it.name.key for it in cast}
        has_rival = any(
            own or is_asked or other in self._helpers or (_is_label(key) and _is_label(other))
            for other in others
        )
        spelt = re.search(r"[\W_]*".join(map(re.escape, key)), solution.path.stem, re.IGNORECASE)
        name = spelt[0] if spelt else "_".join(key)
        return FoundProblem(name if has_rival else "", solution.name.key, frozenset(others))

    def _owner(self, key: Key) -> Key | None:
        return next((key[:length] for length in range(len(key), 0, -1) if key[:length] in self._keys), None)


def are_related(one: Key, other: Key) -> bool:
    """Tell whether the names begin alike, as those of two attempts at a problem do."""
    return bool(one and other) and (_starts_with(one, other) or _starts_with(other, one))


def _starts_with(key: Key, start: Key) -> bool:
    return key[: len(start)] == start


def _is_letter(word: str) -> bool:
    return len(word) == 1 and word.isascii() and word.isalpha()


def _is_label(key: Key) -> bool:
    return _LABEL.fullmatch(" ".join(key)) is not None
