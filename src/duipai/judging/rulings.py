"""Reads what a checker or an interactor decided from how it ended. Nothing here starts a process."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from duipai.comparing.difference import Difference
from duipai.comparing.tolerance import number_in
from duipai.data import head_of
from duipai.errors import BrokenProgramError
from duipai.i18n import _, in_a_row
from duipai.judging.protocols import KATTIS_ACCEPTED, KATTIS_REJECTED, CheckerProtocol
from duipai.judging.verdicts import describe_ending
from duipai.model import Limits, Run, Verdict
from duipai.text import printable

MOST_MESSAGE_BYTES = 1000
_TESTLIB_FAIL = 3
_TESTLIB_REJECTIONS = (1, 2, 4, 5, 8)  # 4, 5 and 8 come from its build options
_POINTS_DIGITS = 9  # testlib prints ten decimals, so a third of 100 comes out a little short
_PARTIAL = rb"(?:points |partially correct \()(?P<amount>[-+.e\d]+)"
# Whatever its exit code, a checker that says this has not accepted.
_SAYS_WRONG = r"(?i)\s*(?:(?:wa|wrong|incorrect)\b|答案错误)".encode()
_BLAMES = r"(?i)\b(?:wa|wrong|incorrect|fail\w*|mismatch|differ(?:s|ent)?)\b|错误|不正确".encode()
_PRAISES = r"(?i)\b(?:ac|ok|accepted|correct|passed)\b|正确".encode()
_FAILED_ASSERTION = rb"Assertion.*failed|AssertionError"
# These runtimes end a crashed program with an exit code that testlib uses for a wrong answer.
_UNCAUGHT_EXCEPTION = (
    rb'(?m)^(?:  File ".*", line \d+|Exception in thread "|goroutine \d+ \[|Node\.js v\d'
    rb"|Runtime error \d+ at \$)"
)


class Ruling(NamedTuple):
    """Says what a comparison, a checker or an interactor decided about one output."""

    accepted: bool
    share: float  # of the test's points
    message: str = ""
    difference: Difference | None = None  # only from a built-in comparison

    @property
    def verdict(self) -> Verdict:
        return Verdict.AC if self.accepted else Verdict.WA


class NoRuling(NamedTuple):
    """Says why a checker or an interactor gave no ruling that can be trusted."""

    reason: str
    hidden_by_hydro: bool = False  # Hydro would show a wrong answer
    evidence: str = ""


ACCEPTED = Ruling(True, 1)
UNDECIDED = Ruling(True, 1, "undecided")  # the output differs from the answer, but several are right


def read_ruling(
    protocol: CheckerProtocol, run: Run, limits: Limits, notes: Mapping[str, bytes], points: float
) -> Ruling | NoRuling:
    """Read a program's ruling. `notes` holds the files that it left, and `points` is the test's worth."""
    ruling: Ruling | NoRuling
    if fault := _breakdown(run, limits):
        hidden = protocol in (CheckerProtocol.HUSTOJ, CheckerProtocol.QDUOJ) or (
            protocol is CheckerProtocol.HYDRO_TESTLIB and not run.exceeded and bool(run.errors.strip())
        )
        ruling = fault._replace(hidden_by_hydro=hidden)
    else:
        ruling = _by_protocol(protocol, run, notes, points)
    if isinstance(ruling, NoRuling):
        said = notes.get("judgeerror.txt") or run.errors
        return ruling._replace(evidence=_message(said[-MOST_MESSAGE_BYTES:]))
    return ruling


def read_homemade_ruling(run: Run, limits: Limits, praises: bool) -> Ruling | NoRuling:
    """Read the verdict of a checker that was written for a person to watch. `praises` is as in its call."""
    said = head_of(run.output, MOST_MESSAGE_BYTES) + run.errors
    if re.search(_FAILED_ASSERTION, run.errors):
        return _wholly(False, said)
    if fault := _breakdown(run, limits):
        return fault._replace(evidence=_message(run.errors))
    is_content = re.search(_PRAISES, said) if praises else not run.exit_code
    return _wholly(bool(is_content) and not re.search(_BLAMES, said), said)


def broken(message: str, fault: NoRuling) -> BrokenProgramError:
    hint = _("The solution was not judged on this test.")
    if fault.hidden_by_hydro:
        hint = _(
            "Hydro would hide this fault and show a wrong answer. The solution was not judged on this test."
        )
    return BrokenProgramError(in_a_row(message, fault.reason), hint, fault.evidence)


def lemon_full_score(points: float) -> int:
    """Return the full score for a Lemon checker, which counts in whole points: 100 if the test has none."""
    return int(points) if points >= 1 and points % 1 == 0 else 100


def _by_protocol(
    protocol: CheckerProtocol, run: Run, notes: Mapping[str, bytes], points: float
) -> Ruling | NoRuling:
    match protocol:
        case CheckerProtocol.TESTLIB:
            return _by_testlib(run)
        case CheckerProtocol.POLYGON:
            return _by_testlib(run, points)
        case CheckerProtocol.POLYGON_PERCENT:
            return _by_testlib(run, 100)
        case CheckerProtocol.HYDRO_TESTLIB:
            return _by_testlib_as_hydro(run, points)
        case CheckerProtocol.KATTIS:
            return _by_kattis(run, notes, points)
        case CheckerProtocol.LEMON:
            return _by_score(
                run, notes.get("score", b""), lemon_full_score(points), notes.get("message", b"")
            )
        case CheckerProtocol.SYZOJ:
            return _by_score(run, head_of(run.output, MOST_MESSAGE_BYTES), 100, run.errors)
        case CheckerProtocol.CMS:
            return _by_score(run, head_of(run.output, MOST_MESSAGE_BYTES), 1, run.errors)
        case _:
            return _by_exit_code(run)


def _breakdown(run: Run, limits: Limits) -> NoRuling | None:
    if run.exceeded or run.crash:
        return NoRuling(describe_ending(run, limits))
    if run.exit_code and re.search(_UNCAUGHT_EXCEPTION, run.errors):
        return NoRuling(_("It crashed with an uncaught exception."))
    return None


def _by_testlib(run: Run, full_score: float | None = None) -> Ruling | NoRuling:
    """Read testlib's verdict. `points x` is x of the full score, or else a fraction or a percentage."""
    # `_pc(n)` exits with n, so the prefix is read before the exit code is trusted.
    partial = re.search(b"(?m)^" + _PARTIAL, run.errors)
    if partial and (amount := number_in(partial["amount"])) is not None:
        is_percentage = partial[0].startswith(b"partially")
        if is_percentage or full_score is None:
            return _partly(amount / 100 if is_percentage or amount > 1 else amount, _said(run))
        share = round(amount / full_score, _POINTS_DIGITS) if full_score else 1
        return Ruling(share >= 1, share, _message(_said(run)))
    if run.exit_code in _TESTLIB_REJECTIONS or re.match(rb"wrong (answer|output format) ", run.errors):
        return _wholly(False, _said(run))
    if run.errors.startswith(b"FAIL "):
        return _said_fail()
    if run.exit_code:
        return _unexpected_exit(run)
    return _wholly(not re.match(_SAYS_WRONG, _said(run)), _said(run))


def _by_testlib_as_hydro(run: Run, points: float) -> Ruling | NoRuling:
    partial = re.match(_PARTIAL, run.errors)
    if partial and (amount := number_in(partial["amount"])) is not None:
        share = amount / 100 if amount > 1 else amount
        ruling = Ruling(share == 1 and partial[0].startswith(b"points"), share, _message(run.errors))
    elif re.match(rb"(ok|wrong answer|wrong output format) ", run.errors):
        ruling = _wholly(run.errors.startswith(b"ok"), run.errors)
    elif run.errors.startswith(b"FAIL "):
        return _said_fail()._replace(hidden_by_hydro=True)
    elif run.exit_code and not run.errors.strip():
        return _unexpected_exit(run)
    else:
        return NoRuling(_('Its stderr does not start with a verdict such as "ok " or "wrong answer ".'), True)
    return _with_hydro_overrides(ruling, run.errors, points)


def _with_hydro_overrides(ruling: Ruling, errors: bytes, points: float) -> Ruling:
    """Hydro obeys `status(N)` and `score(N)` at the start of a line of the message."""
    message = re.sub(rb"\A(wrong answer|wrong output format|partially correct \S+) ", b"", errors)
    for chain in re.findall(rb"(?m)^(?: *(?:status|score)\(\d{1,9}\))+", message):
        for name, value in re.findall(rb"(\w+)\((\d+)\)", chain):
            if name == b"status":
                ruling = ruling._replace(accepted=int(value) == 1)
            elif points:
                ruling = ruling._replace(share=int(value) / points)
    return ruling


def _by_kattis(run: Run, notes: Mapping[str, bytes], points: float) -> Ruling | NoRuling:
    if run.exit_code not in (KATTIS_ACCEPTED, KATTIS_REJECTED):
        return NoRuling(_("It exited with code {code}, not 42 or 43.").format(code=run.exit_code))
    message = notes.get("judgemessage.txt") or notes.get("teammessage.txt") or run.errors
    ruling = _wholly(run.exit_code == KATTIS_ACCEPTED, message)
    for name, whole in (("score.txt", points), ("score_multiplier.txt", 1)):
        if name in notes and whole:
            score = number_in(notes[name].strip())
            return _no_score() if score is None else ruling._replace(share=score / whole)
    return ruling


def _by_score(run: Run, written: bytes, full_score: float, message: bytes) -> Ruling | NoRuling:
    if run.exit_code:
        return _unexpected_exit(run)
    score = number_in(b"".join(written.split()[:1]))
    if score is None or score < 0:
        return _no_score()._replace(hidden_by_hydro=True)
    return _partly(score / full_score, message)


def _by_exit_code(run: Run) -> Ruling | NoRuling:
    if run.exit_code == _TESTLIB_FAIL and run.errors.startswith(b"FAIL "):
        return _said_fail()
    return _wholly(run.exit_code == 0, _said(run))


def _wholly(accepted: bool, message: bytes) -> Ruling:
    return Ruling(accepted, float(accepted), _message(message))


def _partly(share: float, message: bytes) -> Ruling:
    return Ruling(share >= 1, min(max(share, 0), 1), _message(message))


def _said(run: Run) -> bytes:
    return run.errors.strip() or head_of(run.output, MOST_MESSAGE_BYTES)


def _message(text: bytes) -> str:
    return printable(text[:MOST_MESSAGE_BYTES].strip().replace(b"\r\n", b"\n"))


def _said_fail() -> NoRuling:
    return NoRuling(_("It said FAIL: the input, the answer or the program itself is at fault."))


def _unexpected_exit(run: Run) -> NoRuling:
    return NoRuling(_("It exited with code {code}, which is not a verdict.").format(code=run.exit_code))


def _no_score() -> NoRuling:
    return NoRuling(_("It gave no score that can be read."))
