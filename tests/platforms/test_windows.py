"""What only Windows has. These run natively or under Wine."""

import ctypes
import os
import shutil
import sys
import tempfile
from pathlib import Path

import pytest
from support import build, cpp, write

from duipai.errors import ConfigError, DuipaiError
from duipai.model import Limits, Request
from duipai.runners.fresh import FreshRunner
from duipai.toolchains import installs
from duipai.toolchains.tools import find_tool

pytestmark = [
    pytest.mark.skipif(sys.platform != "win32", reason="it needs Windows"),
    pytest.mark.usefixtures("folder"),
]
WAITS_FOR_KEYS = 'puts("1"); system("PAUSE"); getch(); freopen("CON", "r", stdin); getchar();'


def run(program, *arguments):
    with FreshRunner(program, Limits(10, 2048 << 20)) as runner:
        return runner.run_one(Request(b"5\n", 1, arguments))


def test_our_structures_and_constants_are_those_of_the_windows_headers():
    from duipai.processes import win32

    ours = {}
    for name, value in vars(win32).items():
        if name.startswith(("JOB_", "JobObject", "PROC", "CREATE_", "EXTENDED_")) and isinstance(value, int):
            ours[name] = value
        elif name.isupper() and hasattr(value, "_fields_"):
            ours[f"sizeof({name})"] = ctypes.sizeof(value)
            used = (field for field, _type in value._fields_ if field not in ("before", "between", "after"))
            ours |= {f"offsetof({name}, {field})": getattr(value, field).offset for field in used}
    # Older headers lack it, and the tests of process trees would fail on a wrong value.
    del ours["PROC_THREAD_ATTRIBUTE_JOB_LIST"]
    body = "".join(f'printf("%d ", (int)({expression}));' for expression in ours)
    top = "#undef _WIN32_WINNT\n#define _WIN32_WINNT 0x0601\n"
    top += "#include <cstddef>\n#include <windows.h>\n#include <psapi.h>"
    assert dict(zip(ours, map(int, run(build(cpp(body, top))).output.split()), strict=True)) == ours


@pytest.mark.parametrize(
    ("fault", "crash"),
    [
        ("null", "STATUS_ACCESS_VIOLATION"),
        ("zero", "STATUS_INTEGER_DIVIDE_BY_ZERO"),
        ("assert", "STATUS_FATAL_APP_EXIT"),
        ("throw", "STATUS_FATAL_APP_EXIT"),
        ("recursion", "STATUS_STACK_OVERFLOW"),
    ],
)
def test_a_crash_is_named(fault, crash):
    top = "#include <cassert>\n#include <windows.h>\nint *volatile nowhere; volatile int zero;\n"
    top += "DWORD WINAPI down(void *) { volatile char pad[99]; pad[0] = down(0); return pad[0]; }"
    body = """switch (argv[1][0]) {
        case 'n': return *nowhere;
        case 'z': return argc / zero;
        case 'a': assert(zero); break;
        case 't': throw 1;
        case 'r': CreateThread(0, 1 << 20, down, 0, STACK_SIZE_PARAM_IS_A_RESERVATION, 0); Sleep(-1);
    }"""
    assert run(build(cpp(body, top)), fault).crash == crash


def test_windows_own_clocks_follow_the_seed():
    body = 'LARGE_INTEGER n; QueryPerformanceCounter(&n); printf("%lu %lu", GetTickCount(), n.LowPart);'
    with FreshRunner(build(cpp(body, "#include <windows.h>")), Limits(), generating=True) as runner:
        first, second, again = (runner.run_one(Request(seed=seed)).output.split() for seed in (1, 2, 1))
    assert first == again and not set(first) & set(second)


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.cpp", cpp(WAITS_FOR_KEYS, "#include <conio.h>")),
        ("a.py", "import os\nprint(1)\nos.system('pause')"),
    ],
    ids=["c++", "python"],
)
def test_waiting_for_a_key_neither_hangs_nor_prints(name, source):
    done = run(build(source, name))
    assert done.clean and done.output == b"1\n"


def test_chinese_names_everywhere(folder, monkeypatch):
    home = folder / "张 三"
    home.mkdir()
    monkeypatch.setenv("DUIPAI_CACHE", str(home / "缓存"))
    monkeypatch.setattr(tempfile, "tempdir", str(home))
    body = 'char name[9]; sprintf(name, "a%cin", 46);'
    body += 'int n; fscanf(fopen(name, "r"), "%d", &n); printf("%d", n + K);'
    for added in (1, 2):
        write({"added.h": f"const int K = {added};"})
        assert run(build(cpp(body, '#include "added.h"'), "正解 1.cpp")).output == b"%d" % (5 + added)


def test_a_compiler_off_path_is_found_and_its_programs_need_no_dll(monkeypatch):
    compiler = Path(find_tool(["g++"]).path)
    monkeypatch.setenv("PATH", os.path.expandvars(r"%SystemRoot%\system32"))
    monkeypatch.setenv("USERPROFILE", str(compiler.parents[2]))
    installs.tool_folders.cache_clear()
    source = cpp("std::cout << 8;", f"#include <iostream>\n// never cached: {os.urandom(8).hex()}")
    assert run(build(source)).output == b"8"


def test_the_stores_advertisement_is_no_interpreter(folder):
    (stub := folder / "WindowsApps" / "python3.exe").parent.mkdir()
    shutil.copy(build(cpp("return 9009;")).command[0], stub)
    assert find_tool([str(stub), sys.executable]).path == sys.executable


def test_a_tool_is_found_without_its_ending_but_not_in_the_current_folder():
    write({"solution7.exe": ""})
    assert find_tool(["solution7"]) is None
    assert find_tool([sys.executable.removesuffix(".exe")]).path == sys.executable


def test_what_cannot_run_is_refused_with_its_cause():
    with pytest.raises(ConfigError, match="neither an executable"):
        build("notes", "a.txt")
    with pytest.raises(DuipaiError, match="could not start"):
        run(build("notes", "a.exe"))
