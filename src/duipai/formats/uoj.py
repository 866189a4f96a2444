"""Reads the data folder of UOJ, which `problem.conf` describes, as its built-in judger does."""

from dataclasses import replace
from pathlib import Path

from duipai.comparing.named import EXACT, STOCK_CHECKERS
from duipai.folders import Folder, entries_of
from duipai.formats.config import Setting, read_config, unsupported
from duipai.formats.expectations import ACCEPTED
from duipai.formats.pairs import unlisted_notes
from duipai.formats.problem import (
    FULL_SCORE,
    MOST_TESTS,
    ONLINE_JUDGE,
    Aggregation,
    Checker,
    Dependence,
    Problem,
    Rules,
    Solution,
    StoredTest,
    Subtask,
    Validator,
    subtask_of,
)
from duipai.i18n import _
from duipai.judging.protocols import CheckerProtocol
from duipai.model import MIB, FileIO, Limits

RULES = Rules(whole_points=True, accepted_score=FULL_SCORE, flags=(ONLINE_JUDGE,))
_EXTRA_TESTS_PENALTY = 3
_DEPENDENCES = {"packed": Dependence.ALL_PASSED, "min": Dependence.CAPS_SHARE}


def read_package(path: Path) -> Problem:
    conf, folder = _Conf(path), Folder(path.parent)
    for key in ("submit_answer", "interaction_mode", "token"):
        if conf.get(key, "off").text != "off":
            raise unsupported(key)
    if conf.get("use_builtin_judger", "off" if folder.file("judger.cpp") else "on").text != "on":
        raise unsupported("judger.cpp")
    required = tuple(filter(Path.is_file, entries_of(folder.resolve("require"))))
    has_grader = conf.get("with_implementer", "off").text == "on"
    if has_grader and not any(file.stem == "implementer" for file in required):
        message = _("The file {name} is missing.").format(name="require/implementer.cpp")
        raise conf.get("with_implementer", "").error(message, _("Add the file, or correct its name."))
    subtasks = _subtasks(conf, folder)
    validator, reference = folder.file("val.cpp"), folder.file("std.cpp")
    problem = Problem(
        "UOJ",
        folder.path,
        subtasks,
        RULES,
        validators=(Validator(validator),) if validator else (),
        files=FileIO(),
        grader=required if has_grader else (),
        solution_files=() if has_grader else required,
        notes=unlisted_notes("UOJ", folder.path, subtasks),
        solutions=(Solution(reference.name, reference, "std", (ACCEPTED,)),) if reference else (),
    )
    if (stock := conf.get("use_builtin_checker", "")).text:
        return replace(problem, comparison=stock.choice(STOCK_CHECKERS | {"bcmp": EXACT}))
    checker = replace(stock, text="chk.cpp").file_in(folder)
    return replace(problem, checker=Checker(checker, CheckerProtocol.TESTLIB))


class _Conf:
    """Holds the keys and values of `problem.conf`, where `time_limit_3` overrides `time_limit` for test 3."""

    def __init__(self, path: Path) -> None:
        self._file = path.name
        self._values: dict[str, Setting] = {}
        for number, line in enumerate(read_config(path).splitlines(), 1):
            words = [] if line.lstrip().startswith("#") else line.split()
            if len(words) % 2:
                raise Setting(path.name, number, "", "").error(
                    _("This line is not a key and its value."), _('Write it like "n_tests 10".')
                )
            for key, text in zip(words[::2], words[1::2], strict=True):
                self._values[key] = Setting(path.name, number, key, text)

    def scores(self, key: str, count: int) -> list[float]:
        """Return the points of each test or subtask. Those that state none share what is left of 100."""
        values = [self.get(key, "", number) for number in range(1, count + 1)]
        stated = [value.number() for value in values if value.text]
        share = max(FULL_SCORE - sum(stated), 0) // max(count - len(stated), 1)
        return [value.number() if value.text else share for value in values]

    def get(self, key: str, default: object, number: int | None = None) -> Setting:
        stated = self._values.get(f"{key}_{number}") or self._values.get(key)
        return stated or Setting(self._file, 1, key if number is None else f"{key}_{number}", str(default))


def _subtasks(conf: _Conf, folder: Folder) -> tuple[Subtask, ...]:
    count = conf.get("n_tests", 10).integer(1, MOST_TESTS)
    tests = [_test(conf, folder, "", number) for number in range(1, count + 1)]
    if groups := conf.get("n_subtasks", 0).integer(0, count):
        scores = conf.scores("subtask_score", groups)
        subtasks = [_subtask(conf, tests, number, scores) for number in range(1, groups + 1)]
    else:
        scores = conf.scores("point_score", count)
        tests = [replace(test, points=points) for test, points in zip(tests, scores, strict=True)]
        subtasks = [Subtask("1", sum(test.points for test in tests), tuple(tests))]
    if extras := conf.get("n_ex_tests", 0).integer(0, MOST_TESTS):
        tests = [_test(conf, folder, "ex_", number) for number in range(1, extras + 1)]
        needs = tuple(subtask.name for subtask in subtasks)
        subtasks.append(Subtask("extra", 0, tuple(tests), needs=needs, penalty=_EXTRA_TESTS_PENALTY))
    return tuple(subtasks)


def _subtask(conf: _Conf, tests: list[StoredTest], number: int, scores: list[float]) -> Subtask:
    count = len(scores)
    dependence = conf.get("subtask_type", "packed", number).choice(_DEPENDENCES)
    if count == 1 and dependence is Dependence.ALL_PASSED:
        return subtask_of("1", FULL_SCORE, tests, Aggregation.ALL_OR_NOTHING)
    start = conf.get("subtask_end", 0, number - 1).integer()
    end = conf.get("subtask_end", 0, number).integer(start + 1, len(tests)) if number < count else len(tests)
    needed = [conf.get("subtask_dependence", 0, number)]
    if needed[0].text == "many":
        needed = [conf.get(f"subtask_dependence_{number}_{k}", 0) for k in range(1, count)]
    needs = (other.integer(0, number - 1) for other in needed if other.text != "none")
    way = Aggregation.ALL_OR_NOTHING if dependence is Dependence.ALL_PASSED else Aggregation.MIN
    subtask = subtask_of(str(number), scores[number - 1], tests[start:end], way)
    return replace(subtask, needs=tuple(map(str, filter(None, needs))), dependence=dependence)


def _test(conf: _Conf, folder: Folder, prefix: str, number: int) -> StoredTest:
    def file(side: str) -> Path:
        stem, suffix = conf.get(f"{side}_pre", side), conf.get(f"{side}_suf", "txt")
        return replace(stem, text=f"{prefix}{stem.text}{number}.{suffix.text}").file_in(folder)

    seconds, memory, output = (
        conf.get(f"{name}_limit", default, -number if prefix else number).positive()
        for name, default in (("time", 1), ("memory", 256), ("output", 64))
    )
    limits = Limits(seconds, int(memory * MIB), int(output * MIB))
    return StoredTest(file("input").stem, file("input"), file("output"), limits, number=number)
