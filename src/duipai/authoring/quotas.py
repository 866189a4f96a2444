"""How many tests each subtask gets, and what draws them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from duipai.errors import ConfigError, suggest
from duipai.formats.problem import FULL_SCORE
from duipai.i18n import _
from duipai.inputs.generator import Generator, with_seed, with_size
from duipai.inputs.shape import ShapeInputs
from duipai.inputs.source import InputSource
from duipai.model import Role
from duipai.shapes.generating import generate
from duipai.shapes.model import Shape, all_fields
from duipai.workspace.model import Workspace
from duipai.workspace.setting_values import MOST_MADE_TESTS, SubtaskSettings
from duipai.workspace.settings import Settings

_USUAL_TESTS, _USUAL_SUBTASK_TESTS = 10, 5
_SMALL_SIZE = 8


class Quota(NamedTuple):
    number: int  # of the subtask, from 1
    tests: int
    subtask: SubtaskSettings


def subtasks_of(settings: Settings) -> tuple[SubtaskSettings, ...]:
    return settings.subtasks or (SubtaskSettings(FULL_SCORE, all_or_nothing=False),)


def even_shares(total: int, count: int) -> list[int]:
    """Whole shares, of which the last ones are the larger."""
    return [(total + position) // count for position in range(count)]


def quotas_of(settings: Settings) -> list[Quota]:
    """The subtasks that state no number of tests share what is left of the whole number."""
    subtasks = subtasks_of(settings)
    stated = [subtask.tests for subtask in subtasks if subtask.tests]
    unstated = len(subtasks) - len(stated)
    usual = _USUAL_SUBTASK_TESTS * unstated if settings.subtasks else _USUAL_TESTS
    left = settings.tests - sum(stated) if settings.tests else usual
    if left < unstated or (left and not unstated):
        raise ConfigError(
            _("The subtasks in duipai.toml cannot share {count} tests.").format(count=settings.tests),
            _("Leave out the whole number of tests, or change the subtasks' own."),
        )
    if sum(stated) + left > MOST_MADE_TESTS:
        message = _("A test set holds at most {most:,} tests.").format(most=MOST_MADE_TESTS)
        raise ConfigError(message, _("Ask for fewer with -n."))
    shares = iter(even_shares(left, unstated))
    return [Quota(k, subtask.tests or next(shares), subtask) for k, subtask in enumerate(subtasks, 1)]


def generator_arguments(own: Sequence[str], subtask: SubtaskSettings) -> list[tuple[str, ...]]:
    """The generator's arguments for each turn of a subtask, with `{seed}` in its place."""
    if subtask.max:
        raise ConfigError(
            _("A subtask's max bounds names in input.shape, but the tests come from a generator."),
            _("Pass the bounds to the generator with args."),
        )
    turns = []
    for extra in subtask.args:
        words = with_seed((*own, *extra))
        if not subtask.size and any("{size}" in word for word in words):
            message = _("The generator's arguments hold {size}, but no size is given.")
            raise ConfigError(message, _("Give each subtask a size in duipai.toml."))
        turns.append(with_size(words, subtask.size) if subtask.size else words)
    return turns


def sources_for(
    workspace: Workspace, generator: Generator | None, subtask: SubtaskSettings
) -> list[InputSource]:
    """The source of inputs for each turn of a subtask."""
    seed = workspace.settings.seed or 0
    if generator:
        turns = generator_arguments(workspace.roles[Role.GENERATOR].arguments, subtask)
        return [generator.with_arguments(words).tried_out().starting_at(seed) for words in turns]
    shape = workspace.shape
    assert shape, "without a shape, a generator is required"
    _require_fit(subtask, shape)
    return [SubtaskShape(seed=seed, shape=shape, largest_size=_SMALL_SIZE, subtask=subtask)]


@dataclass(frozen=True, kw_only=True)
class SubtaskShape(ShapeInputs):
    """Of four inputs in a row, two are as large as the subtask allows, one has any size, and one is small."""

    subtask: SubtaskSettings

    def input_for(self, seed: int) -> bytes:
        size, turn = self.subtask.size, seed % 4
        if turn == 3:
            size = min(size or self.largest_size, self.largest_size)
        return generate(self.shape, seed, size, largest=turn < 2, caps=self.subtask.max)


def _require_fit(subtask: SubtaskSettings, shape: Shape) -> None:
    if any(subtask.args):
        raise ConfigError(
            _("A subtask's args are for a generator, but the tests come from {name}.").format(
                name=shape.source
            ),
            _("Bound the input with size or max instead."),
        )
    names = [field.name for field in all_fields(shape.body)]
    if unknown := next((name for name in subtask.max if name not in names), None):
        message = _("A subtask's max names {name}, which is not in {shape}.")
        raise ConfigError(message.format(name=unknown, shape=shape.source), suggest(unknown, names))
