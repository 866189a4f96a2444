"""What the audit costs, on whole commands with builds cached: `python benchmarks/audit.py [WORK...]`."""

import json
import os
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

from search import DUIPAI, SOLUTIONS, lay_out, run, seconds

ROUNDS = 5
# The solution, the input size, and the bound on the search.
WORK = {
    "long": ("sol.cpp", 5, ("--for", "10s")),
    "long-python": ("sol.py", 5, ("--for", "10s")),
    "short": ("sol.cpp", 5, ("-n", 2000)),
    "large": ("sol.cpp", 50_000, ("-n", 60)),
}


def measured(*options):
    started = time.perf_counter()
    result = json.loads(run(*DUIPAI, *options))
    return result["tests"] / result["seconds"], time.perf_counter() - started, result["audited"]


def cost(name):
    solution, size, bound = WORK[name]
    lay_out(solution, size)
    run(*DUIPAI, "-n", 5)
    pairs = [(measured(*bound), measured(*bound, "--no-audit")) for _ in range(ROUNDS)]
    lost = statistics.median(1 - audited[0] / plain[0] for audited, plain in pairs)
    added = statistics.median(audited[1] - plain[1] for audited, plain in pairs)
    inputs = ", ".join(f"{role} {effort['inputs']:,}" for role, effort in pairs[-1][0][2].items())
    print(f"{name:12} {lost:4.0%} of the throughput, {added:.2f} s longer; inputs audited: {inputs}")


def cause():
    """How much later a command ends after an edit, for finding the cause of the failure."""
    lay_out("sol.cpp", 5)

    def after_edit(*options):
        Path("sol.cpp").write_text(SOLUTIONS["sol.cpp"].replace("n + 1;", "n;") + f"// {time.time_ns()}")
        shutil.rmtree("failures", ignore_errors=True)
        return seconds(lambda: run(*DUIPAI, "--no-shrink", *options, status=1))

    after_edit()
    added = statistics.median(after_edit() - after_edit("--no-audit") for _ in range(ROUNDS))
    print(f"cause        {added:.2f} s longer")


if __name__ == "__main__":
    home = os.getcwd()
    for work in sys.argv[1:] or [*WORK, "cause"]:
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            cause() if work == "cause" else cost(work)
            os.chdir(home)
