"""Guess the bounds that a statement leaves to its reader. A guess that gets into a shape is listed."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import permutations

from duipai.statements.bounds import HIGH, BoundFinder, Fact, unknown_of
from duipai.statements.descriptions import description_of, own_description
from duipai.statements.formulas import parse_formula
from duipai.statements.layout import Layout, Value, values_of
from duipai.statements.names import Names
from duipai.statements.phrases import habits, meanings
from duipai.statements.relations import chain_conditions
from duipai.statements.terms import ONE, Name, Op, Term, Unreadable, difference, substituted

_LEAST_TELLING = 5  # values in the samples


def guesses(layout: Layout, facts: Sequence[Fact]) -> Iterator[Op]:
    """Yield conditions on values that have no upper bound, each from the first source that gives one."""
    solver = BoundFinder(layout, [], {})
    limited = solver.limited_by(fact.condition for fact in facts)
    for source in (
        _of_namesakes(layout, facts),
        _by_samples(layout),
        _by_name(layout),
        _by_description(layout),
    ):
        offers = [
            (condition, unknown, side)
            for condition in source
            for unknown, side, _end in solver.as_bounds(condition)
            if unknown not in limited
        ]
        yield from (condition for condition, _unknown, _side in offers)
        limited |= {unknown for _condition, unknown, side in offers if side == HIGH}


def _of_namesakes(layout: Layout, facts: Sequence[Fact]) -> Iterator[Op]:
    """Yield for `x_0` the bounds that the statement gives to `x`."""
    for one, two in permutations(layout.values, 2):
        if one.symbol.name and one.symbol.name == two.symbol.name and one.is_text == two.is_text:
            for sign, parts in (fact.condition for fact in facts):
                others = [value for value in values_of(*parts) if value is not one]
                is_on_one = one in values_of(*parts) and all(other.order < one.order for other in others)
                if (
                    sign in ("<", "<=")
                    and is_on_one
                    and all(two.sees(each) and not each.is_list for each in others)
                ):
                    swap: dict[Term, Term] = {one: two}
                    yield Op(sign, tuple(substituted(part, swap) for part in parts))


def _by_samples(layout: Layout) -> Iterator[Op]:
    """Yield the bounds of flags, single letters and the codes of queries, of which samples show all."""
    for value in layout.values:
        is_telling = len(value.seen) >= _LEAST_TELLING
        if value.is_text:
            if is_telling and set(map(len, value.seen)) == {1}:
                yield Op("<=", (unknown_of(value), ONE))
        elif is_telling and set(value.seen) == {"0", "1"}:
            yield Op("<=", (value, ONE))
        elif value.seen and (value.symbol.name in habits("codes") or _is_test_number(value, layout)):
            yield Op("<=", (value, max(map(Fraction, value.seen))))


def _is_test_number(value: Value, layout: Layout) -> bool:
    """The number of a test or a subtask may promise more of the input, so only a sample's is safe."""
    return not value.is_list and "test" in meanings("positions", own_description(value, layout.values))


def _by_name(layout: Layout) -> Iterator[Op]:
    """Yield the usual bounds of names such as `l` and `r`, where they stand in a list of queries."""
    for formula in habits("formulas"):
        with suppress(Unreadable):
            for condition in chain_conditions(parse_formula(formula)[0], Names(layout)):
                values = values_of(condition)
                counts = [loop.count for value in values for loop in value.loops]
                if any(value.is_list for value in values) and not set(values) & set(counts):
                    yield condition


def _by_description(layout: Layout) -> Iterator[Op]:
    for value in layout.values:
        sizes = [size for size in Names(layout).values(Name("n")) if _is_size_of(size, value)]
        said = meanings("positions", description_of(value, layout.values))
        widths = _widths(layout, value) if value.is_text else []
        if not (sizes or widths) or value.length or layout.is_counter(value):
            continue
        owner = value.owner
        if value.is_text:
            yield Op("=", (unknown_of(value), (widths or sizes)[0]))
        elif "parent" in said and owner.position and owner.count == difference(sizes[0], ONE):
            yield Op("<=", (value, difference(owner.position, owner.first, 1)))
        elif said or _is_end_of_a_pair(value, sizes[0], layout):
            yield Op("<=", (value, sizes[0]))


def _is_end_of_a_pair(value: Value, size: Value, layout: Layout) -> bool:
    """Unless there is a line for each of n things, a repeated line mostly starts with two of them."""
    row = [other for other in layout.values if other.scope == value.scope and other.words == value.words]
    is_first_two = len(row) > 1 and value in row[:2] and not value.count
    return is_first_two and value.is_list and value.loops[-1].count != size


def _widths(layout: Layout, row: Value) -> list[Value]:
    """Return the numbers before a grid that count nothing else, and are the length of each sample's rows."""
    lengths = {str(len(token)) for token in row.seen}
    sizes = (size for size in layout.values if _is_size_of(size, row) and not layout.is_counter(size))
    return [size for size in sizes if row.is_list and set(size.seen) == lengths]


def _is_size_of(size: Value, value: Value) -> bool:
    return size is not value and value.sees(size) and not (size.is_list or size.is_text)
