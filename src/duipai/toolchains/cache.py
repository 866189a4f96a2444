"""Manages the user's cache folder. An entry appears whole or not at all, and deleting any costs only time."""

import atexit
import json
import os
import shutil
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from threading import Event, Lock

import xxhash

from duipai.errors import ConfigError, DuipaiError
from duipai.i18n import _
from duipai.processes.supervise import raise_if_stopped
from duipai.toolchains.eviction import EntryKind, new_draft_name, trim
from duipai.toolchains.reads import Reads
from duipai.units import parse_bytes

_SCANNING_SECONDS = 5  # on Windows a folder cannot move while a virus scanner reads a file in it
_DEFAULT_LIMIT = "2g"
_SEAL, _READS = "seal.json", "reads.json"
_SEALED_BYTES = 1 << 20  # of a file's end, which is what a power cut loses
_LOCK, _TRIMMED = "duipai-in-use", "duipai-trimmed"
_TRIMMING_PERIOD_SECONDS = 600
_LONGEST_TRIMMING_SECONDS = 600

_shares: dict[Path, sqlite3.Connection | None] = {}
_sharing = Lock()


def cache_root() -> Path:
    if chosen := os.environ.get("DUIPAI_CACHE"):
        return Path(chosen).absolute()
    import platformdirs

    return platformdirs.user_cache_path("duipai", appauthor=False)


def cache_limit() -> int:
    try:
        return parse_bytes(os.environ.get("DUIPAI_CACHE_LIMIT") or _DEFAULT_LIMIT)
    except ConfigError as error:
        raise ConfigError(f"DUIPAI_CACHE_LIMIT: {error.message}", error.hint) from None


def key_of(*parts: object) -> str:
    return xxhash.xxh3_128_hexdigest(ascii(parts).encode())


def place_for(kind: EntryKind, key: str) -> Path:
    """Return the path of an entry, which need not exist. No other process removes it while this one lives."""
    _share(root := cache_root())
    with suppress(OSError):
        os.utime(root / kind / key)  # the time of last use
    return root / kind / key


def find_entry(kind: EntryKind, key: str) -> Path | None:
    """Return the entry if it is as it was published. A virus scanner or a power cut may have damaged it."""
    if not os.path.isdir(entry := place_for(kind, key)):
        return None
    with suppress(OSError, ValueError):
        if all(_seal_of(entry / name) == seal for name, seal in json.loads((entry / _SEAL).read_bytes())):
            return entry
    shutil.rmtree(entry, ignore_errors=True)
    return None


@contextmanager
def draft_entry(kind: EntryKind) -> Iterator[Path]:
    """Yield a folder to fill, which is removed unless it is published."""
    draft = place_for(kind, new_draft_name())
    try:
        draft.mkdir(0o700, parents=True)
    except OSError as error:
        message = _("The cache folder {folder} cannot be written.").format(folder=cache_root())
        raise DuipaiError(message, _("Set DUIPAI_CACHE to a folder that can."), str(error)) from None
    try:
        yield draft
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def publish(draft: Path, key: str) -> Path:
    """Turn a draft into the entry with this key."""
    seals = [(str(path.relative_to(draft)), _seal_of(path)) for path in draft.rglob("*") if path.is_file()]
    (draft / _SEAL).write_text(json.dumps(seals), encoding="utf-8")
    entry = draft.with_name(key)
    deadline = time.monotonic() + _SCANNING_SECONDS
    while not entry.is_dir():  # another process may publish the same thing first
        try:
            draft.rename(entry)
        except OSError:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.02)
    if entry.parent.name == "headers":  # they are huge, so the cache is measured when this run ends
        (cache_root() / _TRIMMED).unlink(missing_ok=True)
    return entry


def cached(kind: EntryKind, key: str, make: Callable[[Path], object], stop: Event | None) -> Path:
    """Return the entry that `make` fills, calling it only if there is none.

    If `make` returns `Reads`, the entry lasts until one of those files changes.
    """
    listing = place_for("includes", key)  # what was read last time, and so would be read again

    def find() -> Path | None:
        return find_entry(kind, key_of(key, Reads.load(listing).versions()))

    if entry := find():
        return entry
    with draft_entry(kind) as draft, _alone(key, stop):
        if entry := find():
            return entry
        started = time.time()
        reads = made if isinstance(made := make(draft), Reads) else Reads()
        versions = reads.versions()
        if reads != Reads():
            reads.save(draft / _READS)
            listing.parent.mkdir(exist_ok=True)
            reads.save(listing)
        if reads.changed_since(started):  # it may hold the old content or the new, so it serves only this run
            return publish(draft, key_of(key, started))
        return publish(draft, key_of(key, versions))


def reads_of(entry: Path) -> Reads:
    """Return the files that were read to make an entry."""
    return Reads.load(entry / _READS)


def trim_if_unused(root: Path, most_bytes: int) -> int | None:
    """Cut the cache down to this size and return the bytes freed, or None if another process is using it."""
    with _sharing:
        if share := _shares.pop(root, None):
            share.close()
        if not (lock := _locked(root, alone=True)):
            return None
        try:
            return trim(root, most_bytes)
        finally:
            lock.close()


def _share(root: Path) -> None:
    with _sharing:
        if root not in _shares:
            atexit.register(_trim_if_due, root, cache_limit())
            _shares[root] = _locked(root, alone=False)


def _locked(root: Path, *, alone: bool) -> sqlite3.Connection | None:
    """Take the cache's lock: runs share it, and trimming holds it alone. Returns None if that fails.

    It is a transaction on an empty database. filelock's shared lock is the same, and slow to import.
    """
    # Where no lock can be made, nothing can be trimmed either.
    with suppress(OSError, sqlite3.DatabaseError), ExitStack() as undoing:
        root.mkdir(parents=True, exist_ok=True)
        patience = 0 if alone else _LONGEST_TRIMMING_SECONDS
        lock = sqlite3.connect(root / _LOCK, timeout=patience, autocommit=True, check_same_thread=False)
        undoing.enter_context(closing(lock))
        lock.executescript("BEGIN EXCLUSIVE" if alone else "BEGIN; SELECT count(*) FROM sqlite_master")
        undoing.pop_all()
        return lock
    return None


def _trim_if_due(root: Path, most_bytes: int) -> None:
    """Measuring the cache takes a moment, so it is done seldom, and by the last run to end."""
    stamp = root / _TRIMMED
    with suppress(OSError):
        is_recent = stamp.exists() and abs(time.time() - stamp.stat().st_mtime) < _TRIMMING_PERIOD_SECONDS
        if root.is_dir() and not is_recent and trim_if_unused(root, most_bytes) is not None:
            stamp.touch()


@contextmanager
def _alone(key: str, stop: Event | None) -> Iterator[None]:
    """Keep other threads and processes from making the same entry at the same time."""
    from filelock import FileLock, Timeout

    lock = FileLock(cache_root() / "locks" / key)
    while not lock.is_locked:
        try:
            lock.acquire(timeout=0.05, poll_interval=0.01)
        except Timeout:
            raise_if_stopped(stop)
    try:
        yield
    finally:
        lock.release()


def _seal_of(path: Path) -> str:
    with path.open("rb") as file:
        size = file.seek(0, os.SEEK_END)
        file.seek(max(0, size - _SEALED_BYTES))
        return f"{size} {xxhash.xxh3_64_hexdigest(file.read())}"
