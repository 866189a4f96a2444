"""The rules that strings and grids obey."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain, combinations, pairwise, product
from math import log
from string import digits

from duipai.shapes.expressions import Call, Word, call
from duipai.shapes.learn.trials import LEAST_EVIDENCE, Trials
from duipai.shapes.model import Text
from duipai.shapes.rules import ANY_LETTER

_BRACKETS = ("()", "[]", "{}")
_LEAST_TEXTS = 10  # to believe a rule on a single letter, such as the first
_LEAST_EXPECTED = 12  # times that chance would have put two letters side by side
_MOST_COUNTED = 10  # letters in an alphabet


def string_laws(trials: Trials, name: str, kind: Text) -> Iterator[Call]:
    texts = list(map("".join, trials.columns(name)))
    is_positive = "0" not in texts and "-" not in kind.alphabet  # then a rule on the first letter says it all
    if form := _pattern(trials, name, texts) or ([] if is_positive else _integer(trials, name, kind)):
        yield from form
        return
    brackets = [pair for pair in _BRACKETS if set(pair) <= set(kind.alphabet)]
    balanced = [
        law for pair in brackets for law in trials.first_true(call("balanced", name, *map(Word, pair)))
    ]
    yield from balanced
    yield from (marks := list(_marks(trials, name, kind, texts)))
    if not (balanced or marks) and len(kind.alphabet) <= _MOST_COUNTED:
        yield from _equal_counts(name, kind, texts)
    if not (balanced and len(kind.alphabet) == 2):
        yield from (ends := list(_ends(trials, name, kind, texts)))
        if all(law.arguments[0] != call("first", name) for law in ends):
            yield from _initials(name, kind, texts)
        yield from _neighbours(name, kind, texts)


def word_laws(trials: Trials, name: str, kind: Text) -> Iterator[Call]:
    """Of an array of strings, such as a sentence."""
    if form := _integer(trials, name, kind):
        yield from form
        return
    words, texts = list(chain.from_iterable(trials.columns(name))), list(map("".join, trials.columns(name)))
    if form := _pattern(trials, name, words):
        yield from form
    elif len(texts) >= _LEAST_TEXTS and all(texts):
        yield from _marks(trials, name, kind, texts)
        yield from (law for law in _ends(trials, name, kind, texts) if law.function == "=")
        yield from _initials(name, kind, words)


def map_laws(trials: Trials, name: str, kind: Text, careful: bool) -> Iterator[Call]:
    texts = list(map("".join, trials.columns(name)))
    yield from (marks := list(_marks(trials, name, kind, texts)))
    if len(texts) < _LEAST_TEXTS or len(kind.alphabet) < 2 or not texts[0]:
        return
    yield from trials.first_true(call("border", name, Word(texts[0][0]))) or _ends(trials, name, kind, texts)
    if careful and not marks and len(kind.alphabet) <= 4:
        for letter in kind.alphabet:  # "there is at least one"
            yield from trials.first_true(call(">=", call("count", name, Word(letter)), 1))


def _integer(trials: Trials, name: str, kind: Text) -> list[Call]:
    """Numbers too long for any integer type, of which 0 is one only if it was seen."""
    words = set(chain.from_iterable(trials.columns(name)))
    if set(kind.alphabet) - {"-"} != set(digits) or len(words) < _LEAST_TEXTS:
        return []
    laws = trials.first_true(call("integer", name))
    if laws and "0" not in words:
        laws.append(call("starts", name, Word(kind.alphabet.replace("0", ""))))
    return laws


def _pattern(trials: Trials, name: str, words: list[str]) -> list[Call]:
    """Digits with separators in fixed places, as in a time or a date."""
    pattern = "".join(ANY_LETTER if letter in digits else letter for letter in words[0]) if words else ""
    if len(set(words)) < _LEAST_TEXTS or ANY_LETTER not in pattern or not pattern.strip(ANY_LETTER):
        return []
    return trials.first_true(call("pattern", name, Word(pattern)))


def _equal_counts(name: str, kind: Text, texts: list[str]) -> Iterator[Call]:
    counts = {letter: [text.count(letter) for text in texts] for letter in kind.alphabet}
    matched: set[str] = set()
    for one, other in combinations(kind.alphabet, 2):
        # Two letters that occur 2k times in all share them evenly about once in sqrt(3k) texts.
        is_unlikely = sum(log(3 * count) / 2 for count in counts[one] if count) > _LEAST_EXPECTED
        if counts[one] == counts[other] and is_unlikely and other not in matched:
            matched.add(other)
            yield call("=", call("count", name, Word(one)), call("count", name, Word(other)))


def _initials(name: str, kind: Text, words: list[str]) -> Iterator[Call]:
    """The kinds of letters that words start with, where chance would have started many with another."""
    initials = {word[0] for word in words}
    allowed = "".join(each for each in _classes(kind.alphabet) if initials.intersection(each))
    letters = Counter("".join(words))
    others = sum(count for letter, count in letters.items() if letter not in allowed)
    if others * len(words) >= _LEAST_EXPECTED * letters.total():
        yield call("starts", name, Word("".join(sorted(allowed))))


def _marks(trials: Trials, name: str, kind: Text, texts: list[str]) -> Iterator[Call]:
    """Letters that occur once or twice in every text, like the S of a maze."""
    counts = Counter(texts[0])
    if sum(map(len, texts)) > 3 * LEAST_EVIDENCE and (len(texts) > 2 or len(kind.alphabet) <= 5):
        for letter in kind.alphabet:
            if 0 < counts[letter] <= 2 and len(kind.alphabet) > 1:
                yield from trials.first_true(call("=", call("count", name, Word(letter)), counts[letter]))


def _ends(trials: Trials, name: str, kind: Text, texts: list[str]) -> Iterator[Call]:
    if len(texts) < _LEAST_TEXTS or len(kind.alphabet) < 2 or not texts[0]:
        return
    for end, position in (("first", 0), ("last", -1)):
        if always := trials.first_true(call("=", call(end, name), Word(texts[0][position]))):
            yield from always
            continue
        counts = Counter("".join(texts))
        for letter in kind.alphabet:
            expected = counts[letter] * len(texts) / counts.total()
            if not letter.isalnum() or (letter == "0" and end == "first" and expected >= 1):
                yield from trials.first_true(call("!=", call(end, name), Word(letter)))


def _neighbours(name: str, kind: Text, texts: list[str]) -> Iterator[Call]:
    """Letters that never stand side by side, like two operators in an expression."""
    classes = _classes(kind.alphabet)
    class_of = {letter: each for each in classes for letter in each}
    letters = Counter(class_of[letter] for text in texts for letter in text[:2000])
    pairs = {(class_of[a], class_of[b]) for text in texts for a, b in set(pairwise(text))}
    never: dict[str, str] = {}
    for first, second in product(classes, repeat=2):
        expected = letters[first] * letters[second] / letters.total() * (1 - len(texts) / letters.total())
        if (first, second) not in pairs and expected >= _LEAST_EXPECTED:
            never[first] = never.get(first, "") + second
    for seconds in dict.fromkeys(never.values()):
        firsts = "".join(first for first in never if never[first] == seconds)
        yield call("apart", name, Word(firsts), Word(seconds))


def _classes(alphabet: str) -> list[str]:
    if len(alphabet) <= 4:
        return list(alphabet)
    tests = (str.islower, str.isupper, lambda letter: "1" <= letter <= "9")
    classes = ["".join(filter(test, alphabet)) for test in tests]
    return [*filter(None, classes), *(letter for letter in alphabet if letter not in "".join(classes))]
