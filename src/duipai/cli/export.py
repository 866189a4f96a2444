"""Defines the command `duipai export`."""

from functools import partial
from pathlib import Path
from typing import Unpack

import click

from duipai.cli.frame import Status
from duipai.cli.make import run_authoring
from duipai.cli.options import BUILDING, JUDGES, LIMITS, options
from duipai.i18n import _
from duipai.workspace.settings import Options


@click.command("export", help=_("Package a problem for hydro, luogu, kattis, lemon or timus."))
@click.argument("target", metavar="JUDGE")
@click.argument("folder", metavar="[PROBLEM]", type=click.Path(path_type=Path), default=".")
@click.option(
    "-o",
    "--output",
    metavar="FILE.zip",
    type=click.Path(path_type=Path),
    help=_("The package to write (default: named after the folder and the judge)."),
)
@click.option("--live", is_flag=True, help=_("For Hydro: draw new inputs for every submission."))
@click.option("--force", is_flag=True, help=_("Replace the package if it exists."))
@options("gen", "ref", *JUDGES, "tests", "jobs", *LIMITS, *BUILDING)
def command(
    target: str,
    folder: Path,
    output: Path | None,
    live: bool,
    force: bool,
    as_json: bool,
    **chosen: Unpack[Options],
) -> Status:
    from duipai.authoring.export import export
    from duipai.report.make import export_report

    work = partial(export, target, folder, output=output, live=live, force=force, **chosen)
    return run_authoring(work, export_report, as_json)
