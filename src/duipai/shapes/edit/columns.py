"""Edit all the values of a name as one flat list, wherever in the record they stand."""

from collections.abc import Callable
from itertools import islice
from typing import Any

from duipai.shapes.model import Field, Text
from duipai.shapes.records import Record, column, tables_of


def cells_of(record: Record, field: Field) -> list[Any]:
    """Return the field's values or, for strings, their letters."""
    values = column(record, field.name)
    return list("".join(values)) if isinstance(field.kind, Text) else values


def with_cells(record: Record, field: Field, cells: list[Any]) -> Record:
    fresh = iter(cells)

    def refill(old: Any) -> Any:
        return "".join(islice(fresh, len(old))) if isinstance(field.kind, Text) else next(fresh)

    return edited(record, field.name, lambda old: list(map(refill, old)) if field.count else refill(old))


def edited(record: Record, name: str, edit: Callable[[Any], Any]) -> Record:
    """Return the record with the edit applied to each occurrence of the name, in input order."""
    if name in record:
        return record | {name: edit(record[name])}
    tables = tables_of(record)
    return record | {key: [edited(row, name, edit) for row in rows] for key, rows in tables.items()}
