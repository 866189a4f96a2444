"""The shape that a problem's folder holds."""

from pathlib import Path
from typing import TYPE_CHECKING

from duipai.folders import Folder
from duipai.text import decode

if TYPE_CHECKING:
    from duipai.shapes.model import Shape

SHAPE_FILE = "input.shape"
_MOST_BYTES_READ = 1 << 20  # far more than the parser accepts


def shape_file(folder: Path, name: str = SHAPE_FILE) -> Path | None:
    return Folder(folder).file(name)


def shape_in(folder: Path, name: str = SHAPE_FILE) -> Shape | None:
    path = shape_file(folder, name)
    if not path:
        return None
    from duipai.shapes.syntax import parse_shape

    with path.open("rb") as file:
        return parse_shape(decode(file.read(_MOST_BYTES_READ)), path.name)
