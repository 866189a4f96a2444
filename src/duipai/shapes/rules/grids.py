"""The rules of matrices and boards, and of the coordinates that point into them."""

from collections.abc import Iterable, Iterator
from math import isqrt
from typing import Any

from duipai.shapes.expressions import Call, Column, Scope, Word, call, cells, literal
from duipai.shapes.model import Line, Repeat, Text
from duipai.shapes.rules.base import Rule
from duipai.shapes.rules.comparisons import Measured
from duipai.shapes.rules.context import Outline, Sheet
from duipai.shapes.subjects import LEAST_LISTS, LEAST_VALUES, Map, Matrix, Subject, Whole
from duipai.shapes.traits import Trait

_MOST_KINDS_OF_CELL = 4


class Border(Rule):
    def test(self, rows: Column, letter: str) -> bool:
        return not "".join((*rows[:1], *rows[-1:], *(row[:1] + row[-1:] for row in rows))).strip(letter)

    def propose(self, subject: Subject) -> Iterator[Call]:
        if isinstance(subject, Map) and len(subject.texts) >= LEAST_LISTS and len(subject.alphabet) > 1:
            for corner in subject.texts[0][:1]:
                yield from subject.trials.first_true(call(self.name, subject.name, Word(corner)))

    def draw(self, law: Call, sheet: Sheet) -> None:
        name, width, count = str(law.arguments[0]), sheet.row_width, sheet.height
        if width and (walls := sheet.domains[name].codes(sheet.value(law.arguments[1]))):
            sides = (
                range(width),
                range(count - width, count),
                range(0, count, width),
                range(width - 1, count, width),
            )
            for side in sides:
                sheet.pin(name, side, walls[0])


def _square(subject: Subject) -> Column:
    """Return the cells of the largest sample, if it is a square matrix with enough of them."""
    if not (isinstance(subject, Matrix) and subject.field.length == subject.repeat.count.span):
        return ()
    values = cells(max(subject.trials.columns(subject.name), key=len))
    return values if len(values) > LEAST_VALUES else ()


class Symmetric(Rule):
    def test(self, column: Column) -> bool:
        values = cells(column)
        side = isqrt(len(values))
        return all(values[row * side : (row + 1) * side] == values[row::side] for row in range(side))

    def propose(self, subject: Subject) -> Iterator[Call]:
        if isinstance(subject, Matrix) and _square(subject):
            yield from subject.trials.first_true(call(self.name, subject.name))

    def draw(self, law: Call, sheet: Sheet) -> None:
        codes, side = sheet.column(str(law.arguments[0])), isqrt(sheet.height)
        for row in range(side if side * side == sheet.height else 0):
            codes[row::side] = codes[row * side : (row + 1) * side]


class Diagonal(Rule):
    def test(self, column: Column, value: Any) -> bool:
        values = cells(column)
        return all(cell == value for cell in values[:: isqrt(len(values)) + 1])

    def propose(self, subject: Subject) -> Iterator[Call]:
        if (
            isinstance(subject, Matrix)
            and (values := _square(subject))
            and isinstance(values[0], str | int)
            and subject.trials.true(law := call(self.name, subject.name, literal(values[0])))
        ):
            yield law
            only_there = call("=", call("count", *law.arguments), subject.repeat.count.span.high)
            yield from subject.trials.first_true(only_there)

    def draw(self, law: Call, sheet: Sheet) -> None:
        name = str(law.arguments[0])
        if (code := sheet.code(name, law.arguments[1])) is not None:
            sheet.pin(name, range(0, sheet.height, isqrt(sheet.height) + 1), code)


class Cell(Measured):
    """`cell(s, x, y) = "."`"""

    def propose(self, subject: Subject) -> Iterator[Call]:
        """Coordinates that always name one kind of cell, such as a start that is never in a wall."""
        if not isinstance(subject, Whole):
            return
        inner = (each.plain_line for each in subject.statements if isinstance(each, Repeat))
        for line in (each for each in (*subject.statements, *inner) if isinstance(each, Line)):
            names = [f.name for f in line.fields if f.name in subject.pointers.size_of and not f.count]
            for grid in subject.block.grids:
                letters = grid.kind.alphabet if isinstance(grid.kind, Text) and not grid.count else ""
                for x, y in (
                    zip(names[::2], names[1::2], strict=False)
                    if 1 < len(letters) <= _MOST_KINDS_OF_CELL
                    else ()
                ):
                    found = call(self.name, grid.name, x, y)
                    yield from subject.trials.first_true(*(call("=", found, Word(each)) for each in letters))

    def implies(self, law: Call, outline: Outline) -> Iterator[Call]:
        sign, measure, other = self.parts(law)
        if sign == "=" and isinstance(other, Word):
            yield call(">=", call("count", measure.arguments[0], other), 1)

    def suggest(self, law: Call, name: str, low: int, high: int, scope: Scope) -> Iterable[int]:
        return sorted(range(low, high + 1), key=lambda value: abs(value - scope[name]))

    def draw(self, law: Call, sheet: Sheet) -> None:
        sign, measure, other = self.parts(law)
        name, *place = measure.arguments
        if not (isinstance(name, str) and name in sheet.domains and sheet.row_width and sheet.knows(*place)):
            return
        (xs, ys), code = map(sheet.value, place), sheet.code(name, other)
        places = zip(xs, ys, strict=False) if isinstance(xs, list) else [(xs, ys)]
        if code is not None:
            wanted = code if sign == "=" else (code + 1) % sheet.domains[name].width
            positions = (int((x - 1) * sheet.row_width + y - 1) for x, y in places)
            sheet.pin(name, (at for at in positions if 0 <= at < sheet.height), wanted)


RULES = (
    Border("border", "SW", 'border(s, "#")', Trait.BORDER),
    Symmetric("symmetric", "[LS]", "symmetric(a)"),
    Diagonal("diagonal", "SW|LN", "diagonal(a, 0)"),
    Cell("cell"),
)
