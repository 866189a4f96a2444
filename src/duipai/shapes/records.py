"""An input as values. A record maps each name in a block to its value, and each repeat's key to its rows."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, repeat
from typing import Any

from duipai.shapes.expressions import Column
from duipai.shapes.model import Block, Field, Line, Number, OneOf, Repeat, Shape, Where

Record = dict[str, Any]
Columns = dict[str, list[Any]]  # None stands where a row lacks the name


class Table(Sequence[Record]):
    """The rows of a repeat, kept by columns. A large input is drawn, read and written without making them."""

    def __init__(self, columns: Columns, height: int) -> None:
        self.columns = columns
        self.height = height

    @cached_property
    def rows(self) -> list[Record]:
        rows: list[Record] = [{} for _row in range(self.height)]
        for name, values in self.columns.items():
            for row, value in zip(rows, values, strict=True):
                if value is not None:
                    row[name] = value
        return rows

    def __len__(self) -> int:
        return self.height

    def __getitem__(self, position: Any) -> Any:
        return self.rows[position]

    def __iter__(self) -> Iterator[Record]:
        return iter(self.rows)


def tables_of(record: Record) -> dict[str, Sequence[Record]]:
    return {key: rows for key, rows in record.items() if key[0] == "*"}


def column(record: Record, name: str) -> list[Any]:
    """Return every value of the name in the record and the rows below it, in input order."""
    if name in record:
        value = record[name]
        return value if isinstance(value, list) else [value]
    for rows in tables_of(record).values():
        if values := column_in(rows, name):
            return values
    return []


def column_in(rows: Sequence[Record], name: str) -> list[Any]:
    if isinstance(rows, Table):
        direct = [value for value in rows.columns.get(name, ()) if value is not None]
        is_nested = bool(tables_of(rows.columns))
    else:
        direct = [row[name] for row in rows if name in row]
        is_nested = bool(rows and tables_of(rows[0]))
    if direct:
        return list(chain.from_iterable(direct)) if isinstance(direct[0], list) else direct
    return [value for row in rows for value in column(row, name)] if is_nested else []


def line_of(statement: Line | OneOf, record: Record) -> Line:
    return statement if isinstance(statement, Line) else statement.by_code[record[statement.code_name]]


def write_input(shape: Shape, record: Record) -> bytes:
    lines: list[str] = []
    _write_block(shape.body, record, lines)
    lines.append("")
    return "\n".join(lines).encode(shape.encoding)


def closing_line(repeat: Repeat) -> str:
    return " ".join(map(str, repeat.until))


def _write_block(block: Block, record: Record, lines: list[str]) -> None:
    for statement in block:
        if isinstance(statement, Repeat):
            rows = record[statement.key]
            lines += _table_text(statement, rows) or row_lines(statement, rows)
            if statement.until:
                lines.append(closing_line(statement))
        elif not isinstance(statement, Where):
            parts = [_written(field, record[field.name]) for field in line_of(statement, record).fields]
            lines.append(" ".join(filter(None, parts)))


def _table_text(repeat: Repeat, rows: Sequence[Record]) -> list[str]:
    """Return all the lines of a table of integers as one string, since that is quickest. Else nothing."""
    fields = repeat.plain_line.fields if repeat.plain_line else ()
    if not (rows and isinstance(rows, Table) and fields and all(each.is_integer for each in fields)):
        return []
    cells = [0] * (len(rows) * len(fields))
    for at, field in enumerate(fields):
        cells[at :: len(fields)] = rows.columns[field.name]
    return ["\n".join([" ".join(["%d"] * len(fields))] * len(rows)) % tuple(cells)]


def row_lines(repeat: Repeat, rows: Sequence[Record]) -> Iterable[str]:
    """Return the lines of text that these rows of the repeat make."""
    if isinstance(rows, Table) and (by_columns := [_column_lines(each, rows) for each in repeat.lines]):
        if len(texts := [each for each in by_columns if each]) == len(by_columns):
            return texts[0] if len(texts) == 1 else chain.from_iterable(zip(*texts, strict=True))
    elif plain := repeat.plain_line:
        return map(" ".join(_placeholder(field, field.name) for field in plain.fields).format_map, rows)
    lines: list[str] = []
    for row in rows:
        _write_block(repeat.body, row, lines)
    return lines


def _column_lines(statement: object, table: Table) -> Iterator[str] | None:
    """Return the statement's line in each row, unless it has to be written row by row."""
    if isinstance(statement, Line):
        fields = statement.fields
        columns: list[Column] = [table.columns[field.name] for field in fields]
        if not fields:
            return repeat("", len(table))
        if not any(field.count for field in fields):
            return map(" ".join(map(_placeholder, fields)).format, *columns)
        parts = (map(_written, repeat(field), each) for field, each in zip(fields, columns, strict=True))
        return (" ".join(filter(None, row)) for row in zip(*parts, strict=True))
    if isinstance(statement, OneOf) and not any(f.count for line in statement.lines for f in line.fields):
        names = list(table.columns)
        templates = {
            code: " ".join(_placeholder(field, str(names.index(field.name))) for field in line.fields)
            for code, line in statement.by_code.items()
        }
        chosen = map(templates.__getitem__, table.columns[statement.code_name])
        return map(str.format, chosen, *table.columns.values())
    return None


def _placeholder(field: Field, name: str = "") -> str:
    decimals = field.kind.decimals if isinstance(field.kind, Number) else 0
    return f"{{{name}:.{decimals}f}}" if decimals else f"{{{name}}}"


def _written(field: Field, value: Any) -> str:
    if field.is_integer:
        return ("%d " * len(value) % tuple(value))[:-1] if field.count else str(value)
    write = _placeholder(field).format
    return " ".join(map(write, value)) if field.count else write(value)
