"""Builds up a test set. Each test that is added gets validated, answered and given to every solution."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from threading import Event

from duipai.authoring.checks import disagreement
from duipai.authoring.draw import on_test
from duipai.authoring.results import Activity, MadeTest, OnEvent
from duipai.authoring.subtasks import programs_for
from duipai.authoring.tests_folder import name_of_test, problem_of
from duipai.data import Data, size_of, write_data
from duipai.errors import BrokenProgramError
from duipai.formats.problem import StoredTest
from duipai.grading.loop import run_tests
from duipai.grading.results import CaseResult, JudgeResult
from duipai.grading.score import score
from duipai.i18n import _
from duipai.judging.judge import Judge
from duipai.judging.model import Breakdown, Test
from duipai.judging.programs import Programs
from duipai.model import Role, Verdict
from duipai.processes.threads import result_of, thread_pool
from duipai.workspace.model import Workspace


class DraftTests:
    """Holds the tests so far, with their files in a folder of its own."""

    def __init__(self, workspace: Workspace, programs: Programs, folder: Path, tell: OnEvent) -> None:
        self.workspace, self.programs, self._folder, self._tell = workspace, programs, folder, tell
        reference = workspace.build_reference_as_solution()
        self._reference_name = reference.program.name
        others = filter(None, [programs.witness, programs.by_role.get(Role.SOLUTION), *programs.wrong])
        self._players = {ladder.program.name: ladder for ladder in (reference, *others)}
        self.made: list[MadeTest] = []
        self.stored: list[StoredTest] = []
        self._results: dict[str, dict[str, CaseResult]] = {name: {} for name in self._players}

    def add(self, tests: Iterable[tuple[int, Test]], added_for: str | None = None) -> None:
        """Add tests, each with the number of its subtask. One without a name gets the next number."""
        numbered = [(subtask, self._written(subtask, test)) for subtask, test in tests]
        stored = self._answered(numbered)
        self.stored += stored
        for name in self._players:
            self._tell(Activity(_("Judging {name}...").format(name=name)))
            self._judge(name, stored, [test.seed for _subtask, test in numbered])
        for subtask, test in numbered:
            verdicts = {name: results[test.name].verdict for name, results in self._results.items()}
            self.made.append(
                MadeTest(test.name, subtask, test.seed, size_of(test.input), verdicts, added_for)
            )

    def result_of(self, name: str) -> JudgeResult:
        """Return the score of one solution on the tests so far."""
        problem = problem_of(self.workspace, self.stored)
        return score(problem, [self._results[name][test.name] for test in problem.tests])

    def _written(self, subtask: int, test: Test) -> Test:
        if test.seed is None:  # the setter's own, which stays where it is
            return test
        position = 1 + sum(each.subtask == subtask and each.seed is not None for each in self.made)
        name = test.name or name_of_test(self.workspace.settings, subtask, position)
        write_data(test.input, path := self._folder / f"{name}.in")
        return Test(path, test.seed, name=name)

    def _answered(self, tests: Sequence[tuple[int, Test]]) -> list[StoredTest]:
        stop, limits, stored = Event(), self.workspace.limits, []

        def answer(subtask: int, test: Test) -> Data:
            with Judge(programs_for(self.workspace, self.programs, subtask), stop, fresh=True) as judge:
                found = judge.answer(test._replace(answer=None))
            if isinstance(found, Breakdown):
                raise on_test(test.name, test.seed, self._with_way_out(found))
            if test.answer is not None:
                return test.answer
            write_data(found or b"", path := self._folder / f"{test.name}.ans")
            return path

        with thread_pool(self.workspace.settings.jobs, stop) as pool:
            for test, future in [(test, pool.submit(answer, subtask, test)) for subtask, test in tests]:
                self._tell(Activity(_("Answering test {name}...").format(name=test.name)))
                stored.append(StoredTest(test.name, test.input, result_of(future), limits))
        return stored

    def _judge(self, name: str, tests: Sequence[StoredTest], seeds: Sequence[int | None]) -> None:
        workspace, witness = self.workspace, self.workspace.witness
        results = run_tests(
            self.programs, self._players[name], workspace.problem.rules, tests, workspace.settings.jobs
        )
        for result, seed in zip(results, seeds, strict=True):
            self._results[name][result.name] = replace(result, evidence=None)
            if name == self._reference_name and result.verdict in (Verdict.WA, Verdict.RE):
                message = _("The reference {name} does not pass its own test.").format(name=name)
                hint = _(
                    "Mend the checker or that answer, or look for an uninitialised variable in the reference."
                )
                raise on_test(result.name, seed, BrokenProgramError(message, hint, result.message))
            if witness and name == witness.name and result.verdict is Verdict.WA:
                raise on_test(result.name, seed, disagreement(workspace, result.message))

    def _with_way_out(self, breakdown: Breakdown) -> BrokenProgramError:
        """Return the error, with a hint at --ref if the brute force may only be too weak for the test."""
        error, other = breakdown.error, self.workspace.witness or self.workspace.roles.get(Role.SOLUTION)
        if breakdown.culprit is not Role.REFERENCE or not other or self.workspace.std_gives_answers:
            return error
        hint = _("To take the answers from {name}, use --ref {name}").format(name=other.name)
        return BrokenProgramError(error.message, f"{error.hint}\n{hint}", error.evidence)
