"""The rules that strings and grids obey."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise, product

from duipai.shapes.expressions import Call, Word, call
from duipai.shapes.learning.trials import LEAST_EVIDENCE, Trials
from duipai.shapes.model import Text

_BRACKETS = ("()", "[]", "{}")
_LEAST_TEXTS = 10  # to believe a rule on a single letter, such as the first
_LEAST_EXPECTED = 12  # times that chance would have put two letters side by side


def string_laws(trials: Trials, name: str, kind: Text) -> Iterator[Call]:
    texts = list(map("".join, trials.columns(name)))
    brackets = [pair for pair in _BRACKETS if set(pair) <= set(kind.alphabet)]
    balanced = [
        law for pair in brackets for law in trials.first_true(call("balanced", name, *map(Word, pair)))
    ]
    yield from balanced
    yield from _marks(trials, name, kind, texts)
    if not (balanced and len(kind.alphabet) == 2):
        yield from _ends(trials, name, kind, texts)
        yield from _neighbours(name, kind, texts)


def map_laws(trials: Trials, name: str, kind: Text, careful: bool) -> Iterator[Call]:
    texts = list(map("".join, trials.columns(name)))
    yield from (marks := list(_marks(trials, name, kind, texts)))
    if len(texts) < _LEAST_TEXTS or len(kind.alphabet) < 2 or not texts[0]:
        return
    yield from trials.first_true(call("border", name, Word(texts[0][0]))) or _ends(trials, name, kind, texts)
    if careful and not marks and len(kind.alphabet) <= 4:
        for letter in kind.alphabet:  # "there is at least one"
            yield from trials.first_true(call(">=", call("count", name, Word(letter)), 1))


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
