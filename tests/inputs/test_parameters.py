from pathlib import Path

import pytest
from support import PRINT_SUM, READ_SUM, cpp, lay_out

import duipai
from duipai.errors import BrokenProgramError, ConfigError

pytestmark = pytest.mark.usefixtures("folder")

QUICK = {"tests": 30, "seed": 1, "no_audit": True}
TOP = "import random, sys\n"
LIST = "\nprint(n); print(*(random.randint(1, top) for _ in range(n)))"
WRONG = cpp(READ_SUM + "s += s % 2;" + PRINT_SUM)


def lay_out_generator(text, changes=None):
    lay_out({"gen.cpp": None, "gen.py": TOP + text + LIST} | (changes or {}))


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("n, top = int(sys.argv[1]), 99", '--gen "gen.py 8 {seed}"'),
        ("n, top = map(int, sys.argv[1:3])", '--gen "gen.py 8 8 {seed}"'),
        ("n, top, seed = map(int, sys.argv[1:]); random.seed(seed)", '--gen "gen.py 8 8 {seed}"'),
        ("top, seed, n = map(int, sys.argv[1:]); random.seed(seed)", '--gen "gen.py 8 {seed} 8"'),
        ("n, top = int(input()), int(input())", "was given 8 8."),
        ("n, top = map(int, input().split())", "was given 8 8."),
    ],
)
def test_a_generator_that_wants_sizes_gets_small_ones(text, note):
    lay_out_generator(text)
    result = duipai.stress(**QUICK)
    assert (result.verdict, result.summary.distinct) == ("AC", 30)
    assert note in result.notes[0]


def test_a_program_that_reads_past_the_end_gets_all_its_numbers():
    body = 'int n = 0, k = 0, seed = 0; scanf("%d%d%d", &n, &k, &seed); srand(seed); printf("%d", n + k);'
    lay_out({"gen.cpp": cpp(body + 'for (n += k; n--;) printf(" %d", rand() % 90);')})
    result = duipai.stress(**QUICK)
    assert (result.summary.distinct, "was given 8 8." in result.notes[0]) == (30, True)


def test_an_input_may_begin_with_a_word():
    text = "import random\nprint(''.join(random.choices('abcdef', k=int(input()))))"
    lay_out({"gen.cpp": None, "gen.py": text, "brute.cpp": cpp('puts("1");'), "sol.cpp": cpp('puts("2");')})
    assert len(duipai.stress(no_shrink=True, **QUICK).failure.input.strip()) == 8


def test_one_guessed_size_gives_a_verdict():
    lay_out_generator("n, top = int(sys.argv[1]), 99", {"sol.cpp": WRONG})
    assert duipai.stress(**QUICK).verdict == "WA"


def test_two_guessed_sizes_need_a_shape_to_give_one():
    lay_out_generator("n, top = map(int, sys.argv[1:3])", {"sol.cpp": WRONG})
    with pytest.raises(ConfigError, match="failures/leads/"):
        duipai.stress(**QUICK)
    assert [path.parent.name for path in Path("failures").rglob("1.in")] == ["leads"]
    Path("input.shape").write_text("n: 1..10\na[n]: 1..10\n")
    assert duipai.stress(**QUICK).verdict == "WA"


def test_sizes_that_the_user_gave_are_not_replaced():
    lay_out_generator("n, top, more = map(int, sys.argv[1:4])")
    with pytest.raises(BrokenProgramError, match=r"gen\.py"):
        duipai.stress(gen="gen.py 5 {seed}", **QUICK)
