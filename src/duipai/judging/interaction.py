"""Judges one test of an interactive problem: sets the two programs up, and lets them talk."""

import os
import shutil
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from threading import Event

from duipai.data import Data, take_file, write_data
from duipai.errors import BrokenProgramError
from duipai.i18n import _
from duipai.judging.checkers import Case, hydro_environment, notes_in
from duipai.judging.conversation import Conversation, Party
from duipai.judging.protocols import CheckerProtocol, InteractorProtocol
from duipai.judging.relay import Transcript
from duipai.judging.rulings import NoRuling, Ruling, broken, read_ruling
from duipai.judging.verdicts import read_past_end, verdict_of
from duipai.model import FileIO, Limit, Limits, Request, Run, Verdict
from duipai.runners.fresh import FreshRunner
from duipai.toolchains.program import Program

# However loose the limits, two programs that are both still for this long are stuck.
STUCK_SECONDS = 10
_READ_AS = {
    InteractorProtocol.TESTLIB: CheckerProtocol.TESTLIB,
    InteractorProtocol.HYDRO: CheckerProtocol.HYDRO_TESTLIB,
    InteractorProtocol.KATTIS: CheckerProtocol.KATTIS,
}


@dataclass(frozen=True)
class Played:
    """Holds the verdict of one conversation, with its evidence."""

    verdict: Verdict | BrokenProgramError  # the error is to be raised once the test is saved
    share: float  # of the test's points
    message: str  # the interactor's, where it decided
    hint: str
    run: Run  # of the solution
    transcript: Transcript
    output: Data  # what a testlib interactor wrote to `tout`, for a checker to read

    @property
    def ruling(self) -> Ruling | None:
        """Return the interactor's ruling, unless the solution failed by itself."""
        is_ruled = self.verdict in (Verdict.AC, Verdict.WA)
        return Ruling(self.verdict is Verdict.AC, self.share, self.message) if is_ruled else None


@dataclass(frozen=True)
class Interaction:
    """Holds no state, so threads and workers may share one."""

    solution: Program
    interactor: Program
    protocol: InteractorProtocol = InteractorProtocol.TESTLIB
    solution_files: tuple[Path, ...] = ()  # placed in its working folder
    interactor_files: tuple[Path, ...] = ()
    stuck_seconds: float = STUCK_SECONDS

    def run(
        self,
        case: Case,
        limits: Limits,
        stop: Event | None = None,
        *,
        solution_seed: int | None = None,
        interactor_seed: int | None = None,
    ) -> Played:
        """Play one test within the solution's limits. The interactor gets looser ones."""
        environment = hydro_environment(case) if self.protocol is InteractorProtocol.HYDRO else {}
        program = replace(self.interactor, environment={**self.interactor.environment, **environment})
        with (
            FreshRunner(self.solution, limits, FileIO(), stop) as solution,
            FreshRunner(program, limits.loosened(), FileIO(), stop, generating=True) as interactor,
        ):
            for runner, files in ((solution, self.solution_files), (interactor, self.interactor_files)):
                for path in files:
                    shutil.copy(path, runner.folder)
            feedback = interactor.private.scratch / "feedback"
            arguments = self._lay_out(case, interactor.folder, feedback)

            def read(run: Run) -> Ruling | NoRuling:
                return read_ruling(
                    _READ_AS[self.protocol], run, interactor.limits, notes_in(feedback), case.points
                )

            parties = (
                Party(solution, Request(seed=solution_seed)),
                Party(interactor, Request(b"", interactor_seed, arguments)),
            )
            with Conversation(*parties, self.stuck_seconds, stop) as conversation:
                decision = self._follow(conversation, read)
            tout = interactor.folder / "tout"
            return self._outcome(decision, conversation, take_file(tout) if tout.is_file() else b"")

    def _lay_out(self, case: Case, folder: Path, feedback: Path) -> tuple[str, ...]:
        feedback.mkdir()
        write_data(case.input, folder / "in")
        write_data(case.answer or b"", folder / "out")
        if self.protocol is InteractorProtocol.KATTIS:
            return ("in", "out", f"{feedback}{os.sep}", *case.arguments)
        return ("in", "tout", "out", *case.arguments)

    def _follow(
        self, talk: Conversation, read: Callable[[Run], Ruling | NoRuling]
    ) -> Verdict | Ruling | NoRuling:
        """Let the programs run for as long as it takes to know the result."""
        talk.until_either_ends()
        if talk.interactor.run:
            return self._after_interactor(talk, read(talk.interactor.run))
        if failure := verdict_of(talk.wait_for(talk.solution)):
            # An interactor that rejects without being told of the end had seen the fault before it.
            if self.protocol is not InteractorProtocol.HYDRO and (run := talk.settle_interactor()):
                ruling = read(run)
                return ruling if _is_rejection(ruling) or isinstance(ruling, NoRuling) else failure
            return failure
        run = talk.wait_for(talk.interactor)
        ruling = read(run)
        if isinstance(ruling, NoRuling) and _was_left_alone(run):
            return Ruling(False, 0, _("The solution ended while the interactor still expected more."))
        return ruling

    def _after_interactor(self, talk: Conversation, ruling: Ruling | NoRuling) -> Verdict | Ruling | NoRuling:
        if talk.solution.speaks.has_passed_on_end:  # it closed its output first, and has yet to exit
            return verdict_of(talk.wait_for(talk.solution)) or ruling
        if isinstance(ruling, NoRuling):
            return ruling
        if not _is_rejection(ruling):
            return verdict_of(talk.wait_for(talk.solution)) or ruling
        if self.protocol is not InteractorProtocol.HYDRO:
            return ruling
        # Hydro lets the solution run on, and excuses nothing but a broken pipe.
        talk.hang_up_on_solution()
        run = talk.wait_for(talk.solution)
        # Windows has no such signal, so there a program writes on into the broken pipe.
        if os.name == "nt" and talk.solution.speaks.talked_on:
            return ruling
        return ruling if run.crash == "SIGPIPE" and not run.exceeded else verdict_of(run) or ruling

    def _outcome(self, decision: Verdict | Ruling | NoRuling, talk: Conversation, output: Data) -> Played:
        assert talk.solution.run
        transcript = talk.transcript()
        facts = (talk.solution.run._replace(output=transcript.written), transcript, output)
        if isinstance(decision, Ruling):
            return Played(decision.verdict, decision.share, decision.message, "", *facts)
        if isinstance(decision, NoRuling):
            message = _("The interactor {name} is broken.").format(name=self.interactor.name)
            return Played(broken(message, decision), 0, "", "", *facts)
        if decision is Verdict.ILE and talk.was_talking_at_end:
            hint = _(
                "The solution was still asking when the time ran out. Check that its loop ends. "
                "If it does, the interactor is too slow for this limit: it took {seconds:.1f} s."
            ).format(seconds=talk.interactor.usage.cpu_seconds)
            return Played(Verdict.TLE, 0, "", hint, *facts)
        return Played(decision, 0, "", _waiting_hint(talk) if decision is Verdict.ILE else "", *facts)


def _is_rejection(ruling: Ruling | NoRuling) -> bool:
    return isinstance(ruling, Ruling) and not ruling.accepted and not ruling.share


def _was_left_alone(interactor: Run) -> bool:
    """Tell whether it broke down only because nobody was there any more to answer or to listen."""
    return interactor.exceeded is Limit.OUTPUT or read_past_end(interactor)


def _waiting_hint(talk: Conversation) -> str:
    if not talk.interactor.cut_short:
        return _("The interactor had finished, but the solution did not exit.")
    return _(
        "Both programs were waiting. Flush after each line that the solution prints (endl, fflush(stdout), "
        "flush=True), and check that it reads no more than it is sent."
    )
