"""The search against the loop it replaces and against its peers: `python benchmarks/search.py [WORK...]`.

Each side is timed from outside as a whole command, with builds cached. The peers run if they are installed
(`pip install online-judge-tools cyaron`).
"""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from importlib.util import find_spec
from pathlib import Path

import psutil

import duipai

ROUNDS = 3
TOP = "#include <bits/stdc++.h>\nusing namespace std;\n"
# Point updates and range maxima.
GENERATOR = """int main() {
    mt19937 r(random_device{}());
    int n = SIZE + r() % SIZE, q = SIZE + r() % SIZE;
    printf("%d %d\\n", n, q);
    for (int i = 0; i < n; i++) printf("%d ", int(r() % 1000000));
    for (puts(""); q--;) {
        int kind = q ? r() % 2 : 1, l = r() % n;
        printf("%d %d %d\\n", kind, l, kind ? min<int>(n - 1, l + r() % 20) : int(r() % 1000000));
    }
}"""
REFERENCE = """int main() {
    int n, q; cin >> n >> q;
    vector<int> a(n);
    for (int &x : a) cin >> x;
    for (int kind, l, r; q-- && cin >> kind >> l >> r;)
        if (kind) cout << *max_element(&a[l], &a[r] + 1) << endl; else a[l] = r;
}"""
SOLUTIONS = {
    "sol.cpp": TOP
    + """int t[400000];
int main() {
    int n, q; scanf("%d%d", &n, &q);
    for (int i = 0; i < n; i++) scanf("%d", t + n + i);
    for (int i = n - 1; i; i--) t[i] = max(t[2 * i], t[2 * i + 1]);
    for (int kind, l, r; q-- && scanf("%d%d%d", &kind, &l, &r);) {
        int best = 0;
        if (!kind) for (t[l += n] = r; l /= 2;) t[l] = max(t[2 * l], t[2 * l + 1]);
        else for (l += n, r += n + 1; l < r; l /= 2, r /= 2) {
            if (l & 1) best = max(best, t[l++]);
            if (r & 1) best = max(best, t[--r]);
        }
        if (kind) printf("%d\\n", best);
    }
}""",
    "sol.py": """n, q = map(int, input().split())
a = list(map(int, input().split()))
for _ in range(q):
    kind, l, r = map(int, input().split())
    if kind:
        print(max(a[l : r + 1]))
    else:
        a[l] = r
""",
    "Main.java": """import java.util.*;
public class Main { public static void main(String[] x) {
    Scanner in = new Scanner(System.in);
    int[] a = new int[in.nextInt()];
    int q = in.nextInt();
    for (int i = 0; i < a.length; i++) a[i] = in.nextInt();
    while (q-- > 0) {
        int kind = in.nextInt(), l = in.nextInt(), r = in.nextInt();
        if (kind == 1) System.out.println(Arrays.stream(a, l, r + 1).max().getAsInt()); else a[l] = r;
    }
} }""",
}
LOOP = """int main(int, char **v) {
    for (int n = atoi(v[1]); n--;) {
        system("./gen > data.in");
        system("./brute < data.in > data.ans");
        system((string(v[2]) + " < data.in > data.out").c_str());
        if (system("diff data.ans data.out")) return 1;
    }
}"""
CYARON = """import subprocess, sys
from concurrent.futures import ThreadPoolExecutor
from cyaron import IO, Compare
def test(_):
    data = IO()
    data.input_write(subprocess.check_output("./gen", text=True))
    Compare.program(sys.argv[2], input=data, std_program="./brute", max_workers=-1)
with ThreadPoolExecutor(int(sys.argv[3])) as pool:
    list(pool.map(test, range(int(sys.argv[1]))))
"""
SHAPE = """n: 5..9, q: 5..9
a[n]: 0..999999
repeat q:
    one of:
        kind: 0, at: 0..n-1, value: 0..999999
        kind: 1, l: 0..n-1, r: l..n-1
"""
# The solution, how to run it plainly, the input size, and the tests for the loop and for us.
WORK = {
    "small": ("sol.cpp", "./sol", 5, 300, 200_000),
    "short": ("sol.cpp", "./sol", 5, 300, 10_000),
    "shape": ("sol.cpp", "./sol", 5, 300, 100_000),
    "large": ("sol.cpp", "./sol", 50_000, 20, 100),
    "python": ("sol.py", f"{sys.executable} sol.py", 5, 100, 30_000),
    "java": ("Main.java", "java Main", 5, 20, 20_000),
}
DUIPAI = [sys.executable, "-m", "duipai", "--json"]


def run(*command, status=0):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)
    assert done.returncode == status, done.stdout[-500:] + done.stderr[-500:]
    return done.stdout


def seconds(action):
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def lay_out(solution, size):
    Path("gen.cpp").write_text(TOP + GENERATOR.replace("SIZE", str(size)))
    Path("brute.cpp").write_text(TOP + REFERENCE)
    Path(solution).write_text(SOLUTIONS[solution])


def throughput(name):
    solution, plainly, size, few, many = WORK[name]
    lay_out(solution, size)
    Path("loop.cpp").write_text(TOP + LOOP)
    for source in Path().glob("*.cpp"):
        run("g++", "-O2", "-w", source, "-o", source.stem)
    if solution.endswith(".java"):
        run("javac", solution)
    if name == "shape":
        Path("gen.cpp").unlink()
        Path("input.shape").write_text(SHAPE)
    jobs = os.cpu_count()
    sides = {
        "the loop": (few, lambda: run("./loop", few, plainly)),
        "duipai": (many, lambda: run(*DUIPAI, "-n", many)),
        "duipai.stress": (many, lambda: duipai.stress(tests=many)),
    }
    if shutil.which("oj"):
        # Its one-command form, --hack, has no bound on the count.
        def oj():
            run("oj", "generate-input", "./gen", few, "-c", "./brute", "-j", jobs, "-d", "oj")
            run("oj", "test", "-c", plainly, "-j", jobs, "-d", "oj")
            shutil.rmtree("oj")

        sides["oj"] = (few, oj)
    if find_spec("cyaron"):
        sides["CYaRon"] = (few, lambda: run(sys.executable, "-c", CYARON, few, plainly, jobs))
    run(*DUIPAI, "-n", many)
    rounds = [
        {side: tests / seconds(action) for side, (tests, action) in sides.items()} for _ in range(ROUNDS)
    ]
    for side in sides:
        rate = statistics.median(rates[side] for rates in rounds)
        ratio = statistics.median(rates[side] / rates["the loop"] for rates in rounds)
        print(f"{name:7} {side:18} {rate:8.0f} tests/s {ratio:6.1f}x the loop")


def edit():
    lay_out("sol.cpp", 5)
    ratios = []
    for _ in range(6):
        Path("sol.cpp").write_text(SOLUTIONS["sol.cpp"].replace("n + 1;", "n;") + f"// {time.time_ns()}")
        shutil.rmtree("failures", ignore_errors=True)
        ours = seconds(lambda: run(*DUIPAI, status=1))
        ratios.append((ours, seconds(lambda: run("g++", "-O2", "-w", "sol.cpp", "-o", os.devnull))))
    ours, ratio = statistics.median(a for a, _ in ratios), statistics.median(a / b for a, b in ratios)
    print(f"edit to shrunk failure: {ours:.2f} s, {ratio:.2f} of a plain compile")


def start():
    lay_out("sol.cpp", 5)
    for label, command in {
        "python alone": [sys.executable, "-c", ""],
        "one test": [*DUIPAI, "-n", 1, "--no-audit"],
        "one test, as text": [*DUIPAI[:-1], "-n", 1, "--no-audit"],
    }.items():
        times = [seconds(lambda command=command: run(*command)) for _ in range(15)]
        print(f"{label}: {1000 * statistics.median(times):.0f} ms")


def memory():
    lay_out("sol.cpp", 5)
    run(*DUIPAI, "-n", 10)
    for tests in (100_000, 1_000_000):
        peak = 0
        with psutil.Popen([*DUIPAI, "-n", str(tests)], stdout=subprocess.PIPE) as process:
            while process.poll() is None:
                peak = max(peak, process.memory_info().rss)
                time.sleep(0.02)
            assert json.load(process.stdout)["tests"] == tests
        print(f"{tests:,} tests: {peak / 1e6:.0f} MB at most")


if __name__ == "__main__":
    others = {"edit": edit, "start": start, "memory": memory}
    home = os.getcwd()
    for work in sys.argv[1:] or [*WORK, *others]:
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            others[work]() if work in others else throughput(work)
            os.chdir(home)
