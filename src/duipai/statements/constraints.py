"""Gather the facts of a whole statement. How much a sentence counts depends on where it stands."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import accumulate, product, takewhile

from duipai.statements.bounds import HIGH, BoundFinder, Fact, Trust
from duipai.statements.facts import ANY_VALUE, Reading, permutation
from duipai.statements.graphs import StatedGraph
from duipai.statements.guesses import guesses
from duipai.statements.layout import Layout, Value, values_of
from duipai.statements.phrases import find, meanings
from duipai.statements.relations import Names
from duipai.statements.sections import Sections
from duipai.statements.sentences import Sentence, TokenKind
from duipai.statements.terms import ZERO, Op, Term, Unreadable, word

_PARTS = ("constraints", "input", "notes", "explanation", "story", "output")
_COVERED_BY = {"!=": ("tree", "simple"), "distinct": ("tree", "simple", "increasing"), "simple": ("tree",)}
_MOST_WORDS_OF_A_LIMIT = 6
_LEAST_TELLING_PERMUTATION = 4  # shorter lists are permutations by chance


class Constraints:
    """The facts of a statement, and the sentences that say more about the input than those."""

    def __init__(self, sections: Sections, layout: Layout) -> None:
        self.sections, self.layout = sections, layout
        self.facts: list[Fact] = []
        self.unread: list[Sentence] = []
        self._subtasks: list[Op] = []
        told = [
            sentence for part in ("story", "input", "constraints") for sentence in sections.sentences[part]
        ]
        self._story = {meaning for sentence in told for meaning in meanings("story", sentence)}
        self._graph = StatedGraph(
            layout,
            {meaning for sentence in told for meaning in meanings("directions", sentence)} == {"directed"},
        )
        # Whether `|s|` is a length depends on words that may come after it.
        for _pass in range(2):
            kinds = [(value.is_text, value.is_real) for value in layout.values]
            self.facts, self.unread, self._subtasks = [], [], []
            for part in _PARTS:
                self._read_part(part)
            if kinds == [(value.is_text, value.is_real) for value in layout.values]:
                break
        self._add_story()
        self._add(self._widest(self._subtasks), Trust.WIDEST)
        self._add(self._parts_of_sums(), Trust.IMPLIED)
        self._add(self._mentioned_options(), Trust.IMPLIED)
        self._add(guesses(layout, self.facts), Trust.GUESSED)
        self._drop_repeats()

    def _add(self, conditions: Iterable[Op], trust: Trust, sentence: Sentence | None = None) -> None:
        with suppress(Unreadable):
            self.facts += [Fact(condition, sentence, trust) for condition in list(conditions)]

    def _read_part(self, part: str) -> None:
        topic: list[Value] = []
        scope, opens_list = None, False
        for sentence in self.sections.sentences[part]:
            if sentence.starts_line and not (opens_list and sentence.tokens[0].kind != TokenKind.WORD):
                scope, topic = None, topic if part == "input" else []
            topic = (
                [value for value in self.layout.values if value.sentence is sentence]
                or self._query_in(sentence)
                or topic
            )
            scope = (part != "story" and _scope_of(sentence)) or scope
            opens_list = (sentence.text.endswith(":") and len(sentence.tokens) > 2) or (
                opens_list and sentence.tokens[0].kind != TokenKind.WORD
            )
            self._read_sentence(sentence, part, scope, Names(self.layout, topic))

    def _query_in(self, sentence: Sentence) -> list[Value]:
        """Return the values of the kind of query that the sentence starts with, as "`1 l r`: add" does."""
        first = sentence.tokens[0]
        code = first.text.split()[:1] if first.kind != TokenKind.WORD and not first.compares else []
        scopes = [value.scope for value in self.layout.values if value.code in code]
        return [value for value in self.layout.values if value.scope in scopes]

    def _read_sentence(self, sentence: Sentence, part: str, scope: str | None, names: Names) -> None:
        marks = {match.meaning: match.start for match in reversed(find("scopes", sentence))}
        has_limits = any(token.limits for token in sentence.tokens)
        is_on_input = any(map(names.values, sentence.names))
        is_listed = part == "constraints" and (not sentence.is_chinese or has_limits or is_on_input)
        is_strict = is_listed or (part == "notes" and has_limits and is_on_input and _is_bare(sentence))
        is_strict |= scope == "all" and (has_limits or is_on_input or _scope_of(sentence) == "all")
        if "credit" in marks and not has_limits and not is_on_input:
            return
        if scope == "some":
            self._subtasks += Reading(sentence, names, self._graph, 0).conditions
        elif (
            "harmless" in marks
            and not is_listed
            and not any(value.sentence is sentence for value in names.topic)
        ):
            return
        elif is_strict or part == "input":
            self._take(
                Reading(
                    sentence,
                    names,
                    self._graph,
                    0 if is_strict else marks.get("promise", marks.get("assumption")),
                )
            )
        elif "promise" in marks and part != "explanation":
            if part != "output" or meanings("answers", sentence) & {"promise"}:
                self._take(Reading(_promised(sentence, marks["promise"]), names, self._graph, 0))
        elif part in ("story", "notes", "constraints") and (
            is_on_input or "given" in meanings("story", sentence)
        ):
            conditions = Reading(sentence, names, self._graph, None).conditions
            are_lengths = [each for each in conditions if each.sign == "=" and isinstance(each.parts[0], Op)]
            limits = [each for each in conditions if each.sign in ("<", "<=", "letters")]
            self._add([*are_lengths, *limits], Trust.IMPLIED)
            if "given" in meanings("story", sentence):
                self._add((each for each in conditions if each.sign == "distinct"), Trust.GUESSED)

    def _take(self, reading: Reading) -> None:
        self._add(reading.conditions, Trust.STATED, reading.sentence)
        numbers = [
            value for value in self.layout.values if not value.is_text and not self.layout.is_counter(value)
        ]
        for loose, value in product(reading.loose, numbers):
            self._add(
                [Op(loose.sign, tuple(value if part == ANY_VALUE else part for part in loose.parts))],
                Trust.GUESSED,
            )
        self.unread += [] if reading.is_whole else [reading.sentence]

    def _add_story(self) -> None:
        """Add what the story says in passing, and what the layout suggests without words."""
        for loop, size in self._graph.trees():
            self._add(
                self._graph.tree(loop, size),
                Trust.IMPLIED if self._story & {"tree", "connected"} else Trust.GUESSED,
            )
        if "graph" in self._story and not any(self._graph.trees()):
            for rule in sorted(self._story & {"connected", "simple", "acyclic"}):
                self._add(self._graph.conditions(rule), Trust.IMPLIED)
            with suppress(Unreadable):
                ends = self._graph.pairs()
                are_edges = ends[0].sentence and "graph" in meanings("story", ends[0].sentence)
                self._add(self._graph.vertices(ends), Trust.IMPLIED if are_edges else Trust.GUESSED)
        for value in self.layout.values if "permutation" in self._story else ():
            if value.count and not value.is_text and len(value.seen) >= _LEAST_TELLING_PERMUTATION:
                self._add(permutation(value), Trust.IMPLIED)

    def _widest(self, conditions: list[Op]) -> Iterator[Op]:
        """The limits of the whole problem are the widest of those of its subtasks."""
        solver = BoundFinder(self.layout, [], {})
        ends: dict[tuple[Term, int], list[Fraction]] = {}
        for unknown, side, end in (
            bound for condition in conditions for bound in solver.as_bounds(condition)
        ):
            if isinstance(end, Fraction):
                ends.setdefault((unknown, side), []).append(end)
        for (unknown, side), numbers in ends.items():
            if side == HIGH:
                yield Op("<=", (unknown, max(numbers)))
            elif min(numbers) <= min(ends.get((unknown, HIGH), numbers)):
                yield Op("<=", (min(numbers), unknown))

    def _parts_of_sums(self) -> Iterator[Op]:
        """A bound on a sum or a product also bounds its parts, and the number of those."""
        for fact in list(self.facts):
            match fact.condition:
                case Op("<=" | "=", (Op("sum" | "total", (part,)), high)):
                    yield Op("<=", (part, high))
                    yield from (
                        Op("<=", (loop.count, high)) for value in values_of(part) for loop in value.loops
                    )
                    yield from (Op("<=", (value, high)) for value in values_of(part) if not value.is_text)
                case Op("<=", (Op("*", factors), Fraction() as high)):
                    yield from (Op("<=", (factor, high)) for factor in factors)

    def _mentioned_options(self) -> Iterator[Op]:
        """Letters and codes are often told one by one. They count if the samples show just those."""
        for parts in (["input"], ["input", "story"]):
            tokens = [
                token
                for part in parts
                for sentence in self.sections.sentences[part]
                for token in sentence.tokens
            ]
            letters = {
                token.text for token in tokens if token.kind == TokenKind.LITERAL and len(token.text) == 1
            }
            chains = [chain for token in tokens for chain in token.chains if chain.relations == "="]
            firm = (fact.condition for fact in self.facts if fact.trust is not Trust.GUESSED)
            limited = values_of(*(condition for condition in firm if condition.sign in ("<=", "options")))
            for value in self.layout.values:
                named = [
                    chain
                    for chain in chains
                    if getattr(chain.groups[0][0], "name", None) == value.symbol.name
                ]
                codes = {str(code) for chain in named for code in chain.groups[1]} or self._codes_of(value)
                if value.is_text and len(letters) > 1 and set("".join(value.seen)) == letters:
                    yield Op("letters", (value, word("".join(sorted(letters)))))
                elif len(codes) > 1 and set(value.seen) == codes and value not in limited:
                    yield Op("options", (value, *map(word, sorted(codes))))

    def _codes_of(self, value: Value) -> set[str]:
        """Return the numbers that are explained with the value, as in "0 means empty, and 1 a wall"."""
        sentences = self.sections.sentences["input"]
        if value.sentence not in sentences:
            return set()
        declaring = {other.sentence for other in self.layout.values}
        own, *later = sentences[sentences.index(value.sentence) :]
        told = [own, *takewhile(lambda each: each not in declaring, later)]
        matches = [match for each in told for match in find("codes", each)]
        if any(match.meaning == "others" for match in matches):
            return set()
        return {match.slots["code"][0].text for match in matches}

    def _drop_repeats(self) -> None:
        """Keep the firmest saying of each condition, and none that a stronger rule covers."""
        firmest = {fact.condition: fact for fact in sorted(self.facts, key=lambda fact: -fact.trust)}
        stated = {fact.condition for fact in self.facts if fact.trust is Trust.STATED}
        self.facts = []
        for (sign, parts), fact in firmest.items():
            # Some statements call a value positive, and then give it the lower bound 0.
            is_overruled = sign == "<" and parts[0] == ZERO and Op("<=", parts) in stated
            if not is_overruled and not any(Op(rule, parts) in firmest for rule in _COVERED_BY.get(sign, ())):
                self.facts.append(fact)


def _scope_of(sentence: Sentence) -> str | None:
    """Return whether the sentence is about "all" tests or about "some", if it says so."""
    said = set()
    for match in find("scopes", sentence):
        is_whole = "share" in match.slots and match.term("share") == 100
        said.add("all" if is_whole else match.meaning)
    return next((scope for scope in ("some", "all") if scope in said), None)


def _is_bare(sentence: Sentence) -> bool:
    """Whether the sentence is little more than formulas."""
    return (
        sum(token.kind == TokenKind.WORD and token.text.isalpha() for token in sentence.tokens)
        <= _MOST_WORDS_OF_A_LIMIT
    )


def _promised(sentence: Sentence, start: int) -> Sentence:
    """Return the part of a sentence that a word such as "guaranteed" opens."""
    tokens = sentence.tokens[start:]
    depths = accumulate((token.text == "(") - (token.text == ")") for token in tokens)
    return replace(
        sentence, tokens=tokens[: next((at for at, depth in enumerate(depths) if depth < 0), None)]
    )
