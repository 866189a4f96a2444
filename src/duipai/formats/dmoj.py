"""Reads the problem folder of DMOJ, which `init.yml` describes."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from natsort import natsorted

from duipai.comparing.comparison import Comparison
from duipai.comparing.tolerance import Tolerance
from duipai.comparing.whitespace import Spacing
from duipai.folders import Folder
from duipai.formats.archive import unpacked_in_cache, written_in_cache
from duipai.formats.config import no_limits_note, unsupported
from duipai.formats.pairs import unlisted_notes
from duipai.formats.problem import (
    ONLINE_JUDGE,
    Aggregation,
    Checker,
    Interactor,
    Problem,
    Rules,
    StoredTest,
    Subtask,
)
from duipai.formats.yaml_config import Node, read_yaml
from duipai.i18n import _
from duipai.judging.protocols import CheckerProtocol
from duipai.model import FileIO, Verdict

RULES = Rules(
    ranking=(Verdict.WA, Verdict.MLE, Verdict.ILE, Verdict.TLE, Verdict.RE, Verdict.OLE),
    flags=(ONLINE_JUDGE,),
)
_STANDARD = Comparison("DMOJ standard", Spacing.TOKENS_BY_FILLED_LINE)
_COMPARISONS = {
    "standard": _STANDARD,
    "identical": Comparison("DMOJ identical", Spacing.ANY_LINE_END),
    "rstripped": Comparison("DMOJ rstripped", Spacing.LINES),
    "unordered": Comparison("DMOJ unordered", Spacing.TOKENS, any_order=True),
}
_ERROR_MODES = {"floats": "default", "floatsabs": "absolute", "floatsrel": "relative"}
_PROTOCOLS = {"default": CheckerProtocol.EXIT_CODE, "testlib": CheckerProtocol.POLYGON}
_REFUSED = ("custom_judge", "generator", "symlinks", "output_only")
_KEYS = (
    *("archive", "test_cases", "pretest_test_cases", "checker", "interactive", "signature_grader", "file_io"),
    *("batched", "dependencies", "points", "in", "out", "generator_args", "validator", "hints", "unbuffered"),
    *(
        "output_prefix_length",
        "output_limit_length",
        "wall_time_factor",
        "binary_data",
        "short_circuit",
        "meta",
    ),
    *_REFUSED,
)
_NUMBERS = r".*?(?:(?<!\w)(?P<batch>\d+)[^\d\s]+)?(?P<case>\d+)[^\d\s]*$"
Config = Mapping[str, Node]


class _Item(NamedTuple):
    """Holds a batch, or a test outside any batch."""

    tests: list[StoredTest]
    is_batch: bool
    needs: tuple[str, ...] = ()


def read_package(path: Path) -> Problem:
    folder, notes = Folder(path.parent), list[str]()
    config = _fields(root := read_yaml(path, last_wins=True), notes)
    archive = Folder(unpacked_in_cache(config["archive"].file_in(folder))) if "archive" in config else folder
    reader = _TestReader(folder, archive, notes)
    pretests = reader.listed(config["pretest_test_cases"], config) if "pretest_test_cases" in config else []
    items = [item._replace(tests=[replace(test, points=0) for test in item.tests]) for item in pretests]
    cases = config.get("test_cases") if "archive" in config else root.at("test_cases")
    items += reader.listed(cases, config) if cases and cases.is_list else reader.matched(config)
    names = config["file_io"].entries() if "file_io" in config else {}
    given, written = (names[key].file_name() if key in names else None for key in ("input", "output"))
    problem = Problem(
        "DMOJ", folder.path, tuple(_subtasks(items)), RULES, _STANDARD, files=FileIO(given, written)
    )
    if "signature_grader" in config:
        problem = _with_grader(problem, config["signature_grader"], folder)
    if "interactive" in config:
        if config["interactive"].get("type").text != "testlib":
            raise unsupported(_("an interactor that does not use testlib"))
        problem = replace(problem, interactor=Interactor(_program(config["interactive"], folder)))
    elif "checker" in config and _checker_name(config["checker"]) == "bridged":
        stated = config["checker"].at("args")
        protocol = stated.get("type", "default").choice(_PROTOCOLS)
        problem = replace(problem, checker=Checker(_program(stated, folder), protocol))
    elif "checker" in config:
        problem = replace(problem, comparison=_comparison(config["checker"]))
    notes += [*unlisted_notes("DMOJ", archive.path, problem.subtasks), no_limits_note("DMOJ")]
    return replace(problem, notes=tuple(dict.fromkeys(notes)))


def _fields(node: Node, notes: list[str]) -> Config:
    for key, value in node.entries().items():
        # A key that ends in a plus holds Python code.
        if key.endswith("+") or (key in _REFUSED and value.text != "false"):
            raise unsupported(key)
    return node.fields(_KEYS, notes)


@dataclass(frozen=True)
class _TestReader:
    """Reads the tests, whose files lie in the problem's folder or in its archive."""

    folder: Folder
    archive: Folder
    notes: list[str]

    def listed(self, listing: Node, config: Config) -> list[_Item]:
        items = []
        for own in (_fields(node, self.notes) for node in listing.items()):
            cases = (
                [_fields(node, self.notes) for node in own["batched"].items()] if "batched" in own else [{}]
            )
            tests = [self._test({**config, **own, **case}, config) for case in cases]
            needs = own["dependencies"].words() if "dependencies" in own else ()
            items.append(_Item(tests, "batched" in own, needs))
        return items

    def matched(self, config: Config) -> list[_Item]:
        """Pair the files by the batch and case numbers in their names, where no test is listed."""
        stated = config["test_cases"].entries() if "test_cases" in config else {}
        inputs = self._numbered(stated.get("input_format"), "in")
        answers = self._numbered(stated.get("output_format"), "out")
        worth = iter(stated["case_points"].items() if "case_points" in stated else [])
        items = []
        for _number, group in groupby(natsorted(inputs), key=lambda key: key[0]):
            keys, points = list(group), next(worth, config.get("points"))
            tests = [
                StoredTest(inputs[k].stem, inputs[k], answers.get(k), points=points.number() if points else 1)
                for k in keys
            ]
            items.append(_Item(tests, bool(keys[0][1])))
        return items

    def _numbered(self, stated: Node | None, word: str) -> dict[tuple[str, str], Path]:
        """Find the inputs or the answers, by their batch and case or by their case alone."""
        pattern = _pattern(stated) if stated else re.compile(rf"(?i)(?={word}|.*\.{word}){_NUMBERS}")
        found = {}
        for path in filter(Path.is_file, self.archive.path.rglob("*")):
            if match := pattern.match(path.relative_to(self.archive.path).as_posix()):
                batch, case = (match.groupdict().get(name) or "" for name in ("batch", "case"))
                found[(batch, case) if batch else (case, "")] = path
        return found

    def _test(self, case: Config, config: Config) -> StoredTest:
        given, answer = (self._file(case[key]) if key in case else b"" for key in ("in", "out"))
        has_own_checker = case.get("checker") is not config.get("checker")
        return StoredTest(
            given.stem if isinstance(given, Path) else "-",
            given,
            answer,
            points=case["points"].number() if "points" in case else 1,
            comparison=_comparison(case["checker"]) if has_own_checker else None,
        )

    def _file(self, name: Node) -> Path:
        return name.file_in(self.folder if self.folder.file(name.text) else self.archive)


def _pattern(stated: Node) -> re.Pattern[str]:
    try:
        return re.compile(stated.text, re.IGNORECASE)
    except re.error:
        raise stated.invalid(_("Give a regular expression.")) from None


def _subtasks(items: list[_Item]) -> Iterator[Subtask]:
    """Make a subtask of each batch and of each run of other tests. Failing one worth 0 ends the judging."""
    gates: tuple[str, ...] = ()
    batches = 0
    filled = (item for item in items if item.tests)
    for (is_batch, _is_free), run in groupby(filled, lambda item: (item.is_batch, not item.tests[0].points)):
        for item in run if is_batch else [_Item([single.tests[0] for single in run], False)]:
            batches += is_batch
            worth = [test.points for test in item.tests]
            name = str(batches) if is_batch else f"{item.tests[0].name}…" if len(worth) < len(items) else ""
            points, way = (min(worth), Aggregation.MIN) if is_batch else (sum(worth), Aggregation.SUM)
            yield Subtask(name, points, tuple(item.tests), way, (*gates, *item.needs))
            gates += () if points else (name,)


def _checker_name(checker: Node) -> str:
    return checker.at("name").text if checker.is_mapping else checker.text


def _comparison(checker: Node) -> Comparison:
    name = _checker_name(checker)
    stated = checker.at("args").entries() if checker.is_mapping and "args" in checker.entries() else {}
    if name in _ERROR_MODES:
        error = 10.0 ** -(stated["precision"].integer(0, 100) if "precision" in stated else 6)
        mode = stated["error_mode"].text if "error_mode" in stated else _ERROR_MODES[name]
        tolerance = Tolerance(error * (mode != "relative"), error * (mode != "absolute"))
        return replace(_STANDARD, name=f"DMOJ {name} {error:g}", tolerance=tolerance)
    if name == "sorted" and "split_on" in stated and stated["split_on"].text == "whitespace":
        name = "unordered"
    if name not in _COMPARISONS:
        raise unsupported(f"checker: {name}")
    return _COMPARISONS[name]


def _program(stated: Node, folder: Folder) -> Path:
    if "args_format_string" in stated.entries():
        raise unsupported("args_format_string")
    files = stated.at("files")
    names = [name for name in (files.items() if files.is_list else [files]) if not name.text.endswith(".h")]
    if len(names) != 1:
        raise unsupported(_("a checker or an interactor of several sources"))
    return names[0].file_in(folder)


def _with_grader(problem: Problem, stated: Node, folder: Folder) -> Problem:
    """Link the grader as DMOJ does, which includes its header in a solution and renames a `main` there."""
    entry, header = stated.at("entry").file_in(folder), stated.at("header").file_in(folder)
    # The same text is compiled in the solution's language, whatever its own ending.
    text = b"#undef main\n#line 1\n" + entry.read_bytes()
    files = {"__grader.c": text, "__grader.cpp": text, header.name: header.read_bytes()}
    keeps_main = stated.get("allow_main").text.lower() == "true"
    flags = ("-DSIGNATURE_GRADER", "-include", header.name, *(() if keeps_main else ("-Dmain=unused_main",)))
    grader = written_in_cache(files, "grader")
    return replace(problem, grader=grader, rules=replace(RULES, flags=(*RULES.flags, *flags)))
