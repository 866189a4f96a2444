"""What a search says when its result is worth less than it looks."""

import pytest
from support import DRAW_SUM, GENERATOR, PRINT_SUM, READ_SUM, SPIN, WRONG_SOMETIMES, cpp, lay_out, write

import duipai
from duipai.errors import BrokenProgramError
from duipai.search.results import Ending, Origin, Suspected

pytestmark = pytest.mark.usefixtures("folder")
QUICK = {"no_audit": True, "no_shrink": True, "seed": 1, "jobs": 1}


@pytest.mark.parametrize("bound", [{"tests": 3}, {}])
def test_a_checker_that_accepts_anything_is_refused(bound):
    lay_out({"checker.cpp": cpp('puts("WA");')})
    with pytest.raises(BrokenProgramError, match="accepts any output"):
        duipai.stress(**QUICK, **bound)


@pytest.mark.parametrize("no_ref", [False, True])
def test_a_checker_for_which_other_numbers_are_as_good_is_not_refused(no_ref):
    checker = "import sys; a, b = map(int, open(sys.argv[2]).read().split()); sys.exit(a == b)"
    lay_out({"checker.py": checker, "brute.cpp": cpp('puts("1 2");'), "sol.cpp": cpp('puts("2 1");')})
    assert duipai.stress(tests=3, no_ref=no_ref, **QUICK).verdict == "AC"


def test_a_reference_that_never_ends_is_named():
    lay_out({"brute.cpp": cpp(SPIN)})
    with pytest.raises(duipai.DuipaiError, match=r"No test finished.*\nbrute\.cpp had been running"):
        duipai.stress(duration=2.5, **QUICK)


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
    assert (result.ending, result.summary.tests) == (Ending.INTERRUPTED, 0)
    assert "--seed 1 runs it again" in result.notes[0]


@pytest.mark.parametrize(
    ("names", "remark"),
    [
        ({}, "the reference opens apple.in"),
        ({"input_file": "apple.in", "output_file": "apple.out"}, "should open apple.in"),
    ],
)
def test_a_misspelt_file_name_is_noted(names, remark):
    def opening(name):
        return cpp(
            f'freopen("{name}", "r", stdin); freopen("apple.out", "w", stdout);' + READ_SUM + PRINT_SUM
        )

    lay_out({"brute.cpp": opening("apple.in"), "sol.cpp": opening("aplle.in")})
    [note] = duipai.stress(tests=5, **QUICK, **names).notes
    assert note.startswith("sol.cpp: It opens aplle.in") and remark in note


def test_an_input_of_a_generator_that_has_been_mended_is_left_out():
    forgetful = cpp('srand(time(0)); printf("42 %d\\n", rand() % 9 + 1);')
    lay_out({"gen.cpp": forgetful, "sol.cpp": cpp(READ_SUM + "s += n > 0;" + PRINT_SUM)})
    assert duipai.stress(**QUICK).verdict == "WA"
    write({"gen.cpp": GENERATOR})
    result = duipai.stress(tests=20, **QUICK)
    assert result.verdict == "AC" and "1.in was left out" in result.notes[0]


def test_an_input_from_wider_ranges_still_counts():
    lay_out({"sol.cpp": WRONG_SOMETIMES})
    assert duipai.stress(**QUICK).verdict == "WA"
    assert not duipai.stress(**QUICK).notes
    write({"gen.cpp": cpp("srand(time(0));" + DRAW_SUM.replace("rand() % 20 + 1", "1"))})
    result = duipai.stress(**QUICK)
    assert result.failure.origin is Origin.SAVED and "earlier generator" in result.notes[0]


def test_an_input_from_a_wider_shape_still_counts():
    wrong = cpp(READ_SUM + "s += s > 40;" + PRINT_SUM)
    lay_out({"gen.cpp": None, "input.shape": "n: 1..9\na[n]: 1..9", "sol.cpp": wrong})
    assert duipai.stress(**QUICK).verdict == "WA"
    write({"input.shape": "n: 1..4\na[n]: 1..9"})
    assert duipai.stress(tests=5, **QUICK).verdict == "WA"
