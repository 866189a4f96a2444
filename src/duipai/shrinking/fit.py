"""After an edit, pull each value back within its bounds, and each list to its count and its total."""

from typing import Any

from duipai.shapes.expressions import Call, evaluate, names_in
from duipai.shapes.model import Block, Count, Field, Number, Repeat, Rule, Text, own_fields
from duipai.shapes.records import Record, line_of
from duipai.shapes.totals import totalled, wanted_total


def fitted(block: Block, record: Record, outer: Record | None = None) -> Record:
    scope, fit = dict(outer or {}), Record()
    for statement in block:
        if isinstance(statement, Repeat):
            count = statement.count
            fit[statement.key] = [
                fitted(statement.body, row, scope | {count.index or "": position})
                for position, row in _counted(count, record[statement.key], scope)
            ]
        elif isinstance(statement, Rule):
            for array in own_fields(block):
                if array.name == totalled(statement.condition) and array.name in fit:
                    fit[array.name] = scope[array.name] = _with_total(array, statement.condition, scope)
        else:
            for field in line_of(statement, record).fields:
                fit[field.name] = scope[field.name] = _fitted_field(field, record[field.name], scope)
    return fit


def _with_total(array: Field, rule: Call, scope: Record) -> list[Any]:
    """The last values make up the difference, as far as their bounds allow."""
    values = list(scope[array.name])
    if not (array.count and isinstance(array.kind, Number) and set(names_in(rule)) <= scope.keys()):
        return values
    missing = wanted_total(rule, sum(values), scope) - sum(values)
    for at, old in reversed(list(enumerate(values))):
        values[at] = _fitted_value(
            array, old + missing, scope | {array.count.index or "": array.count.first + at}
        )
        missing -= values[at] - old
    return values


def _counted(count: Count, items: list[Any], scope: Record) -> enumerate[Any]:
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
