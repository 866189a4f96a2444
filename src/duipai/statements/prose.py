"""Read a format that is told in words. Where the words leave the layout open, the samples decide."""

from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import groupby

from duipai.statements.items import ITEMS, Doubts, Items, leading_values, unnamed
from duipai.statements.layout import UNNAMED, LineForms, Loop, Node, Value, ValueRow, values_in
from duipai.statements.phrases import Match, find, meanings
from duipai.statements.sections import Sections
from duipai.statements.sentences import Sentence
from duipai.statements.template import query_forms
from duipai.statements.terms import ONE, Name, Op, Term, Unreadable, difference, names_in_terms, spelling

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
        self.queries: dict[str, ValueRow] = {}  # by their codes

    def read(self) -> list[Node]:
        for _is_chinese, run in groupby(self.sentences, lambda sentence: sentence.is_chinese):
            if self.body and self.doubts.is_so(likely=False):  # a translation follows
                break
            for sentence in run:
                self._sentence(sentence)
        self._add_queries()
        self._add_untold()
        self._join_digits()
        self.items.adopt_names()
        return self._with_ending() or self._with_cases()

    def _sentence(self, sentence: Sentence) -> None:
        goes_on, is_aside, has_values, code = False, False, False, None
        is_open = self.lines is not None and (self.lines != ONE or not self.body)
        opened = 0 if is_open else None  # the token after which a line's bare names may stand
        end = _start_of_ending(sentence)
        for match in find("format", sentence):
            if match.start >= end:
                break
            if match.meaning in ITEMS and code:
                self.queries[code].values += self._declared(self.items.of(sentence, match), sentence, match)
                code = None
            elif match.meaning in ITEMS:
                if self._is_item(sentence, match, goes_on=goes_on, is_aside=is_aside):
                    if self.lines is None and self.doubts.is_so(likely=not has_values):
                        self.lines = ONE
                    values = self._declared(self.items.of(sentence, match), sentence, match)
                    has_values |= self._add(values)
                goes_on = False
            elif match.meaning == "matrix":
                self._add_matrix(sentence, match, is_likely=not (is_aside or has_values))
            elif match.meaning in ("then", "joiner"):
                goes_on |= has_values or match.meaning == "then"
                if match.meaning == "then" and not has_values and self.lines is None and not code:
                    is_aside, opened = False, match.end
            elif match.meaning in ("aside", "case"):
                is_aside, code = True, self._new_query(match) if match.meaning == "case" else code
            elif match.meaning != "nothing" and (count := self._announced(match)) is not None:
                if opened is not None and self.lines == ONE:
                    self._add_bare_names(sentence, opened, match.start)
                if count != self.lines:
                    self._add_untold()
                self.lines, is_aside, opened, code = count, False, match.end, None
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
            return count if is_known(count) else None
        if match.meaning == "line" and all(map(is_known, ends)):
            return ONE
        if self.lines is not None:
            return self.lines
        # "Each line holds …" may follow the line that counts them.
        last = self.row.values if self.row and self.row is self.body[-1] else []
        counts = [value.symbol for value in last if len(last) == 1 and self.body[1:] and not value.count]
        return self.doubts.choose(*counts[: match.meaning == "each"], None, ONE)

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
            case Op("*", (rows, columns)) if self.body and self.doubts.is_so(
                likely=is_likely and self.lines in (None, ONE)
            ):
                self.lines = rows
                self._add(self._declared([Value(UNNAMED, columns)], sentence, match))

    def _join_digits(self) -> None:
        """The numbers of a line may be digits with no spaces between them."""
        arrays = [value for value in self.items.values if value.count]
        for value in self.doubts.choose([], *([value] for value in arrays), arrays):
            value.count, value.length, value.is_text = None, value.count, True

    def _add_untold(self) -> None:
        """Lines may be announced with no word on their values, as in "the next m lines list the roads"."""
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

    def _new_query(self, match: Match) -> str | None:
        """Return the code in "if t = 1", for the values that may follow in this kind of query."""
        token = match.slots["code"][0] if "code" in match.slots else None
        code = token and (spelling(token.terms[0]) if token.chains else token.text)
        if not code or not code.isalnum() or code in self.queries:
            return None
        self.queries[code] = ValueRow([Value(Name("op"), code=code)])
        return code

    def _add_queries(self) -> None:
        """Lines that were announced last may be queries, whose forms are told here or in the story."""
        lines, rows = self.sections.lines, list(self.queries.values())
        told = LineForms(rows) if len(rows) > 1 and any(row.values[1:] for row in rows) else None
        choice = query_forms(lines["input"]) or told or query_forms(lines["story"])
        loops = [node for node in self.body if isinstance(node, Loop)]
        if choice and self.lines not in (None, ONE) and self.doubts.is_so(likely=True):
            self.body.append(Loop(self.lines, [choice]))
            self.items.values += values_in(choice)
            self.lines = None
        elif choice and loops and self.doubts.is_so(likely=True):
            loops[-1].body = [choice]
            del self.body[self.body.index(loops[-1]) + 1 :]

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
