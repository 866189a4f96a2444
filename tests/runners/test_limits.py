"""Tiny real programs on both sides of every limit."""

import psutil
import pytest
from support import SPIN, build, cpp, is_running, linux_only, needs

from duipai.data import size_of
from duipai.judging.verdicts import describe_ending, verdict_of
from duipai.model import MIB, Limit, Limits, Request, Verdict
from duipai.processes.base import Usage
from duipai.processes.supervise import first_exceeded
from duipai.runners.fresh import FreshRunner
from duipai.runners.ladder import Ladder
from duipai.toolchains.builder import Builder, BuildSettings
from duipai.toolchains.locate import locate

pytestmark = pytest.mark.usefixtures("folder")
LIMITS = Limits(cpu_seconds=0.4, memory_bytes=128 * MIB, output_bytes=2 * MIB)
TOUCH = "volatile char *p = (char *)malloc({0} << 20); for (int i = 0; i < {0} << 20; i += 4096) p[i] = 1;"
DIVE = "int dive(int n) { volatile int k = 1; return n ? dive(n - 1) + k : 0; }"
THREADS = "#include <thread>"

FAULTS = {
    "busy loop": (SPIN, "", Verdict.TLE),
    "busy threads": (f"std::thread([] {{ {SPIN} }}).join();", THREADS, Verdict.TLE),
    "asleep": ("std::this_thread::sleep_for(std::chrono::seconds(99));", THREADS, Verdict.ILE),
    "under the memory limit": (TOUCH.format(110), "", None),
    "over the memory limit": (TOUCH.format(140), "", Verdict.MLE),
    "brief spike": (TOUCH.format(140) + "free((void *)p);", "", Verdict.MLE),
    "allocation fails": ("volatile auto p = new char[1ull << 60]; return !p;", "", Verdict.MLE),
    "a million deep": ("return dive(1000000) - 1000000;", DIVE, None),
    "endless stdout": ('for (;;) printf("%999d", 1);', "", Verdict.OLE),
    "endless stderr": ('for (;;) fprintf(stderr, "%999d", 1);', "", Verdict.OLE),
    "endless file": ('for (FILE *f = fopen("a.out", "w");;) fprintf(f, "%999d", 1);', "", Verdict.OLE),
    "right output, then an exit code": ('puts("1"); return 3;', "", Verdict.RE),
    "right output, then a crash": ('puts("1"); fflush(stdout); abort();', "", Verdict.RE),
    "text on stderr": ('fputs("debug", stderr);', "", None),
    "too much memory, then a crash": (TOUCH.format(140) + "abort();", "", Verdict.MLE),
    "a final key wait": ("while (getchar() != EOF) {} getchar();", "", None),
}


def run_once(program, limits=LIMITS, data=b""):
    with FreshRunner(program, limits) as runner:
        return runner.run_one(Request(data))


@pytest.mark.parametrize("fault", FAULTS)
def test_verdict_is_the_same_on_every_method(fault):
    body, top, verdict = FAULTS[fault]
    program = build(cpp(f"if (getchar() != '!') return 0; {body}", top))
    calm, stormy = Request(b"."), Request(b"!")
    assert verdict_of(run_once(program, data=stormy.input)) == verdict
    for method in Ladder(program, LIMITS).methods[:-1]:
        with Ladder(program, LIMITS, methods=[method, "fresh"]).open() as runner:
            runs = runner.run([calm, calm, calm, stormy, calm])
        assert [verdict_of(run) for run in runs] == [None, None, None, verdict, None], method


def test_endless_recursion_is_bounded():
    run = run_once(build(cpp("return dive(-1);", DIVE)), Limits(memory_bytes=64 * MIB))
    assert verdict_of(run) in (Verdict.MLE, Verdict.RE)


@linux_only
def test_a_crash_is_named():
    run = run_once(build(cpp("volatile int zero = 0; return argc / zero;")))
    assert describe_ending(run, LIMITS).startswith("It crashed with SIGFPE")


def test_each_run_has_its_own_peak_whatever_we_hold():
    ballast = bytearray(b"x") * (300 * MIB)
    with FreshRunner(build(cpp(f"if (getchar() == '!') {{ {TOUCH.format(100)} }}")), Limits()) as runner:
        large, small = runner.run([Request(b"!"), Request(b".")])
    assert small.peak_bytes < 8 * MIB < 100 * MIB < large.peak_bytes < len(ballast)


def test_megabytes_flow_in_and_out_and_unread_input_is_harmless():
    data = b"0123456789abcde\n" * (10 * MIB // 16)
    echo = build(
        cpp(
            "static char b[65536]; for (size_t n; (n = fread(b, 1, sizeof b, stdin));) fwrite(b, 1, n, stdout);"
        )
    )
    assert size_of(run_once(echo, Limits(), data).output) >= len(data)
    assert run_once(build(cpp("")), Limits(), data).clean


@linux_only
@pytest.mark.parametrize("escape", ["", "setsid();"])
@pytest.mark.parametrize("ending", ["", SPIN])
def test_no_descendant_survives(escape, ending):
    child = f'{escape} signal(SIGTERM, SIG_IGN); printf("%d\\n", getpid()); fflush(stdout); write(p[1], "", 1); for (;;) pause();'
    body = f"int p[2]; pipe(p); if (!fork()) {{ if (fork()) return 0; {child} }} read(p[0], p, 1); {ending}"
    run = run_once(build(cpp(body, "#include <csignal>\n#include <unistd.h>")))
    assert verdict_of(run) == (Verdict.TLE if ending else None)
    assert not (psutil.pid_exists(int(run.output)) and is_running(psutil.Process(int(run.output))))


@linux_only
def test_a_wrapper_is_charged_for_what_it_starts():
    spinner = build(cpp(SPIN))
    wrapper = Builder().build(locate(f"""sh -c '"$0"; true' "{spinner.command[0]}" """))
    assert verdict_of(run_once(wrapper)) == Verdict.TLE


@linux_only
def test_a_sanitizer_starts_under_a_memory_limit_and_its_finding_fails_the_run():
    build(cpp("int *a = new int[2]; a[getchar() - '0'] = 0;"))
    program = Builder(BuildSettings(cxxflags="-fsanitize=address")).build(locate("program.cpp"))
    assert [verdict_of(run_once(program, Limits(), index)) for index in (b"1", b"2")] == [None, Verdict.RE]


@needs("javac")
def test_a_jvm_that_runs_out_of_heap_is_mle():
    source = (
        "class A { public static void main(String[] x) { System.out.println(new long[1 << 25].length); } }"
    )
    assert verdict_of(run_once(build(source, "a.java"), Limits(5, 128 * MIB))) == Verdict.MLE


def test_time_spent_waiting_for_a_core_is_not_idleness():
    wall_seconds = 2 * LIMITS.wall_seconds
    assert first_exceeded(LIMITS, Usage(0.3, 0, wall_seconds - 0.3), wall_seconds) is None
    assert first_exceeded(LIMITS, Usage(0.3, 0, 0.1), wall_seconds) is Limit.WALL


@linux_only
def test_the_kernels_own_cpu_limit_is_no_crash():
    with FreshRunner(build(cpp("raise(SIGXCPU);", "#include <csignal>")), LIMITS) as runner:
        assert verdict_of(runner.run_one(Request())) is Verdict.TLE


def test_only_the_start_of_an_endless_output_is_kept():
    run = run_once(build(cpp('for (;;) printf("%999d", 1);')), Limits(output_bytes=20 * MIB))
    assert (run.exceeded, len(run.output)) == (Limit.OUTPUT, MIB)
