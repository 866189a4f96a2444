"""Matches inputs and answers by name alone, for loose pairs, NOI data and oj's `test/`."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from duipai.comparing.named import OJ
from duipai.folders import Folder, entries_of
from duipai.formats.noi import with_own_files
from duipai.formats.problem import Problem, StoredTest, Subtask, shared_equally
from duipai.i18n import _
from duipai.text import listed

TEST_FOLDERS = (
    "tests",
    "test",
    "testdata",
    "data",
    "testcases",
    "cases",
    "测试数据",
    "数据",
    "samples",
    "sample",
)
# `.ans` comes first: beside it, `.out` is usually what the user's own program last wrote.
_ANSWER_WORDS = ("ans", "answer", "out", "output", "ou", "ok", "a")
# Each marks an input, and has the place of the word that marks its answer between its two groups.
_INPUT_NAMES = [
    re.compile(pattern)
    for pattern in (
        r"(.*\.)(?:in|input)(\.txt|)",
        r"(.*\.)in(\.?\d+)",
        r"((?:.*[-_\d ])?)(?:input|in)([-_. ]?\d+(?:[-_]\d+)*(?:\.txt)?)",
        r"(.*\d[-_ ]?)(?:input|in)(\.txt)",
    )
]
_INPUT_FOLDERS = ("in", "input", "inputs")
_ANSWER_FOLDERS = ("ans", "answer", "answers", "out", "output", "outputs")
SAMPLE = re.compile(r"(?:sample|example|大?样例)s?(?![a-z])", re.IGNORECASE)
EXTRA_FOLDER = re.compile(r"(?:hack|extra)s?[-_ ]?(?:tests?|data|cases?|数据|\d+)?", re.IGNORECASE)
_GROUP_FOLDER = re.compile(
    rf"(?:sub(?:task)?|group|batch)[-_ ]?\d+|samples?|secret|{EXTRA_FOLDER.pattern}", re.IGNORECASE
)
_OJ_NAME = re.compile(r"(?:sample|random|hack|custom)-\d+")


def read_pairs(folder: Path) -> Problem | None:
    tests, notes = find_pairs(folder)
    if not tests:
        return None
    if folder.name == "test" and any(_OJ_NAME.fullmatch(test.name) for test in tests):
        return _oj_problem(folder, tests, notes)
    problem = Problem(_("pairs of files"), folder, shared_equally(tests), is_loose=True, notes=tuple(notes))
    problem = replace(problem, grader=interactive_lib_in(folder))
    name = folder.name
    numbered = re.compile(re.escape(name) + r"\d+", re.IGNORECASE)
    usual = [test.name for test in tests if not is_extra(test)]
    if name.lower() not in TEST_FOLDERS and usual and all(map(numbered.fullmatch, usual)):
        name = usual[0][: len(name)]
        return replace(with_own_files(problem, name), layout="NOI", noi_name=name)
    return problem


def interactive_lib_in(folder: Path) -> tuple[Path, ...]:
    """Return the grader that Luogu links with a solution, if the folder has one."""
    return tuple(filter(None, [Folder(folder).file("interactive_lib.cpp")]))


def unlisted_notes(judge: str, folder: Path, subtasks: Iterable[Subtask]) -> tuple[str, ...]:
    """Name the inputs in a package's folder that its judge does not run."""
    used = {test.input for subtask in subtasks for test in subtask.tests}
    inputs = (test.input for test in find_pairs(folder)[0] if test.input not in used)
    names = [path.relative_to(folder).as_posix() for path in inputs if isinstance(path, Path)]
    message = _("{judge} skips these inputs, for lack of an answer, a usable name or a listing: {names}.")
    return (message.format(judge=judge, names=listed(names)),) if names else ()


def is_extra(test: StoredTest) -> bool:
    """Tell whether a test was added to the usual tests, in a folder such as `hack/`."""
    folder, slash, _name = test.name.partition("/")
    return bool(slash and EXTRA_FOLDER.fullmatch(folder))


def _oj_problem(folder: Path, tests: list[StoredTest], notes: list[str]) -> Problem:
    """Make the problem of oj's layout, where an answer is optional."""
    answered = [test for test in tests if test.answer is not None] or tests
    if len(answered) < len(tests):
        names = listed([test.name for test in tests if test.answer is None])
        notes.append(_("These inputs have no answer and are left out: {names}.").format(names=names))
    return Problem("oj", folder, shared_equally(answered), comparison=OJ, is_loose=True, notes=tuple(notes))


def find_pairs(folder: Path) -> tuple[list[StoredTest], list[str]]:
    """Return the tests in natural order, and notes on what looks like part of a test but is not used."""
    files = {name.lower(): (name, path) for name, path in _files_in(folder)}
    tests = []
    for key, (name, path) in files.items():
        if candidates := _answer_names(key, files):
            answer = next((files[other][1] for other in candidates if other != key and other in files), None)
            tests.append(StoredTest(_test_name(name), path, answer))
    names = {test.name.lower() for test in tests}
    orphans = [
        name
        for key, (name, _path) in files.items()
        if (match := re.fullmatch(r"(.*\d)\.(?:out|ans)", key)) and match[1] not in names and "/" not in key
    ]
    notes = [_("These answers have no input: {names}.").format(names=listed(orphans))] if orphans else []
    if copies := _working_copies(tests):
        message = _("These inputs are left out, as a program's working files beside numbered tests: {names}.")
        notes.append(message.format(names=listed(copies)))
    tests = [test for test in tests if test.name not in copies]
    if len(tests) > 1:  # every search looks for pairs, and most find none
        from natsort import natsorted, ns

        tests = natsorted(tests, key=lambda test: test.name, alg=ns.IGNORECASE)
    return tests, notes


def _working_copies(tests: list[StoredTest]) -> list[str]:
    """Name the inputs that a program last read: `add.in` beside `add1.in`, but not beside only `add2.in`."""
    first = {match[1] for test in tests if (match := re.fullmatch(r"(.*?\D)[-_]?0*[01]", test.name))}
    return [test.name for test in tests if test.name in first]


def _files_in(folder: Path) -> Iterator[tuple[str, Path]]:
    for entry in entries_of(folder):
        if entry.is_file():
            yield entry.name, entry
        elif entry.name.lower() in _INPUT_FOLDERS + _ANSWER_FOLDERS or _GROUP_FOLDER.fullmatch(entry.name):
            yield from ((file.relative_to(folder).as_posix(), file) for file in _files_under(entry))


def _files_under(folder: Path) -> Iterator[Path]:
    for entry in entries_of(folder):
        if entry.is_file():
            yield entry
        elif not entry.is_symlink():
            yield from _files_under(entry)


def _answer_names(key: str, files: dict[str, tuple[str, Path]]) -> list[str]:
    """List the names that the answer to this file may have. A file that is no input has none."""
    folder, slash, name = key.rpartition("/")
    match = next(filter(None, (pattern.fullmatch(name) for pattern in _INPUT_NAMES)), None)
    names = [match[1] + word + match[2] for word in _ANSWER_WORDS] if match else []
    if folder in _INPUT_FOLDERS:
        return [f"{other}/{answer}" for other in _ANSWER_FOLDERS for answer in [*names, name]]
    if folder in _ANSWER_FOLDERS:
        return []
    if not names and (name.isdigit() or any(f"{key}.{word}" in files for word in ("a", "ans"))):
        names = [f"{name}.{word}" for word in _ANSWER_WORDS]
    return [folder + slash + answer for answer in names]


def _test_name(file: str) -> str:
    return re.sub(r"(?i)^(?:in|inputs?)/|(?<=.)(?:\.in(?:put)?)?(?:\.txt)?$", "", file)
