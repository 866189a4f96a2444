"""The rules of arithmetic on single integers: powers, primes, remainders and common factors."""

from collections.abc import Iterable, Iterator
from itertools import combinations, islice

from duipai.shapes.expressions import Call, Scope, call, evaluate, names_in
from duipai.shapes.model import Field
from duipai.shapes.rules.base import Rule
from duipai.shapes.rules.comparisons import ComparisonRule, Measured, outwards
from duipai.shapes.subjects import Neighbours, Single, Subject

_ENOUGH_PAIRS = 5000  # to see that two numbers vary freely
_PRIME_WITNESSES = (2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37)  # enough for every 64-bit number
_MOST_RELATED = 4  # numbers on a line
_LEAST_DIFFERENT = 8  # values, to believe that all are prime or even
_MOST_COFACTORS = 1000
_MOST_NEIGHBOURS = 40


def is_prime(number: int) -> bool:
    """Miller-Rabin."""
    if number < 2 or any(number % witness == 0 for witness in _PRIME_WITNESSES):
        return number in _PRIME_WITNESSES
    twos = ((number - 1) & (1 - number)).bit_length() - 1
    odd = (number - 1) >> twos
    return all(
        pow(witness, odd, number) == 1
        or any(pow(witness, odd << shift, number) == number - 1 for shift in range(twos))
        for witness in _PRIME_WITNESSES
    )


def _power_below(number: int, base: int) -> int:
    """Return the greatest power of the base that is at most the number, and at least 1."""
    power = 1
    while base > 1 and power * base <= number:
        power *= base
    return power


def _variety(subject: Subject) -> int:
    """Return how many values a single integer was seen with, if no rule explains it yet."""
    return (
        len(subject.different)
        if isinstance(subject, Single) and subject.field.is_integer and not subject.found
        else 0
    )


class Power(Rule):
    def test(self, number: int, base: int) -> bool:
        return _power_below(int(number), int(base)) == number

    def propose(self, subject: Subject) -> Iterator[Call]:
        if isinstance(subject, Single) and _variety(subject) >= 4 and len(subject.trials.records) >= 30:
            yield from subject.trials.first_true(call(self.name, subject.name, 2))

    def suggest(self, law: Call, name: str, low: int, high: int, scope: Scope) -> Iterable[int]:
        number, base = (int(evaluate(each, scope)) for each in law.arguments)
        power, shift = _power_below(number, base), scope[name] - number
        return power + shift, power * base + shift


class Prime(Rule):
    def test(self, number: int) -> bool:
        return is_prime(int(number))

    def propose(self, subject: Subject) -> Iterator[Call]:
        if isinstance(subject, Single) and _variety(subject) >= _LEAST_DIFFERENT:
            yield from subject.trials.first_true(call(self.name, subject.name))

    def suggest(self, law: Call, name: str, low: int, high: int, scope: Scope) -> Iterable[int]:
        nearby = outwards(max(scope[name], min(2, high)), low, high)
        return islice(
            (each for each in nearby if law.arguments != (name,) or is_prime(each)), _MOST_NEIGHBOURS
        )


def _related(subject: Subject) -> Iterator[tuple[Field, Field]]:
    """Yield the pairs of integers on a line that no rule ties yet, and that vary freely."""
    numbers = [each for each in subject.numbers if each.is_integer] if isinstance(subject, Neighbours) else []
    for first, second in combinations(numbers[:_MOST_RELATED], 2):
        rows = zip(subject.trials.values(first), subject.trials.values(second), strict=True)
        pairs = set(islice(rows, _ENOUGH_PAIRS))
        # `m = n - 1` and `m = 2*n` are a generator's habits, and no rules about factors.
        is_free = len({a - b for a, b in pairs}) > 3 and len({a / b for a, b in pairs if b}) > 3
        if is_free and all({*names_in(law)} != {first.name, second.name} for law in subject.found):
            yield first, second


class Gcd(ComparisonRule):
    """`gcd(a, b) = 1`"""

    def propose(self, subject: Subject) -> Iterator[Call]:
        for first, second in _related(subject):
            if subject.trials.true_by_design(
                law := call("=", call(self.name, first.name, second.name), 1), second.name
            ):
                yield law

    def suggest(self, law: Call, name: str, low: int, high: int, scope: Scope) -> Iterable[int]:
        return islice(outwards(scope[name], low, high), _MOST_NEIGHBOURS)


class Remainder(Measured):
    """`n % 2 = 0`, `n % k = 0`"""

    def propose(self, subject: Subject) -> Iterator[Call]:
        trials = subject.trials
        if isinstance(subject, Single):
            even, odd = (call("=", call(self.name, subject.name, 2), remainder) for remainder in (0, 1))
            if _variety(subject) >= _LEAST_DIFFERENT:
                yield from trials.first_true(even, odd)
            elif _variety(subject) == 1 and subject.block.careful and subject.name in subject.pointers.sizes:
                [size] = subject.different
                yield from (
                    trials.first_true(odd) if size > 10 and size % 5 else ()
                )  # nobody writes n = 51 idly
        for pair in _related(subject):
            for whole, part in (pair, pair[::-1]):
                law = call("=", call(self.name, whole.name, part.name), 0)
                if min(trials.values(part)) > 0 and trials.true_by_design(law, pair[1].name):
                    yield law

    def suggest(self, law: Call, name: str, low: int, high: int, scope: Scope) -> Iterator[int]:
        (sign, remainder, other), value = self.parts(law), scope[name]
        if sign == "=" and remainder.function == self.name:
            whole, part, wanted = (int(evaluate(each, scope)) for each in (*remainder.arguments, other))
            if remainder.arguments[1] == name and value > 0 and (whole := whole - wanted) > 0:
                least = -(-whole // value)
                yield from (
                    whole // each for each in range(least, least + _MOST_COFACTORS) if not whole % each
                )
                yield from (each for each in range(min(value, _MOST_COFACTORS), 0, -1) if not whole % each)
                yield whole
            elif part:
                excess = (whole - wanted) % part
                yield from (value - excess, value - excess + part, value + excess, value + excess - part)
        yield from islice(outwards(value, low, high), _MOST_NEIGHBOURS)


RULES = (Power("power", "NN", "power(n, 2)"), Prime("prime", "N", "prime(p)"), Gcd("gcd"), Remainder("%"))
