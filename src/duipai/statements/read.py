"""Read a statement: its layout, then its facts, and keep of both only what every sample fits."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path

from duipai.errors import ConfigError
from duipai.i18n import _
from duipai.shapes.model import Shape
from duipai.shapes.read import violation_of
from duipai.shapes.syntax import parse_shape
from duipai.statements.bounds import Fact, Trust, is_covered
from duipai.statements.constraints import Constraints
from duipai.statements.layout import Layout
from duipai.statements.limits import StatedJudging, read_judging
from duipai.statements.markup import TextLine, read_text_lines
from duipai.statements.prose import prose_layouts
from duipai.statements.sections import Sections, split_sections
from duipai.statements.story import Claim
from duipai.statements.template import template_layouts
from duipai.statements.terms import Unreadable
from duipai.statements.write import ShapeText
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
        if not (fitted := _Fitted(layout, samples, path.name)).take([]):
            continue
        refused = fitted.take_most(constraints.facts)
        doubted = [*constraints.unread, *(fact.sentence for fact in refused if fact.trust is Trust.STATED)]
        doubted += [claim.sentence for claim in constraints.claims if not fitted.settles(claim)]
        unread = [*(sentence.text for sentence in doubted if sentence), *fitted.draft.guesses]
        if not samples:
            unread.append(_("No sample confirms the layout of the input."))
        return replace(
            statement, text=fitted.draft.text, shape=fitted.shape, unread=tuple(dict.fromkeys(unread))
        )
    return statement


def _layouts(sections: Sections, samples: list[str]) -> Iterator[Layout]:
    """Yield the readings of the format that fit the samples, the likeliest first."""
    if sum(map(len, sections.lines["input"])) > _LONGEST_FORMAT:
        return
    for body in chain(template_layouts(sections), prose_layouts(sections)):
        with suppress(Unreadable):
            yield Layout(body, samples)


class _Fitted:
    """Holds a shape that grows by facts, as long as it stays valid and every sample fits it."""

    draft: ShapeText
    shape: Shape

    def __init__(self, layout: Layout, samples: list[str], source: str) -> None:
        self.layout, self.samples, self.source = layout, samples, source
        self.facts: list[Fact] = []

    def _with(self, facts: list[Fact]) -> tuple[ShapeText, Shape] | None:
        try:
            draft = ShapeText(self.layout, self.facts + facts)
            shape = parse_shape(draft.text, self.source)
        except Unreadable, ConfigError:
            return None
        return (
            None if any(violation_of(shape, sample.encode()) for sample in self.samples) else (draft, shape)
        )

    def take(self, facts: list[Fact]) -> bool:
        """Take all of the facts or none."""
        if grown := self._with(facts):
            self.facts, (self.draft, self.shape) = self.facts + facts, grown
        return bool(grown)

    def settles(self, claim: Claim) -> bool:
        """Tell whether the shape holds the claim, perhaps from now on, or a sample shows it to be idle."""
        held = {fact.condition for fact in self.facts if fact.is_kept}
        if any(reading[-1] in held or is_covered(reading[-1], held) for reading in claim.readings):
            return True
        readings = ([Fact(each, claim.sentence) for each in reading] for reading in claim.readings)
        fitting = list(islice(filter(self._with, readings), 2))
        if claim.is_firm and len(fitting) == 1:
            return self.take(fitting[0])
        return bool(claim.readings) and not fitting

    def take_most(self, facts: list[Fact]) -> list[Fact]:
        """Take the facts that fit, and return the others. Rules come last, since they need the bounds."""
        if self.take(facts):
            return []
        facts = sorted(
            facts, key=lambda fact: (fact.condition.sign not in ("<", "<=", "letters", "options"), fact.trust)
        )
        half = len(facts) // 2
        return self.take_most(facts[:half]) + self.take_most(facts[half:]) if half else facts
