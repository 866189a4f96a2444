"""What a page about a failure shows beyond the result: the sources, and what the input depicts."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from duipai.errors import DuipaiError
from duipai.inputs.base import NoGenerator
from duipai.inputs.samples import draw_samples
from duipai.model import Role
from duipai.search.plan import find_sources, make_plan
from duipai.search.results import Failure
from duipai.shapes.figures import Figure, figures_in
from duipai.shapes.learn.learn import learn_shape
from duipai.shapes.read import Violation, read_input
from duipai.toolchains.languages import load_languages
from duipai.toolchains.locate import Source
from duipai.workspace.settings import Settings

_MOST_DRAWN_BYTES = 16 << 10
_MOST_FIGURES = 6


@dataclass(frozen=True)
class Exhibits:
    sources: Mapping[Role, Path]
    figures: tuple[Figure, ...]


def exhibits_for(failure: Failure, settings: Settings) -> Exhibits:
    sources, suffixes = find_sources(settings, needs_inputs=False), load_languages(settings.languages)
    readable = {role: each.path for role, each in sources.items() if each.path.suffix.lower() in suffixes}
    return Exhibits(readable, _figures(failure, settings, sources))


def _figures(failure: Failure, settings: Settings, sources: Mapping[Role, Source]) -> tuple[Figure, ...]:
    if not isinstance(failure.input, bytes) or len(failure.input) > _MOST_DRAWN_BYTES:
        return ()
    with suppress(DuipaiError, Violation, OverflowError):  # the page is worth having without a drawing
        plan = make_plan(settings, sources)
        shape = plan.shape
        if not (shape or isinstance(plan.generator, NoGenerator)):
            shape = learn_shape([failure.input, *draw_samples(plan.generator, failure.seed)])
        if shape:
            figures = figures_in(shape, read_input(shape, failure.input), learned=not plan.shape)
            return tuple(islice(figures, _MOST_FIGURES))
    return ()
