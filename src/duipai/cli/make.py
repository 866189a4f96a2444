"""Defines the command `duipai make`."""

from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any, Unpack

import click

from duipai.cli.choose import asking
from duipai.cli.frame import Status, print_json
from duipai.cli.options import BUILDING, JUDGES, LIMITS, options
from duipai.i18n import _
from duipai.workspace.settings import Options


@click.command("make", help=_("Write a set of tests with their answers into DIR/tests."))
@click.argument("folder", metavar="[DIR]", type=click.Path(path_type=Path), default=".")
@click.option("--force", is_flag=True, help=_("Replace the numbered tests that are there."))
@options("gen", "ref", "sol", *JUDGES, "tests", "duration", "seed", "jobs", *LIMITS, *BUILDING, "no_audit")
@asking
def command(folder: Path, force: bool, as_json: bool, **chosen: Unpack[Options]) -> Status:
    from duipai.authoring.make import make
    from duipai.report.make import make_report

    return run_authoring(partial(make, folder, force=force, **chosen), make_report, as_json)


def run_authoring(work: Callable[..., Any], report: Callable[[Any], object], as_json: bool) -> Status:
    from duipai.report.make import showing_steps
    from duipai.report.terminal import new_console

    if as_json:
        print_json(asdict(work()))
    else:
        console = new_console()
        with showing_steps(console) as show:
            result = work(on_event=show)
        console.print(report(result))
    return Status.DONE
