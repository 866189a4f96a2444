"""Luogu's test data: a flat zip with `config.yml`."""

from collections.abc import Iterator
from functools import partial

from duipai.authoring.embed import encoded
from duipai.authoring.judges import cpp_judge
from duipai.authoring.package import Material, Package, as_yaml, files_of, refuse_files, refuse_interaction
from duipai.authoring.quotas import even_shares
from duipai.comparing.named import LINES
from duipai.data import Data, size_of
from duipai.errors import ConfigError
from duipai.i18n import _
from duipai.model import MIB, Role

_MOST_PACKED_MIB, _MOST_UNPACKED_MIB = 50, 100


def package(material: Material) -> Package:
    refuse_files(material.settings, "Luogu")
    refuse_interaction(material.workspace, "Luogu")
    limits = material.settings.limits()
    files: dict[str, Data] = {}
    config: dict[str, object] = {}
    for number, subtask, tests in material.groups:
        # A subtask that is all or nothing takes the lowest score of its tests.
        scores = (
            [subtask.score] * len(tests) if subtask.all_or_nothing else even_shares(subtask.score, len(tests))
        )
        for test, score in zip(tests, scores, strict=True):
            name = len(config) + 1
            files |= files_of(test, f"{name}.in", f"{name}.out")
            config[f"{name}.in"] = {
                "timeLimit": max(1, round(limits.cpu_seconds * 1000)),
                "memoryLimit": limits.memory_bytes // 1024,
                "score": score,
                "subtaskId": number if material.settings.subtasks else 0,
            }
    if not material.compares_as(LINES):
        opening = "" if material.has(Role.CHECKER) else '#define JUDGES_TESTLIB "testlib.h"\n'
        files["checker.cpp"] = encoded(opening + cpp_judge(material, with_testlib=False))
    _require_within(sum(map(size_of, files.values())), _MOST_UNPACKED_MIB)
    return Package(
        {"config.yml": as_yaml(config), **files},
        list(_left_to_do(material)),
        partial(_require_within, most_mib=_MOST_PACKED_MIB),
        cpp14_judge="Luogu",
    )


def _require_within(size: int, most_mib: int) -> None:
    if size > most_mib * MIB:
        message = _("Luogu takes at most {packed} MB of tests when zipped, and {unpacked} MB unzipped.")
        raise ConfigError(
            message.format(packed=_MOST_PACKED_MIB, unpacked=_MOST_UNPACKED_MIB),
            _("Make fewer or smaller tests."),
        )


def _left_to_do(material: Material) -> Iterator[str]:
    if not material.compares_as(LINES):
        yield _("On Luogu, give the problem the tag Special Judge, or its checker is not run.")
    if bundled := [str(group.number) for group in material.groups if group.subtask.all_or_nothing]:
        yield _("On Luogu, set these subtasks to take the lowest score: {names}.").format(
            names=", ".join(bundled)
        )
