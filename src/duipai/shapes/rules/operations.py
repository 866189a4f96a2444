"""The rules of things that open and close, or are added and taken: brackets, stacks, sets and stocks."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import accumulate, pairwise, permutations
from typing import Any

from duipai.shapes.expressions import Call, Column, Word, call, cells, literal
from duipai.shapes.model import Number
from duipai.shapes.rules.base import Rule
from duipai.shapes.rules.context import Edit, Outline, Sheet
from duipai.shapes.subjects import LEAST_BREACHES, Operations, String, Subject
from duipai.shapes.traits import Trait

_BRACKETS = ("()", "[]", "{}")
_LEAST_OPERATIONS = 30


def _are_enough(subject: Operations) -> bool:
    return len(subject.trials.evidence.of[subject.choice.code_name].values) >= _LEAST_OPERATIONS


class Stack(Rule):
    def test(self, codes: Column, push: Any, pop: Any, *peeks: Any) -> bool:
        depth = 0
        for code in codes:
            if not depth and (code == pop or code in peeks):
                return False
            depth += (code == push) - (code == pop)
        return True

    def propose(self, subject: Subject) -> Iterator[Call]:
        if not (isinstance(subject, Operations) and _are_enough(subject)):
            return
        trials, name, codes = subject.trials, subject.choice.code_name, list(subject.choice.by_code)
        for push, pop in permutations(codes, 2):
            law = call(self.name, name, literal(push), literal(pop))
            depths = (
                accumulate((each == push) - (each == pop) for each in ops) for ops in trials.columns(name)
            )
            # If no pop takes the last thing, the pushes may just be more frequent.
            if trials.true(law) and any((1, 0) in pairwise(each) for each in depths):
                others = (literal(each) for each in codes if each not in (push, pop))
                peeks = [each for each in others if trials.true(call(self.name, *law.arguments, each))]
                yield call(self.name, *law.arguments, *peeks)

    def draw(self, law: Call, sheet: Sheet) -> None:
        name, depth = str(law.arguments[0]), 0
        push, pop, *peeks = (sheet.code(name, each) for each in law.arguments[1:])
        if push is None:
            return
        for position, code in enumerate(codes := sheet.column(name)):
            if not depth and (code == pop or code in peeks):
                code = codes[position] = push
            depth += (code == push) - (code == pop)


class Balanced(Stack):
    def test(self, column: Column, opening: Any, closing: Any, *_peeks: Any) -> bool:
        codes = cells(column)
        return codes.count(opening) == codes.count(closing) and super().test(codes, opening, closing)

    def propose(self, subject: Subject) -> Iterator[Call]:
        if isinstance(subject, String) and not subject.has(Trait.ORDER | Trait.DISTINCT):
            for pair in (pair for pair in _BRACKETS if set(pair) <= set(subject.alphabet)):
                yield from subject.trials.first_true(call(self.name, subject.name, *map(Word, pair)))

    def implies(self, law: Call, outline: Outline) -> Iterator[Call]:
        kinds = [
            each
            for each in outline.company.calls
            if each.function == self.name and each.arguments[0] == law.arguments[0]
        ]
        text = outline.of(law.arguments[0])
        if text.height is not None and text.width == 2 * len(kinds):
            yield call("=", call("%", text.height, 2), 0)

    def draw(self, law: Call, sheet: Sheet) -> None:
        name = str(law.arguments[0])
        opening, closing = (sheet.code(name, each) for each in law.arguments[1:])
        if opening is None or closing is None:
            return
        codes, domain, depth = sheet.column(name), sheet.domains[name], 0
        places = [at for at, code in enumerate(codes) if code in (opening, closing)]
        if len(places) % 2:
            others = [
                code for code in range(domain.low, domain.high + 1)[:9] if code not in (opening, closing)
            ]
            codes[places.pop()] = sheet.rng.choice(others or [opening])
        for left, at in zip(range(len(places), 0, -1), places, strict=True):
            codes[at] = opening if not depth else closing if depth >= left else codes[at]
            depth += 1 if codes[at] == opening else -1


class Ledger(Rule):
    """Each value of its first list draws on those of the second in earlier rows."""

    def implies(self, law: Call, outline: Outline) -> Iterator[Call]:
        taking, adding = (outline.operations.get(str(each)) for each in law.arguments)
        if taking and adding and (adds := [code for code in adding[1] if code not in taking[1]]):
            yield call("stack", taking[0], adds[0], *taking[1])


@dataclass(frozen=True)
class Holds(Ledger):
    uses_up: bool = True

    def test(self, named: Column, added: Column) -> bool:
        held: Counter[Any] = Counter()
        for old, new in zip(named, added, strict=False):
            if old is not None and not held[old]:
                return False
            held[old] -= self.uses_up
            held[new] += 1
        return True

    def propose(self, subject: Subject) -> Iterator[Call]:
        if isinstance(subject, Operations) and _are_enough(subject):
            operands = [
                [f.name for f in line.fields if isinstance(f.kind, Number)] for line in subject.choice.lines
            ]
            for pair in permutations([each[0] for each in operands if len(each) == 1], 2):
                if not any(law.arguments == pair for law in subject.found):
                    yield from subject.trials.first_true(call(self.name, *pair))

    def implies(self, law: Call, outline: Outline) -> Iterator[Call]:
        for stack in super().implies(law, outline):
            name, push, *takers = stack.arguments
            # What is never used up is popped by a code that does not exist.
            nothing = Word("") if isinstance(push, Word) else -(10**30)
            yield stack if self.uses_up else call(stack.function, name, push, nothing, *takers)

    def draw(self, law: Call, sheet: Sheet) -> None:
        named, added = (sheet.column(str(each)) for each in law.arguments)
        domain, held = sheet.domains[str(law.arguments[0])], list[int]()
        for at, (old, new) in enumerate(zip(named, added, strict=True)):
            if old is not None and held:
                chosen = sheet.rng.randrange(len(held))
                held[chosen], held[-1] = held[-1], held[chosen]
                named[at] = held.pop() if self.uses_up else held[-1]
            if new is not None and domain.low <= new <= domain.high:
                held.append(new)


class Spends(Ledger):
    """The amounts taken never total more than those added before."""

    def test(self, taken: Column, added: Column) -> bool:
        return min(self._stocks(taken, added), default=0) >= 0

    @staticmethod
    def _stocks(taken: Column, added: Column) -> Iterator[Any]:
        """Yield what is left after each taking."""
        stock = 0
        for out, new in zip(taken, added, strict=False):
            if out is not None:
                stock -= out
                yield stock
            stock += new or 0

    def propose(self, subject: Subject) -> Iterator[Call]:
        if not (isinstance(subject, Operations) and _are_enough(subject)):
            return
        trials, key = subject.trials, "*" + subject.choice.code_name
        amounts = [
            [f.name for f in line.fields if f.is_integer and isinstance(f.kind, Number) and not f.count]
            for line in subject.choice.lines
        ]
        pairs = [(y, x) for ys, xs in permutations(amounts, 2) for y in ys for x in xs]
        for y, x in (pair for pair in pairs if not any(law.arguments == pair for law in subject.found)):
            if min(trials.evidence.of[y].values) >= 0 and trials.true(law := call(self.name, y, x)):
                tables = (
                    [[row.get(name) for row in each[key]] for name in (y, x)] for each in trials.records
                )
                # A stock that is so often emptied exactly is what bounds the amounts.
                if sum(list(self._stocks(*table)).count(0) for table in tables) >= LEAST_BREACHES:
                    yield law

    def draw(self, law: Call, sheet: Sheet) -> None:
        name, source = map(str, law.arguments)
        sheet.codes[name] = _afforded(sheet.column(name), sheet.column(source), sheet.domains[name].low)

    def repair(self, law: Call, edit: Edit) -> Mapping[str, list[Any]]:
        name, source = map(str, law.arguments)
        bounds = edit.bounds(name)
        taken, added = edit.column(name), edit.column(source)
        return {name: _afforded(taken, added, bounds[0])} if bounds and len(taken) == len(added) else {}


def _afforded(taken: Column, added: Column, least: Any) -> list[Any]:
    """Return the amounts, lowered to what is in stock, less the least that later rows need."""
    reserves, stock, amounts = [0], 0, []
    for out, new in zip(taken[::-1], added[::-1], strict=True):
        reserves.append(max(0, reserves[-1] - (new or 0)) + (0 if out is None else least))
    for out, new, reserve in zip(taken, added, reserves[-2::-1], strict=False):
        amounts.append(out if out is None else max(least, min(out, stock - max(0, reserve - (new or 0)))))
        stock += (new or 0) - (amounts[-1] or 0)
    return amounts


RULES = (
    Balanced("balanced", "[TS]WW|LNN", 'balanced(s, "(", ")")', Trait.NESTED),
    Stack("stack", "[TS]WW+|LNN+", 'stack(op, "push", "pop", "top")', Trait.NESTED),
    Holds("removes", "LL", "removes(y, x)", Trait.BY_ROWS),
    Holds("recalls", "LL", "recalls(y, x)", Trait.BY_ROWS, uses_up=False),
    Spends("spends", "LL", "spends(y, x)", Trait.BY_ROWS),
)
