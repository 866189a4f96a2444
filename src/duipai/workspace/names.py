"""What a file's name says: the kind of program, and the problem that it is for."""

import re
import tomllib
from collections.abc import Container, Iterator
from dataclasses import dataclass
from enum import StrEnum, auto
from functools import cache
from pathlib import Path
from typing import Any

type Key = tuple[str, ...]


class NameKind(StrEnum):
    """A table of `names.toml`. In a name with words of two kinds the solution gives way, as in `my_gen`."""

    GENERATOR = auto()
    REFERENCE = auto()
    STANDARD = auto()  # the solution beside a brute force, and otherwise the reference
    TRUSTED = auto()
    SOLUTION = auto()
    SUSPECT = auto()
    CHECKER = auto()
    VALIDATOR = auto()
    INTERACTOR = auto()
    GRADER = auto()
    BYSTANDER = auto()


@dataclass(frozen=True)
class FileName:
    key: Key  # the words that name the problem: ("c",) for both `C` and `C_brute`
    kind: NameKind | None = None
    is_exact: bool = False  # the whole name is one word of its kind
    is_affix: bool = False  # only an ordinary word gives the kind


def words_in(text: str) -> Key:
    return tuple(
        word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|[^\W\d_A-Za-z]+", text)
    )


def read_name(stem: str, others: Container[Key] = ()) -> FileName:
    """Return the meaning of a file's stem, in a folder whose programs' stems have the words `others`."""
    whole, words = stem.strip().lower(), words_in(stem)
    if whole in _data()["bystanders"].split():
        return FileName((), NameKind.BYSTANDER, is_exact=True)
    strong, every = _kinds("words"), _kinds("words") | _kinds("affixes")
    if whole in every:
        return FileName((), every[whole], is_exact=True, is_affix=whole not in strong)

    def is_owned(name: FileName) -> bool:
        return name.key in others or all(map(str.isdigit, name.key))

    with_affixes = (_by_words(split, every) for split in _splits(words))
    name = next((name for name in with_affixes if name and is_owned(name)), None)
    with_parts = (_by_words(split, _kinds("parts"), are_sure=True) for split in _splits(words))
    return name or _by_words(words, strong) or next(filter(None, with_parts), FileName(words))


def trust_in(label: str) -> int:
    """Above zero if this sounds like the name of a true answer, and below if like the user's own output."""
    words = words_in(label)
    return sum(
        int(weight)
        for weight, known in _data()["trust"].items()
        if any(word.startswith(sign) or word.endswith(sign) for word in words for sign in known.split())
    )


def usual_name(kind: NameKind) -> str:
    return next(word for word, its_kind in _kinds("words").items() if its_kind is kind)


def _by_words(words: Key, kinds: dict[str, NameKind], *, are_sure: bool = False) -> FileName | None:
    found = {kinds[word] for word in words if word in kinds}
    if len(found := found - {NameKind.SOLUTION} or found) != 1:
        return None
    [kind], fillers = found, _data()["fillers"].split()
    key = tuple(word for word in words if word not in kinds and word not in fillers)
    is_sure = are_sure or any(_kinds("words").get(word) is kind for word in words)
    return FileName(key, kind, is_affix=not is_sure)


def _splits(words: Key) -> Iterator[Key]:
    """Yield the words as they are, and then with a known word cut from either end, as in `cbrute`."""
    yield words
    known = _kinds("words") | _kinds("affixes") | _kinds("parts")
    for place in {0, len(words) - 1} if words else ():
        word = words[place]
        for cut in range(1, len(word)):
            if word[:cut] in known or word[cut:] in known:
                yield (*words[:place], word[:cut], word[cut:], *words[place + 1 :])


@cache
def _kinds(column: str) -> dict[str, NameKind]:
    tables = _data()["kinds"].items()
    return {word: NameKind(kind) for kind, table in tables for word in table.get(column, "").split()}


@cache
def _data() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("names.toml").read_text(encoding="utf-8"))
