"""Whatever a generator seeds from, each test's seed gives a new input, and the same one again."""

import pytest
from support import build, cpp, linux_only, needs

from duipai.inputs.generator import Generator
from duipai.model import Limits, Request
from duipai.runners.ladder import Ladder

pytestmark = pytest.mark.usefixtures("folder")
HEADERS = (
    "#include <chrono>\n#include <random>\n#include <sys/time.h>\n"
    "#include <sys/timeb.h>\n#include <unistd.h>\nusing namespace std;"
)
CPP_SEEDS = [
    "time(0)",
    "clock()",
    "time(0) ^ getpid()",
    "chrono::steady_clock::now().time_since_epoch().count()",
    "chrono::system_clock::now().time_since_epoch().count()",
    "random_device()()",
    "rand()",
    "[] { timeval t; gettimeofday(&t, 0); return t.tv_usec; }()",
    "[] { timespec t; timespec_get(&t, TIME_UTC); return t.tv_sec; }()",
    "[] { timeb t; ftime(&t); return t.time + t.millitm; }()",
    "[] { time_t t = time(0); while (time(0) == t) {} return t; }()",
]
JAVA_DRAWS = (
    "new Random().nextInt()",
    "Math.random()",
    "new Date().getTime() / 1000",
    "java.time.Instant.now().getEpochSecond()",
    "new Random(System.currentTimeMillis()).nextInt()",
    "java.util.concurrent.ThreadLocalRandom.current().nextLong(1, 1000000000)",
)
PYTHON_DRAWS = (
    "random.random()",
    "random.Random().random()",
    "time.time()",
    "os.urandom(8).hex()",
    "datetime.datetime.now().date()",
)
GENERATORS = {
    "gen.cpp": ("g++", cpp("".join(f'printf("%u\\n", (unsigned)mt19937({seed})());' for seed in CPP_SEEDS), HEADERS)),
    "gen.py": ("python3", f"import datetime, os, random, time\nprint({', '.join(PYTHON_DRAWS)})\nrandom.seed()\nprint(random.random())"),
    "gen.java": (
        "javac",
        "import java.util.*; public class Draw { public static void main(String[] x) {"
        + "".join(f"System.out.println({draw});" for draw in JAVA_DRAWS)
        + "} }",
    ),
    "gen.rs": (
        "rustc",
        'use std::time::*; fn main() { println!("{}", SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs()); }',
    ),
    "gen.go": (
        "go",
        'package main\nimport ("fmt"; "math/rand"; "time")\n'
        "func main() { fmt.Println(rand.Int()); rand.Seed(time.Now().Unix()); fmt.Println(rand.Int()) }",
    ),
    "gen.pas": ("fpc", "begin randomize; writeln(random(1000000000)) end."),
    "gen.js": ("node", "console.log(Math.random())"),
    "gen.cs": ("mcs", "using System; class A { static void Main() { Console.WriteLine(new Random().Next()); } }"),
    "gen.kt": ("kotlinc", "fun main(x: Array<String>) { println((1..1000000000).random()) }"),
}  # fmt: skip


@linux_only
@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=needs(tool)) for name, (tool, _) in GENERATORS.items()]
)
def test_every_draw_follows_the_seed(name):
    ladder = Ladder(build(GENERATORS[name][1], name), Limits().loosened(), generating=True)
    with Generator(ladder=ladder).with_arguments(()).open() as make:
        first, again = make(range(3)).whole(), make(range(3)).whole()
    assert first == again
    columns = list(zip(*(test.input.split() for test in first), strict=True))
    assert columns and all(len(set(column)) == 3 for column in columns), columns


@linux_only
def test_a_solutions_time_varies_but_what_it_measures_stays_true():
    body = "auto a = chrono::steady_clock::now(); usleep(30000); auto gone = chrono::steady_clock::now() - a;"
    body += 'printf("%ld %d", (long)time(0), gone >= chrono::milliseconds(30) && gone < chrono::seconds(9));'
    with Ladder(build(cpp(body, HEADERS)), Limits()).open() as runner:
        times, truths = zip(
            *(run.output.split() for run in runner.run([Request(b"", k) for k in range(5)])), strict=True
        )
    assert len(set(times)) == 5 and set(truths) == {b"1"}
