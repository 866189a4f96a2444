"""The rules of matrices and boards, and of the coordinates that point into them."""

from collections.abc import Iterator, Sequence

from duipai.shapes.expressions import Call, call, names_in
from duipai.shapes.learn.text_laws import map_laws
from duipai.shapes.learn.trials import LEAST_EVIDENCE, Trials, literal
from duipai.shapes.model import Block, Field, Line, Repeat, Text
from duipai.shapes.pointers import Pointers
from duipai.shapes.rules import cells


def has_even_rows(row: Field, repeat: Repeat) -> bool:
    span = row.length
    return span is not None and span.exact is not None and repeat.fields.keys().isdisjoint(names_in(*span))


def grid_laws(trials: Trials, row: Field, repeat: Repeat, careful: bool) -> Iterator[Call]:
    values = cells(max(trials.columns(row.name)[:20], key=len))
    if row.count and has_even_rows(row, repeat) and len(values) > 8:
        yield from trials.first_true(call("distinct", row.name))
    if isinstance(row.kind, Text) and not row.count:
        yield from map_laws(trials, row.name, row.kind, careful)
    elif row.is_integer and len(set(values)) <= 5 < len(values) and len(trials.records) >= 10:
        yield from _board(trials, row.name, values)
    if row.length == repeat.count.span and len(values) > LEAST_EVIDENCE:
        yield from _square(trials, row.name, values[0], repeat)


def _board(trials: Trials, name: str, values: Sequence[int]) -> Iterator[Call]:
    """A maze written in numbers: its marks, and its free corners."""
    for mark in sorted(set(values)):
        yield from trials.first_true(call("=", call("count", name, mark), 1))
    for end, position in (("first", 0), ("last", -1)):
        yield from trials.first_true(call("=", call(end, name), values[position]))


def _square(trials: Trials, name: str, corner: object, repeat: Repeat) -> Iterator[Call]:
    yield from trials.first_true(call("symmetric", name))
    if isinstance(corner, str | int) and trials.true(diagonal := call("diagonal", name, literal(corner))):
        yield diagonal
        only_there = call("=", call("count", name, literal(corner)), repeat.count.span.high)
        yield from trials.first_true(only_there)


def cell_laws(trials: Trials, pointers: Pointers, block: Block, grids: list[Field]) -> Iterator[Call]:
    """Coordinates that always name one kind of cell, such as a start that is never in a wall."""
    inner = (line for each in block if isinstance(each, Repeat) and each.plain_line for line in each.body)
    for line in (each for each in (*block, *inner) if isinstance(each, Line)):
        names = [each.name for each in line.fields if each.name in pointers.size_of and not each.count]
        for grid in grids:
            if isinstance(grid.kind, Text) and 1 < len(grid.kind.alphabet) <= 4 and not grid.count:
                for row, column in zip(names[::2], names[1::2], strict=False):
                    found = call("cell", grid.name, row, column)
                    yield from trials.first_true(
                        *(call("=", found, literal(each)) for each in grid.kind.alphabet)
                    )
