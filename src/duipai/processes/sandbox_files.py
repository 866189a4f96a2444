"""Manages a sandbox's own files. They live in memory, so that all that comes in or goes out is a copy."""

import os
import re
import shutil
import stat
from collections.abc import Iterator, Sequence
from pathlib import Path

from duipai.model import MIB

WORK = "/work"
_MOST_FILES = 2000
_MOST_DEPTH = 12
_SPARE_BYTES = 16 * MIB  # beside an output of the largest size


class SandboxFiles:
    """Copies a program's files into its sandbox, and copies back what it wrote there."""

    def __init__(self, folder: Path, copied: Sequence[Path], most_bytes: int) -> None:
        self._folder, self._most_bytes = folder, most_bytes + _SPARE_BYTES
        self._places = {str(path): f"/given/{k}/{path.name}" for k, path in enumerate(copied)}
        self._places[str(folder)] = WORK
        self._root: int | None = None

    def translated(self, text: str) -> str:
        """Return the text with each of our paths as the program knows it."""
        paths = "|".join(map(re.escape, sorted(self._places, key=len, reverse=True)))
        return re.sub(paths, lambda found: self._places[found[0]], text)

    def bring_in(self, init_pid: int) -> None:
        # Held open, the file system outlasts the sandbox.
        self._root = os.open(f"/proc/{init_pid}/root", os.O_RDONLY)
        for path, place in self._places.items():
            _copy_in(Path(path), self._inside(place))
        _make_folder(self._inside("/tmp"))
        self._free = os.fstatvfs(self._root)

    def are_too_many(self) -> bool:
        assert self._root is not None
        free = os.fstatvfs(self._root)
        written_bytes = (self._free.f_bfree - free.f_bfree) * free.f_frsize
        return written_bytes > self._most_bytes or self._free.f_ffree - free.f_ffree > _MOST_FILES

    def take_out(self) -> bool:
        """Copy what was written in the working folder, unless it is too much. No process may be left."""
        work = self._inside(WORK)
        if self.are_too_many():
            return False
        files = {} if work.is_symlink() else dict(_plain_files(work, _MOST_DEPTH))
        changed = {
            path: self._folder / path.relative_to(work)
            for path, facts in files.items()
            if not _is_same(facts, self._folder / path.relative_to(work))
        }
        # Holes and hard links take no room inside, but their copies would.
        if sum(files[path].st_size for path in changed) > self._most_bytes:
            return False
        for path, target in changed.items():
            try:
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, target)
            except PermissionError, FileExistsError, IsADirectoryError, NotADirectoryError:
                continue  # the program locked its own file, or put a folder in the place of one of ours
            target.chmod(0o755 if files[path].st_mode & stat.S_IXUSR else 0o644)
        return True

    def close(self) -> None:
        if self._root is not None:
            os.close(self._root)

    def _inside(self, place: str) -> Path:
        return Path(f"/proc/self/fd/{self._root}{place}")


def _make_folder(path: Path) -> None:
    """Make a folder that is open to all, since the program may run as another user."""
    if not path.parent.exists():
        _make_folder(path.parent)
    path.mkdir(exist_ok=True)
    path.chmod(0o777)


def _copy_in(source: Path, target: Path) -> None:
    _make_folder(target if source.is_dir() else target.parent)
    if source.is_dir():
        for path in source.iterdir():
            _copy_in(path, target / path.name)
        return
    facts = source.stat()
    shutil.copyfile(source, target)
    target.chmod(0o777 if facts.st_mode & stat.S_IXUSR else 0o666)
    os.utime(target, ns=(facts.st_atime_ns, facts.st_mtime_ns))


def _plain_files(folder: Path, depth: int) -> Iterator[tuple[Path, os.stat_result]]:
    """Yield the plain files: never a link, which would lead to a file of ours, a pipe or a device."""
    try:
        entries = {path: path.lstat() for path in folder.iterdir()}
    except OSError:  # the program removed or locked it
        return
    for path, facts in entries.items():
        if stat.S_ISREG(facts.st_mode):
            yield path, facts
        elif stat.S_ISDIR(facts.st_mode) and depth:
            yield from _plain_files(path, depth - 1)


def _is_same(facts: os.stat_result, path: Path) -> bool:
    ours = path.stat() if os.path.isfile(path) else None
    return ours is not None and (ours.st_mtime_ns, ours.st_size) == (facts.st_mtime_ns, facts.st_size)
