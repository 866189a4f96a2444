"""Handles an input or output, which is bytes while it is small, and a file once it is too large to hold."""

import atexit
import io
import os
import shutil
import sys
import tempfile
import weakref
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from threading import Lock
from typing import BinaryIO

import xxhash

from duipai.narrow import narrow_path
from duipai.text import without_bom

Data = bytes | Path

_SNIFFED_BYTES = 1 << 20
MOST_BYTES_HELD = 8 << 20
_SCRATCH, _DRAFT = "duipai-", ".duipai-"
_CLAIM = ".duipai-claim"  # its owner locks it, and only then writes to it

_roots: dict[str, Path] = {}  # this process's folder in each temporary folder that it has used
_making_root = Lock()
_at_exit = ExitStack()
atexit.register(_at_exit.close)


def open_data(data: Data) -> BinaryIO:
    return io.BytesIO(data) if isinstance(data, bytes) else data.open("rb")


def size_of(data: Data) -> int:
    return len(data) if isinstance(data, bytes) else data.stat().st_size


def head_of(data: Data, size: int) -> bytes:
    with open_data(data) as stream:
        return stream.read(size)


def bytes_of(data: Data) -> bytes:
    return data if isinstance(data, bytes) else data.read_bytes()


def write_data(data: Data, path: Path) -> None:
    if isinstance(data, bytes):
        path.write_bytes(data)
    else:
        shutil.copyfile(data, path)


def digest_of(data: Data) -> int:
    """Return a 64-bit hash that is the same in every process."""
    if isinstance(data, bytes):
        return xxhash.xxh3_64_intdigest(data)
    digest = xxhash.xxh3_64()
    with data.open("rb") as stream:
        while block := stream.read(1 << 20):
            digest.update(block)
    return digest.intdigest()


def is_blank(data: Data) -> bool:
    return not (data if isinstance(data, bytes) else head_of(data, 1 << 16)).strip()


def undo_text_mode(output: Data) -> Data:
    """Windows turns each LF that a program prints into CRLF. Give what a judge on Linux would see."""
    if isinstance(output, bytes):
        return output.replace(b"\r\n", b"\n")
    with output.open("rb") as source, output.open("r+b") as target:  # writing never overtakes reading
        held = b""
        while block := source.read(1 << 20):
            block = held + block
            held = b"\r" if block.endswith(b"\r") else b""
            target.write(block.removesuffix(held).replace(b"\r\n", b"\n"))
        target.write(held)
        target.truncate()
    return output


def read_data(path: Path) -> Data:
    return path.read_bytes() if size_of(path) <= MOST_BYTES_HELD else path


def as_typed(path: Path) -> Data:
    """Return a file that a person saved, without the BOM and the CRs that an editor adds."""
    data = read_data(path)
    return with_lf(data if isinstance(data, Path) else without_bom(data))


def with_lf(data: Data) -> Data:
    """Return text with LF in place of its CRLF or CR line ends. The original stays as it is."""
    if not has_cr_line_ends(data):
        return data
    if b"\n" in head_of(data, _SNIFFED_BYTES):
        return undo_text_mode(copy_of(data))
    return bytes_of(data).replace(b"\r\n", b"\n").replace(b"\r", b"\n")


def has_cr_line_ends(data: Data) -> bool:
    start = head_of(data, _SNIFFED_BYTES)
    return b"\0" not in start and (b"\r\n" if b"\n" in start else b"\r") in start


def scratch_prefix() -> str:
    """Return how the path of every temporary file and folder of ours begins."""
    return os.path.join(narrow_path(tempfile.gettempdir()), _SCRATCH)


def scratch_folder() -> tempfile.TemporaryDirectory[str]:
    """Return a temporary folder.

    Programs may open its files by their whole paths, without being redirected.
    """
    return tempfile.TemporaryDirectory(prefix="", dir=_scratch_root(), ignore_cleanup_errors=True)


@contextmanager
def draft_folder(parent: Path) -> Iterator[Path]:
    """Make an empty hidden folder beside the user's files, for work that is then renamed into place."""
    with _claimed_folder(parent, _DRAFT) as claimed:
        (draft := claimed / "draft").mkdir()
        yield draft


def _scratch_root() -> Path:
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
            if is_ours and not folder.is_symlink() and size_of(folder / _CLAIM):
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


def take_file(path: Path) -> Data:
    """Return the content of a temporary file.

    A large one is moved away, and lasts while the result is held.
    """
    if isinstance(data := read_data(path), bytes):
        return data
    return _hold(path)


def copy_of(data: Data) -> Data:
    """Return the same content, which is ours to change and outlasts the original."""
    with scratch_folder() as folder:
        write_data(data, Path(folder, "copy"))
        return take_file(Path(folder, "copy"))


class HeldFile(type(Path())):  # type: ignore[misc]
    """Is a temporary file that stands for its content, and is deleted when nothing refers to it."""

    def hand_over(self) -> tuple[Callable[[Path], Path], tuple[Path]]:
        """Pickle it for one other process on this machine, which then holds a link of its own."""
        try:
            os.link(self, name := _new_name())
        except OSError:  # the file system has no links
            shutil.copyfile(self, name)
        return _hold, (name,)


def _new_name() -> Path:
    return _scratch_root() / os.urandom(8).hex()


def _hold(path: Path) -> Path:
    """Move a temporary file into this process's own folder, for as long as the result is held."""
    os.replace(path, name := _new_name())
    held: Path = HeldFile(name)
    weakref.finalize(held, name.unlink, missing_ok=True)
    return held
