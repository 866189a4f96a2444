"""Programs that use files run unchanged, and never touch the user's."""

from pathlib import Path
from types import SimpleNamespace

import pytest
from support import PRINT_SUM, READ_SUM, build, cpp, linux_only, needs, write

from duipai.errors import DuipaiError
from duipai.model import FileIO, Limits, Request
from duipai.runners.fresh import FreshRunner
from duipai.runners.ladder import Ladder

pytestmark = pytest.mark.usefixtures("folder")
REQUESTS = [Request(b"2\n%d 1\n" % k, k) for k in range(6)]
ANSWERS = [b"%d\n" % (k + 1) for k in range(6)]
REOPEN = 'freopen({}, "r", stdin); freopen({}, "w", stdout);'
JAVA = """import java.io.*; import java.util.*;
class A {{ public static void main(String[] x) throws Exception {{
    Scanner in = new Scanner(new File("{}")); in.nextInt();
    try (PrintWriter out = new PrintWriter("{}")) {{ out.print(in.nextInt() + in.nextInt() + "\\n"); }} }} }}"""
PYTHON = "print(sum(map(int, open({}).read().split()[1:])), file=open({}, 'w'))"


def outputs(program):
    with Ladder(program, Limits()).open() as runner:
        return [run.output.replace(b"\r", b"") for run in runner.run(REQUESTS)]


@pytest.mark.parametrize(
    ("top", "opening"),
    [
        ("", REOPEN.format('"sum.in"', '"sum.out"')),
        ("", REOPEN.format('"1.txt"', '"2.txt"')),
        ("", REOPEN.format('"log.in"', '"log.out"')),
        ("", REOPEN.format('"D:\\\\oi\\\\sum.in"', '"../sum.out"')),
        ('#define FILES(x) freopen(#x ".in", "r", stdin), freopen(#x ".out", "w", stdout)', "FILES(sum);"),
        ("", 'if (fopen("sum.in", "r")) { ' + REOPEN.format('"sum.in"', '"sum.out"') + " }"),
        ("", 'freopen("in", "r", stdin);'),
        ("", 'fputs("noise", fopen("trace.out", "w")); fputs("noise", fopen("my.out", "w"));'),
        ("", 'freopen("debug.txt", "w", stderr); fputs("noise", stderr);'),
        ("", '// freopen("sum.in", "r", stdin);\n'),
    ],
)
def test_freopen_is_connected(top, opening):
    write({"sum.in": "1\n999\n", "1.txt": "1\n999\n"})
    assert outputs(build(cpp(opening + READ_SUM + PRINT_SUM, top))) == ANSWERS


def test_file_streams_with_a_computed_name_are_connected():
    body = 'std::string name = "sum"; std::ifstream in(name + ".in"); std::ofstream out(name + ".out");'
    body += 'int a, b; in >> a >> a >> b; out << a + b << "\\n"; puts("done");'
    assert outputs(build(cpp(body, "#include <fstream>"))) == ANSWERS


@pytest.mark.parametrize("language", ["cpp", "py", pytest.param("java", marks=needs("javac"))])
def test_an_absolute_path_never_reaches_the_users_file(language, tmp_path):
    given, taken = (tmp_path / "sum.in").as_posix(), (tmp_path / "sum.out").as_posix()
    write({given: "1\n999\n", taken: "precious"})
    sources = {
        "cpp": cpp(REOPEN.format(f'"{given}"', f'"{taken}"') + READ_SUM + PRINT_SUM),
        "py": PYTHON.format(repr(given), repr(taken)),
        "java": JAVA.format(given, taken),
    }
    assert outputs(build(sources[language], f"a.{language}")) == ANSWERS
    assert Path(taken).read_text() == "precious"


def test_a_data_file_beside_the_program_is_read_as_itself():
    write({"table.txt": "100"})
    body = READ_SUM + 'int t; fscanf(fopen("table.txt", "r"), "%d", &t); s += t - 100;' + PRINT_SUM
    assert outputs(build(cpp(body))) == ANSWERS


def test_an_old_output_is_never_judged():
    program = build(
        cpp("""if (fgetc(fopen("a.in", "r")) == '!') fputs("1", fopen("a.out", "w")); puts("2");""")
    )
    with FreshRunner(program, Limits(), FileIO("a.in", "a.out")) as runner:
        wrote, forgot = runner.run([Request(b"!"), Request(b".")])
    assert (wrote.output, wrote.output_missing) == (b"1", False)
    assert (forgot.output, forgot.output_missing) == (b"", True)


@linux_only
def test_required_standard_streams_are_not_replaced_by_files():
    program = build(cpp(REOPEN.format('"sum.in"', '"sum.out"') + 'puts("1");'))
    with FreshRunner(program, Limits(), FileIO()) as runner:
        run = runner.run_one(REQUESTS[0])
    assert (run.output, run.files_written) == (b"", ("sum.out",))


@needs("javac")
def test_java_finds_the_input_under_a_name_that_it_joins():
    source = """import java.io.*; class Main { public static void main(String[] x) throws Exception {
        String task = "cows"; PrintWriter out = new PrintWriter(task + ".out");
        out.print(new BufferedReader(new FileReader(task + ".in")).readLine()); out.close(); } }"""
    with Ladder(build(source, "Main.java"), Limits()).open() as runner:
        runs = runner.run([Request(b"%d" % k) for k in range(5)])
    assert [run.output for run in runs] == [b"%d" % k for k in range(5)]


def test_output_is_not_judged_when_the_disk_is_full(monkeypatch):
    program = build(cpp('puts("1");'))
    monkeypatch.setattr("shutil.disk_usage", lambda _path: SimpleNamespace(total=1 << 30, free=0))
    with FreshRunner(program, Limits()) as runner, pytest.raises(DuipaiError, match="is full"):
        runner.run_one(Request())


def test_a_stated_name_is_the_only_one_and_the_other_side_is_guessed():
    program = build(cpp("""char in[9] = "", out[9] = ""; scanf("%s %s", in, out);
        fputs(fopen(in, "r") ? "found" : "missing", fopen(out, "w"));"""))  # fmt: skip

    def output(input_name, output_name, opened):
        with FreshRunner(program, Limits(), FileIO(input_name, output_name, False, True)) as runner:
            return runner.run_one(Request(opened)).output

    assert output("a.in", "a.out", b"a.in a.out") == b"found"
    assert output("a.in", "a.out", b"b.in a.out") == b"missing"
    assert output("a.in", "a.out", b"a.in b.out") == b""
    assert output("a.in", None, b"a.in b.out") == output(None, "a.out", b"b.in a.out") == b"found"


@pytest.mark.parametrize(
    ("name", "source", "used"),
    [
        (
            "a.cpp",
            cpp(REOPEN.format('"D:/oi/input"', '"b.txt"') + READ_SUM + PRINT_SUM),
            (("input",), "b.txt", False),
        ),
        ("a.py", PYTHON.format("'in'", "'out'"), (("in",), "out", False)),
        ("a.py", "print(input())  # 'a.in'", ((), None, True)),
        pytest.param("a.java", JAVA.format("in", "out"), (("in",), "out", False), marks=needs("javac")),
    ],
)
def test_a_run_tells_which_files_it_used(name, source, used):
    with FreshRunner(build(source, name), Limits()) as runner:
        run = runner.run_one(REQUESTS[0])
    assert run.clean and (run.input_files, run.output_file, run.read_stdin) == used


def test_a_traceback_shows_the_source_and_not_the_input():
    with FreshRunner(build("values = [][0]", "a.py"), Limits()) as runner:
        assert b"values = [][0]" in runner.run_one(REQUESTS[0]).errors


LOOPS = {
    "system": ("gen.cpp", cpp("""if (system("TRAP")) return 1;
        for (;;) { puts("next"); fprintf(fopen("t.x", "w"), "%s", argv[1]); fopen("t.y", "w"); system("TRAP"); }""")),
    "os.system": ("gen.py", "import os, sys\nassert not os.system('TRAP')\nwhile True:\n"
        "    file = open('t.x', 'w'); file.write(sys.argv[1]); print('next')\n"
        "    try: os.system('TRAP')\n    except: pass"),
    "subprocess": ("gen.py", "import sys\nfrom subprocess import run\nrun('TRAP'.split(), check=True)\nwhile True:\n"
        "    print('next'); run(['./sol'], input=sys.argv[1], text=True, capture_output=True)"),
    "no loop": ("gen.py", "import subprocess, sys\n"
        "print(int(subprocess.check_output([sys.executable, '-c', 'print(%s)' % sys.argv[1]])), end='')"),
}  # fmt: skip


@pytest.mark.parametrize("loop", LOOPS)
def test_a_loop_is_a_generator_up_to_its_first_command_on_the_input(loop, tmp_path):
    name, source = LOOPS[loop]
    write({"sol.cpp": ""})
    program = build(source.replace("TRAP", f"mkdir {(tmp_path / 'ran').as_posix()}"), name)
    ladder = Ladder(program, Limits(), generating=True)
    methods = ladder.methods
    with ladder.open() as runner:
        runs = runner.run([Request(b"", k, (str(k),)) for k in range(5)])
    assert [(run.clean, run.output) for run in runs] == [(True, b"%d" % k) for k in range(5)]
    assert ladder.methods == methods and not (tmp_path / "ran").exists()
