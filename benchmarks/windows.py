"""The search against a .bat loop: `python benchmarks/windows.py [WORK...]` on Windows.

Under Wine it is `.ci/windows benchmarks/windows.py [WORK...]`. Each side is timed from outside as a whole
command, with builds cached.
"""

import statistics
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

from search import DUIPAI, ROUNDS, lay_out, run, seconds

LOOP = """@echo off
for /l %%i in (1, 1, {tests}) do (
    gen > data.in
    brute < data.in > data.ans
    {solution} < data.in > data.out
    fc data.ans data.out > nul
)
"""
# The solution, how to run it plainly, and the tests for the loop and for us.
WORK = {
    "small": ("sol.cpp", "sol", 20, 10_000),
    "python": ("sol.py", f'"{sys.executable}" sol.py', 10, 5_000),
    "java": ("Main.java", "java Main", 5, 5_000),
}


def throughput(name):
    solution, plainly, few, many = WORK[name]
    lay_out(solution, 5)
    for source in Path().glob("*.cpp"):
        run("g++", "-O2", "-std=gnu++14", "-w", "-static", source, "-o", source.stem)
    if solution.endswith(".java"):
        run("javac", solution)
    Path("timed.cmd").write_text(LOOP.format(tests=few, solution=plainly))

    def search(tests=many):
        run(*DUIPAI, "--sol", solution, "--gen", "gen.cpp", "--ref", "brute.cpp", "-n", tests)

    search(200)
    rounds = [
        (many / seconds(search), few / seconds(lambda: run("cmd", "/c", "timed.cmd"))) for _ in range(ROUNDS)
    ]
    ours, theirs = map(statistics.median, zip(*rounds, strict=True))
    print(f"{name:7} {ours:6.0f} tests/s, the loop {theirs:4.1f}: {ours / theirs:.0f}x", flush=True)


if __name__ == "__main__":
    for work in sys.argv[1:] or WORK:
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            throughput(work)
