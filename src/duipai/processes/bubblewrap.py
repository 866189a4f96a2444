"""States what a confined program sees of the machine, as bubblewrap's arguments."""

import os
from collections.abc import Iterable, Iterator
from functools import cache
from glob import glob
from pathlib import Path

from duipai.processes.base import Sandbox

INIT = "/init"
_SYSTEM = (
    "/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64",
    "/etc/alternatives", "/etc/ld.so.cache", "/etc/java*", "/etc/fpc.cfg", "/etc/mono",
)  # fmt: skip


@cache
def system_paths() -> list[Path]:
    """Return where the compilers and their libraries are. The rest of /etc is private."""
    return [Path(name) for pattern in _SYSTEM for name in sorted(glob(pattern))]


def is_within(path: Path, folders: Iterable[Path]) -> bool:
    return any(path.is_relative_to(folder) for folder in folders)


def bubblewrap_command(sandbox: Sandbox, folder: str) -> list[str]:
    """Return the words before the command to run. Only the root, which is in memory, can be written."""
    namespaces = ["ipc", "pid", "net", "uts", "cgroup-try"]
    if os.getuid():
        privileges = ["--unshare-user"]
    else:  # process 1 uses these to become nobody
        privileges = ["--cap-drop", "ALL", "--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID"]
    return [
        sandbox.bubblewrap,
        *(f"--unshare-{name}" for name in namespaces),
        *privileges,
        *_mounts(sandbox.shown, sandbox.hidden),
        *("--ro-bind", str(sandbox.init), INIT),
        *("--proc", "/proc", "--dev", "/dev", "--remount-ro", "/dev"),
        *("--dir", folder, "--chdir", folder, "--hostname", "sandbox", "--as-pid-1"),
    ]


@cache  # they are the same for thousands of runs
def _mounts(extras: tuple[Path, ...], hidden: tuple[Path, ...]) -> tuple[str, ...]:
    return tuple(_mount_words([*system_paths(), *extras], hidden))


def _mount_words(shown: list[Path], hidden: Iterable[Path]) -> Iterator[str]:
    covered = [path for path in hidden if is_within(path, shown) and path not in shown]
    for path in sorted({*shown, *covered}):  # a folder comes before what it holds
        for parent in reversed(path.parents[:-1]):
            yield from ("--dir", str(parent))  # left to bubblewrap, only its owner could enter it
        if path in covered:
            yield from ("--tmpfs", str(path))
        elif path.parent == Path("/") and path.is_symlink():
            yield from ("--symlink", os.readlink(path), str(path))
        else:
            yield from ("--ro-bind", str(path), str(path))
    for path in covered:
        yield from ("--remount-ro", str(path))
