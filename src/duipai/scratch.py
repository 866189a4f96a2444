"""Makes temporary folders that do not outlast us, even if we are killed."""

import atexit
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from threading import Lock
from typing import BinaryIO

from duipai.narrow import narrow_path

_SCRATCH, _DRAFT = "duipai-", ".duipai-"
_CLAIM = ".duipai-claim"  # its owner locks it, and only then writes to it

_roots: dict[str, Path] = {}  # this process's folder in each temporary folder that it has used
_making_root = Lock()
_at_exit = ExitStack()
atexit.register(_at_exit.close)


def scratch_prefix() -> str:
    """Return how the path of every temporary file and folder of ours begins."""
    return os.path.join(narrow_path(tempfile.gettempdir()), _SCRATCH)


def scratch_folder() -> tempfile.TemporaryDirectory[str]:
    """Return a temporary folder.

    Programs may open its files by their whole paths, without being redirected.
    """
    return tempfile.TemporaryDirectory(prefix="", dir=scratch_root(), ignore_cleanup_errors=True)


@contextmanager
def draft_folder(parent: Path) -> Iterator[Path]:
    """Make an empty hidden folder beside the user's files, for work that is then renamed into place."""
    with _claimed_folder(parent, _DRAFT) as claimed:
        (draft := claimed / "draft").mkdir()
        yield draft


def scratch_root() -> Path:
    """Return this process's own temporary folder, which is made on first use."""
    parent = tempfile.gettempdir()
    with _making_root:
        if not (parent in _roots and _roots[parent].is_dir()):  # a cleaner may take it during a long watch
            _roots[parent] = _at_exit.enter_context(_claimed_folder(Path(narrow_path(parent)), _SCRATCH))
        return _roots[parent]


@contextmanager
def _claimed_folder(parent: Path, prefix: str) -> Iterator[Path]:
    """Make a folder that is removed on leaving or, if we are killed, by the next process to make one here.

    A lock in it shows that its owner lives: the system lets go of it however the owner ends.
    """
    _remove_abandoned(parent, prefix)
    folder = Path(tempfile.mkdtemp(prefix=prefix, dir=parent))
    try:
        with (folder / _CLAIM).open("xb", buffering=0) as claim:
            with suppress(OSError):  # on a file system without locks, nobody else may remove the folder
                _lock(claim)
                claim.write(b"\n")
            yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        _remove_abandoned(parent, prefix)  # such as those of our own workers


def _remove_abandoned(parent: Path, prefix: str) -> None:
    for folder in parent.glob(f"{prefix}*"):
        with suppress(OSError):
            is_ours = os.name == "nt" or folder.lstat().st_uid == os.getuid()
            if is_ours and not folder.is_symlink() and (folder / _CLAIM).stat().st_size:
                with (folder / _CLAIM).open("r+b") as claim:
                    _lock(claim)
                shutil.rmtree(folder, ignore_errors=True)


def _lock(file: BinaryIO) -> None:
    """Lock a file until it is closed, or raise OSError. Importing filelock would slow every start."""
    if sys.platform == "win32":
        import msvcrt

        msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
    else:
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
