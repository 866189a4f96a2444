"""Finds numbers with which to call a generator that wants its sizes, where nobody has said which."""

from collections.abc import Callable, Iterator

from duipai.data import bytes_of, digest_of, is_blank, size_of
from duipai.model import Run

type Words = tuple[str, ...]  # with `{seed}` in the place of the seed
type Call = Callable[[Words, int], Run]

SEED = "{seed}"
TRIAL_SEED = 1  # the same in every experiment on a generator, so that it explains no difference
# One value for all keeps the usual relations, such as k <= n and n - 1 <= m. Brute forces cope with this one.
_SIZE = "8"
_MOST_NUMBERS = 8
_SEEDS = (2_000_000_001, 1_234_567_891, 1_900_000_013)  # as a size, each is far too large
_GROWTH = 1.5


def guess_parameters(call: Call) -> Words | None:
    """Return the fewest words with which the generator makes small inputs that vary with the seed."""
    for count in range(1, _MOST_NUMBERS + 1):
        sizes = (_SIZE,) * count
        if _is_input(plain := call(sizes, TRIAL_SEED)) and not _uses_more(call, sizes, plain):
            fitting = (words for words in _with_seed_anywhere(sizes) if _varies(call, words, plain))
            return next((words for words in fitting if _SIZE in words), None)
        if plain.exceeded:
            break
    return None


def _is_input(run: Run) -> bool:
    return run.clean and not is_blank(run.output)


def _uses_more(call: Call, sizes: Words, plain: Run) -> bool:
    """C and C++ read on past the end of their input, with no error."""
    longer = call((*sizes, _SIZE), TRIAL_SEED)
    return (
        longer.clean and digest_of(longer.output) != digest_of(plain.output) and _repeats(call, sizes, plain)
    )


def _repeats(call: Call, sizes: Words, plain: Run) -> bool:
    return digest_of(call(sizes, TRIAL_SEED).output) == digest_of(plain.output)


def _with_seed_anywhere(sizes: Words) -> Iterator[Words]:
    yield sizes
    for place in (len(sizes), *range(len(sizes))):
        yield (*sizes[:place], SEED, *sizes[place + 1 :])


def _varies(call: Call, words: Words, plain: Run) -> bool:
    """Tell whether each seed gives another input, and no larger one, as it would in the place of a bound."""
    runs = []
    for seed in _SEEDS:
        runs.append(call(words, seed))
        if not _is_input(runs[-1]):
            return False
    is_small = min(size_of(run.output) for run in runs) <= _GROWTH * size_of(plain.output)
    return is_small and len({digest_of(run.output) for run in runs}) > 1 and not _has_prompt(runs)


def _has_prompt(runs: list[Run]) -> bool:
    """Tell whether the outputs all begin with the same word."""
    word, *others = {bytes_of(run.output).split(maxsplit=1)[0] for run in runs}
    return not (others or word[:1].isdigit())
