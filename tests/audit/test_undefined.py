import sys
from contextlib import closing
from pathlib import Path

import pytest
from support import (
    GENERATOR,
    PRINT_SUM,
    PROGRAMS,
    READ_SUM,
    REFERENCE,
    RIGHT,
    cpp,
    lay_out,
    linux_only,
    needs,
    write,
)

import duipai
from duipai.audit.findings import Check, Finding, FindingKind
from duipai.audit.probe import Checks
from duipai.model import Limits, Request, Role, Verdict
from duipai.search.results import Auditing
from duipai.toolchains.builder import Builder
from duipai.toolchains.locate import locate

pytestmark = [pytest.mark.usefixtures("folder"), linux_only]
FAULTY_LINE = 7
CUBE = "volatile int t = s; t = t * t * t;"


def stress(**options):
    return duipai.stress(**{"seed": 1, "tests": 200, "no_shrink": True} | options)


def with_fault(fault, top=""):
    return cpp(f"{READ_SUM}\n{fault}\n{PRINT_SUM}", top)


def places(result, kind=FindingKind.UNDEFINED):
    return [(found.file, found.line) for found in result.audit.findings if found.kind is kind]


FAULTS = {
    "does not fit in int": (CUBE, ""),
    "index 4 is outside the array": ("volatile int i = 4; a[0][i] = 1;", "int a[3][4];"),
    "outside a global array": ("volatile int *p = a; s += 0 * p[3];", "int a[3];"),
    "outside a vector": ("std::vector<int> v; v.reserve(9); v[3] = 1;", "#include <vector>"),
    "after it was freed": ("int *p = new int; delete p; s += 0 * *(volatile int *)p;", ""),
    "never set": ("int a[9]; volatile int i = 0, t = a[i] * 1000;", ""),
    "shifted by 40 bits": ("volatile int k = 40, t = 1 << k;", ""),
    "2147483647 + 1": ("int v[] = {2147483647, 1}; std::accumulate(v, v + 2, 0);", "#include <numeric>"),
}


@pytest.mark.parametrize("words", FAULTS)
def test_a_fault_with_right_output_is_named_at_the_users_line(words):
    lay_out({"sol.cpp": with_fault(*FAULTS[words])})
    result = stress(tests=20)
    assert result.verdict is Verdict.UB
    assert places(result) == [("sol.cpp", FAULTY_LINE)]
    assert words in result.audit.findings[0].message


def test_a_fault_in_the_users_header_names_the_call_and_the_header():
    write({"cube.h": "\nint cube(int x) { return x * x * x; }\n"})
    lay_out({"sol.cpp": with_fault("cube(s);", '#include "cube.h"')})
    result = stress(tests=20)
    assert places(result) == [("sol.cpp", FAULTY_LINE)] and "cube.h:2" in result.audit.findings[0].message


@pytest.mark.parametrize(
    ("compiler", "declaration"),
    [
        ("g++", "int seen[200005];"),
        ("g++", "int *seen = new int[200005];"),
        pytest.param("clang++", "int seen[200005];", marks=needs("clang++")),
    ],
)
def test_a_read_of_memory_that_happens_to_be_zero_is_found(compiler, declaration):
    lay_out({"sol.cpp": with_fault(f"{declaration} s += ((volatile int *)seen)[5000 + s];")})
    result = stress(tests=5, compiler=compiler)
    assert result.verdict is Verdict.UB and "before it is set" in result.audit.findings[0].message


@pytest.mark.parametrize(
    "habit",
    [
        "struct { std::string name; bool unset; } a, b = a; int unread[9];",
        'printf("%p ", (void *)&s);',
        '\n#ifdef __OPTIMIZE__\nputs("fast");\n#endif\n',
    ],
)
def test_an_output_that_varies_for_another_reason_is_no_fault(habit):
    write({"a.cpp": with_fault(habit, "#include <string>")})
    with closing(Checks(Builder(), locate("a.cpp"), Role.REFERENCE, Limits())) as checks:
        assert not any(map(checks.examine, [Request(b"1 1", 1)] * 3))


def test_a_generator_is_checked_with_its_seed_and_arguments():
    write({"gen.cpp": cpp('srand(time(0));\nif (argc == 2) printf("%d", rand() * rand());')})
    requests = [Request(seed=5), Request(seed=5, arguments=("5",))]
    with closing(Checks(Builder(), locate("gen.cpp"), Role.GENERATOR, Limits())) as checks:
        nothing, finding = map(checks.examine, requests)
    assert nothing is None
    assert (finding.place, finding.request) == ("gen.cpp:7", requests[1])


def test_the_input_is_shrunk_saved_and_audited_again_by_the_next_search():
    lay_out({"sol.cpp": with_fault(CUBE)})
    saved = stress(no_shrink=False).failure.saved
    count, *numbers = map(int, saved.input.read_text().split())
    assert count == len(numbers) <= 3 and sum(numbers) ** 3 >= 2**31
    assert int(saved.file(".ans").read_text()) == sum(numbers)
    assert "sol.cpp:7" in saved.file(".log").read_text(encoding="utf-8")
    write({"gen.cpp": cpp('puts("1 1");'), "valid.py": "pass"})
    assert stress(tests=1).verdict is Verdict.UB


def test_the_largest_and_the_smallest_of_many_inputs_are_audited():
    rare = 'int k = atoi(argv[1]) % 2000; if (!k) return puts("{}"), 0;'
    for extreme, total in (("1 1", 1), ("25 " + "1000 " * 25, 25_000)):
        usual = 'printf("2 100 %d\\n", k);'
        fault = f"if (s == {total}) {{ volatile int t = 1 << 30; t = t * 4; }}"
        folder = f"{total}/"
        write({f"{folder}gen.cpp": cpp(rare.format(extreme) + usual), f"{folder}brute.cpp": REFERENCE})
        write({f"{folder}sol.cpp": with_fault(fault)})
        assert stress(folder=folder, tests=20_000).verdict is Verdict.UB


def test_a_fault_in_the_reference_alone_is_a_finding_and_no_failure():
    lay_out({"brute.cpp": with_fault(CUBE)})
    result = stress()
    [finding] = result.audit.findings
    assert result.verdict is Verdict.AC
    assert (finding.role, finding.file, finding.line) == (Role.REFERENCE, "brute.cpp", FAULTY_LINE)
    assert finding.saved.read_bytes() == finding.request.input


def test_a_long_search_tells_of_a_fault_and_goes_on():
    lay_out({"sol.cpp": with_fault(CUBE)})
    events = []

    def stop_once_told(event):
        events.append(event)
        if len(events) > 3 and isinstance(events[-3], Finding):
            raise KeyboardInterrupt

    result = stress(tests=None, duration=60, on_event=stop_once_told)
    told = next(at for at, event in enumerate(events) if isinstance(event, Finding))
    assert events[told].line == FAULTY_LINE
    assert result.ending == "interrupted" and result.verdict is Verdict.UB


def test_a_failure_is_told_first_and_its_cause_after():
    lay_out({"sol.cpp": with_fault("volatile int t = s; s = t * 1000000 / 1000000 + (t > 2147);")})
    events = []
    result = stress(on_event=events.append)
    [early] = [event.result for event in events if isinstance(event, Auditing)]
    assert early.failure.saved and not early.audit.findings
    assert result.verdict is Verdict.WA and places(result) == [("sol.cpp", FAULTY_LINE)]


@pytest.mark.parametrize(
    ("fault", "top", "line", "words"),
    [
        ('sscanf("1", "%d", 0);', "", FAULTY_LINE, "& missing"),
        ("assert(s < 0);", "#include <cassert>", FAULTY_LINE, "assertion s < 0"),
        ("s = f(s);", "int f(int k) { volatile int x = k; return f(x) + x; }", 5, "stack overflows"),
    ],
)
def test_a_crash_gets_its_line(fault, top, line, words):
    lay_out({"sol.cpp": with_fault(fault, top)})
    result = stress(memory_limit="32m")
    assert places(result, FindingKind.CRASH) == [("sol.cpp", line)]
    assert words in result.audit.findings[0].message


@pytest.mark.parametrize("name", ["big-globals", "deep-recursion", "names-variables", "leaked-new"])
def test_a_correct_program_is_audited_and_passes(name):
    source = (PROGRAMS / "idioms" / f"{name}.cpp").read_text(encoding="utf-8")
    headers = "#include <cstdio>\n#include <cstdlib>\n#include <vector>"
    lay_out({"sol.cpp": source.replace("#include <bits/stdc++.h>", headers)})
    result = stress(tests=3, memory_limit="1g")
    assert result.verdict is Verdict.AC and not result.audit.notes
    assert result.audit.efforts[0].inputs == 3


def test_what_does_no_harm_and_variables_named_like_the_c_library_are_no_fault():
    body = 'scanf("%d", &read); int none[read - read]; volatile int k = 31, top = 1 << k; open(0);'
    body += 'while (read--) scanf("%d", &mmap), free += mmap; printf("%d\\n", free);'
    top = "int scanf(const char *, ...), printf(const char *, ...), free, read, mmap;"
    lay_out(
        {"sol.cpp": None, "sol.c": f"{top} inline int open(int k) {{ return k; }} int main() {{ {body} }}"}
    )
    result = stress(tests=5)
    assert result.verdict is Verdict.AC and result.audit.efforts[0].inputs == 5


@pytest.mark.parametrize(
    ("only_with_checks", "words"),
    [("\n#error\n", "does not build"), ("*(volatile int *)8 = 0;", "does not run")],
)
def test_a_program_that_fails_only_with_the_checks_gets_a_note(only_with_checks, words):
    lay_out({"sol.cpp": with_fault(f"#ifdef __SANITIZE_ADDRESS__\n{only_with_checks}\n#endif")})
    result = stress(tests=5)
    assert result.verdict is Verdict.AC
    assert [effort.role for effort in result.audit.efforts] == [Role.REFERENCE]
    assert words in result.audit.notes[0]


def test_without_sanitizers_the_compilers_own_checks_serve():
    write({"g++": '#!/bin/sh\ncase "$*" in *sanitize=address*) exit 1;; esac\nexec g++ "$@"\n'})
    Path("g++").chmod(0o755)
    write({"p/gen.cpp": GENERATOR, "p/brute.cpp": with_fault(*FAULTS["outside a vector"])})
    write({"p/sol.cpp": with_fault(CUBE)})
    result = stress(folder="p", compiler=str(Path("g++").absolute()), tests=20)
    assert places(result) == [("sol.cpp", FAULTY_LINE), ("brute.cpp", None)]
    assert "out-of-bounds index 3" in result.audit.findings[1].message
    assert result.audit.efforts[0].checks == (Check.ARITHMETIC, Check.LIBRARY, Check.UNINITIALISED)


@needs("clang++")
def test_clang_finds_the_same():
    lay_out({"sol.cpp": with_fault(*FAULTS["outside a global array"])})
    assert places(stress(compiler="clang++", tests=5)) == [("sol.cpp", FAULTY_LINE)]


def test_an_interactive_solution_is_audited_in_conversation():
    interactor = "import sys\nprint(2000, flush=True)\nsys.exit(input() != '2000')\n"
    solution = cpp(f'long long s; scanf("%lld", &s);\n{CUBE}\n{PRINT_SUM}')
    write({"interactor.py": interactor, "sol.cpp": solution})
    result = stress(tests=2, python=sys.executable)
    assert result.verdict is Verdict.UB and places(result) == [("sol.cpp", FAULTY_LINE)]


def test_no_audit_turns_it_off():
    lay_out({"sol.cpp": with_fault(CUBE), "brute.cpp": RIGHT})
    result = stress(no_audit=True)
    assert result.verdict is Verdict.AC and not result.audit.efforts


def test_a_programs_own_allocator_is_no_fault():
    allocator = (
        "#include <vector>\nchar pool[1 << 20], *top = pool;\n"
        "void *operator new(size_t size) { return (top += size) - size; }\nvoid operator delete(void *) {}"
    )
    lay_out(
        {"sol.cpp": cpp(READ_SUM + "std::vector<long long> all(1, s); s = all[0];" + PRINT_SUM, allocator)}
    )
    result = duipai.stress(tests=20)
    assert result.verdict == Verdict.AC and result.audit.efforts[0].role is Role.SOLUTION
