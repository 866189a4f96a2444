"""Reads the test data folder of Hydro, which `config.yaml` describes."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from duipai.comparing.comparison import Comparison
from duipai.comparing.named import HYDRO_DEFAULT, HYDRO_STRICT, STOCK_CHECKERS
from duipai.errors import suggest
from duipai.folders import Folder, entries_of
from duipai.formats.config import unsupported
from duipai.formats.hydro_subtasks import SubtaskReader
from duipai.formats.luogu import is_luogu_config
from duipai.formats.problem import Checker, Interactor, Problem, Rules, StoredTest, Validator
from duipai.formats.yaml_config import Node, read_yaml
from duipai.i18n import _
from duipai.judging.protocols import CheckerProtocol, InteractorProtocol
from duipai.model import MIB, FileIO, Verdict
from duipai.text import listed

CONFIG_NAMES = ("config.yaml", "config.yml", "config.ini")
RULES = Rules(
    ranking=(Verdict.WA, Verdict.TLE, Verdict.MLE, Verdict.ILE, Verdict.RE),
    renamed={Verdict.OLE: Verdict.RE},
    missing_output_is_crash=True,
    whole_points=True,
    leaves_settled_subtasks=True,
)
_KEYS = (
    *("type", "time", "memory", "filename", "cases", "subtasks", "multi_pass", "detail", "num_processes"),
    *("checker_type", "checker", "interactor", "manager", "validator"),
    *("user_extra_files", "judge_extra_files", "time_limit_rate", "memory_limit_rate"),
    *("langs", "subType", "target", "answers", "redirect", "key", "score", "count", "template"),
)
_TYPES = ("default", "interactive", "communication", "submit_answer", "objective", "remote_judge")
_CHECKER_TYPES: dict[str, Comparison | CheckerProtocol] = {
    "default": HYDRO_DEFAULT,
    "strict": HYDRO_STRICT,
    "testlib": CheckerProtocol.HYDRO_TESTLIB,
    "lemon": CheckerProtocol.LEMON,
    "syzoj": CheckerProtocol.SYZOJ,
    "hustoj": CheckerProtocol.HUSTOJ,
    "qduoj": CheckerProtocol.QDUOJ,
    "kattis": CheckerProtocol.KATTIS,
}
# The id that a submission of each kind has on a stock server.
_LANGUAGE_IDS = {".c": "c", ".cc": "cc", ".cpp": "cc", ".py": "py.py3", ".java": "java", ".pas": "pas"}
_LANGUAGE_IDS |= {".kt": "kt.jvm", ".rs": "rs", ".go": "go", ".js": "js", ".cs": "cs"}
_SERVER_TIME_FACTORS = {".java": 2.0, ".kt": 2.0}
_SERVER_MOST_TESTS, _SERVER_MOST_SECONDS = 100, 60
_SERVER_MOST_FILES, _SERVER_MOST_BYTES = 99, 256 * MIB


def read_package(mark: Path) -> Problem | None:
    if mark.name.lower() == "problem.yaml":
        testdata = Folder(mark.parent).find("testdata")
    else:
        testdata = None if is_luogu_config(mark) else mark.parent
    if not testdata:
        return None
    problem = read_hydro(testdata)
    return replace(problem, notes=problem.notes + upload_notes(testdata))


def upload_notes(path: Path) -> tuple[str, ...]:
    """Say so if a stock server takes this folder of test data only from its administrator."""
    sizes = [file.stat().st_size for file in entries_of(path) if file.is_file()]
    if len(sizes) <= _SERVER_MOST_FILES and sum(sizes) < _SERVER_MOST_BYTES:
        return ()
    message = _(
        "There are {count} files of {size:.0f} MiB in all. Only an administrator can upload more than "
        "{files} files or {most} MiB to a stock Hydro server."
    )
    most = _SERVER_MOST_BYTES // MIB
    return (message.format(count=len(sizes), size=sum(sizes) / MIB, files=_SERVER_MOST_FILES, most=most),)


def read_hydro(path: Path) -> Problem:
    """Read a folder of test data. Its notes name whatever Hydro would drop or refuse to judge."""
    folder = Folder(path)
    notes: list[str] = []
    reader = SubtaskReader(folder, notes)
    file = next(filter(None, map(folder.file, CONFIG_NAMES)), None)
    if file and file.suffix.lower() == ".ini":
        problem = Problem("Hydro", path, reader.read_ini(file), RULES, HYDRO_DEFAULT, files=FileIO())
    else:
        config = read_yaml(file).fields(_KEYS, notes) if file else {}
        if file and file.suffix.lower() == ".yml" and not config:  # it may have been meant for Luogu
            notes.append(_("{name} sets nothing, so Hydro's defaults apply.").format(name=file.name))
        # To Hydro, an empty text is as good as none.
        problem = _configured({key: node for key, node in config.items() if node.text}, reader)
    notes += filter(None, [server_refusal(problem.tests)])
    time_factors = {**_SERVER_TIME_FACTORS, **problem.time_factors}
    return replace(problem, time_factors=time_factors, notes=tuple(dict.fromkeys(notes)))


def server_refusal(tests: Sequence[StoredTest]) -> str | None:
    """Return why a stock server would not judge these tests, if it would not."""
    if len(tests) <= _SERVER_MOST_TESTS and sum(t.limits.cpu_seconds for t in tests) <= _SERVER_MOST_SECONDS:
        return None
    message = _("A stock Hydro server refuses more than {tests} tests or {seconds} s of time limits in all.")
    return message.format(tests=_SERVER_MOST_TESTS, seconds=_SERVER_MOST_SECONDS)


def _configured(config: Mapping[str, Node], reader: SubtaskReader) -> Problem:
    kind = config["type"].choice({name: name for name in _TYPES}) if "type" in config else "default"
    if kind not in ("default", "interactive"):
        raise unsupported(kind)
    if "multi_pass" in config and config["multi_pass"].integer() > 1:
        raise unsupported("multi_pass")
    solution_files, judge_files = (
        tuple(map(reader.file, config[key].items())) if key in config else ()
        for key in ("user_extra_files", "judge_extra_files")
    )
    for script in (path for path in solution_files if path.suffix == ".sh" and b"\r\n" in path.read_bytes()):
        message = _("{name} has CRLF line ends, which Hydro's shell does not take. Save it with LF.")
        reader.notes.append(message.format(name=script.name))
    problem = Problem(
        "Hydro",
        reader.folder.path,
        reader.read(config),
        RULES,
        HYDRO_DEFAULT,
        validators=(Validator(reader.file(_program(config["validator"]))),) if "validator" in config else (),
        files=FileIO(),
        solution_files=solution_files,
        judge_files=judge_files,
        time_factors=_factors(config.get("time_limit_rate")),
        memory_factors=_factors(config.get("memory_limit_rate")),
    )
    if kind == "interactive":
        return _with_interactor(problem, config, reader)
    if "interactor" in config:
        reader.notes.append(_('Hydro runs the interactor only with "type: interactive".'))
    if "filename" in config:
        name = config["filename"].file_name()
        problem = replace(problem, files=FileIO(f"{name}.in", f"{name}.out"))
    return _with_checker(problem, config, reader)


def _with_interactor(problem: Problem, config: Mapping[str, Node], reader: SubtaskReader) -> Problem:
    if "interactor" not in config:
        raise config["type"].error(_("The interactor is not named."), _('Add "interactor: FILE".'))
    if "checker" in config:
        reader.notes.append(_("Hydro runs no checker on an interactive problem."))
    source = reader.file(_program(config["interactor"]))
    return replace(problem, interactor=Interactor(source, InteractorProtocol.HYDRO))


def _with_checker(problem: Problem, config: Mapping[str, Node], reader: SubtaskReader) -> Problem:
    way = config["checker_type"].choice(_CHECKER_TYPES) if "checker_type" in config else HYDRO_DEFAULT
    name = _program(config["checker"]) if "checker" in config else None
    if isinstance(way, Comparison):
        if name:
            message = _('Hydro does not run {checker} unless "checker_type" names its kind, such as testlib.')
            reader.notes.append(name.placed(message.format(checker=name.text)))
        if unanswered := [test.name for test in problem.tests if test.answer == b""]:
            message = _('These cases name no "output", so Hydro expects an empty one: {names}.')
            reader.notes.append(message.format(names=listed(unanswered)))
        return replace(problem, comparison=way)
    if name is None:
        raise config["checker_type"].error(_("The checker is not named."), _('Add "checker: FILE".'))
    if name.text in STOCK_CHECKERS:
        return replace(problem, comparison=STOCK_CHECKERS[name.text])
    if "." not in name.text and not reader.folder.file(name.text):
        raise name.invalid(suggest(name.text[:80], STOCK_CHECKERS))
    rules = replace(RULES, pass_earns_all=way is CheckerProtocol.KATTIS)
    return replace(problem, checker=Checker(reader.file(name), way), rules=rules)


def _program(node: Node) -> Node:
    """Return the name of a program, which is given alone or as `{file, lang}`."""
    return node.entries().get("file", node) if node.is_mapping else node


def rate_keys(problem: Problem) -> dict[str, dict[str, float]]:
    """Return the keys that give languages the problem's limits, where a stock server would not."""
    time_factors = problem.time_factors.items() - _SERVER_TIME_FACTORS.items()
    stated = {"time_limit_rate": time_factors, "memory_limit_rate": problem.memory_factors.items()}
    return {
        key: {_LANGUAGE_IDS[suffix]: factor for suffix, factor in sorted(factors)}
        for key, factors in stated.items()
        if factors
    }


def _factors(rates: Node | None) -> dict[str, float]:
    by_id = {key: rate.number(0, 1000) or 1 for key, rate in rates.entries().items()} if rates else {}
    return {suffix: by_id[language] for suffix, language in _LANGUAGE_IDS.items() if language in by_id}
