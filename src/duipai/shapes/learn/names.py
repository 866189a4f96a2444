"""Give a learned shape the names that a statement would use."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, combinations, count

from duipai.shapes.expressions import Call, Expr
from duipai.shapes.model import (
    Block,
    Count,
    Field,
    Line,
    Number,
    OneOf,
    Repeat,
    Shape,
    Span,
    Statement,
    Text,
    Where,
    all_blocks,
    all_counts,
    all_fields,
    all_repeats,
    conditions_of,
    lines_of,
    own_fields,
)
from duipai.shapes.pointers import Pointers
from duipai.shapes.rules import having
from duipai.shapes.traits import Trait


def usual_names(block: Block) -> dict[str, str]:
    names: dict[str, str] = {}
    twins = _twins(block)
    for name, wishes in _wishes(block):
        if name not in names and name not in twins:
            numbered = (f"{wishes[0]}{number}" for number in count(2))
            names[name] = next(each for each in chain(wishes, numbered) if each not in names.values())
    return names | {name: names[twin] for name, twin in twins.items()}


def _twins(block: Block) -> dict[str, str]:
    """Return the fields of an operation that are just like those of an earlier one, and can share their
    names.
    """
    statements = [statement for inner in all_blocks(block) for statement in inner]
    ruled = {name for each in statements if isinstance(each, Where) for name in each.needs}
    taken = ruled | Shape(block).counters
    twins: dict[str, str] = {}
    for choice in (each for each in statements if isinstance(each, OneOf)):
        for earlier, later in combinations(choice.lines, 2):
            for first, second in zip(earlier.fields[1:], later.fields[1:], strict=False):
                if {first.name, second.name} & taken or {first.name, second.name} & twins.keys():
                    continue
                alike = renamed((Line((second,)),), twins | {second.name: first.name})
                if alike == (Line((first,)),):
                    twins[second.name] = first.name
    return twins


def _wishes(block: Block) -> Iterator[tuple[str, list[str]]]:
    """Yield each name with what it would like to be called, the strongest claims first."""
    pointers = Pointers(block)
    for repeat in all_repeats(block):
        if isinstance(size := repeat.count.span.exact, str) and len(list(filter(_is_input, repeat.body))) > 1:
            yield size, ["T"]
        if isinstance(repeat.body[0], OneOf):
            yield repeat.body[0].code_name, ["op"]
    fields = list(all_fields(block))
    yield from ((each.name, list("nmqk")) for each in fields if each.name in pointers.sizes)
    yield from ((each.index, list("ij")) for each in all_counts(block) if each.index)
    for rule in having(Trait.GRAPH, (rule for inner in all_blocks(block) for rule in conditions_of(inner))):
        yield from ((str(end), [wish]) for end, wish in zip(rule.arguments, "uv", strict=False))
    for inner in all_blocks(block):
        is_test = len(list(filter(_is_input, inner))) > 1 and any(
            each.name in pointers.sizes for each in own_fields(inner)
        )
        for line in (line for statement in inner for line in lines_of(statement)):
            yield from _line_wishes(line, pointers, inner is block or is_test)


def _line_wishes(line: Line, pointers: Pointers, in_test: bool) -> Iterator[tuple[str, list[str]]]:
    for before, field in zip(line.fields, line.fields[1:], strict=False):
        if (
            isinstance(field.kind, Number)
            and before.name in field.needs
            and isinstance(field.kind.span.low, str | Call)
        ):
            yield from ((before.name, ["l"]), (field.name, ["r"]))
    for field in line.fields:
        if not isinstance(field.kind, Number):
            yield field.name, list("st")
        elif field.count:
            yield field.name, list("p" if field.name in pointers.size_of else "abc")
        else:
            yield field.name, list("kxyz" if in_test and pointers.sizes else "xyzw")


def _is_input(statement: Statement) -> bool:
    return not isinstance(statement, Where)


def renamed(block: Block, names: dict[str, str]) -> Block:
    def expr(old: Expr) -> Expr:
        if isinstance(old, Call):
            return Call(old.function, tuple(map(expr, old.arguments)))
        return names.get(old, old) if isinstance(old, str) else old

    def span(old: Span) -> Span:
        return Span(*map(expr, old))

    def counted(old: Count) -> Count:
        return Count(span(old.span), old.index and names.get(old.index, old.index), old.first)

    def field(old: Field) -> Field:
        kind = old.kind
        if isinstance(kind, Number):
            kind = replace(kind, span=span(kind.span))
        elif isinstance(kind, Text):
            kind = replace(kind, length=span(kind.length))
        return Field(names.get(old.name, old.name), kind, old.count and counted(old.count))

    def line(old: Line) -> Line:
        return Line(tuple(map(field, old.fields)))

    def statement(old: Statement) -> Statement:
        if isinstance(old, Repeat):
            return replace(old, count=counted(old.count), body=renamed(old.body, names))
        if isinstance(old, Where):
            return Where(Call(old.condition.function, tuple(map(expr, old.condition.arguments))))
        return line(old) if isinstance(old, Line) else OneOf(tuple(map(line, old.lines)))

    return tuple(map(statement, block))
