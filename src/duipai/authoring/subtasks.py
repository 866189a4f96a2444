"""Decides how many tests each subtask gets, and what draws them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from duipai.errors import ConfigError, suggest
from duipai.formats.problem import FULL_SCORE
from duipai.i18n import _
from duipai.inputs.generator import with_seed, with_size
from duipai.inputs.source import ComputedSource, InputSource
from duipai.inputs.tryout import tried_out
from duipai.judging.programs import Programs
from duipai.model import Role
from duipai.shapes.extents import capped
from duipai.shapes.generating import generate
from duipai.shapes.model import Shape, all_fields
from duipai.toolchains.locate import locate
from duipai.workspace.model import Workspace
from duipai.workspace.setting_values import MOST_MADE_TESTS, SubtaskSettings
from duipai.workspace.settings import Settings
from duipai.workspace.subtasks import group_arguments

_USUAL_TESTS, _USUAL_SUBTASK_TESTS = 10, 5
_SMALL_SIZE = 8


class Quota(NamedTuple):
    """Says how many tests one subtask gets."""

    number: int  # of the subtask, from 1
    tests: int
    subtask: SubtaskSettings


def _subtasks_of(settings: Settings) -> tuple[SubtaskSettings, ...]:
    return settings.subtasks or (SubtaskSettings(FULL_SCORE, all_or_nothing=False),)


def quotas_of(settings: Settings) -> list[Quota]:
    """Return the number of tests of each subtask. Those that state none share what is left."""
    subtasks = _subtasks_of(settings)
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
    shares = ((left + position) // unstated for position in range(unstated))  # the last are the larger
    return [Quota(k, subtask.tests or next(shares), subtask) for k, subtask in enumerate(subtasks, 1)]


def generator_arguments(own: Sequence[str], subtask: SubtaskSettings) -> list[tuple[str, ...]]:
    """Return the generator's arguments for each turn of a subtask, with `{seed}` in its place."""
    turns = []
    for extra in subtask.args:
        words = with_seed((*own, *extra))
        if not subtask.size and any("{size}" in word for word in words):
            message = _("The generator's arguments hold {size}, but no size is given.")
            raise ConfigError(message, _("Give each subtask a size in duipai.toml."))
        turns.append(with_size(words, subtask.size) if subtask.size else words)
    return turns


def sources_for(workspace: Workspace, subtask: SubtaskSettings) -> list[InputSource]:
    """Return the sources of a subtask's inputs, which its tests take in turn."""
    seed, shape = workspace.settings.seed or 0, workspace.shape
    _require_known_names(subtask, shape)
    own = [locate(command, workspace.folder) for command in subtask.gen]
    sources: list[InputSource] = []
    for source in own or filter(None, [workspace.roles.get(Role.GENERATOR)]):
        generator = replace(workspace, roles={Role.GENERATOR: source}).build_generator()
        turns = generator_arguments(source.arguments, subtask)
        sources += (tried_out(generator.with_arguments(words)).starting_at(seed) for words in turns)
    if sources:
        return sources
    assert shape, "without a shape, a generator is required"
    if any(subtask.args):
        message = _("A subtask's args are for a generator, but the tests come from {name}.")
        raise ConfigError(message.format(name=shape.source), _("Bound the input with size or max instead."))
    return [SubtaskShape(seed=seed, shape=shape, subtask=subtask)]


def programs_for(workspace: Workspace, programs: Programs, number: int) -> Programs:
    """Return the programs with the shape and the validator that hold an input to this subtask."""
    subtasks, shape = workspace.settings.subtasks, workspace.shape
    if not subtasks:
        return replace(programs, shape=shape)
    if validator := programs.validator:
        told = replace(validator.program, arguments=(*validator.program.arguments, *group_arguments(number)))
        programs = programs.with_role(Role.VALIDATOR, replace(validator, program=told))
    return replace(programs, shape=shape and capped(shape, subtasks[number - 1].max))


@dataclass(frozen=True, kw_only=True)
class SubtaskShape(ComputedSource):
    """Draws from a shape. Of four inputs, two are as large as allowed, one has any size, one is small."""

    shape: Shape
    subtask: SubtaskSettings

    def input_for(self, seed: int) -> bytes:
        size, turn = self.subtask.size, seed % 4
        if turn == 3:
            size = min(size or _SMALL_SIZE, _SMALL_SIZE)
        return generate(self.shape, seed, size, largest=turn < 2, caps=self.subtask.max)


def _require_known_names(subtask: SubtaskSettings, shape: Shape | None) -> None:
    if not shape:
        if subtask.max:
            raise ConfigError(
                _("A subtask's max bounds names in input.shape, and there is none."),
                _("Write input.shape, or pass the bounds to the generator with args."),
            )
        return
    names = [field.name for field in all_fields(shape.body)]
    if unknown := next((name for name in subtask.max if name not in names), None):
        message = _("A subtask's max names {name}, which is not in {shape}.")
        raise ConfigError(message.format(name=unknown, shape=shape.source), suggest(unknown, names))
