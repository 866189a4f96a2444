import os

import pytest
from support import linux_only, write

from duipai.errors import AmbiguityError, ConfigError
from duipai.workspace.folder import Purpose, open_workspace

LOOP = 'int main() { system("gen > 1.in"); }'
READER = "int main() { cin >> n; }"


def roles_in(folder, names, contents=None, **options):
    write({name: f"// {name}" for name in names.split()} | (contents or {}))
    sources = open_workspace(folder, Purpose.SEARCH, **options).roles
    return " ".join(f"{role[:3]}={source.name}" for role, source in sources.items())


@pytest.mark.parametrize(
    ("names", "roles"),
    [
        ("Gen.py BF.cpp Main.java", "gen=Gen.py ref=BF.cpp sol=Main.java"),
        ("seed.cpp BF.cpp std.cpp runer.cpp", "gen=seed.cpp ref=BF.cpp sol=std.cpp"),
        ("data.cpp std.cpp my.cpp", "gen=data.cpp ref=std.cpp sol=my.cpp"),
        ("rand.cpp std.cpp P1001.cpp pai.cpp", "gen=rand.cpp ref=std.cpp sol=P1001.cpp"),
        ("gen.cpp brute.cpp sol.cpp std.cpp other.cpp", "gen=gen.cpp ref=brute.cpp sol=sol.cpp"),
        ("tree.cpp tree_bf.cpp treeGen.py", "gen=treeGen.py ref=tree_bf.cpp sol=tree.cpp"),
        ("gen.py gen2.py brute.c sol.c sol_old.c", "gen=gen.py ref=brute.c sol=sol.c"),
        ("造数据.cpp 暴力.cpp 正解.cpp 对拍.cpp", "gen=造数据.cpp ref=暴力.cpp sol=正解.cpp"),
        ("gen.cpp std.cpp spj.cpp val.py", "gen=gen.cpp sol=std.cpp che=spj.cpp val=val.py"),
        ("gen.cpp std.cpp a.cpp chk.cpp", "gen=gen.cpp ref=std.cpp sol=a.cpp che=chk.cpp"),
    ],
)
def test_names_give_the_roles(folder, names, roles):
    assert roles_in(folder, names) == roles


def test_the_source_outweighs_its_name(folder):
    contents = {
        "check.cpp": LOOP,
        "x.cpp": "registerGen(argc, argv, 1);",
        "code.cpp": "registerValidation();",
    }
    assert roles_in(folder, "bf.cpp a.cpp", contents) == "gen=x.cpp ref=bf.cpp sol=a.cpp val=code.cpp"


def test_options_outweigh_names(folder):
    roles = roles_in(
        folder, "gen.cpp brute.cpp sol.cpp check.cpp", sol="brute.cpp", no_ref=True, checker="tokens"
    )
    assert roles == "gen=gen.cpp sol=brute.cpp"


@linux_only
def test_a_source_wins_over_its_executable(folder):
    write(dict.fromkeys(["sol", "brute.exe", "a.out"], b"\x7fELF"))
    for name in os.listdir():
        os.chmod(name, 0o755)
    assert roles_in(folder, "gen.cpp sol.cpp") == "gen=gen.cpp ref=brute.exe sol=sol.cpp"


@pytest.mark.parametrize(
    ("names", "message"),
    [
        ("gen.cpp brute.cpp sol.cpp main.cpp", "solution: main.cpp, sol.cpp.\nChoose one, like this: --sol"),
        ("gen.cpp brute.cpp a.cpp b.cpp", "solution: a.cpp, b.cpp"),
        ("gen.cpp a.cpp b.cpp", "--sol .\\.cpp --ref .\\.cpp"),
        ("gen.cpp main.cpp a.cpp b.cpp", "reference: a.cpp, b.cpp"),
        ("gen.cpp sol.cpp", "(?s)No reference.*--no-ref"),
        ("", "No generator"),
    ],
)
def test_a_real_ambiguity_shows_the_option(folder, names, message):
    with pytest.raises(ConfigError, match=message):
        roles_in(folder, names)


def test_a_copy_of_the_reference_proves_nothing(folder):
    with pytest.raises(ConfigError, match="same program"):
        roles_in(folder, "gen.cpp", {"brute.cpp": "same", "sol.cpp": "same"})


@pytest.mark.parametrize(
    ("names", "roles"),
    [
        ("gen.py f.py stupid.py", "gen=gen.py ref=stupid.py sol=f.py"),
        ("gen.py wa.cpp ac.py", "gen=gen.py ref=ac.py sol=wa.cpp"),
        ("gen.py wrong.py solution.py", "gen=gen.py ref=solution.py sol=wrong.py"),
        ("ger.py brut.cpp wzor.cpp old.cpp", "gen=ger.py ref=brut.cpp sol=wzor.cpp"),
        ("md.cpp tower.cpp towerok.cpp book.cpp", "gen=md.cpp ref=towerok.cpp sol=tower.cpp"),
        ("testgen.cpp 排序.cpp 排序对拍.cpp", "gen=testgen.cpp ref=排序对拍.cpp sol=排序.cpp"),
        ("gen.cpp brute.cpp ans.cpp", "gen=gen.cpp ref=brute.cpp sol=ans.cpp"),
        ("gen.cpp std.cpp ans.cpp", "gen=gen.cpp ref=std.cpp sol=ans.cpp"),
        ("gen.cpp brute.cpp stupid.cpp sol.cpp smart.cpp", "gen=gen.cpp ref=brute.cpp sol=sol.cpp"),
        ("gen.cpp brute.cpp a.cpp template.cpp", "gen=gen.cpp ref=brute.cpp sol=a.cpp"),
        ("A.cpp A_bf.cpp C.cpp C2.cpp gen_c.py C-bf.cpp", "gen=gen_c.py ref=C-bf.cpp sol=C.cpp"),
        ("a.cpp g.cpp stupidG.cpp gen.py", "gen=gen.py ref=stupidG.cpp sol=g.cpp"),
        ("main.cpp C.cpp gen.py C_tle.cpp", "gen=gen.py ref=C_tle.cpp sol=C.cpp"),
        ("gen.py master_solution.cpp solution.cpp", "gen=gen.py ref=master_solution.cpp sol=solution.cpp"),
        ("sinhtest.cpp brutedp.cpp a.cpp", "gen=sinhtest.cpp ref=brutedp.cpp sol=a.cpp"),
        ("main.cpp C.cpp cgen.py cbrute.cpp", "gen=cgen.py ref=cbrute.cpp sol=C.cpp"),
    ],
)
def test_the_names_that_people_use(folder, names, roles):
    assert roles_in(folder, names) == roles


@pytest.mark.parametrize(
    ("names", "roles"),
    [
        ("gen2.cpp brute2.cpp std2.cpp spj1_testlib.cpp", "gen=gen2.cpp ref=brute2.cpp sol=std2.cpp"),
        (
            "gen2.cpp brute2.cpp std2.cpp spj2.cpp val1.cpp",
            "gen=gen2.cpp ref=brute2.cpp sol=std2.cpp che=spj2.cpp",
        ),
        ("gen.cpp map_bf.cpp map.cpp ink_spj.cpp ink_val.cpp", "gen=gen.cpp ref=map_bf.cpp sol=map.cpp"),
        ("gen2.cpp bf2.cpp sol.cpp spj1.cpp chk2.cpp", "gen=gen2.cpp ref=bf2.cpp sol=sol.cpp che=chk2.cpp"),
        ("T1.cpp T3.cpp gen3.cpp bf3.cpp spj1.cpp", "gen=gen3.cpp ref=bf3.cpp sol=T3.cpp"),
        ("a.cpp a_bf.cpp gen_tree.cpp spj1.cpp", "gen=gen_tree.cpp ref=a_bf.cpp sol=a.cpp che=spj1.cpp"),
        ("1001.cpp 1001_bf.cpp gen2.cpp", "gen=gen2.cpp ref=1001_bf.cpp sol=1001.cpp"),
    ],
)
def test_a_helper_with_another_problems_label_is_left_out(folder, names, roles):
    checkers = {name: "registerTestlibCmd(argc, argv);" for name in names.split() if "spj" in name}
    assert roles_in(folder, names, checkers) == roles


@pytest.mark.parametrize("names", ["A.cpp C_std.cpp C_gen.cpp", "T1.cpp T2.cpp genT2.cpp"])
def test_another_problems_solution_is_no_reference(folder, names):
    with pytest.raises(ConfigError, match="No reference"):
        roles_in(folder, names)


def test_a_stray_program_in_a_contest_is_only_offered(folder):
    with pytest.raises(AmbiguityError, match="--ref tool"):
        roles_in(folder, "A.cpp B_sol.cpp B_gen.cpp tool.cpp")


@pytest.mark.parametrize(
    ("checker", "own_loop"), [("cmp1", ""), ("cmp", "./gen2 > in; diff <(./sol2 < in) <(./bf2 < in)")]
)
def test_another_loops_checker_is_left_out(folder, checker, own_loop):
    loops = {"s.sh": own_loop, "t.sh": f"./lost < in > out; ./{checker} in out"}
    roles = roles_in(folder, f"gen2.cpp sol2.cpp bf2.cpp {checker}.cpp", loops)
    assert roles == "gen=gen2.cpp ref=bf2.cpp sol=sol2.cpp"


def test_a_script_for_two_problems_lends_no_checker(folder):
    script = "./std1 < x > y; ./check1 x y; ./gen2 > in; diff <(./std2 < in) <(./bf2 < in)"
    roles = roles_in(folder, "std1.cpp check1.cpp gen2.cpp std2.cpp bf2.cpp", {"all.sh": script})
    assert roles == "gen=gen2.cpp ref=bf2.cpp sol=std2.cpp"


def test_a_script_that_makes_the_tests_gives_way_to_the_loop(folder):
    scripts = {
        "all.sh": "./big 1000 > 1.in; ./gen 99 > 2.in; ./p < 1.in > 1.out",
        "data.sh": "./gen 1000 > 1.in; ./p < 1.in > 1.out",
        "stress.sh": "./gen 5 $i > in; diff <(./p < in) <(./slow < in)",
    }
    names = "big.cpp gen.cpp p.cpp slow.cpp"
    assert roles_in(folder, names, scripts) == "gen=gen.cpp 5 {seed} ref=slow.cpp sol=p.cpp"


@pytest.mark.parametrize("chore", ["import requests\nname = input()", "print(open('table.csv').read())"])
def test_a_script_for_a_chore_is_no_solution(folder, chore):
    with pytest.raises(AmbiguityError, match=r"Nothing shows that tool\.py"):
        roles_in(folder, "gen.cpp brute.cpp", {"tool.py": chore, "all.sh": "./gen > in; python tool.py"})
    assert roles_in(folder, "a.cpp") == "gen=gen.cpp ref=brute.cpp sol=a.cpp"


def test_a_generator_that_writes_the_answer_is_no_reference(folder):
    contents = {
        "gen.cpp": 'int main() { ofstream in("a.in"), ans("a.ans"); freopen("a.ans", "w", stdout); }',
        "s.sh": "./gen; ./p < a.in > a.out; diff a.out a.ans",
    }
    with pytest.raises(ConfigError, match="writes the answer as well"):
        roles_in(folder, "p.cpp", contents)


def test_a_program_that_reads_nothing_is_the_generator(folder):
    contents = {
        "x.py": "import random, tools\nprint(random.random())",
        "tools.py": "import random\ndef show(): print(random.random())",
        "selftest.cpp": 'int main() { if (f(rand()) != g(rand())) puts("WA"); }',
        "Make Connected.cpp": READER,
    }
    assert roles_in(folder, "brute.cpp", contents) == "gen=x.py ref=brute.cpp sol=Make Connected.cpp"


@pytest.mark.parametrize("loop", ["check.sh", "s.bat"])
def test_the_loop_outweighs_names_and_is_no_checker(folder, loop):
    contents = {loop: "#!/bin/sh\n./t > in\n./E < in > a\n./right < in > b\ndiff -b a b", "check.cpp": READER}
    names = "t.cpp gen.cpp E.cpp main.cpp right.cpp brute.cpp"
    assert roles_in(folder, names, contents) == "gen=t.cpp ref=right.cpp sol=E.cpp"
    assert open_workspace(folder, Purpose.SEARCH).comparison.name == "lcmp"


@pytest.mark.parametrize(
    "checker",
    [
        {"check.cpp": 'int main() { ifstream output("a.out"); }'},
        {"check.cpp": 'int main(int, char** argv) { ifstream answer(argv[1]), output("a.out"); return 1; }'},
        {"check.pas": "begin assign(f, ParamStr(1)); assign(g, 'output.txt'); end."},
    ],
)
def test_a_checker_that_would_not_see_the_output_is_refused(folder, checker):
    with pytest.raises(ConfigError, match="too few arguments"):
        roles_in(folder, "gen.cpp a.cpp", checker)


def test_the_solution_is_named_like_the_input(folder):
    contents = {"s.sh": "./gen > I.in; diff <(./p < I.in) <(./I < I.in)", "p.cpp": f"// a long one\n{READER}"}
    assert roles_in(folder, "gen.cpp I.cpp", contents) == "gen=gen.cpp ref=p.cpp sol=I.cpp"


def test_a_loop_that_does_not_tell_the_reference_says_so(folder):
    contents = {"s.sh": "./gen > in; diff <(./e1 < in) <(./e2 < in)"}
    assert roles_in(folder, "gen.cpp e1.cpp e2.cpp", contents) == "gen=gen.cpp ref=e2.cpp sol=e1.cpp"
    assert open_workspace(folder, Purpose.SEARCH).unclear_loop == "s.sh"
    assert roles_in(folder, "", ref="e1.cpp") == "gen=gen.cpp ref=e1.cpp sol=e2.cpp"


@pytest.mark.parametrize(
    ("loop", "asked"),
    [("./gen > in; ./a < in", ""), ("./gen > in; ./a < in > 1; ./gone < in > 2", ""), ("", "a.cpp")],
)
def test_another_problem_is_never_taken_for_the_reference(folder, loop, asked):
    write({"s.sh": loop, "gen.cpp": "", "a.cpp": "1", "b.cpp": "2"})
    with pytest.raises(ConfigError, match="reference"):
        open_workspace(folder / asked, Purpose.SEARCH)


def test_the_newest_solution_is_the_first_choice(folder):
    write(dict.fromkeys(["gen.py", "brute.py", "a.py", "b.py", "c d.py"], ""))
    os.utime("c d.py", (4e9, 4e9))
    with pytest.raises(AmbiguityError, match=r"--sol .c d\.py") as raised:
        open_workspace(folder, Purpose.SEARCH)
    assert (raised.value.choices[0], len(raised.value.choices)) == ({"sol": "c d.py"}, 3)
