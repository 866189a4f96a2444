"""Shrinking and shapes as users meet them, with real programs."""

import json
from pathlib import Path

import pytest
from support import (
    PRINT_SUM,
    READ_SUM,
    REFERENCE,
    SPIN,
    build,
    cpp,
    duipai_json,
    lay_out,
    needs,
    run_duipai,
    write,
)

import duipai
from duipai.model import Limits
from duipai.runners.fresh import FreshRunner
from duipai.search.habits import Habits
from duipai.search.results import SearchEnding, Shrinking

pytestmark = [needs("g++"), pytest.mark.usefixtures("folder")]

WRONG_ABOVE_1500 = cpp(READ_SUM + "s += s > 1500;" + PRINT_SUM)
SHAPE = "n: 1..20\na[n]: 1..1000\n"
VALIDATOR = "import sys\nn, *a = map(int, sys.stdin.read().split())\nassert n == len(a) >= 4"
LARGE = cpp('srand(time(0)); puts("40"); for (int i = 0; i < 40; i++) printf("%d ", rand() % 1000 + 1);')


def shrunk(changes, **options):
    lay_out({"gen.cpp": LARGE, "sol.cpp": WRONG_ABOVE_1500} | changes)
    return duipai.stress(seed=1, no_audit=True, **options)


def saved(ending):
    return Path("failures", "1" + ending).read_text(encoding="utf-8")


def test_a_failure_is_shrunk_and_its_original_kept():
    shrunk({})
    n, *values = map(int, saved(".in").split())
    assert (n, saved(".in.original").split()[0]) == (3, "40")
    assert (saved(".ans"), saved(".actual")) == (f"{sum(values)}\n", f"{sum(values) + 1}\n")
    assert json.loads(saved(".json"))["validity"] == "inferred"
    assert "shrunk from 41 tokens to 4" in saved(".log")
    assert "n: 3..40" in saved(".log")


def test_the_same_failure_is_not_saved_again():
    assert shrunk({}).failure.saved == shrunk({}).failure.saved


def test_no_shrink_keeps_the_input():
    failure = shrunk({}, no_shrink=True).failure
    assert failure.saved.original == failure.saved.input
    assert saved(".in").startswith("40\n")


def test_a_validator_has_the_last_word():
    shrunk({"valid.py": VALIDATOR})
    assert saved(".in").startswith("4\n")
    assert json.loads(saved(".json"))["validator"] == "valid.py"


def test_a_crash_is_not_traded_for_a_wrong_answer():
    result = shrunk({"sol.cpp": cpp(READ_SUM + "if (s > 5000) abort(); s += s < 5000;" + PRINT_SUM)})
    assert result.verdict == "RE"
    assert 6 <= int(saved(".in").split()[0]) <= 8


def test_a_hang_is_shrunk_and_confirmed_at_the_full_limit():
    result = shrunk({"sol.cpp": cpp(READ_SUM + f"if (s > 2) {SPIN}" + PRINT_SUM)}, time_limit=0.4)
    assert (result.verdict, saved(".in").split()[0]) == ("TLE", "3")
    assert result.failure.outcome.run.cpu_seconds >= 0.35


def test_slowness_that_only_a_short_limit_shows_is_not_reported():
    wait = f"if (n > 5) {SPIN} if (n > 3) while (clock() < CLOCKS_PER_SEC / 10);"
    result = shrunk({"sol.cpp": cpp(f'int n; scanf("%d", &n); {wait}')}, time_limit=0.3, no_ref=True)
    assert (result.verdict, saved(".in").split()[0]) == ("TLE", "6")


def test_a_solution_that_fails_by_chance_is_shrunk_with_its_seed():
    result = shrunk({"sol.cpp": cpp("srand(time(0));" + READ_SUM + "s += rand() % 4 == 0;" + PRINT_SUM)})
    assert result.failure.flaky
    assert saved(".in") == "3\n1 1 1\n"


def stop_after(tokens):
    def on_event(event):
        if isinstance(event, Shrinking) and event.tokens <= tokens:
            raise KeyboardInterrupt

    return on_event


def test_ctrl_c_saves_the_best_so_far(monkeypatch):
    monkeypatch.setattr("duipai.search.shrink._TICK_SECONDS", -1)
    result = shrunk({}, on_event=stop_after(25))
    assert result.ending is SearchEnding.INTERRUPTED
    assert saved(".in").startswith("20\n")


def test_a_shape_is_a_generator():
    result = shrunk({"gen.cpp": None, "input.shape": SHAPE})
    assert result.setup.programs["generator"] == "input.shape"
    assert saved(".in").startswith("2\n")


def test_a_shape_is_a_validator():
    with pytest.raises(duipai.DuipaiError, match=r"does not fit input.shape.\nLine 1: n is 40"):
        shrunk({"input.shape": SHAPE})


def test_an_impossible_shape_is_refused():
    lay_out({"gen.cpp": None, "input.shape": "n: 3..1"})
    assert "input.shape:1:1" in duipai_json(status=2)["error"]


def test_an_input_from_elsewhere_is_shrunk_without_a_generator():
    lay_out({"gen.cpp": None, "sol.cpp": WRONG_ABOVE_1500, "big.txt": "\ufeff30\r\n" + "900 " * 30 + "\r\n"})
    failure = duipai_json("shrink", "big.txt", status=1)["failure"]
    assert Path(failure["input"]).read_text(encoding="utf-8").startswith("3\n")


def test_an_input_that_passes_is_not_shrunk():
    lay_out({"small.txt": "1\n5\n"})
    done = run_duipai("shrink", "small.txt")
    assert (done.returncode, "nothing to shrink" in done.stdout, Path("failures").exists()) == (
        0,
        True,
        False,
    )


def test_the_printed_shape_can_replace_the_generator():
    lay_out()
    text = run_duipai("shape").stdout
    assert text.endswith(SHAPE)
    Path("gen.cpp").unlink()
    write({"input.shape": text})
    assert duipai_json("-n", "200", "--no-audit", status=0)["tests"] == 200


def test_a_shape_from_one_sample_is_called_a_draft():
    write({"1.in": "3\n5 1 4\n"})
    assert run_duipai("shape", "1.in").stdout.startswith("# A draft from 1 sample")


@pytest.mark.parametrize(
    ("candidate", "answer", "trusted"),
    [(b"2\n5 6\n", b"11\n", True), (b"3\n5 6\n", b"11\n", False), (b"1\n5\n6\n", b"5\n", False)],
    ids=["legal", "read past its end", "partly unread"],
)
def test_a_candidate_that_the_reference_misreads_is_distrusted(candidate, answer, trusted):
    with FreshRunner(build(REFERENCE), Limits()) as reference:
        habits = Habits(reference, 0, [b"2\n%d 9\n" % first for first in range(10, 16)])
        assert habits.kept_on(candidate, answer) is trusted


def test_a_given_input_gets_its_cause():
    lay_out(
        {
            "sol.cpp": cpp(READ_SUM.replace("long long", "int") + 'printf("%d", s);'),
            "big.in": "3\n" + "1000000000 " * 3,
        }
    )
    [finding] = duipai.shrink("big.in").audit.findings
    assert (finding.file, finding.message[:15]) == ("sol.cpp", "Signed overflow")
