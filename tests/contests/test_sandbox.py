"""Harmless programs try the sandbox's walls, on files and a listener that the test makes."""

import os
import socket
from pathlib import Path

import psutil
import pytest
from support import SPIN, cpp, linux_only, needs, write

from duipai.errors import CompileError
from duipai.model import MIB, FileIO, Limit, Limits, Request
from duipai.runners.fresh import FreshRunner
from duipai.toolchains.builder import Builder
from duipai.toolchains.confine import find_sandbox
from duipai.toolchains.locate import locate

pytestmark = [linux_only, needs("bwrap")]

POSIX = "".join(
    f"#include <{name}.h>\n"
    for name in ("unistd", "fcntl", "signal", "arpa/inet", "sys/resource", "sys/stat")
)
STREAMS, FILES = FileIO(), FileIO("a.in", "a.out")
USUAL = Limits()


def built(source, name="program.cpp", confined=True):
    write({name: source})
    return Builder(sandbox=find_sandbox([Path.cwd()]) if confined else None).build(locate(name))


def run(body, given=b"", limits=USUAL, files=STREAMS, confined=True):
    with FreshRunner(built(cpp(body, POSIX), confined=confined), limits, files) as runner:
        return runner.run_one(Request(given))


@pytest.mark.parametrize(
    ("body", "crash", "exit_code"),
    [("return 139;", None, 139), ("raise(SIGSEGV);", "SIGSEGV", -11), ("abort();", "SIGABRT", -6)],
)
def test_the_ending_is_the_programs_own(folder, body, crash, exit_code):
    ended = run(body)
    assert (ended.crash, ended.exit_code) == (crash, exit_code)


def test_time_and_memory_are_the_programs_own(folder):
    touch = "static volatile char a[40 << 20]; for (int i = 0; i < 40 << 20; i += 512) a[i] = 1;"
    ended = run(touch + 'while (clock() < CLOCKS_PER_SEC / 5); printf("%ld", clock());')
    assert ended.cpu_seconds == pytest.approx(int(ended.output) / 1e6, rel=0.25)
    assert 40 * MIB < ended.peak_bytes < 45 * MIB
    assert run(touch, limits=Limits(memory_bytes=32 * MIB)).exceeded is Limit.MEMORY


def test_a_stopped_program_keeps_its_time_and_leaves_no_process(folder):
    before = psutil.Process().children(recursive=True)
    ended = run("if (!fork()) setsid();" + SPIN, limits=Limits(cpu_seconds=0.3))
    assert ended.exceeded is Limit.CPU
    assert ended.cpu_seconds > 0.3
    assert psutil.Process().children(recursive=True) == before


def test_it_reads_no_file_or_variable_of_ours(folder, monkeypatch):
    write({"answer": "42"})
    monkeypatch.setenv("CLASS_SECRET", "42")
    paths = [folder / "answer", built(cpp(""), "rival.cpp").command[0], Path(__file__)]
    body = "".join(f'printf("%d", !!fopen("{path}", "r"));' for path in paths)
    body += 'printf("%d", !!getenv("CLASS_SECRET"));'
    assert run(body, confined=False).output == b"1111"
    assert run(body).output == b"0000"


def test_a_private_folder_stays_hidden_among_the_systems(folder):
    write(
        {"program.c": '#include <unistd.h>\nint main() { return access("/usr/share/doc/bubblewrap", F_OK); }'}
    )
    if not os.path.isdir("/usr/share/doc/bubblewrap"):
        pytest.skip("it needs a known folder under /usr")
    for private, exit_code in ([], 0), ([Path("/usr/share/doc")], 255):
        with FreshRunner(Builder(sandbox=find_sandbox(private)).build(locate("program.c")), USUAL) as runner:
            assert runner.run_one(Request()).exit_code == exit_code


@pytest.mark.parametrize("line", ['int a =\n#include "{}"\n;', r'asm(".data\n.incbin \"{}\"\n.text");'])
def test_the_compiler_reads_no_file_of_ours(tmp_path, monkeypatch, line):
    monkeypatch.chdir(tmp_path)
    write({"answer": "42"})
    source = cpp("", line.format(tmp_path / "answer"))
    built(source, confined=False)
    with pytest.raises(CompileError, match=r"No such file|not found"):
        built(source)


def test_it_has_no_network(folder):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        body = f"""sockaddr_in to = {{AF_INET, htons({port}), {{htonl(INADDR_LOOPBACK)}}}};
            return !!connect(socket(AF_INET, SOCK_STREAM, 0), (sockaddr *)&to, sizeof to);"""
        assert run(body, confined=False).exit_code == 0
        assert run(body).exit_code == 1


def test_processes_are_capped(folder):
    from duipai.processes.sandbox import MOST_TASKS

    body = f"""int made = 0;
        for (int child; made < {2 * MOST_TASKS} && (child = fork()) >= 0; made++) if (!child) return sleep(5);
        printf("%d", made);"""
    assert MOST_TASKS - 4 < int(run(body, limits=Limits(memory_bytes=2048 * MIB)).output) < MOST_TASKS


@pytest.mark.parametrize(
    ("count", "filling"),
    [(40, "write(file, block, sizeof block);"), (40, "ftruncate(file, sizeof block);"), (3000, "")],
)
def test_files_are_capped(folder, count, filling):
    body = f"""static char block[1 << 20], name[20];
        for (int i = 0; i < {count}; i++) {{
            sprintf(name, "%d", i); int file = creat(name, 0600); {filling} close(file);
        }}"""
    ended = run(body, limits=Limits(output_bytes=2 * MIB))
    assert (ended.exceeded, ended.files_written) == (Limit.OUTPUT, ())


def test_the_limit_on_a_file_cannot_be_raised_or_passed_by(folder):
    body = """rlimit none = {RLIM_INFINITY, RLIM_INFINITY};
        printf("%d%d", setrlimit(RLIMIT_FSIZE, &none), fallocate(1, FALLOC_FL_KEEP_SIZE, 0, 4096));
        printf("%d%d", creat("/dev/shm/a", 0600), creat("/dev/a", 0600));"""
    assert run(body).output == b"-1-1-1-1"


def test_it_cannot_change_the_test_or_its_build(folder):
    write({"1.in": "5"})
    program = built(cpp('fputs("9", fopen("/dev/stdin", "w")); return unlink(argv[0]);', POSIX))
    with FreshRunner(program, USUAL, STREAMS) as runner:
        assert runner.run_one(Request(Path("1.in"))).clean
    assert Path("1.in").read_text() == "5"
    assert os.path.exists(program.command[0])


def test_files_come_out_but_links_do_not(folder):
    write({"answer": "42"})
    copying = 'freopen("a.in", "r", stdin); freopen("a.out", "w", stdout); putchar(getchar());'
    assert run(copying, b"7", files=FILES).output == b"7"
    linked = run(f'return symlink("{folder}/answer", "a.out");', files=FILES)
    assert (linked.clean, linked.output_missing, linked.output) == (True, True, b"")
    moved = run(
        f'rename("/work", "/old"); return symlink("{folder}", "/work");', files=FileIO(None, "answer")
    )
    assert (moved.output_missing, moved.output) == (True, b"")


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.py", "print(int(open('/dev/stdin').read()) + 1)"),
        pytest.param(
            "a.java",
            "package p; public class Main { public static void main(String[] a) { System.out.println(5); } }",
            marks=needs("javac"),
        ),
        pytest.param("a.pas", "var a: longint; begin read(a); writeln(a + 1) end.", marks=needs("fpc")),
    ],
)
def test_other_languages_work_in_it(folder, name, source):
    with FreshRunner(built(source, name), USUAL, STREAMS) as runner:
        assert runner.run_one(Request(b"4")).output == b"5\n"
