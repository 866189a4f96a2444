"""Tracks the files that a build or a run has read, and whether they have changed since."""

import json
import os
import re
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from duipai.data import digest_of


class Reads(NamedTuple):
    """Lists the files that a compiler read, and those that it would have read if they existed."""

    own: tuple[str, ...] = ()  # the user's, compared by content
    system: tuple[str, ...] = ()  # the compiler's, which are many, compared by size and time

    @classmethod
    def load(cls, listing: Path) -> Reads:
        """Read a saved listing. A damaged one lists nothing, and so leads to no entry."""
        with suppress(OSError, ValueError, TypeError):
            return cls(*map(tuple, json.loads(listing.read_bytes())))
        return cls()

    def save(self, listing: Path) -> None:
        listing.write_text(json.dumps(self), encoding="utf-8")

    def joined(self, *others: Reads) -> Reads:
        own = {name for reads in (self, *others) for name in reads.own}
        system = {name for reads in (self, *others) for name in reads.system}
        return Reads(tuple(sorted(own)), tuple(sorted(system)))

    @property
    def own_files(self) -> list[Path]:
        return [Path(name) for name in self.own if os.path.isfile(name)]

    def versions(self) -> list[object]:
        """Return a value that differs whenever one of the files does."""
        return [*((str(path), digest_of(path)) for path in self.own_files), *map(stamp_of, self.system)]

    def changed_since(self, moment: float) -> bool:
        return any(moment <= path.stat().st_mtime <= time.time() for path in self.own_files)


def own_reads(paths: Iterable[str | Path]) -> Reads:
    return Reads(tuple(map(str, paths)))


def stamp_of(path: str | Path) -> str:
    """Return a file's size and time, as inside/python_modules.py writes them, or nothing if it is missing."""
    try:
        facts = os.stat(path)
    except OSError, ValueError:
        return ""
    return f"{facts.st_size}:{facts.st_mtime_ns}"


def listed_by_compiler(draft: Path) -> list[str]:
    """Return the files outside the build folder that its Make rules (`*.d`) depend on."""
    saved = b"\n".join(listing.read_bytes() for listing in sorted(draft.glob("*.d")))
    # MinGW writes names in the system's code page or, if it is new, in UTF-8.
    encodings = ("utf-8", "mbcs") if sys.platform == "win32" else ("utf-8",)
    rules = " ".join(saved.decode(encoding, "surrogateescape") for encoding in encodings)
    words = dict.fromkeys(re.findall(r"(?:\\[ #]|\S)+", re.sub(r"\\\r?\n", " ", rules)))
    names = (re.sub(r"\\([ #])", r"\1", word).replace("$$", "$") for word in words)
    return [name for name in names if os.path.isabs(name) and os.path.isfile(name)]


class RunLog(NamedTuple):
    """Lists the files that a Python program's runs have loaded. The runs themselves add to the log."""

    version: str  # it stays the same until one of the files changes
    files: tuple[Path, ...] = ()

    @classmethod
    def open(cls, path: Path) -> RunLog:
        """Read the log, or start a new version of it if it is missing, damaged or out of date."""
        with suppress(OSError, ValueError):
            version, *lines, rest = os.fsdecode(path.read_bytes()).split("\n")
            stamps = [line.split(" ", 1) for line in lines]
            if not rest and all(stamp_of(name) == stamp for stamp, name in stamps):
                return cls(version, tuple(Path(name) for _stamp, name in stamps))
        version = os.urandom(16).hex()
        with suppress(OSError):
            path.write_bytes(f"{version}\n".encode())
        return cls(version)
