"""Each pairing runs several times over, since a race would show only now and then."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from threading import Event, Timer

import pytest

from duipai.errors import BrokenProgramError
from duipai.judging.checkers import Case
from duipai.judging.interaction import Interaction
from duipai.judging.protocols import InteractorProtocol as Protocol
from duipai.model import MIB, Limits, Verdict
from duipai.processes.supervise import Stopped
from duipai.toolchains.builder import Builder
from duipai.toolchains.locate import locate

# Plays either side, by a script with a letter for each step.
PLAYER = r"""
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
static void end(const char *verdict, int code) { fputs(verdict, stderr); exit(code); }
int main(int argc, char **argv) {
    int x;
    for (const char *step = argv[1]; *step; step++) switch (*step) {
        case 'w': puts("1"); fflush(stdout); break;
        case 'u': puts("1"); break;
        case 'd': srand(time(0)); printf("%d\n", rand()); fflush(stdout); break;
        case 'r': if (scanf("%d", &x) != 1) abort(); break;
        case 'e': if (scanf("%d", &x) != 1) end("wrong output format early end", 2); break;
        case 'W': for (int i = 0; i < 400000; i++) puts("1234567"); fflush(stdout); break;
        case 'R': for (int i = 0; i < 400000; i++) if (scanf("%d", &x) != 1) abort(); break;
        case 'z': while (getchar() != EOF); break;
        case 'o': fclose(stdout); break;
        case 'L': step = argv[1] - 1; break;
        case 's': for (volatile int i = 0;;) i = 1;
        case 'c': abort();
        case 'A': end("ok fine", 0);
        case 'X': end("wrong answer no", 1);
        case 'F': end("FAIL mine", 3);
        case '2': end("", 42);
        case '3': end("", 43);
    }
}
"""
LIMITS = Limits(cpu_seconds=0.1, output_bytes=8 * MIB)
EMPTY = Case(b"", b"", b"")
BROKEN = BrokenProgramError


@pytest.fixture(scope="module")
def player(tmp_path_factory):
    source = tmp_path_factory.mktemp("player") / "player.c"
    source.write_text(PLAYER, encoding="utf-8")
    program = Builder().build(locate(source))
    return lambda script: replace(program, arguments=(script,))


@pytest.fixture
def script(tmp_path):
    def build(code):
        (tmp_path / "interactor.py").write_text(code, encoding="utf-8")
        return Builder().build(locate(tmp_path / "interactor.py"))

    return build


def verdicts(interaction, repeats=6, limits=LIMITS):
    with ThreadPoolExecutor(2) as pool:
        outcomes = pool.map(lambda _: interaction.run(EMPTY, limits), range(repeats))
    return {outcome.verdict if isinstance(outcome.verdict, Verdict) else BROKEN for outcome in outcomes}


@pytest.mark.parametrize(
    ("solution", "interactor", "usual", "on_hydro"),
    [
        pytest.param("rw", "weA", Verdict.AC, Verdict.AC, id="a right answer"),
        pytest.param("ru", "wewA", Verdict.AC, Verdict.AC, id="a last reply is not read"),
        pytest.param("zu", "woeA", Verdict.AC, Verdict.AC, id="the interactor closes its output"),
        pytest.param("wz", "eA", Verdict.AC, Verdict.AC, id="the solution reads to the end"),
        pytest.param("wL", "eX", Verdict.WA, Verdict.WA, id="rejected, then writes on"),
        pytest.param("wr", "eX", Verdict.WA, Verdict.RE, id="rejected, then crashes at the end of input"),
        pytest.param("wrc", "ewX", Verdict.WA, Verdict.RE, id="rejected, then crashes on the reply"),
        pytest.param("ws", "eX", Verdict.WA, Verdict.TLE, id="rejected, then spins"),
        pytest.param("rc", "weA", Verdict.RE, Verdict.RE, id="crashes first"),
        pytest.param("rs", "weA", Verdict.TLE, Verdict.TLE, id="spins first"),
        pytest.param("", "WeA", Verdict.WA, Verdict.WA, id="exits too early"),
        pytest.param("wzc", "eA", Verdict.RE, Verdict.RE, id="accepted, then crashes"),
        pytest.param("wr", "eF", BROKEN, BROKEN, id="the interactor says FAIL"),
        pytest.param("wr", "ec", BROKEN, BROKEN, id="the interactor crashes"),
        pytest.param("w", "ez", Verdict.AC, BROKEN, id="the interactor just returns"),
    ],
)
def test_who_failed_first(player, solution, interactor, usual, on_hydro):
    interaction = Interaction(player(solution), player(interactor))
    assert verdicts(interaction) == {usual}
    assert verdicts(replace(interaction, protocol=Protocol.HYDRO), repeats=2) == {on_hydro}


@pytest.mark.parametrize(
    ("solution", "interactor", "verdict"),
    [("w", "e2", Verdict.AC), ("wr", "e3", Verdict.WA), ("c", "z3", Verdict.RE), ("w", "e", BROKEN)],
)
def test_kattis_exit_codes(player, solution, interactor, verdict):
    assert verdicts(Interaction(player(solution), player(interactor), Protocol.KATTIS), repeats=2) == {
        verdict
    }


def test_a_missing_flush_is_stopped_with_a_hint(player):
    outcome = Interaction(player("rur"), player("wewA")).run(EMPTY, LIMITS)
    assert (outcome.verdict, outcome.transcript.text) == (Verdict.ILE, b"< 1\n")
    assert "Flush" in outcome.hint


def test_a_deadlock_ends_under_loose_limits_too(player):
    interaction = Interaction(player("r"), player("e"), stuck_seconds=0.2)
    assert verdicts(interaction, 1, Limits(cpu_seconds=1e6)) == {Verdict.ILE}


def test_endless_queries_are_stopped(player):
    assert Interaction(player("wrL"), player("ewL")).run(EMPTY, LIMITS).verdict is Verdict.TLE


def test_endless_queries_are_stopped_while_the_solution_mostly_waits(player, script):
    interactor = script("import time\nwhile input():\n    time.sleep(0.01)\n    print(1, flush=True)")
    outcome = Interaction(player("wrL"), interactor).run(EMPTY, LIMITS)
    assert outcome.verdict is Verdict.TLE and "still asking" in outcome.hint
    assert outcome.run.cpu_seconds < LIMITS.cpu_seconds


def test_a_long_step_of_the_interactor_is_not_the_solutions_time(player, script):
    interactor = script("import time\nwhile time.thread_time() < 0.6: pass\nprint(1, flush=True)\ninput()")
    limits = replace(LIMITS, patience_seconds=0.5)
    assert Interaction(player("rw"), interactor).run(EMPTY, limits).verdict is Verdict.AC


def test_a_flood_is_stopped_and_its_transcript_is_bounded(player):
    outcome = Interaction(player("WL"), player("zA")).run(EMPTY, replace(LIMITS, cpu_seconds=5))
    assert outcome.verdict is Verdict.OLE
    assert len(outcome.transcript.text) < 2 * MIB and b"\n...\n" in outcome.transcript.text


def test_both_may_write_megabytes_before_reading(player):
    assert verdicts(Interaction(player("WR"), player("WRA")), 2, Limits()) == {Verdict.AC}


def test_the_transcript_shows_who_said_what(player):
    outcome = Interaction(player("rwr"), player("wewA")).run(EMPTY, LIMITS)
    assert (outcome.transcript.text, outcome.message) == (b"< 1\n> 1\n< 1\n", "ok fine")


@pytest.mark.parametrize("side", ["solution_seed", "interactor_seed"])
def test_each_side_follows_its_seed(player, side):
    interaction = Interaction(player("dr"), player("deA"))
    seeds = {"solution_seed": 0, "interactor_seed": 0}
    first, second, again = (
        interaction.run(EMPTY, LIMITS, **seeds | {side: seed}).transcript.digest for seed in (1, 2, 1)
    )
    assert first == again != second


def test_the_interactor_gets_the_files_and_leaves_its_output(player, script):
    interactor = script(
        "import sys\nfrom pathlib import Path\ngiven, tout, answer = map(Path, sys.argv[1:])\n"
        "tout.write_text(given.read_text() + input() + answer.read_text())"
    )
    assert Interaction(player("w"), interactor).run(Case(b"a", b"", b"b"), Limits()).output == b"a1b"


def test_a_python_interactor_may_crash_on_an_early_end_but_not_by_itself(player, script):
    assert verdicts(Interaction(player(""), script("input()")), 1) == {Verdict.WA}
    assert verdicts(Interaction(player("w"), script("input(); 1 / 0")), 1) == {BROKEN}


def test_a_conversation_can_be_called_off(player):
    stop = Event()
    Timer(0.05, stop.set).start()
    with pytest.raises(Stopped):
        Interaction(player("r"), player("e")).run(EMPTY, Limits(), stop)
