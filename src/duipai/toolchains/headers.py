"""Supplies and precompiles the two slow headers, bits/stdc++.h and testlib.h."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from duipai.i18n import _
from duipai.toolchains import testlib
from duipai.toolchains.cache import cache_root
from duipai.toolchains.diagnostics import blames_code
from duipai.toolchains.program import INSIDE
from duipai.toolchains.reads import Reads, listed_by_compiler
from duipai.toolchains.tools import Tool

EVERYTHING = "bits/stdc++.h"
_PRECOMPILING = ("-w", "-Wfatal-errors", "-MD", "-MF", "header.d", "-x", "c++-header")
_REFUSED = "refused"  # marks an entry whose header has an error
_INCLUDE = rb'(?:#\s*include|__has_include\s*\()\s*([<"])([^>"\n\0]+)[>"]'
# Only comments may come first: a macro defined before the header, such as NDEBUG, would change it.
_OPENING = rb'(?:\s|//[^\n]*|/\*.*?\*/)*+#\s*include\s*[<"]%s[>"]'


@dataclass(frozen=True)
class Headers:
    """Stands for the slow headers as one compiler builds them under one set of flags."""

    compiler: Tool
    flags: Sequence[str]
    precompile: bool = True

    @property
    def need_stand_in(self) -> bool:
        """Tell whether the compiler has no bits/stdc++.h."""
        code = f"#if !__has_include(<{EVERYTHING}>)\n#error\n#endif\n"
        flags = [*self.flags, "-w", "-fsyntax-only"]
        return self.compiler.is_clang and not self.compiler.accepts(flags, "c++", code)

    @property
    def everything_compiles(self) -> bool:
        """Tell whether bits/stdc++.h works under these flags. In MinGW 8.1 it does not, from C++17 on."""
        return not (self._folder(EVERYTHING, self._everything) / _REFUSED).exists()

    def flags_for(self, source: bytes, testlib_header: Path | None) -> list[str]:
        """Return the flags under which the compiler finds our copies of the headers in a source."""
        names = [name for _mark, name in includes_in(source)]
        flags: list[str] = []
        if testlib_header and testlib.NAME in names:
            # Only a first include can be a precompiled one.
            headers = self if names[0] == testlib.NAME else Headers(self.compiler, (), precompile=False)
            flags = headers._flags_to_find(testlib.NAME, testlib.adapted(testlib_header), source)
            flags = ["-iquote", flags[1], *flags]
        if EVERYTHING in names:
            is_second = testlib_header and names[0] == testlib.NAME
            headers = Headers(self.compiler, self.flags, precompile=False) if is_second else self
            flags += headers._flags_to_find(EVERYTHING, self._everything, source)
        return flags

    @property
    def _everything(self) -> bytes:
        if self.need_stand_in:
            return (INSIDE / "stdc++.h").read_bytes()
        return f"#pragma GCC system_header\n#include_next <{EVERYTHING}>\n".encode()

    def _flags_to_find(self, name: str, content: bytes, source: bytes) -> list[str]:
        folder = self._folder(name, content)
        flags = ["-I", str(folder)]
        # Clang takes a precompiled header only by a flag, and then as if it stood on the first line.
        opens_with_it = re.match(_OPENING % re.escape(name.encode()), source, re.DOTALL)
        if self.precompile and self.compiler.is_clang and opens_with_it:
            # The header may be deleted from the cache and written again, so its time must not count.
            words = ["-Xclang", "-fno-pch-timestamp", str(folder / name), "-o", "pch"]
            entry = self.compiler.made_once(
                "headers", (self.flags, words), lambda draft: self._precompile(draft, words)
            )
            flags += ["-include-pch", str(entry / "pch")] if (entry / "pch").exists() else []
        return flags

    def _folder(self, name: str, content: bytes) -> Path:
        """Return an include folder with the header. GCC takes the precompiled form beside it."""
        for_gcc = self.precompile and not self.compiler.is_clang

        def make(draft: Path) -> Reads | None:
            (draft / name).parent.mkdir(exist_ok=True)
            (draft / name).write_bytes(content)
            return self._precompile(draft, [name, "-o", f"{name}.gch"]) if for_gcc else None

        return self.compiler.made_once(
            "headers", (for_gcc and (self.flags, _PRECOMPILING), name, content), make
        )

    def _precompile(self, draft: Path, words: Sequence[str]) -> Reads:
        if blames_code(self.compiler.run([*self.flags, *_PRECOMPILING, *words], draft).messages):
            (draft / _REFUSED).touch()
        return headers_read(self.compiler, draft)


def includes_in(source: bytes) -> list[tuple[str, str]]:
    """Return the opening mark and the name of each header that a source includes or asks about."""
    found = re.findall(_INCLUDE, source)
    return [(mark.decode(), name.decode(errors="replace")) for mark, name in found]


def headers_read(compiler: Tool, draft: Path) -> Reads:
    """Return the files that the compiler read in a build folder, apart from those in the cache."""
    names = listed_by_compiler(draft)
    system = _within(names, compiler.system_folders)
    others = {os.path.realpath(name): name for name in names if name not in system}
    ours = _within(others, [os.path.realpath(cache_root())])
    return Reads(tuple(name for real, name in others.items() if real not in ours), tuple(sorted(system)))


def stand_in_note() -> str:
    return _(
        "This compiler has no bits/stdc++.h, so duipai's own stood in. For GCC's extras, such as pb_ds, "
        "install GCC and name it with --compiler."
    )


def _within(names: Iterable[str], folders: Iterable[str]) -> set[str]:
    starts = tuple(os.path.normcase(folder + os.sep) for folder in folders)
    return {name for name in names if os.path.normcase(os.path.normpath(name)).startswith(starts)}
