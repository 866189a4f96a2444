"""Ends a generator where the user's old loop begins: at the first command after it has written its input.

These are the rules of files.c, for `os.system` and `subprocess`.
"""

import gc
import io
import os
import re
import subprocess
import sys
from contextlib import suppress

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


def connect_commands(written: "set[str]", add_to_log: "Callable[[str], None]") -> None:
    """Watch each command. `written` holds the names of the files that the script has opened for writing."""
    true_system, true_start = os.system, subprocess.Popen.__init__

    def skips_command() -> bool:
        add_to_log("|")
        if written and has_content(written):
            os._exit(0)  # SystemExit could be caught
        return os.environ["DUIPAI_COMMANDS"] == "skip"

    def hand_over(input: "str | bytes" = b"", timeout: object = None) -> None:
        with open("input", "wb") as file:
            file.write(input.encode() if isinstance(input, str) else input)
        os._exit(0)

    def start(process: "Any", args: "Any", *rest: "Any", **options: "Any") -> None:
        skipped = skips_command()
        if options.get("stdin") == subprocess.PIPE:  # either a loop that keeps the input in memory, or a tool
            skipped = names_users_program(args)
            if skipped:
                process.communicate = hand_over
        if skipped:
            args, options = "exit", dict(options, shell=True, cwd=None, executable=None)
        true_start(process, args, *rest, **options)

    os.system = lambda command: 0 if skips_command() else true_system(command)
    subprocess.Popen.__init__ = start  # type: ignore[method-assign, assignment]


def has_content(names: "set[str]") -> bool:
    """Flush every open file, and say whether one of these has something in it."""
    for stream in [sys.stdout, *gc.get_objects()]:
        if issubclass(type(stream), io.IOBase):
            with suppress(ValueError, OSError):
                stream.flush()
    return any(os.path.isfile(name) and os.path.getsize(name) for name in names)


def names_users_program(command: object) -> bool:
    stems = {name.partition(".")[0] for name in os.listdir(os.path.dirname(sys.argv[0]))}
    return any(word in stems for word in re.findall(r"[\w-]+", str(command)))
