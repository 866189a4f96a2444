"""Finds a case that passes alone but fails after another, which shows state that is not reset."""

import re
from collections.abc import Callable, Sequence

from duipai.audit.findings import Finding, FindingKind
from duipai.data import bytes_of
from duipai.i18n import _
from duipai.judging.judge import Judge
from duipai.judging.model import Outcome, Test, passed
from duipai.judging.programs import Programs
from duipai.model import Request, Role, Verdict

_MOST_CASES = 100
_MOST_BYTES = 64 << 10


def carryover_in(
    request: Request, failure: Outcome, programs: Programs, samples: Callable[[], Sequence[bytes]]
) -> Finding | None:
    """Judge each case of a failing input alone. `samples` gives inputs that show where a case ends."""
    data = request.input
    if not (isinstance(data, bytes) and programs.reference and failure.verdict in (Verdict.WA, Verdict.RE)):
        return None
    if programs.interactor or not _may_hold_cases(data) or not (cases := _cases_of(data, samples())):
        return None
    with Judge(programs) as judge:
        results = judge.judge(programs.solution, [Test(case, request.seed) for case in cases])
    alone = [result for result in results if isinstance(result, Outcome) and passed(result)]
    answers = b"\n".join(bytes_of(each.answer or b"") for each in alone)
    # Items of one case would also pass alone, but their answers would not add up to the whole.
    if len(alone) < len(cases) or answers.split() != bytes_of(failure.answer or b"").split():
        return None
    outputs = b"".join(bytes_of(each.run.output) for each in alone)
    if failure.verdict is Verdict.WA and outputs.startswith(bytes_of(failure.run.output)):
        return None  # it only stops early, or leaves out the line break between cases
    message = _(
        "Each case passes alone, but one fails after another: something is not reset between cases, "
        "or a case is not read to its end."
    )
    return Finding(FindingKind.STATE_NOT_RESET, Role.SOLUTION, programs.solution.program.name, message)


def _may_hold_cases(data: bytes) -> bool:
    count = re.match(rb" *(\d{1,3}) *\r?\n", data) if len(data) <= _MOST_BYTES else None
    return bool(count and 2 <= int(count[1]) <= min(_MOST_CASES, len(data.splitlines()) - 1))


def _cases_of(data: bytes, samples: Sequence[bytes]) -> list[bytes]:
    """Return each case as an input of its own, if the input is a count and that many cases."""
    from duipai.shapes.learn.layout import find_layout
    from duipai.shapes.model import Line, Repeat, Shape
    from duipai.shapes.read import split_lines
    from duipai.shapes.records import write_input

    match find_layout([split_lines(text) for text in dict.fromkeys([data, *samples])]):
        case ((Line(fields=(count,)), Repeat() as cases) as layout, records):
            rows = records[0][cases.key]
            return [write_input(Shape(layout), {count.name: 1, cases.key: [row]}) for row in rows]
    return []
