"""Tries the trusted programs out, before any verdict rests on them."""

import re
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import islice

from duipai.data import bytes_of, head_of, size_of
from duipai.errors import BrokenProgramError
from duipai.i18n import _
from duipai.judging.checkers import NONSENSE, Case, CheckerProgram, open_checker
from duipai.judging.judge import Judge
from duipai.judging.model import Test
from duipai.judging.rulings import Ruling
from duipai.judging.verdicts import broken_by
from duipai.model import Request, Role

_LARGE_SAMPLE_BYTES = 4096  # a brute force need not cope with more
_OTHER_DIGITS = bytes.maketrans(b"0123456789", b"1234567891")
_LETTERS = b"abcdefghijklmnopqrstuvwxyz"
_OTHER_LETTERS = bytes.maketrans(
    _LETTERS + _LETTERS.upper(), _LETTERS[1:] + b"a" + _LETTERS.upper()[1:] + b"A"
)
_INPUT_HEAD_BYTES, _INPUT_NUMBERS = 256, 3
_OTHER_OUTPUTS = 2


def require_passes_sample(judge: Judge, sample: Test, cpu_seconds: float | None = None) -> str | None:
    """Raise if the reference gets the sample wrong, since it would then make every verdict wrong.

    With a time, the reference is a brute force, and a note is returned if the sample is too large for it.
    """
    if not (reference := judge.programs.reference) or sample.answer is None:
        return None
    with reference.hurried(cpu_seconds or reference.limits.cpu_seconds).open_fresh() as runner:
        run = runner.run_one(Request(sample.input, seed=0))
    ruling = judge.check(reference, sample, run.output) if run.clean else None
    if isinstance(ruling, BrokenProgramError):
        raise ruling
    if ruling and ruling.accepted:
        return None
    if run.exceeded or (cpu_seconds and size_of(sample.input) > _LARGE_SAMPLE_BYTES):
        return _("The sample {name} is too large for the reference.").format(name=sample.name)
    error = broken_by(Role.REFERENCE, reference.program.name, run, runner.limits)
    raise BrokenProgramError(
        _("{reference}, which gives the answers, fails the sample {name}.").format(
            reference=reference.program.name, name=sample.name
        ),
        _("Mend it or the sample first."),
        ruling.message if ruling else f"{error.message}\n{error.evidence}".strip(),
    )


def require_rejects_bad_output(checker: CheckerProgram, cases: Sequence[Case]) -> None:
    """Raise unless the checker rejects some well-formed change to one of these right outputs.

    Where nearly every output is right, we may hit on no wrong one. So of a checker that the user named,
    it is enough that it objects to nonsense, unless it seems to print its verdict instead of returning it.
    """
    objects, remarks = False, set[str]()
    with closing(open_checker(checker)) as checking:
        for case in cases:
            changed = [case._replace(output=output) for output in _changed_outputs(case, cases)]
            for ruling in (checking.check([each])[0] for each in changed):
                if isinstance(ruling, Ruling) and not _is_full_pass(ruling):
                    return
                if isinstance(ruling, Ruling):
                    remarks.add(_wording(ruling))
            malformed = checking.check([case._replace(output=output) for output in (b"", NONSENSE)])
            objects |= not all(map(_is_full_pass, malformed))
        if not remarks:  # it crashed on every change, which no solution can pass for a success
            return
        remarks |= {_wording(ruling) for ruling in checking.check(cases) if isinstance(ruling, Ruling)}
    is_lenient = objects and len(remarks) == 1
    if is_lenient and checker.is_named:
        return
    name = checker.program.name
    hint = _(
        "It is called with the files INPUT OUTPUT ANSWER, and has to exit with code 1 for a wrong output."
    )
    if is_lenient:
        hint += "\n" + _("If nearly every output is right, say so by naming it: --checker {name}").format(
            name=name
        )
    raise BrokenProgramError(
        _("The checker {name} accepts any output that it can read.").format(name=name), hint
    )


def _changed_outputs(case: Case, cases: Sequence[Case]) -> Iterator[bytes]:
    """Return outputs of the same form as the right one: several, since some may be right too."""
    right = bytes_of(case.output)
    model = right if right.strip() else b"1 2 3\n"
    given = re.findall(rb"-?\d+", head_of(case.input, _INPUT_HEAD_BYTES))
    numbers = (b"1", b"0", b"1000000007", *given[:_INPUT_NUMBERS])
    others = (output for other in cases if (output := bytes_of(other.output)).strip() and output != right)
    outputs = [
        model.translate(_OTHER_DIGITS if re.search(rb"\d", model) else _OTHER_LETTERS),
        *(re.sub(rb"-?\d+", number, model) for number in numbers),
        *islice(others, _OTHER_OUTPUTS),
    ]
    return (output for output in dict.fromkeys(outputs) if output != right)


def _is_full_pass(ruling: Ruling | BrokenProgramError) -> bool:
    return isinstance(ruling, Ruling) and ruling.accepted and ruling.share == 1


def _wording(ruling: Ruling) -> str:
    """Return the first word of a checker's message, which is where a verdict would stand."""
    return "".join(ruling.message.split()[:1])
