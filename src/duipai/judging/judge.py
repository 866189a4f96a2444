"""Is the one place where verdicts are given, for searches, stored tests, setters and contests alike."""

import shutil
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from threading import Event
from typing import TYPE_CHECKING, Self

from duipai.data import Data, bytes_of, digest_of, head_of, is_blank
from duipai.errors import BrokenProgramError
from duipai.i18n import _
from duipai.judging.checkers import Case, CheckerProgram, open_checker
from duipai.judging.model import Breakdown, Origin, Outcome, Test, passed
from duipai.judging.programs import Programs
from duipai.judging.rulings import ACCEPTED, Ruling
from duipai.judging.verdicts import broken_by, rejected_by, verdict_of
from duipai.model import Request, Role, Run, Verdict
from duipai.runners.base import Runner
from duipai.runners.fresh import FreshRunner
from duipai.runners.ladder import Ladder

if TYPE_CHECKING:
    from duipai.judging.interaction import Played

Result = Outcome | Breakdown

_MOST_PRINTED_BYTES = 64 << 10
# With one seed for both, a solution could guess the interactor's secret from its own clock.
_INTERACTOR_SEED_MASK = 0x2545F491
_LEAST_PATIENCE_SECONDS = 2


class Judge:
    """Runs solutions on tests and returns their verdicts. Not thread-safe.

    With `fresh`, every run is a new process, as on a real judge. Otherwise programs stay resident where
    they can, and a failure has to be confirmed. `on_turn` is told which program is about to run.
    """

    def __init__(
        self,
        programs: Programs,
        stop: Event | None = None,
        *,
        fresh: bool = False,
        on_turn: Callable[[Role], None] = lambda _role: None,
    ) -> None:
        self.programs, self._stop, self._fresh, self._on_turn = programs, stop, fresh, on_turn
        self._closing = ExitStack()
        self._runners: dict[int, tuple[Ladder, Runner]] = {}
        self._checker = self._closing.enter_context(
            closing(open_checker(programs.checker, stop, fast=not fresh))
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._closing.close()

    def judge(self, solution: Ladder, tests: Sequence[Test]) -> list[Result]:
        """Return a result for each test, up to the first that does not pass.

        All or none of them have answers.
        """
        if tests and not (self._fresh or self.programs.interactor):
            return self._judge_batch(solution, tests, None)
        results = []
        for test in tests:
            results.append(self.judge_one(solution, test))
            if not passed(results[-1]):
                break
        return results

    def judge_one(self, solution: Ladder, test: Test, solution_seed: int | None = None) -> Result:
        """Return the result on one test. The solution alone can be given another seed than the test's."""
        return self._judge_batch(solution, [test], solution_seed)[0]

    def answer(self, test: Test) -> Data | Breakdown | None:
        """Validate a test's input, and return the reference's answer to it if there is a reference."""
        answers, breakdown = self._answers_to([test], [test.request])
        return breakdown or answers[0]

    def check(self, solution: Ladder, test: Test, output: Data) -> Ruling | BrokenProgramError:
        """Return what the checker says of this output, given the test's answer."""
        return self._rulings(solution, [test], [output], [test.answer])[0]

    def objection_to(self, test: Test) -> Breakdown | None:
        """Return why the validator does not admit the test's input, if it does not."""
        return self._validate([test.request])[1]

    def runner_of(self, ladder: Ladder) -> Runner:
        """Return the runner of a program, which is opened on first use and closed with the judge."""
        if id(ladder) not in self._runners:
            runner = ladder.open_fresh(self._stop) if self._fresh else ladder.open(self._stop)
            self._runners[id(ladder)] = ladder, self._closing.enter_context(runner)
        return self._runners[id(ladder)][1]

    def _judge_batch(self, solution: Ladder, tests: Sequence[Test], seed: int | None) -> list[Result]:
        requests = [Request(test.input, test.seed) for test in tests]
        answers: Sequence[Data | None] = [test.answer for test in tests]
        breakdown = None
        if answers[0] is None:
            answers, breakdown = self._answers_to(tests, requests)
            requests = requests[: len(answers)]
        if not requests:
            return [breakdown] if breakdown else []
        self._on_turn(Role.SOLUTION)
        if self.programs.interactor:
            return [self._interact(solution, tests[0], answers[0], seed)]
        if seed is not None:
            requests = [request._replace(seed=seed) for request in requests]
        results = self._results(solution, tests, requests, answers)
        return [*results, breakdown] if breakdown and passed(results[-1]) else results

    def _answers_to(
        self, tests: Sequence[Test], requests: Sequence[Request]
    ) -> tuple[Sequence[Data | None], Breakdown | None]:
        """Return the answers up to the first input that is illegal or that breaks the reference."""
        shapely, misshapen = self._check_shape(requests)
        legal, illegal = self._validate(shapely)
        answers, unanswered = self._answer(tests, legal)
        return answers, unanswered or illegal or misshapen

    def _check_shape(self, requests: Sequence[Request]) -> tuple[Sequence[Request], Breakdown | None]:
        if shape := self.programs.shape:
            from duipai.shapes.read import violation_of

            for position, request in enumerate(requests):
                if violation := violation_of(shape, bytes_of(request.input)):
                    error = BrokenProgramError(
                        _("The input does not fit {name}.").format(name=shape.source),
                        _("Mend the generator, or the shape if the statement allows this input."),
                        violation,
                    )
                    return requests[:position], Breakdown(Role.GENERATOR, error)
        return requests, None

    def _validate(self, requests: Sequence[Request]) -> tuple[Sequence[Request], Breakdown | None]:
        if not ((validator := self.programs.validator) and requests):
            return requests, None
        self._on_turn(Role.VALIDATOR)
        runs = self.runner_of(validator).run(requests, until_failure=True)
        if runs[-1].clean:
            return requests, None
        name = validator.program.name
        if runs[-1].exceeded:
            breakdown = Breakdown(Role.VALIDATOR, broken_by(Role.VALIDATOR, name, runs[-1], validator.limits))
        else:
            breakdown = Breakdown(Role.GENERATOR, rejected_by(name, runs[-1]))
        return requests[: len(runs) - 1], breakdown

    def _answer(
        self, tests: Sequence[Test], requests: Sequence[Request]
    ) -> tuple[Sequence[Data | None], Breakdown | None]:
        if not ((reference := self.programs.reference) and requests):
            return [None] * len(requests), None
        self._on_turn(Role.REFERENCE)
        if self.programs.interactor:  # the answer is what the interactor writes when the reference plays
            played = self._play(reference, tests[0], None, None)
            return ([played.output], None) if played.verdict is Verdict.AC else ([], _lost(reference, played))
        runner, cache = self.runner_of(reference), self.programs.answers
        runs = cache.run(runner, requests) if cache else runner.run(requests, until_failure=True)
        if runs[-1].clean:
            return [run.output for run in runs], None
        last = runs.pop()
        error = broken_by(Role.REFERENCE, reference.program.name, last, reference.limits)
        return [run.output for run in runs], Breakdown(Role.REFERENCE, error, last)

    def _results(
        self,
        solution: Ladder,
        tests: Sequence[Test],
        requests: Sequence[Request],
        answers: Sequence[Data | None],
    ) -> list[Result]:
        runs, printed = self._run(solution, tests[0], requests)
        unfinished = None if runs[-1].clean and not runs[-1].output_missing else runs.pop()
        rulings = self._rulings(solution, tests, [run.output for run in runs], answers)
        results: list[Result] = []
        for test, run, answer, ruling in zip(tests, runs, answers, rulings, strict=False):
            if isinstance(ruling, BrokenProgramError):
                return [*results, Breakdown(Role.CHECKER, ruling)]
            if not ruling.accepted:
                rejected = Outcome(Verdict.WA, run, answer, ruling, None, printed)
                return [*results, self._fault_of_checker(solution, test, rejected) or rejected]
            results.append(Outcome(Verdict.AC, run, answer, ruling))
        if unfinished:
            verdict = verdict_of(unfinished)
            missing = Ruling(False, 0, _("It did not write {name}.").format(name=solution.files.output_name))
            ending = (verdict or Verdict.WA, unfinished, answers[len(runs)], None if verdict else missing)
            results.append(Outcome(*ending, printed=printed))
        return results

    def _run(self, solution: Ladder, first: Test, requests: Sequence[Request]) -> tuple[list[Run], bytes]:
        """Run until a run is not clean. Also return what the last one printed beside its output file."""
        runner = self.runner_of(solution)
        if not (self._fresh and isinstance(runner, FreshRunner)):
            return runner.run(requests, until_failure=True), b""
        runner.limits = first.limits or solution.limits
        for path in solution.program.extra_files:
            shutil.copy(path, runner.folder)
        runs, private = runner.run(requests), runner.private
        return runs, b"" if private.uses_stdout else head_of(private.scratch / "stdout", _MOST_PRINTED_BYTES)

    def _rulings(
        self,
        solution: Ladder,
        tests: Sequence[Test],
        outputs: Sequence[Data],
        answers: Sequence[Data | None],
    ) -> Sequence[Ruling | BrokenProgramError]:
        each = zip(tests, outputs, answers, strict=False)
        checker = open_checker(own) if (own := tests[0].comparison) else self._checker
        if not own and isinstance(self.programs.checker, CheckerProgram):
            self._on_turn(Role.CHECKER)
            return checker.check([_case(solution, *facts) for facts in each])
        # Nearly always the two are the same bytes, or there is no answer to compare with.
        return [
            ACCEPTED
            if answer is None or answer == output
            else checker.check([_case(solution, test, output, answer)])[0]
            for test, output, answer in each
        ]

    def _fault_of_checker(self, solution: Ladder, test: Test, rejected: Outcome) -> Breakdown | None:
        """Blame a checker that also rejects a right output: it belongs to another problem, or is wrong."""
        checker, answer = self.programs.sole_checker, rejected.answer
        if not checker or test.comparison or answer is None or (rejected.ruling and rejected.ruling.share):
            return None
        # A stored answer need not be a whole output, and a package's own checker has the last word.
        is_the_answer = not is_blank(answer) and digest_of(answer) == digest_of(rejected.run.output)
        if test.answer is not None and (checker.is_stated or not is_the_answer):
            return None
        ruling = self.check(solution, test._replace(answer=answer), answer)
        if isinstance(ruling, BrokenProgramError):
            return Breakdown(Role.CHECKER, ruling)
        if ruling.accepted:
            return None
        error = BrokenProgramError(
            _("The checker {name} rejects the right answer itself.").format(name=checker.program.name),
            checker.usage
            + "\n"
            + _("Mend it or the reference. If it belongs to another problem, use --checker lines."),
            ruling.message,
        )
        return Breakdown(Role.CHECKER, error)

    def _interact(self, solution: Ladder, test: Test, answer: Data | None, seed: int | None) -> Result:
        played = self._play(solution, test, answer, seed)
        if isinstance(played.verdict, BrokenProgramError):
            return Breakdown(Role.INTERACTOR, played.verdict)
        if not (ruling := played.ruling):
            return Outcome(played.verdict, played.run, answer, None, played)
        if ruling.accepted and isinstance(self.programs.checker, CheckerProgram):
            checked = self.check(solution, test._replace(answer=answer), played.output)
            if isinstance(checked, BrokenProgramError):
                return Breakdown(Role.CHECKER, checked)
            ruling = checked
        return Outcome(ruling.verdict, played.run, answer, ruling, played)

    def _play(self, player: Ladder, test: Test, answer: Data | None, seed: int | None) -> Played:
        from duipai.judging.interaction import STUCK_SECONDS, Interaction

        assert self.programs.interactor
        interactor, protocol, files = self.programs.interactor
        limits, patience = test.limits or player.limits, float(STUCK_SECONDS)
        if test.origin is not Origin.STORED:
            # A search plays a failure twice, so a long wait would make a missing flush slow to report.
            patience = min(max(limits.cpu_seconds, _LEAST_PATIENCE_SECONDS), patience)
        program = player.program
        return Interaction(program, interactor, protocol, program.extra_files, files, patience).run(
            _case(player, test, b"", answer),
            limits,
            self._stop,
            solution_seed=test.seed if seed is None else seed,
            interactor_seed=None if test.seed is None else test.seed ^ _INTERACTOR_SEED_MASK,
        )


def _case(solution: Ladder, test: Test, output: Data, answer: Data | None) -> Case:
    told = (test.points, test.number, test.checker_arguments, solution.program.source)
    return Case(test.input, output, answer, *told)


def _lost(reference: Ladder, played: Played) -> Breakdown:
    """Return why the reference did not pass an interactive test."""
    name = reference.program.name
    if isinstance(played.verdict, BrokenProgramError):
        return Breakdown(Role.INTERACTOR, played.verdict)
    if played.verdict is Verdict.WA:
        message = _("The interactor rejects the reference {name}.").format(name=name)
        hint = _("Mend one of the two, or leave the reference out with --no-ref.")
        return Breakdown(Role.REFERENCE, BrokenProgramError(message, hint, played.message))
    error = broken_by(Role.REFERENCE, name, played.run, reference.limits)
    return Breakdown(
        Role.REFERENCE, BrokenProgramError(error.message, played.hint or error.hint, error.evidence)
    )
