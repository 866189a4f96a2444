import shlex
import subprocess
from pathlib import Path

import pytest
from support import DUIPAI, cpp, duipai_json, linux_only, needs, run_duipai, write

pytestmark = pytest.mark.usefixtures("folder")
QUICK = ("-j", "1", "--no-audit", "--no-shrink")
PROGRAMS = {"gen.py": "import random\nprint(random.random())", "brute.py": "print(input())"}
TESTS = {"tests/1.in": "0", "tests/1.ans": "1"}
CRASH = cpp('int n; scanf("%d", &n);\nstd::vector<int> a(n);\nreturn a[7];', "#include <vector>")


def test_stderr_is_shown_and_saved():
    write(PROGRAMS | TESTS | {"sol.py": "import sys\nprint(input(), 0)\nprint('trace', file=sys.stderr)"})
    assert "trace" in run_duipai(*QUICK).stdout
    assert Path("failures/1.stderr").read_text() == "trace\n"
    assert "trace" in run_duipai("judge", "sol.py").stdout


@pytest.mark.parametrize(
    ("name", "text", "line"), [("sol.cpp", CRASH, 8), ("sol.py", "\n1 // int(input())", 2)]
)
def test_judge_names_the_line_of_a_crash(name, text, line):
    write(TESTS | {name: text})
    [finding] = duipai_json("judge", name, status=1)["findings"]
    assert (finding["file"], finding["line"]) == (name, line)


@linux_only
@needs("gdb")
def test_the_printed_command_opens_the_crash_in_gdb():
    write(TESTS | {"sol.cpp": CRASH})
    words = shlex.split(run_duipai("judge", "sol.cpp").stdout.partition("Debug:")[2].splitlines()[0])
    shown = subprocess.run([*DUIPAI, *words[1:]], input="", capture_output=True, text=True, check=True)
    assert "at sol.cpp:8" in shown.stdout


def test_a_broken_checker_is_told_how_it_is_called():
    write(PROGRAMS | {"sol.py": "print(input(), 0)", "checker.py": "exit(9)"})
    assert "checker.py INPUT OUTPUT ANSWER" in run_duipai(*QUICK).stderr
