"""Walk one failing input downhill: try each move, and keep those that the gate accepts."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator

from duipai.shapes.edit.dimensions import Dimension, dimensions
from duipai.shapes.model import Field, Number, OneOf, Pick, Shape, all_blocks, all_fields, conditions_of
from duipai.shapes.pointers import Pointers
from duipai.shapes.records import Record
from duipai.shapes.rules import having
from duipai.shapes.traits import Trait
from duipai.shrinking.gate import Candidate, Gate

# An edit. It may be tried on a later record than it was made for, and gives None where it no longer applies.
Move = Callable[[Record], Record | None]

_MOST_IN_A_BATCH = 32
_MOST_BATCH_BYTES = 20_000


class Reducer:
    """Holds the simplest failing input so far, and tries the passes' moves on it."""

    def __init__(
        self, shape: Shape, gate: Gate, start: Candidate, on_step: Callable[[Candidate], None]
    ) -> None:
        self.shape = shape
        self.gate = gate
        self.current = start
        self.on_step = on_step
        self.pointers = Pointers(shape.body)
        statements = (each for block in all_blocks(shape.body) for each in block)
        codes = {each.code_name for each in statements if isinstance(each, OneOf)}
        fields = {field.name: field for field in all_fields(shape.body)}
        # A time or a date has limits that no rule states, so only those that were given are sure to be legal.
        laws = (law for block in all_blocks(shape.body) for law in conditions_of(block))
        self.untouched = {law.arguments[0] for law in having(Trait.FORMAT, laws)}
        # What can change without changing the layout.
        self.fields = [
            field
            for name, field in fields.items()
            if name not in self.untouched
            and (name not in codes | shape.counters or not isinstance(field.kind, Number | Pick))
        ]

    @property
    def record(self) -> Record:
        return self.current.record

    @property
    def plain_numbers(self) -> list[Field]:
        """The fields that are neither sizes nor positions."""
        taken = self.pointers.sizes | self.pointers.size_of.keys()
        return [field for field in self.fields if isinstance(field.kind, Number) and field.name not in taken]

    def dimensions(self) -> Iterator[Dimension]:
        """Return the sizes to drop items from.

        A bound like 1e9, with nothing in most places, is lowered instead.
        """
        record, most = self.record, 1000 + 20 * self.current.weight.size
        sizes = dimensions(self.shape.body, record, self.pointers)
        return (each for each in sizes if each.length_in(record) <= most)

    def move_to(self, candidate: Candidate) -> None:
        self.current = candidate
        self.on_step(candidate)

    def attempt(self, moves: Iterable[Move]) -> bool:
        """Try the moves in order, each on the best so far. Batches grow while nothing is accepted."""
        fresh, postponed = iter(moves), deque[Move]()
        start, wanted = self.current, 1
        while True:
            batch: list[tuple[Move, Candidate]] = []
            most = min(wanted, 1 + _MOST_BATCH_BYTES // (self.current.weight.size + 1))
            while len(batch) < most and (move := postponed.popleft() if postponed else next(fresh, None)):
                edited = move(self.record)
                if edited and (candidate := self.gate.prepare(self.shape, edited, below=self.current.weight)):
                    batch.append((move, candidate))
            if not batch:
                return self.current is not start
            hit = self.gate.first_failing([candidate.weight.text for _move, candidate in batch])
            wanted = min(2 * wanted, _MOST_IN_A_BATCH) if hit is None else 1
            if hit is not None:
                self.move_to(batch[hit][1])
                postponed.extendleft(move for move, _stale in reversed(batch[hit + 1 :]))
