"""Refuse a shape that parses but makes no sense, or that no input can have."""

import re
from decimal import Decimal
from random import Random

from duipai.errors import suggest
from duipai.i18n import _
from duipai.shapes.dice import Dice
from duipai.shapes.expressions import ARITHMETIC, COMPARISONS, MEASURES, TUPLE, Call, Expr, Word, names_in
from duipai.shapes.generating import MOST_TRIES, draw_record
from duipai.shapes.mistakes import Mistake
from duipai.shapes.model import (
    Block,
    Count,
    Field,
    Line,
    Number,
    OneOf,
    Pick,
    Place,
    Repeat,
    Shape,
    Span,
    Text,
    Where,
    all_fields,
    all_repeats,
)
from duipai.shapes.rules import RULES, having
from duipai.shapes.traits import Trait

# Each name in sight and its type, in the letters of a function's signature.
Types = dict[str, str]
_AS_LIST = {"N": "L", "L": "L", "T": "S", "S": "S"}
_IN_A_ROW = {"L": "N", "S": "T"}
_NAMED_RULES = {name: rule for name, rule in RULES.items() if rule.signature}


def check_shape(shape: Shape) -> None:
    _Checker(shape).block(shape.body, {})


def require_an_input(shape: Shape, tries: int = MOST_TRIES) -> None:
    """Refuse a shape for which no input is found."""
    draw_record(shape, Dice(Random(0), size=1), tries)


class _Checker:
    def __init__(self, shape: Shape) -> None:
        self.shape = shape
        self.taken: set[str] = set()
        self.reals = {
            each.name
            for each in all_fields(shape.body)
            if isinstance(each.kind, Number) and each.kind.decimals
        }

    def block(self, block: Block, outer: Types) -> Types:
        """Check the block, and return the names that it adds."""
        types = dict(outer)
        gathered: Types = {}  # the columns of repeats, which only rules can use
        for position, statement in enumerate(block):
            if isinstance(statement, Line):
                self._line(statement, types)
            elif isinstance(statement, OneOf):
                gathered |= self._one_of(statement, types)
            elif isinstance(statement, Repeat):
                last = block is self.shape.body and not any(
                    isinstance(s, Repeat) for s in block[position + 1 :]
                )
                inner = self._repeat(statement, types, last)
                gathered |= {name: _AS_LIST[kind] for name, kind in inner.items()}
            else:
                _check_rule(statement, types | gathered)
                self._check_totals(statement.condition, block, statement.place)
                _check_rows(statement, block)
        return {name: kind for name, kind in types.items() if name not in outer} | gathered

    def _check_totals(self, expr: Expr, block: Block, place: Place) -> None:
        """Refuse a total such as `sum(n*m)` unless its lists run side by side."""
        if isinstance(expr, Call):
            names = set(names_in(expr)) if expr.function == "sum" else set()
            repeats = [each for each in all_repeats(block) if names & each.fields.keys()]
            kinds = {bool(each.count) for each in all_fields(block) if each.name in names}
            if len(repeats) > 1 or (repeats and len(kinds) > 1 and names <= repeats[0].fields.keys()):
                raise Mistake(_("The names in one total must come from the same rows."), place)
            for argument in expr.arguments:
                self._check_totals(argument, block, place)

    def _repeat(self, repeat: Repeat, types: Types, last: bool) -> Types:
        if repeat.count.span.exact is None and not (last or repeat.until):
            hint = _("Give its count, or the line that closes it: `repeat 1..100 until 0:`.")
            raise Mistake(
                _("Only the last repeat of the file can run until the input ends."), repeat.place, hint
            )
        if not any(all_fields(repeat.body)):
            raise Mistake(_("This repeat has no line in it."), repeat.place)
        index = self._count(repeat.count, types, repeat.place)
        return index | self.block(repeat.body, types | index)

    def _one_of(self, choice: OneOf, types: Types) -> Types:
        before, codes = set(self.taken), list[int | str]()
        added: Types = {}
        for line in choice.lines:
            code = line.fields[0]
            if not isinstance(code.kind, Pick) or code.count or code.name != choice.code_name:
                hint = _(
                    'Start every line in the same way: `op: 1` and `op: 2`, or `op: "ADD"` and `op: "ASK"`.'
                )
                raise Mistake(_("This line does not start with an operation code."), code.place, hint)
            codes.extend(code.kind.options)
            if len(set(codes)) < len(codes):
                raise Mistake(_("An earlier line has the same operation code."), code.place)
            self.taken, own = set(before), dict(types)
            self._line(line, own)
            for name in own.keys() - types.keys():
                if added.setdefault(name, own[name]) != own[name]:
                    raise Mistake(
                        _("{name} has another type in an earlier line.").format(name=name), code.place
                    )
        self.taken |= added.keys()
        types[choice.code_name] = added.pop(choice.code_name)
        return {name: _AS_LIST[kind] for name, kind in added.items()}

    def _line(self, line: Line, types: Types) -> None:
        for field in line.fields:
            if field.count and field.count.span.exact is None and field is not line.fields[-1]:
                raise Mistake(_("An array of no fixed length must end its line."), field.place)
            index = self._count(field.count, types, field.place) if field.count else {}
            kind = self._kind(field, types | index)
            self._declare(field.name, field.place)
            types[field.name] = _AS_LIST[kind] if field.count else kind
            types |= dict.fromkeys(index, "L")

    def _kind(self, field: Field, types: Types) -> str:
        kind = field.kind
        if isinstance(kind, Pick):
            return "T" if isinstance(kind.options[0], str) else "N"
        if isinstance(kind, Text):
            self._length(kind.length, types, field.place)
            return "T"
        for end in kind.span:
            _check_number(end, types, field.place)
        return "N"

    def _count(self, count: Count, types: Types, place: Place) -> Types:
        self._length(count.span, types, place)
        if not count.index:
            return {}
        if count.index in types or count.index in {each.name for each in all_fields(self.shape.body)}:
            raise Mistake(_("The name {name} is used twice.").format(name=count.index), place)
        return {count.index: "N"}

    def _length(self, span: Span, types: Types, place: Place) -> None:
        for end in span:
            _check_number(end, types, place)
            if _has_fraction(end) or self.reals.intersection(names_in(end)):
                raise Mistake(_("A length must be an integer."), place)

    def _declare(self, name: str, place: Place) -> None:
        if name in self.taken:
            raise Mistake(_("The name {name} is used twice.").format(name=name), place)
        self.taken.add(name)


def _has_fraction(expr: Expr) -> bool:
    return any(map(_has_fraction, expr.arguments)) if isinstance(expr, Call) else isinstance(expr, Decimal)


def _check_rule(rule: Where, types: Types) -> None:
    function, arguments = rule.condition
    if function in COMPARISONS:
        left, right = (
            each.arguments if isinstance(each, Call) and each.function == TUPLE else [each]
            for each in arguments
        )
        if len(left) != len(right):
            raise Mistake(_("Both sides must have the same number of values."), rule.place)
        for pair in zip(left, right, strict=True):
            if len({_type_of(side, types, rule.place) in "NL" for side in pair}) > 1:
                raise Mistake(_("A number cannot be compared with text."), rule.place)
    elif function in _NAMED_RULES:
        _check_arguments(rule.condition, types, rule.place)
    else:
        raise Mistake(
            _("{name} is not a rule.").format(name=function), rule.place, suggest(function, _NAMED_RULES)
        )


def _check_rows(where: Where, block: Block) -> None:
    """Refuse a rule that follows rows in order, unless each row has one value for it."""
    arrays = {each.name for repeat in all_repeats(block) for each in repeat.fields.values() if each.count}
    if having(Trait.BY_ROWS, [where.condition]) and where.needs & arrays:
        message = _("{name} cannot take these arguments.").format(name=where.condition.function)
        raise Mistake(message, where.place)


def _check_number(expr: Expr, types: Types, place: Place) -> None:
    if _type_of(expr, types, place) != "N":
        raise Mistake(_("A single number is needed here, not text or a list."), place)


def _check_arguments(expr: Call, types: Types, place: Place) -> str:
    function = MEASURES.get(expr.function) or RULES[expr.function]
    given = "".join(_type_of(argument, types, place) for argument in expr.arguments)
    if not re.fullmatch(function.signature, given):
        hint = _("It is written like {example}, after the lines or the repeat that it speaks of.")
        message = _("{name} cannot take these arguments.").format(name=expr.function)
        raise Mistake(message, place, hint.format(example=function.example))
    return given


def _type_of(expr: Expr, types: Types, place: Place) -> str:
    if isinstance(expr, str):
        if expr not in types:
            message = _("{name} is not known at this point.").format(name=expr)
            raise Mistake(message, place, suggest(expr, types) if types else "")
        return types[expr]
    if not isinstance(expr, Call):
        return "W" if isinstance(expr, Word) else "N"
    if expr.function in ARITHMETIC:
        if expr.function == "abs" and len(expr.arguments) > 1:
            raise Mistake(_("{name} cannot take these arguments.").format(name=expr.function), place)
        if expr.function != "abs" and len(expr.arguments) < 2:
            raise Mistake(_("{name} needs two or more numbers.").format(name=expr.function), place)
        given = {_type_of(argument, types, place) for argument in expr.arguments}
        if not given <= {"N", "L"}:
            raise Mistake(_("A single number is needed here, not text or a list."), place)
        return "L" if "L" in given else "N"
    if expr.function == TUPLE:
        raise Mistake(_("Values in brackets can only be compared, as in (a, b) != (c, d)."), place)
    if (
        expr.function == "sum"
        and len(expr.arguments) == 1
        and isinstance(term := expr.arguments[0], Call)
        and any(types.get(name) in _IN_A_ROW for name in names_in(term))
    ):
        _check_number(term, {name: _IN_A_ROW.get(kind, kind) for name, kind in types.items()}, place)
        return "N"
    if expr.function not in MEASURES:
        message = _("{name} is not a function that gives a value.").format(name=expr.function)
        raise Mistake(message, place, suggest(expr.function, ["abs", "min", "max", "gcd", *MEASURES]))
    first = _check_arguments(expr, types, place)[0]
    return _AS_LIST[first] if expr.function in ("first", "last", "cell") else "N"
