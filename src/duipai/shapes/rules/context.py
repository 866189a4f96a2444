"""What a rule is shown of the shape around it, and of the values that it may change."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from random import Random
from typing import Any, NamedTuple

from duipai.shapes.dice import Dice
from duipai.shapes.domains import Coding, Domain
from duipai.shapes.expressions import Call, Expr, Scope, call, evaluate, names_in, plus
from duipai.shapes.model import Span
from duipai.shapes.records import Record
from duipai.shapes.traits import Trait

EACH = "each"  # `each(n <= 5)` is an implied rule for every row of the repeat that it speaks of


class Company:
    """The rules that apply beside one another, each with its traits."""

    def __init__(self, calls: Mapping[Call, Trait]) -> None:
        self.calls = calls

    def __contains__(self, other: Call) -> bool:
        return other in self.calls

    def traits_of(self, *names: Expr) -> Trait:
        """Return the traits of the rules that start with just these lists, in either order."""
        traits = Trait.NONE
        for other, own in self.calls.items():
            lists = other.arguments[:2] if Trait.GRAPH in own else other.arguments
            if lists in (names, names[::-1]):
                traits |= own
        return traits


class ListOutline(NamedTuple):
    """A list before it is drawn. What differs from row to row is None."""

    height: Expr | None  # the number of its cells
    span: Span | None  # of all its values, or of their codes if they are not numbers
    coding: Coding
    rows: Expr | None = None  # of the repeat that it is in
    home: str = ""  # the key of that repeat, or the name of the array
    is_direct: bool = False  # each of those rows has at most one of its values or strings
    is_size: bool = False  # its values count other things

    @property
    def width(self) -> Expr | None:
        """How many different values a cell can hold."""
        if not self.span:
            return None
        low, high = self.span
        if isinstance(low, int) and not self.coding.decimals:
            return plus(high, 1 - low)
        return plus(call("*", call("-", high, low), 10**self.coding.decimals), 1)


class Outline(NamedTuple):
    """The lists of a block before they are drawn."""

    lists: Mapping[str, ListOutline]
    company: Company
    operations: Mapping[str, tuple[str, list[Expr]]]  # for an operand, its code's name and the codes with it
    lows: Mapping[Any, Expr]  # the least that each single value and length in a row can be

    def of(self, name: Expr) -> ListOutline:
        return self.lists.get(name, _UNKNOWN) if isinstance(name, str) else _UNKNOWN

    def has_lists(self, expr: Expr) -> bool:
        return any(name in self.lists for name in names_in(expr))


_UNKNOWN = ListOutline(None, None, Coding())


def compare(left: Expr | None, sign: str, right: Expr | None) -> list[Call]:
    """Return the comparison, if both sides are known."""
    return [] if left is None or right is None else [call(sign, left, right)]


class Sheet:
    """Columns of equal height while they are drawn, as codes. Each starts in a spread from the dice."""

    index: str | None = None  # the name of the rows' positions
    first = 1
    row_width = 0  # if the one column is the cells of a grid
    is_first_round = True  # a rule is asked again, if another has undone its work

    def __init__(self, dice: Dice, height: int, scope: Record, company: Company) -> None:
        self.dice = dice
        self.rng = dice.rng
        self.height = height
        self.scope = scope
        self.company = company
        self.domains: dict[str, Domain] = {}
        self.codes: dict[str, list[int]] = {}
        self.pinned: set[tuple[str, int]] = set()  # cells that a rule has set for good
        self.shaped: dict[str, int] = {}  # the columns drawn as edges in this round, on so many vertices

    def column(self, name: str) -> list[int]:
        return self.codes[name]

    def row_bounds(self, name: str) -> tuple[list[int], list[int]] | None:
        """Return the least and the greatest code in each row, if they differ from row to row."""
        return None

    def is_tied(self, name: str) -> bool:
        """Tell whether a cell of the column must stay with the rest of its row."""
        return False

    def vouch(self, law: Call) -> None:
        """Say that the law holds by the way the columns were made, so that it need not be checked."""

    def own(self, exprs: Iterable[Expr]) -> list[str]:
        """Return the arguments that name a column of this sheet."""
        return [each for each in exprs if isinstance(each, str) and each in self.domains]

    def knows(self, *exprs: Expr) -> bool:
        return all(name in self.scope and name not in self.domains for name in names_in(*exprs))

    def value(self, expr: Expr) -> Any:
        return evaluate(expr, self.scope)

    def code(self, name: str, expr: Expr) -> int | None:
        """Return the code of the expression's value in that column, if it is known and may stand there."""
        if name not in self.domains or not self.knows(expr) or isinstance(value := self.value(expr), list):
            return None
        return self.domains[name].code(value)

    def pin(self, name: str, positions: Iterable[int], code: int) -> None:
        codes = self.column(name)
        for position in positions:
            codes[position] = code
            self.pinned.add((name, position))


@dataclass
class Words:
    """The strings of one name while they are drawn."""

    values: list[str]
    alphabet: str
    rng: Random
    longest: int = 0  # how long a string may be made, if its length is free


class Edit(NamedTuple):
    """A block of an input after an edit, with each value pulled back within its bounds."""

    scope: Scope
    column: Callable[[str], list[Any]]  # with None in the rows of a choice that lack the name
    asked: Callable[[str], list[Any]]  # the same before it was pulled back
    bounds: Callable[[str], tuple[Any, Any] | None]  # those of a number, if they are the same in each row
