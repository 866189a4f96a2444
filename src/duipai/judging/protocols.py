"""Lists the conventions by which judges call a checker or an interactor and read its verdict."""

import re
from enum import StrEnum, auto
from typing import NamedTuple

from duipai.toolchains.sources import C_COMMENT

KATTIS_ACCEPTED, KATTIS_REJECTED = 42, 43  # the exit codes of its validators


class CheckerProtocol(StrEnum):
    TESTLIB = "testlib"  # `input output answer`; testlib's prefix on stderr, or else its exit codes
    POLYGON = "polygon"  # the same, but `points x` is x of the test's points
    POLYGON_PERCENT = "polygon-percent"  # the same, but `points x` is always x percent
    HYDRO_TESTLIB = "hydro-testlib"  # the same call; only the start of stderr counts
    LEMON = "lemon"  # `input output answer full-score score-file message-file`
    SYZOJ = "syzoj"  # files `input`, `user_out`, `answer`, `code`; a percentage on stdout
    HUSTOJ = "hustoj"  # `input answer output`; exit code 0 accepts
    CMS = "cms"  # `input answer output`; a fraction on stdout
    QDUOJ = "qduoj"  # `input output`; exit code 0 accepts
    KATTIS = "kattis"  # `input answer feedback/ flags`, the output on stdin; 42 accepts, 43 rejects
    EXIT_CODE = "exit-code"  # `input output answer`; exit code 0 accepts (Timus TESTER, oj)
    HOMEMADE = "home-made"  # as its `HomemadeCall` says; an exit code, a failed assertion or a word rejects


class CasePart(StrEnum):
    """Names one of the three things that a checker may look at."""

    INPUT = auto()
    OUTPUT = auto()
    ANSWER = auto()


class HomemadeCall(NamedTuple):
    """Says where a checker that follows no judge's convention expects each part of a case."""

    arguments: tuple[CasePart | str, ...] = ()
    stdin: CasePart | None = None
    files: tuple[tuple[str, CasePart], ...] = ()  # which it opens by name
    praises: bool = False  # it says AC or the like, and whenever it does not, it has rejected


class InteractorProtocol(StrEnum):
    TESTLIB = "testlib"  # `input tout answer`; whoever failed first decides; a checker may then read `tout`
    HYDRO = "hydro"  # the same call; a failed solution decides, then the start of the interactor's stderr
    KATTIS = "kattis"  # `input answer feedback/ flags`; 42 accepts, 43 rejects; whoever failed first decides


# A checker that was moved from one judge to another often keeps the old call in a comment.
_COMMENT = rf"(?m){C_COMMENT}|^[ \t]*#(?!define).*"
_SIGNS = {
    r"\bregisterTestlibCmd\s*\(": CheckerProtocol.TESTLIB,
    r"\bregisterLemonChecker\s*\(|\bargv\s*\[\s*5\s*\]|(?i:\bParamStr\s*\(\s*5\s*\))": CheckerProtocol.LEMON,
    r"""(?:open|init|stream\s+\w+)\s*\(\s*["'](?:\./)?user_out["']""": CheckerProtocol.SYZOJ,
}
_ARGUMENTS_OF_MAIN = r"\bmain\s*\([^(),]{1,40},[^(),]{1,40}?\*\s*(\w+)\s*[\[)]"


def protocol_in(source: str) -> CheckerProtocol:
    """Return how a checker that no package describes wants to be called, as its source shows."""
    code = re.sub(_COMMENT, "", source)
    if arguments := re.search(_ARGUMENTS_OF_MAIN, code):
        code = re.sub(rf"\b{arguments[1]}\b", "argv", code)
    return next((way for sign, way in _SIGNS.items() if re.search(sign, code)), CheckerProtocol.TESTLIB)
