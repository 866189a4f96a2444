"""The folder `failures/`: numbered upwards and without duplicates. No input in it is ever replaced."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from operator import index
from pathlib import Path
from typing import TypedDict, cast

from duipai.data import Data, digest_of, head_of, size_of, write_data
from duipai.errors import DuipaiError
from duipai.i18n import _
from duipai.model import SEEDS
from duipai.text import decode

FORMAT_VERSION = 1
LEADS_FOLDER = "leads"  # inside failures/; a search never reruns these
_MOST_ENDLESS_BYTES = 1 << 20


class Record(TypedDict, total=False):
    """K.json, besides its version. Users keep these, so a key never changes its meaning."""

    seed: int
    verdict: str
    flaky: bool
    drawn: bool  # the generator made the original
    explored: bool  # duipai made up the original, so the reference may have no answer to it
    generator: str  # the identity that it had then
    validity: str
    shape: str  # the inferred rules
    validator: str
    culprit: str  # the role at fault, if not the solution; or "size", for an input of --scale
    size: int


@dataclass(frozen=True)
class Saved:
    """The files of one number."""

    input: Path

    def file(self, ending: str) -> Path:
        return self.input.with_name(self.input.stem + ending)

    @property
    def original(self) -> Path:
        return path if (path := self.file(".in.original")).exists() else self.input

    def record(self) -> Record:
        """Return what K.json says. An input that the user put there has none."""
        path = self.file(".json")
        try:
            record = dict(json.loads(decode(path.read_bytes()))) if path.exists() else {}
            usable = record.get("version", 1) <= FORMAT_VERSION and 0 <= index(record.get("seed", 0)) < SEEDS
        except ValueError, TypeError, RecursionError:
            usable = False
        if not usable:
            message = _("{path} is damaged, or was written by a newer duipai.").format(path=path)
            raise DuipaiError(
                message, _("Upgrade duipai, or delete that file: the input beside it is enough.")
            )
        return cast(Record, record)


class FailureStore:
    """The saved failures of one problem."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def __iter__(self) -> Iterator[Saved]:
        """Return the newest first, since it is the likeliest to fail again."""
        inputs = [path for path in self.folder.glob("*.[iI][nN]") if path.is_file()]
        return map(Saved, sorted(inputs, key=_number_of, reverse=True))

    def save(
        self, original: Data, files: Mapping[str, Data | None], record: Record, *, is_rerun: bool = False
    ) -> Saved:
        """Store the files by their endings, under the number of the same failure if it is there already.

        Where later searches rerun the original, only a failure with the same original is the same.
        """
        shown = files[".in"] or b""
        # An interactor may draw the test itself, and then only the seed tells two tests apart.
        keys = ["culprit", "seed"] if ".transcript" in files else ["culprit"]
        keys += record.keys() & {"generator"}  # what an earlier generator made may no longer count
        is_shrunk = original is not shown and original != shown
        for saved in self:
            is_same = _same(saved.input, shown) and not (
                is_rerun and is_shrunk and not _same(saved.original, original)
            )
            old = saved.record() if is_same else None  # files without a record are the user's own
            if old and all(old.get(key) == record.get(key) for key in keys):
                _refresh(saved, files, record)
                return saved
        saved = self._claim_number()
        contents = {**files, ".json": _json_of(record)}
        if is_shrunk:
            contents[".in.original"] = original
        try:
            for ending, content in contents.items():
                if content is not None:
                    write_data(content, saved.file(ending))
        except BaseException:  # a later search would take half an input for a test
            for ending in contents:
                saved.file(ending).unlink(missing_ok=True)
            raise
        return saved

    def _claim_number(self) -> Saved:
        self.folder.mkdir(parents=True, exist_ok=True)
        while True:
            path = self.folder / f"{max(map(_number_of, self.folder.iterdir()), default=0) + 1}.in"
            try:
                path.touch(exist_ok=False)
            except FileExistsError:  # another search in this folder took it
                continue
            return Saved(path)


def cut(output: Data) -> bytes:
    """Return as much as is worth saving of an output that may have no end."""
    return head_of(output, _MOST_ENDLESS_BYTES)


def _refresh(saved: Saved, files: Mapping[str, Data | None], record: Record) -> None:
    """Make what describes the latest run current. The inputs stay, and so does what is known of them."""
    old = saved.record()
    latest = {key: value for key, value in record.items() if key in ("verdict", "flaky")}
    changed = {".json": _json_of({**old, **latest})} if latest.items() - old.items() else {}
    for ending, content in {**files, **changed, ".log": None}.items():
        if content is None:
            saved.file(ending).unlink(missing_ok=True)
        elif ending != ".in":
            write_data(content, saved.file(ending))


def _json_of(record: Mapping[str, object]) -> bytes:
    return json.dumps({"version": FORMAT_VERSION, **record}, indent=2).encode() + b"\n"


def _number_of(path: Path) -> int:
    found = re.match(r"[0-9]+(?=\.)", path.name)
    return int(found[0]) if found else 0


def _same(path: Path, data: Data) -> bool:
    return size_of(path) == size_of(data) and digest_of(path) == digest_of(data)
