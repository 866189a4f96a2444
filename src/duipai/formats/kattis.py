"""Reads a problem package of Kattis (ICPC, DOMjudge), in the legacy format or a later one."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from duipai.comparing.named import kattis_default
from duipai.errors import ConfigError
from duipai.folders import Folder, entries_of
from duipai.formats.config import Setting, read_config, unsupported
from duipai.formats.kattis_constants import Constants
from duipai.formats.kattis_groups import GroupReader, Scorer, scored_subtasks
from duipai.formats.kattis_solutions import has_score_tags, programs_in, read_solutions
from duipai.formats.problem import Checker, Interactor, Pace, Problem, Rules, Validator, shared_equally
from duipai.formats.yaml_config import Node, read_yaml
from duipai.i18n import _
from duipai.judging.protocols import KATTIS_ACCEPTED, CheckerProtocol, InteractorProtocol
from duipai.model import MIB, FileIO, Limits

_KEYS = (
    *("problem_format_version", "type", "limits", "validation", "validator_flags", "grading", "scoring"),
    *("name", "uuid", "version", "author", "credits", "source", "source_url", "license", "rights_owner"),
    *("embargo_until", "keywords", "languages", "libraries", "allow_file_writing", "constants"),
)
_LIMIT_KEYS = (
    *("time_limit", "time_multiplier", "time_multipliers", "time_resolution", "time_safety_margin"),
    *("memory", "output", "code", "compilation_time", "compilation_memory"),
    *("validation_time", "validation_memory", "validation_output", "validation_passes"),
)
_KINDS = ("pass-fail", "scoring", "interactive", "multi-pass", "submit-answer", "default", "custom", "score")
_VALIDATOR_FOLDERS = ("input_validators", "input_format_validators")
_DOMJUDGE_INI = "domjudge-problem.ini"


def read_package(mark: Path) -> Problem | None:
    """Read the package that `problem.yaml` or `data/secret/` belongs to."""
    if mark.is_dir():
        return _read(mark.parent.parent) if mark.parent.name.lower() == "data" else None
    has_tests = any(map(Folder(mark.parent).find, ("data/secret", "data/sample")))
    return _read(mark.parent) if has_tests else None


def _read(path: Path) -> Problem:
    folder = Folder(path)
    notes: list[str] = []
    file = folder.file("problem.yaml")
    config = read_yaml(file, last_wins=True).fields(_KEYS, notes) if file else {}
    kinds, constants = _kinds(config), Constants(config.get("constants"))
    stated = config["limits"].fields(_LIMIT_KEYS, notes) if "limits" in config else {}
    seconds = stated.get("time_limit") or _domjudge_seconds(folder)
    is_legacy = "problem_format_version" not in config or "legacy" in config["problem_format_version"].text
    pace = None if seconds else _pace(folder, stated, is_legacy)
    if not (seconds or pace):
        notes.append(_("The package has no time limit and no accepted solution to derive one from."))
    limits = Limits(
        seconds.positive() if seconds else pace.resolution_seconds if pace else Limits().cpu_seconds,
        int((stated["memory"].positive() if "memory" in stated else 2048) * MIB),
        int((stated["output"].positive() if "output" in stated else 8) * MIB),
    )
    judge = _output_validator(folder, constants, kinds, is_legacy, notes)
    flags = config["validator_flags"].words() if "validator_flags" in config else ()
    data = GroupReader(folder.resolve("data"), limits, flags, judge is not None, constants, notes).read()
    interactive = "interactive" in kinds
    included = entries_of(constants.in_folder(folder.resolve("include")))
    validators = (constants.in_folder(folder.resolve(name)) for name in _VALIDATOR_FOLDERS)
    return Problem(
        "Kattis",
        path,
        scored_subtasks(data, is_legacy, _scorer(folder, kinds))
        if "scoring" in kinds
        else shared_equally(data.all_tests),
        Rules(pass_earns_all="scoring" not in kinds),
        comparison=kattis_default(() if judge else flags),
        checker=Checker(judge, CheckerProtocol.KATTIS) if judge and not interactive else None,
        interactor=Interactor(judge, InteractorProtocol.KATTIS) if judge and interactive else None,
        validators=tuple(
            Validator(source, KATTIS_ACCEPTED) for place in validators for source in programs_in(place)
        ),
        files=FileIO(),
        grader=tuple(file for place in included if place.name != "default" for file in entries_of(place)),
        solution_files=tuple(
            file for place in included if place.name == "default" for file in entries_of(place)
        ),
        solutions=tuple(read_solutions(folder, [test.name for test in data.all_tests], is_legacy)),
        pace=pace,
        notes=tuple(notes),
    )


def _kinds(config: Mapping[str, Node]) -> set[str]:
    kinds = {
        replace(config[key], text=word).choice({kind: kind for kind in _KINDS})
        for key in ("type", "validation")
        if key in config
        for word in config[key].words()
    }
    for kind in sorted(kinds & {"multi-pass", "submit-answer"}):
        raise unsupported(kind)
    return kinds


def _scorer(folder: Folder, kinds: set[str]) -> Scorer:
    if "score" in kinds:
        return Scorer.VALIDATOR
    return Scorer.DOMJUDGE if folder.file(_DOMJUDGE_INI) or has_score_tags(folder) else Scorer.KATTIS


def _domjudge_seconds(folder: Folder) -> Setting | None:
    for name, start in ((_DOMJUDGE_INI, r"timelimit\s*="), (".timelimit", "")):
        lines = read_config(path).splitlines() if (path := folder.file(name)) else []
        for number, line in enumerate(lines, 1):
            if match := re.match(start + r"[\s'\"]*([^\s'\";#]+)", line.strip(), re.IGNORECASE):
                return Setting(name, number, "timelimit", match[1])
    return None


def _pace(folder: Folder, limits: Mapping[str, Node], is_legacy: bool) -> Pace | None:
    accepted = programs_in(folder.resolve("submissions/accepted"))
    multipliers = limits["time_multipliers"].entries() if "time_multipliers" in limits else {}
    stated = limits.get("time_multiplier") or multipliers.get("ac_to_time_limit")
    multiplier = stated.positive() if stated else 5 if is_legacy else 2
    resolution = limits["time_resolution"].positive() if "time_resolution" in limits else 1
    return Pace(tuple(accepted), multiplier, resolution) if accepted else None


def _output_validator(
    folder: Folder, constants: Constants, kinds: set[str], is_legacy: bool, notes: list[str]
) -> Path | None:
    programs = programs_in(constants.in_folder(folder.resolve("output_validators")))
    if inner := entries_of(single := constants.in_folder(folder.resolve("output_validator"))):
        programs = inner if len(inner) == 1 else [single]
    if not programs and kinds & {"custom", "interactive"}:
        raise ConfigError(
            _("problem.yaml asks for an output validator, and the package has none."),
            _("Add it under output_validator/, or remove the setting."),
        )
    if programs and is_legacy and not kinds & {"custom", "interactive"}:
        notes.append(_('The output validator is not run unless problem.yaml has "validation: custom".'))
        return None
    if len(programs) > 1:
        raise unsupported(_("several output validators"))
    return programs[0] if programs else None
