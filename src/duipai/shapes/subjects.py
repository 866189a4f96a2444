"""The parts of an input that rules are learned of, and the means to try a rule on the samples."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import Any

from duipai.shapes.evidence import Observations
from duipai.shapes.expressions import Call, Expr, Scope, evaluate, names_in, split_offset
from duipai.shapes.model import Block, Count, Field, Line, Number, OneOf, Repeat, Text, Where
from duipai.shapes.pointers import Pointers
from duipai.shapes.records import Record, column
from duipai.shapes.traits import Trait

LEAST_VALUES = 4  # fewer obey almost any rule by chance
LEAST_LISTS = 10  # to believe a rule that each list can break only once, such as one on its first value
LEAST_BREACHES = 10  # that chance would have made, for a rule between values to be believed
_MOST_MIXED = 400


class Trials:
    """Tries rules on every instance of a block in the samples, and remembers its answers."""

    def __init__(
        self,
        evidence: Observations,
        records: list[Record],
        scopes: list[Record],
        holds: Callable[[Where, Record, Scope], bool],
    ) -> None:
        self.evidence = evidence
        self.records = records
        self.scopes = scopes
        self._holds = holds
        self._answers: dict[Call, bool] = {}
        self._columns: dict[str, list[list[Any]]] = {}

    def true(self, law: Call) -> bool:
        if law not in self._answers:
            where, instances = Where(law), zip(self.records, self.scopes, strict=True)
            self._answers[law] = all(self._holds(where, record, scope) for record, scope in instances)
        return self._answers[law]

    def first_true(self, *laws: Call) -> list[Call]:
        return next(([law] for law in laws if self.true(law)), [])

    def true_by_design(self, law: Call, *names: str) -> bool:
        """Tell whether the comparison holds, but often would not with values from another instance."""
        if not self.true(law):
            return False
        scopes = self.scopes[:_MOST_MIXED]
        others = scopes[len(scopes) // 2 :] + scopes[: len(scopes) // 2]
        mixed = (
            scope | {name: other[name] for name in names}
            for scope, other in zip(scopes, others, strict=True)
            if all(name in scope for name in names_in(law)) and all(name in other for name in names)
        )
        return sum(not evaluate(law, scope) for scope in mixed) >= LEAST_BREACHES

    def values(self, field: Field) -> list[Any]:
        """Return the values in all the samples together."""
        values = self.evidence.of[field.name].values
        return list(chain.from_iterable(values)) if field.count else values

    def columns(self, name: str) -> list[list[Any]]:
        """Return the columns of each instance of the block."""
        if name not in self._columns:
            self._columns[name] = [column(record, name) for record in self.records]
        return self._columns[name]


@dataclass
class Findings:
    """What is known of a block so far."""

    trials: Trials
    pointers: Pointers
    careful: bool  # rules that are only likely are wanted too
    laws: dict[Call, Trait] = field(default_factory=dict)
    arrays: list[Field] = field(default_factory=list)  # of numbers, across a line or down a column
    integers: list[Field] = field(default_factory=list)  # single ones and arrays, on the block's own lines
    grids: list[Field] = field(default_factory=list)

    def having(self, traits: Trait) -> list[Call]:
        return [law for law, own in self.laws.items() if own & traits]

    def first_position(self, count: Count) -> int:
        """Return the vertex or place that the first of these things belongs to."""
        size, offset = split_offset(count.span.high)
        return count.first if count.index else self.pointers.base[size] - offset


@dataclass
class Subject:
    """A part of a block. Each rule is shown each part in turn, and answers those that it knows."""

    block: Findings

    def __post_init__(self) -> None:
        self.trials = self.block.trials
        self.pointers = self.block.pointers
        self.found: dict[Call, Trait] = {}  # by the rules that came first

    def has(self, traits: Trait) -> bool:
        return any(own & traits for own in self.found.values())


@dataclass
class Named(Subject):
    field: Field

    @property
    def name(self) -> str:
        return self.field.name

    @cached_property
    def different(self) -> set[Any]:
        return set(self.trials.values(self.field))


@dataclass
class Single(Named):
    """One number."""


@dataclass
class Series(Named):
    """An array, or a column of a table."""

    count: Count

    @property
    def is_integers(self) -> bool:
        return isinstance(self.field.kind, Number) and self.field.is_integer and len(self.different) > 1

    @property
    def is_links(self) -> bool:
        """Whether there is a value for each position, or each but the first, that names another position."""
        size, offset = split_offset(self.count.span.high)
        return self.is_integers and self.pointers.size_of.get(self.name) == size and offset in (0, -1)

    @cached_property
    def is_free_array(self) -> bool:
        """Whether it is an array of varied integers, and no permutation or list of parents."""
        is_explained = self.name in self.pointers.size_of and self.found
        if is_explained or not (self.field.count and self.is_integers):
            return False
        return sum(len(set(each)) > 1 for each in self.trials.columns(self.name)) >= LEAST_LISTS


@dataclass
class Operand(Named):
    """The numbers that one kind of operation has in one place."""


@dataclass
class Letters(Named):
    """Anything made of letters."""

    @property
    def alphabet(self) -> str:
        assert isinstance(self.field.kind, Text)
        return self.field.kind.alphabet

    @cached_property
    def texts(self) -> list[str]:
        """All its letters in each instance of the block."""
        return list(map("".join, self.trials.columns(self.name)))

    @cached_property
    def words(self) -> list[str]:
        return list(chain.from_iterable(self.trials.columns(self.name)))


@dataclass
class String(Letters):
    """One string of more than one letter."""


@dataclass
class WordList(Letters):
    """An array of strings."""


@dataclass
class Map(Letters):
    """A string in each row of a table."""


@dataclass
class Matrix(Named):
    """An array or a string in each row of a table."""

    repeat: Repeat

    @property
    def is_even(self) -> bool:
        span = self.field.length
        return bool(span and span.exact is not None and self.repeat.fields.keys().isdisjoint(names_in(*span)))


@dataclass
class Neighbours(Subject):
    """The single numbers on a line."""

    line: Line

    @property
    def numbers(self) -> list[Field]:
        return [each for each in self.line.fields if isinstance(each.kind, Number) and not each.count]


@dataclass
class Edges(Subject):
    """Two columns of a table that point into the same size."""

    repeat: Repeat
    start: Field
    end: Field
    size: Expr

    @property
    def ends(self) -> tuple[str, str]:
        return self.start.name, self.end.name


@dataclass
class Pairs(Subject):
    """The first two columns of numbers in a table, after each has been looked at alone."""

    repeat: Repeat
    names: tuple[str, str]


@dataclass
class Operations(Subject):
    """A table whose lines come in several forms."""

    choice: OneOf


@dataclass
class Row(Subject):
    """The inside of a repeat, whose rows have positions."""

    repeat: Repeat


@dataclass
class Whole(Subject):
    """The block, after all its parts."""

    statements: Block
