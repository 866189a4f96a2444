"""How often each value occurs in one list, or in several together: `unique`, `occurs` and `covers`."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial, reduce
from itertools import batched, chain
from typing import Any

from duipai.shapes.expressions import Call, Column, Expr, Word, call, plus
from duipai.shapes.model import Number
from duipai.shapes.rules.apart import separated
from duipai.shapes.rules.base import Rule
from duipai.shapes.rules.context import Edit, Outline, Sheet, compare
from duipai.shapes.spreads import permutation
from duipai.shapes.subjects import LEAST_BREACHES, LEAST_LISTS, Pairs, Series, Subject
from duipai.shapes.traits import Trait


class Unique(Rule):
    """No value occurs twice in the lists together."""

    def test(self, *columns: Column) -> bool:
        return len(set(chain(*columns))) == sum(map(len, columns))

    def propose(self, subject: Subject) -> Iterator[Call]:
        match subject:
            case Pairs() if not subject.has(Trait.DISTINCT):
                pairs = [subject.names]
            case Series() if subject.is_integers and subject.has(Trait.DISTINCT):
                pairs = [(array.name, subject.name) for array in subject.block.arrays]
            case _:
                return
        for names in pairs:
            if subject.trials.true(law := call(self.name, *names)):
                firsts, seconds = map(subject.trials.columns, names)
                counts, others = Counter(chain(*firsts)), Counter(chain(*seconds))
                shared = sum(count * others[value] for value, count in counts.items())
                meetings = sum(len(one) * len(other) for one, other in zip(firsts, seconds, strict=True))
                if shared * meetings >= LEAST_BREACHES * counts.total() * others.total():
                    yield law

    def implies(self, law: Call, outline: Outline) -> Iterator[Call]:
        if len(law.arguments) > 1:
            yield call(self.name, *law.arguments[:-1])  # for a list that is drawn before the last
        if len({outline.of(each).span for each in law.arguments}) == 1:
            yield from compare(_cells(outline, law.arguments), "<=", outline.of(law.arguments[0]).width)

    def draw(self, law: Call, sheet: Sheet) -> None:
        names = sheet.own(law.arguments)
        earlier = [each for each in law.arguments if sheet.knows(each)]
        taken = [value for each in earlier for value in sheet.value(each)]
        for group in (
            [names] if len({sheet.domains[name] for name in names}) == 1 else batched(names, 1, strict=True)
        ):
            domain = sheet.domains[group[0]]
            codes = separated(_joined(sheet, group), domain.low, domain.high, domain.codes(taken))
            _deal(sheet, group, codes)
            taken += domain.coding.values(codes)

    def repair(self, law: Call, edit: Edit) -> Mapping[str, list[Any]]:
        """Values that were pulled back to one bound are set apart again, in their old order."""
        names = list(map(str, law.arguments))
        lists, bounds = list(map(edit.asked, names)), {edit.bounds(name) for name in names}
        values = list(chain(*lists))
        if len(bounds) > 1 or not (span := bounds.pop()) or not self.test(values):
            return {}
        rank = {value: at for at, value in enumerate(sorted(values), span[0])}
        return {name: [rank[value] for value in each] for name, each in zip(names, lists, strict=True)}


class Occurs(Rule):
    """Each value that is in the lists occurs just so many times."""

    def test(self, *arguments: Any) -> bool:
        *columns, times = arguments
        return set(Counter(chain(*columns)).values()) <= {times}

    def propose(self, subject: Subject) -> Iterator[Call]:
        if isinstance(subject, Series | Pairs):
            names = (subject.name,) if isinstance(subject, Series) else subject.names
            lists = [list(chain(*each)) for each in zip(*map(subject.trials.columns, names), strict=True)]
            longest = max(lists, key=len)
            times = longest.count(longest[0]) if longest else 0
            is_varied = sum(len(set(each)) - 1 for each in lists if each) >= LEAST_BREACHES
            if times > 1 and is_varied:
                yield from subject.trials.first_true(call(self.name, *names, times))

    def implies(self, law: Call, outline: Outline) -> Iterator[Call]:
        *names, times = law.arguments
        if (count := _cells(outline, names)) is not None and outline.of(names[0]).span:
            yield call("=", call("%", count, times), 0)
            if len({outline.of(each).span for each in names}) == 1:
                yield from compare(call("/", count, times), "<=", outline.of(names[0]).width)

    def draw(self, law: Call, sheet: Sheet) -> None:
        names = sheet.own(law.arguments[:-1])
        if not names or (times := sheet.knows(law.arguments[-1]) and int(sheet.value(law.arguments[-1]))) < 1:
            return
        codes, domain = _joined(sheet, names), sheet.domains[names[0]]
        groups = list(batched(sorted(range(len(codes)), key=codes.__getitem__), times, strict=False))
        values = separated([codes[group[0]] for group in groups], domain.low, domain.high)
        for group, value in zip(groups, values, strict=True):
            for at in group:
                codes[at] = value
        _deal(sheet, names, codes)


class Covers(Rule):
    """Each number of a range, or each of some letters, occurs in the lists."""

    def test(self, *arguments: Any) -> bool:
        if isinstance(arguments[-1], str):
            return set(arguments[-1]) <= set("".join(arguments[0]))
        *columns, low, high = arguments
        return bool(sum(low <= value <= high for value in set(chain(*columns))) >= high - low + 1)

    def propose(self, subject: Subject) -> Iterator[Call]:
        if (
            not isinstance(subject, Series)
            or subject.has(Trait.DISTINCT)
            or subject.block.having(Trait.GRAPH)
        ):
            return
        kind, lists = subject.field.kind, subject.trials.columns(subject.name)
        if not (subject.is_integers and isinstance(kind, Number)) or len(lists) < LEAST_LISTS:
            return
        is_fixed = subject.field.needs <= subject.pointers.sizes and not subject.has(Trait.TALLIED)
        if is_fixed and subject.trials.true(law := call(self.name, subject.name, *kind.span)):
            missed = sum(len(set(each)) * (1 - 1 / len(set(each))) ** len(each) for each in lists if each)
            if missed >= LEAST_BREACHES:
                yield law

    def implies(self, law: Call, outline: Outline) -> Iterable[Call]:
        last = law.arguments[-1]
        if isinstance(last, Word):
            return compare(outline.of(law.arguments[0]).height, ">=", len(set(last.text)))
        *names, low, high = law.arguments
        return compare(_cells(outline, names), ">=", plus(call("-", high, low), 1))

    def draw(self, law: Call, sheet: Sheet) -> None:
        names = sheet.own(law.arguments)
        if not names or not sheet.knows(*law.arguments[len(names) :]):
            return
        codes, domain = _joined(sheet, names), sheet.domains[names[0]]
        *earlier, last = map(sheet.value, law.arguments[len(names) :])
        values = last if isinstance(last, str) else range(int(earlier[-1]), int(last) + 1)[: len(codes)]
        wanted, counts = set(domain.codes(values)), Counter(codes)
        missing = sorted(wanted - counts.keys())
        for at in permutation(sheet.rng, len(codes) if missing else 0):
            if missing and counts[codes[at]] > (codes[at] in wanted):
                counts[codes[at]] -= 1
                codes[at] = missing.pop()
        _deal(sheet, names, codes)


def _cells(outline: Outline, names: Iterable[Expr]) -> Expr | None:
    heights = [outline.of(each).height for each in names]
    known = [each for each in heights if each is not None]
    return reduce(partial(call, "+"), known) if len(known) == len(heights) else None


def _joined(sheet: Sheet, names: Sequence[str]) -> list[int]:
    """Return the columns' codes, row by row."""
    return list(chain.from_iterable(zip(*map(sheet.column, names), strict=True)))


def _deal(sheet: Sheet, names: Sequence[str], codes: list[int]) -> None:
    sheet.codes |= {name: codes[at :: len(names)] for at, name in enumerate(names)}


RULES = (
    Unique(
        "unique", "L+|S+", "unique(a, b)", Trait.DISTINCT | Trait.LOOPLESS | Trait.TALLIED | Trait.WHOLE_WORDS
    ),
    Occurs("occurs", "(T|L+|S+)N", "occurs(a, 2)", Trait.TALLIED | Trait.EVEN | Trait.WHOLE_WORDS),
    Covers("covers", "[TS]W|L+NN", "covers(a, 1, n)", Trait.TALLIED),
)
