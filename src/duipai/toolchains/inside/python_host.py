"""Runs a user's script with its files connected and its clocks and entropy following the seed.

    python python_host.py COPY ORIGINAL [ARGUMENTS...]

This runs before every run, in the user's interpreter, which may be old or PyPy: it imports almost nothing.
"""

import builtins
import io
import os
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, ModuleType
    from typing import Any
else:  # Python 3.6 evaluates annotations
    Any = CodeType = ModuleType = object

SECOND = 10**9
GENERATING = "DUIPAI_GENERATING" in os.environ


def in_nanoseconds(name: str) -> Any:
    clock = getattr(time, name)
    return getattr(time, name + "_ns", lambda: int(clock() * SECOND))


TRUE_CLOCKS = {name: in_nanoseconds(name) for name in ("time", "process_time")}


def connect_files() -> None:
    """Apply the rules of files.c to `open` and all that is built on it."""
    library = "\\Lib" if os.name == "nt" else "/lib"
    installed = [sys.prefix + library, sys.base_prefix + library]
    installed += [folder for folder in sys.path if folder.endswith("-packages")]
    untouched = (*os.environ["DUIPAI_UNTOUCHED"].splitlines(), *installed)
    not_input = tuple(os.environ.get("DUIPAI_NOT_INPUT", "").splitlines())
    input_path, log_path = os.environ.get("DUIPAI_INPUT"), os.environ.get("DUIPAI_LOG")
    true_open = io.open
    written: set[str] = set()

    def add_to_log(line: str) -> None:
        if log_path:
            with true_open(log_path, "a", encoding="utf-8", errors="replace") as log:
                log.write(line + "\n")

    def connected_open(file: Any, mode: str = "r", *arguments: Any, **options: Any) -> Any:
        path = "" if isinstance(file, int) else os.fsdecode(file)
        name = path.replace("\\", "/").rpartition("/")[2]
        if name and not path.startswith(untouched) and path != os.devnull:
            if set(mode) & set("wax+"):
                written.add(name)
                file = name
            elif not name.endswith(".py"):  # a traceback reads the sources
                add_to_log(path)
                if os.path.exists(name):
                    file = name
                elif input_path and not path.startswith(not_input):
                    file = input_path
        return true_open(file, mode, *arguments, **options)

    builtins.open = io.open = connected_open
    if "python_commands" in sys.modules:
        sys.modules["python_commands"].connect_commands(written, add_to_log)
    if os.name == "nt":  # the prompt of pause would spoil the output
        true_system = os.system
        os.system = lambda command: 0 if str(command).lower().startswith("pause") else true_system(command)


class Chance:
    """Applies the rules of chance.c to `time`, `random` and `os.urandom`."""

    def __init__(self) -> None:
        import random

        self._shared, self._source, self._true_seed = random, random.Random(0), random.Random.seed
        self._epoch = self._readings = 0
        self._started = dict.fromkeys(TRUE_CLOCKS, 0)

        def seed(generator: Any, a: Any = None, version: int = 2) -> None:
            self._true_seed(generator, self._source.getrandbits(64) if a is None else a, version)

        vars(random).update(_urandom=self._bytes, seed=seed.__get__(vars(random)["_inst"]))
        random.Random.seed = seed  # type: ignore[method-assign, assignment]
        os.urandom = self._bytes
        for name in TRUE_CLOCKS:
            setattr(time, name + "_ns", lambda name=name: self._nanoseconds(name))
            setattr(time, name, lambda name=name: self._nanoseconds(name) / SECOND)

    def begin_run(self, seed: int) -> None:
        self._true_seed(self._source, 2 * seed + GENERATING if seed >= 0 else TRUE_CLOCKS["time"]())
        self._epoch, self._readings = self._source.getrandbits(60), 0
        self._started = {"time": 0, "process_time": TRUE_CLOCKS["process_time"]()}
        self._shared.seed()

    def _bytes(self, size: int) -> bytes:
        return self._source.getrandbits(8 * size + 1).to_bytes(size + 1, "little")[:size]

    def _nanoseconds(self, clock: str) -> int:
        start = self._epoch if clock == "time" else 0
        if GENERATING:
            self._readings += 1
            return start + self._readings * 1000003
        now: int = TRUE_CLOCKS[clock]()
        self._started[clock] = self._started[clock] or now
        return start + now - self._started[clock]


def connect_calendar() -> None:
    """Make `datetime` follow the seed too, since it reads the clock without `time`."""
    import datetime

    class Seeded(datetime.datetime):
        @classmethod
        def now(cls, tz: Any = None) -> Any:
            return cls.fromtimestamp(time.time(), tz)

    vars(datetime)["datetime"] = Seeded


def load() -> CodeType:
    """Compile the script, and set up `sys` as if the script had been started by its own name."""
    copy, sys.argv = sys.argv[1], sys.argv[2:]
    with open(copy, encoding="utf-8") as source:
        text = source.read()
    code = compile(text, sys.argv[0], "exec", dont_inherit=True)
    if GENERATING and "datetime" in text:
        connect_calendar()
    if "DUIPAI_COMMANDS" in os.environ and any(word in text for word in ("system", "subprocess", "popen")):
        __import__("python_commands")
    if "DUIPAI_LINES" in os.environ:
        from python_lines import watch  # type: ignore[import-not-found]

        watch(code, os.environ["DUIPAI_LINES"])
    sys.path[:1] = [os.path.dirname(copy), os.path.dirname(sys.argv[0])]
    return code


def new_main() -> ModuleType:
    module = sys.modules["__main__"] = type(sys)("__main__")
    vars(module).update(__file__=sys.argv[0], __builtins__=builtins)
    return module


def execute(code: CodeType, module: ModuleType) -> int:
    """Run the script, and return the exit code that the interpreter would give."""
    try:
        exec(code, vars(module))
    except SystemExit as ending:
        if ending.code is None or isinstance(ending.code, int):
            return ending.code or 0
        sys.stderr.write(f"{ending.code}\n")
        return 1
    except BaseException as error:
        users_frames = error.__traceback__ and error.__traceback__.tb_next
        sys.excepthook(type(error), error.with_traceback(users_frames), users_frames)
        return 1
    return 0


def main() -> None:
    sys.dont_write_bytecode = True
    if "DUIPAI_READS" in os.environ:
        __import__("python_modules").connect(os.path.dirname(sys.argv[2]), os.environ["DUIPAI_READS"])
    if "DUIPAI_SERVE" in os.environ:
        from python_server import serve  # type: ignore[import-not-found]

        serve(sys.modules["__main__"])
    if "DUIPAI_SEED" in os.environ:
        Chance().begin_run(int(os.environ["DUIPAI_SEED"]))
    code = load()
    connect_files()
    sys.exit(execute(code, new_main()))


if __name__ == "__main__":
    main()
