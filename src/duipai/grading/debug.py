"""Opens a C or C++ program in gdb, on an input."""

import os
import signal
import subprocess
from pathlib import Path
from typing import Unpack

from duipai.data import as_typed, write_data
from duipai.errors import ConfigError
from duipai.i18n import _
from duipai.model import Limits, Request
from duipai.runners.fresh import FreshRunner
from duipai.toolchains.builder import Builder
from duipai.toolchains.locate import locate
from duipai.toolchains.tools import find_tool
from duipai.workspace.evidence import as_in_search
from duipai.workspace.settings import Options, load_settings

_FLAGS = ["-g", "-O0", "-D_GLIBCXX_ASSERTIONS"]
_INPUT_NAME = ".input"


def debug(program: str | Path, input: Path, **options: Unpack[Options]) -> None:
    """Start gdb on the terminal and run the program in it, with the files and the stack that a test has."""
    settings = load_settings(".", **options)
    builder, source = Builder(settings.build), as_in_search(locate(program), settings)
    if not ((language := builder.language_of(source.path)) and language.dialect):
        message = _("{name} is not a C or C++ source, so gdb cannot show it.").format(name=source.name)
        raise ConfigError(message, _("Leave out --gdb, and give the input on stdin."))
    if not (gdb := find_tool(["gdb"])):
        raise ConfigError(_("gdb is not installed."), _("Install it, and check that it is on PATH."))
    built = builder.build(source, flags=_FLAGS)
    with FreshRunner(built, settings.limits(), settings.solution_files) as runner:
        runner.private.adopt_data_files()
        runner.private.prepare(typed := as_typed(input))
        write_data(typed, copy := runner.folder / _INPUT_NAME)
        launch = runner.launch(Request(seed=settings.seed), (0, 1, 2), str(copy))
        steps = [
            *_stack_steps(launch.limits),
            f"directory {built.build_folder}",
            f"run < {_INPUT_NAME}",
            "backtrace 20",
        ]
        command = [gdb.path, "-q", *(word for step in steps for word in ("-ex", step)), launch.command[0]]
        environment = os.environ | {
            name: value for name, value in launch.environment.items() if name != "LD_PRELOAD"
        }
        usual = signal.signal(signal.SIGINT, lambda *_signal: None)  # Ctrl-C is gdb's to answer
        try:
            subprocess.run(command, cwd=runner.folder, env=environment, check=False)
        finally:
            signal.signal(signal.SIGINT, usual)


def _stack_steps(limits: Limits) -> list[str]:
    """Return gdb's commands that set the stack size. On Windows that is built into the program."""
    wrapper = f"""set exec-wrapper sh -c 'ulimit -s {limits.memory_bytes >> 10} 2>/dev/null; exec "$0"'"""
    return [] if os.name == "nt" else [wrapper]
