"""Finds the compilers and interpreters that Windows installers leave off PATH."""

import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from duipai.toolchains.program import EXECUTABLE_ENDINGS

# The ones that tend to be newer come first.
_PRODUCTS = (
    "msys64", "w64devkit", "mingw64", "RedPanda*", "CodeBlocks", "Embarcadero/Dev-Cpp", "TDM-GCC*",
    "Dev-C*", "DevC*", "MinGW*", "Python/Python3*", "Python3*", "Java/jdk*",
)  # fmt: skip
_TOOL_FOLDERS = ("ucrt64/bin", "MinGW*64*/bin", "TDM-GCC*/bin", "MinGW*/bin", "clang64/bin", "bin", ".")
_REGISTERED_PRODUCT = re.compile(r"(?i)dev-?c|red ?panda|小熊猫|code:*blocks|msys2|mingw|tdm-gcc")
_UNINSTALL = r"SOFTWARE\Microsoft\Windows\CurrentVersion\Uninstall"


def executables(names: Sequence[str]) -> Iterator[str]:
    """Yield the matches on PATH, then those off it, but none from the untrusted current folder."""
    yield from _matches(names, os.get_exec_path())
    yield from _matches(names, tool_folders())


def _matches(names: Sequence[str], folders: Sequence[str | Path]) -> Iterator[str]:
    for name in names:
        endings = [""] if name.lower().endswith(EXECUTABLE_ENDINGS) else EXECUTABLE_ENDINGS
        places = (
            [name] if os.path.dirname(name) else [os.path.join(folder, name) for folder in folders if folder]
        )
        yield from filter(os.path.isfile, (place + ending for place in places for ending in endings))


@cache
def tool_folders() -> list[Path]:
    parents = [os.environ.get(name) for name in ("ProgramW6432", "ProgramFiles(x86)", "USERPROFILE")]
    parents.append(os.path.expandvars(r"%LOCALAPPDATA%\Programs"))
    # A school machine often wipes C: at each start, so its software is on the next drives.
    parents += [
        f"{drive}:\\{name}" for drive in "CDE" for name in ("", "Program Files", "Program Files (x86)")
    ]
    return folders_in([Path(parent) for parent in parents if parent], _registered_installs())


def folders_in(parents: Iterable[Path], installs: Iterable[Path]) -> list[Path]:
    """Return the folders that may hold tools: the known products' in these parents, then the installs'."""
    from natsort import natsorted

    present = [parent for parent in dict.fromkeys(parents) if os.path.isdir(parent)]
    found = [
        install
        for product in _PRODUCTS
        for parent in present
        for install in natsorted(parent.glob(product), key=str, reverse=True)
    ]
    folders = (
        folder
        for install in [*found, *installs]
        for pattern in _TOOL_FOLDERS
        for folder in ([install] if pattern == "." else install.glob(pattern))
    )
    return list(dict.fromkeys(folders))


def _registered_installs() -> Iterator[Path]:
    """Yield the folders of the registered uninstallers, which show installs in unusual places."""
    if sys.platform == "win32":
        import winreg

        for hive in (winreg.HKEY_CURRENT_USER, winreg.HKEY_LOCAL_MACHINE):
            for view in (winreg.KEY_WOW64_64KEY, winreg.KEY_WOW64_32KEY):
                access = winreg.KEY_READ | view
                with suppress(OSError), winreg.OpenKey(hive, _UNINSTALL, access=access) as products:
                    for index in range(winreg.QueryInfoKey(products)[0]):
                        name = winreg.EnumKey(products, index)
                        with suppress(OSError), winreg.OpenKey(products, name, access=access) as product:
                            if _REGISTERED_PRODUCT.search(
                                str(winreg.QueryValueEx(product, "DisplayName")[0])
                            ):
                                command = str(winreg.QueryValueEx(product, "UninstallString")[0])
                                yield Path(command.lstrip('"').partition(".exe")[0]).parent
    yield from ()
