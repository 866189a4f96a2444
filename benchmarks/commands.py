"""Each command beside its Python function, at several sizes: `python benchmarks/commands.py [VERTICES...]`.

The problem has ten trees of up to that many vertices. Builds are cached. The yardstick is a script that runs
the solution on each test and compares the output.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

from search import DUIPAI, TOP, seconds

import duipai

SHAPE = "n: 2..{most}\nrepeat n-1:\n    u: 1..n, v: 1..n, w: 1..1e9\nwhere tree(u, v)\n"
STATEMENT = r"""Print the greatest distance from vertex 1.
## Input
The first line contains an integer $n$ ($2 \le n \le {most}$). Each of the next $n-1$ lines contains three
integers $u$, $v$ and $w$ ($1 \le u, v \le n$, $1 \le w \le 10^9$). The edges form a tree.
## Sample Input
```
2
1 2 5
```
## Sample Output
```
5
```
"""
SOLUTION = """int main() {
    int n; scanf("%d", &n);
    vector<vector<pair<int, int>>> next(n + 1);
    for (int i = 1, u, v, w; i < n; i++)
        scanf("%d%d%d", &u, &v, &w), next[u].push_back({v, w}), next[v].push_back({u, w});
    vector<long long> far(n + 1, -1);
    vector<int> found{1};
    for (size_t at = far[1] = 0; at < found.size(); at++)
        for (auto [v, w] : next[found[at]])
            if (far[v] < 0) far[v] = far[found[at]] + w, found.push_back(v);
    printf("%lld\\n", *max_element(far.begin(), far.end()));
}"""
VALIDATOR = """int main() {
    int n, u, v, w, edges = 0;
    for (scanf("%d", &n); scanf("%d%d%d", &u, &v, &w) == 3; edges++) assert(u != v && max(u, v) <= n);
    return edges != n - 1;
}"""
# A command's words, and the same in Python. Each needs the files that those before it have made.
STEPS = {
    "make --force": lambda: duipai.make(force=True),
    "validate": duipai.validate,
    "judge std.cpp": lambda: duipai.judge("std.cpp"),
    "verify": duipai.verify,
    "export hydro --force -o data.zip": lambda: duipai.export("hydro", output="data.zip", force=True),
    "judge std.cpp data.zip": lambda: duipai.judge("std.cpp", "data.zip"),
    "shape tests/10.in tests/9.in": lambda: duipai.shape("tests/10.in", "tests/9.in"),
    "shape text/statement.md": lambda: duipai.shape("text/statement.md"),
    "shrink tests/10.in --sol wrong.cpp": lambda: duipai.shrink("tests/10.in", sol="wrong.cpp"),
    "--scale --sol std.cpp": lambda: duipai.scale(sol="std.cpp"),
    "init new": lambda: duipai.init("new"),
    "doctor cpp": lambda: duipai.doctor("cpp"),
    "cache": duipai.cache,
}


def lay_out(most):
    Path("text").mkdir()
    for name, text in {
        "input.shape": SHAPE.format(most=most),
        "text/statement.md": STATEMENT.format(most=most),
        "std.cpp": TOP + SOLUTION,
        "wrong.cpp": TOP + SOLUTION.replace("far[found[at]] + w", "w"),
        "validator.cpp": TOP + VALIDATOR,
        "duipai.toml": 'time-limit = "5s"\nwrong = ["wrong.cpp"]\n',
    }.items():
        Path(name).write_text(text)


def plainly(program):
    for test in Path("tests").glob("*.in"):
        with test.open("rb") as stdin:
            assert subprocess.check_output(program, stdin=stdin) == test.with_suffix(".ans").read_bytes()


def timed(action):
    for folder in ("failures", "new"):
        shutil.rmtree(folder, ignore_errors=True)
    return seconds(action)


def command(words):
    done = subprocess.run([*DUIPAI[:-1], *words.split()], capture_output=True, text=True, check=False)
    assert done.returncode == words.startswith("shrink"), done.stdout + done.stderr


def measure(most, program):
    lay_out(most)
    duipai.make()
    yardstick = min(seconds(lambda: plainly(program)) for _ in range(3))
    print(f"n up to {most:,}: the script takes {yardstick:.2f} s")
    for words, function in STEPS.items():
        timed(function)
        typed, called = timed(lambda words=words: command(words)), timed(function)
        print(f"  {words:36}{typed:6.2f} s {typed / yardstick:6.1f}x   in Python {called:6.2f} s", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        program = os.path.join(home, "plain")
        subprocess.run(
            ["g++", "-O2", "-w", "-xc++", "-", "-o", program], input=(TOP + SOLUTION).encode(), check=True
        )
        for most in map(int, sys.argv[1:] or (10, 100_000, 1_000_000)):
            with chdir(tempfile.mkdtemp(dir=home)):
                measure(most, program)
