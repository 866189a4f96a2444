"""A checker that no package describes: how it wants to be called, and whether it can be trusted."""

import re
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from heapq import nsmallest

from duipai.data import head_of, size_of
from duipai.formats.problem import Checker, Problem
from duipai.judging.checkers import Case, CheckerProgram, open_checker
from duipai.judging.discernment import require_discerning
from duipai.judging.protocols import CheckerProtocol
from duipai.judging.rulings import Ruling
from duipai.text import decode
from duipai.toolchains.program import Program
from duipai.toolchains.sources import C_COMMENT

_SNIFFED_BYTES = 1 << 20
_TESTS_TRIED = 5
_OFFERED_SCORE = 10_000  # more than any checker has built in
# A checker that was moved from one judge to another often keeps the old call in a comment.
_COMMENT = rf"(?m){C_COMMENT}|^[ \t]*#(?!define).*"
_SIGNS = {
    r"\bregisterTestlibCmd\s*\(": CheckerProtocol.TESTLIB,
    r"\bregisterLemonChecker\s*\(|\bargv\s*\[\s*5\s*\]|(?i:\bParamStr\s*\(\s*5\s*\))": CheckerProtocol.LEMON,
    r"""(?:open|init|stream\s+\w+)\s*\(\s*["'](?:\./)?user_out["']""": CheckerProtocol.SYZOJ,
}
_ARGUMENTS_OF_MAIN = r"\bmain\s*\([^(),]{1,40},[^(),]{1,40}?\*\s*(\w+)\s*[\[)]"


def vetted(checker: Checker, program: Program, problem: Problem) -> Checker:
    """The checker with its protocol. Raises BrokenProgramError if, called so, it would pass anything."""
    text = decode(head_of(program.source, _SNIFFED_BYTES)) if program.source else ""
    checker = replace(checker, protocol=(protocol := protocol_in(text)))
    if problem.interactor:  # which may do all the rejecting
        return checker
    running = CheckerProgram(program, protocol, files=problem.judge_files)
    smallest = nsmallest(_TESTS_TRIED, problem.tests, key=lambda test: size_of(test.input))
    cases = [Case(test.input, test.answer or b"", test.answer) for test in smallest]
    if protocol is CheckerProtocol.LEMON:
        checker = replace(checker, full_score=_built_in_score(running, cases))
    require_discerning(running, [case._replace(points=checker.full_score or case.points) for case in cases])
    return checker


def protocol_in(source: str) -> CheckerProtocol:
    code = re.sub(_COMMENT, "", source)
    if arguments := re.search(_ARGUMENTS_OF_MAIN, code):
        code = re.sub(rf"\b{arguments[1]}\b", "argv", code)
    return next((way for sign, way in _SIGNS.items() if re.search(sign, code)), CheckerProtocol.TESTLIB)


def _built_in_score(checker: CheckerProgram, cases: Sequence[Case]) -> int | None:
    """What a Lemon checker gives the answers themselves, if it ignores the full score that it is told."""
    with closing(open_checker(checker)) as checking:
        rulings = checking.check([case._replace(points=_OFFERED_SCORE) for case in cases])
    best = max((ruling.share for ruling in rulings if isinstance(ruling, Ruling)), default=0)
    return round(best * _OFFERED_SCORE) if 0 < best < 1 else None
