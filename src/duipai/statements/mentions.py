"""Find the letters, words and codes of a value that a statement mentions without making them a rule."""

import string
from collections.abc import Iterator, Sequence
from itertools import takewhile

from duipai.statements.bounds import Fact, Trust
from duipai.statements.facts.members import letters_told
from duipai.statements.layout import Layout, Value, values_of
from duipai.statements.phrases import find
from duipai.statements.sections import Sections
from duipai.statements.sentences import Sentence, TokenKind
from duipai.statements.terms import Op, word

_LEAST_CAPITALS = 5
_ALPHABETS = {"bits": "01", "digits": string.digits, "brackets": "()"}


def mentioned_options(sections: Sections, layout: Layout, facts: Sequence[Fact]) -> Iterator[Op]:
    """Yield the letters and codes that are told one by one, if the samples show just those."""
    for parts in (["input"], ["input", "story"]):
        sentences = [
            each for part in parts for each in sections.sentences[part] if not find("examples", each)
        ]
        tokens = [token for sentence in sentences for token in sentence.tokens]
        letters = _letters_in(sentences)
        chains = [chain for token in tokens for chain in token.chains if chain.relations == "="]
        firm = (fact.condition for fact in facts if fact.trust is not Trust.GUESSED)
        limited = values_of(*(condition for condition in firm if condition.sign in ("<=", "options")))
        for value in layout.values:
            named = [
                chain for chain in chains if getattr(chain.groups[0][0], "name", None) == value.symbol.name
            ]
            told = _told_of(value, sections, layout)
            codes = {str(code) for chain in named for code in chain.groups[1]} or _codes_of(told)
            seen, own = set("".join(value.seen)), _letters_in(told)
            if value.is_text and len(letters) > 1 and seen == letters:
                yield Op("letters", (value, word("".join(sorted(letters)))))
            elif value.is_text and len(own) > 1 and seen and seen <= own:
                yield Op("letters", (value, word("".join(sorted(own)))))
            elif value.is_text and len(words := _words_in(told)) > 1 and set() < set(value.seen) <= words:
                yield Op("options", (value, *map(word, sorted(words))))
            elif len(codes) > 1 and _shows(value, codes) and value not in limited:
                yield Op("options", (value, *map(word, sorted(codes))))


def _shows(value: Value, codes: set[str]) -> bool:
    """Tell whether the samples show these codes. Of more than two, they may lack some."""
    return set(value.seen) <= codes and len(set(value.seen)) > 1


def _words_in(sentences: Sequence[Sentence]) -> set[str]:
    tokens = (token for sentence in sentences for token in sentence.tokens)
    return {token.text for token in tokens if token.kind == TokenKind.LITERAL and " " not in token.text}


def _letters_in(sentences: Sequence[Sentence]) -> set[str]:
    tokens = (token for sentence in sentences for token in sentence.tokens)
    return {token.text for token in tokens if token.kind == TokenKind.LITERAL and len(token.text) == 1}


def _told_of(value: Value, sections: Sections, layout: Layout) -> list[Sentence]:
    """Return the sentence that brings the value in, and those that explain it."""
    sentences = sections.sentences["input"]
    if value.sentence not in sentences:
        return []
    declaring = {other.sentence for other in layout.values}
    own, *later = sentences[sentences.index(value.sentence) :]
    return [own, *takewhile(lambda each: each not in declaring, later)]


def _codes_of(told: Sequence[Sentence]) -> set[str]:
    """Return the numbers that are explained, as in "0 means empty, and 1 a wall"."""
    matches = [match for each in told for match in find("codes", each)]
    if any(match.meaning == "others" for match in matches):
        return set()
    return {match.slots["code"][0].text for match in matches}


def mentioned_letters(told: Sequence[Sentence], layout: Layout, facts: Sequence[Fact]) -> Iterator[Op]:
    """Yield for a string with no letters the narrowest alphabet in the statement that its samples fit."""
    settled = [fact.condition.parts[0] for fact in facts if fact.condition.sign in ("letters", "options")]
    alphabets = {
        letters_told(match.slots) if match.slots.keys() & {"digits", "set"} else _ALPHABETS[match.meaning]
        for sentence in told
        for match in find("alphabets", sentence)
    }
    mentioned = _letters_in(told)
    for value in layout.values:
        seen = set("".join(value.seen))
        if value.is_text and seen and not value.code and value not in settled:
            extra = mentioned & seen
            # Capitals often stand for a few kinds of thing, so the samples have to show many.
            shown = seen if len(seen) >= _LEAST_CAPITALS else seen - set(string.ascii_uppercase)
            fitting = [{*letters, *extra} for letters in sorted(alphabets) if shown & set(letters)]
            if letters := min(filter(seen.issubset, fitting), key=len, default=None):
                yield Op("letters", (value, word("".join(sorted(letters)))))
