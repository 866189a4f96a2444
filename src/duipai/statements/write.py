"""Write a layout and its facts as the text of a shape."""

import re
import string
from collections import defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction

from duipai.i18n import _
from duipai.statements.bounds import HIGH, LOW, BoundFinder, Fact, Trust, unknown_of
from duipai.statements.layout import (
    Layout,
    LineForms,
    Loop,
    Node,
    Scope,
    Value,
    ValueRow,
    positions,
    values_in,
    values_of,
)
from duipai.statements.terms import Op, Term, Unreadable, spelling, word, written

_LETTER_CLASSES = (string.ascii_lowercase, string.ascii_uppercase, string.digits)
_ABOUT_ONE_VALUE = ("letters", "options", "decimals")
# Every other function is about a whole list.
_ABOUT_ONE_ROW = {
    *("+", "-", "*", "/", "%", "^", "<", "<=", "=", "!=", "min", "max", "gcd", "abs", "floor", "ceil"),
    *("len", "prime", "power", "word", "tuple", "balanced", "integer"),
}
_DECIMALS_GUESSED = 2


class ShapeText:
    """Holds the text of a shape, and a sentence for each guess that went into it. May raise Unreadable."""

    def __init__(self, layout: Layout, facts: Sequence[Fact]) -> None:
        self.guesses: list[str] = []
        self.open_sizes: list[str] = []  # those that start at 1 for want of a lower bound
        self._layout = layout
        self._kinds: dict[tuple[str, Term], list[tuple[Term, ...]]] = defaultdict(list)
        for fact in facts:
            if fact.condition.sign in _ABOUT_ONE_VALUE:
                self._kinds[fact.condition.sign, fact.condition.parts[0]].append(fact.condition.parts[1:])
        others = [fact for fact in facts if fact.condition.sign not in _ABOUT_ONE_VALUE]
        self._bounds = BoundFinder(layout, others, {value: self._decimals(value) for value in layout.values})
        self._rules = list(dict.fromkeys(fact.condition for fact in self._bounds.rules))
        ends = [self._bounds.end(value, side) for value in layout.values for side in (LOW, HIGH)]
        counts = [owner.count for owner in layout.positions.values() if owner.count]
        self._mentioned = set(values_of(*self._rules, *ends, *counts))
        self.text = "".join(f"{line}\n" for line in self._block(layout.body, ()))
        if self._rules:
            raise Unreadable
        for fact in self._bounds.rules:
            if fact.trust is Trust.GUESSED:
                self.guesses.append(_("The rule {rule} is a guess.").format(rule=written(fact.condition)))

    def _said(self, about: str, value: Value) -> tuple[Term, ...]:
        """Return the narrowest of the alphabets, options or decimals that are stated for a value."""
        sayings = filter(None, self._kinds.get((about, value), ()))
        return min(sayings, key=lambda parts: len("".join(map(spelling, parts))), default=())

    def _decimals(self, value: Value) -> int:
        match self._said("decimals", value):
            case [Fraction() as stated]:
                return int(stated)
        if value.is_text or not (value.decimals or ("decimals", value) in self._kinds):
            return 0
        self.guesses.append(_("The number of decimals of {name} is a guess.").format(name=value.name))
        return value.decimals or _DECIMALS_GUESSED

    def _block(self, body: list[Node], scope: Scope) -> Iterator[str]:
        for node in body:
            match node:
                case ValueRow():
                    yield self._row(node)
                case LineForms():
                    yield "one of:"
                    yield from (f"    {self._row(row)}" for row in node.rows)
                case Loop():
                    yield f"repeat {self._count(node) if node.until is None else self._open_count(node)}:"
                    yield from (f"    {line}" for line in self._block(node.body, (*scope, node)))
            last = max(value.order for value in values_in(node))
            due = [
                rule
                for rule in self._rules
                if _scope_of(rule) == scope and all(value.order <= last for value in values_of(rule))
            ]
            self._rules = [rule for rule in self._rules if rule not in due]
            if due:
                yield f"where {', '.join(map(written, due))}"

    def _count(self, owner: Value | Loop) -> str:
        if owner.position and owner.position in self._mentioned:
            first, last = map(written, positions(owner))
            return f"{owner.position.name} = {first}..{last}"
        assert owner.count
        return written(owner.count)

    def _open_count(self, loop: Loop) -> str:
        if not loop.is_bounded:
            self.guesses.append(_("The number of repeats is a guess."))
        marks = [mark if mark.lstrip("-").isdigit() else written(word(mark)) for mark in loop.until or ()]
        return " ".join([f"1..{written(loop.count)}", *(["until", *marks] if marks else [])])

    def _row(self, row: ValueRow) -> str:
        heads = (f"{value.name}[{self._count(value)}]" if value.count else value.name for value in row.values)
        return ", ".join(
            f"{head}: {self._kind(value)}" for head, value in zip(heads, row.values, strict=True)
        )

    def _kind(self, value: Value) -> str:
        if value.code:
            return written(word(value.code)) if value.is_text else value.code
        options, letters = (
            [spelling(part) for part in self._said(about, value)] for about in ("options", "letters")
        )
        guessed = [side for side in (LOW, HIGH) if (value, side) in self._bounds.guessed]
        if not value.is_text and (options or letters):
            return " | ".join(options or letters[0])
        if options and HIGH in guessed and set(value.seen) <= set(options):
            return " | ".join(written(word(option)) for option in options)
        for side in guessed:
            self._note_guess(value, side)
        low, high = (written(self._bounds.end(value, side)) for side in (LOW, HIGH))
        if not value.is_text:
            decimals = self._bounds.decimals[value]
            return f"{low}..{high}" + (f" with {decimals} decimals" if decimals else "")
        alphabet = _alphabet("".join(letters or options) or self._guessed_letters(value))
        return alphabet if low == high == "1" else f"{alphabet}{{{low if low == high else f'{low}..{high}'}}}"

    def _note_guess(self, value: Value, side: int) -> None:
        if side == HIGH and value.is_text:
            self.guesses.append(_("The length of {name} is a guess.").format(name=value.name))
        elif side == HIGH:
            self.guesses.append(_("The upper bound of {name} is a guess.").format(name=value.name))
        elif not (value.is_text or self._layout.is_size(value)):
            self.guesses.append(_("The lower bound of {name} is a guess.").format(name=value.name))
        elif not any(loop.holds_cases and loop.count is value for loop in self._layout.loops):
            self.open_sizes.append(written(unknown_of(value)))

    def _guessed_letters(self, value: Value) -> str:
        self.guesses.append(_("The letters of {name} are a guess.").format(name=value.name))
        seen = "".join(value.seen) or string.ascii_lowercase
        if set(seen) <= set(string.ascii_lowercase):  # even samples of a and b mostly stand for any letters
            return string.ascii_lowercase
        return seen + "".join(letters for letters in _LETTER_CLASSES if len(set(letters) & set(seen)) > 4)


def _alphabet(letters: str) -> str:
    left, text = set(letters), ""
    for whole in _LETTER_CLASSES:
        if left >= set(whole):
            left -= set(whole)
            text += f"{whole[0]}-{whole[-1]}"
    return "[" + text + re.sub(r"[-\]\\]", r"\\\g<0>", "".join(sorted(left))) + "]"


def _scope_of(term: Term) -> Scope:
    """Return the loops inside which a rule is written."""
    if isinstance(term, Value):
        return tuple(term.loops)
    if not isinstance(term, Op) or term.sign == "total":
        return ()
    if term.sign == "cell":  # it needs the whole grid
        return _scope_of(term.parts[0])[:-1]
    scope = max(map(_scope_of, term.parts), key=len, default=())
    values = values_of(term)
    if term.sign in _ABOUT_ONE_ROW or not values:
        return scope
    is_across_rows = term.sign in ("symmetric", "diagonal") or not any(value.count for value in values)
    if not is_across_rows or (term.sign != "sum" and not values[0].is_list):
        return scope
    if not scope:
        raise Unreadable
    return scope[:-1]
