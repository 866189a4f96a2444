"""The rules of order and difference within a list: `sorted`, `distinct`, `changing` and their like."""

import operator
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial, reduce
from itertools import chain, count, islice, pairwise
from math import ceil, log
from typing import Any

from duipai.shapes.expressions import Call, Column, Expr, call, cells
from duipai.shapes.rules import edges
from duipai.shapes.rules.apart import separate_rows, separated
from duipai.shapes.rules.base import Rule
from duipai.shapes.rules.context import Outline, Sheet, Words, compare
from duipai.shapes.spreads import uniform
from duipai.shapes.subjects import (
    LEAST_BREACHES,
    LEAST_VALUES,
    Matrix,
    Named,
    Operand,
    Pairs,
    Series,
    String,
    Subject,
    Trials,
)
from duipai.shapes.traits import Trait

_TRIES_OF_A_WORD = 60


@dataclass(frozen=True)
class Order(Rule):
    """Several lists are read row by row."""

    follows: Callable[[Any, Any], bool] = operator.le

    def test(self, *columns: Column) -> bool:
        values = columns[0] if len(columns) == 1 else list(chain.from_iterable(zip(*columns, strict=False)))
        return all(map(self.follows, values, values[1:]))

    def propose(self, subject: Subject) -> Iterable[Call]:
        if subject.has(Trait.ORDER):
            return []
        match subject:
            case Series() | String() if _is_varied(subject):
                return subject.trials.first_true(call(self.name, subject.name))
            case Operand() if self.follows(0, 1) and _is_varied(subject):
                return subject.trials.first_true(call(self.name, subject.name))
            case Pairs() if self.follows(0, 1):
                return subject.trials.first_true(call(self.name, *subject.names))
        return []

    def implies(self, law: Call, outline: Outline) -> Iterable[Call]:
        first, last = outline.of(law.arguments[0]), outline.of(law.arguments[-1])
        if Trait.DISTINCT not in self.traits or not (first.span and last.span) or first.height is None:
            return []
        both = first._replace(span=first.span._replace(high=last.span.high))
        return compare(call("*", len(law.arguments), first.height), "<=", both.width)

    def draw(self, law: Call, sheet: Sheet) -> None:
        names, is_falling = sheet.own(law.arguments), self.follows(1, 0)
        if len(names) < len(law.arguments):
            return
        if len(names) == 1:
            if Trait.DISTINCT in self.traits:
                separate_rows(sheet, names)
            if sheet.is_tied(names[0]):
                _sort_rows(sheet, names[0], is_falling)
                return
        codes = sorted(chain.from_iterable(map(sheet.column, names)), reverse=is_falling)
        if Trait.DISTINCT in self.traits:
            codes = separated(codes, sheet.domains[names[0]].low, sheet.domains[names[-1]].high)
        for position, name in enumerate(names):
            sheet.codes[name] = codes[position :: len(names)]

    def draw_words(self, law: Call, words: Words) -> None:
        if Trait.DISTINCT in self.traits:
            _separate_words(words)
        words.values.sort(reverse=self.follows(1, 0))


def _sort_rows(sheet: Sheet, name: str, is_falling: bool) -> None:
    order = sorted(range(sheet.height), key=sheet.column(name).__getitem__, reverse=is_falling)
    sheet.codes |= {each: list(map(codes.__getitem__, order)) for each, codes in sheet.codes.items()}


def _is_varied(subject: Named) -> bool:
    lists = (
        cells(each) if isinstance(subject, String) else each for each in subject.trials.columns(subject.name)
    )
    return sum(len(set(each)) - 1 for each in lists if each) >= LEAST_VALUES


class Distinct(Rule):
    def test(self, *columns: Column) -> bool:
        rows = columns[0] if len(columns) == 1 else list(zip(*columns, strict=False))
        return len(set(rows)) == len(rows)

    def propose(self, subject: Subject) -> Iterator[Call]:
        trials = subject.trials
        match subject:
            case Series() | String() if not subject.has(Trait.DISTINCT) and _is_varied(subject):
                names = (subject.name,)
                # Lines that run to the end of the input are mostly tests of their own, which may be alike.
                is_open = (
                    isinstance(subject, Series) and not subject.field.count and not subject.count.span.exact
                )
            case Pairs() if not (subject.has(Trait.DISTINCT) or _are_known_to_differ(subject)):
                names, is_open = subject.names, subject.repeat.count.span.exact is None  # type: ignore[assignment]
            case Matrix() if subject.field.count and subject.is_even:
                names, is_open = (subject.name,), False
                if max(map(len, trials.columns(subject.name))) <= 2 * LEAST_VALUES:
                    return
            case _:
                return
        if trials.true(law := call(self.name, *names)) and (not is_open or _would_repeat(trials, names)):
            yield law

    def implies(self, law: Call, outline: Outline) -> Iterable[Call]:
        if edges.are_edges(outline.company, law.arguments):
            return edges.count_limits(outline, *law.arguments)
        widths = [width for each in law.arguments if (width := outline.of(each).width) is not None]
        if len(widths) < len(law.arguments):
            return []
        return compare(outline.of(law.arguments[0]).height, "<=", reduce(partial(call, "*"), widths))

    def draw(self, law: Call, sheet: Sheet) -> None:
        names = sheet.own(law.arguments)
        if len(names) < len(law.arguments) or sheet.shaped.keys() >= set(names):
            return
        if edges.are_edges(sheet.company, law.arguments) and edges.are_alike(sheet, *names):
            edges.draw_edges(sheet, *names)
        else:
            separate_rows(sheet, names)

    def draw_words(self, law: Call, words: Words) -> None:
        _separate_words(words)


def _are_known_to_differ(pairs: Pairs) -> bool:
    laws = pairs.block.having(Trait.DISTINCT | Trait.CHILDREN)
    return any(law.arguments[0] in pairs.names for law in laws)


def _would_repeat(trials: Trials, names: Iterable[str]) -> bool:
    """Tell whether chance would often have put a row twice in one table."""
    tables = [list(zip(*each, strict=True)) for each in zip(*map(trials.columns, names), strict=True)]
    return (
        _chance_of_a_tie(tables) * sum(len(each) * (len(each) - 1) / 2 for each in tables) >= LEAST_BREACHES
    )


def _chance_of_a_tie(lists: Iterable[Column]) -> float:
    """That two values from all these lists are equal."""
    counts = Counter(chain.from_iterable(lists))
    return sum(each * (each - 1) for each in counts.values()) / max(1, counts.total()) ** 2


def _separate_words(words: Words) -> None:
    """Change more and more of the end of a string that has occurred, and then make it longer."""
    seen: set[str] = set()
    batches = (uniform(words.rng, 0, len(words.alphabet) - 1, len(words.values)) for _batch in count())
    letters = map(words.alphabet.__getitem__, chain.from_iterable(batches))
    enough = ceil(log(4 * len(words.values) + 1, max(2, len(words.alphabet))))
    for at, word in enumerate(words.values):
        for attempt in range(_TRIES_OF_A_WORD):
            if word not in seen:
                break
            tail = min(len(word), enough + attempt // 2)
            grows = attempt % 4 == 3 and tail == len(word) < words.longest
            word = word[: len(word) - tail] + "".join(islice(letters, tail + grows))
        if word in seen:  # there are too few words, so the rest would be tried in vain
            return
        seen.add(word)
        words.values[at] = word


class Changing(Rule):
    """No value is the same as the one before it."""

    def test(self, values: Column) -> bool:
        return all(map(operator.ne, values, values[1:]))

    def propose(self, subject: Subject) -> Iterator[Call]:
        if isinstance(subject, Series | String) and not subject.has(Trait.DISTINCT | Trait.ORDER):
            law = call(self.name, subject.name)
            if subject.trials.true(law) and not subject.block.having(Trait.GRAPH):
                lists = subject.texts if isinstance(subject, String) else subject.trials.columns(subject.name)
                # Among the values of its own list, since those of another may lie in another range.
                ties = sum(_chance_of_a_tie([each]) * (len(each) - 1) for each in lists)
                if ties >= LEAST_BREACHES:
                    yield law

    def draw(self, law: Call, sheet: Sheet) -> None:
        for name in sheet.own(law.arguments):
            codes, (_coding, low, high) = sheet.column(name), sheet.domains[name]
            steps = uniform(sheet.rng, 0, 1, sheet.height)
            for before, at in pairwise(range(sheet.height if low < high else 0)):
                if (code := codes[at]) == codes[before]:
                    codes[at] += 1 if code == low or (steps[at] and code < high) else -1


class Among(Rule):
    def test(self, some: Column, known: Column) -> bool:
        return set(some) <= set(known)

    def propose(self, subject: Subject) -> Iterator[Call]:
        """Queries that only name values of an array, where chance would often have named others."""
        if not (isinstance(subject, Operand) or (isinstance(subject, Series) and subject.is_integers)):
            return
        trials = subject.trials
        for array in subject.block.arrays:
            if array.name not in subject.pointers.size_of and trials.true(
                law := call(self.name, subject.name, array.name)
            ):
                everything = len(set(trials.values(array)))
                shares = [len(set(each)) / everything for each in trials.columns(array.name)]
                if sum(shares) < 0.8 * len(shares):
                    yield law
                    return

    def draw(self, law: Call, sheet: Sheet) -> None:
        name, source = map(str, law.arguments)
        if name in sheet.domains and (source in sheet.domains or sheet.knows(source)):
            values = _values(sheet, source)
            if known := sorted(set(sheet.domains[name].codes(values))):
                allowed, others = set(known), sheet.rng.choices(known, k=sheet.height)
                pairs = zip(sheet.column(name), others, strict=True)
                sheet.codes[name] = [code if code in allowed else other for code, other in pairs]


def _values(sheet: Sheet, name: Expr) -> list[Any]:
    if name in sheet.own([name]):
        return sheet.domains[str(name)].coding.values(sheet.column(str(name)))
    return list(sheet.value(name))


_ORDER = Trait.ORDER | Trait.WHOLE_WORDS
RULES = (
    Order("increasing", "[TS]|L+", "increasing(a)", _ORDER | Trait.DISTINCT, operator.lt),
    Order("sorted", "[TS]|L+", "sorted(a)", _ORDER, operator.le),
    Order("descending", "[TS]|L+", "descending(a)", _ORDER, operator.ge),
    Distinct("distinct", "T|[LS]+", "distinct(x, y)", Trait.DISTINCT | Trait.TALLIED | Trait.WHOLE_WORDS),
    Changing("changing", "[TLS]", "changing(a)", Trait.WHOLE_WORDS),
    Among("among", "LL", "among(x, a)"),
)
