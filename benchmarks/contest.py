"""How busy the cores are, and how memory moves, while a large contest is judged in the sandbox.

python benchmarks/contest.py [--contestants 100] [--tasks 4] [--tests 20]
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import psutil

LARGEST = 200_000
SORTING = {
    "right": "sort(a.begin(), a.end());",
    "wrong": "sort(a.begin(), a.begin() + min(n, 1000));",
    "crashing": "sort(a.begin(), a.end()); assert(n < 50000);",
    "slow": "for (int i = 0; i < n; i++) swap(a[i], *min_element(a.begin() + i, a.end()));",
    "broken": "sort(a);",
}
WEIGHTS = (55, 25, 10, 5, 5)
SOURCE = """#include <bits/stdc++.h>
using namespace std;  // by contestant {who}
int main() {{
    freopen("{task}.in", "r", stdin);
    freopen("{task}.out", "w", stdout);
    int n;
    cin >> n;
    vector<int> a(n);
    for (int &x : a) cin >> x;
    {sorting}
    for (int x : a) cout << x << '\\n';
}}
"""


class Sample(NamedTuple):
    seconds: float
    resident_mib: float


def lay_out(folder: Path, contestants: int, tasks: int, tests: int) -> None:
    """Sorting tasks whose tests grow evenly, and sources that all differ."""
    chance = random.Random(1)
    for task in (f"sort{chr(ord('a') + k)}" for k in range(tasks)):
        (data := folder / "data" / task).mkdir(parents=True)
        for number in range(1, tests + 1):
            values = [chance.randrange(10**9) for _ in range(LARGEST * number // tests)]
            (data / f"{task}{number}.in").write_text(
                f"{len(values)}\n{' '.join(map(str, values))}\n", "ascii"
            )
            (data / f"{task}{number}.ans").write_text("".join(f"{x}\n" for x in sorted(values)), "ascii")
        for who in range(contestants):
            (own := folder / "source" / f"S{who:04}").mkdir(parents=True, exist_ok=True)
            [sorting] = chance.choices(list(SORTING.values()), WEIGHTS)
            (own / f"{task}.cpp").write_text(SOURCE.format(who=who, task=task, sorting=sorting), "ascii")


def judge(folder: Path) -> tuple[dict, list[Sample], float, float]:
    """The result, duipai's own memory over time, the CPU time of its processes, and the machine's load."""
    command = [sys.executable, "-m", "duipai", "contest", str(folder), "--time-limit", "1s", "--json"]
    environment = os.environ | {"DUIPAI_CACHE": str(folder / "cache")}
    samples, before, started = [], os.times(), time.perf_counter()
    psutil.cpu_percent()
    with tempfile.TemporaryFile() as output:
        process = psutil.Popen(command, stdout=output, env=environment)
        while process.poll() is None:
            samples.append(Sample(time.perf_counter() - started, process.memory_info().rss / 2**20))
            time.sleep(0.1)
        load, after = psutil.cpu_percent(), os.times()
        output.seek(0)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, command, output.read())
        cpu_seconds = (
            after.children_user + after.children_system - before.children_user - before.children_system
        )
        return json.load(output), samples, cpu_seconds, load


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in ("contestants", 100), ("tasks", 4), ("tests", 20):
        parser.add_argument(f"--{name}", type=int, default=default)
    with tempfile.TemporaryDirectory() as name:
        lay_out(Path(name), **vars(parser.parse_args()))
        result, samples, cpu_seconds, load = judge(Path(name))
        again, resumed, *_ = judge(Path(name))
    seconds, cores = samples[-1].seconds, len(os.sched_getaffinity(0))
    tests = sum(len(task["tests"]) for row in result["standings"] for task in row["tasks"])
    print(f"{result['judged']} sources and {tests} tests in {seconds:.1f} s, from an empty cache")
    print(f"{cores} cores: {cpu_seconds / seconds / cores:.1%} busy with duipai's processes, {load}% in all")
    tenths = [samples[k * len(samples) // 10 : (k + 1) * len(samples) // 10] for k in range(10)]
    peaks = (max(sample.resident_mib for sample in tenth) for tenth in tenths if tenth)
    print("duipai's peak memory in each tenth of the run, MiB:", *(f"{peak:.0f}" for peak in peaks))
    print(f"run again: {again['judged']} judged and {again['kept']} kept, in {resumed[-1].seconds:.1f} s")


if __name__ == "__main__":
    main()
