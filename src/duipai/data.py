"""An input or output: bytes while it is small, a file once it is too large to hold."""

import io
import os
import shutil
import tempfile
import weakref
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

import xxhash

from duipai.narrow import narrow_path
from duipai.text import without_bom

Data = bytes | Path

MOST_BYTES_HELD = 8 << 20
_SCRATCH = "duipai-"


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
    """A 64-bit hash that is the same in every process."""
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
    """A file that a person saved, without the BOM and the CRs that an editor adds."""
    data = read_data(path)
    return without_crlf(data) if isinstance(data, Path) else undo_text_mode(without_bom(data))


def without_crlf(data: Data) -> Data:
    """A copy if need be, so that the original stays as it is."""
    return undo_text_mode(copy_of(data)) if has_crlf(data) else data


def has_crlf(data: Data) -> bool:
    return b"\r\n" in head_of(data, 1 << 20)


def scratch_prefix() -> str:
    """How the path of every temporary file and folder of ours begins."""
    return os.path.join(narrow_path(tempfile.gettempdir()), _SCRATCH)


def scratch_folder() -> tempfile.TemporaryDirectory[str]:
    """A temporary folder. Programs may open its files by their whole paths, without being redirected."""
    parent = narrow_path(tempfile.gettempdir())
    return tempfile.TemporaryDirectory(prefix=_SCRATCH, dir=parent, ignore_cleanup_errors=True)


def take_file(path: Path) -> Data:
    """The content of a temporary file. A large one is moved away, and lasts while the result is held."""
    if isinstance(data := read_data(path), bytes):
        return data
    os.replace(path, name := _new_name())
    return _hold(name)


def copy_of(data: Data) -> Data:
    """The same content, which is ours to change and outlasts the original."""
    with scratch_folder() as folder:
        write_data(data, Path(folder, "copy"))
        return take_file(Path(folder, "copy"))


class HeldFile(type(Path())):  # type: ignore[misc]
    """A temporary file that stands for its content, and is deleted when nothing refers to it."""

    def hand_over(self) -> tuple[Callable[[str], Path], tuple[str]]:
        """Pickle it for one other process on this machine, which then holds a link of its own."""
        try:
            os.link(self, name := _new_name())
        except OSError:  # the file system has no links
            shutil.copyfile(self, name)
        return _hold, (name,)


def _new_name() -> str:
    return scratch_prefix() + os.urandom(8).hex()


def _hold(name: str) -> Path:
    held = HeldFile(name)
    weakref.finalize(held, Path(name).unlink, missing_ok=True)
    return held
