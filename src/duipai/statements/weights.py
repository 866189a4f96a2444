"""Decide how much each sentence counts. That depends on where it stands and on which tests it speaks of."""

import re
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

from duipai.statements.facts.amounts import LIMITS
from duipai.statements.facts.clauses import tests_meant
from duipai.statements.layout import Layout, Value
from duipai.statements.names import Names
from duipai.statements.phrases import find, meanings
from duipai.statements.sections import Sections
from duipai.statements.sentences import Sentence, TokenKind

_PARTS = ("constraints", "input", "notes", "explanation", "story", "output")
_MOST_WORDS_OF_A_LIMIT = 6
_OPENING = 2  # tokens before "all tests", as in "for all tests"


class Weight(Enum):
    """Says how a sentence is read."""

    RULE = auto()  # each of its words has to be understood
    FORMAT = auto()  # it tells the layout, and may hold rules too
    PROMISE = auto()  # it is a rule from a word such as "guaranteed" on
    SUBTASK = auto()  # it holds of some tests only
    MENTION = auto()  # it speaks of the input in passing
    STORY = auto()  # it names no value, but may be about one
    REMARK = auto()  # it may only show what a value is used for
    NOTHING = auto()


class Weighed(NamedTuple):
    """Holds a sentence, the values that it can speak of, and how it is read."""

    sentence: Sentence
    names: Names
    weight: Weight


def weighed_sentences(sections: Sections, layout: Layout, unbounded: Sequence[Value]) -> Iterator[Weighed]:
    """Yield the sentences of the statement, those of the constraints first."""
    for part in _PARTS:
        topic: list[Value] = []
        scope, opens_list = None, False
        for sentence in sections.sentences[part]:
            is_in_list = opens_list and sentence.tokens[0].kind != TokenKind.WORD
            if sentence.starts_line and not is_in_list:
                scope, topic = None, topic if part == "input" else []
            declared = [value for value in layout.values if value.sentence is sentence]
            topic = declared or _query_in(sentence, layout) or topic
            scope = (part != "story" and tests_meant(sentence)) or scope
            if part == "explanation" and (scope == "all" or _is_range(sentence)):
                part = "notes"  # the limits follow with no heading
            opens_list = is_in_list or (sentence.text.endswith(":") and len(sentence.tokens) > 2)
            names = Names(layout, topic, unbounded)
            yield Weighed(sentence, names, _weight(sentence, part, scope, names))


def starts_of_marks(sentence: Sentence) -> dict[str, int]:
    """Return where each meaning of [scopes] first occurs."""
    return {match.meaning: match.start for match in reversed(find("scopes", sentence))}


def _query_in(sentence: Sentence, layout: Layout) -> list[Value]:
    """Return the values of the kind of query that the sentence starts with, as "`1 l r`: add" does."""
    first = sentence.tokens[0]
    code = first.text.split()[:1] if first.kind != TokenKind.WORD and not first.compares else []
    scopes = [value.scope for value in layout.values if value.code in code]
    return [value for value in layout.values if value.scope in scopes]


def _weight(sentence: Sentence, part: str, scope: str | None, names: Names) -> Weight:
    marks = starts_of_marks(sentence)
    has_limits = any(token.limits for token in sentence.tokens)
    is_on_input = any(map(names.values, sentence.names))
    is_listed = part == "constraints" and (_is_english(sentence) or has_limits or is_on_input)
    if "credit" in marks and not has_limits and not is_on_input:
        return Weight.NOTHING
    if scope == "some":
        return Weight.SUBTASK
    declares = any(value.sentence is sentence for value in names.topic)
    if "harmless" in marks and not (is_listed or declares or (has_limits and is_on_input)):
        return Weight.NOTHING if part == "explanation" else Weight.REMARK
    if (
        is_listed
        or (part == "notes" and has_limits and is_on_input and _is_bare(sentence))
        or (tests_meant(sentence) == "all" and (marks.get("all", 0) <= _OPENING or "promise" in marks))
        or (scope == "all" and (has_limits or (is_on_input and part != "input")))
        or (part in ("notes", "constraints") and _limits_all_numbers(sentence))
    ):
        return Weight.RULE
    if part in ("input", "explanation"):
        return Weight.FORMAT if part == "input" else Weight.NOTHING
    if part == "output":
        return Weight.PROMISE if "promise" in marks.keys() & meanings("answers", sentence) else Weight.REMARK
    if "promise" in marks:
        return Weight.PROMISE
    return Weight.MENTION if is_on_input or "given" in meanings("story", sentence) else Weight.STORY


def _limits_all_numbers(sentence: Sentence) -> bool:
    return bool(find("blankets", sentence) and meanings("facts", sentence) & set(LIMITS))


def _is_english(sentence: Sentence) -> bool:
    return not sentence.is_chinese and any(letter.isalpha() for letter in sentence.text)


def _is_range(sentence: Sentence) -> bool:
    """Tell whether the sentence has no words, and gives something two ends."""
    chains = (chain for token in sentence.tokens for chain in token.chains)
    has_words = any(token.is_word for token in sentence.tokens)
    return not has_words and any(re.fullmatch("[<≤]{2,}", chain.relations) for chain in chains)


def _is_bare(sentence: Sentence) -> bool:
    """Tell whether the sentence is little more than formulas."""
    return sum(token.is_word for token in sentence.tokens) <= _MOST_WORDS_OF_A_LIMIT
