"""Ways to compare a resident process with fresh ones, for the tests of every system."""

import random
from contextlib import closing

from duipai.model import MIB, Limits, Request
from duipai.runners.fresh import FreshRunner
from duipai.runners.methods import Method, methods_for
from duipai.runners.resident import ResidentRunner

LIMITS = Limits(5, 1024 * MIB)


def sums(count):
    draw = random.Random(1)
    rows = [[draw.randint(1, 1000) for _ in range(draw.randint(1, 20))] for _ in range(count)]
    requests = [Request(f"{len(row)}\n{' '.join(map(str, row))}\n".encode(), k) for k, row in enumerate(rows)]
    return requests, [b"%d\n" % sum(row) for row in rows]


def facts(runs):
    return [(run.output, run.exit_code, run.crash) for run in runs]


def resident_runs(fresh, method, requests):
    """Runs by this method alone, with none of the ladder's checks to hide a fault."""
    runs = []
    with closing(ResidentRunner(fresh, method)) as resident:
        while len(runs) < len(requests):
            batch = resident.run(requests[len(runs) :])
            assert None not in batch, f"the {method} process left a run to a fresh one"
            runs += batch or [fresh.run_one(requests[len(runs)])]
            assert batch or runs[-1].crash, f"the {method} process died on a run that does not crash"
    return runs


def assert_same_by_every_method(program, requests, generating=False):
    with FreshRunner(program, LIMITS, generating=generating) as fresh:
        truth = fresh.run(requests)
        assert methods_for(program) != [Method.FRESH]
        for method in methods_for(program)[:-1]:
            assert facts(resident_runs(fresh, method, requests)) == facts(truth), method
    return truth
