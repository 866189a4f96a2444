"""Builds a Rust source that a Cargo.toml lists as a program, with its dependencies and settings."""

import json
import shutil
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from duipai.errors import DuipaiError
from duipai.i18n import _
from duipai.model import MIB, Limits
from duipai.toolchains.cache import key_of, place_for
from duipai.toolchains.reads import Reads, own_reads
from duipai.toolchains.recipe import EXECUTABLE, Recipe
from duipai.toolchains.tools import Tool, ToolResult, find_tool, run_tool

_MANIFESTS = "manifests.txt"
# A first build compiles every dependency, side by side. AtCoder's list of crates takes minutes.
_LIMITS = Limits(cpu_seconds=3600, memory_bytes=16384 * MIB, output_bytes=1024 * MIB)


def manifest_for(source: Path) -> Path | None:
    """Return the nearest Cargo.toml at or above a source."""
    return next(filter(Path.is_file, (folder / "Cargo.toml" for folder in source.parents)), None)


class CargoRecipe(Recipe):
    """Builds with Cargo. A source that is no binary of the package is built alone, by rustc."""

    def _compile_as_some_standard(self, draft: Path) -> ToolResult:
        if not self._binary:
            return super()._compile_as_some_standard(draft)
        selection, workspace = self._binary
        # The dependencies are built once for each workspace, and nothing is left in the user's folder.
        target = place_for("cargo", key_of(workspace, self.tool.identity))
        words = ["build", "--release", selection, "--target-dir", str(target)]
        records, result = self._cargo([*words, "--message-format=json-render-diagnostics"])
        if result.succeeded:
            executable = Path(next(it["executable"] for it in reversed(records) if it.get("executable")))
            shutil.copy(executable, draft / EXECUTABLE)
            shutil.copy(executable.with_suffix(".d"), draft / "program.d")
            own = [
                it["manifest_path"]
                for it in records
                if "path+" in it.get("package_id", "") and "target" in it
            ]
            own += [str(workspace / name) for name in ("Cargo.toml", "Cargo.lock")]
            (draft / _MANIFESTS).write_text("\n".join(own), encoding="utf-8")
        return result

    def _reads(self, draft: Path) -> Reads:
        manifests = (draft / _MANIFESTS).read_text("utf-8").splitlines() if self._binary else []
        return super()._reads(draft).joined(own_reads(manifests))

    def _key(self) -> str:
        manifest = manifest_for(self.path)
        return key_of(super()._key(), manifest and manifest.read_bytes())

    @cached_property
    def _binary(self) -> tuple[str, Path] | None:
        """Return the option by which Cargo selects the source, and the folder of its workspace."""
        if self._linked or not (self.path.is_file() and self._cargo_tool):
            return None
        [metadata], _result = self._cargo(["metadata", "--no-deps", "--format-version=1"])
        for target in (target for package in metadata["packages"] for target in package["targets"]):
            kind = target["kind"][0]
            if kind in ("bin", "example") and Path(target["src_path"]).resolve() == self.path.resolve():
                return f"--{kind}={target['name']}", Path(metadata["workspace_root"])
        return None

    @cached_property
    def _cargo_tool(self) -> Tool | None:
        return find_tool([str(Path(self.tool.path).with_name("cargo")), "cargo"], self.tool.stop)

    def _cargo(self, words: Sequence[str]) -> tuple[list[Any], ToolResult]:
        """Run Cargo beside the source, where it finds its settings, and return its records and messages."""
        assert self._cargo_tool
        command = [self._cargo_tool.path, *words, "--quiet", "--color=never"]
        result = run_tool(command, self.path.parent, self.tool.stop, limits=_LIMITS)
        lines = result.output.splitlines(keepends=True)
        records = [json.loads(line) for line in lines if line.startswith(b'{"')]
        result = result._replace(output=b"".join(line for line in lines if not line.startswith(b'{"')))
        if not records:  # it stopped before it compiled anything
            raise DuipaiError(
                _("Cargo cannot use {manifest}.").format(manifest=manifest_for(self.path)),
                _("Run `cargo build` there, and mend what it reports."),
                result.messages.strip()[:1000],
            )
        return records, result
