"""Which of a folder's programs and tests belong to one problem."""

import re
from collections.abc import Iterable
from pathlib import PurePath

from duipai.formats.pairs import SAMPLE
from duipai.workspace.files import ProgramFile
from duipai.workspace.names import Key, words_in

# As contests label their problems: A, c2, T1, P1001, 1850C.
_LABEL = re.compile(r"[a-z]( .*)?|\d+( .*)?|(?:cf|abc|arc|agc|task|problem|prob) .+")


class Problems:
    """A folder's problems, known by the names of the programs that could be their solutions."""

    def __init__(self, solutions: Iterable[ProgramFile], helpers: Iterable[ProgramFile]) -> None:
        self._keys = {file.name.key for file in solutions} - {()}
        self._helpers = {file.name.key for file in helpers} - {()}
        self._starts = {key[:length] for key in self._keys for length in range(1, len(key) + 1)}

    def closeness(self, helper: Key, solution: Key) -> int | None:
        """How well a helper's name matches a solution's: 0 if it fits any, and None if it is another's."""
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

    def key_of(self, solution: Key, is_chosen: bool = False) -> Key:
        """The words that set a solution's problem apart. There are none if the folder seems to hold no other.

        `is_chosen` says that the user has asked for this problem, as one of several.
        """
        own = [helper for helper in self._helpers if _starts_with(solution, helper)]
        key = max(own, key=len, default=solution)
        others = [other for other in self._keys if not _starts_with(other, key)]
        if own or is_chosen:
            return key if others else ()
        has_rival = any(
            other in self._helpers or (_is_label(key) and _is_label(other)) for other in others
        )  # fmt: skip
        return key if has_rival else ()

    def owners_of(self, test: str) -> set[Key]:
        """The problems that a test is named after, as in `A_1`, `sample_A2` or `A/1`."""
        owners = set()
        for part in PurePath(test).parts:
            words = words_in(SAMPLE.sub("", part))
            starts = (words[:length] for length in range(len(words), 0, -1))
            key = next((start for start in starts if start in self._keys | self._helpers), None)
            if key and not (key == words and key[0].isdigit()):  # 1.in is any problem's first test
                owners.add(key)
        return owners

    def _owner(self, key: Key) -> Key | None:
        return next((key[:length] for length in range(len(key), 0, -1) if key[:length] in self._keys), None)


def are_related(one: Key, other: Key) -> bool:
    """Whether the names begin alike, as those of two attempts at a problem do."""
    return bool(one and other) and (_starts_with(one, other) or _starts_with(other, one))


def _starts_with(key: Key, start: Key) -> bool:
    return key[: len(start)] == start


def _is_letter(word: str) -> bool:
    return len(word) == 1 and word.isascii() and word.isalpha()


def _is_label(key: Key) -> bool:
    return _LABEL.fullmatch(" ".join(key)) is not None
