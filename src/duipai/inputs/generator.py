"""The user's generator as a source of inputs."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from threading import Event

from duipai.data import digest_of, is_blank, size_of
from duipai.errors import BrokenProgramError
from duipai.i18n import _
from duipai.inputs.parameters import SEED, TRIAL_SEED, Words, guess_parameters
from duipai.inputs.seeds import seeds_for
from duipai.inputs.source import InputSource, Made, Make
from duipai.judging.model import Test
from duipai.judging.verdicts import broken_by
from duipai.model import MIB, Limit, Limits, Request, Role, Run
from duipai.runners.fresh import FreshRunner
from duipai.runners.ladder import Ladder
from duipai.toolchains.cache import key_of

_BLANK_TRIES = 20
# Typed at a generator, to see whether it listens. Small, since it may take them for sizes.
_TYPED = b"3\n" * 50
_SMALL_SEED, _LARGER_SEED = 40, 200
_HUGE_SEED = 2_000_000_001  # yet small, modulo any round number
_BRIEF_LIMITS = Limits(1, 512 * MIB, 16 * MIB)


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

    def tried_out(self, stop: Event | None = None, *, may_guess: bool = False) -> Generator:
        """Return the generator with its state files known. Raises if it cannot be used as we call it.

        With `may_guess`, one that wants sizes is given small ones, if some suit it.
        """
        with self.ladder.open_fresh(stop) as runner:
            first = runner.run_one(self.request_for(TRIAL_SEED))
            if first.exceeded:  # a search would wait out the same limit twice more
                raise self.error_for(first)
            keeps_files = first.clean and first.files_written
            generator = replace(self, state_files=self._state_files(runner, first)) if keeps_files else self
            runner.private.kept = set(generator.state_files)
            reads = not generator.is_chained and self._waits_for_typing(runner, first)
            misreads_seed = first.clean and not reads and self._takes_seed_for_size(runner, first, stop)
            is_wanting = may_guess and (reads or misreads_seed or not first.clean)
            if is_wanting and (guess := self._with_guesses(stop, typed=reads)):
                return guess.tried_out(stop)
            if reads or misreads_seed:
                raise self._lack_of_sizes(typed=reads)
            if first.clean:
                self._require_output(runner, first)
        return generator

    @property
    def guess_note(self) -> str:
        """The sentence that tells which sizes were guessed, and how to choose others."""
        name, sizes = self.ladder.program.name, " ".join(self.guessed)
        if self.stdin is not None:
            note = _("{name} reads its sizes, and was given {sizes}. To choose them, set them in its source.")
            return note.format(name=name, sizes=sizes)
        note = _('{name} takes sizes, and was given {sizes}. To choose them: --gen "{command}"')
        return note.format(name=name, sizes=sizes, command=" ".join([name, *self._words_to_give]))

    @property
    def _words_to_give(self) -> Words:
        words = self.ladder.program.arguments
        return words if SEED in words else (*words, SEED)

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

    def _require_output(self, runner: FreshRunner, first: Run) -> None:
        later = (runner.run_one(self.request_for(seed)) for seed in seeds_for(2, range(_BLANK_TRIES)))
        if is_blank(first.output) and all(run.clean and is_blank(run.output) for run in later):
            message = _("The generator {name} writes nothing, so nothing can be tested.")
            raise BrokenProgramError(
                message.format(name=runner.program.name),
                _("Have it print the input, or name the file that it writes with --input-file."),
            )

    def _waits_for_typing(self, runner: FreshRunner, first: Run) -> bool:
        """Tell whether it reads its sizes. It gets none from us, and prints nonsense or crashes."""

        def result(typed: bytes) -> tuple[bool, int]:
            run = runner.run_one(Request(typed, TRIAL_SEED))
            return run.clean, digest_of(run.output)

        untyped = first.clean, digest_of(first.output)
        if self.stdin is not None or (typed := result(_TYPED)) == untyped:
            return False
        return result(b"") == untyped and result(_TYPED) == typed  # or it simply never repeats itself

    def _takes_seed_for_size(self, runner: FreshRunner, first: Run, stop: Event | None) -> bool:
        def size(seed: int) -> int:
            return size_of(runner.run_one(self.request_for(seed)).output)

        small = size(_SMALL_SEED)
        if small < max(_SMALL_SEED, 3 * size_of(first.output)) or size(_LARGER_SEED) < 3 * small:
            return False
        return not self._briefly(_HUGE_SEED, stop).clean

    def _briefly(self, seed: int, stop: Event | None) -> Run:
        """Run it once, under limits that a small input keeps."""
        seconds = _BRIEF_LIMITS.cpu_seconds + self.ladder.program.runtime.start_seconds
        with self.open_fresh(stop) as runner:
            runner.limits = replace(_BRIEF_LIMITS, cpu_seconds=seconds)
            return runner.run_one(self.request_for(seed))

    def _with_guesses(self, stop: Event | None, *, typed: bool) -> Generator | None:
        def found(separator: str | None) -> Generator | None:
            words = guess_parameters(lambda words, seed: self._given(words, separator)._briefly(seed, stop))
            return self._given(words, separator) if words else None

        if set(self.ladder.program.arguments) != {SEED} or self.stdin:  # the user has chosen them
            return None
        return next(filter(None, map(found, (" ", "\n") if typed else (None, " "))), None)

    def _given(self, words: Words, separator: str | None) -> Generator:
        """Return the generator with these words on its stdin or, without a separator, as its arguments."""
        guess = replace(self, guessed=tuple(word for word in words if word != SEED))
        if separator:
            return replace(guess, stdin=f"{separator.join(words)}\n")
        program = replace(self.ladder.program, arguments=words)
        return replace(guess, ladder=replace(self.ladder, program=program))

    def _lack_of_sizes(self, *, typed: bool) -> BrokenProgramError:
        if typed:
            message = _("The generator {name} reads from the keyboard, where nobody types in a search.")
            hint = _("Set the sizes in its source or draw them at random. Its first argument is a seed.")
        else:
            message = _("The generator {name} takes the seed, which can be 2 billion, for a size.")
            hint = _('Put its sizes before the seed, like this: --gen "{name} 10 {{seed}}"')
        name = self.ladder.program.name
        return BrokenProgramError(message.format(name=name), hint.format(name=name))

    def _state_files(self, runner: FreshRunner, first: Run) -> frozenset[str]:
        """Return the written files that change what the next run writes, if they are left in place for it."""

        def written() -> dict[str, int]:
            return {path.name: digest_of(path) for path in runner.folder.iterdir() if path.is_file()}

        def matters(kept: set[str]) -> bool:
            runner.private.kept = set()
            runner.run_one(self.request_for(TRIAL_SEED))
            runner.private.kept = kept
            runner.run_one(self.request_for(TRIAL_SEED))
            return written() != alone

        alone, names, output_name = written(), set(first.files_written), runner.private.output_name
        if not matters(names):
            return frozenset()
        if matters(set()):  # it never repeats itself, so the experiment tells nothing
            return frozenset(names - {output_name})
        return frozenset(name for name in names if matters({name}))


def with_seed(arguments: tuple[str, ...]) -> tuple[str, ...]:
    """Return a generator's arguments with the seed among them: first, unless the user placed it."""
    return arguments if any(SEED in word for word in arguments) else (SEED, *arguments)


def with_size(arguments: tuple[str, ...], size: int) -> tuple[str, ...]:
    """Return a generator's arguments with a size among them: last, unless the user placed it."""
    words = arguments if any("{size}" in word for word in arguments) else (*arguments, "{size}")
    return tuple(word.replace("{size}", str(size)) for word in words)
