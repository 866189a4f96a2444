"""Read a format that is told in words. Where the words leave the layout open, the samples decide."""

from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import groupby

from duipai.statements.items import ITEMS, Doubts, Items, leading_values, unnamed
from duipai.statements.layout import INDEXES, UNNAMED, LineForms, Loop, Node, Value, ValueRow, values_in
from duipai.statements.phrases import Match, find, meanings
from duipai.statements.queries import Queries
from duipai.statements.sections import Sections
from duipai.statements.sentences import Sentence
from duipai.statements.terms import (
    ONE,
    Name,
    Op,
    Term,
    Unreadable,
    difference,
    linear,
    names_in_terms,
)

_MOST_READINGS = 120
_REPEATS_GUESSED = Fraction(100)  # where nothing counts them
_MOST_UNTOLD = 4  # values on lines of which nothing is said but their number


def prose_layouts(sections: Sections) -> Iterator[list[Node]]:
    """Yield the likeliest reading, then those that differ from it in one point, in two, and so on."""
    queue: deque[dict[int, int]] = deque([{}])
    for _reading in range(_MOST_READINGS):
        if not queue:
            return
        doubts = Doubts(answers := queue.popleft())
        with suppress(Unreadable):
            yield _Prose(sections, doubts).read()
        for doubt in range(max(answers, default=-1) + 1, len(doubts.ways)):
            queue.extend(answers | {doubt: answer} for answer in range(1, doubts.ways[doubt]))


class _Prose:
    """Makes one reading of the input section."""

    def __init__(self, sections: Sections, doubts: Doubts) -> None:
        self.sections, self.doubts = sections, doubts
        self.sentences = sections.sentences["input"]
        self.items = Items(sections, doubts)
        self.body: list[Node] = []
        self.row: ValueRow | None = None  # the line that is being filled
        self.lines: Term | None = ONE  # how many lines were announced and have no values yet
        self.announcement: tuple[Sentence, Match] | None = None  # of those lines
        self.queries = Queries(sections, self.items)
        self._has_queries = False

    def read(self) -> list[Node]:
        for _is_chinese, run in groupby(self.sentences, lambda sentence: sentence.is_chinese):
            if self.body and self.doubts.is_so(likely=False):  # a translation follows
                break
            for sentence in run:
                self._sentence(sentence)
        self._end_with_queries()
        self._add_untold()
        self._join_digits()
        self.items.adopt_names()
        return self._with_ending() or self._with_cases()

    def _sentence(self, sentence: Sentence) -> None:
        goes_on, is_aside, has_values = False, False, False
        codes: list[str] = []  # of the kinds of query whose values may follow
        is_open = self.lines is not None and (self.lines != ONE or not self.body)
        opened = 0 if is_open else None  # the token after which a line's bare names may stand
        end = _start_of_ending(sentence)
        for match in find("format", sentence):
            if match.start >= end:
                break
            if match.meaning in ITEMS and codes:
                self.queries.fill(codes, self._declared(self.items.of(sentence, match), sentence, match))
                codes = []
            elif match.meaning in ITEMS:
                if self._is_item(sentence, match, goes_on=goes_on, is_aside=is_aside):
                    if self.lines is None and self.doubts.is_so(likely=not has_values):
                        self.lines = ONE
                    values = self._declared(self.items.of(sentence, match), sentence, match)
                    has_values |= self._add_in_turn(values, sentence, match) or self._add(values)
                goes_on = False
            elif match.meaning == "matrix":
                self._add_matrix(sentence, match, is_likely=not (is_aside or has_values))
            elif match.meaning in ("then", "joiner"):
                goes_on |= has_values or match.meaning == "then"
                if match.meaning == "then" and not has_values and self.lines is None and not codes:
                    is_aside, opened = False, match.end
            elif match.meaning in ("aside", "case"):
                is_aside, codes = True, self.queries.open(match) if match.meaning == "case" else codes
            elif match.meaning != "nothing" and (count := self._announced(match)) is not None:
                if opened is not None and self.lines == ONE:
                    self._add_bare_names(sentence, opened, match.start)
                if self.queries.rows and match.meaning == "lines":
                    self._end_with_queries()
                if count != self.lines:
                    self._add_untold()
                self.lines, is_aside, opened, codes = count, False, match.end, []
                self.announcement = sentence, match
        if opened is not None and self.lines is not None:
            self._add_bare_names(sentence, opened, end)

    def _is_item(self, sentence: Sentence, match: Match, *, goes_on: bool, is_aside: bool) -> bool:
        """Tell whether "two integers" are more of the input, and not part of a description."""
        if self.lines is not None:
            return self.doubts.is_so(likely=True)
        if "place" in match.slots and not self.items.fresh(sentence.tokens[match.end :]):
            return False
        is_possible = match.slots.keys() & {"count", "place"} or (
            goes_on and bool(leading_values(sentence.tokens[match.end :]))
        )
        return bool(is_possible) and self.doubts.is_so(likely=goes_on and not is_aside)

    def _announced(self, match: Match) -> Term | None:
        """Return how many lines the phrase announces, or None if it only speaks of earlier ones."""
        known = {value.symbol.name for value in self.items.values}
        known |= {"n", "N"} if known & {"n", "N"} else set()  # writers mix up the two

        def is_known(term: Term) -> bool:
            return all(name.name in known or set(name.name) <= known for name in names_in_terms(term))

        ends = match.slots["at"][0].terms if "at" in match.slots else ()
        if "first" in match.slots:
            ends = (match.term("first"), match.term("last"))
        if match.meaning == "lines" or len(ends) > 1:
            count = difference(ends[-1], ends[0], 1) if ends else match.term("count")
            if count == ONE and self.lines not in (None, ONE):
                return self.doubts.choose(self.lines, ONE)
            if isinstance(count, Name) and not is_known(count) and self._names_last_value(count):
                return count
            return count if is_known(count) else None
        is_in_block = any(linear(end).get(INDEXES[0], 0) > 1 for end in ends)  # as "line 2i + 1" is
        if match.meaning == "line" and (is_in_block or all(map(is_known, ends))):
            return ONE
        if self.lines is not None:
            return self.lines
        # "Each line holds …" may follow the line that counts them.
        last = self.row.values if self.row and self.row is self.body[-1] else []
        counts = [value.symbol for value in last if match.meaning == "each" and not value.count]
        if len(last) == 1 and self.body[1:]:
            return self.doubts.choose(*counts, None, ONE)
        is_counted = not any(find("endings", each) for each in self.sentences)
        return self.doubts.choose(None, ONE, *counts[-1:] if is_counted else ())

    def _names_last_value(self, name: Name) -> bool:
        """In "a line with the number of queries. Then m lines follow", that number is m."""
        match self.row.values if self.row and self.row is self.body[-1] else []:
            case [value] if value.symbol == UNNAMED and not (value.count or value.is_text):
                value.symbol = name
                return True
        return False

    def _add_bare_names(self, sentence: Sentence, start: int, end: int) -> None:
        """Read a line that is given by its names alone, as in "the first line contains n and m"."""
        asides = (match.start for match in find("format", sentence) if match.meaning == "aside")
        told = sentence.tokens[start : next((at for at in asides if start <= at < end), end)]
        if values := self.items.fresh(told) or self.items.fresh(sentence.tokens[start:end]):
            sizes = [value.symbol for value in self.items.values if not value.count and len(values) == 1]
            arrays = [[Value(values[0].symbol, size)] for size in sizes[:2] if size != UNNAMED]
            taken = self.doubts.choose(values, [], values[:1], *arrays)
            self._add(self._declared(taken, sentence, Match("numbers", start, start, {})))

    def _add_matrix(self, sentence: Sentence, match: Match, *, is_likely: bool) -> None:
        size = match.term("size")
        match Op("*", (size, match.term("columns"))) if "columns" in match.slots else size:
            case Op("*", (rows, columns)) if (self.body or isinstance(rows, Fraction)) and self.doubts.is_so(
                likely=is_likely and self.lines in (None, ONE)
            ):
                self.lines = rows
                cells = [each.symbol for each in self.items.fresh(sentence.tokens) if each.symbol.index[1:]]
                self._add(self._declared([Value([*cells, UNNAMED][0], columns)], sentence, match))

    def _join_digits(self) -> None:
        """The numbers of a line may be digits with no spaces between them."""
        arrays = [value for value in self.items.values if value.count]
        for value in self.doubts.choose([], *([value] for value in arrays), arrays):
            value.count, value.length, value.is_text = None, value.count, True

    def _add_untold(self) -> None:
        """Lines may be announced with no word on their values, as in "the next m lines list the roads"."""
        if self.lines not in (None, ONE) and not self._has_queries and (forms := self._query_forms()):
            self._add_queries(Loop(self.lines or ONE, []), forms)
        if self.announcement and self.lines is not None and (self.lines != ONE) == bool(self.body):
            sizes = [value.symbol for value in self.items.values if not value.count][-2:]
            rows = [[Value(UNNAMED, size)] for size in reversed(sizes) if size != UNNAMED]
            values = self.doubts.choose(*map(unnamed, range(_MOST_UNTOLD + 1)), *rows)
            self._add(self._declared(values, *self.announcement))

    def _declared(self, values: list[Value], sentence: Sentence, match: Match) -> list[Value]:
        for value in values:
            value.sentence, value.words = sentence, range(match.start, match.end)
        self.items.values += values
        return values

    def _add_in_turn(self, values: list[Value], sentence: Sentence, match: Match) -> bool:
        """Read "two lines with a string each, s and t", where each of a few lines has a name of its own."""
        if not (isinstance(self.lines, Fraction) and self.lines > 1 and len(values) == 1):
            return False
        others = self.items.fresh(sentence.tokens[match.end :])
        if len(others) != self.lines - 1 or not self.doubts.is_so(likely=True):
            return False
        copies = [replace(values[0], symbol=other.symbol, seen=[]) for other in others]
        self.body += (ValueRow([value]) for value in [*values, *self._declared(copies, sentence, match)])
        self.row = self.lines = None
        return True

    def _add(self, values: list[Value]) -> bool:
        if not values:
            return False
        if self.lines is None and self.row:
            self.row.values += values
        elif (values[1:] or values[0].count) and self.doubts.is_so(likely=False):  # one value to a line
            for value in values:
                self.row = ValueRow([value])
                self.body.append(Loop(value.count, [self.row], value.first) if value.count else self.row)
                value.count = None
        else:
            self.row = ValueRow(values)
            self.body.append(self.row if self.lines in (None, ONE) else Loop(self.lines, [self.row]))
        self.lines = None
        return True

    def _query_forms(self) -> LineForms | None:
        readings = self.queries.readings()
        return self.doubts.choose(*readings, None) if readings else None

    def _add_queries(self, loop: Loop, forms: LineForms) -> None:
        loop.body = [forms]
        self.body.append(loop)
        self.items.values += (value for value in values_in(forms) if value not in self.items.values)
        self.lines, self._has_queries = None, True

    def _end_with_queries(self) -> None:
        """The last loop may hold queries, though the words gave it some values."""
        loops = [node for node in self.body if isinstance(node, Loop)]
        if loops and self.lines in (None, ONE) and not self._has_queries and (forms := self._query_forms()):
            del self.body[self.body.index(loops[-1]) :]
            self._add_queries(loops[-1], forms)

    def _with_ending(self) -> list[Node] | None:
        """The last lines may be repeated up to a closing line or to the end of the file."""
        endings = [match for sentence in self.sentences for match in find("endings", sentence)]
        is_told = any(match.meaning != "uncounted" for match in endings)
        if not (endings and self.body and self.doubts.is_so(likely=is_told)):
            return None
        holds_cases = any(meanings("counters", sentence) for sentence in self.sentences)
        at = self.doubts.choose(*sorted(range(len(self.body)), reverse=not holds_cases))
        mark = next((match.slots["mark"][0] for match in endings if "mark" in match.slots), None)
        until = mark.text.rpartition("=")[2].split() if mark else []
        if len(until) == 1 and isinstance(row := self.body[at], ValueRow):
            until *= self.doubts.choose(len(row.values), 1)
        return [*self.body[:at], Loop(_REPEATS_GUESSED, self.body[at:], holds_cases=holds_cases, until=until)]

    def _with_cases(self) -> list[Node]:
        """A value that counts nothing else may count the blocks after it, as that of the test cases does."""
        counts: list[Term | None] = [node.count for node in self.body if isinstance(node, Loop)]
        counts += [term for value in self.items.values for term in (value.count, value.length)]
        used = {name.name for count in counts if count for name in names_in_terms(count)} | {UNNAMED.name}
        ways: list[tuple[int, Value] | None] = []
        singles: list[Value] = []
        for at, node in enumerate(self.body[:-1], 1):
            values = node.values if isinstance(node, ValueRow) else []
            singles += [value for value in values if value.symbol.name not in used and not value.count]
            ways += [(at, value) for value in singles]
        has_cases = any(meanings("counters", sentence) for sentence in self.sentences)
        # A sample with one case fits without the loop too, so the words decide.
        is_counted = len(self.body) == 2 and isinstance(self.body[1], Loop)
        first = [way[1] for way in ways if way and way[0] == 1] if has_cases and not is_counted else []
        if not (len(first) == 1 and first[0].sentence and meanings("counters", first[0].sentence)):
            ways.insert(len(first) == 1, None)
        body = self.body
        if way := self.doubts.choose(*ways):
            body = [*body[: way[0]], Loop(way[1].symbol, body[way[0] :])]
        if len(body) == 2 and isinstance(body[1], Loop):
            body[1].holds_cases = has_cases or way is not None
        return body


def _start_of_ending(sentence: Sentence) -> int:
    """Return where the clause on a closing line starts, since that line holds no values."""
    for match in find("endings", sentence):
        if match.meaning == "closing":
            return max((at for at in range(match.start) if sentence.tokens[at].text in ",;("), default=0)
    return len(sentence.tokens)
