"""After an edit, pull each value back within its bounds and each list to its count, and repair the rules."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from duipai.shapes.edit.columns import with_cells
from duipai.shapes.expressions import evaluate
from duipai.shapes.model import Block, Count, Field, Number, Repeat, Text, Where, all_fields
from duipai.shapes.records import Record, column, line_of, tables_of
from duipai.shapes.rules import holds, rule_of
from duipai.shapes.rules.context import Edit


def fitted(block: Block, record: Record, outer: Record | None = None) -> Record:
    scope, fit = dict(outer or {}), Record()
    for statement in block:
        if isinstance(statement, Repeat):
            count = statement.count
            fit[statement.key] = [
                fitted(statement.body, row, scope | {count.index or "": position})
                for position, row in _counted(count, record[statement.key], scope)
            ]
        elif isinstance(statement, Where):
            with suppress(ArithmeticError):  # the input is then refused when it is read
                fit = _repaired(statement, block, record, fit, scope)
            scope |= {name: value for name, value in fit.items() if name in scope}
        else:
            for field in line_of(statement, record).fields:
                fit[field.name] = scope[field.name] = _fitted_field(field, record[field.name], scope)
    return fit


def _repaired(where: Where, block: Block, asked: Record, fit: Record, scope: Record) -> Record:
    if holds(where, fit, scope):
        return fit
    fields = {each.name: each for each in all_fields(block)}

    def bounds(name: str) -> tuple[Any, Any] | None:
        field = fields.get(name)
        if not (field and isinstance(field.kind, Number) and field.needs <= scope.keys()):
            return None
        return evaluate(field.kind.span.low, scope), evaluate(field.kind.span.high, scope)

    def before(name: str) -> list[Any]:
        return column(asked, name)[: len(column(fit, name))]

    edit = Edit(scope, partial(_column_with_gaps, fit), before, bounds)
    for name, values in rule_of(where.condition).repair(where.condition, edit).items():
        fit = with_cells(fit, fields[name], [each for each in values if each is not None])
    return fit


def _column_with_gaps(record: Record, name: str) -> list[Any]:
    for rows in tables_of(record).values():
        if any(name in row and not isinstance(row[name], list) for row in rows):
            return [row.get(name) for row in rows]
    return column(record, name)


def _counted(count: Count, items: Sequence[Any], scope: Record) -> enumerate[Any]:
    return enumerate(items[: max(0, evaluate(count.span.high, scope))], count.first)


def _fitted_field(field: Field, value: Any, scope: Record) -> Any:
    if not field.count:
        return _fitted_value(field, value, scope)
    index = field.count.index or ""
    return [
        _fitted_value(field, each, scope | {index: at}) for at, each in _counted(field.count, value, scope)
    ]


def _fitted_value(field: Field, value: Any, scope: Record) -> Any:
    if isinstance(field.kind, Number):
        low, high = field.kind.span
        return min(max(value, evaluate(low, scope)), evaluate(high, scope))
    if isinstance(field.kind, Text):
        return value[: max(1, evaluate(field.kind.length.high, scope))]
    return value
