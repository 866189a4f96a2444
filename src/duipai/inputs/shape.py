"""A shape in place of a generator: its smallest inputs first, then those mixed with edge and random ones."""

from dataclasses import dataclass

from duipai.inputs.edges import EdgeInputs, size_for
from duipai.inputs.tiny import tiny_input
from duipai.shapes.generating import generate

_FIRST_TINY = 32  # few, since slow programs get through only some dozens of tests
_TURNS = 3  # for a tiny input, a random one, and one at the edges


@dataclass(frozen=True, kw_only=True)
class ShapeInputs(EdgeInputs):
    """Gives a search all its inputs where there is a shape and no generator."""

    def input_at(self, index: int, seed: int) -> bytes:
        later, turn = divmod(index - _FIRST_TINY, _TURNS)
        data = None
        if later < 0 or turn == 0:
            data = tiny_input(self.shape, index if later < 0 else _FIRST_TINY + later)
        elif turn == 2:
            data = super().input_at(index, seed)
        return data or generate(self.shape, seed, size_for(index))
