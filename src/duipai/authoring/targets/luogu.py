"""Writes Luogu's test data, which is a flat zip with `config.yml`."""

from collections.abc import Iterator
from functools import partial

from duipai.authoring.embed import encoded
from duipai.authoring.judges import cpp_judge
from duipai.authoring.material import Material
from duipai.authoring.package import BUNDLED, Package, Target, as_yaml, files_of, whole_points
from duipai.comparing.named import HYDRO_DEFAULT, LINES
from duipai.data import Data, size_of
from duipai.errors import ConfigError
from duipai.i18n import _, in_a_list
from duipai.model import MIB

_MOST_PACKED_MIB, _MOST_UNPACKED_MIB = 50, 100
_BY_DEFAULT = (LINES, HYDRO_DEFAULT)


def _package(material: Material) -> Package:
    files: dict[str, Data] = {}
    config: dict[str, object] = {}
    subtasks = material.problem.subtasks
    for number, (subtask, total) in enumerate(
        zip(subtasks, whole_points([each.points for each in subtasks]), strict=True), 1
    ):
        points = [test.points for test in subtask.tests]
        # A subtask that is all or nothing takes the lowest score of its tests.
        scores = [total] * len(points) if subtask.aggregation in BUNDLED else whole_points(points, total)
        for test, score in zip(subtask.tests, scores, strict=True):
            name = len(config) + 1
            files |= files_of(test, f"{name}.in", f"{name}.out")
            config[f"{name}.in"] = {
                "timeLimit": max(1, round(test.limits.cpu_seconds * 1000)),
                "memoryLimit": test.limits.memory_bytes // 1024,
                "score": score,
                "subtaskId": number if material.has_subtasks else 0,
            }
    if not material.compares_as(*_BY_DEFAULT):
        opening = "" if material.problem.checker else '#define JUDGES_TESTLIB "testlib.h"\n'
        files["checker.cpp"] = encoded(opening + cpp_judge(material, with_testlib=False))
    _require_within(sum(map(size_of, files.values())), _MOST_UNPACKED_MIB)
    return Package(
        {"config.yml": as_yaml(config), **files},
        list(_left_to_do(material)),
        partial(_require_within, most_mib=_MOST_PACKED_MIB),
        cpp14_judge="Luogu",
        is_scored_on_site=any(subtask.aggregation in BUNDLED for subtask in subtasks),
    )


def _require_within(size: int, most_mib: int) -> None:
    if size > most_mib * MIB:
        message = _("Luogu takes at most {packed} MB of tests when zipped, and {unpacked} MB unzipped.")
        raise ConfigError(
            message.format(packed=_MOST_PACKED_MIB, unpacked=_MOST_UNPACKED_MIB),
            _("Make fewer or smaller tests."),
        )


def _left_to_do(material: Material) -> Iterator[str]:
    if not material.compares_as(*_BY_DEFAULT):
        yield _("On Luogu, give the problem the tag Special Judge, or its checker is not run.")
    subtasks = enumerate(material.problem.subtasks, 1)
    if bundled := [str(number) for number, subtask in subtasks if subtask.aggregation in BUNDLED]:
        yield _("On Luogu, set these subtasks to take the lowest score: {names}.").format(
            names=in_a_list(bundled)
        )


TARGET = Target("Luogu", _package, has_limits_per_test=True)
