"""Read the limits that are told in words, as in "the sum of n is at most 100"."""

from collections.abc import Iterable, Iterator
from fractions import Fraction

from duipai.statements.descriptions import is_about_a_value, values_alike
from duipai.statements.facts.phrase import Phrase, Reader
from duipai.statements.phrases import find, meanings
from duipai.statements.sentences import Sentence, TokenKind
from duipai.statements.terms import (
    DOTS,
    ONE,
    ZERO,
    Name,
    Op,
    Term,
    Unreadable,
    difference,
    names_in_terms,
    op,
)

LIMITS = ("between", "at_most", "at_least", "below", "within")
ANY_VALUE = Name("any")


class Amounts:
    """Reads the limits of one sentence. A limit is about the sum or the length before it, if there is one."""

    def __init__(self) -> None:
        self.loose: list[Op] = []  # bounds on `ANY_VALUE`, whose subject was not found
        self._measured: list[Term] = []
        self._is_measure_used = False
        self.readers: dict[str, Reader] = {
            **dict.fromkeys(LIMITS, self._limited),
            "sum": self._sum,
            "most_cases": _most_cases,
            "neither_sum": _neither_sum,
            "length": self._length,
            "total_length": self._total_length,
        }

    @property
    def lacks_a_limit(self) -> bool:
        """Tell whether something was measured, and what is said of it was not understood."""
        return bool(self._measured) and not self._is_measure_used

    def _measure(self, terms: Iterable[Term]) -> list[Op]:
        self._measured = [*([] if self._is_measure_used else self._measured), *terms]
        self._is_measure_used = False
        return []

    def _sum(self, phrase: Phrase) -> list[Op]:
        [token] = phrase.slots["term"]
        is_list = token.kind == TokenKind.NAMES
        terms = phrase.subjects.named_by(token) if is_list else phrase.names.bound(token.terms[0])
        return self._measure(Op("sum", (term,)) for term in terms)

    def _length(self, phrase: Phrase) -> list[Op]:
        return self._measure(Op("len", (value,)) for value in phrase.texts())

    def _total_length(self, phrase: Phrase) -> list[Op]:
        return self._measure(Op("sum", (Op("len", (value,)),)) for value in phrase.texts())

    def _limited(self, phrase: Phrase) -> Iterator[Op]:
        match phrase.match.term("range") if "range" in phrase.slots else None:
            case Op("set", options) if DOTS not in options and not any(names_in_terms(*options)):
                is_text = not all(isinstance(option, Fraction) for option in options)
                values = phrase.values(lambda value: value.is_text == is_text)
                yield from (Op("options", (value, *options)) for value in values)
                return
        ends = _ends(phrase)

        def bounds(subject: Term) -> Iterator[Op]:
            if "low" in ends:
                yield Op("<=", (ends["low"], subject))
            if "high" in ends:
                yield Op("<" if phrase.match.meaning == "below" else "<=", (subject, ends["high"]))

        if "length" in phrase.slots or "length" in meanings("facts", phrase.left.subject_of(phrase.match)):
            self._length(phrase)
        self._is_measure_used = True
        self._measured = self._measured or _formula_before(phrase)
        words = phrase.left.subject_of(phrase.match)
        if not (self._measured or words.names) and "result" in meanings("subjects", words):
            raise Unreadable  # a name in an earlier clause is not its subject
        try:
            subjects = (
                self._measured
                or _total_in(words, phrase)
                or phrase.values(lambda value: not value.is_text and value not in ends.values())
            )
        except Unreadable:
            self.loose += bounds(ANY_VALUE) if is_about_a_value(words) else ()
            raise
        for subject in subjects:
            yield from bounds(subject)


def _ends(phrase: Phrase) -> dict[str, Term]:
    """Return the "low" and the "high" end of a limit, as far as it has them."""
    if "bits" in phrase.slots:
        count = op("^", Fraction(2), phrase.term("bits"))
        least = ZERO if "unsigned" in phrase.slots else op("/", count, Fraction(-2))
        return {"low": least, "high": difference(op("+", least, count), ONE)}
    ends = {slot: phrase.term(slot) for slot in phrase.slots.keys() - {"words", "length"}}
    match ends.pop("range", None) or ends.get("high"):
        case Op("interval", (low, high)):
            ends = {"low": low, "high": high}
    describes = phrase.match.start in phrase.left.description
    if not ends or (describes and set(ends.values()) & set(phrase.subjects.declared)):
        raise Unreadable
    if "low" not in ends and "magnitude" in meanings("facts", phrase.sentence):
        ends["low"] = difference(ZERO, ends["high"])
    return ends


def _formula_before(phrase: Phrase) -> list[Term]:
    """Return the subject of "a + b is at most 9"."""
    match, left = phrase.match, phrase.left
    before = (
        phrase.sentence.tokens[at] for at in left.clause(match) if at < match.start and at in left.positions
    )
    if not (formulas := [token for token in before if token.kind == TokenKind.TERM]):
        return []
    terms = phrase.names.bound(formulas[-1].terms[0])
    left.accept(formulas[-1:])
    return terms


def _total_in(words: Sentence, phrase: Phrase) -> list[Term]:
    """Return the sum that words such as "the total weight" stand for."""
    lists = [value for value in phrase.names.unbounded if value.is_list and not value.is_text]
    if "all_cases" in meanings("facts", phrase.sentence):
        lists = [
            value
            for value in phrase.names.layout.values
            if value.loops and not (value.is_list or value.is_text)
        ]
    alike = values_alike(words, lists, phrase.names.layout.values)
    if len(alike) != 1 or "total" not in meanings("wholes", words) or find("alarms", words):
        return []
    phrase.left.accept(words.tokens)
    return [Op("sum", (alike[0],))]


def _most_cases(phrase: Phrase) -> Iterator[Op]:
    loop = next((loop for loop in phrase.names.layout.loops if loop.holds_cases), None)
    if not loop:
        raise Unreadable
    if loop.until is None:
        yield Op("<=", (loop.count, phrase.term("high")))
    else:
        loop.count, loop.is_bounded = phrase.term("high"), True


def _neither_sum(phrase: Phrase) -> Iterator[Op]:
    values = (value for slot in "xy" for value in phrase.subjects.named_by(phrase.slots[slot][0]))
    return (Op("<=", (Op("total", (value,)), phrase.term("high"))) for value in values)
