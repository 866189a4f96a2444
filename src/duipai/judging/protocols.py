"""The conventions by which judges call a checker or an interactor and read its verdict."""

from enum import StrEnum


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


class InteractorProtocol(StrEnum):
    TESTLIB = "testlib"  # `input tout answer`; whoever failed first decides; a checker may then read `tout`
    HYDRO = "hydro"  # the same call; a failed solution decides, then the start of the interactor's stderr
    KATTIS = "kattis"  # `input answer feedback/ flags`; 42 accepts, 43 rejects; whoever failed first decides
