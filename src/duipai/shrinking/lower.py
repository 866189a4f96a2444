"""Passes that make the values of an input simpler."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from duipai.shapes.edit.columns import cells_of, with_cells
from duipai.shapes.model import Field, Number, Text
from duipai.shapes.records import Record
from duipai.shrinking.reducer import Move, Reducer

Change = Callable[[list[Any]], list[Any]]

HUGE = 10**30  # pulled back to the bound later
FEW_CELLS = 4
_MOST_STEPPED = 40
_MOST_TOKENS_TO_COUNT = 30
_MOST_TRIED_IN_TURN = 200


def lower_together(reducer: Reducer) -> bool:
    """Change whole columns in ways that keep their order and their ties."""
    groups = number_groups(reducer)
    for size in sorted(reducer.shape.sizes - reducer.shape.counters):
        names = {size, *reducer.pointers.into(size)}
        groups.append([field for field in reducer.fields if field.name in names])
    changes = (
        _ranked(0),
        _ranked(1),
        _ranked(2),
        _shifted(0),
        _shifted(1),
        *map(_divided, (1000, 10, 10, 2, 2, 1)),
    )
    flattened = (partial(change, [field], filled(simplest(field)[0])) for field in reducer.fields)
    return reducer.attempt(
        [*flattened, *(partial(change, group, how) for group in groups for how in changes)]
    )


def number_groups(reducer: Reducer) -> list[list[Field]]:
    """Return the fields of plain numbers as one group, and then each as a group of its own."""
    numbers = reducer.plain_numbers
    return [numbers, *([field] for field in numbers if len(numbers) > 1)]


def lower_equal_values(reducer: Reducer) -> bool:
    """Lower every occurrence of a value at once, for failures that need two values to be equal."""
    texts = [field for field in reducer.fields if isinstance(field.kind, Text)]
    positions = [field for field in reducer.fields if field.name in reducer.pointers.size_of]
    return reducer.attempt(
        partial(change, group, how(value, lower))
        for group, how in (
            (reducer.plain_numbers, _replaced),
            (texts, _replaced),
            (texts, _swapped),
            (positions, _swapped),
        )
        for cells in [[cell for field in group for cell in cells_of(reducer.record, field)]]
        for value in sorted(set(cells))
        if cells.count(value) > 1 or how is _swapped
        for lower in _below(group[0], value, thorough=False)
    )


def lower_each_value(reducer: Reducer) -> bool:
    start = reducer.current
    for field in reducer.fields:
        for position in range(len(cells_of(reducer.record, field))):
            while reducer.attempt(_lower_one(reducer, field, position, thorough=False)):
                pass
            if reducer.gate.is_tired:
                return False
    return reducer.current is not start


def lower_parameters_fully(reducer: Reducer) -> bool:
    """Count each value that stands alone up from zero, since failures that come and go defeat halving."""
    start = reducer.current
    for field in reducer.fields if start.weight.tokens <= _MOST_TOKENS_TO_COUNT else ():
        cells = len(cells_of(reducer.record, field))
        is_alone = not field.count and (cells == 1 or start.weight.tokens <= FEW_CELLS)
        for position in range(cells if is_alone else 0):
            while reducer.attempt(_lower_one(reducer, field, position, thorough=True)):
                pass
    return reducer.current is not start


def _lower_one(reducer: Reducer, field: Field, position: int, thorough: bool) -> Iterator[Move]:
    start, cells = reducer.current, cells_of(reducer.record, field)
    for lower in _below(field, cells[position], thorough) if position < len(cells) else ():
        if reducer.current is start:
            yield partial(change, [field], partial(with_one, position, lower))


def change(fields: list[Field], how: Change, record: Record) -> Record | None:
    """Apply the change to the cells of these fields as one list."""
    columns = [cells_of(record, field) for field in fields]
    cells = [cell for each in columns for cell in each]
    if not cells or (changed := how(cells)) == cells:
        return None
    for field, old in zip(fields, columns, strict=True):
        record, changed = with_cells(record, field, changed[: len(old)]), changed[len(old) :]
    return record


def with_one(position: int, value: Any, cells: list[Any]) -> list[Any]:
    return [value if at == position else cell for at, cell in enumerate(cells)]


def simplest(field: Field) -> list[Any]:
    """Return the first few values of a field. A number outside its bounds is pulled back into them later."""
    kind = field.kind
    if isinstance(kind, Number):
        return [0, 1, 2, 3, -1]
    return (
        list(kind.alphabet[:5])
        if isinstance(kind, Text)
        else sorted(kind.options, key=lambda each: len(str(each)))
    )


def _below(field: Field, value: Any, thorough: bool) -> list[Any]:
    if not isinstance(field.kind, Number):
        return [each for each in simplest(field) if each != value]
    size, sign = int(abs(value)), -1 if value < 0 else 1
    sizes = [*range(min(size, _MOST_TRIED_IN_TURN if thorough else 4)), size // 10]
    # Round numbers are easier to trace than the exact threshold, and take fewer runs to reach.
    unit = 10 ** (len(str(size)) - 1)
    sizes += [size // unit // 2 * unit, size // unit * unit]
    if size <= _MOST_STEPPED or thorough:
        sizes += [size - (size >> shift) for shift in range(1, size.bit_length())]
    lower = [*([0, 1, size] if value < 0 else []), *(sign * each for each in (*sizes, size) if each >= 0)]
    return [each for each in dict.fromkeys(lower) if each != value]


def filled(value: Any) -> Change:
    return lambda cells: [value] * len(cells)


def _ranked(first: int) -> Change:
    def rank(cells: list[Any]) -> list[Any]:
        order = sorted(set(cells))
        below_zero = sum(value < 0 for value in order)
        ranks = {value: at for at, value in enumerate(order, -below_zero if below_zero and first else first)}
        return [ranks[cell] + (first == 2 and below_zero > 0 and cell > 0) for cell in cells]

    return rank


def _shifted(first: int) -> Change:
    return lambda cells: [cell - least + first for least in [min(cells)] for cell in cells]


def _divided(divisor: int) -> Change:
    return lambda cells: [int(cell) // divisor for cell in cells]


def _replaced(old: Any, new: Any) -> Change:
    return lambda cells: [new if cell == old else cell for cell in cells]


def _swapped(one: Any, other: Any) -> Change:
    return lambda cells: [{one: other, other: one}.get(cell, cell) for cell in cells]
