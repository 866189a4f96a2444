"""Add to each block the rules that all of its samples obey, by showing each of its parts to every rule."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from duipai.shapes import subjects
from duipai.shapes.evidence import Observations, index_name, position_name, table_name
from duipai.shapes.expressions import Call, call, names_in
from duipai.shapes.model import (
    Block,
    Count,
    Field,
    Line,
    Number,
    OneOf,
    Repeat,
    Statement,
    Text,
    Where,
    lines_of,
)
from duipai.shapes.pointers import Pointers
from duipai.shapes.records import Record
from duipai.shapes.rules import RULES, having, holds, rule_of
from duipai.shapes.subjects import LEAST_LISTS, LEAST_VALUES, Findings, Subject, Trials
from duipai.shapes.traits import Trait


class LawLearner:
    def __init__(self, evidence: Observations, records: list[Record]) -> None:
        self._evidence = evidence
        self._outermost = Trials(evidence, records, records, holds)
        self._inner: dict[str, Trials] = {}

    def learn(self, block: Block, careful: bool) -> Block:
        """If `careful`, also with the rules that are only likely."""
        return self._block(block, Findings(self._outermost, Pointers(block), careful))

    def _block(self, block: Block, known: Findings) -> Block:
        learned: list[Statement] = []
        for statement in block:
            if isinstance(statement, Repeat):
                laws = _proposed(_table_subjects(known, statement))
                statement = self._repeat(statement, known, laws)
            else:
                laws = _proposed(_line_subjects(known, statement))
            if isinstance(statement, Line):
                fields = (
                    replace(f, count=f.count and _indexed(known, f.count, [f], laws))
                    for f in statement.fields
                )
                statement = Line(tuple(fields))
            learned += [statement, *map(Where, laws)]
        return (*learned, *map(Where, _proposed([subjects.Whole(known, block)])))

    def _repeat(self, repeat: Repeat, outer: Findings, laws: list[Call]) -> Repeat:
        inner = Findings(self._trials_inside(repeat), outer.pointers, outer.careful)
        implied = [Where(call("!=", *law.arguments)) for law in having(Trait.LOOPLESS, laws)]
        body = tuple(each for each in self._block(repeat.body, inner) if each not in implied)
        if (
            len(outer.trials.records) >= LEAST_LISTS
            and not having(Trait.TREE | Trait.CHILDREN, laws)
            and (others := _proposed([subjects.Row(inner, repeat)]))
        ):
            count = replace(repeat.count, index=position_name(repeat))
            return replace(repeat, count=count, body=(*body, *map(Where, others)))
        return replace(repeat, count=_indexed(outer, repeat.count, repeat.fields.values(), laws), body=body)

    def _trials_inside(self, repeat: Repeat) -> Trials:
        name, first = table_name(repeat), repeat.body[0]
        if name not in self._inner:
            rows = [row for table in self._evidence.of[name].values for row in table]
            anchor = table_name(first) if isinstance(first, Repeat) else repeat.key[1:]
            self._inner[name] = Trials(self._evidence, rows, self._evidence.of[anchor].scopes, holds)
        return self._inner[name]


def _proposed(parts: Iterable[Subject]) -> list[Call]:
    laws: list[Call] = []
    for subject in parts:
        for rule in RULES.values():
            for law in rule.propose(subject):
                if law not in subject.block.laws:
                    subject.found[law] = subject.block.laws[law] = rule_of(law).traits
                    laws.append(law)
    return laws


def _line_subjects(known: Findings, statement: Statement) -> Iterator[Subject]:
    for line in lines_of(statement):
        yield subjects.Neighbours(known, line)
    for field in statement.fields if isinstance(statement, Line) else ():
        kind = field.kind
        if field.count:
            yield subjects.Series(known, field, field.count)
            if isinstance(kind, Text):
                yield subjects.WordList(known, field)
        elif isinstance(kind, Text) and kind.length.exact != 1:
            yield subjects.String(known, field)
        elif isinstance(kind, Number):
            yield subjects.Single(known, field)
        if isinstance(kind, Number):
            known.arrays += [field] if field.count else []
            known.integers += [field] if field.is_integer else []


def _table_subjects(known: Findings, repeat: Repeat) -> Iterator[Subject]:
    match repeat.body:
        case [OneOf() as choice]:
            yield subjects.Operations(known, choice)
            yield from (subjects.Operand(known, each) for each in _numbers(repeat.fields.values()))
        case [Line(fields)]:
            rows = [each for each in fields if each.count or _is_grid_row(each)]
            yield from _column_subjects(known, repeat, [each for each in fields if each not in rows])
            for field in rows:
                yield (matrix := subjects.Matrix(known, field, repeat))
                if not field.count:
                    yield subjects.Map(known, field)
                known.grids += [field] if matrix.is_even else []
            known.arrays += _numbers(fields) if len(fields) == 1 else []


def _column_subjects(known: Findings, repeat: Repeat, fields: list[Field]) -> Iterator[Subject]:
    trials, size_of = known.trials, known.pointers.size_of
    match [each for each in fields if each.name in size_of]:
        case [start, end, *_] if size_of[start.name] == size_of[end.name] and len(trials.values(start)) > 1:
            if not known.having(Trait.GRAPH | Trait.CHILDREN):
                yield subjects.Edges(known, repeat, start, end, size_of[start.name])
    children = set(names_in(*known.having(Trait.CHILDREN)))
    fields = [each for each in fields if each.name not in children]
    yield from (subjects.Series(known, field, repeat.count) for field in fields)
    match _numbers(fields):
        case [first, second, *_] if len(trials.values(first)) >= 2 * LEAST_VALUES:
            if max(map(len, trials.columns(first.name))) > 1:
                yield subjects.Pairs(known, repeat, (first.name, second.name))


def _numbers(fields: Iterable[Field]) -> list[Field]:
    return [each for each in fields if isinstance(each.kind, Number) and not each.count]


def _is_grid_row(field: Field) -> bool:
    return isinstance(field.kind, Text) and not isinstance(field.kind.length.exact, int | None)


def _indexed(known: Findings, count: Count, fields: Iterable[Field], laws: list[Call]) -> Count:
    """Return the count, with a name for its position if a law needs one."""
    index = next((name for name in map(index_name, fields) if name in set(names_in(*laws))), None)
    return Count(count.span, index, known.first_position(count)) if index else count
