"""Learn what the names of a statement stand for, where the input format does not say."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import pairwise, permutations

from duipai.statements.formulas import Chain
from duipai.statements.layout import INDEXES, NEXT_INDEX, UNNAMED, Layout, Value
from duipai.statements.names import Names
from duipai.statements.phrases import find
from duipai.statements.sections import Sections
from duipai.statements.terms import ONE, Name, Op, Term, Unreadable, difference, names_in_terms, walk

_LEAST_MODULUS = 1000  # a smaller number is more likely an example


def definitions(sections: Sections, layout: Layout) -> dict[Term, Term]:
    """Return the names outside the input that one equation defines: by its values, or as a modulus."""
    names = Names(layout)
    found: dict[Term, set[Term]] = defaultdict(set)
    for chain in _chains(sections, "story", "input", "constraints", "notes"):
        for (name, *_), (term, *_) in permutations(chain.groups, 2) if chain.relations == "=" else ():
            if isinstance(name, Name) and not (names.values(name) or names.is_index(name)):
                found[name].add(term)

    for sentence in (each for part in ("constraints", "notes") for each in sections.sentences[part]):
        for match in find("sums_named", sentence):
            found[match.term("name")].add(Op("sum", (match.term("term"),)))

    def is_fixed(term: Term) -> bool:
        if isinstance(term, Fraction):
            return term >= _LEAST_MODULUS
        is_quotient = any(isinstance(part, Op) and part.sign == "/" for part in walk(term))  # shapes round
        return isinstance(term, Op) and not is_quotient and all(map(layout.named, names_in_terms(term)))

    return {name: term for name, (term, *others) in found.items() if not others and is_fixed(term)}


def aliases(sections: Sections, layout: Layout, unbounded: Sequence[Value]) -> dict[Name, Value]:
    """Pair the names that have limits but no value with as many values that have no limits."""
    names = Names(layout)

    def is_unknown(name: Name) -> bool:
        with suppress(Unreadable):
            return not (names.is_index(name) or names.bound(Name(name.name) if name.index else name))
        return name not in layout.defined

    for parts in (("input", "constraints", "notes"), ("story",)):
        limited = (name for chain in _chains(sections, *parts) for name in _limited_by(chain))
        unknown = list({name.name: name for name in limited if is_unknown(name)}.values())
        numbers = [value for value in unbounded if not value.is_text]
        kinds = [
            (
                [name for name in unknown if bool(name.index) == is_list],
                [value for value in numbers if value.is_list == is_list],
            )
            for is_list in (False, True)
        ]
        if pairs := [
            pair
            for own, values in kinds
            if len(own) == len(values) and (not own[1:] or all(value.symbol == UNNAMED for value in values))
            for pair in zip(own, values, strict=True)
        ]:
            return dict(pairs)
    return {}


def _chains(sections: Sections, *parts: str) -> Iterator[Chain]:
    return (
        chain
        for part in parts
        for each in sections.sentences[part]
        for token in each.tokens
        for chain in token.chains
    )


def _limited_by(chain: Chain) -> Iterator[Name]:
    """Yield the names that the chain keeps below a number."""
    if chain.relations and set(chain.relations) <= set("<≤") and isinstance(chain.groups[-1][-1], Fraction):
        yield from (term for group in chain.groups for term in group if isinstance(term, Name))


def start_parents_at_two(sections: Sections, layout: Layout) -> None:
    """Of n - 1 values with `p_i < i` or `p_{i+1} ≤ i`, the first is `p_2`."""
    for chain in _chains(sections, "story", "input", "constraints", "notes"):
        for (lefts, rights), sign in zip(pairwise(chain.groups), chain.relations, strict=True):
            index = INDEXES[:1] if sign == "<" else NEXT_INDEX
            parents = (left for left in lefts if isinstance(left, Name) and left.index == index)
            for value in (value for name in parents if rights == INDEXES[:1] for value in layout.named(name)):
                owner = value.owner
                if owner.count and isinstance(difference(owner.count, -ONE), Value) and "0" not in value.seen:
                    owner.first = value.first = Fraction(2)
