import os
import shutil
from pathlib import Path

import pytest
from support import write

import duipai
from duipai.errors import ConfigError

pytestmark = pytest.mark.usefixtures("folder")

SUBTASKS = "[[subtasks]]\nscore = 30\n[[subtasks]]\nscore = 70\nall-or-nothing = false\n"
STRICT = "import sys; sys.exit(open(sys.argv[2]).read().split() != ['1'])"


def lay_out(settings, tests="p/tests"):
    write({"p/duipai.toml": settings, "sol.py": "print(1)"})
    for name, answer in {"1-1": "1", "1-2": "2", "2-1": "1", "hack/2-edge": "2"}.items():
        write({f"{tests}/{name}.in": "0", f"{tests}/{name}.ans": answer})
    shutil.make_archive("p", "zip", ".", "p")


@pytest.mark.parametrize("tests", ["p/tests", "p"])
def test_subtasks_score_a_folder_and_its_zip_alike(tests):
    lay_out(SUBTASKS, tests)
    assert [duipai.judge("sol.py", place).score for place in ("p", tests, "p.zip")] == [35, 35, 35]


def test_subtasks_that_fit_no_names_are_pointed_out():
    write({"duipai.toml": SUBTASKS, "sol.py": "print(1)", "1.in": "0", "1.ans": "1"})
    assert "subtasks of duipai.toml are not used" in duipai.judge("sol.py").notes[0]


def test_a_zip_sets_its_limits_files_and_checker_below_the_options():
    write({"p/mine.py": STRICT})
    lay_out('time-limit = "7s"\ninput-file = "a.in"\nchecker = "mine.py"')
    events = []
    assert duipai.judge("sol.py", "p.zip", on_event=events.append).score == 100
    assert (events[0].problem.tests[0].limits.cpu_seconds, events[0].problem.files.input_name) == (7, "a.in")
    assert duipai.judge("sol.py", "p.zip", checker="tokens").score == 50


def test_what_a_zip_leaves_unsaid_is_the_users_to_say(folder):
    lay_out('time-limit = "7s"')
    write({"duipai.toml": 'checker = "mine.py"', "mine.py": STRICT, "elsewhere/sol.py": "print(1)"})
    os.chdir("elsewhere")
    assert duipai.judge("sol.py", folder / "p.zip").score == 100


def test_a_zip_does_not_choose_the_users_tools():
    lay_out('python = "no-such-python"\nref = "no-such-ref"\n[languages.python]\nrun = ["no-such-command"]')
    result = duipai.judge("sol.py", "p.zip")
    assert result.score == 50 and result.notes[0].endswith("are not used: languages, python.")


@pytest.mark.parametrize("checker", ["outside.py", "{here}/outside.py", "python inside.py", "python -V"])
def test_a_zip_names_only_its_own_programs(checker):
    write({"outside.py": STRICT, "p/inside.py": STRICT})
    lay_out(f"checker = '''{checker.format(here=Path.cwd())}'''")
    with pytest.raises(ConfigError, match="not a file of the zip"):
        duipai.judge("sol.py", "p.zip")
