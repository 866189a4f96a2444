"""Runs a search command that was given `--scale`."""

from pathlib import Path
from typing import Unpack

from duipai.cli.frame import Status, print_json
from duipai.model import Verdict
from duipai.report.scale import ScaleDisplay, scale_json, scale_report
from duipai.report.terminal import new_console
from duipai.search.scale import scale
from duipai.workspace.settings import Options


def run_scale(folder: Path, max_size: int | None, as_json: bool, **chosen: Unpack[Options]) -> Status:
    if as_json:
        result = scale(folder, max_size=max_size, **chosen)
        print_json(scale_json(result))
    else:
        console = new_console()
        result = scale(folder, max_size=max_size, on_event=ScaleDisplay(console).show, **chosen)
        console.print(scale_report(result))
    return Status.DONE if result.verdict is Verdict.AC else Status.SOLUTION_FAILED
