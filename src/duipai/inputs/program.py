"""A program of the user's as a generator."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from threading import Event

from duipai.data import digest_of, is_blank
from duipai.errors import BrokenProgramError
from duipai.i18n import _
from duipai.inputs.base import Drawing
from duipai.inputs.seeds import seeds_for
from duipai.judging.verdicts import broken_by
from duipai.model import Request, Role, Run
from duipai.runners.base import Runner
from duipai.runners.fresh import FreshRunner
from duipai.runners.ladder import Ladder
from duipai.toolchains.program import Program
from duipai.workspace.settings import Settings

_BLANK_TRIES = 20


@dataclass
class ProgramGenerator:
    ladder: Ladder
    state_files: set[str] = field(default_factory=set)

    @property
    def chained(self) -> bool:
        return bool(self.state_files)

    @property
    def follows_seed(self) -> bool:
        return self.ladder.program.follows_seed

    def open(self, stop: Event | None, *, fresh: bool = False) -> Drawing:
        if not (fresh or self.chained):
            return _ProgramDrawing(self.ladder.open(stop))
        runner = self.ladder.open_fresh(stop)
        runner.private.kept = self.state_files
        return _ProgramDrawing(runner)

    def explain(self, run: Run) -> BrokenProgramError:
        program = self.ladder.program
        error = broken_by(Role.GENERATOR, program.name, run, self.ladder.limits)
        if program.arguments != ("{seed}",) or run.exceeded or not is_blank(run.output):
            return error
        hint = _('Its only argument is the seed. If it needs more, give them so: --gen "{name} {{seed}} 100"')
        return BrokenProgramError(
            error.message, f"{error.hint}\n{hint.format(name=program.name)}", error.evidence
        )

    def distrust_shortcuts(self) -> bool:
        return self.ladder.step_down()


@dataclass
class _ProgramDrawing:
    runner: Runner

    def draw(self, seeds: Sequence[int]) -> list[Run]:
        return self.runner.run([Request(b"", seed) for seed in seeds], until_failure=True)

    def close(self) -> None:
        self.runner.close()


def with_seed(arguments: tuple[str, ...]) -> tuple[str, ...]:
    """The seed comes first, unless the user placed it."""
    return arguments if any("{seed}" in word for word in arguments) else ("{seed}", *arguments)


def with_size(arguments: tuple[str, ...], size: int) -> tuple[str, ...]:
    """The size comes last, unless the user placed it."""
    words = arguments if any("{size}" in word for word in arguments) else (*arguments, "{size}")
    return tuple(word.replace("{size}", str(size)) for word in words)


def generator_from(program: Program, settings: Settings, stop: Event | None = None) -> ProgramGenerator:
    """The program as a generator, tried out to see that it writes something and whether it keeps state."""
    program = replace(program, arguments=with_seed(program.arguments))
    ladder = Ladder(program.untimed(), settings.limits().loosened(), settings.file_hints, generating=True)
    with ladder.open_fresh(stop) as runner:
        first = runner.run_one(Request(seed=1))
        state_files = _state_files(runner, first) if first.clean and first.files_written else set()
        runner.private.kept = state_files
        later = (runner.run_one(Request(seed=seed)) for seed in seeds_for(2, range(_BLANK_TRIES)))
        if (
            first.clean
            and is_blank(first.output)
            and all(run.clean and is_blank(run.output) for run in later)
        ):
            raise BrokenProgramError(
                _("The generator {name} writes nothing, so nothing can be tested.").format(name=program.name),
                _("Have it print the input, or name the file that it writes with --input-file."),
            )
    return ProgramGenerator(ladder, state_files)


def _state_files(runner: FreshRunner, first: Run) -> set[str]:
    """The written files that change what the next run writes, if they are left in place for it."""

    def written() -> dict[str, int]:
        return {path.name: digest_of(path) for path in runner.folder.iterdir() if path.is_file()}

    def matters(kept: set[str]) -> bool:
        runner.private.kept = set()
        runner.run_one(Request(seed=1))
        runner.private.kept = kept
        runner.run_one(Request(seed=1))
        return written() != alone

    alone, names, output_name = written(), set(first.files_written), runner.private.output_name
    if not matters(names):
        return set()
    if matters(set()):  # it never repeats itself, so the experiment tells nothing
        return names - {output_name}
    return {name for name in names if matters({name})}
