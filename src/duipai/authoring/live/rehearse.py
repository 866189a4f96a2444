"""Builds a live interactor as Hydro does, and sees that it behaves as the programs in it do alone."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from duipai.authoring.checks import Answered, disagreement, require_telling_answers
from duipai.authoring.judges import building_as_cpp14
from duipai.data import digest_of, is_blank, size_of
from duipai.errors import BrokenProgramError, DuipaiError
from duipai.i18n import _
from duipai.inputs.seeds import seeds_for
from duipai.judging.judge import Judge
from duipai.judging.model import Breakdown, Test
from duipai.judging.programs import Programs
from duipai.judging.verdicts import describe_ending
from duipai.model import FileIO, Limits, Request, Role, Run, Verdict
from duipai.runners.ladder import Ladder
from duipai.toolchains.locate import Source
from duipai.toolchains.program import Program
from duipai.units import format_bytes, format_seconds
from duipai.workspace.model import Workspace
from duipai.workspace.settings import Settings

_DRAWS, _LEAST_DRAWS_OF_A_KIND = 20, 3


def build_as_hydro(path: Path, settings: Settings) -> Program:
    message = _("The programs do not compile together as C++14, which is what Hydro uses for an interactor.")
    hint = _("Mend the first error above, or run duipai make and export without --live.")
    with building_as_cpp14(settings, message, hint) as builder:
        return builder.build(Source(path.name, path))


def as_solution(interactor: Program) -> Program:
    """Return the reference inside the interactor, as a program on the standard streams."""
    return replace(interactor, arguments=("--solve",))


def try_out(
    interactor: Program, workspace: Workspace, programs: Programs, arguments: Sequence[Sequence[str]]
) -> None:
    kinds = {tuple(words): number for number, words in enumerate(arguments, 1)}
    limits = workspace.limits
    embedded = Ladder(as_solution(interactor), limits.loosened(), FileIO())
    seeds = seeds_for(1, range(max(_LEAST_DRAWS_OF_A_KIND, _DRAWS // len(kinds))))
    tried: dict[int, list[Answered]] = {test: [] for test in kinds.values()}
    with (
        Ladder(interactor, limits.loosened(), FileIO()).open_fresh() as runner,
        Judge(programs, fresh=True) as judge,
    ):

        def draw(seed: int, test: int) -> Run:
            run = runner.run_one(Request(arguments=("--replay", str(seed), str(test))))
            if not run.clean or is_blank(run.output):
                raise _changed(Role.GENERATOR, seed, describe_ending(run, limits) if run.exceeded else "")
            return run

        for test in kinds.values():
            for seed in seeds:
                drawn = draw(seed, test)
                solved = _solved(judge, embedded, Test(drawn.output, seed))
                _require_affordable(drawn, solved, limits)
                tried[test].append((drawn.output, solved.output))
            if digest_of(draw(seed, test).output) != digest_of(drawn.output):
                message = _(
                    "The generator gives different inputs for one seed, so no verdict could be replayed."
                )
                raise BrokenProgramError(message, _("Seed it from its first argument."))
    everything = [each for of_a_kind in tried.values() for each in of_a_kind]
    if len({digest_of(given) for given, _answer in everything}) <= len(kinds):
        message = _("The generator makes the same input every time, so its answer could be hard-coded.")
        raise BrokenProgramError(message, _("Seed it from its first argument."))
    require_telling_answers(programs, everything)
    for of_a_kind in tried.values():
        _require_agreement(workspace, programs, of_a_kind)


def _require_agreement(workspace: Workspace, programs: Programs, tests: Sequence[Answered]) -> None:
    """Raise if the witness contradicts an answer. It stops at the first test that is too large for it."""
    if not programs.witness:
        return
    with Judge(programs, fresh=True) as judge:
        *_passed, last = judge.judge(programs.witness, [Test(given, None, answer) for given, answer in tests])
    if isinstance(last, Breakdown):
        raise last.error
    if last.ruling and not last.ruling.accepted:
        raise disagreement(workspace, last.ruling.message)


def _solved(judge: Judge, solution: Ladder, test: Test) -> Run:
    result = judge.judge_one(solution, test)
    if isinstance(result, Breakdown):
        raise result.error
    if result.verdict is not Verdict.AC:
        raise _changed(Role.REFERENCE, test.seed or 0, result.ruling.message if result.ruling else "")
    return result.run


def _changed(role: Role, seed: int, evidence: str) -> BrokenProgramError:
    message = _("Inside the interactor, the {role} does not work as it does alone (seed {seed}).")
    hint = _("Look for undefined behaviour in it, or run duipai make and export without --live.")
    return BrokenProgramError(message.format(role=role.word, seed=seed), hint, evidence)


def _require_affordable(drawn: Run, solved: Run, limits: Limits) -> None:
    """Hydro gives an interactor twice the solution's limits, and counts its files as memory."""
    seconds = drawn.cpu_seconds + solved.cpu_seconds
    # The input, and the output and the answer as files, as read and as tidied.
    memory = (
        max(drawn.peak_bytes or 0, solved.peak_bytes or 0)
        + size_of(drawn.output)
        + 6 * size_of(solved.output)
    )
    if seconds > 2 * limits.cpu_seconds or memory > 2 * limits.memory_bytes:
        message = _("Drawing and answering one test took {time} and {memory}; Hydro allows twice the limits.")
        raise DuipaiError(
            message.format(time=format_seconds(seconds), memory=format_bytes(memory)),
            _("Raise the limits, draw smaller inputs, or name a faster reference with --ref."),
        )
