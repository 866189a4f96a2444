"""A suspect counts once a fresh process, alone on the machine, repeats it or shows it to be flaky."""

import time

from duipai.data import Data, digest_of
from duipai.errors import BrokenProgramError
from duipai.i18n import _
from duipai.inputs.base import drawn_afresh
from duipai.inputs.seeds import seeds_for
from duipai.judging.bench import Bench
from duipai.judging.outcomes import Breakdown, Outcome, passed
from duipai.model import Limit, Request, Role, Verdict
from duipai.runners.ladder import Ladder
from duipai.search.plan import Plan
from duipai.search.results import Failure
from duipai.search.worker import Suspect

_TOO_SLOW = (Verdict.TLE, Verdict.ILE)
_FAR_SLOWER = 10
_FLAKY_SECONDS = 0.25
_LEAST_RERUNS, _MOST_RERUNS = 2, 30


class Confirming:
    def __init__(self, plan: Plan, notes: list[str]) -> None:
        self._plan, self._notes = plan, notes

    def confirm(self, suspect: Suspect) -> tuple[Request, Failure | Breakdown | None]:
        """The true input of the suspect's test and what is wrong on it, if anything is."""
        generator, request, seen = self._plan.generator, suspect.request, suspect.result
        input_was_false = False
        if not generator.chained:
            [run] = drawn_afresh(generator, [request.seed or 0])
            if not run.clean:
                return request._replace(input=run.output), Breakdown(Role.GENERATOR, generator.explain(run))
            if not suspect.drawn_cleanly or digest_of(run.output) != digest_of(request.input):
                [again] = drawn_afresh(generator, [request.seed or 0])
                repeats = digest_of(again.output) == digest_of(run.output)
                # A fast runner is to blame only if fresh runs agree with each other.
                input_was_false = (repeats or not suspect.drawn_cleanly) and generator.distrust_shortcuts()
                if input_was_false:
                    request = request._replace(input=run.output)
                else:
                    self._notes.append(_("The generator does not repeat this input for its seed."))
        if not (suspect.drawn_cleanly or input_was_false):
            assert isinstance(seen, Breakdown)
            return request, seen
        if isinstance(seen, Breakdown) and not input_was_false and self._is_plainly_too_slow(seen, request):
            return request, seen
        with Bench(self._plan.cast, fresh=True) as bench:
            truth = bench.judge([request])[0]
            if isinstance(truth, Breakdown):
                return request, truth
            if not passed(truth):
                return request, failure_of(bench, request, truth)
            return request, None if input_was_false else self._explain_pass(bench, request, seen, truth)

    def _is_plainly_too_slow(self, seen: Breakdown, request: Request) -> bool:
        """A reference's limit is too long to wait out twice, and no fast runner is ten times as slow."""
        if not ((reference := self._plan.cast.reference) and seen.run and seen.run.exceeded is Limit.CPU):
            return False
        with reference.hurried(reference.limits.cpu_seconds / _FAR_SLOWER).open_fresh() as runner:
            return runner.run_one(request).exceeded is Limit.CPU

    def _explain_pass(
        self, bench: Bench, request: Request, seen: Outcome | Breakdown, truth: Outcome
    ) -> Failure | Breakdown | None:
        """The test passes now. Either a fast runner or a busy machine misled us, or a program is flaky."""
        cast = self._plan.cast
        if isinstance(seen, Breakdown):
            ladder = cast.reference if seen.culprit is Role.REFERENCE else cast.validator
            return None if seen.culprit is not Role.CHECKER and ladder and ladder.step_down() else seen
        if seen.verdict in _TOO_SLOW:
            if seen.run.cpu_seconds > _FAR_SLOWER * truth.run.cpu_seconds and cast.solution.step_down():
                return None
            self._notes.append(_("A test was too slow beside the others, but passed when it ran alone."))
            return None
        if cast.reference and _digest(seen.answer) != _digest(truth.answer):
            return None if cast.reference.step_down() else _unsteady(cast.reference)
        for _try in range(_LEAST_RERUNS):
            again = bench.judge_against([request], [truth.answer])[0]
            if isinstance(again, Outcome) and not passed(again):
                return Failure(request.input, request.seed or 0, again, flaky=True)
        return (
            None if cast.solution.step_down() else Failure(request.input, request.seed or 0, seen, flaky=True)
        )


def failure_of(bench: Bench, request: Request, outcome: Outcome) -> Failure:
    """The failure that a fresh bench has shown."""
    return Failure(request.input, request.seed or 0, outcome, _is_flaky(bench, request, outcome))


def _is_flaky(bench: Bench, request: Request, outcome: Outcome) -> bool:
    uses_chance = bench.cast.solution.program.uses_chance
    least, most = _LEAST_RERUNS, _MOST_RERUNS if uses_chance else _LEAST_RERUNS
    if outcome.run.exceeded:  # each rerun may cost the whole limit
        least = most = int(uses_chance)
    deadline = time.perf_counter() + _FLAKY_SECONDS
    for reruns, seed in enumerate(seeds_for(request.seed or 0, range(1, most + 1))):
        if reruns >= least and time.perf_counter() > deadline:
            break
        again = bench.judge_against([request._replace(seed=seed)], [outcome.answer], request.seed)[0]
        if isinstance(again, Outcome) and _gist(again) != _gist(outcome):
            return True
    return False


def _gist(outcome: Outcome) -> tuple[Verdict, int | None]:
    # How much a rejected solution says before it is stopped is a matter of timing.
    has_output = outcome.verdict is Verdict.WA and not outcome.played
    return outcome.verdict, digest_of(outcome.run.output) if has_output else None


def _digest(answer: Data | None) -> int | None:
    return None if answer is None else digest_of(answer)


def _unsteady(reference: Ladder) -> Breakdown:
    error = BrokenProgramError(
        _("The reference {name} gives different answers to one input.").format(name=reference.program.name),
        _("Look for an uninitialised variable or an index out of range in it."),
    )
    return Breakdown(Role.REFERENCE, error)
