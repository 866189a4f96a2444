"""A shape: the lines of an input, the values on them, and the rules between those."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

from duipai.shapes.expressions import Call, Expr, names_in, split_offset

# One character per byte, so that any input can be read and written back unchanged.
BYTES = "latin-1"
UNICODE = "utf-8"
LENGTH = "#"  # starts the name of a free length while it is drawn; no written name can start so


class Place(NamedTuple):
    """Where a part stands in the text of its shape."""

    line: int = 1
    column: int = 1


class Span(NamedTuple):
    low: Expr
    high: Expr

    @property
    def exact(self) -> Expr | None:
        return self.low if self.low == self.high else None


@dataclass(frozen=True)
class Number:
    span: Span
    decimals: int = 0


@dataclass(frozen=True)
class Text:
    alphabet: str
    length: Span


@dataclass(frozen=True)
class Pick:
    """One of a few integers, or of a few words."""

    options: tuple[int, ...] | tuple[str, ...]


Kind = Number | Text | Pick


@dataclass(frozen=True)
class Count:
    """How many times something occurs. `index` names the position, which starts at `first`."""

    span: Span
    index: str | None = None
    first: int = 1

    @cached_property
    def needs(self) -> frozenset[str]:
        return frozenset(names_in(*self.span))


@dataclass(frozen=True)
class Field:
    """A named value or, with a count, an array of them on one line."""

    name: str
    kind: Kind
    count: Count | None = None
    place: Place = field(default=Place(), compare=False)

    @cached_property
    def is_integer(self) -> bool:
        if isinstance(self.kind, Pick):
            return isinstance(self.kind.options[0], int)
        return isinstance(self.kind, Number) and not self.kind.decimals

    @property
    def length(self) -> Span | None:
        """Of an array, or else of a string."""
        return self.count.span if self.count else self.kind.length if isinstance(self.kind, Text) else None

    @cached_property
    def needs(self) -> frozenset[str]:
        """The names that its bounds mention."""
        if isinstance(self.kind, Pick):
            return frozenset()
        return frozenset(names_in(*(self.kind.span if isinstance(self.kind, Number) else self.kind.length)))


@dataclass(frozen=True)
class Line:
    """With no fields, it is an empty line."""

    fields: tuple[Field, ...]


@dataclass(frozen=True)
class OneOf:
    """A line in one of several forms, told apart by the operation code in its first field."""

    lines: tuple[Line, ...]

    @property
    def code_name(self) -> str:
        return self.lines[0].fields[0].name

    @cached_property
    def code(self) -> Field:
        """The first field, with the codes of all the lines."""
        codes: tuple[Any, ...] = tuple(self.by_code)
        return replace(self.lines[0].fields[0], kind=Pick(codes))

    @cached_property
    def by_code(self) -> dict[int | str, Line]:
        kinds = ((line.fields[0].kind, line) for line in self.lines)
        return {code: line for kind, line in kinds if isinstance(kind, Pick) for code in kind.options}


@dataclass(frozen=True)
class Where:
    """A rule as a shape states it."""

    condition: Call
    place: Place = field(default=Place(), compare=False)

    @cached_property
    def needs(self) -> frozenset[str]:
        return frozenset(names_in(self.condition))


@dataclass(frozen=True)
class Repeat:
    count: Count
    body: Block
    place: Place = field(default=Place(), compare=False)
    until: tuple[int | str, ...] = ()  # the values on the line that closes it, if one does

    @cached_property
    def key(self) -> str:
        """Where a record keeps the rows; no name can start with a star."""
        return "*" + next(all_fields(self.body)).name

    @cached_property
    def fields(self) -> dict[str, Field]:
        return {each.name: each for each in own_fields(self.body)}

    @cached_property
    def lines(self) -> Block:
        """The body without its rules."""
        return tuple(each for each in self.body if not isinstance(each, Where))

    @cached_property
    def plain_line(self) -> Line | None:
        """The line, if the body is just one line of single values. Such tables are most of a large input."""
        match self.lines:
            case [Line(fields) as line] if not any(each.count for each in fields):
                return line
        return None


Statement = Line | OneOf | Repeat | Where
Block = tuple[Statement, ...]


@dataclass(frozen=True)
class Shape:
    body: Block
    source: str = field(default="input.shape", compare=False)
    encoding: str = BYTES  # of its inputs; UNICODE if it has words or letters beyond ASCII

    @cached_property
    def counters(self) -> frozenset[str]:
        """The names that say how many of something follow."""
        return frozenset(name for span in all_lengths(self.body) for name in names_in(*span))

    @cached_property
    def sizes(self) -> frozenset[str]:
        """The counters, and the names that only bound many values, as `n` does in a graph."""
        single = {each.name for each in all_fields(self.body) if not each.count and each.is_integer}
        bounds = (
            split_offset(each.kind.span.high)[0]
            for block in all_blocks(self.body)
            for statement in block
            if isinstance(statement, Repeat)
            for each in statement.fields.values()
            if isinstance(each.kind, Number) and not each.needs & statement.fields.keys()
        )
        return frozenset(single & (self.counters | set(bounds)))


def lines_of(statement: Statement) -> tuple[Line, ...]:
    if isinstance(statement, Line):
        return (statement,)
    return statement.lines if isinstance(statement, OneOf) else ()


def own_fields(block: Block) -> Iterator[Field]:
    """Return the fields of a block, without those of the repeats in it."""
    return (each for statement in block for line in lines_of(statement) for each in line.fields)


def all_blocks(block: Block) -> Iterator[Block]:
    yield block
    for statement in block:
        if isinstance(statement, Repeat):
            yield from all_blocks(statement.body)


def all_fields(block: Block) -> Iterator[Field]:
    for statement in block:
        yield from all_fields(statement.body) if isinstance(statement, Repeat) else own_fields((statement,))


def all_repeats(block: Block) -> Iterator[Repeat]:
    return (each for inner in all_blocks(block) for each in inner if isinstance(each, Repeat))


def all_counts(block: Block) -> Iterator[Count]:
    yield from (repeat.count for repeat in all_repeats(block))
    yield from (each.count for each in all_fields(block) if each.count)


def all_lengths(block: Block) -> Iterator[Span]:
    """Yield the length of every repeat, array and string."""
    yield from (count.span for count in all_counts(block))
    yield from (each.kind.length for each in all_fields(block) if isinstance(each.kind, Text))


def with_fields(block: Block, change: Callable[[Field], Field]) -> Block:
    """Return the block with every field in it changed, at any depth."""

    def line(old: Line) -> Line:
        return Line(tuple(map(change, old.fields)))

    def statement(old: Statement) -> Statement:
        if isinstance(old, Repeat):
            return replace(old, body=with_fields(old.body, change))
        if isinstance(old, OneOf):
            return OneOf(tuple(map(line, old.lines)))
        return line(old) if isinstance(old, Line) else old

    return tuple(map(statement, block))


def conditions_of(block: Block) -> list[Call]:
    return [statement.condition for statement in block if isinstance(statement, Where)]
