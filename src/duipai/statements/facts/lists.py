"""Read the phrases on whole lists: their order, their distinct values and the graphs that they form."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations

from duipai.statements.facts.phrase import Phrase, Reader
from duipai.statements.formulas import Chain
from duipai.statements.graphs import GRAPH_RULES
from duipai.statements.layout import Value
from duipai.statements.properties import permutation
from duipai.statements.relations import chain_conditions
from duipai.statements.sentences import TokenKind
from duipai.statements.terms import ONE, Name, Op, Unreadable, difference, op


def _ordered(phrase: Phrase) -> Iterator[Op]:
    return (Op(phrase.match.meaning, (value,)) for value in phrase.values(lambda value: value.is_list))


def _distinct(phrase: Phrase) -> Iterator[Op]:
    values = phrase.values()
    lists = [value for value in values if value.is_list]
    before = phrase.sentence.tokens[: phrase.match.start]
    is_tuple = any(token.kind == TokenKind.NAMES and token.text.startswith("(") for token in before)
    if is_tuple and len(lists) > 1:
        yield Op("distinct", tuple(lists))
    elif len(values) == 1 and (lists or values[0].is_text):
        yield Op("distinct", tuple(values))
    elif len(values) > 1 and (phrase.subjects.declared_by(phrase.match) or _are_singles(values, phrase)):
        yield from (Op("!=", pair) for pair in combinations(values, 2))
    else:
        raise Unreadable


def _are_singles(values: list[Value], phrase: Phrase) -> bool:
    """Tell whether the words compare the values of one line, and do not only describe them."""
    is_one_line = len({value.scope for value in values}) == 1 and not any(value.count for value in values)
    is_plain = is_one_line and not any(name.index for name in phrase.sentence.names)
    describes = phrase.match.start in phrase.left.description and phrase.tokens[-1].text == "的"
    return (is_plain or not any(value.is_list for value in values)) and not describes


def _distinct_rows(phrase: Phrase) -> Iterator[Op]:
    named = [token for token in phrase.tokens if token.names]
    lists = [value for value in phrase.names.topic if value.is_list]
    lists = lists or [value for value in phrase.names.layout.values if value.is_list]
    if named:
        lists = phrase.subjects.named_by(named[0])
    elif len(lists) != 1:
        lists = phrase.graph.pairs(phrase.names.topic)
    yield Op("distinct", tuple(lists))


def _unique(phrase: Phrase) -> Iterator[Op]:
    pair = phrase.graph.pairs(phrase.names.topic)
    if "n" in phrase.slots and difference(phrase.term("n"), op("*", Fraction(2), pair[0].loops[-1].count)):
        raise Unreadable
    yield Op("unique", tuple(pair))


def _permutation(phrase: Phrase) -> Iterator[Op]:
    for value in phrase.values(lambda value: value.is_list and not value.is_text):
        yield from permutation(value)


def _some_item(phrase: Phrase) -> Iterator[Op]:
    for chain in phrase.slots["one"][0].chains or [Chain((), "")]:
        match list(chain_conditions(chain, phrase.names)):
            case [Op("=", (Value() as value, Fraction() as number))] if value.is_list:
                yield Op("<=", (ONE, Op("count", (value, number))))
            case [Op("=", (Value() as value, Op("word") as letter))] if value.is_text:
                yield Op("<=", (ONE, Op("count", (value, letter))))
            case _:
                raise Unreadable


def _covers(phrase: Phrase) -> Iterator[Op]:
    [value, *others] = phrase.values(lambda value: value.is_list and not value.is_text)
    if others:
        raise Unreadable
    yield Op("covers", (value, phrase.term("low"), phrase.term("high")))


def _every_value(phrase: Phrase) -> list[Op]:
    """Read "for each 1 ≤ i ≤ m, there is a j such that c_j = i"."""
    match phrase.slots["index"][0].chains, phrase.slots["one"][0].chains:
        case [Chain(([low], [index], [high]), "≤≤")], [Chain(([Name(name)], [equal]), "=")] if index == equal:
            return phrase.names.conditions(Op("covers", (Name(name), low, high)))
    raise Unreadable


def _of_graph(phrase: Phrase) -> Iterator[Op]:
    return phrase.graph.conditions(phrase.match.meaning, phrase.names.topic)


def _reachable(phrase: Phrase) -> Iterator[Op]:
    if not phrase.graph.is_directed:
        raise Unreadable
    yield Op("reachable", (*phrase.graph.pairs(), phrase.term("low"), phrase.term("high")))


READERS: dict[str, Reader] = {
    **dict.fromkeys(("sorted", "increasing", "descending"), _ordered),
    **dict.fromkeys(GRAPH_RULES, _of_graph),
    "distinct": _distinct,
    "distinct_rows": _distinct_rows,
    "unique": _unique,
    "permutation": _permutation,
    "some_item": _some_item,
    "every_value": _every_value,
    "covers": _covers,
    "reachable": _reachable,
}
