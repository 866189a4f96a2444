"""Defines the command `duipai cache`."""

from dataclasses import asdict

import click

from duipai.cli.frame import Status, print_json
from duipai.cli.options import options
from duipai.i18n import _
from duipai.start.cache import cache


@click.command("cache", help=_("Show the build cache, or clear it."))
@click.option("--clear", is_flag=True, help=_("Empty it. The next builds then take longer."))
@options()
def command(clear: bool, as_json: bool) -> Status:
    state = cache(clear=clear)
    if as_json:
        print_json(asdict(state) | {"size_bytes": state.size_bytes})
    else:
        from duipai.report.cache import cache_report
        from duipai.report.terminal import new_console

        new_console().print(cache_report(state))
    return Status.DONE
