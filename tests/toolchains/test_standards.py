"""A build means what the compiler means, and a tool that does not work is no fault of the source."""

import os
import shutil
import subprocess
from glob import glob
from pathlib import Path

import pytest
from support import build, built, cpp, linux_only, needs, output_of, write

from duipai.errors import CompileError, DuipaiError
from duipai.model import Limits, Request
from duipai.runners.fresh import FreshRunner
from duipai.toolchains.languages import load_languages

pytestmark = pytest.mark.usefixtures("folder")
LANGUAGES = {language.name: language for language in load_languages().values()}
OWN_NAME = "using namespace std; int to_underlying;"
JAVA = "public class Main { public static void main(String[] x) { %s } }"


def wrapped(tool, script):
    """Write a tool that runs this shell script and then the real tool, and return its path."""
    path = Path("tools", tool).absolute()
    write({path: f'#!/bin/bash\n{script}\nexec "{shutil.which(tool)}" "$@"\n'})
    path.chmod(0o755)
    return str(path)


def standards_logged():
    return Path("log").read_text().split()


@pytest.mark.parametrize("name", [name for name in LANGUAGES if name != "kotlin"])  # kotlinc takes 10 s
def test_each_languages_example_runs(name):
    language = LANGUAGES[name]
    if not any(map(shutil.which, language.tools)):
        pytest.skip(f"{name} is not installed")
    assert output_of(build(language.example, f"a{language.suffixes[0]}"), b"21\n") == b"42"


@pytest.mark.parametrize(
    "source",
    [
        cpp("char s[9]; std::cin >> (s + 1); puts(s + 1);", "#include <iostream>"),
        cpp("char s[9]; gets(s); puts(s);"),
        # The name `to_underlying` is new in C++23, and `ssize` in C++20.
        cpp(
            'puts("hi" + to_underlying * ssize(""));', "#include <iterator>\n#include <utility>\n" + OWN_NAME
        ),
        cpp('puts("hi");', 'static_assert(__cplusplus == 201402L, "");'),
    ],
    ids=["c++17", "c++11", "c++20", "c++14"],
)
def test_a_source_that_one_standard_accepts_builds(source):
    assert output_of(build(source), b"hi\n") == b"hi"


def test_c_for_an_older_standard_builds():
    source = (
        '#if __STDC_VERSION__ > 201710L\n#error\n#endif\nint puts(const char *); int main() { puts("hi"); }'
    )
    assert output_of(build(source, "a.c")) == b"hi"


@needs("rustc")
@pytest.mark.parametrize(
    "body",
    ['let gen = 1; print!("{gen}");', 'if let Some(x) = Some(1) && x > 0 { print!("{x}"); }'],
    ids=["2021", "2024"],
)
def test_rust_of_either_edition_builds(body):
    assert output_of(build(f"fn main() {{ {body} }}", "a.rs")) == b"1"


def test_a_stated_standard_is_the_only_one():
    write({"a.cpp": cpp("char s[9]; gets(s);")})
    with pytest.raises(CompileError, match="gets"):
        built("a.cpp", cxxflags="-std=c++17")


@pytest.mark.parametrize(
    ("body", "flags"),
    [("int a[] = {0, 1e9}; return a[0];", "-O2"), ("int i = 0; { int i = 1; return i; }", "-Werror=shadow")],
)
def test_no_retry_accepts_what_the_compiler_refuses(body, flags):
    write({"a.cpp": f"int main() {{ {body} }}"})
    with pytest.raises(CompileError):
        built("a.cpp", cxxflags=flags)


def test_our_own_warnings_are_no_errors():
    write({"a.cpp": cpp('if (argc); puts("7");')})
    assert output_of(built("a.cpp", cxxflags="-Werror")) == b"7"


def test_the_error_shown_is_the_one_that_no_standard_forgives():
    source = cpp('char s[9]; printf("%d", s); std::cin >> (s + 1); oops;', "#include <iostream>")
    with pytest.raises(CompileError) as raised:
        build(source)
    assert "oops" in raised.value.evidence and "warning" not in raised.value.evidence
    assert "operator>>" not in raised.value.evidence


@linux_only
def test_a_plain_mistake_is_compiled_only_twice():
    write({"a.cpp": cpp("oops;")})
    logs = '[[ "$*" == *a.cpp* ]] && grep -o -- "-std=[^ ]*" <<< "$*" >> "$(dirname "$0")/../log"'
    with pytest.raises(CompileError):
        built("a.cpp", compiler=wrapped("g++", logs))
    assert standards_logged()[1:] == ["-std=gnu++11"]


@linux_only
def test_cpp26_leaves_local_variables_unset():
    write({"a.cpp": cpp("")})
    script = '[[ "$*" == *a.cpp* ]] && echo "$*" > "$(dirname "$0")/../log"; set -- "${@/gnu++2c/gnu++17}"'
    script += '; set -- "${@/-ftrivial-auto-var-init=*/-w}"'
    built("a.cpp", compiler=wrapped("g++", script))
    assert {"-std=gnu++2c", "-ftrivial-auto-var-init=uninitialized"} <= set(standards_logged())


@linux_only
@pytest.mark.parametrize(
    ("header", "script"),
    [
        ("#if __cplusplus > 201402L\n#error as in MinGW 8.1\n#endif", ""),
        ("", 'for word; do [ -e "$word/bits/stdc++.h.gch" ] && exit 1; done'),
    ],
    ids=["broken from C++17 on", "cannot be loaded precompiled"],
)
def test_a_failing_header_is_not_blamed_on_the_source(header, script):
    write({"tools/include/bits/stdc++.h": f"{header}\n#include <cstdio>"})
    compiler = wrapped("g++", f'{script}\nset -- -isystem "$(dirname "$0")/include" "$@"')
    write(
        {
            "a.cpp": '#include <bits/stdc++.h>\nint main() { puts("7"); }',
            "b.cpp": "#include <bits/stdc++.h>\noops",
        }
    )
    assert output_of(built("a.cpp", compiler=compiler)) == b"7"
    with pytest.raises(CompileError, match="oops") as raised:
        built("b.cpp", compiler=compiler)
    assert "MinGW" not in raised.value.evidence


@needs("javac")
def test_seeding_does_not_make_up_for_a_missing_import():
    with pytest.raises(CompileError, match="Collections"):
        build(JAVA % "Collections.shuffle(new java.util.ArrayList<Integer>());", "Main.java")


@needs("javac")
def test_java_prints_utf8_in_any_locale():
    body = 'System.out.print("是" + System.getProperty("stdout.encoding"));'
    assert output_of(build(JAVA % body, "Main.java")).decode() == "是UTF-8"


def python_of(version):
    pyenv = glob(os.path.expanduser(f"~/.pyenv/versions/{version}.*/bin/python"))
    for path in filter(None, [shutil.which(f"python{version}"), *pyenv]):
        if not subprocess.run([path, "-c", "pass"], capture_output=True, check=False).returncode:
            return path
    pytest.skip(f"Python {version} is not installed")


@pytest.mark.parametrize("version", ["3.6", "3.7"])
def test_an_old_python_runs(version):
    write({"a.py": "import helper\nprint(input() * helper.TIMES)", "helper.py": "TIMES = 2"})
    with FreshRunner(built("a.py", python=python_of(version)), Limits().loosened()) as runner:
        assert runner.run_one(Request("是".encode(), seed=1))[:2] == ("是是\n".encode(), b"")


def test_python_2_is_refused_as_too_old():
    write({"a.py": "print(7)"})
    with pytest.raises(DuipaiError, match=r"3\.6 or newer") as raised:
        built("a.py", python=python_of("2.7"))
    assert not isinstance(raised.value, CompileError)


def test_a_bad_flag_is_not_the_sources_fault():
    write({"a.cpp": cpp("")})
    with pytest.raises(DuipaiError, match="minimal program") as raised:
        built("a.cpp", cxxflags="-fno-such-flag")
    assert not isinstance(raised.value, CompileError) and "no-such-flag" in raised.value.evidence


@linux_only
def test_a_compiler_that_fails_for_a_while_leaves_nothing_in_the_cache():
    compiler = wrapped("g++", '[ -e "$(dirname "$0")/full" ] && echo "No space left" && exit 1')
    write({"a.cpp": cpp('printf("%d", __cplusplus > 201703L);'), "tools/full": ""})
    with pytest.raises(DuipaiError, match="No space left") as raised:
        built("a.cpp", compiler=compiler)
    assert not isinstance(raised.value, CompileError)
    os.remove("tools/full")
    assert output_of(built("a.cpp", compiler=compiler)) == b"1"


@linux_only
def test_a_runtime_that_cannot_start_gives_no_verdict():
    python = wrapped(
        "python3", '[[ "$*" == *python_host* && -e "$(dirname "$0")/low" ]] && echo "no heap" && exit 1'
    )
    write({"a.py": "exit(3)"})
    program = built("a.py", python=python)
    with FreshRunner(program, Limits().loosened()) as runner:
        assert runner.run_one(Request()).exit_code == 3
    write({"tools/low": ""})
    with FreshRunner(program, Limits().loosened()) as runner, pytest.raises(DuipaiError, match="no heap"):
        runner.run_one(Request())
