"""Reads `!test.ini`, which holds the settings of Timus TESTER."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import count, takewhile
from pathlib import Path

from duipai.comparing.named import TIMUS_CHAR, TIMUS_TOKEN, timus_float
from duipai.errors import ConfigError, suggest
from duipai.folders import Folder
from duipai.formats.config import Setting, read_config
from duipai.formats.problem import ONLINE_JUDGE, Checker, Problem, Rules, StoredTest, Subtask, shared_equally
from duipai.i18n import _, in_a_list
from duipai.judging.protocols import CheckerProtocol
from duipai.model import MIB, FileIO, Limits

INI_NAME = "!test.ini"
TEMPLATE = {
    "RunProgram": "a.exe",
    "TestInput": r"tests\00",
    "TestAnswer": r"tests\00.ans",
    "TestNumber": "Auto",
    "TimeLimit": "1.0",
    "MemoryLimit": "64.0",
    "Checker": "#token",
    "HideCheckerOutput": "No",
    "HideProgramOutput": "Yes",
    "GenAnswers": "Auto",
    "Interrupt": "Yes",
    "Pause": "Yes",
    "InputFile": "input.txt",
    "OutputFile": "output.txt",
}
NO_LIMITS = Limits(cpu_seconds=7 * 24 * 3600, memory_bytes=1 << 40)
_SCORE_KEYS = ("ScorePerTest", "ScoreAccepted")
_SWITCH = {"Yes": True, "No": False, "1": True, "0": False}


class AnswerWriting(Enum):
    """Says which answers TESTER writes from the program's output."""

    NONE = auto()
    MISSING = auto()
    ALL = auto()


@dataclass(frozen=True)
class TesterSettings:
    """Holds the problem of a `!test.ini`, and how TESTER shows and stops its run."""

    problem: Problem
    program: str
    answer_paths: tuple[Path, ...]  # for each test, whether it exists or not
    answer_writing: AnswerWriting
    hide_checker_output: bool
    hide_program_output: bool
    interrupt: bool
    pause: bool
    scored: bool


def read_package(path: Path) -> Problem:
    """Read the problem of a `!test.ini`. With standard streams, it is built as on the Timus site."""
    problem = read_timus(path, path.parent).problem
    flags = (ONLINE_JUDGE,) if problem.files == FileIO() else ()
    return replace(problem, rules=replace(problem.rules, flags=flags, ignores_case_of_files=True))


def read_timus(path: Path, base: Path) -> TesterSettings:
    """Read all of TESTER's settings. The paths in the file are taken from `base`."""
    values = parse_ini(read_config(path), path.name)
    folder = Folder(base)
    notes: list[str] = []
    inputs = _inputs(values, folder, notes)
    answer_paths = tuple(
        folder.resolve(_numbered(values["TestAnswer"], k)) for k in range(1, len(inputs) + 1)
    )
    if answer_paths[0] == inputs[0]:
        raise values["TestAnswer"].invalid(_("The answers need other names than the inputs."))
    limits = _limits(values)
    tests = [
        StoredTest(str(number), given, answer if answer.is_file() else None, limits, number=number)
        for number, (given, answer) in enumerate(zip(inputs, answer_paths, strict=True), 1)
    ]
    problem = Problem("Timus TESTER", base, shared_equally(tests), files=_files(values), notes=tuple(notes))
    scored = any(key in values for key in _SCORE_KEYS)
    writing = {word: AnswerWriting.ALL if on else AnswerWriting.NONE for word, on in _SWITCH.items()}
    return TesterSettings(
        _with_checker(_with_scores(problem, values) if scored else problem, values["Checker"], folder),
        values["RunProgram"].text,
        answer_paths,
        values["GenAnswers"].choice(writing | {"Auto": AnswerWriting.MISSING}),
        values["HideCheckerOutput"].choice(_SWITCH),
        values["HideProgramOutput"].choice(_SWITCH),
        values["Interrupt"].choice(_SWITCH),
        values["Pause"].choice(_SWITCH),
        scored,
    )


def parse_ini(text: str, file: str) -> dict[str, Setting]:
    keys = {key.casefold(): key for key in (*TEMPLATE, *_SCORE_KEYS)}
    values: dict[str, Setting] = {}
    for number, line in enumerate(text.splitlines(), 1):
        if not (setting := line.partition(";")[0].strip().strip("\x1a")) or setting.startswith("#"):
            continue
        name, _equals, written = map(str.strip, setting.partition("="))
        value = Setting(file, number, keys.get(name.casefold(), name), written)
        if not name or not written:
            raise value.error(_('This line is not "Key = value".'), _('Start a comment with ";".'))
        if name.casefold() not in keys:
            raise value.unknown_key(keys.values())
        if value.key in values:
            raise value.error(_("{key} is given twice.").format(key=value.key), _("Remove one of the two."))
        values[value.key] = value
    if missing := [key for key in TEMPLATE if key not in values]:
        raise ConfigError(
            _("{file} lacks these keys: {keys}.").format(file=file, keys=in_a_list(missing)),
            _('Add each as a line such as "{line}".').format(line=f"{missing[0]} = {TEMPLATE[missing[0]]}"),
        )
    return values


def ini_text(values: Mapping[str, str]) -> str:
    return "".join(f"{key:18} = {value}\n" for key, value in values.items())


def _inputs(values: Mapping[str, Setting], folder: Folder, notes: list[str]) -> list[Path]:
    mask, number = values["TestInput"], values["TestNumber"]
    most = min(10 ** len(_split_mask(values[key])[1]) - 1 for key in ("TestInput", "TestAnswer"))
    present = {k: path for k in range(1, most + 1) if (path := folder.file(_numbered(mask, k)))}
    if number.text.casefold() == "auto":
        numbers = list(takewhile(present.__contains__, count(1))) or [1]
    else:
        numbers = list(range(1, number.integer(1, most) + 1))
    if absent := next((k for k in numbers if k not in present), None):
        raise mask.error(
            _("The file {name} is missing.").format(name=_numbered(mask, absent)),
            _("Add the file, or correct TestInput or TestNumber."),
        )
    if len(present) > len(numbers):
        message = _(
            "Only the first {used} of {count} inputs are used: see TestNumber and gaps in the numbering."
        )
        notes.append(message.format(used=len(numbers), count=len(present)))
    return [present[k] for k in numbers]


def _split_mask(mask: Setting) -> tuple[str, str, str]:
    before, zeros, after = mask.text.rpartition("00")
    if not zeros:
        raise mask.invalid(_("Write 00 or 000 where the number of the test goes."))
    return (before[:-1], "000", after) if before.endswith("0") else (before, zeros, after)


def _numbered(mask: Setting, number: int) -> str:
    before, zeros, after = _split_mask(mask)
    return f"{before}{number:0{len(zeros)}}{after}"


def _limits(values: Mapping[str, Setting]) -> Limits:
    time, memory = values["TimeLimit"], values["MemoryLimit"]
    return Limits(
        NO_LIMITS.cpu_seconds if time.text.casefold() == "no" else _decimal(time).number(0.001, 1e6),
        NO_LIMITS.memory_bytes
        if memory.text.casefold() == "no"
        else int(_decimal(memory).number(0.1, 1e6) * MIB),
    )


def _decimal(value: Setting) -> Setting:
    """Read a decimal comma, as in 1,5. Before three digits it might group thousands, and stays an error."""
    return replace(value, text=re.sub(r"^(\d+),(\d\d?)$", r"\1.\2", value.text))


def _files(values: Mapping[str, Setting]) -> FileIO:
    names = []
    for value, stream in ((values["InputFile"], "#STDIN"), (values["OutputFile"], "#STDOUT")):
        if value.text.startswith("#") and value.text.upper() != stream:
            raise value.invalid(suggest(value.text, [stream]))
        names.append(None if value.text.startswith("#") else value.file_name())
    if names[0] and names[1] and names[0].casefold() == names[1].casefold():
        raise values["OutputFile"].invalid(_("The output file needs another name than the input file."))
    return FileIO(names[0], names[1])


def _with_scores(problem: Problem, values: Mapping[str, Setting]) -> Problem:
    each, accepted = (_decimal(values[key]).number() if key in values else None for key in _SCORE_KEYS)
    tests = tuple(replace(test, points=each or 0) for test in problem.tests)
    subtask = Subtask("", (each or 0) * len(tests), tests)
    return replace(problem, subtasks=(subtask,), rules=Rules(accepted_score=accepted))


def _with_checker(problem: Problem, checker: Setting, folder: Folder) -> Problem:
    if not checker.text.startswith("#"):
        source = folder.file(checker.text.strip('"')) or checker.text
        return replace(problem, checker=Checker(source, CheckerProtocol.EXIT_CODE))
    if checker.text.upper().startswith("#FLOAT"):
        digits = replace(checker, key="#FLOAT", text=checker.text[len("#FLOAT") :].strip())
        return replace(problem, comparison=timus_float(digits.integer(-100, 100)))
    return replace(problem, comparison=checker.choice({"#TOKEN": TIMUS_TOKEN, "#CHAR": TIMUS_CHAR}))
