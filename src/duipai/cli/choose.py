"""Asks the user which programs are meant, where the folder does not say."""

import sys
from collections.abc import Callable, Mapping
from functools import wraps
from typing import Any

import click

from duipai.cli.frame import Status
from duipai.errors import AmbiguityError
from duipai.folders import SETTINGS_FILE
from duipai.i18n import _
from duipai.workspace.settings import can_keep, keep_in_file


def asking(command: Callable[..., Status]) -> Callable[..., Status]:
    """At a terminal, turn a command's AmbiguityError into a question, and run it again with the answer."""

    @wraps(command)
    def run(**arguments: Any) -> Status:
        while True:
            try:
                return command(**arguments)
            except AmbiguityError as error:
                if arguments["as_json"] or not (sys.stdin and sys.stdin.isatty() and sys.stdout.isatty()):
                    raise
                arguments |= {option: error.folder / name for option, name in _ask(error).items()}

    return run


def _ask(error: AmbiguityError) -> Mapping[str, str]:
    from duipai.report.setup import choices_report
    from duipai.report.terminal import new_console

    new_console().print(choices_report(error))
    numbered = {str(number): choice for number, choice in enumerate(error.choices, 1)}
    while not (choice := numbered.get(click.prompt(_("Which one?"), default="1", prompt_suffix=" ").strip())):
        click.echo(_("Give a whole number from {low} to {high}.").format(low=1, high=len(numbered)))
    question = _("Keep this choice in {name}?").format(name=SETTINGS_FILE)
    if can_keep(error.folder, choice) and click.confirm(question, prompt_suffix=" "):
        keep_in_file(error.folder, choice)
    return choice
