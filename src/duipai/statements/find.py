"""Find the statement in a folder. Every search asks, so this imports nothing heavy."""

from collections.abc import Iterable
from pathlib import Path

STEMS = ("statement", "题面", "problem", "task")
SUFFIXES = (".md", ".tex", ".html", ".htm", ".txt", ".pdf")  # those that keep formulas best come first


def find_statement(folder: Path, stems: Iterable[str] = STEMS) -> Path | None:
    """Return the folder's statement, in any letter case. An empty file is still waiting for one."""
    files = {path.name.casefold(): path for path in folder.iterdir()} if folder.is_dir() else {}
    named = (files.get(stem + suffix) for stem in stems for suffix in SUFFIXES)
    return next((path for path in named if path and path.is_file() and path.stat().st_size), None)


def is_statement(path: Path) -> bool:
    """Tell whether a file that the user names is a statement. A text file may as well be an input."""
    suffix = path.suffix.casefold()
    return path.is_file() and suffix in SUFFIXES and (suffix != ".txt" or path.stem.casefold() in STEMS)
