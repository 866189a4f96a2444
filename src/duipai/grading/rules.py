"""Holds a built solution to its judge's rules on file names and static memory, before it runs."""

from collections.abc import Iterator
from typing import NamedTuple

from duipai.formats.problem import ONLINE_JUDGE, Problem, StoredTest
from duipai.grading.results import CaseResult
from duipai.i18n import _, in_a_row
from duipai.judging.file_names import builds_file_names, file_remarks, paths_opened_by, source_text
from duipai.model import Verdict
from duipai.runners.ladder import Ladder
from duipai.toolchains.builder import static_bytes
from duipai.toolchains.sources import base_name
from duipai.units import format_bytes


class Breaches(NamedTuple):
    """Says what fails a solution on its judge, though it would run well here."""

    static_bytes: int = 0
    wrong_path: str = ""  # says which

    def result_on(self, test: StoredTest) -> CaseResult | None:
        """Return the result that a test has without being run, or None if it has to run."""
        if self.static_bytes > test.limits.memory_bytes:
            message = _over_the_limit(self.static_bytes, test.limits.memory_bytes)
            return CaseResult(test.name, Verdict.MLE, peak_bytes=self.static_bytes, message=message)
        return CaseResult(test.name, Verdict.WA, message=self.wrong_path) if self.wrong_path else None


def breaches_of(solution: Ladder, problem: Problem) -> Breaches:
    size = static_bytes(solution.program) if problem.rules.counts_static_memory else None
    return Breaches(size or 0, next(_wrong_paths(solution, problem), ""))


def remarks_on(solution: Ladder, problem: Problem, has_failed: bool) -> Iterator[str]:
    """Say why a solution may have failed, and what an NOI judge would make of one that is let off here."""
    program, files = solution.program, solution.files
    text, suffix = source_text(program)
    if has_failed and text:
        remarks = list(file_remarks(text, suffix, files))
        yield from remarks
        if remarks and "ONLINE_JUDGE" in text and ONLINE_JUDGE not in problem.rules.flags:
            yield _("This judge does not define ONLINE_JUDGE. If yours does, add it with --cxxflags.")
    if not problem.noi_name or problem.rules.counts_static_memory:
        return
    if not (files.required or builds_file_names(text, suffix)):
        message = _("It does not open {input} and {output}, so an NOI judge would give 0. See --noi.")
        yield message.format(input=files.input_name, output=files.output_name)
    limit = min(test.limits.memory_bytes for test in problem.tests)
    if (size := static_bytes(program) or 0) > limit:
        yield in_a_row(_over_the_limit(size, limit), _("An NOI judge would give MLE. See --noi."))


def _wrong_paths(solution: Ladder, problem: Problem) -> Iterator[str]:
    """Find a file that is named with a folder or in the wrong letter case, which runs here all the same."""
    files, opened = solution.files, paths_opened_by(solution.program)
    spelling = str.casefold if problem.rules.ignores_case_of_files else str
    for wanted in filter(None, [files.input_name, files.output_name] if files.required else []):
        alike = [path for path in opened if base_name(path).casefold() == wanted.casefold()]
        if alike and spelling(wanted) not in (spelling(path.removeprefix("./")) for path in alike):
            yield _("It opens {wrong}, but should open {wanted}.").format(wrong=alike[0], wanted=wanted)


def _over_the_limit(size: int, limit: int) -> str:
    message = _("Its global variables take {size}, and the limit is {limit}.")
    return message.format(size=format_bytes(size), limit=format_bytes(limit))
