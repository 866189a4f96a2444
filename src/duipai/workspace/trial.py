"""Runs a contest's solutions to find the one for which its generator and reference were written."""

from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from threading import Event

from duipai.data import digest_of
from duipai.errors import CompileError, DuipaiError
from duipai.inputs.source import draw_inputs
from duipai.judging.judge import Judge
from duipai.judging.model import Breakdown, Outcome, Test
from duipai.model import Role, Verdict
from duipai.processes.threads import result_of, thread_pool
from duipai.runners.ladder import Ladder
from duipai.toolchains.locate import Source
from duipai.workspace.model import Workspace

_INPUTS, _DRAWING_SECONDS = 12, 2


def fitting_solution(workspace: Workspace, candidates: Sequence[Path]) -> Path | None:
    """Return the candidate that passes most of a few tests, if the others pass no more than luck explains."""
    helpers = dict(workspace.roles)
    del helpers[Role.SOLUTION]
    with suppress(DuipaiError):  # the search reports a broken helper, once the user has chosen
        programs, inputs = replace(workspace, roles=helpers).build_for_search(seed=0)
        with Judge(programs, fresh=True) as judge:
            with closing(draw_inputs(inputs, 0, _INPUTS, _DRAWING_SECONDS)) as drawn:
                tests = _answered(judge, [Test(data, 0) for data in drawn][:_INPUTS])
            ladders = _built(workspace, candidates) if tests else {}
            outputs = {path: _accepted_outputs(judge, ladder, tests) for path, ladder in ladders.items()}
        # Another problem's solution may hit on one common answer, such as 0 or NO.
        plausible = [path for path in outputs if len(set(outputs[path])) > 1]
        if len(plausible) == 1 and 2 * len(outputs[plausible[0]]) > len(tests):
            return plausible[0]
    return None


def _answered(judge: Judge, tests: list[Test]) -> list[Test]:
    """Return the tests with their answers, or none if the reference fails on one."""
    answered = []
    for test in tests:
        if isinstance(answer := judge.answer(test), Breakdown):
            return []
        answered.append(test._replace(answer=answer))
    return answered


def _built(workspace: Workspace, candidates: Sequence[Path]) -> dict[Path, Ladder]:
    def build(path: Path) -> Ladder | None:
        with suppress(CompileError):  # a contest leaves unfinished programs behind
            return workspace.build_solution(Source(path.name, path), workspace.builder(stop))
        return None

    with thread_pool(workspace.settings.jobs, stop := Event()) as pool:
        builds = {path: pool.submit(build, path) for path in candidates}
        return {path: ladder for path in builds if (ladder := result_of(builds[path]))}


def _accepted_outputs(judge: Judge, solution: Ladder, tests: list[Test]) -> list[int]:
    """Return a digest of each output that is accepted."""
    digests = []
    for result in (judge.judge_one(solution, test) for test in tests):
        if isinstance(result, Outcome) and result.run.exceeded:
            break  # a program that misreads the input would take as long on every test
        if isinstance(result, Outcome) and result.verdict is Verdict.AC:
            digests.append(digest_of(result.run.output))
    return digests
