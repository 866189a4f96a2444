"""Turn a shape into a plan: decide in what order its values are drawn, and which step meets each rule.

Single values are drawn as early as they can be, so that sizes are chosen together and with regard to the
rules on the lists that follow. Each law goes to the step that draws the last of its names.
"""

import weakref
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from duipai.shapes.dice import Role, Slot
from duipai.shapes.draw.outline import (
    Spans,
    company_of,
    index_spans,
    is_string,
    length_of,
    outline_of,
    with_spans,
)
from duipai.shapes.draw.parts import Part, parts_of
from duipai.shapes.draw.roles import roles_in
from duipai.shapes.draw.singles import Singles
from duipai.shapes.draw.steps import Arrays, Choice, Length, Plan, Repetition, Step, Strings
from duipai.shapes.draw.variables import Condition, Demand, Names, Variable
from duipai.shapes.expressions import (
    COMPARISONS,
    MEASURES,
    TUPLE,
    Call,
    Expr,
    call,
    formula,
    literal,
    names_in,
    row_formula,
    substituted,
)
from duipai.shapes.model import (
    LENGTH,
    Block,
    Field,
    Line,
    Number,
    OneOf,
    Repeat,
    Shape,
    Span,
    Text,
    Where,
    all_blocks,
    all_fields,
    own_fields,
)
from duipai.shapes.rules import rule_of
from duipai.shapes.rules.context import EACH
from duipai.shapes.traits import Trait

_PLANS: dict[
    int, Plan
] = {}  # by the identity of their shapes, which are slow to hash and must stay picklable


def plan_of(shape: Shape) -> Plan:
    if not (plan := _PLANS.get(id(shape))):
        plan = _PLANS[id(shape)] = _Planner(shape.body, _Outside(roles_in(shape))).plan()
        weakref.finalize(shape, _PLANS.pop, id(shape), None)
    return plan


@dataclass(frozen=True)
class _Outside:
    """What the blocks around one hand to it."""

    roles: Mapping[str, Role]
    lengths: Mapping[Expr, Expr] = field(default_factory=dict)  # for each `len(s)` in sight
    lists: frozenset[str] = frozenset()  # the names in sight that are lists
    spans: Spans = field(default_factory=dict)  # of the columns that its rows already have
    each: Sequence[Demand] = ()  # for every row
    across: Sequence[Demand] = ()  # for all its rows together
    is_word: bool = False  # it is one value of an array


class _Turn(NamedTuple):
    """When something is drawn: the nth list, or a single value between that list and the next."""

    lists: int
    single: int = 0


class _Planner:
    """Plans one block."""

    def __init__(self, block: Block, outside: _Outside) -> None:
        self.block, self.outside = block, outside
        self.lengths = dict(outside.lengths)
        for each in (each for statement in block if isinstance(statement, Line) for each in statement.fields):
            if each.length:
                self.lengths[call("len", each.name)] = self._known(length_of(each.name, each.length))
        self.parts = parts_of(
            block, self._known, outside.is_word, set(names_in(*(each.law for each in outside.across)))
        )
        self.singles = {part.name: part.fields[0] for part in self.parts if part.is_single}
        self.spans = with_spans(outside.spans, (each for part in self.parts for each in part.fields))
        own_lists = {name for part in self.parts if part.holds_lists for name in part.names}
        self.names = Names(
            self.spans, outside.lists - self.spans.keys() | own_lists | outside.lists & outside.spans.keys()
        )
        self.checks: dict[Where, None] = {}
        self.unmet: list[Demand] = []  # implied laws that only the blocks around can meet
        self.unsure = list(outside.across)  # laws across its rows that it does not make sure of

    def _known(self, expr: Expr) -> Expr:
        return substituted(expr, self.lengths)

    def plan(self) -> Plan:
        demands = list(self._demands())
        self.company = company_of(self.block, (each.law for each in (*demands, *self.outside.across)))
        self.turns = self._turns(demands)
        bulk: list[Step] = []
        rest: list[Step] = []
        lists = [part for part in self.parts if not part.is_single]
        steps: dict[int, Step] = {}
        bulk_lists = 0
        for number, part in enumerate(lists, 1):
            own = [each for each in demands if self._turn(each) == (number, 0)]
            is_bulk = bulk_lists == number - 1 and self._is_bulk(part, own)
            bulk_lists += is_bulk
            later = {name for each in demands if self._turn(each) > (number, 0) for name in each.names}
            steps[number], unmet = self._list_step(part, own, later, is_bulk)
            demands += unmet
        for number in range(len(lists) + 1):
            singles = self._singles_step(number, demands, number <= bulk_lists)
            (bulk if number <= bulk_lists else rest).extend(filter(None, (steps.get(number), singles)))
        for demand in (each for each in demands if self._turn(each) < (0, 0)):
            self.unmet.append(demand)
            self._check(demand)
        names = [name for part in self.parts for name in part.kept]
        spans_rows = len(self.unsure) < len(self.outside.across) or any(
            map(self._shapes_operands, self.unsure)
        )
        return Plan(names, bulk, rest, list(self.checks), bool(lists) and not self._is_operations, spans_rows)

    @property
    def _is_operations(self) -> bool:
        return all(part.is_single or isinstance(part.statement, OneOf) for part in self.parts)

    def _shapes_operands(self, demand: Demand) -> bool:
        return any(
            isinstance(part.statement, OneOf) and demand.names & set(part.names) for part in self.parts
        )

    def _demands(self) -> Iterator[Demand]:
        """The block's rules, and all that they imply."""
        stated = (
            Demand(each.condition, each, is_stated=True) for each in self.block if isinstance(each, Where)
        )
        waiting = [each._replace(law=self._law(each.law)) for each in (*stated, *self.outside.each)]
        outline = outline_of(self.block, (each.law for each in waiting), self.lengths, self._sizes)
        seen = set()
        for demand in waiting:
            if demand.law in seen:
                continue
            seen.add(demand.law)
            speaks_of_lists = demand.law.function != EACH and outline.has_lists(demand.law)
            implied = list(rule_of(demand.law).implies(demand.law, outline)) if speaks_of_lists else []
            waiting += [
                Demand(law if law.function == EACH else self._law(law), demand.origin) for law in implied
            ]
            if any(law.function == EACH for law in implied):
                self._check(demand)  # the rows see to it
            else:
                yield demand

    def _law(self, law: Call) -> Call:
        return Call(law.function, tuple(map(self._known, law.arguments)))

    @cached_property
    def _sizes(self) -> set[str]:
        return {name for name, role in self.outside.roles.items() if role.is_size}

    def _check(self, demand: Demand) -> None:
        if demand.is_stated and isinstance(demand.origin, Where):
            self.checks[
                demand.origin if demand.origin in self.block else replace(demand.origin, condition=demand.law)
            ] = None

    def _turns(self, demands: Sequence[Demand]) -> dict[str, _Turn]:
        turns: dict[str, _Turn] = {}
        last = sum(not part.is_single for part in self.parts)
        used = {name for each in (*demands, *self.outside.across) for name in each.names}
        used |= {name for part in self.parts for name in part.needs}
        lists = 0
        for order, part in enumerate(self.parts, 1):
            if not part.is_single:
                lists += 1
                turns |= dict.fromkeys(part.names, _Turn(lists))
                continue
            comparisons = (each.names for each in demands if each.law.function in COMPARISONS)
            before = part.needs.union(*(names for names in comparisons if part.name in names))
            after = max((turns[name].lists for name in before if name in turns), default=0)
            # A value that nothing depends on comes last, so that the dice can relate it to the lists.
            is_loose = (
                part.name not in used and isinstance(part.fields[0].kind, Number) and len(self.block) > 1
            )
            turns[part.name] = _Turn(last if is_loose else after, order)
        return turns

    def _turn(self, demand: Demand) -> _Turn:
        return max((self.turns[name] for name in demand.names if name in self.turns), default=_Turn(-1))

    def _across(self, names: Iterable[str]) -> list[Demand]:
        """Take the laws across the rows that speak of these names and of no others in the row."""
        own = set(names)
        taken = [each for each in self.unsure if own >= each.names & self.turns.keys() != set()]
        self.unsure = [each for each in self.unsure if each not in taken]
        return taken

    def _singles_step(self, lists: int, demands: Sequence[Demand], is_bulk: bool) -> Singles | None:
        fields = [each for name, each in self.singles.items() if self.turns[name].lists == lists]
        if not fields:
            return None
        variables = list(map(self._variable, fields))
        for variable in variables:
            own = (each for each in demands if self._turn(each) == self.turns[variable.name])
            variable.conditions = [Condition(each, self.names) for each in own]
        step = Singles(variables, self._across(each.name for each in fields) if is_bulk else [], self.company)
        match variables:
            case [start, end, *_] if start.slot.role is end.slot.role is Role.POSITION and not step.laws:
                step.ends = (
                    (start.name, end.name) if start.field.kind == end.field.kind and not start.peers else None
                )
        return step

    def _variable(self, each: Field) -> Variable:
        role = self.outside.roles.get(each.name, Role.SIZE if each.name.startswith(LENGTH) else Role.VALUE)
        is_size = role.is_size and isinstance(each.kind, Number)
        return Variable(each, Slot(each.name, role, is_size), self.names, self.spans.get(each.name))

    def _is_bulk(self, part: Part, own: Sequence[Demand]) -> bool:
        """Whether the list can be drawn for all rows as one: no cell depends on the row that it is in."""
        if part.statement:
            return isinstance(part.statement, OneOf) and all(self._is_for_each(part, each) for each in own)
        needs = {name for each in part.fields if isinstance(each.kind, Number) for name in each.needs}
        needs |= {name for each in own for name in each.names} - set(part.names)
        is_nested = part.count and (part.count.index or (part.holds_lists and is_string(part.fields[0])))
        return (
            not is_nested
            and needs.isdisjoint(self.spans)
            and all(self._is_for_each(part, each) for each in own)
        )

    def _is_for_each(self, part: Part, demand: Demand) -> bool:
        """Whether the law holds of the list just if it holds of each value, word or row in it."""
        law = demand.law
        if law.function == EACH or Trait.EACH_WORD in rule_of(law).traits:
            return True
        if isinstance(part.statement, OneOf) and not demand.is_stated:
            return True
        bare, measured = set(_bare_names(law)), set(_measured_names(law))
        are_cells = part.holds_lists and measured.isdisjoint(part.names)
        return (
            law.function in COMPARISONS
            and are_cells
            and not any(name in self.names.lists for name in bare - set(part.names))
        )

    def _list_step(
        self, part: Part, own: Sequence[Demand], later: set[str], is_bulk: bool
    ) -> tuple[Step, list[Demand]]:
        """The step, and what it asks of the values before it."""
        each = [_unwrapped(demand) for demand in own if self._is_for_each(part, demand)]
        across = [demand for demand in own if not self._is_for_each(part, demand)]
        inside = replace(
            self.outside,
            lengths=self.lengths,
            lists=self.names.lists,
            each=each,
            across=across,
            spans={},
            is_word=False,
        )
        if isinstance(part.statement, OneOf):
            return self._choice(part, part.statement, inside, is_bulk), []
        shared = self._across(part.names) if is_bulk else []
        assert part.count
        count = part.count
        height = count.span.low
        blamed = Field(LENGTH + part.name, Number(count.span), place=part.place)
        length = Length(
            count, blamed, formula(height, self.names.lists), row_formula(height, *self.names), part.least
        )
        if not part.holds_lists:
            return self._strings(part.fields[0], length, inside, shared), []
        inside = replace(
            inside,
            lists=inside.lists - set(part.names),
            spans=index_spans(count, height),
            across=[*across, *shared],
        )
        if isinstance(part.statement, Repeat):
            return self._repetition(part.statement, length, inside, later)
        row = _Planner(
            (Line(tuple(replace(each, count=None) for each in part.fields)),), replace(inside, is_word=True)
        )
        step = Arrays(list(part.names), length, row.plan())
        self.unsure += [each for each in row.unsure if each in shared]
        for demand in (each for each in row.unsure if each not in shared):
            self._check(demand)
        return step, row.passed_up()

    def passed_up(self) -> list[Demand]:
        return [
            each for each in self.unmet if not each.is_stated and each.names.isdisjoint(self.outside.spans)
        ]

    def _strings(self, text: Field, length: Length, inside: _Outside, shared: list[Demand]) -> Strings:
        assert isinstance(text.kind, Text)
        whole = [each for each in shared if Trait.WHOLE_WORDS in rule_of(each.law).traits]
        of_letters = [*inside.across, *(each for each in shared if each not in whole)]
        letter = replace(text, kind=Text(text.kind.alphabet, Span(1, 1)))
        outside = replace(inside, each=(), across=of_letters, lengths={})
        free = self.singles.get(LENGTH + text.name)
        is_untied = (
            free
            and not free.needs & self.spans.keys()
            and not any(free.name in law_names for law_names in self._tying)
        )
        longest = formula(self._known(text.kind.length.high) if is_untied else 0, self.names.lists)
        return Strings(
            text,
            length,
            _Planner((Line((letter,)),), outside).plan(),
            longest,
            [*inside.each, *whole],
            of_letters,
        )

    @property
    def _tying(self) -> Iterator[set[str]]:
        yield from (set(names_in(law)) for law in self.company.calls)
        yield from (set(part.needs) for part in self.parts if part.is_single or part.holds_lists)

    def _choice(self, part: Part, choice: OneOf, inside: _Outside, is_bulk: bool) -> Choice:
        forms = []
        for demand in inside.across:
            self._check(demand)
        for line in choice.lines:
            fields = tuple(each for each in line.fields[1:] if each.name in part.names)
            names, arrays = {each.name for each in fields}, {each.name for each in fields if each.count}
            each = [demand for demand in inside.each if demand.names & set(part.names) <= names]
            each += [demand for demand in inside.across if demand.names & set(part.names) <= arrays]
            across = [d for d in self.unsure if is_bulk and names >= d.names & self.turns.keys() != set()]
            spans = {name: span for name, span in self.spans.items() if name not in part.names}
            outside = replace(
                inside, each=each, across=across, spans=spans, lists=inside.lists - set(part.names)
            )
            codes = frozenset(code for code, own in choice.by_code.items() if own is line)
            forms.append((codes, _Planner((Line(fields),), outside).plan()))
        return Choice(choice.code_name, forms)

    def _repetition(
        self, repeat: Repeat, length: Length, inside: _Outside, later: set[str]
    ) -> tuple[Step, list[Demand]]:
        ledgers = [each for each in inside.across if Trait.BY_ROWS in rule_of(each.law).traits]
        across = [each for each in inside.across if each not in ledgers]
        row = _Planner(
            repeat.body, replace(inside, across=across, each=[*inside.each, *_not_closing(repeat, length)])
        )
        plan = row.plan()
        is_flat = bool(repeat.plain_line)
        for demand in (
            *row.unsure,
            *ledgers,
            *(each for each in inside.each if len(each.names) > 1 and not is_flat),
        ):
            self._check(demand)
        operands = [(each, _free_operands(repeat, each.names)) for each in ledgers]
        drawn = [(demand, list(map(self._variable, fields))) for demand, fields in operands if fields]
        exports = [
            name for name in later if name in self.turns and self.turns[name] == self.turns[repeat.key]
        ]
        return Repetition(repeat, length, plan, drawn, exports), row.passed_up()


def _unwrapped(demand: Demand) -> Demand:
    inner = demand.law.arguments[0]
    return demand._replace(law=inner) if demand.law.function == EACH and isinstance(inner, Call) else demand


def _bare_names(expr: Expr) -> Iterator[str]:
    """Those that stand for each of their values in turn."""
    if isinstance(expr, str):
        yield expr
    elif isinstance(expr, Call):
        for argument in expr.arguments[expr.function in MEASURES :]:
            yield from _bare_names(argument)


def _measured_names(expr: Expr) -> Iterator[str]:
    if isinstance(expr, Call):
        yield from names_in(*expr.arguments[: expr.function in MEASURES])
        for argument in expr.arguments:
            yield from _measured_names(argument)


def _not_closing(repeat: Repeat, length: Length) -> Iterator[Demand]:
    """A row must not start like the line that closes the repeat."""
    first = repeat.lines[0]
    fields = first.fields[: len(repeat.until)] if isinstance(first, Line) else ()
    is_alone = isinstance(first, Line) and all(each.count for each in first.fields[len(fields) :])
    if (
        repeat.until
        and is_alone
        and len(fields) == len(repeat.until)
        and not any(each.count for each in fields)
    ):
        values = (
            str(value) if isinstance(each.kind, Text) else value
            for each, value in zip(fields, repeat.until, strict=True)
        )
        names = call(TUPLE, *(each.name for each in fields))
        yield Demand(call("!=", names, call(TUPLE, *map(literal, values))), length.field)


def _free_operands(repeat: Repeat, names: set[str]) -> list[Field]:
    """The fields of these names, if their values can be set without regard to the rest of their rows."""
    fields = {each for each in own_fields(repeat.body) if each.name in names}
    used = {name for each in all_fields(repeat.body) for name in each.needs} | Shape(repeat.body).counters
    used |= {
        name
        for block in all_blocks(repeat.body)
        for each in block
        if isinstance(each, Where)
        for name in each.needs
    }
    varying = {*repeat.fields, repeat.count.index}
    is_free = all(
        isinstance(each.kind, Number)
        and each.is_integer
        and not each.count
        and each.needs.isdisjoint(varying)
        for each in fields
    )
    return list(fields) if is_free and len(fields) == len(names) and names.isdisjoint(used) else []
