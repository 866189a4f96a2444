"""Defines the command `duipai shape`."""

from pathlib import Path
from typing import Unpack

import click

from duipai.cli.frame import Status, print_json
from duipai.cli.options import BUILDING, options
from duipai.i18n import _
from duipai.workspace.settings import Options


@click.command("shape", help=_("Print the shape of the input, from a statement, a generator or samples."))
@click.argument("paths", metavar="[DIR | FILES]", type=click.Path(exists=True, path_type=Path), nargs=-1)
@options("gen", "statement", "seed", "input_file", *BUILDING)
def command(paths: tuple[Path, ...], as_json: bool, **chosen: Unpack[Options]) -> Status:
    from duipai.report.shape import learned_report
    from duipai.search.describe import shape

    learned = shape(*paths, **chosen)
    if as_json:
        print_json(
            {
                "shape": learned.text,
                "unread": learned.unread,
                "open_sizes": learned.open_sizes,
                "samples": learned.samples,
                "draft": learned.is_draft,
            }
        )
    else:
        click.echo(learned_report(learned), nl=False)
    return Status.DONE
