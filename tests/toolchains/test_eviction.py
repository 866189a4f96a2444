import os
import subprocess
import sys

import pytest
from support import duipai_json, write

import duipai
from duipai.toolchains.cache import key_of

# Uses the entry "a", leaves a draft open until it reads a line, and then publishes it as the kind given.
RUN = """
import sys
from duipai.toolchains.cache import *
place_for("headers", key_of("a"))
with draft_entry(sys.argv[1]) as draft:
    print(draft.name, flush=True)
    publish(draft, key_of(input()))
"""


@pytest.fixture(autouse=True)
def root(folder, monkeypatch):
    monkeypatch.setenv("DUIPAI_CACHE", str(folder))
    monkeypatch.setenv("DUIPAI_CACHE_LIMIT", "250k")
    return folder


def left_by_an_earlier_run(root, name, used=0):
    entry = root / "headers" / key_of(name)
    write({entry / "data": bytes(100 << 10)})
    os.utime(entry, (used, used))
    return entry


def run_adding(kind, name):
    subprocess.run([sys.executable, "-c", RUN, kind], input=name, text=True, check=True)


def test_the_least_recently_used_go_when_a_run_ends(root):
    entries = [left_by_an_earlier_run(root, name, used) for used, name in enumerate("abcd")]
    run_adding("probes", "new")
    assert [entry.exists() for entry in entries] == [True, False, False, True]


def test_only_a_header_has_the_cache_measured_again_so_soon(root):
    run_adding("probes", "first")
    oldest, *_others = (left_by_an_earlier_run(root, name, used) for used, name in enumerate("bcd"))
    run_adding("probes", "second")
    assert oldest.exists()
    run_adding("headers", "third")
    assert not oldest.exists()


def test_nothing_goes_while_another_run_uses_the_cache(root):
    entries = [left_by_an_earlier_run(root, name, used) for used, name in enumerate("bcd")]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", RUN, "builds"], **pipes) as holder:
        draft = root / "builds" / holder.stdout.readline().decode().strip()
        with pytest.raises(duipai.DuipaiError, match="Another duipai"):
            duipai.cache(clear=True)
        run_adding("probes", "new")
        assert all(entry.exists() for entry in [draft, *entries])
        holder.kill()
    run_adding("probes", "newer")
    assert [entry.exists() for entry in [draft, *entries]] == [False, False, True, True]


def test_clearing_leaves_all_that_is_not_ours(root):
    theirs = [
        "notes.txt",
        "answers/1.ans",
        "builds/draft-chapter1/a",
        f"builds/{key_of(1)}/app",
        "locks/a.lock",
    ]
    write(dict.fromkeys(theirs, "theirs") | {f"marks/{key_of(2)}": "[]"})
    left_by_an_earlier_run(root, "ours")
    assert duipai_json("cache", status=0)["bytes_by_kind"] == {"headers": 100 << 10, "marks": 4096}
    assert duipai_json("cache", "--clear", status=0)["size_bytes"] == 0
    left = {path.relative_to(root).as_posix() for path in root.rglob("*") if path.is_file()}
    assert {name for name in left if not name.startswith("duipai-")} == set(theirs)


def test_a_bad_limit_is_named(monkeypatch):
    monkeypatch.setenv("DUIPAI_CACHE_LIMIT", "plenty")
    assert "DUIPAI_CACHE_LIMIT" in duipai_json("cache", status=2)["error"]
