"""Match the words that a limit uses, as in "no weight exceeds 100", with those that describe a value."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from duipai.statements.layout import Value
from duipai.statements.phrases import covered, find, meanings
from duipai.statements.sentences import Sentence, TokenKind

_LONGEST_SUBJECT = 12  # tokens
_SEPARATORS = {",", "、", "和", "与", "及", "and"}


def description_of(value: Value, values: Sequence[Value]) -> Sentence:
    """Return the words on the value. Of "the width and the height", each of two values gets its part."""
    sentence = value.sentence or Sentence("", ())
    siblings = [other for other in values if other.sentence is sentence and other.words == value.words]
    asides = (match.end for match in find("format", sentence) if match.meaning == "aside")
    told = sentence.tokens[next((end for end in asides if end > value.words.start), value.words.stop) :]
    parts = [
        tuple(run) for is_gap, run in groupby(told, lambda token: token.text in _SEPARATORS) if not is_gap
    ]
    is_aligned = len(parts) == len(siblings) > 1
    return replace(sentence, tokens=parts[siblings.index(value)]) if is_aligned else sentence


def own_description(value: Value, values: Sequence[Value]) -> Sentence:
    """Return the words that are on this value, or on it and the other end of its pair. There may be none."""
    told = description_of(value, values)
    if told is not value.sentence:
        return told
    siblings = [other for other in values if other.sentence is told and other.words == value.words]
    later = [
        other.words.start
        for other in values
        if other.sentence is told and other.words.start > value.words.start
    ]
    tokens = told.tokens[value.words.stop : min(later, default=None)]
    return replace(
        told, tokens=tokens if len(siblings) == 1 or (len(siblings) == 2 and value.is_list) else ()
    )


def is_about_a_value(subject: Sentence) -> bool:
    """Tell whether the words can be the name of a value, and are not "the answer" or "the sum"."""
    is_derived = meanings("subjects", subject) & {"result", "derived"}
    return not (is_derived or find("alarms", subject)) and len(subject.tokens) <= _LONGEST_SUBJECT


def is_a_noun(subject: Sentence) -> bool:
    """Tell whether the words around a name only say what it is, and do not pick out some of its values."""
    is_owner = any(one.names and two.text == "的" for one, two in pairwise(subject.tokens))
    return is_about_a_value(subject) and not (
        is_owner or find("hedges", subject) or "some" in meanings("subjects", subject)
    )


def is_everything(subject: Sentence) -> bool:
    """Tell whether the words say no more than "all numbers in the input"."""
    is_plain = not (subject.names or _telling_words(subject))
    return is_plain and "input" in meanings("wholes", subject)


def values_meant(subject: Sentence, unbounded: Sequence[Value], values: Sequence[Value]) -> list[Value]:
    """Return those of the unbounded values that the words speak of, or none if that is in doubt."""
    if not is_about_a_value(subject):
        return []
    words = _telling_words(subject)
    if alike := values_alike(subject, unbounded, values):
        return alike
    is_one_kind = len({(value.sentence or value, value.words) for value in unbounded}) == 1
    is_one_kind |= all(value.count or value.is_text for value in unbounded)
    is_of_all = is_one_kind and bool(meanings("subjects", subject) & {"all", "each"})
    is_sure = is_of_all or (bool(words) and len(unbounded) == 1)
    return list(unbounded) if is_sure else []


def values_alike(subject: Sentence, among: Sequence[Value], values: Sequence[Value]) -> list[Value]:
    """Return the values whose descriptions share the most words with the subject."""
    words = _telling_words(subject)
    shared = {value: len(words & _telling_words(description_of(value, values))) for value in among}
    return [value for value, count in shared.items() if count and count == max(shared.values())]


def _telling_words(sentence: Sentence) -> set[str]:
    """Chinese has no spaces, so each two neighbouring characters count as a word."""
    idle = covered("fillers", sentence) | covered("scopes", sentence)
    texts = [
        token.text.removesuffix("s") if token.kind == TokenKind.WORD and at not in idle else ""
        for at, token in enumerate(sentence.tokens)
    ]
    pairs = zip(pairwise(texts), pairwise(sentence.tokens), strict=True)
    return {text for text in texts if len(text) > 1} | {
        one.text + two.text for kept, (one, two) in pairs if any(kept) and not (one.text + two.text).isascii()
    }
