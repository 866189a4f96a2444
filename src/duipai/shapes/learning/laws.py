"""Add to a block each rule that all of its samples obey."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import permutations
from typing import Any

from duipai.shapes.expressions import Call, Expr, Word, call, evaluate, names_in, split_offset
from duipai.shapes.learning.evidence import Evidence, table_name
from duipai.shapes.model import (
    Block,
    Count,
    Field,
    Line,
    Number,
    OneOf,
    Repeat,
    Rule,
    Statement,
    Text,
    lines_of,
)
from duipai.shapes.pointers import Pointers
from duipai.shapes.records import Record, column, holds
from duipai.shapes.rules import RULES, cells

_BRACKETS = ("()", "[]", "{}")
_LEAST_EVIDENCE = 4  # values; fewer obey almost any rule by chance


class LawLearner:
    """Asks each question of the samples once, however many shapes are made of one layout."""

    def __init__(self, evidence: Evidence, records: list[Record]) -> None:
        self.evidence = evidence
        self.records = records
        self.answers: dict[tuple[str, Call], bool] = {}

    def learn(self, block: Block, careful: bool) -> Block:
        return _BlockLaws(self, Pointers(block), "", self.records, self.records, careful).learn(block)


class _BlockLaws:
    def __init__(
        self,
        learner: LawLearner,
        pointers: Pointers,
        name: str,
        records: list[Record],
        scopes: list[Record],
        careful: bool,
    ) -> None:
        self.learner = learner
        self.pointers = pointers
        self.name = name
        self.records = records
        self.scopes = scopes
        self.careful = careful
        self.arrays: list[Field] = []
        self.singles: list[Field] = []
        self.edges: tuple[str, str] | None = None

    def learn(self, block: Block) -> Block:
        learned: list[Statement] = []
        for statement in block:
            if isinstance(statement, Repeat):
                laws = list(self._table(statement))
                learned.append(self._inside(statement, laws))
            else:
                laws = [
                    law
                    for line in lines_of(statement)
                    for law in self._line(line, isinstance(statement, OneOf))
                ]
                if isinstance(statement, Line):
                    fields = (
                        replace(f, count=f.count and self._indexed(f.count, [f], laws))
                        for f in statement.fields
                    )
                    statement = Line(tuple(fields))
                learned.append(statement)
            learned.extend(map(Rule, laws))
        return tuple(learned)

    def _inside(self, repeat: Repeat, outer_laws: list[Call]) -> Repeat:
        name = table_name(repeat)
        rows = [row for table in self.learner.evidence.of[name].values for row in table]
        first = repeat.body[0]
        anchor = table_name(first) if isinstance(first, Repeat) else repeat.key[1:]
        inner = _BlockLaws(
            self.learner, self.pointers, name, rows, self.learner.evidence.of[anchor].scopes, self.careful
        )
        loopless = {
            law.arguments[:2] for law in outer_laws if law.function in ("tree", "forest", "simple", "acyclic")
        }
        body = tuple(
            each
            for each in inner.learn(repeat.body)
            if not (isinstance(each, Rule) and each.condition.arguments in loopless)
        )
        return Repeat(self._indexed(repeat.count, repeat.fields.values(), outer_laws), body)

    def _true(self, law: Call) -> bool:
        answers = self.learner.answers
        if (self.name, law) not in answers:
            rule, pairs = Rule(law), zip(self.records, self.scopes, strict=True)
            answers[self.name, law] = all(holds(rule, record, scope) for record, scope in pairs)
        return answers[self.name, law]

    def _first_true(self, *laws: Call) -> list[Call]:
        return next(([law] for law in laws if self._true(law)), [])

    def _values(self, field: Field) -> list[Any]:
        values = self.learner.evidence.of[field.name].values
        return [value for array in values for value in array] if field.count else values

    def _line(self, line: Line, optional: bool) -> Iterator[Call]:
        before = [] if optional else self.singles
        for field in line.fields:
            if field.count and not optional:
                yield from self._sequence(field, field.count)
                self.arrays.append(field)
            elif isinstance(field.kind, Text) and not optional and field.kind.length.exact != 1:
                yield from self._order(field) or self._letters(field, field.kind, whole=True)
            elif isinstance(field.kind, Number) and not field.count:
                yield from self._single(field, before, optional)
                before.append(field)

    def _single(self, field: Field, before: list[Field], optional: bool) -> Iterator[Call]:
        name, values = field.name, self._values(field)
        for other in before[-1:]:
            size = self.pointers.size_of.get(name)
            alike = size is not None and size == self.pointers.size_of.get(other.name)
            if alike and other.name not in field.needs and len(values) >= _LEAST_EVIDENCE:
                yield from self._first_true(call("!=", other.name, name))
        if optional or not isinstance(values[0], int):
            return
        different = set(values)
        if len(different) >= 8 or (
            len(different) == 1 and values[0] > 10 and field.name in self.pointers.sizes
        ):
            parities = [1] if len(different) == 1 else [0, 1]
            prime = [call("prime", name)] if len(different) > 1 else []
            laws = [*prime, *(call("=", call("%", name, 2), parity) for parity in parities)]
            yield from self._first_true(*laws) if len(different) > 1 or self.careful else ()
        yield from self._nonzero(field, different)

    def _nonzero(self, field: Field, different: set[Any]) -> Iterator[Call]:
        if isinstance(field.kind, Number) and {-1, 1} <= different and 0 not in different:
            yield call("!=", field.name, 0)

    def _order(self, field: Field) -> list[Call]:
        sequences = [column(record, field.name) for record in self.records[:200]]
        if isinstance(field.kind, Text) and field.name in self.records[0] and not field.count:
            sequences = [cells(each) for each in sequences]
        if sum(len(set(each)) - 1 for each in sequences if each) < _LEAST_EVIDENCE:
            return []
        laws = self._first_true(*(call(name, field.name) for name in ("increasing", "sorted", "descending")))
        if not laws or laws[0].function == "descending":
            laws += self._first_true(call("distinct", field.name))
        return laws

    def _sequence(self, field: Field, count: Count) -> Iterator[Call]:
        """The laws of an array, or of a column of a table."""
        yield from (order := self._order(field))
        if not isinstance(field.kind, Number) or field.kind.decimals:
            return
        different = set(self._values(field))
        if field.count:
            yield from self._nonzero(field, different)
        if order or len(different) < 2:
            return
        size, offset = split_offset(count.span.high)
        if self.pointers.size_of.get(field.name) == size and offset in (0, -1):
            if count.index not in field.needs and self._is_parent_list(field, count):
                yield call("tree", count.index or _index_for(field), field.name)
            if min(different) <= 0 and not offset:
                yield from self._first_true(call("=", call("count", field.name, min(different)), 1))
        yield from self._among(field)

    def _is_parent_list(self, field: Field, count: Count) -> bool:
        first = self._first_vertex(count)
        lists = [column(record, field.name) for record in self.records]
        is_tree = RULES["tree"].apply
        return max(map(len, lists)) > 2 and all(
            is_tree(range(first, first + len(each)), each) for each in lists
        )

    def _first_vertex(self, count: Count) -> int:
        size, offset = split_offset(count.span.high)
        return count.first if count.index else self.pointers.base[size] - offset

    def _indexed(self, count: Count, fields: Iterable[Field], laws: list[Call]) -> Count:
        """The count, with a name for its position if a law needs one."""
        index = next((name for name in map(_index_for, fields) if name in set(names_in(*laws))), None)
        return Count(count.span, index, self._first_vertex(count)) if index else count

    def _among(self, field: Field) -> list[Call]:
        """Queries that only name values of an array, where chance would often have named others."""
        for array in self.arrays:
            if isinstance(array.kind, Number) and self._true(call("among", field.name, array.name)):
                everything = set(self._values(array))
                shares = [len(set(record[array.name])) / len(everything) for record in self.records]
                if sum(shares) < 0.8 * len(shares):
                    return [call("among", field.name, array.name)]
        return []

    def _letters(self, field: Field, kind: Text, whole: bool) -> Iterator[Call]:
        """The laws of one string or, if not `whole`, of a grid."""
        name, texts = field.name, [cells(column(record, field.name)) for record in self.records]
        for opening, closing in _BRACKETS:
            if opening in kind.alphabet and closing in kind.alphabet:
                yield from self._first_true(call("balanced", name, Word(opening), Word(closing)))
        if max(map(len, texts)) <= _LEAST_EVIDENCE or len(kind.alphabet) < 2:
            return
        counts = Counter(texts[0])
        marks = [
            letter for letter in kind.alphabet if 0 < counts[letter] <= 2 and (len(texts) > 2 or not whole)
        ]
        marks = [
            mark for mark in marks if self._true(call("=", call("count", name, Word(mark)), counts[mark]))
        ]
        yield from (call("=", call("count", name, Word(mark)), counts[mark]) for mark in marks)
        if len(texts) < 10:
            return
        if self.careful and not whole and len(kind.alphabet) <= 4:
            for letter in set(kind.alphabet).difference(marks) - set(max(counts, key=counts.__getitem__)):
                yield from self._first_true(call(">=", call("count", name, Word(letter)), 1))
        for end, position in (("first", 0), ("last", -1)):
            laws = [call("=", call(end, name), Word(texts[0][position]))] if texts[0] else []
            if end == "first" and kind.alphabet.isdigit() and "0" in kind.alphabet:
                laws.append(call("!=", call(end, name), Word("0")))
            if not any(opening in kind.alphabet for opening, _closing in _BRACKETS):
                yield from self._first_true(*laws)

    def _table(self, repeat: Repeat) -> Iterator[Call]:
        body = repeat.body[0]
        if len(repeat.body) > 1:
            return
        if isinstance(body, OneOf):
            yield from self._operations(body)
        elif isinstance(body, Line):
            singles = [each for each in body.fields if not each.count and not _is_grid_row(each)]
            edges = list(self._edges(repeat, singles))
            laws = [law for field in singles for law in self._sequence(field, repeat.count)]
            yield from edges + laws + self._pairs(singles, edges + laws)
            for field in body.fields:
                if field not in singles:
                    yield from self._grid(field, repeat)

    def _grid(self, field: Field, repeat: Repeat) -> Iterator[Call]:
        kind, name = field.kind, field.name
        width = field.count.span if field.count else kind.length if isinstance(kind, Text) else None
        if isinstance(kind, Text) and not field.count:
            yield from self._letters(field, kind, whole=False)
        if width == repeat.count.span and len(self.records[0][repeat.key]) > 2:
            corner = cells(column(self.records[0], name))[0]
            yield from self._first_true(call("symmetric", name))
            if isinstance(corner, str | int):
                yield from self._first_true(call("diagonal", name, _literal(corner)))
        elif field.count and not field.count.needs & repeat.fields.keys():
            yield from self._first_true(call("distinct", name))

    def _edges(self, repeat: Repeat, fields: list[Field]) -> Iterator[Call]:
        ends = [each for each in fields if each.name in self.pointers.size_of][:2]
        sizes = {self.pointers.size_of[each.name] for each in ends}
        if len(ends) < 2 or len(sizes) > 1 or self.edges or len(self._values(ends[0])) < 2:
            return
        pair, size = (ends[0].name, ends[1].name), sizes.pop()
        is_tree = split_offset(repeat.count.span.high) == (size, -1) and self._true(call("tree", *pair))
        laws = (
            [call("tree", *pair)]
            if is_tree
            else self._first_true(call("forest", *pair), call("simple", *pair))
        )
        if not is_tree and (laws or not self.arrays or self._true(call("!=", *pair))):
            laws += self._first_true(call("connected", *pair, size))
            if not set(pair) & (ends[0].needs | ends[1].needs) and not any(
                law.function == "forest" for law in laws
            ):
                laws += self._first_true(call("acyclic", *pair))
            laws += (
                self._reachable(pair, size)
                if not any(law.function == "connected" for law in laws) or self._true(call("acyclic", *pair))
                else []
            )
        if laws:
            self.edges = pair
        yield from laws

    def _reachable(self, pair: tuple[str, str], size: Expr) -> list[Call]:
        base = self.pointers.base[size]
        return self._first_true(call("reachable", *pair, base, size if base else call("-", size, 1)))

    def _pairs(self, fields: list[Field], known: list[Call]) -> list[Call]:
        names = [each.name for each in fields if isinstance(each.kind, Number)]
        if len(names) < 2 or len(self._values(fields[0])) < 2 * _LEAST_EVIDENCE:
            return []
        pair = names[:2]
        laws = self._first_true(call("increasing", *pair), call("sorted", *pair))
        unique = ("tree", "forest", "simple", "distinct", "increasing")
        if any(law.function in unique and law.arguments[0] in pair for law in known + laws):
            return laws
        return laws + self._first_true(call("distinct", *pair))

    def _operations(self, choice: OneOf) -> Iterator[Call]:
        if len(self.learner.evidence.of[choice.code_name].values) < 30:
            return
        name, codes = choice.code_name, [_literal(code) for code in choice.by_code]
        for push, pop in permutations(codes, 2):
            if self._true(call("stack", name, push, pop)) and self._runs_empty(name, push, pop):
                peeks = [each for each in codes if each not in (push, pop)]
                peeks = [each for each in peeks if self._true(call("stack", name, push, pop, each))]
                yield call("stack", name, push, pop, *peeks)
        numbers = [
            [each for each in line.fields[1:] if isinstance(each.kind, Number)] for line in choice.lines
        ]
        for removed, added in permutations([each[0] for each in numbers if len(each) == 1], 2):
            yield from self._first_true(call("removes", removed.name, added.name))
        for field in (field for each in numbers for field in each if not field.count):
            yield from self._order(field) if self._true(call("sorted", field.name)) else self._among(field)

    def _runs_empty(self, name: str, push: Expr, pop: Expr) -> bool:
        """Whether a pop ever takes the last thing; if none does, the pushes may just be more frequent."""
        steps = {evaluate(push, {}): 1, evaluate(pop, {}): -1}
        for record in self.records:
            depth = 0
            for code in column(record, name):
                depth += steps.get(code, 0)
                if not depth and steps.get(code) == -1:
                    return True
        return False


def _is_grid_row(field: Field) -> bool:
    return isinstance(field.kind, Text) and not isinstance(field.kind.length.exact, int | None)


def _literal(value: int | str) -> Expr:
    return Word(value) if isinstance(value, str) else value


def _index_for(field: Field) -> str:
    return "i_" + field.name
