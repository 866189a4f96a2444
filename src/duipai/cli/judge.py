"""Defines the command `duipai judge`."""

from pathlib import Path
from typing import Unpack

import click

from duipai.cli.choose import asking
from duipai.cli.frame import Status, print_json
from duipai.cli.options import BUILDING, LIMITS, PROGRAM, options
from duipai.i18n import _
from duipai.model import Verdict
from duipai.workspace.settings import Options


@click.command("judge", help=_("Judge a solution on stored tests: a folder or a zip from any judge."))
@click.argument("solution", type=PROGRAM)
@click.argument("problem", type=click.Path(path_type=Path), default=".")
@options("checker", "interactor", "ref", "noi", "stop_first", "jobs", *LIMITS, *BUILDING)
@asking
def command(solution: str, problem: Path, as_json: bool, **chosen: Unpack[Options]) -> Status:
    from duipai.grading.judge import judge

    if as_json:
        from duipai.report.judge_json import judge_json

        result = judge(solution, problem, **chosen)
        print_json(judge_json(result))
    else:
        from duipai.report.judge import JudgeDisplay
        from duipai.report.terminal import new_console

        with JudgeDisplay(new_console()) as display:
            result = judge(solution, problem, on_event=display.show, **chosen)
        display.finish(result)
    return Status.DONE if result.verdict is Verdict.AC else Status.SOLUTION_FAILED
