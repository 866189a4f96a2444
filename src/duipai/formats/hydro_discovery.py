"""Finds tests by their names, as Hydro does when its configuration lists none."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from natsort import natsorted

from duipai.folders import entries_of

_NUMBERED = re.compile(r"(?P<stem>[\w.-]*\d)\.(?:in|IN|txt|TXT|in\.txt|IN\.TXT)", re.ASCII)
_NUMBER_LAST = re.compile(r"(\D*)\.(in|IN)(\d+)", re.ASCII)
_GROUPED = re.compile(r"(?P<stem>\D*(\d+)[-_](\d+))\.(?:in|IN)", re.ASCII)
_NUMBER_FIRST = re.compile(r"(?P<stem>(\d+)[-_].*)\.(?:in|IN)", re.ASCII)
_ANSWER_SUFFIXES = ("out", "ans", "OUT", "ANS")


class Found(NamedTuple):
    """Holds the files of one test, and the numbers that their names show."""

    input: str
    answer: str
    subtask: int | None  # None for a name that shows no subtask: it goes to the first, which is summed
    number: int | None


def discover(folder: Path) -> list[Found]:
    files = [entry.name for entry in entries_of(folder) if entry.is_file()]
    for inner in ("input", "output"):
        files += [f"{inner}/{entry.name}" for entry in entries_of(folder / inner)]
    present = set(files)
    found = (
        next((way for way in _readings(name) if way.answer != name and way.answer in present), None)
        for name in files
    )
    return natsorted(filter(None, found), key=lambda test: (test.number or 0, test.input))


def _readings(name: str) -> Iterator[Found]:
    """Yield each way to take this file for an input, in the order in which Hydro tries them."""
    if match := _NUMBERED.fullmatch(name):
        yield from _numbered_readings(name, match["stem"])
    if match := _NUMBER_LAST.fullmatch(name):
        for word in ("ou", "out") if match[2] == "in" else ("OU", "OUT"):
            answer = f"{match[1]}.{word}{match[3]}"
            yield from (Found(name, spelling, None, None) for spelling in (answer, _as_output(answer)))
    if match := _GROUPED.fullmatch(name):
        for suffix in _ANSWER_SUFFIXES:
            yield Found(name, f"{match['stem']}.{suffix}", int(match[2]), int(match[3]))
    if match := _NUMBER_FIRST.fullmatch(name):
        for suffix in _ANSWER_SUFFIXES:
            yield Found(name, f"{match['stem']}.{suffix}", None, int(match[2]))


def _numbered_readings(name: str, stem: str) -> Iterator[Found]:
    before = stem.rstrip("0123456789")
    group = re.search(r"(\d+)[-_]$", before)
    subtask, number = int(group[1]) if group else None, int(stem[len(before) :])
    for word in ("out", "ans"):
        for suffix in (word, word.upper(), f"{word}.txt", f"{word.upper()}.TXT"):
            yield Found(name, f"{stem}.{suffix}", subtask, number)
            yield Found(name, _as_output(f"{stem}.{suffix}"), subtask, number)
    if "input" in stem:
        yield Found(name, f"{stem}.txt".replace("input", "output"), subtask, number)


def _as_output(name: str) -> str:
    return name.replace("input", "output").replace("INPUT", "OUTPUT")
