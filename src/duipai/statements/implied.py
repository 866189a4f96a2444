"""Derive conditions that no single sentence states, but that follow from several or from the layout."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import permutations, takewhile

from duipai.statements.bounds import HIGH, BoundFinder, Fact, Trust
from duipai.statements.layout import Layout, Value, values_of
from duipai.statements.names import Names
from duipai.statements.phrases import find
from duipai.statements.sections import Sections
from duipai.statements.sentences import Sentence, TokenKind
from duipai.statements.terms import Name, Op, Term, names_in_terms, walk, word

_LEAST_MODULUS = 1000  # a smaller number is more likely an example


def definitions(sections: Sections, layout: Layout) -> dict[Term, Term]:
    """Return the names outside the input that one equation defines: by its values, or as a modulus."""
    names, found = Names(layout), defaultdict(set)
    sentences = (
        each for part in ("story", "input", "constraints", "notes") for each in sections.sentences[part]
    )
    for chain in (chain for each in sentences for token in each.tokens for chain in token.chains):
        for (name, *_), (term, *_) in permutations(chain.groups, 2) if chain.relations == "=" else ():
            if isinstance(name, Name) and not (names.values(name) or names.is_index(name)):
                found[name].add(term)

    def is_fixed(term: Term) -> bool:
        if isinstance(term, Fraction):
            return term >= _LEAST_MODULUS
        is_quotient = any(isinstance(part, Op) and part.sign == "/" for part in walk(term))  # shapes round
        return isinstance(term, Op) and not is_quotient and all(map(layout.named, names_in_terms(term)))

    return {name: term for name, (term, *others) in found.items() if not others and is_fixed(term)}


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
    """Yield the bounds that a sum, a product or a maximum puts on its parts, and on the number of those."""
    for fact in facts:
        match fact.condition:
            case Op("<=" | "=", (Op("sum" | "total", (part,)), high)):
                yield Op("<=", (part, high))
                yield from (Op("<=", (loop.count, high)) for value in values_of(part) for loop in value.loops)
                yield from (Op("<=", (value, high)) for value in values_of(part) if not value.is_text)
            case Op("<=", (Op("*" | "max", factors), Fraction() as high)):
                yield from (Op("<=", (factor, high)) for factor in factors)


def mentioned_options(sections: Sections, layout: Layout, facts: Sequence[Fact]) -> Iterator[Op]:
    """Yield the letters and codes that are told one by one, if the samples show just those."""
    for parts in (["input"], ["input", "story"]):
        sentences = [sentence for part in parts for sentence in sections.sentences[part]]
        tokens = [token for sentence in sentences for token in sentence.tokens]
        letters = _letters_in(sentences)
        chains = [chain for token in tokens for chain in token.chains if chain.relations == "="]
        firm = (fact.condition for fact in facts if fact.trust is not Trust.GUESSED)
        limited = values_of(*(condition for condition in firm if condition.sign in ("<=", "options")))
        for value in layout.values:
            named = [
                chain for chain in chains if getattr(chain.groups[0][0], "name", None) == value.symbol.name
            ]
            told = _told_of(value, sections, layout)
            codes = {str(code) for chain in named for code in chain.groups[1]} or _codes_of(told)
            seen, own = set("".join(value.seen)), _letters_in(told)
            if value.is_text and len(letters) > 1 and seen == letters:
                yield Op("letters", (value, word("".join(sorted(letters)))))
            elif value.is_text and len(own) > 1 and seen and seen <= own:
                yield Op("letters", (value, word("".join(sorted(own)))))
            elif len(codes) > 1 and set(value.seen) == codes and value not in limited:
                yield Op("options", (value, *map(word, sorted(codes))))


def _letters_in(sentences: Sequence[Sentence]) -> set[str]:
    tokens = (token for sentence in sentences for token in sentence.tokens)
    return {token.text for token in tokens if token.kind == TokenKind.LITERAL and len(token.text) == 1}


def _told_of(value: Value, sections: Sections, layout: Layout) -> list[Sentence]:
    """Return the sentence that brings the value in, and those that explain it."""
    sentences = sections.sentences["input"]
    if value.sentence not in sentences:
        return []
    declaring = {other.sentence for other in layout.values}
    own, *later = sentences[sentences.index(value.sentence) :]
    return [own, *takewhile(lambda each: each not in declaring, later)]


def _codes_of(told: Sequence[Sentence]) -> set[str]:
    """Return the numbers that are explained, as in "0 means empty, and 1 a wall"."""
    matches = [match for each in told for match in find("codes", each)]
    if any(match.meaning == "others" for match in matches):
        return set()
    return {match.slots["code"][0].text for match in matches}
