"""Try a rule on every instance of a block in the samples."""

from typing import Any

from duipai.shapes.expressions import Call, Expr, Word, evaluate
from duipai.shapes.learn.evidence import Evidence
from duipai.shapes.model import Field, Rule
from duipai.shapes.records import Record, column, holds

LEAST_EVIDENCE = 4  # values; fewer obey almost any rule by chance
_LEAST_BREACHES = 10  # that chance would have made, for a rule between values to be believed
_MOST_MIXED = 400


class Trials:
    """Remembers its answers, since several shapes are made of one layout."""

    def __init__(self, evidence: Evidence, records: list[Record], scopes: list[Record]) -> None:
        self.evidence = evidence
        self.records = records
        self._scopes = scopes
        self._answers: dict[Call, bool] = {}

    def true(self, law: Call) -> bool:
        if law not in self._answers:
            rule, instances = Rule(law), zip(self.records, self._scopes, strict=True)
            self._answers[law] = all(holds(rule, record, scope) for record, scope in instances)
        return self._answers[law]

    def first_true(self, *laws: Call) -> list[Call]:
        return next(([law] for law in laws if self.true(law)), [])

    def true_by_design(self, law: Call, name: str) -> bool:
        """It holds, but often would not if `name` had the value that it has in another instance."""
        if not self.true(law):
            return False
        scopes = self._scopes[:_MOST_MIXED]
        others = scopes[len(scopes) // 2 :] + scopes[: len(scopes) // 2]
        mixed = (scope | {name: other[name]} for scope, other in zip(scopes, others, strict=True))
        return sum(not evaluate(law, scope) for scope in mixed) >= _LEAST_BREACHES

    def values(self, field: Field) -> list[Any]:
        """In all the samples together."""
        values = self.evidence.of[field.name].values
        return [value for array in values for value in array] if field.count else values

    def columns(self, name: str) -> list[list[Any]]:
        """For each instance of the block."""
        return [column(record, name) for record in self.records]


def literal(value: int | str) -> Expr:
    return Word(value) if isinstance(value, str) else value
