import os
import subprocess
import sys
from functools import partial
from pathlib import Path

import jobs
import psutil
import pytest
from support import is_running, wait_until

from duipai.data import MOST_BYTES_HELD, copy_of
from duipai.errors import ConfigError, DuipaiError
from duipai.i18n import set_language
from duipai.processes.supervise import Stopped
from duipai.workers.local import local_pool


@pytest.fixture(scope="module")
def moved():
    with local_pool(jobs.obey, 2) as pool:
        jobs.in_a_process(pool)
        yield pool


def started(mark):
    return psutil.Process(int(wait_until(lambda: mark.exists() and mark.read_text())))


def test_a_short_job_stays_in_this_process():
    heard = []
    with local_pool(jobs.obey, 2, heard.append) as pool:
        assert pool.submit(jobs.process_id).result() == os.getpid()
    assert heard == [("entered", os.getpid()), ("left", os.getpid())]


def test_a_long_job_moves_to_a_process_that_speaks_our_language():
    heard = []
    set_language("zh")
    try:
        with local_pool(jobs.obey, 2, heard.append) as pool:
            worker = psutil.Process(jobs.in_a_process(pool))
            assert pool.submit(jobs.language).result() == "zh"
    finally:
        set_language("en")
    assert heard == [(step, pid) for pid in (os.getpid(), worker.pid) for step in ("entered", "left")]
    assert not is_running(worker)


def test_an_error_arrives_through_the_future(moved):
    with pytest.raises(ConfigError) as raised:
        moved.submit(jobs.complain).result()
    assert raised.value.hint == "what to do"


def test_a_large_file_crosses_without_a_copy(moved):
    held = copy_of(b"x" * (MOST_BYTES_HELD + 1))
    back = moved.submit(partial(jobs.echo, held)).result()
    assert back != held
    assert back.samefile(held)
    del held
    assert back.stat().st_size == MOST_BYTES_HELD + 1


def test_calling_off_stops_threads_and_processes_and_leaves_the_pool_usable(tmp_path):
    with local_pool(jobs.obey, 2) as pool:
        jobs.in_a_process(pool)
        futures = [pool.submit(partial(jobs.run_for_ever, tmp_path / name)) for name in "abc"]
        programs = [started(tmp_path / name) for name in "ab"]
        pool.call_off()
        assert not any(map(is_running, programs))
        assert [type(future.exception(0)) for future in futures[:2]] == [Stopped, Stopped]
        assert futures[2].cancelled()
        assert [pool.submit(partial(jobs.echo, k)).result() for k in range(3)] == [0, 1, 2]


def test_a_dead_worker_is_an_error():
    with local_pool(jobs.obey, 2) as pool:
        jobs.in_a_process(pool)
        with pytest.raises(DuipaiError, match="worker process"):
            pool.submit(jobs.die).result()
        assert pool.submit(partial(jobs.echo, 1)).result() == 1


def test_workers_and_their_programs_die_with_a_script_that_they_never_rerun(tmp_path):
    (tmp_path / "script.py").write_text(
        f"import functools, sys; sys.path.append({str(Path(jobs.__file__).parent)!r}); import jobs\n"
        "from duipai.workers.local import local_pool\n"
        "print('ran', file=open('runs', 'a'), flush=True)\n"
        "with local_pool(jobs.obey, 2) as pool:\n"
        "    print(jobs.in_a_process(pool), file=open('worker', 'w'), flush=True)\n"
        "    pool.submit(functools.partial(jobs.run_for_ever, 'program')).result()\n"
    )
    with subprocess.Popen([sys.executable, "script.py"], cwd=tmp_path) as script:
        try:
            processes = [started(tmp_path / name) for name in ("worker", "program")]
        finally:
            script.kill()
    wait_until(lambda: not any(map(is_running, processes)), 10)
    assert (tmp_path / "runs").read_text() == "ran\n"
