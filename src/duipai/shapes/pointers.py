"""Which values are positions in something: vertices of a graph, ends of a range, entries of a permutation."""

from typing import NamedTuple

from duipai.shapes.expressions import Call, Expr, call, split_offset
from duipai.shapes.model import Block, Number, Shape, Text, all_counts, all_fields


class _Reach(NamedTuple):
    """The upper bound of a name, as `size + above`."""

    size: Expr
    above: int


class Pointers:
    """`size_of` gives the size that each pointer points into, and `base` the first position of each size."""

    def __init__(self, block: Block) -> None:
        fields = list(all_fields(block))
        self.sizes: set[Expr] = set(Shape(block).sizes)
        self.sizes |= {
            call("len", f.name) for f in fields if isinstance(f.kind, Text) and f.kind.length.exact is None
        }
        reaches: dict[Expr, _Reach] = {size: _Reach(size, 0) for size in self.sizes}
        for count in all_counts(block):
            if count.index:
                size, offset = split_offset(count.span.high)
                reaches[count.index] = _Reach(size, offset + count.first - 1)
        self.size_of: dict[str, Expr] = {}
        from_zero, up_to_size = set(), set()
        for field in fields:
            if not isinstance(field.kind, Number) or field.kind.decimals or field.name in self.sizes:
                continue
            bound, offset = split_offset(_main_part(field.kind.span.high))
            if (reach := reaches.get(bound)) and reach.size in self.sizes:
                self.size_of[field.name] = reach.size
                reaches[field.name] = _Reach(reach.size, reach.above + offset)
                # Among earlier positions (`0..i-1`), 0 is not a position but the mark of a root.
                marks_root = (
                    bound not in self.sizes and bound not in self.size_of and reach.above + offset == -1
                )
                if field.kind.span.low in (0, -1) and not marks_root:
                    from_zero.add(reach.size)
                if reach.above + offset >= 0:
                    up_to_size.add(reach.size)
        self.base = {size: 0 if size in from_zero - up_to_size else 1 for size in self.sizes}

    def into(self, size: Expr) -> set[str]:
        return {name for name, each in self.size_of.items() if each == size}


def _main_part(bound: Expr) -> Expr:
    """`n` of `min(n, m)`. A bound that starts with a constant, `min(9, n)`, is a range of plain values."""
    while isinstance(bound, Call) and bound.function == "min":
        bound = bound.arguments[0]
    return bound
