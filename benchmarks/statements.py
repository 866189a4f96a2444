"""How long reading takes in a new process: python benchmarks/statements.py STATEMENT..."""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

LONGER = 10
PARTS = ("imports", "first reading", "in all", "a story ten times as long")


def measure(path):
    """Print the CPU seconds of the imports and of the reading, which loads its parsers and phrases."""
    started = time.process_time()
    from duipai.statements.read import read_statement

    imported = time.process_time()
    read_statement(path)
    print(json.dumps([imported - started, time.process_time() - imported]))


def in_new_process(path):
    command = [sys.executable, __file__, "--one", path]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def lengthened(path, folder):
    """Return a copy with the text before its input section repeated. Numbers keep the copies apart."""
    from duipai.statements.markup import read_text_lines
    from duipai.statements.sections import split_sections

    story = next(split_sections(read_text_lines(path))).lines["story"]
    copies = [f"{line} {copy}" for copy in range(LONGER - 1) for line in story]
    longer = Path(folder, path.name)
    longer.write_text("\n\n".join([*copies, path.read_text("utf-8")]), "utf-8")
    return longer


def main(paths):
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for path in paths:
            times = in_new_process(path)
            longer = in_new_process(lengthened(path, folder)) if path.suffix == ".md" else times
            rows.append([*times, sum(times), sum(longer)])
    for part, times in zip(PARTS, zip(*rows, strict=True), strict=True):
        print(f"{part}: median {statistics.median(times):.2f} s, most {max(times):.2f} s")


if __name__ == "__main__":
    if sys.argv[1] == "--one":
        measure(Path(sys.argv[2]))
    else:
        main([Path(name) for name in sys.argv[1:]])
