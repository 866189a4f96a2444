"""Will it be fast enough? Time the solution on ever larger inputs."""

import math
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

from duipai.audit.findings import Finding
from duipai.data import Data, digest_of, size_of
from duipai.errors import ConfigError
from duipai.i18n import _
from duipai.inputs.literals import constants_of
from duipai.inputs.sizes import sizer_for_generator, sizer_for_shape, sizes_up_to
from duipai.inputs.source import EmptyInputs, Venture
from duipai.judging.model import Breakdown, Outcome, Test
from duipai.model import Role, Verdict
from duipai.search.explorer import Explorer, cause_of, without_reference
from duipai.search.store import FailureStore, Record, Saved
from duipai.workspace.folder import Purpose, open_workspace
from duipai.workspace.model import Setup, Workspace
from duipai.workspace.settings import Options

_LEAST_TELLING_SECONDS = 0.005  # above the time to start; less is mostly noise


@dataclass(frozen=True)
class Timing:
    size: int
    input_bytes: int
    outcome: Outcome  # on the worst input of this size


@dataclass(frozen=True)
class ScaleResult:
    """Holds the solution's time and memory at each size, and the input on which it failed."""

    setup: Setup
    largest: int  # the size that was aimed at
    timings: tuple[Timing, ...]  # up to the first that fails
    saved: Saved | None = None  # the input of that one
    cause: Finding | None = None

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
    constants = constants_of([programs.solution.program])
    sizer = (
        sizer_for_shape(workspace.shape, constants)
        if workspace.shape
        else sizer_for_generator(workspace.build_generator(), seed)
    )
    largest = max_size or sizer.largest
    sizes, timings, seen = sizes_up_to(largest), list[Timing](), set[int]()
    with closing(Explorer(workspace, without_reference(programs), EmptyInputs())) as explorer:
        for size in sizes:
            tests = (Test(data, seed) for data in sizer.draw(size) if _is_new(data, seen))
            if not (worst := _worst_of(tests, explorer, is_filtered=bool(workspace.shape))):
                continue
            test, outcome = worst
            timings.append(
                Timing(size, size_of(test.input), outcome._replace(run=outcome.run._replace(output=b"")))
            )
            on_event(timings[-1])
            if outcome.verdict is not Verdict.AC:
                # A search would give this input to a reference that cannot cope with it, so it is set apart.
                record = Record(seed=seed, verdict=outcome.verdict, culprit="size", size=size)
                saved = FailureStore(workspace.failures).save(test.input, {".in": test.input}, record)
                if workspace.shape and not (workspace.shape_is_certain or programs.validator):
                    raise _doubtful(outcome, saved, workspace)
                cause = cause_of(workspace, programs, test, outcome)
                return ScaleResult(setup, largest, tuple(timings), saved, cause)
    _require_growth(timings, sizes, setup)
    return ScaleResult(setup, largest, tuple(timings))


def _doubtful(outcome: Outcome, saved: Saved, workspace: Workspace) -> ConfigError:
    message = _(
        "The solution gets {verdict} on {path}, which may not be legal: the statement was not fully read."
    )
    path = saved.input.relative_to(workspace.folder).as_posix()
    hint = _("Save what duipai shape prints as input.shape, add what is missing, and run again.")
    unread = workspace.statement.unread if workspace.statement else ()
    return ConfigError(message.format(verdict=outcome.verdict, path=path), hint, "\n".join(unread))


def _is_new(data: Data, seen: set[int]) -> bool:
    known = len(seen)
    seen.add(digest_of(data))
    return len(seen) > known


def _worst_of(tests: Iterable[Test], explorer: Explorer, *, is_filtered: bool) -> tuple[Test, Outcome] | None:
    """Return the first test that fails, or else the slowest. A validator may filter a shape's."""
    worst = None
    for test in tests:
        [(_test, result, obstacle)] = explorer.judge([test], Venture.LARGE)
        if isinstance(breakdown := result or obstacle, Breakdown) and (result or not is_filtered):
            raise breakdown.error
        if isinstance(result, Outcome):
            if result.verdict is not Verdict.AC:
                return test, result
            if not worst or result.run.cpu_seconds > worst[1].run.cpu_seconds:
                worst = test, result
    return worst


def _require_growth(timings: Sequence[Timing], sizes: Sequence[int], setup: Setup) -> None:
    if not timings:
        message = _("{name} rejects every input that was drawn.").format(name=setup.name_of(Role.VALIDATOR))
        raise ConfigError(message, _("Add the rules that it checks to input.shape."))
    if len(timings) == 1 < len(sizes):
        raise ConfigError(
            _("{name} makes the same input at every size.").format(name=setup.name_of(Role.GENERATOR)),
            _("Have the generator read the size from its second argument, or write an input.shape."),
        )
