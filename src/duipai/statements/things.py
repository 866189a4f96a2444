"""Tie a value to the size that counts its kind of thing: with "n cities", "city x" is at most n."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import takewhile

from duipai.statements.descriptions import own_description
from duipai.statements.layout import Layout, Value
from duipai.statements.names import Names
from duipai.statements.phrases import Match, covered, find
from duipai.statements.sentences import Sentence

_LONGEST_NOUN = 4  # Chinese characters
_SHORT_NOUNS = set("点边天")  # other single characters mostly start a longer word


def sizes_by_things(layout: Layout, told: Sequence[tuple[Sentence, Names]]) -> dict[Value, Value]:
    """Return for each value that picks one of some things the only size that counts those."""
    nouns: dict[str, dict[Value, set[str]]] = defaultdict(lambda: defaultdict(set))
    for sentence, names in told:
        for table in ("things_counted", "things_picked"):
            for match in find(table, sentence):
                for value in names.meant_by(match.slots["x"][0]):
                    nouns[table][value] |= set(_nouns(sentence, match))
    for value in layout.values:
        description = own_description(value, layout.values)
        for match in find("things_described", description):
            nouns[match.meaning][value] |= set(_nouns(description, match._replace(meaning="before")))
    counted = {size: own for size, own in nouns["things_counted"].items() if not size.is_list}
    found = {
        value: [size for size in counted if own & counted[size] and _may_bound(size, value)]
        for value, own in nouns["things_picked"].items()
        if not layout.is_counter(value)
    }
    return {value: sizes[0] for value, sizes in found.items() if len(sizes) == 1}


def _may_bound(size: Value, value: Value) -> bool:
    """A value in the lines that the size counts tells of one thing, or names an earlier query."""
    counts = [value.count] if value.count else [loop.count for loop in value.loops[-1:]]
    return size is not value and value.sees(size) and size not in counts


def _nouns(sentence: Sentence, match: Match) -> Iterator[str]:
    """Yield each word that may stand "before" or "after" the phrase. Chinese does not show where one ends."""
    is_after = match.meaning == "after"
    idle = covered("no_things", sentence)
    places = range(match.end, len(sentence.tokens)) if is_after else reversed(range(match.start))
    tokens = (sentence.tokens[at] for at in takewhile(lambda at: at not in idle, places))
    near = takewhile(lambda token: token.is_word, tokens)
    texts = [token.text for token in near][:_LONGEST_NOUN]
    if texts and texts[0].isascii():
        yield texts[0].removesuffix("s")
        return
    for length in range(1, len(texts) + 1):
        noun = "".join(texts[:length] if is_after else texts[:length][::-1])
        if length > 1 or noun in _SHORT_NOUNS:
            yield noun
