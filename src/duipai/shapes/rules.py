"""What the functions after `where` mean. Each takes columns: all the values of a name, in input order."""

import operator
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from graphlib import CycleError, TopologicalSorter
from itertools import chain
from math import isqrt
from typing import Any, NamedTuple

Column = Sequence[Any]

ANY_LETTER = "?"  # in a pattern
_NUMERAL = re.compile(r"0|-?[1-9][0-9]*")
_PRIME_WITNESSES = (2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37)  # enough for every 64-bit number


class Function(NamedTuple):
    apply: Callable[..., Any]
    # A regular expression with a letter per argument: Number, Word, Text, List of numbers, Strings.
    signature: str
    example: str


def cells(column: Column) -> Column:
    """The letters of a column of strings; any other column as it is."""
    return "".join(column) if column and isinstance(column[0], str) else column


def _distinct(*columns: Column) -> bool:
    rows = columns[0] if len(columns) == 1 else list(zip(*columns, strict=False))
    return len(set(rows)) == len(rows)


def _in_order(compare: Callable[[Any, Any], bool]) -> Callable[..., bool]:
    def in_order(*columns: Column) -> bool:
        values = columns[0] if len(columns) == 1 else list(chain.from_iterable(zip(*columns, strict=False)))
        return all(map(compare, values, values[1:]))

    return in_order


def _joins(starts: Column, ends: Column) -> int:
    """How many of the edges join two components."""
    leader: dict[int, int] = {}
    above = leader.get
    # Union-find with path halving, written out since it is most of the time for a large tree.
    for u, v in zip(starts, ends, strict=False):
        while (up := above(u)) is not None:
            leader[u] = u = above(up, up)
        while (up := above(v)) is not None:
            leader[v] = v = above(up, up)
        if u != v:
            leader[v] = u
    return len(leader)


def _forest(starts: Column, ends: Column) -> bool:
    return _joins(starts, ends) == len(starts)


def _tree(starts: Column, ends: Column) -> bool:
    return not starts or (len({*starts, *ends}) == len(starts) + 1 and _forest(starts, ends))


def _simple(starts: Column, ends: Column) -> bool:
    edges = {(u, v) if u < v else (v, u) for u, v in zip(starts, ends, strict=False) if u != v}
    return len(edges) == len(starts)


def successors(edges: Iterable[tuple[int, int]]) -> defaultdict[int, list[int]]:
    following = defaultdict(list)
    for start, end in edges:
        following[start].append(end)
    return following


def _acyclic(starts: Column, ends: Column) -> bool:
    try:
        TopologicalSorter(successors(zip(starts, ends, strict=False))).prepare()
    except CycleError:
        return False
    return True


def _reached(starts: Column, ends: Column, source: int) -> set[int]:
    following = successors(zip(starts, ends, strict=False))
    seen, waiting = {source}, [source]
    while waiting:
        fresh = set(following[waiting.pop()]) - seen
        seen |= fresh
        waiting.extend(fresh)
    return seen


def _stack(codes: Column, push: Any, pop: Any, *peeks: Any) -> bool:
    depth = 0
    for code in codes:
        if not depth and (code == pop or code in peeks):
            return False
        depth += (code == push) - (code == pop)
    return True


def _balanced(column: Column, opening: Any, closing: Any) -> bool:
    codes = cells(column)
    return codes.count(opening) == codes.count(closing) and _stack(codes, opening, closing)


def _held(named: Column, added: Column, *, uses_up: bool) -> bool:
    """The two columns run side by side, with None in the rows that lack the name."""
    held: Counter[Any] = Counter()
    for old, new in zip(named, added, strict=False):
        if old is not None and not held[old]:
            return False
        held[old] -= uses_up
        held[new] += 1
    return True


def _children(lefts: Column, rights: Column) -> bool:
    """Row k gives the children of vertex k, and 0 for none; vertex 1 is the root."""
    edges = [(parent, child) for side in (lefts, rights) for parent, child in enumerate(side, 1) if child]
    children = [child for _parent, child in edges]
    once_each = sorted(children) == list(range(2, len(lefts) + 1))
    return once_each and _forest([parent for parent, _child in edges], children)


def _apart(text: str, firsts: str, seconds: str) -> bool:
    return not any(first + second in text for first in firsts for second in seconds)


def _of_each_word(test: Callable[..., object]) -> Callable[..., bool]:
    def of_each(words: str | Column, *arguments: str) -> bool:
        return all(test(word, *arguments) for word in ([words] if isinstance(words, str) else words))

    return of_each


def _follows(word: str, pattern: str) -> bool:
    return len(word) == len(pattern) and all(
        letter not in pattern if wanted == ANY_LETTER else letter == wanted
        for letter, wanted in zip(word, pattern, strict=True)
    )


def power_below(number: int, base: int) -> int:
    """The greatest power of the base that is at most the number, and at least 1."""
    power = 1
    while base > 1 and power * base <= number:
        power *= base
    return power


def _border(rows: Column, letter: str) -> bool:
    return not "".join((*rows[:1], *rows[-1:], *(row[0] + row[-1] for row in rows))).strip(letter)


def _cell(grid: Column, rows: Any, columns: Any) -> list[str]:
    """The letters at these coordinates, counted from 1; none where they are outside the grid."""
    places = zip(rows, columns, strict=False) if isinstance(rows, list) else [(rows, columns)]
    return [grid[x - 1][y - 1 : y] if 0 < x <= len(grid) and y > 0 else "" for x, y in places]


def _symmetric(column: Column) -> bool:
    values = cells(column)
    side = isqrt(len(values))
    return all(values[row * side : (row + 1) * side] == values[row::side] for row in range(side))


def _diagonal(column: Column, value: Any) -> bool:
    values = cells(column)
    return all(cell == value for cell in values[:: isqrt(len(values)) + 1])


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


MEASURES = {
    "len": Function(len, "[TLS]", "len(s)"),
    "sum": Function(sum, "L", "sum(a)"),
    "count": Function(lambda column, value: cells(column).count(value), "[TS]W|LN", 'count(s, "S")'),
    "first": Function(lambda column: list(cells(column)[:1]), "[TLS]", "first(s)"),
    "last": Function(lambda column: list(cells(column)[-1:]), "[TLS]", "last(s)"),
    "cell": Function(_cell, "SNN|SLL", "cell(s, x, y)"),
}
RULES = {
    "distinct": Function(_distinct, "T|[LS]+", "distinct(x, y)"),
    "sorted": Function(_in_order(operator.le), "[TS]|L+", "sorted(a)"),
    "increasing": Function(_in_order(operator.lt), "[TS]|L+", "increasing(a)"),
    "descending": Function(_in_order(operator.ge), "[TS]|L+", "descending(a)"),
    "among": Function(lambda some, known: set(some) <= set(known), "LL", "among(x, a)"),
    "prime": Function(lambda number: is_prime(int(number)), "N", "prime(p)"),
    "power": Function(
        lambda number, base: power_below(int(number), int(base)) == number, "NN", "power(n, 2)"
    ),
    "tree": Function(_tree, "LL", "tree(u, v)"),
    "forest": Function(_forest, "LL", "forest(u, v)"),
    "connected": Function(lambda u, v, n: _joins(u, v) == n - 1, "LLN", "connected(u, v, n)"),
    "simple": Function(_simple, "LL", "simple(u, v)"),
    "acyclic": Function(_acyclic, "LL", "acyclic(u, v)"),
    "reachable": Function(lambda u, v, s, t: t in _reached(u, v, s), "LLNN", "reachable(u, v, s, t)"),
    "spanned": Function(lambda u, v, s, n: len(_reached(u, v, s)) == n, "LLNN", "spanned(u, v, 1, n)"),
    "balanced": Function(_balanced, "[TS]WW|LNN", 'balanced(s, "(", ")")'),
    "stack": Function(_stack, "[TS]WW+|LNN+", 'stack(op, "push", "pop", "top")'),
    "removes": Function(partial(_held, uses_up=True), "LL", "removes(y, x)"),
    "recalls": Function(partial(_held, uses_up=False), "LL", "recalls(y, x)"),
    "children": Function(_children, "LL", "children(l, r)"),
    "apart": Function(_apart, "TWW", 'apart(s, "+-", "+-")'),
    "integer": Function(_of_each_word(_NUMERAL.fullmatch), "[TS]", "integer(s)"),
    "starts": Function(_of_each_word(lambda word, letters: word[0] in letters), "[TS]W", 'starts(s, "ABC")'),
    "pattern": Function(_of_each_word(_follows), "[TS]W", 'pattern(s, "??:??")'),
    "border": Function(_border, "SW", 'border(s, "#")'),
    "symmetric": Function(_symmetric, "[LS]", "symmetric(a)"),
    "diagonal": Function(_diagonal, "SW|LN", "diagonal(a, 0)"),
}
WORD_RULES = frozenset({"integer", "starts", "pattern"})
ROW_BY_ROW_RULES = frozenset({"removes", "recalls"})
GRAPH_RULES = frozenset({"tree", "forest", "connected", "simple", "acyclic", "reachable", "spanned"})
