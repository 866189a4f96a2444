"""The user's own headers, modules and packages are found, and a change to one is never missed."""

import os
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest
from support import built, cpp, linux_only, needs, output_of, write

from duipai.errors import CompileError, DuipaiError
from duipai.judging.answers import AnswerCache
from duipai.model import Request, Run
from duipai.toolchains.builder import Builder, BuildSettings
from duipai.toolchains.confine import find_sandbox
from duipai.toolchains.locate import locate

pytestmark = pytest.mark.usefixtures("folder")
PRINT_VALUE = cpp('printf("%d", VALUE);')


@pytest.fixture(params=["plain", "sandbox"])
def builder(request, folder):
    try:
        return Builder(sandbox=find_sandbox([folder]) if request.param == "sandbox" else None)
    except DuipaiError as error:
        pytest.skip(error.message)


def assert_follows(name, template, **settings):
    """Check that the program `name` prints the value that is put into a file, each time that it changes."""
    [(path, text)] = template.items()
    for value in (1, 22):
        write({path: text % value})
        assert output_of(built(name, **settings)) == b"%d" % value


@pytest.mark.parametrize(
    "flags", ["-Ilib", "-isystem lib", "-idirafter ./lib/", "-include lib/value.h -Ilib", ""]
)
def test_a_header_is_found_and_followed(flags, monkeypatch):
    if not flags:
        monkeypatch.setenv("CPLUS_INCLUDE_PATH", "lib")
    write({"a.cpp": "#include <value.h>\n" + PRINT_VALUE})
    assert_follows("a.cpp", {"lib/value.h": "#define VALUE %d"}, cxxflags=flags)


def test_a_header_inside_the_precompiled_one_is_followed():
    write({"a.cpp": "#include <bits/stdc++.h>\n" + PRINT_VALUE})
    assert_follows("a.cpp", {"lib/bits/stdc++.h": "#define VALUE %d"}, cxxflags="-Ilib")


def test_a_header_that_appears_is_noticed():
    write(
        {
            "a.cpp": '#if __has_include("debug.h")\n#include "debug.h"\n#else\n#define VALUE 0\n#endif\n'
            + PRINT_VALUE
        }
    )
    assert output_of(built("a.cpp")) == b"0"
    assert_follows("a.cpp", {"debug.h": "#define VALUE %d"})


def test_a_source_among_the_flags_is_followed():
    write({"a.cpp": "extern int VALUE;\n" + PRINT_VALUE, "lib/value.cpp": '#include "value.h"'})
    assert_follows("a.cpp", {"lib/value.h": "int VALUE = %d;"}, cxxflags="lib/value.cpp")


@needs("ar")
def test_a_static_library_is_followed():
    write({"a.cpp": "extern int VALUE;\n" + PRINT_VALUE})
    for value in (1, 2):
        write({"lib/value.cpp": f"int VALUE = {value};"})
        subprocess.run(["g++", "-c", "value.cpp"], cwd="lib", check=True)
        subprocess.run(["ar", "rcs", "libvalue.a", "value.o"], cwd="lib", check=True)
        assert output_of(built("a.cpp", cxxflags="-Llib -lvalue")) == b"%d" % value


@pytest.mark.parametrize(
    "loads",
    [
        "import sys, lib.value as value",
        "from lib import value",
        "import sys; sys.path.append('lib'); import value",
        "import os, sys; sys.path.insert(0, os.path.abspath('lib')); import value",
        "import importlib; value = importlib.import_module('l' + 'ib.value')",
        "import runpy; value = type('', (), runpy.run_path('lib/value.py'))",
        "class value: exec(open('lib/value.py').read())",
    ],
)
def test_a_python_module_is_part_of_the_results_however_it_is_loaded(loads):
    write({"a.py": f"{loads}\nprint(value.VALUE)"})
    keys = []
    for value in (1, 22):
        write({"lib/value.py": f"VALUE = {value}"})
        program = built("a.py")
        assert output_of(program) == b"%d" % value
        assert built("a.py").results_key == program.results_key
        keys.append(program.results_key)
    assert keys[0] != keys[1] and Path("lib/value.py").absolute() in built("a.py").files_read
    assert os.listdir("lib") == ["value.py"]


@pytest.mark.parametrize(
    "helper",
    [
        b"import os, sys; sys.path.append(os.path.dirname(__file__) + '/lib'); from value import *",
        "VALUE = 7  # 这是答案".encode("gbk"),
    ],
    ids=["finds its neighbours", "is in GBK"],
)
def test_a_python_module_beside_the_source_loads(helper):
    write({"a.py": "import helper; print(helper.VALUE)", "helper.py": helper, "lib/value.py": "VALUE = 7"})
    assert output_of(built("a.py")) == b"7"


def test_the_same_script_in_another_folder_has_results_of_its_own():
    write({f"{name}/a.py": "__import__('value')" for name in "xy"})
    assert built("x/a.py").results_key != built("y/a.py").results_key


@needs("javac")
def test_a_java_package_is_followed():
    main = "public static void main(String[] x) { System.out.print(Value.N); }"
    write({"Main.java": f"import lib.*; public class Main {{ {main} }}"})
    assert_follows(
        "Main.java", {"lib/Value.java": "package lib; public class Value { public static int N = %d; }"}
    )


@needs("node")
def test_a_javascript_module_is_followed():
    write({"a.js": 'console.log(require("./lib/value"))'})
    assert_follows("a.js", {"lib/value.js": "module.exports = %d"})


@needs("rustc")
def test_a_rust_module_outside_the_folder_is_followed():
    write({"a/a.rs": '#[path = "../lib/value.rs"] mod value; fn main() { print!("{}", value::N); }'})
    assert_follows("a/a.rs", {"lib/value.rs": "pub const N: i32 = %d;"})


@needs("cargo")
def test_a_cargo_package_brings_its_dependencies():
    manifest = '[package]\nname = "%s"\nversion = "0.1.0"\nedition = "2021"\n'
    write({"Cargo.toml": manifest % "contest" + '[dependencies]\nvalue = { path = "value" }'})
    write({"value/Cargo.toml": manifest % "value", "src/bin/unfinished.rs": "fn main() { oops }"})
    write({"src/bin/a.rs": 'fn main() { print!("{}", value::N); }', "alone.rs": 'fn main() { print!("7"); }'})
    assert_follows("src/bin/a.rs", {"value/src/lib.rs": "pub const N: i32 = %d;"})
    assert output_of(built("alone.rs")) == b"7" and not os.path.exists("target")
    with pytest.raises(CompileError, match="oops"):
        built("src/bin/unfinished.rs")


def test_a_cut_answer_is_computed_again(folder, monkeypatch):
    class SlowReference:
        runs = 0

        def run(self, requests, until_failure):
            self.runs += len(requests)
            return [Run(b"12345\n", cpu_seconds=1) for _request in requests]

    monkeypatch.setenv("DUIPAI_CACHE", str(folder))
    reference = SlowReference()
    for _time in range(2):
        AnswerCache("key").run(reference, [Request(b"1")])
    [path] = folder.glob("answers/key/*")
    path.write_bytes(path.read_bytes()[:-3])
    assert reference.runs == 1
    assert AnswerCache("key").run(reference, [Request(b"1")])[0].output == b"12345\n"


def with_grader(name, grader, **changes):
    return replace(locate(name), linked=(Path(grader).absolute(),), **changes)


def test_a_grader_and_a_judges_flags_are_part_of_every_build(builder):
    write({"a.cpp": '#include "task.h"\nint solve() { return BASE + VALUE; }'})
    grader = cpp('printf("%d", solve() + MORE);', '#include "task.h"\n#include "more.h"')
    write({"judge/task.h": "#define BASE 10\nint solve();", "judge/grader.cpp": grader})
    source = with_grader("a.cpp", "judge/grader.cpp", flags=("-DVALUE=1",))
    for more in (100, 200):
        write({"judge/more.h": f"#define MORE {more}"})
        assert output_of(builder.build(source)) == b"%d" % (more + 11)
    write({"judge/grader.cpp": grader.replace("+ MORE", "")})
    assert output_of(builder.build(source)) == b"11"
    assert output_of(builder.build(replace(source, flags=("-DVALUE=2",)))) == b"12"


@pytest.mark.parametrize(
    ("suffix", "grader", "solution"),
    [
        (".py", "import sys, walk\nprint(walk.solve())", "def solve(): return %d"),
        (".py", "def ask(): return 0", "import grader\nprint(grader.ask() + %d)"),
        pytest.param(
            ".java",
            "public class grader { public static void main(String[] x) { System.out.print(walk.solve()); } }",
            "public class walk { static int solve() { return %d; } }",
            marks=needs("javac"),
        ),
        pytest.param(
            ".rs",
            'mod walk; fn main() { print!("{}", walk::solve()); }',
            "pub fn solve() -> i32 { %d }",
            marks=needs("rustc"),
        ),
        pytest.param(
            ".pas",
            "uses walk, SysUtils; begin write(solve) end.",
            "unit walk; interface function solve: longint; implementation function solve: longint; begin solve := %d end; end.",
            marks=needs("fpc"),
        ),
    ],
    ids=["python", "python library", "java", "rust", "pascal"],
)
def test_a_grader_calls_the_source_that_is_built_whatever_its_name(builder, suffix, grader, solution):
    write({f"grader{suffix}": grader, f"walk{suffix}": solution % 1, f"brute{suffix}": solution % 2})
    assert output_of(builder.build(with_grader(f"brute{suffix}", f"grader{suffix}"))) == b"2"


@linux_only
@needs("bwrap")
def test_a_confined_compiler_sees_the_organisers_headers_and_no_answers(folder):
    builder = Builder(BuildSettings(cxxflags="-I. -Ilib", folders=[folder]), sandbox=find_sandbox([folder]))
    write({"top.h": "#define TOP 1", "lib/acl/all": "#define VALUE TOP + 1", "1.ans": "42"})
    write(
        {
            "a.cpp": "#include <top.h>\n#include <acl/all>\n" + PRINT_VALUE,
            "b.cpp": "int a =\n#include <1.ans>\n;",
        }
    )
    assert output_of(builder.build(locate("a.cpp"))) == b"2"
    with pytest.raises(CompileError, match="No such file"):
        builder.build(locate("b.cpp"))


def test_identical_sources_are_built_once(builder):
    write({"x/a.cpp": cpp(""), "y/a.cpp": cpp("")})
    assert builder.build(locate("x/a.cpp")).build_folder == builder.build(locate("y/a.cpp")).build_folder
