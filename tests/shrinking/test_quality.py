"""The shrink-quality suite: with no validator, each planted bug must come out legal and nearly smallest."""

import pytest
from shrinking import constrained_problems, graph_problems, mixed_problems, sequence_problems
from shrinking.planted import problems_in

from duipai.shapes.generating import generate
from duipai.shapes.learn.learn import learn_shape
from duipai.shapes.read import violation_of
from duipai.shapes.syntax import parse_shape
from duipai.shapes.write import format_shape

MODULES = (sequence_problems, graph_problems, mixed_problems, constrained_problems)
PROBLEMS = [problem for module in MODULES for problem in problems_in(module)]
MOST_RUNS = 2500

each_problem = pytest.mark.parametrize("problem", PROBLEMS, ids=lambda problem: type(problem).__name__)


@each_problem
def test_the_smallest_known_input_is_a_counterexample(problem):
    assert problem.flaw(problem.smallest.replace("/", "\n").encode()) is None


@each_problem
def test_shrinks_to_a_small_legal_input(problem):
    original, small, runs = problem.shrink()
    assert problem.flaw(small) is None, small
    assert len(small) < len(original)
    assert runs <= MOST_RUNS


@each_problem
def test_the_learned_shape_reads_back_validates_and_generates(problem):
    samples = [problem.sample(seed) for seed in range(25)]
    learned = learn_shape(samples)
    shape = parse_shape(format_shape(learned))
    assert shape == learned
    assert [violation_of(shape, sample) for sample in samples] == [None] * len(samples)
    for seed in range(12):
        assert violation_of(shape, generate(shape, seed, 1 + seed)) is None
