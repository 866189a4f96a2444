import os
import subprocess
import sys

import pytest
from support import duipai_json, write

import duipai
from duipai.toolchains.cache import draft_entry, find_entry, key_of, publish

HOLDER = """
from duipai.toolchains.cache import *
find_entry("headers", key_of("held"))
with draft_entry("builds") as draft:
    (draft / "half").touch()
    print(draft.name, flush=True)
    input()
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


def add(kind, name):
    with draft_entry(kind) as draft:
        return publish(draft, key_of(name))


def test_the_least_recently_used_go_when_something_is_added(root):
    entries = [left_by_an_earlier_run(root, name, used) for used, name in enumerate("abcd")]
    subprocess.run([sys.executable, "-c", HOLDER.replace("held", "a")], input=b"\n", check=True)
    assert all(entry.exists() for entry in entries)  # using the cache measures nothing
    assert add("probes", "new").exists()
    assert [entry.exists() for entry in entries] == [True, False, False, True]


def test_only_a_header_has_the_cache_measured_again_so_soon(root):
    add("probes", "first")
    oldest, *_others = (left_by_an_earlier_run(root, name, used) for used, name in enumerate("abc"))
    add("probes", "second")
    assert oldest.exists()
    add("headers", "third")
    assert not oldest.exists()


def test_what_a_process_uses_stays_until_it_dies(root):
    held, idle = left_by_an_earlier_run(root, "held"), left_by_an_earlier_run(root, "idle")
    with subprocess.Popen(
        [sys.executable, "-c", HOLDER], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as holder:
        draft = root / "builds" / holder.stdout.readline().decode().strip()
        assert duipai.cache(clear=True).freed_bytes == 100 << 10
        assert (held.exists(), draft.exists(), idle.exists()) == (True, True, False)
        holder.kill()
    add("probes", "new")
    assert (held.exists(), draft.exists()) == (True, False)  # a draft goes even when there is room
    duipai.cache(clear=True)
    assert not find_entry("headers", key_of("held"))


def test_clearing_leaves_all_that_is_not_ours(root):
    theirs = [
        "notes.txt",
        "answers/1.ans",
        "builds/draft-chapter1/a",
        f"builds/{key_of(1)}/app",
        "pins/a.pins",
    ]
    write(dict.fromkeys(theirs, "theirs") | {f"marks/{key_of(2)}": "[]"})
    left_by_an_earlier_run(root, "ours")
    assert duipai_json("cache", status=0)["bytes_by_kind"] == {"headers": 100 << 10, "marks": 4096}
    assert duipai_json("cache", "--clear", status=0)["size_bytes"] == 0
    assert {path.relative_to(root).as_posix() for path in root.rglob("*") if path.is_file()} == set(theirs)


def test_a_bad_limit_is_named(monkeypatch):
    monkeypatch.setenv("DUIPAI_CACHE_LIMIT", "plenty")
    assert "DUIPAI_CACHE_LIMIT" in duipai_json("cache", status=2)["error"]
