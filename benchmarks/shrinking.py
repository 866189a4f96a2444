"""How long shrinking takes and how small it gets: on the C++ cases, and on inputs with n = 100,000."""

import json
import shutil
import statistics
import tempfile
import time
from pathlib import Path

import duipai
from duipai.search.results import Shrinking

CASES = Path(__file__).parent.parent / "tests" / "programs" / "cases"
TOP = "#include <cstdio>\n#include <cstdlib>\nint n, a[100001];\nint main(int, char **argv) {"
SEEDED = 'srand(atoi(argv[1])); n = 100000; printf("%d\\n", n);'
READ_ARRAY = 'scanf("%d", &n); for (int i = 0; i < n; i++) scanf("%d", a + i);'
READ_TREE = 'scanf("%d", &n); for (int i = 1, u, v; i < n; i++) scanf("%d %d", &u, &v), a[u]++, a[v]++;'
LONGEST_FALL = READ_ARRAY + (
    "int run = 0, best = 0;"
    "for (int i = 1; i < n; i++) if ((run = a[i] < a[i - 1] ? run + 1 : 0) > best) best = run;"
)
HIGHEST_DEGREE = READ_TREE + "int best = 0; for (int degree : a) if (degree > best) best = degree;"
LARGE = {
    "array": {
        "gen": SEEDED + 'while (n--) printf("%d ", rand() % 1000000000 + 1);',
        "brute": LONGEST_FALL + 'printf("%d", best);',
        "sol": LONGEST_FALL + 'printf("%d", best & 3);',
    },
    "tree": {
        "gen": SEEDED + 'for (int i = 2; i <= n; i++) printf("%d %d\\n", rand() % (i - 1) + 1, i);',
        "brute": HIGHEST_DEGREE + 'printf("%d", best);',
        "sol": HIGHEST_DEGREE + 'printf("%d", best < 6 ? best : 6);',
    },
}


def shrink_in(folder):
    """The seconds from the first sign of shrinking to the saved result, and the tokens before and after."""
    starts = []

    def note(event):
        if isinstance(event, Shrinking):
            starts.append(time.perf_counter())

    failure = duipai.stress(folder, on_event=note, seed=1, time_limit=1, no_audit=True).failure
    seconds = time.perf_counter() - starts[0]
    return seconds, *(
        len(path.read_bytes().split()) for path in (failure.saved.original, failure.saved.input)
    )


def main():
    times = []
    for case in sorted(path.parent for path in CASES.glob("*/sol.cpp")):
        with tempfile.TemporaryDirectory() as folder:
            for source in (path for stem in ("gen", "brute", "sol") for path in case.glob(f"{stem}.*")):
                shutil.copy(source, folder)
            seconds, before, after = shrink_in(folder)
        smallest = json.loads((case / "case.json").read_text(encoding="utf-8"))["smallest_tokens"]
        times.append(seconds)
        print(f"{case.name:20} {seconds:5.2f} s  {before:6} -> {after} tokens (smallest known: {smallest})")
    print(f"{'median':20} {statistics.median(times):5.2f} s")
    for name, programs in LARGE.items():
        with tempfile.TemporaryDirectory() as folder:
            for stem, body in programs.items():
                Path(folder, f"{stem}.cpp").write_text(TOP + body + "}\n", encoding="utf-8")
            seconds, before, after = shrink_in(folder)
        print(f"{'large ' + name:20} {seconds:5.2f} s  {before:6} -> {after} tokens")


if __name__ == "__main__":
    main()
