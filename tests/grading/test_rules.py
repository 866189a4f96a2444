"""A solution loses here what it would lose on the package's own judge."""

import os

import pytest
from support import PROGRAMS, cdf, cpp, linux_only, needs, write

import duipai
from duipai.errors import ConfigError

pytestmark = pytest.mark.usefixtures("folder")

NOI = {"data/sum/sum1.in": "7\n", "data/sum/sum1.ans": "7\n"}
PAIR = {"p/1.in": "7\n", "p/1.out": "7\n"}
KATTIS = {"p/data/secret/1.in": "7\n", "p/data/secret/1.ans": "7\n", "p/.timelimit": "5"}
ECHO = 'int k = 0; scanf("%d", &k); printf("%d\\n", k);'
GRADER = '#include <stdio.h>\n#include "f.h"\nint main() { int k; scanf("%d", &k); printf("%d\\n", f(k)); }'


def by_files(reads, writes):
    output = f"open('{writes}', 'w')" if writes else "None"
    return f"print(open('{reads}').read(), file={output})"


def judged(source, files, name="sol.cpp", problem="p", **options):
    write({name: source} | files)
    return duipai.judge(name, problem, jobs=1, **options)


@pytest.mark.parametrize(
    ("source", "noi", "score", "remark"),
    [
        (by_files("sum.in", "./sum.out"), True, 100, ""),
        (by_files("sun.in", "sun.out"), False, 0, "should open sum.in, sum.out"),
        (by_files("sum.in", None), False, 0, "does not name sum.out"),
        (by_files("D:/oi/sum.in", "sum.out"), False, 0, "It opens D:/oi/sum.in"),
        (by_files("Sum.in", "sum.out"), False, 0, "It opens Sum.in"),
        ("print(input())", False, 100, "an NOI judge would give 0"),
        ("print(input())", True, 0, "does not name sum.in, sum.out"),
    ],
    ids=range(7),
)
def test_file_names_count_alike_in_judge_and_contest(source, noi, score, remark):
    alone = judged(source, NOI, "source/a/sum.py", "data/sum", noi=noi)
    [mark] = duipai.contest(trust_code=True, jobs=1, noi=noi).standings[0].marks
    assert (alone.score, mark.score) == (score, score)
    for remarks in (alone.notes, mark.remarks):
        assert remark in "".join(remarks) and bool(remarks) == bool(remark)


@needs("size")
def test_static_memory_counts_under_noi_and_lemon_and_is_pointed_out_elsewhere():
    opening = 'freopen("sum.in", "r", stdin); freopen("sum.out", "w", stdout);'
    source = cpp(opening + ECHO + "big[k] = 1;", top="volatile char big[300 << 20];")
    let_off = judged(source, NOI, "sum.cpp", "data/sum", memory_limit="256m")
    assert let_off.verdict == "AC" and "would give MLE" in let_off.notes[0]
    assert duipai.judge("sum.cpp", "data/sum", memory_limit="256m", noi=True).verdict == "MLE"
    assert judged(source, {"a.cdf": cdf()}, "sum.cpp", "data/sum").verdict == "MLE"


def test_noi_builds_as_cpp14_unless_the_user_gives_flags():
    source = 'static_assert(__cplusplus == 201402L, ""); int main() {}'
    assert judged(source, NOI, "sum.cpp", "data/sum", noi=True).verdict == "WA"
    assert duipai.judge("sum.cpp", "data/sum", noi=True, cxxflags="-std=c++11").verdict == "CE"


@pytest.mark.parametrize(
    ("config", "cxxflags", "verdict"),
    [
        ("config.yml", None, "AC"),
        ("config.yml", "-UONLINE_JUDGE", "WA"),
        ("config.yaml", None, "WA"),
    ],
)
def test_online_judge_is_defined_as_on_the_judge(config, cxxflags, verdict):
    source = cpp('\n#ifndef ONLINE_JUDGE\nfreopen("a.out", "w", stdout);\n#endif\n' + ECHO)
    files = PAIR | {f"p/{config}": "1.in: {score: 100}" if config == "config.yml" else ""}
    assert judged(source, files, cxxflags=cxxflags).verdict == verdict


@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_line_ends_of_other_systems_are_read_as_lf(line_end):
    files = {"p/1.in": f"ab{line_end}c{line_end}", "p/1.out": f"2{line_end}1{line_end}"}
    source = "import sys\nfor line in sys.stdin.buffer: print(len(line) - 1)"
    result = judged(source, files, "sol.py")
    assert result.verdict == "AC" and "read with LF: 1" in result.notes[0]


@pytest.mark.parametrize(
    "files",
    [
        KATTIS | {"p/include/cpp/grader.cpp": GRADER, "p/include/cpp/f.h": "int f(int);"},
        PAIR | {"p/interactive_lib.cpp": GRADER, "p/f.h": "int f(int);"},
        PAIR
        | {"p/init.yml": "signature_grader: {entry: g.c, header: f.h}\ntest_cases: [{in: 1.in, out: 1.out}]"}
        | {"p/g.c": GRADER, "p/f.h": "int f(int);"},
        {
            "p/data/sum/sum1.in": "7",
            "p/data/sum/sum1.ans": "7",
            "p/data/g.cpp": GRADER,
            "p/data/h": "int f(int);",
        }
        | {
            "p/a.cdf": cdf(
                taskType=2,
                grader="g.cpp",
                interactor="h",
                interactorName="f.h",
                standardInputCheck=True,
                standardOutputCheck=True,
            )
        },
        {
            "p/problem.xml": (PROGRAMS / "polygon-grader.xml").read_text(),
            "p/tests/01": "7",
            "p/tests/01.a": "7",
            "p/files/grader.cpp": GRADER,
            "p/files/f.h": "int f(int);",
        },
    ],
    ids=["Kattis", "Luogu", "DMOJ", "LemonLime", "Polygon"],
)
def test_graders_are_linked(files):
    assert judged('#include "f.h"\nint f(int k) { return k; }', files).verdict == "AC"


def test_a_python_driver_imports_the_solution():
    files = KATTIS | {"p/include/python3/main.py": "import sol\nprint(sol.f(int(input())))"}
    assert judged("def f(k): return k", files, "sol.py").verdict == "AC"


def test_a_cms_checker_gives_a_fraction():
    files = {
        "p/task.yaml": "time_limit: 5\nmemory_limit: 256\nn_input: 1\ninfile: ''\noutfile: ''",
        "p/input/input0.txt": "",
        "p/output/output0.txt": "8",
        "p/check/checker.py": "import sys\nb, a = (int(open(f).read()) for f in sys.argv[2:])\nprint(a / b)",
    }
    assert judged("print(2)", files, "sol.py").score == 25


def test_a_configuration_of_an_unknown_layout_is_not_passed_over():
    with pytest.raises(ConfigError, match=r"problem\.json seems to say how to judge"):
        judged("print(input())", PAIR | {"p/problem.json": '{"subtasks": []}'}, "sol.py")
    assert duipai.judge("sol.py", "p", time_limit="5s").verdict == "AC"


@pytest.mark.skipif(os.name == "nt", reason="a program there cannot close its output for good")
def test_a_solution_that_closes_its_output_and_hangs_runs_out_of_time():
    files = KATTIS | {
        "p/problem.yaml": "validation: custom interactive",
        "p/output_validators/v.py": "import sys\nsys.exit(42 if sys.stdin.readline() else 43)",
    }
    source = "import os\nos.close(1)\nwhile True: pass"
    assert judged(source, files, "sol.py", time_limit="0.5s").verdict == "TLE"


def test_a_slow_interactor_does_not_work_off_an_endless_solutions_backlog():
    files = KATTIS | {
        "p/problem.yaml": "validation: custom interactive",
        "p/output_validators/v.py": "import sys, time\nfor _ in sys.stdin: time.sleep(0.01)",
    }
    source = "print('?\\n' * 20000, flush=True)\nwhile True: pass"
    assert judged(source, files, "sol.py", time_limit="0.3s").verdict == "TLE"


@linux_only
def test_a_validator_may_be_a_script_that_is_not_executable():
    write(KATTIS | {"p/input_validators/v.sh": "exit 42"})
    assert duipai.validate("p", jobs=1).valid


def test_validators_are_told_their_arguments():
    rejects = "import sys\nsys.exit({valid} if int(input()) <= int(sys.argv[-1]) else 1)"
    write(KATTIS | {"p/data/secret/test_group.yaml": "input_validator_args: {bounds: [6]}"})
    write({"p/input_validators/bounds.py": rejects.format(valid=42)})
    assert not duipai.validate("p", jobs=1).valid
    write({"q/duipai.toml": "[[subtasks]]\nscore = 50\n" * 2, "q/validator.py": rejects.format(valid=0)})
    write({f"q/tests/{k}-1.{ending}": "2\n" for k in (1, 2) for ending in ("in", "ans")})
    assert [test.objection is None for test in duipai.validate("q", jobs=1).tests] == [False, True]
