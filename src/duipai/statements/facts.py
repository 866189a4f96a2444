"""Read what one sentence says about the input, and notice if it says more than was understood."""

import string
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import combinations

from duipai.statements.clauses import Leftovers
from duipai.statements.descriptions import is_about_a_value, values_alike
from duipai.statements.formulas import Chain
from duipai.statements.graphs import GRAPH_RULES, StatedGraph
from duipai.statements.layout import LineForms, Value
from duipai.statements.members import members_in
from duipai.statements.phrases import Match, covered, find, meanings
from duipai.statements.properties import NUMBER_RULES, balanced, permutation
from duipai.statements.relations import (
    Names,
    chain_conditions,
    covers_all_positions,
    different_tuples,
    is_about_positions,
)
from duipai.statements.sentences import Sentence, TokenKind
from duipai.statements.subjects import Subjects
from duipai.statements.terms import ONE, ZERO, Name, Op, Term, Unreadable, difference, op, word

_TWO = Fraction(2)
# These say what a value is. Nothing is lost where they turn out to describe something else.
_KINDS = (
    *("string", "binary", "length", "has_length", "letters", "letter_class", "bare_letters", "options"),
    *("real", "positive", "not_negative", "permutation"),
)
_ASIDES = ("nothing", "for_every", "query_kind", "all_cases", "magnitude")
_ORDERS = ("sorted", "increasing", "descending", "distinct")
_LIMITS = ("between", "at_most", "at_least", "below", "within")
ANY_VALUE = Name("any")


class Reading:
    """Holds the conditions of a sentence. `is_whole` is false if it may hold a constraint that they lack.

    From the token `strict_from` on, every word has to be understood. Before it, only an alarming one counts.
    """

    def __init__(self, sentence: Sentence, names: Names, graph: StatedGraph, strict_from: int | None) -> None:
        self.sentence, self.tokens, self.graph = sentence, sentence.tokens, graph
        self.names = replace(names, subscripts={part for name in sentence.names for part in name.index})
        self.matches = find("facts", sentence)
        self.conditions: list[Op] = []
        self.loose: list[Op] = []  # bounds on `ANY_VALUE`, as in "all numbers are at most 100"
        self.is_whole = True
        self._measured: list[Term] = []  # what "at most" is about, after words such as "the sum of n"
        self._is_measure_used = False
        self._declared = [value for value in names.topic if value.sentence is sentence]
        self._left = Leftovers(sentence, self._declared, strict_from)
        self._strict = self._left.strict
        self._subjects = Subjects(sentence, self.names, self._left)
        for match in (each for each in self.matches if each.meaning == "for_every"):
            chains = match.slots["index"][0].chains if "index" in match.slots else ()
            if not all(is_about_positions(chain, self.names) for chain in chains):
                self._left.add_condition(match.start)
        formulas = [
            Match("formula", at, at + 1, {}) for at in self._left.positions if self.tokens[at].compares
        ]
        for match in sorted([*self.matches, *formulas], key=lambda match: match.start):
            self._read(match)
        is_measure_lost = (
            self._measured and not self._is_measure_used and len(self.tokens) - 1 in self._strict
        )
        self.is_whole &= not is_measure_lost and self._left.say_nothing()

    def _read(self, match: Match) -> None:
        is_adjective = bool(self._subjects.declared_by(match))
        try:
            if (
                self._left.is_hedged(match)
                and not is_adjective
                and match.meaning not in ("nothing", "string")
            ):
                raise Unreadable
            self.conditions += map(self._over_cases, self._conditions(match))
        except Unreadable:
            self.is_whole &= match.start not in self._strict and self._only_describes(match)
            return
        if match.meaning in ("tree", "connected") and any(self.graph.trees()):
            self._strict.difference_update(self._left.clause(match))  # the edges leave no doubt
        elif match.meaning in NUMBER_RULES and match.start in self._left.description:
            return
        elif match.meaning not in (*_KINDS, *_ASIDES, "formula") and not is_adjective:
            self._strict.update(self._left.clause(match))  # other words there may say what it is about
        told = [value.sentence for value in self.names.topic if value.is_list]
        if match.meaning in _ORDERS and len(told) == 1 and told[0] and told[0] is not self.sentence:
            self._left.accept(told[0].tokens)  # "the heights" are what that sentence calls the list

    def _only_describes(self, match: Match) -> bool:
        """Tell whether words that were not understood only explain a value, as "if t = 1" does."""
        if match.meaning in ("formula", "either"):
            return not set(self.tokens[match.start].text) & set("<≤≠≥>∈")
        if match.meaning in _LIMITS and all(
            tokens[0].kind == TokenKind.NAME for tokens in match.slots.values()
        ):
            return match.meaning == "between" or match.start in self._left.description
        is_of_singles = not any(value.is_list for value in self._declared)
        return match.meaning in (*_KINDS, *_ASIDES) or (
            is_of_singles and match.start in self._left.description
        )

    def _over_cases(self, condition: Op) -> Op:
        match condition:
            case Op(sign, (Op("sum", parts), high)) if "all_cases" in meanings("facts", self.sentence):
                return Op(sign, (Op("total", parts), high))
        return condition

    def _term(self, match: Match, slot: str) -> Term:
        return self.names.bound(match.term(slot))[-1]

    def _conditions(self, match: Match) -> Iterable[Op]:
        meaning = match.meaning
        if meaning in GRAPH_RULES:
            return self.graph.conditions(meaning, self.names.topic)
        if meaning in NUMBER_RULES:
            return [NUMBER_RULES[meaning](value) for value in self._subjects.of(match, _is_number)]
        if meaning in ("sorted", "increasing", "descending"):
            return [Op(meaning, (value,)) for value in self._subjects.of(match, lambda value: value.is_list)]
        if meaning in _LIMITS:
            return self._limited(match)
        if meaning in ("nothing", "all_cases", "magnitude"):
            return []
        reader: Callable[[Match], Iterable[Op] | None] = getattr(self, f"_{meaning}")
        return reader(match) or []

    # Each of these reads the phrases of phrases.toml that have its name.

    def _formula(self, match: Match) -> Iterator[Op]:
        chains = self.tokens[match.start].chains
        is_whole = bool(chains)
        for chain in chains:
            try:
                if is_about_positions(chain, self.names):
                    is_loose = not self._strict and not any(
                        name.index for name in self.tokens[match.start].names
                    )
                    is_whole &= is_loose or covers_all_positions(chain, self.names) or self._has_neighbours()
                elif (
                    chain.relations == "="
                    and match.start not in self._strict
                    and (self.tokens[match.start - 1].text not in "(,;" or self._opens_a_case(match))
                ):
                    is_whole = False
                else:
                    yield from chain_conditions(chain, self.names)
            except Unreadable:
                is_whole = False
        if not is_whole:
            raise Unreadable
        named = [value for name in self.tokens[match.start].names for value in self.names.values(name)]
        words = self._left.subject_of(match)
        words = replace(words, tokens=tuple(token for token in words.tokens if not token.compares))
        if is_about_a_value(words) and values_alike(words, named, self.names.layout.values):
            self._left.accept(words.tokens)  # as in "each element of the matrix has 1 ≤ a ≤ 9"

    def _opens_a_case(self, match: Match) -> bool:
        return match.start in covered("format", self.sentence, "case")

    def _has_neighbours(self) -> bool:
        return any(
            isinstance(part, Op) for token in self.tokens for name in token.names for part in name.index
        )

    def _for_every(self, match: Match) -> None:
        for chain in match.slots["index"][0].chains if "index" in match.slots else ():
            self.is_whole &= covers_all_positions(chain, self.names) or self._has_neighbours()

    def _query_code(self, match: Match) -> Value:
        token = match.slots["kind"][0]
        code = token.text if token.kind == TokenKind.LITERAL else str(match.term("kind"))
        for value in self.names.layout.values:
            if value.code == code:
                return value
        raise Unreadable

    def _query_kind(self, match: Match) -> None:
        if any(isinstance(node, LineForms) for loop in self.names.layout.loops for node in loop.body):
            scope = self._query_code(match).scope
            self.names = self._subjects.names = replace(
                self.names, topic=[value for value in self.names.layout.values if value.scope == scope]
            )
        elif match.start in self._strict:
            self._left.add_condition(match.start)

    def _some_query(self, match: Match) -> Iterator[Op]:
        value = self._query_code(match)
        code = word(value.code or "") if value.is_text else Fraction(value.code or 0)
        yield Op("<=", (ONE, Op("count", (value, code))))

    def _occurs(self, match: Match) -> Iterator[Op]:
        for value in self._subjects.of(match, _is_text):
            if value.is_list and self.sentence.names:  # perhaps in each string, perhaps in all together
                raise Unreadable
            count, times = Op("count", (value, word(match.slots["letter"][0].text))), self._term(match, "n")
            yield Op("<=", (times, count)) if "least" in match.slots else Op("=", (count, times))

    def _measure(self, terms: Iterable[Term]) -> None:
        self._measured = [*([] if self._is_measure_used else self._measured), *terms]
        self._is_measure_used = False

    def _sum(self, match: Match) -> None:
        [token] = next(iter(match.slots.values()))
        terms: Sequence[Term] = (
            self._subjects.named_by(token)
            if token.kind == TokenKind.NAMES
            else self.names.bound(token.terms[0])
        )
        self._measure(Op("sum", (term,)) for term in terms)

    def _neither_sum(self, match: Match) -> Iterator[Op]:
        values = (value for slot in "xy" for value in self._subjects.named_by(match.slots[slot][0]))
        return (Op("<=", (Op("total", (value,)), self._term(match, "high"))) for value in values)

    def _total_length(self, match: Match) -> None:
        self._measure(Op("sum", (Op("len", (value,)),)) for value in self._subjects.of(match, _is_text))

    def _length(self, match: Match) -> None:
        self._measure(Op("len", (value,)) for value in self._subjects.of(match, _is_text))

    def _has_length(self, match: Match) -> Iterator[Op]:
        length = self._term(match, "n")
        if isinstance(length, Op) and length.sign == "len" and match.slots["n"][0].kind == TokenKind.NAME:
            return
        for value in self._subjects.of(match, lambda value: value.is_text or value.count == length):
            if value.is_text:
                yield Op("=", (Op("len", (value,)), length))

    def _limited(self, match: Match) -> Iterator[Op]:
        ends = {slot: self._term(match, slot) for slot in match.slots.keys() - {"words", "length"}}
        match ends.pop("range", None) or ends.get("high"):
            case Op("interval", (low, high)):
                ends = {"low": low, "high": high}
        if not ends or (match.start in self._left.description and set(ends.values()) & set(self._declared)):
            raise Unreadable
        if "low" not in ends and "magnitude" in meanings("facts", self.sentence):
            ends["low"] = difference(ZERO, ends["high"])

        def bounds(subject: Term) -> Iterator[Op]:
            if "low" in ends:
                yield Op("<=", (ends["low"], subject))
            if "high" in ends:
                yield Op("<" if match.meaning == "below" else "<=", (subject, ends["high"]))

        if "length" in match.slots or "length" in meanings("facts", self._left.subject_of(match)):
            self._length(match)
        self._is_measure_used = True
        terms = [
            self.tokens[at]
            for at in self._left.clause(match)
            if at < match.start and at in self._left.positions
        ]
        if not self._measured and (terms := [token for token in terms if token.kind == TokenKind.TERM]):
            self._measured = self.names.bound(terms[-1].terms[0])
            self._left.accept(terms[-1:])
        words = self._left.subject_of(match)
        if not (self._measured or words.names) and "result" in meanings("subjects", words):
            raise Unreadable  # a name in an earlier clause is not its subject
        try:
            subjects = (
                self._measured
                or self._total_in(words)
                or self._subjects.of(match, lambda value: _is_number(value) and value not in ends.values())
            )
        except Unreadable:
            self.loose += bounds(ANY_VALUE) if is_about_a_value(words) else ()
            raise
        for subject in subjects:
            yield from bounds(subject)

    def _total_in(self, words: Sentence) -> list[Term]:
        """Return the sum that words such as "the total weight" stand for."""
        lists = [value for value in self.names.unbounded if value.is_list and _is_number(value)]
        alike = values_alike(words, lists, self.names.layout.values)
        if len(alike) != 1 or "total" not in meanings("wholes", words) or find("alarms", words):
            return []
        self._left.accept(words.tokens)
        return [Op("sum", (alike[0],))]

    def _longest(self, match: Match) -> Iterator[Op]:
        values = self._subjects.of(match, _is_text)
        self.is_whole &= len(values) == 1 or bool(self.sentence.names)  # else words may single one out
        yield from (Op("<=", (Op("len", (value,)), self._term(match, "high"))) for value in values)
        yield from self._letters(match) if "set" in match.slots else ()

    def _unique(self, match: Match) -> Iterator[Op]:
        pair = self.graph.pairs(self.names.topic)
        if "n" in match.slots and difference(self._term(match, "n"), op("*", _TWO, pair[0].loops[-1].count)):
            raise Unreadable
        yield Op("unique", tuple(pair))

    def _multiple(self, match: Match) -> Iterator[Op]:
        for value in self._subjects.of(match, _is_number):
            yield Op("=", (Op("%", (value, self._term(match, "n"))), ZERO))

    def _power(self, match: Match) -> Iterator[Op]:
        return (
            Op("power", (value, self._term(match, "n"))) for value in self._subjects.of(match, _is_number)
        )

    def _decimals(self, match: Match) -> Iterator[Op]:
        reals = [value for value in self.names.layout.values if value.decimals or value.is_real]
        for value in reals or self._subjects.of(match, _is_number):
            yield Op("decimals", (value, match.term("n")))

    def _real(self, match: Match) -> Iterator[Op]:
        for value in self._subjects.of(match, _is_number):
            value.is_real = True
            yield Op("decimals", (value,))

    def _string(self, match: Match) -> None:
        for value in next(filter(None, self._subjects.candidates(match, _is_text)), []):
            is_said_of_it = match.start in self._strict and self.tokens[0].kind != TokenKind.WORD
            value.is_text |= is_said_of_it and not self.names.layout.is_counter(value)

    def _binary(self, match: Match) -> Iterator[Op]:
        self._string(match)
        return (Op("letters", (value, word("01"))) for value in self._subjects.of(match, _is_text))

    def _letters(self, match: Match) -> Iterator[Op]:
        slots = match.slots
        letters = slots["digits"][0].text if "digits" in slots else "".join(members_in(slots["set"]))
        counts = self.names.layout.is_counter
        is_of_digits = match.meaning == "letters" and letters.isdigit() and len(letters) > 1
        for value in self._subjects.of(
            match, lambda value: value.is_text or (is_of_digits and not counts(value))
        ):
            value.is_text |= (
                bool(self._strict) and not value.count and any(len(token) > 1 for token in value.seen)
            )
            yield Op("letters", (value, word(letters)))
            if "n" in slots and value.is_text:
                yield Op("=", (Op("len", (value,)), self._term(match, "n")))

    _letter_class = _letters

    def _bare_letters(self, match: Match) -> Iterator[Op]:
        """Read "consists of A, B and C" where copying has lost the font that tells letters from names."""
        letters = "".join(name.name for name in match.slots["set"][0].names)
        return (Op("letters", (value, word(letters))) for value in self._subjects.of(match, _is_text))

    def _options(self, match: Match) -> Iterator[Op]:
        members = members_in(match.slots["set"])
        are_numbers = all(member.lstrip("-").isdigit() for member in members)
        for value in self._subjects.of(match, lambda value: value.is_text or are_numbers):
            if any(len(member) >= len(string.digits) for member in members):
                yield Op("letters", (value, word("".join(members))))
            else:
                yield Op("options", (value, *map(word, members)))

    def _balanced(self, match: Match) -> Iterator[Op]:
        for value in self._subjects.of(match, _is_text):
            yield from (Op("letters", (value, word("()"))), balanced(value))

    def _distinct(self, match: Match) -> Iterator[Op]:
        values = self._subjects.of(match)
        lists = [value for value in values if value.is_list]
        is_tuple = any(
            token.kind == TokenKind.NAMES and token.text.startswith("(")
            for token in self.tokens[: match.start]
        )
        if is_tuple and len(lists) > 1:
            yield Op("distinct", tuple(lists))
        elif len(values) == 1 and (lists or values[0].is_text):
            yield Op("distinct", tuple(values))
        elif len(values) > 1 and (self._subjects.declared_by(match) or self._are_singles(values, match)):
            yield from (Op("!=", pair) for pair in combinations(values, 2))
        else:
            raise Unreadable

    def _are_singles(self, values: list[Value], match: Match) -> bool:
        """Tell whether the words compare the values of one line, and do not only describe them."""
        is_one_line = len({value.scope for value in values}) == 1 and not any(value.count for value in values)
        is_plain = is_one_line and not any(name.index for name in self.sentence.names)
        return (is_plain or not any(value.is_list for value in values)) and (
            match.start not in self._left.description or self.tokens[match.end - 1].text != "的"
        )

    def _distinct_rows(self, match: Match) -> Iterator[Op]:
        named = [token for token in self.tokens[match.start : match.end] if token.names]
        values = self._subjects.named_by(named[0]) if named else self.graph.pairs(self.names.topic)
        yield Op("distinct", tuple(values))

    def _either(self, match: Match) -> Iterable[Op]:
        """Read "a = 0 or a = 1", and "x_i ≠ x_j or y_i ≠ y_j"."""
        chains = [chain for token in self.tokens[match.start : match.end] for chain in token.chains]
        lefts, rights = (tuple(chain.groups[side][0] for chain in chains) for side in (0, -1))
        signs = {chain.relations for chain in chains}
        if signs == {"≠"}:
            return different_tuples(lefts, rights, self.names)
        if len(chains) == 2 and signs == {"=", "≤≤"}:
            return self._range_and_one(*sorted(chains, key=lambda chain: -len(chain.relations)))
        if not signs <= {"=", ""} or any(
            chain.relations and chain.groups[0] != (lefts[0],) for chain in chains
        ):
            raise Unreadable
        return chain_conditions(Chain(((lefts[0],), (Op("set", rights),)), "∈"), self.names)

    def _range_and_one(self, span: Chain, single: Chain) -> Iterator[Op]:
        """Read "1 ≤ a ≤ n or a = -1" as a wider range with a gap."""
        low, other = span.groups[0][0], single.groups[1][0]
        names, highs = span.groups[1:]
        if single.groups[0] != names or (gap := difference(low, other)) not in (ONE, _TWO):
            raise Unreadable
        yield from chain_conditions(Chain(((other,), names, highs), "≤≤"), self.names)
        if gap == _TWO:
            yield from chain_conditions(Chain((names, (difference(low, ONE),)), "≠"), self.names)

    def _some_item(self, match: Match) -> Iterator[Op]:
        for chain in match.slots["one"][0].chains or [Chain((), "")]:
            match list(chain_conditions(chain, self.names)):
                case [Op("=", (Value() as value, Fraction() as number))] if value.is_list:
                    yield Op("<=", (ONE, Op("count", (value, number))))
                case _:
                    raise Unreadable

    def _every_value(self, match: Match) -> Iterator[Op]:
        """Read "for each 1 ≤ i ≤ m, there is a j such that c_j = i"."""
        match match.slots["index"][0].chains, match.slots["one"][0].chains:
            case [Chain(([low], [index], [high]), "≤≤")], [Chain(([Name(name)], [equal]), "=")] if (
                index == equal
            ):
                yield from self.names.conditions(Op("covers", (Name(name), low, high)))
            case _:
                raise Unreadable

    def _digits(self, match: Match) -> Iterator[Op]:
        for value in self._subjects.of(match, lambda value: not self.names.layout.is_counter(value)):
            value.is_text = True
            yield Op("letters", (value, word(string.digits)))
            yield Op("=", (Op("len", (value,)), self._term(match, "n")))
            yield Op("integer", (value,))

    def _matched(self, match: Match) -> Iterator[Op]:
        return map(balanced, self._subjects.of(match, _is_text))

    def _starts(self, match: Match, sign: str = "=") -> Iterator[Op]:
        letter = match.slots["letter"][0].text
        for value in self._subjects.of(
            match, lambda value: value.is_text and not value.is_list and len(letter) == 1
        ):
            yield Op(sign, (Op("first", (value,)), word(letter)))

    def _starts_otherwise(self, match: Match) -> Iterator[Op]:
        return self._starts(match, "!=")

    def _reachable(self, match: Match) -> Iterator[Op]:
        if not self.graph.is_directed:
            raise Unreadable
        yield Op("reachable", (*self.graph.pairs(), self._term(match, "low"), self._term(match, "high")))

    def _permutation(self, match: Match) -> Iterator[Op]:
        for value in self._subjects.of(match, lambda value: value.is_list and _is_number(value)):
            yield from permutation(value)


def _is_text(value: Value) -> bool:
    return value.is_text


def _is_number(value: Value) -> bool:
    return not value.is_text
