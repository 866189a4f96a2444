"""Puts one interface over the built-in comparisons and checker programs."""

import os
import shutil
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from threading import Event
from typing import NamedTuple, Protocol

from duipai.comparing.comparison import Comparison
from duipai.data import Data, head_of, write_data
from duipai.errors import BrokenProgramError
from duipai.i18n import _
from duipai.judging.protocols import CasePart, CheckerProtocol, HomemadeCall
from duipai.judging.rulings import (
    ACCEPTED,
    MOST_MESSAGE_BYTES,
    UNDECIDED,
    NoRuling,
    Ruling,
    broken,
    lemon_full_score,
    read_homemade_ruling,
    read_ruling,
)
from duipai.model import FileIO, Limits, Request, Run
from duipai.runners.fresh import FreshRunner
from duipai.runners.ladder import Ladder
from duipai.scratch import scratch_folder
from duipai.text import UTF16_BOMS
from duipai.toolchains.program import Program

NONSENSE = b"?nonsense?\n"
_OFFERED_SCORE = 10_000  # more than any checker has built in
_CASES_KEPT = 2  # a fast runner repeats its latest requests, so their files must still be there


class Case(NamedTuple):
    """Says what a checker is given for one test."""

    input: Data
    output: Data
    answer: Data | None  # None only for a checker program, which is reported if it turns out to need one
    points: float = 100  # what the test is worth
    number: int = 1  # of the test, which Hydro tells its programs
    arguments: tuple[str, ...] = ()  # after those of the protocol
    solution_source: Path | None = None  # which Hydro and SYZOJ show to their checkers


class Checking(Protocol):
    """Says whether outputs are right. Not thread-safe."""

    def check(self, cases: Sequence[Case]) -> list[Ruling | BrokenProgramError]:
        """Return each case's ruling, or the error to raise once the case that broke the checker is saved."""

    def close(self) -> None: ...


@dataclass(frozen=True)
class CheckerProgram:
    """Holds a built checker, and says how it is called."""

    program: Program
    protocol: CheckerProtocol = CheckerProtocol.TESTLIB
    limits: Limits = Limits().loosened()  # noqa: RUF009
    files: tuple[Path, ...] = ()  # placed in its working folder
    is_stated: bool = True  # a package states its protocol, which is otherwise read from its source
    is_named: bool = False  # by the user, and not just found in the folder
    call: HomemadeCall | None = None  # for the home-made protocol

    @property
    def usage(self) -> str:
        """Return how it is called, for an error that a checker written for another call would cause."""
        words = _arguments(self.protocol, ["INPUT", "OUTPUT", "ANSWER"], "FEEDBACK/", Case(b"", b"", None))
        if self.call:
            words = [word.upper() if isinstance(word, CasePart) else word for word in self.call.arguments]
            words += [f"< {self.call.stdin.upper()}"] if self.call.stdin else []
            words += [f"({name}: {part.upper()})" for name, part in self.call.files]
        text = _("It is called as: {command}").format(command=" ".join([self.program.name, *words]))
        if self.protocol is not CheckerProtocol.TESTLIB:
            return text
        return text + "\n" + _("Exit code 0 accepts and 1 rejects. duipai init --checker writes an example.")


def open_checker(
    checker: Comparison | CheckerProgram, stop: Event | None = None, *, fast: bool = False
) -> Checking:
    """Make a checker ready for use. With `fast`, a program may stay resident between cases."""
    return _Comparing(checker) if isinstance(checker, Comparison) else _Running(checker, stop, fast)


def hydro_environment(case: Case) -> dict[str, str]:
    return {"HYDRO_TESTCASE": str(case.number)}


def notes_in(folder: Path) -> dict[str, bytes]:
    """Return the start of each file that a program left in its feedback folder."""
    return {path.name: head_of(path, MOST_MESSAGE_BYTES) for path in folder.iterdir() if path.is_file()}


@dataclass(frozen=True)
class _Comparing:
    comparison: Comparison

    def check(self, cases: Sequence[Case]) -> list[Ruling | BrokenProgramError]:
        return [ACCEPTED if case.output == case.answer else self._compare(case) for case in cases]

    def close(self) -> None:
        pass

    def _compare(self, case: Case) -> Ruling | BrokenProgramError:
        assert case.answer is not None, "a comparison needs an answer"
        difference = self.comparison.first_difference(case.answer, case.output)
        if not difference:
            return ACCEPTED
        if self.comparison.may_both_be_right(case.answer, case.output):
            return UNDECIDED
        if head_of(case.answer, 2) in UTF16_BOMS:
            return BrokenProgramError(
                _("The answer is in UTF-16, so no output can match it."), _("Save it as UTF-8.")
            )
        return Ruling(False, 0, difference.describe(), difference)


class _Running:
    def __init__(self, checker: CheckerProgram, stop: Event | None, fast: bool) -> None:
        self._checker = checker
        ladder = Ladder(checker.program.untimed(), checker.limits, FileIO())
        # A resident process has a working folder of its own, which these files would not reach.
        uses_folder = (
            checker.files or (checker.call and checker.call.files) or checker.protocol in _SHOWN_THE_SOURCE
        )
        self._runner = ladder.open(stop) if fast and not uses_folder else ladder.open_fresh(stop)
        self._scratch = scratch_folder()
        self._stems: deque[str] = deque()  # of the paths of the cases' files, the longest unused first
        self._ignores_answer = False
        for path in checker.files:
            shutil.copy(path, self._runner.folder)

    def check(self, cases: Sequence[Case]) -> list[Ruling | BrokenProgramError]:
        return [
            self._without_answer(case, result) if case.answer is None else result
            for case, result in zip(cases, self._results(cases), strict=True)
        ]

    def close(self) -> None:
        self._runner.close()
        self._scratch.cleanup()

    def _without_answer(self, case: Case, result: Ruling | BrokenProgramError) -> Ruling | BrokenProgramError:
        """Return a result that was reached with an empty answer, unless other answers change it."""
        if self._ignores_answer and _gist(result) == _gist(ACCEPTED):
            return result
        others = self._results([case._replace(answer=answer) for answer in (case.output, NONSENSE)])
        if all(_gist(other) == _gist(result) for other in others):
            self._ignores_answer = True
            return result
        return BrokenProgramError(
            _("The checker {name} reads the answer, and there is none.").format(
                name=self._checker.program.name
            ),
            _("Add a reference, or name one with --ref."),
        )

    def _results(self, cases: Sequence[Case]) -> list[Ruling | BrokenProgramError]:
        if self._checker.is_stated or self._checker.protocol is not CheckerProtocol.LEMON:
            return self._call(cases)
        offered = [case._replace(points=_OFFERED_SCORE) for case in cases]
        return list(map(self._out_of_its_own_score, offered, self._call(offered)))

    def _out_of_its_own_score(
        self, case: Case, result: Ruling | BrokenProgramError
    ) -> Ruling | BrokenProgramError:
        """Rate a Lemon checker's score against what it gives the answer, as it may ignore the full score."""
        if not (isinstance(result, Ruling) and 0 < result.share < 1):
            return result
        [best] = self._call([case._replace(output=case.answer or b"")])
        if not (isinstance(best, Ruling) and best.share):
            return result
        share = min(1, round(result.share / best.share, 9))
        return result._replace(accepted=share == 1, share=share)

    def _call(self, cases: Sequence[Case]) -> list[Ruling | BrokenProgramError]:
        if isinstance(self._runner, FreshRunner) and len(cases) > 1:
            return [result for case in cases for result in self._call([case])]
        while len(self._stems) < len(cases) + _CASES_KEPT:
            self._stems.appendleft(os.path.join(self._scratch.name, str(len(self._stems))))
        stems = list(islice(self._stems, len(cases)))
        self._stems.rotate(-len(cases))
        runs = self._runner.run([self._lay_out(case, stem) for case, stem in zip(cases, stems, strict=True)])
        return list(map(self._result, cases, stems, runs))

    def _lay_out(self, case: Case, stem: str) -> Request:
        """Write the case's files at the stem, and say how to call the checker on them."""
        protocol = self._checker.protocol
        if case.solution_source and protocol in _SHOWN_THE_SOURCE:
            for name in ("code", "user_code"):
                write_data(case.solution_source, self._runner.folder / name)
        paths = [f"{stem}.in", f"{stem}.out", f"{stem}.ans"]
        if protocol is CheckerProtocol.SYZOJ:
            paths = [str(self._runner.folder / name) for name in ("input", "user_out", "answer")]
        for path, data in zip(paths, (case.input, case.output, case.answer or b""), strict=True):
            _overwrite(path, data)
        if call := self._checker.call:
            return self._homemade_request(call, dict(zip(CasePart, paths, strict=True)))
        if protocol in _WITH_FEEDBACK:
            shutil.rmtree(stem, ignore_errors=True)
            os.mkdir(stem)
        if protocol in _TOLD_BY_HYDRO and isinstance(self._runner, FreshRunner):
            program = self._checker.program
            self._runner.program = replace(
                program, environment={**program.environment, **hydro_environment(case)}
            )
        arguments = (*_arguments(protocol, paths, stem + os.sep, case), *case.arguments)
        return Request(case.output if protocol is CheckerProtocol.KATTIS else b"", None, arguments)

    def _homemade_request(self, call: HomemadeCall, paths: dict[CasePart, str]) -> Request:
        for name, part in call.files:
            shutil.copyfile(paths[part], self._runner.folder / name)
        arguments = tuple(paths[word] if isinstance(word, CasePart) else word for word in call.arguments)
        return Request(Path(paths[call.stdin]).read_bytes() if call.stdin else b"", None, arguments)

    def _result(self, case: Case, stem: str, run: Run) -> Ruling | BrokenProgramError:
        protocol = self._checker.protocol
        notes = notes_in(Path(stem)) if protocol in _WITH_FEEDBACK else {}
        if call := self._checker.call:
            ruling = read_homemade_ruling(run, self._checker.limits, call.praises)
        else:
            ruling = read_ruling(protocol, run, self._checker.limits, notes, case.points)
        if isinstance(ruling, NoRuling):
            error = broken(_("The checker {name} is broken.").format(name=self._checker.program.name), ruling)
            return BrokenProgramError(error.message, f"{self._checker.usage}\n{error.hint}", error.evidence)
        return ruling


_SHOWN_THE_SOURCE = (CheckerProtocol.HYDRO_TESTLIB, CheckerProtocol.SYZOJ)
_WITH_FEEDBACK = (CheckerProtocol.KATTIS, CheckerProtocol.LEMON)
_TOLD_BY_HYDRO = (CheckerProtocol.HYDRO_TESTLIB, CheckerProtocol.LEMON)


def _arguments(protocol: CheckerProtocol, paths: list[str], feedback: str, case: Case) -> list[str]:
    given, output, answer = paths
    match protocol:
        case CheckerProtocol.LEMON:
            return [*paths, str(lemon_full_score(case.points)), f"{feedback}score", f"{feedback}message"]
        case CheckerProtocol.SYZOJ:
            return []
        case CheckerProtocol.HUSTOJ | CheckerProtocol.CMS:
            return [given, answer, output]
        case CheckerProtocol.QDUOJ:
            return [given, output]
        case CheckerProtocol.KATTIS:
            return [given, answer, feedback]
        case _:
            return [given, output, answer]


def _gist(result: Ruling | BrokenProgramError) -> tuple[bool, float] | None:
    return (result.accepted, result.share) if isinstance(result, Ruling) else None


def _overwrite(path: str, data: Data) -> None:
    """Write in place, since making a file or emptying it takes longer than a small checker runs."""
    if isinstance(data, Path):
        shutil.copyfile(data, path)
        return
    with open(path, "r+b" if os.path.exists(path) else "wb") as file:
        file.write(data)
        file.truncate()
