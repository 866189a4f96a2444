"""Spells paths for Windows programs that take file names in the system's code page, as MinGW does."""

import os
import sys


def narrow_path(path: str) -> str:
    """Return the same place, on Windows in its 8.3 spelling wherever a name is not ASCII and has one."""
    if sys.platform == "win32" and not path.isascii() and os.path.isabs(path):
        import ctypes

        parent, name = os.path.split(path)
        short = ctypes.create_unicode_buffer(1 << 15)
        if not name.isascii() and ctypes.windll.kernel32.GetShortPathNameW(path, short, len(short)):
            name = os.path.basename(short.value)
        return path if parent == path else os.path.join(narrow_path(parent), name)
    return path


def narrow_name(name: str) -> str:
    """Return a name for a new file: this one, with what the code page lacks replaced."""
    if sys.platform == "win32":
        return "".join(
            letter if letter.encode("mbcs", "replace").decode("mbcs") == letter else "_" for letter in name
        )
    return name
