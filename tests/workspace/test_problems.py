import os
import subprocess
from pathlib import Path

import pytest
from support import (
    DUIPAI,
    PRINT_SUM,
    READ_SUM,
    REFERENCE,
    cpp,
    duipai_json,
    linux_only,
    needs,
    run_duipai,
    write,
)

import duipai
from duipai.errors import AmbiguityError
from duipai.workspace.folder import Purpose, open_workspace

pytestmark = pytest.mark.usefixtures("folder")
QUICK = {"tests": 20, "seed": 1, "jobs": 1, "no_audit": True, "no_shrink": True}
GENERATOR = "import random\nprint(random.randint(1, 99))"
DOUBLE, TWICE, OFF = "print(2 * int(input()))", "print(int(input()) << 1)", "print(int(input()) + 200)"
CONTEST = {
    "C.py": OFF, "C_brute.py": DOUBLE, "gen_c.py": GENERATOR,
    "D.py": "print(input())", "D-bf.py": "print(input().strip())", "D_gen.py": GENERATOR,
    "E.py": "print(input()[0])",
}  # fmt: skip


def opened(path=".", **options):
    return open_workspace(path, Purpose.SEARCH, **options)


def test_each_problem_keeps_its_own_failures():
    write(CONTEST)
    assert duipai.stress("C.py", **QUICK).failure.saved.input == Path.cwd() / "failures/C/1.in"
    assert (
        duipai_json("d", "-n", "20", "-j", "1", "--no-audit", status=0)["programs"]["reference"] == "D-bf.py"
    )
    assert opened(sol="C.py").failures == opened("C").failures != opened("D").failures


@pytest.mark.parametrize(
    ("asked", "message"), [("E", "another problem: D_gen.py, gen_c.py"), ("F", "called F")]
)
def test_a_problem_without_programs_is_refused(asked, message):
    write(CONTEST)
    with pytest.raises(duipai.DuipaiError, match=message):
        opened(asked)


def test_a_folder_of_one_problem_keeps_flat_failures():
    write({"gen.py": "", "a.py": "1", "a2.py": "2", "b.py": "3"})
    assert opened(sol="a.py", ref="b.py").failures_folder == "failures"


def test_samples_belong_to_their_problem():
    names = ["samples/C1", "samples/D1", "samples/D/2", "samples/1", "sample_d3", "sample1", "D"]
    write(CONTEST | {f"{name}.{ending}": "1" for name in names for ending in ("in", "ans")})
    found = {test.name.removesuffix(".in") for test in opened("D").samples}
    assert found == {"samples/D1", "samples/D/2", "samples/1", "sample_d3"}


def test_a_sample_beside_the_sources_counts_but_scratch_files_do_not():
    data = dict.fromkeys(("sample1.in", "sample1.out", "t.in", "t.out"), "1")
    write({"gen.py": GENERATOR, "brute.py": DOUBLE, "sol.py": TWICE} | data)
    assert [test.name for test in opened().samples] == ["sample1.in"]


def test_stored_settings_stay_with_their_problem():
    write(CONTEST | {"duipai.toml": 'sol = "C.py"\nref = "E.py"\ngen = "gen_c.py 5"\ntime-limit = "1s"'})
    assert [source.name for source in opened("D").roles.values()] == ["D_gen.py", "D-bf.py", "D.py"]
    assert [source.name for source in opened("C").roles.values()] == ["gen_c.py 5", "E.py", "C.py"]


@pytest.mark.parametrize(
    ("solution", "tests", "judged"),
    [("A.py", "A_1 A_2 B_1", "A_1 A_2"), ("fast.py", "A_1 B_1", "A_1 B_1"), ("1.py", "1_1 2_1", "1_1 2_1")],
)
def test_judge_leaves_out_the_tests_of_other_problems(solution, tests, judged):
    programs = dict.fromkeys(["A.py", "B.py", "2.py", solution], "print(input())")
    write(programs | {f"{name}.{ending}": "1" for name in tests.split() for ending in ("in", "ans")})
    assert [test.name for test in duipai.judge(solution, jobs=1).tests] == judged.split()


def test_the_loop_gives_the_seed_on_stdin():
    generator = "import random\nn, seed = input().split()\nprint(random.Random(seed).randint(1, int(n)))"
    loop = "echo 99 $i | python3 t.py > in; python3 p.py < in > my; python3 q.py < in > ans"
    write({"t.py": generator, "p.py": TWICE, "q.py": DOUBLE, "go.sh": loop})
    result = duipai.stress(**QUICK)
    assert (result.verdict, result.summary.distinct > 10) == ("AC", True)


@pytest.mark.parametrize(
    ("rivals", "found"), [(["print(0)", "print(", "print(input()[9])"], "C.py"), ([TWICE, "print(0)"], None)]
)
def test_a_trial_finds_the_problem_of_unmarked_helpers(rivals, found):
    programs = {
        f"{name}.py": f"import sys; sys.stdin\n{text}" for name, text in zip("ABD", rivals, strict=False)
    }
    write(programs | {"C.py": "print(max(10, int(input()) * 2))", "gen.py": GENERATOR, "brute.py": DOUBLE})
    if found:
        told = []
        assert opened(on_trial=told.append).setup(1).programs["solution"] == found
        assert [(step.built, step.total) for step in told] == [(built, 4) for built in range(5)]
    else:
        with pytest.raises(AmbiguityError, match=r"solution: A.py, C.py\."):
            opened()


def test_a_generator_that_may_be_another_problems_is_asked_about():
    write({"A.py": OFF, "B.py": OFF, "C.py": TWICE, "C_bf.py": DOUBLE, "zz.py": GENERATOR})
    with pytest.raises(AmbiguityError, match="--gen zz"):
        opened()


def test_a_problem_has_its_own_shape():
    write({"C.py": OFF, "C_brute.py": DOUBLE, "D.py": TWICE, "c.shape": "n: 1..9", "input.shape": "n: 1..5"})
    assert (opened().shape.source, opened("D").shape.source) == ("c.shape", "input.shape")


@pytest.mark.parametrize(
    ("ending", "solution", "verdict"),
    [
        ('print("Accepted" if is_right else "odd")', TWICE, "AC"),
        ('print("Accepted" if is_right else "odd")', OFF, "WA"),
        ("assert is_right", OFF, "WA"),
    ],
)
def test_a_checker_may_open_its_files_by_name(ending, solution, verdict):
    checker = f'is_right = int(open("a.out").read()) == 2 * int(open("a.in").read())\n{ending}'
    write({"gen.py": GENERATOR, "a.py": solution, "check.py": checker})
    assert duipai.stress(**QUICK | {"tests": 3}).verdict == verdict


def test_a_loop_with_a_constant_seed_gives_many_inputs():
    body = (
        'for (;;) { std::ofstream("in") << rng() % 99; system("python3 p.py <in; python3 q.py <in >ans"); }'
    )
    loop = f"#include <fstream>\n#include <random>\nstd::mt19937 rng(7);\nint main() {{ {body} }}"
    write({"pai.cpp": loop, "p.py": TWICE, "q.py": DOUBLE})
    assert duipai.stress(**QUICK).summary.distinct > 10


def test_a_python_grader_imports_the_solution():
    grader = "from twice import twice\nprint(twice(int(input())))"
    write(
        {
            "grader.py": grader,
            "twice.py": "def twice(n): return n + n",
            "brute.py": DOUBLE,
            "gen.py": GENERATOR,
        }
    )
    assert duipai.stress(**QUICK).verdict == "AC"


@pytest.mark.parametrize(
    "body",
    [
        'open("in", "w").write(text); os.system("python3 p.py < in > my; python3 q.py < in > ans")',
        'got = run("p.py", text); expected = run("q.py", text)',
    ],
)
def test_a_loop_that_draws_the_input_is_the_generator(body):
    top = "import os, random, subprocess\ndef run(name, text):\n"
    top += "    return subprocess.run(['python3', name], input=text, text=True, capture_output=True).stdout\n"
    loop = f"{top}while True:\n    text = str(random.randint(1, 99))\n    {body}"
    write({"stress.py": loop, "p.py": OFF, "q.py": DOUBLE})
    result = duipai.stress(**QUICK)
    assert (result.verdict, *result.setup.programs.values()) == ("WA", "stress.py", "q.py", "p.py")


def test_a_generator_may_have_defaults_for_what_it_reads():
    generator = "import random\ntry: n = int(input())\nexcept EOFError: n = 99\nprint(random.randint(1, n))"
    write({"gen.py": generator, "sol.py": OFF, "brute.py": DOUBLE})
    assert duipai.stress(**QUICK).verdict == "WA"


def test_a_loop_that_compares_rules_out_an_interactor():
    loop = "python3 gen.py > in; python3 p.py < in > my; python3 q.py < in > ans; diff my ans"
    write({"gen.py": GENERATOR, "p.py": OFF, "q.py": DOUBLE, "interactor.py": "", "go.sh": loop})
    assert opened().problem.interactor is None


@needs("bash")
def test_a_shell_script_can_be_the_generator():
    write({"gen.sh": "echo $(($1 % 100))", "sol.py": OFF, "brute.py": DOUBLE})
    assert duipai.stress(**QUICK).verdict == "WA"


def test_a_grader_is_linked_wherever_there_is_no_main():
    read = 'int n; scanf("%d", &n); printf("%d\\n", '
    write(
        {
            "grader.cpp": cpp(read + "twice(n));", "int twice(int);"),
            "sol.cpp": "int twice(int n) { return n + 200; }",
            "brute.cpp": cpp(read + "2 * n);"),
            "gen.py": GENERATOR,
            "tests/1.in": "200",
            "tests/1.ans": "400",
        }
    )
    assert duipai.stress(**QUICK).verdict == "WA"
    assert duipai.judge("sol.cpp", jobs=1).verdict == "AC"
    with open("tests/1.in") as given:
        assert subprocess.check_output([*DUIPAI, "run", "sol.cpp"], stdin=given).split() == [b"400"]


@linux_only
def test_at_a_terminal_the_choice_is_asked_for_and_kept():
    write(
        {
            "gen.py": GENERATOR,
            "brute.py": DOUBLE,
            "a.py": OFF,
            "b.py": TWICE,
            "duipai.toml": "[languages.c]\n",
        }
    )
    os.utime("a.py", (4e9, 4e9))
    assert "--sol a.py" in run_duipai().stderr
    keyboard, terminal = os.openpty()
    with open(keyboard, "wb", buffering=0) as keys, open(terminal, "rb") as screen:
        keys.write(b"7\n2\ny\n")
        command = [*DUIPAI, "-n", "5", "-j", "1", "--no-audit"]
        assert subprocess.run(command, stdin=screen, stdout=screen, check=False).returncode == 0
    assert Path("duipai.toml").read_text() == 'sol = "b.py"\n[languages.c]\n'


@pytest.mark.parametrize(
    ("wait", "solution", "note"), [(0, "p.cpp", "--ref p.cpp"), (0.3, "q.cpp", "p.cpp is slow")]
)
def test_where_a_loop_does_not_tell_them_apart_the_slow_program_is_the_reference(wait, solution, note):
    slow = cpp(f"{READ_SUM} while (clock() < {wait} * CLOCKS_PER_SEC); {PRINT_SUM}")
    loop = "./gen > in; diff <(./p < in) <(./q < in)"
    write({"gen.py": f"{GENERATOR}\nprint(5)", "p.cpp": slow, "q.cpp": REFERENCE, "s.sh": loop})
    result = duipai.stress(tests=2, time_limit="100ms", no_audit=True)
    assert (result.verdict, result.setup.solution.name) == ("AC", solution)
    assert note in result.notes[0]
