"""What is particular to GCC and Clang: standards, warnings, precompiled headers and included files."""

import os
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from duipai.i18n import _
from duipai.toolchains import clang
from duipai.toolchains.languages import Language
from duipai.toolchains.program import INSIDE
from duipai.toolchains.tools import Tool

DEPENDENCY_FILE, WARNINGS_FILE = "includes.d", "warnings.txt"
# The ones that audit/suspects.py reads. Every GCC and Clang has them.
WARNINGS = ("-Wuninitialized", "-Wformat", "-Wparentheses", "-Wempty-body", "-Wsequence-point")
_EVERYTHING = "bits/stdc++.h"
_INCLUDES_EVERYTHING = rb'#\s*include\s*[<"]bits/stdc\+\+\.h[>"]'
_OLDER_STANDARDS = ("gnu++1z", "gnu++14", "gnu++11", "gnu17")
_BROUGHT_BY_NEWER = (
    r"operator>>|'istream'|ambiguous|歧义|redeclared|重新声明|ISO C|random_shuffle"
    r"|\b(?:gets|requires|concept|bool|true|false)\b"
)


def standards_to_try(compiler: Tool, language: Language, flags: Sequence[str]) -> Iterator[list[str]]:
    """The newest standard that the compiler has, then the older ones that contests use."""
    if any(flag.startswith("-std=") for flag in flags):
        yield []
        return
    standards = iter(language.standards)
    newest = next((name for name in standards if compiler.accepts([f"-std={name}"], language.dialect)), None)
    yield [f"-std={newest}"] if newest else []
    yield from ([f"-std={name}"] for name in standards if name in _OLDER_STANDARDS)


def may_build_as_older(messages: str) -> bool:
    """Whether a newer standard may be behind the first error, as with `cin >> s + 1`."""
    first_error = re.search(r"(?:error|错误)[:：].*", messages)
    return bool(first_error and re.search(_BROUGHT_BY_NEWER, first_error[0]))


def has_warnings(messages: bytes) -> bool:
    return re.search(rb"warning: |\[-W|\[-fpermissive", messages) is not None


def header_flags(compiler: Tool, flags: Sequence[str], source: bytes) -> list[str]:
    """The flags under which the compiler finds this source's slow header precompiled."""
    if not re.search(_INCLUDES_EVERYTHING, source):
        return []
    stands_in = needs_stand_in(compiler, flags, source)
    content = (INSIDE / "stdc++.h").read_bytes() if stands_in else f"#include_next <{_EVERYTHING}>\n".encode()
    folder = precompiled(compiler, flags, _EVERYTHING, content)
    return ["-I", str(folder), *clang.precompiled_flags(compiler, flags, folder, _EVERYTHING, source)]


def needs_stand_in(compiler: Tool, flags: Sequence[str], source: bytes) -> bool:
    """Whether the source includes bits/stdc++.h, and the compiler has none."""
    wanted = re.search(_INCLUDES_EVERYTHING, source) is not None
    return wanted and clang.is_clang(compiler) and not clang.has_header(compiler, flags, _EVERYTHING)


def stand_in_note() -> str:
    return _(
        "This compiler has no bits/stdc++.h, so duipai's own stood in. For GCC's extras, such as pb_ds, "
        "install GCC and name it with --compiler."
    )


def precompiled(compiler: Tool, flags: Sequence[str], name: str, content: bytes) -> Path:
    """An include folder with a header and its precompiled form, which GCC takes wherever it fits."""

    def make(draft: Path) -> None:
        header = draft / name
        header.parent.mkdir(exist_ok=True)
        header.write_bytes(content)
        if not clang.is_clang(compiler):
            compiler.run([*flags, "-w", "-x", "c++-header", name, "-o", f"{name}.gch"], draft)

    return compiler.made_once("headers", (flags, name, content), make)


def included_files(draft: Path) -> list[Path]:
    """The files outside the build folder and the system's that the compiler read."""
    saved = b"\n".join(listing.read_bytes() for listing in sorted(draft.glob("*.d")))
    # MinGW writes names in the system's code page or, if it is new, in UTF-8.
    encodings = ("utf-8", "mbcs") if sys.platform == "win32" else ("utf-8",)
    paths = [
        path for encoding in encodings for path in _prerequisites(saved.decode(encoding, "surrogateescape"))
    ]
    cache = draft.parent.parent.resolve()
    files = (path for path in dict.fromkeys(paths) if path.is_absolute() and os.path.isfile(path))
    return [path for path in files if not path.resolve().is_relative_to(cache)]


def _prerequisites(rule: str) -> list[Path]:
    words = re.findall(r"(?:\\[ #]|\S)+", re.sub(r"\\\r?\n", " ", rule).partition(": ")[2])
    return [Path(re.sub(r"\\([ #])", r"\1", word).replace("$$", "$")) for word in words]
