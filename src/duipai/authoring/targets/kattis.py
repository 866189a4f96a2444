"""Writes a Kattis problem package, in the draft format of 2023-07 that problemtools reads."""

import shlex
import uuid
from collections.abc import Iterator, Sequence
from functools import partial
from math import ceil
from pathlib import Path

from duipai.authoring.embed import encoded, inside, with_local_headers
from duipai.authoring.judges import dialect_of, kattis_judge, kattis_validator
from duipai.authoring.material import Material
from duipai.authoring.package import BUNDLED, LIKE_TESTLIB, Package, Target, as_yaml, files_of
from duipai.authoring.results import JudgedProgram
from duipai.comparing.named import TOKENS, kattis_default
from duipai.data import Data, digest_of, size_of
from duipai.formats.problem import Named, StoredTest, Subtask, located, with_indirect_needs
from duipai.i18n import _
from duipai.judging.protocols import KATTIS_ACCEPTED, CheckerProtocol, InteractorProtocol
from duipai.model import MIB, Verdict
from duipai.text import listed

_USUAL_OUTPUT_MIB = 8
_ADDING_UP = {"on_reject": "continue", "grader_flags": "sum accept_if_any_accepted"}
_FOLDER_OF = {
    Verdict.AC: "accepted",
    **dict.fromkeys((Verdict.WA, Verdict.OLE), "wrong_answer"),
    **dict.fromkeys((Verdict.TLE, Verdict.ILE), "time_limit_exceeded"),
    **dict.fromkeys((Verdict.RE, Verdict.MLE), "run_time_error"),
}


def _package(material: Material) -> Package:
    problem = material.problem
    by_default = not problem.interactor and material.compares_as(TOKENS, kattis_default())
    files: dict[str, Data] = {"problem.yaml": _problem_yaml(material)}
    if not by_default:
        files |= _output_validator(material)
    root: dict[str, object] = {}
    if by_default and material.comparison != kattis_default():
        root["output_validator_flags"] = "case_sensitive"
    if material.has_subtasks:
        root |= {"on_reject": "continue", "grader_flags": "ignore_sample"}
        files["data/secret/testdata.yaml"] = as_yaml({**_ADDING_UP, "range": f"0 {problem.full_score:g}"})
    if root:
        files["data/testdata.yaml"] = as_yaml(root)
    samples = [StoredTest("", given, answer) for given, answer in material.samples]
    if samples and material.has_subtasks:
        files["data/sample/testdata.yaml"] = as_yaml({"grader_flags": "first_error", "accept_score": 0})
    files |= _tests("data/sample", samples)
    for number, subtask in enumerate(with_indirect_needs(problem.subtasks), 1):
        own = f"/subtask{_padded(number, len(problem.subtasks))}" if material.has_subtasks else ""
        files |= _group(f"data/secret{own}", subtask, material)
    validators = dict(_input_validators(material))
    notes = [_("Kattis also wants a statement; add one before you upload.")]
    if not validators:
        notes.append(_("Kattis also wants an input validator. Write validator.cpp, and export again."))
    elif mixed := [each.name or "secret" for each in problem.subtasks if _validator_arguments(each) is None]:
        note = _("The validators' arguments differ within these groups, and are left out: {names}.")
        notes.append(note.format(names=listed(mixed)))
    if by_default and not material.states_comparison:
        notes.append(
            _("Kattis compares tokens, whatever lines they are on. To count lines, use --checker lines.")
        )
    files |= {f"include/cpp/{path.name}": path for path in problem.grader}
    files |= {f"include/default/{path.name}": path for path in problem.solution_files}
    return Package(
        files | validators, notes, has_top_folder=True, solution_files=partial(_submissions, material)
    )


def _padded(number: int, count: int) -> str:
    """Pad the number with zeros, since Kattis orders names as text."""
    return str(number).zfill(len(str(count)))


def _tests(folder: str, tests: Sequence[StoredTest]) -> dict[str, Data]:
    files: dict[str, Data] = {}
    for position, test in enumerate(tests, 1):
        stem = f"{folder}/{_padded(position, len(tests))}"
        files |= files_of(test, f"{stem}.in", f"{stem}.ans")
    return files


def _group(folder: str, subtask: Subtask, material: Material) -> dict[str, Data]:
    """Return a subtask's tests and settings.

    Kattis has no dependencies, so it repeats the tests that it needs.
    """
    needed = [each for each in material.problem.subtasks if each.name in subtask.needs]
    first, tests = subtask.tests[0], [test for each in (*needed, subtask) for test in each.tests]
    if len({test.checker_arguments for test in tests}) > 1:
        raise TARGET.refusal(_("tests that are compared in different ways"))
    is_bundled = subtask.aggregation in BUNDLED
    if not is_bundled and (needed or len({test.points for test in subtask.tests}) > 1):
        raise TARGET.refusal(_("the way in which subtask {name} is scored").format(name=subtask.name))
    settings: dict[str, object] = {}
    if material.has_subtasks:
        settings |= {"on_reject": "break", "grader_flags": "min"} if is_bundled else _ADDING_UP
        settings |= {
            "accept_score": subtask.points if is_bundled else first.points,
            "range": f"0 {subtask.points:g}",
        }
    flags = {
        "input_validator_flags": _validator_arguments(subtask) or (),
        "output_validator_flags": first.checker_arguments,
    }
    settings |= {key: shlex.join(words) for key, words in flags.items() if words}
    files = _tests(folder, tests)
    return {f"{folder}/testdata.yaml": as_yaml(settings), **files} if settings else files


def _validator_arguments(subtask: Subtask) -> tuple[str, ...] | None:
    """Return what every validator is told of every test, or None if a group's one setting cannot say it."""
    first, *others = {test.validator_arguments for test in subtask.tests}
    return None if others or any(test.named_validator_arguments for test in subtask.tests) else first


def _problem_yaml(material: Material) -> bytes:
    name, limits, tests = material.name, material.limits, material.tests
    kind = "scoring" if material.has_subtasks else "pass-fail"
    longest_answer = max(size_of(test.answer or b"") for test in tests)
    return as_yaml(
        {
            "problem_format_version": "2023-07-draft",
            "type": [kind, "interactive"] if material.problem.interactor else kind,
            "name": name,
            "uuid": str(uuid.uuid5(uuid.NAMESPACE_OID, f"{name} {digest_of(tests[0].input)}")),
            "limits": {
                "time_limit": limits.cpu_seconds,
                "time_resolution": 1.0 if limits.cpu_seconds % 1 == 0 else limits.cpu_seconds,
                "memory": ceil(limits.memory_bytes / MIB),
                "output": max(_USUAL_OUTPUT_MIB, ceil(2 * longest_answer / MIB)),
            },
        }
    )


def _output_validator(material: Material) -> dict[str, Data]:
    judge = material.problem.interactor or material.problem.checker
    if judge and judge.protocol in (CheckerProtocol.KATTIS, InteractorProtocol.KATTIS):
        return _copied(judge.source, "output_validator", material)
    return {"output_validator/validator.cpp": kattis_judge(material)}


def _input_validators(material: Material) -> Iterator[tuple[str, Data]]:
    """Yield each validator, made to end with Kattis' exit codes."""
    for number, validator in enumerate(material.problem.validators, 1):
        folder, source = (
            f"input_validators/validator{number}",
            located(validator.source, material.problem.folder),
        )
        if validator.valid_exit_code == KATTIS_ACCEPTED:
            yield from _copied(
                source, folder if source.path.is_dir() else "input_validators", material
            ).items()
        elif source.path.suffix.lower() == ".py":
            yield f"{folder}/main.py", inside("kattis_validator.py").encode()
            yield f"{folder}/own.py", source.path
        elif dialect_of(source, material.workspace.settings) == "c++":
            yield f"{folder}.cpp", kattis_validator(source, material.workspace.settings)


def _submissions(material: Material, judged: Sequence[JudgedProgram]) -> dict[str, Data]:
    """Return each solution, in the folder that stands for how it did."""
    files: dict[str, Data] = {}
    for number, each in enumerate(judged, 1):
        if each.source and not each.source.home:  # of a command we have no source
            is_partial = material.has_subtasks and each.score and each.verdict is not Verdict.AC
            folder = "submissions/" + ("partially_accepted" if is_partial else _FOLDER_OF[each.verdict])
            path = each.source.path
            name = path.name if path.name.isascii() else f"solution{number}{path.suffix}"
            name = f"{number}-{name}" if f"{folder}/{name}" in files else name
            if path.is_dir():
                files |= _copied(path, f"{folder}/{name}", material)
            else:
                has_headers = (
                    dialect_of(each.source, material.workspace.settings) and not material.problem.grader
                )
                files[f"{folder}/{name}"] = encoded(with_local_headers(path)) if has_headers else path
    return files


def _copied(program: Named, folder: str, material: Material) -> dict[str, Data]:
    path = located(program, material.problem.folder).path
    files = sorted(filter(Path.is_file, path.rglob("*"))) if path.is_dir() else [path]
    return {
        f"{folder}/{file.relative_to(path if path.is_dir() else path.parent).as_posix()}": file
        for file in files
    }


TARGET = Target(
    "Kattis",
    _package,
    LIKE_TESTLIB | {CheckerProtocol.KATTIS},
    frozenset(InteractorProtocol),
    has_dependencies=True,
    has_graders=True,
    has_checker_arguments=True,
)
