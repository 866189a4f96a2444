"""A suspect counts once a fresh process, alone on the machine, repeats it or shows it to be flaky."""

import time
from dataclasses import replace

from duipai.data import Data, digest_of
from duipai.errors import BrokenProgramError
from duipai.i18n import _
from duipai.inputs.generator import SlowGeneratorError
from duipai.inputs.seeds import seeds_for
from duipai.judging.judge import Judge, Result
from duipai.judging.model import Breakdown, Origin, Outcome, Test, passed
from duipai.judging.programs import Programs
from duipai.model import Limit, Role, Verdict
from duipai.runners.ladder import Ladder
from duipai.search.context import Context
from duipai.search.explorer import programs_behind
from duipai.search.results import Failure
from duipai.search.worker import Suspect

_TOO_SLOW = (Verdict.TLE, Verdict.ILE)
_FAR_SLOWER = 10
_FLAKY_SECONDS = 0.25
_LEAST_RERUNS, _MOST_RERUNS = 2, 30


def confirm(context: Context, suspect: Suspect) -> Failure | tuple[Test, Breakdown] | None:
    """Return what is really wrong on the suspect's test, if anything is."""
    source, test, seen = context.source, suspect.test, suspect.result
    if test.origin is Origin.EXPLORED and isinstance(seen, Outcome):
        return _confirm_explored(context, test, seen)
    if isinstance(seen, Breakdown) and isinstance(seen.error, SlowGeneratorError):
        return test, seen
    input_was_false = False
    if not (source.is_chained or test.origin is Origin.EXPLORED):
        index = range(suspect.position, suspect.position + 1)
        [fresh], error = source.make_afresh(index)
        if error:
            return fresh, Breakdown(Role.GENERATOR, error)
        if not suspect.made_cleanly or digest_of(fresh.input) != digest_of(test.input):
            repeats = digest_of(source.make_afresh(index).tests[0].input) == digest_of(fresh.input)
            # A fast runner is to blame only if fresh runs agree with each other.
            input_was_false = (repeats or not suspect.made_cleanly) and any(
                map(Ladder.step_down, source.ladders)
            )
            if input_was_false:
                test = fresh
            else:
                context.notes.append(_("The generator does not repeat this input for its seed."))
    is_beyond_doubt = not suspect.made_cleanly or _is_plainly_too_slow(context.programs, seen, test)
    if isinstance(seen, Breakdown) and is_beyond_doubt and not input_was_false:
        return test, seen
    # A cached answer may be a resident runner's.
    with Judge(replace(context.programs, answers=None), fresh=True) as judge:
        truth = judge.judge_one(context.programs.solution, test)
        if isinstance(truth, Breakdown):
            return test, truth
        if not passed(truth):
            return failure_of(judge, test, truth)
        found = None if input_was_false else _explain_pass(judge, test, seen, truth, context.notes)
    return (test, found) if isinstance(found, Breakdown) else found


def _confirm_explored(context: Context, test: Test, seen: Outcome) -> Failure | None:
    """Here a trusted program's breakdown is no error, and undefined behaviour was seen in a fresh process."""
    if seen.verdict is Verdict.UB:
        return Failure(test, seen)
    programs = programs_behind(seen, context.programs).without_validation()
    with Judge(programs, fresh=True) as judge:
        truth = judge.judge_one(programs.solution, test)
        if isinstance(truth, Breakdown):
            return None
        if not passed(truth):
            return failure_of(judge, test, truth)
        found = _explain_pass(judge, test, seen, truth, context.notes)
    return found if isinstance(found, Failure) else None


def outcome_of(programs: Programs, test: Test) -> Outcome | None:
    """Return the solution's outcome in a fresh process, unless a trusted program breaks down."""
    with Judge(programs, fresh=True) as judge:
        result = judge.judge_one(programs.solution, test)
    return result if isinstance(result, Outcome) else None


def failure_of(judge: Judge, test: Test, outcome: Outcome) -> Failure:
    """Return the failure that a judge with fresh processes has shown, marked if it does not always repeat."""
    return Failure(test, outcome, _is_flaky(judge, test, outcome))


def _is_plainly_too_slow(programs: Programs, seen: Result, test: Test) -> bool:
    """Tell whether the reference's timeout is sure without waiting out its long limit once more."""
    reference = programs.reference
    if not (reference and isinstance(seen, Breakdown) and seen.run and seen.run.exceeded is Limit.CPU):
        return False
    with reference.hurried(reference.limits.cpu_seconds / _FAR_SLOWER).open_fresh() as runner:
        return runner.run_one(test.request).exceeded is Limit.CPU


def _explain_pass(
    judge: Judge, test: Test, seen: Result, truth: Outcome, notes: list[str]
) -> Failure | Breakdown | None:
    """Find out why a test passes now: a fast runner or a busy machine misled us, or a program is flaky."""
    solution, reference = judge.programs.solution, judge.programs.reference
    if isinstance(seen, Breakdown):
        ladder = reference if seen.culprit is Role.REFERENCE else judge.programs.validator
        return None if seen.culprit is not Role.CHECKER and ladder and ladder.step_down() else seen
    if seen.verdict in _TOO_SLOW:
        if not (seen.run.cpu_seconds > _FAR_SLOWER * truth.run.cpu_seconds and solution.step_down()):
            notes.append(_("A test was too slow beside the others, but passed when it ran alone."))
        return None
    if reference and _digest(seen.answer) != _digest(truth.answer):
        return None if reference.step_down() else _unsteady(reference)
    for _try in range(_LEAST_RERUNS):
        again = judge.judge_one(solution, test._replace(answer=truth.answer))
        if isinstance(again, Outcome) and not passed(again):
            return Failure(test, again, flaky=True)
    return None if solution.step_down() else Failure(test, seen, flaky=True)


def _is_flaky(judge: Judge, test: Test, outcome: Outcome) -> bool:
    solution = judge.programs.solution
    uses_chance = solution.program.uses_chance
    least, most = _LEAST_RERUNS, _MOST_RERUNS if uses_chance else _LEAST_RERUNS
    if outcome.run.exceeded:  # each rerun may cost the whole limit
        least = most = int(uses_chance)
    deadline = time.perf_counter() + _FLAKY_SECONDS
    for reruns, seed in enumerate(seeds_for(test.seed or 0, range(1, most + 1))):
        if reruns >= least and time.perf_counter() > deadline:
            break
        again = judge.judge_one(solution, test._replace(answer=outcome.answer), seed)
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
