"""Reads what a Kattis package declares about its solutions: by folder, in `submissions.yaml` or in a tag."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

from duipai.data import head_of
from duipai.folders import Folder, entries_of
from duipai.formats.expectations import ACCEPTED, REJECTED, TIMEOUTS, Expectation, failing_with
from duipai.formats.problem import Solution
from duipai.formats.yaml_config import Node, read_yaml
from duipai.i18n import _
from duipai.model import Verdict
from duipai.toolchains.locate import Source

_NOT_PROGRAMS = (".h", ".hpp", ".md", ".txt", ".yaml", ".disabled")
_AC, _CE, _OLE = (frozenset({verdict}) for verdict in (Verdict.AC, Verdict.CE, Verdict.OLE))
_WA, _RTE = frozenset({Verdict.WA, Verdict.OLE}), frozenset({Verdict.RE, Verdict.MLE})
_VERDICTS = {"AC": _AC, "WA": _WA, "TLE": TIMEOUTS, "RTE": _RTE}
_FAILING_FOLDERS = {
    "wrong_answer": _WA,
    "time_limit_exceeded": TIMEOUTS,
    "run_time_error": _RTE,
    "brute_force": TIMEOUTS | _RTE,
}
_OTHER_FOLDERS = {
    "accepted": ACCEPTED,
    "rejected": REJECTED,
    "partially_accepted": Expectation(loses_points=True),
    "compiler_error": Expectation(overall=_CE),
}
_DOMJUDGE_VERDICTS = {
    **{name.upper(): verdicts for name, verdicts in _FAILING_FOLDERS.items()},
    "ACCEPTED": _AC,
    "CORRECT": _AC,
    "TIMELIMIT": TIMEOUTS,
    "RUN_ERROR": _RTE,
    "NO_OUTPUT": _WA,
    "OUTPUT_LIMIT": _OLE,
    "COMPILER_ERROR": _CE,
}
_TAG = re.compile(rb"@EXPECTED_(?:RESULTS|SCORE)@:[ \t]*([\w., \t-]+)")
_PYTHON2 = re.compile(rb"#!.*python2")
_TAGGED_BYTES = 1 << 16
_KEYS = (
    *("permitted", "required", "score", "judge_message", "message", "use_for_time_limit"),
    *("language", "main_file", "entrypoint", "authors", "model_solution"),
)
_MOST_PATTERNS = 10_000


def read_solutions(package: Folder, tests: Sequence[str], is_legacy: bool) -> Iterator[Solution]:
    """Yield each file or folder under `submissions/*/`. `tests` holds the names of the package's tests."""
    file = package.file("submissions/submissions.yaml")
    rules = read_yaml(file, last_wins=True).entries() if file else {}
    patterns = {key: _expanded(rule) for key, rule in rules.items()}
    for path in _programs_of(package):
        folder, name = path.parent.name, f"{path.parent.name}/{path.name}"
        own = [rule for key, rule in rules.items() if _matches(patterns[key], name)]
        stated = [each for rule in own for each in _by_rule(rule, tests)]
        expectations = (*_by_folder(folder, is_legacy), *stated, *_by_tags(path))
        mains = [rule.at("main_file") for rule in own if "main_file" in rule.entries() and path.is_dir()]
        source = mains[0].file_in(Folder(path)) if mains else path
        is_python2 = source.is_file() and _PYTHON2.match(head_of(source, _TAGGED_BYTES))
        yield Solution(
            name, Source(name, source, tool="python2" if is_python2 else None), folder, expectations
        )


def has_score_tags(package: Folder) -> bool:
    """Tell whether a solution declares its score in a comment, which only DOMjudge reads."""
    return any(tag.score for path in _programs_of(package) for tag in _by_tags(path))


def programs_in(folder: Path) -> list[Path]:
    return [entry for entry in entries_of(folder) if entry.suffix.lower() not in _NOT_PROGRAMS]


def _programs_of(package: Folder) -> list[Path]:
    return [path for folder in entries_of(package.resolve("submissions")) for path in programs_in(folder)]


def _by_folder(name: str, is_legacy: bool) -> Iterator[Expectation]:
    if verdicts := _FAILING_FOLDERS.get(name):
        # The judges of the legacy format look only at the first failure.
        yield Expectation(overall=verdicts) if is_legacy else failing_with(verdicts)
    elif name in _OTHER_FOLDERS:
        yield _OTHER_FOLDERS[name]


def _by_rule(rule: Node, tests: Sequence[str]) -> Iterator[Expectation]:
    """Yield what one entry of `submissions.yaml` says of all tests, and then of the groups that it names."""
    yield _expectation(rule.entries())
    groups = {str(group) for test in tests for group in PurePosixPath(test).parents[:-1]}
    for inner in (node for key, node in rule.entries().items() if key not in _KEYS):
        if not inner.is_mapping:
            raise inner.unknown_key(_KEYS)
        stated, patterns = _expectation(inner.entries()), _expanded(inner)
        yield replace(stated, score=None, tests=frozenset(test for test in tests if _matches(patterns, test)))
        for group in sorted(groups) if stated.score else ():
            if any(map(PurePosixPath(group).full_match, patterns)):
                members = frozenset(test for test in tests if test.startswith(f"{group}/"))
                yield Expectation(score=stated.score, tests=members)


def _expectation(rule: Mapping[str, Node]) -> Expectation:
    def verdicts(key: str) -> frozenset[Verdict]:
        words = rule[key].words() if key in rule else ()
        return frozenset().union(*(replace(rule[key], text=word).choice(_VERDICTS) for word in words))

    words = rule["score"].words() if "score" in rule else ()
    bounds = [replace(rule["score"], text=word).number() for word in words]
    message = rule.get("judge_message") or rule.get("message")
    return Expectation(
        verdicts("permitted"),
        verdicts("required"),
        score=(min(bounds), max(bounds)) if bounds else None,
        message=message.text if message else "",
    )


def _by_tags(program: Path) -> Iterator[Expectation]:
    """Read the comments such as `@EXPECTED_RESULTS@: CORRECT, TIMELIMIT` that DOMjudge checks."""
    files = filter(Path.is_file, entries_of(program) or [program])
    for tag in dict.fromkeys(tag for file in files for tag in _TAG.findall(head_of(file, _TAGGED_BYTES))):
        if score := re.match(rb"\d+(?:\.\d+)?", tag):
            yield Expectation(score=(float(score[0]), float(score[0])))
        else:
            words = re.findall(r"\w+", tag.decode().upper().replace("-", "_"))
            yield Expectation(overall=frozenset().union(*(_DOMJUDGE_VERDICTS.get(w, ()) for w in words)))


def _expanded(rule: Node) -> list[str]:
    """Expand the braces in a key, so that `a.{py,cpp}` gives `a.py` and `a.cpp`."""
    patterns = [rule.key]
    for pattern in patterns:
        if braces := re.search(r"\{([^{}]*)\}", pattern):
            start, end = braces.span()
            patterns += [pattern[:start] + word + pattern[end:] for word in braces[1].split(",")]
        if len(patterns) > _MOST_PATTERNS:
            message = _("This pattern stands for more than {most:,} names.").format(most=_MOST_PATTERNS)
            raise rule.error(message, _("Use * in place of some braces."))
    return [pattern for pattern in patterns if "{" not in pattern]


def _matches(patterns: Sequence[str], name: str) -> bool:
    """Tell whether a pattern matches this path or a folder above it."""
    path = PurePosixPath(name)
    return any(place.full_match(pattern) for place in (path, *path.parents[:-1]) for pattern in patterns)
