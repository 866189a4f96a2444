import os
import shlex
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import build, built, cpp, linux_only, needs, output_of, write

from duipai.errors import CompileError, ConfigError, DuipaiError
from duipai.model import Limits, Request
from duipai.runners.fresh import FreshRunner
from duipai.toolchains.builder import static_bytes
from duipai.toolchains.diagnostics import punctuation_hint
from duipai.toolchains.locate import split_command

pytestmark = pytest.mark.usefixtures("folder")
PRINT_VALUE = cpp('printf("%d", VALUE);')


def overwrite_keeping_time(name, content):
    before = os.stat(name)
    write({name: content})
    os.utime(name, ns=(before.st_atime_ns, before.st_mtime_ns))


def test_the_key_covers_source_includes_and_flags_whatever_their_times():
    write({"a.cpp": '#include "lib/a b.h"\n' + PRINT_VALUE, "lib/a b.h": '#include "inner.h"'})
    write({"lib/inner.h": "#define VALUE (1 + EXTRA)\nconst int EXTRA = 0;"})
    os.utime("lib/inner.h", (1, 1))
    first = built("a.cpp")
    assert output_of(first) == b"1" and built("a.cpp").build_folder == first.build_folder
    overwrite_keeping_time("lib/inner.h", "#define VALUE (2 + EXTRA)\nextern const int EXTRA = 0;")
    assert output_of(built("a.cpp")) == b"2"
    overwrite_keeping_time("a.cpp", PRINT_VALUE)
    assert [output_of(built("a.cpp", cxxflags=f"-DVALUE={k}")) for k in (3, 4)] == [b"3", b"4"]


@linux_only
def test_a_changed_compiler_rebuilds():
    write({"a.cpp": PRINT_VALUE})
    for value in (b"5", b"66"):
        write({"cxx": b'#!/bin/sh\nexec g++ -DVALUE=%s "$@"\n' % value})
        os.chmod("cxx", 0o755)
        assert output_of(built("a.cpp", compiler="./cxx", cxxflags="-std=c++17")) == value


def test_a_failed_build_never_runs_the_old_program():
    build(cpp(""))
    with pytest.raises(CompileError) as raised:
        build(cpp("oops"))
    assert "program.cpp:6" in raised.value.evidence


def test_builds_of_the_same_name_at_once_do_not_mix():
    write(
        {
            "a.cpp": cpp(f'printf("cpp"); /* {os.getpid()} */'),
            "a.c": 'int puts(const char *); int main() { puts("c"); }',
        }
    )
    with ThreadPoolExecutor(4) as pool:
        programs = list(pool.map(built, ["a.cpp", "a.c", "a.cpp", "a.c"]))
    assert [output_of(program) for program in programs] == [b"cpp", b"c", b"cpp", b"c"]


def test_the_precompiled_header_may_be_included_twice():
    source = "#include <bits/stdc++.h>\n" * 2 + "int main() { std::cout << std::max(1, 2); }"
    assert output_of(build(source)) == b"2"


def test_no_judge_macro_is_defined():
    source = "#if defined(ONLINE_JUDGE) || defined(LOCAL)\n#error\n#endif\n" + cpp('puts("ok");')
    assert output_of(build(source)) == b"ok"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gbk", "utf-16"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.CPP", "// 这是一道求和的题目\r\n" + cpp('puts("7");')),
        ("a.py", "# 这是一道求和的题目\r\nprint(7)\r\n"),
        pytest.param(
            "a.java",
            "// 这是一道求和的题目\r\nclass A { public static void main(String[] x) { System.out.print(7); } }",
            marks=needs("javac"),
        ),
    ],
    ids=["cpp", "py", "java"],
)
def test_a_source_builds_however_it_was_saved(name, text, encoding):
    assert output_of(build(text.encode(encoding), name)) == b"7"
    assert Path(name).read_bytes() == text.encode(encoding)


@needs("javac")
def test_java_classes_are_found_and_kept_apart():
    main = "public static void main(String[] x) { System.out.print(%d); }"
    first = build(
        "package a.b; /* class No {} */ class Helper {} public class Main { %s }" % (main % 1), "sol.java"
    )
    second = build("class Main { static class Inner {} %s }" % (main % 2), "brute.java")
    assert (output_of(first), output_of(second)) == (b"1", b"2")


def test_a_python_module_beside_the_source_is_part_of_the_key():
    for value in (1, 2):
        write({"shared.py": f"VALUE = {value}"})
        assert output_of(build("from shared import VALUE\nprint(VALUE)", "a.py")) == b"%d" % value
    assert sorted(os.listdir()) == ["a.py", "shared.py"]


def test_a_python_syntax_error_is_a_compile_error():
    with pytest.raises(CompileError, match="SyntaxError"):
        build("print(", "a.py")


@needs("pypy3")
def test_a_command_chooses_the_interpreter():
    write({"a b.py": "import sys; print(sys.implementation.name, sys.argv[1])"})
    assert output_of(built('pypy3 "a b.py" 5')) == b"pypy 5"


def test_an_executable_runs_with_arguments():
    shutil.copy(build(cpp("puts(argv[1]);")).command[0], "tool.exe")
    assert output_of(built("tool ';x'")) == b";x"


@needs("perl")
def test_a_user_can_add_a_language():
    write({"a.pl": "print 6 * 7"})
    perl = {"suffixes": [".pl"], "tools": ["perl"], "run": ["{tool}", "{source}"]}
    assert output_of(built("a.pl", languages={"perl": perl})) == b"42"


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"compiler": "no-such-g++"}, "looked for: no-such-g"),
        ({"languages": {"cpp": {"flag": []}}}, "Did you mean flags"),
        ({"languages": {"cpp": {"flags": "-O2"}}}, "wrong type"),
        ({"languages": {"cpp": {"run": ["{progam}"]}}}, "Did you mean program"),
        ({"languages": {"zig": {"suffixes": [".zig"]}}}, "needs the key tools"),
    ],
)
def test_a_bad_toolchain_is_explained(settings, message):
    write({"a.cpp": cpp("")})
    with pytest.raises(ConfigError, match=message):
        built("a.cpp", **settings)


@linux_only
def test_a_flooding_compiler_gives_a_short_error():
    write({"a.cpp": cpp(""), "cxx": "#!/bin/sh\nyes error | head -n 1000000; exit 1\n"})
    os.chmod("cxx", 0o755)
    with pytest.raises(DuipaiError) as raised:
        built("a.cpp", compiler="./cxx", cxxflags="-std=c++17")
    assert len(str(raised.value)) < 1500


@given(st.lists(st.text(st.characters(exclude_characters="'"), min_size=1), max_size=4))
def test_quoted_words_come_back_whole(words):
    assert split_command(" ".join(f"'{word}'" for word in words)) == words


def zero(path):
    path.write_bytes(bytes(path.stat().st_size))


@pytest.mark.parametrize("damage", [Path.unlink, zero])
@pytest.mark.parametrize("files", ["builds/*/program*", "builds/*/*.json", "includes/*", "hosts/*/*"])
def test_a_damaged_cache_costs_only_time(files, damage, folder, monkeypatch):
    monkeypatch.setenv("DUIPAI_CACHE", str(folder / "cache"))
    write({"a.h": "#define A 7"})
    source = cpp('printf("%d", A);', '#include "a.h"')
    build(source)
    for path in list(folder.glob(f"cache/{files}")):
        damage(path)
    with FreshRunner(build(source), Limits()) as runner:
        assert runner.run_one(Request())[:2] == (b"7", b"")


@pytest.mark.parametrize("encoding", ["utf-8", "gbk"])
def test_chinese_punctuation_in_code_is_pointed_out(encoding):
    with pytest.raises(CompileError, match=r"(?s)return 0；.*program.cpp:2 has .* ；"):
        build("// 求和，输出答案\nint main() { return 0； }".encode(encoding))


@linux_only
def test_python_runs_without_its_version_managers_shim(folder):
    write(
        {
            "shims/python3": f'#!/bin/sh\necho >> calls\nexec {shlex.quote(sys.executable)} "$@"',
            "a.py": "print(7)",
        }
    )
    os.chmod("shims/python3", 0o755)
    program = built("a.py", python=str(folder / "shims/python3"))
    assert (program.command[0], output_of(program)) == (sys.executable, b"7")
    assert Path("calls").read_text() == "\n"


def test_a_deleted_build_is_not_a_crash(monkeypatch, folder):
    monkeypatch.setenv("DUIPAI_CACHE", str(folder / "cache"))
    program = build("print(7)", "a.py")
    shutil.rmtree("cache")
    with pytest.raises(DuipaiError, match="deleted from the cache"):
        output_of(program)


@linux_only
@pytest.mark.parametrize(
    ("source", "hint"),
    [
        ("int mian() {}", "no function main"),
        ("int a[1 << 30], b[1 << 30]; int main() { return a[5] + b[5]; }", "more than 2 GiB"),
    ],
)
def test_a_linker_error_is_explained(source, hint):
    with pytest.raises(CompileError, match=hint):
        build(source)


@needs("size")
def test_static_memory_is_measured():
    program = build(cpp("return big[argc];", "char big[50000000];"))
    assert static_bytes(program) == pytest.approx(50_000_000, rel=0.01)
    assert static_bytes(build("print(7)", "a.py")) is None


def test_a_space_from_a_web_page_is_pointed_out():
    assert "a.cpp:2 has a character that only looks like a space" in punctuation_hint(
        "a.cpp", "// \xa0\nint\xa0n;"
    )
