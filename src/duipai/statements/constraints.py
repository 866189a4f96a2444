"""Gather the facts of a whole statement."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import accumulate, product

from duipai.statements.bounds import Fact, Trust, is_covered, unbounded_values
from duipai.statements.facts.amounts import ANY_VALUE
from duipai.statements.facts.read import Reading
from duipai.statements.guesses import guesses
from duipai.statements.implied import parts_of_sums, widest, with_digits, without_subtasks
from duipai.statements.layout import Layout, Value, values_of
from duipai.statements.mentions import mentioned_letters, mentioned_options
from duipai.statements.names import Names
from duipai.statements.notation import aliases, definitions, start_parents_at_two
from duipai.statements.phrases import find
from duipai.statements.roles import Roles
from duipai.statements.sections import Sections
from duipai.statements.sentences import Sentence
from duipai.statements.story import claims_in, claims_left, stated_graph, suggested_facts
from duipai.statements.terms import ZERO, Op, Unreadable
from duipai.statements.weights import Weight, starts_of_marks, weighed_sentences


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
        told = [sentence for sentence, _names in self._told]
        self._add(mentioned_letters(told, layout, self.facts), Trust.IMPLIED)
        self.facts += Roles(self._graph, self.facts, self._unbounded).facts(self._told)
        self._add(guesses(layout, self.facts), Trust.GUESSED)
        self._drop_repeats()
        if not any(loop.holds_cases for loop in layout.loops):
            self.unread += (sentence for sentence in told if find("several_cases", sentence))
        self.claims = list(claims_in(sections, self._graph, self.facts))
        self.claims += claims_left(self.unread, self._graph, self.facts)

    def _add(self, conditions: Iterable[Op], trust: Trust, sentence: Sentence | None = None) -> None:
        with suppress(Unreadable):
            self.facts += [Fact(condition, sentence, trust) for condition in list(conditions)]

    def _kinds(self) -> list[tuple[bool, bool]]:
        return [(value.is_text, value.is_real) for value in self.layout.values]

    def _read_parts(self) -> None:
        self.facts, self.unread, self._subtasks, self._told = [], [], [], []
        for sentence, names, weight in weighed_sentences(self.sections, self.layout, self._unbounded):
            self._read_sentence(sentence, names, weight)
            if weight not in (Weight.SUBTASK, Weight.NOTHING):
                self._told.append((sentence, names))
        self.facts = with_digits(without_subtasks(self.facts))
        self.facts += suggested_facts(self.sections, self._graph)
        self.facts += widest(self.layout, self._subtasks)

    def _read_sentence(self, sentence: Sentence, names: Names, weight: Weight) -> None:
        marks = starts_of_marks(sentence)

        def read(strict_from: int | None, part: Sentence = sentence) -> Reading:
            return Reading(part, names, self._graph, strict_from)

        match weight:
            case Weight.RULE:
                self._take(read(0))
            case Weight.FORMAT:
                self._take(read(marks.get("promise", marks.get("assumption"))))
            case Weight.PROMISE:
                self._take(read(0, _promised(sentence, marks["promise"])))
            case Weight.SUBTASK:
                self._subtasks.append(read(0).conditions)
            case Weight.MENTION:
                conditions = read(None).conditions
                lengths = [each for each in conditions if each.sign == "=" and isinstance(each.parts[0], Op)]
                limits = [each for each in conditions if each.sign in ("<", "<=", "letters")]
                self._add([*lengths, *limits], Trust.IMPLIED)
            case Weight.STORY if self._unbounded:
                self._add((each for each in read(None).conditions if each.sign in ("<", "<=")), Trust.GUESSED)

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
        if not reading.is_whole or _tells_pairs(reading):
            self.unread.append(reading.sentence)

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


def _tells_pairs(reading: Reading) -> bool:
    """Tell whether the sentence brings in pairs within a line, to which a shape gives a single range."""
    has_array = any(value.count for value in reading.names.topic if value.sentence is reading.sentence)
    return has_array and any("pairs" in match.slots for match in find("format", reading.sentence))


def _names_its_subject(fact: Fact) -> bool:
    """Tell whether the fact comes from a formula, or from a sentence that names or brings in its values."""
    sentence = fact.sentence
    if not sentence or any(token.compares for token in sentence.tokens):
        return True
    names = {name.name for name in sentence.names}
    return any(
        value.sentence is sentence or value.symbol.name in names for value in values_of(fact.condition)
    )


def _is_formula(fact: Fact) -> bool:
    return bool(
        fact.sentence and any(re.search(r"\b0\s*<|>\s*0", token.text) for token in fact.sentence.tokens)
    )


def _promised(sentence: Sentence, start: int) -> Sentence:
    """Return the part of a sentence that a word such as "guaranteed" opens."""
    tokens = sentence.tokens[start:]
    depths = accumulate((token.text == "(") - (token.text == ")") for token in tokens)
    return replace(
        sentence, tokens=tokens[: next((at for at, depth in enumerate(depths) if depth < 0), None)]
    )
