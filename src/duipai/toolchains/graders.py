"""Works out how a grader and a solution fit together, in the languages that have no linker to do it."""

import re
import sys
from collections.abc import Mapping
from pathlib import Path

from duipai.toolchains.languages import Language
from duipai.toolchains.program import Runtime
from duipai.toolchains.sources import imported_names, java_classes


def grader_among(linked: Mapping[str, str], solution: str, language: Language) -> str | None:
    """Return the name of the linked source that the program starts from, or None if the solution does.

    `linked` holds the texts by file name.
    """
    if language.runtime == Runtime.JVM:
        return next((name for name, text in linked.items() if java_classes(text)[1]), None)
    if not (linked and language.imports):
        return None
    imported = _modules_in("\n".join([solution, *linked.values()]), language)
    return next((name for name in linked if Path(name).stem not in imported), None)


def module_name(path: Path, solution: str, linked: Mapping[str, str], language: Language) -> str:
    """Return the name under which the grader imports the solution, whatever the solution's file is called."""
    if not (name := grader_among(linked, solution, language)):
        return path.stem
    grader, words = linked[name], set(re.findall(r"\w+", solution))
    taken = {*sys.stdlib_module_names, *map(_stem_of, linked), *_modules_in(solution, language)}

    def likelihood(module: str) -> tuple[bool, ...]:
        members = re.findall(rf"\b{re.escape(module)}\s*(?:\.|::|import\b)\s*(\w+)", grader)
        is_beside = path.with_name(module + path.suffix).exists()
        defines_members = bool(members) and words.issuperset(members)
        return module == path.stem, defines_members, module in words, is_beside

    # Of equals the last wins, since people import their own modules last.
    modules = (module for module in reversed(_modules_in(grader, language)) if module not in taken)
    return max(modules, key=likelihood, default=path.stem)


def _modules_in(text: str, language: Language) -> list[str]:
    return [stem for name in imported_names(text, language) if (stem := _stem_of(name))]


def _stem_of(name: str) -> str:
    return name.rpartition("/")[2].partition(".")[0]
