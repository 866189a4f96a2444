"""Runs a contest's solutions to find the one for which its generator and reference were written."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from threading import Event

from duipai.data import digest_of
from duipai.errors import AmbiguityError, CompileError, DuipaiError
from duipai.i18n import _
from duipai.inputs.source import draw_inputs
from duipai.judging.judge import Judge
from duipai.judging.model import Breakdown, Outcome, Test
from duipai.model import Role, Verdict
from duipai.processes.threads import result_of, thread_pool
from duipai.runners.ladder import Ladder
from duipai.toolchains.locate import Source
from duipai.workspace.drafts import Contender, Draft, ambiguity
from duipai.workspace.evidence import FolderEvidence, Rank
from duipai.workspace.files import ProgramFile
from duipai.workspace.model import TrialProgress, Workspace
from duipai.workspace.settings import Settings

_INPUTS, _SECONDS = 12, 2


def open_by_trial(
    question: AmbiguityError,
    settings: Settings,
    opened: Callable[[str], Workspace],
    tell: Callable[[TrialProgress], None],
) -> Workspace:
    """Answer the question of which program is the solution, or raise it again with the choices that are left.

    `opened` gives the workspace for the solution of a name.
    """
    solutions = FolderEvidence(settings.folder, settings).contest
    shares: dict[ProgramFile, float] = {}
    with suppress(DuipaiError):  # the search reports a broken helper, once the user has chosen
        shares = _shares_passed(opened(solutions[0].path.name), solutions, tell) if solutions else {}
    if len(shares) > 1:
        tied = [Contender(file, (Rank.LEFT,)) for file in shares]
        raise ambiguity([Draft({Role.SOLUTION: tied})], settings.folder)
    if not (name := next((file.path.name for file in shares if shares[file] > 0.5), None)):
        raise question
    workspace = opened(name)
    note = _("Only {name} solves the generator's inputs. To test another program, give its name.")
    return replace(workspace, notes=(*workspace.notes, note.format(name=name)))


def _shares_passed(
    workspace: Workspace, solutions: Sequence[ProgramFile], tell: Callable[[TrialProgress], None]
) -> dict[ProgramFile, float]:
    """Return the share of a few tests that each solution passes, if that is more than luck explains."""
    tell(TrialProgress(0, len(solutions)))
    helpers = dict(workspace.roles)
    del helpers[Role.SOLUTION]
    programs, inputs = replace(workspace, roles=helpers).build_for_search(seed=0)
    if reference := programs.reference:
        programs = programs.with_role(Role.REFERENCE, reference.hurried(_SECONDS))
    with Judge(programs, fresh=True) as judge, closing(draw_inputs(inputs, 0, _INPUTS, _SECONDS)) as drawn:
        tests = list(_answered(judge, islice(drawn, _INPUTS)))
        ladders = _built(workspace, solutions, tell) if len(tests) > 1 else {}
        outputs = {file: _accepted_outputs(judge, ladder, tests) for file, ladder in ladders.items()}
    # Another problem's solution may hit on one common answer, such as 0 or NO.
    return {file: len(digests) / len(tests) for file, digests in outputs.items() if len(set(digests)) > 1}


def _answered(judge: Judge, inputs: Iterable[bytes]) -> Iterator[Test]:
    """Yield tests with their answers, until the reference fails on one or has taken long."""
    deadline = time.monotonic() + 2 * _SECONDS
    for test in (Test(data, 0) for data in inputs):
        if time.monotonic() > deadline or isinstance(answer := judge.answer(test), Breakdown):
            return
        yield test._replace(answer=answer)


def _built(
    workspace: Workspace, solutions: Sequence[ProgramFile], tell: Callable[[TrialProgress], None]
) -> dict[ProgramFile, Ladder]:
    def build(path: Path) -> Ladder | None:
        with suppress(CompileError):  # a contest leaves unfinished programs behind
            return workspace.build_solution(Source(path.name, path), workspace.builder(stop))
        return None

    with thread_pool(workspace.settings.jobs, stop := Event()) as pool:
        builds = {file: pool.submit(build, file.path) for file in solutions}
        ladders = {}
        for done, file in enumerate(builds, 1):
            if ladder := result_of(builds[file]):
                ladders[file] = ladder
            tell(TrialProgress(done, len(builds)))
        return ladders


def _accepted_outputs(judge: Judge, solution: Ladder, tests: list[Test]) -> list[int]:
    """Return a digest of each output that is accepted."""
    digests = []
    for result in (judge.judge_one(solution, test) for test in tests):
        if isinstance(result, Outcome) and result.run.exceeded:
            break  # a program that misreads the input would take as long on every test
        if isinstance(result, Outcome) and result.verdict is Verdict.AC:
            digests.append(digest_of(result.run.output))
    return digests
