"""Links our hooks and a large stack into a program, where no library can be preloaded."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from duipai.model import MIB
from duipai.toolchains.program import INSIDE
from duipai.toolchains.tools import Tool

_WINDOWS_SERVER = "server_windows.c"
_MAINS = (_WINDOWS_SERVER, "linked_windows.c") if sys.platform == "win32" else ("linked_posix.c",)
_RANDOM_DEVICE = ("_ZNSt13random_device9_M_getvalEv", "_ZNSt13random_device16_M_getval_pretr1Ev")
_I386 = b"\x4c\x01"  # how an object for 32-bit Windows begins
_MACOS_MOST_STACK_BYTES = 512 * MIB


class Linking(NamedTuple):
    """Says which of our code is linked into a program, and by which flags."""

    flags: Sequence[str] = ()  # they go before the source, so that our constructor runs before its own
    hooked: bool = False
    rewinds: bool = False  # the program can be run again and again in one process


def linking_for(compiler: Tool, dialect: str, flags: Sequence[str]) -> Linking:
    """Return as much as this compiler proves able to link."""
    target = [flag for flag in flags if flag.startswith(("-m", "--target="))]
    choices = _choices(compiler, target)
    return next((it for it in choices if compiler.accepts([*target, *it.flags], dialect)), Linking())


def _choices(compiler: Tool, target: Sequence[str]) -> Iterator[Linking]:
    for main in _MAINS:
        basics, hooking = _flags_with(_hooks_object(compiler, target, main))
        if main == _WINDOWS_SERVER:
            yield Linking([*basics, *hooking, "-Wl,-e,_duipai_enter"], hooked=True, rewinds=True)
        else:
            yield from (Linking([*basics, *hooking], True), Linking(hooking, True), Linking(basics))


def _flags_with(hooks: Path) -> tuple[list[str], list[str]]:
    """Return the flags that every program needs, and those that link this object."""
    hooking = [str(hooks)]
    if sys.platform == "win32":
        hooking += [f"-Wl,--wrap={symbol}" for symbol in _RANDOM_DEVICE]
        # Each thread reserves this much, and a 32-bit program has 2 GiB of addresses in all.
        narrow = not hooks.exists() or hooks.read_bytes().startswith(_I386)
        # Static, or the program would need the compiler's DLLs on PATH.
        basics = ["-static", f"-Wl,--stack,{(256 if narrow else 1024) * MIB}"]
    else:
        basics = [f"-Wl,-stack_size,{_MACOS_MOST_STACK_BYTES:#x}"]
    return basics, hooking


def _hooks_object(compiler: Tool, target: Sequence[str], main: str) -> Path:
    """Return the object's path, where there is no file if the compiler cannot make it."""
    sources = {path.name: path.read_bytes() for path in sorted(INSIDE.glob("*.[ch]"))}

    def make(draft: Path) -> None:
        for name, content in sources.items():  # MinGW may be unable to spell the path that they come from
            (draft / name).write_bytes(content)
        options = ["-x", "c", "-std=gnu99", "-O2", "-w", "-U_FORTIFY_SOURCE", "-fvisibility=hidden"]
        compiler.run([*target, *options, "-c", main, "-o", "duipai.o"], draft)

    return compiler.made_once("hosts", (target, main, sources), make) / "duipai.o"
