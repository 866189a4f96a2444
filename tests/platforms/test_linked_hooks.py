"""Seeding and file I/O where no library can be preloaded."""

import os

import pytest
from support import PRINT_SUM, READ_SUM, build, cpp, lay_out, needs, write

import duipai
from duipai.errors import CompileError
from duipai.model import Limits, Request, Verdict
from duipai.runners.fresh import FreshRunner
from duipai.runners.ladder import Ladder
from duipai.runners.methods import Method
from duipai.toolchains.builder import Builder
from duipai.toolchains.locate import locate
from duipai.toolchains.tools import find_tool

HEADERS = (
    "#include <chrono>\n#include <random>\n#include <sys/time.h>\n#include <unistd.h>\nusing namespace std;\n"
)
DRAWS = [
    "early",
    "time(0)",
    "clock()",
    "getpid()",
    "rand()",
    "chrono::steady_clock::now().time_since_epoch().count()",
    "chrono::system_clock::now().time_since_epoch().count()",
    "random_device()()",
    "[] { timeval t; gettimeofday(&t, 0); return t.tv_usec; }()",
    "[] { time_t t = time(0); while (time(0) == t) {} return t; }()",
]


def run(program, data=b"", limits=None):
    with FreshRunner(program, limits or Limits()) as runner:
        return runner.run_one(Request(data, 1))


def test_every_draw_follows_the_seed(linked):
    body = "".join(f'printf("%u\\n", (unsigned)({draw}));' for draw in DRAWS)
    program = linked(cpp(body, HEADERS + "time_t early = time(0);"))
    with Ladder(program, Limits(), generating=True).open() as runner:
        outputs = [run.output for run in runner.run([Request(b"", seed) for seed in (1, 2, 3) * 2])]
    assert program.follows_seed and not program.preload
    assert outputs[:3] == outputs[3:]
    columns = zip(*map(bytes.split, outputs[:3]), strict=True)
    assert [draw for draw, column in zip(DRAWS, columns, strict=True) if len(set(column)) == 1] == []


def assert_served(program, method):
    ladder = Ladder(program, Limits(10))
    with ladder.open() as runner:
        runs = runner.run([Request(b"%d" % k, k, (str(k),)) for k in range(6)])
        assert [run.output for run in runs] == [b"%d %d 1" % (k, k) for k in range(6)]
        assert ladder.methods[0] is method and runs[-1].output_file is None  # which only a fresh run tells


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot fork")
def test_the_linked_server_forks_before_the_programs_constructors(linked):
    top = 'int first(int k) { freopen("a.in", "r", stdin); scanf("%d", &k); return k; }'
    top += "int k = first(0), calls;"
    body = 'freopen("a.out", "w", stdout); printf("%d %s %d", k, argv[1], ++calls);'
    assert_served(linked(cpp(body, top)), Method.FORK)


SCRIPT = "import sys\nopen('a.out', 'w').write(open('a.in').read() + ' ' + sys.argv[1] + ' 1')"
CLASS = """class Main { static int calls; public static void main(String[] x) throws Exception {
    int k = new java.util.Scanner(new java.io.File("a.in")).nextInt();
    new java.io.PrintStream("a.out").print(k + " " + x[0] + " " + ++calls); } }"""


@pytest.mark.skipif(os.name == "nt", reason="it stands in for macOS")
@pytest.mark.parametrize(
    ("name", "source", "method"),
    [
        ("a.py", SCRIPT, Method.REWIND),
        ("a.py", "import decimal\n" + SCRIPT, Method.FORK),
        pytest.param("Main.java", CLASS, Method.REWIND, marks=needs("javac")),
    ],
)
def test_python_and_java_are_served_without_linuxs_calls(not_linux, folder, name, source, method):
    assert_served(build(source, name), method)


def test_what_a_solution_measures_stays_true(linked):
    body = "auto a = chrono::steady_clock::now(); usleep(60000); auto gone = chrono::steady_clock::now() - a;"
    body += 'printf("%d", gone >= chrono::milliseconds(30) && gone < chrono::seconds(30));'
    assert run(linked(cpp(body, HEADERS))).output == b"1"


def test_files_by_any_path_stay_in_the_private_folder(linked, tmp_path):
    precious = tmp_path / "sum.out"
    precious.write_bytes(b"the user's own")
    body = 'char name[99]; sprintf(name, "D:/oi/%s%c%s", "sum", 46, "in"); freopen(name, "r", stdin);'
    body += f'int n; scanf("%d", &n); std::ofstream("{precious.as_posix()}") << 2 * n << "\\n";'
    assert run(linked(cpp(body, "#include <fstream>")), b"21\n").output == b"42\n"
    assert precious.read_bytes() == b"the user's own"


def test_the_program_may_use_the_hooks_names(linked):
    source = "#include <stdio.h>\nint time = 1, clock = 2, open = 3; void access(int x) { time = 9; }\n"
    source += 'int main() { fopen("a.in", "r"); printf("%d", time + clock + open); }'
    assert run(linked(source, "program.c")).output == b"6"


def test_a_deep_recursion_fits_and_an_endless_one_is_stopped(linked):
    top = "int down(int n) { volatile char pad[100]; pad[0] = 1;"
    top += "int below = n ? down(n - 1) : 0; return below + pad[0]; }"
    program = linked(cpp('int n; scanf("%d", &n); printf("%d", down(n));', top))
    assert run(program, b"1000000").output == b"1000001"
    endless = run(program, b"-1", Limits(memory_bytes=64 << 20))
    assert endless.crash or endless.exceeded


def test_a_header_stands_in_for_gccs_and_that_is_said(libcxx, not_linux, folder):
    body = 'vector<int> v{12, -18}; assert(v.empty()); cout << abs(__gcd(v[0], v[1])) << __lg(9LL) << "\\n";'
    body += "__gcd((short) 4, (short) 6), __gcd((__int128) 4, (__int128) 6);"
    source = f"#include <bits/stdc++.h>\nusing namespace std;\nint main() {{ {body} }}\n"
    write({"first.cpp": "// precompiled\n" + source, "later.cpp": "#define NDEBUG\n" + source})
    first, later = (Builder(libcxx).build(locate(name)) for name in ("first.cpp", "later.cpp"))
    assert run(first).crash == "SIGABRT" and run(later).output == b"63\n"
    assert "bits/stdc++.h" in first.notes[0]


@pytest.mark.parametrize("encoding", ["gbk", "utf-8"])
def test_a_compilers_message_is_readable(folder, encoding):
    if encoding == "gbk" and find_tool(["g++"]).is_clang:
        pytest.skip("Clang escapes what is not UTF-8")
    with pytest.raises(CompileError) as caught:
        build('#error "这里还没有写完，请先补上读入"\n'.encode(encoding))
    assert "这里还没有写完" in caught.value.evidence


def test_a_search_with_a_contests_flags_on_a_compiler_like_apples(libcxx, not_linux, folder):
    lay_out({"sol.cpp": "#include <bits/stdc++.h>\n" + cpp(READ_SUM + "s += s > 3000;" + PRINT_SUM)})
    flags = f"{libcxx.cxxflags} -static"
    result = duipai.stress(folder, compiler=libcxx.compiler, cxxflags=flags, seed=1, no_audit=True)
    assert result.verdict is Verdict.WA and any("bits/stdc++.h" in note for note in result.notes)
