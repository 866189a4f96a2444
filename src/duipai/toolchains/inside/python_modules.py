"""Lets a script find its own modules as it does in its folder, and logs the files that its runs load.

The log, which toolchains/reads.py checks, has a line for each file: its size, its time and its path.
"""

import builtins
import io
import os
import sys
from importlib.machinery import SourceFileLoader

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any
else:
    Any = object


def connect(home: str, log: str) -> None:
    """Call this once, before the script or any of its modules is loaded."""
    work, library = os.getcwd(), os.path.dirname(os.__file__) + os.sep
    ours = (*os.environ["DUIPAI_UNTOUCHED"].splitlines(), os.path.dirname(log), os.path.dirname(__file__))
    true_open, true_get_code, true_hooks = io.open, SourceFileLoader.get_code, list(sys.path_hooks)

    def at_home(path: str) -> str:
        """Return what the path would mean if the script ran in its own folder and not in a private one."""
        is_private = path.startswith(os.path.dirname(work)) if os.path.isabs(path) else os.getcwd() == work
        return (
            os.path.normpath(os.path.join(home, os.path.relpath(path or ".", work))) if is_private else path
        )

    def loaded(path: str) -> str:
        """Log a file that is about to be read, and return the path to read it by."""
        if path.endswith(".py") and not os.path.exists(path):
            path = at_home(path)
        is_standard = path.startswith(library) and "site-packages" not in path
        is_test = path in sys.argv[1:] or path == os.environ.get("DUIPAI_INPUT")
        if os.path.isabs(path) and not (is_standard or is_test or path.startswith(ours)):
            try:
                facts = os.stat(path)
                line = b"%d:%d %s\n" % (facts.st_size, facts.st_mtime_ns, os.fsencode(path))
                with true_open(log, "a+b", buffering=0) as file:
                    file.seek(0)
                    if line not in file.read():
                        file.write(line)
            except OSError:
                pass  # the script gets its own error for a file that is missing
        return path

    def logged_open(file: Any, mode: str = "r", *arguments: Any, **options: Any) -> Any:
        if not (isinstance(file, int) or set(mode) & set("wax+")):
            file = loaded(os.fsdecode(file))
        return true_open(file, mode, *arguments, **options)

    def get_code(loader: Any, name: str) -> Any:
        loader.path = loaded(os.fsdecode(loader.path))
        return true_get_code(loader, name)

    def find_at_home(entry: str) -> Any:
        if at_home(entry) == entry:
            raise ImportError
        return true_hooks[0 if os.path.isfile(at_home(entry)) else -1](at_home(entry))  # a zip or a folder

    vars(builtins)["open"] = vars(io)["open"] = logged_open
    vars(io)["open_code"] = lambda path: logged_open(path, "rb")
    SourceFileLoader.get_code = get_code  # type: ignore[method-assign, assignment]
    sys.path_hooks.insert(0, find_at_home)
