"""Find the values that a phrase of a sentence is about."""

from collections.abc import Callable, Iterator

from duipai.statements.descriptions import is_a_noun, is_about_a_value, is_everything, values_meant
from duipai.statements.facts.clauses import Leftovers
from duipai.statements.layout import Value
from duipai.statements.names import Names
from duipai.statements.phrases import Match, covered, find, meanings
from duipai.statements.sentences import Sentence, Token, TokenKind
from duipai.statements.terms import Op, Unreadable

_OF_ANY_VALUE = ("positive", "not_negative", "letters", "letter_class")  # not "distinct", for one
_OF_STRINGS = ("letters", "letter_class", "occurs", "longest", "length", "total_length", "has_length")
_Filter = Callable[[Value], object]


class Subjects:
    """Looks for subjects in one sentence. The words by which it finds one then count as understood."""

    def __init__(self, sentence: Sentence, names: Names, left: Leftovers) -> None:
        self.sentence, self.tokens, self.names, self._left = sentence, sentence.tokens, names, left
        self.declared = [value for value in names.topic if value.sentence is sentence]

    def declared_by(self, match: Match) -> list[Value]:
        """Return the values of "two even integers" for its word "even"."""
        return [
            value
            for value in self.declared
            if match.start < value.words.stop and value.words.start < match.end
        ]

    def of(self, match: Match, fits: _Filter = lambda _value: True) -> list[Value]:
        """Return the values that a phrase is about: those that it names, or the nearest that it can fit."""
        for values in self.candidates(match, fits):
            if fitting := [value for value in values if fits(value)]:
                words = self._left.subject_of(match)
                is_sole = fitting == list(filter(fits, self.names.layout.values))
                is_named = is_a_noun(words) and fitting == [
                    value for name in words.names for value in self.names.values(name)
                ]
                if is_named or (
                    is_sole and is_about_a_value(words)
                ):  # whatever they call it, they mean no other
                    self._left.accept(words.tokens)
                return fitting
        raise Unreadable

    def candidates(self, match: Match, fits: _Filter) -> Iterator[list[Value]]:
        """Yield the groups of values that a phrase may be about, the likeliest first."""
        if "x" in match.slots:
            yield self.named_by(match.slots["x"][0])
            return
        yield self.declared_by(match)
        yield self._described(match, fits)
        yield from self._named_near(match)
        topic = self.names.topic
        earlier = [
            value for value in topic if value.sentence is not self.sentence or value.words.start < match.start
        ]
        yield [value for value in earlier if value.words == earlier[-1].words]
        yield list(topic)
        yield self._only_ones(match)

    def _named_near(self, match: Match) -> Iterator[list[Value]]:
        """Yield the values of each name before the phrase, the nearest first, and then of those after it."""
        counts = covered("counts", self.sentence).union(
            *(range(each.start, each.end) for each in find("format", self.sentence) if "x" not in each.slots)
        )
        subjects = {id(each.slots["x"][0]) for each in find("facts", self.sentence) if "x" in each.slots}
        named = [
            at
            for at, token in enumerate(self.tokens)
            if token.kind in (TokenKind.NAME, TokenKind.NAMES) and at not in counts
            if at in self._left.positions or id(token) in subjects
        ]
        yield from (self.named_by(self.tokens[at]) for at in reversed(named) if at < match.start)
        for at in (at for at in named if at >= match.end):
            if at not in self._left.description or all(map(self.names.values, self.tokens[at].names)):
                yield self.named_by(self.tokens[at])

    def _only_ones(self, match: Match) -> list[Value]:
        """Return the only list or string of the input, or all of its strings if the words say "all"."""
        values = self.names.layout.values
        if match.meaning in _OF_STRINGS:
            texts = [value for value in values if value.is_text]
            return (
                texts
                if len(texts) == 1 or "all" in meanings("subjects", self._left.subject_of(match))
                else []
            )
        lists = [value for value in values if value.is_list]
        return lists if match.meaning == "distinct" and len(lists) == 1 else []

    def _described(self, match: Match, fits: _Filter) -> list[Value]:
        """Return the values that the words of the clause stand for, as "the weights" do."""
        subject = self._left.subject_of(match)
        unbounded = list(filter(fits, self.names.unbounded))
        own = [value for value in unbounded if value in self.declared]
        meant = [] if subject.names else values_meant(subject, own or unbounded, self.names.layout.values)
        is_limit = match.slots.keys() & {"low", "high", "range"} or match.meaning == "length"
        if (is_limit or match.meaning in _OF_ANY_VALUE) and is_everything(subject) and not self.declared:
            fitting = list(filter(fits, self.names.layout.values))
            others = unbounded if is_limit else [value for value in fitting if value.is_text] or fitting
            meant = [value for value in others if not (is_limit and self.names.layout.is_counter(value))]
        if meant:
            self._left.accept(subject.tokens)
        return meant

    def named_by(self, token: Token) -> list[Value]:
        names = [name for name in token.names if not self.names.is_index(name)]
        if not all(map(self.names.values, names)):
            raise Unreadable
        if token.kind == TokenKind.NAME and any(
            isinstance(part, Op) for name in names for part in name.index
        ):
            self.names.bound(token.terms[0])  # which refuses a_{i+1}, as that is not any item
        return list(dict.fromkeys(value for name in names for value in self.names.values(name)))
