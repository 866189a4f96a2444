import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import GENERATOR, PRINT_SUM, READ_SUM, REFERENCE, built, cpp, duipai_json, linux_only, write

import duipai
from duipai.authoring.embed import inside
from duipai.authoring.judges import comparison_code
from duipai.comparing.comparison import Comparison
from duipai.comparing.named import parse_comparison
from duipai.comparing.whitespace import Spacing
from duipai.formats.recognition import open_problem
from duipai.grading.judge import judge
from duipai.model import MIB, FileIO

pytestmark = pytest.mark.usefixtures("folder")

TARGETS = ["hydro", "luogu", "kattis", "lemon", "timus"]
TESTS = {"tests/1.in": "1 5\n", "tests/1.ans": "5\n", "tests/2.in": "2 4 4\n", "tests/2.ans": "8\n"}
SUBTASKS = "[[subtasks]]\nscore = 30\n[[subtasks]]\nscore = 70\n"
IN_SUBTASKS = {"tests/1-1.in": "1 5\n", "tests/1-1.ans": "5\n"} | {
    name.replace("/", "/2-"): content for name, content in TESTS.items()
}
FIVE = cpp('puts("5");')
AT_LEAST = cpp(
    'double found, wanted; fscanf(fopen(argv[3], "r"), "%lf", &wanted);'
    'if (fscanf(fopen(argv[2], "r"), "%lf", &found) < 1 || found < wanted) exit(REJECT);',
    top='#include "codes.h"',
)
NEEDS_CPP17 = {"checker.cpp": AT_LEAST, "codes.h": "#include <optional>\n#define REJECT *std::optional(1)"}
INTERACTOR = cpp(
    'int n, x, s = 0; FILE *in = fopen(argv[1], "r"); fscanf(in, "%d", &n); printf("%d\\n", n);'
    'while (n-- && fscanf(in, "%d", &x)) s += x, printf("%d\\n", x); fflush(stdout); scanf("%d", &x);'
    "return x != s;"
)


def exported(target, files, **options):
    write({f"p/{name}": content for name, content in ({"std.cpp": REFERENCE} | files).items()})
    return duipai.export(target, "p", output="p.zip", **options)


def judged(solution):
    write({"player.cpp": solution})
    result = judge("player.cpp", "p.zip")
    return result.verdict, result.score


@pytest.mark.parametrize("target", TARGETS)
def test_limits_and_tests_come_back(target):
    exported(target, TESTS, time_limit="1.5s", memory_limit="128m")
    with open_problem(Path("p.zip"), None) as problem:
        assert problem.layout.lower().startswith(target)
        assert {(t.limits.cpu_seconds, t.limits.memory_bytes) for t in problem.tests} == {(1.5, 128 * MIB)}
    assert judged(REFERENCE) == ("AC", 100)
    assert judged(FIVE) == ("WA", 50)


@pytest.mark.parametrize("target", TARGETS[:4])
def test_subtasks_are_all_or_nothing(target):
    result = exported(
        target, IN_SUBTASKS | {"five.cpp": FIVE, "duipai.toml": 'wrong = "five.cpp"\n' + SUBTASKS}
    )
    assert [(each.name, each.score) for each in result.judged] == [("std.cpp", 100), ("five.cpp", 30)]


@pytest.mark.parametrize("target", ["hydro", "kattis"])
def test_a_tolerance_comes_back(target):
    exported(target, TESTS, checker="float:1e-2")
    assert judged(cpp(READ_SUM + 'printf("%f", s + 0.04);')) == ("AC", 100)
    assert judged(cpp(READ_SUM + 'printf("%f", s + 0.06);')) == ("WA", 50)


@pytest.mark.parametrize("target", TARGETS)
def test_a_checker_comes_back_with_its_header(target):
    exported(target, TESTS | {"checker.cpp": AT_LEAST, "codes.h": "#define REJECT 1"})
    assert judged(cpp('puts("9");')) == ("AC", 100)
    assert judged(FIVE) == ("WA", 50)


@pytest.mark.parametrize("target", ["hydro", "kattis"])
def test_an_interactor_comes_back(target):
    write({"p/gen.cpp": GENERATOR, "p/std.cpp": REFERENCE, "p/interactor.cpp": INTERACTOR})
    duipai.make("p", tests=2)
    exported(target, {})
    with open_problem(Path("p.zip"), None) as problem:
        assert problem.interactor
    assert judged(cpp(READ_SUM + "s++;" + PRINT_SUM)) == ("WA", 0)


@pytest.mark.parametrize("target", ["hydro", "lemon", "timus"])
def test_file_names_come_back(target):
    exported(target, TESTS, input_file="sum.in", output_file="sum.out")
    with open_problem(Path("p.zip"), None) as problem:
        assert problem.files == FileIO("sum.in", "sum.out")


@pytest.mark.parametrize(
    ("target", "files", "options", "complaint"),
    [
        ("timus", IN_SUBTASKS | {"duipai.toml": SUBTASKS}, {}, "cannot hold subtasks"),
        ("timus", TESTS | {"interactor.cpp": INTERACTOR}, {}, "cannot hold the interactor"),
        ("luogu", TESTS, {"input_file": "a.in"}, "cannot hold a solution that uses files"),
        (
            "luogu",
            TESTS | {"checker.py": "raise SystemExit(1)"},
            {},
            "checker.py cannot go into this package",
        ),
        (
            "kattis",
            TESTS | {"checker.cpp": cpp("quitp(1);", top="#define quitp exit")},
            {},
            "partial points",
        ),
        ("hydro", TESTS, {"input_file": "input.txt", "output_file": "output.txt"}, "one name"),
        ("hydro", TESTS, {"time_limit": "40s"}, "stock Hydro server refuses"),
        ("hydro", TESTS | {"duipai.toml": SUBTASKS}, {}, "belong to no subtask"),
        ("hydro", TESTS | {"tests/3.in": "1 1"}, {}, "have no answer: 3"),
        ("hydro", TESTS | {"tests/2.ans": "9"}, {}, "std.cpp gets WA on test 2"),
        ("hydro", TESTS | {"a.cpp": REFERENCE, "duipai.toml": 'wrong = "a.cpp"'}, {}, 'declared as "wrong"'),
        ("hydro", TESTS | {"validator.py": "assert input() == '1 5'"}, {}, "test 2 is invalid"),
        ("luogu", TESTS | {"input.shape": "n: 1..1, a: 1..9"}, {}, "test 2 is invalid"),
        ("timus", TESTS | {"brute.cpp": FIVE}, {}, "brute.cpp disagrees with the answer of std.cpp"),
        ("hydro", TESTS | {"samples/1.in": "1 3", "samples/1.ans": "6"}, {}, "fails the sample"),
        ("kattis", TESTS | {"checker.cpp": cpp("")}, {}, "accepts any output"),
        ("hydro", TESTS | NEEDS_CPP17, {}, r"C\+\+14, which is what Hydro"),
        ("luogu", TESTS | NEEDS_CPP17, {}, r"C\+\+14, which is what Luogu"),
        ("hydro", {}, {}, "Run duipai make"),
        ("hidro", TESTS, {}, "Did you mean hydro"),
    ],
)
def test_a_fault_leaves_the_old_package(target, files, options, complaint):
    write({"p.zip": "old"})
    with pytest.raises(duipai.DuipaiError, match=complaint):
        exported(target, files, force=True, **options)
    assert sorted(os.listdir()) == ["p", "p.zip"]
    assert Path("p.zip").read_bytes() == b"old"


@pytest.mark.parametrize("files", [TESTS, IN_SUBTASKS | {"duipai.toml": SUBTASKS}])
def test_kattis_gets_the_samples(files):
    result = exported("kattis", files | {"samples/a.in": "\ufeff2 1 2\r\n", "samples/a.out": "3\r\n"})
    assert result.judged[0].score == 100
    with zipfile.ZipFile("p.zip") as archive:
        assert [archive.read(f"p/data/sample/1.{end}") for end in ("in", "ans")] == [b"2 1 2\n", b"3\n"]


def test_the_zip_is_reproducible_and_replaced_only_on_request():
    exported("kattis", TESTS)
    first = Path("p.zip").read_bytes()
    assert "--force" in duipai_json("export", "kattis", "p", "-o", "p.zip", status=2)["error"]
    os.utime("p/tests/1.in", (10**9, 10**9))
    assert duipai_json("export", "kattis", "p", "-o", "p.zip", "--force", status=0)["tests"] == 2
    assert Path("p.zip").read_bytes() == first


NEEDING = SUBTASKS + "needs = [1]\n"
BUT_FIVE = cpp(READ_SUM + "s += s == 5;" + PRINT_SUM)


@pytest.mark.parametrize("target", ["hydro", "kattis", "lemon"])
def test_a_dependency_comes_back(target):
    tests = IN_SUBTASKS | {"tests/2-1.in": "1 6\n", "tests/2-1.ans": "6\n"}
    exported(target, tests | {"duipai.toml": NEEDING})
    assert (judged(BUT_FIVE), judged(FIVE)) == (("WA", 0), ("WA", 30))


@pytest.mark.parametrize(("source", "target"), [("kattis", "hydro"), ("lemon", "luogu"), ("hydro", "lemon")])
def test_a_package_is_converted_with_its_scores(source, target):
    exported(source, IN_SUBTASKS | {"duipai.toml": SUBTASKS})
    Path("p.zip").rename("first.zip")
    assert duipai.export(target, "first.zip", output="p.zip").tests == 3
    assert (judged(REFERENCE), judged(FIVE)) == (("AC", 100), ("WA", 30))


def write_hydro(*subtasks):
    """Write a package whose subtask k has these keys and the test k.in, of which FIVE passes all but 1.in."""
    entries = [
        f"- {{{keys}, cases: [{{input: {k}.in, output: {k}.ans}}]}}" for k, keys in enumerate(subtasks, 1)
    ]
    write({"q/config.yaml": "\n".join(["subtasks:", *entries]), "q/1.in": "1 6\n", "q/1.ans": "6\n"})
    for k in range(2, len(subtasks) + 1):
        write({f"q/{k}.in": f"2 {k} {5 - k}\n", f"q/{k}.ans": "5\n"})


@pytest.mark.parametrize("target", ["hydro", "kattis"])
def test_a_converted_chain_of_dependencies_holds(target):
    write_hydro("score: 20", "score: 30, if: [1]", "score: 40, if: [2]", "score: 10, if: [9]")
    duipai.export(target, "q", output="p.zip")
    assert judged(FIVE) == ("WA", 10)


def test_a_subtask_worth_nothing_still_counts_on_hydro():
    conf = "use_builtin_checker ncmp n_tests 2 n_subtasks 2 subtask_end_1 1 subtask_score_1 0"
    write({"q/problem.conf": f"{conf} subtask_dependence_2 1"})
    write({"q/input1.txt": "1 6", "q/output1.txt": "6", "q/input2.txt": "1 5", "q/output2.txt": "5"})
    duipai.export("hydro", "q", output="p.zip")
    assert judged(FIVE) == ("WA", 0)


def test_a_change_in_partial_points_is_told():
    conf = "n_tests 2 n_subtasks 2 subtask_end_1 1 subtask_score_1 40 subtask_score_2 60"
    checker = cpp("if (argc > 4) quitp(1);", top="#define quitp exit")
    write({"q/problem.conf": conf, "q/chk.cpp": checker})
    write({"q/input1.txt": "1 6", "q/output1.txt": "6", "q/input2.txt": "1 5", "q/output2.txt": "5"})
    told = "half right on test input1 gets 80 out of 100, and not 60"
    assert any(told in note for note in duipai.export("hydro", "q").notes)
    write({"q/problem.conf": f"{conf} subtask_type min"})
    assert not any("differently" in note for note in duipai.export("hydro", "q", force=True).notes)


def test_only_the_main_solution_has_to_pass_a_converted_package():
    sources = {"accepted": "five.cpp", "main": "sum.cpp"}
    solutions = [f'<solution tag="{tag}"><source path="{name}"/></solution>' for tag, name in sources.items()]
    config = f"""<problem><judging><testset><time-limit>1000</time-limit><test-count>1</test-count>
        <memory-limit>{256 * MIB}</memory-limit><input-path-pattern>%d</input-path-pattern>
        <answer-path-pattern>%d.a</answer-path-pattern></testset></judging>
        <assets><checker name="std::ncmp.cpp"/><solutions>{"".join(solutions)}</solutions></assets>
        </problem>"""
    write({"q/problem.xml": config, "q/1": "1 6\n", "q/five.cpp": FIVE, "q/sum.cpp": REFERENCE})
    assert duipai.export("hydro", "q").notes == ("five.cpp: It gets WA on 1.",)


def test_the_time_of_each_language_is_kept_or_told():
    write_hydro("score: 100")
    write({"q/config.yaml": Path("q/config.yaml").read_text() + "\ntime_limit_rate: {py.py3: 3, java: 1}"})
    duipai.export("hydro", "q", output="p.zip")
    with open_problem(Path("p.zip")) as problem:
        assert problem.time_factors == {".py": 3, ".java": 1, ".kt": 2}
    assert any(".py x3" in note for note in duipai.export("lemon", "q").notes)


def test_no_test_gets_the_validator_arguments_of_another():
    own = {f"q/data/secret/{k}.yaml": f"input_validator_flags: n={k}" for k in (1, 2)}
    write(KATTIS_TESTS | own | {"q/input_validators/v.py": "raise SystemExit(42)"})
    assert any("left out: secret" in note for note in duipai.export("kattis", "q", output="p.zip").notes)
    with open_problem(Path("p.zip")) as problem:
        assert [test.validator_arguments for test in problem.tests] == [(), ()]


KATTIS_TESTS = {name.replace("tests", "q/data/secret"): content for name, content in TESTS.items()}


def test_a_converted_solution_may_be_too_slow_for_this_machine():
    slow = cpp(READ_SUM + "for (volatile int k = s; k == 8;);" + PRINT_SUM)
    write(
        KATTIS_TESTS | {"q/problem.yaml": "limits: {time_limit: 0.1}", "q/submissions/accepted/a.cpp": slow}
    )
    assert "accepted/a.cpp: It gets TLE on secret/2." in duipai.export("hydro", "q").notes


@pytest.mark.parametrize(
    ("target", "files", "complaint"),
    [
        ("hydro", {"q/problem.yaml": "type: scoring"}, "the way in which subtask secret is scored"),
        (
            "hydro",
            {
                "q/problem.yaml": "type: scoring",
                "q/data/secret/testdata.yaml": "on_reject: continue",
                "q/data/sample/testdata.yaml": "accept_score: 0",
                "q/data/sample/1.in": "1 3\n",
                "q/data/sample/1.ans": "3\n",
            },
            "a subtask worth 0",
        ),
        (
            "kattis",
            {
                "q/problem.yaml": "validation: custom",
                "q/output_validators/check.py": "raise SystemExit(42)",
                "q/data/secret/2.yaml": "output_validator_flags: strict",
            },
            "compared in different ways",
        ),
    ],
)
def test_a_converted_package_is_refused_if_its_scores_would_change(target, files, complaint):
    write(KATTIS_TESTS | files)
    with pytest.raises(duipai.DuipaiError, match=complaint):
        duipai.export(target, "q")


def test_what_a_target_cannot_say_of_a_package_is_refused_by_name():
    exported("hydro", IN_SUBTASKS | {"duipai.toml": NEEDING})
    with pytest.raises(duipai.DuipaiError, match="Luogu cannot hold subtasks that depend on others"):
        duipai.export("luogu", "p.zip")


@linux_only
@pytest.mark.parametrize(
    "validator", [{"valid.py": "assert input()"}, {"valid.cpp": cpp(READ_SUM + "return !s;")}]
)
def test_problemtools_gives_the_same_scores(validator):
    declared = '[solutions]\n"five.cpp" = "scores 30"\n"none.cpp" = "wrong"\n'
    programs = {
        "five.cpp": FIVE,
        "none.cpp": cpp('puts("0");'),
        "checker.cpp": AT_LEAST,
        "codes.h": "#define REJECT 1",
    }
    samples = {"samples/1.in": "1 3\n", "samples/1.ans": "3\n"}
    exported("kattis", IN_SUBTASKS | programs | samples | validator | {"duipai.toml": declared + SUBTASKS})
    assert duipai.validate("p.zip").valid
    with zipfile.ZipFile("p.zip") as archive:
        archive.extractall("kattis")
    write({"kattis/p/statement/problem.en.md": "Add the numbers."})
    command = [sys.executable, "-m", "problemtools.verifyproblem", "kattis/p", "-p", "data", "submissions"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    for name, result in {"std": r"AC \(100", "five": r"AC \(30", "none": "WA"}.items():
        assert re.search(rf"{name}\.cpp.* OK: {result}", done.stdout), done.stdout


def test_luogu_checker_reports_through_testlib(real_testlib):
    exported("luogu", TESTS, checker="tokens")
    with zipfile.ZipFile("p.zip") as archive:
        source = archive.read("checker.cpp")
    write({"a": "1 2", "b": "1\n2\n", "c": "1 3", "checker.cpp": source})
    subprocess.run(["g++", "-std=c++14", "-I", real_testlib, "checker.cpp", "-o", "checker"], check=True)
    assert [subprocess.run(["./checker", "a", "a", name]).returncode for name in "bc"] == [0, 1]


PIECES = st.sampled_from(
    ["1", "01", "1.0", "1.1", "1.2", "a", "A", "nan", " ", " ", "\t", "\n", "\n", "\r\n"]
)


NAMED = map(parse_comparison, ["lines", "exact", "float:0.1", "yesno", "uncmp", "lcmp", "fcmp"])
OF_OTHER_JUDGES = [
    Comparison(each.name, each) for each in (Spacing.TRIMMED_LINES, Spacing.TOKENS_BY_FILLED_LINE)
]


@pytest.mark.parametrize("comparison", [*NAMED, *OF_OTHER_JUDGES], ids=lambda comparison: comparison.name)
def test_the_exported_comparison_agrees_with_ours(comparison):
    write({"checker.cpp": comparison_code(comparison) + inside("checker.cc")})
    checker = built("checker.cpp", cxxflags="-O0").command

    @settings(max_examples=80)
    @given(*[st.lists(PIECES, max_size=2).map("".join)] * 4)
    def agrees(start, expected, actual, end):
        texts = {"answer": (start + expected + end).encode(), "output": (start + actual + end).encode()}
        write(texts)
        done = subprocess.run([*checker, "answer", "output", "answer"], capture_output=True)
        assert done.returncode == (comparison.first_difference(*texts.values()) is not None)

    agrees()
