"""Small programs and ways to run the product, for all tests."""

import json
import shutil
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from duipai.model import Limits, Request
from duipai.runners.fresh import FreshRunner
from duipai.toolchains.builder import Builder, BuildSettings
from duipai.toolchains.locate import locate

PROGRAMS = Path(__file__).parent / "programs"
DUIPAI = [sys.executable, "-m", "duipai"]

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="it uses Linux's own calls")


def needs(tool):
    return pytest.mark.skipif(not shutil.which(tool), reason=f"{tool} is not installed")


def cpp(body, top=""):
    headers = "".join(f"#include <{name}>\n" for name in ("cstdio", "cstdlib", "cstring", "ctime"))
    return f"{headers}{top}\nint main(int argc, char **argv) {{ {body} }}\n"


READ_SUM = 'int n; long long s = 0; scanf("%d", &n); for (int x; n-- && scanf("%d", &x) == 1;) s += x;'
PRINT_SUM = 'printf("%lld\\n", s);'
DRAW_SUM = (
    'int n = rand() % 20 + 1; printf("%d\\n", n); while (n--) printf("%d ", rand() % 1000 + 1); puts("");'
)
GENERATOR = cpp("srand(time(0));" + DRAW_SUM)
REFERENCE = cpp(READ_SUM + PRINT_SUM)
RIGHT = REFERENCE + "// the solution\n"
WRONG_SOMETIMES = cpp(READ_SUM + "s += s % 97 == 0;" + PRINT_SUM)
SPIN = "for (volatile int i = 0;;) i = 1;"


def write(files):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())


def lay_out(changes=None):
    """A problem that passes, with some files changed; None removes one."""
    files = {"gen.cpp": GENERATOR, "brute.cpp": REFERENCE, "sol.cpp": RIGHT} | (changes or {})
    write({name: content for name, content in files.items() if content is not None})


def build(source, name="program.cpp"):
    write({name: source})
    return Builder().build(locate(name))


def built(name, **settings):
    return Builder(BuildSettings(**settings)).build(locate(name))


def output_of(program, data=b""):
    with FreshRunner(program, Limits().loosened()) as runner:
        run = runner.run_one(Request(data))
    assert run.clean, run.errors
    return run.output.strip()


def run_duipai(*arguments, **options):
    command = [*DUIPAI, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, check=False, **options)


def duipai_json(*arguments, status):
    done = run_duipai(*arguments, "--json")
    assert done.returncode == status, done.stdout + done.stderr
    return json.loads(done.stdout)


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return value


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def cdf_case(score, *numbers, **changes):
    """A test case of LemonLime's, on the files data/sum/sumK.in and .ans."""
    inputs, answers = ([f"sum/sum{k}.{ending}" for k in numbers] for ending in ("in", "ans"))
    case = {"fullScore": score, "timeLimit": 1000, "memoryLimit": 256}
    return case | {"inputFiles": inputs, "outputFiles": answers} | changes


def cdf(**changes):
    """A LemonLime contest with the one task `sum`."""
    task = {"problemTitle": "求和", "sourceFileName": "sum", "taskType": 0, "comparisonMode": 1}
    task |= {"inputFileName": "sum.in", "outputFileName": "sum.out", "testCases": [cdf_case(100, 1)]}
    task |= {"standardInputCheck": False, "standardOutputCheck": False, "subFolderCheck": False}
    return json.dumps({"contestTitle": "模拟赛", "tasks": [task | changes]}, ensure_ascii=False)


def write_contest(sources):
    """The task `sum` with the answers 1 to 4. The inputs differ for each call, so no kept result fits."""
    padding = "".join(" \n"[int(bit)] for bit in f"{time.time_ns():b}")
    write({f"data/sum/sum{k}.in": f"1\n{k}\n{padding}" for k in range(1, 5)})
    write({f"data/sum/sum{k}.ans": f"{k}\n" for k in range(1, 5)})
    write({f"source/{name}": content for name, content in sources.items()})
