"""What a pass covered: the range of each value, and the largest sizes that were compared and run."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from duipai.data import Data, bytes_of

if TYPE_CHECKING:
    from duipai.shapes.extents import Range
    from duipai.shapes.model import Shape


@dataclass(frozen=True)
class Coverage:
    """It is measured on a sample of the inputs, so the true ranges may be wider."""

    ranges: Mapping[str, Range] = field(default_factory=dict)
    largest_compared: int = 0
    largest_run: int = 0

    def __or__(self, other: Coverage) -> Coverage:
        if not (self.ranges and other.ranges):
            return self if self.ranges else other
        from duipai.shapes.extents import merged

        return Coverage(
            merged(dict(self.ranges), dict(other.ranges)),
            max(self.largest_compared, other.largest_compared),
            max(self.largest_run, other.largest_run),
        )


def coverage_of(shape: Shape, inputs: Iterable[tuple[Data, bool]]) -> Coverage:
    """Measure inputs that passed, each with whether its answer was checked."""
    from duipai.shapes.extents import greatest_extent, ranges_in

    coverage = Coverage()
    for data, is_compared in inputs:
        ranges = ranges_in(shape, bytes_of(data))
        size = greatest_extent(shape, ranges)
        coverage |= Coverage(ranges, size * is_compared, size)
    return coverage
