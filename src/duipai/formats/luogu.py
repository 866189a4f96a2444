"""Reads the flat folder of tests of Luogu, with a `config.yml` whose keys are file names."""

import math
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from duipai.folders import Folder
from duipai.formats.pairs import find_pairs, interactive_lib_in
from duipai.formats.problem import FULL_SCORE, ONLINE_JUDGE, Aggregation, Problem, Rules, StoredTest, Subtask
from duipai.formats.yaml_config import Node, read_yaml
from duipai.i18n import _
from duipai.model import FileIO
from duipai.text import listed

RULES = Rules(flags=(ONLINE_JUDGE,))
_KEYS = ("timeLimit", "memoryLimit", "score", "subtaskId", "isPretest")


def is_luogu_config(path: Path) -> bool:
    return path.suffix.lower() == ".yml" and any("." in key for key in read_yaml(path).entries())


def read_package(config: Path) -> Problem | None:
    if not is_luogu_config(config):
        return None
    tests, notes = find_pairs(config.parent)
    if misnamed := [test.name for test in tests if len(re.findall(r"\d+", test.name)) != 1]:
        message = _("Luogu needs exactly one number in a test's name, unlike: {names}.")
        notes.append(message.format(names=listed(misnamed)))
    entries = _entries_of(tests, config, notes)
    stated = [entry["score"].number() for entry in entries if "score" in entry]
    share = max(FULL_SCORE - sum(stated), 0) / max(1, len(tests) - len(stated))
    groups: dict[int, list[StoredTest]] = {}
    for test, entry in zip(tests, entries, strict=True):
        group = entry["subtaskId"].integer() if "subtaskId" in entry else 0
        groups.setdefault(group, []).append(_configured(test, entry, share))
    return Problem(
        "Luogu",
        config.parent,
        _subtasks(groups, notes),
        RULES,
        files=FileIO(),
        program_folders=(config.parent,),
        grader=interactive_lib_in(config.parent),
        notes=tuple(notes),
    )


def _entries_of(tests: list[StoredTest], config: Path, notes: list[str]) -> list[dict[str, Node]]:
    """Return each test's settings, which are filed under the name of its input or of its answer."""
    entries: list[dict[str, Node]] = [{} for _test in tests]
    positions = {file: k for k, test in enumerate(tests) for file in (test.input, test.answer)}
    folder = Folder(config.parent)
    for name, node in read_yaml(config).entries().items():
        file = replace(node, text=name).file_in(folder)
        if file not in positions:
            message = _("{name} is not the input or the answer of a test.").format(name=name)
            raise node.error(message, _("Remove the entry, or correct its name."))
        entries[positions[file]] |= node.fields(_KEYS, notes)
    return entries


def _configured(test: StoredTest, entry: Mapping[str, Node], share: float) -> StoredTest:
    limits = test.limits
    if "timeLimit" in entry:
        limits = replace(limits, cpu_seconds=entry["timeLimit"].number(1) / 1000)
    if "memoryLimit" in entry:
        limits = replace(limits, memory_bytes=entry["memoryLimit"].integer(1) * 1024)
    return replace(test, limits=limits, points=entry["score"].number() if "score" in entry else share)


def _subtasks(groups: Mapping[int, list[StoredTest]], notes: list[str]) -> tuple[Subtask, ...]:
    """Bundle the tests if only that gives a total of 100, since the way of scoring is kept on the site."""
    points = {key: [test.points for test in groups[key]] for key in sorted(groups)}
    summed, bundled = sum(map(sum, points.values())), sum(map(min, points.values()))
    if math.isclose(bundled, FULL_SCORE) and not math.isclose(summed, FULL_SCORE):
        return tuple(Subtask(str(k), min(p), tuple(groups[k]), Aggregation.MIN) for k, p in points.items())
    if len(groups) > 1:
        notes.append(_("Luogu keeps the scoring of subtasks on its site; here their tests are added up."))
    return tuple(Subtask(str(k), sum(p), tuple(groups[k])) for k, p in points.items())
