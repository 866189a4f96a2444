"""What stands behind the shim that a version manager, such as pyenv, puts on PATH."""

import os
from functools import cache
from pathlib import Path
from threading import Lock

from duipai.toolchains.tools import run_tool

_asking = Lock()


def without_shim(python: str) -> str:
    """A shim takes longer to start than Python, and in a private folder would not see `.python-version`."""
    return interpreter_behind(python) if Path(python).parent.name == "shims" else python


def interpreter_behind(python: str) -> str:
    with _asking:  # or each of the programs that are built side by side would ask
        return _ask(python, Path.cwd())


@cache
def _ask(python: str, folder: Path) -> str:
    asked = run_tool(
        [python, "-Ic", "import os, sys; os.write(1, os.fsencode(sys.executable))"], folder, None
    )
    path = os.fsdecode(asked.output)
    return path if os.path.isfile(path) else python
