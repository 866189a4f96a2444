"""Compiles the message catalogue for every wheel and editable install."""

import runpy
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class CompileCatalogue(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, list[str]]) -> None:
        compiled = runpy.run_path(str(Path(self.root, "tools", "messages.py")))["compile_catalogue"]()
        # Git ignores the file, so the wheel would leave it out.
        build_data["artifacts"].append(compiled.relative_to(self.root).as_posix())
