"""Finds what each contestant handed in, and what is amiss with its name. No link is ever followed."""

import difflib
import os
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from natsort import natsorted

from duipai.formats.lemon import Task
from duipai.i18n import _, in_a_list
from duipai.text import decode, listed

MOST_SOURCE_BYTES = 1 << 20
_MOST_DEPTH = 3
_ALIKE = 0.6
_PACKED = (".zip", ".rar", ".7z", ".tar", ".gz", ".tgz", ".exe")  # handed in instead of a source


class Submission(NamedTuple):
    """Holds a contestant's source for one task, or the remarks on why there is none."""

    path: Path | None  # None if there is nothing to judge
    file: str = ""  # as shown
    remarks: tuple[str, ...] = ()


def shown_name(path: str | os.PathLike[str]) -> str:
    """Decode a file's name, which is in GBK if it comes from a zip made on a Chinese Windows."""
    return decode(os.fsencode(path))


def contestant_folders(source: Path) -> list[Path]:
    folders = (path for path in source.iterdir() if path.is_dir() or path.is_symlink())
    return natsorted(filter(_is_meant, folders), key=lambda path: shown_name(path.name))


class ContestantFiles:
    """Holds one contestant's files. The suffixes are those of the languages, the preferred one first."""

    def __init__(self, folder: Path, tasks: Sequence[Task], suffixes: Sequence[str], exact: bool) -> None:
        self._folder, self._suffixes = folder, suffixes
        self._spelling = str if exact else str.casefold  # as on NOI Linux, or as on Windows
        self._taken = {task.source_name.casefold() for task in tasks}
        self._files = [PurePosixPath(path.relative_to(folder).as_posix()) for path in _files_in(folder)]

    def submission_for(self, task: Task) -> Submission:
        if _is_link(self._folder):
            return _refused(_("The contestant's folder is a link, which is not followed."))
        places = _places_for(task)
        fitting = [
            file
            for suffix in self._suffixes
            for place in places
            for file in self._files
            if self._spelling(str(file)) == self._spelling(place + suffix)
        ]
        if not fitting:
            return self._explain_absence(task, places[-1])
        file, path = shown_name(fitting[0]), self._folder / fitting[0]
        if _is_link(path) or not path.is_file():
            return _refused(_("{file} is a link, which is not followed.").format(file=file))
        if path.stat().st_size > MOST_SOURCE_BYTES:
            return _refused(_("{file} is larger than 1 MiB, the limit for a source.").format(file=file))
        return Submission(path, file, tuple(_remarks_on(fitting, places)))

    def _explain_absence(self, task: Task, place: str) -> Submission:
        def likeness(file: PurePosixPath) -> float:
            stem, name = file.name.casefold().partition(".")[0], task.source_name.casefold()
            if stem != name and stem in self._taken:
                return 0
            in_place = file.parent.name.casefold() == name
            return max(difflib.SequenceMatcher(None, stem, name).ratio(), _ALIKE * (in_place or name in stem))

        for file in self._files:
            if str(file).casefold() == task.source_name.casefold() and _is_link(self._folder / file):
                return _refused(_("{file} is a link, which is not followed.").format(file=shown_name(file)))
        suffixes = {file: self._suffix_of(file) for file in self._files}
        nearest = max((file for file in self._files if suffixes[file]), key=likeness, default=None)
        if not nearest or likeness(nearest) < _ALIKE:
            return self._explain_strays(task, place)
        message = _("{file} is not judged: it should be {wanted}.")
        return _refused(message.format(file=shown_name(nearest), wanted=place + suffixes[nearest]))

    def _explain_strays(self, task: Task, place: str) -> Submission:
        """Name the files that are not plainly for another task, since they may be meant for this one."""
        others = self._taken - {task.source_name.casefold()}
        strays = [
            shown_name(file)
            for file in self._files
            if self._suffix_of(file) or file.suffix.lower() in _PACKED
            if not others.intersection(part.casefold().partition(".")[0] for part in file.parts)
        ]
        if not strays:
            return Submission(None)
        message = _("There is no {wanted}. Files of other names are not judged: {names}.")
        return _refused(message.format(wanted=place + self._suffixes[0], names=listed(strays)))

    def _suffix_of(self, file: PurePosixPath) -> str:
        """Return the ending that a likely source should have. Windows hides the `.txt` of `a.cpp.txt`."""
        endings = [suffix.lower() for suffix in file.suffixes]
        guess = self._suffixes[0] if endings == [".txt"] else ""
        return next((ending for ending in endings if ending in self._suffixes), guess)


def _places_for(task: Task) -> list[str]:
    """Return where a task's source may be, without the ending."""
    name = task.source_name
    return {True: [f"{name}/{name}"], False: [name], None: [f"{name}/{name}", name]}[task.in_subfolder]


def _remarks_on(fitting: Sequence[PurePosixPath], places: Sequence[str]) -> Iterator[str]:
    file, *others = fitting
    wanted = next(place for place in places if place.casefold() == str(file.with_suffix("")).casefold())
    if str(file) != (wanted := wanted + file.suffix.lower()):
        message = _("{file} should be {wanted}: on NOI Linux, letter case matters.")
        yield message.format(file=shown_name(file), wanted=wanted)
    if others:
        message = _("{file} is judged, and not {others}.")
        yield message.format(file=shown_name(file), others=in_a_list(map(shown_name, others)))


def _refused(remark: str) -> Submission:
    return Submission(None, remarks=(remark,))


def _files_in(folder: Path, depth: int = _MOST_DEPTH) -> Iterator[Path]:
    for path in [] if _is_link(folder) else filter(_is_meant, sorted(folder.iterdir())):
        if _is_link(path) or not path.is_dir():
            yield path
        elif depth > 1:
            yield from _files_in(path, depth - 1)


def _is_meant(path: Path) -> bool:
    return not (path.name.startswith(".") or path.name == "__MACOSX")


def _is_link(path: Path) -> bool:
    """Tell whether it is a symbolic link, or a junction on Windows."""
    return path.is_symlink() or (path.is_dir() and path.resolve().parent != path.parent.resolve())
