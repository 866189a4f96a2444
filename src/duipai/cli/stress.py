"""Defines the command `duipai stress`."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

import click

from duipai.cli.choose import asking
from duipai.cli.frame import Status, print_json
from duipai.cli.options import BUILDING, JUDGES, LIMITS, options
from duipai.i18n import _
from duipai.workspace.settings import Options

if TYPE_CHECKING:
    from duipai.search.results import StressResult


@click.command("stress", help=_("Test the solution against the reference until they differ."))
@click.argument("folder", metavar="[DIR|PROBLEM]", type=click.Path(path_type=Path), default=".")
@options(
    "gen",
    "ref",
    "sol",
    "statement",
    *JUDGES,
    "no_ref",
    "tests",
    "duration",
    "seed",
    "jobs",
    "cluster",
    *LIMITS,
    *BUILDING,
    "no_shrink",
    "no_audit",
    "no_explore",
    "html",
)
@click.option("--watch", "watching", is_flag=True, help=_("Search again on each save."))
@click.option("--scale", "scaling", is_flag=True, help=_("Time the solution on growing sizes instead."))
@click.option("--max-size", metavar="N", type=int, help=_("The largest size for --scale."))
@asking
def command(
    folder: Path,
    html: bool,
    as_json: bool,
    watching: bool,
    scaling: bool,
    max_size: int | None,
    **chosen: Unpack[Options],
) -> Status:
    from duipai.api import stress

    if max_size is not None and not scaling:
        raise click.UsageError(
            _("--max-size belongs to --scale, which times the solution and compares no answers.")
        )
    if scaling:
        if watching or html:
            raise click.UsageError(_("--scale cannot be used with --watch or --html."))
        from duipai.cli.scale import run_scale

        return run_scale(folder, max_size, as_json, **chosen)
    if watching:
        from duipai.cli.watch import run_watch

        return run_watch(folder, html, as_json, **chosen)
    return run_search(partial(stress, folder, html=html, **chosen), as_json)


def run_search(search: Callable[..., StressResult], as_json: bool) -> Status:
    """Run a workflow that takes `on_event`, with its progress and its report."""
    from duipai.report.stress_json import stress_json
    from duipai.search.results import SearchEnding

    if as_json:
        result = search()
        print_json(stress_json(result))
    else:
        from duipai.report.progress import SearchDisplay
        from duipai.report.terminal import new_console

        with SearchDisplay(new_console()) as display:
            result = search(on_event=display.show)
        display.finish(result)
    if result.ending is SearchEnding.INTERRUPTED:
        return Status.INTERRUPTED
    return Status.SOLUTION_FAILED if result.failure else Status.DONE
