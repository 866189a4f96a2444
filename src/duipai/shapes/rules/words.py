"""The forms that each string of a name may be bound to: `pattern` and `integer`."""

import re
from collections.abc import Iterator
from string import digits
from typing import Any

from duipai.shapes.expressions import Call, Column, Word, call, evaluate
from duipai.shapes.rules.base import Rule
from duipai.shapes.rules.context import Words
from duipai.shapes.subjects import LEAST_LISTS, String, Subject, WordList
from duipai.shapes.traits import Trait

_ANY_LETTER = "?"  # in a pattern
_NUMERAL = re.compile(r"0|-?[1-9][0-9]*")


class WordRule(Rule):
    """A rule that each string obeys on its own."""

    def test(self, words: str | Column, *arguments: str) -> bool:
        return all(self.fits(word, *arguments) for word in ([words] if isinstance(words, str) else words))

    def fits(self, word: str, *arguments: Any) -> object:
        raise NotImplementedError

    def allowed(self, word: str, alphabet: str, *arguments: Any) -> list[str]:
        """Return the letters that may stand at each of the first positions."""
        raise NotImplementedError

    def draw_words(self, law: Call, words: Words) -> None:
        arguments = [evaluate(each, {}) for each in law.arguments[1:]]

        def among(letter: str, allowed: str) -> str:
            if letter in allowed:
                return letter
            return words.rng.choice([each for each in allowed if each in words.alphabet] or [letter])

        for at, word in enumerate(words.values):
            if not self.fits(word, *arguments):
                head = "".join(map(among, word, self.allowed(word, words.alphabet, *arguments)))
                words.values[at] = head + word[len(head) :]


class Pattern(WordRule):
    def fits(self, word: str, pattern: str) -> bool:
        return len(word) == len(pattern) and all(
            letter not in pattern if wanted == _ANY_LETTER else letter == wanted
            for letter, wanted in zip(word, pattern, strict=True)
        )

    def allowed(self, word: str, alphabet: str, pattern: str) -> list[str]:
        free = "".join(letter for letter in alphabet if letter not in pattern)
        return [free if wanted == _ANY_LETTER else wanted for wanted in pattern]

    def propose(self, subject: Subject) -> Iterator[Call]:
        """Digits with separators in fixed places, as in a time or a date."""
        if isinstance(subject, String | WordList) and len(set(subject.words)) >= LEAST_LISTS:
            pattern = "".join(_ANY_LETTER if letter in digits else letter for letter in subject.words[0])
            if _ANY_LETTER in pattern and pattern.strip(_ANY_LETTER):
                yield from subject.trials.first_true(call(self.name, subject.name, Word(pattern)))


class Integer(WordRule):
    def fits(self, word: str) -> object:
        return _NUMERAL.fullmatch(word)

    def allowed(self, word: str, alphabet: str) -> list[str]:
        if len(word) < 2:
            return [digits]
        sign = ["-"] if word[0] == "-" else []
        return [*sign, digits[1:], *[digits] * (len(word) - len(sign) - 1)]

    def propose(self, subject: Subject) -> Iterator[Call]:
        """Numbers too long for any integer type, of which 0 is one only if it was seen."""
        if not isinstance(subject, String | WordList) or set(subject.alphabet) - {"-"} != set(digits):
            return
        words = set(subject.words)
        # Of one positive number, a rule on the first letter says it all.
        is_positive = isinstance(subject, String) and "0" not in words and "-" not in subject.alphabet
        if (
            len(words) >= LEAST_LISTS
            and not is_positive
            and subject.trials.true(law := call(self.name, subject.name))
        ):
            yield law
            if "0" not in words:
                yield call("starts", subject.name, Word(subject.alphabet.replace("0", "")))


RULES = (
    Pattern("pattern", "[TS]W", 'pattern(s, "??:??")', Trait.EACH_WORD | Trait.FORMAT),
    Integer("integer", "[TS]", "integer(s)", Trait.EACH_WORD),
)
