"""A program's private folder, and the files in it that stand for its input and output."""

import os
import re
import shutil
from pathlib import Path

from duipai.data import Data, scratch_folder, scratch_prefix, write_data
from duipai.model import MIB, FileIO
from duipai.narrow import narrow_path
from duipai.toolchains.program import Program
from duipai.toolchains.sources import base_name

_INPUT_ENDINGS = ".in\n.inp\n.txt\n.dat\n"
_PLAINLY_INPUT = re.compile(
    r"(?i).*\.in(p|put)?|(.*[\W_])?(in|input|data|test|sample|case|输入|\d)[\W\d_]*\.(txt|dat)"
)
_PLAINLY_OUTPUT = re.compile(
    r"(?i).*\.(out|output|ans|ok)|(.*[\W_])?(out|output|ans|answer|输出)[\W\d_]*\.(txt|dat)"
)
_DEBUGGING = re.compile(r"(?i).*\.(log|err)|((std|c)?err(or)?|log|debug|dbg)[\W\d_]*(\.\w+)?")
_MOST_COPIED_BYTES = 256 * MIB


class PrivateFolder:
    """Places the input under each name that the program may read, and finds the output that it wrote."""

    def __init__(self, program: Program, files: FileIO, generating: bool) -> None:
        self._files, self._generating = files, generating
        self._scratch = scratch_folder()
        self.scratch = Path(self._scratch.name)
        self.path = self.scratch / "work"
        self.path.mkdir()
        self.output_name: str | None = None  # where the last output came from, if not from stdout
        self.kept: set[str] = set()  # files that pass from each run to the next
        self._written: list[str] = []
        self._present: set[str] = set()
        paths = program.file_names if files.follow_program else ()
        mentioned = {base_name(path): program.home / path for path in paths}
        # A confined program must not get a file by naming it.
        reachable = {} if program.sandbox else mentioned
        self._at_home = {name: path for name, path in reachable.items() if _is_small_file(path)}
        self._copies = dict(self._at_home) if generating else {}
        named = [files.input_name] if files.input_name else []
        readable = [
            name for name in mentioned if not (_PLAINLY_OUTPUT.fullmatch(name) or _DEBUGGING.fullmatch(name))
        ]
        self.input_names = [] if generating else list(dict.fromkeys(named + readable))

    @property
    def uses_stdin(self) -> bool:
        return not (self._files.required and self._files.input_name)

    @property
    def uses_stdout(self) -> bool:
        return not (self._files.required and self._files.output_name)

    def environment(self, input_path: str) -> dict[str, str]:
        """What our code inside the program needs to redirect the files that it opens."""
        variables = {"DUIPAI_UNTOUCHED": f"/dev/\n/proc/\n/sys/\n{scratch_prefix()}\n"}
        if self._files.follow_program and not self._generating:
            variables |= {"DUIPAI_INPUT": narrow_path(input_path), "DUIPAI_INPUT_ENDINGS": _INPUT_ENDINGS}
        return variables

    def prepare(self, data: Data) -> None:
        self.clear()
        for name in self.input_names:
            write_data(data, self.path / name)
            os.utime(self.path / name, (0, 0))
        self._present = set(os.listdir(self.path))

    def clear(self) -> None:
        """Remove what the last run wrote, and put back the copies of the user's files."""
        for name in {*self._written, *self.input_names} - self.kept:
            path = self.path / name
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path, ignore_errors=True)
            else:
                path.unlink(missing_ok=True)
        for name, original in self._copies.items():
            if not (self.path / name).exists():
                shutil.copyfile(original, self.path / name)
                os.utime(self.path / name, (0, 0))

    def written(self) -> tuple[str, ...]:
        """The names of the files that the run created or changed."""
        placed = {*self.input_names, *self._copies}
        with os.scandir(self.path) as entries:
            self._written = sorted(
                entry.name
                for entry in entries
                if entry.name not in self._present
                or (entry.name in placed and entry.stat(follow_symlinks=False).st_mtime)
            )
        return tuple(self._written)

    def output_file(self, printed: bool) -> Path | None:
        """The written file that holds the output, if one does."""
        names = [name for name in self._written if name not in self.kept and _is_plain_file(self.path / name)]
        wanted = self._files.input_name if self._generating else self._files.output_name
        if not self._files.follow_program or wanted in names:
            self.output_name = wanted if wanted in names else None
        else:
            self.output_name = self._likeliest_output(names, printed)
        return self.path / self.output_name if self.output_name else None

    def adopt_data_files(self) -> bool:
        """A program that read stdin reads other files as data. Copy the user's, and say if there were any."""
        adopted = {
            name: self._at_home[name]
            for name in self.input_names
            if name in self._at_home and name != self._files.input_name and not _PLAINLY_INPUT.fullmatch(name)
        }
        for name in adopted:
            self.input_names.remove(name)
            (self.path / name).unlink(missing_ok=True)
        self._copies |= adopted
        return bool(adopted)

    def linked_twin(self, input_path: str, output_path: str) -> Path:
        """A folder like this one, in which the input's and the output's names are links to these paths."""
        twin = self.scratch / "twin"
        shutil.rmtree(twin, ignore_errors=True)
        twin.mkdir()
        links = dict.fromkeys(self.input_names, input_path)
        if self.output_name:
            links[self.output_name] = output_path
        for name, target in links.items():
            (twin / name).symlink_to(target)
        for name in self._copies.keys() - links.keys():
            shutil.copyfile(self._copies[name], twin / name)
        return twin

    def close(self) -> None:
        self._scratch.cleanup()

    def _likeliest_output(self, names: list[str], printed: bool) -> str | None:
        plain = _PLAINLY_INPUT if self._generating else _PLAINLY_OUTPUT

        def evidence(name: str) -> tuple[bool, bool, int]:
            return (
                not _DEBUGGING.fullmatch(name),
                bool(plain.fullmatch(name)),
                (self.path / name).stat().st_size,
            )

        best = max(names, key=evidence, default=None)
        # What a program prints is its output, unless everything speaks for a file.
        return best if best and (all(evidence(best)) if printed else any(evidence(best)[:2])) else None


def _is_plain_file(path: Path) -> bool:
    return path.is_file() and not path.is_symlink()


def _is_small_file(path: Path) -> bool:
    return os.path.isfile(path) and path.stat().st_size <= _MOST_COPIED_BYTES
