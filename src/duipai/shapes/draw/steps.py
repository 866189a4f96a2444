"""The steps that draw a block: its single values, lists, repeats and choices, and then its last checks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import accumulate, compress, count, islice, pairwise
from typing import Any, Protocol

from duipai.shapes.dice import Dice
from duipai.shapes.domains import Domain
from duipai.shapes.draw.demands import Demand
from duipai.shapes.draw.singles import Rows
from duipai.shapes.draw.variables import Variable
from duipai.shapes.expressions import Formula, RowFormula
from duipai.shapes.mistakes import Unfit
from duipai.shapes.model import Count, Field, Repeat, Text, Where
from duipai.shapes.records import Record, Table, closing_line, column_in, row_lines
from duipai.shapes.rules import holds, rule_of
from duipai.shapes.rules.context import Company, Sheet, Words

_TRIES_OF_A_ROW = 8
_FEW_ROWS = 8  # are drawn one by one if each has lists of its own, which gives more variety


class Step(Protocol):
    def one(self, dice: Dice, scope: Record) -> None:
        """Add this step's values to the scope."""

    def many(self, dice: Dice, scope: Record, rows: Rows) -> None:
        """Add them to every row at once. Only the steps in a plan's `bulk` are asked to."""


@dataclass
class Plan:
    """How to draw one block."""

    names: list[str]  # of all that goes into its record
    bulk: list[Step]  # the first steps, which can be taken for many rows at once
    rest: list[Step]
    checks: list[Where]  # the rules that no step makes sure of
    has_lists: bool
    spans_rows: bool  # some step obeys a law on all the rows together

    def one(self, dice: Dice, scope: Record) -> None:
        for step in self.bulk:
            step.one(dice, scope)
        self._finish(dice, scope)

    def _finish(self, dice: Dice, scope: Record) -> None:
        for step in self.rest:
            step.one(dice, scope)
        for where in self.checks:
            try:
                if holds(where, scope, scope):
                    continue
            except ArithmeticError:
                pass  # a rule that cannot be worked out is not met
            raise Unfit(where)

    def many(self, dice: Dice, scope: Record, rows: Rows) -> None:
        given = list(rows.columns)
        is_by_rows = self.has_lists and rows.height <= _FEW_ROWS and not self.spans_rows
        for step in () if is_by_rows else self.bulk:
            step.many(dice, scope, rows)
        if not (is_by_rows or self.rest or self.checks):
            return
        drawn = []
        for row in Table(rows.columns, rows.height):
            for attempt in count(1):
                # Values that a law across the rows has shaped must stay, even if they suit the row badly.
                is_anew = is_by_rows or (attempt > 1 and not self.spans_rows)
                inner = scope | ({name: row[name] for name in given if name in row} if is_anew else row)
                try:
                    (self.one if is_anew else self._finish)(dice, inner)
                    break
                except Unfit:
                    if attempt == _TRIES_OF_A_ROW or dice.is_exhaustive:
                        raise
                    dice.relax(self.names)
            drawn.append(inner)
        rows.columns |= {name: [row.get(name) for row in drawn] for name in self.names}


@dataclass
class Length:
    """The number of things in a list, as an expression of the values before it."""

    count: Count
    field: Field  # to blame
    formula: Formula
    by_rows: RowFormula
    least: int = 0

    def rows(self, dice: Dice, scope: Record) -> Rows:
        """So many rows, with nothing in them but their positions."""
        try:
            height = self.formula(scope)
        except ArithmeticError:
            raise Unfit(self.field, is_arithmetic=True) from None
        if height < self.least:
            raise Unfit(self.field)
        dice.spend(height, height, self.field.place)
        index, first = self.count.index, self.count.first
        return Rows(height, {index: list(range(first, first + height))} if index else {}, index)

    def each(self, dice: Dice, scope: Record, rows: Rows) -> list[int]:
        """Return the length in each of these rows."""
        try:
            lengths = list(islice(self.by_rows(scope, rows.columns), rows.height))
        except ArithmeticError:
            raise Unfit(self.field, is_arithmetic=True) from None
        if lengths and min(lengths) < self.least:
            raise Unfit(self.field)
        dice.spend(sum(lengths), max(lengths, default=0), self.field.place)
        return lengths


@dataclass
class Arrays:
    """Arrays of one length, drawn as the columns of a table."""

    names: list[str]
    length: Length
    row: Plan

    def one(self, dice: Dice, scope: Record) -> None:
        rows = self.length.rows(dice, scope)
        self.row.many(dice, scope, rows)
        for name in self.names:
            scope[name] = rows.columns[name]
        dice.note(scope[self.names[0]])

    def many(self, dice: Dice, scope: Record, rows: Rows) -> None:
        """Draw the arrays of all rows as one, so that a law can span them."""
        lengths = self.length.each(dice, scope, rows)
        cells = Rows(sum(lengths), {}, width=max(lengths, default=0))
        self.row.many(dice, scope, cells)
        rows.columns |= {name: _cut(cells.columns[name], lengths) for name in self.names}


@dataclass
class Strings:
    """The strings of one name. Their letters are drawn as one column, and then the words are mended."""

    field: Field
    length: Length
    letters: Plan
    longest: Formula  # to which a word may grow, so as to differ from the others
    word_laws: Sequence[Demand]
    letter_laws: Sequence[Demand]

    def one(self, dice: Dice, scope: Record) -> None:
        cells = self.length.rows(dice, scope)
        cells.view = "".join
        self.letters.many(dice, scope, cells)
        [scope[self.field.name]] = self._mended(
            dice, scope, ["".join(cells.columns[self.field.name])], "".join
        )

    def many(self, dice: Dice, scope: Record, rows: Rows) -> None:
        lengths = self.length.each(dice, scope, rows)
        cells = Rows(sum(lengths), {}, width=max(lengths, default=0), view=partial(_words, lengths))
        self.letters.many(dice, scope, cells)
        words = _words(lengths, cells.columns[self.field.name])
        rows.columns[self.field.name] = self._mended(dice, scope, words, list)

    def _mended(
        self, dice: Dice, scope: Record, values: list[str], view: Callable[[list[str]], Any]
    ) -> list[str]:
        if not self.word_laws:
            return values
        assert isinstance(self.field.kind, Text)
        words = Words(values, self.field.kind.alphabet, dice.rng, self.longest(scope))
        waiting = self.word_laws
        for _round in range(_TRIES_OF_A_ROW):
            for demand in waiting:
                rule_of(demand.law).draw_words(demand.law, words)
            known, laws = scope | {self.field.name: view(words.values)}, (*self.word_laws, *self.letter_laws)
            if not (waiting := [each for each in laws if not rule_of(each.law).holds(each.law, known)]):
                return words.values
        raise Unfit(waiting[0].origin)


def _cut(cells: Any, lengths: list[int]) -> list[Any]:
    return [cells[start:stop] for start, stop in pairwise(accumulate(lengths, initial=0))]


def _words(lengths: list[int], letters: list[str]) -> list[str]:
    return _cut("".join(letters), lengths)


@dataclass
class Choice:
    """The rest of a line in one of several forms, whose operation code has been drawn."""

    code_name: str
    forms: list[tuple[frozenset[int | str], Plan]]

    def one(self, dice: Dice, scope: Record) -> None:
        next(plan for codes, plan in self.forms if scope[self.code_name] in codes).one(dice, scope)

    def many(self, dice: Dice, scope: Record, rows: Rows) -> None:
        given, chosen = dict(rows.columns), rows.columns[self.code_name]
        for codes, plan in self.forms:
            places = list(compress(count(), map(codes.__contains__, chosen)))
            part = Rows(
                len(places), {name: list(map(each.__getitem__, places)) for name, each in given.items()}
            )
            plan.many(dice, scope, part)
            for name in plan.names:
                column = rows.columns.setdefault(name, [None] * rows.height)
                for place, value in zip(places, part.columns[name], strict=True):
                    column[place] = value


@dataclass
class Repetition:
    """The rows of a repeat."""

    repeat: Repeat
    length: Length
    row: Plan
    ledgers: list[tuple[Demand, list[Variable]]]  # laws that follow the finished rows in order
    exports: list[str]  # the columns that later steps need

    def one(self, dice: Dice, scope: Record) -> None:
        rows = self.length.rows(dice, scope)
        self.row.many(dice, scope, rows)
        for demand, variables in self.ledgers:
            sheet = Sheet(dice, rows.height, scope, Company({}))
            sheet.domains = {each.name: Domain(each.coding, *each.bounds(scope)) for each in variables}
            sheet.codes = rows.columns
            rule_of(demand.law).draw(demand.law, sheet)
        table = scope[self.repeat.key] = Table(rows.columns, rows.height)
        for name in self.exports:
            scope[name] = column_in(table, name)
        if self.repeat.until and closing_line(self.repeat) in map(self._first_line, table):
            raise Unfit(self.length.field)
        if self.repeat.plain_line:
            dice.note(rows.columns[self.repeat.plain_line.fields[-1].name])

    def _first_line(self, row: Record) -> str:
        return next(filter(None, row_lines(self.repeat, [row])), "")

    def many(self, dice: Dice, scope: Record, rows: Rows) -> None:
        raise NotImplementedError("A repeat inside another is drawn row by row.")
