"""What a page about a failure shows beyond the result: the sources, and what the input depicts."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from duipai.errors import DuipaiError
from duipai.inputs.source import draw_samples
from duipai.model import Role
from duipai.search.results import Failure
from duipai.shapes.figures import Figure, figures_in
from duipai.shapes.learn.learn import learn_shape
from duipai.shapes.read import Violation, read_input
from duipai.workspace.model import Workspace

_MOST_DRAWN_BYTES = 16 << 10
_MOST_FIGURES = 6


@dataclass(frozen=True)
class Exhibits:
    sources: Mapping[Role, Path]
    figures: tuple[Figure, ...]


def exhibits_for(failure: Failure, workspace: Workspace) -> Exhibits:
    language_of = workspace.builder().language_of
    readable = {role: source.path for role, source in workspace.roles.items() if language_of(source.path)}
    return Exhibits(readable, _figures(failure, workspace))


def _figures(failure: Failure, workspace: Workspace) -> tuple[Figure, ...]:
    if not isinstance(failure.input, bytes) or len(failure.input) > _MOST_DRAWN_BYTES:
        return ()
    with suppress(DuipaiError, Violation, OverflowError):  # the page is worth having without a drawing
        shape = workspace.shape
        if not shape and Role.GENERATOR in workspace.roles:
            shape = learn_shape(
                [failure.input, *draw_samples(workspace.generator_for_search(), failure.seed)]
            )
        if shape:
            figures = figures_in(shape, read_input(shape, failure.input), learned=not workspace.shape)
            return tuple(islice(figures, _MOST_FIGURES))
    return ()
