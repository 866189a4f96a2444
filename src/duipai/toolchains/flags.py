"""Makes a user's compiler flags mean in the build folder what they mean in the user's own."""

import os
import re
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise
from pathlib import Path

from duipai.toolchains.languages import Language

INCLUDE_OPTIONS = ("-I", "-iquote", "-isystem", "-idirafter")
FOLDER_OPTIONS = (*INCLUDE_OPTIONS, "-L")
HEADER_OPTIONS = ("-include", "-imacros")
_JOINED = re.compile(f"({'|'.join((*FOLDER_OPTIONS, *HEADER_OPTIONS))})([^-].*)")


def anchored(flags: Sequence[str], folders: Sequence[Path], language: Language) -> list[str]:
    """Return the flags with each path made whole, counted from these folders, in a word of its own."""
    words = [part for flag in flags for part in _parts_of(flag)] if language.dialect else flags
    result: list[str] = []
    for option, word in pairwise(["", *words]):
        places = list(dict.fromkeys(os.path.abspath(folder / word) for folder in folders))
        if language.dialect and option in FOLDER_OPTIONS:
            first, *others = [place for place in places if os.path.isdir(place)] or [word]
            result += [first, *(part for place in others for part in (option, place))]
        elif option in HEADER_OPTIONS or re.match(r"(?!-).*[./\\]", word):
            result.append(next(filter(os.path.exists, places), word))
        else:
            result.append(word)
    return result


def option_values(options: Collection[str], flags: Sequence[str]) -> list[str]:
    """Return the word after each of these options in anchored flags."""
    return [word for option, word in pairwise(flags) if option in options]


def states(option: str, flags: Sequence[str]) -> bool:
    """Tell whether the flags give this option a value, as `-std=c++17` and `--edition 2021` do."""
    return any(flag[:1] == "-" and flag.strip("-").partition("=")[0] == option.strip("-") for flag in flags)


def _parts_of(flag: str) -> Iterator[str]:
    yield from found.groups() if (found := _JOINED.fullmatch(flag)) else [flag]
