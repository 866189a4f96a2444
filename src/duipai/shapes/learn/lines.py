"""The ways to read a set of like lines as fields, each with a cost: the lower, the likelier."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from duipai.shapes.expressions import Expr, Scope, evaluate
from duipai.shapes.model import Count, Field, Kind, Line, Number, Span, Text
from duipai.shapes.read import REAL, are_integers

Guesses = Sequence[tuple[Expr, float]]

ANY_LENGTH = Span(0, 10**18)
_ANY_NUMBER = Span(-(10**40), 10**40)
_ANY_LETTER = ""  # an empty alphabet allows all
_MOST_FIELDS = 8
_MOST_LEADING = 3  # single values before an array on its line
_MOST_DIGITS = 19  # longer numbers are read as strings by the programs too


class TokenRow(NamedTuple):
    tokens: list[str]
    scope: Scope


def explain_lines(rows: list[TokenRow], prefix: str, guesses: Guesses) -> Iterator[tuple[Line, float]]:
    widths = {len(row.tokens) for row in rows}
    narrowest = min(widths)
    if len(widths) == 1 and narrowest <= _MOST_FIELDS:
        fields = _singles(rows, narrowest, prefix, guesses)
        yield Line(fields), 1 + 0.1 * narrowest + 0.3 * max(0, narrowest - 4)
    if max(widths) < 2 and len(widths) == 1:
        return
    for lead in range(min(narrowest, _MOST_LEADING) + 1):
        if array := _array_after(lead, rows, prefix, guesses):
            yield array
            return
    if narrowest > _MOST_FIELDS or (len(widths) > 1 and narrowest):
        span = ANY_LENGTH if len(widths) > 1 else Span(narrowest, narrowest)
        lead = narrowest - 1 if len(widths) > 1 and _are_closed_lists(rows, narrowest) else 0
        fields = (*_singles(rows, lead, prefix, guesses), _array(rows, lead, prefix, span))
        yield Line(fields), 6 if len(widths) > 1 else 3.5


def _are_closed_lists(rows: list[TokenRow], narrowest: int) -> bool:
    """Tell whether a mark ends every row.

    The shortest row then shows how many values come before the list.
    """
    return narrowest <= _MOST_LEADING + 1 and {row.tokens[-1] for row in rows} in ({"0"}, {"-1"})


def counted_by(rows: list[TokenRow], prefix: str, length: Expr) -> Line:
    return Line((_array(rows, 0, prefix, Span(length, length)),))


def _array_after(lead: int, rows: list[TokenRow], prefix: str, guesses: Guesses) -> tuple[Line, float] | None:
    """Return a few single values, then an array that one of them, or an earlier value, counts."""
    own: list[tuple[Expr, float]] = [
        (f"{prefix}_{position}", 0.1)
        for position in range(lead)
        if all(row.tokens[position] == str(len(row.tokens) - lead) for row in rows)
    ]
    earlier = (
        (guess, cost)
        for guess, cost in guesses
        if all(evaluate(guess, row.scope) == len(row.tokens) - lead for row in rows)
    )
    if all(len(row.tokens) == lead for row in rows) or not (found := own[-1] if own else next(earlier, None)):
        return None
    length, cost = found
    fields = (*_singles(rows, lead, prefix, guesses), _array(rows, lead, prefix, Span(length, length)))
    return Line(fields), 1.15 + cost + (0 if own or not lead else 1.5 + 0.3 * lead)


def _array(rows: list[TokenRow], lead: int, prefix: str, span: Span) -> Field:
    tokens = {token for row in rows for token in row.tokens[lead:]}
    return Field(f"{prefix}_{lead}", _kind(tokens), Count(span))


def _singles(rows: list[TokenRow], width: int, prefix: str, guesses: Guesses) -> tuple[Field, ...]:
    fields = []
    for position in range(width):
        kind = _kind({row.tokens[position] for row in rows})
        length = _counted_length(rows, position, prefix, guesses, surely=isinstance(kind, Number))
        fields.append(
            Field(f"{prefix}_{position}", Text(_ANY_LETTER, Span(length, length)) if length else kind)
        )
    return tuple(fields)


def _counted_length(
    rows: list[TokenRow], position: int, prefix: str, guesses: Guesses, surely: bool
) -> Expr | None:
    """Return what gives the length of this token.

    To take digits for a string needs more evidence than one match.
    """
    lengths = {len(row.tokens[position]) for row in rows}
    if max(lengths) < 2 or (surely and (max(lengths) < 4 or (len(lengths) == 1 and max(lengths) < 11))):
        return None
    for before in range(position):
        if all(row.tokens[before] == str(len(row.tokens[position])) for row in rows):
            return f"{prefix}_{before}"
    for guess, _cost in guesses:
        if all(evaluate(guess, row.scope) == len(row.tokens[position]) for row in rows):
            return guess
    return None


def _kind(tokens: set[str]) -> Kind:
    if are_integers(tokens):
        if max(len(token.lstrip("-")) for token in tokens) <= _MOST_DIGITS:
            return Number(_ANY_NUMBER)
    elif all(matches := list(map(REAL.fullmatch, tokens))):
        decimals = max(len(match[1] or "") for match in matches if match)
        if decimals and max(map(len, tokens)) < 40:
            return Number(_ANY_NUMBER, decimals)
    return Text(_ANY_LETTER, ANY_LENGTH)
