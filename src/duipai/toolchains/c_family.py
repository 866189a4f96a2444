"""Builds C and C++ with GCC or Clang."""

import os
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from pathlib import Path

from duipai.data import digest_of
from duipai.narrow import narrow_name
from duipai.text import without_bom
from duipai.toolchains import native, sources, testlib
from duipai.toolchains.cache import cache_root, key_of, reads_of
from duipai.toolchains.diagnostics import blames_code
from duipai.toolchains.flags import FOLDER_OPTIONS, HEADER_OPTIONS, INCLUDE_OPTIONS, option_values
from duipai.toolchains.headers import EVERYTHING, Headers, headers_read, includes_in, stand_in_note
from duipai.toolchains.languages import fill
from duipai.toolchains.link import Linking, linking_for
from duipai.toolchains.reads import Reads, own_reads
from duipai.toolchains.recipe import Recipe
from duipai.toolchains.tools import INCLUDE_PATHS, ToolResult, folders_on

WARNINGS_FILE = "warnings.txt"
# The ones that audit/suspects.py reads. Every GCC and Clang has them.
_WARNINGS = ("-Wuninitialized", "-Wformat", "-Wparentheses", "-Wempty-body", "-Wsequence-point")
HEADER_SUFFIXES = (".h", ".hh", ".hpp", ".hxx", ".inc")
_LIBRARY = re.compile(r"-l.+|[^-].*\.(?:a|o|so|dylib|lib)")
_LINKED, _GIVEN = "linked", "given"  # in the build folder


class CRecipe(Recipe):
    """Makes a build that also knows headers, libraries and linked sources."""

    # What goes into the build

    def _key(self) -> str:
        if self.sandbox:  # the compiler lists these files under other names, so all of them count
            files = [
                *self._given_headers,
                *(it for folder in self._shown_folders for it in folder.rglob("*")),
            ]
            places: object = [(path.name, digest_of(path)) for path in files if path.is_file()]
        else:  # a source that includes none of its neighbours builds the same in every folder
            lines = b"\n".join([self.content, *self._linked.values()]).splitlines()
            quotes = any(b"include" in line and b"<" not in line.partition(b'"')[0] for line in lines)
            places = (self.include_folders, quotes and self._neighbours)
        return key_of(super()._key(), self._linking, places)

    @cached_property
    def _linked(self) -> dict[str, bytes]:
        return {narrow_name(path.name): without_bom(path.read_bytes()) for path in self._linked_paths}

    @property
    def _linked_paths(self) -> list[Path]:
        return [*self.source.linked, *map(Path, filter(self._is_source, self.flags))]

    @cached_property
    def _linking(self) -> Linking:
        return Linking() if native.CAN_PRELOAD else linking_for(self.tool, self.language.dialect, self.flags)

    @cached_property
    def _testlib(self) -> Path | None:
        is_wanted = any(map(testlib.is_included, [self.content, *self._linked.values()]))
        if is_wanted and self.language.dialect == "c++":
            return testlib.find_header(self.tool, self._options, [*self._neighbours, *self.include_folders])
        return None

    @property
    def _neighbours(self) -> list[Path]:
        """Return the folders in which a quoted include is looked for first."""
        return list(dict.fromkeys(path.parent for path in (*self._linked_paths, self.path)))

    @property
    def _options(self) -> list[str]:
        """Return the flags, without the sources and libraries among them."""
        return [flag for flag in self.flags if not (self._is_source(flag) or _LIBRARY.fullmatch(flag))]

    def _is_source(self, flag: str) -> bool:
        is_file = flag.lower().endswith(tuple(self.language.suffixes)) and os.path.isfile(flag)
        return is_file and flag not in option_values(HEADER_OPTIONS, self.flags)

    def _headers(self, standard: Sequence[str], *, precompile: bool = True) -> Headers:
        # The user's folders are left out unless they matter, or each would need a header of 100 MB.
        flags: list[str] = []
        for option, word in pairwise(["", *self._options]):
            if option in FOLDER_OPTIONS and not Path(word, "bits").is_dir():
                flags.pop()
            else:
                flags.append(word)
        comes_first = not option_values(HEADER_OPTIONS, flags)
        return Headers(self.tool, [*standard, *flags], precompile and comes_first)

    @property
    def _includes_everything(self) -> bool:
        return self.language.dialect == "c++" and any(it == EVERYTHING for _, it in includes_in(self.content))

    # What a compiler in the sandbox is given

    @property
    def _named_folders(self) -> list[Path]:
        """Return the folders that the flags name, apart from the system's, which it sees anyway."""
        from duipai.processes.bubblewrap import is_within, system_paths

        folders = map(Path, filter(os.path.isabs, option_values(FOLDER_OPTIONS, self.flags)))
        return [folder for folder in folders if folder.is_dir() and not is_within(folder, system_paths())]

    @cached_property
    def _shown_folders(self) -> list[Path]:
        """Return the folders that it sees whole: never one that holds answers or other people's sources."""
        hidden = self.sandbox.hidden if self.sandbox else ()
        named = self._named_folders
        safe = (it for it in named if not any(path.is_relative_to(it.resolve()) for path in hidden))
        return [*self.include_folders, *safe]

    @property
    def _given_headers(self) -> list[Path]:
        """Return the headers that it gets from the other folders."""
        folders = {*self._named_folders, *(path.parent for path in self.source.linked)}
        files = (path for folder in sorted(folders - set(self._shown_folders)) for path in folder.glob("*"))
        return [path for path in files if path.suffix.lower() in HEADER_SUFFIXES and path.is_file()]

    # The build

    def _has_standard(self, standard: Sequence[str]) -> bool:
        return self.tool.accepts([*standard, "-fsyntax-only"], self.language.dialect) and (
            not self._includes_everything or self._headers(standard).everything_compiles
        )

    def _compile(self, draft: Path, standard: Sequence[str]) -> ToolResult:
        result = self._compile_with(draft, self._headers(standard), standard)
        # Several builds of MinGW fail on loading a precompiled header, some without a word.
        has_header = any(EVERYTHING.encode() in text for text in (self.content, *self._linked.values()))
        if not (result.succeeded or blames_code(result.messages)) and (self._testlib or has_header):
            result = self._compile_with(draft, self._headers(standard, precompile=False), standard)
        if result.succeeded and result.output:
            (draft / WARNINGS_FILE).write_bytes(result.output)
        return result

    def _compile_with(self, draft: Path, headers: Headers, standard: Sequence[str]) -> ToolResult:
        search = [word for folder in self._neighbours for word in ("-iquote", str(folder))]
        search += [word for folder in self.include_folders for word in ("-I", str(folder))]
        shown = []
        if self.sandbox:
            shown = [*self._shown_folders, *(Path(word) for word in self.flags if os.path.isfile(word))]
            for path in self._given_headers:
                self._write(draft / _GIVEN / path.name, path.read_bytes())
            search += ["-I", _GIVEN]
        # With -Werror, a warning that only we asked for would be an error.
        options = [*standard, *self._options, *search, *([] if "-Werror" in self.flags else _WARNINGS)]

        def flags_for(content: bytes, listing: str) -> list[str]:
            ours = headers.flags_for(content, self._testlib) if self.language.dialect == "c++" else []
            (draft / f"{listing}.headers").write_text("\n".join(ours), encoding="utf-8")
            return [*ours, *options, "-MD", "-MF", f"{listing}.d"]

        objects = []
        for number, (name, content) in enumerate(self._linked.items()):
            self._write(draft / _LINKED / name, content)
            objects.append(f"{_LINKED}/{number}.o")
            words = [*flags_for(content, f"linked{number}"), "-c", f"{_LINKED}/{name}", "-o", objects[-1]]
            if not (result := self._run([self.tool.path, *words], draft, shown)).succeeded:
                return result
        self._write(draft / self._copy_name, self.content)
        flags = [*self._linking.flags, *flags_for(self.content, "program"), *objects]
        values = self._placeholders(Path(), *self._start)
        command = fill(self.language.build, values, flags=flags, sources=[self._copy_name])
        # A library serves only what stands before it.
        return self._run([*command, *filter(_LIBRARY.fullmatch, self.flags)], draft, shown)

    def _write(self, path: Path, content: bytes) -> None:
        """Write a copy as it was saved, since C and C++ strings are bytes."""
        if not self._files_are_hooked:
            content = sources.with_local_paths(content.decode("latin-1")).encode("latin-1")
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content)

    # What the build shows

    def _reads(self, draft: Path) -> Reads:
        # The compiler does not list what went into a precompiled header.
        words = (word for file in draft.glob("*.headers") for word in file.read_text("utf-8").splitlines())
        entries = {it for word in words for it in (Path(word), Path(word).parent) if _is_header_entry(it)}
        reads = headers_read(self.tool, draft).joined(*map(reads_of, entries))
        reads = reads.joined(own_reads([self._testlib] if self._testlib else []))
        return reads.joined(own_reads(self._libraries()), own_reads(self._rival_headers(reads)))

    def _libraries(self) -> Iterator[str]:
        """Yield the files that the flags name, directly or with -l."""
        yield from (word for word in self.flags if os.path.isabs(word))
        for folder in [*option_values(["-L"], self.flags), *folders_on(["LIBRARY_PATH"])]:
            for name in (flag[2:] for flag in self.flags if flag.startswith("-l")):
                yield from (os.path.join(folder, f"lib{name}{end}") for end in (".a", ".so", ".dylib"))

    def _rival_headers(self, reads: Reads) -> Iterator[Path]:
        """Yield the paths at which a new file would change what is included."""
        if self.sandbox:
            return
        named = [*option_values(INCLUDE_OPTIONS, self.flags), *folders_on(INCLUDE_PATHS)]
        folders = [*map(Path, named), *self.include_folders]
        texts = [(self._neighbours, text) for text in (self.content, *self._linked.values())]
        texts += [([path.parent, *self._neighbours], path.read_bytes()) for path in reads.own_files]
        for beside, text in texts:
            for mark, name in includes_in(text):
                yield from (folder / name for folder in (*folders, *(beside if mark == '"' else ())))

    def _other_texts(self, reads: Reads) -> list[bytes]:
        code = [name for name in reads.own if not (name.endswith(testlib.NAME) or _LIBRARY.fullmatch(name))]
        return super()._other_texts(own_reads(code))

    def _notes(self) -> tuple[str, ...]:
        return (stand_in_note(),) if self._includes_everything and self._headers([]).need_stand_in else ()


def _is_header_entry(path: Path) -> bool:
    return path.parent == cache_root() / "headers"
