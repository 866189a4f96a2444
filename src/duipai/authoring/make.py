"""Write a test set: distinct, validated inputs with answers, which defeat every known-wrong solution."""

from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from itertools import count
from pathlib import Path
from threading import Event
from typing import Unpack

from duipai.authoring.checks import disagreement, passed_samples, require_strict_checker
from duipai.authoring.harden import defeating_input
from duipai.authoring.quotas import Quota, generators_for, quotas_of
from duipai.authoring.results import MadeTest, MakeResult, OnEvent, Step
from duipai.authoring.shelf import name_of_test, replacing, require_free, tests_folder
from duipai.authoring.troupe import Troupe, build_troupe, find_sources
from duipai.data import Data, digest_of, is_blank, size_of, write_data
from duipai.errors import BrokenProgramError, DuipaiError
from duipai.i18n import _
from duipai.inputs.base import Drawing, Generator
from duipai.inputs.seeds import seeds_for
from duipai.judging.bench import Bench
from duipai.judging.outcomes import Breakdown, Outcome
from duipai.model import Request, Role, Verdict
from duipai.processes.threads import result_of, thread_pool
from duipai.search.plan import lineup_of
from duipai.text import listed
from duipai.toolchains.program import Program
from duipai.units import format_seconds
from duipai.workspace.settings import Options, load_settings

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
    settings, tell = load_settings(folder, **options), on_event or (lambda _event: None)
    quotas, destination = quotas_of(settings), tests_folder(settings)
    if not force:
        require_free(destination)
    sources = find_sources(settings, needs_inputs=True, with_solution=True)
    lineup = lineup_of(settings, sources.shown, settings.seed or 0)
    tell(lineup)
    troupe = build_troupe(settings, sources)
    notes: list[str] = []
    passed_samples(troupe, notes)
    with replacing(settings, notes) as draft:
        tests = _Making(troupe, quotas, draft, tell).run()
    return MakeResult(lineup, destination, tuple(tests), (*_whose_answers(troupe, tests), *notes))


def _whose_answers(troupe: Troupe, tests: list[MadeTest]) -> Iterator[str]:
    if troupe.sources.solution_answers:
        yield _("The answers are those of {name}.").format(name=troupe.by_role[Role.REFERENCE].name)
    witness = troupe.witness
    if witness and (names := [test.name for test in tests if test.verdicts[witness.name] is not Verdict.AC]):
        note = _("{name} did not finish these tests, so it could not confirm their answers: {tests}.")
        yield note.format(name=witness.name, tests=listed(names))


class _Making:
    def __init__(self, troupe: Troupe, quotas: list[Quota], draft: Path, tell: OnEvent) -> None:
        self._troupe, self._settings, self._draft, self._tell = troupe, troupe.settings, draft, tell
        self._quotas, self._seed = quotas, troupe.settings.seed or 0
        self._generators = {quota.number: generators_for(troupe, quota.subtask) for quota in quotas}
        self._reference = troupe.by_role[Role.REFERENCE]
        others = filter(None, [troupe.witness, troupe.by_role.get(Role.SOLUTION), *troupe.wrong])
        self._casts = {program.name: troupe.cast(program) for program in (self._reference, *others)}
        self._digests: set[int] = set()

    def run(self) -> list[MadeTest]:
        tests = self._judged([test for quota in self._quotas for test in self._draw(quota)])
        has_judge = self._troupe.by_role.keys() & {Role.CHECKER, Role.INTERACTOR}
        if not has_judge and all(is_blank(self._file(test.name, ".ans")) for test in tests):
            raise BrokenProgramError(
                _("Every answer is empty, so the tests would test nothing."),
                _("Have the reference print its answer, or name its file with --output-file."),
            )
        files = ((self._file(test.name, ".in"), self._file(test.name, ".ans")) for test in tests)
        require_strict_checker(self._troupe, files)
        for wrong in self._troupe.wrong:
            if all(test.verdicts[wrong.name] is Verdict.AC for test in tests):
                tests += self._judged([self._defeat(wrong, tests)])
        return sorted(tests, key=lambda test: test.subtask)

    def _draw(self, quota: Quota) -> Iterator[MadeTest]:
        generators = self._generators[quota.number]
        seeds = (seeds_for(self._seed, range(k, k + 1))[0] for k in count(quota.number * _SEEDS_OF_A_SUBTASK))
        with ExitStack() as stack:
            drawings = [stack.enter_context(closing(each.open(None, fresh=True))) for each in generators]
            for position in range(quota.tests):
                name = name_of_test(self._settings, quota.number, position + 1)
                self._tell(Step(_("Drawing test {name}...").format(name=name)))
                turn = position % len(generators)
                request = self._new_input(name, generators[turn], drawings[turn], seeds)
                if position == turn:
                    self._check_repeats(generators[turn], drawings[turn], request)
                yield self._stored(name, quota.number, request)

    def _new_input(self, name: str, generator: Generator, drawing: Drawing, seeds: Iterator[int]) -> Request:
        tries = _LEAST_REPEATS + _REPEATS_PER_INPUT * len(self._digests)
        for _try, seed in zip(range(tries), seeds, strict=False):
            [run] = drawing.draw([seed])
            if not run.clean:
                raise _on_test(name, seed, generator.explain(run))
            if digest_of(run.output) not in self._digests:
                return Request(run.output, seed)
        raise BrokenProgramError(
            _("The generator has no new input for test {name}: its last {count} were all repeats.").format(
                name=name, count=tries
            ),
            _("Seed it from its first argument, widen its ranges, or ask for fewer tests."),
        )

    def _check_repeats(self, generator: Generator, drawing: Drawing, first: Request) -> None:
        if generator.chained:
            return
        [again] = drawing.draw([first.seed or 0])
        if digest_of(again.output) != digest_of(first.input):
            raise BrokenProgramError(
                _("The generator gives different inputs for one seed, so the tests could not be made again."),
                _("Seed it from its first argument."),
            )

    def _stored(self, name: str, subtask: int, request: Request) -> MadeTest:
        self._digests.add(digest_of(request.input))
        write_data(request.input, self._file(name, ".in"))
        return MadeTest(name, subtask, request.seed or 0, size_of(request.input), {})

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
        others = {name: self._outcome(name, test, stop).verdict for name in list(self._casts)[1:]}
        return replace(test, verdicts={self._reference.name: first.verdict, **others})

    def _timed_alone(self, test: MadeTest) -> MadeTest:
        idle = [name for name, verdict in test.verdicts.items() if verdict is Verdict.ILE]
        again = {name: self._outcome(name, test, None).verdict for name in idle}
        return replace(test, verdicts={**test.verdicts, **again})

    def _outcome(self, program: str, test: MadeTest, stop: Event | None) -> Outcome:
        """Until the test has an answer, it is validated and answered too."""
        request, answer = Request(self._file(test.name, ".in"), test.seed), self._file(test.name, ".ans")
        answers: list[Data | None] = [answer]
        with Bench(self._casts[program], stop, fresh=True) as bench:
            [result] = bench.judge_against([request], answers) if answer.exists() else bench.judge([request])
        if isinstance(result, Breakdown):
            raise _on_test(test.name, test.seed, self._with_way_out(result))
        if result.verdict is Verdict.WA and (witness := self._troupe.witness) and witness.name == program:
            evidence = result.ruling.message if result.ruling else ""
            raise _on_test(test.name, test.seed, disagreement(self._troupe, evidence))
        return result

    def _with_way_out(self, breakdown: Breakdown) -> BrokenProgramError:
        """A brute force that fails may only be too small for the test."""
        error, other = breakdown.error, self._troupe.witness or self._troupe.by_role.get(Role.SOLUTION)
        if breakdown.culprit is not Role.REFERENCE or not other or self._troupe.sources.solution_answers:
            return error
        hint = _("To take the answers from {name}, use --ref {name}").format(name=other.name)
        return BrokenProgramError(error.message, f"{error.hint}\n{hint}", error.evidence)

    def _defeat(self, wrong: Program, tests: list[MadeTest]) -> MadeTest:
        self._tell(Step(_("Searching for a test that defeats {name}...").format(name=wrong.name)))
        seconds = self._settings.duration or _USUAL_SEARCH_SECONDS
        # The last subtask first: an earlier one may be meant for this very solution.
        turns = [(number, each) for number in reversed(self._generators) for each in self._generators[number]]
        generators = [generator for _number, generator in turns]
        found = defeating_input(self._casts[wrong.name], generators, self._seed, seconds, self._settings.jobs)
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


def _on_test(name: str, seed: int, error: BrokenProgramError) -> BrokenProgramError:
    place = _("This was test {name}, with seed {seed}; nothing was written.").format(name=name, seed=seed)
    return BrokenProgramError(error.message, f"{place}\n{error.hint}", error.evidence)
