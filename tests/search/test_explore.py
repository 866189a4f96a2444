"""The inputs that a search tries beside the generator's: failures where they are legal, and else leads."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from support import PRINT_SUM, READ_SUM, RIGHT, SPIN, cpp, duipai_json, lay_out, linux_only, run_duipai, write

import duipai
from duipai.errors import BrokenProgramError
from duipai.inputs.source import EmptyInputs
from duipai.model import Limits, Verdict
from duipai.search.plan import Lane
from duipai.search.store import FailureStore

pytestmark = pytest.mark.usefixtures("folder")

FROM_FIVE = cpp(
    'srand(time(0)); int n = rand() % 4 + 5; printf("%d\\n", n);while (n--) printf("%d ", rand() % 1000 + 1);'
)
READ_LIST = (
    'int n; scanf("%d", &n); long long s = 0; for (int i = 0; i < n; i++) scanf("%d", a + i), s += a[i];'
)
LIMITS = "n: 1..3000\na[n]: 1..1e9\n"


def wrong_if(condition, room=5000):
    return cpp(f"{READ_LIST} s += {condition}; {PRINT_SUM}", f"int a[{room}];")


def stress(tests=300, **options):
    return duipai.stress(seed=1, tests=tests, **{"no_audit": True, **options})


def numbers(failure):
    return list(map(int, failure.input.split()))


def test_a_size_that_the_generator_never_gives_is_a_lead_and_no_verdict():
    lay_out({"gen.cpp": FROM_FIVE, "sol.cpp": wrong_if("n == 1")})
    result = duipai_json("-n", 300, "--no-audit", status=0)
    [lead] = result["findings"]
    assert (result["verdict"], result["tests"], lead["kind"]) == ("AC", 300, "lead") and result["explored"]
    assert "n = 1" in lead["message"] and Path(lead["input"]) == Path("failures/leads/1.in").absolute()
    assert "Passed" not in run_duipai("-n", 300, "--no-audit").stdout
    quiet = stress(no_explore=True)
    assert not (quiet.leads or quiet.summary.explored)


def test_one_lead_does_not_hide_another_that_assumes_something_else():
    lay_out({"gen.cpp": FROM_FIVE, "sol.cpp": wrong_if("n == 1 || (n > 2 && a[0] == a[1] && a[1] == a[2])")})
    assert {numbers(lead.failure)[0] for lead in stress(1200).leads} == {1, 3}


def test_a_validator_turns_a_lead_into_a_failure_or_drops_it():
    lay_out({"gen.cpp": FROM_FIVE, "sol.cpp": wrong_if("n == 1")})
    write({"validator.cpp": cpp('int n; scanf("%d", &n); return n < 1;')})
    assert numbers(stress().failure)[0] == 1
    write({"validator.cpp": cpp('int n; scanf("%d", &n); return n < 2;')})
    result = stress()
    assert result.verdict is Verdict.AC and not result.leads


def test_a_pass_says_what_it_covered_in_six_lines():
    lay_out({"gen.cpp": FROM_FIVE.replace("rand() % 4 + 5", "10")})
    assert "was always 10" in run_duipai("-n", 200, "--no-audit").stdout
    lay_out({"input.shape": LIMITS})
    _roles, _terms, *report = run_duipai("-n", 200).stdout.splitlines()
    assert len(report) <= 6 and "n 1..3000, a 1..1e9" in report[2] and "up to 3,000" in report[2]


def test_the_true_limits_are_tried_beside_a_generator_at_any_number_of_jobs():
    lay_out({"input.shape": LIMITS, "sol.cpp": wrong_if("a[0] > 5000 && a[0] % 3 == 0")})
    first = stress(jobs=1, no_shrink=True).failure
    shutil.rmtree("failures")
    second = stress(jobs=3, no_shrink=True).failure
    assert first.input == second.input and first.outcome.verdict is Verdict.WA


def test_a_shape_starts_with_its_smallest_inputs_at_any_seed():
    lay_out({"gen.cpp": None, "input.shape": LIMITS, "sol.cpp": wrong_if("s == 2")})
    assert duipai.stress(seed=12345, tests=5, no_audit=True).verdict is Verdict.WA


@linux_only
def test_above_the_references_reach_the_solution_runs_alone_under_the_checks():
    slow = cpp(f"{READ_LIST} for (volatile int i = 0; n > 99;) i = 1; {PRINT_SUM}", "int a[5000];")
    lay_out({"input.shape": LIMITS, "brute.cpp": slow, "sol.cpp": wrong_if("0", "2999], spare[99")})
    for _found_and_then_replayed in range(2):
        result = stress(100, no_audit=False, no_shrink=True)
        assert result.verdict in (Verdict.UB, Verdict.RE) and numbers(result.failure)[0] == 3000
        assert result.audit.findings[0].place == "sol.cpp:6"
    assert result.summary.tests == 0


@linux_only
def test_a_brute_force_that_overflows_does_not_blame_the_solution():
    lay_out({"input.shape": LIMITS, "brute.cpp": RIGHT.replace("long long s", "int s").replace("%lld", "%d")})
    result = stress(100, no_audit=False)
    assert result.verdict is Verdict.AC and result.summary.explored and not result.audit.findings


@linux_only
def test_a_fault_that_the_reference_always_has_excuses_no_wrong_answer():
    careless = cpp(f"{READ_LIST} volatile int before = a[-(n > 0)]; {PRINT_SUM}", "int a[5000];")
    lay_out({"gen.cpp": None, "input.shape": LIMITS, "brute.cpp": careless, "sol.cpp": wrong_if("n == 2")})
    assert stress(100, no_audit=False, no_shrink=True).verdict is Verdict.WA


LEAST = "input(); print(min([{}, *map(int, input().split())]))"
BY_SEARCH = (
    "input(); a = list(map(int, input().split())); print(next((x for x in range(1000) if x in a), -1))"
)
PYTHON_ONLY = {"input.shape": "n: 1..9\na[n]: 1..1e9\n", "sol.py": LEAST.format("10**18")}


@pytest.mark.parametrize("reference", [LEAST.format("10**6"), BY_SEARCH])
def test_a_reference_with_too_small_a_constant_gives_a_lead_and_no_verdict(reference):
    write({**PYTHON_ONLY, "brute.py": reference})
    result = stress(60)
    [lead] = result.leads
    assert result.verdict is Verdict.AC and lead.doubts_reference and "brute.py" in lead.question


def test_a_solution_with_too_small_a_constant_fails_with_a_caution():
    write({**PYTHON_ONLY, "brute.py": LEAST.format("10**18"), "sol.py": LEAST.format("10**6")})
    result = stress(60)
    assert result.verdict is Verdict.WA and not result.leads and "brute.py may not" in result.notes[-1]


def test_one_faulty_line_gives_one_lead():
    generator = "from random import *\nn = randint(5, 9)\nprint(n)\nprint(*(randint(1, 9) for _ in range(n)))"
    total = "input(); a = list(map(int, input().split())); print(sum(a))"
    write({"gen.py": generator, "brute.py": total, "sol.py": f"{total}\n1 // min(a) + a[2]"})
    assert len(stress(200, no_shrink=True).leads) == 1


def test_a_failure_that_shrinks_to_a_saved_input_keeps_its_own_original():
    store, small = FailureStore(Path("failures")), {".in": b"1\n"}
    saved = [store.save(each, small, {"seed": 1}, is_rerun=True) for each in (b"77\n", b"88\n", b"77\n")]
    assert [each.original.read_bytes() for each in saved] == [b"77\n", b"88\n", b"77\n"]
    assert saved[0] == saved[2]


@linux_only
def test_undefined_behaviour_is_recorded_with_the_origin_of_its_input():
    lay_out({"sol.cpp": wrong_if("0; volatile int top = 2147483647; top = top + (a[0] == 7777)")})
    write({"samples/1.in": "1\n7777\n", "samples/1.out": "7777\n"})
    failure = stress(5, no_audit=False, no_shrink=True).failure
    assert (failure.origin, failure.saved.record()["drawn"]) == ("sample", False)
    shutil.rmtree("samples"), shutil.rmtree("failures")
    Path("gen.cpp").unlink()
    write({"input.shape": "n: 1\na[n]: 7777..7778\n"})
    assert stress(5, no_audit=False, no_shrink=True).failure.saved.record()["explored"]


def test_a_slow_lane_gets_one_test_at_a_time():
    lane = Lane(EmptyInputs(), given=1)
    assert lane.is_full
    assert replace(lane, given=2, done=1, seconds=3).is_full
    assert not replace(lane, given=9, done=1, seconds=0.01).is_full


def test_a_validator_filters_a_shape_but_may_not_reject_all_of_it():
    lay_out({"gen.cpp": None, "input.shape": LIMITS, "sol.cpp": wrong_if("n % 2")})
    write({"validator.cpp": cpp('int n; scanf("%d", &n); return n % 2;')})
    result = stress(60)
    assert (result.verdict, result.summary.tests) == (Verdict.AC, 60)
    write({"validator.cpp": cpp("return 1;")})
    with pytest.raises(BrokenProgramError, match="validator"):
        stress(60)


def test_a_small_input_keeps_a_rule_that_only_the_generator_knows():
    generator = """srand(time(0)); int n = rand() % 20 + 20, have = 0; printf("%d\\n", n);
        while (n--) { int x = have && rand() % 2 ? -(rand() % have + 1) : rand() % 50 + 1;
        have += x; printf("%d ", x); }"""
    lay_out({"gen.cpp": cpp(generator), "sol.cpp": wrong_if("a[n - 1] < 0")})
    _count, *steps = numbers(stress().failure)
    assert len(steps) <= 4 and all(sum(steps[: end + 1]) >= 0 for end in range(len(steps)))


def test_a_real_difference_is_not_shrunk_to_one_of_rounding():
    mean = READ_SUM.replace("int n;", "int n, m;").replace("for (", "m = n; for (")
    write({"input.shape": "n: 1..9\na[n]: 1..1000\n", "big.in": "3\n100 700 900\n"})
    write({"brute.cpp": cpp(mean + 'printf("%.1f", 1.0 * s / m);')})
    write({"sol.cpp": cpp(mean + 'printf("%.2f", 1.0 * s / m + (s > 999));')})
    assert sum(numbers(duipai.shrink("big.in", no_audit=True).failure)[1:]) > 999


@linux_only
def test_a_small_input_is_not_one_on_which_the_reference_is_at_fault():
    needs_two = wrong_if("(n < 2) + (a[n - 2] == -1)")
    lay_out(
        {"input.shape": "n: 1..20\na[n]: 1..1000\n", "brute.cpp": needs_two, "sol.cpp": wrong_if("n > 3")}
    )
    write({"big.in": "5\n9 9 9 9 9\n"})
    assert numbers(duipai.shrink("big.in").failure)[0] == 4


def test_smaller_inputs_come_first_where_the_generator_is_too_large_for_the_reference(monkeypatch):
    monkeypatch.setattr("duipai.search.search._STALLED_SECONDS", 0)
    monkeypatch.setattr("duipai.search.explorer._ORDINARY_SECONDS", 0.1)
    monkeypatch.setattr(Limits, "loosened", lambda limits: replace(limits, cpu_seconds=2))
    generator = FROM_FIVE.replace("rand() % 4 + 5", "rand() % 50 + 100")
    reference = cpp(f"{READ_LIST} if (n > 30) {SPIN} {PRINT_SUM}", "int a[200];")
    lay_out({"gen.cpp": generator, "brute.cpp": reference, "sol.cpp": wrong_if("a[0] == a[1]")})
    with pytest.raises(BrokenProgramError, match=r"(?s)brute\.cpp failed.*failures/leads/"):
        stress(tests=2000, jobs=1)
    _n, first, second, *_rest = Path("failures/leads/1.in").read_text().split()
    assert first == second
