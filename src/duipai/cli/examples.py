"""Lists the examples that end each command's --help. A test parses every one."""

from duipai.i18n import _


def examples() -> dict[str, dict[str, str]]:
    """Return each example's arguments and purpose, by command. The key "" stands for duipai itself."""
    return {
        "": {
            "init demo": _("write three programs that run at once"),
            "demo --for 3s": _("test them for three seconds"),
            "stress --help": _("see the options of a search"),
            "doctor": _("see what works on this machine"),
        },
        "stress": {
            "": _("search here until a test fails"),
            "--sol a.cpp -n 1000": _("choose the solution, and stop at 1000 tests"),
            "--checker float:1e-6": _("allow a small error in real numbers"),
            "--watch --html": _("search on each save, with a page per failure"),
        },
        "judge": {
            "judge sol.cpp": _("on the tests in this folder"),
            "judge sol.cpp data.zip": _("on a package from a judge"),
            "judge sol.py --time-limit 5s": _("with another limit"),
        },
        "run": {
            "run sol.cpp": _("type the input yourself"),
            "run sol.cpp < failures/1.in": _("replay a saved failure"),
        },
        "validate": {
            "validate": _("check the inputs in this folder"),
            "validate data.zip --validator v.py": _("check those of a package"),
        },
        "verify": {
            "verify": _("the solutions and tests in this folder"),
            "verify problem.zip --html": _("those of a package, with a page"),
        },
        "shrink": {
            "shrink big.in": _("with the programs in this folder"),
            "shrink big.in --html": _("and write a page about the small input"),
        },
        "shape": {
            "shape": _("learn it from the generator here"),
            "shape 1.in 2.in": _("learn it from samples"),
        },
        "make": {
            "make -n 20": _("write 20 tests with their answers"),
            "make -n 20 --seed 7 --force": _("replace them, with a fixed seed"),
        },
        "export": {
            "export luogu -o data.zip": _("package the tests for Luogu"),
            "export hydro --live": _("let Hydro draw new inputs each time"),
        },
        "contest": {
            "contest day1": _("judge what changed, and write the standings"),
            "contest day1 --rejudge": _("judge everything again"),
        },
        "init": {
            "init": _("C++ programs in this folder"),
            "init sum --template python": _("Python programs in the folder sum"),
            "init --listen": _("take problems from the browser"),
        },
        "doctor": {
            "doctor": _("try every language"),
            "doctor cpp --compiler clang++": _("try one compiler"),
        },
        "cache": {
            "cache": _("show its place and size"),
            "cache --clear": _("empty it; the next builds take longer"),
        },
    }


def epilog_for(command: str) -> str:
    lines = {f"duipai {arguments}": purpose for arguments, purpose in examples()[command].items()}
    width = max(map(len, lines))
    # Click leaves a paragraph that opens with \b as it is.
    return "\n".join(["\b", _("Examples:"), *(f"  {line:<{width}}  {lines[line]}" for line in lines)])
