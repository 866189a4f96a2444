from functools import partial

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support import write

from duipai.judging.protocols import CasePart
from duipai.toolchains.languages import load_languages
from duipai.workspace.files import program_file
from duipai.workspace.loop_script import read_loop

INPUT, OUTPUT, ANSWER = CasePart
LANGUAGES = load_languages()
READER = "int main() { cin >> n; }"
PROGRAMS = {"x.cpp": "int main() { cout << rand(); }", "p.cpp": READER, "q.cpp": READER}


def loop_in(folder, name, text, others=None):
    write(PROGRAMS | {name: text} | (others or {}))
    load = partial(program_file, languages=LANGUAGES)
    return read_loop(load(folder / name), load, list(LANGUAGES))


def told(loop):
    generator = loop.sources.get(loop.generator.path)
    return generator.name if generator else loop.generator.path.name, *(it.path.name for it in loop.solvers)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.sh", "while :; do ./x $RANDOM >in && ./p <in >my && ./q <in >right; cmp my right || exit; done"),
        ("a.sh", "for i in {1..9}; do\r\n./x $i|tee in|./p >o\r\ncat in | ./q > ans\r\ndone\r\n"),
        ("a.sh", 'd=$(./x); got=$(echo "$d" | ./p); expected=`./q <<< "$d"`; [ "$got" = "$expected" ]'),
        ("a.sh", 'A=p.cpp; g++ "$A" -o s1; g++ -o s2 ${2:-q}.cpp; ./x>in; ./s1<in>out; ./s2<in 2>e >ok'),
        ("a.sh", 'go() { timeout 2s ./build/$1 < in > "$2"; }; i=0; ./x $i > in; go p my; go q ans; ((i++))'),
        ("a.sh", "./x > in; (./p < in) > my; { ./q; } < in > ans; diff my ans"),
        ("a.sh", "BRUTE=q; SOL=p.cpp; g++ $SOL -o s; ./x > i; diff <(./$BRUTE < i) <(./s < i)"),
        ("a.bat", "@echo off\r\nset f=p\r\n:a\r\nX.EXE %random% >in\r\n%f%<in>my\r\n.\\q <in >std.out\r\n"),
        ("a.cmd", "rem p\nfor /l %%i in (1,1,9) do (\n x %%i > in\n q < in > ans\n if exist in p <in >o\n)"),
        ("a.ps1", "for ($i = 0; $i -lt 9; $i++) {\r\n .\\x.exe $i > in\r\n Get-Content in | ./p > my\r\n"
                  " gc in -Raw | & '.\\q.exe' | Out-File -Encoding ascii ans\r\n}"),
        ("a.ps1", 'g++ p.cpp -o s.exe; $d = ./x; $got = $d | ./s; $Expected = $d | ./q\n'
                  'if ($got.Trim() -ne $expected) { break }'),
        ("a.PS1", 'param($Sol = "p")\nfunction Go($name, $to) { cmd /c ".\\$name.exe < in > $to" }\n'
                  './x | Set-Content in\nGo $Sol my\nGo q ans\nCompare-Object (gc my) (gc ans)'),
        ("a.ps1", 'Start-Process ./x -RedirectStandardOutput in -Wait\n'
                  'Start-Process -FilePath ./p -RedirectStandardInput in -RedirectStandardOutput my\n'
                  'Measure-Command { type in | .\\q > "ans_${i}.txt" 2>&1 }'),
        ("a.py", 'import os\nfor i in range(9):\n os.system(f"./x {i} > in"); os.system("p <in >%s" % "my")\n'
                 ' os.system("{} < in > {o}".format("q.exe", o="ans"))\n print "done"'),
        ("a.py", "import subprocess as s\ndef run(c, d=None):\n return s.run([c], input=d).stdout.decode()\n"
                 'def main():\n d = run("./x"); want_ans = run("./q", d); got = run("./p", d)\nmain()'),
        ("a.py", 'import subprocess\nwith open("in", "w") as f: subprocess.run(["./x", str(i)], stdout=f)\n'
                 'for n in 1, 2:\n subprocess.call("./p", stdin=open("in"), stdout=open("my", "w"))\n'
                 ' subprocess.call("./q", stdin=open("in"), stdout=open("o", "w"))'),
        ("a.cpp", 'int main() { for (int i = 0;; i++) { sprintf(b, "x %d > in", i); system(b);\n'
                  '// system("x < in > old");\nsystem("p < in > my"); mysystem("q < in > ans"); } }'),
        ("a.cpp", '#define P "p"\nconst string Q = "q";\nint main() { system("x"); system(P ".exe > my");\n'
                  'string c = "./" + Q; c += " > o"; system(c.c_str()); system("pause"); }'),
    ],
)  # fmt: skip
def test_every_kind_of_loop_gives_the_roles(folder, name, text):
    loop = loop_in(folder, name, text)
    assert told(loop) == ("x.cpp", "q.cpp", "p.cpp")
    assert (loop.is_order_sure, loop.has_lost_solver, loop.generator_stdin) == (True, False, "")


@pytest.mark.parametrize(
    ("call", "name", "typed"),
    [
        ("n=5; ./x $n $i", "x.cpp 5 {seed}", ""),
        ("./x $((RANDOM%10+1)) $i", "x.cpp 10 {seed}", ""),
        ("n=$((2 + $i % 5)); ./x $n", "x.cpp 6 {seed}", ""),
        ("./x $((RANDOM % 100000))", "x.cpp", ""),
        ("./x 10 20", "x.cpp 10 20 {seed}", ""),
        ("./x 1; ./x $i", "x.cpp", ""),
        ("./x < sizes", "x.cpp", "4 10"),
        ("./x --seed=$i", "x.cpp --seed={seed}", ""),
        ("echo $i | ./x", "x.cpp", "{seed}\n"),
        ("echo $i > s; ./x < s", "x.cpp", "{seed}\n"),
        ('n=7; ./x <<< "$n $i"', "x.cpp", "7 {seed}\n"),
    ],
)
def test_the_generator_is_called_as_in_the_loop(folder, call, name, typed):
    loop = loop_in(folder, "a.sh", f"{call} > in; diff <(./p < in) <(./q < in)", {"sizes": "4 10"})
    assert (told(loop)[0], loop.generator_stdin, loop.is_order_sure) == (name, typed, False)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.bat", "set /a n=%random%%%10+1\rx %n% > in\rp < in > a\rq < in > b"),
        ("a.py", 'import os\ros.system(f"./x {randint(1, 10)} > in; ./p < in > a; ./q < in > b")'),
        ("a.cpp", '// loop\rint main() { int n = rand() % 10 + 1; sprintf(c, "x %d > in", n); system(c);'
                  'system("p < in > a"); system("q < in > b"); }'),
    ],
)  # fmt: skip
def test_a_size_that_the_loop_draws_is_no_seed(folder, name, text):
    assert told(loop_in(folder, name, text))[0] == "x.cpp 10 {seed}"


def test_flags_and_programs_outside_the_folder(folder):
    text = "g++ -O3 -DBIG -I ../lib ../p.cpp -o s; ../x > in; ./s < in > a; ./q < in > b; diff -w a b"
    loop = loop_in(folder, "stress/a.sh", text, {"stress/q.cpp": READER})
    source = loop.sources[folder / "p.cpp"]
    assert (source.name, source.flags) == ("../p.cpp", ("-DBIG", f"-I{folder / 'stress/../lib'}"))
    assert loop.ignores_spaces


def test_a_name_in_gbk_is_found(folder):
    text = "x > in\r\n排序.exe < in > my\r\nq < in > ans".encode("gbk")
    assert told(loop_in(folder, "a.bat", text, {"排序.cpp": READER})) == ("x.cpp", "q.cpp", "排序.cpp")


def test_the_interpreter_tells_the_language(folder):
    loop = loop_in(folder, "a.sh", "./x > in; java p < in > my; ./q < in > ans", {"p.java": ""})
    assert told(loop) == ("x.cpp", "q.cpp", "p.java")


def test_a_compared_file_belongs_to_the_program_that_names_it(folder):
    others = {"a.pas": "read(n); assign(output, 'a.out')", "check.pas": "read(n); assign(output, 'a.std')"}
    loop = loop_in(folder, "a.sh", "./x; ./a; ./check; diff a.out a.std", others)
    assert {file.path.name for file in loop.solvers} == others.keys()


def test_a_setters_generators_and_validator_solve_nothing(folder):
    others = {"v.cpp": "int main() { registerValidation(); }", "gen2.cpp": "int main() { registerGen(); }"}
    loop = loop_in(folder, "a.sh", "./v < 1; ./p < 1 > 1.a; ./x > 2; ./gen2 > 3; ./p < 3 > 3.a", others)
    assert told(loop) == ("x.cpp", "p.cpp")


def test_only_what_is_compared_counts(folder):
    text = "./x > in; ./r < in > c; ./p < in > a; ./q < in > ans; diff a ans"
    assert told(loop_in(folder, "a.sh", text, {"r.cpp": READER})) == ("x.cpp", "q.cpp", "p.cpp")


@pytest.mark.parametrize(
    ("call", "checker", "unusable_judge"),
    [("in b a", "r.cpp", None), ("a b", None, "r.cpp"), ("< a", None, "r.cpp")],
)
def test_a_checker_is_known_by_its_arguments(folder, call, checker, unusable_judge):
    loop = loop_in(folder, "a.sh", f"./x > in; ./p < in > a; ./q < in > b; ./r {call}", {"r.cpp": READER})
    assert (loop.checker and loop.checker.path.name, loop.unusable_judge) == (checker, unusable_judge)
    assert not checker or told(loop) == ("x.cpp", "p.cpp", "q.cpp")


@pytest.mark.parametrize(
    ("call", "body", "expected"),
    [
        ("b ./a 1e-6", "return 1;", ((ANSWER, OUTPUT, "1e-6"), None, (), False)),
        ("< a", 'ifstream f("t"); cin >> n; puts("AC");', ((), OUTPUT, (("t", INPUT),), True)),
        (
            "",
            'ifstream f("b"); fopen("a", "r"); assert(0);',
            ((), None, (("b", ANSWER), ("a", OUTPUT)), False),
        ),
        ("< a", 'ifstream f("mystery"); return 1;', None),
        ("< b", "return 1;", None),
    ],
)
def test_a_homemade_checker_is_called_as_in_the_loop(folder, call, body, expected):
    text = f"./x > t; ./p < t > a; ./slow < t > b; ./r {call}"
    loop = loop_in(folder, "a.sh", text, {"r.cpp": f"int main() {{ {body} }}", "slow.cpp": READER})
    assert loop.checker_call == expected


def test_a_loop_that_writes_the_input_is_the_generator(folder):
    text = 'int main() { ofstream f("in"); f << rand(); system("p < in > my"); system("q < in > ans"); }'
    assert told(loop_in(folder, "a.cpp", text)) == ("a.cpp", "q.cpp", "p.cpp")


@pytest.mark.parametrize(
    "text", ['int main() { system("fc a.out a.ans"); }', 'int main() { system("pause"); }']
)
def test_a_solution_that_calls_the_system_is_no_loop(folder, text):
    assert loop_in(folder, "a.cpp", text) is None


PIECES = [
    *"<>|&;()[]{}\"'`$%=\\\n #\0",
    "./x",
    "p",
    "f",
    "system(",
    "sprintf(",
    "def f():",
    "g++ -o",
    "time",
    "-I",
]


@settings(max_examples=150, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(
    st.sampled_from(["a.sh", "a.bat", "a.ps1", "a.py", "a.cpp"]),
    st.lists(st.sampled_from(PIECES), max_size=25),
)
def test_any_text_can_be_read(folder, name, pieces):
    loop = loop_in(folder, name, "".join(pieces))
    assert loop is None or all(file.path.exists() for file in loop.solvers)


def test_functions_that_multiply_are_given_up(folder):
    functions = "\n".join(f"f{k}() {{ f{k + 1}; f{k + 1}; }}" for k in range(60))
    assert loop_in(folder, "a.sh", f"{functions}\nf0") is None
