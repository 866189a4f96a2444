"""Which entries of the cache are in use. Each process lists its own in a file, and needs no lock for it."""

import atexit
import os
import platform
import re
import time
from contextlib import suppress
from functools import cache
from pathlib import Path
from threading import Lock

import xxhash

_FOLDER = "pins"
_LIST_NAME = re.compile(r"([0-9a-f]{16})-([0-9]{1,9})\.pins")
_FOREIGN_LIFE_SECONDS = 7 * 24 * 3600  # a home folder may be shared, and we cannot see other machines
_appending = Lock()


def pin(entry: Path) -> None:
    """Keep this entry, which need not exist yet, for as long as this process lives."""
    with suppress(OSError):  # whoever then writes to the cache reports what is wrong with it
        _pin_once(entry, os.getpid())


def is_pinned(entry: Path) -> bool:
    """By a running process. The lists of dead ones are removed on the way."""
    for listing in (entry.parent.parent / _FOLDER).glob("*.pins"):
        if name := _LIST_NAME.fullmatch(listing.name):
            with suppress(FileNotFoundError):
                if not _is_running(name[1], int(name[2]), listing):
                    listing.unlink()
                elif _line_for(entry) in listing.read_bytes():
                    return True
    return False


@cache
def _pin_once(entry: Path, process: int) -> None:
    listing = _listing(entry.parent.parent, process)
    listing.parent.mkdir(parents=True, exist_ok=True)
    with _appending, listing.open("ab") as file:
        file.write(_line_for(entry))


def _line_for(entry: Path) -> bytes:
    return f"{entry.parent.name}/{entry.name}\n".encode()


@cache
def _listing(root: Path, process: int) -> Path:
    listing = root / _FOLDER / f"{_this_machine()}-{process}.pins"

    @atexit.register
    def release() -> None:
        with suppress(OSError):
            listing.unlink()

    return listing


def _this_machine() -> str:
    return xxhash.xxh3_64_hexdigest(ascii(platform.node()).encode())


def _is_running(machine: str, process: int, listing: Path) -> bool:
    if machine != _this_machine():
        return time.time() - listing.stat().st_mtime < _FOREIGN_LIFE_SECONDS
    import psutil

    return psutil.pid_exists(process)
