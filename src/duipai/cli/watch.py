"""Runs a search command that was given `--watch`."""

from pathlib import Path
from typing import Unpack

from duipai.api import watch
from duipai.cli.frame import Status, error_json, print_json
from duipai.errors import DuipaiError
from duipai.report.stress_json import stress_json
from duipai.report.terminal import new_console
from duipai.report.watch import WatchDisplay
from duipai.search.watch import Waiting, WatchEvent
from duipai.workspace.settings import Options


def run_watch(folder: Path, html: bool, as_json: bool, **chosen: Unpack[Options]) -> Status:
    if as_json:
        if last := watch(folder, html=html, on_event=_print_outcome, **chosen):
            print_json(stress_json(last))
    else:
        with WatchDisplay(new_console()) as display:
            if last := watch(folder, html=html, on_event=display.show, **chosen):
                display.finish(last)
    return Status.INTERRUPTED


def _print_outcome(event: WatchEvent) -> None:
    if isinstance(event, Waiting):
        outcome = event.outcome
        print_json(error_json(outcome) if isinstance(outcome, DuipaiError) else stress_json(outcome))
