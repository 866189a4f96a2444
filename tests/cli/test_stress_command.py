import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from support import (
    DUIPAI,
    PRINT_SUM,
    READ_SUM,
    SPIN,
    WRONG_SOMETIMES,
    cpp,
    duipai_json,
    is_running,
    lay_out,
    linux_only,
    run_duipai,
    wait_until,
    write,
)

pytestmark = pytest.mark.usefixtures("folder")
QUICK = ("--no-shrink", "--no-audit")


def test_a_failure_fits_a_screen_and_replays():
    lay_out({"sol.cpp": WRONG_SOMETIMES})
    done = run_duipai(*QUICK)
    assert done.returncode == 1 and len(done.stdout.splitlines()) <= 24
    for part in ("gen.cpp", "Wrong answer", "Expected", "^", "duipai run sol.cpp < failures"):
        assert part in done.stdout


def test_json_is_one_object():
    lay_out({"sol.cpp": WRONG_SOMETIMES})
    failure = duipai_json("stress", ".", *QUICK, status=1)["failure"]
    assert failure["input"] == failure["original"] == str(Path("failures/1.in").absolute())


def test_a_pass_is_honest_and_the_settings_file_counts():
    lay_out({"duipai.toml": "tests = 30\nno-audit = true"})
    done = run_duipai()
    assert done.returncode == 0
    for part in ("30 tests", "Distinct inputs: 30", "Slowest", "Peak memory"):
        assert part in done.stdout
    assert len(done.stdout.splitlines()) <= 5  # the audit adds the sixth


def test_a_programs_output_stays_text():
    lay_out({"sol.cpp": cpp(r'fputs("\x1b[2J[bold]\xff", stderr); return 1;')})
    assert r"\x1b[2J[bold]\xff" in run_duipai(*QUICK).stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--tets", "5"], "--tests"),
        (["nowhere"], "no folder"),
        (["--sol", "slo.cpp"], "Did you mean sol.cpp?"),
        (["--checker", "float:-1"], "tolerance"),
        (["--time-limit", "soon"], "not a time"),
        (["--lang", "fr"], "zh"),
    ],
)
def test_bad_usage_is_an_error_without_a_traceback(arguments, message):
    lay_out()
    done = run_duipai(*arguments)
    assert done.returncode == 2 and message in done.stderr and "Traceback" not in done.stderr
    assert message in duipai_json(*arguments, status=2)["error"]


def test_json_starts_without_the_heavy_libraries():
    lay_out()
    stress = "import duipai.cli.main as cli\ntry: cli.main()\nfinally: import sys; print(*sys.modules)"
    command = [sys.executable, "-c", stress, "-n", "5", "--json", *QUICK]
    for _cache in ("cold", "warm"):
        modules = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    # filelock is not among them: the cache and the temporary folder are locked from the start.
    assert not {"rich", "lark", "yaml", "psutil", "natsort", "charset_normalizer"} & set(modules)


STAGES = {
    "running": ({"sol.cpp": cpp(READ_SUM + f"if (s % 97 == 0) {SPIN}" + PRINT_SUM)}, "program"),
    "checking": ({"checker.cpp": cpp("pause();", "#include <unistd.h>")}, "program"),
    "compiling": ({"duipai.toml": "compiler = './slow'\ncxxflags = '-std=c++17'"}, "sleep"),
}


@linux_only
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, 9], ids=["int", "term", "kill"])
@pytest.mark.parametrize("stage", STAGES)
def test_nothing_outlives_us(stage, ending, tmp_path):
    changes, name = STAGES[stage]
    lay_out(changes)
    write({"slow": "#!/bin/sh\nsleep 100\n"})
    os.chmod("slow", 0o755)
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    command = [*DUIPAI, "--time-limit", "60s", *QUICK]
    environment = os.environ | {"TMPDIR": str(scratch)}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as duipai:

        def settled_children():
            children = psutil.Process(duipai.pid).children(recursive=True)
            still_there = psutil.wait_procs(children, timeout=0.3)[1]
            return any(is_running(child) and child.name() == name for child in still_there) and still_there

        children = wait_until(settled_children)
        duipai.send_signal(ending)
        output = duipai.communicate(timeout=30)[0]
    wait_until(lambda: not any(map(is_running, children)), seconds=10)
    if ending != 9:
        assert duipai.returncode == 130 and not os.listdir(scratch)
        assert ("no failure in" in output) == (stage != "compiling")


@linux_only
def test_ctrl_c_pressed_thrice_still_reports():
    lay_out({"sol.cpp": cpp(READ_SUM + "if (s % 97 == 0) pause();" + PRINT_SUM, "#include <unistd.h>")})
    with subprocess.Popen(
        [*DUIPAI, "--time-limit", "60s", *QUICK], stdout=subprocess.PIPE, text=True
    ) as duipai:
        wait_until(lambda: len(psutil.Process(duipai.pid).children()) > 3)
        for _press in range(3):
            duipai.send_signal(signal.SIGINT)
            time.sleep(0.002)
        assert "no failure in" in duipai.communicate(timeout=30)[0]


def test_the_replay_command_stays_on_one_line():
    lay_out({"sol.cpp": WRONG_SOMETIMES})
    done = run_duipai(*QUICK, env=os.environ | {"COLUMNS": "24"})
    assert f"Replay: duipai run sol.cpp < {Path('failures/1.in')}" in done.stdout.splitlines()


@linux_only
@pytest.mark.parametrize("manner", [[], ["--json"]])
def test_a_closed_pipe_is_no_failure_of_the_solution(manner):
    lay_out()
    reader, writer = os.pipe()
    os.close(reader)
    command = [*DUIPAI, "-n", "5", *QUICK, *manner]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, check=False)
    os.close(writer)
    assert (done.returncode, done.stderr) == (2, b"")


@linux_only
def test_many_jobs_fit_a_low_limit_of_open_files():
    lay_out()
    command = ["sh", "-c", 'ulimit -Sn 64 && exec "$@"', "sh", *DUIPAI, "-n", "300", "-j", "12", *QUICK]
    assert subprocess.run(command, capture_output=True, check=False).returncode == 0


@pytest.mark.parametrize(
    ("arguments", "hint"),
    [
        (["jugde", "sol.cpp"], "Did you mean judge?"),
        (["gen.cpp", "brute.cpp", "sol.cpp"], "--gen, --ref and --sol"),
        (["--checker", "flaot"], "Did you mean float?"),
    ],
)
def test_a_slip_of_the_hand_gets_a_hint(arguments, hint):
    lay_out()
    assert hint in duipai_json(*arguments, status=2)["error"]
