"""Read the phrases on strings: their letters, their lengths and their forms."""

import string
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import partial

from duipai.statements.facts.members import letters_told, members_in
from duipai.statements.facts.phrase import Phrase, Reader
from duipai.statements.layout import values_of
from duipai.statements.phrases import meanings
from duipai.statements.properties import balanced
from duipai.statements.sentences import TokenKind
from duipai.statements.terms import ONE, Op, Unreadable, word

_MOST_DIGITS_OF_A_NUMBER = 18


def _string(phrase: Phrase) -> Iterable[Op]:
    """Take "S is a string" at its word, though the samples may show only digits."""
    is_said_of_it = (
        phrase.match.start in phrase.left.strict and phrase.sentence.tokens[0].kind != TokenKind.WORD
    )
    for value in next(
        filter(None, phrase.subjects.candidates(phrase.match, lambda value: value.is_text)), []
    ):
        value.is_text |= is_said_of_it and not phrase.names.layout.is_counter(value)
    return []


def _binary(phrase: Phrase) -> Iterator[Op]:
    _string(phrase)
    return (Op("letters", (value, word("01"))) for value in phrase.texts())


def _has_length(phrase: Phrase) -> Iterator[Op]:
    length = phrase.term("n")
    if isinstance(length, Op) and length.sign == "len" and phrase.slots["n"][0].kind == TokenKind.NAME:
        return
    for value in phrase.values(lambda value: value.is_text or value.count == length):
        if value.is_text:
            yield Op("=", (Op("len", (value,)), length))


def _longest(phrase: Phrase) -> Iterator[Op]:
    values = phrase.texts()
    yield from (Op("<=", (Op("len", (value,)), phrase.term("high"))) for value in values)
    yield from _letters(phrase) if "set" in phrase.slots else ()
    if values[1:] and not phrase.sentence.names:  # words may single one out
        raise Unreadable


def _letters(phrase: Phrase) -> Iterator[Op]:
    slots, is_counter = phrase.slots, phrase.names.layout.is_counter
    letters = letters_told(slots)
    is_of_digits = phrase.match.meaning == "letters" and letters.isdigit() and len(letters) > 1
    for value in phrase.values(lambda value: value.is_text or (is_of_digits and not is_counter(value))):
        is_long = any(len(token) > 1 for token in value.seen)
        value.is_text |= bool(phrase.left.strict) and not value.count and is_long
        yield Op("letters", (value, word(letters)))
        if "n" in slots and value.is_text:
            yield Op("=", (Op("len", (value,)), phrase.term("n")))


def _letter_class(phrase: Phrase) -> Iterator[Op]:
    """A phrase such as "x is a lowercase letter" also says how long x is."""
    if phrase.tokens[0].text == "数" and not any(value.is_text for value in phrase.names.layout.values):
        return  # 数字 is also a number
    conditions = list(_letters(phrase))
    yield from conditions
    for value in values_of(*conditions):
        if (
            value.is_text
            and value.seen[1:]
            and {len(token) for token in value.seen} == {1}
            and not meanings("format", phrase.sentence) & {"strings"}
        ):
            yield Op("=", (Op("len", (value,)), ONE))


def _bare_letters(phrase: Phrase) -> Iterator[Op]:
    """Read "consists of A, B and C" where copying has lost the font that tells letters from names."""
    letters = "".join(name.name for name in phrase.slots["set"][0].names)
    return (Op("letters", (value, word(letters))) for value in phrase.texts())


def _options(phrase: Phrase) -> Iterator[Op]:
    members = members_in(phrase.slots["set"])
    are_numbers = all(member.lstrip("-").isdigit() for member in members)
    for value in phrase.values(lambda value: value.is_text or are_numbers):
        if any(len(member) >= len(string.digits) for member in members):
            yield Op("letters", (value, word("".join(members))))
        else:
            yield Op("options", (value, *map(word, members)))


def _occurs(phrase: Phrase) -> Iterator[Op]:
    for value in phrase.texts():
        if value.is_list and phrase.sentence.names:  # perhaps in each string, perhaps in all together
            raise Unreadable
        count, times = Op("count", (value, word(phrase.slots["letter"][0].text))), phrase.term("n")
        yield Op("<=", (times, count)) if "least" in phrase.slots else Op("=", (count, times))


def _balanced(phrase: Phrase) -> Iterator[Op]:
    for value in phrase.texts():
        yield from (Op("letters", (value, word("()"))), balanced(value))


def _digits(phrase: Phrase) -> Iterator[Op]:
    length = phrase.term("n")
    for value in phrase.values(lambda value: not phrase.names.layout.is_counter(value)):
        if isinstance(length, Fraction) and length <= _MOST_DIGITS_OF_A_NUMBER and not value.is_text:
            yield Op("<=", (Fraction(10 ** int(length - 1) * (length > 1)), value))
            yield Op("<", (value, Fraction(10) ** int(length)))
            continue
        value.is_text = True
        yield Op("letters", (value, word(string.digits)))
        yield Op("=", (Op("len", (value,)), length))
        yield Op("integer", (value,))


def _starts(sign: str, phrase: Phrase) -> Iterator[Op]:
    letter = phrase.slots["letter"][0].text
    for value in phrase.values(lambda value: value.is_text and not value.is_list and len(letter) == 1):
        yield Op(sign, (Op("first", (value,)), word(letter)))


READERS: dict[str, Reader] = {
    "string": _string,
    "binary": _binary,
    "has_length": _has_length,
    "longest": _longest,
    "letters": _letters,
    "letter_class": _letter_class,
    "bare_letters": _bare_letters,
    "options": _options,
    "occurs": _occurs,
    "balanced": _balanced,
    "matched": lambda phrase: map(balanced, phrase.texts()),
    "digits": _digits,
    "starts": partial(_starts, "="),
    "starts_otherwise": partial(_starts, "!="),
}
