"""Turn a shape into a plan: decide in what order its values are drawn, and which step meets each rule.

Single values are drawn as early as they can be, so that sizes are chosen together and with regard to the
rules on the lists that follow. Each law goes to the step that draws the last of its names. A stated law
that no step makes sure of is checked at the end of its block.
"""

import weakref
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from duipai.shapes.dice import NameRole, Slot
from duipai.shapes.draw.demands import Demand, not_closing, with_implied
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
from duipai.shapes.draw.variables import Condition, NamesInSight, Variable
from duipai.shapes.expressions import COMPARISONS, Expr, call, formula, names_in, row_formula, substituted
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
    conditions_of,
    own_fields,
)
from duipai.shapes.traits import Trait

# By the identity of their shapes, which are slow to hash and must stay picklable.
_PLANS: dict[int, Plan] = {}


def plan_of(shape: Shape) -> Plan:
    if not (plan := _PLANS.get(id(shape))):
        plan = _PLANS[id(shape)] = _Planner(shape.body, _Outside(roles_in(shape))).plan()
        weakref.finalize(shape, _PLANS.pop, id(shape), None)
    return plan


@dataclass(frozen=True)
class _Outside:
    """What the blocks around one hand to it."""

    roles: Mapping[str, NameRole]
    lengths: Mapping[Expr, Expr] = field(default_factory=dict)  # for each `len(s)` in sight
    lists: frozenset[str] = frozenset()  # the names in sight that are lists
    spans: Spans = field(default_factory=dict)  # of the columns that its rows already have
    each: Sequence[Demand] = ()  # for every row
    across: Sequence[Demand] = ()  # for all its rows together
    is_word: bool = False  # it is one value of an array


class _Turn(NamedTuple):
    """When something is drawn: as the nth list, or as a single value between that list and the next."""

    lists: int
    single: int = 0


_BEFORE_THE_BLOCK = _Turn(-1)


class _Planner:
    """Plans one block, and through other planners the blocks in it."""

    def __init__(self, block: Block, outside: _Outside) -> None:
        self._block, self._outside = block, outside
        self._lengths = dict(outside.lengths)
        for each in own_fields(tuple(line for line in block if isinstance(line, Line))):
            if each.length:
                self._lengths[call("len", each.name)] = self._known(length_of(each.name, each.length))
        ruled = {name for each in outside.across for name in each.names}
        self._parts = parts_of(block, self._known, outside.is_word, ruled)
        self._lists = [part for part in self._parts if not part.is_single]
        self._operands = {name for part in self._lists if part.is_choice for name in part.names}
        self._spans = with_spans(outside.spans, (each for part in self._parts for each in part.fields))
        own_lists = {name for part in self._lists if part.holds_lists for name in part.names}
        self._names = NamesInSight(self._spans, outside.lists | own_lists)
        self._checks: dict[Where, None] = {}
        demands = self._gather()
        self._company = company_of(block, (each.law for each in (*demands, *outside.across)))
        self._turns = self._take_turns(demands, ruled)
        self._demands = [each for each in demands if self._can_be_drawn(each)]
        for demand in (each for each in demands if each not in self._demands):
            self._check(demand)
        implied = (each for each in demands if not each.is_stated and each.names.isdisjoint(outside.spans))
        self.passed_up = [each for each in implied if self._turn(each) == _BEFORE_THE_BLOCK]
        self.unsure = list(outside.across)  # the laws across its rows that it does not make sure of

    def plan(self) -> Plan:
        steps: dict[int, Step] = {}
        bulk_lists = 0
        for number, part in enumerate(self._lists, 1):
            is_bulk = bulk_lists == number - 1 and self._is_bulk(part)
            bulk_lists += is_bulk
            steps[number] = self._list_step(part, is_bulk)
        bulk: list[Step] = []
        rest: list[Step] = []
        for number in range(len(self._lists) + 1):
            singles = self._singles_step(number, is_bulk=number <= bulk_lists)
            (bulk if number <= bulk_lists else rest).extend(filter(None, (steps.get(number), singles)))
        across = self._outside.across
        return Plan(
            [name for part in self._parts for name in part.kept],
            bulk,
            rest,
            list(self._checks),
            has_lists=not all(part.is_choice for part in self._lists),
            spans_rows=any(each not in self.unsure or each.names & self._operands for each in across),
        )

    def _known(self, expr: Expr) -> Expr:
        return substituted(expr, self._lengths)

    def _gather(self) -> list[Demand]:
        wheres = (each for each in self._block if isinstance(each, Where))
        stated = [Demand(each.condition, each, is_stated=True) for each in wheres]
        given = [each.with_lengths(self._lengths) for each in (*stated, *self._outside.each)]
        sizes = {name for name, role in self._outside.roles.items() if role.is_size}
        outline = outline_of(self._block, (each.law for each in given), self._lengths, sizes)
        demands = []
        for demand, is_left_to_rows in with_implied(given, outline, self._lengths):
            if is_left_to_rows:
                self._check(demand)
            else:
                demands.append(demand)
        return demands

    def _check(self, demand: Demand) -> None:
        if demand.is_stated and isinstance(where := demand.origin, Where):
            self._checks[where if where in self._block else replace(where, condition=demand.law)] = None

    def _take_turns(self, demands: Sequence[Demand], ruled: set[str]) -> dict[str, _Turn]:
        turns: dict[str, _Turn] = {}
        used = ruled.union(*(each.names for each in demands), *(part.needs for part in self._parts))
        comparisons = [each.names for each in demands if each.law.function in COMPARISONS]
        for order, part in enumerate(self._parts, 1):
            if not part.is_single:
                turns |= dict.fromkeys(part.names, _Turn(self._lists.index(part) + 1))
            elif part.name in used or not isinstance(part.fields[0].kind, Number) or len(self._block) == 1:
                before = part.needs.union(*(names for names in comparisons if part.name in names))
                after = max((turns[name].lists for name in before if name in turns), default=0)
                turns[part.name] = _Turn(after, order)
            else:
                # A number that nothing depends on comes last, so that the dice can relate it to the lists.
                turns[part.name] = _Turn(len(self._lists), order)
        return turns

    def _turn(self, demand: Demand) -> _Turn:
        return max(
            (self._turns.get(name, _BEFORE_THE_BLOCK) for name in demand.names), default=_BEFORE_THE_BLOCK
        )

    def _can_be_drawn(self, demand: Demand) -> bool:
        """Tell whether an operand can be drawn by itself. Later steps cannot see it in every line."""
        turn = self._turn(demand)
        return turn != _BEFORE_THE_BLOCK and all(
            self._turns[name] == turn for name in demand.names & self._operands
        )

    def _own(self, name: str) -> list[Demand]:
        """Return the demands on the step that draws this name."""
        return [each for each in self._demands if self._turn(each) == self._turns[name]]

    def _across(self, names: Collection[str]) -> list[Demand]:
        """Return the laws across the rows that speak of these names, and of no others in the row."""
        return [
            each for each in self.unsure if (own := each.names & self._turns.keys()) and own <= set(names)
        ]

    def _take_across(self, names: Collection[str]) -> list[Demand]:
        taken = self._across(names)
        self.unsure = [each for each in self.unsure if each not in taken]
        return taken

    def _singles_step(self, lists: int, is_bulk: bool) -> Singles | None:
        parts = [part for part in self._parts if part.is_single and self._turns[part.name].lists == lists]
        variables = [self._variable(part.fields[0]) for part in parts]
        for variable in variables:
            variable.conditions = [Condition(each, self._names) for each in self._own(variable.name)]
        laws = self._take_across([part.name for part in parts]) if is_bulk else []
        return Singles(variables, laws, self._company) if variables else None

    def _variable(self, each: Field) -> Variable:
        role = self._outside.roles.get(
            each.name, NameRole.SIZE if each.name.startswith(LENGTH) else NameRole.VALUE
        )
        is_size = role.is_size and isinstance(each.kind, Number)
        return Variable(each, Slot(each.name, role, is_size), self._names, self._spans.get(each.name))

    def _is_for_each(self, part: Part, demand: Demand) -> bool:
        return (part.is_choice and not demand.is_stated) or demand.is_for_each(part.names, self._names.lists)

    def _is_bulk(self, part: Part) -> bool:
        """Tell whether the list can be drawn for all rows as one: no cell depends on its row."""
        own = self._own(part.name)
        if not all(self._is_for_each(part, each) for each in own):
            return False
        if part.statement:
            return part.is_choice
        needs = {name for each in part.fields if isinstance(each.kind, Number) for name in each.needs}
        needs |= {name for each in own for name in each.names}.difference(part.names)
        is_nested = len(part.kept) > len(part.fields) or (part.holds_lists and is_string(part.fields[0]))
        return not is_nested and needs.isdisjoint(self._spans)

    def _list_step(self, part: Part, is_bulk: bool) -> Step:
        own = self._own(part.name)
        each = [demand.in_a_row() for demand in own if self._is_for_each(part, demand)]
        across = [demand for demand in own if not self._is_for_each(part, demand)]
        lists = self._names.lists.difference(part.names)
        inside = _Outside(self._outside.roles, self._lengths, lists, {}, each, across)
        if isinstance(part.statement, OneOf):
            return self._choice(part, part.statement, inside, is_bulk)
        assert part.count
        height, blamed = (
            part.count.span.low,
            Field(LENGTH + part.name, Number(part.count.span), place=part.place),
        )
        formulas = formula(height, self._names.lists), row_formula(height, *self._names)
        length = Length(part.count, blamed, *formulas, part.least)
        shared = self._take_across(part.names) if is_bulk else []
        if not part.holds_lists:
            return self._strings(part.fields[0], length, inside, shared)
        # A law that follows the rows in order is met after they are drawn, if at all.
        ledgers = [demand for demand in across if demand.has(Trait.BY_ROWS)]
        across = [demand for demand in (*across, *shared) if demand not in ledgers]
        for demand in ledgers:
            self._check(demand)
        inside = replace(inside, spans=index_spans(part.count, height), across=across)
        if isinstance(part.statement, Repeat):
            return self._repetition(part.statement, length, inside, ledgers)
        row = Line(tuple(replace(array, count=None) for array in part.fields))
        return Arrays(part.names, length, self._inner((row,), replace(inside, is_word=True), shared))

    def _inner(self, block: Block, inside: _Outside, shared: Sequence[Demand] = ()) -> Plan:
        """Plan the rows of a list, and take back what they cannot see to."""
        planner = _Planner(block, inside)
        plan = planner.plan()
        for demand in planner.unsure:
            if demand in shared:
                self.unsure.append(demand)
            else:
                self._check(demand)
        for demand in planner.passed_up:
            if self._can_be_drawn(demand):
                self._demands.append(demand)
            elif demand.names.isdisjoint(self._spans):
                self.passed_up.append(demand)
        return plan

    def _strings(self, text: Field, length: Length, inside: _Outside, shared: list[Demand]) -> Strings:
        assert isinstance(text.kind, Text)
        of_words = [each for each in shared if each.has(Trait.WHOLE_WORDS)]
        of_letters = [*inside.across, *(each for each in shared if each not in of_words)]
        letter = Line((replace(text, kind=Text(text.kind.alphabet, Span(1, 1))),))
        letters = _Planner((letter,), replace(inside, each=(), across=of_letters, lengths={})).plan()
        # A word may grow beyond its drawn length only if nothing else depends on that.
        tied = set(names_in(*self._company.calls)).union(
            *(p.needs for p in self._parts if p.name != text.name)
        )
        is_free = text.kind.length.exact is None and LENGTH + text.name not in tied
        may_grow = is_free and text.needs.isdisjoint(self._spans)
        longest = formula(self._known(text.kind.length.high) if may_grow else 0, self._names.lists)
        return Strings(text, length, letters, longest, [*inside.each, *of_words], of_letters)

    def _choice(self, part: Part, choice: OneOf, inside: _Outside, is_bulk: bool) -> Choice:
        for demand in inside.across:
            self._check(demand)
        spans = {name: span for name, span in self._spans.items() if name not in part.names}
        forms = []
        for line in choice.lines:
            fields = tuple(each for each in line.fields[1:] if each.name in part.names)
            names, arrays = {each.name for each in fields}, {each.name for each in fields if each.count}
            each = [demand for demand in inside.each if demand.names.intersection(part.names) <= names]
            each += [demand for demand in inside.across if demand.names.intersection(part.names) <= arrays]
            # A count or a total that several forms add to cannot be met by each of them alone.
            elsewhere = {f.name for other in choice.lines if other is not line for f in other.fields}
            across = [
                demand
                for demand in (self._across(names) if is_bulk else ())
                if demand.law.function not in COMPARISONS or demand.names.isdisjoint(elsewhere)
            ]
            plan = _Planner((Line(fields),), replace(inside, each=each, across=across, spans=spans)).plan()
            forms.append((frozenset(code for code, own in choice.by_code.items() if own is line), plan))
        return Choice(choice.code_name, forms)

    def _repetition(
        self, repeat: Repeat, length: Length, inside: _Outside, ledgers: list[Demand]
    ) -> Repetition:
        # Lists of different depths are compared in input order, which need not be row by row.
        for demand in (each for each in inside.each if len(each.names) > 1 and not repeat.plain_line):
            self._check(demand)
        row = self._inner(
            repeat.body, replace(inside, each=[*inside.each, *not_closing(repeat, length.field)])
        )
        operands = [(each, _free_operands(repeat, each.names)) for each in ledgers]
        drawn = [(demand, list(map(self._variable, fields))) for demand, fields in operands if fields]
        turn = self._turns[repeat.key]
        later = {name for each in self._demands if self._turn(each) > turn for name in each.names}
        return Repetition(
            repeat, length, row, drawn, [name for name in later if self._turns.get(name) == turn]
        )


def _free_operands(repeat: Repeat, names: set[str]) -> list[Field]:
    """Return the fields of these names, if they are integers that can be set without regard to their rows."""
    laws = (law for block in all_blocks(repeat.body) for law in conditions_of(block))
    used = Shape(repeat.body).counters.union(
        names_in(*laws), *(each.needs for each in all_fields(repeat.body))
    )
    fields = {each for each in own_fields(repeat.body) if each.name in names}
    varying = {*repeat.fields, repeat.count.index}
    free = [f for f in fields if isinstance(f.kind, Number) and f.is_integer and f.needs.isdisjoint(varying)]
    return free if len(free) == len(fields) == len(names) and names.isdisjoint(used) else []
