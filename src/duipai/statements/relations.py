"""Turn a chain of comparisons into conditions on the values of the input."""

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import pairwise, product

from duipai.statements.formulas import Chain
from duipai.statements.layout import positions
from duipai.statements.names import Names
from duipai.statements.terms import (
    DOTS,
    ONE,
    ZERO,
    Name,
    Op,
    Term,
    Unreadable,
    difference,
    names_in_terms,
    rewritten,
)

_SIGNS = {"≤": "<=", "<": "<", "=": "=", "≠": "!="}
_ORDERS = {"≤": ["sorted"], "<": ["increasing"], "≥": ["descending"], ">": ["descending", "distinct"]}
_MIRRORED = str.maketrans("≤<≥>", "≥>≤<")


def is_about_positions(chain: Chain, names: Names) -> bool:
    """Tell whether the chain only says what a subscript runs over, as `1 ≤ i ≤ n` and `i ≠ j` do."""
    used = [name for group in chain.groups for term in group for name in names_in_terms(term)]
    if any(names.is_index(term) for group in chain.groups[1:-1] for term in group):
        return True
    return any(map(names.is_index, used)) and not any(name.index for name in used)


def covers_all_positions(chain: Chain, names: Names) -> bool:
    """Tell whether such a chain leaves out no item of some list."""
    ends = [group[0] for group in (chain.groups[0], chain.groups[-1])]
    if chain.relations == "=" and DOTS in chain.groups[-1]:
        ends = [chain.groups[-1][0], chain.groups[-1][-1]]
    elif not set(chain.relations) & set("<≤") or any(map(names.is_index, ends)):
        return set(chain.relations) <= set("≠<∈") or DOTS in chain.groups[-1]
    first, last = (names.bound(end)[0] for end in ends)
    span = (
        difference(first, ZERO, chain.relations[0] == "<"),
        difference(last, ZERO, -(chain.relations[-1] == "<")),
    )
    lengths = [(ONE, value.length) for value in names.layout.values]
    return span in [*map(positions, names.layout.positions.values()), *lengths]


def chain_conditions(chain: Chain, names: Names) -> Iterator[Op]:
    """Yield what the chain says. Raises Unreadable at the end if some link of it cannot be said."""
    if set(chain.relations) <= set("≥>") and not any(DOTS in group for group in chain.groups):
        chain = Chain(chain.groups[::-1], chain.relations[::-1].translate(_MIRRORED))
    if (DOTS,) in chain.groups:
        yield from _ordered(chain, names)
        return
    groups = [_without_dots(group) for group in chain.groups]
    links = [
        (left, sign, right) for (left, right), sign in zip(pairwise(groups), chain.relations, strict=True)
    ]
    if re.fullmatch("[<≤]≠[<≤]", chain.relations):  # both lie between the ends
        links += [(groups[0], chain.relations[0], groups[2]), (groups[1], chain.relations[2], groups[3])]
    if set(chain.relations) <= set("<≤"):  # a list in the middle needs bounds of its own
        links += [(groups[0], "≤", group) for group in groups[2:-1]]
        for at, group in enumerate(groups[1:-2], 1):
            sign = "<" if "<" in chain.relations[at:] else "≤"
            is_of_lists = any(value.count for name in names_in_terms(*group) for value in names.values(name))
            links += (
                [(group, sign, groups[-1])] if is_of_lists or not any(names_in_terms(*groups[-1])) else []
            )
    is_whole = True
    for lefts, sign, rights in links:
        for left, right in product(lefts, rights):
            try:
                yield from _link(left, sign, right, names)
            except Unreadable:
                is_whole = False
    if not is_whole:
        raise Unreadable


def _without_dots(group: tuple[Term, ...]) -> Sequence[Term]:
    if DOTS not in group:
        return group
    return list(dict.fromkeys(_unnumbered(term) for term in group if term != DOTS))


def _unnumbered(term: Term) -> Term:
    return rewritten(term, lambda part: Name(part.name) if isinstance(part, Name) else None)


def _ordered(chain: Chain, names: Names) -> Iterator[Op]:
    """Read `1 ≤ a_1 < a_2 < … < a_n ≤ m`."""
    terms = [group[0] for group in chain.groups]
    inside = [at for at, term in enumerate(terms) if isinstance(term, Name) and term.index]
    if not inside:
        raise Unreadable
    start, end = inside[0], inside[-1]
    lists = list(dict.fromkeys(_unnumbered(terms[at]) for at in inside))
    groups = (*chain.groups[:start], tuple(lists), *chain.groups[end + 1 :])
    outer = chain.relations[:start] + chain.relations[end:]
    if outer:
        yield from chain_conditions(Chain(groups, outer.replace("=", "≤")), names)
    for at in (start - 1, end):
        if chain.relations[max(at, 0) : at + 1] == "=":
            yield from _link(terms[at], "=", terms[at + 1], names)
    signs = set(chain.relations[start:end])
    if len(signs) > 1 or not signs <= _ORDERS.keys() or (signs == {">"} and lists[1:]):
        raise Unreadable
    for rule in _ORDERS[signs.pop()]:
        yield from names.conditions(Op(rule, tuple(lists)))


def _link(left: Term, sign: str, right: Term, names: Names) -> Iterator[Op]:
    match left, sign, right:
        case _, "≥" | ">", _:
            yield from _link(right, sign.translate(_MIRRORED), left, names)
        case _, "∈", Op("interval", (low, high)):
            yield from (*_link(low, "≤", left, names), *_link(left, "≤", high, names))
        case Name(), "∈", Op("set", (low, *middle, high)) if DOTS in middle:
            yield from _link(left, "∈", Op("interval", (low, high)), names)
        case Name(), "∈", Op("set", options) if not any(names_in_terms(right)):
            yield from names.conditions(Op("options", (left, *options)))
        case _, "∣", _:
            yield from _link(Op("%", (right, left)), "=", ZERO, names)
        case Op("max", parts), "≤" | "<", _:
            yield from (condition for part in parts for condition in _link(part, sign, right, names))
        case _, "≤" | "<", Op("min", parts):
            yield from (condition for part in parts for condition in _link(left, sign, part, names))
        case Op("tuple", ones), "≠", Op("tuple", twos) if len(ones) == len(twos):
            yield from _different_tuples(ones, twos, names)
        case Name(one, (_, *_)), _, Name(two, (_, *_)) if (
            one == two
            and any(value.is_list for value in names.values(left))
            and names.values(left) == names.values(right)
        ):
            for rule in _rules_between(left, sign, right, names):
                yield from names.conditions(Op(rule, (Name(one),)))
        case Name(name, (row, column)), "=", Fraction() if row == column and names.is_index(row):
            yield from names.conditions(Op("diagonal", (Name(name), right)))
        case _ if sign in _SIGNS:
            for condition in names.conditions(Op(_SIGNS[sign], (left, right))):
                yield from _without_magnitudes(condition)
        case _:
            raise Unreadable


def _without_magnitudes(condition: Op) -> Iterator[Op]:
    match condition:
        case Op("<=" | "<" as sign, (Op("abs", (inner,)), high)):
            yield from (Op(sign, (inner, high)), Op(sign, (difference(ZERO, high), inner)))
        case Op("<=", (low, Op("abs"))) if low == ZERO:
            pass
        case Op("<=" | "<" as sign, (low, Op("abs", (inner,)))) if low == (ONE if sign == "<=" else ZERO):
            yield Op("!=", (inner, ZERO))
        case _:
            yield condition


def _rules_between(left: Name, sign: str, right: Name, names: Names) -> list[str]:
    """Name the rules that a comparison of two items of one list gives."""
    if sign == "=" and len(left.index) == 2 and left.index == right.index[::-1]:
        return ["symmetric"]
    if sign == "≠" and all(map(names.is_index, left.index + right.index)):
        return ["distinct"]
    step = difference(right.index[-1], left.index[-1])
    if sign == "≠" and step in (ONE, -ONE):
        return ["changing"]
    order = sign if step == ONE else sign.translate(_MIRRORED) if step == -ONE else None
    if (
        order not in _ORDERS
        or left.index[:-1] != right.index[:-1]
        or not any(map(names.is_index, names_in_terms(left.index[-1])))
    ):
        raise Unreadable
    return _ORDERS[order]


def _different_tuples(ones: tuple[Term, ...], twos: tuple[Term, ...], names: Names) -> Iterator[Op]:
    lists = tuple(map(_unnumbered, ones))
    if lists == tuple(map(_unnumbered, twos)) and all(
        names.is_index(part) for name in names_in_terms(*ones) for part in name.index
    ):
        yield from names.conditions(Op("distinct", lists))
    elif lists == tuple(map(_unnumbered, twos))[::-1]:
        yield from names.conditions(Op("simple", lists))
    else:
        yield from names.conditions(Op("!=", (Op("tuple", ones), Op("tuple", twos))))


def alternatives(chains: Sequence[Chain], names: Names) -> Iterator[Op]:
    """Read formulas with "or" between them: "a = 0 or a = 1", and "x_i ≠ x_j or y_i ≠ y_j"."""
    lefts, rights = (tuple(chain.groups[side][0] for chain in chains) for side in (0, -1))
    signs = {chain.relations for chain in chains}
    if signs == {"≠"}:
        return _different_tuples(lefts, rights, names)
    if len(chains) == 2 and signs == {"=", "≤≤"}:
        span, single = sorted(chains, key=lambda chain: -len(chain.relations))
        return _range_and_one(span, single, names)
    if not signs <= {"=", ""} or any(chain.relations and chain.groups[0] != (lefts[0],) for chain in chains):
        raise Unreadable
    return chain_conditions(Chain(((lefts[0],), (Op("set", rights),)), "∈"), names)


def _range_and_one(span: Chain, single: Chain, names: Names) -> Iterator[Op]:
    """Read "1 ≤ a ≤ n or a = -1" as a wider range with a gap."""
    low, other = span.groups[0][0], single.groups[1][0]
    subjects, highs = span.groups[1:]
    if single.groups[0] != subjects or (gap := difference(low, other)) not in (1, 2):
        raise Unreadable
    yield from chain_conditions(Chain(((other,), subjects, highs), "≤≤"), names)
    if gap == 2:
        yield from chain_conditions(Chain((subjects, (difference(low, ONE),)), "≠"), names)
