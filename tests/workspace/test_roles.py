import os

import pytest
from support import linux_only, write

from duipai.errors import ConfigError
from duipai.workspace.folder import Purpose, open_workspace

LOOP = 'int main() { system("gen > 1.in"); }'


def roles_in(folder, names, contents=None, **options):
    write({name: f"// {name}" for name in names.split()} | (contents or {}))
    sources = open_workspace(folder, Purpose.SEARCH, **options).roles
    return " ".join(f"{role[:3]}={source.name}" for role, source in sources.items())


@pytest.mark.parametrize(
    ("names", "roles"),
    [
        ("Gen.py BF.cpp Main.java", "gen=Gen.py ref=BF.cpp sol=Main.java"),
        ("seed.cpp BF.cpp std.cpp runer.cpp", "gen=seed.cpp ref=BF.cpp sol=std.cpp"),
        ("data.cpp std.cpp my.cpp", "gen=data.cpp ref=std.cpp sol=my.cpp"),
        ("rand.cpp std.cpp P1001.cpp pai.cpp", "gen=rand.cpp ref=std.cpp sol=P1001.cpp"),
        ("gen.cpp brute.cpp sol.cpp std.cpp other.cpp", "gen=gen.cpp ref=brute.cpp sol=sol.cpp"),
        ("tree.cpp tree_bf.cpp treeGen.py", "gen=treeGen.py ref=tree_bf.cpp sol=tree.cpp"),
        ("gen.py gen2.py brute.c sol.c sol_old.c", "gen=gen.py ref=brute.c sol=sol.c"),
        ("造数据.cpp 暴力.cpp 正解.cpp 对拍.cpp", "gen=造数据.cpp ref=暴力.cpp sol=正解.cpp"),
        ("gen.cpp std.cpp spj.cpp val.py", "gen=gen.cpp sol=std.cpp che=spj.cpp val=val.py"),
        ("gen.cpp std.cpp a.cpp chk.cpp", "gen=gen.cpp ref=std.cpp sol=a.cpp che=chk.cpp"),
    ],
)
def test_names_give_the_roles(folder, names, roles):
    assert roles_in(folder, names) == roles


def test_the_source_outweighs_its_name(folder):
    contents = {
        "check.cpp": LOOP,
        "x.cpp": "registerGen(argc, argv, 1);",
        "code.cpp": "registerValidation();",
    }
    assert roles_in(folder, "bf.cpp a.cpp", contents) == "gen=x.cpp ref=bf.cpp sol=a.cpp val=code.cpp"


def test_options_outweigh_names(folder):
    roles = roles_in(
        folder, "gen.cpp brute.cpp sol.cpp check.cpp", sol="brute.cpp", no_ref=True, checker="tokens"
    )
    assert roles == "gen=gen.cpp sol=brute.cpp"


@linux_only
def test_a_source_wins_over_its_executable(folder):
    write(dict.fromkeys(["sol", "brute.exe", "a.out"], b"\x7fELF"))
    for name in os.listdir():
        os.chmod(name, 0o755)
    assert roles_in(folder, "gen.cpp sol.cpp") == "gen=gen.cpp ref=brute.exe sol=sol.cpp"


@pytest.mark.parametrize(
    ("names", "message"),
    [
        ("gen.cpp brute.cpp sol.cpp main.cpp", "solution: main.cpp, sol.cpp.\nChoose one, like this: --sol"),
        ("gen.cpp brute.cpp a.cpp b.cpp", "solution: a.cpp, b.cpp"),
        ("gen.cpp a.cpp b.cpp", "--sol .\\.cpp --ref .\\.cpp"),
        ("gen.cpp sol.cpp", "(?s)No reference.*--no-ref"),
        ("", "No generator"),
    ],
)
def test_a_real_ambiguity_shows_the_option(folder, names, message):
    with pytest.raises(ConfigError, match=message):
        roles_in(folder, names)


def test_a_copy_of_the_reference_proves_nothing(folder):
    with pytest.raises(ConfigError, match="same program"):
        roles_in(folder, "gen.cpp", {"brute.cpp": "same", "sol.cpp": "same"})
