"""Learn the shape of a problem's inputs, from its statement, its generator or samples."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Unpack

from duipai.data import as_typed, bytes_of, is_blank, size_of
from duipai.errors import ConfigError, DuipaiError
from duipai.i18n import _
from duipai.inputs.source import draw_samples
from duipai.inputs.tryout import tried_out
from duipai.model import Role
from duipai.shapes.learn.learn import enough_samples, learn_shape
from duipai.shapes.model import Shape
from duipai.shapes.write import format_shape
from duipai.statements.find import is_statement
from duipai.units import format_bytes
from duipai.workspace.folder import Purpose, open_workspace
from duipai.workspace.model import Workspace
from duipai.workspace.settings import Options, Settings

_LEAST_SAMPLES = 10  # fewer say little about ranges, and obey rules by chance
_MOST_SAMPLE_BYTES = 32 << 20
_SAMPLE_PATTERNS = ("*.in", "sample*/*.in", "tests/*.in")


@dataclass(frozen=True)
class ShapeResult:
    """Holds a shape, and says what it was learned or read from."""

    shape: Shape
    samples: int
    generator: str | None = None
    statement: str | None = None  # the name of the one that it was read from
    unread: tuple[str, ...] = ()  # each constraint of the statement that the shape lacks, and each guess
    open_sizes: tuple[str, ...] = ()  # those that start at 1 because the statement gives no lower bound

    @property
    def text(self) -> str:
        """The shape as `input.shape` holds it."""
        return format_shape(self.shape)

    @property
    def is_draft(self) -> bool:
        return not (self.generator or self.statement) and self.samples < _LEAST_SAMPLES


def shape(*paths: str | Path, **options: Unpack[Options]) -> ShapeResult:
    """Learn a shape from files, or from a folder: by its statement, its generator or its inputs."""
    places = [Path(path) for path in paths] or [Path()]
    if len(places) == 1 and is_statement(places[0]):
        options["statement"], places = places[0], [places[0].parent]
    if len(places) > 1 or not places[0].is_dir():
        return _learned(_read(places))
    workspace = open_workspace(places[0], Purpose.SHAPE, **options)
    statement = workspace.statement
    if not statement:
        return _from_programs_or_inputs(workspace)
    if statement.shape:
        return ShapeResult(
            statement.shape,
            len(workspace.samples),
            None,
            statement.name,
            statement.unread,
            statement.open_sizes,
        )
    if workspace.samples and not workspace.roles:
        learned = _learned([bytes_of(test.input) for test in workspace.samples])
    elif workspace.roles:
        learned = _from_programs_or_inputs(workspace)
    else:
        raise ConfigError(
            statement.why_no_shape,
            _("Give the generator with --gen, or name sample inputs: duipai shape 1.in 2.in"),
        )
    return replace(learned, unread=(statement.why_no_shape,))


def _from_programs_or_inputs(workspace: Workspace) -> ShapeResult:
    if source := workspace.roles.get(Role.GENERATOR):
        generator = tried_out(workspace.build_generator())
        return _learned(draw_samples(generator, workspace.settings.seed or 0), source.name)
    return _learned(_read(_inputs_in(workspace.settings)))


def _inputs_in(settings: Settings) -> list[Path]:
    for pattern in _SAMPLE_PATTERNS:
        any_case = "".join(
            f"[{letter}{letter.upper()}]" if letter.isalpha() else letter for letter in pattern
        )
        if found := sorted(settings.folder.glob(any_case), key=lambda path: (size_of(path), path)):
            return found
    raise ConfigError(
        _("There is no generator and no input in {folder}.").format(folder=settings.folder),
        _("Give the generator with --gen, or name sample inputs: duipai shape 1.in 2.in"),
    )


def _read(paths: list[Path]) -> list[bytes]:
    def read(path: Path) -> bytes:
        if size_of(path) > _MOST_SAMPLE_BYTES:
            message = _("{name} is larger than {size}.").format(
                name=path, size=format_bytes(_MOST_SAMPLE_BYTES)
            )
            raise ConfigError(message, _("Learn from smaller inputs."))
        if is_blank(data := as_typed(path)):
            raise ConfigError(
                _("{name} is empty.").format(name=path), _("Give files that hold sample inputs.")
            )
        return bytes_of(data)

    return enough_samples(map(read, paths))


def _learned(samples: list[bytes], generator: str | None = None) -> ShapeResult:
    found = learn_shape(samples)
    if not found:
        raise DuipaiError(
            _("No shape was found that fits all the inputs."),
            _("Check that they belong to one problem, or write input.shape by hand."),
        )
    return ShapeResult(found, len(samples), generator)
