import pytest
from support import cpp, lay_out, needs, write

import duipai
from duipai.audit.findings import FindingKind

pytestmark = pytest.mark.usefixtures("folder")

CASES = """import random
t = random.randint(2, 4)
print(t)
for _ in range(t):
    n = random.randint(1, 5)
    print(n)
    print(*(random.randint(1, 9) for _ in range(n)))
"""
SUMS = "s = 0\nfor _ in range(int(input())):\n    input()\n    {}\n    print(s{})\n"
RESET, KEPT = "s = sum(map(int, input().split()))", "s += sum(map(int, input().split()))"


def findings(**options):
    result = duipai.stress(**{"seed": 1, "tests": 200, "no_shrink": True} | options)
    assert result.failure
    return [(found.kind, found.file, found.line, found.message) for found in result.audit.findings]


def test_python_gives_the_users_line_and_names_the_module():
    helper = "import json\ndef parse():\n    return json.loads('{')\n"
    lay_out({"sol.cpp": None, "sol.py": "import helper\n\nhelper.parse()\n", "helper.py": helper})
    [(kind, file, line, message)] = findings()
    assert (kind, file, line) == (FindingKind.CRASH, "sol.py", 3)
    assert "JSONDecodeError" in message and "helper.py:3" in message


@needs("javac")
def test_java_gives_the_line_of_the_first_cause_under_the_files_own_name():
    source = """public class Main {
        static int first = new java.util.ArrayList<Integer>().get(0);
        public static void main(String[] words) {} }"""
    lay_out({"sol.cpp": None, "sol.java": source})
    [(_kind, file, line, message)] = findings()
    assert (file, line) == ("sol.java", 2) and message.startswith("IndexOutOfBoundsException")


@pytest.mark.parametrize(
    ("solution", "is_carried_over"),
    [
        (SUMS.format(KEPT, ""), True),
        (SUMS.format(RESET, " + (s > 9)"), False),
        (SUMS.format(RESET, ", end=''"), False),
    ],
)
def test_state_that_is_not_reset_is_told_from_other_faults(solution, is_carried_over):
    write({"gen.py": CASES, "brute.py": SUMS.format(RESET, ""), "sol.py": solution})
    assert [kind for kind, *_rest in findings()] == [FindingKind.STATE_NOT_RESET] * is_carried_over


def test_the_items_of_one_case_are_not_taken_for_cases():
    generator = (
        "import random\nn = random.randint(2, 5)\nprint(n)\nfor _ in range(n): print(random.randint(1, 9))"
    )
    last_only = cpp('int x; while (scanf("%d", &x) == 1); printf("%d\\n", x);')
    lay_out({"gen.cpp": None, "gen.py": generator, "sol.cpp": last_only})
    assert findings() == []
