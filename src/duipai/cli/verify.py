"""Defines the command `duipai verify`."""

from pathlib import Path
from typing import Unpack

import click

from duipai.cli.frame import Status, print_json
from duipai.cli.options import BUILDING, JUDGES, LIMITS, options
from duipai.i18n import _
from duipai.workspace.settings import Options


@click.command("verify", help=_("Judge all solutions of a problem against their declared results."))
@click.argument("problem", type=click.Path(path_type=Path), default=".")
@click.option("--html", is_flag=True, help=_("Also save the results as verify.html."))
@options(*JUDGES, "ref", "noi", "jobs", *LIMITS, *BUILDING)
def command(problem: Path, html: bool, as_json: bool, **chosen: Unpack[Options]) -> Status:
    from duipai.api import verify
    from duipai.report.terminal import new_console
    from duipai.report.verify import verify_json, verify_progress, verify_report

    if as_json:
        result = verify(problem, html=html, **chosen)
        print_json(verify_json(result))
    else:
        console = new_console()
        with verify_progress(console) as show:
            result = verify(problem, html=html, on_event=show, **chosen)
        console.print(verify_report(result))
    if any(solution.fault for solution in result.solutions):
        return Status.ERROR
    return Status.DONE if result.agrees else Status.SOLUTION_FAILED
