"""Describe the lines of an input and the values on them, before any bounds are known."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import reduce
from itertools import count as count_from

from duipai.statements.sentences import Sentence
from duipai.statements.terms import (
    ONE,
    Name,
    Op,
    Symbol,
    Term,
    Unreadable,
    difference,
    op,
    rewritten,
    substituted,
    walk,
    written,
)

UNNAMED = Name("")
INDEXES = (Name("i"), Name("j"))
NEXT_INDEX = (Op("+", (INDEXES[0], ONE)),)
_SIZE_NAMES = (Name("n"), Name("N"))
_NUMBER = re.compile(r"-?(?:0|[1-9]\d*)(?:\.(\d+))?")


@dataclass(eq=False)
class Value(Symbol):
    """Stands for a named value of the input, an array of them, or the position in an array or a loop."""

    symbol: Name  # UNNAMED if the statement gives none
    count: Term | None = None  # of an array
    first: Term = ONE  # the subscript at which an array starts
    length: Term | None = None  # of a string that is given letter by letter
    is_text: bool = False
    is_real: bool = False
    length_name: Name | None = None  # what the statement calls a length that is not in the input
    code: str | None = None  # the constant that a kind of query starts with
    position: Value | None = None  # of an array
    sentence: Sentence | None = None  # the one that brings it in
    words: range = range(0)  # the tokens of that sentence that say what it is, such as "two even integers"
    # The layout fills in the rest.
    name: str = ""
    order: int = 0
    scope: Scope = ()  # the loops around it, and its row if that is one of a choice
    seen: list[str] = field(default_factory=list)  # in the samples

    @property
    def decimals(self) -> int:
        """Return the most decimals that the value has in the samples."""
        return max((len(token.partition(".")[2]) for token in self.seen), default=0)

    @property
    def loops(self) -> list[Loop]:
        return [part for part in self.scope if isinstance(part, Loop)]

    @property
    def is_list(self) -> bool:
        """Tell whether one test case has many of it."""
        return self.count is not None or any(not loop.holds_cases for loop in self.loops)

    @property
    def owner(self) -> Value | Loop:
        """Return what counts the value: itself if it is an array or stands alone, and else its loop."""
        return self if self.count or not self.loops else self.loops[-1]

    @property
    def is_in_query(self) -> bool:
        return any(isinstance(part, ValueRow) for part in self.scope)

    def sees(self, other: Value) -> bool:
        """Tell whether the other value is at hand wherever this one is read."""
        return other.order <= self.order and other.scope == self.scope[: len(other.scope)]


@dataclass(eq=False)
class ValueRow:
    """Holds the values of one line."""

    values: list[Value]


@dataclass(eq=False)
class LineForms:
    """Stands for a line in one of several forms, each of which starts with its code."""

    rows: list[ValueRow]


@dataclass(eq=False)
class Loop:
    """Holds lines that are repeated."""

    count: Term
    body: list[Node]
    first: Term = ONE
    holds_cases: bool = False
    until: list[str] | None = (
        None  # the closing line, or [] for the end of the file; `count` is then the most
    )
    is_bounded: bool = False  # the statement says how often it may be repeated before that end
    position: Value = field(default_factory=lambda: Value(Name("i")))


Node = ValueRow | LineForms | Loop
Scope = tuple[Loop | ValueRow, ...]


def values_of(*terms: Term) -> list[Value]:
    return [part for term in terms for part in walk(term) if isinstance(part, Value)]


def positions(owner: Value | Loop) -> tuple[Term, Term]:
    """Return the first and the last subscript of an array or a loop."""
    return owner.first, difference(op("+", owner.first, owner.count or ONE), ONE)


def values_in(node: Node) -> Iterator[Value]:
    if isinstance(node, ValueRow):
        yield from node.values
    else:
        for inner in node.rows if isinstance(node, LineForms) else node.body:
            yield from values_in(inner)


class Layout:
    """Names the values and ties the counts to them. Raises Unreadable unless the samples fit."""

    def __init__(self, body: list[Node], samples: Sequence[str]) -> None:
        self.body = body
        self.values: list[Value] = []
        self.loops: list[Loop] = []
        self.positions: dict[Value, Value | Loop] = {}
        self.defined: dict[Term, Term] = {}  # names that stand for a formula, as in "let n = |s|"
        self._orders = count_from()
        self._place(body, ())
        if not self.values:
            raise Unreadable
        for sample in samples:
            lines = [tokens for line in reversed(sample.splitlines()) if (tokens := line.split())]
            _read(body, lines, {})
            if lines:
                raise Unreadable
        for value in self.values:
            value.is_text |= not all(map(_NUMBER.fullmatch, [*value.seen, value.code or "0"]))
        self._give_names()

    def named(self, name: Name, among: Sequence[Value] | None = None) -> list[Value]:
        """Return the values that a name can stand for: `x_1` is `x_1` if there is one, and else an `x`."""
        values = self.values if among is None else among
        alike = [value for value in values if value.symbol.name == name.name]
        exact = [value for value in alike if value.symbol == name]
        return exact or [value for value in alike if _agree(value.symbol, name)]

    def is_counter(self, value: Value) -> bool:
        """Tell whether the value counts lines, items or the letters of a row."""
        lengths = (other.length for other in self.values)
        return value in values_of(
            *filter(None, [*(owner.count for owner in self.positions.values()), *lengths])
        )

    def is_size(self, value: Value) -> bool:
        """Tell whether the value counts something. A single `n` does, though perhaps nothing in the input."""
        return self.is_counter(value) or (value.symbol in _SIZE_NAMES and not value.is_list)

    def _place(self, body: list[Node], scope: Scope) -> None:
        for node in body:
            if isinstance(node, Loop):
                if not node.body:
                    raise Unreadable
                self._add_position(node.position, node, (*scope, node))
                node.count = self._tied(node.count, node.position)
                self.loops.append(node)
                self._place(node.body, (*scope, node))
                continue
            for row in node.rows if isinstance(node, LineForms) else [node]:
                for value in row.values:
                    self._add(value, scope if row is node else (*scope, row))

    def _add(self, value: Value, scope: Scope) -> None:
        if value.count is not None:
            value.position = Value(Name("j" if scope else "i"))
            self._add_position(value.position, value, scope)
        value.order, value.scope = next(self._orders), scope
        value.count, value.length = (term and self._tied(term, value) for term in (value.count, value.length))
        self.values.append(value)

    def _add_position(self, position: Value, owner: Value | Loop, scope: Scope) -> None:
        position.order, position.scope = next(self._orders), scope
        self.positions[position] = owner

    def _tied(self, term: Term, user: Value) -> Term:
        visible = [value for value in self.values if user.sees(value) and not value.count]
        loops = [loop for loop in user.loops if loop.position is not user]

        def tie(part: Term) -> Term | None:
            match part:
                case Op("abs", (Name() as name,)):
                    return Op("len", (self._tied(name, user),))
                case Name() if found := self.named(part, visible):
                    return found[-1]
                case Name("i") if loops:
                    return loops[-1].position
                case Name() if found := self.named(Name(part.name.swapcase(), part.index), visible):
                    return found[-1]
                case Name():
                    return self._tied(as_product(part), user)
            return None

        return rewritten(term, tie)

    def _give_names(self) -> None:
        taken = {"repeat", "where", "one", "of", "with", "decimals"}
        for value in [*sorted(self.values, key=lambda value: value.symbol == UNNAMED), *self.positions]:
            name = value.symbol.name.replace("'", "_") or (
                "s" if value.is_text else "a" if value.count else "x"
            )
            index = value.symbol.index
            if sum(other.symbol.name == value.symbol.name for other in self.values) > 1 and not (
                value.count or value.length
            ):
                name += "".join(re.sub(r"\W", "", written(part)) for part in index if part not in INDEXES)
            numbered = (f"{name}_{number}" for number in count_from(2))
            value.name = (
                name
                if name not in taken or value.code
                else next(each for each in numbered if each not in taken)
            )
            taken.add(value.name)


def _agree(one: Name, two: Name) -> bool:
    """Tell whether the two names have the same subscripts wherever both give a number."""
    pairs = zip(one.index, two.index, strict=False)
    return all(
        left == right for left, right in pairs if isinstance(left, Fraction) and isinstance(right, Fraction)
    )


def as_product(name: Name) -> Term:
    """Read `nm` as `n * m`."""
    if len(name.name) < 2 or not name.name.isalpha():
        raise Unreadable
    factors: list[Term] = [*map(Name, name.name[:-1]), Name(name.name[-1], name.index)]
    return reduce(lambda left, right: op("*", left, right), factors)


def _read(body: list[Node], lines: list[list[str]], known: dict[Term, Term]) -> None:
    """Take the lines of a sample from the end of the list, and note what each value is in it."""
    for node in body:
        if isinstance(node, Loop) and node.until is not None:
            _read_until(node, lines, known)
            continue
        if isinstance(node, Loop):
            for step in range(_amount(node.count, known, most=len(lines) + 1)):
                known[node.position] = op("+", node.first, Fraction(step))
                _read(node.body, lines, known)
            continue
        by_code = defaultdict(
            list, {row.values[0].code: [row] for row in node.rows} if isinstance(node, LineForms) else {}
        )
        rows = [node] if isinstance(node, ValueRow) else by_code[lines[-1][0] if lines else None]
        if not rows:
            raise Unreadable
        values = rows[0].values
        if len(values) == 1 and values[0].count and not _amount(values[0].count, known):
            continue
        _read_row(values, lines.pop() if lines else [], known)


def _read_until(loop: Loop, lines: list[list[str]], known: dict[Term, Term]) -> None:
    while lines and lines[-1] != loop.until:
        left = len(lines)
        _read(loop.body, lines, known)
        if len(lines) == left:
            raise Unreadable
    if loop.until and not (lines and lines.pop()):
        raise Unreadable


def _read_row(values: list[Value], tokens: list[str], known: dict[Term, Term]) -> None:
    at = 0
    for value in values:
        amount = 1 if value.count is None else _amount(value.count, known)
        own, at = tokens[at : at + amount], at + amount
        value.seen += own
        if own and value.length and {len(token) for token in own} != {_amount(value.length, known)}:
            raise Unreadable
        if own and value.count is None:
            known[Op("len", (value,))] = Fraction(len(own[0]))
            if re.fullmatch(r"-?\d{1,18}", own[0]):
                known[value] = Fraction(own[0])
    if at != len(tokens):
        raise Unreadable


def _amount(term: Term, known: dict[Term, Term], most: float = float("inf")) -> int:
    amount = substituted(term, known)
    if not isinstance(amount, Fraction) or not 0 <= amount <= most:
        raise Unreadable
    return int(amount)
