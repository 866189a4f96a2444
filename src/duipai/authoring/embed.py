"""Turns a C or C++ program into text that can stand in one C++ file beside other programs."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

from duipai.text import decode, without_bom
from duipai.toolchains import testlib
from duipai.toolchains.sources import code_only, global_names

_INSIDE = Path(__file__).with_name("inside")
_INCLUDE = re.compile(r'(?m)^[ \t]*#[ \t]*include[ \t]*[<"]([^>"\n]+)[>"]')
_ONCE = re.compile(r"(?m)^[ \t]*#[ \t]*pragma[ \t]+once\b")
_DIRECTIVE = re.compile(r"(?m)^[ \t]*#(?:.*\\\n)*.*")
_MAIN = re.compile(r"(\w\s+)?\b(main)\s*\([^(){};]*\)[^{};()]*\{")
# People include these out of habit. No judge has them, so they must not work here either.
_WINDOWS_HEADERS = {"windows.h", "conio.h", "direct.h", "process.h"}
# For trying a package out on the setter's machine, with the line ends that the judge has.
_TESTLIB_ON_WINDOWS = "#ifdef _WIN32\n#include <windows.h>\n#define FOR_LINUX\n#endif\n"
_CPP_KEYWORDS = (
    "catch class delete explicit export friend mutable namespace new operator private protected public "
    "template this throw try typeid typename using virtual"
)
_C_MACROS = {
    **{word: f"{word}_" for word in _CPP_KEYWORDS.split()},
    **{f"{name}(...)": f"duipai::untyped({name}(__VA_ARGS__))" for name in ("malloc", "calloc", "realloc")},
    "restrict": "__restrict__",
    "_Bool": "decltype(0 < 1)",
}


def inside(*names: str) -> str:
    """Return the text of these files of ours from `inside/`."""
    return "\n".join((_INSIDE / name).read_text(encoding="utf-8") for name in names)


def encoded(text: str) -> bytes:
    """Return a source's bytes. Its text is held as Latin-1, so its strings survive in any encoding."""
    return text.encode("latin-1")


def c_string(text: str) -> str:
    escaped = re.sub(rb"[^\w .,={}+-]", lambda byte: b"\\%03o" % ord(byte[0]), text.encode())
    return f'"{escaped.decode()}"'


def with_local_headers(path: Path, testlib_header: Path | None = None) -> str:
    """Return the source with the headers from its folder pasted in.

    testlib.h is pasted only if it is given.
    """
    done: set[Path] = set()

    def pasted(file: Path, open_files: tuple[Path, ...]) -> str:
        if file in done or file in open_files:
            return ""
        text = _read(file)
        if _ONCE.search(text) or file == testlib_header:
            done.add(file)

        def replacement(include: re.Match[str]) -> str:
            name = decode(encoded(include[1]))
            nearby = (folder / name for folder in (file.parent, path.parent) if (folder / name).is_file())
            header = testlib_header if name == testlib.NAME else next(map(Path.resolve, nearby), None)
            return pasted(header, (*open_files, file)) + "\n" if header else include[0]

        code = code_only(text)
        return _INCLUDE.sub(
            lambda include: (
                replacement(include) if "#" in code[include.start() : include.end()] else include[0]
            ),
            _ONCE.sub(lambda once: " " * len(once[0]), text),
        )

    return pasted(path.resolve(), ())


@dataclass(frozen=True)
class Embedded:
    """Holds a program whose `main` is called `duipai_main`, and whose macros end where it does."""

    text: str
    is_c: bool = False

    @property
    def includes(self) -> str:
        """Return the system's headers, which have to come before any namespace or macro of ours."""
        names = dict.fromkeys(
            name for name in _INCLUDE.findall(self.text) if name.lower() not in _WINDOWS_HEADERS
        )
        lines = "".join(f"#if __has_include(<{name}>)\n#include <{name}>\n#endif\n" for name in names)
        return lines + (_TESTLIB_ON_WINDOWS if "ON_WINDOWS" in self.text else "")

    def body(self, namespace: str = "", macros: Mapping[str, str] = {}) -> str:
        text = _with_returning_main(_INCLUDE.sub("", self.text))
        macros = {"main": "duipai_main", "exit": "duipai_exit", **macros}
        if self.is_c:
            text = _with_pointer_conversions(text)
            own_bool = () if "stdbool.h" in self.text else ("bool", "true", "false")
            macros = macros | _C_MACROS | {word: f"{word}_" for word in own_bool}
        text = _with_macros(_in_namespace(text, namespace) if namespace and not self.is_c else text, macros)
        text = f"namespace {namespace} {{\n{text}}}\n" if namespace else text
        return f"#pragma GCC push_options\n{text}#pragma GCC pop_options\n"


def _read(path: Path) -> str:
    return without_bom(path.read_bytes()).replace(b"\r\n", b"\n").decode("latin-1")


def _statements_only(text: str) -> str:
    """Return the text with its strings, comments and directives blanked, so that positions stay the same."""
    return _DIRECTIVE.sub(
        lambda found: " " * len(found[0]), code_only(re.sub(r"(?<=\d)'(?=\d\d)", "0", text))
    )


def _with_returning_main(text: str) -> str:
    """Give `main` a type and a `return 0`, which it may not leave out once it is renamed."""
    code = _statements_only(text)
    insertions: list[tuple[int, str]] = []
    for main in _MAIN.finditer(code):
        braces = [main.end() + brace.start() for brace in re.finditer(r"[{}]", code[main.end() :])]
        depths = accumulate(1 if code[at] == "{" else -1 for at in braces)
        end = next((at for at, depth in zip(braces, depths, strict=True) if depth < 0), code.rfind("}"))
        before = code[: main.start(2)]
        if before.count("{") == before.count("}") and not before.rstrip().endswith(":"):
            insertions += [(end, ";return 0;"), (main.start(2), "" if main[1] else "signed ")]
    return _with_insertions(text, insertions)


def _in_namespace(text: str, namespace: str) -> str:
    """Make names mean in a namespace what they meant outside one."""
    code = _statements_only(text)
    own_names = global_names(code) - {"std"}
    rooted = re.finditer(r"(?:[^\w\s>]|\breturn|\s>+)\s*(::)\s*(\w+)", code)
    text = _with_insertions(
        text, [(name.start(1), f" {namespace}") for name in rooted if name[2] in own_names]
    )
    # A program's own max(int, int) would hide std::max, and silently cut a long long down.
    hiding = re.findall(r"(?:^|[;}])\s*(?:\w+\s+)+(max|min|swap)\s*\([^()]*\)\s*\{", code)
    visible = dict.fromkeys(hiding if re.search(r"\busing\s+namespace\s+std\b", code) else ())
    return "".join(f"using std::{name};\n" for name in visible) + text


def _with_pointer_conversions(text: str) -> str:
    """Convert `void *` as C does, for lines such as `const int *x = a;` in a function given to qsort."""
    code = _statements_only(text)
    untyped = set(re.findall(r"\bvoid\s*(?:const\s*)?\*\s*(\w+)", code))
    uses = [use for use in re.finditer(r"\*\s*\w+\s*=\s*(\w+)\s*[,;]", code) if use[1] in untyped]
    wrappers = ([(use.start(1), "duipai::untyped("), (use.end(1), ")")] for use in uses)
    return _with_insertions(text, [insertion for wrapper in wrappers for insertion in wrapper])


def _with_macros(text: str, macros: Mapping[str, str]) -> str:
    ours = [name.partition("(")[0] for name in macros]
    names = dict.fromkeys([*ours, *re.findall(r"(?m)^[ \t]*#[ \t]*(?:define|undef)[ \t]+(\w+)", text)])
    return "\n".join(
        [
            *(f'#pragma push_macro("{name}")' for name in names),
            *(f"#undef {name}" for name in ours),
            *(f"#define {name} {value}" for name, value in macros.items()),
            text + "\n",
            *(f'#pragma pop_macro("{name}")' for name in names),
            "",
        ]
    )


def _with_insertions(text: str, insertions: Iterable[tuple[int, str]]) -> str:
    for at, inserted in sorted(insertions, reverse=True):
        text = text[:at] + inserted + text[at:]
    return text
