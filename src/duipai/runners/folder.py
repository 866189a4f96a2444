"""Gives a program a private folder, and decides which files in it stand for its input and output."""

import os
import re
import shutil
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from duipai.data import Data, head_of, write_data
from duipai.model import MIB, FileIO
from duipai.narrow import narrow_path
from duipai.scratch import scratch_folder, scratch_prefix
from duipai.toolchains.program import Program, Runtime
from duipai.toolchains.sources import base_name

_PLAINLY_INPUT = re.compile(
    r"(?i)(.*\.)?in(p|put)?|(.*[\W_])?(in|input|data|test|sample|case|输入|\d)[\W\d_]*\.(txt|dat)"
)
_PLAINLY_OUTPUT = re.compile(
    r"(?i)(.*\.)?(out|output|ans|ok)|(.*[\W_])?(out|output|ans|answer|输出)[\W\d_]*\.(txt|dat)"
)
_NUMBERED = re.compile(r"(?i).*\d\.in")
_DEBUGGING = re.compile(r"(?i).*\.(log|err)|((std|c)?err(or)?|log|debug|dbg|trace|dump)[\W\d_]*(\.\w+)?")
_SYSTEM_FILES = ("/etc/", "/lib", "/usr/lib", "/usr/share/")
_COMMAND = "|"  # the line in the log for a command that the program gave
_MOST_COPIED_BYTES = 256 * MIB
_MOST_LOG_BYTES = 1 << 16


class PrivateFolder:
    """Places the input under each name that the program may read, and finds the output that it wrote.

    A name that is stated is the only one that counts. Where none is, any name will do.
    """

    def __init__(self, program: Program, files: FileIO, generating: bool) -> None:
        self._program, self._files, self._generating = program, files, generating
        self._scratch = scratch_folder()
        self.scratch = Path(self._scratch.name)
        self.path = self.scratch / "work"
        self.path.mkdir()
        self._log = self.scratch / "log"  # our code inside the program lists here the paths that it reads
        self.output_name: str | None = None  # where the last output came from, if not from stdout
        self.kept: set[str] = set()  # files that pass from each run to the next
        self._written: list[str] = []
        self._present: set[str] = set()
        self._read: dict[str, str] = {}  # the path by which the last run opened each file that it only read
        self._data_files: dict[str, str] = {}  # the same, for files that have proved not to be the input
        self._read_stdin = self._gave_command = self._allows_commands = False
        self.other_files: set[str] = set()  # what runs have written beside their output
        self._side_files: set[str] = set()  # those that were filled while the output was printed
        paths = program.file_names if self._is_free(files.input_name) else ()
        self._mentioned = {base_name(path): path for path in paths}
        self._copies = self._originals(self._mentioned) if generating else {}
        named = [files.input_name] if files.input_name else []
        readable = [
            name
            for name in self._mentioned
            if not (_PLAINLY_OUTPUT.fullmatch(name) or _DEBUGGING.fullmatch(name))
        ]
        self.input_names = [] if generating else list(dict.fromkeys(named + readable))

    @property
    def uses_stdin(self) -> bool:
        return not (self._files.required and self._files.input_name)

    @property
    def uses_stdout(self) -> bool:
        return not (self._files.required and self._files.output_name)

    @property
    def ignores_console(self) -> bool:
        """Whether the file that held the last run's output would still do so if the run had printed too."""
        name = self.output_name
        return bool(name and self._output_among({name}, printed=True))

    def environment(self, input_path: str, *, logged: bool) -> dict[str, str]:
        """Return the variables that tell our code inside the program how to connect the files it opens."""
        variables = {"DUIPAI_UNTOUCHED": _as_lines(["/dev/", "/proc/", "/sys/", scratch_prefix()])}
        if self._generating and not self._files.required:
            variables["DUIPAI_COMMANDS"] = "run" if self._allows_commands else "skip"
        if self._reads_any_name:
            variables["DUIPAI_INPUT"] = narrow_path(input_path)
            variables["DUIPAI_NOT_INPUT"] = _as_lines([*_SYSTEM_FILES, *self._data_files.values()])
        if logged and not self._program.sandbox:
            variables["DUIPAI_LOG"] = narrow_path(str(self._log))
        return variables

    def prepare(self, data: Data) -> None:
        """Remove what the last run wrote, and lay out the input and the copies of the user's files."""
        for name in {*self._written, *self.input_names} - self.kept:
            path = self.path / name
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path, ignore_errors=True)
            else:
                path.unlink(missing_ok=True)
        missing = {name: path for name, path in self._copies.items() if not (self.path / name).exists()}
        for name, content in (missing | dict.fromkeys(self.input_names, data)).items():
            write_data(content, self.path / name)
            os.utime(self.path / name, (0, 0))
        self._present = set(os.listdir(self.path))

    def written(self, read_stdin: bool = False) -> tuple[str, ...]:
        """Look at what a run has just done, and return the names of the files that it created or changed."""
        placed = {*self.input_names, *self._copies}
        with os.scandir(self.path) as entries:
            self._written = sorted(
                entry.name
                for entry in entries
                if entry.name not in self._present
                or (entry.name in placed and entry.stat(follow_symlinks=False).st_mtime)
            )
        self._read_stdin = read_stdin
        log = self._take_log()
        self._gave_command = _COMMAND in log
        opened = [path for path in log if path != _COMMAND and not path.startswith(_SYSTEM_FILES)]
        if not (opened or read_stdin or _logs_every_open(self._program)):
            opened = self.input_names  # the input has to have come from somewhere
        others = {*self._written, *self._present} - {*self.input_names, *self._copies}
        self._read = {base_name(path): path for path in opened if base_name(path) not in others}
        return tuple(self._written)

    def input_files(self) -> tuple[str, ...]:
        """Return the names under which the last run opened the input."""
        names = self._read.keys() - self._data_files.keys() if self._reads_any_name else self.input_names
        return tuple(name for name in self._read if name in names)

    def output_file(self, printed: bool) -> Path | None:
        """Return the written file that holds the last run's output, if one does."""
        files = {name for name in self._written if name not in self.kept and _is_plain_file(self.path / name)}
        self.output_name = self._output_among(files - self._side_files, printed)
        others = set(self._written) - {self.output_name or "", self._wanted or ""}
        self.other_files |= others
        if printed:
            self._side_files |= {name for name in others & files if os.path.getsize(self.path / name)}
        return self.path / self.output_name if self.output_name else None

    def allow_commands(self) -> bool:
        """Let a generator's commands run if it has proved to be no loop, and say if that is a change."""
        if self._allows_commands or not self._gave_command or self._written:
            return False
        self._allows_commands = True
        return True

    def adopt_data_files(self, read_stdin: bool = True) -> bool:
        """Stop connecting the files that the program reads beside its input, and say if there were any.

        From now on it finds a copy of the user's file under each such name, or no file if there is none.
        """
        paths = {name: self._read[name] for name in self.input_files()}
        if read_stdin:
            paths |= {name: self._mentioned[name] for name in self._originals(self._mentioned)}
        paths = {name: path for name, path in paths.items() if name not in self._data_files}
        originals = self._originals(paths)

        def likelihood(name: str) -> int:
            is_plain = name == self._files.input_name or is_input_name(name)
            return 2 if is_plain else name not in originals

        best = 2 if read_stdin else max(map(likelihood, paths), default=0)
        adopted = [] if self._generating else [name for name in paths if likelihood(name) < best]
        for name in adopted:
            self._data_files[name] = paths[name]
            if name in self.input_names:
                self.input_names.remove(name)
                (self.path / name).unlink(missing_ok=True)
            if name in originals:
                self._copies[name] = originals[name]
        return bool(adopted)

    def lay_out_twin(self, folder: Path, link_input: Callable[[Path], None]) -> None:
        """Fill another folder as this one is filled before a run, with links in place of the input."""
        for name in set(self.input_names) - {self.output_name, *self._written}:
            link_input(folder / name)
        for name in self._copies.keys() - {self.output_name}:
            shutil.copyfile(self._copies[name], folder / name)

    def close(self) -> None:
        self._scratch.cleanup()

    @property
    def _wanted(self) -> str | None:
        return self._files.input_name if self._generating else self._files.output_name

    @property
    def _reads_any_name(self) -> bool:
        return not self._generating and self._is_free(self._files.input_name)

    def _is_free(self, stated_name: str | None) -> bool:
        """Say whether the program may use a file of its own choice on the side that has this name."""
        files = self._files
        return not files.required and (self._generating or not (files.only_these and stated_name))

    def _originals(self, paths: dict[str, str]) -> dict[str, Path]:
        """Find the user's own files behind these paths. A confined program must not get one by naming it."""
        found = {name: self._program.home / path for name, path in paths.items() if not self._program.sandbox}
        return {name: path for name, path in found.items() if _is_small_file(path)}

    def _take_log(self) -> list[str]:
        with suppress(FileNotFoundError):
            log = head_of(self._log, _MOST_LOG_BYTES)
            self._log.unlink()
            return log.decode(errors="replace").splitlines()
        return []

    def _output_among(self, names: set[str], printed: bool) -> str | None:
        if self._wanted in names:
            return self._wanted
        if not (names and self._is_free(self._wanted)):
            return None
        plain = _PLAINLY_INPUT if self._generating else _PLAINLY_OUTPUT
        stems = {Path(name).stem for name in self.input_files()}
        if pairs := [name for name in names if plain.fullmatch(name) and Path(name).stem in stems]:
            return min(pairs)  # sum.in and sum.out: a judge would look nowhere else
        if self._generating and len(tests := [name for name in names if _NUMBERED.fullmatch(name)]) > 2:
            return min(tests, key=lambda name: (len(name), name))  # a setter's first test is a small one

        def evidence(name: str) -> tuple[bool, bool, int]:
            size = os.path.isfile(self.path / name) and os.path.getsize(self.path / name)
            return not _DEBUGGING.fullmatch(name), bool(plain.fullmatch(name)), size

        best = max(sorted(names), key=evidence)
        is_ordinary, is_plain, size = evidence(best)
        is_loop = self._gave_command and not self._allows_commands
        if is_loop and is_ordinary and size:  # what it prints is its progress
            return best
        if not printed:
            return best if is_ordinary or (is_plain and not self._read_stdin) else None
        # What a program prints is its output, unless it works with files and everything speaks for one.
        works_with_files = self._generating or (stems and not self._read_stdin)
        return best if works_with_files and is_ordinary and is_plain and size else None


def is_input_name(name: str) -> bool:
    return _PLAINLY_INPUT.fullmatch(name) is not None


def _logs_every_open(program: Program) -> bool:
    """Say whether our code sees each file that the program opens. On macOS it misses C++ file streams."""
    is_hooked = bool(program.preload) or (program.runtime is Runtime.NATIVE and os.name == "nt")
    return (is_hooked or program.runtime is Runtime.PYTHON) and not program.sandbox


def _as_lines(texts: Iterable[str]) -> str:
    return "".join(f"{text}\n" for text in texts)


def _is_plain_file(path: Path) -> bool:
    return path.is_file() and not path.is_symlink()


def _is_small_file(path: Path) -> bool:
    return os.path.isfile(path) and path.stat().st_size <= _MOST_COPIED_BYTES
