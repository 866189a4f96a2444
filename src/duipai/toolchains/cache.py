"""The user's cache folder. Entries appear whole or not at all, and deleting any costs only time."""

import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Event

import xxhash

from duipai.errors import DuipaiError
from duipai.i18n import _
from duipai.processes.watch import raise_if_stopped

_SCANNING_SECONDS = 5  # on Windows a folder cannot move while a virus scanner reads a file in it


def cache_root() -> Path:
    if chosen := os.environ.get("DUIPAI_CACHE"):
        return Path(chosen).absolute()
    import platformdirs

    return platformdirs.user_cache_path("duipai", appauthor=False)


def key_of(*parts: object) -> str:
    return xxhash.xxh3_128_hexdigest(ascii(parts).encode())


def find_entry(kind: str, key: str) -> Path | None:
    entry = cache_root() / kind / key
    if not entry.is_dir():
        return None
    os.utime(entry)  # the time of last use
    return entry


@contextmanager
def draft_entry(kind: str) -> Iterator[Path]:
    """A folder to fill, which is removed unless it is published."""
    parent = cache_root() / kind
    try:
        parent.mkdir(parents=True, exist_ok=True)
        draft = Path(tempfile.mkdtemp(prefix="draft-", dir=parent))
    except OSError as error:
        message = _("The cache folder {folder} cannot be written.").format(folder=cache_root())
        raise DuipaiError(message, _("Set DUIPAI_CACHE to a folder that can."), str(error)) from None
    try:
        yield draft
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def publish(draft: Path, key: str) -> Path:
    entry = draft.with_name(key)
    deadline = time.monotonic() + _SCANNING_SECONDS
    while not entry.is_dir():  # another build of the same thing may come first
        try:
            draft.rename(entry)
        except OSError:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.02)
    return entry


@contextmanager
def making_alone(key: str, stop: Event | None) -> Iterator[None]:
    """Keep other threads and processes from making this costly entry at the same time."""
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
