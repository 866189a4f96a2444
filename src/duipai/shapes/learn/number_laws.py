"""The rules of arithmetic between the numbers on a line, and between arrays."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from duipai.shapes.expressions import Call, Expr, call
from duipai.shapes.learn.trials import Trials
from duipai.shapes.model import Field

_MOST_RELATED = 4  # numbers on a line
_LEAST_LISTS = 10


def line_laws(trials: Trials, numbers: Sequence[Field]) -> Iterator[Call]:
    """Of the single integers on a line."""
    names = [each.name for each in numbers]
    for first, second in combinations(numbers[:_MOST_RELATED], 2):
        yield from _factors(trials, first, second)
    if len(names) == 3:
        sides = [(call(">", call("+", *(x for x in names if x != name)), name), name) for name in names]
        if all(trials.true_by_design(*each) for each in sides):  # a triangle
            yield from (law for law, _name in sides)


def _factors(trials: Trials, first: Field, second: Field) -> Iterator[Call]:
    x, y = first.name, second.name
    laws = [call("=", call("gcd", x, y), 1)]
    laws += [
        call("=", call("%", *pair), 0)
        for pair, by in (((x, y), second), ((y, x), first))
        if min(trials.values(by)) > 0
    ]
    if law := next((law for law in laws if trials.true_by_design(law, y)), None):
        pairs = set(zip(trials.values(first), trials.values(second), strict=True))
        # `m = n - 1` and `m = 2*n` are a generator's habits, and no rules about factors.
        if len({a - b for a, b in pairs}) > 3 and len({a / b for a, b in pairs if b}) > 3:
            yield law


def array_laws(trials: Trials, array: Field, singles: Sequence[Field], arrays: Sequence[Field]) -> list[Call]:
    """How an array of integers stands to the values before it in its block."""
    name, lists = array.name, trials.columns(array.name)
    if sum(len(set(each)) > 1 for each in lists) < _LEAST_LISTS:
        return []
    total = call("sum", name)
    totals: list[Expr] = [*(each.name for each in singles), *(call("sum", each.name) for each in arrays)]
    laws = [call("=", total, each) for each in totals]
    if array.length and isinstance(size := array.length.exact, str) and all(lists):
        laws.append(call("=", call("%", total, size), 0))
    peers = (each for each in arrays if each.length == array.length and each.length and each.length.exact)
    laws += [call(sign, name, each.name) for each in peers for sign in (">=", "<=")]
    is_natural = not sum(lists[0]) or len(set(map(len, lists))) > 2  # else the generator may just like it
    if is_natural and trials.true(constant := call("=", total, sum(lists[0]))):
        return [constant]
    return next(([law] for law in laws if trials.true_by_design(law, name)), [])
