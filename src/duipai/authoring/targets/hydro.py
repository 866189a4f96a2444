"""Hydro's test data: a flat zip with `config.yaml`."""

from collections.abc import Iterable, Mapping, Sequence
from math import ceil

from duipai.authoring.judges import hydro_judge, judging_role
from duipai.authoring.package import Material, Package, as_yaml, files_of, refuse_files
from duipai.authoring.quotas import subtasks_of
from duipai.comparing.named import LINES, STOCK_CHECKERS, TOKENS
from duipai.data import Data
from duipai.errors import ConfigError
from duipai.i18n import _
from duipai.model import MIB, Role
from duipai.workspace.settings import Settings

_SERVER_MOST_MIB = 512


def package(material: Material) -> Package:
    files: dict[str, Data] = {}
    cases: list[list[dict[str, object]]] = []
    for group in material.groups:
        cases.append([])
        for test in group.tests:
            number = len(files) // 2 + 1
            files |= files_of(test, f"{number}.in", f"{number}.ans")
            cases[-1].append({"input": f"{number}.in", "output": f"{number}.ans"})
    judging, programs = _judging(material)
    files = {"config.yaml": config(material.settings, judging, cases), **programs, **files}
    return Package(files, cpp14_judge="Hydro")


def config(settings: Settings, judging: Mapping[str, str], cases: Iterable[Sequence[object]]) -> bytes:
    limits = settings.limits()
    if (memory := ceil(limits.memory_bytes / MIB)) > _SERVER_MOST_MIB:
        message = _("A stock Hydro server allows at most {size} MiB of memory.").format(size=_SERVER_MOST_MIB)
        raise ConfigError(message, _("Lower the memory limit."))
    subtasks = [
        {
            "id": number,
            "score": subtask.score,
            "type": "min" if subtask.all_or_nothing else "sum",
            "cases": own,
        }
        for number, (subtask, own) in enumerate(zip(subtasks_of(settings), cases, strict=True), 1)
    ]
    time = f"{max(1, round(limits.cpu_seconds * 1000))}ms"
    return as_yaml({**judging, "time": time, "memory": f"{memory}m", "subtasks": subtasks})


def _judging(material: Material) -> tuple[dict[str, str], dict[str, Data]]:
    """The keys that say how a solution is run and judged, and the programs that they name."""
    if judging_role(material) is Role.INTERACTOR:
        refuse_files(material.settings, _("Hydro with an interactor"))
        name, content = _program(material, Role.INTERACTOR)
        return {"type": "interactive", "interactor": name}, {name: content}
    keys = {"type": "default", **_file_keys(material.settings)}
    if material.compares_as(LINES):
        return keys, {}
    keys["checker_type"] = "testlib"
    if material.comparison.name in STOCK_CHECKERS:
        return keys | {"checker": material.comparison.name}, {}
    if material.compares_as(TOKENS):
        return keys | {"checker": "wcmp"}, {}
    name, content = _program(material, Role.CHECKER)
    return keys | {"checker": name}, {name: content}


def _program(material: Material, role: Role) -> tuple[str, Data]:
    source = material.workspace.roles.get(role)
    if source and source.path.suffix.lower() == ".py" and not source.arguments:
        return f"{role}.py", source.path
    return f"{role}.cc", hydro_judge(material)


def _file_keys(settings: Settings) -> dict[str, str]:
    if not (settings.input_file or settings.output_file):
        return {}
    stem = (settings.input_file or "").removesuffix(".in")
    if (settings.input_file, settings.output_file) != (f"{stem}.in", f"{stem}.out"):
        raise ConfigError(
            _("Hydro needs both files to have one name, with the endings .in and .out."),
            _("Name them like this: --input-file sum.in --output-file sum.out"),
        )
    return {"filename": stem}
