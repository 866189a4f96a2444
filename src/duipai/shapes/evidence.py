"""What the samples show of each field and block, once their layout is known."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from duipai.shapes.model import Block, Field, Repeat, Where
from duipai.shapes.records import Record, line_of


@dataclass
class Sightings:
    """Every occurrence of a field or a repeat, with the values in scope there."""

    values: list[Any] = field(default_factory=list)
    scopes: list[Record] = field(default_factory=list)


class Observations:
    def __init__(self, layout: Block, records: list[Record]) -> None:
        self.of: defaultdict[str, Sightings] = defaultdict(Sightings)
        for record in records:
            self._note(layout, record, {})

    def _note(self, block: Block, record: Record, outer: Record) -> None:
        scope = outer | record
        for statement in block:
            if isinstance(statement, Repeat):
                rows = record[statement.key]
                self._add(table_name(statement), rows, scope)
                for position, row in enumerate(rows, 1):
                    self._note(statement.body, row, scope | {position_name(statement): position})
            elif not isinstance(statement, Where):
                for each in line_of(statement, record).fields:
                    self._add(each.name, record[each.name], scope)

    def _add(self, name: str, value: Any, scope: Record) -> None:
        sightings = self.of[name]
        sightings.values.append(value)
        sightings.scopes.append(scope)


def table_name(repeat: Repeat) -> str:
    """Return a name for the repeat.

    Its key will not do, since a repeat that starts with another shares that.
    """
    first = repeat.body[0]
    return "*" + table_name(first) if isinstance(first, Repeat) else repeat.key


def position_name(repeat: Repeat) -> str:
    return repeat.count.index or "i" + table_name(repeat).replace("*", "_")


def index_name(array: Field) -> str:
    return "i_" + array.name
