"""Comparisons, such as `u != v` and `n*m <= 1e6`."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, pairwise, zip_longest

from duipai.shapes.evidence import index_name, position_name
from duipai.shapes.expressions import TUPLE, Call, Expr, Scope, call, evaluate, formula, mirrored, names_in
from duipai.shapes.model import Count, Field, Number
from duipai.shapes.rules.base import Rule
from duipai.shapes.subjects import (
    LEAST_BREACHES,
    LEAST_LISTS,
    LEAST_VALUES,
    Neighbours,
    Row,
    Series,
    Single,
    Subject,
)
from duipai.shapes.traits import Trait

_LEAST_POINTS = 500


def outwards(value: int, low: int, high: int) -> Iterator[int]:
    """Return the integers within the bounds, the nearest to the value first."""
    sides = zip_longest(range(value, low - 1, -1), range(value + 1, high + 1))
    return (each for each in chain.from_iterable(sides) if each is not None)


def boundary(good: int, bad: int, is_good: Callable[[int], object]) -> int:
    """Return the good integer nearest to the bad one, if there is one turn between them; else just a good
    one.
    """
    while abs(good - bad) > 1:
        middle = (good + bad) // 2
        good, bad = (middle, bad) if is_good(middle) else (good, middle)
    return good


class ComparisonRule(Rule):
    def holds(self, law: Call, scope: Scope) -> bool:
        return bool(evaluate(law, scope))

    def suggest(self, law: Call, name: str, low: int, high: int, scope: Scope) -> Iterable[int]:
        """Yield the values at which the two sides meet."""
        value, (left, right) = scope[name], law.arguments
        if law.function == "!=":
            return
        if (
            name in law.arguments
            and list(names_in(law)).count(name) == 1
            and isinstance(other := evaluate(right if left == name else left, scope), int)
        ):
            yield from (other, other - 1, other + 1)
            return
        trial = dict(scope)
        lists = [each for each in names_in(law) if isinstance(scope[each], list)]
        test = formula(
            law
            if law.function != "="
            else call("<=" if evaluate(call(">", left, right), scope) else ">=", left, right),
            lists,
        )

        def is_past(code: int) -> object:
            trial[name] = code
            return test(trial)

        for end in (low, high, min(max(low, 0), high)):
            if is_past(end):
                yield boundary(end, value, is_past)


class Measured(ComparisonRule):
    """A comparison that has this rule's function in it."""

    def parts(self, law: Call, is_own: Callable[[Expr], object] | None = None) -> tuple[str, Call, Expr]:
        """Return the sign, the side that is this rule's function, and the other side.

        The first may be a dummy.
        """
        for sign, sides in (law, mirrored(law)):
            if isinstance(side := sides[0], Call) and (
                is_own(side) if is_own else side.function == self.name
            ):
                return sign, side, sides[-1]
        return "", call("", 0, 0), 0


class Differs(ComparisonRule):
    def propose(self, subject: Subject) -> Iterator[Call]:
        match subject:
            case Neighbours():
                yield from self._neighbours(subject)
                yield from self._points(subject)
            case Row(_, repeat) if subject.pointers.base.get(repeat.count.span.high) == 1:
                # Row i speaks of vertex i, and never names that one.
                for field in repeat.fields.values():
                    if _may_name_itself(subject, field, repeat.count):
                        yield from subject.trials.first_true(
                            call(self.name, field.name, position_name(repeat))
                        )
            case Series(block, field, count) if field.count and not subject.has(Trait.TREE):
                lists = subject.trials.columns(field.name)
                if _may_name_itself(subject, field, count) and len(lists) >= LEAST_LISTS:
                    places = (enumerate(each, block.first_position(count)) for each in lists)
                    if all(place != value for place, value in chain.from_iterable(places)):
                        yield call(self.name, field.name, count.index or index_name(field))
        if (
            (isinstance(subject, Single) or (isinstance(subject, Series) and subject.field.count))
            and isinstance(subject.field.kind, Number)
            and {-1, 0, 1} & subject.different == {-1, 1}
        ):
            yield call(self.name, subject.name, 0)

    def _neighbours(self, subject: Neighbours) -> Iterator[Call]:
        """Yield two vertices that are never the same, or other numbers that chance would often have made
        equal.
        """
        trials, size_of = subject.trials, subject.pointers.size_of
        for before, field in pairwise(subject.numbers):
            law, size = call(self.name, before.name, field.name), size_of.get(before.name)
            if (
                before.name in field.needs
                or {before.name, field.name} & subject.pointers.sizes
                or subject.found
            ):
                continue
            if size is not None and size == size_of.get(field.name):
                yield from trials.first_true(law) if len(trials.values(field)) >= LEAST_VALUES else ()
            elif trials.true_by_design(law, field.name) and _cross(subject, before, field):
                yield law

    def _points(self, subject: Neighbours) -> Iterator[Call]:
        """Yield a start that is not the goal, or a vector that is not zero, where chance would often have
        one.
        """
        names: list[Expr] = [each.name for each in subject.numbers]
        origin: list[Expr] = [0, 0]
        pairs = [(names[at : at + 2], names[at + 2 : at + 4]) for at in range(len(names) - 3)]
        for point, other in [*pairs, (names[:2], origin)] if len(names) > 1 else ():
            scopes = [scope for scope in subject.trials.scopes if point[0] in scope]
            xs, ys = (
                sum(map(formula(call("=", *sides)), scopes)) for sides in zip(point, other, strict=True)
            )
            if xs * ys >= LEAST_BREACHES * len(scopes):
                law = call(self.name, call(TUPLE, *point), call(TUPLE, *other))
                yield from subject.trials.first_true(law)


def _cross(subject: Subject, one: Field, other: Field) -> bool:
    """Tell whether each of the two is sometimes the greater."""
    return not subject.trials.first_true(call("<", one.name, other.name), call(">", one.name, other.name))


def _may_name_itself(subject: Subject, field: Field, count: Count) -> bool:
    """Tell whether chance would have put a value at its own position, as it does about once in each list."""
    return subject.pointers.size_of.get(field.name) == count.span.high and count.index not in field.needs


class Exceeds(ComparisonRule):
    def propose(self, subject: Subject) -> Iterator[Call]:
        if isinstance(subject, Neighbours):
            yield from self._triangle(subject)
            yield from self._off_corners(subject)

    def _triangle(self, subject: Neighbours) -> Iterator[Call]:
        names = [each.name for each in subject.numbers if each.is_integer]
        if len(names) == 3:
            laws = {x: call(self.name, call("+", *(y for y in names if y != x)), x) for x in names}
            if all(subject.trials.true_by_design(law, name) for name, law in laws.items()):
                yield from laws.values()

    def _off_corners(self, subject: Neighbours) -> Iterator[Call]:
        """Cells of a board that are never its first or its last, where paths start and end."""
        pointers = subject.pointers
        for x, y in pairwise(subject.numbers):
            height, width = pointers.size_of.get(x.name), pointers.size_of.get(y.name)
            is_cell = height and width and height != width and pointers.base[height] == 1
            if is_cell and height and width and len(subject.trials.values(y)) >= _LEAST_POINTS:
                total = call("+", x.name, y.name)
                yield from subject.trials.first_true(call(self.name, total, 2))
                yield from subject.trials.first_true(call("<", total, call("+", height, width)))


class Bounds(ComparisonRule):
    def propose(self, subject: Subject) -> Iterator[Call]:
        """Yield an array that stays on one side of an earlier one, position by position."""
        if isinstance(subject, Series) and subject.is_free_array and not subject.has(Trait.TALLIED):
            for peer in subject.block.integers:
                if (
                    peer.count
                    and peer.length == subject.field.length
                    and subject.count.span.exact
                    and subject.trials.true_by_design(
                        law := call(self.name, subject.name, peer.name), subject.name
                    )
                ):
                    yield law


RULES = (Exceeds(">"), Differs("!="), Bounds(">="), Bounds("<="), ComparisonRule("<"), ComparisonRule("="))
