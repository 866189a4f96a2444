"""Defines `duipai-tester`, which has the command line of Timus TESTER."""

import sys
from pathlib import Path

import click
from rich.console import Console

from duipai.cli.frame import Status, choose_language, run_command
from duipai.errors import ConfigError, DuipaiError
from duipai.folders import Folder
from duipai.formats.timus import INI_NAME, TesterSettings, read_timus
from duipai.grading.tester import judge_by, time_command, validate_by, write_template
from duipai.i18n import _
from duipai.model import Verdict
from duipai.report.terminal import error_report, new_console, plain
from duipai.report.tester import measures, tested_report, tester_summary, usage, validation_report
from duipai.toolchains.locate import split_command


def main() -> None:
    # Click cannot read `-ini:file`, and the program's own arguments must pass untouched.
    words = choose_language(sys.argv[1:])
    run_command(click.Command("duipai-tester", callback=lambda: _dispatch(words, new_console())), [])


def _dispatch(words: list[str], console: Console) -> Status:
    mode, _colon, value = words[0].partition(":") if words else ("", "", "")
    match mode.lower():
        case "-?" | "/?" | "-h" | "--help":
            console.print(usage())
        case "-genini":
            console.print(_("Wrote {path}").format(path=write_template()))
        case "-run" if value.strip():
            result = time_command([*split_command(value), *words[1:]])
            console.print(plain(f"{measures(result)}\n{result.message}".strip()))
            return Status.SOLUTION_FAILED if result.failed else Status.DONE
        case "-ini" if value:
            return _use_settings(value, words[1:], console)
        case _:
            return _use_settings(INI_NAME, words, console)
    return Status.DONE


def _use_settings(name: str, words: list[str], console: Console) -> Status:
    if words and words[0].startswith("-") and words[0].lower() != "-v":
        raise ConfigError(_("There is no option {option}.").format(option=words[0]), usage())
    if not (path := Folder(Path.cwd()).file(name)):
        message = _("The file {name} is missing.").format(name=name)
        raise ConfigError(message, _("duipai-tester -genini writes one."))
    tester = read_timus(path, Path.cwd())
    try:
        passed = _passes(tester, words, console)
        status = Status.DONE if passed else Status.SOLUTION_FAILED
    except DuipaiError as error:  # shown here, so that the pause lets it be read
        new_console(stderr=True).print(error_report(error))
        status = Status.ERROR
    if tester.pause:
        click.pause(_("Press any key..."))  # it does nothing without a terminal
    return status


def _passes(tester: TesterSettings, words: list[str], console: Console) -> bool:
    if words and words[0].lower() == "-v":
        validity = validate_by(tester, words[1:])
        for line in validation_report(validity):
            console.print(line)
        return validity.valid
    result = judge_by(tester, words, lambda tested: console.print(tested_report(tested, tester)))
    console.print(tester_summary(result, tester))
    return result.verdict is Verdict.AC
