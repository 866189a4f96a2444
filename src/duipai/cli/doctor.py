"""Defines the command `duipai doctor`."""

from dataclasses import asdict
from typing import Unpack

import click

from duipai.cli.frame import Status, print_json
from duipai.cli.options import BUILDING, options
from duipai.i18n import _
from duipai.workspace.settings import Options


@click.command("doctor", help=_("Say which languages and limits work on this machine."))
@click.argument("languages", metavar="[LANGUAGE]...", nargs=-1)
@options(*BUILDING)
def command(languages: tuple[str, ...], as_json: bool, **chosen: Unpack[Options]) -> Status:
    from duipai.report.doctor import doctor_line
    from duipai.report.terminal import new_console
    from duipai.start.doctor import doctor

    if as_json:
        diagnosis = doctor(languages, **chosen)
        print_json({"healthy": diagnosis.healthy} | asdict(diagnosis))
    else:
        console = new_console()
        with console.status(_("Building and running tiny programs..."), spinner="line"):
            diagnosis = doctor(languages, on_event=lambda found: console.print(doctor_line(found)), **chosen)
    return Status.DONE if diagnosis.healthy else Status.ERROR
