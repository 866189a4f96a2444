import pytest
from support import write

import duipai
from duipai.errors import BrokenProgramError
from duipai.judging.protocols import protocol_in

SAME = "import sys; argv = sys.argv; same = open({}).read().split() == open({}).read().split()\n"
BY_ARGUMENTS = SAME.format("argv[2]", "argv[3]")


def judged(checker):
    write({f"{k}.{ending}": f"{k}\n" for k in range(1, 5) for ending in ("in", "out")})
    write({"spj.py": checker, "sol.py": "k = int(input()); print(k + (k == 3))"})
    return duipai.judge("sol.py")


@pytest.mark.parametrize(
    ("source", "protocol"),
    [
        ("int main(int c, char **v) { ofstream s(v[5]); }", "lemon"),
        ('int main(int n, char* args[]) { fopen(args[ 5 ], "w"); }', "lemon"),
        ("// registerTestlibCmd(argc, argv);\nregisterLemonChecker(argc, argv);", "lemon"),
        ("assign(f, paramstr(5));", "lemon"),
        ("registerTestlibCmd(argc, argv); /* registerLemonChecker(argc, argv); */", "testlib"),
        ("int v[5]; int main(int argc, char **argv) { return v[4]; }", "testlib"),
        ("# on Lemon: argv[5]\nimport sys", "testlib"),
        ('int main() { ifstream out("user_out"); }', "syzoj"),
    ],
)
def test_a_source_shows_its_protocol(source, protocol):
    assert protocol_in(source) == protocol


@pytest.mark.parametrize(
    ("checker", "score"),
    [
        (BY_ARGUMENTS + "open(argv[5], 'w').write(argv[4] if same else '0')", 75),
        (BY_ARGUMENTS + "open(argv[5], 'w').write('10' if same else '0')", 75),
        (BY_ARGUMENTS + "open(argv[5], 'w').write('100' if same else '40')", 85),
        (SAME.format("'user_out'", "'answer'") + "print(100 * same)", 75),
    ],
    ids=["lemon", "lemon out of 10", "lemon out of 100", "syzoj"],
)
def test_a_checker_of_another_judge_is_called_its_way(folder, checker, score):
    result = judged(checker)
    assert ([test.verdict for test in result.tests], result.score) == (["AC", "AC", "WA", "AC"], score)


@pytest.mark.parametrize(
    "checker",
    [
        "pass",
        BY_ARGUMENTS + "print('same' if same else 'other')",
        "import sys; a, b = (int(open(path).read()) for path in sys.argv[2:]); print(a == b)",
    ],
    ids=["silent", "prints", "prints or crashes"],
)
def test_a_checker_that_rejects_nothing_is_refused(folder, checker):
    with pytest.raises(BrokenProgramError, match="accepts any output"):
        judged(checker)
