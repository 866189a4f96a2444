from pathlib import Path

import pytest
from support import duipai_json, needs, run_duipai, write

import duipai

pytestmark = pytest.mark.usefixtures("folder")
QUICK = {"tests": 60, "seed": 1, "jobs": 1, "no_audit": True}


@pytest.mark.parametrize("template", ["cpp", "python", pytest.param("java", marks=needs("javac"))])
def test_a_template_passes_until_the_bug_that_it_suggests_is_made(template):
    solution = Path(duipai.init(template=template).written[-1])
    result = duipai.stress(**QUICK)
    assert (result.verdict, result.notes) == ("AC", ())
    assert result.summary.distinct > 50
    solution.write_text(solution.read_text().replace("best = a[0]", "best = 0"))
    assert duipai.stress(**QUICK | {"tests": 500, "no_shrink": True}).verdict == "WA"


@pytest.mark.parametrize("template", ["cpp", "python", pytest.param("java", marks=needs("javac"))])
@pytest.mark.parametrize(("judge", "start"), [("checker", "a[0]"), ("interactor", "-2000000000")])
def test_a_written_judge_tells_right_from_wrong(template, judge, start):
    written = duipai.init("all", template=template, **{judge: True}).written
    assert Path(written[-1]).stem.lower() == judge
    duipai.init(template="python", interactor=judge == "interactor")
    options = QUICK | {judge: f"all/{written[-1]}", "tests": 3, "no_shrink": True}
    assert duipai.stress(**options).verdict == "AC"
    write({"sol.py": Path("sol.py").read_text().replace(f"best = {start}", "best = 999")})
    assert duipai.stress(**options).verdict == "WA"


def test_a_shape_can_stand_for_the_generator():
    started = duipai_json("init", "new/sum", "--template", "python", "--shape", status=0)
    assert started["written"] == ["input.shape", "brute.py", "sol.py"]
    assert duipai.stress("new/sum", **QUICK).verdict == "AC"


def test_the_users_programs_are_kept_and_get_no_rivals():
    write({"Main.cpp": "mine", "gen.cpp": "mine too"})
    started = duipai.init()
    assert (started.written, set(started.kept)) == (("brute.cpp",), {"Main.cpp", "gen.cpp"})
    again = run_duipai("init")
    assert (again.returncode, Path("gen.cpp").read_text()) == (2, "mine too")
    assert "--force" in again.stderr
    assert duipai.init(force=True).written == ("gen.cpp", "brute.cpp")
    assert Path("Main.cpp").read_text() == "mine"


def test_a_program_of_any_name_stays_the_solution():
    write({"P1115.cpp": "mine"})
    assert duipai.init().written == ("gen.cpp", "brute.cpp")


def test_an_unknown_template_makes_nothing():
    with pytest.raises(duipai.DuipaiError, match="Did you mean python"):
        duipai.init("new", template="pyton")
    assert not Path("new").exists()
