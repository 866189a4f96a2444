from hypothesis import given
from hypothesis import strategies as st

from duipai.audit.backlog import Backlog
from duipai.model import MIB, Request
from duipai.search.tally import Counts


def drained(backlog):
    return [request for batch in iter(lambda: backlog.take(7), []) for request in batch]


@given(st.lists(st.lists(st.integers(0, 30), max_size=6), max_size=8).filter(any))
def test_each_input_comes_once_and_the_extremes_come_first(batches):
    backlog, added = Backlog(), []
    for sizes in batches:
        requests = [Request(bytes(size), len(added) + at) for at, size in enumerate(sizes)]
        backlog.add(requests)
        added += requests
    taken = drained(backlog)

    def size(request):
        return len(request.input)

    extremes = list(dict.fromkeys([max(added, key=size), added[0], min(added, key=size)]))
    assert taken[: len(extremes)] == extremes
    assert sorted(taken) == sorted(added)


def test_large_inputs_do_not_pile_up():
    backlog = Backlog()
    for seed in range(100):
        backlog.add([Request(bytes(MIB), seed)])
    assert len(drained(backlog)) <= 16


def test_a_cluster_sends_back_the_first_few_inputs_and_the_extremes():
    requests = [Request(bytes(size), size) for size in (5000, 5001, 5002, 5003, 9000, 5004, 10, 5005)]
    counts = Counts(passed=requests, passed_answers=[b"%d" % each.seed for each in requests]).thinned(0)
    assert [each.seed for each in counts.passed] == [5000, 5001, 9000, 10]
    assert counts.passed_answers == [b"5000", b"5001", b"9000", b"10"]
