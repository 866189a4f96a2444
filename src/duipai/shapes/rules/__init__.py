"""All that `where` can say, in one dictionary. A new rule is one class in its family's file."""

from collections.abc import Iterable
from functools import lru_cache

from duipai.shapes.expressions import COMPARISONS, MEASURES, Call, Scope, functions_in
from duipai.shapes.model import Where
from duipai.shapes.records import Record, column, tables_of
from duipai.shapes.rules import (
    comparisons,
    graphs,
    grids,
    letters,
    numbers,
    operations,
    order,
    tallies,
    totals,
    words,
)
from duipai.shapes.rules.base import Rule
from duipai.shapes.traits import Trait

# Rules are proposed and drawn in this order, so one that would undo or imply another comes first.
_FAMILIES = (order, tallies, graphs, words, grids, operations, letters, numbers, totals, comparisons)
RULES: dict[str, Rule] = {rule.name: rule for family in _FAMILIES for rule in family.RULES}
TURNS = {name: turn for turn, name in enumerate(RULES)}


@lru_cache(maxsize=4096)
def rule_of(call: Call) -> Rule:
    """Return a condition's rule. A comparison belongs to that of a function in it, such as `sum`."""
    if call.function not in COMPARISONS:
        return RULES[call.function]
    inner = [name for name in functions_in(call) if name in RULES and name not in COMPARISONS]
    return RULES[min(inner, key=lambda name: name not in MEASURES, default=call.function)]


def having(traits: Trait, calls: Iterable[Call]) -> list[Call]:
    """Return the calls of rules that have any of these traits."""
    return [call for call in calls if rule_of(call).traits & traits]


def holds(where: Where, record: Record, scope: Scope) -> bool:
    """Tell whether the rule is true of a block, whose own values and those around it are in `scope`."""
    rule = rule_of(where.condition)
    if Trait.BY_ROWS in rule.traits:
        rows = [row for rows in tables_of(record).values() for row in rows]
        known = {name: [row.get(name) for row in rows] for name in where.needs}
    else:
        known = {name: scope[name] if name in scope else column(record, name) for name in where.needs}
    return rule.holds(where.condition, known)
