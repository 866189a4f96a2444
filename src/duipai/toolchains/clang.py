"""Where Clang, which is what macOS calls g++, differs from GCC."""

import re
from collections.abc import Sequence
from pathlib import Path

from duipai.toolchains.tools import Tool

# Only comments may come first: a macro defined before the header, such as NDEBUG, would change it.
_OPENING = rb'(?:\s|//[^\n]*|/\*.*?\*/)*+#\s*include\s*[<"]%s[>"]'


def is_clang(compiler: Tool) -> bool:
    return compiler.accepts(["-fsyntax-only"], "c++", "int version = __clang_major__;")


def has_header(compiler: Tool, flags: Sequence[str], name: str) -> bool:
    code = f"#if !__has_include(<{name}>)\n#error\n#endif\n"
    return compiler.accepts([*flags, "-w", "-fsyntax-only"], "c++", code)


def precompiled_flags(
    compiler: Tool, flags: Sequence[str], folder: Path, name: str, source: bytes
) -> list[str]:
    """Clang takes a precompiled header only by a flag, and then as if it stood on the first line."""
    if not (is_clang(compiler) and re.match(_OPENING % re.escape(name.encode()), source, re.DOTALL)):
        return []
    # The header may be deleted from the cache and written again.
    command = [
        *flags,
        "-w",
        "-Xclang",
        "-fno-pch-timestamp",
        "-x",
        "c++-header",
        str(folder / name),
        "-o",
        "pch",
    ]
    header = compiler.made_once("headers", command, lambda draft: compiler.run(command, draft)) / "pch"
    return ["-include-pch", str(header)] if header.exists() else []
