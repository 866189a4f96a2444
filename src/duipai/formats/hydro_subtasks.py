"""Reads Hydro's subtasks, with the limits that they inherit and their shares of 100 points."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from pathlib import Path, PurePosixPath

from duipai.data import Data
from duipai.folders import Folder
from duipai.formats.config import Setting, read_config
from duipai.formats.hydro_discovery import discover
from duipai.formats.pairs import unlisted_notes
from duipai.formats.problem import FULL_SCORE, MOST_TESTS, Aggregation, StoredTest, Subtask
from duipai.formats.yaml_config import Node
from duipai.i18n import _
from duipai.model import MIB, Limits
from duipai.text import listed

DEFAULT_LIMITS = Limits(1.0, 256 * MIB, 32 * MIB)
_SUBTASK_KEYS = ("id", "score", "type", "if", "time", "memory", "cases")
_CASE_KEYS = ("input", "output", "time", "memory", "score", "id")
_WAYS = {way.value: way for way in (Aggregation.SUM, Aggregation.MIN, Aggregation.MAX)}
_NO_FILE = "/dev/null"
_AMOUNT = r"(\d{1,12}(?:\.\d*)?)"


@dataclass(frozen=True)
class SubtaskReader:
    """Reads the subtasks of one folder, and adds to `notes` what Hydro would pass over in silence."""

    folder: Folder
    notes: list[str]

    def read(self, config: Mapping[str, Node]) -> tuple[Subtask, ...]:
        limits = self._limits(config, DEFAULT_LIMITS)
        if "cases" in config and config["cases"].items():
            subtasks = [Subtask("1", 0, self._cases(config["cases"], limits))]
        else:
            subtasks = self._declared(config["subtasks"], limits) if "subtasks" in config else []
        if not any(subtask.tests for subtask in subtasks):
            if subtasks:
                self.notes.append(_("The subtasks list no cases, so Hydro ignores them and their scores."))
            subtasks = self._discovered(limits)
        self.notes.extend(unlisted_notes("Hydro", self.folder.path, subtasks))
        return self._scored(subtasks)

    def read_ini(self, path: Path) -> tuple[Subtask, ...]:
        """Read the old form, which has a count and then `input|output|seconds|score|KiB` for each test."""
        lines = enumerate(read_config(path).splitlines(), 1)
        rows = [Setting(path.name, number, path.name, line.strip()) for number, line in lines if line.strip()]
        heading = rows[0] if rows else Setting(path.name, 1, path.name, "")
        count = replace(heading, key=_("The number of tests")).integer(
            1, max(1, min(MOST_TESTS, len(rows) - 1))
        )
        return self._scored([self._ini_row(row, k) for k, row in enumerate(rows[1 : count + 1], 1)])

    def file(self, name: Setting) -> Path:
        """Find a file by its bare name first, since Hydro flattens the folder."""
        bare = PurePosixPath(name.text.replace("\\", "/")).name
        path = self.folder.file(bare) or name.file_in(self.folder)
        if path.name != bare:
            message = _("Hydro would not find {name}, which is spelt {spelling} on disk.")
            self.notes.append(name.placed(message.format(name=bare, spelling=path.name)))
        return path

    def _ini_row(self, row: Setting, number: int) -> Subtask:
        keys = ("input", "output", "time", "score", "memory")
        cells = [replace(row, key=k, text=t.strip()) for k, t in zip(keys, row.text.split("|"), strict=False)]
        if len(cells) < 4:
            raise row.invalid(_("Write each test as input|output|seconds|score|KiB."))
        limits = replace(DEFAULT_LIMITS, cpu_seconds=cells[2].positive())
        if len(cells) > 4 and cells[4].text:
            limits = replace(limits, memory_bytes=cells[4].integer(1024) // 1024 * MIB)
        given, answer = (
            self.folder.file(f"{cell.key}/{PurePosixPath(cell.text).name}") or self.file(cell)
            for cell in cells[:2]
        )
        test = StoredTest(given.stem, given, answer, limits)
        return Subtask(str(number), cells[3].number(), (test,), Aggregation.MIN)

    def _declared(self, declared: Node, limits: Limits) -> list[Subtask]:
        entries = [node.fields(_SUBTASK_KEYS, self.notes) for node in declared.items()]
        subtasks = [self._subtask(entry, position, limits) for position, entry in enumerate(entries, 1)]
        names = {subtask.name for subtask in subtasks}
        if len(names) < len(subtasks):
            raise declared.error(_("Two subtasks have the same id."), _("Give each an id of its own."))
        for subtask in subtasks:
            if unknown := [name for name in subtask.needs if name not in names]:
                message = _("Subtask {name} depends on {other}, which does not exist; Hydro ignores that.")
                self.notes.append(message.format(name=subtask.name, other=listed(unknown)))
        if all("id" in entry for entry in entries):
            subtasks.sort(key=lambda subtask: int(subtask.name))
        return subtasks

    def _subtask(self, entry: Mapping[str, Node], position: int, limits: Limits) -> Subtask:
        return Subtask(
            str(entry["id"].integer() if "id" in entry else position),
            entry["score"].number() if "score" in entry else 0,
            self._cases(entry["cases"], self._limits(entry, limits)) if "cases" in entry else (),
            entry["type"].choice(_WAYS) if "type" in entry else Aggregation.MIN,
            tuple(str(other.integer()) for other in entry["if"].items()) if "if" in entry else (),
        )

    def _cases(self, cases: Node, limits: Limits) -> tuple[StoredTest, ...]:
        entries = [node.fields(_CASE_KEYS, self.notes) for node in cases.items()]
        tests = [self._case(entry, position, limits) for position, entry in enumerate(entries, 1)]
        if all("id" in entry for entry in entries):
            tests.sort(key=lambda test: test.number)
        return tuple(tests)

    def _case(self, entry: Mapping[str, Node], position: int, limits: Limits) -> StoredTest:
        given, answer = self._data(entry.get("input")), self._data(entry.get("output"))
        number = entry["id"].integer() if "id" in entry else position
        return StoredTest(
            given.stem if isinstance(given, Path) else str(number),
            given,
            answer,
            self._limits(entry, limits),
            entry["score"].number() if "score" in entry else 0,
            number,
        )

    def _data(self, name: Node | None) -> Data:
        return b"" if name is None or name.text in ("", _NO_FILE) else self.file(name)

    def _discovered(self, limits: Limits) -> list[Subtask]:
        groups: dict[int, list[StoredTest]] = {}
        first_files: dict[int, tuple[str, Aggregation]] = {}
        for found in discover(self.folder.path):
            key = 1 if found.subtask is None else found.subtask
            tests = groups.setdefault(key, [])
            given, answer = self.folder.path / found.input, self.folder.path / found.answer
            name = given.name if found.number is None else given.stem
            tests.append(StoredTest(name, given, answer, limits, number=found.number or len(tests) + 1))
            this_file = (found.input, Aggregation.SUM if found.subtask is None else Aggregation.MIN)
            first_files[key] = min(first_files.get(key, this_file), this_file)
        if len(groups) == 1 and (only := next(iter(first_files.values())))[1] is Aggregation.MIN:
            message = _("From names like {name}, Hydro makes one subtask that is all or nothing.")
            self.notes.append(message.format(name=only[0]))
        return [Subtask(str(key), 0, tuple(groups[key]), first_files[key][1]) for key in sorted(groups)]

    def _scored(self, subtasks: list[Subtask]) -> tuple[Subtask, ...]:
        shares = _filled([subtask.points for subtask in subtasks], FULL_SCORE)
        scored = tuple(map(_with_points, subtasks, shares))
        for subtask in scored:
            if subtask.aggregation is not Aggregation.SUM and not subtask.points:
                message = _("Subtask {name} is worth 0 points, so Hydro never runs its tests.")
                self.notes.append(message.format(name=subtask.name))
            if not subtask.tests:
                self.notes.append(_("Subtask {name} has no tests.").format(name=subtask.name))
        return scored

    def _limits(self, entry: Mapping[str, Node], inherited: Limits) -> Limits:
        seconds = self._seconds(entry["time"]) if "time" in entry else 0
        memory = _bytes(entry["memory"]) if "memory" in entry else 0
        return Limits(
            seconds or inherited.cpu_seconds, memory or inherited.memory_bytes, inherited.output_bytes
        )

    def _seconds(self, time: Node) -> float:
        match = re.fullmatch(_AMOUNT + "([mu]?)(s?)", time.text.lower(), re.ASCII)
        if not match:
            raise time.invalid(_("Write a time like 1s, 1.5s or 500ms, without a space."))
        amount, prefix, unit = match.groups()
        if not prefix and not unit and (amount.isdigit() or not time.is_quoted):
            prefix = "m"
            if 0 < float(amount) < 20:
                message = _("Hydro reads a bare number as milliseconds; for seconds, write {amount}s.")
                self.notes.append(time.placed(message.format(amount=amount)))
        return math.floor(Decimal(amount) * 1000 / {"": 1, "m": 1000, "u": 1000_000}[prefix]) / 1000


def _bytes(memory: Node) -> int:
    match = re.fullmatch(_AMOUNT + "(?:([kmg])b?)?", memory.text.lower(), re.ASCII)
    if not match:
        raise memory.invalid(_("Write an amount like 256m or 1g, without a space."))
    return math.ceil(float(match[1]) * {"k": 1 / 1024, "m": 1, "g": 1024}[match[2] or "m"]) * MIB


def _with_points(subtask: Subtask, points: float) -> Subtask:
    stated = [test.points for test in subtask.tests]
    shares = (
        _filled(stated, points) if subtask.aggregation is Aggregation.SUM else [p or points for p in stated]
    )
    tests = (replace(test, points=share) for test, share in zip(subtask.tests, shares, strict=True))
    return replace(subtask, points=points, tests=tuple(tests))


def _filled(stated: Sequence[float], total: float) -> list[float]:
    """Give those without points whole shares of what is left, the last ones one more."""
    count = stated.count(0)
    share, extra = divmod(max(total - sum(stated), 0), count or 1)
    shares = (share + (position >= count - extra) for position in range(count))
    return [points or next(shares) for points in stated]
