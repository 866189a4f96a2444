"""Handles an input or output, which is bytes while it is small, and a file once it is too large to hold."""

import io
import os
import shutil
import weakref
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

import xxhash

from duipai.scratch import scratch_folder, scratch_root
from duipai.text import without_bom

Data = bytes | Path

_SNIFFED_BYTES = 1 << 20
MOST_BYTES_HELD = 8 << 20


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
    """Return what a judge on Linux would see, since Windows turns each LF that is printed into CRLF."""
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
    return scratch_root() / os.urandom(8).hex()


def _hold(path: Path) -> Path:
    """Move a temporary file into this process's own folder, for as long as the result is held."""
    os.replace(path, name := _new_name())
    held: Path = HeldFile(name)
    weakref.finalize(held, name.unlink, missing_ok=True)
    return held
