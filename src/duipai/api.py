"""Offers the functions of `import duipai` that need both a workflow and its report."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from duipai.search.results import OnEvent, StressResult
from duipai.search.search import search
from duipai.workspace.folder import Purpose, open_workspace
from duipai.workspace.model import Workspace
from duipai.workspace.settings import Options

if TYPE_CHECKING:
    from duipai.contests.results import ContestResult, OnProgress
    from duipai.grading.verify import Verifying, VerifyResult
    from duipai.search.watch import WatchEvent


def stress(
    folder: str | Path = ".",
    *,
    html: bool = False,
    on_event: OnEvent | None = None,
    **options: Unpack[Options],
) -> StressResult:
    """Test the solution in a folder on generated inputs until it fails or a bound is reached.

    A failure is saved under `failures/` and returned; with `html`, a page about it is saved too.
    A fault of the set-up raises DuipaiError.
    Ctrl-C during the search returns what was found so far, with the ending INTERRUPTED.
    """
    workspace = open_workspace(folder, Purpose.SEARCH, on_event, **options)
    return _reported(search(workspace, on_event or (lambda _event: None)), workspace, html)


def watch(
    folder: str | Path = ".",
    *,
    on_event: Callable[[WatchEvent], None],
    html: bool = False,
    **options: Unpack[Options],
) -> StressResult | None:
    """Search now, and again on each save, until Ctrl-C. A save also ends the search that is running.

    Each result or DuipaiError is told in a Waiting event. Returns the result of a search that Ctrl-C ended.
    """
    from duipai.search.watch import search_on_each_save

    return search_on_each_save(
        folder, lambda tell: stress(folder, html=html, on_event=tell, **options), on_event, **options
    )


def shrink(
    input: str | Path,
    folder: str | Path = ".",
    *,
    html: bool = False,
    on_event: OnEvent | None = None,
    **options: Unpack[Options],
) -> StressResult:
    """Make an input on which the solution fails small, and save it under `failures/`.

    The result has no failure if the solution passes the input. Ctrl-C keeps the smallest input so far.
    """
    from duipai.search.given import shrink_given

    workspace = open_workspace(folder, Purpose.SHRINK, on_event, **(options | {"no_shrink": False}))
    return _reported(shrink_given(Path(input), workspace, on_event or (lambda _event: None)), workspace, html)


def verify(
    problem: str | Path = ".",
    *,
    html: bool = False,
    on_event: Callable[[Verifying], None] | None = None,
    **options: Unpack[Options],
) -> VerifyResult:
    """Judge every solution of a problem against what is declared about it, and validate the inputs.

    A solution that differs is a result. With `html`, a page is saved in the folder, or beside the zip.
    """
    from duipai.grading.verify import verify_problem
    from duipai.report.verify import with_page

    path = Path(problem).absolute()
    result = verify_problem(path, on_event or (lambda _event: None), **options)
    return with_page(result, path if path.is_dir() else path.parent) if html else result


def contest(
    folder: str | Path = ".",
    *,
    rejudge: bool = False,
    trust_code: bool = False,
    on_event: OnProgress | None = None,
    **options: Unpack[Options],
) -> ContestResult:
    """Judge every contestant under `source/` on every task under `data/`, and save the standings there.

    Only what changed since the last call is judged, unless `rejudge` is set. The contestants' code runs in a
    sandbox; where there is none, this raises DuipaiError unless `trust_code` is set.
    """
    from duipai.contests.contest import judge_contest
    from duipai.report.contest import saved_reports

    result = judge_contest(folder, rejudge, trust_code, on_event or (lambda _event: None), **options)
    return saved_reports(result, Path(folder).absolute())


def _reported(result: StressResult, workspace: Workspace, html: bool) -> StressResult:
    if not (result.failure and result.failure.saved):
        return result
    from duipai.report.stress import write_log

    write_log(result)
    if html:
        from duipai.report.failure_page import write_page
        from duipai.search.exhibits import exhibits_for

        return replace(result, page=write_page(result, exhibits_for(result.failure, workspace)))
    return result
