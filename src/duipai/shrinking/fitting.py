"""After an edit, pull each value back within its bounds and cut each list to its count."""

from typing import Any

from duipai.shapes.expressions import evaluate
from duipai.shapes.model import Block, Count, Field, Number, Repeat, Rule, Text
from duipai.shapes.records import Record, line_of


def fitted(block: Block, record: Record, outer: Record | None = None) -> Record:
    scope, fit = dict(outer or {}), Record()
    for statement in block:
        if isinstance(statement, Repeat):
            count = statement.count
            fit[statement.key] = [
                fitted(statement.body, row, scope | {count.index or "": position})
                for position, row in _counted(count, record[statement.key], scope)
            ]
        elif not isinstance(statement, Rule):
            for field in line_of(statement, record).fields:
                fit[field.name] = scope[field.name] = _fitted_field(field, record[field.name], scope)
    return fit


def _counted(count: Count, items: list[Any], scope: Record) -> "enumerate[Any]":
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
