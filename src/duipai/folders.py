"""Finds files as people name them: in any letter case, and with either slash."""

import os
from functools import cached_property
from pathlib import Path

# What a search and `make` set aside in a problem's folder.
SETTINGS_FILE = "duipai.toml"
FAILURES_FOLDER, RESCUED_FOLDER = "failures", "replaced-tests"
_LITTER = ("__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini")


def entries_of(folder: Path) -> list[Path]:
    """Return what a folder holds, in order, without hidden files and editors' backups."""
    names = os.listdir(folder) if folder.is_dir() else []
    return [
        folder / name
        for name in sorted(names)
        if not (name.startswith((".", "#")) or name.endswith("~") or name in _LITTER)
    ]


def is_inside(path: Path, folder: Path) -> bool:
    return Path(os.path.abspath(path)).is_relative_to(os.path.abspath(folder))


class Folder:
    """Finds names as Windows would, listing each folder once however many are looked up."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._children: dict[str, Folder] = {}

    def find(self, name: str) -> Path | None:
        """Return the file or folder, whatever the letter case and the kind of slash."""
        path = self.resolve(name)
        return path if os.path.exists(path) else None

    def file(self, name: str) -> Path | None:
        path = self.resolve(name)
        return path if os.path.isfile(path) else None

    def resolve(self, name: str) -> Path:
        """Return where the name leads, spelt as on disk as far as it exists."""
        written = Path(name.replace("\\", "/"))
        folder = self
        for part in written.parts:
            folder = folder._child(part)
        return folder.path

    def _child(self, name: str) -> Folder:
        if name not in self._children:
            exact = os.path.lexists(self.path / name)
            spelling = name if exact else self._spellings.get(name.casefold(), name)
            self._children[name] = Folder(self.path / spelling)
        return self._children[name]

    @cached_property
    def _spellings(self) -> dict[str, str]:
        names = os.listdir(self.path) if os.path.isdir(self.path) else []
        return {name.casefold(): name for name in sorted(names)}
