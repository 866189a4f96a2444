"""Read the text of a shape. Users keep these files, so whatever parses today must always mean the same."""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import cache
from typing import Any

from lark import Lark, Token, Transformer, UnexpectedCharacters, UnexpectedInput, UnexpectedToken, v_args
from lark.exceptions import VisitError
from lark.indenter import DedentError, Indenter

from duipai.i18n import _
from duipai.shapes.check import check_shape, require_an_input
from duipai.shapes.expressions import TUPLE, Call, Expr, Word, call, plus
from duipai.shapes.grammars import parser_for
from duipai.shapes.mistakes import Mistake
from duipai.shapes.model import (
    BYTES,
    UNICODE,
    Block,
    Count,
    Field,
    Kind,
    Line,
    Number,
    OneOf,
    Pick,
    Place,
    Repeat,
    Shape,
    Span,
    Statement,
    Text,
    Where,
)

MOST_CHARACTERS = 20_000
MOST_INDENTS = 8
MOST_TOKENS_IN_A_LINE = 200

_GRAMMAR = r"""
start: _NEWLINE? block
block: (line | empty | one_of | repeat | where)+
line: field ("," field)* _NEWLINE
empty: _EMPTY_LINE _NEWLINE
one_of: "one" "of" ":" _NEWLINE _INDENT line+ _DEDENT
repeat: REPEAT count [until] ":" _NEWLINE _INDENT block _DEDENT
until: "until" closing+
?closing: NUMBER -> literal | MINUS NUMBER -> below_zero | WORD -> word
where: "where" rule ("," rule)* _NEWLINE
rule: sum (COMPARISON sum)*

field: NAME ["[" count "]"] ":" kind
count: span | NAME "=" sum ".." sum -> indexed
span: sum [".." sum]
kind: sum ".." sum ["with" NUMBER "decimals"] -> number
    | ALPHABET ["{" span "}"] -> text
    | sum ("|" sum)* -> pick

?sum: product | sum (PLUS | MINUS) product -> binary
?product: signed | product TIMES signed -> binary
?signed: power | MINUS signed -> negative
?power: atom | atom POWER signed -> binary
?atom: NUMBER -> literal | WORD -> word | NAME -> name | "(" sum ")"
     | NAME "(" sum ("," sum)* ")" -> function | "(" sum ("," sum)+ ")" -> several

REPEAT: "repeat"
_EMPTY_LINE.2: /empty[\t ]+line\b/
PLUS: "+"
MINUS: "-"
TIMES: "*" | "/" | "%"
POWER: "^"
COMPARISON: "<=" | ">=" | "!=" | "==" | "<" | ">" | "="
NAME: /[^\W\d]\w*/
NUMBER: /[0-9]{1,100}(\.[0-9]{1,100})?([eE]-?[0-9]{1,2})?/
WORD: /"(\\[!-~]|[!#-\[\]-~]|[^\x00-\xa0\s])+"/
ALPHABET: /\[(\\[!-~]|[!-\[^-~]|[^\x00-\xa0\s])+\]/
_NEWLINE: /((#[^\n]*)?\n[\t ]*)+/
%ignore /[\t ]+/
%declare _INDENT _DEDENT
"""
_LETTER = r"\\x[0-9a-f]{2}|\\.|."
# What a Chinese input method types. Each is one character, so columns stay right.
_TO_ASCII = str.maketrans("：，（）【】｛｝“”\u3000", ':,()[]{}"" ')


class _Indents(Indenter):
    NL_type = "_NEWLINE"
    OPEN_PAREN_types = CLOSE_PAREN_types = ()  # type: ignore[assignment]
    INDENT_type = "_INDENT"
    DEDENT_type = "_DEDENT"
    tab_len = 4

    def process(self, stream: Iterator[Token]) -> Iterator[Token]:
        token, in_line = None, 0
        try:
            for token in super().process(stream):  # type: ignore[no-untyped-call]
                in_line = 0 if token.type == self.NL_type else in_line + 1
                if in_line > MOST_TOKENS_IN_A_LINE or len(self.indent_level) > MOST_INDENTS + 1:
                    raise Mistake(_("This line is too long or too deeply nested."), _place(token))
                yield token
        except DedentError:
            place = Place(token.end_line or 1, token.end_column or 1) if token else Place()
            raise Mistake(_("This line is indented unlike any line above it."), place) from None


@cache
def _parser() -> Lark:
    return parser_for(_GRAMMAR, postlex=_Indents(), propagate_positions=True)


def parse_shape(text: str, source: str = "input.shape", *, draws: bool = True) -> Shape:
    """Return the shape that the text describes. With `draws`, one that no input can have is refused too."""
    text = "\n".join(text.splitlines()) + "\n"
    try:
        shape = _parse(text.translate(_TO_ASCII), source)
        check_shape(shape)
        if draws:
            require_an_input(shape)
    except Mistake as mistake:
        raise mistake.as_error(source, text) from None
    return shape


def _parse(text: str, source: str) -> Shape:
    if len(text) > MOST_CHARACTERS:
        raise Mistake(_("A shape may have at most {most} characters.").format(most=MOST_CHARACTERS), Place())
    try:
        tree = _parser().parse(text)
        words = tree.scan_values(
            lambda token: isinstance(token, Token) and token.type in ("WORD", "ALPHABET")
        )
        encoding = BYTES if all(map(str.isascii, words)) else UNICODE
        block: Block = _Build().transform(tree)
    except VisitError as error:
        raise error.orig_exc from None
    except UnexpectedInput as error:
        hint = _("A line looks like `n: 1..100, a[n]: 0..9`, `repeat n:` or `where distinct(a)`.")
        raise Mistake(*_unexpected(error), hint) from None
    return Shape(block, source, encoding)


def _unexpected(error: UnexpectedInput) -> tuple[str, Place]:
    place = Place(max(error.line, 1), max(error.column, 1))
    if isinstance(error, UnexpectedCharacters):
        return _("{text} is not expected here.").format(text=repr(error.char)), place
    if not isinstance(error, UnexpectedToken) or error.token.type in ("$END", "_NEWLINE", "_DEDENT"):
        return _("Something is missing here."), place
    if error.token.type == "_INDENT":
        place = Place(error.token.end_line or 1, error.token.end_column or 1)
        return _("This line should not be indented."), place
    if "_INDENT" in error.interactive_parser.choices():  # type: ignore[no-untyped-call]
        return _("This line should be indented."), place
    return _("{text} is not expected here.").format(text=repr(str(error.token))), place


def _place(part: Any) -> Place:
    return Place(part.line or 1, part.column or 1)


def _letter(written: str) -> str:
    return chr(int(written[2:], 16)) if len(written) == 4 else written[-1]


def _is_range_with_a_dash(value: Expr) -> bool:
    """`5-100` or `1-n`, which nobody means as a subtraction."""
    match value:
        case Call("-", (int(low), high)):
            return low < high if isinstance(high, int) else low == 1
    return False


@v_args(inline=True)
class _Build(Transformer[Token, Block]):
    """Turns each rule of the grammar into its part of the model."""

    def start(self, block: Block) -> Block:
        return block

    def block(self, *parts: Statement | list[Where]) -> Block:
        return tuple(each for part in parts for each in (part if isinstance(part, list) else [part]))

    def line(self, *fields: Field) -> Line:
        return Line(fields)

    def one_of(self, *lines: Line) -> OneOf:
        return OneOf(lines)

    def repeat(
        self, keyword: Token, count: Count, until: tuple[int | str, ...] | None, body: Block
    ) -> Repeat:
        return Repeat(count, body, _place(keyword), until or ())

    def until(self, *values: int | Decimal | Word) -> tuple[int | str, ...]:
        return tuple(
            each.text if isinstance(each, Word) else each if isinstance(each, int) else str(each)
            for each in values
        )

    def below_zero(self, minus: Token, number: Token) -> Expr:
        return self.negative(minus, self.literal(number))

    def empty(self) -> Line:
        return Line(())

    def several(self, *values: Expr) -> Call:
        return Call(TUPLE, values)

    def where(self, *chains: list[Where]) -> list[Where]:
        return [rule for chain in chains for rule in chain]

    @v_args(meta=True)
    def rule(self, meta: Any, parts: list[Any]) -> list[Where]:
        if len(parts) == 1:
            if not isinstance(parts[0], Call):
                raise Mistake(_("A rule is a comparison, or a function such as distinct(a)."), _place(meta))
            return [Where(parts[0], _place(meta))]
        links = zip(parts[::2], parts[1::2], parts[2::2], strict=False)
        return [
            Where(call(sign.replace("==", "="), left, right), _place(meta)) for left, sign, right in links
        ]

    def field(self, name: Token, count: Count | None, kind: Kind) -> Field:
        return Field(str(name), kind, count, _place(name))

    def count(self, span: Span) -> Count:
        return Count(span)

    def indexed(self, name: Token, first: Expr, last: Expr) -> Count:
        if not isinstance(first, int):
            raise Mistake(_("A position must start at a plain integer."), _place(name))
        return Count(self.span(plus(last, 1 - first), None), str(name), first)

    def span(self, low: Expr, high: Expr | None) -> Span:
        return Span(low, low if high is None else high)

    def number(self, low: Expr, high: Expr, decimals: Token | None) -> Number:
        if decimals is None:
            written = [-int(end.as_tuple().exponent) for end in (low, high) if isinstance(end, Decimal)]
            return Number(Span(low, high), max(written, default=0))
        if not decimals.isdigit() or int(decimals) > 99:
            raise Mistake(_("The number of decimals must be an integer below 100."), _place(decimals))
        return Number(Span(low, high), int(decimals))

    def text(self, alphabet: Token, length: Span | None) -> Text:
        letters: set[int] = set()
        for first, last in re.findall(f"({_LETTER})(?:-({_LETTER}))?", alphabet[1:-1]):
            run = range(ord(_letter(first)), ord(_letter(last or first)) + 1)
            if not run:
                message = _("The range {range} runs backwards.").format(range=f"{first}-{last}")
                raise Mistake(message, _place(alphabet), _("Write \\- for a minus sign."))
            letters.update(run)
        return Text("".join(map(chr, sorted(letters))), length or Span(1, 1))

    @v_args(meta=True)
    def pick(self, meta: Any, options: list[Any]) -> Kind:
        if all(isinstance(option, int) for option in options):
            return Pick(tuple(options))
        if all(isinstance(option, Word) for option in options):
            return Pick(tuple(option.text for option in options))
        if len(options) > 1:
            raise Mistake(_("The choices must be all integers or all quoted words."), _place(meta))
        if _is_range_with_a_dash(options[0]):
            raise Mistake(_("A range is written with two dots, as in 1..100."), _place(meta))
        return self.number(options[0], options[0], None)

    def binary(self, left: Expr, operator: Token, right: Expr) -> Expr:
        return call(str(operator), left, right)

    def negative(self, _minus: Token, value: Expr) -> Expr:
        return -value if isinstance(value, int | Decimal) else call("-", 0, value)

    def literal(self, token: Token) -> Expr:
        value = Decimal(token)
        return int(value) if int(value.as_tuple().exponent) >= 0 else value

    def word(self, token: Token) -> Word:
        return Word("".join(map(_letter, re.findall(_LETTER, token[1:-1]))))

    def name(self, token: Token) -> str:
        return str(token)

    def function(self, name: Token, *arguments: Expr) -> Call:
        return Call(str(name), arguments)
