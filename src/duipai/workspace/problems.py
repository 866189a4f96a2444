"""Which of a folder's programs and tests belong to one problem."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import PurePath

from duipai.formats.pairs import SAMPLE
from duipai.workspace.files import ProgramFile
from duipai.workspace.names import Key, words_in

# As contests label their problems: A, c2, T1, P1001, 1850C.
_LABEL = re.compile(r"[a-z]( .*)?|\d+( .*)?|(?:cf|abc|arc|agc|task|problem|prob) .+")
_BEFORE_LABEL = ("t", "p", "q", "task", "prob", "problem")  # which a helper may leave out: `gen3` for `T3`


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
        keys = {*self.others, *_starts_of(self.key)}
        # A small number is rather that of a test or a subtask.
        keys = {key for key in keys if not (key[0].isdigit() and len(key[0]) < 3)}
        owners = []
        for words in (words_in(SAMPLE.sub("", part)) for part in PurePath(test).with_suffix("").parts):
            owners += sorted((key for key in keys if _starts_with(words, key)), key=len)[-1:]
        return owners


class Problems:
    """A folder's problems, known by the names of the programs that could be their solutions."""

    def __init__(self, solutions: Iterable[ProgramFile], helpers: Iterable[ProgramFile]) -> None:
        solutions, helpers = set(solutions), set(helpers)
        self._keys = {file.name.key for file in solutions} - {()}
        self._helpers = {file.name.key for file in helpers} - {()}
        self._starts = {start for key in self._keys for start in _starts_of(key)}
        kinds = defaultdict(set)
        for file in solutions | helpers:
            for start in _starts_of(file.name.key):
                kinds[start].add(file.name.kind)
        # A label joins programs of different kinds, as in `gen2` and `std2`. `gen_big` has none.
        self._labels = {key for key in self._helpers if len(kinds[key]) > 1}

    def closeness(self, helper: Key, solution: Key) -> int | None:
        """Rate how a helper's name matches a solution's: 0 if it fits any, and None if it is another's."""
        helper = self._in_full(helper)
        if not helper or helper == solution:
            return 3 if helper else 0
        if _starts_with(solution, helper):  # C_gen, for C_fast
            return 2
        if helper not in self._starts and (owner := self._owner(helper)):  # C_gen_big
            return 1 if _starts_with(solution, owner) else None
        is_other_letter = solution and _is_letter(helper[0]) and _are_siblings(helper[:1], solution[:1])
        return None if helper in self._starts or is_other_letter else 0

    def is_foreign(self, program: Key, member: Key) -> bool:
        """Tell whether a member of a lineup carries its problem's label, and this program another."""
        own = self._label_of(member)
        if not own or are_related(program, own):
            return False
        ends = (program[: len(own)], program[-len(own) :])
        return bool(self._label_of(program)) or any(_are_siblings(end, own) for end in ends)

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

    def _label_of(self, key: Key) -> Key:
        return max((start for start in _starts_of(key) if start in self._labels), key=len, default=())

    def _in_full(self, key: Key) -> Key:
        longer = ((word, *key) for word in _BEFORE_LABEL if key and (word, key[0]) in self._starts)
        return key if key[:1] in self._starts else next(longer, key)

    def _owner(self, key: Key) -> Key | None:
        return max((start for start in _starts_of(key) if start in self._keys), key=len, default=None)


def are_related(one: Key, other: Key) -> bool:
    """Tell whether the names begin alike, as those of two attempts at a problem do."""
    return bool(one and other) and (_starts_with(one, other) or _starts_with(other, one))


def _starts_with(key: Key, start: Key) -> bool:
    return key[: len(start)] == start


def _starts_of(key: Key) -> list[Key]:
    return [key[:length] for length in range(1, len(key) + 1)]


def _are_siblings(one: Key, other: Key) -> bool:
    """Tell whether they differ only as the labels of a contest do: A and C, or T1 and T2."""

    def form(key: Key) -> list[str]:
        return ["a" if _is_letter(word) else re.sub(r"\d", "0", word) for word in key]

    return one != other and form(one) == form(other)


def _is_letter(word: str) -> bool:
    return len(word) == 1 and word.isascii() and word.isalpha()


def _is_label(key: Key) -> bool:
    return _LABEL.fullmatch(" ".join(key)) is not None
