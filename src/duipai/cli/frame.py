"""Handles what surrounds every command: the language, interruption, errors and the exit status."""

import gc
import io
import json
import locale
import os
import re
import signal
import sys
import time
from collections.abc import Mapping
from enum import IntEnum
from typing import NoReturn

import click

from duipai.errors import AmbiguityError, DuipaiError
from duipai.i18n import _, set_language

LANGUAGES = ("en", "zh")
_DEAF_SECONDS = 1


class Status(IntEnum):
    """These are the exit statuses of every command."""

    DONE = 0
    SOLUTION_FAILED = 1
    ERROR = 2
    INTERRUPTED = 130


def choose_language(arguments: list[str]) -> list[str]:
    """Set the language before any help text is made. Returns the arguments without --lang."""
    for code in LANGUAGES:
        for spelling in (["--lang", code], [f"--lang={code}"]):
            for at in range(len(arguments)):
                if arguments[at : at + len(spelling)] == spelling:
                    _speak(code)
                    return arguments[:at] + arguments[at + len(spelling) :]
    variables = (os.environ.get(name) for name in ("LC_ALL", "LC_MESSAGES", "LANG"))
    system = next(filter(None, variables), None) or locale.getlocale()[0] or ""
    _speak("zh" if system.lower().startswith(("zh", "chinese")) else "en")
    return arguments


def _speak(language: str) -> None:
    set_language(language)
    if language == "zh":
        from duipai.cli.chinese import translate_click

        translate_click()


def run_command(command: click.Command, arguments: list[str]) -> NoReturn:
    """Run a command whose function returns the Status, and exit."""
    # Collecting at the usual pace, and again on exit, would be a tenth of a short command's time.
    gc.set_threshold(50_000)
    _stop_on_signals()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a console's code page may lack a character
    try:
        status = command.main(arguments, standalone_mode=False)
    except DuipaiError as error:
        status = _fail(error, arguments)
    except click.UsageError as error:
        hint = _("See {command} --help.").format(command=error.ctx.command_path if error.ctx else "duipai")
        message = re.sub(r"(?<=')\.$", _("."), error.format_message())  # Click adds this one untranslated
        status = _fail(DuipaiError(message, hint), arguments)
    except OSError as error:
        status = _fail(
            DuipaiError(str(error), _("Check the path, its permissions and the free space.")), arguments
        )
    except SystemExit as ending:  # Click and Rich answer a closed pipe with 1, which would blame the solution
        status = Status.ERROR if ending.code else Status.DONE
    except KeyboardInterrupt, click.Abort:
        _fail(DuipaiError(_("Interrupted.")), arguments)
        status = Status.INTERRUPTED
    gc.freeze()
    sys.exit(status)


def _stop_on_signals() -> None:
    """People press Ctrl-C twice, and the second must not cut short the saving that the first began."""
    deaf_until = 0.0

    def interrupt(*_signal: object) -> None:
        nonlocal deaf_until
        if time.monotonic() >= deaf_until:
            deaf_until = time.monotonic() + _DEAF_SECONDS
            raise KeyboardInterrupt

    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"):
        number = getattr(signal, name, None)
        if number and not (name == "SIGHUP" and signal.getsignal(number) == signal.SIG_IGN):  # as by nohup
            signal.signal(number, interrupt)


def print_json(result: Mapping[str, object]) -> None:
    click.echo(json.dumps(result, default=os.fspath))


def error_json(error: DuipaiError) -> dict[str, object]:
    choices = {"choices": error.choices} if isinstance(error, AmbiguityError) else {}
    return {"verdict": "ERROR", "error": str(error), **choices}


def _fail(error: DuipaiError, arguments: list[str]) -> Status:
    if "--json" in arguments:
        print_json(error_json(error))
    else:
        from duipai.report.terminal import error_report, new_console

        new_console(stderr=True).print(error_report(error))
    return Status.ERROR
