"""The Kattis problem package format, version 2025-09."""

import uuid
from math import ceil

from duipai.authoring.embed import encoded, with_local_headers
from duipai.authoring.judges import dialect_of, judging_role, kattis_judge
from duipai.authoring.package import Material, Package, as_yaml, files_of, refuse_files
from duipai.comparing.named import TOKENS
from duipai.data import Data, digest_of, size_of
from duipai.i18n import _
from duipai.model import MIB, Role

_USUAL_OUTPUT_MIB = 8


def package(material: Material) -> Package:
    refuse_files(material.settings, "Kattis")
    is_interactive = judging_role(material) is Role.INTERACTOR
    by_default = not is_interactive and material.compares_as(TOKENS)
    checking = {"output_validator_args": ["case_sensitive"]} if by_default else {}
    files: dict[str, Data] = {"problem.yaml": _problem_yaml(material, is_interactive)}
    if not by_default:
        files["output_validator/validator.cpp"] = kattis_judge(material)
    if material.samples and checking:
        files["data/sample/test_group.yaml"] = as_yaml(checking)
    for position, (given, answer) in enumerate(material.samples, 1):
        stem = f"data/sample/{_padded(position, len(material.samples))}"
        files |= {f"{stem}.in": given, f"{stem}.ans": answer}
    for number, subtask, tests in material.groups:
        folder, scoring = "data/secret", {}
        if material.settings.subtasks:
            folder += f"/subtask{_padded(number, len(material.tests))}"
            aggregation = "pass-fail" if subtask.all_or_nothing else "sum"
            scoring = {"max_score": subtask.score, "score_aggregation": aggregation}
        if scoring or checking:
            files[f"{folder}/test_group.yaml"] = as_yaml({**scoring, **checking})
        for position, test in enumerate(tests, 1):
            stem = f"{folder}/{_padded(position, len(tests))}"
            files |= files_of(test, f"{stem}.in", f"{stem}.ans")
    notes = [_("Kattis also wants a statement and an input validator; add them before you upload.")]
    if by_default and not material.settings.checker:
        notes.append(
            _("Kattis compares tokens, whatever lines they are on. To count lines, use --checker lines.")
        )
    return Package(files | _accepted_submission(material), notes)


def _padded(number: int, count: int) -> str:
    """Kattis orders names as text."""
    return str(number).zfill(len(str(count)))


def _problem_yaml(material: Material, is_interactive: bool) -> bytes:
    name, limits, tests = material.settings.folder.name, material.settings.limits(), material.all_tests
    kind = "scoring" if material.settings.subtasks else "pass-fail"
    longest_answer = max(size_of(test.answer or b"") for test in tests)
    return as_yaml(
        {
            "problem_format_version": "2025-09",
            "type": [kind, "interactive"] if is_interactive else kind,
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


def _accepted_submission(material: Material) -> dict[str, Data]:
    source = material.workspace.roles[Role.REFERENCE]
    if source.home:  # a command, of which we have no source
        return {}
    has_headers = dialect_of(source, material.settings)
    content = encoded(with_local_headers(source.path)) if has_headers else source.path
    name = source.path.name if source.path.name.isascii() else f"reference{source.path.suffix}"
    return {f"submissions/accepted/{name}": content}
