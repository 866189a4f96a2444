"""Runs a generator a few times, to learn what it needs and to refuse one that we cannot use."""

from dataclasses import replace
from threading import Event

from duipai.data import digest_of, is_blank, size_of
from duipai.errors import BrokenProgramError
from duipai.i18n import _
from duipai.inputs.generator import Generator
from duipai.inputs.parameters import SEED, TRIAL_SEED, Words, guess_parameters
from duipai.inputs.seeds import seeds_for
from duipai.model import MIB, Limits, Request, Run
from duipai.runners.fresh import FreshRunner

_BLANK_TRIES = 20
# Typed at a generator, to see whether it listens. Small, since it may take them for sizes.
_TYPED = b"3\n" * 50
_SMALL_SEED, _LARGER_SEED = 40, 200
_HUGE_SEED = 2_000_000_001  # yet small, modulo any round number
_BRIEF_LIMITS = Limits(1, 512 * MIB, 16 * MIB)


def tried_out(generator: Generator, stop: Event | None = None, *, may_guess: bool = False) -> Generator:
    """Return the generator with its state files known. Raises if it cannot be used as we call it.

    With `may_guess`, one that wants sizes is given small ones, if some suit it.
    """
    with generator.open_fresh(stop) as runner:
        trial = _Trial(generator, runner, stop)
        first = trial.first
        if first.clean and first.files_written:
            generator = replace(generator, state_files=trial.state_files())
        runner.private.kept = set(generator.state_files)
        reads = not generator.is_chained and trial.waits_for_typing()
        misreads_seed = first.clean and not reads and trial.takes_seed_for_size()
        is_wanting = reads or misreads_seed or not first.clean
        if may_guess and is_wanting and (guess := _with_guesses(generator, stop, typed=reads)):
            return tried_out(guess, stop)
        if reads or misreads_seed:
            raise _lack_of_sizes(runner.program.name, typed=reads)
        if first.exceeded:  # a search would wait out the same limit again
            raise generator.error_for(first)
        if first.clean:
            trial.require_output()
    return generator


class _Trial:
    """Runs a generator once, and compares that run with others."""

    def __init__(self, generator: Generator, runner: FreshRunner, stop: Event | None) -> None:
        self._generator, self._runner, self._stop = generator, runner, stop
        self.first = self._run(TRIAL_SEED)

    def require_output(self) -> None:
        later = map(self._run, seeds_for(TRIAL_SEED + 1, range(_BLANK_TRIES)))
        if is_blank(self.first.output) and all(run.clean and is_blank(run.output) for run in later):
            message = _("The generator {name} writes nothing, so nothing can be tested.")
            raise BrokenProgramError(
                message.format(name=self._runner.program.name),
                _("Have it print the input, or name the file that it writes with --input-file."),
            )

    def waits_for_typing(self) -> bool:
        """Tell whether it reads its sizes. It gets none from us, and prints nonsense or crashes."""

        def result(typed: bytes) -> tuple[bool, int]:
            run = self._runner.run_one(Request(typed, TRIAL_SEED))
            return run.clean, digest_of(run.output)

        untyped = self.first.clean, digest_of(self.first.output)
        if self._generator.stdin is not None or self.first.exceeded or (typed := result(_TYPED)) == untyped:
            return False
        return result(b"") == untyped and result(_TYPED) == typed  # or it simply never repeats itself

    def takes_seed_for_size(self) -> bool:
        small = size_of(self._run(_SMALL_SEED).output)
        if small < max(_SMALL_SEED, 3 * size_of(self.first.output)):
            return False
        grows = size_of(self._run(_LARGER_SEED).output) >= 3 * small
        return grows and not _brief_run(self._generator, _HUGE_SEED, self._stop).clean

    def state_files(self) -> frozenset[str]:
        """Return the written files that change what the next run writes, if they are left in place for it."""
        private = self._runner.private

        def written() -> dict[str, int]:
            return {path.name: digest_of(path) for path in private.path.iterdir() if path.is_file()}

        def matters(kept: set[str]) -> bool:
            private.kept = set()
            self._run(TRIAL_SEED)
            private.kept = kept
            self._run(TRIAL_SEED)
            return written() != alone

        alone, names, output_name = written(), set(self.first.files_written), private.output_name
        if not matters(names):
            return frozenset()
        if matters(set()):  # it never repeats itself, so the experiment tells nothing
            return frozenset(names - {output_name})
        return frozenset(name for name in names if matters({name}))

    def _run(self, seed: int) -> Run:
        return self._runner.run_one(self._generator.request_for(seed))


def _brief_run(generator: Generator, seed: int, stop: Event | None) -> Run:
    """Run it once, under limits that a small input keeps."""
    seconds = _BRIEF_LIMITS.cpu_seconds + generator.ladder.program.runtime.start_seconds
    with generator.open_fresh(stop) as runner:
        runner.limits = replace(_BRIEF_LIMITS, cpu_seconds=seconds)
        return runner.run_one(generator.request_for(seed))


def _with_guesses(generator: Generator, stop: Event | None, *, typed: bool) -> Generator | None:
    def found(separator: str | None) -> Generator | None:
        words = guess_parameters(
            lambda words, seed: _brief_run(_given(generator, words, separator), seed, stop)
        )
        return _given(generator, words, separator) if words else None

    if set(generator.ladder.program.arguments) != {SEED} or generator.stdin:  # the user has chosen them
        return None
    return next(filter(None, map(found, (" ", "\n") if typed else (None, " "))), None)


def _given(generator: Generator, words: Words, separator: str | None) -> Generator:
    """Return the generator with these words on its stdin or, without a separator, as its arguments."""
    guess = replace(generator, guessed=tuple(word for word in words if word != SEED))
    if separator:
        return replace(guess, stdin=f"{separator.join(words)}\n")
    program = replace(generator.ladder.program, arguments=words)
    return replace(guess, ladder=replace(generator.ladder, program=program))


def _lack_of_sizes(name: str, *, typed: bool) -> BrokenProgramError:
    if typed:
        message = _("The generator {name} reads from the keyboard, where nobody types in a search.")
        hint = _("Set the sizes in its source or draw them at random. Its first argument is a seed.")
    else:
        message = _("The generator {name} takes the seed, which can be 2 billion, for a size.")
        hint = _('Put its sizes before the seed, like this: --gen "{name} 10 {{seed}}"')
    return BrokenProgramError(message.format(name=name), hint.format(name=name))
