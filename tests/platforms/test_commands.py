"""The commands from end to end, as this system runs them."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import PRINT_SUM, READ_SUM, build, cpp, duipai_json, lay_out, write

pytestmark = pytest.mark.usefixtures("folder")

WRONG_ON_LARGE = cpp(READ_SUM + "s += s > 3000;" + PRINT_SUM)
INTERACTOR = cpp(
    'srand(time(0)); int n = rand() % 1000, reply; printf("%d\\n", n); fflush(stdout);'
    'if (scanf("%d", &reply) != 1 || reply != 2 * n) return fputs("wrong answer not the double", stderr), 1;'
)
TESTER_INI = r"""RunProgram = a.exe
TestInput = tests\00
TestAnswer = tests\00.ans
TestNumber = Auto
TimeLimit = 2.0
MemoryLimit = 64.0
Checker = #token
HideCheckerOutput = No
HideProgramOutput = Yes
GenAnswers = No
Interrupt = Yes
Pause = Yes
InputFile = input.txt
OutputFile = output.txt
"""


def test_a_search_passes_on_new_inputs():
    lay_out()
    result = duipai_json("-n", 12, "--seed", 1, status=0)
    assert (result["verdict"], result["tests"], result["distinct"]) == ("AC", 12, 12)


def test_the_audit_takes_many_inputs_and_names_a_line_that_never_ran():
    lay_out({"sol.cpp": cpp(f"{READ_SUM}\nif (n > 50)\ns = 0;\n{PRINT_SUM}")})
    result = duipai_json("-n", 60, "--seed", 1, status=0)
    assert result["audited"]["solution"]["inputs"] >= 20
    assert [(each["kind"], each["line"]) for each in result["findings"]] == [("never-ran", 8)]


def test_a_search_finds_a_failure_and_shrinks_it():
    lay_out({"sol.cpp": WRONG_ON_LARGE})
    failure = duipai_json("--seed", 1, "--no-audit", status=1)["failure"]
    small, original = (Path(failure[key]).read_bytes() for key in ("input", "original"))
    count, *values = map(int, small.split())
    assert len(small) < len(original) and count == len(values) and sum(values) > 3000
    assert b"\r" not in small + original


def test_an_interactive_problem():
    write({"interactor.cpp": INTERACTOR, "sol.py": "print(2 * int(input()))"})
    assert duipai_json("-n", 4, "--seed", 1, status=0)["distinct"] == 4
    write({"sol.py": "print(3 * int(input()) + 1)"})
    assert duipai_json("-n", 4, "--seed", 1, status=1)["verdict"] == "WA"


def test_a_timus_tester_folder():
    ini = TESTER_INI.replace("\n", "\r\n")
    write({"!test.ini": ini, "tests/01": "2\r\n1 2\r\n", "tests/01.ans": "3\r\n"})
    write({"tests/02": "2\r\n2000 2000\r\n", "tests/02.ans": "4000\r\n"})
    files = 'freopen("input.txt", "r", stdin); freopen("output.txt", "w", stdout);'
    tester = [sys.executable, "-c", "from duipai.cli.tester import main; main()"]
    for fault, status in (("", 0), ("s += s > 3000;", 1)):
        source = cpp(files + READ_SUM + fault + PRINT_SUM)
        shutil.copy(build(source, "sum.cpp").command[0], "a.exe")
        done = subprocess.run(tester, stdin=subprocess.DEVNULL, capture_output=True, timeout=120, check=False)
        assert done.returncode == status, done.stdout + done.stderr
        judged = duipai_json("judge", "sum.cpp", status=status)
        assert [test["verdict"] for test in judged["tests"]] == ["AC", "WA" if fault else "AC"]
