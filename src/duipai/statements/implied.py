"""Derive conditions that no single sentence states, but that follow from several or from the layout."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import takewhile

from duipai.statements.bounds import HIGH, BoundFinder, Fact, Trust
from duipai.statements.layout import Layout, Value, values_of
from duipai.statements.phrases import find
from duipai.statements.sections import Sections
from duipai.statements.sentences import TokenKind
from duipai.statements.terms import Op, Term, word


def widest(layout: Layout, conditions: Sequence[Op]) -> Iterator[Fact]:
    """Yield the widest limits of the subtasks. One that a single subtask sets may not hold of the others."""
    finder = BoundFinder(layout, [], {})
    ends: dict[tuple[Term, int], list[Fraction]] = {}
    for unknown, side, end in (bound for condition in conditions for bound in finder.as_bounds(condition)):
        if isinstance(end, Fraction):
            ends.setdefault((unknown, side), []).append(end)
    for (unknown, side), numbers in ends.items():
        trust = Trust.WIDEST if numbers[1:] else Trust.GUESSED
        if side == HIGH:
            yield Fact(Op("<=", (unknown, max(numbers))), None, trust)
        elif min(numbers) <= min(ends.get((unknown, HIGH), numbers)):
            yield Fact(Op("<=", (min(numbers), unknown)), None, trust)


def parts_of_sums(facts: Sequence[Fact]) -> Iterator[Op]:
    """Yield the bounds that a sum or a product puts on its parts, and on the number of those."""
    for fact in facts:
        match fact.condition:
            case Op("<=" | "=", (Op("sum" | "total", (part,)), high)):
                yield Op("<=", (part, high))
                yield from (Op("<=", (loop.count, high)) for value in values_of(part) for loop in value.loops)
                yield from (Op("<=", (value, high)) for value in values_of(part) if not value.is_text)
            case Op("<=", (Op("*", factors), Fraction() as high)):
                yield from (Op("<=", (factor, high)) for factor in factors)


def mentioned_options(sections: Sections, layout: Layout, facts: Sequence[Fact]) -> Iterator[Op]:
    """Yield the letters and codes that are told one by one, if the samples show just those."""
    for parts in (["input"], ["input", "story"]):
        tokens = [
            token for part in parts for sentence in sections.sentences[part] for token in sentence.tokens
        ]
        letters = {token.text for token in tokens if token.kind == TokenKind.LITERAL and len(token.text) == 1}
        chains = [chain for token in tokens for chain in token.chains if chain.relations == "="]
        firm = (fact.condition for fact in facts if fact.trust is not Trust.GUESSED)
        limited = values_of(*(condition for condition in firm if condition.sign in ("<=", "options")))
        for value in layout.values:
            named = [
                chain for chain in chains if getattr(chain.groups[0][0], "name", None) == value.symbol.name
            ]
            codes = {str(code) for chain in named for code in chain.groups[1]} or _codes_of(
                value, sections, layout
            )
            if value.is_text and len(letters) > 1 and set("".join(value.seen)) == letters:
                yield Op("letters", (value, word("".join(sorted(letters)))))
            elif len(codes) > 1 and set(value.seen) == codes and value not in limited:
                yield Op("options", (value, *map(word, sorted(codes))))


def _codes_of(value: Value, sections: Sections, layout: Layout) -> set[str]:
    """Return the numbers that are explained with the value, as in "0 means empty, and 1 a wall"."""
    sentences = sections.sentences["input"]
    if value.sentence not in sentences:
        return set()
    declaring = {other.sentence for other in layout.values}
    own, *later = sentences[sentences.index(value.sentence) :]
    told = [own, *takewhile(lambda each: each not in declaring, later)]
    matches = [match for each in told for match in find("codes", each)]
    if any(match.meaning == "others" for match in matches):
        return set()
    return {match.slots["code"][0].text for match in matches}
