import pytest

import duipai
from duipai.errors import BrokenProgramError
from duipai.judging import judge
from duipai.model import Limits, Verdict

# Asks for the double of a number, which it takes from its input file or else draws from the clock.
INTERACTOR = r"""
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
int main(int argc, char **argv) {
    int n, reply;
    srand(time(0));
    if (fscanf(fopen(argv[1], "r"), "%d", &n) != 1) n = rand() % 1000;
    printf("%d\n", n);
    fflush(stdout);
    if (scanf("%d", &reply) != 1 || reply / 2 != n) return fputs("wrong answer not the double", stderr), 1;
    fprintf(fopen(argv[2], "w"), "%d", reply);
}
"""


def solution(reply):
    return f'#include <stdio.h>\nint main() {{ int n; scanf("%d", &n); printf("%d\\n", {reply}); }}\n'


RIGHT, WRONG = solution("2 * n"), solution("n % 7 ? 2 * n : -5")


@pytest.fixture
def search(tmp_path):
    def run(files, **options):
        for name, text in ({"interactor.c": INTERACTOR} | files).items():
            (tmp_path / name).write_text(text, encoding="utf-8")
        return duipai.stress(tmp_path, **{"tests": 60, "seed": 1} | options)

    return run


def test_an_interactor_that_draws_its_own_input_draws_anew_each_time(search):
    result = search({"sol.c": RIGHT})
    assert result.verdict is Verdict.AC and result.summary.distinct > 50


def test_a_failure_is_saved_with_its_conversation_and_tried_again(search, tmp_path):
    failure = search({"sol.c": WRONG}).failure
    sent = int(failure.saved.file(".sent").read_bytes())
    assert sent % 7 == 0 and not failure.flaky
    assert failure.saved.file(".transcript").read_bytes() == b"< %d\n> -5\n" % sent
    log = failure.saved.file(".log").read_text(encoding="utf-8")
    assert "> -5" in log and "not the double" in log and "1.sent" in log

    again = search({}, seed=2).failure
    assert (again.origin, again.seed, again.saved) == ("saved", failure.seed, failure.saved)
    other = search({"sol.c": solution("n % 7 == 1 ? -5 : 2 * n")}).failure
    assert other.saved.input.name == "2.in"


def test_the_same_failure_is_found_at_any_job_count(search, tmp_path):
    first = search({"sol.c": WRONG}, jobs=1)
    first.failure.saved.input.unlink()
    second = search({}, jobs=3)
    assert (second.summary.tests, second.failure.seed) == (first.summary.tests, first.failure.seed)


def test_a_generator_writes_the_interactors_input(search):
    failure = search({"sol.c": WRONG, "gen.py": "import random\nprint(random.randrange(1000))"}).failure
    assert int(failure.input) % 7 == 0


def test_a_checker_compares_what_the_interactor_wrote_for_both(search):
    checker = "import sys\nsys.exit(open(sys.argv[2]).read() != open(sys.argv[3]).read())"
    files = {"sol.c": solution("2 * n + (n % 7 == 0)"), "brute.c": RIGHT, "checker.py": checker}
    failure = search(files).failure
    assert int(failure.outcome.played.output) == int(failure.outcome.answer) + 1


def test_a_rejected_reference_is_blamed(search):
    with pytest.raises(BrokenProgramError, match=r"rejects the reference brute\.c"):
        search({"sol.c": RIGHT, "brute.c": WRONG})


def test_a_broken_interactor_is_blamed(search):
    with pytest.raises(BrokenProgramError, match=r"interactor interactor\.c is broken"):
        search({"sol.c": RIGHT, "interactor.c": "int main() { return 3; }"})


def test_an_interactor_that_never_varies_is_refused(search):
    with pytest.raises(BrokenProgramError, match="Every conversation was the same"):
        search({"sol.c": RIGHT, "interactor.c": INTERACTOR.replace("rand() % 1000", "4")}, tests=15)


def test_a_missing_flush_is_ended_as_a_deadlock(search, monkeypatch):
    monkeypatch.setattr(Limits, "wall_seconds", 1e6)
    monkeypatch.setattr(judge, "_LEAST_PATIENCE_SECONDS", 0.5)
    waiting = solution("2 * n").replace("; }", '; scanf("%d", &n); }')
    assert search({"sol.c": waiting}, tests=1, time_limit="500ms").verdict is Verdict.ILE
