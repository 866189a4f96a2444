import csv
import os
import shutil
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from support import (
    DUIPAI,
    PRINT_SUM,
    READ_SUM,
    SPIN,
    cdf,
    cdf_case,
    cpp,
    duipai_json,
    is_running,
    linux_only,
    needs,
    run_duipai,
    wait_until,
    write,
    write_contest,
)

import duipai
from duipai import DuipaiError, Verdict

UNCONFINED = not shutil.which("bwrap")
TWO = cpp('puts("2");')
BY_STREAMS = cpp(READ_SUM + PRINT_SUM)


def by_files(reads="sum.in", writes="sum.out", around="{}"):
    opening = f'freopen("{reads}", "r", stdin); freopen("{writes}", "w", stdout);'
    return cpp(around.format(opening) + READ_SUM.replace("int n;", "int n = 0;") + PRINT_SUM)


def contest(**options):
    return duipai.contest(trust_code=UNCONFINED, **options)


def scores(result):
    return {standing.name: standing.score for standing in result.standings}


def marks(result):
    return {standing.name: standing.marks[0] for standing in result.standings}


def test_standings(folder):
    write_contest(
        {
            "甲/sum.cpp": BY_STREAMS,
            "乙/sum/sum.cpp": by_files(),
            "p10/sum.py": "print(2)",
            "p9/sum.cpp": TWO,
            "broken/sum.cpp": cpp("oops"),
            "slow/sum.cpp": cpp(SPIN),
            "absent/notes.md": "",
        }
    )
    result = contest(time_limit="0.2s")
    assert [(s.rank, s.name, s.score, s.marks[0].verdict) for s in result.standings] == [
        (1, "乙", 100, Verdict.AC),
        (1, "甲", 100, Verdict.AC),
        (3, "p9", 25, Verdict.WA),
        (3, "p10", 25, Verdict.WA),
        (5, "absent", 0, None),
        (5, "broken", 0, Verdict.CE),
        (5, "slow", 0, Verdict.TLE),
    ]
    assert "oops" in marks(result)["broken"].compiler_message
    assert not marks(result)["乙"].remarks
    assert "an NOI judge would give 0" in marks(result)["甲"].remarks[0]


def test_a_grader_beside_the_tests_is_linked_with_its_header(folder):
    write_contest({"a/sum.cpp": '#include "sum.h"\nint same(int k) { return k; }'})
    body = READ_SUM + 'printf("%d\\n", same(s));'
    write({"data/sum/grader.cpp": cpp(body, '#include "sum.h"'), "data/sum/sum.h": "int same(int);"})
    assert scores(contest()) == {"a": 100}


def test_a_cdf_sets_scores_files_places_and_the_checker(folder):
    halving = cpp(
        'int got, right; fscanf(fopen(argv[2], "r"), "%d", &got); fscanf(fopen(argv[3], "r"), "%d", &right);'
        'fprintf(fopen(argv[5], "w"), "%d", atoi(argv[4]) / (got == right ? 1 : 2));'
    )
    write_contest(
        {
            "right/sum.cpp": by_files(),
            "half/sum.cpp": cpp('fputs("1", fopen("sum.out", "w"));'),
            "streams/sum.cpp": BY_STREAMS,
            "commented/sum.cpp": by_files(around="// {}\n"),
            "deep/sum/sum.cpp": by_files(),
        }
    )
    cases = [cdf_case(30, 1), cdf_case(50, 2, 3)]
    write({"c.cdf": cdf(testCases=cases, comparisonMode=4, specialJudge="spj.exe"), "data/spj.cpp": halving})
    result = contest()
    assert scores(result) == {"right": 80, "half": 55, "streams": 0, "commented": 0, "deep": 0}
    assert "does not name sum.in, sum.out" in marks(result)["streams"].remarks[0]
    assert "commented out" in marks(result)["commented"].remarks[0]
    assert marks(result)["deep"].remarks == ("sum/sum.cpp is not judged: it should be sum.cpp.",)


@pytest.mark.parametrize(
    ("name", "source", "score", "remark"),
    [
        ("sum.cpp.txt", BY_STREAMS, 0, "sum.cpp.txt is not judged: it should be sum.cpp."),
        ("sum (1).cpp", BY_STREAMS, 0, "sum (1).cpp is not judged"),
        ("sum/main.cpp", BY_STREAMS, 0, "sum/main.cpp is not judged"),
        ("a/sum/sum.cpp", BY_STREAMS, 0, "a/sum/sum.cpp is not judged"),
        ("Sum.CPP", by_files(), 100, "Sum.CPP should be sum.cpp"),
        (
            "sum.cpp",
            by_files("sun.in", "sun.out"),
            0,
            "It opens sun.in, sun.out, but should open sum.in, sum.out.",
        ),
        ("sum.cpp", by_files("sum.in", "sum.ans"), 0, "It opens sum.ans, but should open sum.out."),
        ("sum.cpp", by_files("in.txt", "out.txt", "\n#ifdef LOCAL\n{}\n#endif\n"), 100, "would give 0"),
        ("sum.cpp", by_files(around="/* {} */"), 100, "would give 0"),
        ("sum.cpp", BY_STREAMS + " " * (1 << 20), 0, "larger than 1 MiB"),
    ],
    ids=range(10),
)
def test_misnamed_files_are_pointed_out(folder, name, source, score, remark):
    write_contest({f"a/{name}": source})
    mark = marks(contest())["a"]
    assert (mark.score, len(mark.remarks)) == (score, bool(remark))
    assert remark in "".join(mark.remarks)


@linux_only
def test_links_are_not_followed(folder):
    write_contest(
        {"honest/sum/sum.cpp": BY_STREAMS, "file/x": "", "inner/x": "", "module/sum.py": "import key"}
    )
    write({"key.py": "print(2)"})
    os.symlink(folder / "source/honest/sum/sum.cpp", "source/file/sum.cpp")
    os.symlink(folder / "source/honest/sum", "source/inner/sum")
    os.symlink(folder / "source/honest", "source/whole")
    os.symlink(folder / "key.py", "source/module/key.py")
    result = contest()
    assert scores(result) == {"honest": 100, "file": 0, "inner": 0, "whole": 0, "module": 0}
    assert all("is a link" in marks(result)[name].remarks[0] for name in ("file", "inner", "whole"))


@linux_only
def test_a_name_in_gbk_is_read(folder):
    write_contest({os.fsdecode("张三".encode("gbk")) + "/sum.cpp": TWO})
    assert scores(contest()) == {"张三": 25}


@linux_only
@needs("bwrap")
def test_copying_works_only_for_trusted_code(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_contest(
        {
            "honest/sum.cpp": BY_STREAMS,
            "includes/sum.cpp": f'#include "{tmp_path}/source/honest/sum.cpp"',
            "reads/sum.py": f"import shutil; shutil.os.system('cat {tmp_path}/data/sum/sum2.a*')",
        }
    )
    assert scores(duipai.contest(trust_code=True)) == {"honest": 100, "includes": 100, "reads": 25}
    assert scores(duipai.contest()) == {"honest": 100, "includes": 0, "reads": 0}


@linux_only
@needs("bwrap")
def test_a_packages_header_is_given_without_the_answers_beside_it(folder):
    including = cpp('printf("%d", two);', 'int two =\n#include "{}"\n;')
    write_contest(
        {"fair/sum.cpp": including.replace("{}", "two.h"), "sly/sum.cpp": including.replace("{}", "sum2.ans")}
    )
    write({"data/sum/config.yaml": "user_extra_files: [two.h]\n", "data/sum/two.h": "2"})
    assert {name: mark.verdict for name, mark in marks(contest()).items()} == {"fair": "WA", "sly": "CE"}


def test_an_interactive_task(folder):
    asking = cpp(
        'printf("%d\\n", 21); fflush(stdout); int twice = 0; scanf("%d", &twice); return twice != 42;'
    )
    answering = cpp('int n; scanf("%d", &n); printf("%d\\n", 2 * n);')
    write_contest({"right/sum.cpp": answering, "wrong/sum.cpp": TWO, "silent/sum.cpp": cpp("")})
    write({"data/sum/interactor.cpp": asking})
    assert scores(contest()) == {"right": 100, "wrong": 0, "silent": 0}


def test_without_a_sandbox_it_refuses_until_trusted(folder, monkeypatch):
    which = shutil.which
    monkeypatch.setattr(
        shutil, "which", lambda name, **more: None if name == "bwrap" else which(name, **more)
    )
    write_contest({"a/sum.py": f"import os; os.mkdir({str(folder / 'ran')!r})"})
    with pytest.raises(DuipaiError, match="--trust-code"):
        duipai.contest()
    assert not Path("ran").exists()
    duipai.contest(trust_code=True)
    assert Path("ran").exists()


CHECKER_WITH_RULES = """import sys
output, answer = (open(name).read().split() for name in sys.argv[2:4])
exit(output != answer or __import__("rule" + "s").STATUS)"""


def unique(source):
    """Tests that run side by side would overwrite each other's kept results for one source."""
    return f"{source}// {time.time_ns()}"


def test_only_what_changed_is_judged_again(folder):
    def counts(**options):
        result = contest(**options)
        return result.judged, result.kept

    write_contest({"a/sum.cpp": unique(BY_STREAMS), "b/sum.cpp": unique(TWO), "c/sum.cpp": unique("oops")})
    first = contest()
    assert contest().standings == first.standings
    assert (first.judged, counts()) == (3, (0, 3))
    write({"source/b/sum.cpp": unique(cpp('puts("3");'))})
    assert counts() == (1, 2)
    write({"data/sum/sum4.ans": "3\n"})
    changed = contest()
    assert scores(changed) == {"a": 75, "b": 50, "c": 0}
    assert marks(changed)["a"].tests[:3] == marks(first)["a"].tests[:3]  # to the microsecond
    assert counts(time_limit="3s") == (2, 1)
    assert counts(checker="tokens") == counts(cxxflags="-O1") == (3, 0)
    assert counts(rejudge=True) == (3, 0)


@pytest.mark.parametrize(
    ("files", "options", "library", "text"),
    [
        (
            {"data/sum/checker.py": CHECKER_WITH_RULES},
            {},
            "data/sum/rules.py",
            "STATUS = %d",
        ),
        pytest.param(
            {"judge/check": '#!/bin/sh\n. "$(dirname "$0")/rules"'},
            {"checker": "judge/check"},
            "judge/rules",
            'cmp -s "$2" "$3" && exit %d; exit 1',
            marks=linux_only,
        ),
        ({}, {"cxxflags": "-Ilib"}, "lib/extra.h", "#define EXTRA %d"),
    ],
    ids=["a checker's module", "a script's neighbour", "a header"],
)
def test_a_changed_library_has_the_contest_judged_again(folder, files, options, library, text):
    extra = "#if __has_include(<extra.h>)\n#include <extra.h>\n#else\n#define EXTRA 0\n#endif"
    write_contest({"a/sum.cpp": unique(cpp(READ_SUM + "s += EXTRA;" + PRINT_SUM, extra))})
    write(files)
    for name in files:
        Path(name).chmod(0o755)
    for value, score in ((0, 100), (1, 0)):
        write({library: text % value})
        assert [row.score for row in contest(**options).standings] == [score]
        assert contest(**options).judged == 0


@linux_only
@pytest.mark.parametrize(("ending", "status"), [("SIGINT", 130), ("SIGKILL", -9)])
def test_an_interrupted_run_leaves_no_process_and_goes_on(folder, ending, status):
    trust = ["--trust-code"] * UNCONFINED
    write_contest({"a/sum.cpp": unique(BY_STREAMS), "b/sum.py": "import time; time.sleep(60)"})
    with subprocess.Popen([*DUIPAI, "contest", "-j1", "--time-limit=30s", *trust]) as process:
        judge = psutil.Process(process.pid)
        wait_until(lambda: any(map(is_sleeper, judge.children(recursive=True))))
        started = judge.children(recursive=True)
        process.send_signal(signal.Signals[ending])
    assert process.returncode == status
    wait_until(lambda: not any(map(is_running, started)), seconds=20)
    write({"source/b/sum.py": "print(2)"})
    resumed = duipai_json("contest", "--time-limit=30s", *trust, status=0)
    assert (resumed["judged"], resumed["kept"]) == (1, 1)


def is_sleeper(process):
    with suppress(psutil.Error):
        return process.name().startswith("python") and "python_host.py" in " ".join(process.cmdline())


def test_what_cannot_be_judged_is_no_zero_and_stops_nobody_else(folder):
    write_contest({"a/sum.cpp": BY_STREAMS, "b/sum.py": "print(2)"})
    done = run_duipai("contest", "--python", "no-such-python", "--trust-code")
    assert done.returncode == 2
    assert "Not judged: b / sum" in done.stdout
    with open("standings.csv", encoding="utf-8-sig", newline="") as file:
        assert [row[1:4] for row in csv.reader(file)][1:] == [["a", "100", "100"], ["b", "0", "?"]]


def test_a_tasks_own_settings_come_between_the_contests_and_the_options(folder):
    write_contest({"a/sum.cpp": cpp(READ_SUM + 'printf("\\n%lld", s);')})
    write({"duipai.toml": 'checker = "tokens"'})
    assert scores(contest()) == {"a": 100}
    write({"data/sum/duipai.toml": 'checker = "lines"'})
    assert scores(contest()) == {"a": 0}
    assert scores(contest(checker="tokens")) == {"a": 100}


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"source/a/sum.cpp": ""}, "no folder"),
        ({"data/sum1.in": "", "source/a/sum.cpp": ""}, "no task"),
        ({"data/sum/1.in": "", "data/sum/1.ans": "", "source/sum.cpp": ""}, "No contestant"),
        ({"data/sum/1.in": "", "source/a/sum.cpp": ""}, "no answer"),
        ({"data/x": "", "a.cdf": "", "b.cdf": ""}, "several contest files"),
    ],
)
def test_a_folder_that_is_no_contest(folder, files, cause):
    write(files)
    with pytest.raises(DuipaiError, match=cause):
        contest()


def test_files_that_fit_no_task_are_named(folder):
    write_contest({"a/main.cpp": TWO, "b/sum.zip": "", "c/mul.cpp": TWO, "c/mul/gen.cpp": TWO})
    write({"data/mul/1.in": "", "data/mul/1.ans": "2"})
    remarks = {standing.name: standing.marks[1].remarks for standing in contest().standings}
    remark = "There is no sum.cpp. Files of other names are not judged: {}."
    assert remarks == {"a": (remark.format("main.cpp"),), "b": (remark.format("sum.zip"),), "c": ()}


@pytest.mark.parametrize("zipped", [False, True])
def test_a_tasks_subtasks_and_lemon_checker_count(folder, zipped):
    checker = "import sys; a, b = (open(p).read().split() for p in sys.argv[2:4])\n"
    write({"data/t/spj.py": checker + "open(sys.argv[5], 'w').write(str(10 * (a == b)))"})
    write({"data/t/duipai.toml": "[[subtasks]]\nscore = 30\n[[subtasks]]\nscore = 70", "source/a/t.cpp": TWO})
    for name, answer in {"1-1": "2", "2-1": "2", "2-2": "3"}.items():
        write({f"data/t/tests/{name}.in": name, f"data/t/tests/{name}.ans": answer})
    if zipped:
        shutil.make_archive("data/t", "zip", "data/t")
        shutil.rmtree("data/t")
    assert scores(contest()) == {"a": 30}
