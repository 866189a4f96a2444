"""Sets up the sandbox for other people's code, with what a compiler or a program needs to see in it."""

import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from duipai.errors import DuipaiError
from duipai.i18n import _
from duipai.processes.base import Sandbox
from duipai.scratch import scratch_folder
from duipai.toolchains.cache import cache_root
from duipai.toolchains.program import INSIDE
from duipai.toolchains.tools import Tool, find_tool, python_behind, run_tool

# Of a toolchain outside the system's folders. Its top may be the home folder, or hold credentials.
_TOOLCHAIN_PARTS = r"bin|lib(32|64|exec)?|include|\w+-\w+-linux-gnu"


def find_sandbox(private: Iterable[Path]) -> Sandbox:
    """Return a tested sandbox that never shows these folders, or raise an error that says what is missing."""
    if sys.platform != "linux":
        raise DuipaiError(_("There is no sandbox on this system."), _("Judge on Linux, or in WSL 2."))
    from duipai.processes.linux import has_pidfd

    if not has_pidfd():
        raise DuipaiError(_("The sandbox needs Linux 5.3 or newer."), _("Upgrade the system."))
    bubblewrap, compiler = shutil.which("bwrap"), find_tool(["gcc", "clang", "cc"])
    if not (bubblewrap and compiler):
        raise DuipaiError(
            _("The sandbox needs bubblewrap and a C compiler."),
            _("Install them: sudo apt install bubblewrap gcc"),
        )
    init = _built_init(compiler)
    folders = [*private, cache_root(), Path(tempfile.gettempdir()), Path.home()]
    sandbox = Sandbox(bubblewrap, init, tuple({path.resolve() for path in folders if path.is_dir()}))
    with scratch_folder() as folder:
        if not (trial := run_tool(["true"], Path(folder), None, sandbox)).succeeded:
            raise DuipaiError(_("No program runs in the sandbox."), evidence=trial.messages)
    return sandbox


def _built_init(compiler: Tool) -> Path:
    source = INSIDE / "sandbox_init.c"

    def make(draft: Path) -> None:
        if not (result := compiler.run(["-O2", "-w", str(source), "-o", "init"], draft)).succeeded:
            raise DuipaiError(_("The sandbox cannot be built."), evidence=result.messages[:1000])

    return compiler.made_once("hosts", source.read_bytes(), make) / "init"


def with_toolchain(sandbox: Sandbox, command: Sequence[str], own: Iterable[Path] = ()) -> Sandbox:
    """Return the sandbox with the command's toolchain, those of our files that it names, and its own."""
    text = "\0".join(command)

    def named(folder: Path) -> list[Path]:
        return list(map(Path, dict.fromkeys(re.findall(rf"{re.escape(str(folder))}/[\w.]+", text))))

    headers = named(cache_root() / "headers")  # too large to copy, and no secret
    for path in (path for folder in headers for path in (folder, *folder.rglob("*"))):
        path.chmod(0o755)
    copied = (*own, *named(cache_root() / "hosts"), *named(INSIDE))
    is_own = any(Path(command[0]).is_relative_to(path) for path in copied)
    return replace(sandbox, shown=(*([] if is_own else _toolchain_of(command[0])), *headers), copied=copied)


@cache
def usable_in(sandbox: Sandbox, path: str, language: str) -> str:
    """Return the real tool behind a path. One that does not work in the sandbox is refused."""
    with scratch_folder() as name:
        folder = Path(name)
        # Version managers and virtual environments put a stand-in on PATH, which needs the home folder.
        if language == "python":
            path = os.path.realpath(python_behind(path))
        elif language == "rust":
            asked = run_tool([path, "--print", "sysroot"], folder, None)
            path = os.fsdecode(asked.output.strip() + b"/bin/rustc") if asked.succeeded else path
        elif _toolchain_of(path) and not _toolchain_of(os.path.realpath(path)):
            path = os.path.realpath(path)
        if not _toolchain_of(path):
            return path
        command = [path, "version" if language == "go" else "-h" if language == "pascal" else "--version"]
        if (trial := run_tool(command, folder, None, with_toolchain(sandbox, command))).succeeded:
            return path
    raise DuipaiError(
        _("{tool} does not work in the sandbox.").format(tool=path),
        _("Install it for the whole system, or name one that is with --compiler or --python."),
        trial.messages[:1000],
    )


def _toolchain_of(tool: str) -> list[Path]:
    """Return the folders that a tool needs, besides the system's."""
    from duipai.processes.bubblewrap import is_within, system_paths

    spellings = {Path(tool), Path(tool).resolve()} if os.path.isabs(tool) else set()
    tops = {path.parent.parent for path in spellings if not is_within(path, system_paths())}
    return sorted(part for top in tops for part in top.iterdir() if re.fullmatch(_TOOLCHAIN_PARTS, part.name))
