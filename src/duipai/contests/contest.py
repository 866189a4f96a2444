"""Judges every contestant on every task, and ranks them."""

from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, wait
from contextlib import AbstractContextManager, ExitStack
from dataclasses import replace
from functools import cache
from itertools import starmap
from pathlib import Path
from typing import Unpack

from duipai.contests.ledger import ResultLedger, ResultSheet
from duipai.contests.marks import ContestJob, SourceToMark
from duipai.contests.results import ContestResult, Mark, OnProgress, Progress, TaskHeading, ranked
from duipai.contests.submissions import ContestantFiles, Submission, contestant_folders, shown_name
from duipai.contests.tasks import layout_hint, read_contest, subfolder
from duipai.errors import ConfigError
from duipai.folders import entries_of
from duipai.formats.lemon import Task
from duipai.formats.problem import Problem
from duipai.grading.prepare import paced, prepare
from duipai.grading.score import score
from duipai.i18n import _, said_of
from duipai.model import Verdict
from duipai.processes.threads import result_of
from duipai.text import decode, listed
from duipai.toolchains.builder import Builder
from duipai.workers.local import local_pool
from duipai.workers.pool import Pool
from duipai.workspace.model import Workspace
from duipai.workspace.package import with_loose_grader
from duipai.workspace.settings import Options, Settings, load_settings

_WAIT_SECONDS = 0.1  # on Windows, Ctrl-C does not interrupt a wait


def judge_contest(
    folder: str | Path, rejudge: bool, trust_code: bool, on_progress: OnProgress, **options: Unpack[Options]
) -> ContestResult:
    settings = load_settings(folder, **options)
    builder = Builder(settings.build)
    with ExitStack() as closing_later:
        title, tasks = read_contest(settings, closing_later, **options)
        source = subfolder(settings.folder, "source")
        handed_in = _handed_in(source, tasks, list(builder.languages), settings.noi)
        paths = ([each.path for each in own if each.path] for own in zip(*handed_in.values(), strict=True))
        problems = [
            with_loose_grader(task.problem, own, settings) for task, own in zip(tasks, paths, strict=True)
        ]
        prepared = [prepare(Workspace(settings, problem)) for problem in problems]
        workspaces = [paced(*each) for each in prepared]
        problems = [workspace.problem for workspace in workspaces]
        ledgers = [
            ResultLedger(problem, each[1], rejudge) for problem, each in zip(problems, prepared, strict=True)
        ]

        @cache
        def identity_of(suffix: str) -> str:
            return builder.identity_of(builder.languages[suffix])

        def sheet_for(number: int, submission: Submission) -> ResultSheet | str:
            """Return a source's results so far, or else why it cannot be judged."""
            if not submission.path:
                return ""
            suffix = submission.path.suffix.lower()
            try:
                entry = SourceToMark(number, tasks[number].source_name + suffix, submission.path.read_bytes())
                tool = settings.cluster or identity_of(suffix)
            except (OSError, ConfigError) as error:
                return str(error)
            return ledgers[number].sheet_for(entry, (settings.build, trust_code, tool))

        sheets = {name: list(starmap(sheet_for, enumerate(own))) for name, own in handed_in.items()}
        everyones = [sheet for own in sheets.values() for sheet in own if isinstance(sheet, ResultSheet)]
        with _open_pool(ContestJob(settings, workspaces, trust_code)) as pool:
            _fill_in(list(dict.fromkeys(everyones)), pool, settings, on_progress)
    marks = {name: list(map(_mark_of, handed_in[name], own, problems)) for name, own in sheets.items()}
    judged = sum(sheet.is_new for sheet in everyones)
    return ContestResult(
        title,
        tuple(TaskHeading(t.title, p.full_score, len(p.tests)) for t, p in zip(tasks, problems, strict=True)),
        ranked(marks),
        judged,
        sum(bool(mark.verdict) for own in marks.values() for mark in own) - judged,
        tuple(_notes(tasks, problems, source)),
    )


def _handed_in(
    source: Path, tasks: Sequence[Task], suffixes: Sequence[str], exact: bool
) -> dict[str, list[Submission]]:
    handed_in: dict[str, list[Submission]] = {}
    for folder in contestant_folders(source):
        name = shown_name(folder.name)
        name = folder.name if name in handed_in else name  # the same name, saved in two encodings
        handed_in[name] = list(map(ContestantFiles(folder, tasks, suffixes, exact).submission_for, tasks))
    if not any(submission.path or submission.remarks for own in handed_in.values() for submission in own):
        message = _("No contestant under {folder} has a source for any task.").format(folder=source)
        raise ConfigError(message, layout_hint())
    return handed_in


def _open_pool(job: ContestJob) -> AbstractContextManager[Pool]:
    if address := job.settings.cluster:
        from duipai.workers.dask import dask_pool

        return dask_pool(address, job, {path for task in job.tasks for path in task.files_needed()})
    return local_pool(job, job.settings.jobs)


def _fill_in(sheets: Sequence[ResultSheet], pool: Pool, settings: Settings, on_progress: OnProgress) -> None:
    """Judge what is missing: side by side at first, and then alone where the time was in doubt."""
    unfinished, alone = (
        [sheet for sheet in sheets if sheet.missing],
        settings.jobs == 1 and not settings.cluster,
    )
    done = len(sheets) - len(unfinished)
    on_progress(Progress(done, len(sheets)))
    futures = {
        pool.submit(sheet.entry._replace(positions=sheet.missing, alone=alone)): sheet for sheet in unfinished
    }
    while futures:
        for future in wait(futures, _WAIT_SECONDS, FIRST_COMPLETED).done:
            (sheet := futures.pop(future)).add(future.result())
            on_progress(Progress(done := done + (not sheet.missing), len(sheets)))
    for sheet in unfinished:
        if sheet.missing:
            sheet.add(result_of(pool.submit(sheet.entry._replace(positions=sheet.missing, alone=True))))
            on_progress(Progress(done := done + 1, len(sheets)))


def _mark_of(submission: Submission, sheet: ResultSheet | str, problem: Problem) -> Mark:
    mark = Mark(file=submission.file, remarks=submission.remarks)
    if isinstance(sheet, str):
        return replace(mark, fault=sheet)
    mark = replace(mark, source=decode(sheet.entry.content))
    if sheet.fault:
        return replace(mark, fault=sheet.fault)
    if sheet.compiler_message:
        return replace(mark, verdict=Verdict.CE, compiler_message=sheet.compiler_message)
    scored, remarks = score(problem, sheet.results), (*mark.remarks, *sheet.remarks)
    return replace(
        mark, score=scored.score, verdict=scored.verdict, tests=tuple(scored.tests), remarks=remarks
    )


def _notes(tasks: Sequence[Task], problems: Sequence[Problem], source: Path) -> Iterator[str]:
    for task, problem in zip(tasks, problems, strict=True):
        yield from (said_of(task.title, note) for note in problem.notes)
    if strays := [shown_name(path.name) for path in entries_of(source) if path.is_file()]:
        yield _("These are in no contestant's folder, and are not judged: {names}.").format(
            names=listed(strays)
        )
