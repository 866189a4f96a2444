"""Large inputs of a shape: extreme values, and the patterns that make programs slow."""

from contextlib import suppress
from dataclasses import dataclass

from duipai.errors import ConfigError
from duipai.inputs.source import ExploringSource, Venture
from duipai.shapes.model import Shape
from duipai.shapes.probes import PATTERNS, large_input


@dataclass(frozen=True, kw_only=True)
class LargeInputs(ExploringSource):
    """Gives each pattern at each of the sizes, and then random mixes without end."""

    shape: Shape
    constants: tuple[int, ...] = ()
    sizes: tuple[int | None, ...] = (None,)  # None is as large as the shape allows
    venture: Venture = Venture.LARGE

    @property
    def patterned(self) -> int:
        """How many tests there are before the random mixes."""
        return len(PATTERNS) * len(self.sizes)

    def input_at(self, index: int, seed: int) -> bytes | None:
        pattern, place = divmod(index, len(self.sizes))
        with suppress(ConfigError):  # the rules may leave no input with such a pattern
            number = pattern if pattern < len(PATTERNS) else len(PATTERNS) + seed
            return large_input(self.shape, number, self.sizes[place], self.constants)
        return None
