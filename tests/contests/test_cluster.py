"""A real scheduler and two workers, on loopback. Each worker has a cache of its own."""

import os
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from support import GENERATOR, PRINT_SUM, READ_SUM, cpp, lay_out, run_duipai, wait_until, write, write_contest

import duipai
from duipai.data import MOST_BYTES_HELD, take_file
from duipai.search.tally import Summary
from duipai.workers.pack import pack, unpack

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
    wait_until(lambda: not list((cluster.folder / "second").glob("duipai-*/[!.]*")))


def test_a_contest_outlives_a_worker(folder, cluster):
    def kill_one(progress):
        if progress.done == 3:
            cluster.kill("first")

    def marks(**options):
        result = duipai.contest(trust_code=not shutil.which("bwrap"), **options)
        assert result.judged == 10
        return [(s.name, s.score, [test.verdict for test in s.marks[0].tests]) for s in result.standings]

    write_contest({f"p{k}/sum.cpp": cpp(READ_SUM + f"s += s > {k};" + PRINT_SUM) for k in range(9)})
    write(
        {
            "source/broken/sum.cpp": cpp(f"oops {time.time_ns()}"),
            "data/sum/same.h": "#define SAME(a, b) a == b",
        }
    )
    reading = 'int a, b; fscanf(fopen(argv[2], "r"), "%d", &a); fscanf(fopen(argv[3], "r"), "%d", &b);'
    write({"data/sum/checker.cpp": cpp(reading + "return !(SAME(a, b));", '#include "same.h"')})
    there = marks(cluster=cluster.address, on_event=kill_one)
    assert "first" not in cluster.workers
    assert there == marks()
    assert {score for _name, score, _verdicts in there} == {0, 25, 50, 75, 100}


def test_nothing_listens_beyond_loopback(cluster):
    processes = [psutil.Process(), *(psutil.Process(worker.pid) for worker in cluster.workers.values())]
    sockets = [found for process in processes for found in process.net_connections()]
    assert {found.laddr.ip for found in sockets if found.status == psutil.CONN_LISTEN} == {"127.0.0.1"}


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
