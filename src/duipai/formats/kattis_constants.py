"""Replaces `{{name}}` in a Kattis package's programs and settings with the constants of `problem.yaml`."""

import re
from collections.abc import Mapping
from pathlib import Path

from duipai.formats.archive import written_in_cache
from duipai.formats.yaml_config import Node

_SEQUENCE = re.compile(rb"\{\{([\w.]+)\}\}")


class Constants:
    """Holds the values of the constants, each under its name and under `name.variant`."""

    def __init__(self, stated: Node | None) -> None:
        self._values: dict[bytes, bytes] = {}
        for name, node in stated.entries().items() if stated else ():
            variants: Mapping[str, Node] = node.entries() if node.is_mapping else {"value": node}
            self._values[name.encode()] = (node.at("value") if node.is_mapping else node).text.encode()
            self._values |= {f"{name}.{key}".encode(): each.text.encode() for key, each in variants.items()}

    def in_text(self, text: bytes) -> bytes:
        return _SEQUENCE.sub(lambda found: self._values.get(found[1], found[0]), text)

    def in_folder(self, folder: Path) -> Path:
        """Return the folder, or a copy with the values in place if any of its files uses a constant."""
        paths = sorted(filter(Path.is_file, folder.rglob("*"))) if self._values else []
        texts = {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
        filled = {name: self.in_text(text) for name, text in texts.items()}
        if filled == texts:
            return folder
        first = written_in_cache(filled, folder.name)[0]
        return first.parents[len(paths[0].relative_to(folder).parts) - 1]
