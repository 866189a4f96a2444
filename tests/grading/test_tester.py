import subprocess
import sys
from pathlib import Path

import pytest
from support import write

from duipai.formats.timus import TEMPLATE, ini_text

pytestmark = pytest.mark.usefixtures("folder")

WRONG_ON_2 = "k = int(input()); print(k + (k == 2))"


def run_tester(*arguments):
    command = [sys.executable, "-c", "from duipai.cli.tester import main; main()", *arguments]
    done = subprocess.run(
        command, capture_output=True, encoding="utf-8", stdin=subprocess.DEVNULL, timeout=60
    )
    return done.returncode, done.stdout + done.stderr


def lay_out(program, **changes):
    settings = {"RunProgram": r"My Src\SOL.py", "InputFile": "#STDIN", "OutputFile": "#STDOUT"} | changes
    text = "; настройки\n" + ini_text(TEMPLATE | settings)
    write({"!TEST.INI": text.replace("\n", "\r\n").encode("cp1251"), "my src/sol.py": program})
    write({f"Tests/0{k}{suffix}": f"{k}\r\n" for k in (1, 2, 3) for suffix in ("", ".ans")})


@pytest.mark.parametrize(
    ("program", "interrupt", "status", "score"),
    [(WRONG_ON_2, "Yes", 1, "8.3"), (WRONG_ON_2, "0", 1, "16.6"), ("print(input())", "No", 0, "100")],
)
def test_scores(program, interrupt, status, score):
    lay_out(program, Interrupt=interrupt, ScorePerTest="8.3", ScoreAccepted="100")
    code, said = run_tester()
    assert code == status and said.endswith(f"Score: {score}\n")


@pytest.mark.parametrize(("mode", "status", "second"), [("Auto", 1, b"2"), ("Yes", 0, b"3")])
def test_answers_are_written_and_named(mode, status, second):
    lay_out(WRONG_ON_2, GenAnswers=mode)
    Path("Tests/01.ans").unlink()
    code, said = run_tester()
    assert code == status and "01.ans" in said
    assert [Path(f"Tests/0{k}.ans").read_bytes().strip() for k in (1, 2)] == [b"1", second]


def test_a_crash_writes_no_answer():
    lay_out("print(9); raise SystemExit(5)", GenAnswers="Yes")
    assert run_tester()[0] == 1 and Path("Tests/01.ans").read_bytes() == b"1\r\n"


@pytest.mark.parametrize("hide", ["Yes", "No"])
def test_hiding(hide):
    files = {"OutputFile": "o.txt", "Checker": "c.py", "HideProgramOutput": hide, "HideCheckerOutput": hide}
    lay_out("print('chatter'); open('o.txt', 'w').write('1')", **files)
    write({"c.py": "print('reason'); raise SystemExit(1)"})
    code, said = run_tester()
    assert code == 1 and ("chatter" in said) == ("reason" in said) == (hide == "No")


def test_other_modes():
    assert run_tester()[0] == 2
    assert run_tester("-?")[0] == 0
    assert [run_tester("-genini")[0] for _ in range(2)] == [0, 2]
    Path("!test.ini").unlink()
    lay_out("import sys; raise SystemExit(input() in sys.argv)")
    Path("!TEST.INI").rename("other.ini")
    assert run_tester("-ini:other.ini", "-v")[0] == 0
    assert run_tester("-ini:other.ini", "-v", "my", "src/sol.py", "3")[0] == 1
    write({"quiet.py": "pass"})
    assert "KB" in run_tester("-run:quiet.py")[1]


def test_a_source_stands_in_for_a_missing_program():
    lay_out("", RunProgram="a.exe", Checker="check.exe")
    code, said = run_tester()
    assert code == 2 and "RunProgram" in said
    write({"A.py": WRONG_ON_2, "check.py": "pass"})
    assert run_tester()[0] == 0
