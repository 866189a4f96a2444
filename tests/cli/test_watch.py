import json
import subprocess
from pathlib import Path

import pytest
from support import DUIPAI, RIGHT, WRONG_SOMETIMES, lay_out, linux_only, wait_until, write

import duipai
from duipai.search.results import Origin
from duipai.search.tally import Summary
from duipai.search.watch import Changed, Waiting

pytestmark = pytest.mark.usefixtures("folder")


def test_each_save_starts_a_search_with_the_saved_failures():
    lay_out({"sol.cpp": WRONG_SOMETIMES})
    saves, outcomes, changes = ["not C++", WRONG_SOMETIMES + "\n", RIGHT], [], []

    def user(event):
        if isinstance(event, Changed):
            changes.append([path.name for path in event.paths])
        elif isinstance(event, Waiting):
            outcomes.append(event.outcome)
            if not saves:
                raise KeyboardInterrupt
            write({"sol.cpp": saves.pop(0), "notes.txt": "x", ".sol.cpp": "an editor's own"})

    assert duipai.watch(on_event=user, tests=1000, seed=1, jobs=1, no_audit=True, no_shrink=True) is None
    found, broken, again, mended = outcomes
    assert (found.failure.origin, again.failure.origin) == (Origin.GENERATED, Origin.SAVED)
    assert isinstance(broken, duipai.DuipaiError)
    assert mended.verdict == "AC"
    assert changes == [["sol.cpp"]] * 3


def test_a_save_ends_a_search_that_would_never_end():
    lay_out({"sol.cpp": None, "src/a.cpp": RIGHT})
    saves, outcomes = [WRONG_SOMETIMES], []

    def user(event):
        if isinstance(event, Summary) and saves:
            write({"src/a.cpp": saves.pop()})
        elif isinstance(event, Waiting):
            outcomes.append(event.outcome.verdict)
            raise KeyboardInterrupt

    duipai.watch(on_event=user, sol="src/a.cpp", jobs=1, no_audit=True, no_shrink=True)
    assert outcomes == ["WA"]


@linux_only
def test_json_has_a_line_for_each_search():
    def lines(count):
        return Path("log").read_text().count("\n") == count

    with (
        open("log", "wb") as log,
        subprocess.Popen([*DUIPAI, "--watch", "-n9", "--no-audit", "--json"], stdout=log) as watcher,
    ):
        try:
            wait_until(lambda: lines(1))
            lay_out()
            wait_until(lambda: '"AC"' in Path("log").read_text())
        finally:
            watcher.terminate()
    verdicts = [json.loads(line)["verdict"] for line in Path("log").read_text().splitlines()]
    assert (verdicts[0], verdicts[-1], watcher.returncode) == ("ERROR", "AC", 130)


def test_a_header_in_another_folder_is_watched():
    lay_out({"sol.cpp": '#include "lib/a.h"', "lib/a.h": '#include "../deep/b.h"', "deep/b.h": "not C++"})
    outcomes = []

    def user(event):
        if isinstance(event, Waiting):
            outcomes.append(event.outcome)
            if len(outcomes) == 2:
                raise KeyboardInterrupt
            write({"deep/b.h": RIGHT})

    duipai.watch(on_event=user, tests=5, no_audit=True)
    assert isinstance(outcomes[0], duipai.DuipaiError) and outcomes[1].verdict == "AC"
