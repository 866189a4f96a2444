"""Gives the checker or interactor of a package, as one source file."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from duipai.authoring.embed import Embedded, encoded, inside, with_local_headers
from duipai.authoring.material import Material
from duipai.comparing.comparison import Comparison
from duipai.comparing.tolerance import Tolerance
from duipai.comparing.whitespace import Spacing
from duipai.errors import CompileError, ConfigError
from duipai.folders import entries_of
from duipai.formats.problem import located
from duipai.i18n import _
from duipai.judging.protocols import CheckerProtocol, protocol_in
from duipai.model import Role
from duipai.text import decode
from duipai.toolchains import testlib
from duipai.toolchains.builder import Builder
from duipai.toolchains.locate import Source
from duipai.toolchains.sources import code_only
from duipai.workspace.build import runnable
from duipai.workspace.settings import Settings

_SCORING_PROTOCOLS = (CheckerProtocol.LEMON, CheckerProtocol.SYZOJ, CheckerProtocol.CMS)
# These differ from one that our checker has only in what they allow after the last token.
_NEAREST = {
    Spacing.ANY_LINE_END: Spacing.OPTIONAL_FINAL_EMPTY_LINES,
    Spacing.OPTIONAL_FINAL_NEWLINE: Spacing.OPTIONAL_FINAL_EMPTY_LINES,
    Spacing.HYDRO_LINES: Spacing.LINES,
}


def comparison_code(comparison: Comparison) -> str:
    """C++ that defines COMPARISON, and the functions that apply it."""
    tolerance = comparison.tolerance or Tolerance()
    switches = (comparison.ignore_case, comparison.any_order, comparison.tolerance, tolerance.exact_integers)
    values = [
        f"duipai::{_NEAREST.get(comparison.spacing, comparison.spacing).name}",
        *("true" if switch else "false" for switch in switches),
        *(f"{float(error)}L" for error in (tolerance.absolute, tolerance.relative)),
    ]
    return inside("comparing.h") + f"\nconstexpr duipai::Comparison COMPARISON{{{', '.join(values)}}};\n\n"


def judge_source(material: Material) -> Source | None:
    """Return the problem's interactor, or else its checker. In a folder, that is the only C++ source."""
    problem = material.problem
    if not (judge := problem.interactor or problem.checker):
        return None
    source = located(judge.source, problem.folder)
    inner = [path for path in entries_of(source.path) if path.suffix in (".cpp", ".cc")]
    return (
        Source(inner[0].name, inner[0]) if len(inner) == 1 else runnable(source, material.workspace.builder())
    )


def cpp_judge(material: Material, *, with_testlib: bool) -> str:
    """Return the checker or interactor with its local headers, or else our checker for the comparison."""
    if not (source := judge_source(material)):
        return comparison_code(material.comparison) + inside("checker.cc")
    settings = material.workspace.settings
    if source.arguments or dialect_of(source, settings) != "c++":
        raise ConfigError(
            _("The {role} {name} cannot go into this package.").format(
                role=_role_in(material).word, name=source.name
            ),
            _("Give it as a C++ source without arguments."),
        )
    text = with_local_headers(source.path)
    checker = material.problem.checker
    if checker and checker.protocol is CheckerProtocol.POLYGON and _gives_points(text):
        message = _("The checker gives points out of each test's worth, as only Polygon reads them.")
        raise ConfigError(message, _("Have it give a fraction from 0 to 1, and name it with --checker."))
    return with_local_headers(source.path, testlib_of(source, settings)) if with_testlib else text


def kattis_judge(material: Material) -> bytes:
    role = _role_in(material)
    if _gives_points(cpp_judge(material, with_testlib=False)):
        raise ConfigError(
            _("The {role} gives partial points, which duipai cannot pass on to Kattis.").format(
                role=role.word
            ),
            _("Have it only accept or reject, or export for hydro or luogu."),
        )
    adapter = f"#define DUIPAI_INTERACTIVE {int(role is Role.INTERACTOR)}\n{inside('kattis.h')}"
    return _adapted(cpp_judge(material, with_testlib=True), adapter)


def kattis_validator(source: Source, settings: Settings) -> bytes:
    return _adapted(
        with_local_headers(source.path, testlib_of(source, settings)), inside("kattis_validator.h")
    )


def hydro_judge(material: Material, *, with_testlib: bool = False) -> bytes:
    """Return a program that starts its stderr with testlib's verdict, which Hydro and LemonLime read."""
    speaks_testlib = not judge_source(material) or testlib.is_included(
        encoded(cpp_judge(material, with_testlib=False))
    )
    text = cpp_judge(material, with_testlib=with_testlib)
    return encoded(text) if speaks_testlib else _adapted(text, inside("hydro.h"))


def may_give_points(material: Material) -> bool:
    """Tell whether the checker or the interactor may give a test a part of its points."""
    if not (source := judge_source(material)):
        return False
    checker = material.problem.checker
    text = decode(source.path.read_bytes()) if source.path.is_file() else ""
    writes_score = checker and (checker.protocol or protocol_in(text)) in _SCORING_PROTOCOLS
    return bool(writes_score) or _gives_points(text) or bool(re.search(r"score(_multiplier)?\.txt", text))


def _role_in(material: Material) -> Role:
    return Role.INTERACTOR if material.problem.interactor else Role.CHECKER


def _gives_points(text: str) -> bool:
    return bool(re.search(r"\b(?:quitp|_pc)\s*\(", code_only(text)))


def _adapted(text: str, adapter: str) -> bytes:
    program = Embedded(text)
    main = "int main(int argc, char **argv) { duipai::run_adapted((duipai::Main)duipai_main, argc, argv); }\n"
    return encoded("\n".join([program.includes, inside("hosting.h"), adapter, program.body(), main]))


@contextmanager
def building_as_cpp14(settings: Settings, message: str, hint: str) -> Iterator[Builder]:
    """Yield a builder without the setter's flags, as on Hydro. A compile error gets this message and hint."""
    try:
        yield Builder(replace(settings.build, cxxflags="-std=c++14"))
    except CompileError as error:
        evidence = "\n".join(line for line in error.evidence.splitlines() if " note: " not in line)
        raise CompileError(message, hint, evidence) from None


def dialect_of(source: Source, settings: Settings) -> str | None:
    language = None if source.home else Builder(settings.build).language_of(source.path)
    return language.dialect if language else None


def testlib_of(source: Source, settings: Settings) -> Path | None:
    """Return the copy of testlib.h that the source is built with, if it uses one."""
    if not dialect_of(source, settings) or not testlib.is_included(encoded(with_local_headers(source.path))):
        return None
    builder = Builder(settings.build)
    return testlib.find_header(builder.tool_for(builder.languages[".cpp"]), [], [source.path.parent])
