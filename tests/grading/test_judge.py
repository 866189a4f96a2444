import os
import re
import shutil
import zipfile
from pathlib import Path

import pytest
from support import PROGRAMS, SPIN, cpp, duipai_json, needs, run_duipai, write

import duipai
from duipai.errors import BrokenProgramError, ConfigError

pytestmark = pytest.mark.usefixtures("folder")

READ = 'int k; scanf("%d", &k);'
ECHO = "print(input())"
WRONG_ON_3 = "k = int(input()); print(k + (k == 3))"


def pairs(given="p/{}.in", answer="p/{}.out", count=4):
    return {name.format(k): f"{k}\r\n" for k in range(1, count + 1) for name in (given, answer)}


def judged(solution, files, name="sol.py", **options):
    write({name: solution} | files)
    return duipai.judge(name, "p", **options)


def verdicts(result):
    return " ".join(test.verdict for test in result.tests)


@pytest.mark.parametrize(
    ("verdict", "body"),
    [
        ("AC", 'puts("1");'),
        ("WA", 'puts("2");'),
        ("RE", 'puts("1"); return 3;'),
        ("TLE", SPIN),
        ("MLE", "static volatile char a[200 << 20]; for (auto &c : a) c = 1;"),
        ("CE", "oops"),
    ],
)
def test_verdicts(verdict, body):
    limit = "200ms" if verdict == "TLE" else "5s"
    result = judged(cpp(body), pairs(count=1), "sol.cpp", time_limit=limit, memory_limit="64m")
    assert (result.verdict, result.score) == (verdict, 100 * (verdict == "AC"))


def test_a_time_a_little_over_the_limit_is_measured_again_and_fails():
    body = READ + 'while (k == 2 && clock() < 0.36 * CLOCKS_PER_SEC); printf("%d", k);'
    result = judged(cpp(body), pairs(), "sol.cpp", time_limit="300ms", jobs=2)
    assert verdicts(result) == "AC TLE AC AC"


@pytest.mark.parametrize("jobs", [1, 3])
def test_stop_first(jobs):
    assert verdicts(judged(WRONG_ON_3, pairs(), stop_first=True, jobs=jobs)) == "AC AC WA SKIPPED"


def hydro(*subtasks):
    def line(settings, numbers):
        cases = ", ".join(f"{{input: {k}.in, output: {k}.out}}" for k in numbers)
        return f"- {{{settings}, cases: [{cases}]}}\n"

    return pairs() | {"p/config.yaml": "subtasks:\n" + "".join(line(*subtask) for subtask in subtasks)}


def test_hydro_subtasks():
    files = hydro(
        ("score: 20", (1, 3)),
        ("score: 30, type: sum", (2, 3, 4)),
        ("score: 43, if: [1]", (4,)),
        ("score: 7, type: max", (3, 1)),
    )
    assert [subtask.score for subtask in judged(WRONG_ON_3, files).subtasks] == [0, 20, 0, 7]


def test_hydro_does_not_count_a_test_that_it_would_not_run():
    result = judged(WRONG_ON_3, hydro(("type: max", (1, 3))))
    assert (result.verdict, result.score, verdicts(result)) == ("AC", 100, "AC WA")


def test_hydro_takes_the_worst_verdict_and_whole_points():
    config = {"p/config.yaml": "checker_type: syzoj\nchecker: c.py", "p/c.py": "print(50)"}
    result = judged("assert int(input()) != 4", pairs() | config)
    assert (result.verdict, result.score) == ("RE", 36)


def test_hydro_file_io_is_strict():
    files = pairs(count=1) | {"p/config.yaml": "filename: a"}
    assert judged("print(1)", files).verdict == "RE"
    assert judged("open('a.out', 'w').write(open('a.in').read())", files).verdict == "AC"


def test_noi_solution_that_misspells_its_output_scores_nothing():
    files = pairs("p/p{}.in", "p/p{}.ans", 1)
    assert judged("open('q.out', 'w').write(open('p.in').read())", files).score == 0
    assert judged(ECHO, files).score == 100


def test_hydro_extra_files():
    files = pairs(count=1) | {"p/config.yaml": "user_extra_files: [lib.py]", "p/lib.py": "one = 1"}
    assert judged("import lib; print(lib.one)", files).verdict == "AC"


@needs("bash")
def test_hydro_compile_script():
    files = {"p/config.yaml": "user_extra_files: [compile.sh, grader.cc]"} | pairs(count=1)
    files |= {
        "p/compile.sh": "g++ foo.cc grader.cc -o foo\r\n",
        "p/grader.cc": cpp('printf("%d", f());', "int f();"),
    }
    result = judged("int f() { return 1; }", files, "sol.cpp")
    assert result.verdict == "AC" and "CRLF" in result.notes[0]


def test_polygon_package_is_completed_by_its_own_programs():
    result = judged(WRONG_ON_3, polygon())
    assert (verdicts(result), result.score) == ("AC WA AC", 30)
    assert sorted(os.listdir("p/tests")) == ["01"]


def polygon():
    files = {"p/problem.xml": (PROGRAMS / "polygon.xml").read_text(), "p/tests/01": "1\n"}
    return files | {"p/files/gen.py": "import sys; print(sys.argv[1])", "p/solutions/main.py": ECHO}


def test_polygon_tests_are_made_once_for_each_version_of_their_programs(folder):
    log = f"import os; os.mkdir(os.path.join({str(folder)!r}, 'ran-' + os.urandom(4).hex())); "
    files = {name: log + text if name.endswith(".py") else text for name, text in polygon().items()}
    assert [judged(ECHO, files).score for _ in range(2)] == [100, 100]
    assert len(list(folder.glob("ran-*"))) == 2 + 3
    assert judged(ECHO, {"p/solutions/main.py": WRONG_ON_3}).score == 30


@pytest.mark.parametrize(
    ("percent", "points", "expected"),
    [("false", "30", ("AC WA WA", 60)), ("false", "1", ("WA WA WA", 1)), ("true", "1", ("WA WA WA", 0.3))],
)
def test_polygon_points_are_absolute_unless_the_package_says_percent(percent, points, expected):
    files = polygon() | {"p/c.py": f"import sys; sys.stderr.write('points {points} '); sys.exit(7)"}
    text = files["p/problem.xml"].replace('name="std::ncmp.cpp"/>', '><source path="c.py"/></checker>')
    text = text.replace("<judging", f'<judging treat-points-from-checker-as-percent="{percent}"')
    result = judged(ECHO, files | {"p/problem.xml": text})
    assert (verdicts(result), result.score) == expected


def test_a_polygon_generator_that_leaves_out_its_file_is_named():
    files = polygon()
    files["p/problem.xml"] = files["p/problem.xml"].replace('cmd="gen 3"', 'cmd="gen 3" from-file="2"')
    with pytest.raises(BrokenProgramError, match=r"gen\.py failed\. It did not write 2"):
        judged(ECHO, files)


def test_hydro_gives_full_points_when_a_kattis_checker_accepts():
    checker = "import sys; open(sys.argv[3] + '/score.txt', 'w').write('7'); sys.exit(42)"
    files = {"p/config.yaml": "checker_type: kattis\nchecker: c.py", "p/c.py": checker}
    assert judged(ECHO, pairs(count=1) | files).score == 100


def test_kattis_time_limit_follows_from_the_accepted_solutions():
    slow = cpp('while (clock() < 0.2 * CLOCKS_PER_SEC); puts("1");')
    files = pairs("p/data/secret/{}.in", "p/data/secret/{}.ans", 1) | {"p/submissions/accepted/a.cpp": slow}
    result = judged(slow, files | {"p/problem.yaml": "limits: {time_resolution: 0.1}"}, "sol.cpp")
    assert result.verdict == "AC" and "slowest accepted solution" in result.notes[-1]


def test_kattis_time_limit_is_not_derived_from_solutions_that_fail():
    slow = cpp('while (clock() < 0.2 * CLOCKS_PER_SEC); puts("1");')
    files = pairs("p/data/secret/{}.in", "p/data/secret/{}.ans", 1) | {"p/submissions/accepted/a.py": "1/0"}
    result = judged(slow, files | {"p/problem.yaml": "limits: {time_resolution: 0.1}"}, "sol.cpp")
    assert result.verdict == "AC" and "No accepted solution passes" in result.notes[-1]


def test_kattis_can_ignore_the_samples():
    files = pairs("p/data/secret/{}.in", "p/data/secret/{}.ans", 2) | {"p/problem.yaml": "type: scoring"}
    files |= {"p/data/sample/1.in": "3", "p/data/sample/1.ans": "3"}
    result = judged(WRONG_ON_3, files | {"p/data/testdata.yaml": "grader_flags: ignore_sample"})
    assert (result.verdict, result.score, verdicts(result)) == ("AC", 2, "WA AC AC")


def test_a_missing_answer_is_reported_or_made_by_the_reference():
    with pytest.raises(ConfigError, match="The test 5 has no answer"):
        judged(ECHO, pairs() | {"p/5.in": "5", "ref.py": ECHO})
    assert judged(ECHO, {}, ref="ref.py").score == 100


def test_a_checker_beside_the_tests_is_used_and_its_crash_is_no_verdict():
    with pytest.raises(BrokenProgramError, match=r"Test 1: The checker checker\.py is broken"):
        judged(ECHO, pairs() | {"p/checker.py": "1 / 0"})
    assert judged(ECHO, {}, checker="tokens").verdict == "AC"


def test_an_interactive_failure_saves_its_transcript():
    interactor = "print(7, flush=True); raise SystemExit(input() != '7')"
    result = judged("print(int(input()) + 1)", {"p/1.in": "", "p/interactor.py": interactor})
    assert result.verdict == "WA" and result.transcript.read_bytes().split() == b"< 7 > 8".split()


def test_the_report_on_a_zip_shows_the_first_difference():
    write(pairs() | {"sol.py": WRONG_ON_3})
    shutil.make_archive("p", "zip", "p")
    done = run_duipai("judge", "sol.py", "p.zip")
    assert done.returncode == 1
    assert 'expected "3", found "4"' in done.stdout and "score 75/100" in done.stdout
    assert duipai_json("judge", "sol.py", "p.zip", status=1)["tests"][2]["verdict"] == "WA"


def test_a_long_name_keeps_its_end_and_the_columns():
    write(pairs("p/" + "名" * 30 + "{}.in", "p/" + "名" * 30 + "{}.out", 1) | {"sol.py": ECHO})
    assert f"  ...{'名' * 14}1  AC" in run_duipai("judge", "sol.py", "p").stdout


def test_run_uses_the_callers_streams():
    write({"sol.py": "print(input()); raise SystemExit(3)"})
    done = run_duipai("run", "sol.py", input="hello\n")
    assert (done.returncode, done.stdout) == (1, "hello\n")
    assert "code 3" in done.stderr and "memory" in done.stderr


def test_run_reads_a_file_as_judge_does():
    write({"sol.py": "print(repr(__import__('sys').stdin.buffer.read()))", "1.in": "\ufeff1\r2\r".encode()})
    with open("1.in", "rb") as given:
        assert run_duipai("run", "sol.py", stdin=given).stdout == "b'1\\n2\\n'\n"


def test_validate():
    write(pairs())
    with pytest.raises(ConfigError, match="no validator"):
        duipai.validate("p")
    write(
        {"p/validator.py": "import sys; assert sys.stdin.buffer.read() in (b'1\\n', b'2\\n', b'3\\n'), 'big'"}
    )
    tests = duipai_json("validate", "p", status=1)["tests"]
    assert [test["valid"] for test in tests] == [True, True, True, False] and "big" in tests[3]["message"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_tests_with_a_bom_count_as_clean_ones(encoding):
    files = {f"p/1.{ending}": "1\r\n".encode(encoding) for ending in ("in", "out")}
    files["p/validator.py"] = "import sys; sys.exit(sys.stdin.buffer.read() != b'1\\n')"
    result, validity = judged("print(int(input()))", files), duipai.validate("p")
    assert result.verdict == "AC" and validity.valid
    assert result.notes == validity.notes and "BOM" in result.notes[0]
    assert Path("p/1.in").read_bytes() == files["p/1.in"]


def test_a_folder_in_place_of_the_solution():
    write(pairs() | {"sol.py": ECHO})
    with pytest.raises(ConfigError, match="p is a folder, not a solution"):
        duipai.judge("p", "sol.py")


def test_polygon_dependencies_are_followed_towards_later_groups():
    tests = "".join(f'<test cmd="gen {k}" group="{k}" points="10"/>' for k in (1, 2, 4, 3, 5))
    group = '<group name="{}"><dependencies><dependency group="{}"/></dependencies></group>'
    groups = "".join(group.format(*link) for link in ((1, 2), (2, 4), (4, 3)))
    files = polygon()
    listing = f"<tests>{tests}</tests><groups>{groups}</groups>"
    files["p/problem.xml"] = re.sub(r"(?s)<tests>.*</groups>", listing, files["p/problem.xml"])
    assert [subtask.score for subtask in judged(WRONG_ON_3, files).subtasks] == [0, 0, 0, 0, 10]


def test_polygon_points_are_refused_where_no_test_has_a_worth():
    files = polygon() | {"p/c.py": "import sys; sys.stderr.write('points 40 '); sys.exit(7)"}
    text = files["p/problem.xml"].replace('name="std::ncmp.cpp"/>', '><source path="c.py"/></checker>')
    with pytest.raises(BrokenProgramError, match="does not say what a test is worth"):
        judged(ECHO, files | {"p/problem.xml": re.sub(r' points="\d+"', "", text)})
    assert judged(ECHO, {"p/c.py": "pass"}).score == 100


def test_an_export_holds_the_hacks_and_no_bom():
    write(pairs("tests/{}.in", "tests/{}.ans", 1) | {"std.py": ECHO, "tests/hack/1.ans": "7\n"})
    write({"tests/hack/1.in": "7\r\n".encode("utf-16")})
    write({"hack/2.in": "8\n", "hack/2.ans": "8\n"})
    with zipfile.ZipFile(duipai.export("hydro").path) as package:
        assert (package.read("2.in"), package.read("3.in")) == (b"7\n", b"8\n")
