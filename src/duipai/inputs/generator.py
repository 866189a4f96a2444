"""The user's generator as a source of inputs."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from threading import Event

from duipai.data import is_blank
from duipai.errors import BrokenProgramError
from duipai.i18n import _
from duipai.inputs.parameters import SEED, Words
from duipai.inputs.seeds import seeds_for
from duipai.inputs.source import InputSource, Made, Make
from duipai.judging.model import Test
from duipai.judging.verdicts import broken_by
from duipai.model import Limit, Request, Role, Run
from duipai.runners.fresh import FreshRunner
from duipai.runners.ladder import Ladder
from duipai.toolchains.cache import key_of


class SlowGeneratorError(BrokenProgramError):
    """The generator used up its CPU time in a fresh process, as it would on a second try."""


@dataclass(frozen=True, kw_only=True)
class Generator(InputSource):
    """A program that prints an input for each seed."""

    ladder: Ladder
    stdin: str | None = None  # what it reads, with `{seed}` in it; None if it should not read at all
    state_files: frozenset[str] = frozenset()  # which each run leaves for the next
    guessed: Words = ()  # the sizes that it wanted, and that nobody gave

    @property
    def is_chained(self) -> bool:
        return bool(self.state_files)

    @property
    def follows_seed(self) -> bool:
        return self.ladder.program.follows_seed

    @property
    def identity(self) -> str:
        program = self.ladder.program
        return key_of(key, program.arguments) if (key := program.results_key) else ""

    @property
    def ladders(self) -> tuple[Ladder, ...]:
        return (self.ladder,)

    @contextmanager
    def open(self, stop: Event | None = None, *, fresh: bool = False) -> Iterator[Make]:
        def make(indices: range) -> Made:
            seeds = seeds_for(self.seed, indices)
            runs = runner.run(list(map(self.request_for, seeds)), until_failure=True)
            tests = [Test(run.output, seed) for run, seed in zip(runs, seeds, strict=False)]
            return Made(tests, None if runs[-1].clean else self.error_for(runs[-1]))

        with self.open_fresh(stop) if fresh or self.is_chained else self.ladder.open(stop) as runner:
            yield make

    def open_fresh(self, stop: Event | None = None) -> FreshRunner:
        runner = self.ladder.open_fresh(stop)
        runner.private.kept = set(self.state_files)
        return runner

    def request_for(self, seed: int) -> Request:
        return Request((self.stdin or "").replace(SEED, str(seed)).encode(), seed)

    def with_arguments(self, arguments: tuple[str, ...]) -> Generator:
        program = replace(self.ladder.program, arguments=with_seed(arguments))
        return replace(self, ladder=replace(self.ladder, program=program))

    @property
    def guess_note(self) -> str:
        """The sentence that tells which sizes were guessed, and how to choose others."""
        name, sizes = self.ladder.program.name, " ".join(self.guessed)
        if self.stdin is not None:
            note = _("{name} reads its sizes, and was given {sizes}. To choose them, set them in its source.")
            return note.format(name=name, sizes=sizes)
        words = self.ladder.program.arguments
        command = " ".join([name, *words, *([] if SEED in words else [SEED])])
        note = _('{name} takes sizes, and was given {sizes}. To choose them: --gen "{command}"')
        return note.format(name=name, sizes=sizes, command=command)

    def error_for(self, run: Run) -> BrokenProgramError:
        program = self.ladder.program
        error = broken_by(Role.GENERATOR, program.name, run, self.ladder.limits)
        if run.exceeded is Limit.CPU:
            return SlowGeneratorError(*error.args)
        if program.arguments != (SEED,) or run.exceeded or not is_blank(run.output):
            return error
        hint = _('Its only argument is the seed. If it needs more, give them so: --gen "{name} {{seed}} 100"')
        return BrokenProgramError(
            error.message, f"{error.hint}\n{hint.format(name=program.name)}", error.evidence
        )


def with_seed(arguments: tuple[str, ...]) -> tuple[str, ...]:
    """Return a generator's arguments with the seed among them: first, unless the user placed it."""
    return arguments if any(SEED in word for word in arguments) else (SEED, *arguments)


def with_size(arguments: tuple[str, ...], size: int) -> tuple[str, ...]:
    """Return a generator's arguments with a size among them: last, unless the user placed it."""
    words = arguments if any("{size}" in word for word in arguments) else (*arguments, "{size}")
    return tuple(word.replace("{size}", str(size)) for word in words)
