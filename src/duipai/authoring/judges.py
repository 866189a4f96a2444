"""The checker or interactor of a package, as one source file."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from duipai.authoring.embed import Embedded, encoded, inside, with_local_headers
from duipai.authoring.package import Material
from duipai.comparing.comparison import Comparison
from duipai.comparing.tolerance import Tolerance
from duipai.errors import CompileError, ConfigError
from duipai.i18n import _
from duipai.model import Role
from duipai.toolchains import testlib
from duipai.toolchains.builder import Builder
from duipai.toolchains.locate import Source
from duipai.toolchains.sources import code_only
from duipai.workspace.settings import Settings


def comparison_code(comparison: Comparison) -> str:
    """C++ that defines COMPARISON, and the functions that apply it."""
    tolerance = comparison.tolerance or Tolerance()
    switches = (comparison.ignore_case, comparison.any_order, comparison.tolerance, tolerance.exact_integers)
    values = [
        f"duipai::{comparison.spacing.name}",
        *("true" if switch else "false" for switch in switches),
        *(f"{float(error)}L" for error in (tolerance.absolute, tolerance.relative)),
    ]
    return inside("comparing.h") + f"\nconstexpr duipai::Comparison COMPARISON{{{', '.join(values)}}};\n\n"


def judging_role(material: Material) -> Role:
    if material.has(Role.INTERACTOR) and material.has(Role.CHECKER):
        raise ConfigError(
            _("This judge runs no checker after an interactor."),
            _("Have the interactor give the verdict itself, and remove the checker."),
        )
    return Role.INTERACTOR if material.has(Role.INTERACTOR) else Role.CHECKER


def cpp_judge(material: Material, *, with_testlib: bool) -> str:
    """The setter's program with its local headers, or else ours for the comparison."""
    role = judging_role(material)
    if not (source := material.workspace.roles.get(role)):
        return comparison_code(material.comparison) + inside("checker.cc")
    if source.arguments or dialect_of(source, material.settings) != "c++":
        raise ConfigError(
            _("The {role} {name} cannot go into this package.").format(role=role.word, name=source.name),
            _("Give it as a C++ source without arguments."),
        )
    return with_local_headers(source.path, testlib_of(source, material.settings) if with_testlib else None)


def kattis_judge(material: Material) -> bytes:
    role = judging_role(material)
    if re.search(r"\b(?:quitp|_pc)\s*\(", code_only(cpp_judge(material, with_testlib=False))):
        raise ConfigError(
            _("The {role} gives partial points, which duipai cannot pass on to Kattis.").format(
                role=role.word
            ),
            _("Have it only accept or reject, or export for hydro or luogu."),
        )
    adapter = f"#define DUIPAI_INTERACTIVE {int(role is Role.INTERACTOR)}\n{inside('kattis.h')}"
    return _adapted(cpp_judge(material, with_testlib=True), adapter)


def hydro_judge(material: Material) -> bytes:
    text = cpp_judge(material, with_testlib=False)
    speaks_testlib = not material.has(judging_role(material)) or testlib.is_included(encoded(text))
    return encoded(text) if speaks_testlib else _adapted(text, inside("hydro.h"))


def _adapted(text: str, adapter: str) -> bytes:
    program = Embedded(text)
    main = "int main(int argc, char **argv) { duipai::run_adapted((duipai::Main)duipai_main, argc, argv); }\n"
    return encoded("\n".join([program.includes, inside("hosting.h"), adapter, program.body(), main]))


@contextmanager
def building_as_cpp14(settings: Settings, message: str, hint: str) -> Iterator[Builder]:
    """As Hydro and Luogu do, without the setter's flags. What does not compile is reported in these words."""
    try:
        yield Builder(replace(settings.build, cxxflags="-std=c++14"))
    except CompileError as error:
        evidence = "\n".join(line for line in error.evidence.splitlines() if " note: " not in line)
        raise CompileError(message, hint, evidence) from None


def dialect_of(source: Source, settings: Settings) -> str | None:
    language = None if source.home else Builder(settings.build).language_of(source.path)
    return language.dialect if language else None


def testlib_of(source: Source, settings: Settings) -> Path | None:
    """The copy of testlib.h that the source is built with, if it uses one."""
    if not dialect_of(source, settings) or not testlib.is_included(encoded(with_local_headers(source.path))):
        return None
    builder = Builder(settings.build)
    return testlib.find_header(builder.tool_for(builder.languages[".cpp"]), [], [source.path.parent])
