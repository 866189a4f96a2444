"""A statement beside the programs."""

import json
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest
from support import DUIPAI, write

import duipai
from duipai.comparing.named import LINES
from duipai.errors import ConfigError
from duipai.model import Verdict

pytestmark = pytest.mark.usefixtures("folder")

STATEMENT = """Time limit: 3 s
## Input
The only line has two integers $a$ and $b$ ($1 \\le a, b \\le 9$). {promise}
## Output
{output}
## Sample Input 1
```
1 2
```
## Sample Output 1
```
3
```
"""
ADD = "a, b = map(int, input().split())\nprint(%s)\n"


def lay_out(solution="b + a", promise="", output="Print the sum.", **files):
    statement = STATEMENT.format(promise=promise, output=output)
    programs = {"brute.py": ADD % "a + b", "sol.py": ADD % solution, "statement.md": statement}
    changes = {name.replace("_", "."): content for name, content in files.items()}
    write({name: content for name, content in (programs | changes).items() if content is not None})


def search(**options):
    return duipai.stress(tests=60, seed=1, jobs=1, no_audit=True, **options)


def test_it_needs_no_generator():
    lay_out("a + b + (a > 4)")
    result = search()
    assert result.verdict is Verdict.WA
    assert 4 < int(result.failure.input.split()[0]) <= 9
    assert result.setup.limits.cpu_seconds == 3


def test_what_is_unread_makes_a_disagreement_a_lead():
    lay_out("a + b + (a > 4)", promise="It is guaranteed that they are friendly numbers.")
    result = search()
    assert not result.failure
    assert list(Path("failures/leads").glob("*.in"))


OPEN_SIZE = STATEMENT.replace("$1 \\le a, b \\le 9$", "$a \\le 9$, $1 \\le b \\le 9$").replace("1 2", "2 1")
OPEN_SIZE = OPEN_SIZE.replace("$a", "$n").format(promise="", output="Print the sum.")


def test_a_size_with_no_lower_bound_gives_a_lead_at_one():
    lay_out("a + b + (a == 1)", statement_md=OPEN_SIZE)
    result = search()
    assert not result.failure
    assert "does it allow n = 1?" in result.leads[0].question
    assert duipai.shape().open_sizes == ("n",)


def test_a_failure_is_not_shrunk_to_a_guessed_size():
    lay_out("a + b + (b > 4)", statement_md=OPEN_SIZE)
    assert search().failure.input == b"2 5\n"


def test_a_sample_can_vouch_for_a_size():
    lay_out("a + b + (a == 1 and b > 4)", statement_md=OPEN_SIZE.replace("2 1", "1 2"))
    assert search().failure.input == b"1 5\n"


def test_its_samples_are_tested_and_the_solution_may_be_alone():
    lay_out("a * b", brute_py=None)
    assert search().failure.input == b"1 2\n"


def test_the_users_word_comes_first():
    lay_out("a + b + (a > 4)", input_shape="a: 1..4, b: 1..4\n")
    result = search(time_limit="1s")
    assert not result.failure
    assert result.setup.limits.cpu_seconds == 1


def test_a_generator_is_not_held_to_it():
    lay_out(gen_py="import random\nprint(random.randint(10, 999), 0)\n")
    assert not search().failure


def test_its_tolerance_applies():
    lay_out("a + b + 1e-7", output="An error of at most $10^{-6}$ is accepted.", brute_py=ADD % "a + b + 0.0")
    write({"samples/1.in": "1 2\n", "samples/1.ans": "3.0\n"})
    assert not search().failure


def test_several_answers_call_for_a_checker():
    lay_out("a + b + 1", output="Print any number that is large enough.")
    with pytest.raises(ConfigError, match="allows several answers"):
        search()
    assert search(checker="lines").verdict is Verdict.WA


ANY_OR_NONE = "Print any number that is large enough. If there is none, print `-1`."


@pytest.mark.parametrize(
    ("solution", "verdict"), [("-1 if a == 7 else 99", Verdict.WA), ("99 // (a - 7) ** 2", Verdict.RE)]
)
def test_sure_faults_are_found_among_several_answers(solution, verdict):
    lay_out(solution, output=ANY_OR_NONE)
    result = search()
    assert result.verdict is verdict
    assert result.failure.input.startswith(b"7 ")


@pytest.mark.parametrize(
    ("expected", "actual", "is_open"),
    [
        (b"Yes\n1 2\n", b"Yes\n2 1\n", True),
        (b"Yes\n1 2\n", b"NO\r\n", False),
        (b"No\nNo\n", b"No\nYes\n1\n", False),
        (b"1\n-1\n", b"1\n1\n", True),
        (b"-1 2\n", b"1 2\n", True),
    ],
)
def test_only_a_refusal_against_an_answer_is_a_sure_difference(expected, actual, is_open):
    comparison = replace(LINES, refusals=frozenset({b"no", b"-1"}))
    assert comparison.may_both_be_right(expected, actual) is is_open


def test_samples_alone_give_a_draft():
    lay_out(statement_md=None)
    write({"samples/1.in": "2\n4 5\n", "samples/1.ans": "9\n"})
    with pytest.raises(ConfigError, match=r"(?s)No generator.*statement\.md.*a\[n\]"):
        search()


def test_a_statement_that_is_not_understood_says_so():
    lay_out(statement_md="Do what you can.")
    with pytest.raises(ConfigError, match=r"statement\.md was not understood"):
        search()


def test_the_shape_command_lists_what_is_unread():
    lay_out(promise="It is guaranteed that they are friendly numbers.")
    printed, data = (
        subprocess.run([*DUIPAI, "shape", *flags], capture_output=True, check=True, text=True).stdout
        for flags in ([], ["--json"])
    )
    assert printed.endswith("# - It is guaranteed that they are friendly numbers.\na: 1..9, b: 1..9\n")
    assert json.loads(data)["unread"] == ["It is guaranteed that they are friendly numbers."]
