import json
import os
import shutil
from pathlib import Path

import psutil
import pytest
from support import (
    DRAW_SUM,
    PRINT_SUM,
    READ_SUM,
    REFERENCE,
    RIGHT,
    SPIN,
    WRONG_SOMETIMES,
    cpp,
    lay_out,
    linux_only,
    write,
)

import duipai
from duipai.errors import BrokenProgramError, DuipaiError
from duipai.model import Verdict
from duipai.search.results import Origin, SearchEnding

pytestmark = pytest.mark.usefixtures("folder")
CHECKER = "import sys\nnumbers, said = (open(path).read().split() for path in sys.argv[1:3])\n"


def stress(folder=".", **options):
    return duipai.stress(folder, **{"seed": 1, "tests": 3000, "no_shrink": True, "no_audit": True} | options)


def rarely(fault):
    return cpp(READ_SUM + f"if (s % 97 == 0) {{ {fault} }}" + PRINT_SUM)


def total_in(path):
    return sum(map(int, Path(path).read_text().split()[1:]))


def test_a_failure_is_saved_and_nothing_else_is_written():
    lay_out({"sol.cpp": WRONG_SOMETIMES})
    result = stress()
    total = total_in("failures/1.in")
    assert result.verdict == Verdict.WA and not result.failure.flaky and total % 97 == 0
    assert [int(Path(f"failures/1.{ending}").read_text()) for ending in ("ans", "actual")] == [
        total,
        total + 1,
    ]
    assert json.loads(Path("failures/1.json").read_text())["seed"] == result.failure.seed
    assert "Wrong answer" in Path("failures/1.log").read_text(encoding="utf-8")
    assert sorted(os.listdir()) == ["brute.cpp", "failures", "gen.cpp", "sol.cpp"]


def test_a_seed_gives_the_same_first_failure_at_any_job_count():
    found = set()
    for jobs in (1, 2, 7):
        write(
            {
                f"{jobs}/{name}": text
                for name, text in {"sol.cpp": WRONG_SOMETIMES, "brute.cpp": REFERENCE}.items()
            }
        )
        write({f"{jobs}/gen.cpp": cpp("srand(time(0));" + DRAW_SUM)})
        result = stress(str(jobs), jobs=jobs)
        found.add((result.failure.input, result.failure.seed, result.summary.tests))
    assert len(found) == 1


def test_saved_failures_come_first_and_are_never_duplicated_or_overwritten():
    lay_out({"sol.cpp": WRONG_SOMETIMES})
    first = stress().failure
    again = stress(seed=2, tests=1).failure
    assert (again.origin, again.input, again.saved) == (Origin.SAVED, first.input, first.saved)
    write({"sol.cpp": cpp(READ_SUM + "s += s % 97 == 1;" + PRINT_SUM)})
    assert stress().failure.saved.input.name == "2.in"
    assert Path("failures/1.in").read_bytes() == first.input


def test_a_pass_counts_what_it_tested():
    lay_out()
    result = stress(tests=500)
    assert (result.verdict, result.ending, result.summary.tests) == (Verdict.AC, SearchEnding.BOUND, 500)
    assert 400 < result.summary.distinct_answers < result.summary.distinct and result.summary.peak_bytes


def test_a_generator_that_runs_dry_ends_the_search():
    lay_out({"gen.cpp": cpp('srand(time(0)); printf("1 %d", rand() % 30);')})
    result = stress(tests=None)
    assert (result.ending, result.summary.distinct) == (SearchEnding.DRY, 30)


@linux_only
def test_a_generator_whose_clock_we_cannot_vary_is_never_called_dry():
    lay_out({"gen.cpp": None, "gen.sh": "#!/bin/sh\necho 1 $(( $$ % 7 ))\n"})
    os.chmod("gen.sh", 0o755)
    assert stress(tests=2100).ending is SearchEnding.BOUND


def test_of_a_whole_set_of_tests_the_first_is_used():
    each = 'char name[9]; sprintf(name, "a%d.in", k); freopen(name, "w", stdout); printf("1 %d", k * k);'
    lay_out({"gen.cpp": cpp(f"for (int k = 2; k < 12; k++) {{ {each} }}"), "sol.cpp": cpp('puts("0");')})
    assert stress().failure.input == b"1 4"


def test_the_seed_goes_where_the_command_puts_it():
    lay_out({"gen.cpp": cpp('printf("2 %s %s", argv[1], argv[2]);'), "sol.cpp": cpp('puts("0");')})
    assert stress(gen="gen.cpp 5 {seed}", seed=8).failure.input == b"2 5 8"


@pytest.mark.parametrize("output", ["", 'freopen("test.in", "w", stdout);'])
def test_a_generator_that_chains_its_seed_runs_as_one_sequence_on_a_copy(output):
    chain = 'int k; fscanf(fopen("tp.in", "r"), "%d", &k); fprintf(fopen("tp.in", "w"), "%d", k + 1);'
    lay_out(
        {
            "gen.cpp": cpp(chain + output + 'printf("1 %d", k);'),
            "tp.in": "1000000",
            "sol.cpp": WRONG_SOMETIMES,
        }
    )
    result = stress(jobs=3)
    assert (result.failure.input, result.summary.distinct) == (b"1 1000070", 71)
    assert Path("tp.in").read_text() == "1000000"


def test_a_solution_that_depends_on_its_clock_is_flaky_even_on_a_repeated_input():
    solution = cpp(READ_SUM + "srand(time(0)); s += rand() % 50 == 0;" + PRINT_SUM)
    lay_out({"gen.cpp": cpp('puts("1 5");'), "sol.cpp": solution})
    assert stress().failure.flaky


@pytest.mark.parametrize(
    ("fault", "verdict"),
    [
        ("abort();", Verdict.RE),
        ("return 1;", Verdict.RE),
        (SPIN, Verdict.TLE),
        ('for (;;) printf("%999d", 1);', Verdict.OLE),
    ],
)
def test_a_rare_fault_is_found_without_a_reference(fault, verdict):
    lay_out({"brute.cpp": None, "sol.cpp": rarely(fault)})
    assert stress(no_ref=True, time_limit="0.3s" if verdict == Verdict.TLE else "10s").verdict == verdict
    assert total_in("failures/1.in") % 97 == 0


def test_the_comparison_decides():
    lay_out({"sol.cpp": cpp(READ_SUM + 'printf("%.7f", s + 1e-7);')})
    assert stress(checker="float:1e-6", tests=50).verdict == Verdict.AC
    assert stress().verdict == Verdict.WA


def test_a_checker_that_needs_no_answer_needs_no_reference():
    checker = CHECKER + "sys.exit(sum(map(int, numbers[1:])) != int(said[0]))"
    lay_out({"brute.cpp": None, "checker.py": checker, "sol.cpp": WRONG_SOMETIMES})
    assert stress().verdict == Verdict.WA and total_in("failures/1.in") % 97 == 0


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"brute.cpp": rarely("abort();")}, "The reference brute.cpp failed"),
        (
            {"gen.cpp": cpp("srand(time(0)); if (rand() % 50 == 0) return 7;" + DRAW_SUM)},
            "generator gen.cpp failed.*code 7",
        ),
        ({"valid.py": "assert int(input()) < 20"}, "validator valid.py rejects"),
        (
            {
                "checker.py": CHECKER
                + "1 / (len(numbers) - 5); sys.exit(sum(map(int, numbers[1:])) != int(said[0]))"
            },
            "checker checker.py is broken",
        ),
    ],
    ids=["reference", "generator", "validator", "checker"],
)
def test_a_broken_program_is_the_culprit_and_does_not_haunt_later_searches(changes, message):
    lay_out(changes)
    with pytest.raises(BrokenProgramError, match=message) as raised:
        stress()
    assert "failures/1.in" in raised.value.hint and Path("failures/1.in").exists()
    for name in changes:
        Path(name).unlink()
    lay_out()
    assert stress(tests=5).notes == ()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"gen.cpp": cpp('puts("");')}, "writes nothing"),
        ({"brute.cpp": cpp(""), "sol.cpp": cpp("return 0;")}, "Every output was empty"),
    ],
)
def test_testing_nothing_is_no_pass_even_without_a_bound(changes, message):
    lay_out(changes)
    with pytest.raises(BrokenProgramError, match=message):
        stress(tests=None)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_samples_run_first(encoding):
    lay_out({"sol.cpp": WRONG_SOMETIMES})
    write({"Samples/1.IN": "1\r\n97\r\n".encode(encoding), "Samples/1.out": "97\r\n".encode(encoding)})
    failure = stress(tests=1).failure
    assert (failure.origin, failure.input) == (Origin.SAMPLE, b"1\n97\n")


def test_a_reference_that_fails_a_sample_is_broken():
    lay_out({"brute.cpp": WRONG_SOMETIMES, "samples/1.in": "1 97", "samples/1.ans": "97"})
    with pytest.raises(BrokenProgramError, match=r"brute.cpp, .* fails the sample samples/1.in"):
        stress()


def test_leftovers_of_an_old_loop_are_no_samples():
    lay_out({"data.in": "1 1", "data.ans": "5", "1.in": "1 1", "1.out": "5"})
    assert stress(tests=5).verdict == Verdict.AC


def test_slow_answers_are_not_paid_for_twice():
    # The reference is slow, and works only while a file exists.
    marker = Path("marker").absolute()
    reference = (
        f"import os, time\nassert os.path.exists({str(marker)!r})\nwhile time.process_time() < 0.12: pass\n"
    )
    lay_out(
        {
            "brute.cpp": None,
            "brute.py": reference + "input(); print(sum(map(int, input().split())))",
            marker: "",
        }
    )
    stress(tests=3)
    marker.unlink()
    write({"sol.cpp": RIGHT + "// edited"})
    assert stress(tests=3).verdict == Verdict.AC
    with pytest.raises(BrokenProgramError):
        stress(tests=4)


@pytest.mark.parametrize("record", ['{"version": 99}', "[", '{"seed": "x"}'])
def test_a_record_that_cannot_be_read_is_named(record):
    lay_out({"failures/1.in": "1 1", "failures/1.json": record})
    with pytest.raises(DuipaiError, match=r"1\.json is damaged"):
        stress()


def test_a_failure_that_cannot_be_saved_is_still_reported():
    lay_out({"sol.cpp": WRONG_SOMETIMES, "failures": "a file is in the way"})
    result = stress(html=True)
    assert result.verdict == Verdict.WA and not result.failure.saved
    assert f"--seed {result.failure.seed}" in result.notes[0]


def test_a_full_disk_leaves_no_half_saved_failure(monkeypatch):
    def refuse(data, path):
        raise OSError("No space left on device")

    lay_out({"sol.cpp": WRONG_SOMETIMES})
    monkeypatch.setattr("duipai.search.store.write_data", refuse)
    assert "No space left" in stress().notes[0] and not os.listdir("failures")


@pytest.mark.parametrize(
    ("body", "hint"), [("return atoi(argv[2]);", "{seed} 100"), (DRAW_SUM + "return 1;", "return 0")]
)
def test_a_generator_that_fails_without_a_word_gets_a_hint(body, hint):
    lay_out({"gen.cpp": cpp(body)})
    with pytest.raises(BrokenProgramError) as raised:
        stress()
    assert hint in raised.value.hint


def test_a_source_that_notepad_saved_as_text_is_pointed_out():
    lay_out({"sol.cpp": None, "sol.cpp.txt": RIGHT})
    with pytest.raises(DuipaiError, match=r"sol\.cpp\.txt is a text file"):
        stress()


@linux_only
def test_a_generator_that_does_not_repeat_its_input_is_pointed_out():
    drawing = 'unsigned k; fread(&k, 4, 1, fopen("/dev/urandom", "r")); printf("1 %u", k / 2);'
    lay_out({"gen.cpp": cpp(drawing), "sol.cpp": cpp('puts("-1");')})
    result = stress()
    assert result.verdict == Verdict.WA and "does not repeat" in result.notes[0]


@linux_only
def test_a_test_that_is_slow_only_once_is_no_failure():
    first_time = f'mkdir("{Path("marker").absolute()}", 0700) == 0'
    lay_out({"sol.cpp": cpp(READ_SUM + f"if ({first_time}) {SPIN}" + PRINT_SUM, "#include <sys/stat.h>")})
    assert stress(tests=20, time_limit="0.2s").verdict == Verdict.AC and Path("marker").exists()


@linux_only
def test_searches_in_one_process_leave_nothing_behind():
    lay_out({"sol.cpp": WRONG_SOMETIMES})
    ours, held = psutil.Process(), set()
    for seed in range(3):
        shutil.rmtree("failures", ignore_errors=True)
        assert stress(seed=seed, no_audit=False).failure
        held.add((ours.num_fds(), ours.num_threads(), len(ours.children())))
    assert len(held) == 1
