"""A pass needs evidence, and the trusted programs are checked before the solution is blamed."""

import shlex
import subprocess
from pathlib import Path

import pytest
from support import (
    DRAW_SUM,
    DUIPAI,
    GENERATOR,
    PRINT_SUM,
    READ_SUM,
    SPIN,
    cpp,
    lay_out,
    linux_only,
    run_duipai,
    write,
)

import duipai
from duipai.errors import BrokenProgramError
from duipai.judging.model import Origin
from duipai.search.results import SearchEnding, Suspected

pytestmark = pytest.mark.usefixtures("folder")
QUICK = {"no_audit": True, "no_shrink": True, "seed": 1, "jobs": 1}


@pytest.mark.parametrize("bound", [{"tests": 3}, {}])
def test_a_checker_that_accepts_anything_is_refused(bound):
    lay_out({"checker.cpp": cpp('puts("fine");')})
    with pytest.raises(BrokenProgramError, match="accepts any output"):
        duipai.stress(**QUICK, **bound)


@pytest.mark.parametrize("no_ref", [False, True])
def test_a_checker_for_which_other_numbers_are_as_good_is_not_refused(no_ref):
    checker = "import sys; a, b = map(int, open(sys.argv[2]).read().split()); sys.exit(a == b)"
    lay_out({"checker.py": checker, "brute.cpp": cpp('puts("1 2");'), "sol.cpp": cpp('puts("2 1");')})
    assert duipai.stress(tests=3, no_ref=no_ref, **QUICK).verdict == "AC"


@pytest.mark.parametrize(
    "checker",
    ["import sys; sys.exit(open(sys.argv[2]).read().strip() != 'YES')", "print('WA')"],
    ids=["of another problem", "by its words"],
)
def test_a_checker_that_rejects_the_answer_is_the_culprit(checker):
    lay_out({"checker.py": checker})
    with pytest.raises(BrokenProgramError, match=r"checker\.py rejects the right answer"):
        duipai.stress(tests=3, **QUICK)


def test_a_checker_that_accepts_nearly_everything_can_be_right():
    missing = (
        "import sys; sys.exit(open(sys.argv[2]).read().split()[0] in open(sys.argv[1]).read().split()[1:])"
    )
    lay_out({"checker.py": missing, "brute.cpp": cpp('puts("-5");'), "sol.cpp": cpp('puts("-7");')})
    assert duipai.stress(tests=5, **QUICK).verdict == "AC"


@pytest.mark.parametrize(
    ("generator", "cause"),
    [
        ("srand(42);" + DRAW_SUM, "same input for every seed"),
        ('int n = 0; scanf("%d", &n); printf("%d", n); while (n--) printf(" 1");', "reads from the keyboard"),
        ('int n = 0; puts("n?"); scanf("%d", &n); printf("1 %d", n + rand());', "reads from the keyboard"),
        ('int n = atoi(argv[1]); printf("%d", n); while (n--) printf(" 1");', "for a size"),
    ],
)
@pytest.mark.parametrize("tests", [3, None])
def test_a_generator_that_cannot_be_used_as_we_call_it_is_refused(generator, cause, tests):
    lay_out(
        {"gen.cpp": f"#include <cstdio>\n#include <cstdlib>\nint main(int, char **argv) {{ {generator} }}"}
    )
    with pytest.raises(BrokenProgramError, match=cause):
        duipai.stress(tests=tests, **QUICK)


def test_a_blank_template_is_no_reference():
    lay_out({"brute.cpp": cpp("")})
    with pytest.raises(BrokenProgramError, match=r"brute\.cpp writes nothing"):
        duipai.stress(**QUICK)
    lay_out({"brute.cpp": cpp(READ_SUM + "if (s % 9 == 0)" + PRINT_SUM)})
    assert duipai.stress(**QUICK).verdict == "WA"


def test_a_test_that_is_running_when_the_time_ends_gets_its_verdict():
    lay_out({"sol.cpp": cpp(SPIN)})
    assert duipai.stress(duration="50ms", time_limit="500ms", **QUICK).verdict == "TLE"


@pytest.mark.parametrize(
    ("value", "is_illegal"), [("rand() * rand() % 9", True), ("unsigned(rand() * rand()) % 9", False)]
)
def test_an_overflow_in_the_generator_is_an_error_if_it_shows_in_the_inputs(value, is_illegal):
    generator = cpp(f'srand(time(0)); int x = {value}; printf("1\\n%d\\n", x);')
    lay_out({"gen.cpp": generator, "sol.cpp": cpp(READ_SUM + "s += s < 1;" + PRINT_SUM)})
    if is_illegal:
        with pytest.raises(
            BrokenProgramError, match=r"(?s)gen\.cpp has undefined.*gen\.cpp:\d+  Signed overflow"
        ):
            duipai.stress(seed=1, no_shrink=True)
        assert not Path("failures").exists()
    else:
        assert duipai.stress(seed=1, no_shrink=True).verdict == "WA"


@linux_only
def test_a_statement_does_not_vouch_for_an_input_that_breaks_it():
    generator = cpp('srand(time(0)); int x = rand() * rand() % 9; printf("1\\n%d\\n", x ? x : 1);')
    lay_out({"gen.cpp": generator, "sol.cpp": cpp(READ_SUM + "s += s < 1;" + PRINT_SUM)})
    layout = "The first line contains $n$ ($1 \\le n \\le 9$).\n\nThe second line contains $n$ integers"
    write({"statement.md": f"## Input\n\n{layout} $a_1, \\ldots, a_n$ ($1 \\le a_i \\le 9$).\n"})
    write({"samples/1.in": "2\n3 4\n", "samples/1.ans": "7\n"})
    assert not duipai.shape().unread
    with pytest.raises(BrokenProgramError, match=r"gen\.cpp has undefined"):
        duipai.stress(seed=1, no_shrink=True)


def test_max_size_alone_is_refused():
    lay_out()
    done = run_duipai("--max-size", "10")
    assert done.returncode == 2 and "--scale" in done.stderr


def test_saved_outputs_follow_the_solution_but_the_users_own_files_stay():
    lay_out({"failures/1.in": "1\n5\n", "failures/1.ans": "mine"})
    for said in ("-1", "-2"):
        write({"sol.cpp": cpp(f'puts("{said}");')})
        saved = duipai.stress(**QUICK).failure.saved
        assert (saved.input.name, saved.file(".actual").read_text()) == ("2.in", f"{said}\n")
        assert said in saved.file(".log").read_text(encoding="utf-8")
    assert Path("failures/1.ans").read_text() == "mine"


def test_an_endless_output_is_saved_cut():
    lay_out({"sol.cpp": cpp("for (static char line[1 << 16];;) fwrite(line, 1, sizeof line, stdout);")})
    result = duipai.stress(time_limit="20s", **QUICK)
    assert (result.verdict, result.failure.saved.file(".actual").stat().st_size) == ("OLE", 1 << 20)


def test_the_replay_line_builds_the_same_program():
    lay_out({"sol.cpp": cpp(READ_SUM + "\n#ifdef OFF\ns += 1;\n#endif\n" + PRINT_SUM)})
    report = run_duipai("--cxxflags", "-O2 -DOFF", "--no-audit", "--no-shrink").stdout
    *words, _redirection, given = shlex.split(report.partition("Replay:")[2].splitlines()[0])
    with open(given) as stdin:
        replayed = subprocess.run([*DUIPAI, *words[1:]], stdin=stdin, capture_output=True, check=True)
    assert replayed.stdout == Path("failures/1.actual").read_bytes()


def test_a_crashing_reference_gets_its_line():
    lay_out({"brute.cpp": cpp("int *volatile p = 0;\nreturn *p;")})
    with pytest.raises(BrokenProgramError, match=r"brute\.cpp:7  A null pointer"):
        duipai.stress(tests=5)


def test_ctrl_c_during_a_confirmation_does_not_count_the_test_as_passed():
    def user(event):
        if isinstance(event, Suspected):
            raise KeyboardInterrupt

    lay_out({"sol.cpp": cpp("return 1;")})
    result = duipai.stress(on_event=user, **QUICK)
    assert (result.ending, result.summary.tests) == (SearchEnding.INTERRUPTED, 0)
    assert result.verdict == "INTERRUPTED"
    assert "--seed 1 runs it again" in result.notes[0]


def opening(name):
    return cpp(f'freopen("{name}", "r", stdin); freopen("apple.out", "w", stdout);' + READ_SUM + PRINT_SUM)


def test_other_files_than_the_references_are_noted():
    lay_out({"brute.cpp": opening("apple.in"), "sol.cpp": opening("aplle.in")})
    [note] = duipai.stress(tests=5, **QUICK).notes
    assert note.startswith("sol.cpp opens aplle.in, but the reference opens apple.in")


def test_an_answer_file_beside_the_output_needs_no_note():
    lay_out({"brute.cpp": opening("apple.in").replace(".out", ".ans"), "sol.cpp": opening("apple.in")})
    assert duipai.stress(tests=5, **QUICK).notes == ()


def test_other_files_than_the_stated_ones_fail():
    lay_out({"brute.cpp": opening("apple.in"), "sol.cpp": opening("aplle.in")})
    result = duipai.stress(tests=5, input_file="apple.in", output_file="apple.out", **QUICK)
    assert result.failure and "should open apple.in" in result.notes[0]


def test_an_input_of_a_generator_that_has_been_mended_is_only_a_lead():
    forgetful = cpp('srand(time(0)); printf("42 %d\\n", rand() % 9 + 1);')
    lay_out({"gen.cpp": forgetful, "sol.cpp": cpp(READ_SUM + "s += n > 0;" + PRINT_SUM)})
    assert duipai.stress(**QUICK).verdict == "WA"
    write({"gen.cpp": GENERATOR})
    result = duipai.stress(tests=20, **QUICK)
    assert result.verdict == "AC" and "earlier generator made failures/1.in" in result.leads[0].question


def test_a_saved_input_counts_only_while_it_is_known_to_be_legal():
    lay_out({"sol.cpp": cpp(READ_SUM + "s += s > 2000;" + PRINT_SUM)})
    assert duipai.stress(**QUICK).verdict == "WA"
    write({"gen.cpp": GENERATOR + "// edited"})
    assert duipai.stress(**QUICK).failure.origin is Origin.SAVED
    write({"gen.cpp": cpp("srand(time(0));" + DRAW_SUM.replace("rand() % 20 + 1", "1"))})
    result = duipai.stress(tests=20, **QUICK)
    assert not result.failure and "earlier generator" in result.leads[0].question
    write({"valid.py": "pass"})
    assert duipai.stress(**QUICK).failure.origin is Origin.SAVED


def test_an_input_that_the_shape_no_longer_admits_does_not_count():
    wrong = cpp(READ_SUM + "s += s > 40;" + PRINT_SUM)
    lay_out({"gen.cpp": None, "input.shape": "n: 1..9\na[n]: 1..9", "sol.cpp": wrong})
    assert duipai.stress(**QUICK).verdict == "WA"
    write({"input.shape": "n: 1..4\na[n]: 1..9"})
    assert duipai.stress(tests=5, **QUICK).verdict == "AC"
