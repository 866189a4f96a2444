"""The sizes in an input that items can be dropped from."""

from collections.abc import Iterator
from typing import NamedTuple

from duipai.shapes.expressions import Expr, call, evaluate
from duipai.shapes.model import Block, Field, Repeat, own_fields
from duipai.shapes.pointers import Pointers
from duipai.shapes.records import Record, column

Path = tuple[tuple[str, int], ...]  # the key and the row of each repeat on the way down to a record


class Dimension(NamedTuple):
    """One size of one block in a record."""

    path: Path
    block: Block
    size: Expr

    def record_in(self, root: Record) -> Record | None:
        for key, row in self.path:
            if row >= len(root[key]):
                return None
            root = root[key][row]
        return root

    def length_in(self, root: Record) -> int:
        """0 if an earlier removal took the whole block."""
        try:
            return int(evaluate(self.size, self.record_in(root) or {}))
        except KeyError:
            return 0


def dimensions(block: Block, record: Record, pointers: Pointers, path: Path = ()) -> Iterator[Dimension]:
    """Outer ones first and, within a block, later ones first: queries go before what they ask about."""
    repeats = [each for each in block if isinstance(each, Repeat)]
    sizes: list[Expr] = [call("len", each.key) for each in repeats if each.count.span.exact is None]
    for field in reversed(list(own_fields(block))):
        if field.name in record and (size := _own_size(field, pointers)):
            sizes.append(size)
    yield from (Dimension(path, block, size) for size in sizes)
    for repeat in repeats:
        if not repeat.plain_line or any(_own_size(field, pointers) for field in repeat.fields.values()):
            for position, row in enumerate(record[repeat.key]):
                yield from dimensions(repeat.body, row, pointers, (*path, (repeat.key, position)))


def _own_size(field: Field, pointers: Pointers) -> Expr | None:
    span = field.length
    if span and span.exact is None:
        return call("len", field.name)
    return field.name if field.name in pointers.sizes else None


def mentioned(root: Record, dimension: Dimension, pointers: Pointers) -> set[int]:
    """Return the positions that some value points at."""
    record, base = dimension.record_in(root) or {}, pointers.base.get(dimension.size, 1)
    return {value - base for name in pointers.into(dimension.size) for value in column(record, name)}
