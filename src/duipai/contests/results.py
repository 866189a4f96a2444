"""Defines what a contest tells while it is judged, and what it returns."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, median
from typing import NamedTuple

from duipai.grading.results import CaseResult
from duipai.model import Verdict


@dataclass(frozen=True)
class Mark:
    """Holds one contestant's result on one task."""

    score: float = 0
    verdict: Verdict | None = None  # None if nothing was judged
    tests: tuple[CaseResult, ...] = ()
    compiler_message: str = ""
    file: str = ""  # in the contestant's folder
    remarks: tuple[str, ...] = ()  # on a misnamed file and the like
    fault: str = ""  # of the set-up, which kept the source from being judged
    source: str = ""  # its text


@dataclass(frozen=True)
class Standing:
    """Holds one contestant's row in the standings."""

    rank: int  # equal scores share one
    name: str
    score: float
    marks: tuple[Mark, ...]  # in the order of the tasks


class TaskHeading(NamedTuple):
    """Holds what the standings show of a task."""

    title: str
    full_score: float
    tests: int


class TaskStatistics(NamedTuple):
    """Says how the contestants did on one task. The scores are those of the sources that were judged."""

    sources: int
    mean: float
    median: float
    full: int
    zero: int  # without those that do not compile
    not_compiled: int
    passes: tuple[tuple[str, int], ...]  # each test's name, and how many sources pass it


@dataclass(frozen=True)
class ContestResult:
    """Holds the standings of a contest, and the paths of its reports."""

    title: str
    tasks: tuple[TaskHeading, ...]
    standings: tuple[Standing, ...]  # best first
    judged: int  # sources, in this run
    kept: int  # sources whose earlier result still holds
    notes: tuple[str, ...] = ()
    reports: tuple[Path, ...] = ()

    @property
    def faults(self) -> int:
        return sum(bool(mark.fault) for standing in self.standings for mark in standing.marks)

    @property
    def statistics(self) -> list[TaskStatistics]:
        """Return the statistics of each task, in order."""
        columns = zip(*(standing.marks for standing in self.standings), strict=True)
        return [_statistics(task, marks) for task, marks in zip(self.tasks, columns, strict=True)]


def _statistics(task: TaskHeading, marks: Sequence[Mark]) -> TaskStatistics:
    scores = [mark.score for mark in marks if mark.verdict]
    not_compiled = sum(mark.verdict is Verdict.CE for mark in marks)
    by_test = zip(*(mark.tests for mark in marks if mark.tests), strict=True)
    return TaskStatistics(
        len(scores),
        round(fmean(scores or [0]), 2),
        round(median(scores or [0]), 2),
        sum(score >= task.full_score for score in scores),
        scores.count(0) - not_compiled,
        not_compiled,
        tuple((each[0].name, sum(not test.failed for test in each)) for each in by_test),
    )


class Progress(NamedTuple):
    """Tells how many of the sources have been judged."""

    done: int
    total: int


OnProgress = Callable[[Progress], None]


def ranked(marks: Mapping[str, Sequence[Mark]]) -> tuple[Standing, ...]:
    """Return the standings, best first. Contestants with equal scores stay in the order given."""
    scores = {name: round(sum(mark.score for mark in own), 2) for name, own in marks.items()}
    ranks: dict[float, int] = {}
    return tuple(
        Standing(ranks.setdefault(scores[name], place), name, scores[name], tuple(marks[name]))
        for place, name in enumerate(sorted(scores, key=lambda name: -scores[name]), 1)
    )
