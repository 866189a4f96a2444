import pytest
from hypothesis import given
from hypothesis import strategies as st

from duipai.data import digest_of
from duipai.inputs.seeds import seeds_for
from duipai.search.tally import DistinctCounter


@given(st.lists(st.lists(st.integers(0, 50))))
def test_the_count_is_exact_within_capacity(batches):
    distinct = DistinctCounter(51)
    for batch in batches:
        distinct.update(batch)
    assert distinct.exact and len(distinct) == len({item for batch in batches for item in batch})


def test_past_capacity_the_count_is_close_and_the_record_small():
    distinct = DistinctCounter(4000)
    digests = [digest_of(b"%d" % k) for k in range(100_000)]
    for start in range(0, 200_000, 500):
        distinct.update(digests[start % 100_000 :][:500])
    assert not distinct.exact and len(distinct) == pytest.approx(100_000, rel=0.05)
    assert sum(digest in distinct.sample for digest in digests) <= 4000


@given(st.integers(0, 2**31 - 1), st.integers(0, 10**9))
def test_any_tests_seed_continues_the_same_search(seed, index):
    later = seeds_for(seed, range(index, index + 5))
    assert seeds_for(later[0], range(5)) == later and len(set(later)) == 5 and max(later) < 2**31
