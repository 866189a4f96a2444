"""Will it be fast enough? Time the solution on ever larger inputs."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

from duipai.data import Data, digest_of, size_of
from duipai.errors import ConfigError
from duipai.i18n import _
from duipai.inputs.sizes import Sizer, sizer_for_generator, sizer_for_shape, sizes_up_to
from duipai.judging.judge import Judge
from duipai.judging.model import Breakdown, Outcome, Test
from duipai.model import Role, Verdict
from duipai.search.store import FailureStore, Record, Saved
from duipai.workspace.folder import Purpose, open_workspace
from duipai.workspace.model import Setup
from duipai.workspace.settings import Options

_LEAST_TELLING_SECONDS = 0.005  # above the time to start; less is mostly noise


@dataclass(frozen=True)
class Timing:
    size: int
    input_bytes: int
    outcome: Outcome


@dataclass(frozen=True)
class ScaleResult:
    setup: Setup
    largest: int  # the size that was aimed at
    timings: tuple[Timing, ...]  # up to the first that fails
    saved: Saved | None = None  # the input of that one

    @property
    def verdict(self) -> Verdict:
        return self.timings[-1].outcome.verdict

    @property
    def exponent(self) -> float | None:
        """The k for which the time grows like size^k between the last two sizes that passed, if it shows."""
        passed = [each for each in self.timings if each.outcome.verdict is Verdict.AC]
        start = min((each.outcome.run.cpu_seconds for each in passed), default=0)
        work = [(each.size, each.outcome.run.cpu_seconds - start) for each in passed[-2:]]
        if len(work) < 2 or any(seconds < max(_LEAST_TELLING_SECONDS, start / 2) for _size, seconds in work):
            return None
        (small, quick), (large, slow) = work
        return math.log(slow / quick, large / small)


ScaleEvent = Setup | Timing


def scale(
    folder: str | Path = ".",
    *,
    max_size: int | None = None,
    on_event: Callable[[ScaleEvent], None] = lambda _event: None,
    **options: Unpack[Options],
) -> ScaleResult:
    """Time the solution on growing inputs, until the largest size or a limit. Answers are not checked.

    The inputs come from `input.shape`, or from a generator whose second argument is the size.
    """
    if max_size is not None and max_size < 1:
        raise ConfigError(_("max-size cannot be {value}.").format(value=max_size), _("Give at least 1."))
    workspace = open_workspace(folder, Purpose.SCALE, **options)
    setup = workspace.setup(workspace.settings.seed)
    seed = setup.seed
    on_event(setup)
    programs = workspace.build()
    sizer = (
        sizer_for_shape(workspace.shape, seed)
        if workspace.shape
        else sizer_for_generator(workspace.build_generator(), seed)
    )
    largest = max_size or sizer.largest
    timings: list[Timing] = []
    with Judge(programs, fresh=True) as judge:
        for size, data in _growing_inputs(sizer, largest, setup.name_of(Role.GENERATOR)):
            outcome = judge.judge_one(programs.solution, Test(data, seed))
            if isinstance(outcome, Breakdown):
                raise outcome.error
            timings.append(
                Timing(size, size_of(data), outcome._replace(run=outcome.run._replace(output=b"")))
            )
            on_event(timings[-1])
            if outcome.verdict is not Verdict.AC:
                # A search would give this input to a reference that cannot cope with it, so it is set apart.
                record = Record(seed=seed, verdict=outcome.verdict, culprit="size", size=size)
                saved = FailureStore(workspace.failures).save(data, {".in": data}, record)
                return ScaleResult(setup, largest, tuple(timings), saved)
    return ScaleResult(setup, largest, tuple(timings))


def _growing_inputs(sizer: Sizer, largest: int, generator: str) -> Iterator[tuple[int, Data]]:
    """Without those that the size did not change."""
    sizes, seen = sizes_up_to(largest), set()
    for size in sizes:
        data = sizer.draw(size)
        if (digest := digest_of(data)) not in seen:
            seen.add(digest)
            yield size, data
    if len(seen) == 1 < len(sizes):
        raise ConfigError(
            _("{name} makes the same input at every size.").format(name=generator),
            _("Have the generator read the size from its second argument, or write an input.shape."),
        )
