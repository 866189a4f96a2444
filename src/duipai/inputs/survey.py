"""What a generator shows of its problem: the shape of its inputs, and small inputs of its own making."""

import time
from collections.abc import Callable, Container, Sequence
from dataclasses import replace
from functools import reduce
from pathlib import Path
from threading import Event
from typing import NamedTuple

import orjson

from duipai.inputs.generator import Generator
from duipai.inputs.lowered import UNHURRIED_SECONDS, lowered_inputs
from duipai.inputs.source import draw_samples
from duipai.model import MIB
from duipai.shapes.extents import Range, limits_of, merged, ranges_in
from duipai.shapes.learn.learn import learn_shapes
from duipai.shapes.learn.spans import Caution
from duipai.shapes.learn.widen import widenings
from duipai.shapes.model import Field, Number, Shape, Span, all_fields, with_fields
from duipai.shapes.read import violation_of
from duipai.toolchains.builder import Builder
from duipai.toolchains.cache import cached, key_of

_VERSION, _FILE = 2, "inputs.json"
_MOST_ATTEMPTS = 3  # where processes are slow to start, every attempt is hurried
_MOST_WITNESSES = 200
_LARGEST_SAMPLE_BYTES = MIB  # learning from more takes many seconds, and cannot be interrupted
_CLOSE_PARTS = 50
_CAUTIONS = (Caution(rounds=True), Caution(least_size=3, rounds=True))


class ShapeGuesses(NamedTuple):
    """Three guesses at a problem's shape, with the same names."""

    cautious: Shape  # the generator's own rules and values, in lists of three items or more
    ruled: Shape  # its rules, with sizes from 1 and values from 0
    wide: Shape  # the same, without the rules that it keeps only by chance
    ranges: dict[str, Range]  # of the generator's values


class Survey(NamedTuple):
    """Holds a generator's inputs, those of its lowered variants, and the shapes that they show."""

    samples: Sequence[bytes] = ()  # from the generator as it is
    lowered: Sequence[bytes] = ()
    learned: ShapeGuesses | None = None  # if a shape fits the samples


class _Drawn(NamedTuple):
    samples: list[bytes]
    lowered: list[bytes]
    is_hurried: bool  # the clock may have cut the drawing short


def survey(generator: Generator, builder: Builder, stop: Event | None = None) -> Survey:
    """Study a generator. The inputs that it makes for this are cached. Raises if it breaks down."""

    def draw() -> _Drawn:
        started = time.monotonic()
        samples = draw_samples(generator, 0, stop, UNHURRIED_SECONDS)
        samples = [data for data in samples if len(data) <= _LARGEST_SAMPLE_BYTES]
        shapes = learn_shapes(samples, _CAUTIONS[:1])
        fits = _fitting(_widened(shapes[0])) if shapes else bool
        lowered = list(filter(fits, lowered_inputs(generator, builder, fits, stop)))
        return _Drawn(samples, lowered, time.monotonic() - started > UNHURRIED_SECONDS)

    key = key_of(_VERSION, generator.identity, generator.stdin, generator.ladder.files)
    samples, lowered, _is_hurried = _fullest(key, draw, stop) if generator.identity else draw()
    return Survey(samples, lowered, _learned(samples, lowered))


def _fullest(key: str, draw: Callable[[], _Drawn], stop: Event | None) -> _Drawn:
    """Return the best cached attempt. After hurried ones, a few later searches make one more each."""
    attempts, drafts = list[_Drawn](), list[Path]()

    def store(draft: Path) -> None:
        drafts.append(draft)
        (draft / _FILE).write_bytes(orjson.dumps([*draw()], default=lambda data: data.decode("latin-1")))

    while len(attempts) < _MOST_ATTEMPTS and not drafts and all(each.is_hurried for each in attempts):
        entry = cached("surveys", key_of(key, len(attempts)), store, stop)
        *lists, is_hurried = orjson.loads((entry / _FILE).read_bytes())
        samples, lowered = ([text.encode("latin-1") for text in texts] for texts in lists)
        attempts.append(_Drawn(samples, lowered, is_hurried))
    return max(attempts, key=lambda each: len(each.samples) + len(each.lowered))


def _learned(samples: Sequence[bytes], lowered: Sequence[bytes]) -> ShapeGuesses | None:
    if not (shapes := learn_shapes(samples, _CAUTIONS)):
        return None
    usual, cautious = shapes
    # What the generator still keeps with tiny constants, such as l < r, it keeps on purpose.
    rules = {name for name, _wider in widenings(usual) if not _has_fixed_floor(usual, name)}
    witnesses = lowered[:_MOST_WITNESSES]
    meant = {name for name in rules if witnesses and all(map(_fitting(_widened(usual, {name})), witnesses))}
    wide, limits = _widened(usual, meant), limits_of(usual)
    seen = reduce(merged, (ranges_in(wide, data) for data in samples))
    ranges = {name: _intended(each, limits.get(name, each)) for name, each in seen.items()}

    def from_its_floor(field: Field) -> Field:
        if not (isinstance(kind := field.kind, Number) and isinstance(kind.span.low, int)):
            return field
        least = ranges[field.name].low if field.name in ranges.keys() - usual.sizes else 0
        is_higher = (
            isinstance(least, int) and least > max(kind.span.low, 0) and isinstance(kind.span.high, int)
        )
        return replace(field, kind=replace(kind, span=Span(least, kind.span.high))) if is_higher else field

    cautious = replace(cautious, body=with_fields(cautious.body, from_its_floor))
    return ShapeGuesses(cautious, _widened(usual, rules), wide, ranges)


def _intended(seen: Range, learned: Range) -> Range:
    """Random values seldom reach the ends of a wide range, so a learned end close by is preferred."""
    margin = (seen.high - seen.low) // _CLOSE_PARTS
    low = learned.low if seen.low - learned.low <= margin else seen.low
    return Range(low, learned.high if learned.high - seen.high <= margin else seen.high)


def _has_fixed_floor(shape: Shape, name: str) -> bool:
    kinds = (field.kind for field in all_fields(shape.body) if field.name == name)
    return any(not isinstance(kind, Number) or isinstance(kind.span.low, int) for kind in kinds)


def _widened(shape: Shape, kept: Container[str] = ()) -> Shape:
    """Return the shape with every bound and rule relaxed that can be, but for those with these names."""
    while wider := next((wider for name, wider in widenings(shape) if name not in kept), None):
        shape = wider
    return shape


def _fitting(shape: Shape) -> Callable[[bytes], bool]:
    return lambda data: not violation_of(shape, data)
