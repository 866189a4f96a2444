"""Defines the options that commands share.

Each means the same everywhere, and is a keyword of the Python API.
"""

from collections.abc import Callable
from typing import Any

import click

from duipai.cli.frame import LANGUAGES
from duipai.i18n import _

LIMITS = ("time_limit", "memory_limit", "input_file", "output_file")
BUILDING = ("compiler", "cxxflags", "python")
JUDGES = ("checker", "validator", "interactor")
PROGRAM = click.Path(readable=False)  # any text, which a shell completes as a file's name
_PROGRAMS = ("PROGRAM", "CHECKER", "FILE")


type _Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


def _value(*names: str, metavar: str, help: str, type: type = str) -> _Decorator:
    return click.option(*names, metavar=metavar, help=help, type=PROGRAM if metavar in _PROGRAMS else type)


def _switch(*names: str, help: str) -> _Decorator:
    # Unset, not false, so that duipai.toml can still turn it on.
    return click.option(*names, is_flag=True, default=None, help=help)


_OPTIONS: dict[str, Callable[[Any], Any]] = {
    "gen": _value("--gen", metavar="PROGRAM", help=_("The generator: a source, an executable or a command.")),
    "ref": _value("--ref", metavar="PROGRAM", help=_("The reference: the brute force or trusted program.")),
    "sol": _value("--sol", metavar="PROGRAM", help=_("The solution under test.")),
    "checker": _value(
        "--checker",
        metavar="CHECKER",
        help=_("lines (the default), tokens, exact, float:1e-6, a testlib name such as wcmp, or a program."),
    ),
    "validator": _value("--validator", metavar="PROGRAM", help=_("A program that rejects illegal inputs.")),
    "interactor": _value("--interactor", metavar="PROGRAM", help=_("The interactor of the problem.")),
    "statement": _value(
        "--statement", metavar="FILE", help=_("The statement: Markdown, text, HTML, TeX or PDF.")
    ),
    "no_ref": _switch("--no-ref", help=_("Run without a reference, and look for crashes and timeouts.")),
    "tests": _value("-n", "--tests", metavar="N", type=int, help=_("The number of tests.")),
    "duration": _value("--for", "duration", metavar="TIME", help=_("Stop after this long, such as 30s.")),
    "time_limit": _value("--time-limit", metavar="TIME", help=_("The solution's CPU time (default 2s).")),
    "memory_limit": _value("--memory-limit", metavar="SIZE", help=_("The solution's memory (default 512m).")),
    "input_file": _value("--input-file", metavar="NAME", help=_("The file that the programs read.")),
    "output_file": _value("--output-file", metavar="NAME", help=_("The file that the programs write.")),
    "compiler": _value("--compiler", metavar="COMMAND", help=_("The C++ compiler.")),
    "cxxflags": _value("--cxxflags", metavar="FLAGS", help=_("The C++ flags (default -O2).")),
    "python": _value("--python", metavar="COMMAND", help=_("The Python interpreter, such as pypy3.")),
    "seed": _value("--seed", metavar="N", type=int, help=_("Repeat the run that printed this seed.")),
    "jobs": _value("-j", "--jobs", metavar="N", type=int, help=_("Tests at a time (default: one per core).")),
    "cluster": _value("--cluster", metavar="ADDRESS", help=_("Run the tests on this Dask cluster.")),
    "no_shrink": _switch("--no-shrink", help=_("Keep a failing input as it is.")),
    "no_explore": _switch("--no-explore", help=_("Try only the generator's own inputs.")),
    "no_audit": _switch("--no-audit", help=_("Skip the sanitizer and coverage checks.")),
    "html": click.option("--html", is_flag=True, help=_("Also save a failure as a web page.")),
    "noi": _switch("--noi", help=_("Judge as NOI does: exact file names, static memory and C++14.")),
    "stop_first": _switch("--stop-first", help=_("Stop at the first failed test.")),
}
_ALWAYS = [
    # A good value never gets here: see choose_language.
    click.option(
        "--lang", type=click.Choice(LANGUAGES), expose_value=False, help=_("The language of messages.")
    ),
    click.option("--json", "as_json", is_flag=True, help=_("Print one JSON object and nothing else.")),
]


def options(*names: str) -> _Decorator:
    """Give a command these options, and --lang and --json."""

    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        for option in reversed([*(_OPTIONS[name] for name in names), *_ALWAYS]):
            function = option(function)
        return function

    return decorate
