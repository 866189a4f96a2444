"""Keeps the cache within its limit. Only what we made is ever removed, whatever else shares the folder."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple, get_args

# The cache's folders. Whatever writes an entry has to name one, so that none escapes trimming.
EntryKind = Literal[
    "builds", "headers", "hosts", "probes", "testlib", "includes", "cargo", "locks", "lowered", "grammars",
    "answers", "marks", "transcripts", "packages", "tests", "surveys",
]  # fmt: skip
_KEY = re.compile(r"([0-9a-f]{32}){1,2}|[0-9a-f]{16}\.log")
_DRAFT = re.compile(r"draft-[0-9a-f]{12}")
_LEAST_FILE_BYTES = 4096  # what even a tiny file takes on disk


class CacheEntry(NamedTuple):
    """Holds one file or folder of ours in the cache."""

    path: Path
    last_used: float
    size: int


def new_draft_name() -> str:
    return f"draft-{os.urandom(6).hex()}"


def entries_in(root: Path) -> Iterator[CacheEntry]:
    for path in (path for kind in get_args(EntryKind) for path in (root / kind).glob("*")):
        with suppress(OSError):  # another duipai may be removing it
            if _is_ours(path):
                yield CacheEntry(path, path.stat().st_mtime, _size_of(path))


def trim(root: Path, most_bytes: int) -> int:
    """Remove leftovers, then the least recently used until the rest fits, and return the bytes freed.

    No other process may be using the cache.
    """
    entries = sorted(entries_in(root), key=lambda entry: (not _is_leftover(entry.path), entry.last_used))
    total, freed = sum(entry.size for entry in entries), 0
    for entry in entries:
        if (_is_leftover(entry.path) or total - freed > most_bytes) and _remove(entry.path):
            freed += entry.size
    return freed


def _is_leftover(path: Path) -> bool:
    return _is_draft(path) or path.parent.name == "locks"


def _is_draft(path: Path) -> bool:
    return bool(_DRAFT.fullmatch(path.name))


def _is_ours(path: Path) -> bool:
    # Other tools also keep a folder of builds that are named by their hashes.
    is_whole = path.parent.name != "builds" or (path / "facts.json").exists()
    return not path.is_symlink() and (_is_draft(path) or (is_whole and bool(_KEY.fullmatch(path.name))))


def _size_of(path: Path) -> int:
    files = [os.path.join(folder, name) for folder, _folders, names in os.walk(path) for name in names]
    return sum(max(os.lstat(file).st_size, _LEAST_FILE_BYTES) for file in files or [str(path)])


def _remove(path: Path) -> bool:
    try:
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    except OSError:
        return False
    return True
