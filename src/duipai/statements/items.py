"""Find the values that a phrase such as "two integers" brings in, and the names that prose gives them."""

import re
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import takewhile

from duipai.statements.layout import INDEXES, NEXT_INDEX, UNNAMED, Value
from duipai.statements.phrases import Match, find, meanings
from duipai.statements.sections import Sections
from duipai.statements.sentences import Sentence, Token, TokenKind
from duipai.statements.template import listed_values
from duipai.statements.terms import DOTS, ONE, Name, Unreadable, difference, op

ITEMS = ("numbers", "strings", "letters")
_MOST_NAMES_IN_A_LINE = 12
_THIRD_INDEX = Name("k")  # mostly a value, but not beside `a_k`
_MOST_UNNAMED = 4  # more are an array


class Doubts:
    """Holds the points at which words can be read in several ways. `answers` picks among them."""

    def __init__(self, answers: dict[int, int]) -> None:
        self.answers = answers
        self.ways: list[int] = []  # how many there are at each point

    def choose[Way](self, *ways: Way) -> Way:
        self.ways.append(len(ways))
        return ways[self.answers.get(len(self.ways) - 1, 0)]

    def is_so(self, *, likely: bool) -> bool:
        return self.choose(likely, not likely)


class Items:
    """Makes the values of one reading. `values` are those that it has taken, whose names are used up."""

    def __init__(self, sections: Sections, doubts: Doubts) -> None:
        self.values: list[Value] = []
        self._sections, self._doubts = sections, doubts
        self._length_names: list[Name] = []

    def of(self, sentence: Sentence, match: Match) -> list[Value]:
        if match.meaning == "letters":
            return self._letters(sentence, match)
        if match.meaning == "numbers":
            return self._counted(sentence, match)
        lengths = (each.slots["n"][0] for each in find("facts", sentence) if each.meaning == "has_length")
        self._length_names += (names := [name for token in lengths for name in token.names])
        values = self._counted(sentence, match) or self._named_later(sentence, match, 1)
        given = leading_values(_after(sentence, match))
        if [value.count for value in values] == [ONE]:  # as in "one string s_1 … s_n"
            values[0].count, values[0].length = None, given[0].count if given else None
        for value in values:
            value.is_text, value.length_name = True, names[0] if len(names) == 1 else None
        return values

    def _letters(self, sentence: Sentence, match: Match) -> list[Value]:
        count = match.term("count") if "count" in match.slots else ONE
        given = leading_values(_after(sentence, match))
        if len(given) == count:
            return [Value(value.symbol, length=ONE, is_text=True) for value in given]
        name = (given or self._named_later(sentence, match, 1))[0].symbol
        if count != ONE and self._doubts.is_so(likely=False):  # they have spaces between them
            return [Value(name, count, length=ONE, is_text=True)]
        return [Value(name, length=count, is_text=True)]

    def _counted(self, sentence: Sentence, match: Match) -> list[Value]:
        given = leading_values(_after(sentence, match))
        if not match.slots.keys() & {"count", "place"}:
            return given or self.fresh(_after(sentence, match))
        count = match.term("count") if "count" in match.slots else ONE
        count = op("*", Fraction(2), count) if "pairs" in match.slots else count
        if any(value.count for value in given):
            if len(given) == 1 and difference(count, given[0].count or ONE):
                given[0].count = self._doubts.choose(count, given[0].count)
            return given
        if not isinstance(count, Fraction) or count > _MOST_NAMES_IN_A_LINE:
            name = (given or self._named_later(sentence, match, 1))[0].symbol
            if name.index == NEXT_INDEX:
                return [Value(Name(name.name, INDEXES[:1]), count, Fraction(2))]
            return [Value(name, count)]
        if len(given) > count and self._doubts.is_so(likely=False):  # the writer miscounted
            return given
        given = given or self._listed_later(sentence, match, int(count))
        given = self._named_again(sentence, match, given, int(count))
        values = [*given, *self._named_later(sentence, match, int(count), given)][: int(count)]
        names = [value.symbol for value in values if value.symbol != UNNAMED]
        is_subscripted = len(names) == 1 < count and set(names[0].index) & set(INDEXES)
        if (is_subscripted and self._doubts.is_so(likely=True)) or (not names and count > _MOST_UNNAMED):
            return [Value(values[0].symbol, count)]
        # Too few names do not tell which of the values they are for.
        return values if len(names) in (count, len(given)) else [*given, *unnamed(int(count) - len(given))]

    def fresh(self, tokens: Sequence[Token], without: Sequence[Value] = ()) -> list[Value]:
        """Return a value for each name in the tokens that is not yet in use."""
        used = [*self._length_names, *(value.symbol for value in (*without, *self.values))]
        singles = (token.names[0] for token in tokens if token.kind == TokenKind.NAME and token.names)
        used += [_THIRD_INDEX for name in singles if name.index == (_THIRD_INDEX,)]
        values: list[Value] = []
        for token in tokens:
            found = [Value(name) for name in token.names if name in self._sections.variables]
            with suppress(Unreadable):
                found = leading_values([token]) if found and token.kind == TokenKind.NAMES else found
            for value in found:
                is_index = Name(value.symbol.name) in INDEXES and not value.count
                if not is_index and not any(_is_same(value.symbol, name) for name in used):
                    used.append(value.symbol)
                    values.append(value)
        return values

    def _listed_later(self, sentence: Sentence, match: Match, count: int) -> list[Value]:
        """Look for a list of just so many new names, which may then include `i`."""
        used = {value.symbol.name for value in self.values}
        lists = (token for token in sentence.tokens[match.end :] if token.kind == TokenKind.NAMES)
        names = next((token.names for token in lists if len(token.terms) == count), [])
        is_new = set(names) & set(INDEXES) and not used & {name.name for name in names}
        return [Value(name) for name in names] if is_new and set(names) != set(INDEXES) else []

    def _named_again(self, sentence: Sentence, match: Match, given: list[Value], count: int) -> list[Value]:
        """A line that starts with the name of an earlier line's value may have its other names too."""
        used = {value.symbol for value in self.values}
        tokens = (token for token in sentence.tokens[match.end :] if token.kind == TokenKind.NAME)
        names = [name for name in dict.fromkeys(token.names[0] for token in tokens) if name in used]
        is_repeated = len(given) == 1 and len(names) == count and given[0].symbol == names[0]
        return [Value(name) for name in names] if is_repeated else given

    def _named_later(
        self, sentence: Sentence, match: Match, count: int, without: Sequence[Value] = ()
    ) -> list[Value]:
        """Look for names after the phrase, before it, and in the sentences that explain it."""
        sentences = self._sections.sentences["input"]
        rest = sentences[sentences.index(sentence) + 1 :]
        remarks = takewhile(lambda each: not meanings("format", each) & {"line", "lines", "then"}, rest)
        starts = (each.start for each in find("format", sentence) if each.meaning == "lines")
        end = next((start for start in starts if start >= match.end), None)
        tokens = [*sentence.tokens[match.end : end], *sentence.tokens[: match.end]]
        tokens += [token for remark in remarks for token in remark.tokens]
        fresh = [Value(value.symbol, first=value.first) for value in self.fresh(tokens, without)]
        limited = [value for value in fresh if value.symbol.name in self._sections.limited]
        return limited if len(limited) == count > 1 else [*fresh, *unnamed(count)][:count]

    def adopt_names(self) -> None:
        """If values have no names, and the limits speak of as many unknown ones, those belong together."""
        nameless = [value for value in self.values if value.symbol == UNNAMED and not value.is_text]
        texts = [value for value in self.values if value.is_text]
        for parts in (("constraints", "notes"), ("story",)):
            sentences = [sentence for part in parts for sentence in self._sections.sentences[part]]
            lengths = [
                match.slots["x"][0].names[0] for each in sentences for match in find("length_names", each)
            ]
            tokens = [token for sentence in sentences for token in sentence.tokens if token.limits]
            taken = {value.symbol.name.swapcase() for value in self.values if not value.symbol.index}
            unknown = [value.symbol for value in self.fresh(tokens)]
            unknown = [name for name in unknown if name.index or name.name not in taken]
            arrays = [value for value in nameless if value.count], [name for name in unknown if name.index]
            for values, names in ((nameless, unknown), arrays):
                if len(values) == len(names) and _are_alike(values, names):
                    for value, name in zip(values, names, strict=True):
                        value.symbol = name
                    return
            for name in unknown if len(texts) == 1 else ():
                if name in lengths and not texts[0].length_name:
                    texts[0].length_name = name
                elif name.name in "sS" and texts[0].symbol == UNNAMED:
                    texts[0].symbol = name
                elif name.name in ("n", "N", "L", "len") and not texts[0].length_name and len(unknown) <= 2:
                    texts[0].length_name = name


def leading_values(tokens: Sequence[Token]) -> list[Value]:
    """Return the values whose names the tokens start with."""
    token = next((token for token in tokens if token.text not in (":", "(")), None)
    if token and token.kind == TokenKind.LITERAL and re.fullmatch(r"[A-Za-z]+( [A-Za-z]+)+", token.text):
        return [Value(Name(name)) for name in token.text.split()]
    if not token or token.kind not in (TokenKind.NAME, TokenKind.NAMES):
        return []
    terms = token.terms if DOTS in token.terms else dict.fromkeys(token.terms)
    return listed_values([term if isinstance(term, Name) else None for term in terms])


def unnamed(count: int) -> list[Value]:
    return [Value(UNNAMED) for _each in range(count)]


def _are_alike(values: list[Value], names: list[Name]) -> bool:
    """Tell whether the values share a line, or else each array would get a name with a subscript."""
    is_one_line = len({value.sentence for value in values}) == 1
    pairs = zip(values, names, strict=True)
    return bool(values) and (is_one_line or all(value.count and name.index for value, name in pairs))


def _after(sentence: Sentence, match: Match) -> Sequence[Token]:
    return match.slots.get("x") or sentence.tokens[match.end :]


def _is_same(one: Name, two: Name) -> bool:
    """`a_i` is the same name as `a` or `a_j`, but `x_1` is not `x_2`, nor `x_A` `x_B`."""
    are_labels = all(
        isinstance(part, Fraction) or (isinstance(part, Name) and not set(part.name) <= set("ijk"))
        for part in one.index + two.index
    )
    return one == two if one.index and two.index and are_labels else one.name == two.name
