"""Whether a checker checks anything. One that passes every output would make every solution right."""

import re
from collections.abc import Iterator, Sequence
from contextlib import closing

from duipai.data import bytes_of
from duipai.errors import BrokenProgramError
from duipai.i18n import _
from duipai.judging.checkers import NONSENSE, Case, CheckerProgram, open_checker
from duipai.judging.rulings import Ruling

_OTHER_DIGITS = bytes.maketrans(b"0123456789", b"1234567891")


def require_discerning(checker: CheckerProgram, cases: Sequence[Case]) -> None:
    """Raises unless it rejects a spoilt form of some case's output, or crashes on those with numbers."""
    broke = took_numbers = False
    with closing(open_checker(checker)) as checking:
        for case in cases:
            for output in _spoilt(bytes_of(case.output)):
                [ruling] = checking.check([case._replace(output=output)])
                if not isinstance(ruling, Ruling):
                    broke = True
                elif ruling.accepted and ruling.share == 1:
                    took_numbers |= output not in (b"", NONSENSE)
                else:
                    return
    if not cases or (broke and not took_numbers):
        return
    raise BrokenProgramError(
        _("The checker {name} accepts any output that it can read.").format(name=checker.program.name),
        _("It is called with the files INPUT OUTPUT ANSWER, and has to exit with code 1 for a wrong output."),
    )


def _spoilt(right: bytes) -> Iterator[bytes]:
    """Several, since where many outputs are right, one that is a little different often is too."""
    model = right if right.strip() else b"1 2 3\n"
    flattened = (re.sub(rb"\d+", number, model) for number in (b"1", b"0", b"1000000007"))
    outputs = dict.fromkeys([b"", NONSENSE, model.translate(_OTHER_DIGITS), *flattened])
    return (output for output in outputs if output != right)
