"""Picks the few warnings of a C or C++ compiler that nearly always mean a bug that no check sees."""

import re
import struct
from collections.abc import Callable, Iterator
from typing import NamedTuple

from duipai.audit.findings import Finding, FindingKind, SourcePlace, finding_at, source_lines
from duipai.audit.instrument import compiled_copy
from duipai.i18n import _
from duipai.model import Role
from duipai.text import decode
from duipai.toolchains.c_family import WARNINGS_FILE
from duipai.toolchains.program import Program
from duipai.toolchains.sources import code_only

_MOST_SUSPECTS = 3
_MISMATCH = (
    r"format (?:'\S+' expects argument of|specifies) type '(?P<wanted>.+?)',? but (?:the )?argument(?: \d+)? "
    r"has type '(?P<given>.+?)'(?: .aka '(?P<meant>.+?)')?"
)
# Wrong by the standard, but right on every judge: `%d` for a size, and `%s` for the address of an array.
_HARMLESS = re.compile(r"(?:size_t(?:ype)?|difference_type|ptrdiff_t)$|\(\*\)\[")


class _Slip(NamedTuple):
    pattern: str  # of the compiler's message, where <here> stands for a place in the source
    message: str
    is_meant: Callable[[str], bool] = lambda _code: False  # whether the line does this on purpose


def suspects_in(program: Program, role: Role) -> list[Finding]:
    if not (program.source and program.build_folder and (program.build_folder / WARNINGS_FILE).exists()):
        return []
    said = re.sub("[‘’]", "'", decode((program.build_folder / WARNINGS_FILE).read_bytes()))
    here = rf"^{re.escape(compiled_copy(program).name)}:(?P<line>\d+):\d+: "
    code = source_lines(program.source)
    messages = {
        int(found["line"]): slip.message.format(**found.groupdict())
        for slip in _slips()
        for found in re.finditer(slip.pattern.replace("<here>", here), said, re.MULTILINE)
        if not slip.is_meant(code_only(code.get(int(found["line"]), "")))
    } | dict(_wrong_formats(said, here))
    lines = sorted(messages)[:_MOST_SUSPECTS]
    return [
        finding_at([SourcePlace(program.source, line)], FindingKind.SUSPECT, role, messages[line])
        for line in lines
    ]


def _slips() -> list[_Slip]:
    unset = _("{name} may be read before it is given a value.")
    # GCC names the read, which may lie inside std::max, and then the declaration; or that alone.
    read = r"used uninitialized.*\n(?:(?!.*warning: ).*\n)*?"
    return [
        _Slip(r"<here>warning: variable '(?P<name>\w+)' is (?:used )?uninitialized", unset),
        _Slip(rf"{read}<here>note: '(?P<name>\w+).*declared here", unset),
        _Slip(rf"<here>warning: '(?P<name>\w+)\S* (?:is|may be) (?!{read}.*declared here)used uninit", unset),
        _Slip(
            r"<here>warning: .*assignment (?:used as truth value|as a condition).*\n"
            r"[\d |]*\s*(?:}\s*)?(?:else )?if\b",
            _("This condition assigns with =. To compare, write ==."),
        ),
        _Slip(
            r"<here>warning: (?:.*around comparison in operand of '[&|^]'"
            r"|[&|^] has lower precedence than [=!<>])",
            _("A comparison binds more tightly than &, | and ^. Add parentheses."),
            _joins_comparisons,
        ),
        _Slip(r"<here>warning: comparisons like '", _("A chain such as a < b < c needs &&: a < b && b < c.")),
        _Slip(
            r"<here>warning: (?:.*empty body in an '(?:if|else)'|if statement has empty body)",
            _("The ; ends this if, so what follows always runs."),
            _has_a_body,
        ),
        _Slip(
            r"<here>warning: (?:operation on|.*unsequenced .*to) '(?P<name>\w+)'",
            _("{name} is changed and used in one expression, in an order that differs between compilers."),
        ),
    ]


def _joins_comparisons(code: str) -> bool:
    """Tell whether each &, | and ^ stands between two comparisons, as in `a < 0 ^ b < 0`."""
    parts = (part for part in re.split(r"&&|\|\||[(),;?]", code) if re.search("[&|^]", part))
    return all(len(re.findall(r"[=!]=|(?<![<>-])[<>](?![<>])", part)) != 1 for part in parts)


def _has_a_body(code: str) -> bool:
    """Tell whether the body is written out, as in `if (x) debug(x);` with a macro that stands for nothing."""
    while (flatter := re.sub(r"\([^()]*\)", "@", code)) != code:
        code = flatter
    return not re.search(r"\b(?:if\s*@|else)\s*;", code)


def _wrong_formats(said: str, here: str) -> Iterator[tuple[int, str]]:
    # An old MinGW does not know %lld, and then mismatches the rest of the line.
    misread = re.findall(f"{here}warning: unknown conversion", said, re.MULTILINE)
    for found in re.finditer(f"{here}warning: {_MISMATCH}", said, re.MULTILINE):
        wanted, given = found["wanted"], found["given"]
        is_alike = _storage_of(wanted) == _storage_of(found["meant"] or given)
        if not (is_alike or _HARMLESS.search(given) or found["line"] in misread):
            message = _("The format expects {wanted}, but is given {given}.")
            yield int(found["line"]), message.format(wanted=wanted, given=given)


def _storage_of(type_name: str) -> str:
    """Return a name that is the same for two types that differ only in sign or in name."""
    bare = re.sub(r"\b(?:const|volatile|unsigned|signed|int)\b| ", "", type_name)
    return re.sub(r"^long(?!long|double)", "longlong" if struct.calcsize("l") == 8 else "", bare)
