"""Find the phrases of phrases.toml in a sentence. That file explains how a phrase is written."""

import re
import tomllib
from collections.abc import Iterator
from fractions import Fraction
from functools import cache, lru_cache
from itertools import count, takewhile
from pathlib import Path
from typing import Any, NamedTuple

from duipai.statements.sentences import Sentence, Token, TokenKind
from duipai.statements.terms import DOTS, Op, Term, Unreadable

_PARTS = re.compile(r"\\.|<\w+>|\{\w+(?::\w+)?\}|[A-Z]+|[a-z]+(?:'[a-z]+)?|\S")
_SYNTAX = {"(": "(?:", ")": ")", "[": "(?:", "]": ")?", "|": "|", "*": "*", "+": "+", "^": "^", "$": "$"}
# Each word of the phrases has a letter, so that a phrase is a regular expression with a letter per token.
_letters: dict[str, str] = {}
_serials = count()  # a phrase may have a slot twice, but a regular expression may not
# For each alternative of a phrase, some sets of letters: a match has a letter from each.
_Needs = list[list[set[str]]]


class Match(NamedTuple):
    """Holds a phrase that was found: its meaning, the tokens that it covers, and those in its slots."""

    meaning: str
    start: int
    end: int
    slots: dict[str, tuple[Token, ...]]

    def term(self, slot: str) -> Term:
        """Return the formula in a slot, or the number that its words name."""
        tokens = self.slots[slot]
        if len(terms := tokens[0].terms) == 3 and terms[1] == DOTS:
            return Op("interval", terms[::2])
        if tokens[0].chains:
            return tokens[0].chains[0].groups[0][0]
        numbers, text = _data()["numbers"], "".join(token.text for token in tokens)
        if text not in numbers:
            raise Unreadable
        return Fraction(numbers[text])


@cache
def _data() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))


def _stem(word: str) -> str:
    word = word.replace("’", "'")
    return word.removesuffix("s") if len(word) > 3 else "th" if word in ("st", "nd", "rd") else word


def _letter(word: str) -> str:
    """Letters past U+FFFF compile fastest, because `re` builds no table for a set of them."""
    return _letters.setdefault(_stem(word), chr(0x10000 + len(_letters)))


@cache
def _expression(phrase: str) -> str:
    return "".join(map(_part, _PARTS.findall(phrase)))


def _part(part: str) -> str:
    if part == "~":
        return f"[^{_letter(',')}{_letter(';')}{TokenKind.RELATION}{TokenKind.OTHER}]{{0,12}}?"
    if part in _SYNTAX:
        return _SYNTAX[part]
    if part.isupper():
        return "." if part == "ANY" else TokenKind[part].value
    if part[0] == "<":
        return f"(?:{_expression(_data()['classes'][part[1:-1]])})"
    if part[0] == "{":
        slot, _colon, kind = part[1:-1].partition(":")
        return f"(?P<{slot}_{next(_serials)}>{_expression(_data()['classes'][kind or slot])})"
    return _letter(part.removeprefix("\\"))


@cache
def _pattern(phrase: str) -> re.Pattern[str]:
    """Compiling is slow, so it waits for a sentence that has the words which the phrase needs."""
    return re.compile(_expression(phrase))


@cache
def _needs(phrase: str) -> _Needs:
    return _needs_of_group(iter(_PARTS.findall(phrase)))


def _needs_of_group(parts: Iterator[str]) -> _Needs:
    """Take the parts up to a closing bracket."""
    alternatives: _Needs = [[]]
    for part in takewhile(lambda part: part not in ")]", parts):
        if part == "|":
            alternatives.append([])
        elif part == "*":
            alternatives[-1][-1] = set()
        elif part in "([":
            inner = _needs_of_group(parts)
            alternatives[-1].append(_one_of(inner) if part == "(" else set())
        elif part[0] in "<{":
            alternatives[-1].append(_one_of(_needs(_data()["classes"][part[1:-1].rpartition(":")[2]])))
        elif part not in ("~", "+", "^", "$", "ANY"):
            alternatives[-1].append({_part(part)})
    return [list(filter(None, sets)) for sets in alternatives]


def _one_of(needs: _Needs) -> set[str]:
    """Return letters of which each match has one, or none if there are no such letters."""
    return {letter for sets in needs for letter in min(sets, key=len)} if all(needs) else set()


@cache
def _table(name: str) -> list[tuple[str, str, _Needs]]:
    entries = _data()[name].items()
    return [(meaning, phrase, _needs(phrase)) for meaning, phrases in entries for phrase in phrases]


@lru_cache(maxsize=4096)
def find(table: str, sentence: Sentence) -> list[Match]:
    """Return the phrases of a table in order. Of two that overlap, the earlier and then the longer counts."""
    phrases = _table(table)
    text = "".join(
        _letters.get(_stem(token.text), "w") if token.kind == TokenKind.WORD else token.kind.value
        for token in sentence.tokens
    )
    is_absent = set(text).isdisjoint
    patterns = [
        (meaning, _pattern(phrase))
        for meaning, phrase, needs in phrases
        if not all(any(map(is_absent, sets)) for sets in needs)
    ]
    matches = []
    for meaning, found in _longest(patterns, text):
        spans = {
            group.partition("_")[0]: found.span(group) for group, value in found.groupdict().items() if value
        }
        slots = {slot: sentence.tokens[start:end] for slot, (start, end) in spans.items()}
        matches.append(Match(meaning, *found.span(), slots))
    return matches


def _longest(patterns: list[tuple[str, re.Pattern[str]]], text: str) -> Iterator[tuple[str, re.Match[str]]]:
    at = 0
    while at < len(text):
        hits = [(meaning, found) for meaning, pattern in patterns if (found := pattern.search(text, at))]
        if not hits:
            return
        best = min(hits, key=lambda hit: (hit[1].start(), -hit[1].end()))
        yield best
        patterns = [(meaning, found.re) for meaning, found in hits]
        at = max(best[1].end(), at + 1)


def habits(kind: str) -> list[str]:
    """Return what statements often leave unsaid about values with certain names."""
    return list(_data()["habits"][kind])


def meanings(table: str, sentence: Sentence) -> set[str]:
    return {match.meaning for match in find(table, sentence)}


def covered(table: str, sentence: Sentence, *only: str) -> set[int]:
    """Return the positions of the tokens within a table's phrases, or within those of some meanings."""
    matches = (match for match in find(table, sentence) if match.meaning in only or not only)
    return {at for match in matches for at in range(match.start, match.end)}
