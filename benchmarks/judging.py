"""Judge many small tests, beside `oj test`: `python benchmarks/judging.py [PATH_TO_OJ] [TESTS]`."""

import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SOLUTION = '#include <cstdio>\nint main() { int a, b; scanf("%d %d", &a, &b); printf("%d\\n", a + b); }\n'
JOBS = "2"
ROUNDS = 3


def lay_out(folder, count):
    (folder / "test").mkdir()
    for number in range(1, count + 1):
        (folder / f"test/random-{number}.in").write_bytes(b"%d 10\n" % number)
        (folder / f"test/random-{number}.out").write_bytes(b"%d\n" % (number + 10))
    (folder / "sum.cpp").write_text(SOLUTION, encoding="utf-8")
    subprocess.run(["g++", "-O2", "-w", "sum.cpp", "-o", "sum"], cwd=folder, check=True)


def seconds_of(command, folder):
    started = time.perf_counter()
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return time.perf_counter() - started


def main(oj="oj", count="1000"):
    commands = {"duipai judge": [sys.executable, "-m", "duipai", "judge", "./sum", "test", "-j", JOBS]}
    if path := shutil.which(oj):
        commands["oj test"] = [Path(path).absolute(), "test", "-c", "./sum", "-j", JOBS]
    else:
        print("oj is not installed: pip install online-judge-tools")
    with tempfile.TemporaryDirectory() as folder:
        lay_out(Path(folder), int(count))
        rounds = [[seconds_of(command, folder) for command in commands.values()] for _ in range(ROUNDS)]
    best = list(map(min, zip(*rounds, strict=True)))
    for name, seconds in zip(commands, best, strict=True):
        print(f"{name:14}{seconds:7.2f} s{int(count) / seconds:8.0f} tests/s{seconds / best[0]:6.1f}x")


if __name__ == "__main__":
    main(*sys.argv[1:])
