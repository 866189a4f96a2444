"""Defines the command `duipai shrink`."""

from functools import partial
from pathlib import Path
from typing import Unpack

import click

from duipai.cli.choose import asking
from duipai.cli.frame import Status
from duipai.cli.options import BUILDING, JUDGES, LIMITS, options
from duipai.cli.stress import run_search
from duipai.i18n import _
from duipai.workspace.settings import Options


@click.command("shrink", help=_("Make an input on which the solution fails small."))
@click.argument("input", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("folder", metavar="[DIR|PROBLEM]", type=click.Path(path_type=Path), default=".")
@options("gen", "ref", "sol", "statement", *JUDGES, "no_ref", "seed", *LIMITS, *BUILDING, "no_audit", "html")
@asking
def command(input: Path, folder: Path, html: bool, as_json: bool, **chosen: Unpack[Options]) -> Status:
    from duipai.api import shrink

    return run_search(partial(shrink, input, folder, html=html, **chosen), as_json)
