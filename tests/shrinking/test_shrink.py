from itertools import count

from hypothesis import given, settings
from hypothesis import strategies as st
from shapes.catalogue import SHAPES

from duipai.shapes.generating import generate
from duipai.shapes.read import violation_of
from duipai.shapes.syntax import parse_shape
from duipai.shrinking.gate import weigh
from duipai.shrinking.shrink import ShrinkEnding, shrink_input

ARRAY = parse_shape("n: 1..100\na[n]: 0..1000")
LONG_ARRAY = b"40\n" + " ".join(map(str, range(500, 540))).encode() + b"\n"


def judge(fails):
    return lambda inputs: next((position for position, data in enumerate(inputs) if fails(data)), None)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.sampled_from(sorted(SHAPES)), st.integers(0, 1000), st.integers(2, 5))
def test_every_candidate_has_the_shape_and_the_result_fails_and_is_no_larger(name, seed, modulus):
    shape = parse_shape(SHAPES[name])
    original = generate(shape, seed, 7)

    def fails(data):
        assert violation_of(shape, data) is None
        return sum(data) % modulus == sum(original) % modulus

    small = shrink_input(original, [], judge(fails), shape=shape).data
    assert fails(small)
    assert weigh(small) <= weigh(original)


def test_any_input_at_all_is_survived():
    @settings(max_examples=150, deadline=None, derandomize=True)
    @given(st.lists(st.text("0123 \n-.ab#", min_size=1, max_size=30).map(str.encode), min_size=1, max_size=4))
    def check(inputs):
        small = shrink_input(inputs[0], inputs[1:], judge(lambda data: True)).data
        assert weigh(small) <= weigh(inputs[0])

    check()


def test_a_given_shape_is_followed_to_its_smallest():
    assert shrink_input(LONG_ARRAY, [], judge(lambda data: b"517" in data), shape=ARRAY).data == b"1\n517\n"


def test_an_inferred_size_stays_at_three_unless_a_validator_watches():
    fails = judge(lambda data: b"517" in data)
    assert shrink_input(LONG_ARRAY, [], fails).data.startswith(b"3\n")
    assert shrink_input(LONG_ARRAY, [], fails, validated=True).data == b"1\n517\n"


def test_an_input_at_the_least_size_seen_is_not_cut_below_it():
    samples = [b"%d\n" % n + b"a b\n" * n for n in range(2, 6)]
    assert shrink_input(samples[0], samples, judge(lambda data: True)).data == samples[0]


def test_one_digit_is_lowered():
    samples = [b"%d\n" % n for n in range(1, 10)]
    assert shrink_input(b"8\n", samples, judge(lambda data: int(data) % 4 == 0)).data == b"4\n"


def test_a_parameter_is_lowered_past_values_that_pass():
    shape = parse_shape("n: 3, k: 1..200\na[n]: 1..9")
    fails = judge(lambda data: int(data.split()[1]) in (6, 90))
    assert shrink_input(b"3 90\n1 1 1\n", [], fails, shape=shape).data == b"3 6\n1 1 1\n"


def test_ctrl_c_keeps_the_best_so_far():
    calls = count()

    def fails(data):
        if next(calls) == 2:
            raise KeyboardInterrupt
        return True

    shrunk = shrink_input(LONG_ARRAY, [], judge(fails), shape=ARRAY)
    assert (shrunk.ending, shrunk.data.split()[0]) == (ShrinkEnding.INTERRUPTED, b"10")


def test_with_no_time_the_original_stands():
    shrunk = shrink_input(LONG_ARRAY, [], judge(lambda data: True), shape=ARRAY, seconds=-1)
    assert (shrunk.ending, shrunk.data) == (ShrinkEnding.OUT_OF_TIME, LONG_ARRAY)


def test_where_no_shape_fits_a_smaller_generated_failure_is_taken():
    def program(lines):
        return b"".join(
            b"let x %d ;\nprint\n\n{ }\n" % line * (line % 3) + b"end end\n" for line in range(lines)
        )

    unlike = [b"", program(9)]
    shrunk = shrink_input(
        program(30), unlike, judge(lambda data: b"x 4" in data), more_inputs=map(program, range(20))
    )
    assert (shrunk.data, shrunk.shape) == (program(5), None)
