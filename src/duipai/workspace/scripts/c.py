"""The commands that a C or C++ program gives to `system()`."""

import re

from duipai.toolchains.sources import code_only
from duipai.workspace.scripts.facts import UNKNOWN, ScriptFacts, arithmetic, formatted
from duipai.workspace.scripts.shell import read_line

_STATEMENT = re.compile(
    r"""(?x) \#[ \t]*define[ \t]+(?P<macro>\w+)(?=[ \t])
    | \b(?P<printer>sn?printf|sprintf_s)\s*\(
    | \b(?P<runner>_?popen|\w*[sS]ystem|run\w*|exec\w*|cmd)\s*\(
    | \b(?P<variable>\w+)\s*(?:\[\w*\]\s*)?(?P<appends>\+?)=(?!=)"""
)
_TOKEN = re.compile(r'"((?:\\.|[^"\\\n])*)"|(\w+)')
_CONVERSIONS = {"std", "string", "to_string", "c_str", "data", "str", "s"}
_LONGEST_STATEMENT = 1000


def read_c(script: ScriptFacts) -> None:
    code = code_only(script.text)
    for found in _STATEMENT.finditer(code):
        span = slice(found.end(), found.end() + _LONGEST_STATEMENT)
        text = script.text[span].partition("\n")[0] if found["macro"] else script.text[span]
        arguments = _arguments(text, code[span])
        values = [_value(script, argument) for argument in arguments]
        if found["runner"]:
            read_line(script, values[0])
        elif found["printer"]:
            template, *rest = values[1 + (found["printer"] == "snprintf") :] or [UNKNOWN]
            script.assign(arguments[0].strip(), formatted(template, rest))
        else:
            name = found["macro"] or found["variable"]
            script.assign(name, (script.value_of(name) if found["appends"] else "") + values[0])


def _arguments(text: str, code: str) -> list[str]:
    """Return the expressions from here to the end of the call or the statement."""
    depth, ends = 0, [-1]
    for place, character in enumerate(code[: len(text)]):
        depth += (character in "([{") - (character in ")]}")
        if depth < 0 or character == ";":
            break
        if character == "," and not depth:
            ends.append(place)
    else:
        place = len(text)
    return [text[start + 1 : end] for start, end in zip(ends, [*ends[1:], place], strict=True)]


def _value(script: ScriptFacts, expression: str) -> str:
    """Return the strings, numbers and variables of an expression, joined."""
    if '"' not in expression and "%" in expression:
        return arithmetic(expression)
    parts = []
    for literal, word in _TOKEN.findall(expression):
        if not word:
            parts.append(re.sub(r"\\(.)", lambda found: "" if found[1] == "n" else found[1], literal))
        elif word in script.variables or word not in _CONVERSIONS:
            parts.append(word if word.isdigit() else script.value_of(word))
    value = "".join(parts)
    is_arithmetic = len(parts) > 1 and re.fullmatch(rf"[\d{UNKNOWN}]*", value)
    return UNKNOWN if is_arithmetic else value
