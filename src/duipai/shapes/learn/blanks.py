"""Find where every sample has an empty line, which a program that reads by lines relies on."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from duipai.shapes.evidence import table_name
from duipai.shapes.model import Block, Line, Repeat, Statement, Where, own_fields
from duipai.shapes.read import Lines
from duipai.shapes.records import Record, line_of

# A place between statements: before the one of this name, or else at the end of this repeat's body.
Slot = tuple[str, bool]


def empty_slots(layout: Block, records: Sequence[Record], samples: Sequence[Lines]) -> set[Slot]:
    passes: list[list[Slot]] = []  # the slots passed between one line and the next
    blanks: list[int] = []  # and the blank lines there
    for record, sample in zip(records, samples, strict=True):
        numbers, previous, slots, expected = iter(sample.numbers), 0, list[Slot](), 0
        for event in _walk(layout, record):
            if isinstance(event, tuple):
                slots.append(event)
            elif not event:
                expected += 1
            else:
                number = next(numbers)
                passes.append(slots)
                blanks.append(number - previous - 1 - expected)
                previous, slots, expected = number, [], 0
    found: set[Slot] = set()
    spaced = Counter(slot for slots, count in zip(passes, blanks, strict=True) if count > 0 for slot in slots)
    for slot, _count in spaced.most_common():
        left = [count - slots.count(slot) for slots, count in zip(passes, blanks, strict=True)]
        if all(count >= 0 for slots, count in zip(passes, left, strict=True) if slot in slots):
            found.add(slot)
            blanks = left
    return found


def with_empty_lines(block: Block, slots: set[Slot]) -> Block:
    spaced: list[Statement] = []
    for statement in block:
        if not isinstance(statement, Where) and (_name(statement), False) in slots:
            spaced.append(Line(()))
        if isinstance(statement, Repeat):
            last = (Line(()),) if (_name(statement), True) in slots else ()
            statement = replace(statement, body=(*with_empty_lines(statement.body, slots), *last))
        spaced.append(statement)
    return tuple(spaced)


def _walk(block: Block, record: Record) -> Iterator[Slot | bool]:
    """Yield each slot that is passed, and for each line whether it has anything on it."""
    for statement in block:
        assert not isinstance(statement, Where)
        yield _name(statement), False
        if isinstance(statement, Repeat):
            for row in record[statement.key]:
                yield from _walk(statement.body, row)
                yield _name(statement), True
            yield from [True] if statement.until else ()
        else:
            yield any(record[field.name] not in ([], "") for field in line_of(statement, record).fields)


def _name(statement: Statement) -> str:
    if isinstance(statement, Repeat):
        return table_name(statement)
    return next(own_fields((statement,))).name
