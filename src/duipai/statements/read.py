"""Read a statement: its layout, then its facts, and keep of both only what every sample fits."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

from duipai.i18n import _
from duipai.shapes.extents import ranges_in
from duipai.shapes.model import Shape
from duipai.statements.bounds import Trust
from duipai.statements.constraints import Constraints
from duipai.statements.fitted import Fitted
from duipai.statements.layout import UNNAMED, Layout
from duipai.statements.limits import StatedJudging, read_judging
from duipai.statements.markup import TextLine, read_text_lines
from duipai.statements.prose import prose_layouts
from duipai.statements.sections import Sections, split_sections
from duipai.statements.template import template_layouts
from duipai.statements.terms import Unreadable
from duipai.text import decode

_LONGEST_FORMAT = 10_000  # characters; trying the readings of a longer input section would be slow


@dataclass(frozen=True)
class Statement:
    """Holds all that was read from a statement. It has no shape if no reading fits the samples."""

    name: str
    samples: tuple[tuple[str, str], ...]  # each input with its answer
    judged: StatedJudging
    text: str = ""  # of the shape
    shape: Shape | None = None
    unread: tuple[str, ...] = ()  # each constraint that the shape lacks, and each guess in it
    open_sizes: tuple[str, ...] = ()  # those with no stated lower bound, which no sample shows to allow 1

    def guessed_sizes_in(self, data: bytes) -> list[str]:
        """Return the sizes that are 1 in this input, though nothing says that they may be."""
        return _being_one(self.open_sizes, self.shape, data) if self.shape and self.open_sizes else []

    @property
    def why_no_shape(self) -> str:
        if self.judged.is_interactive:
            return _("{name} describes an interactive problem, which needs an interactor.").format(
                name=self.name
            )
        return _("The input format in {name} was not understood.").format(name=self.name)


def read_statement(path: Path, inputs: Sequence[bytes] = ()) -> Statement:
    """Read the file. `inputs` are samples from elsewhere, which the shape has to fit as well."""
    lines = read_text_lines(path)
    readings = (_read(path, lines, sections, inputs) for sections in split_sections(lines))
    return min(readings, key=lambda statement: (not statement.shape, len(statement.unread)))


def _read(path: Path, lines: list[TextLine], sections: Sections, inputs: Sequence[bytes]) -> Statement:
    statement = Statement(path.name, sections.samples, read_judging(lines, sections))
    if statement.judged.is_interactive:  # its samples show a conversation
        return replace(statement, samples=())
    samples = list(dict.fromkeys([*(text for text, _answer in sections.samples), *map(decode, inputs)]))
    for layout in _layouts(sections, samples):
        constraints = Constraints(sections, layout)
        if not (fitted := Fitted(layout, samples, path.name)).take([]):
            continue
        refused = fitted.take_most(constraints.facts)
        doubted = [*constraints.unread, *(fact.sentence for fact in refused if fact.trust is Trust.STATED)]
        doubted += [claim.sentence for claim in constraints.claims if not fitted.settles(claim)]
        unread = [*(sentence.text for sentence in doubted if sentence), *fitted.draft.guesses]
        unread += (
            _("That {name} stands for {value} is a guess.").format(name=name.name, value=value.name)
            for name, value in constraints.aliases.items()
            if value.symbol != UNNAMED
        )
        if not samples:
            unread.append(_("No sample confirms the layout of the input."))
        sizes = fitted.draft.open_sizes
        shown = {size for sample in samples for size in _being_one(sizes, fitted.shape, sample.encode())}
        return replace(
            statement,
            text=fitted.draft.text,
            shape=fitted.shape,
            unread=tuple(dict.fromkeys(unread)),
            open_sizes=tuple(size for size in sizes if size not in shown),
        )
    return statement


def _being_one(sizes: Sequence[str], shape: Shape, data: bytes) -> list[str]:
    return [name for name, (least, _most) in ranges_in(shape, data).items() if name in sizes and least <= 1]


def _layouts(sections: Sections, samples: list[str]) -> Iterator[Layout]:
    """Yield the readings of the format that fit the samples, the likeliest first."""
    if sum(map(len, sections.lines["input"])) > _LONGEST_FORMAT:
        return
    for body in chain(template_layouts(sections), prose_layouts(sections)):
        with suppress(Unreadable):
            yield Layout(body, samples)
