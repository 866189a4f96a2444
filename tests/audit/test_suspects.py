import pytest
from support import PRINT_SUM, READ_SUM, cpp, lay_out, needs, write

import duipai
from duipai.audit.suspects import suspects_in
from duipai.errors import CompileError
from duipai.model import Role
from duipai.toolchains.builder import Builder, BuildSettings
from duipai.toolchains.locate import locate

pytestmark = pytest.mark.usefixtures("folder")
COMPILERS = [pytest.param(name, marks=needs(name)) for name in ("g++", "clang++")]


def built(body, **settings):
    write({"a.cpp": cpp(f"\n{body}\n")})
    return Builder(BuildSettings(**settings)).build(locate("a.cpp"))


@pytest.mark.parametrize("compiler", COMPILERS)
@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("int s; for (int i = 0; i < argc; i++) s += rand(); return s;", "s may be read before"),
        ('long long x; scanf("%d", &x);', "but is given long long"),
        ('printf("%f", argc);', "expects double, but is given int"),
        ('if (argc = 3) puts("");', "write =="),
        ('if (argc & 1 == 0) puts("");', "Add parentheses"),
        ('if (argc); puts("");', "The ; ends this if"),
        ("argv[argc] = argv[0] + argc++ + argc++;", "argc is changed and used"),
    ],
    ids=range(7),
)
def test_a_slip_is_suspected_at_its_line(compiler, body, message):
    [suspect] = suspects_in(built(body, compiler=compiler), Role.SOLUTION)
    assert (suspect.line, suspect.code) == (7, body)
    assert message in suspect.message


@pytest.mark.parametrize("compiler", COMPILERS)
def test_habits_that_work_are_not_suspected(compiler):
    body = """
        char s[9]; unsigned u; long t; int c;
        scanf("%s%d%lld", &s, &u, &t);
        printf("%d", strlen(s));
        while (c = getchar() + 1) if (c && u || t) c = c + u >> 1;
        if (c < 0 ^ t < 0) c++;
        #define debug(...)
        if (c) debug("c");
        for (; s[c]; c++);"""
    assert suspects_in(built(body, compiler=compiler), Role.SOLUTION) == []


def test_warnings_never_stop_a_build_or_bury_its_error():
    built('if (argc = 3) puts("");', cxxflags="-Werror")
    with pytest.raises(CompileError, match="undeclared_name") as caught:
        built('if (argc = 3) puts(""); undeclared_name();')
    assert "warning" not in caught.value.evidence


def test_a_pass_shows_the_suspect_and_stays_a_pass():
    lay_out({"sol.cpp": cpp(READ_SUM + "if (s < 0); \n" + PRINT_SUM)})
    result = duipai.stress(tests=30)
    assert (result.verdict, [finding.kind for finding in result.audit.findings]) == ("AC", ["suspect"])
