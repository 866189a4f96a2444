"""Where a letter or a value stands, and how often: `first`, `last`, `count`, `apart` and `starts`."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, islice, pairwise, product
from math import log

from duipai.shapes.expressions import COMPARISONS, Call, Column, Expr, Word, call, plus
from duipai.shapes.rules.base import Rule
from duipai.shapes.rules.comparisons import Measured
from duipai.shapes.rules.context import Company, Outline, Sheet, compare
from duipai.shapes.rules.words import WordRule
from duipai.shapes.spreads import different, shuffled, uniform
from duipai.shapes.subjects import (
    LEAST_LISTS,
    LEAST_VALUES,
    Letters,
    Map,
    Matrix,
    Series,
    String,
    Subject,
    WordList,
)
from duipai.shapes.traits import Trait

_LEAST_EXPECTED = 12  # times that chance would have broken a rule on letters
_MOST_COUNTED = 10  # letters in an alphabet
_FEW_KINDS = 5  # of cells on a board


def _is_unexplained(subject: Letters) -> bool:
    """Tell whether no rule so far says what these letters are."""
    is_brackets = subject.has(Trait.NESTED) and len(subject.alphabet) == 2
    return not (is_brackets or subject.has(Trait.ORDER | Trait.DISTINCT | Trait.EACH_WORD))


def _board(subject: Subject) -> Column:
    """Return the cells of the largest sample, if it is a maze written in numbers."""
    if (
        not (isinstance(subject, Matrix) and subject.field.is_integer)
        or len(subject.trials.records) < LEAST_LISTS
    ):
        return ()
    values = max(subject.trials.columns(subject.name), key=len)
    return values if len(set(values)) <= _FEW_KINDS < len(values) else ()


def _classes(alphabet: str) -> list[str]:
    if len(alphabet) <= 4:
        return list(alphabet)
    tests = (str.islower, str.isupper, lambda letter: "1" <= letter <= "9")
    classes = ["".join(filter(test, alphabet)) for test in tests]
    return [*filter(None, classes), *(letter for letter in alphabet if letter not in "".join(classes))]


def _fillers(sheet: Sheet, name: str, count: int, unwanted: set[int | None]) -> list[int]:
    """Codes to put in place of the unwanted: if possible, of values that no rule counts."""
    measures = (each for law in sheet.company.calls for each in law.arguments if isinstance(each, Call))
    counted = {
        sheet.code(name, each.arguments[1]) for each in measures if each[0] == "count" and each[1][0] == name
    }
    _coding, low, high = sheet.domains[name]
    if high - low > 2 * len(counted | unwanted) + 256:
        return [
            code if code not in unwanted else low + (code == low)
            for code in uniform(sheet.rng, low, high, count)
        ]
    allowed = [code for code in range(low, high + 1) if code not in unwanted]
    return sheet.rng.choices([code for code in allowed if code not in counted] or allowed or [low], k=count)


@dataclass(frozen=True)
class End(Measured):
    """`first(s) != "0"`, `last(a) = 0`"""

    position: int = 0

    def propose(self, subject: Subject) -> Iterator[Call]:
        match subject:
            case Letters() if _is_unexplained(subject) and not subject.has(Trait.BORDER):
                yield from self._of_letters(subject)
            case Series() if subject.is_integers:
                yield from self._of_marks(subject)
            case Matrix() if board := _board(subject):
                yield from self._is(subject, subject.name, board[self.position])

    def _is(self, subject: Subject, name: str, value: Expr) -> list[Call]:
        return subject.trials.first_true(call("=", call(self.name, name), value))

    def _of_letters(self, subject: Letters) -> Iterator[Call]:
        texts, end = subject.texts, call(self.name, subject.name)
        if len(texts) < LEAST_LISTS or len(subject.alphabet) < 2 or not all(texts):
            return
        yield from (always := self._is(subject, subject.name, Word(texts[0][self.position])))
        counts = Counter("".join(texts))
        for letter in "" if always or isinstance(subject, WordList) else subject.alphabet:
            could_lead = letter == "0" and not self.position and counts[letter] * len(texts) >= counts.total()
            if could_lead or not letter.isalnum():
                yield from subject.trials.first_true(call("!=", end, Word(letter)))

    def _of_marks(self, subject: Series) -> Iterator[Call]:
        """Positions that start at 0, or a list that a 0 closes."""
        lists = [each for each in subject.trials.columns(subject.name) if each]
        is_plain = subject.count.span.exact is None or subject.field.needs <= subject.pointers.sizes
        if (
            len(lists) >= 2 * LEAST_LISTS
            and is_plain
            and (mark := lists[0][self.position]) in (-1, 0)
            and (always := self._is(subject, subject.name, mark))
        ):
            yield from always
            yield from subject.trials.first_true(call("=", call("count", subject.name, mark), 1))

    def draw(self, law: Call, sheet: Sheet) -> None:
        sign, measure, other = self.parts(law)
        for name in sheet.own(measure.arguments):
            codes, at = sheet.column(name), self.position % sheet.height
            if (code := sheet.code(name, other)) is None:
                return
            if not COMPARISONS[sign](codes[at], code):
                [filler] = _fillers(sheet, name, 1, {code})
                codes[at] = filler if sign == "!=" else code + (sign == ">") - (sign == "<")
            _coding, low, high = sheet.domains[name]
            sheet.pin(name, [at], min(max(codes[at], low), high))


class LetterCount(Measured):
    """`count(s, "S") = 1`, `count(s, "(") = count(s, ")")`"""

    def propose(self, subject: Subject) -> Iterator[Call]:
        match subject:
            case Letters() if _is_unexplained(subject):
                yield from (marks := list(self._marks(subject)))
                if not marks and isinstance(subject, String) and not subject.has(Trait.NESTED):
                    yield from self._equal_counts(subject)
                if not marks and isinstance(subject, Map) and subject.block.careful:
                    yield from self._each_kind(subject)
            case Series() if subject.is_links and not subject.has(Trait.ORDER | Trait.TALLIED):
                if (
                    root := min(subject.different)
                ) <= 0 and subject.count.span.high in subject.pointers.sizes:
                    yield from self._occurs(subject, subject.name, root, 1)
            case Matrix():
                for mark in sorted(set(_board(subject))):
                    yield from self._occurs(subject, subject.name, mark, 1)

    def _occurs(self, subject: Subject, name: str, value: Expr, times: int) -> list[Call]:
        return subject.trials.first_true(call("=", call(self.name, name, value), times))

    def _marks(self, subject: Letters) -> Iterator[Call]:
        """Letters that occur once or twice in every text, like the S of a maze."""
        texts, kinds, counts = subject.texts, len(subject.alphabet), Counter(subject.texts[0])
        least = LEAST_LISTS if isinstance(subject, WordList) else 1 if kinds <= _FEW_KINDS else 3
        if sum(map(len, texts)) > 3 * LEAST_VALUES and len(texts) >= least and kinds > 1:
            for letter in (letter for letter in subject.alphabet if 0 < counts[letter] <= 2):
                yield from self._occurs(subject, subject.name, Word(letter), counts[letter])

    def _equal_counts(self, subject: Letters) -> Iterator[Call]:
        letters = subject.alphabet if len(subject.alphabet) <= _MOST_COUNTED else ""
        counts = {letter: [text.count(letter) for text in subject.texts] for letter in letters}
        matched: set[str] = set()
        for one, other in combinations(letters, 2):
            # Two letters that occur 2k times in all share them evenly about once in sqrt(3k) texts.
            is_unlikely = sum(log(3 * count) / 2 for count in counts[one] if count) > _LEAST_EXPECTED
            if counts[one] == counts[other] and is_unlikely and other not in matched:
                matched.add(other)
                yield call("=", *(call(self.name, subject.name, Word(each)) for each in (one, other)))

    def _each_kind(self, subject: Letters) -> Iterator[Call]:
        if len(subject.texts) >= LEAST_LISTS and 1 < len(subject.alphabet) < _FEW_KINDS:
            for letter in subject.alphabet:
                yield from subject.trials.first_true(
                    call(">=", call(self.name, subject.name, Word(letter)), 1)
                )

    def implies(self, law: Call, outline: Outline) -> Iterator[Call]:
        """Yield the demands that the list hold all that it must, and can be shared out evenly."""
        if not (own := self.parts(law)[1]).function:
            return
        name, least = own.arguments[0], dict[Call, Expr]()
        for sign, measure, other in map(self.parts, outline.company.calls):
            is_own = measure.function == self.name and measure.arguments[0] == name
            if is_own and sign in ("=", ">=", ">") and not outline.has_lists(other):
                least[measure] = plus(other, sign == ">")
        total: Expr = 0
        for each in least.values():
            total = plus(total, each) if isinstance(each, int) else call("+", total, each)
        yield from compare(outline.of(name).height, ">=", total) if least else ()
        height, width = outline.of(name).height, outline.of(name).width
        if height is not None and width == len(self._tied(outline.company, own)):
            yield call("=", call("%", height, width), 0)

    def draw(self, law: Call, sheet: Sheet) -> None:
        sign, measure, other = self.parts(law)
        name = str(measure.arguments[0])
        if name not in sheet.domains or (code := sheet.code(name, measure.arguments[1])) is None:
            return
        if sheet.knows(other):
            present, bound = sheet.column(name).count(code), int(sheet.value(other))
            if not COMPARISONS[sign](present, bound):
                _recount(sheet, name, code, bound + (sign in (">", "!=")) - (sign == "<") - present)
            if sign in ("=", ">=", ">"):
                places = (at for at, each in enumerate(sheet.column(name)) if each == code)
                sheet.pin(name, list(islice(places, max(0, bound + (sign == ">")))), code)
        elif sign == "=":
            tied = (sheet.code(name, each) for each in self._tied(sheet.company, measure))
            self._level(sheet, name, {each for each in tied if each is not None})

    def _tied(self, company: Company, measure: Call) -> set[Expr]:
        """Return the values that rules make as frequent as the one that is counted here, and that one."""
        name, value = measure.arguments
        counts = (
            [
                each
                for each in law.arguments
                if isinstance(each, Call) and each.function == self.name and each.arguments[0] == name
            ]
            for law in company.calls
            if law.function == "="
        )
        ties, tied = [{each.arguments[1] for each in sides} for sides in counts], {value}
        for tie in ties * len(ties):
            tied |= tie if tie & tied else set()
        return tied

    def _level(self, sheet: Sheet, name: str, level: set[int]) -> None:
        """Make these codes equally frequent."""
        codes = sheet.column(name)
        places = [at for at, code in enumerate(codes) if code in level and (name, at) not in sheet.pinned]
        share, spare = divmod(len(places), len(level))
        values = sorted(level) * share + _fillers(sheet, name, spare, {*level})
        for at, code in zip(places, shuffled(sheet.rng, values), strict=True):
            codes[at] = code


def _recount(sheet: Sheet, name: str, code: int, more: int) -> None:
    """Make the code occur so many more times, or fewer."""
    codes, pinned = sheet.column(name), {at for each, at in sheet.pinned if each == name}
    places = [at for at, each in enumerate(codes) if (each == code) == (more < 0) and at not in pinned]
    chosen = [places[at] for at in different(sheet.rng, 0, len(places) - 1, min(abs(more), len(places)))]
    for at, new in zip(
        chosen, [code] * len(chosen) if more > 0 else _fillers(sheet, name, len(chosen), {code}), strict=True
    ):
        codes[at] = new


class Apart(Rule):
    def test(self, text: str, firsts: str, seconds: str) -> bool:
        return not any(first + second in text for first in firsts for second in seconds)

    def propose(self, subject: Subject) -> Iterator[Call]:
        """Letters that never stand side by side, like two operators in an expression."""
        if not (isinstance(subject, String) and _is_unexplained(subject)):
            return
        classes, texts = _classes(subject.alphabet), subject.texts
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
            yield call(self.name, subject.name, Word(firsts), Word(seconds))

    def draw(self, law: Call, sheet: Sheet) -> None:
        name = str(law.arguments[0])
        codes, domain = sheet.column(name), sheet.domains[name]
        firsts, seconds = (set[int | None](domain.codes(sheet.value(each))) for each in law.arguments[1:])
        before, after = (_fillers(sheet, name, sheet.height, unwanted) for unwanted in (firsts, seconds))
        for left, right in pairwise(range(sheet.height)):
            if codes[left] in firsts and codes[right] in seconds:
                if (name, right) in sheet.pinned:
                    codes[left] = before[left]
                else:
                    codes[right] = after[right]


class Starts(WordRule):
    def fits(self, word: str, letters: str) -> bool:
        return word[:1] in letters

    def allowed(self, word: str, alphabet: str, letters: str) -> list[str]:
        return [letters]

    def propose(self, subject: Subject) -> Iterator[Call]:
        """Yield the kinds of letters that words start with, where chance would have started many with
        another.
        """
        if not (isinstance(subject, String | WordList) and _is_unexplained(subject)):
            return
        if isinstance(subject, String) and any(
            call("first", subject.name) in law.arguments for law in subject.found
        ):
            return
        initials, letters = {word[0] for word in subject.words if word}, Counter("".join(subject.words))
        allowed = "".join(each for each in _classes(subject.alphabet) if initials.intersection(each))
        others = sum(count for letter, count in letters.items() if letter not in allowed)
        if others and others * len(subject.words) >= _LEAST_EXPECTED * letters.total():
            yield call(self.name, subject.name, Word("".join(sorted(allowed))))


RULES = (
    End("first"),
    End("last", position=-1),
    LetterCount("count", traits=Trait.TALLIED),
    Apart("apart", "TWW", 'apart(s, "+-", "+-")'),
    Starts("starts", "[TS]W", 'starts(s, "ABC")', Trait.EACH_WORD),
)
