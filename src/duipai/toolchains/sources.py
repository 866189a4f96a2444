"""Reads what a source's text shows, and makes the copy of it that is built."""

import os
import re
from collections.abc import Callable, Iterator
from itertools import chain, islice
from pathlib import Path, PureWindowsPath

from duipai.text import decode
from duipai.toolchains.languages import Language

# A string or comment that is never closed must not be scanned again from each of its letters.
_STRING = r'"(?:\\.|[^"\\\n])*"?' + r"|'(?:\\.|[^'\\\n]){0,200}'"
C_COMMENT = r"//[^\n]*|/\*[\s\S]*?(?:\*/|\Z)"
_DATA_FILE = r"(?i:[^\x00-\x1f\"'<>|*?%{}]{0,200}[\w)]\.(?:in|inp|input|out|output|ans|ok|txt|dat|tmp|log))"
_OPENING = r"(?:File|Reader|fstream\s*|[Oo]pen|Paths?\.|[Aa]ssign)\w{0,20}\s*[({]\s*(?:\w+\s*,\s*)?"
_MOST_GUESSED_NAMES = 32
_CHANCE = r"(?i)rand|time|clock|chrono|shuffle|entropy|rdtsc|getpid|\bdate\b|instant|tick|secrets|uuid"


def mentions_chance(text: str) -> bool:
    return re.search(_CHANCE, text) is not None


def data_files_in(text: str) -> list[str]:
    """Return the paths of data files that a source spells out."""
    return list(dict.fromkeys(found[2] for found in re.finditer(rf"""(["'])({_DATA_FILE})\1""", text)))


def guessed_inputs_in(text: str) -> list[str]:
    """Guess at input files that have no usual ending, or whose names are joined, as in `name + ".in"`."""
    opened = re.findall(rf"""{_OPENING}["'](\w[\w.-]{{0,40}})["']""", text)
    endings = re.findall(r"""(?i)["'](\.inp?)["']""", text)
    stems = re.findall(r"""["']([\w-]{1,40})["']""", text) if endings else []
    names = (stem + ending for stem in dict.fromkeys(stems) for ending in dict.fromkeys(endings))
    return list(islice(chain(dict.fromkeys(opened), names), _MOST_GUESSED_NAMES))


def data_files_in_executable(content: bytes) -> list[str]:
    names = re.finditer(rb"(?<=[\x00-\x1f])[\w-]{1,40}\.(?:in|inp|txt)(?=\x00)", content)
    return list(dict.fromkeys(found[0].decode() for found in names))


def base_name(path: str) -> str:
    return PureWindowsPath(path).name  # which splits at both kinds of slash


def with_local_paths(text: str) -> str:
    """Return the text with each data file moved into the working folder, where it can overwrite nothing."""
    return re.sub(
        rf"""(["'])({_DATA_FILE})\1""", lambda found: found[1] + base_name(found[2]) + found[1], text
    )


def seeded(text: str, language: Language) -> str:
    """Return the text with its clocks and entropy following the test's seed. Lines keep their numbers."""
    rewritten = text
    for pattern, replacement in language.rewrites:
        rewritten = re.sub(pattern, _in_code_only(rewritten, replacement), rewritten)
    return text if rewritten == text else f"{rewritten}\n{language.appendix}"


def imported_names(text: str, language: Language) -> list[str]:
    """Return the modules that a source may be importing, as it spells them."""
    lists = re.findall(language.imports, text) if language.imports else []
    return list(dict.fromkeys(word for names in lists for word in re.findall(r"(?:^|,)\s*([^\s,]+)", names)))


def local_imports(path: Path, language: Language) -> list[Path]:
    """Return the sources in and below a source's folder that it imports, and those that they import."""
    found = [path]
    for file in found:
        names = imported_names(file.read_text("latin-1"), language) if os.path.isfile(file) else []
        routes = [name if "/" in name else name.replace(".", "/").lstrip("/") for name in names]
        bases = dict.fromkeys([file.parent, path.parent])
        places = (
            os.path.normpath(base / route) for base in bases for route in routes if route and route.isascii()
        )
        modules = (module for place in places for module in _modules_at(place, path.suffix))
        found += [it for it in dict.fromkeys(modules) if it not in found and it.is_relative_to(path.parent)]
    return found[1:]


def _modules_at(place: str, suffix: str) -> list[Path]:
    """Return the source that an import of this path means, or the sources of the package there."""
    if os.path.isfile(file := place.removesuffix(suffix) + suffix):
        return [Path(file)]
    return sorted(Path(place).glob(f"*{suffix}")) if os.path.isdir(place) else []


def local_headers(path: Path) -> list[Path]:
    """Return the files that a source includes from its own folder, and those that they include."""
    found = [path]
    for file in found:
        names = re.findall(r'#\s*include\s*"([^"\n\0]+)"', decode(file.read_bytes()))
        headers = dict.fromkeys((file.parent / name).resolve() for name in names)
        found += [header for header in headers if header not in found and os.path.isfile(header)]
    return found[1:]


def java_classes(text: str) -> tuple[str | None, str | None]:
    """Return the public class, which names the file, and the full name of the class that has `main`."""
    code = code_only(text)
    package = re.search(r"\bpackage\s+([\w.]+)\s*;", code)
    public = main = None
    for declaration, body in _top_level_blocks(code):
        if named := re.search(r"\b(?:class|enum|interface|record)\s+([\w$]+)", declaration):
            is_public = re.search(r"\bpublic\b", declaration)
            public = named[1] if is_public else public
            if re.search(r"\bvoid\s+main\s*\(", body) and (is_public or not main):
                main = f"{package[1]}.{named[1]}" if package else named[1]
    return public, main


def global_variables(text: str) -> set[str]:
    return global_names(text, before=",;=[")


def global_names(text: str, before: str = ",;=[({") -> set[str]:
    """Return roughly the names that a C or C++ source declares outside every function and class."""
    depth, names = 0, set()
    for token in re.finditer(rf"[{{}}()]|\b\w+(?=\s*[{re.escape(before)}])", code_only(text)):
        depth += (token[0] in "{(") - (token[0] in "})")
        if not depth and token[0].isidentifier():
            names.add(token[0])
    return names


def _top_level_blocks(code: str) -> Iterator[tuple[str, str]]:
    depth = declared = opened = 0
    for brace in re.finditer(r"[{}]", code):
        depth += 1 if brace[0] == "{" else -1
        if brace[0] == "{" and depth == 1:
            opened = brace.start()
        elif depth == 0:
            yield code[declared:opened], code[opened : brace.end()]
            declared = brace.end()


def code_only(text: str) -> str:
    """Return the text with its strings and comments blanked out."""
    return re.sub(f"{_STRING}|{C_COMMENT}", lambda found: " " * len(found[0]), text)


def without_comments(text: str) -> str:
    return re.sub(f"({_STRING})|{C_COMMENT}", lambda found: found[1] or " ", text)


def _in_code_only(text: str, replacement: str) -> Callable[[re.Match[str]], str]:
    code = code_only(text)
    return lambda found: (
        found[0] if code[found.start() : found.end()].isspace() else found.expand(replacement)
    )
