"""Reads a package of Polygon (Codeforces), which `problem.xml` describes."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from duipai.comparing.named import TOKENS, parse_comparison
from duipai.folders import Folder, is_inside
from duipai.formats.config import Setting, read_config, unsupported
from duipai.formats.expectations import ACCEPTED, REJECTED, TIMEOUTS, Expectation, failing_with
from duipai.formats.problem import (
    MOST_TESTS,
    ONLINE_JUDGE,
    Aggregation,
    Checker,
    GeneratorCall,
    Interactor,
    Problem,
    Rules,
    Solution,
    StoredTest,
    Subtask,
    Validator,
    shared_equally,
    with_indirect_needs,
)
from duipai.i18n import _
from duipai.judging.protocols import CheckerProtocol
from duipai.model import FileIO, Limits, Verdict

RULES = Rules(flags=(ONLINE_JUDGE,), ignores_case_of_files=True)
# The other tags, do-not-run and failed, declare nothing that a solution could meet.
_TAGS = {
    "main": ACCEPTED,
    "accepted": ACCEPTED,
    "rejected": REJECTED,
    "wrong-answer": failing_with([Verdict.WA]),
    "presentation-error": failing_with([Verdict.WA]),
    "runtime-error": failing_with([Verdict.RE]),
    "memory-limit-exceeded": failing_with([Verdict.MLE]),
    "time-limit-exceeded": failing_with(TIMEOUTS),
    "time-limit-exceeded-or-accepted": Expectation(permitted=TIMEOUTS | {Verdict.AC}),
    "time-limit-exceeded-or-memory-limit-exceeded": failing_with(TIMEOUTS | {Verdict.MLE}),
}
_LINE = "{duipai}line"  # the attribute in which each element keeps its position


def read_package(path: Path) -> Problem:
    return _Package(path).problem()


class _Package:
    """Holds the parsed `problem.xml`, and the folder that its paths are counted from."""

    def __init__(self, path: Path) -> None:
        self.name = path.name
        self.folder = Folder(path.parent)
        self.root = _parse(read_config(path), path.name)
        self.generators = {
            Path(source.get("path", "")).stem: source
            for source in self.root.iterfind("files/executables/*/source")
        }

    def problem(self) -> Problem:
        judging = self._child(self.root, "judging")
        if judging.get("run-count", "1") != "1":
            raise unsupported("run-count")
        testset = judging.find("testset[@name='tests']")
        subtasks = self._subtasks(self._child(judging, "testset") if testset is None else testset)
        has_points = any(subtask.points for subtask in subtasks)
        tests = sorted((test for subtask in subtasks for test in subtask.tests), key=lambda test: test.number)
        interactor = self._source("assets/interactor")
        validator = self._source("assets/validators/validator")
        resources = self.root.findall("files/resources/file")
        names = (self._attribute(file, "path") for file in resources)
        linked = (file for file in resources if file.find("assets/asset[@name='solution']") is not None)
        problem = Problem(
            "Polygon",
            self.folder.path,
            with_indirect_needs(subtasks) if has_points else shared_equally(tests),
            RULES,
            comparison=TOKENS,
            interactor=Interactor(interactor) if interactor else None,
            validators=(Validator(validator),) if validator else (),
            reference=self._source("assets/solutions/solution[@tag='main']"),
            files=FileIO(self._file_name(judging, "input-file"), self._file_name(judging, "output-file")),
            judge_files=tuple(name.file_in(self.folder) for name in names if self.folder.file(name.text)),
            grader=tuple(self._attribute(file, "path").file_in(self.folder) for file in linked),
            solutions=tuple(self._solutions(subtasks)),
        )
        return self._with_checker(problem, judging, has_points)

    def _solutions(self, groups: tuple[Subtask, ...]) -> Iterator[Solution]:
        """Yield the solutions with their tags. An extra tag is about one group of tests."""
        tests = {group.name: frozenset(test.name for test in group.tests) for group in groups}
        for element in self.root.iterfind("assets/solutions/solution[source]"):
            tag, name = element.get("tag", ""), self._attribute(self._child(element, "source"), "path")
            extras = [
                replace(_TAGS[extra.attrib["tag"]], tests=tests[extra.attrib["group"]])
                for extra in element.iterfind("extra-tags/extra-tag")
                if extra.get("tag") in _TAGS and extra.get("group") in tests
            ]
            if tag in _TAGS and self.folder.file(name.text):
                source = name.file_in(self.folder)
                yield Solution(source.name, source, tag, (_TAGS[tag], *extras))

    def _with_checker(self, problem: Problem, judging: Element, has_points: bool) -> Problem:
        checker = self._child(self.root, "assets/checker")
        name = checker.get("name", "")
        if name.startswith("std::") and not problem.interactor and (stock := parse_comparison(name)):
            return replace(problem, comparison=stock)
        source = self._source("assets/checker") or self.folder.file("check.cpp")
        path = self._attribute(self._child(checker, "source"), "path")
        in_percent = judging.get("treat-points-from-checker-as-percent") == "true"
        protocol = CheckerProtocol.POLYGON_PERCENT if in_percent else CheckerProtocol.POLYGON
        rules = replace(RULES, refuses_points=not (in_percent or has_points))
        return replace(problem, checker=Checker(source or path.file_in(self.folder), protocol), rules=rules)

    def _subtasks(self, testset: Element) -> tuple[Subtask, ...]:
        elements = testset.findall("tests/test")
        count = len(elements) or self._text(testset, "test-count").integer(0, MOST_TESTS)
        elements = elements or [Element("test")] * count
        limits = Limits(
            self._text(testset, "time-limit").number(1) / 1000, self._text(testset, "memory-limit").integer(1)
        )
        tests = [self._test(testset, element, number, limits) for number, element in enumerate(elements, 1)]
        described = {group.get("name"): group for group in testset.iterfind("groups/group")}
        groups: dict[str, list[StoredTest]] = {}
        for element, test in zip(elements, tests, strict=True):
            groups.setdefault(element.get("group", ""), []).append(test)
        return tuple(self._group(name, groups[name], described.get(name, Element(""))) for name in groups)

    def _group(self, name: str, tests: list[StoredTest], group: Element) -> Subtask:
        needs = tuple(other.get("group", "") for other in group.iterfind("dependencies/dependency"))
        points = sum(test.points for test in tests)
        if group.get("points-policy") != "complete-group":
            return Subtask(name, points, tuple(tests), Aggregation.SUM, needs)
        points = self._points(group) or points
        return Subtask(name, points, tuple(replace(t, points=points) for t in tests), Aggregation.MIN, needs)

    def _test(self, testset: Element, element: Element, number: int, limits: Limits) -> StoredTest:
        given, answer = (
            self._numbered(testset, f"{kind}-path-pattern", number) for kind in ("input", "answer")
        )
        recipe = (
            self._recipe(element) if "cmd" in element.attrib and not self.folder.file(given.text) else None
        )
        group = ("--group", element.attrib["group"]) if "group" in element.attrib else ()
        return StoredTest(
            str(number),
            b"" if recipe else given.file_in(self.folder),
            self.folder.file(answer.text),
            limits,
            self._points(element),
            number,
            validator_arguments=("--testset", testset.get("name", "tests"), *group),
            recipe=recipe,
        )

    def _recipe(self, element: Element) -> GeneratorCall:
        command = self._attribute(element, "cmd")
        try:
            name, *arguments = shlex.split(command.text)
            source = self.generators[name.removesuffix(".exe")]
        except KeyError, ValueError:
            raise command.invalid(
                _("Start it with a generator of the package, or use the full package.")
            ) from None
        output = self._attribute(element, "from-file")
        generator = self._attribute(source, "path").file_in(self.folder)
        return GeneratorCall(generator, tuple(arguments), output.file_name() if output.text else None)

    def _numbered(self, testset: Element, key: str, number: int) -> Setting:
        pattern = self._text(testset, key)
        if not re.fullmatch(r"[^%]*%0?\d?d[^%]*", pattern.text, re.ASCII):
            raise pattern.invalid(_("Give a pattern such as {example}.").format(example="tests/%02d"))
        if not is_inside(self.folder.resolve(pattern.text), self.folder.path):
            raise pattern.invalid(_("A package can only use files in its own folder."))
        return replace(pattern, text=pattern.text % number)

    def _source(self, path: str) -> Path | None:
        source = self.root.find(f"{path}/source")
        if source is None:
            return None
        name = self._attribute(source, "path")
        # An absent interactor would turn the problem into another one; the rest may not be needed.
        return name.file_in(self.folder) if "interactor" in path or self.folder.file(name.text) else None

    def _file_name(self, judging: Element, key: str) -> str | None:
        name = self._attribute(judging, key)
        return None if name.text in ("", "stdin", "stdout") else name.file_name()

    def _points(self, element: Element) -> float:
        return self._attribute(element, "points").number() if "points" in element.attrib else 0

    def _child(self, parent: Element, path: str) -> Element:
        child = parent.find(path)
        if child is None:
            raise self._attribute(parent, path).error(
                _("The element {name} is missing.").format(name=path), _("Download the package again.")
            )
        return child

    def _text(self, parent: Element, path: str) -> Setting:
        child = self._child(parent, path)
        return replace(self._attribute(child, path), text=(child.text or "").strip())

    def _attribute(self, element: Element, key: str) -> Setting:
        return Setting(self.name, int(element.get(_LINE, 1)), key, element.get(key, "").strip())


def _parse(text: str, file: str) -> Element:
    builder, parser = TreeBuilder(), expat.ParserCreate()

    def refuse_entities(*_details: object) -> None:
        raise expat.ExpatError("entity declaration")

    parser.StartElementHandler = lambda tag, attributes: builder.start(
        tag, attributes | {_LINE: str(parser.CurrentLineNumber)}
    )
    parser.EndElementHandler = builder.end
    parser.CharacterDataHandler = builder.data
    parser.EntityDeclHandler = refuse_entities
    try:
        parser.Parse(text.lstrip(), True)
    except expat.ExpatError as error:
        raise Setting(file, parser.CurrentLineNumber, "", "").error(
            _("This is not valid XML: {reason}.").format(reason=error), _("Download the package again.")
        ) from error
    return builder.close()
