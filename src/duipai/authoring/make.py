"""Write a test set: distinct, validated inputs with answers, which defeat every known-wrong solution."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from itertools import count, islice
from pathlib import Path
from threading import Event
from typing import Unpack

from duipai.authoring.checks import (
    disagreement,
    passed_samples,
    require_defined_answers,
    require_strict_checker,
)
from duipai.authoring.harden import defeating_test
from duipai.authoring.quotas import Quota, quotas_of, sources_for
from duipai.authoring.results import MadeTest, MakeResult, OnEvent, Step
from duipai.authoring.shelf import name_of_test, replacing, require_free, tests_folder
from duipai.data import digest_of, is_blank, size_of, write_data
from duipai.errors import BrokenProgramError, DuipaiError
from duipai.i18n import _
from duipai.inputs.source import InputSource, Make
from duipai.judging.judge import Judge
from duipai.judging.model import Breakdown, Outcome, Test
from duipai.judging.programs import Programs
from duipai.model import Role, Verdict
from duipai.processes.threads import result_of, thread_pool
from duipai.runners.ladder import Ladder
from duipai.text import listed
from duipai.units import format_seconds
from duipai.workspace.folder import Purpose, open_workspace
from duipai.workspace.model import Workspace
from duipai.workspace.settings import Options

_SEEDS_OF_A_SUBTASK = 1 << 20  # so that a change to one subtask leaves the others' tests alone
_LEAST_REPEATS, _REPEATS_PER_INPUT = 200, 10
_USUAL_SEARCH_SECONDS = 10


def make(
    folder: str | Path = ".",
    *,
    force: bool = False,
    on_event: OnEvent | None = None,
    **options: Unpack[Options],
) -> MakeResult:
    """Write inputs and answers into `tests/`: the same ones each time, until `seed` is changed.

    A fault raises DuipaiError, and leaves the folder as it was.
    """
    workspace, tell = open_workspace(folder, Purpose.MAKE, **options), on_event or (lambda _event: None)
    settings = workspace.settings
    quotas, destination = quotas_of(settings), tests_folder(settings)
    if not force:
        require_free(destination)
    tell(setup := workspace.setup(settings.seed or 0))
    programs, notes = workspace.build(), list[str]()
    passed_samples(workspace, programs, notes)
    with replacing(settings, notes) as draft:
        tests = _Maker(workspace, programs, quotas, draft, tell).run()
    return MakeResult(setup, destination, tuple(tests), (*_whose_answers(workspace, tests), *notes))


def _whose_answers(workspace: Workspace, tests: list[MadeTest]) -> Iterator[str]:
    if workspace.std_gives_answers:
        yield _("The answers are those of {name}.").format(name=workspace.roles[Role.REFERENCE].name)
    witness = workspace.witness
    if witness and (names := [test.name for test in tests if test.verdicts[witness.name] is not Verdict.AC]):
        note = _("{name} did not finish these tests, so it could not confirm their answers: {tests}.")
        yield note.format(name=witness.name, tests=listed(names))


class _Maker:
    def __init__(
        self, workspace: Workspace, programs: Programs, quotas: list[Quota], draft: Path, tell: OnEvent
    ) -> None:
        self._workspace, self._programs, self._settings = workspace, programs, workspace.settings
        self._quotas, self._draft, self._tell = quotas, draft, tell
        generator = workspace.build_generator() if Role.GENERATOR in workspace.roles else None
        self._sources = {quota.number: sources_for(workspace, generator, quota.subtask) for quota in quotas}
        reference = workspace.build_reference_as_solution()
        self._reference = reference.program
        others = filter(None, [programs.witness, programs.by_role.get(Role.SOLUTION), *programs.wrong])
        self._players = {ladder.program.name: ladder for ladder in (reference, *others)}
        self._digests: set[int] = set()

    def run(self) -> list[MadeTest]:
        tests = self._judged([test for quota in self._quotas for test in self._draw(quota)])
        has_judge = self._workspace.roles.keys() & {Role.CHECKER, Role.INTERACTOR}
        if not has_judge and all(is_blank(self._file(test.name, ".ans")) for test in tests):
            raise BrokenProgramError(
                _("Every answer is empty, so the tests would test nothing."),
                _("Have the reference print its answer, or name its file with --output-file."),
            )
        files = ((self._file(test.name, ".in"), self._file(test.name, ".ans")) for test in tests)
        require_strict_checker(self._programs, files)
        for wrong in self._programs.wrong:
            if all(test.verdicts[wrong.program.name] is Verdict.AC for test in tests):
                tests += self._judged([self._defeat(wrong, tests)])
        self._tell(Step(_("Auditing...")))
        require_defined_answers(self._workspace, [self._file(test.name, ".in") for test in tests])
        return sorted(tests, key=lambda test: test.subtask)

    def _draw(self, quota: Quota) -> Iterator[MadeTest]:
        sources = self._sources[quota.number]
        indices = (range(k, k + 1) for k in count(quota.number * _SEEDS_OF_A_SUBTASK))
        with ExitStack() as stack:
            makers = [stack.enter_context(source.open(fresh=True)) for source in sources]
            for position in range(quota.tests):
                name = name_of_test(self._settings, quota.number, position + 1)
                self._tell(Step(_("Drawing test {name}...").format(name=name)))
                turn = position % len(sources)
                test = self._new_input(name, makers[turn], indices)
                if position == turn:
                    _require_repeats(sources[turn], test)
                yield self._stored(name, quota.number, test)

    def _new_input(self, name: str, make: Make, indices: Iterator[range]) -> Test:
        tries = _LEAST_REPEATS + _REPEATS_PER_INPUT * len(self._digests)
        for index in islice(indices, tries):
            [test], error = make(index)
            if error:
                raise _on_test(name, test.seed or 0, error)
            if digest_of(test.input) not in self._digests:
                return test
        raise BrokenProgramError(
            _("The generator has no new input for test {name}: its last {count} were all repeats.").format(
                name=name, count=tries
            ),
            _("Seed it from its first argument, widen its ranges, or ask for fewer tests."),
        )

    def _stored(self, name: str, subtask: int, test: Test) -> MadeTest:
        self._digests.add(digest_of(test.input))
        write_data(test.input, self._file(name, ".in"))
        return MadeTest(name, subtask, test.seed or 0, size_of(test.input), {})

    def _judged(self, tests: list[MadeTest]) -> list[MadeTest]:
        stop, judged = Event(), []
        with thread_pool(self._settings.jobs, stop) as pool:
            for test, future in [(test, pool.submit(self._answer_and_judge, test, stop)) for test in tests]:
                self._tell(Step(_("Answering test {name}...").format(name=test.name)))
                judged.append(result_of(future))
        # A program that was kept waiting by the others may pass alone.
        return [self._timed_alone(test) for test in judged]

    def _answer_and_judge(self, test: MadeTest, stop: Event) -> MadeTest:
        first = self._outcome(self._reference.name, test, stop)
        if first.verdict in (Verdict.WA, Verdict.RE):
            message = _("The reference {name} does not pass its own test.").format(name=self._reference.name)
            hint = _("Mend the checker, or look for an uninitialised variable in the reference.")
            evidence = first.ruling.message if first.ruling else ""
            raise _on_test(test.name, test.seed, BrokenProgramError(message, hint, evidence))
        write_data(first.answer or b"", self._file(test.name, ".ans"))
        others = {name: self._outcome(name, test, stop).verdict for name in list(self._players)[1:]}
        return replace(test, verdicts={self._reference.name: first.verdict, **others})

    def _timed_alone(self, test: MadeTest) -> MadeTest:
        idle = [name for name, verdict in test.verdicts.items() if verdict is Verdict.ILE]
        again = {name: self._outcome(name, test, None).verdict for name in idle}
        return replace(test, verdicts={**test.verdicts, **again})

    def _outcome(self, program: str, test: MadeTest, stop: Event | None) -> Outcome:
        """Until the test has an answer, it is validated and answered too."""
        answer = self._file(test.name, ".ans")
        given = Test(self._file(test.name, ".in"), test.seed, answer if answer.exists() else None)
        with Judge(self._programs, stop, fresh=True) as judge:
            result = judge.judge_one(self._players[program], given)
        if isinstance(result, Breakdown):
            raise _on_test(test.name, test.seed, self._with_way_out(result))
        if result.verdict is Verdict.WA and (witness := self._workspace.witness) and witness.name == program:
            evidence = result.ruling.message if result.ruling else ""
            raise _on_test(test.name, test.seed, disagreement(self._workspace, evidence))
        return result

    def _with_way_out(self, breakdown: Breakdown) -> BrokenProgramError:
        """A brute force that fails may only be too small for the test."""
        error, other = breakdown.error, self._workspace.witness or self._workspace.roles.get(Role.SOLUTION)
        if breakdown.culprit is not Role.REFERENCE or not other or self._workspace.std_gives_answers:
            return error
        hint = _("To take the answers from {name}, use --ref {name}").format(name=other.name)
        return BrokenProgramError(error.message, f"{error.hint}\n{hint}", error.evidence)

    def _defeat(self, ladder: Ladder, tests: list[MadeTest]) -> MadeTest:
        wrong = ladder.program
        self._tell(Step(_("Searching for a test that defeats {name}...").format(name=wrong.name)))
        seconds = self._settings.duration or _USUAL_SEARCH_SECONDS
        # The last subtask first: an earlier one may be meant for this very solution.
        turns = [(number, each) for number in reversed(self._sources) for each in self._sources[number]]
        programs = self._programs.with_role(Role.SOLUTION, ladder)
        found = defeating_test(self._workspace, programs, [source for _number, source in turns], seconds)
        if not found:
            raise DuipaiError(
                _("{name} is listed as wrong, but it passed every input tried in {time}.").format(
                    name=wrong.name, time=format_seconds(seconds)
                ),
                _("Have the generator aim at its fault, search longer with --for, or take it off the list."),
            )
        subtask = turns[found[0]][0]
        name = name_of_test(self._settings, subtask, 1 + sum(test.subtask == subtask for test in tests))
        return replace(self._stored(name, subtask, found[1]), added_for=wrong.name)

    def _file(self, name: str, suffix: str) -> Path:
        return self._draft / (name + suffix)


def _require_repeats(source: InputSource, first: Test) -> None:
    if source.is_chained:
        return
    [again], _error = source.starting_at(first.seed or 0).make_afresh(range(1))
    if digest_of(again.input) != digest_of(first.input):
        raise BrokenProgramError(
            _("The generator gives different inputs for one seed, so the tests could not be made again."),
            _("Seed it from its first argument."),
        )


def _on_test(name: str, seed: int, error: BrokenProgramError) -> BrokenProgramError:
    place = _("This was test {name}, with seed {seed}; nothing was written.").format(name=name, seed=seed)
    return BrokenProgramError(error.message, f"{place}\n{error.hint}", error.evidence)
