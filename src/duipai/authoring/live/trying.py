"""Build a live interactor as Hydro does, and see that it behaves as the programs in it do alone."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from duipai.authoring.troupe import Troupe
from duipai.data import digest_of, is_blank, size_of
from duipai.errors import BrokenProgramError, CompileError, DuipaiError
from duipai.generators.seeds import seeds_for
from duipai.i18n import _
from duipai.model import FileIO, Limits, Request, Role, Run, Verdict
from duipai.runners.ladder import Ladder
from duipai.settings import Settings
from duipai.toolchains.builder import Builder
from duipai.toolchains.locating import Source
from duipai.toolchains.program import Program
from duipai.trial.bench import Bench
from duipai.trial.outcomes import Breakdown
from duipai.trial.verdicts import describe_ending
from duipai.units import format_bytes, format_seconds

_HYDRO_FLAGS = "-std=c++14"
_DRAWS, _LEAST_DRAWS_OF_A_KIND = 20, 3


def build_as_hydro(path: Path, settings: Settings) -> Program:
    try:
        return Builder(replace(settings.build, cxxflags=_HYDRO_FLAGS)).build(Source(path.name, path))
    except CompileError as error:
        raise CompileError(
            _("The programs do not compile together as C++14, which is what Hydro uses for an interactor."),
            _("Mend the first error above, or run duipai make and export without --live."),
            "\n".join(line for line in error.evidence.splitlines() if " note: " not in line),
        ) from None


def as_solution(interactor: Program) -> Program:
    """The reference inside it, on the standard streams."""
    return replace(interactor, arguments=("--solve",))


def try_out(interactor: Program, troupe: Troupe, arguments: Sequence[Sequence[str]]) -> None:
    kinds = {tuple(words): number for number, words in enumerate(arguments, 1)}
    limits = troupe.settings.limits()
    cast = troupe.cast(troupe.by_role[Role.REFERENCE])
    cast = replace(cast, solution=Ladder(as_solution(interactor), limits.loosened(), FileIO()))
    seeds = seeds_for(1, range(max(_LEAST_DRAWS_OF_A_KIND, _DRAWS // len(kinds))))
    inputs, any_answer = set(), False
    with (
        Ladder(interactor, limits.loosened(), FileIO()).open_fresh() as runner,
        Bench(cast, fresh=True) as bench,
    ):

        def draw(seed: int, test: int) -> Run:
            run = runner.run_one(Request(arguments=("--replay", str(seed), str(test))))
            if not run.clean or is_blank(run.output):
                raise _changed(Role.GENERATOR, seed, describe_ending(run, limits) if run.exceeded else "")
            return run

        for test in kinds.values():
            for seed in seeds:
                drawn = draw(seed, test)
                solved = _solved(bench, Request(drawn.output, seed))
                _require_affordable(drawn, solved, limits)
                inputs.add(digest_of(drawn.output))
                any_answer |= not is_blank(solved.output)
            if digest_of(draw(seed, test).output) != digest_of(drawn.output):
                message = _(
                    "The generator gives different inputs for one seed, so no verdict could be replayed."
                )
                raise BrokenProgramError(message, _("Seed it from its first argument."))
    if len(inputs) <= len(kinds):
        message = _("The generator makes the same input every time, so its answer could be hard-coded.")
        raise BrokenProgramError(message, _("Seed it from its first argument."))
    if not any_answer:
        message = _("Every answer is empty, so the tests would test nothing.")
        raise BrokenProgramError(message, _("Have the reference print its answer."))


def _solved(bench: Bench, request: Request) -> Run:
    [result] = bench.judge([request])
    if isinstance(result, Breakdown):
        raise result.error
    if result.verdict is not Verdict.AC:
        raise _changed(Role.REFERENCE, request.seed or 0, result.ruling.message if result.ruling else "")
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
