"""How fast outputs are compared, and in how much memory: `python benchmarks/comparing.py [MEGABYTES]`."""

import random
import subprocess
import sys
import tempfile
import time
import timeit
import tracemalloc
from pathlib import Path

from duipai.comparing.named import LINES, TOKENS, parse_comparison

FLOAT = parse_comparison("float:1e-6")


def write_repeated(path, lines, megabytes):
    block = "".join(lines).encode()
    with path.open("wb") as file:
        for _ in range(megabytes):
            file.write(block)
    return path


def best_seconds(action, repeats):
    return min(timeit.repeat(action, number=1, repeat=repeats, timer=time.perf_counter))


def seconds_to_accept(comparison, expected, actual, repeats=2):
    def compare():
        assert comparison.first_difference(expected, actual) is None

    return best_seconds(compare, repeats)


def large(folder, megabytes):
    draw = random.Random(1)
    values = [draw.uniform(0, 1000) for _ in range(92_000)]  # about 1 MB of text
    expected = write_repeated(folder / "expected", (f"{value:.6f}\n" for value in values), megabytes)
    size = expected.stat().st_size / 1e6

    actual = write_repeated(folder / "actual", (f"{value:.6f}\n" for value in values), megabytes)
    ours = seconds_to_accept(LINES, expected, actual, repeats=5)
    cmp = best_seconds(lambda: subprocess.run(["cmp", expected, actual], check=True), repeats=5)
    print(f"{size:.0f} MB, equal: {ours:.3f} s, {ours / cmp:.2f}x the time of cmp")

    for comparison, form, what in (
        (LINES, "{:.6f} \r\n", "every line ends differently"),
        (TOKENS, "{:.6f} ", "all on one line"),
        (FLOAT, "{:.8f}\n", "every number differs"),
    ):
        write_repeated(actual, map(form.format, values), megabytes)
        rate = size / seconds_to_accept(comparison, expected, actual)
        print(f"{comparison.name}, {what}: {rate:.0f} MB/s")

    # Tracing is slow, and a tenth of the size is still hundreds of blocks.
    write_repeated(expected, map("{:.6f}\n".format, values), megabytes // 10)
    write_repeated(actual, map("{:.8f}\n".format, values), megabytes // 10)
    tracemalloc.start()
    seconds_to_accept(FLOAT, expected, actual, repeats=1)
    print(f"peak memory of a float comparison: {tracemalloc.get_traced_memory()[1] / 1e6:.1f} MB")
    tracemalloc.stop()


def small():
    expected = b"12 34 56\n78 90\n"
    for what, actual in (
        ("equal", bytes(bytearray(expected))),
        ("with trailing blanks", b"12 34 56 \r\n78 90 "),
    ):
        names = {"compare": LINES.first_difference, "expected": expected, "actual": actual}
        seconds = min(timeit.repeat("compare(expected, actual)", globals=names, number=10_000))
        print(f"a small output, {what}: {seconds * 100:.2f} microseconds")


if __name__ == "__main__":
    small()
    with tempfile.TemporaryDirectory() as scratch:
        large(Path(scratch), int(sys.argv[1]) if len(sys.argv) > 1 else 200)
