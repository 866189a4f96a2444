"""Put the values of the input in place of the names that a formula uses."""

from collections.abc import Container, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations, product

from duipai.statements.layout import INDEXES, NEXT_INDEX, Layout, Value, as_product, positions
from duipai.statements.sentences import Token
from duipai.statements.terms import (
    ONE,
    Name,
    Op,
    Term,
    Unreadable,
    difference,
    names_in_terms,
    rewritten,
    substituted,
)

_MOST_MEANINGS = 64


@dataclass(frozen=True)
class Names:
    """Holds the values that a sentence can speak of. Of two with one name, its topic decides."""

    layout: Layout
    topic: Sequence[Value] = ()
    unbounded: Sequence[Value] = ()  # those that no formula bounds, so that a limit in words may mean them
    subscripts: Container[Term] = ()  # those that the sentence uses

    def values(self, name: Name) -> list[Value]:
        named = self.layout.named
        near = named(name, self.topic)
        if near and not name.index and all(value.symbol.index and not value.is_list for value in near):
            near = []  # n is not n_1 if there is an n
        return near or named(name) or named(Name(name.name.swapcase(), name.index))

    def meant_by(self, token: Token) -> list[Value]:
        """Return the values that the token names, unless a name stands in several kinds of query."""
        groups = (self.values(name) for name in token.names if not self.is_index(name))
        sure = (group for group in groups if len(group) == 1 or not any(value.is_in_query for value in group))
        return [value for group in sure for value in group]

    def is_index(self, term: Term) -> bool:
        """Tell whether the term is a letter that runs over positions, such as `i`."""
        if not isinstance(term, Name) or term.index:
            return False
        if self.values(term) and (self.layout.named(term) or term not in self.subscripts):
            is_of_items = all(value.symbol.index for value in self.values(term))  # c_y is not about y_i
            return (term in INDEXES or is_of_items) and term in self.subscripts
        return set(term.name) <= set("ijk") or term in self.subscripts

    def bound(self, term: Term) -> list[Term]:
        """Put values in place of the names. There is a result for each choice of values that go together."""
        term = rewritten(self._shifted(term), self._unfolded)
        names = [name for name in dict.fromkeys(names_in_terms(term)) if not self.is_index(name)]
        choices = list(product(*map(self.values, names)))[:_MOST_MEANINGS]
        meanings = [dict(zip(names, values, strict=True)) for values in choices]
        terms = [self._bound(term, meaning) for meaning in meanings if _go_together(meaning)]
        if not terms:
            raise Unreadable
        return terms

    def conditions(self, condition: Op) -> list[Op]:
        """Put values in place of the names of a condition."""
        if not any(names_in_terms(condition)):
            raise Unreadable
        return [term for term in self.bound(condition) if isinstance(term, Op)]

    def _shifted(self, term: Term) -> Term:
        """Of a list that starts at 2, `p_{i+1} ≤ i` says `p_i ≤ i-1`."""
        items = [name for name in names_in_terms(term) if name.index]
        firsts = {value.first for name in items for value in self.values(name)}
        if {name.index for name in items} != {NEXT_INDEX} or firsts != {2}:
            return term
        plain: dict[Term, Term] = {name: Name(name.name, INDEXES[:1]) for name in items}
        return substituted(term, plain | {INDEXES[0]: difference(INDEXES[0], ONE)})

    def _unfolded(self, term: Term) -> Term | None:
        if isinstance(term, Op) and term.sign == "word":
            return term
        if isinstance(term, Name) and not self.values(term) and not self.is_index(term):
            if term in self.layout.defined:
                return self.layout.defined[term]
            measured = [value for value in self.layout.values if value.length_name == term]
            flat = Name(term.name[0], (Name(term.name[1:]),))  # a subscript that has lost its mark
            if not term.index and any(value.symbol == flat for value in self.layout.values):
                return flat
            return Op("len", (measured[0],)) if measured else as_product(term)
        return None

    def _bound(self, term: Term, meaning: dict[Name, Value]) -> Term:
        letters = {name.index[-1]: value for name, value in meaning.items() if name.index and value.is_list}
        if len({letter for letter in letters if self.is_index(letter)}) > 1:  # every a_i against every b_j
            raise Unreadable

        outer = {name.index[0]: value for name, value in meaning.items() if name.index[1:] and value.loops}

        def bind(part: Term) -> Term | None:
            match part:
                case Op("abs", (Name() as name,)) if name in meaning and meaning[name].is_text:
                    return Op("len", (meaning[name],))
                case Op("word"):
                    return part
                case Name() if part in meaning:
                    return self._element(part, meaning[part])
                case Name() if part in letters:
                    return letters[part].position or letters[part].loops[-1].position
                case Name() if part in outer:
                    return outer[part].loops[-1].position
                case Name():
                    raise Unreadable
            return None

        return rewritten(term, bind)

    def _element(self, name: Name, value: Value) -> Term:
        """Return the value itself if the name stands for any of its items, or else its first or last."""
        if name == value.symbol or all(map(self.is_index, name.index)):
            return value
        pairs = zip(name.index, value.symbol.index, strict=False)
        is_whole = all(map(self.is_index, value.symbol.index[len(name.index) :]))
        if (
            is_whole
            and len(name.index) <= len(value.symbol.index)
            and all(one == two or self.is_index(one) for one, two in pairs)
        ):
            return value
        if len(name.index) == 1 and value.is_list and not value.is_text:
            first, last = positions(value.owner)
            if (index := self.bound(name.index[0])[0]) in (first, last):
                return Op("first" if index == first else "last", (value,))
        if len(name.index) == 2 and value.is_text and value.is_list and not value.count:
            return Op("cell", (value, *(self.bound(part)[0] for part in name.index)))
        raise Unreadable


def _go_together(meaning: dict[Name, Value]) -> bool:
    for (name, one), (other, two) in combinations(meaning.items(), 2):
        numbers = [
            [part for part in value.symbol.index if isinstance(part, Fraction)] for value in (one, two)
        ]
        if name.index == other.index and all(numbers) and numbers[0] != numbers[1]:
            return False
        if one.scope[-1:] != two.scope[-1:] and all(
            len(value.scope) > len(value.loops) for value in (one, two)
        ):
            return False
    return True
