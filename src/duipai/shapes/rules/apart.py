"""Move equal values apart as little as possible, so that large ones stay large and sorted ones sorted."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Sequence
from math import prod
from random import Random

from duipai.shapes.rules.context import Sheet
from duipai.shapes.spreads import uniform


def separated(codes: Sequence[int], low: int, high: int, taken: Collection[int] = ()) -> list[int]:
    """Distinct codes that avoid those taken, in the same order of size. Where none fit, the same codes."""
    if taken:
        holes = sorted({code for code in taken if low <= code <= high})
        closed = separated([code - bisect_left(holes, code) for code in codes], low, high - len(holes))
        shifts = [hole - before for before, hole in enumerate(holes)]
        return [min(high, code + bisect_right(shifts, code)) for code in closed]
    count = len(codes)
    if count > high - low + 1 or (len(set(codes)) == count and max(codes, default=high) <= high):
        return list(codes)
    is_falling = codes[0] > codes[-1]
    order = sorted(range(count)[:: -1 if is_falling else 1], key=codes.__getitem__)
    apart, least, most = [0] * count, low, high - count + 1
    for at in order:
        code = codes[at]
        apart[at] = code = least if code < least else most if code > most else code
        least, most = code + 1, most + 1
    return apart


def separated_within(codes: Sequence[int], lows: Sequence[int], highs: Sequence[int]) -> list[int]:
    """Separate codes as `separated` does, where each has its own bounds. The narrowest choose first."""
    below: dict[int, int] = {}  # from each used code to one further down, and likewise up
    above: dict[int, int] = {}
    apart = list(codes)
    for at in sorted(range(len(codes)), key=lambda at: highs[at] - lows[at]):
        wish = min(max(codes[at], lows[at]), highs[at])
        code = _free(below, wish)
        code = apart[at] = code if code >= lows[at] else min(_free(above, wish), highs[at])
        below[code], above[code] = code - 1, code + 1
    return apart


def _free(used: dict[int, int], code: int) -> int:
    while (further := used.get(code)) is not None:
        used[code] = code = used.get(further, further)
    return code


def separate_rows(sheet: Sheet, names: Sequence[str]) -> None:
    """Make the rows of these columns distinct."""
    if len(names) == 1 and (bounds := sheet.row_bounds(names[0])):
        sheet.codes[names[0]] = separated_within(sheet.column(names[0]), *bounds)
        return
    if len(names) == 1 and sheet.is_first_round:
        _coding, low, high = sheet.domains[names[0]]
        sheet.codes[names[0]] = separated(sheet.column(names[0]), low, high)
        return
    domains, rows = [sheet.domains[name] for name in names], [0] * sheet.height
    for name, (_coding, low, high) in zip(names, domains, strict=True):
        rows = [
            row * (high - low + 1) + code - low for row, code in zip(rows, sheet.column(name), strict=True)
        ]
    last = prod(domain.width for domain in domains) - 1
    # Where the nearest free rows were no good, another rule probably excludes them.
    rows = separated(rows if sheet.is_first_round else _scattered(sheet.rng, rows, last), 0, last)
    for name, (_coding, low, high) in zip(names[::-1], domains[::-1], strict=True):
        sheet.codes[name] = [low + row % (high - low + 1) for row in rows]
        rows = [row // (high - low + 1) for row in rows]


def _scattered(rng: Random, codes: list[int], high: int) -> list[int]:
    seen: set[int] = set()
    for at, code in enumerate(codes):
        if code in seen:
            [codes[at]] = uniform(rng, 0, high, 1)
        seen.add(code)
    return codes
