"""One stored test through the solution and whatever judges it."""

import re
import shutil
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from pathlib import Path
from threading import Event

from duipai.comparing.comparison import Comparison
from duipai.data import head_of, size_of
from duipai.errors import BrokenProgramError
from duipai.formats.problem import Rules, StoredTest
from duipai.grading.results import CaseResult, Evidence
from duipai.i18n import _
from duipai.judging.checkers import Case, CheckerProgram, open_checker
from duipai.judging.interaction import Interaction
from duipai.judging.rulings import ACCEPTED, Ruling
from duipai.judging.verdicts import describe_ending, verdict_of
from duipai.model import FileIO, Limits, Request, Run, Verdict
from duipai.runners.fresh import FreshRunner
from duipai.toolchains.program import Program

_MOST_PRINTED_BYTES = 64 << 10


@dataclass(frozen=True)
class Exam:
    """All that it takes to judge a solution on any one test. It holds no state, so it can be sent away."""

    solution: Program
    checker: Comparison | CheckerProgram
    files: FileIO
    rules: Rules
    interaction: Interaction | None = None
    solution_files: tuple[Path, ...] = ()
    making_answers: bool = False  # a clean run passes a test that has no answer yet
    full_score: int | None = None  # what the checker rates every test out of, if not the test's points


class Examiner:
    """For one thread."""

    def __init__(self, exam: Exam, stop: Event | None = None) -> None:
        self._exam, self._stop = exam, stop
        with ExitStack() as opened:
            self._runner = opened.enter_context(FreshRunner(exam.solution, Limits(), exam.files, stop))
            self._checking = opened.enter_context(closing(open_checker(exam.checker, stop)))
            self._closing = opened.pop_all()

    def close(self) -> None:
        self._closing.close()

    def examine(self, test: StoredTest, slack: float = 1) -> CaseResult:
        """With slack, the solution may run that many times as long, to show how far over the limit it is."""
        limits = replace(test.limits, cpu_seconds=test.limits.cpu_seconds * slack)
        points = self._exam.full_score or test.points
        case = Case(test.input, b"", test.answer, points, test.number, test.checker_arguments)
        try:
            if self._exam.interaction:
                return self._interact(self._exam.interaction, test, case, limits)
            return self._run(test, case, limits)
        except BrokenProgramError as error:
            message = _("Test {name}: {message}").format(name=test.name, message=error.message)
            raise BrokenProgramError(message, error.hint, error.evidence) from None

    def _run(self, test: StoredTest, case: Case, limits: Limits) -> CaseResult:
        for path in self._exam.solution_files:
            shutil.copy(path, self._runner.folder)
        self._runner.limits = limits
        run = self._runner.run_one(Request(test.input))
        hint, printed = self._file_hint(run), self._console_output()
        evidence = Evidence(run.output, test.answer, run.errors, hint=hint, printed=printed)
        verdict = verdict_of(run)
        message = describe_ending(run, test.limits) if verdict else ""
        is_crash = self._exam.rules.missing_output_is_crash
        if run.output_missing and (is_crash or not verdict):
            verdict = Verdict.RE if is_crash else Verdict.WA
            message += " " + _("It did not write {name}.").format(name=self._exam.files.output_name)
        if verdict:
            return self._result(test, run, verdict, 0, message.strip(), evidence)
        return self._ruled(test, run, self._check(test, case._replace(output=run.output)), evidence)

    def _interact(self, interaction: Interaction, test: StoredTest, case: Case, limits: Limits) -> CaseResult:
        played = interaction.run(case, limits, self._stop)
        if isinstance(played.verdict, BrokenProgramError):
            raise played.verdict
        run = played.run
        evidence = Evidence(played.output, None, run.errors, None, played.transcript.text, played.hint)
        if not (ruling := played.ruling):
            return self._result(test, run, played.verdict, 0, describe_ending(run, test.limits), evidence)
        if ruling.accepted and isinstance(self._exam.checker, CheckerProgram):
            ruling = self._check(test, case._replace(output=played.output))
        return self._ruled(test, run, ruling, evidence)

    def _check(self, test: StoredTest, case: Case) -> Ruling:
        checking = open_checker(test.comparison) if test.comparison else self._checking
        if self._exam.making_answers and case.answer is None:
            return ACCEPTED
        [ruling] = checking.check([case])
        if isinstance(ruling, BrokenProgramError):
            raise ruling
        if self._exam.rules.refuses_points and re.search(r"(?m)^points ", ruling.message):
            raise BrokenProgramError(
                _("The checker gives points, but the package does not say what a test is worth."),
                _('Give each <test> in problem.xml its worth, like this: points="10"'),
                ruling.message,
            )
        return ruling

    def _ruled(self, test: StoredTest, run: Run, ruling: Ruling, evidence: Evidence) -> CaseResult:
        evidence = replace(evidence, difference=ruling.difference)
        share = 1 if ruling.accepted and self._exam.rules.pass_earns_all else ruling.share
        return self._result(test, run, ruling.verdict, share, ruling.message, evidence)

    def _result(
        self, test: StoredTest, run: Run, verdict: Verdict, share: float, message: str, evidence: Evidence
    ) -> CaseResult:
        verdict = self._exam.rules.renamed.get(verdict, verdict)
        usage = (run.cpu_seconds, run.wall_seconds, run.peak_bytes)
        return CaseResult(test.name, verdict, share, *usage, message, evidence)

    def _console_output(self) -> bytes:
        private = self._runner.private
        return b"" if private.uses_stdout else head_of(private.scratch / "stdout", _MOST_PRINTED_BYTES)

    def _file_hint(self, run: Run) -> str:
        files = self._exam.files
        if run.output_missing:
            return _("In this problem the solution reads {input} and writes {output}.").format(
                input=files.input_name or "stdin", output=files.output_name
            )
        if run.files_written and files.required and not files.output_name and not size_of(run.output):
            message = _("The solution wrote {name}, but this problem takes its output from stdout.")
            return message.format(name=run.files_written[0])
        return ""
