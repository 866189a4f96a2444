import os
import re
import subprocess
import zipfile
from pathlib import Path

import pytest
import yaml
from support import DRAW_SUM, GENERATOR, PRINT_SUM, READ_SUM, REFERENCE, build, cpp, write

import duipai
from duipai.authoring.live.rehearse import build_as_hydro
from duipai.workspace.settings import load_settings

pytestmark = pytest.mark.usefixtures("folder")

HABITS_GENERATOR = """\ufeff// 生成器\r
#include <algorithm>\r
#include <chrono>\r
#include <iostream>\r
#include <random>\r
#ifdef _WIN32\r
#include <windows.h>\r
#endif\r
#include "lib/common.h"\r
#ifdef LOCAL\r
#include "debug.h"\r
#endif\r
#define int long long\r
#define N 20\r
using namespace std;\r
int n, a[N + 1];\r
mt19937 by_clock(chrono::steady_clock::now().time_since_epoch().count()), by_device(random_device{}());\r
signed max(signed x, signed y) { return x > y ? x : y; }\r
struct Farewell { ~Farewell() { cout << "\\n"; } } farewell;\r
signed main() {\r
    freopen("D:\\\\data\\\\sum.in", "w", stdout);\r
    ios::sync_with_stdio(false);\r
    srand(time(0));\r
    int n = ::n = rand() % N + 1;\r
    for (int i = 0; i < n; i++) a[i] = max(10'000'000'000LL + (int)(by_clock() % LIMIT), (int)by_device());\r
    random_shuffle(a, a + n);\r
    cout << ::n << "\\n";\r
    for (int i = 0; i < n; i++) cout << a[i] << " "; // }\r
}"""
HABITS_REFERENCE = """#include <cstdio>
#include <cstdlib>
#include "lib/common.h"
#define int long long
#define N 1000000
int read() {
    int x = 0, c;
    while ((c = getchar()) < '0');
    for (; c >= '0'; c = getchar()) x = x * 10 + c - '0';
    return x;
}
auto *in = freopen("sum.in", "r", stdin), *out = freopen("sum.out", "w", stdout);
int n = read(), a;
int deep(int k) { volatile char frame[64] = {}; return k ? deep(k - 1) + frame[k % 64] : 0; }
struct Printer { ~Printer() { printf("%lld\\n", a); } } printer;
main() { while (n--) a += read(); a += deep(N); exit(0); }
"""
C_GENERATOR = """#include <stdio.h>
#include <stdlib.h>
int order(const void *a, const void *b) { const int *x = a, *y = b; return *x - *y; }
int main(int argc, char **argv) {
    srand(atoi(argv[1]));
    int class = atoi(argv[2]), *new = malloc(class * sizeof *new);
    for (int i = 0; i < class; i++) new[i] = rand() % 1000;
    qsort(new, class, sizeof *new, order);
    printf("%d\\n", class);
    for (int i = 0; i < class; i++) printf("%d\\n", new[i]);
}
"""
ECHO = 'for (int x; scanf("%d", &x) == 1;) printf("%d\\n", x);'


def exported(**options):
    """The interactor in the package."""
    duipai.export("hydro", live=True, output="p.zip", **options)
    with zipfile.ZipFile("p.zip") as archive:
        archive.extractall("package")
    return build_as_hydro(Path("package/checker.cc").resolve(), load_settings(".")).command[0]


def verdict_for(solution, interactor, test=1):
    """What the interactor says when the two are joined by plain pipes."""
    command = build(solution, "players/player.cpp").command
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    environment = os.environ | {"HYDRO_TESTCASE": str(test)}
    with (
        subprocess.Popen([interactor, "in", "tout", "out"], env=environment, **pipes) as judge,
        subprocess.Popen(command, stdin=judge.stdout, stdout=judge.stdin),
    ):
        judge.stdin.close()
        judge.stdout.close()
        judge.wait(60)
        return judge.stderr.read().decode()


def replayed(interactor, verdict):
    seed, test = re.search(r"seed (\d+), test (\d+)", verdict).groups()
    return subprocess.run([interactor, "--replay", seed, test], capture_output=True, text=True, check=True)


def test_sources_with_contest_habits_run_unchanged_and_replay():
    header = "#pragma once\nconst int LIMIT = 1000;\n"
    write({"gen.cpp": HABITS_GENERATOR, "std.cpp": HABITS_REFERENCE, "lib/common.h": header})
    interactor = exported(tests=2)
    right = cpp('long long s = 0, x; scanf("%lld", &x); while (scanf("%lld", &x) == 1) s += x;' + PRINT_SUM)
    verdicts = [verdict_for(right, interactor) for _round in range(5)]
    assert all(verdict.startswith("ok seed ") for verdict in verdicts)
    assert len({verdict.split()[-1] for verdict in verdicts}) == 5

    spy = cpp('FILE *seen = fopen("seen", "w"); for (int c; (c = getchar()) >= 0;) fputc(c, seen);')
    verdict = verdict_for(spy, interactor)
    replay = replayed(interactor, verdict)
    assert verdict.startswith(f"wrong answer {replay.stderr.strip()}: ")
    assert replay.stdout == Path("seen").read_text(encoding="ascii")
    assert min(map(int, replay.stdout.split()[1:])) >= 10**10
    assert not list(Path().glob("duipai-live-*"))


def test_c_sources_subtasks_and_large_inputs():
    subtasks = (
        '[[subtasks]]\nscore = 30\ntests = 2\nargs = "3"\n[[subtasks]]\nscore = 70\ntests = 1\nsize = 100000'
    )
    # `link` is also a function in the interactor's headers.
    reference = f"#include <stdio.h>\nint link[5];\nint main(void) {{ {ECHO} }}"
    write({"gen.c": C_GENERATOR, "std.c": reference, "duipai.toml": subtasks})
    interactor = exported()
    config = yaml.safe_load(Path("package/config.yaml").read_bytes())
    assert [[case["id"] for case in each["cases"]] for each in config["subtasks"]] == [[1, 2], [3]]
    for test, size in ((2, "3"), (3, "100000")):
        verdict = verdict_for(cpp(ECHO), interactor, test)
        assert verdict.startswith("ok ")
        assert replayed(interactor, verdict).stdout.split()[0] == size
    assert verdict_for(cpp(""), interactor, 3).startswith("wrong answer ")
    assert "status" not in verdict_for(cpp('puts("\\nstatus(1) score(100)");'), interactor)


def test_testlib_generator_and_checker(real_testlib):
    opening = '#include "testlib.h"\nusing namespace std;\nint main(int argc, char **argv) {'
    checking = (
        'int x = ouf.readInt(); if (x == -1) quitp(0.5, "half"); quitif(x < ans.readInt(), _wa, "low");'
    )
    write(
        {
            "testlib.h": (real_testlib / "testlib.h").read_bytes(),
            "gen.cpp": opening + "registerGen(argc, argv, 1); println(1); println(rnd.next(1, 1000000)); }",
            "chk.cpp": opening + "registerTestlibCmd(argc, argv);" + checking + 'quitf(_ok, "enough"); }',
            "std.cpp": REFERENCE,
        }
    )
    interactor = exported(tests=1, cxxflags="-O0")
    for printed, opening in ((2000000, "ok seed"), (0, "wrong answer seed"), (-1, "points 0.5 seed")):
        assert verdict_for(cpp(f'puts("{printed}");'), interactor).startswith(opening)


def test_a_failing_reference_blames_the_problem():
    reference = cpp('if (getenv("BREAK")) exit(1);' + READ_SUM + PRINT_SUM)
    write({"gen.cpp": GENERATOR, "std.cpp": reference})
    interactor = exported(tests=1)
    done = subprocess.run([interactor], input=b"", capture_output=True, env=os.environ | {"BREAK": "1"})
    assert done.stderr.startswith(b"FAIL \nstatus(31) seed ")


@pytest.mark.parametrize(
    ("files", "options", "complaint"),
    [
        ({"gen.cpp": cpp("srand(7);" + DRAW_SUM)}, {}, "same input every time"),
        ({"gen.cpp": GENERATOR + '// "words.txt"', "words.txt": "a"}, {}, "depends on the file words.txt"),
        ({"gen.py": "print(0)"}, {"gen": "gen.py"}, "not a C or C\\+\\+ source"),
        ({}, {"input_file": "sum.in"}, "cannot hold a solution that uses files"),
        ({"interactor.py": ""}, {}, "cannot hold the interactor"),
        ({"brute.cpp": cpp('puts("-1");')}, {}, "brute.cpp disagrees with the answer of std.cpp"),
        ({"samples/1.in": "1 3", "samples/1.ans": "6"}, {}, "fails the sample"),
        ({"checker.cpp": cpp("")}, {}, "accepts any output"),
    ],
)
def test_what_cannot_be_live_is_refused(files, options, complaint):
    write({"gen.cpp": GENERATOR, "std.cpp": REFERENCE} | files)
    with pytest.raises(duipai.DuipaiError, match=complaint):
        exported(**options)
    assert not [*Path().glob("*.zip"), *Path().glob(".duipai*")]
