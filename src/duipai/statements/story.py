"""Find what the story says of the input in passing, with no word such as "guaranteed".

A sentence counts if it asserts something, and so is no task, definition or condition. What it asserts may be
about the input or about something else, so each claim comes with its readings, for the samples to judge.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import combinations
from typing import NamedTuple

from duipai.statements.bounds import Fact, Trust
from duipai.statements.facts.clauses import tests_meant
from duipai.statements.facts.read import Reading
from duipai.statements.graphs import GRAPH_RULES, StatedGraph
from duipai.statements.layout import Layout, Value, values_of
from duipai.statements.names import Names
from duipai.statements.phrases import Match, find, meanings
from duipai.statements.properties import NUMBER_RULES, balanced, permutation
from duipai.statements.sections import Sections
from duipai.statements.sentences import Sentence, TokenKind
from duipai.statements.terms import ONE, Op, Unreadable

_LEAST_TELLING_PERMUTATION = 4  # shorter lists are permutations by chance
_REACH = 5  # tokens between a phrase and the name that it is about
_ABOUT_EDGES = ("no_loops", "no_repeats", "acyclic")  # a story says these of nothing but its graph
_ORDERS = ("distinct", "sorted", "increasing", "descending")


class Claim(NamedTuple):
    """Holds something that the story asserts. With no reading, it is nothing that a shape can say."""

    sentence: Sentence
    readings: list[list[Op]]  # each ends with its rule
    is_firm: bool = False  # it is about the input, if the samples fit just one of the readings


def stated_graph(sections: Sections, layout: Layout) -> StatedGraph:
    is_directed = _mentioned("directions", sections) == {"directed"}
    return StatedGraph(layout, is_directed, "graph" in _mentioned("story", sections))


def suggested_facts(sections: Sections, graph: StatedGraph) -> Iterator[Fact]:
    """Yield what the layout suggests, such as a tree for n - 1 pairs. A word in the story confirms it."""
    said = _mentioned("story", sections)

    def facts(conditions: Iterable[Op], *, is_confirmed: object = True) -> Iterator[Fact]:
        with suppress(Unreadable):
            trust = Trust.IMPLIED if is_confirmed else Trust.GUESSED
            yield from [Fact(condition, None, trust) for condition in conditions]

    for loop, size in graph.trees():
        yield from facts(graph.tree(loop, size), is_confirmed=said & {"tree", "connected", "graph"})
    if "graph" in said and not any(graph.trees()):
        for rule in sorted(said & {"connected", "simple", "acyclic"}):
            yield from facts(graph.conditions(rule))
        with suppress(Unreadable):
            ends = graph.pairs()
            yield from facts(graph.vertices(ends), is_confirmed=graph.are_edges(ends[0]))
    for value in graph.layout.values if "permutation" in said else ():
        if value.count and not value.is_text and len(value.seen) >= _LEAST_TELLING_PERMUTATION:
            yield from facts(permutation(value))


def _mentioned(table: str, sections: Sections) -> set[str]:
    sentences = (each for part in ("story", "input", "constraints") for each in sections.sentences[part])
    return {meaning for sentence in sentences for meaning in meanings(table, sentence)}


def claims_in(sections: Sections, graph: StatedGraph, facts: Sequence[Fact]) -> Iterator[Claim]:
    """Yield the claims of the story and the notes, and each promise that there is an answer."""
    story = _Story(graph, facts)
    for part in ("story", "notes", "output"):
        for sentence, end in _assertions(sections.sentences[part]):
            for match in find("claims", sentence):
                if (match.start < end or "x" in match.slots) and (
                    part != "output" or match.meaning == "solvable"
                ):
                    yield from story.claims_of(sentence, match)
            if part == "story" and end == len(sentence.tokens):
                yield from story.comparisons_in(sentence)


def claims_left(unread: Sequence[Sentence], graph: StatedGraph, facts: Sequence[Fact]) -> Iterator[Claim]:
    """Yield what sentences that were not understood seem to promise. They stay listed all the same."""
    story = _Story(graph, facts)
    for sentence in unread:
        for match in find("claims", sentence):
            if not any(hedge.start < match.start for hedge in find("hedges", sentence)):
                yield from (claim._replace(is_firm=True) for claim in story.claims_of(sentence, match))


def _assertions(sentences: Iterable[Sentence]) -> Iterator[tuple[Sentence, int]]:
    """Yield each sentence with the number of its tokens that assert something."""
    is_in_task = False  # a list goes on in the mood of the sentence that opens it
    for sentence in sentences:
        moods = find("moods", sentence)
        starts = (0 if match.meaning == "whole" else match.start for match in moods)
        if not (is_in_task and sentence.is_item) and tests_meant(sentence) != "some":
            is_in_task = bool(moods) and sentence.text.endswith(":")
            yield sentence, min(starts, default=len(sentence.tokens))


class _Story:
    """Turns the phrases of a story into claims on one layout."""

    def __init__(self, graph: StatedGraph, facts: Sequence[Fact]) -> None:
        self._layout, self._graph, self._names = graph.layout, graph, Names(graph.layout)
        self._lists = [value for value in graph.layout.values if value.is_list or value.is_text]
        bounding = values_of(*(fact.condition for fact in facts if fact.trust is not Trust.GUESSED))
        self._has_earlier_parents = any(value in graph.layout.positions for value in bounding)

    def claims_of(self, sentence: Sentence, match: Match) -> Iterator[Claim]:
        meaning, is_given = match.meaning, "given" in meanings("story", sentence)
        if meaning == "solvable" or (meaning == "unsayable" and self._lists):
            yield Claim(sentence, [])
        elif meaning in GRAPH_RULES:
            yield from self._on_graph(sentence, meaning, is_given=is_given)
        elif meaning not in ("unsayable", "nothing"):
            for values in self._named_near(sentence, match):
                if meaning == "distinct" and len(values) == 2:  # from each other, or each within its list
                    yield Claim(sentence, [[Op("!=", tuple(values))], *self._readings(meaning, values)])
                    return
                if readings := list(self._readings(meaning, values)):
                    yield from (Claim(sentence, [reading], is_firm=True) for reading in readings)
                    return
            if "x" not in match.slots and (readings := list(self._readings(meaning, self._layout.values))):
                yield Claim(sentence, readings, is_given)

    def _named_near(self, sentence: Sentence, match: Match) -> Iterator[list[Value]]:
        """Yield the values that are named just after the phrase, and then those just before it."""
        after = match.slots.get("x") or sentence.tokens[match.end : match.end + _REACH]
        before = () if "x" in match.slots else sentence.tokens[max(match.start - _REACH, 0) : match.start + 1]
        for token in (*after, *reversed(before)):
            if token.kind in (TokenKind.NAME, TokenKind.NAMES):
                yield list(dict.fromkeys(value for name in token.names for value in self._names.values(name)))

    def comparisons_in(self, sentence: Sentence) -> Iterator[Claim]:
        """Yield the formulas that compare values of the input with each other."""
        if any(token.compares for token in sentence.tokens):
            for condition in Reading(sentence, self._names, self._graph, None).conditions:
                is_between_values = condition.sign in ("<", "<=") and values_of(condition)[1:]
                if is_between_values or condition.sign in ("!=", *_ORDERS):
                    yield Claim(sentence, [[condition]], is_firm=True)

    def _on_graph(self, sentence: Sentence, rule: str, *, is_given: bool) -> Iterator[Claim]:
        if rule in ("tree", "connected") and self._has_earlier_parents:  # p_i < i gives a tree by itself
            return
        try:
            yield Claim(sentence, [list(self._graph.conditions(rule))], is_given or rule in _ABOUT_EDGES)
        except Unreadable:
            if self._graph.may_be_hidden():
                yield Claim(sentence, [])

    def _readings(self, meaning: str, values: list[Value]) -> Iterator[list[Op]]:
        numbers = [value for value in values if not value.is_text]
        if meaning in NUMBER_RULES:
            yield from ([NUMBER_RULES[meaning](value)] for value in numbers)
        elif meaning == "coprime":
            pairs = (pair for pair in combinations(numbers, 2) if pair[1].sees(pair[0]))
            yield from ([Op("=", (Op("gcd", pair), ONE))] for pair in pairs)
        elif meaning == "balanced":
            yield from ([balanced(value)] for value in values if value.is_text)
        elif meaning == "permutation":
            yield from (list(permutation(value)) for value in numbers if value.is_list)
        else:
            lists = [value for value in values if value.is_list and not value.code]
            yield from ([Op(meaning, (value,))] for value in lists)
            if meaning == "distinct":
                with suppress(Unreadable):
                    if set(pair := self._graph.pairs()) <= set(lists):
                        yield [Op(meaning, tuple(pair))]
