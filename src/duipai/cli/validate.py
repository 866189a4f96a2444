"""Defines the command `duipai validate`."""

from pathlib import Path
from typing import Unpack

import click

from duipai.cli.frame import Status, print_json
from duipai.cli.options import BUILDING, options
from duipai.i18n import _
from duipai.workspace.settings import Options


@click.command("validate", help=_("Run the validator on every input of a problem."))
@click.argument("problem", type=click.Path(path_type=Path), default=".")
@options("validator", "jobs", *BUILDING)
def command(problem: Path, as_json: bool, **chosen: Unpack[Options]) -> Status:
    from duipai.grading.validate import validate
    from duipai.report.terminal import new_console
    from duipai.report.validate import validate_json, validate_report

    result = validate(problem, **chosen)
    if as_json:
        print_json(validate_json(result))
    else:
        new_console().print(validate_report(result))
    return Status.DONE if result.valid else Status.SOLUTION_FAILED
