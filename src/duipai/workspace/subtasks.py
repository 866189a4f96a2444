"""The subtasks of `duipai.toml` over a folder of tests, whose names tell: `2-1.in` is in subtask 2."""

import re
from collections.abc import Sequence
from dataclasses import replace

from duipai.errors import ConfigError
from duipai.formats.problem import Aggregation, Problem, StoredTest, Subtask, subtask_of
from duipai.i18n import _
from duipai.text import listed
from duipai.workspace.settings import Settings

TESTS_FOLDER = "tests"


def with_own_subtasks(problem: Problem, settings: Settings) -> Problem:
    """Return the problem scored as the settings say, if its tests are named as `make` names them."""
    is_made = problem.folder.resolve() == (settings.folder / TESTS_FOLDER).resolve()
    if not (settings.subtasks and (is_made or problem.is_loose)):
        return problem
    if not (is_made or all(map(_subtask_of, problem.tests))):
        note = _("The subtasks of duipai.toml are not used, as these tests are not all named like 2-1.in.")
        return replace(problem, notes=(*problem.notes, note))
    return replace(problem, subtasks=own_subtasks(problem.tests, settings))


def own_subtasks(tests: Sequence[StoredTest], settings: Settings) -> tuple[Subtask, ...]:
    """Group these tests into the subtasks of `duipai.toml`."""
    subtasks, needs = list[Subtask](), dict[int, set[int]]()
    groups = by_subtask(tests, len(settings.subtasks))
    for number, (stated, own) in enumerate(zip(settings.subtasks, groups, strict=True), 1):
        told = [replace(test, validator_arguments=group_arguments(number)) for test in own]
        way = Aggregation.MIN if stated.all_or_nothing else Aggregation.SUM
        needs[number] = set(stated.needs).union(*(needs[other] for other in stated.needs))
        subtask = subtask_of(str(number), stated.score, told, way)
        subtasks.append(replace(subtask, needs=tuple(map(str, sorted(needs[number]))), caps=stated.max))
    return tuple(subtasks)


def group_arguments(subtask: int) -> tuple[str, ...]:
    """Return the arguments that tell a validator the subtask, in testlib's way."""
    return "--group", str(subtask)


def by_subtask(
    tests: Sequence[StoredTest], count: int, *, may_be_empty: bool = False
) -> list[list[StoredTest]]:
    groups = [[test for test in tests if _subtask_of(test) == k] for k in range(1, count + 1)]
    placed = {test.name for group in groups for test in group}
    hint = _("Run duipai make --force, and start the name of a test of your own with its subtask: 2-edge.in")
    if strays := [test.name for test in tests if test.name not in placed]:
        raise ConfigError(_("These tests belong to no subtask: {names}.").format(names=listed(strays)), hint)
    if [] in groups and not may_be_empty:
        raise ConfigError(_("Subtask {name} has no tests.").format(name=groups.index([]) + 1), hint)
    return groups


def _subtask_of(test: StoredTest) -> int | None:
    found = re.match(r"([1-9]\d*)-", test.name.rpartition("/")[2])
    return int(found[1]) if found else None
