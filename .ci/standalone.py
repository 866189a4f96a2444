"""Freeze duipai into dist/ for a machine without Python, and prove that the result finds a bug.

Run it where duipai and PyInstaller are installed.
"""

import json
import subprocess
import sys
import tempfile
from importlib.metadata import distribution
from pathlib import Path

import PyInstaller.__main__

DIST = Path("dist").absolute()
PROBLEM = {
    "gen.cpp": '#include <bits/stdc++.h>\nint main() { srand(time(0)); printf("%d\\n", rand() % 100); }',
    "brute.cpp": '#include <cstdio>\nint main() { int n; scanf("%d", &n); printf("%d\\n", n); }',
    "sol.cpp": '#include <cstdio>\nint main() { int n; scanf("%d", &n); printf("%d\\n", n % 50); }',
}


def freeze(name: str, work: Path) -> None:
    entry = distribution("duipai").entry_points[name]
    script = work / "start.py"
    calls = [("duipai.workers.process", "support_frozen"), (entry.module, entry.attr)]
    lines = (f"from {module} import {function}\n{function}()\n" for module, function in calls)
    script.write_text("".join(lines), encoding="utf-8")
    # Commands are imported by name, and some of our Python files are run by the user's interpreter.
    options = ["--onefile", "--collect-all=duipai", "--log-level=WARN", "--noconfirm", f"--name={name}"]
    places = [f"--distpath={DIST}", f"--workpath={work}", f"--specpath={work}"]
    PyInstaller.__main__.run([*options, *places, str(script)])


def finds_the_bug(folder: Path) -> bool:
    for name, source in PROBLEM.items():
        (folder / name).write_text(source, encoding="utf-8")
    done = subprocess.run([DIST / "duipai", folder, "--json"], stdout=subprocess.PIPE, check=False)
    return json.loads(done.stdout)["verdict"] == "WA"


with tempfile.TemporaryDirectory() as work, tempfile.TemporaryDirectory() as problem:
    for name in ("duipai", "duipai-tester"):
        freeze(name, Path(work))
    sys.exit(0 if finds_the_bug(Path(problem)) else "The frozen duipai did not find the planted bug.")
