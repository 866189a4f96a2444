"""What all commands have in common: help, completion, and colour only where it is wanted."""

import os
import re
import shlex
import subprocess
import sys
from importlib.metadata import version

import click
import pytest
from click.shell_completion import ShellComplete
from support import WRONG_SOMETIMES, lay_out, linux_only, needs, run_duipai, write

from duipai.cli.examples import examples
from duipai.cli.main import all_commands

pytestmark = pytest.mark.usefixtures("folder")
COMMANDS = all_commands().list_commands(None)
COLOUR = re.compile(r"\x1b\[(\d+;)*[349][0-8][;m]")
RUNS = {
    "stress": "--no-audit --no-shrink --seed 1",
    "judge": "sol.cpp samples",
    "run": "gen.cpp",
    "validate": "samples --validator brute.cpp",
    "shrink": "samples/1.in",
    "shape": "samples/1.in",
    "make": "-n 2 --force",
    "verify": "",
    "export": "luogu --force",
    "contest": "",
    "init": "new --force",
    "doctor": "cpp --compiler none",
    "cache": "",
}


def test_the_version_is_the_packages():
    assert run_duipai("--version").stdout == f"duipai, version {version('duipai')}\n"


@pytest.mark.parametrize("name", COMMANDS)
def test_help_ends_with_examples_and_fits_a_screen(name):
    command = all_commands().get_command(None, name)
    text = command.get_help(click.Context(command, terminal_width=78))
    assert all(f"duipai {example}" in text.partition("Examples:")[2] for example in examples()[name])
    assert max(map(len, text.splitlines())) <= 80


@pytest.mark.parametrize("example", [example for table in examples().values() for example in table])
def test_an_example_parses(example, monkeypatch):
    write(dict.fromkeys(["big.in", "1.in", "2.in", "demo/sol.cpp"], ""))
    called = []
    for name in COMMANDS:
        monkeypatch.setattr(
            all_commands().get_command(None, name), "callback", lambda **given: called.append(given)
        )
    status = all_commands().main(shlex.split(example.partition("<")[0]), standalone_mode=False)
    assert called or ("--help" in example and status == 0)


@pytest.mark.parametrize(
    ("before", "word", "offered"),
    [
        ("", "do", ["doctor"]),
        ("", "--wa", ["--watch"]),
        ("", "--vers", ["--version"]),
        ("", "examples/", ["<file>"]),
        ("-n 5", "--ht", ["--html"]),
        ("somewhere", "--no-s", ["--no-shrink"]),
        ("--sol", "", ["<file>"]),
        ("judge", "", ["<file>"]),
        ("init --template", "p", ["python"]),
    ],
)
def test_completion_knows_the_default_command(before, word, offered):
    items = ShellComplete(all_commands(), {}, "duipai", "").get_completions(before.split(), word)
    assert [item.value if item.type == "plain" else f"<{item.type}>" for item in items] == offered


@linux_only
@needs("bash")
def test_bash_completes():
    script = """eval "$(_DUIPAI_COMPLETE=bash_source duipai)"
        COMP_WORDS=(duipai --wat) COMP_CWORD=1; _duipai_completion duipai; echo "${COMPREPLY[@]}" """
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    assert subprocess.check_output(["bash", "-c", script], env=os.environ | {"PATH": path}) == b"--watch\n"


def printed(name, **variables):
    others = {key: value for key, value in os.environ.items() if "COLOR" not in key}
    done = run_duipai(name, *RUNS[name].split(), env=others | {"TERM": "xterm"} | variables, input="")
    assert done.stdout + done.stderr
    return done.stdout + done.stderr


def test_no_command_colours_a_pipe_or_against_no_color():
    lay_out({"sol.cpp": WRONG_SOMETIMES, "samples/1.in": "2\n90 7\n", "samples/1.ans": "97\n"})
    assert COLOUR.search(printed("stress", FORCE_COLOR="1"))
    for name in COMMANDS:
        assert not re.search("[\x1b\r]", printed(name)), name
        assert not COLOUR.search(printed(name, FORCE_COLOR="1", NO_COLOR="1")), name
