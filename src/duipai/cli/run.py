"""Defines the command `duipai run`."""

import tempfile
from pathlib import Path
from typing import Unpack

import click

from duipai.cli.frame import Status, print_json
from duipai.cli.options import BUILDING, LIMITS, PROGRAM, options
from duipai.data import MOST_BYTES_HELD
from duipai.i18n import _
from duipai.workspace.settings import Options


@click.command("run", help=_("Build a program and run it once; time and memory go to stderr."))
@click.argument("program", type=PROGRAM)
@click.option(
    "--gdb",
    metavar="INPUT",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help=_("Run it in gdb, on this input file."),
)
@options("seed", *LIMITS, *BUILDING)
def command(program: str, gdb: Path | None, as_json: bool, **chosen: Unpack[Options]) -> Status:
    from duipai.grading.run import run

    if gdb:
        from duipai.grading.debug import debug

        if as_json:
            raise click.UsageError(_("--gdb cannot be used with --json."))
        debug(program, gdb, **chosen)
        return Status.DONE
    if as_json:
        from duipai.report.judge_json import case_json

        with tempfile.TemporaryFile() as output:
            result = run(program, streams=(0, output.fileno(), 2), **chosen)
            output.seek(0)
            print_json(case_json(result) | {"output": output.read(MOST_BYTES_HELD).decode(errors="replace")})
    else:
        result = run(program, **chosen)
        from duipai.report.run import run_report
        from duipai.report.terminal import new_console

        new_console(stderr=True).print(run_report(result))
    return Status.SOLUTION_FAILED if result.failed else Status.DONE
