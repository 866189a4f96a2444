"""The share of real wrong submissions that are caught from the statement and the fixed version alone.

    python benchmarks/condefects.py ConDefects/Code atcoder-problems/data/statement results.jsonl

The folders are from github.com/appmlk/ConDefects and github.com/Molmin/atcoder-problems. One Python pair
is drawn for each problem that has a statement. Results are added to the file, so a run can be continued.
"""

import argparse
import json
import random
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

PATIENCE_SECONDS = 100


def draw_pairs(code: Path, statements: Path, seed: int) -> list[Path]:
    dice = random.Random(seed)
    problems = [path for path in sorted(code.iterdir()) if (statements / path.name / "en.md").is_file()]
    pairs = [dice.choice(found) for path in problems if (found := sorted(path.glob("Python/*/")))]
    return dice.sample(pairs, len(pairs))


def outcome(pair: Path, statement: Path, options: list[str]) -> tuple[str, str]:
    """Return what the search came to, and the verdict or the error."""
    with tempfile.TemporaryDirectory() as folder:
        files = {"sol.py": pair / "faultyVersion.py", "brute.py": pair / "correctVersion.py"}
        for name, path in (files | {"statement.md": statement}).items():
            shutil.copyfile(path, Path(folder, name))
        command = [sys.executable, "-m", "duipai", folder, "--json", "--no-shrink", *options]
        try:
            done = subprocess.run(command, capture_output=True, timeout=PATIENCE_SECONDS, check=False)
        except subprocess.TimeoutExpired:
            return "missed", "the search did not end"
        has_lead = any(Path(folder).glob("failures/leads/*.in"))
    result = json.loads(done.stdout or "{}")
    if done.returncode == 1:
        return "failure", result["verdict"]
    if has_lead:  # even if the search then ends by asking for a checker
        return "lead", ""
    if done.returncode:
        return "error", str(result.get("error") or done.stderr[-200:])
    return "missed", ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("code", "statements", "results"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--pairs", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--for", dest="duration", default="10s")
    given, options = parser.parse_known_args()
    options += ["--seed", str(given.seed), "--for", given.duration]
    with given.results.open("a+", encoding="utf-8") as file:
        file.seek(0)
        results = {row["problem"]: row["outcome"] for row in map(json.loads, file)}
        for pair in draw_pairs(given.code, given.statements, given.seed)[: given.pairs]:
            if (problem := pair.parent.parent.name) not in results:
                results[problem], detail = outcome(pair, given.statements / problem / "en.md", options)
                row = {"problem": problem, "pair": pair.name, "outcome": results[problem], "detail": detail}
                print(json.dumps(row), file=file, flush=True)
    counts = Counter(results.values())
    print(f"Caught {counts['failure'] + counts['lead']} of {counts.total()}: {dict(counts)}")


if __name__ == "__main__":
    main()
