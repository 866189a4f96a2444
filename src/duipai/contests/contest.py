"""Judge every contestant on every task, and rank them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path
from threading import Event
from typing import Unpack

from duipai.contests.ledger import Ledger
from duipai.contests.marks import Entry, Marked, Marking
from duipai.contests.results import ContestResult, Mark, OnProgress, Progress, TaskHeading, ranked
from duipai.contests.submissions import Hand, Submission, contestant_folders, shown_name
from duipai.contests.tasks import layout_hint, read_contest, subfolder
from duipai.errors import ConfigError
from duipai.folders import entries_of
from duipai.formats.lemon import Task
from duipai.formats.problem import Problem
from duipai.grading.jury import convene
from duipai.grading.score import score
from duipai.i18n import _
from duipai.judging.file_names import file_remarks
from duipai.model import Verdict
from duipai.processes.threads import as_finished, thread_pool
from duipai.text import decode, listed
from duipai.toolchains.builder import Builder
from duipai.workspace.settings import Options, Settings, load_settings


def judge_contest(
    folder: str | Path, rejudge: bool, trust_code: bool, on_progress: OnProgress, **options: Unpack[Options]
) -> ContestResult:
    settings = load_settings(folder, **options)
    builder, stop = Builder(settings.build), Event()
    with ExitStack() as closing_later:
        title, tasks = read_contest(settings, closing_later, **options)
        source = subfolder(settings.folder, "source")
        handed_in = _handed_in(source, tasks, list(builder.languages))
        juries = [
            closing_later.enter_context(convene(task.problem, builder, settings.jobs)) for task in tasks
        ]
        juries = [jury.paced(builder, settings.jobs) for jury in juries]
        problems = [jury.problem for jury in juries]
        mark, jobs = closing_later.enter_context(_crew(Marking(settings, problems, trust_code), stop))
        desks = [
            _Desk(
                number, task._replace(problem=jury.problem), Ledger(jury, rejudge), mark, settings, trust_code
            )
            for number, (task, jury) in enumerate(zip(tasks, juries, strict=True))
        ]
        pool = closing_later.enter_context(thread_pool(jobs, stop))
        marks, judged = _marks_for(handed_in, desks, pool, on_progress)
    return ContestResult(
        title,
        tuple(TaskHeading(t.title, p.full_score, len(p.tests)) for t, p in zip(tasks, problems, strict=True)),
        ranked(marks),
        judged,
        sum(bool(mark.verdict) for own in marks.values() for mark in own) - judged,
        tuple(_notes(tasks, problems, source)),
    )


def _handed_in(source: Path, tasks: Sequence[Task], suffixes: Sequence[str]) -> dict[str, list[Submission]]:
    handed_in: dict[str, list[Submission]] = {}
    for folder in contestant_folders(source):
        name = shown_name(folder.name)
        name = folder.name if name in handed_in else name  # the same name, saved in two encodings
        handed_in[name] = list(map(Hand(folder, tasks, suffixes).submission_for, tasks))
    if not any(submission.path or submission.remarks for own in handed_in.values() for submission in own):
        message = _("No contestant under {folder} has a source for any task.").format(folder=source)
        raise ConfigError(message, layout_hint())
    return handed_in


@contextmanager
def _crew(marking: Marking, stop: Event) -> Iterator[tuple[Callable[[Entry], Marked], int]]:
    """What marks an entry, and how many threads it takes to keep that busy."""
    if marking.settings.cluster:
        from duipai.contests.remote import marking_cluster

        with marking_cluster(marking.settings.cluster, marking) as cluster:
            yield partial(cluster.work, stop=stop), cluster.slots
    else:
        with marking(stop) as mark:
            yield mark, marking.settings.jobs


@dataclass(frozen=True)
class _Desk:
    """Where the submissions for one task become marks."""

    number: int
    task: Task
    ledger: Ledger
    mark_entry: Callable[[Entry], Marked]
    settings: Settings
    trust_code: bool

    def mark(self, submission: Submission) -> tuple[Mark, bool]:
        """The mark, and whether it took any judging."""
        mark = Mark(file=submission.file, remarks=submission.remarks)
        if not submission.path:
            return mark, False
        suffix, problem = submission.path.suffix.lower(), self.task.problem
        try:
            entry = Entry(self.number, self.task.source_name + suffix, submission.path.read_bytes(), ())
            conditions = (
                self.settings.build,
                self.trust_code,
                self.settings.cluster or self._tool_for(suffix),
            )
        except (OSError, ConfigError) as error:
            return replace(mark, fault=str(error)), False
        marked, is_new = self.ledger.marked(entry, conditions, self.mark_entry)
        if marked.fault:
            return replace(mark, fault=marked.fault), is_new
        if marked.compiler_message:
            return replace(mark, verdict=Verdict.CE, compiler_message=marked.compiler_message), is_new
        scored = score(problem, marked.results)
        if scored.verdict is not Verdict.AC:
            remarks = file_remarks(decode(entry.content), suffix, problem.files)
            mark = replace(mark, remarks=(*mark.remarks, *remarks))
        return replace(mark, score=scored.score, verdict=scored.verdict, tests=tuple(scored.tests)), is_new

    def _tool_for(self, suffix: str) -> str:
        builder = Builder(self.settings.build)
        return builder.tool_for(builder.languages[suffix]).identity


def _marks_for(
    handed_in: Mapping[str, Sequence[Submission]],
    desks: Sequence[_Desk],
    pool: Executor,
    on_progress: OnProgress,
) -> tuple[dict[str, list[Mark]], int]:
    """Each contestant's marks, and how many took judging."""
    futures = {
        name: [pool.submit(desk.mark, submission) for desk, submission in zip(desks, own, strict=True)]
        for name, own in handed_in.items()
    }
    judged, total = 0, len(futures) * len(desks)
    on_progress(Progress(0, total))
    for done, (_mark, is_new) in enumerate(as_finished(chain(*futures.values())), 1):
        judged += is_new
        on_progress(Progress(done, total))
    return {name: [future.result()[0] for future in own] for name, own in futures.items()}, judged


def _notes(tasks: Sequence[Task], problems: Sequence[Problem], source: Path) -> Iterator[str]:
    for task, problem in zip(tasks, problems, strict=True):
        yield from (f"{task.title}: {note}" for note in problem.notes)
    if strays := [shown_name(path.name) for path in entries_of(source) if path.is_file()]:
        yield _("These are in no contestant's folder, and are not judged: {names}.").format(
            names=listed(strays)
        )
