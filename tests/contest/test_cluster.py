"""A real scheduler and two workers, on loopback. Each worker has a cache of its own."""

import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from support import GENERATOR, PRINT_SUM, READ_SUM, cpp, lay_out, run_duipai, wait_until, write

import duipai
from duipai.cluster.packing import pack, unpack
from duipai.data import MOST_BYTES_HELD, take_file
from duipai.search.tally import Summary

distributed = pytest.importorskip("distributed")

QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
RARELY_WRONG = cpp(READ_SUM + "s += s % RARITY == 0;" + PRINT_SUM, '#include "../common/rarity.h"')


class LocalCluster:
    def __init__(self, folder):
        self.folder, self.workers = folder, {}
        # Its own HTTP server cannot be turned off, so it is bound to loopback as well.
        self.scheduler = distributed.LocalCluster(
            n_workers=0,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
        )
        self.address = self.scheduler.scheduler_address

    def replenish(self):
        for name in {"first", "second"} - self.workers.keys():
            command = [sys.executable, "-m", "distributed.cli.dask_worker", self.address, "--nthreads=1"]
            command += ["--host=127.0.0.1", "--no-nanny", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
            (home := self.folder / name).mkdir(exist_ok=True)
            variables = {"DUIPAI_CACHE": str(home / "cache"), "TMPDIR": str(home)}
            self.workers[name] = subprocess.Popen(command, cwd=home, env=os.environ | variables, **QUIET)
        wait_until(lambda: len(self.scheduler.scheduler.workers) == 2)

    def kill(self, name):
        worker = self.workers.pop(name)
        worker.kill()
        worker.wait()

    def has_built(self, name):
        return any((self.folder / name / "cache" / "builds").glob("*/program*"))

    def close(self):
        for name in list(self.workers):
            self.kill(name)
        self.scheduler.close()


@pytest.fixture(scope="module")
def started(tmp_path_factory):
    cluster = LocalCluster(tmp_path_factory.mktemp("workers"))
    yield cluster
    cluster.close()


@pytest.fixture
def cluster(started):
    started.replenish()
    return started


def gist(result):
    summary, failure = result.summary, result.failure
    return (
        summary.tests,
        summary.distinct,
        summary.distinct_answers,
        failure and (failure.seed, failure.input),
    )


def search(folder, **options):
    return duipai.stress(folder, seed=7, no_shrink=True, no_audit=True, **options)


def test_a_search_finds_the_same_failure(folder, cluster):
    write({"common/rarity.h": "#define RARITY 1009\n"})
    for name in ("here", "there"):
        write({f"{name}/gen.cpp": GENERATOR, f"{name}/sol.cpp": RARELY_WRONG})
        write({f"{name}/brute.py": "import adding\nadding.main()\n"})
        write({f"{name}/adding.py": "def main():\n    input()\n    print(sum(map(int, input().split())))\n"})
    here = search("here")
    assert here.failure
    assert here.summary.tests > 50
    assert gist(search("there", cluster=cluster.address)) == gist(here)
    assert cluster.has_built("first")
    assert cluster.has_built("second")


def test_a_search_outlives_a_worker(folder, cluster):
    def kill_one(event):
        if isinstance(event, Summary) and 50 < event.tests < 6000 and "first" in cluster.workers:
            cluster.kill("first")

    lay_out()
    there = search(".", tests=6000, cluster=cluster.address, on_event=kill_one)
    assert "first" not in cluster.workers
    assert gist(there) == gist(search(".", tests=6000))


def test_a_large_failing_input_comes_back(folder, cluster):
    lay_out(
        {
            "gen.cpp": cpp('for (int i = 0; i < 5000000; i++) puts("1");'),
            "sol.cpp": cpp('puts("wrong");'),
        }
    )
    failure = search(".", cluster=cluster.address).failure
    assert failure.saved.input.stat().st_size == 10_000_000 > MOST_BYTES_HELD


def test_the_workers_remove_the_files(folder, cluster):
    lay_out({"gen.cpp": None, "input.shape": "n: 1..20\na: 1..1000 * n\n"})
    assert gist(search(".", tests=200, cluster=cluster.address)) == gist(search(".", tests=200))
    wait_until(lambda: not list((cluster.folder / "second").glob("duipai-*")))


def test_no_scheduler_is_an_error_with_the_next_step(folder):
    lay_out()
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        done = run_duipai("--cluster", f"127.0.0.1:{closed.getsockname()[1]}", "--no-audit")
    assert done.returncode == 2
    assert "No Dask scheduler answers" in done.stderr
    assert "Traceback" not in done.stderr


def test_packing_moves_shipped_paths_and_carries_large_data(folder):
    write({"a/sol.cpp": "", "large": b"x" * (MOST_BYTES_HELD + 1)})
    source, large = folder / "a" / "sol.cpp", take_file(Path("large"))
    packed = pack([source, str(source), source.parent, Path(sys.executable), large], [source])
    del large
    path, text, parent, untouched, data = unpack(packed, Path("elsewhere"))
    assert path.parts[0] == "elsewhere"
    assert (path.name, text, parent, untouched) == ("sol.cpp", str(path), path.parent, Path(sys.executable))
    assert data.stat().st_size == MOST_BYTES_HELD + 1
