"""Defines the command `duipai contest`."""

from functools import partial
from pathlib import Path
from typing import Unpack

import click

from duipai.cli.frame import Status, print_json
from duipai.cli.options import BUILDING, options
from duipai.i18n import _
from duipai.workspace.settings import Options


@click.command("contest", help=_("Judge every contestant under source/ on every task under data/."))
@click.argument("folder", metavar="[DIR]", type=click.Path(path_type=Path), default=".")
@click.option("--rejudge", is_flag=True, help=_("Judge again even what has not changed."))
@click.option("--trust-code", is_flag=True, help=_("Run the contestants' code without a sandbox."))
@options("checker", "time_limit", "memory_limit", "noi", "jobs", "cluster", *BUILDING)
def command(
    folder: Path, rejudge: bool, trust_code: bool, as_json: bool, **chosen: Unpack[Options]
) -> Status:
    from duipai.api import contest

    judge = partial(contest, folder, rejudge=rejudge, trust_code=trust_code, **chosen)
    if as_json:
        from duipai.report.contest_data import contest_json

        result = judge()
        print_json(contest_json(result))
    else:
        from duipai.report.contest import contest_progress, contest_report
        from duipai.report.terminal import new_console

        console = new_console()
        with contest_progress(console) as show:
            result = judge(on_event=show)
        console.print(contest_report(result))
    return Status.ERROR if result.faults else Status.DONE
