"""Pickle values that refer to files, so that they mean the same on another machine."""

import io
import os
import pickle
from collections.abc import Collection
from pathlib import Path
from typing import Any

from duipai.data import HeldFile, copy_of


def place_of(path: Path) -> str:
    """Return a file's place in a worker's folder. The layout is kept, so `#include "../a.h"` works."""
    drive = "".join(filter(str.isalnum, path.drive))
    return "/".join([f"drive{drive}", *Path(os.path.abspath(path)).parts[1:]])


def pack(value: object, shipped: Collection[Path] = ()) -> bytes:
    """Pickle a value with its held files. Paths of shipped files and their folders will lead to copies."""
    paths = {above for path in shipped for above in (path, *path.parents)}
    spelt = {str(path) for path in shipped}

    class Packer(pickle.Pickler):
        def persistent_id(self, part: object) -> tuple[bytes, bytes] | None:
            if isinstance(part, HeldFile):
                return b"data", part.read_bytes()
            if isinstance(part, Path) and part in paths:
                return b"path", os.fsencode(place_of(part))
            if type(part) is str and part in spelt:
                return b"text", os.fsencode(place_of(Path(part)))
            return None

    Packer(stream := io.BytesIO()).dump(value)
    return stream.getvalue()


def unpack(packed: bytes, folder: Path = Path()) -> Any:
    """Unpickle a value, with its shipped files under this folder."""

    class Unpacker(pickle.Unpickler):
        def persistent_load(self, reference: tuple[bytes, bytes]) -> object:
            kind, content = reference
            if kind == b"data":
                return copy_of(content)
            path = folder / os.fsdecode(content)
            return path if kind == b"path" else str(path)

    return Unpacker(io.BytesIO(packed)).load()
