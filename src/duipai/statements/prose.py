"""Read a format that is told in words. Where the words leave the layout open, the samples decide."""

from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import groupby, takewhile

from duipai.statements.layout import INDEXES, UNNAMED, Loop, Node, Row, Value, values_in
from duipai.statements.phrases import Match, find, meanings
from duipai.statements.sections import Sections
from duipai.statements.sentences import Kind, Sentence, Token
from duipai.statements.template import listed_values, query_forms
from duipai.statements.terms import DOTS, ONE, Name, Op, Term, Unreadable, difference, names_in

_MOST_READINGS = 150
_MOST_NAMES_IN_A_LINE = 12
_MOST_UNNAMED = 4  # more are an array
_ITEMS = ("numbers", "strings", "letters")


def prose_layouts(sections: Sections) -> Iterator[list[Node]]:
    """Yield the likeliest reading, then those that differ from it in one point, in two, and so on."""
    queue: deque[dict[int, int]] = deque([{}])
    for _reading in range(_MOST_READINGS):
        if not queue:
            return
        reader = _Prose(sections, answers := queue.popleft())
        with suppress(Unreadable):
            yield reader.read()
        for doubt in range(max(answers, default=-1) + 1, len(reader.doubts)):
            queue.extend(answers | {doubt: answer} for answer in range(1, reader.doubts[doubt]))


class _Prose:
    """One reading of the input section. `answers` holds the doubts at which it leaves the likeliest way."""

    def __init__(self, sections: Sections, answers: dict[int, int]) -> None:
        self.sections, self.answers = sections, answers
        self.sentences = sections.sentences["input"]
        self.doubts: list[int] = []  # the number of ways at each
        self.body: list[Node] = []
        self.values: list[Value] = []
        self.length_names: list[Name] = []
        self.row: Row | None = None  # the line that is being filled
        self.lines: Term | None = ONE  # how many lines were announced and have no values yet

    def choose[Way](self, *ways: Way) -> Way:
        self.doubts.append(len(ways))
        return ways[self.answers.get(len(self.doubts) - 1, 0)]

    def read(self) -> list[Node]:
        for _is_chinese, run in groupby(self.sentences, lambda sentence: sentence.is_chinese):
            if len(self.values) > 0 and self.choose(False, True):  # a translation follows
                break
            for sentence in run:
                self._sentence(sentence)
        self._add_queries()
        self._adopt_names()
        return self._with_cases()

    def _sentence(self, sentence: Sentence) -> None:
        matches = find("format", sentence)
        goes_on, is_aside, has_values = False, False, False
        opened = 0 if self.lines is not None and (self.lines != ONE or not self.values) else None
        for match in matches:
            if match.meaning in _ITEMS:
                is_likely = self.lines is not None or (goes_on and not is_aside)
                if (
                    self.lines is not None
                    or "count" in match.slots
                    or (goes_on and self._listed(sentence.tokens[match.end :]))
                ) and self.choose(is_likely, not is_likely):
                    is_same_line = has_values and self.lines is None
                    if self.lines is None and self.choose(not is_same_line, is_same_line):
                        self.lines = ONE
                    has_values |= self._add(self._item(sentence, match), sentence, match)
                goes_on = False
            elif match.meaning in ("then", "joiner"):
                goes_on |= has_values or match.meaning == "then"
                if match.meaning == "then" and not has_values and self.lines is None:
                    is_aside, opened = False, match.end
            elif match.meaning in ("aside", "case"):
                is_aside = True
            elif match.meaning != "nothing" and (count := self._announced(match)) is not None:
                if opened is not None and self.lines == ONE:
                    self._add_bare_names(sentence, opened, match.start)
                self.lines, is_aside, opened = count, False, match.end
        if opened is not None and self.lines is not None:
            self._add_bare_names(sentence, opened, len(sentence.tokens))

    def _announced(self, match: Match) -> Term | None:
        """Return how many lines the phrase announces, or None if it only speaks of earlier ones."""
        known = {value.symbol.name for value in self.values}

        def is_known(term: Term) -> bool:
            return all(name.name in known or set(name.name) <= known for name in names_in(term))

        span = match.slots["at"][0].terms if "at" in match.slots else ()
        if len(span) > 1:
            return count if is_known(count := difference(span[-1], span[0], 1)) else None
        if match.meaning == "lines":
            slots = match.slots
            count = (
                match.term("count")
                if "count" in slots
                else difference(match.term("last"), match.term("first"), 1)
            )
            if count == ONE and self.lines is not None:
                return self.choose(self.lines, ONE) if self.lines != ONE else ONE
            return count if is_known(count) else None
        if match.meaning == "line" and ("at" not in match.slots or is_known(match.term("at"))):
            return ONE
        return self.lines if self.lines is not None or self.choose(True, False) else ONE

    def _item(self, sentence: Sentence, match: Match) -> list[Value]:
        """Return the values of a phrase such as "two integers", with the names that follow it."""
        count = match.term("count") if "count" in match.slots else ONE if match.meaning == "letters" else None
        lengths = [
            each
            for each in find("facts", sentence)
            if each.meaning == "has_length" and match.meaning == "strings"
        ]
        self.length_names += (names := [name for each in lengths for name in each.slots["n"][0].names])
        following = match.slots.get("x") or sentence.tokens[match.end :]
        given = self._listed(following)
        if match.meaning == "letters" and not (len(given) == count and count != ONE):
            name = (given or self._later_values(sentence, match, 1))[0]
            ways = [Value(name.symbol, length=count), Value(name.symbol, count, length=ONE)]
            values = [ways[0] if count == ONE else self.choose(*ways)]
        elif count is None:
            values = given or self._fresh_values(following)
            if not values and match.meaning == "strings":
                values = self._later_values(sentence, match, 1)
        elif any(value.count for value in given):
            values = given
            if len(given) == 1 and difference(count, given[0].count or ONE):
                given[0].count = self.choose(count, given[0].count)
        elif isinstance(count, Fraction) and count <= _MOST_NAMES_IN_A_LINE:
            values = self._single_values(sentence, match, given, int(count))
        else:
            values = given[:1] or self._later_values(sentence, match, 1)
            values[0].count = count
        for value in values:
            value.is_text = match.meaning != "numbers"
            if match.meaning == "letters":
                value.length = value.length or ONE
            value.length_name = names[0] if len(names) == 1 else None
        return values

    def _single_values(self, sentence: Sentence, match: Match, given: list[Value], count: int) -> list[Value]:
        later = self._later_values(sentence, match, count, [value.symbol for value in given])
        values = [*given, *later][:count]
        named = [value for value in values if value.symbol != UNNAMED]
        if count > 1 and len(named) == 1 and self.lines == ONE and set(named[0].symbol.index) & set(INDEXES):
            return [Value(named[0].symbol, Fraction(count))]
        if count > _MOST_UNNAMED and not named:
            return [Value(UNNAMED, Fraction(count))]
        # Too few names do not tell which of the values they are for.
        return values if len(named) in (count, len(given)) else [*given, *_unnamed(count - len(given))]

    def _listed(self, tokens: Sequence[Token]) -> list[Value]:
        """Return the values whose names the tokens start with."""
        token = next((token for token in tokens if token.text not in (":", "(")), None)
        if not token or token.kind not in (Kind.NAME, Kind.NAMES):
            return []
        terms = token.terms if DOTS in token.terms else dict.fromkeys(token.terms)
        return listed_values([term if isinstance(term, Name) else None for term in terms])

    def _fresh_values(self, tokens: Sequence[Token], without: Sequence[Name] = ()) -> list[Value]:
        """Return a value for each name in the tokens that is not yet in use."""
        used = [*INDEXES, *without, *self.length_names, *(value.symbol for value in self.values)]
        values: list[Value] = []
        for token in tokens:
            found = [Value(name) for name in token.names]
            if token.kind == Kind.NAMES:
                with suppress(Unreadable):
                    found = self._listed([token])
            for value in found:
                if not any(_is_same(value.symbol, name) for name in used):
                    used.append(value.symbol)
                    values.append(value)
        return values

    def _later_values(
        self, sentence: Sentence, match: Match, count: int, without: Sequence[Name] = ()
    ) -> list[Value]:
        """Look for names after the phrase, before it, and in the sentences that explain it."""
        rest = self.sentences[self.sentences.index(sentence) + 1 :]
        remarks = takewhile(lambda each: not meanings("format", each) & {"line", "lines", "then"}, rest)
        starts = (each.start for each in find("format", sentence) if each.meaning == "lines")
        end = next((start for start in starts if start >= match.end), None)
        tokens = [*sentence.tokens[match.end : end], *sentence.tokens[: match.end]]
        tokens += [token for remark in remarks for token in remark.tokens]
        fresh = [Value(value.symbol, first=value.first) for value in self._fresh_values(tokens, without)]
        return [*fresh, *_unnamed(count)][:count]

    def _add_bare_names(self, sentence: Sentence, start: int, end: int) -> None:
        """Read a line that is given by its names alone, as in "the first line contains n and m"."""
        asides = [match.start for match in find("format", sentence) if match.meaning == "aside"]
        tokens = sentence.tokens[start : next((at for at in asides if start <= at < end), end)]
        values = self._fresh_values(tokens) or self._fresh_values(sentence.tokens[start:end])
        if values and (taken := self.choose(values, [], values[:1])):
            self._add(taken, sentence, Match("numbers", start, start, {}))

    def _add(self, values: list[Value], sentence: Sentence, match: Match) -> bool:
        if not values:
            return False
        for value in values:
            value.sentence, value.words = sentence, range(match.start, match.end)
        self.values += values
        if self.lines is None and self.row:
            self.row.values += values
        elif (len(values) > 1 or values[0].count is not None) and self.choose(
            False, True
        ):  # one value to a line
            for value in values:
                self.row = Row([value])
                self.body.append(Loop(value.count, [self.row], value.first) if value.count else self.row)
                value.count = None
        else:
            self.row = Row(values)
            self.body.append(self.row if self.lines in (None, ONE) else Loop(self.lines, [self.row]))
        self.lines = None
        return True

    def _add_queries(self) -> None:
        """Lines that were announced last may be queries, whose forms are listed here or in the story."""
        lines = self.sections.lines
        choice = query_forms(lines["input"]) or query_forms(lines["story"])
        loops = [node for node in self.body if isinstance(node, Loop)]
        if choice and self.lines not in (None, ONE):
            self.body.append(Loop(self.lines, [choice]))
        elif choice and loops and self.choose(True, False):
            loops[-1].body = [choice]
            del self.body[self.body.index(loops[-1]) + 1 :]

    def _adopt_names(self) -> None:
        """If one line has no names, and the limits speak of as many unknown ones, those belong together."""
        unnamed = [value for value in self.values if value.symbol == UNNAMED and not value.is_text]
        texts = [value for value in self.values if value.is_text]
        for parts in (("constraints", "notes"), ("story",)):
            sentences = (sentence for part in parts for sentence in self.sections.sentences[part])
            tokens = [token for each in sentences for token in each.tokens if set(token.text) & set("<≤")]
            unknown = [value.symbol for value in self._fresh_values(tokens)]
            if len(unnamed) == len(unknown) and len({value.sentence for value in unnamed}) == 1:
                for value, name in zip(unnamed, unknown, strict=True):
                    value.symbol = name
                return
            for name in unknown if len(texts) == 1 else ():
                if name.name in "sS" and texts[0].symbol == UNNAMED:
                    texts[0].symbol = name
                elif name.name in "nN" and not texts[0].length_name and texts[0] is self.values[0]:
                    texts[0].length_name = name

    def _with_cases(self) -> list[Node]:
        """A value that counts nothing else may count the blocks after it, as that of the test cases does."""
        counts: list[Term | None] = [node.count for node in self.body if isinstance(node, Loop)]
        counts += [term for value in self.values for term in (value.count, value.length)]
        used = {name.name for count in counts if count for name in names_in(count)}
        has_cases = any(meanings("counters", sentence) for sentence in self.sentences)
        ways: list[tuple[int, Value] | None] = [None]
        singles: list[Value] = []
        for at, node in enumerate(self.body[:-1], 1):
            if isinstance(node, Row):
                singles += [
                    value for value in node.values if value.symbol.name not in used and not value.count
                ]
            ways += [(at, value) for value in singles]
        if (
            has_cases
            and ways[1:]
            and len(list(values_in(self.body[0]))) == 1
            and ways[1] == (1, self.values[0])
        ):
            ways[:2] = ways[1::-1]
        body = self.body
        if way := self.choose(*ways):
            body = [*body[: way[0]], Loop(way[1].symbol, body[way[0] :])]
        if len(body) == 2 and isinstance(body[1], Loop):
            body[1].holds_cases = has_cases or way is not None
        return body


def _unnamed(count: int) -> list[Value]:
    return [Value(UNNAMED) for _each in range(count)]


def _is_same(one: Name, two: Name) -> bool:
    """`a_i` is the same name as `a` or `a_j`, but `x_1` is not `x_2`."""
    are_numbered = all(
        name.index and not any(isinstance(part, Name | Op) for part in name.index) for name in (one, two)
    )
    return one == two if are_numbered else one.name == two.name
