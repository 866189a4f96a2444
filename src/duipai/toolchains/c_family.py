"""What is particular to GCC and Clang: standards, precompiled headers and the list of included files."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from duipai.toolchains.languages import Language
from duipai.toolchains.tools import Tool

DEPENDENCY_FILE = "includes.d"
_EVERYTHING = "bits/stdc++.h"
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


def header_flags(compiler: Tool, flags: Sequence[str], source: bytes) -> list[str]:
    """The flags under which the compiler finds this source's slow header precompiled."""
    if not re.search(rb'#\s*include\s*[<"]bits/stdc\+\+\.h[>"]', source):
        return []
    return ["-I", str(precompiled(compiler, flags, _EVERYTHING, f"#include_next <{_EVERYTHING}>\n".encode()))]


def precompiled(compiler: Tool, flags: Sequence[str], name: str, content: bytes) -> Path:
    """An include folder with a header and its precompiled form, which GCC takes wherever it fits."""

    def make(draft: Path) -> None:
        header = draft / name
        header.parent.mkdir(exist_ok=True)
        header.write_bytes(content)
        compiler.run([*flags, "-w", "-x", "c++-header", name, "-o", f"{name}.gch"], draft)

    return compiler.made_once("headers", (flags, name, content), make)


def included_files(draft: Path) -> list[Path]:
    """The files outside the build folder and the system's that the compiler read."""
    listing = draft / DEPENDENCY_FILE
    rule = listing.read_text("utf-8", "surrogateescape") if listing.exists() else ""
    words = re.findall(r"(?:\\[ #]|\S)+", rule.replace("\\\n", " ").partition(": ")[2])
    paths = (Path(re.sub(r"\\([ #])", r"\1", word).replace("$$", "$")) for word in words)
    return [path for path in paths if path.is_absolute() and not path.is_relative_to(draft.parent.parent)]
