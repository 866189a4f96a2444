"""A program's file, with what its name and its text show."""

import os
import re
from collections.abc import Container, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from duipai.judging.protocols import CheckerProtocol, protocol_in
from duipai.model import Role
from duipai.runners.folder import is_input_name
from duipai.text import decode
from duipai.toolchains.languages import Language
from duipai.toolchains.sources import base_name, data_files_in, mentions_chance, without_comments
from duipai.workspace.names import FileName, Key, NameKind, read_name, words_in

_SHELL_SUFFIXES, _WINDOWS_SUFFIXES = (".sh", ".bash", ".zsh"), (".bat", ".cmd", ".ps1")
_MOST_BYTES = 256 << 10
_BINARY_STARTS = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")
_ROLE_OF_CALL = {
    "registerInteraction": Role.INTERACTOR,
    "registerTestlibCmd": Role.CHECKER,
    "registerValidation": Role.VALIDATOR,
    "registerGen": Role.GENERATOR,
}
_READS = (
    r"\bcin\b(?!\s*\.\s*(?:tie|sync|exceptions))|scanf|getch|\bf?getc|\bf?gets\b|fread|(?i:stdin)|ifstream|mmap"
    r"|(?i:\bread(?:ln|line)?\b)|input\s*\(|=\s*input\b|open\s*\(\s*0|System\.`?in\b|Console\.(?:Read|In)|\.F?[sS]can"
)
_READS_STDIN = r"\bcin\s*>>|getline\s*\(\s*cin|\bscanf|getchar|\binput\s*\(|sys\.stdin|System\.in\b"
# A header or a module of the user's own may do the reading.
_OWN_LIBRARY = (
    r'#\s*include\s*(?:"(?!bits|testlib)|<(?!bits|ext|sys|atcoder|testlib)[^>]*(?:/|\.hpp))|sys\.path'
)
_CHORES = (
    r"(?m)^\s*(?:import|from)\s+(?:requests|urllib|bs4|selenium|shutil|glob|zipfile|argparse|matplotlib)\b"
)
_PRINTS = r"\bf?(?:out|cout)\s*<<|ofstream|(?i:print|\bputs\b|putchar|write)"
_VERDICT = (
    r"""(?i)["'][^"'\n]{0,40}\b(?:wa|ac|ok|wrong|accepted|correct|passed|fail\w*|differ\w*|mismatch)\b"""
)
_MAIN = r"\b(?:main|Main)\s*\(|(?im:^end\.\s*$)"  # the second is Pascal's
_SEED_FROM_STDIN = (
    r"(?s)(?:cin\s*>>\s*|scanf\s*\([^,]+,\s*&\s*|\b(?=\w+\s*=\s*int\(input))(\w+)\s*[;)=]"
    r".{0,300}?(?:srand|seed|Random|mt19937\w*\s+\w+)\s*[({]\s*\1\s*[)}]|seed\((?:int\()?input\("
)


@dataclass(frozen=True)
class ProgramFile:
    """A source, a script or an executable. Its text is searched, not parsed, so an answer can be wrong."""

    path: Path
    language: Language | None = field(compare=False)  # None for a script or an executable
    sounds_like: FileName = field(compare=False)

    @cached_property
    def name(self) -> FileName:
        """What the name says, unless the text belies it, as that of a solution to `Make Connected` does."""
        name = self.sounds_like
        is_certain = name.is_exact and not name.is_affix
        match name.kind:
            case NameKind.GENERATOR if not is_certain:
                is_belied = self.reads_input and not self.varies
            case NameKind.CHECKER | NameKind.INTERACTOR if not is_certain:
                is_belied = self.reads_input and not (
                    self.takes_arguments or self.varies or self.testlib_role
                )
            case NameKind.GRADER:
                is_belied = not (self._drives_a_module if self.is_python else self.has_main and self.language)
            case _:
                is_belied = False
        return FileName(words_in(self.path.stem)) if is_belied else name

    @cached_property
    def text(self) -> str:
        """The start of the file, without comments. It is empty for a binary."""
        start = _start_of(self.path, _MOST_BYTES)
        if start.startswith((*_BINARY_STARTS, b"MZ")):
            return ""
        # Only in a loop's commands does the encoding matter, and finding it out is slow.
        is_plain = start.isascii() or (self.language and b"\0" not in start and b"system" not in start)
        text = start.decode("utf-8-sig", "replace") if is_plain else decode(start)
        text = re.sub(r"\r\n?", "\n", text)
        if self.is_python:
            return re.sub(r"(?m)^[ \t]*#.*", "", text)
        return without_comments(text) if self.language else text

    @property
    def is_python(self) -> bool:
        return self.language is not None and self.language.name == "python"

    @property
    def is_windows_script(self) -> bool:
        return self.path.suffix.lower() in _WINDOWS_SUFFIXES

    @property
    def is_shell(self) -> bool:
        return self.path.suffix.lower() in _SHELL_SUFFIXES or (
            not self.language and self.shows(r"\A#!.*sh\b")
        )

    @cached_property
    def testlib_role(self) -> Role | None:
        return next((role for call, role in _ROLE_OF_CALL.items() if f"{call}(" in self.text), None)

    @cached_property
    def starts_programs(self) -> bool:
        return self.shows(r"""(?:system|[pP]open)\s*\((?!\s*["'](?i:pause|cls|clear|color))|subprocess""")

    @cached_property
    def has_main(self) -> bool:
        return self.shows(_MAIN)

    @cached_property
    def is_functions_only(self) -> bool:
        """Whether it is code that cannot run until it is linked with a `main`, or imported."""
        if self.is_python:
            return self.shows(r"\bdef ") and not (self.reads_input or self.shows(_PRINTS))
        has_grader = self.language and (self.language.dialect or self.language.runtime == "jvm")
        includes_source = r'#\s*include\s*"[^"]*\.c\w*"|#\s*define.*\bmain\b'
        return bool(has_grader) and "{" in self.text and not (self.has_main or self.shows(includes_source))

    @cached_property
    def reads_input(self) -> bool:
        return self.shows(_READS)

    @cached_property
    def reads_nothing(self) -> bool:
        """Whether it is a whole program that plainly takes no input."""
        runs = self.has_main or (self.is_python and "(" in self.text and not self.is_functions_only)
        return runs and not (self.reads_input or self.shows(_OWN_LIBRARY))

    @property
    def reads_stdin(self) -> bool:
        """Whether it reads its standard input, and has not connected a file to that."""
        return self.shows(_READS_STDIN) and not self.shows(r"freopen[^;]*stdin|\w*stream\s+cin\b")

    @cached_property
    def reads_seed(self) -> bool:
        """Whether all that it takes from stdin is a seed."""
        return len(re.findall(r">>\s*\w+\s*>>|cin\s*>>|scanf|input\(", self.text)) == 1 and self.shows(
            _SEED_FROM_STDIN
        )

    @property
    def copes_without_input(self) -> bool:
        """Whether it looks for the end of its input, as a generator does that has default sizes."""
        return self.shows(r"if\s*\(\s*(?:!\s*\(\s*(?:std::)?cin\s*>>|scanf[^;{]*[!<=])|except EOFError")

    @cached_property
    def takes_arguments(self) -> bool:
        return self.shows(r"\bmain\s*\([^()]*,|(?i:argv|args\b|paramstr)|\$\{?[1-9@]")

    @property
    def takes_one_argument(self) -> bool:
        """Whether, as a checker, it would miss the output, which is the second argument."""
        places = set(re.findall(r"(?i)(?:argv\s*\[|paramstr\s*\()\s*([^\])]*)", self.text)) - {"0"}
        return places == {"1"} and not self.testlib_role and protocol_in(self.text) is CheckerProtocol.TESTLIB

    @property
    def needs_homemade_call(self) -> bool:
        """Whether, as a checker, it would see nothing of a test if it were called as a judge calls one."""
        is_whole = self.has_main or self.is_python
        is_deaf = is_whole and not self.takes_arguments and bool(self.reads_input or self.files_read)
        return is_deaf and protocol_in(self.text) is CheckerProtocol.TESTLIB

    @cached_property
    def varies(self) -> bool:
        return mentions_chance(self.text) or "argv[" in self.text

    @cached_property
    def writes_file(self) -> bool:
        return self.shows(r"""ofstream|fstream.*\bout\b|open\s*\([^\n;]*["']w[bt+]?["']|write_text""")

    @cached_property
    def files_written(self) -> list[str]:
        """The names of the files that it opens for writing, as far as it spells them out."""
        streams = "|".join(["ofstream", *re.findall(r"ofstream\s+(\w+)\s*;", self.text)])
        opening = rf"""\b(?:{streams})\b[^;\n"<]*"([^"\n]+)"|["']([^"'\n]+)["']\s*,\s*["'][wa][bt+]?["']"""
        return [base_name(first or second) for first, second in re.findall(opening, self.text)]

    @cached_property
    def files_read(self) -> list[str]:
        opened = re.findall(r"""(?:ifstream[\s\w]*|open\s*)[({]\s*["']([\w.-]+)["']""", self.text)
        names = dict.fromkeys(map(base_name, [*opened, *data_files_in(self.text)]))
        return [name for name in names if name not in self.files_written]

    @property
    def does_chores(self) -> bool:
        """Whether it is a script that uploads, packs or splits files, and solves nothing."""
        if not self.is_python:
            return False
        opens_files = self.shows(r"open\s*\(\s*[^0\s]") and not self.shows(r"stdin|input\s*\(|fileinput")
        is_for_a_judge = any(map(is_input_name, self.files_read))
        return self.shows(_CHORES) or (opens_files and not is_for_a_judge)

    @property
    def _drives_a_module(self) -> bool:
        return self.reads_input and self.shows(r"\bimport\b") and not self.starts_programs

    @property
    def prints_verdicts(self) -> bool:
        """As a program does that compares two functions of its own."""
        return self.shows(_VERDICT)

    @property
    def makes_inputs(self) -> bool:
        """Whether it prints random data out of nothing."""
        is_source = self.reads_nothing or self.reads_seed
        return is_source and self.varies and self.shows(_PRINTS) and not self.prints_verdicts

    def shows(self, pattern: str) -> bool:
        return re.search(pattern, self.text) is not None


def program_file(path: Path, languages: Mapping[str, Language], others: Container[Key] = ()) -> ProgramFile:
    return ProgramFile(path, languages.get(path.suffix.lower()), read_name(path.stem, others))


def files_in(folder: Path, languages: Mapping[str, Language]) -> list[ProgramFile]:
    """Return the sources and scripts, and the executables that have no source."""
    paths = sorted(path for path in folder.iterdir() if path.is_file() and not path.name.startswith("."))
    sources = [path for path in paths if path.suffix.lower() in languages]
    stems = {path.stem.lower() for path in sources}
    scripts = [path for path in paths if path.suffix.lower() in (*_SHELL_SUFFIXES, *_WINDOWS_SUFFIXES)]
    executables = [path for path in paths if path.stem.lower() not in stems and is_executable(path)]
    keys = {words_in(path.stem) for path in sources}
    return [program_file(path, languages, keys) for path in dict.fromkeys([*sources, *scripts, *executables])]


def is_executable(path: Path) -> bool:
    if os.name == "nt":
        return path.suffix.lower() == ".exe"
    # Every file on a Windows drive has the permission, so the content has to agree.
    if path.suffix.lower() not in ("", ".exe", ".sh") or not os.access(path, os.X_OK):
        return False
    return _start_of(path, 4).startswith((*_BINARY_STARTS, b"#!"))


def _start_of(path: Path, size: int) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(size)
    except OSError:  # it matters only if the file gets a role, and then the build says so
        return b""
