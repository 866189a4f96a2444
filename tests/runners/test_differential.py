"""Speed never changes an answer: every program gives the same runs by every method."""

import random
import re
import shutil
import subprocess

import pytest
from differential import LIMITS, assert_same_by_every_method, resident_runs, sums
from support import PRINT_SUM, PROGRAMS, READ_SUM, build, cpp, linux_only, needs

from duipai.model import ANY_FILE_IO, MIB, FileIO, Limit, Limits, Request
from duipai.runners.fresh import FreshRunner
from duipai.runners.ladder import Ladder
from duipai.runners.launch import hash_seed_for
from duipai.runners.methods import Method, methods_for
from duipai.toolchains.builder import Builder
from duipai.toolchains.locate import locate
from duipai.toolchains.native import is_rewindable
from duipai.toolchains.scripts import is_rewindable_python, uses_hashes

pytestmark = [linux_only, pytest.mark.usefixtures("folder")]


def built(path):
    if path.suffix == ".java" and not shutil.which("javac"):
        pytest.skip("javac is not installed")
    return Builder().build(locate(path))


@pytest.mark.parametrize("path", sorted((PROGRAMS / "idioms").glob("*.*")), ids=lambda path: path.name)
def test_idiom(path):
    program = built(path)
    requests, answers = sums(600)
    truth = assert_same_by_every_method(program, requests[:4])
    assert [run.output for run in truth] == answers[:4]
    # Leaks show only after hundreds of runs.
    if methods_for(program)[0] is Method.REWIND and not path.name.startswith(("clock", "chrono", "deep")):
        with FreshRunner(program, LIMITS) as fresh:
            fresh.run_one(requests[0])
            assert [run.output for run in resident_runs(fresh, Method.REWIND, requests)] == answers


@pytest.mark.parametrize("case", sorted((PROGRAMS / "cases").iterdir()), ids=lambda path: path.name)
def test_case(case):
    generator, *others = (built(next(case.glob(f"{stem}.*"))) for stem in ("gen", "brute", "sol"))
    drawn = assert_same_by_every_method(
        generator, [Request(b"", k, (str(k),)) for k in range(1, 11)], generating=True
    )
    assert len({run.output for run in drawn}) == 10
    for program in others:
        assert_same_by_every_method(program, [Request(run.output, 1) for run in drawn])


def test_unknown_imports_are_never_rewound():
    assert methods_for(build(cpp(READ_SUM + PRINT_SUM)))[0] is Method.REWIND
    assert methods_for(build(cpp('return chdir("/");', "#include <unistd.h>")))[0] is Method.FORK
    assert methods_for(build("import heapq", "a.py"))[0] is Method.REWIND
    assert methods_for(build("import decimal", "a.py"))[0] is Method.FORK


@pytest.mark.parametrize(
    "source, is_rewound",
    [
        ("import os\nos.write(1, os.read(0, os.fstat(0).st_size))", True),
        ("from os import path\npath.exists('in.txt')", True),
        ("import os\nos.chdir('/')", False),
        ("import os\nother = os\nother.chdir('/')", False),
        ("import os as other\nother.chdir('/')", False),
        ("from os import *", False),
    ],
)
def test_a_script_is_rewound_if_it_uses_os_only_for_its_streams(source, is_rewound):
    assert is_rewindable_python(source) is is_rewound


def test_pages_that_a_run_first_touches_late_are_still_undone():
    body = 'int k; scanf("%d", &k); printf("%d %d\\n", zeros[k * 1024]++, ones[k * 1024]++);'
    program = build(cpp(body, "int zeros[1 << 22], ones[1 << 20] = {1};"))
    draw = random.Random(2)
    pages = [draw.randrange(1024) for _ in range(3000)]
    with FreshRunner(program, LIMITS) as fresh:
        runs = resident_runs(fresh, Method.REWIND, [Request(b"%d" % page) for page in pages])
    assert [run.output for run in runs] == [b"0 %d\n" % (page == 0) for page in pages]


def test_python_state_is_undone():
    source = (
        "import sys, math\nprint(sys.getrecursionlimit(), hasattr(math, 'seen'), math.pi)\n"
        "sys.setrecursionlimit(10**6); math.seen = math.pi = 3; sys.stdout = sys.stderr\n"
    )
    assert_same_by_every_method(build(source, "a.py"), [Request()] * 3)


def test_a_program_that_disagrees_drops_to_the_next_method():
    # It leaves a file behind, which a fresh folder never shows it.
    body = 'FILE *file = fopen("x", "a"); printf("%ld\\n", ftell(file)); fputs("more", file);'
    ladder = Ladder(build(cpp(body)), LIMITS)
    with ladder.open() as runner:
        assert {run.output for run in runner.run([Request()] * 20)} == {b"0\n"}
    assert ladder.methods == [Method.FRESH]


def test_a_crash_costs_a_restart_but_not_the_method():
    ladder = Ladder(build(cpp("if (getchar() == '!') abort();")), LIMITS)
    with ladder.open() as runner:
        runs = runner.run([Request(data) for data in (b".", b".", b".", b"!", b"!", b".")])
    assert [run.crash for run in runs] == [None, None, None, "SIGABRT", "SIGABRT", None]
    assert ladder.methods[0] is Method.REWIND


@pytest.mark.parametrize(
    "ending",
    [
        'puts("b");',
        'write(1, "b\\n", 2);',
        'std::ios::sync_with_stdio(false); std::cout << "b" << std::endl;',
        'puts("b"); fflush(stdout); _exit(0);',
        'system("echo b");',
    ],
)
def test_deferred_flushes_change_no_output(ending):
    program = build(cpp('puts("a"); fflush(stdout);' + ending, "#include <iostream>\n#include <unistd.h>"))
    assert program.may_defer_flushes == (ending == 'puts("b");')
    assert assert_same_by_every_method(program.untimed(), [Request()] * 2)[0].output == b"a\nb\n"


def test_a_c_program_may_have_its_own_read_write_and_access():
    source = """#include <stdio.h>
    int read(void) { int x = 0; scanf("%d", &x); return x; }
    void write(int x) { printf("%d\\n", x); }
    void access(int *x) { *x = read(); }
    int main(void) { int x; freopen("lct.in", "r", stdin); access(&x); write(x); }"""
    runs = assert_same_by_every_method(build(source, "lct.c"), [Request(b"7"), Request(b"8")])
    assert [run.output for run in runs] == [b"7\n", b"8\n"]


@needs("javac")
def test_java_does_not_wait_for_a_daemon():
    source = """class Main { public static void main(String[] x) {
        new java.util.Timer(true); System.out.println(1); } }"""
    assert_same_by_every_method(build(source, "Main.java"), [Request()] * 2)


@pytest.mark.parametrize(
    ("source", "method"),
    [
        ("from collections import Counter\nCounter.seen = 1", Method.FORK),
        ("import collections as c\nC = c.Counter\nC.seen = 1", Method.FORK),
        ("import sys\nsys.stdin = sys.stdin.buffer\nclass Node: pass\nNode.count = 0", Method.REWIND),
    ],
)
def test_python_that_patches_a_library_is_never_rewound(source, method):
    assert methods_for(build(source, "a.py"))[0] is method


STREAM_HEADERS = "#include <fstream>\n#include <iostream>\n#include <unistd.h>\nusing namespace std;"
UNSYNCED = "ios::sync_with_stdio(false);"
# Each is a mistake, which the first number of the input chooses.
STREAM_MISTAKES = [
    UNSYNCED + "int x = -1; cin >> x; cout << x;",
    UNSYNCED + 'cout << "a"; printf("b"); cout << "c" << endl; printf("d");',
    UNSYNCED + 'for (int i = 0; i < 9000; i++) cout << i, printf(" %d", i);',
    UNSYNCED + "cout << string(20000, 'x') << cin.rdbuf()->in_avail();",
    'printf("a"); write(1, "b", 1); fprintf(stderr, "c");',
    'char c = 0; read(0, &c, 1); printf("%d", c);',
    'fflush(stdin); printf("%d", getchar());',
    'printf("a"); fflush(stdout); rewind(stdin); printf("%d", getchar());',
    'printf("lost"); _exit(0);',
    'printf("a"); fclose(stdout); printf("b");',
    'printf("a"); fflush(stdout); close(1); printf("b");',
    'printf("a"); perror("b"); return 3;',
    'printf("a"); fflush(stdout); abort();',
    'wprintf(L"%d", 1); printf("2");',
    UNSYNCED + 'cout << "lost"; fclose(stdout);',
    UNSYNCED + "fclose(stdin); int x = -1; cin >> x; cout << x << ftell(stdout);",
    'freopen("a.in", "r", stdin); printf("%d", getchar());',
]


@pytest.mark.parametrize("opening", ["", 'freopen("a.in", "r", stdin); freopen("a.out", "w", stdout);'])
def test_mistakes_with_streams_show_by_every_method(opening):
    cases = "".join(f"case {k}: {{ {mistake} }} break;" for k, mistake in enumerate(STREAM_MISTAKES))
    start = 'int k; scanf("%d", &k); printf("%d", k); fflush(stdout);'
    program = build(cpp(f"{opening} {start} switch (k) {{ {cases} }}", STREAM_HEADERS))
    assert methods_for(program)[0] is Method.REWIND
    tails = (b" 7", b" 7" * 3000)  # shorter and longer than a buffer
    requests = [Request(b"%d%s" % (k, tail)) for k in range(len(STREAM_MISTAKES)) for tail in tails]
    assert_same_by_every_method(program, requests)


PYTHON_MISTAKES = """import sys
k = int(input())
if k == 0: print(len(sys.stdin.buffer.read()))
if k == 1: print("a", end=""); sys.stdout.buffer.write(b"b")
if k == 2: print("a"); sys.stdout = sys.stderr; print("b")
if k == 3: print("a"); input(); input()
if k == 4: print("a"); exit("b")
if k == 5: print("a"); sys.exit(256)
"""


@pytest.mark.parametrize("more", ["", "if k == 6: print(len(open(0).read()))"], ids=["in memory", "in files"])
def test_pythons_mistakes_show_by_every_method(more):
    requests = [Request(b"%d\n%s" % (k, b"7" * 9000)) for k in range(7)]
    assert_same_by_every_method(build(PYTHON_MISTAKES + more, "a.py"), requests)


@needs("javac")
def test_javas_mistakes_show_by_every_method():
    source = """import java.io.*; class Main { static int calls; public static void main(String[] x) throws Exception {
        int k = System.in.read();
        System.out.println(++calls);
        if (k == 'a') new PrintWriter(System.out).print("lost");
        if (k == 'b') throw new IOException();
        if (k == 'c') try { System.exit(3); } finally { System.out.println("never"); } } }"""
    assert_same_by_every_method(build(source, "Main.java"), [Request(k) for k in (b"a", b"b", b"c", b".")])


def on_every_ladder(program, requests, files=ANY_FILE_IO, limits=LIMITS):
    """The fresh runs, once each method has repeated them behind the ladder's checks and is still trusted."""
    with FreshRunner(program, limits, files) as fresh:
        truth = fresh.run(requests)
    for method in methods_for(program)[:-1]:
        ladder = Ladder(program, limits, files, methods=[method, Method.FRESH])
        with ladder.open() as runner:
            runs = runner.run(requests)
        assert [(run.output, run.exceeded) for run in runs] == [(run.output, run.exceeded) for run in truth]
        assert ladder.methods[0] is method
    return truth


FORGETS_THE_FILE = {
    "a.cpp": cpp("""ofstream out("a.out"); int k = getchar(); cout << "log"; if (k == '.') out << k; else cout << k;""", STREAM_HEADERS),
    "a.py": "out = open('a.out', 'w'); k = ord(input()); print('log'); print(k, end='', file=out if k == 46 else None)",
    "Main.java": """class Main { public static void main(String[] x) throws Exception {
        java.io.PrintStream out = new java.io.PrintStream("a.out"); int k = System.in.read();
        System.out.print("log"); (k == '.' ? out : System.out).print(k); } }""",
}  # fmt: skip


@pytest.mark.parametrize("name", ["a.cpp", "a.py", pytest.param("Main.java", marks=needs("javac"))])
def test_the_console_never_joins_the_output_file(name):
    files = FileIO(None, "a.out", required=False, only_these=True)
    requests = [Request(bytes([k])) for k in b"...!."]
    runs = on_every_ladder(build(FORGETS_THE_FILE[name], name), requests, files)
    assert [run.output for run in runs] == [b"46", b"46", b"46", b"", b"46"]


def test_a_file_that_only_a_late_run_writes_is_found():
    program = build(cpp("""if (getchar() == '!') freopen("a.out", "w", stdout); puts("1");"""))
    with Ladder(program, LIMITS).open() as runner:
        assert {run.output for run in runner.run([Request(bytes([k])) for k in b".....!.."])} == {b"1\n"}


@needs("javac")
def test_a_jvms_memory_counts():
    source = """class Main { public static void main(String[] x) throws Exception {
        if (System.in.read() == '!') for (int[] row : new int[5400][5400]) java.util.Arrays.fill(row, 1); } }"""
    requests = [Request(bytes([k])) for k in b"...!."]
    runs = on_every_ladder(build(source, "Main.java"), requests, limits=Limits(20, 128 * MIB))
    assert [run.exceeded for run in runs] == [None, None, None, Limit.MEMORY, None]


def test_pythons_hashes_follow_the_seed_unless_the_program_is_trusted():
    program = build("print(*set('ab'))", "a.py")
    requests = [Request(b"", seed) for seed in (*range(12), *range(12))]
    outputs = [run.output for run in assert_same_by_every_method(program, requests)]
    assert set(outputs) == {b"a b\n", b"b a\n"} and outputs[:12] == outputs[12:]
    with FreshRunner(program.untimed(), LIMITS) as fresh:
        assert len({run.output for run in fresh.run(requests[:12])}) == 1


def test_a_longer_search_takes_more_hash_seeds():
    short, long = ({hash_seed_for(Request(b"", seed)) for seed in range(count)} for count in (30, 30_000))
    assert 3 <= len(short) <= 6 and len(long) >= 10


@pytest.mark.parametrize(
    ("source", "uses"),
    [
        ("x = {a for a in b}", True),
        ("x = defaultdict(set)", True),
        ("a.keys() - b", True),
        ("x = {1: a - b}", False),
    ],
)
def test_what_may_show_a_hash(source, uses):
    assert uses_hashes(source) == uses


def test_reading_a_source_gives_no_warning(recwarn):
    assert not uses_hashes(r"pattern = '\d'") and not recwarn


def test_a_resident_stack_is_littered_wherever_a_fresh_one_is():
    top = """__attribute__((noinline)) int deepest() { volatile char unset[1 << 18];
        for (int i = 0;; i++) if (unset[i]) return sizeof unset - i; }"""
    program = build(cpp('printf("%d", deepest());', top))
    with FreshRunner(program, LIMITS) as fresh:
        depth = int(fresh.run_one(Request()).output)
        for method in (Method.REWIND, Method.FORK):
            assert (
                min(int(run.output) for run in resident_runs(fresh, method, [Request()] * 3)) >= depth > 1000
            )


def test_the_compilers_own_arithmetic_can_be_rewound():
    assert is_rewindable(
        ["__extendbfsf2", "__gttf2", "__unordtf2", "__divti3", "__floatuntidf", "__muldc3", "__fixdfti"]
    )
    assert not is_rewindable(["__sigsetjmp"])


def test_an_instance_main_stays_resident():
    version = (
        subprocess.run(["javac", "-version"], capture_output=True, text=True).stdout
        if shutil.which("javac")
        else "0"
    )
    if int(re.findall(r"\d+", version)[0]) < 25:
        pytest.skip("it needs Java 25")
    program = build("int calls; void main() { IO.println(IO.readln() + ++calls); }", "a.java")
    runs = assert_same_by_every_method(program, [Request(b"a\nb\n"), Request(b"c\n")])
    assert [run.output for run in runs] == [b"a1\n", b"c1\n"]
