"""The rules on a total: `sum(n) <= 2e5`, `sum(a) = s` and `sum(a) % n = 0`."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from itertools import pairwise
from math import ceil, floor
from random import Random
from typing import Any

from duipai.shapes.domains import Coding
from duipai.shapes.expressions import (
    Call,
    Expr,
    Scope,
    call,
    evaluate,
    functions_in,
    names_in,
    plus,
    substituted,
)
from duipai.shapes.rules.comparisons import Measured
from duipai.shapes.rules.context import EACH, Edit, Outline, Sheet
from duipai.shapes.spreads import shuffled
from duipai.shapes.subjects import Named, Series, Single, Subject
from duipai.shapes.traits import Trait


class Total(Measured):
    def propose(self, subject: Subject) -> Iterator[Call]:
        if isinstance(subject, Single) or (isinstance(subject, Series) and subject.is_integers):
            yield from self._within_total(subject)
        if isinstance(subject, Series) and subject.is_free_array:
            yield from self._fixed_total(subject)

    def _within_total(self, subject: Named) -> Iterator[Call]:
        """Yield a law for a position in a row of piles: it passes any one pile, but never their total."""
        if subject.name not in subject.pointers.size_of and subject.name not in subject.pointers.sizes:
            for array in subject.block.arrays[:1]:
                if max(subject.different) > 2 * max(subject.trials.values(array)):
                    yield from subject.trials.first_true(
                        call("<=", subject.name, call(self.name, array.name))
                    )

    def _fixed_total(self, subject: Series) -> list[Call]:
        trials, total = subject.trials, call(self.name, subject.name)
        lists = trials.columns(subject.name)
        is_natural = not sum(lists[0]) or len(set(map(len, lists))) > 2  # else the generator may just like it
        if is_natural and trials.true(constant := call("=", total, sum(lists[0]))):
            return [constant]
        earlier = sorted(subject.block.integers, key=lambda each: bool(each.count))
        laws = [call("=", total, call(self.name, each.name) if each.count else each.name) for each in earlier]
        if isinstance(size := subject.count.span.exact, str) and all(lists):
            laws.append(call("=", call("%", total, size), 0))
        return next(([law] for law in laws if trials.true_by_design(law, subject.name)), [])

    def implies(self, law: Call, outline: Outline) -> Iterator[Call]:
        sign, total, bound = self.parts(law, _summed)
        term = _summed(total)
        if not term or outline.has_lists(bound):
            return
        cells = outline.of(term)
        if cells.span and cells.height is not None and not cells.coding.options:
            if sign in ("<", "<=", "="):
                yield call("<" if sign == "<" else "<=", call("*", cells.height, cells.span.low), bound)
            if sign in (">", ">=", "="):
                yield call(">" if sign == ">" else ">=", call("*", cells.height, cells.span.high), bound)
        # Plain values are scaled down together. Sizes have rules of their own, which that would break.
        if sign in ("<", "<=") and (cells.is_size or not cells.is_direct):
            yield from self._shares(outline, total, term, plus(bound, -(sign == "<")))

    def _shares(self, outline: Outline, total: Call, term: Expr, most: Expr) -> Iterator[Call]:
        """Yield the demands that each row keep to an equal share, and that all rows fit."""
        lists = [outline.of(name) for name in names_in(term) if outline.has_lists(name)]
        if len({(each.home, each.is_direct) for each in lists}) != 1 or lists[0].rows is None:
            return
        share, is_direct = call("/", most, call("max", lists[0].rows, 1)), lists[0].is_direct
        yield call(EACH, call("<=", term if is_direct else total, share))
        least = substituted(term, outline.lows)
        if is_direct and "-" not in functions_in(term) and not outline.has_lists(least):
            yield call("<=", least, share)

    def draw(self, law: Call, sheet: Sheet) -> None:
        for name in [each for each in sheet.domains if call(self.name, each) in _calls(law)][::-1]:
            codes, (coding, low, high) = sheet.column(name), sheet.domains[name]
            columns = {
                each: sheet.domains[each].coding.values(sheet.column(each))
                for each in sheet.own(names_in(law))
            }
            if sheet.knows(*set(names_in(law)) - columns.keys()) and (line := _line_of(coding)):
                offset, step = line
                wanted = self._wanted(law, name, {**sheet.scope, **columns}, step)
                if wanted is not None:
                    exact = (wanted - offset * sheet.height) / step
                    total = floor(exact) if exact < sum(codes) else ceil(exact)
                    sheet.codes[name] = _with_total(sheet.rng, codes, low, high, total)

    def repair(self, law: Call, edit: Edit) -> Mapping[str, list[Any]]:
        """Let the last values of the last list make up the difference, as far as their bounds allow."""
        name = next((each for each in names_in(law) if call(self.name, each) in _calls(law)), "")
        scope = {
            each: edit.scope[each] if each in edit.scope else edit.column(each) for each in names_in(law)
        }
        if law.function != "=" or not name or not (bounds := edit.bounds(name)):
            return {}
        values = list(scope[name])
        if (wanted := self._wanted(law, name, scope, 1)) is None or None in values:
            return {}
        missing = int(wanted - Fraction(sum(values)))
        for at, old in reversed(list(enumerate(values))):
            values[at] = min(max(old + missing, bounds[0]), bounds[1])
            missing -= values[at] - old
        return {name: values}

    def _wanted(self, law: Call, name: str, scope: Scope, step: Fraction | int) -> Fraction | None:
        """Return the nearest total of this list that obeys the rule.

        None if it does, or if that is not known.
        """
        total = call(self.name, name)
        sign, left, other = self.parts(law, lambda side: total in _calls(side))
        if total in _calls(other) or evaluate(law, scope):
            return None
        bounds = evaluate(other, scope)
        if isinstance(bounds, list):
            bounds = (min if sign in ("<", "<=") else max)(bounds)
        present, bound = Fraction(sum(scope[name])), Fraction(bounds)
        if left == total:
            return bound + step * ((sign in (">", "!=")) - (sign == "<"))
        if (
            left.function == "%"
            and left.arguments[0] == total
            and (divisor := Fraction(evaluate(left.arguments[1], scope)))
        ):
            return present - (present - bound) % divisor if sign == "=" else present - step
        return None


def _calls(expr: Expr) -> list[Call]:
    return (
        [expr, *(each for inner in expr.arguments for each in _calls(inner))]
        if isinstance(expr, Call)
        else []
    )


def _summed(side: Expr) -> Expr | None:
    """Return what is added up over the rows: `n + m` of both `sum(n + m)` and `sum(n) + sum(m)`."""
    match side:
        case Call("sum", (term,)):
            return term
        case Call("+", (left, right)) if (one := _summed(left)) and (other := _summed(right)):
            return call("+", one, other)
    return None


def _line_of(coding: Coding) -> tuple[Fraction, Fraction] | None:
    """Return the value of code 0 and the step from each value to the next, if that is always the same."""
    if not coding.options:
        return Fraction(0), Fraction(1, 10**coding.decimals)
    steps = {after - before for before, after in pairwise(coding.options)}
    return (Fraction(coding.options[0]), Fraction(steps.pop())) if len(steps) == 1 else None


def _with_total(rng: Random, codes: list[int], low: int, high: int, total: int) -> list[int]:
    """Return the codes, all moved in proportion towards one bound until they add up to the total."""
    present = sum(codes)
    anchor, sign = (low, 1) if total < present else (high, -1)
    had, has = sign * (present - anchor * len(codes)), max(0, sign * (total - anchor * len(codes)))
    if had <= 0:
        return codes
    moved = [anchor + sign * (sign * (code - anchor) * has // had) for code in codes]
    # Rounding went too far, by less than one at each place that moved.
    places = [at for at, (old, new) in enumerate(zip(codes, moved, strict=True)) if old != new]
    for at in shuffled(rng, places)[: max(0, sign * (total - sum(moved)))]:
        moved[at] += sign
    return moved


RULES = (Total("sum", traits=Trait.TALLIED),)
