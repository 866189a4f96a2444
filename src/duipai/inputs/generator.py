"""The user's generator as a source of inputs."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from threading import Event

from duipai.data import digest_of, is_blank, size_of
from duipai.errors import BrokenProgramError
from duipai.i18n import _
from duipai.inputs.seeds import seeds_for
from duipai.inputs.source import InputSource, Made, Make
from duipai.judging.model import Test
from duipai.judging.verdicts import broken_by
from duipai.model import MIB, Limits, Request, Role, Run
from duipai.runners.fresh import FreshRunner
from duipai.runners.ladder import Ladder
from duipai.toolchains.cache import key_of

_BLANK_TRIES = 20
# Typed at a generator, to see whether it listens. Small, since it may take them for sizes.
_TYPED = b"3\n" * 50
_SMALL_SEED, _LARGER_SEED = 40, 200
_HUGE_SEED = 2_000_000_001  # yet small, modulo any round number
_HUGE_SEED_LIMITS = Limits(1, 512 * MIB, 16 * MIB)


@dataclass(frozen=True, kw_only=True)
class Generator(InputSource):
    """A program that prints an input for each seed."""

    ladder: Ladder
    stdin: str | None = None  # what it reads, with `{seed}` in it; None if it should not read at all
    state_files: frozenset[str] = frozenset()  # which each run leaves for the next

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
        return Request((self.stdin or "").replace("{seed}", str(seed)).encode(), seed)

    def with_arguments(self, arguments: tuple[str, ...]) -> Generator:
        program = replace(self.ladder.program, arguments=with_seed(arguments))
        return replace(self, ladder=replace(self.ladder, program=program))

    def tried_out(self, stop: Event | None = None) -> Generator:
        """Return the generator with its state files known. Raises if it cannot be used as we call it."""
        with self.ladder.open_fresh(stop) as runner:
            first = runner.run_one(self.request_for(1))
            keeps_files = first.clean and first.files_written
            generator = replace(self, state_files=self._state_files(runner, first)) if keeps_files else self
            runner.private.kept = set(generator.state_files)
            if not generator.is_chained:
                self._require_no_typing(runner, first)
            if first.clean:
                self._require_output(runner, first)
                self._require_seed_is_no_size(runner, first)
        return generator

    def error_for(self, run: Run) -> BrokenProgramError:
        program = self.ladder.program
        error = broken_by(Role.GENERATOR, program.name, run, self.ladder.limits)
        if program.arguments != ("{seed}",) or run.exceeded or not is_blank(run.output):
            return error
        hint = _('Its only argument is the seed. If it needs more, give them so: --gen "{name} {{seed}} 100"')
        return BrokenProgramError(
            error.message, f"{error.hint}\n{hint.format(name=program.name)}", error.evidence
        )

    def _require_output(self, runner: FreshRunner, first: Run) -> None:
        later = (runner.run_one(self.request_for(seed)) for seed in seeds_for(2, range(_BLANK_TRIES)))
        if is_blank(first.output) and all(run.clean and is_blank(run.output) for run in later):
            message = _("The generator {name} writes nothing, so nothing can be tested.")
            raise BrokenProgramError(
                message.format(name=runner.program.name),
                _("Have it print the input, or name the file that it writes with --input-file."),
            )

    def _require_no_typing(self, runner: FreshRunner, first: Run) -> None:
        """Refuse a generator that reads its sizes: it gets none from us, and prints nonsense or crashes."""

        def result(typed: bytes) -> tuple[bool, int]:
            run = runner.run_one(Request(typed, 1))
            return run.clean, digest_of(run.output)

        untyped = first.clean, digest_of(first.output)
        if self.stdin is not None or first.exceeded or (typed := result(_TYPED)) == untyped:
            return
        if result(b"") == untyped and result(_TYPED) == typed:  # or it simply never repeats itself
            raise BrokenProgramError(
                _("The generator {name} reads from the keyboard, where nobody types in a search.").format(
                    name=runner.program.name
                ),
                _("Set the sizes in its source or draw them at random. Its first argument is a seed."),
            )

    def _require_seed_is_no_size(self, runner: FreshRunner, first: Run) -> None:
        def size(seed: int) -> int:
            return size_of(runner.run_one(self.request_for(seed)).output)

        small = size(_SMALL_SEED)
        if small < max(_SMALL_SEED, 3 * size_of(first.output)) or size(_LARGER_SEED) < 3 * small:
            return
        seconds = _HUGE_SEED_LIMITS.cpu_seconds + runner.program.runtime.start_seconds
        runner.limits = replace(_HUGE_SEED_LIMITS, cpu_seconds=seconds)
        if not runner.run_one(self.request_for(_HUGE_SEED)).clean:
            name = runner.program.name
            raise BrokenProgramError(
                _("The generator {name} takes the seed, which can be 2 billion, for a size.").format(
                    name=name
                ),
                _('Put its sizes before the seed, like this: --gen "{name} 10 {{seed}}"').format(name=name),
            )

    def _state_files(self, runner: FreshRunner, first: Run) -> frozenset[str]:
        """Return the written files that change what the next run writes, if they are left in place for it."""

        def written() -> dict[str, int]:
            return {path.name: digest_of(path) for path in runner.folder.iterdir() if path.is_file()}

        def matters(kept: set[str]) -> bool:
            runner.private.kept = set()
            runner.run_one(self.request_for(1))
            runner.private.kept = kept
            runner.run_one(self.request_for(1))
            return written() != alone

        alone, names, output_name = written(), set(first.files_written), runner.private.output_name
        if not matters(names):
            return frozenset()
        if matters(set()):  # it never repeats itself, so the experiment tells nothing
            return frozenset(names - {output_name})
        return frozenset(name for name in names if matters({name}))


def with_seed(arguments: tuple[str, ...]) -> tuple[str, ...]:
    """Return a generator's arguments with the seed among them: first, unless the user placed it."""
    return arguments if any("{seed}" in word for word in arguments) else ("{seed}", *arguments)


def with_size(arguments: tuple[str, ...], size: int) -> tuple[str, ...]:
    """Return a generator's arguments with a size among them: last, unless the user placed it."""
    words = arguments if any("{size}" in word for word in arguments) else (*arguments, "{size}")
    return tuple(word.replace("{size}", str(size)) for word in words)
