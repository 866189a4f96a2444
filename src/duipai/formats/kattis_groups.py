"""Reads the tree of test groups under a Kattis package's `data/`, and turns it into subtasks."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import Enum, auto
from pathlib import Path

from duipai.comparing.named import kattis_default
from duipai.errors import ConfigError
from duipai.folders import Folder, entries_of
from duipai.formats.config import read_config, unsupported
from duipai.formats.kattis_constants import Constants
from duipai.formats.problem import FULL_SCORE, Aggregation, StoredTest, Subtask, subtask_of
from duipai.formats.yaml_config import Node, parse_yaml
from duipai.i18n import _
from duipai.model import Limits

_GROUP_FILES = ("testdata.yaml", "test_group.yaml")
_OWN_KEYS = ("max_score", "score_aggregation", "require_pass")  # which are not inherited
_LEGACY_KEYS = ("on_reject", "grading", "grader_flags", "accept_score", "reject_score", "range")
_KEYS = (
    *_OWN_KEYS,
    *_LEGACY_KEYS,
    *("input_validator_flags", "output_validator_flags", "input_validator_args", "output_validator_args"),
    *("args", "static_validator_args", "static_validation_score", "input_visualizer_args"),
    *("output_visualizer_args", "full_feedback", "hint", "description", "score_mode"),
)
_MOST_DEPTH = 16


class Scorer(Enum):
    """Says what gives the points in the legacy format."""

    KATTIS = auto()  # each accepted test earns `accept_score`
    DOMJUDGE = auto()  # a group earns `accept_score` once, and without that key the validator scores
    VALIDATOR = auto()


@dataclass(frozen=True)
class Group:
    """Holds a folder of tests, with its own and its inherited settings."""

    name: str
    config: Mapping[str, Node]
    tests: list[StoredTest]
    groups: list[Group]

    @property
    def all_tests(self) -> list[StoredTest]:
        inner = [test for group in self.groups for test in group.all_tests]
        return sorted(self.tests + inner, key=lambda test: test.name.split("/"))

    def words(self, key: str) -> tuple[str, ...]:
        return self.config[key].words() if key in self.config else ()


@dataclass(frozen=True)
class GroupReader:
    """Reads the groups and tests under `data/`."""

    data: Path
    limits: Limits
    flags: tuple[str, ...]  # for the output validator
    has_validator: bool
    constants: Constants
    notes: list[str]

    def read(self) -> Group:
        config = self._config(self.data, _GROUP_FILES, {})
        places = filter(None, map(Folder(self.data).find, ("sample", "secret")))
        return Group("", config, [], [self._group(place, config) for place in places])

    def _group(self, path: Path, inherited: Mapping[str, Node]) -> Group:
        if len(path.relative_to(self.data).parts) > _MOST_DEPTH:
            raise unsupported(_("test groups nested more than {most} deep").format(most=_MOST_DEPTH))
        config = self._config(path, _GROUP_FILES, inherited)
        entries, folder = entries_of(path), Folder(path)
        if any(entry.suffix == ".files" for entry in entries):
            raise unsupported(".files")
        tests = [self._test(entry, folder, config) for entry in entries if entry.suffix.lower() == ".in"]
        groups = [self._group(entry, config) for entry in entries if entry.is_dir()]
        return Group(self._name(path), config, tests, groups)

    def _test(self, path: Path, folder: Folder, inherited: Mapping[str, Node]) -> StoredTest:
        has_own = (path.parent / f"{path.stem}.yaml").is_file()
        config = self._config(path.parent, (f"{path.stem}.yaml",), inherited) if has_own else inherited
        if "args" in config and config["args"].words():
            raise unsupported("args")
        stated = config.get("output_validator_args") or config.get("output_validator_flags")
        flags = self.flags + (stated.words() if stated else ())
        try:
            comparison = kattis_default(flags) if stated and not self.has_validator else None
        except ConfigError as error:
            raise stated.error(error.message, error.hint) if stated else error from None
        for_input = config.get("input_validator_args") or config.get("input_validator_flags")
        by_name = for_input.entries() if for_input and for_input.is_mapping else {}
        return StoredTest(
            self._name(path.with_suffix("")),
            path,
            folder.file(f"{path.stem}.ans"),
            self.limits,
            config["accept_score"].number() if "accept_score" in config else 1,
            comparison=comparison,
            checker_arguments=flags if self.has_validator else (),
            validator_arguments=for_input.words() if for_input and not for_input.is_mapping else (),
            named_validator_arguments=tuple((name, node.words()) for name, node in by_name.items()),
        )

    def _config(self, path: Path, names: tuple[str, ...], inherited: Mapping[str, Node]) -> dict[str, Node]:
        file = next(filter(None, map(Folder(path).file, names)), None)
        own = {}
        if file:
            text = self.constants.in_text(read_config(file).encode()).decode()
            own = parse_yaml(text, f"data/{self._name(file)}", last_wins=True).fields(_KEYS, self.notes)
        return {key: node for key, node in inherited.items() if key not in _OWN_KEYS} | own

    def _name(self, path: Path) -> str:
        return path.relative_to(self.data).as_posix()


def scored_subtasks(data: Group, is_legacy: bool, scorer: Scorer) -> tuple[Subtask, ...]:
    # The drafts between the two formats kept the old keys.
    if is_legacy or any(key in group.config for group in data.groups for key in _LEGACY_KEYS):
        return tuple(_legacy_subtasks(data, (), scorer))
    return tuple(subtask for group in data.groups for subtask in _subtasks(group))


def _subtasks(group: Group) -> list[Subtask]:
    if group.name.lower() == "sample":
        return [_uniform(group, 0, Aggregation.SUM)] if group.all_tests else []
    way = _aggregation(group, Aggregation.SUM)
    inner = [child for child in group.groups if any(key in child.config for key in _OWN_KEYS)]
    if way is Aggregation.MIN or not inner:
        return [_uniform(group, _max_score(group, FULL_SCORE), way)]
    subtasks = [
        _uniform(child, _max_score(child), _aggregation(child, Aggregation.MIN)) for child in group.groups
    ]
    return [replace(subtask, needs=subtask.needs + group.words("require_pass")) for subtask in subtasks]


def _aggregation(group: Group, default: Aggregation) -> Aggregation:
    ways = {"pass-fail": Aggregation.MIN, "min": Aggregation.MIN, "sum": Aggregation.SUM}
    return group.config["score_aggregation"].choice(ways) if "score_aggregation" in group.config else default


def _max_score(group: Group, default: float | None = None) -> float:
    stated = group.config.get("max_score")
    if stated and stated.text != "unbounded":
        return stated.number()
    if stated or default is None:
        raise unsupported(_("a score without an upper bound"))
    return default


def _uniform(group: Group, points: float, way: Aggregation) -> Subtask:
    return replace(subtask_of(group.name, points, group.all_tests, way), needs=group.words("require_pass"))


def _legacy_subtasks(group: Group, needs: tuple[str, ...], scorer: Scorer) -> list[Subtask]:
    """Make several subtasks of a group that adds up its subgroups, and one subtask of any other."""
    if "custom" in group.words("grading") or any(word.strip("0.") for word in group.words("reject_score")):
        raise unsupported(_("a custom grader, or points for a failed test"))
    if not group.groups or _legacy_way(group) != "sum":
        return [replace(_legacy_subtask(group, scorer), needs=needs)] if group.all_tests else []
    subtasks = _legacy_subtasks(replace(group, groups=[]), needs, scorer)
    for child in group.groups:
        earlier = tuple(subtask.name for subtask in subtasks) if _breaks(group) else ()
        if child.name == "sample" and "ignore_sample" in group.words("grader_flags"):
            ignored = replace(_uniform(child, 0, Aggregation.SUM), advisory=True)
            subtasks += [ignored] if ignored.tests else []
        else:
            subtasks += _legacy_subtasks(child, needs + earlier, scorer)
    return subtasks


def _legacy_subtask(group: Group, scorer: Scorer) -> Subtask:
    way, tests = _legacy_way(group), group.all_tests
    bound = (group.words("range") or ("inf",))[-1]
    as_domjudge = scorer is Scorer.DOMJUDGE and way == "sum" and not group.groups
    if as_domjudge and "accept_score" in group.config:
        return _uniform(group, group.config["accept_score"].number(), Aggregation.MIN)
    validator_scores = scorer is Scorer.VALIDATOR or (as_domjudge and "inf" not in bound)
    if any(_legacy_way(child) != way for child in group.groups) or (
        way == "avg" and (group.groups or validator_scores)
    ):
        raise unsupported(_("the grader flags of the group {name}").format(name=group.name or "data"))
    aggregation = Aggregation.SUM if way == "avg" else Aggregation(way)
    if validator_scores:
        if "inf" in bound:
            raise unsupported(_("a score without an upper bound"))
        subtask = _uniform(group, replace(group.config["range"], text=bound).number(), aggregation)
    else:
        worth = [test.points / (len(tests) if way == "avg" else 1) for test in tests]
        points = min(worth) if way == "min" else max(worth) if way == "max" else sum(worth)
        scored = tuple(replace(test, points=share) for test, share in zip(tests, worth, strict=True))
        subtask = Subtask(group.name, points, scored, aggregation)
    return replace(subtask, stops_at_failure=_breaks(group))


def _legacy_way(group: Group) -> str:
    ways = [word for word in group.words("grader_flags") if word in ("sum", "avg", "min", "max")]
    return ways[-1] if ways else "sum"


def _breaks(group: Group) -> bool:
    stated = group.config.get("on_reject")
    return stated.choice({"break": True, "continue": False}) if stated else True
