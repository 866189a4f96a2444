"""Read the phrases on single numbers, such as "even", "a multiple of k" and "with 3 decimals"."""

from collections.abc import Iterator

from duipai.statements.facts.phrase import Phrase, Reader
from duipai.statements.properties import NUMBER_RULES
from duipai.statements.relations import alternatives
from duipai.statements.terms import ZERO, Op


def _property(phrase: Phrase) -> Iterator[Op]:
    return map(NUMBER_RULES[phrase.match.meaning], phrase.numbers())


def _multiple(phrase: Phrase) -> Iterator[Op]:
    return (Op("=", (Op("%", (value, phrase.term("n"))), ZERO)) for value in phrase.numbers())


def _power(phrase: Phrase) -> Iterator[Op]:
    return (Op("power", (value, phrase.term("n"))) for value in phrase.numbers())


def _decimals(phrase: Phrase) -> Iterator[Op]:
    reals = [value for value in phrase.names.layout.values if value.decimals or value.is_real]
    return (Op("decimals", (value, phrase.match.term("n"))) for value in reals or phrase.numbers())


def _real(phrase: Phrase) -> Iterator[Op]:
    for value in phrase.numbers():
        value.is_real = True
        yield Op("decimals", (value,))


def _either(phrase: Phrase) -> Iterator[Op]:
    return alternatives([chain for token in phrase.tokens for chain in token.chains], phrase.names)


READERS: dict[str, Reader] = {
    **dict.fromkeys(NUMBER_RULES, _property),
    "multiple": _multiple,
    "power": _power,
    "decimals": _decimals,
    "real": _real,
    "either": _either,
}
