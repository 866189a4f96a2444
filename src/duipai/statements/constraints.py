"""Gather the facts of a whole statement. How much a sentence counts depends on where it stands."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import accumulate, product

from duipai.statements.bounds import Fact, Trust, is_covered, unbounded_values
from duipai.statements.facts.amounts import ANY_VALUE, LIMITS
from duipai.statements.facts.clauses import tests_meant
from duipai.statements.facts.read import Reading
from duipai.statements.guesses import guesses
from duipai.statements.implied import parts_of_sums, widest
from duipai.statements.layout import Layout, Value, values_of
from duipai.statements.mentions import mentioned_letters, mentioned_options
from duipai.statements.names import Names
from duipai.statements.notation import aliases, definitions, start_parents_at_two
from duipai.statements.phrases import find, meanings
from duipai.statements.roles import Roles
from duipai.statements.sections import Sections
from duipai.statements.sentences import Sentence, TokenKind
from duipai.statements.story import claims_in, claims_left, stated_graph, suggested_facts
from duipai.statements.terms import ZERO, Op, Unreadable

_PARTS = ("constraints", "input", "notes", "explanation", "story", "output")
_MOST_WORDS_OF_A_LIMIT = 6
_OPENING = 2  # tokens before "all tests", as in "for all tests"


class Constraints:
    """Holds the facts of a statement, and the sentences that say more about the input than those."""

    def __init__(self, sections: Sections, layout: Layout) -> None:
        self.sections, self.layout = sections, layout
        self.facts: list[Fact] = []
        self.unread: list[Sentence] = []
        self._subtasks: list[list[Op]] = []
        self._graph = stated_graph(sections, layout)
        self._unbounded: list[Value] = []
        self._told: list[tuple[Sentence, Names]] = []
        layout.defined = definitions(sections, layout)
        start_parents_at_two(sections, layout)
        kinds = self._kinds()
        self._read_parts()
        # What `|s|` means, and what a limit in words is about, depends on sentences that may come later.
        self._unbounded = unbounded_values(layout, list(filter(_names_its_subject, self.facts)))
        self.aliases = aliases(sections, layout, self._unbounded)
        layout.defined.update(self.aliases.items())
        self._unbounded = [value for value in self._unbounded if value not in self.aliases.values()]
        if kinds != self._kinds() or self._unbounded or self.aliases:
            self._read_parts()
        self._add(parts_of_sums(self.facts), Trust.IMPLIED)
        self._add(mentioned_options(sections, layout, self.facts), Trust.IMPLIED)
        self._add(
            mentioned_letters([sentence for sentence, _names in self._told], layout, self.facts),
            Trust.IMPLIED,
        )
        self.facts += Roles(self._graph, self.facts, self._unbounded).facts(self._told)
        self._add(guesses(layout, self.facts), Trust.GUESSED)
        self._drop_repeats()
        self.claims = list(claims_in(sections, self._graph, self.facts))
        self.claims += claims_left(self.unread, self._graph, self.facts)

    def _add(self, conditions: Iterable[Op], trust: Trust, sentence: Sentence | None = None) -> None:
        with suppress(Unreadable):
            self.facts += [Fact(condition, sentence, trust) for condition in list(conditions)]

    def _kinds(self) -> list[tuple[bool, bool]]:
        return [(value.is_text, value.is_real) for value in self.layout.values]

    def _read_parts(self) -> None:
        self.facts, self.unread, self._subtasks, self._told = [], [], [], []
        for part in _PARTS:
            self._read_part(part)
        self.facts += suggested_facts(self.sections, self._graph)
        self.facts += widest(self.layout, self._subtasks)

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
            scope = (part != "story" and tests_meant(sentence)) or scope
            if part == "explanation" and (
                scope == "all" or _is_range(sentence)
            ):  # the limits follow with no heading
                part = "notes"
            opens_list = (sentence.text.endswith(":") and len(sentence.tokens) > 2) or (
                opens_list and sentence.tokens[0].kind != TokenKind.WORD
            )
            names = Names(self.layout, topic, self._unbounded)
            self._read_sentence(sentence, part, scope, names)
            if part != "explanation" and scope != "some":
                self._told.append((sentence, names))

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
        is_listed = part == "constraints" and (_is_english(sentence) or has_limits or is_on_input)
        is_strict = is_listed or (part == "notes" and has_limits and is_on_input and _is_bare(sentence))
        is_on_all = tests_meant(sentence) == "all" and (marks.get("all", 0) <= _OPENING or "promise" in marks)
        is_strict |= is_on_all or (scope == "all" and (has_limits or (is_on_input and part != "input")))
        is_strict |= (
            part in ("notes", "constraints")
            and bool(find("blankets", sentence))
            and bool(meanings("facts", sentence) & set(LIMITS))
        )
        if "credit" in marks and not has_limits and not is_on_input:
            return
        if scope == "some":
            self._subtasks.append(Reading(sentence, names, self._graph, 0).conditions)
        elif (
            "harmless" in marks
            and not (is_listed or (has_limits and is_on_input))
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
        elif part in ("story", "notes", "constraints") and self._unbounded:
            conditions = Reading(sentence, names, self._graph, None).conditions
            self._add((each for each in conditions if each.sign in ("<", "<=")), Trust.GUESSED)

    def _take(self, reading: Reading) -> None:
        self._add(reading.conditions, Trust.STATED, reading.sentence)
        numbers = [
            value for value in self.layout.values if not value.is_text and not self.layout.is_counter(value)
        ]
        for loose, value in product(reading.amounts.loose, numbers):
            self._add(
                [Op(loose.sign, tuple(value if part == ANY_VALUE else part for part in loose.parts))],
                Trust.GUESSED,
            )
        has_pairs = any("pairs" in match.slots for match in find("format", reading.sentence)) and any(
            value.count for value in reading.names.topic if value.sentence is reading.sentence
        )
        self.unread += [] if reading.is_whole and not has_pairs else [reading.sentence]

    def _drop_repeats(self) -> None:
        """Keep the firmest saying of each condition, and none that a stronger rule covers."""
        firmest = {fact.condition: fact for fact in sorted(self.facts, key=lambda fact: -fact.trust)}
        stated = (fact.condition for fact in self.facts if fact.trust is Trust.STATED and fact.sentence)
        from_zero = {
            parts[1]
            for sign, parts in stated
            if sign == "<=" and isinstance(parts[0], Fraction) and parts[0] <= 0
        }
        self.facts = []
        for (sign, parts), fact in firmest.items():
            # Some statements call a value positive, and then give it a lower bound of 0 or less.
            is_overruled = (
                sign == "<" and parts[0] == ZERO and parts[1] in from_zero and not _is_formula(fact)
            )
            is_idle = sign in ("=", "<=") and parts[0] == parts[1]  # it was a definition
            if not (is_overruled or is_idle) and not is_covered(fact.condition, firmest):
                self.facts.append(fact)


def _names_its_subject(fact: Fact) -> bool:
    """Tell whether the fact's sentence has names, or brings in one of its values."""
    sentence = fact.sentence
    return (
        not sentence
        or bool(sentence.names)
        or any(value.sentence is sentence for value in values_of(fact.condition))
    )


def _is_english(sentence: Sentence) -> bool:
    return not sentence.is_chinese and any(letter.isalpha() for letter in sentence.text)


def _is_formula(fact: Fact) -> bool:
    return bool(
        fact.sentence and any(re.search(r"\b0\s*<|>\s*0", token.text) for token in fact.sentence.tokens)
    )


def _is_range(sentence: Sentence) -> bool:
    """Tell whether the sentence has no words, and gives something two ends."""
    chains = (chain for token in sentence.tokens for chain in token.chains)
    has_words = any(token.kind == TokenKind.WORD and token.text.isalpha() for token in sentence.tokens)
    return not has_words and any(re.fullmatch("[<≤]{2,}", chain.relations) for chain in chains)


def _is_bare(sentence: Sentence) -> bool:
    """Tell whether the sentence is little more than formulas."""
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
