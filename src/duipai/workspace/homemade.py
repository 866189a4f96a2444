"""Works out how a home-made checker, which follows no judge's convention, has to be called."""

from collections.abc import Mapping, Sequence

from duipai.judging.protocols import CasePart, HomemadeCall
from duipai.workspace.files import ProgramFile
from duipai.workspace.names import trust_in, words_in

_PRAISE = r"""(?i)(?<![=!]=)(?<![=!]= )["'](?:ac|ok|accepted|correct|passed|正确)[!. ]*(?:\\n)?["']"""
_CAN_REJECT = r"\bassert\b|\b(?:return|exit)[\s(]*-?[1-9]"


def call_of(
    checker: ProgramFile, known: Mapping[str, CasePart], arguments: Sequence[str] = (), stdin: str = ""
) -> HomemadeCall | None:
    """Return the call, unless the checker gives no verdict or it is unclear what one of its files holds.

    `known` says what some files hold, by their names in lower case. The others are judged by their names.
    """

    def part_in(name: str) -> CasePart | None:
        return known.get(name.lower()) or _part_by_name(name)

    words = tuple(part_in(word) or word for word in arguments)
    files = tuple((name, part) for name in checker.files_read if (part := part_in(name)))
    parts = [word for word in words if isinstance(word, CasePart)] + [part for _name, part in files]
    piped = part_in(stdin) if stdin else None
    if not (stdin or arguments) and checker.reads_stdin:
        piped = CasePart.INPUT if CasePart.OUTPUT in parts else CasePart.OUTPUT
    is_clear = len(files) == len(checker.files_read) and [*parts, piped].count(CasePart.OUTPUT) == 1
    if not (is_clear and (checker.prints_verdicts or checker.shows(_CAN_REJECT))):
        return None
    return HomemadeCall(words, piped, files, praises=checker.shows(_PRAISE))


def _part_by_name(name: str) -> CasePart | None:
    words = set(words_in(name))
    if words & {"in", "inp", "input"}:
        return CasePart.INPUT
    if trust_in(name) > 0:
        return CasePart.ANSWER
    return CasePart.OUTPUT if words & {"out", "output"} else None
