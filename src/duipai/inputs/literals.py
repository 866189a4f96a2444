"""Finds the constants in a program's source, and rewrites a generator so that it reads them from stdin."""

import ast
import operator
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import takewhile
from typing import TYPE_CHECKING, Any, NamedTuple

from duipai.text import decode
from duipai.toolchains.program import Program
from duipai.toolchains.scripts import parse_python
from duipai.toolchains.sources import code_only

if TYPE_CHECKING:
    from tree_sitter import Node

LEAST_LOWERED = 3  # 0, 1 and 2 are seldom sizes, and often part of a formula
_MOST_CONSTANTS = 24
_LEAST_CONSTANT = 10  # smaller values are drawn anyway
_LARGEST = 4 * 10**18
_OPERATORS: dict[type, Callable[[int, int], int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Pow: lambda base, power: base ** min(abs(power), 64),
    ast.LShift: lambda number, bits: number << min(abs(bits), 64),
}
_NUMBER = r"\d\w*(?:\.\w*)?"
_CONSTANT = re.compile(rf"(?<![\w.]){_NUMBER}(?:\s*(?:\*\*?|<<|[-+])\s*{_NUMBER}){{0,4}}")
_C_SPELLING = re.compile(r"(?<=[\da-fA-F])[uUlL]+\b|'|\((?:int|long|unsigned|ll|\s)+\)")
_HIDES_RULES = re.compile(
    r"\b(?:if|do|switch|while(?! *\( *\w+--)|\w*shuffle|sample|\w*sort\w*|set|sum|append|push_back)\b"
    r"|[-+*^|]=|[?^]|\]\s*=(?!=)|(?<!char)(?<=[\w)\]]) ?\* ?[\w(]"
    r"|\b[a-z_]\w* ?\+ ?[a-z_]\w*\b(?! ?\()"  # a sum of two drawn values, as in l + k
)

# A generator that is asked for five distinct numbers below 3 would loop for ever, so each turn is counted.
_PYTHON_PRELUDE = """
import sys as duipai_sys
duipai_sys.path.append({folder!r})
duipai_numbers = [int(duipai_word) for duipai_word in duipai_sys.stdin.read().split()]
def duipai_turn(turns=iter(range(1, 5000)), next=next):
    return next(turns, 0) or duipai_sys.exit(3)
try:
    pass
except Exception:  # a traceback would cost as much as forty runs
    duipai_sys.exit(3)
"""
_C_PRELUDE = """
#include <stdio.h>
#include <stdlib.h>
static long long duipai_numbers[{count} + 1], duipai_read, duipai_turns;
static long long duipai_number(long long at) {{
    while (duipai_read <= at && scanf("%lld", duipai_numbers + duipai_read) == 1) duipai_read++;
    return duipai_numbers[at];
}}
static long long duipai_turn(void) {{
    if (++duipai_turns > 50000) exit(3);
    return 1;
}}
"""
# The compiler needs these to be constant. An array also stays as long as it was, which does no harm.
_C_FIXED = {"template_argument_list", "enumerator_list", "bitfield_clause", "static_assert_declaration"}
_C_FIXED_FIELDS = {
    ("array_declarator", "size"),
    ("case_statement", "value"),
    ("preproc_if", "condition"),
    ("preproc_elif", "condition"),
    ("preproc_ifdef", "name"),
    ("preproc_function_def", "name"),
    ("preproc_function_def", "parameters"),
}
_C_LOOPS = {"while_statement", "do_statement", "for_statement"}


class Rewritten(NamedTuple):
    """A generator's source that reads one number from stdin in place of each of these constants."""

    text: str
    constants: tuple[int, ...]


def constants_in(text: str) -> list[int]:
    """Return the integers that a source in any usual language spells out, such as `1e9 + 7`."""
    code = code_only(re.sub(r"(?<=\d)'(?=\d)", "", text))  # or 1'000'000 would hold a quotation
    values = (_value_of_text(found[0], {}) for found in _CONSTANT.finditer(code))
    return list(dict.fromkeys(value for value in values if value is not None))


def constants_of(programs: Iterable[Program]) -> tuple[int, ...]:
    """Return the numbers that these programs spell out, such as a modulus, the largest first."""
    sources = (each.source for each in programs if each.source and each.source.is_file())
    found = {value for source in sources for value in constants_in(decode(source.read_bytes()))}
    return tuple(sorted((each for each in found if each >= _LEAST_CONSTANT), reverse=True)[:_MOST_CONSTANTS])


def doubling(constant: int, code: bytes) -> tuple[tuple[bytes, bytes], ...]:
    """Return the `Source.edits` that double this constant, however the code spells it."""
    texts = {
        each for each in _CONSTANT.findall(code.decode("latin-1")) if _value_of_text(each, {}) == constant
    }
    spellings = "|".join(map(re.escape, sorted(texts, reverse=True)))
    return ((rf"(?<![\w.])(?:{spellings})(?![\w.])".encode("latin-1"), rb"(2 * (\g<0>))"),) if texts else ()


def draws_freely(text: str) -> bool:
    """Tell whether a generator's source only draws values and prints them, so that it can hide no rule."""
    return not _HIDES_RULES.search(code_only(text))


def rewrite_python(text: str, folder: str) -> Rewritten:
    """Rewrite a script whose own modules are in this folder. Raises SyntaxError."""
    rewriter = _PythonRewriter()
    body = rewriter.visit(parse_python(text)).body
    futures = [each for each in body if isinstance(each, ast.ImportFrom) and each.module == "__future__"]
    imports = list(takewhile(lambda each: isinstance(each, ast.Import | ast.ImportFrom), body))
    *prelude, guard = ast.parse(_PYTHON_PRELUDE.format(folder=folder)).body
    assert isinstance(guard, ast.Try)
    guard.body += (each for each in body[len(imports) :] if each not in futures)
    module = ast.Module([*futures, *prelude, *(each for each in imports if each not in futures), guard], [])
    return Rewritten(ast.unparse(module), tuple(rewriter.slots))


def rewrite_c_family(text: str, dialect: str) -> Rewritten:
    import tree_sitter_cpp
    from tree_sitter import Language, Parser

    code = text.encode()
    root = Parser(Language(tree_sitter_cpp.language())).parse(code).root_node
    rewriter = _CRewriter(dialect)
    insertions = list(rewriter.insertions(root))
    # Code before the first #include would keep the compiler from using its precompiled header.
    top = next((each.end_byte for each in root.children if each.type == "preproc_include"), 0)
    insertions.append((top, _C_PRELUDE.format(count=len(rewriter.slots))))
    pieces, done = [], 0
    for at, inserted in sorted(insertions, key=lambda insertion: insertion[0]):
        pieces += [code[done:at].decode(), inserted]
        done = at
    return Rewritten("".join([*pieces, code[done:].decode()]), tuple(rewriter.slots))


class _Slots(dict[int, int]):
    """Numbers the constants. Equal ones share a slot, since a count is often written twice."""

    def __missing__(self, value: int) -> int:
        return self.setdefault(value, len(self))


class _PythonRewriter(ast.NodeTransformer):
    """Replaces the constants of a Python script by numbers that it reads from stdin."""

    def __init__(self) -> None:
        self.slots = _Slots()

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, ast.pattern):
            return node
        if (value := _value_of(node, {})) is not None and value >= LEAST_LOWERED:
            is_real = any(isinstance(getattr(each, "value", 0), float) for each in ast.walk(node))
            return _expression(f"{self._number(value)} * {1.0 if is_real else 1}")
        if letters := _letters_in(node):
            return _expression(f"{ast.unparse(node)}[:{self._number(letters)}]")
        if isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Constant):
            node.value = self.visit(node.value)
            return node
        if isinstance(node, ast.JoinedStr):  # its plain text has to stay plain
            node.values = [
                each if isinstance(each, ast.Constant) else self.visit(each) for each in node.values
            ]
            return node
        self.generic_visit(node)
        if isinstance(node, ast.While):
            node.test = ast.BoolOp(ast.And(), [_expression("duipai_turn()"), node.test])
        return node

    def _number(self, value: int) -> str:
        return f"duipai_numbers[{self.slots[value]}]"


def _expression(text: str) -> ast.expr:
    return ast.parse(text, mode="eval").body


def _letters_in(node: ast.AST) -> int | None:
    """Return the size of the alphabet that this expression is, if it is one."""
    match node:
        case ast.Constant(str(word)) if word.isalnum() and len(word) >= LEAST_LOWERED:
            return len(word) if list(word) == sorted(set(word)) else None
        case ast.Name(name, ast.Load()) | ast.Attribute(_, name, ast.Load()) if name.startswith("ascii_"):
            return 26
    return None


class _CRewriter:
    """Finds the insertions that make a C or C++ source read its constants from stdin."""

    def __init__(self, dialect: str) -> None:
        self.slots = _Slots()
        self._dialect = dialect
        self._named: dict[str, int] = {}  # each use of these is rewritten, and their definitions are not

    def insertions(self, node: Node) -> Iterator[tuple[int, str]]:
        """Yield the offsets in this part of the source at which to insert text."""
        if node.type in _C_FIXED or self._defines_constant(node) or self._stays_constant(node):
            return
        if node.type in ("number_literal", "identifier"):
            text = _text_of(node)
            if (value := _value_of_text(text.lstrip("-+"), self._named) or 0) >= LEAST_LOWERED:
                sign = len(text) - len(text.lstrip("-+"))
                yield node.start_byte + sign, "((__typeof__(+"
                yield node.end_byte, f"))duipai_number({self.slots[value]}))"
            return
        for at, child in enumerate(node.children):
            field = node.field_name_for_child(at)
            is_name = field == "declarator" and child.type == "identifier"
            is_index = node.type == "subscript_argument_list" and child.type == "number_literal"
            if is_name or is_index or (node.type, field) in _C_FIXED_FIELDS:
                continue
            if is_condition := node.type in _C_LOOPS and field == "condition":
                bracket = child.type in ("condition_clause", "parenthesized_expression")
                yield child.start_byte + bracket, "duipai_turn() && ("
            yield from self.insertions(child)
            if is_condition:
                yield child.end_byte, ")"

    def _defines_constant(self, node: Node) -> bool:
        """Tell whether this gives a name to a constant, which is then remembered."""
        if node.type == "preproc_def":
            name = node.child_by_field_name("name")
        elif node.type == "init_declarator" and node.parent and _is_const(node.parent):
            name = node.child_by_field_name("declarator")
        else:
            return False
        value = _value_of_text(code_only(_text_of(node.child_by_field_name("value"))), self._named)
        if value is not None:
            self._named[_text_of(name)] = value
        return value is not None or node.type == "preproc_def"

    def _stays_constant(self, node: Node) -> bool:
        """Tell whether this is an initialiser that the compiler may have to work out itself."""
        if node.type != "init_declarator" or not (declaration := node.parent):
            return False
        words = set(map(_text_of, declaration.children))
        is_global = declaration.parent is not None and declaration.parent.type == "translation_unit"
        is_static = is_global or "static" in words
        return "constexpr" in words or (is_static and (self._dialect == "c" or "const" in words))


def _is_const(declaration: Node) -> bool:
    return any(_text_of(each) in ("const", "constexpr") for each in declaration.children)


def _text_of(node: Node | None) -> str:
    return node.text.decode() if node and node.text else ""


def _value_of_text(text: str, named: Mapping[str, int]) -> int | None:
    with suppress(SyntaxError, ValueError):
        return _value_of(_expression(_C_SPELLING.sub("", text).strip()), named)
    return None


def _value_of(node: ast.AST, named: Mapping[str, int]) -> int | None:
    """Return the value of an expression of constants, if it is an integer that fits in 64 bits."""
    value: float | None = None
    match node:
        case ast.Constant(int() | float() as value):
            pass
        case ast.Name(name):
            value = named.get(name)
        case ast.BinOp(left, action, right) if type(action) in _OPERATORS:
            first, second = _value_of(left, named), _value_of(right, named)
            value = None if first is None or second is None else _OPERATORS[type(action)](first, second)
    return int(value) if value is not None and abs(value) <= _LARGEST and value == int(value) else None
