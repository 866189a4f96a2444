"""Defines the command `duipai init`."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from duipai.cli.frame import Status, print_json
from duipai.cli.options import options
from duipai.i18n import _
from duipai.start.init import TEMPLATES, init


@click.command("init", help=_("Write a generator, a reference and a solution to start from."))
@click.argument("folder", metavar="[DIR]", type=click.Path(file_okay=False, path_type=Path), default=".")
@click.option(
    "--template", type=click.Choice(list(TEMPLATES)), default="cpp", help=_("The language (default cpp).")
)
@click.option("--shape", is_flag=True, help=_("Write input.shape in place of a generator."))
@click.option("--checker", is_flag=True, help=_("Also write a checker, for a problem with several answers."))
@click.option("--interactor", is_flag=True, help=_("Write an interactor in place of a reference."))
@click.option("--listen", is_flag=True, help=_("Take samples and limits from Competitive Companion."))
@click.option("--port", metavar="N", type=click.IntRange(0, 65535), help=_("The port for --listen."))
@click.option("--force", is_flag=True, help=_("Replace files of the same names."))
@options()
def command(folder: Path, listen: bool, port: int | None, as_json: bool, **chosen: Any) -> Status:
    from duipai.report import start as report
    from duipai.report.terminal import new_console
    from duipai.start.listen import listen as receive

    console = new_console(stderr=as_json)
    if listen or port is not None:
        received = receive(
            folder, port=port, on_event=lambda event: console.print(report.listen_report(event)), **chosen
        )
        if as_json:
            print_json({"problems": list(map(report.received_json, received))})
        else:
            console.print(report.listen_next_steps())
    elif as_json:
        print_json(asdict(init(folder, **chosen)))
    else:
        console.print(report.init_report(init(folder, **chosen)))
    return Status.DONE
