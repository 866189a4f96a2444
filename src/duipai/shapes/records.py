"""An input as values. A record maps each name in a block to its value, and each repeat's key to its rows."""

from typing import Any

from duipai.shapes.expressions import Scope, evaluate
from duipai.shapes.model import Block, Field, Line, Number, OneOf, Repeat, Rule, Shape
from duipai.shapes.rules import ROW_BY_ROW_RULES

Record = dict[str, Any]

# One character per byte, so that any input can be read and written back unchanged.
ENCODING = "latin-1"


def tables_of(record: Record) -> dict[str, list[Record]]:
    return {key: rows for key, rows in record.items() if key[0] == "*"}


def column(record: Record, name: str) -> list[Any]:
    """Every value of the name in the record and the rows below it, in input order."""
    if name in record:
        value = record[name]
        return value if isinstance(value, list) else [value]
    values: list[Any] = []
    for rows in tables_of(record).values():
        direct = [row[name] for row in rows if name in row]
        if direct and not isinstance(direct[0], list):
            return direct
        if direct or (rows and tables_of(rows[0])):
            values.extend(value for row in rows for value in column(row, name))
    return values


def as_rows(columns: Record, height: int) -> list[Record]:
    rows: list[Record] = [{} for _row in range(height)]
    for name, values in columns.items():
        for row, value in zip(rows, values, strict=True):
            row[name] = value
    return rows


def holds(rule: Rule, record: Record, scope: Scope) -> bool:
    """Whether the rule is true of a block, whose own values and those around it are in `scope`."""
    if rule.condition.function in ROW_BY_ROW_RULES:
        rows = [row for rows in tables_of(record).values() for row in rows]
        known = {name: [row.get(name) for row in rows] for name in rule.needs}
    else:
        known = {name: scope[name] if name in scope else column(record, name) for name in rule.needs}
    return bool(evaluate(rule.condition, known))


def line_of(statement: Line | OneOf, record: Record) -> Line:
    return statement if isinstance(statement, Line) else statement.by_code[record[statement.code_name]]


def write_input(shape: Shape, record: Record) -> bytes:
    lines: list[str] = []
    _write_block(shape.body, record, lines)
    lines.append("")
    return "\n".join(lines).encode(ENCODING)


def _write_block(block: Block, record: Record, lines: list[str]) -> None:
    for statement in block:
        if isinstance(statement, Repeat):
            if plain := statement.plain_line:
                template = " ".join(_placeholder(field, field.name) for field in plain.fields)
                lines.extend(map(template.format_map, record[statement.key]))
            else:
                for row in record[statement.key]:
                    _write_block(statement.body, row, lines)
        elif not isinstance(statement, Rule):
            parts = [_written(field, record[field.name]) for field in line_of(statement, record).fields]
            lines.append(" ".join(filter(None, parts)))


def _placeholder(field: Field, name: str = "") -> str:
    decimals = field.kind.decimals if isinstance(field.kind, Number) else 0
    return f"{{{name}:.{decimals}f}}" if decimals else f"{{{name}}}"


def _written(field: Field, value: Any) -> str:
    write = _placeholder(field).format if isinstance(field.kind, Number) and field.kind.decimals else str
    return " ".join(map(write, value)) if field.count else write(value)
