"""A bench's part in an interactive problem: the reference plays for the answer, and then the solution."""

from collections.abc import Sequence
from dataclasses import dataclass
from threading import Event

from duipai.data import Data
from duipai.errors import BrokenProgramError
from duipai.i18n import _
from duipai.judging.checkers import Case, Checking
from duipai.judging.interaction import STUCK_SECONDS, Interaction, Played
from duipai.judging.outcomes import Breakdown, Outcome, passed
from duipai.judging.verdicts import broken_by
from duipai.model import Request, Role, Verdict
from duipai.runners.ladder import Ladder
from duipai.toolchains.program import Program

# With one seed for both, a solution could guess the interactor's secret from its own clock.
_INTERACTOR_SEED_MASK = 0x2545F491
_LEAST_PATIENCE_SECONDS = 2


@dataclass(frozen=True)
class Playing:
    interactor: Program
    checking: Checking | None  # a checker program, which reads what the interactor wrote
    stop: Event | None

    def answer(self, reference: Ladder, requests: Sequence[Request]) -> tuple[list[Data], Breakdown | None]:
        """The answer is what the interactor writes when the reference plays."""
        answers: list[Data] = []
        for request in requests:
            played = self._play(reference, request, None, None)
            if isinstance(played.verdict, BrokenProgramError):
                return answers, Breakdown(Role.INTERACTOR, played.verdict)
            if played.verdict is not Verdict.AC:
                return answers, Breakdown(Role.REFERENCE, _lost_by(reference, played))
            answers.append(played.output)
        return answers, None

    def judge(
        self, solution: Ladder, requests: Sequence[Request], answers: Sequence[Data | None], seed: int | None
    ) -> list[Outcome | Breakdown]:
        results = []
        for request, answer in zip(requests, answers, strict=True):
            results.append(self._result(request, answer, self._play(solution, request, answer, seed)))
            if not passed(results[-1]):
                break
        return results

    def _result(self, request: Request, answer: Data | None, played: Played) -> Outcome | Breakdown:
        if isinstance(played.verdict, BrokenProgramError):
            return Breakdown(Role.INTERACTOR, played.verdict)
        if not (ruling := played.ruling):
            return Outcome(played.verdict, played.run, answer, None, played)
        if ruling.accepted and self.checking:
            [checked] = self.checking.check([Case(request.input, played.output, answer)])
            if isinstance(checked, BrokenProgramError):
                return Breakdown(Role.CHECKER, checked)
            ruling = checked
        return Outcome(ruling.verdict, played.run, answer, ruling, played)

    def _play(self, player: Ladder, request: Request, answer: Data | None, test_seed: int | None) -> Played:
        seed = request.seed if test_seed is None else test_seed
        # A failure is played twice, so waiting out the wall limit would make a missing flush slow to report.
        patience = min(max(player.limits.cpu_seconds, _LEAST_PATIENCE_SECONDS), STUCK_SECONDS)
        return Interaction(player.program, self.interactor, stuck_seconds=patience).run(
            Case(request.input, b"", answer),
            player.limits,
            self.stop,
            solution_seed=request.seed,
            interactor_seed=None if seed is None else seed ^ _INTERACTOR_SEED_MASK,
        )


def _lost_by(reference: Ladder, played: Played) -> BrokenProgramError:
    name = reference.program.name
    if played.verdict is not Verdict.WA:
        error = broken_by(Role.REFERENCE, name, played.run, reference.limits)
        return BrokenProgramError(error.message, played.hint or error.hint, error.evidence)
    return BrokenProgramError(
        _("The interactor rejects the reference {name}.").format(name=name),
        _("Mend one of the two, or leave the reference out with --no-ref."),
        played.message,
    )
