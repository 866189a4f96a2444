"""Saves reports that are brought up to date in place, but never written over anything of the user's."""

from contextlib import suppress
from itertools import count
from pathlib import Path

from duipai.data import Data, digest_of
from duipai.toolchains.cache import cache_root, key_of


def save_report(wanted: Path, content: bytes) -> Path:
    """Save under this name or, if the file there is not one that we wrote, with a number added."""
    receipt = _receipt_for(content)
    receipt.parent.mkdir(parents=True, exist_ok=True)
    receipt.touch()
    for number in count(1):
        path = wanted.with_stem(f"{wanted.stem}-{number}") if number > 1 else wanted
        with suppress(PermissionError):  # on Windows, Excel locks a file that it shows
            if path.is_file() and not path.is_symlink() and _receipt_for(path).exists():
                path.unlink()
        with suppress(FileExistsError):
            if not path.is_dir():
                with path.open("xb") as file:
                    file.write(content)
                break
    return path


def _receipt_for(content: Data) -> Path:
    """Neither trimming nor clearing the cache removes these empty files."""
    return cache_root() / "reports" / key_of(digest_of(content))
