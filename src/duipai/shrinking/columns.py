"""Edit all the values of a name as one flat list, wherever in the record they stand."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from duipai.shapes.model import Field, Text
from duipai.shapes.records import Record, column


def cells_of(record: Record, field: Field) -> list[Any]:
    """The field's values or, for strings, their letters."""
    values = column(record, field.name)
    return list("".join(values)) if isinstance(field.kind, Text) else values


def with_cells(record: Record, field: Field, cells: list[Any]) -> Record:
    return _refilled(record, field, iter(cells))


def _refilled(record: Record, field: Field, cells: Iterator[Any]) -> Record:
    def refill(old: Any) -> Any:
        return "".join(islice(cells, len(old))) if isinstance(field.kind, Text) else next(cells)

    if field.name in record:
        old = record[field.name]
        return record | {field.name: list(map(refill, old)) if field.count else refill(old)}
    tables = {key: rows for key, rows in record.items() if key[0] == "*"}
    return record | {key: [_refilled(row, field, cells) for row in rows] for key, rows in tables.items()}
