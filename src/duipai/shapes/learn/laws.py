"""Add to each block the rules that all of its samples obey."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, pairwise

from duipai.shapes.expressions import Call, Expr, call, names_in, split_offset
from duipai.shapes.learn.evidence import Evidence, index_name, position_name, table_name
from duipai.shapes.learn.grid_laws import cell_laws, grid_laws, has_even_rows
from duipai.shapes.learn.number_laws import array_laws, line_laws
from duipai.shapes.learn.table_laws import graph_laws, operation_laws, pair_laws, path_laws
from duipai.shapes.learn.text_laws import string_laws, word_laws
from duipai.shapes.learn.trials import LEAST_EVIDENCE, Trials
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
    own_fields,
)
from duipai.shapes.pointers import Pointers
from duipai.shapes.records import Record
from duipai.shapes.rules import RULES, cells

_LOOPLESS = ("tree", "forest", "simple", "acyclic")
_LEAST_POINTS = 500
_LEAST_LISTS = 10
_LEAST_REPEATS = 8  # that chance would have made


class LawLearner:
    def __init__(self, evidence: Evidence, records: list[Record]) -> None:
        self._evidence = evidence
        self._outermost = Trials(evidence, records, records)
        self._inner: dict[str, Trials] = {}

    def learn(self, block: Block, careful: bool) -> Block:
        """If `careful`, also with the rules that are only likely."""
        return _BlockLaws(self, self._outermost, Pointers(block), careful).learn(block)

    def trials_inside(self, repeat: Repeat) -> Trials:
        name, first = table_name(repeat), repeat.body[0]
        if name not in self._inner:
            rows = [row for table in self._evidence.of[name].values for row in table]
            anchor = table_name(first) if isinstance(first, Repeat) else repeat.key[1:]
            self._inner[name] = Trials(self._evidence, rows, self._evidence.of[anchor].scopes)
        return self._inner[name]


class _BlockLaws:
    def __init__(self, learner: LawLearner, trials: Trials, pointers: Pointers, careful: bool) -> None:
        self.learner = learner
        self.trials = trials
        self.pointers = pointers
        self.careful = careful
        self.arrays: list[Field] = []
        self.integers: list[Field] = []  # the single ones and the arrays, on the lines so far
        self.grids: list[Field] = []
        self.graph: list[Call] = []

    def learn(self, block: Block) -> Block:
        learned: list[Statement] = []
        for statement in block:
            if isinstance(statement, Repeat):
                laws = list(self._table(statement))
                statement = self._inside(statement, laws)
            else:
                laws = [law for line in lines_of(statement) for law in self._within_line(line)]
            if isinstance(statement, Line):
                laws += [law for field in statement.fields for law in self._field(field)]
                laws += self._between_integers(statement, laws)
                fields = (
                    replace(f, count=f.count and self._indexed(f.count, [f], laws)) for f in statement.fields
                )
                statement = Line(tuple(fields))
            learned += [statement, *map(Rule, laws)]
        return (
            *learned,
            *map(Rule, (*self._paths(block), *cell_laws(self.trials, self.pointers, block, self.grids))),
        )

    def _paths(self, block: Block) -> list[Call]:
        if not self.graph or self.graph[0].function in ("tree", "children"):
            return []
        singles = [each for each in own_fields(block) if not each.count]
        return path_laws(self.trials, self.pointers, self.graph[0], singles)

    def _inside(self, repeat: Repeat, outer: list[Call]) -> Repeat:
        inner = _BlockLaws(self.learner, self.learner.trials_inside(repeat), self.pointers, self.careful)
        implied = [Rule(call("!=", *law.arguments)) for law in outer if law.function in _LOOPLESS]
        body = tuple(each for each in inner.learn(repeat.body) if each not in implied)
        is_tree = any(law.function in ("tree", "children") for law in outer)
        if not is_tree and (others := list(self._other_rows(repeat, inner.trials))):
            return Repeat(replace(repeat.count, index=position_name(repeat)), (*body, *map(Rule, others)))
        return Repeat(self._indexed(repeat.count, repeat.fields.values(), outer), body)

    def _other_rows(self, repeat: Repeat, rows: Trials) -> Iterator[Call]:
        """Row i speaks of vertex i, and never names that one."""
        for field in repeat.fields.values():
            if self._may_name_itself(field, repeat.count) and self.pointers.base[repeat.count.span.high] == 1:
                yield from rows.first_true(call("!=", field.name, position_name(repeat)))

    def _other_places(self, array: Field, count: Count) -> Iterator[Call]:
        """No value of the array stands at its own position."""
        if self._may_name_itself(array, count):
            first, lists = self._first_vertex(count), self.trials.columns(array.name)
            if all(value != position for each in lists for position, value in enumerate(each, first)):
                yield call("!=", array.name, count.index or index_name(array))

    def _may_name_itself(self, field: Field, count: Count) -> bool:
        """Whether chance would have put a value at its own position, as it does about once in each list."""
        is_link = self.pointers.size_of.get(field.name) == count.span.high and count.index not in field.needs
        return is_link and len(self.trials.records) >= _LEAST_LISTS

    def _within_line(self, line: Line) -> Iterator[Call]:
        numbers = [each for each in line.fields if isinstance(each.kind, Number) and not each.count]
        for before, field in pairwise(numbers):
            sizes = [self.pointers.size_of.get(each.name) for each in (before, field)]
            alike = sizes[0] is not None and sizes[0] == sizes[1] and before.name not in field.needs
            if alike and len(self.trials.values(field)) >= LEAST_EVIDENCE:
                yield from self.trials.first_true(call("!=", before.name, field.name))
            elif sizes[0] and sizes[1] and not alike and len(self.trials.values(field)) >= _LEAST_POINTS:
                yield from self._off_corners(call("+", before.name, field.name), sizes[0], sizes[1])

    def _between_integers(self, line: Line, known: list[Call]) -> list[Call]:
        integers = [each for each in line.fields if isinstance(each.kind, Number) and each.is_integer]
        laws = list(line_laws(self.trials, [each for each in integers if not each.count]))
        for field in integers:
            # A permutation has its total anyway, and so has a list with one mark in it.
            is_fixed = field.name in self.pointers.size_of and field.name in set(names_in(*known))
            if field.count and not is_fixed:
                singles = [each for each in self.integers if not each.count]
                laws += array_laws(
                    self.trials, field, singles, [each for each in self.integers if each.count]
                )
            self.integers.append(field)
        return laws

    def _off_corners(self, total: Call, height: Expr, width: Expr) -> Iterator[Call]:
        """Cells of a board that are never its first or its last, where paths start and end."""
        if height != width and self.pointers.base[height] == 1:
            yield from self.trials.first_true(call(">", total, 2))
            yield from self.trials.first_true(call("<", total, call("+", height, width)))

    def _field(self, field: Field) -> Iterator[Call]:
        kind = field.kind
        if field.count:
            yield from (laws := list(self._sequence(field, field.count)))
            if all(law.function != "tree" for law in laws):
                yield from self._other_places(field, field.count)
            self.arrays += [field] if isinstance(kind, Number) else []
            if isinstance(kind, Text):
                yield from word_laws(self.trials, field.name, kind)
        elif isinstance(kind, Text) and kind.length.exact != 1:
            yield from self._order(field, letters=True) or string_laws(self.trials, field.name, kind)
        elif isinstance(kind, Number):
            yield from self._arithmetic(field)
            yield from self._within_total(field)
        if isinstance(kind, Number) and {-1, 0, 1} & set(self.trials.values(field)) == {-1, 1}:
            yield call("!=", field.name, 0)

    def _arithmetic(self, field: Field) -> list[Call]:
        name, different = field.name, set(self.trials.values(field))
        even, odd = (call("=", call("%", name, 2), remainder) for remainder in (0, 1))
        if not all(isinstance(value, int) for value in different):
            return []
        if (
            len(different) >= 4
            and len(self.trials.records) >= 30
            and self.trials.true(power := call("power", name, 2))
        ):
            return [power]
        if len(different) >= 8:
            return self.trials.first_true(call("prime", name), even, odd)
        # Nobody writes n = 51 without a reason.
        is_constant_size = len(different) == 1 and name in self.pointers.sizes and max(different) % 5 != 0
        return (
            self.trials.first_true(odd) if self.careful and is_constant_size and max(different) > 10 else []
        )

    def _order(self, field: Field, letters: bool = False) -> list[Call]:
        sequences = self.trials.columns(field.name)[:200]
        if sum(len(set(cells(each) if letters else each)) - 1 for each in sequences if each) < LEAST_EVIDENCE:
            return []
        laws = self.trials.first_true(
            *(call(name, field.name) for name in ("increasing", "sorted", "descending"))
        )
        if not laws or laws[0].function == "descending":
            laws += self.trials.first_true(call("distinct", field.name))
        return laws

    def _sequence(self, field: Field, count: Count) -> Iterator[Call]:
        """The laws of an array, or of a column of a table."""
        yield from (order := self._order(field))
        if not isinstance(field.kind, Number) or field.kind.decimals:
            return
        different = set(self.trials.values(field))
        if len(different) < 2:
            return
        yield from self._fixed_ends(field, count)
        yield from self._among(field) or self._within_total(field)
        size, offset = split_offset(count.span.high)
        if not order and self.pointers.size_of.get(field.name) == size and offset in (0, -1):
            if count.index not in field.needs and not self.graph and self._is_parent_list(field, count):
                yield call("tree", count.index or index_name(field), field.name)
            if min(different) <= 0 and not offset:
                yield from self.trials.first_true(call("=", call("count", field.name, min(different)), 1))

    def _fixed_ends(self, field: Field, count: Count) -> Iterator[Call]:
        """Positions that start at 0, or a list that a 0 closes."""
        columns = [each for each in self.trials.columns(field.name) if each]
        if len(columns) >= 20 and (count.span.exact is None or field.needs <= self.pointers.sizes):
            for end, position in (("first", 0), ("last", -1)):
                if (mark := columns[0][position]) in (-1, 0) and self.trials.true(
                    call("=", call(end, field.name), mark)
                ):
                    yield call("=", call(end, field.name), mark)
                    yield from self.trials.first_true(call("=", call("count", field.name, mark), 1))

    def _is_parent_list(self, field: Field, count: Count) -> bool:
        first, lists = self._first_vertex(count), self.trials.columns(field.name)
        is_tree = RULES["tree"].apply
        return max(map(len, lists)) > 2 and all(
            is_tree(range(first, first + len(each)), each) for each in lists
        )

    def _first_vertex(self, count: Count) -> int:
        size, offset = split_offset(count.span.high)
        return count.first if count.index else self.pointers.base[size] - offset

    def _indexed(self, count: Count, fields: Iterable[Field], laws: list[Call]) -> Count:
        """The count, with a name for its position if a law needs one."""
        index = next((name for name in map(index_name, fields) if name in set(names_in(*laws))), None)
        return Count(count.span, index, self._first_vertex(count)) if index else count

    def _among(self, field: Field) -> list[Call]:
        """Queries that only name values of an array, where chance would often have named others."""
        for array in self.arrays:
            if self.trials.true(call("among", field.name, array.name)):
                everything = len(set(self.trials.values(array)))
                shares = [len(set(each)) / everything for each in self.trials.columns(array.name)]
                if sum(shares) < 0.8 * len(shares) and array.name not in self.pointers.size_of:
                    return [call("among", field.name, array.name)]
        return []

    def _within_total(self, field: Field) -> list[Call]:
        """A position in a row of piles, which is larger than any one pile but never than all of them."""
        if field.name in self.pointers.size_of or field.name in self.pointers.sizes or not self.arrays:
            return []
        array = self.arrays[0]
        if max(self.trials.values(field)) <= 2 * max(self.trials.values(array)):
            return []
        return self.trials.first_true(call("<=", field.name, call("sum", array.name)))

    def _table(self, repeat: Repeat) -> Iterator[Call]:
        [body, *more] = repeat.body
        if isinstance(body, OneOf) and not more:
            yield from operation_laws(self.trials, body)
            for field in repeat.fields.values():
                if isinstance(field.kind, Number) and not field.count:
                    yield from (
                        self._order(field)
                        if self.trials.true(call("sorted", field.name))
                        else self._among(field)
                    )
        elif isinstance(body, Line) and not more:
            singles = [each for each in body.fields if not each.count and not _is_grid_row(each)]
            laws = [] if self.graph else graph_laws(self.trials, self.pointers, repeat, bool(self.arrays))
            self.graph = self.graph or list(laws)
            if laws and laws[0].function == "children":
                singles = [each for each in singles if each.name not in laws[0].arguments]
            laws += [law for field in singles for law in self._sequence(field, repeat.count)]
            laws += pair_laws(self.trials, singles, laws)
            # Lines that run to the end of the input are mostly tests of their own, which may well be alike.
            is_open = repeat.count.span.exact is None
            yield from (law for law in laws if not (is_open and self._is_distinct_by_chance(law)))
            for field in body.fields:
                if field.count or _is_grid_row(field):
                    self.grids += [field] if has_even_rows(field, repeat) else []
                    yield from grid_laws(self.trials, field, repeat, self.careful)
            if len(body.fields) == len(singles) == 1 and isinstance(singles[0].kind, Number):
                self.arrays += singles

    def _is_distinct_by_chance(self, law: Call) -> bool:
        if law.function != "distinct":
            return False
        columns = (self.trials.columns(str(name)) for name in law.arguments)
        tables = [list(zip(*each, strict=True)) for each in zip(*columns, strict=True)]
        rows = Counter(chain.from_iterable(tables))
        alike = sum(count * (count - 1) for count in rows.values()) / rows.total() ** 2
        return alike * sum(len(each) * (len(each) - 1) / 2 for each in tables) < _LEAST_REPEATS


def _is_grid_row(field: Field) -> bool:
    return isinstance(field.kind, Text) and not isinstance(field.kind.length.exact, int | None)
