"""Draw an input statement by statement, and try again where a rule is not met."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any

from duipai.i18n import _
from duipai.shapes.draw.columns import Columns, WrongCount
from duipai.shapes.draw.dice import MOST_VALUES, Dice, Unfit, no_value
from duipai.shapes.draw.domains import Domain
from duipai.shapes.draw.nudge import nudged_number, nudged_word
from duipai.shapes.draw.spreads import uniform
from duipai.shapes.expressions import Call, evaluate, split_offset
from duipai.shapes.model import (
    Block,
    Count,
    Field,
    Line,
    Number,
    OneOf,
    Pick,
    Place,
    Repeat,
    Rule,
    Shape,
    Span,
    Text,
    conditions_of,
)
from duipai.shapes.records import Record, as_rows, holds
from duipai.shapes.rules import ROW_BY_ROW_RULES
from duipai.shapes.write import format_expression

_TRIES_OF_A_ROW = 12


def _unmet(condition: Call, place: Place, fix: Record | None = None) -> Unfit:
    return Unfit(
        _("No input was found that obeys {rule}.").format(rule=format_expression(condition)), place, fix
    )


class Draw:
    def __init__(self, shape: Shape, dice: Dice) -> None:
        self.shape = shape
        self.dice = dice
        self.rng = dice.rng

    def block(self, block: Block, outer: Record, planned: Record, suggested: Record) -> Record:
        """`planned` values must be used, since a rule shaped them; `suggested` ones only on the first try."""
        given, tries_left = planned | suggested, _TRIES_OF_A_ROW
        cause: Unfit | None = None
        while True:
            record: Record = {}
            try:
                self._fill(block, record, dict(outer), given)
                return record
            except Unfit as unfit:
                tries_left -= 1
                cause = cause or unfit  # later faults may only follow from the attempts to mend it
                costly = tries_left < _TRIES_OF_A_ROW - 4 and self.dice.drawn > MOST_VALUES // 10
                if not tries_left or costly or unfit.fix.keys() - record.keys():
                    raise (unfit if unfit.fix.keys() - record.keys() else cause) from None
                if unfit.fix.items() - {(name, given.get(name)) for name in unfit.fix}:
                    given = {name: record[name] for name in self.shape.sizes & record.keys()} | unfit.fix
                else:
                    given = {}
                    self.dice.spreads.update(dict.fromkeys(self.dice.spreads.keys() & record.keys(), uniform))
                given |= planned

    def _fill(self, block: Block, record: Record, scope: Record, given: Record) -> None:
        for statement in block:
            if isinstance(statement, Repeat):
                record[statement.key] = self._rows(statement, block, scope)
            elif isinstance(statement, Rule):
                with suppress(ArithmeticError):
                    if holds(statement, record, scope):
                        continue
                raise _unmet(
                    statement.condition, statement.place, self._smaller_sizes(statement, record, scope)
                )
            else:
                if isinstance(statement, OneOf):
                    name = statement.code_name
                    given = (
                        given if name in given else given | {name: self.rng.choice(list(statement.by_code))}
                    )
                    statement = statement.by_code[given[name]]
                self._line(statement, block, record, scope, given)

    def _smaller_sizes(self, rule: Rule, record: Record, scope: Record) -> Record | None:
        """The largest sizes, in about the same proportion, that obey a rule such as `n*m <= 1e6`."""
        sizes = {name: record[name] for name in sorted(rule.needs & self.shape.sizes & record.keys())}
        if not all(isinstance(scope.get(name), int) for name in rule.needs):
            return None
        while any(size > 1 for size in sizes.values()):
            sizes = {name: size - 1 - size // 1000 if size > 1 else size for name, size in sizes.items()}
            with suppress(ArithmeticError):
                if evaluate(rule.condition, scope | sizes):
                    return sizes
        return None

    def _line(self, line: Line, block: Block, record: Record, scope: Record, given: Record) -> None:
        for field in line.fields:
            try:
                value = self._field(field, block, scope, given.get(field.name))
            except ArithmeticError:
                raise Unfit(_("A bound divides by zero or is too large to work out."), field.place) from None
            record[field.name] = scope[field.name] = value
            if field.count and field.count.index:
                record[field.count.index] = scope[field.count.index] = list(
                    _positions(field.count, len(value))
                )

    def _field(self, field: Field, block: Block, scope: Record, given: Any) -> Any:
        if given is not None:
            span = field.kind.span if isinstance(field.kind, Number) and not field.count else None
            if span and not evaluate(span.low, scope) <= given <= evaluate(span.high, scope):
                raise no_value(field)
            if isinstance(field.kind, Pick) and not field.count and given not in field.kind.options:
                raise no_value(field)
            return given
        if field.count:
            return self._array(field, field.count, block, scope)
        if isinstance(field.kind, Text):
            length = Count(field.kind.length)
            positions = _positions(
                length, self.dice.length(field.name, length.span, scope, field.place, least=1)
            )
            return self._word(field, self._columns([field], length, positions, block, scope)[field.name])
        domain = self.dice.domain(field, scope, scope)
        if self.dice.largest and field.name in self.shape.test_counts:
            return min(max(domain.low, 1), domain.high)  # one large test, not many that share a total
        if field.name in self.shape.sizes and isinstance(field.kind, Number):
            code = self.dice.size(domain.low, domain.high)
        else:
            [code] = self.dice.spread(field.name)(self.rng, domain.low, domain.high, 1)
        if isinstance(field.kind, Number) and field.is_integer:
            for rule in conditions_of(block):
                code = nudged_number(field.name, code, domain.low, rule, scope)
        return domain.values([code])[0]

    def _word(self, field: Field, letters: Iterable[str]) -> str:
        assert isinstance(field.kind, Text)
        word = "".join(letters)
        for rule in self.shape.word_rules.get(field.name, ()):
            word = nudged_word(word, field.kind.alphabet, rule, self.rng)
        return word

    def _array(self, field: Field, count: Count, block: Block, scope: Record) -> list[Any]:
        positions = _positions(count, self.dice.length(field.name, count.span, scope, field.place))
        single = replace(field, count=None)
        if positions and not isinstance(field.kind, Text) and count.index not in field.needs:
            return self._columns([single], count, positions, block, scope)[field.name]
        scopes = (scope | {count.index or "": position} for position in positions)
        values = [self._field(single, (), inner, None) for inner in scopes]
        rules = tuple(each for each in block if _measures(each, field.name))
        if not (rules and values and isinstance(field.kind, Text)):
            return values
        # These rules speak of the letters of all the words together.
        drawn = self._columns([single], Count(Span(0, 0)), range(sum(map(len, values))), rules, scope)
        letters = iter(drawn[field.name])
        return [self._word(field, islice(letters, len(word))) for word in values]

    def _rows(self, repeat: Repeat, block: Block, scope: Record) -> list[Record]:
        count = repeat.count
        try:
            positions = _positions(count, self.dice.length(repeat.key, count.span, scope, repeat.place))
            planned, suggested = self._table(repeat, positions, block, scope)
        except ArithmeticError:
            raise Unfit(_("A bound divides by zero or is too large to work out."), repeat.place) from None
        if count.index:
            planned[count.index] = list(positions)
        columns = planned | suggested
        if repeat.plain_line and all(
            name in columns and self._is_free(repeat, name) for name in repeat.fields
        ):
            return as_rows(columns, len(positions))
        rows = []
        for fixed, loose in zip(
            *(as_rows(each, len(positions)) for each in (planned, suggested)), strict=True
        ):
            position = {count.index: fixed[count.index]} if count.index else {}
            rows.append(self.block(repeat.body, scope | position, fixed, loose) | position)
        for rule in conditions_of(block):
            if rule.function in ROW_BY_ROW_RULES and rule.arguments[0] in repeat.fields:
                self._name_only_what_is_held(rows, repeat, scope, rule)
        return rows

    def _table(self, repeat: Repeat, positions: range, block: Block, scope: Record) -> tuple[Record, Record]:
        """The columns that rules shape, and those that merely can be drawn in one go."""
        ruled = {name for each in block if isinstance(each, Rule) for name in each.needs}
        fields = [
            each for each in _leading_fields(repeat) if self._is_free(repeat, each.name) or each.name in ruled
        ]
        single = [each for each in fields if not each.count and not isinstance(each.kind, Text)]
        rules = (*block, *(each for each in repeat.body if isinstance(each, Rule)))
        columns = self._columns(single, repeat.count, positions, rules, scope, repeat)
        for field in fields:
            if field not in single and field.name in ruled and self._is_free(repeat, field.name):
                columns |= self._grid(field, len(positions), block, scope)
        planned = {name: values for name, values in columns.items() if name in ruled}
        return planned, {name: values for name, values in columns.items() if name not in ruled}

    def _grid(self, field: Field, height: int, block: Block, scope: Record) -> Record:
        """Rows of one width, drawn as one long column so that a rule can span them."""
        span = field.length
        if not span or span.exact is None or (field.count and isinstance(field.kind, Text)):
            return {}
        width = self.dice.length(field.name, span, scope, field.place, least=1)
        self.dice.spend(width * (height - 1), field.place)
        # Of strings, these speak of whole rows and not of letters.
        rules = tuple(each for each in block if not (_orders_rows(each) and isinstance(field.kind, Text)))
        wall = next(
            (
                rule.arguments[1]
                for rule in conditions_of(block)
                if rule[0] == "border" and field.name in rule[1]
            ),
            None,
        )
        rim = 2 if wall else 0
        inner_width, inner_height = max(0, width - rim), max(0, height - rim)
        drawn = self._columns([field], Count(Span(0, 0)), range(inner_width * inner_height), rules, scope)
        cells = drawn.get(field.name, [])
        rows = [cells[row * inner_width : (row + 1) * inner_width] for row in range(inner_height)]
        if wall:
            edge = [evaluate(wall, scope)]
            rows = [edge * width, *((edge + row + edge)[:width] for row in rows), edge * width][:height]
        return {field.name: rows if field.count else [self._word(field, row) for row in rows]}

    def _columns(
        self,
        fields: list[Field],
        count: Count,
        positions: range,
        block: Block,
        scope: Record,
        repeat: Repeat | None = None,
    ) -> dict[str, list[Any]]:
        lows, highs = (scope | {count.index or "": end} for end in (positions.start, positions.stop - 1))
        rules, domains = conditions_of(block), dict[str, Domain]()
        for field in fields:
            if field.needs <= lows.keys() and positions:
                domain = domains[field.name] = self.dice.domain(field, lows, highs)
                lows[field.name], highs[field.name] = domain.values([domain.low, domain.high])
                rules += _implied_order(field)
        free = [name for name in domains if not repeat or self._is_free(repeat, name)]
        spreads = {
            name: self.dice.sizes if name in self.shape.sizes else self.dice.spread(name) for name in free
        }
        try:
            return Columns(self.rng, domains, count.index, positions, scope).draw(rules, spreads)
        except WrongCount as wrong:
            name, offset = split_offset(count.span.high)
            place = next(
                each.place for each in block if isinstance(each, Rule) and each.condition == wrong.rule
            )
            raise _unmet(
                wrong.rule, place, {name: wrong.nearest - offset} if isinstance(name, str) else None
            ) from None

    def _name_only_what_is_held(self, rows: list[Record], repeat: Repeat, scope: Record, rule: Call) -> None:
        removed, added = map(str, rule.arguments)
        held: list[Any] = []
        for position, row in enumerate(rows):
            for _attempt in range(_TRIES_OF_A_ROW):
                if removed in row and not held:
                    known = {name: row[name] for name in row.keys() - repeat.fields.keys()}
                    row = rows[position] = self.block(repeat.body, scope | known, {}, {}) | known
            if removed in row and held:
                chosen = self.rng.randrange(len(held))
                held[chosen], held[-1] = held[-1], held[chosen]
                row[removed] = held.pop() if rule.function == "removes" else held[-1]
            if added in row:
                held.append(row[added])

    @staticmethod
    def _is_free(repeat: Repeat, name: str) -> bool:
        """Whether the field's bounds are the same in every row."""
        field = repeat.fields[name]
        inside = {*repeat.fields, repeat.count.index}
        return inside.isdisjoint(field.needs) and inside.isdisjoint(field.count.needs if field.count else ())


def _positions(count: Count, length: int) -> range:
    return range(count.first, count.first + length)


def _leading_fields(repeat: Repeat) -> Iterator[Field]:
    """The fields that every row has; for a choice of lines, its operation code."""
    for statement in repeat.body:
        if isinstance(statement, Line):
            yield from statement.fields
        elif isinstance(statement, OneOf):
            yield statement.code


def _implied_order(field: Field) -> list[Call]:
    """`v: u+1..n` as the rule `u < v`, so that edges are planned the right way round."""
    if not isinstance(field.kind, Number):
        return []
    (floor, above), (ceiling, below) = map(split_offset, field.kind.span)
    pairs = (((floor, field.name), above > 0), ((field.name, ceiling), below < 0))
    return [
        Call("<" if strict else "<=", pair)
        for pair, strict in pairs
        if all(isinstance(each, str) for each in pair)
    ]


def _measures(statement: object, name: str) -> bool:
    left = statement.condition.arguments[0] if isinstance(statement, Rule) else None
    return isinstance(left, Call) and left.function != "len" and left.arguments[0] == name


def _orders_rows(statement: object) -> bool:
    whole_rows = ("distinct", "sorted", "increasing", "descending")
    return isinstance(statement, Rule) and statement.condition.function in whole_rows
