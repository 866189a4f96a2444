"""duipai stress"""

from pathlib import Path
from typing import Unpack

import click

from duipai.api import stress
from duipai.cli.frame import Status, print_json
from duipai.cli.options import BUILDING, JUDGES, LIMITS, options
from duipai.i18n import _
from duipai.report.stress_json import stress_json
from duipai.search.results import Ending
from duipai.settings import Options


@click.command("stress", help=_("Test the solution against the reference until they differ."))
@click.argument("folder", metavar="[DIR]", type=click.Path(path_type=Path), default=".")
@options(
    "gen",
    "ref",
    "sol",
    *JUDGES,
    "no_ref",
    "tests",
    "duration",
    "seed",
    "jobs",
    *LIMITS,
    *BUILDING,
    "no_shrink",
    "no_audit",
)
def command(folder: Path, as_json: bool, **chosen: Unpack[Options]) -> Status:
    if as_json:
        result = stress(folder, **chosen)
        print_json(stress_json(result))
    else:
        from duipai.report.progress import SearchDisplay
        from duipai.report.stress import stress_report
        from duipai.report.terminal import new_console

        console = new_console()
        with SearchDisplay(console) as display:
            result = stress(folder, on_event=display.show, **chosen)
        console.print(stress_report(result))
    if result.ending is Ending.INTERRUPTED:
        return Status.INTERRUPTED
    return Status.SOLUTION_FAILED if result.failure else Status.DONE
