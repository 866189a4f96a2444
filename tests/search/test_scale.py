import pytest
from support import PRINT_SUM, READ_SUM, RIGHT, cpp, duipai_json, run_duipai, write

import duipai
from duipai.errors import ConfigError
from duipai.inputs.sizes import sizes_up_to
from duipai.model import Verdict

pytestmark = pytest.mark.usefixtures("folder")
SIZED = cpp('int n = atoi(argv[2]); printf("%d\\n", n); while (n--) printf("7 ");')


@pytest.mark.parametrize(
    ("largest", "sizes"),
    [(1, [1]), (20, [1, 3, 10, 20]), (1000, [10, 30, 100, 300, 1000]), (350, [10, 30, 100, 350])],
)
def test_sizes_grow_up_to_the_largest(largest, sizes):
    assert sizes_up_to(largest) == sizes


def test_a_shape_is_grown_to_its_own_bound_with_no_reference():
    write({"input.shape": "n: 1..2000\na[n]: 1..9\n", "sol.cpp": RIGHT})
    result = duipai.scale(seed=1)
    assert result.verdict is Verdict.AC
    assert (result.timings[-1].size, result.timings[-1].input_bytes) == (2000, len("2000\n") + 2 * 2000)


def test_a_validator_filters_the_inputs_of_a_shape():
    write({"input.shape": "n: 1..30\na[n]: 1..9\n", "sol.cpp": cpp(READ_SUM + "return s > 200;")})
    write({"validator.cpp": cpp(READ_SUM + "return s > 200;")})
    assert duipai.scale(seed=1, no_audit=True).verdict is Verdict.AC


def test_it_stops_at_the_first_size_over_a_limit_and_a_search_leaves_that_input_alone():
    slow = cpp(READ_SUM + "for (volatile int i = 0; s >= 7000;) i = 1;" + PRINT_SUM)
    write({"gen.cpp": SIZED, "sol.cpp": slow})
    result = duipai_json("--scale", "--time-limit", "200ms", status=1)
    assert [(row["size"], row["verdict"]) for row in result["sizes"][-2:]] == [(300, "AC"), (1000, "TLE")]
    assert result["failure"]["input"].endswith("1.in")
    assert duipai.stress(gen="gen.cpp 5", no_ref=True, tests=1, no_audit=True).verdict is Verdict.AC


def test_the_chart_has_a_row_for_each_size_and_the_share_of_the_limits():
    write({"gen.cpp": SIZED, "sol.cpp": RIGHT})
    done = run_duipai("--scale", "--max-size", 3000)
    sizes = [line.split()[0] for line in done.stdout.splitlines() if "..." in line]
    assert sizes == ["10", "30", "100", "300", "1,000", "3,000"]
    assert done.returncode == 0 and "of the time limit" in done.stdout


def test_a_generator_that_ignores_the_size_is_no_pass():
    write({"gen.cpp": cpp('puts("1 1");'), "sol.cpp": RIGHT})
    with pytest.raises(ConfigError, match="same input at every size"):
        duipai.scale()
