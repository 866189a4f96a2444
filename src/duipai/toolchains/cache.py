"""The user's cache folder. Entries appear whole or not at all, and deleting any costs only time."""

import json
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Event

import xxhash

from duipai.errors import ConfigError, DuipaiError
from duipai.i18n import _
from duipai.processes.supervise import raise_if_stopped
from duipai.toolchains.eviction import new_draft_name, trim
from duipai.toolchains.pins import pin
from duipai.units import parse_bytes

_SCANNING_SECONDS = 5  # on Windows a folder cannot move while a virus scanner reads a file in it
_DEFAULT_LIMIT = "2g"
_SEAL = "sizes.json"
_TRIMMING_PERIOD_SECONDS = 600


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


def find_entry(kind: str, key: str) -> Path | None:
    entry = cache_root() / kind / key
    pin(entry)
    try:
        os.utime(entry)  # the time of last use
    except FileNotFoundError, NotADirectoryError:
        return None
    return entry


def find_sealed(kind: str, key: str) -> Path | None:
    """The entry, if it is as it was sealed. A virus scanner, a cleaner or a power cut may have been at it."""
    if not (entry := find_entry(kind, key)):
        return None
    with suppress(OSError, ValueError):
        sizes = json.loads((entry / _SEAL).read_bytes())
        if all((entry / name).stat().st_size == size for name, size in sizes.items()):
            return entry
    shutil.rmtree(entry, ignore_errors=True)
    return None


def sealed(draft: Path) -> Path:
    sizes = {str(path.relative_to(draft)): path.stat().st_size for path in draft.rglob("*") if path.is_file()}
    (draft / _SEAL).write_text(json.dumps(sizes), encoding="utf-8")
    return draft


@contextmanager
def draft_entry(kind: str) -> Iterator[Path]:
    """A folder to fill, which is removed unless it is published."""
    draft = cache_root() / kind / new_draft_name()
    pin(draft)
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
    entry = draft.with_name(key)
    pin(entry)
    deadline = time.monotonic() + _SCANNING_SECONDS
    while not entry.is_dir():  # another build of the same thing may come first
        try:
            draft.rename(entry)
        except OSError:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.02)
    _trim_if_due(entry)
    return entry


def _trim_if_due(newest: Path) -> None:
    """Measuring the cache takes a moment, so it is done seldom, and after a header, which is huge."""
    limit, stamp = cache_limit(), cache_root() / "duipai-trimmed"
    with suppress(OSError):
        is_recent = stamp.exists() and abs(time.time() - stamp.stat().st_mtime) < _TRIMMING_PERIOD_SECONDS
        if newest.parent.name == "headers" or not is_recent:
            stamp.touch()
            trim(cache_root(), limit)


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
