"""What a killed process left behind goes at the next run, and nothing else does."""

import os
import subprocess
import sys

import pytest

HOLDS_FOLDERS = """
import sys
from pathlib import Path
from duipai.scratch import draft_folder, scratch_folder

with scratch_folder() as scratch, draft_folder(Path(sys.argv[1])) as draft:
    Path(scratch, "work").touch(), (draft / "work").touch()
    print(flush=True)
    input()
"""


@pytest.fixture
def start(tmp_path):
    def started():
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        command = [sys.executable, "-c", HOLDS_FOLDERS, tmp_path]
        process = subprocess.Popen(command, env=os.environ | {"TMPDIR": str(tmp_path)}, **pipes)
        assert process.stdout.readline(), process.stderr.read()
        return process

    return started


def test_only_the_folders_of_the_dead_are_removed(tmp_path, start):
    (users := tmp_path / "duipai-notes").mkdir()
    with start() as living:
        kept = set(tmp_path.rglob("work"))
        with start() as killed:
            killed.kill()
        assert len(list(tmp_path.rglob("work"))) == 4
        start().communicate(b"\n")
        assert set(tmp_path.rglob("work")) == kept
        living.communicate(b"\n")
    assert list(tmp_path.iterdir()) == [users]
