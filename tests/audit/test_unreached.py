import pytest
from support import PRINT_SUM, READ_SUM, cpp, duipai_json, lay_out, needs, run_duipai

import duipai
from duipai.audit.findings import Check, FindingKind
from duipai.audit.same_answers import AnswerCounts
from duipai.model import Request

pytestmark = pytest.mark.usefixtures("folder")

CPP = f"""#include <cstdio>
#include <string>
struct Named {{
    std::string name;
}};
template <class T> T either(T a, T b) {{
    if (sizeof(T) == 4)
        return a;
    return b;
}}
int main() {{
    {READ_SUM}
    for (int i = 0; i < 3; i++) {{
        Named named{{"x"}};
        if (i == 0)
            break;
    }}
    if (s < 0) {{
        std::string why = "-";
        s = why.size();
    }} else {{
        s += either(0, 0) + either(0LL, 0LL);
    }}
    if (s % 20 == 0)
        s += 0 * n;
    {PRINT_SUM}
}}
"""
PYTHON = '''import os, sys, threading
def total(numbers):
    """A docstring."""
    if len(numbers) > 100:
        return -1
    else:
        return sum(
            number for number in numbers
        )
def main():
    numbers = list(map(int, sys.stdin.read().split()))[1:]
    print(total(numbers), flush=True)
    os._exit(0)
def rare():
    return 1
def unused():
    return unused()
sys.argv or rare()
threading.Thread(target=main).start()
'''


def unreached(**options):
    result = duipai.stress(**{"seed": 1, "tests": 200} | options)
    return [found.line for found in result.audit.findings if found.kind is FindingKind.NEVER_RAN]


@pytest.mark.parametrize(
    "compiler", ["g++", pytest.param("clang++", marks=[needs("clang++"), needs("llvm-cov")])]
)
def test_only_statements_that_never_ran_are_listed(compiler):
    lay_out({"sol.cpp": CPP})
    assert unreached(compiler=compiler) == [19, 20]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gbk", "utf-16"])
def test_a_source_as_windows_saves_it_gives_the_same_lines(encoding):
    source = cpp(f"{READ_SUM}\nif (s < 0)\ns = 0; // 不可能出现的情况\n{PRINT_SUM}")
    lay_out({"sol.cpp": source.replace("\n", "\r\n").encode(encoding)})
    [finding] = duipai.stress(seed=1, tests=30).audit.findings
    assert (finding.line, finding.code) == (8, "s = 0; // 不可能出现的情况")


@pytest.mark.parametrize("python", [None, pytest.param("pypy3", marks=needs("pypy3"))])
def test_python_lines_are_followed_into_threads_and_past_a_sudden_exit(python):
    lay_out({"sol.cpp": None, "sol.py": PYTHON})
    assert unreached(python=python, tests=25) == [5, 15]


@pytest.mark.parametrize(
    "compiler", ["g++", pytest.param("clang++", marks=[needs("clang++"), needs("llvm-cov")])]
)
def test_functions_that_nothing_calls_are_left_out(compiler):
    template = """int gcd(int a, int b) {
        auto rest = [&] { return a % b; };
        return b ? gcd(b, rest()) : a;
    }
    int lcm(int a, int b) { return a / gcd(a, b) * b; }
    int rare() { return 1; }"""
    lay_out({"sol.cpp": cpp(f"{READ_SUM} if (s < 0) s = rare(); {PRINT_SUM}", template)})
    assert unreached(compiler=compiler, tests=30) == [10]


def test_nothing_is_claimed_of_a_program_that_may_end_without_its_counts():
    lay_out({"sol.cpp": cpp(f"{READ_SUM}{PRINT_SUM}\nif (s % 2) {{\nfflush(stdout);\n_Exit(0); }}")})
    audit = duipai.stress(seed=1, tests=30).audit
    assert not audit.findings and Check.LINES not in audit.efforts[0].checks


def test_both_reports_say_that_it_is_a_sample():
    lay_out({"sol.cpp": CPP})
    result = duipai_json("-n", 100, "--seed", 1, status=0)
    inputs = result["audited"]["solution"]["inputs"]
    assert result["findings"][0]["message"] == f"Never ran in a sample of {inputs} inputs."
    report = run_duipai("-n", 100, "--seed", 1).stdout
    assert "in a sample of" in report and 'sol.cpp:19-20  std::string why = "-";' in report


def test_a_search_says_when_its_answers_hardly_vary():
    rarely_yes = cpp(READ_SUM + 'puts(s % 100 ? "NO" : "YES");')
    lay_out({"brute.cpp": rarely_yes, "sol.cpp": rarely_yes + "\n"})
    [finding] = duipai.stress(seed=1, tests=200).audit.findings
    assert finding.kind is FindingKind.SAME_ANSWERS and '"NO"' in finding.message


@pytest.mark.parametrize(
    ("answers", "complains"),
    [
        ([b"-1\r\n-1\r\n-1\r\n"] * 30 + [b"-1\n7\n"], True),
        ([b"YES\n", b"NO\n", b"NO\n"] * 30, False),
        ([b"NO\n"] * 5, False),
        ([b""] * 30, False),
    ],
)
def test_answers_are_counted_by_line(answers, complains):
    counts = AnswerCounts()
    counts.add([Request(b"1 2")] * len(answers), answers)
    assert bool(counts.complaint()) == complains


def test_runs_that_take_time_but_no_processor_end_the_audit_too():
    lay_out({"sol.cpp": cpp("usleep(100000);" + READ_SUM + PRINT_SUM, "#include <unistd.h>")})
    assert 0 < duipai_json("-n", 60, "-j", 12, "--seed", 1, status=0)["audited"]["solution"]["inputs"] < 45
