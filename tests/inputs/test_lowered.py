import pytest
from support import cpp, write

from duipai.inputs.literals import constants_in, draws_freely, rewrite_c_family, rewrite_python
from duipai.inputs.lowered import lowered_inputs
from duipai.inputs.survey import survey
from duipai.workspace.folder import Purpose, open_workspace

pytestmark = pytest.mark.usefixtures("folder")

# Each prints n and then n different numbers, for an n of 50 or more. With too few numbers it never ends.
DISTINCT = {
    "gen.cpp": cpp(
        """srand(time(0)); std::bitset<MOST + 1> used; int n = LEAST + rand() % 10, kept[LEAST + 10];
        switch (n) { case 55: n++; }
        printf("%d\\n", n);
        for (int i = 0; i < n; i++) {
            do kept[i] = rand() % MOST + 1; while (used[kept[i]]);
            used[kept[i]] = 1; printf("%d ", kept[i]);
        }""",
        "#include <bitset>\n#define LEAST 50\nconst int MOST = 1e3, HALF = MOST / 2;\nchar spare[HALF];",
    ),
    "gen.c": """#include <stdio.h>
        #include <stdlib.h>
        int used[1001], step = 7;
        int main(int argc, char **argv) {
            srand(atoi(argv[1])); int n = 50 + rand() % 10, x; printf("%d\\n", n);
            while (n) if (!used[x = rand() % 1000 + 1]++) printf("%d ", x), n--;
        }""",
    "gen.py": """from __future__ import annotations
from helper import randint
n, used = randint(50, 60), set()
while len(used) < n:
    used.add(randint(1, 10**3))
print(f"{n}\\n", *used)""",
}


def lowered(**options):
    write({"sol.py": "print(0)", "helper.py": "from random import randint"})
    workspace = open_workspace(".", Purpose.SEARCH, sol="sol.py", no_ref=True, **options)
    return lowered_inputs(workspace.build_generator(), workspace.builder(), lambda _data: True)


@pytest.mark.parametrize("name", DISTINCT)
def test_a_lowered_generator_gives_small_inputs_that_keep_its_rules(name):
    write({name: DISTINCT[name]})
    inputs = [list(map(int, data.split())) for data in lowered(gen=name)]
    assert all(len(set(values)) == len(values) == n for n, *values in inputs)
    assert sum(n <= 4 and max(values) <= 8 for n, *values in inputs) >= 5


def test_numbers_among_the_arguments_are_lowered_too():
    write({"gen.py": "import sys\nprint(sys.argv[1].strip('-n='), int(sys.argv[2]) % 2)"})
    sizes = {int(data.split()[0]) for data in lowered(gen="gen.py -n=500 {seed}")}
    assert min(sizes) <= 3 and max(sizes) < 500


@pytest.mark.parametrize(
    ("code", "constants"),
    [
        ("x = 1e9 + 7; y = 998'244'353LL", [10**9 + 7, 998_244_353]),
        ("M = 10**9+7  # 1 << 20", [10**9 + 7, 1 << 20]),
        ('int inf = 0x3f3f3f3f, a2 = .5; puts("77"); // 88', [0x3F3F3F3F]),
        ("9**9**9**9**9 + 1e999", []),
    ],
)
def test_constants_are_read_as_the_language_means_them(code, constants):
    assert constants_in(code) == constants


def test_what_must_stay_constant_is_not_rewritten():
    code = "enum { A = 11 }; std::array<int, 12> a; int b[13]; int f(int x) { return b[14] + x % 15; }"
    assert rewrite_c_family(code, "c++").constants == (15,)
    assert rewrite_python("match a[11]:\n case 12: print(2 * 10**5, 0.5, 'abcd')", "").constants == (
        200_000,
        4,
    )


@pytest.mark.parametrize(
    ("code", "is_free"),
    [
        ("n = randint(1, 10**9)\nprint(n, *(randint(1, n) for _ in range(n)))", True),
        ('int main(int c, char *v[]) { int t = 5; while (t--) printf("%d?", rand() % 9); }', True),
        ("print(2 * randint(1, 9))", False),
        ("total += randint(1, 9)", False),
        ("random_shuffle(a, a + n);", False),
    ],
)
def test_only_a_generator_that_works_on_its_values_may_hide_a_rule(code, is_free):
    assert draws_freely(code) == is_free


def test_a_survey_that_the_clock_cut_short_is_made_again(monkeypatch, tmp_path):
    write({"gen.py": f"# {tmp_path}\nimport random\nprint(random.random())", "sol.py": "print(0)"})
    workspace = open_workspace(".", Purpose.SEARCH, no_ref=True)
    generator = workspace.generator_for_search()
    with monkeypatch.context() as busy:
        busy.setattr("duipai.inputs.survey.UNHURRIED_SECONDS", 0)
        thin = survey(generator, workspace.builder())
    assert len(survey(generator, workspace.builder()).samples) > len(thin.samples)


def test_a_bound_that_adds_two_drawn_values_may_be_a_rule():
    assert not draws_freely("l = randint(1, n)\nprint(l, randint(l + k - 1, n))")
