"""Writes a folder for Timus TESTER, with `!test.ini`."""

from duipai.authoring.embed import encoded
from duipai.authoring.judges import cpp_judge
from duipai.authoring.material import Material
from duipai.authoring.package import Package, Target, files_of
from duipai.comparing.named import TIMUS_TOKEN
from duipai.data import Data
from duipai.errors import ConfigError
from duipai.formats.problem import FULL_SCORE
from duipai.formats.timus import INI_NAME, TEMPLATE, ini_text
from duipai.i18n import _
from duipai.model import MIB

_MOST_TESTS = 999
_CHECKER = "checker.cpp"


def _package(material: Material) -> Package:
    tests = material.tests
    if len(tests) > _MOST_TESTS:
        message = _("Timus TESTER takes at most {most} tests.").format(most=_MOST_TESTS)
        raise ConfigError(message, _("Make fewer or smaller tests."))
    width = max(2, len(str(len(tests))))
    files: dict[str, Data] = {}
    for number, test in enumerate(tests, 1):
        files |= files_of(test, f"tests/{number:0{width}}", f"tests/{number:0{width}}.ans")
    notes = []
    if not material.compares_as(TIMUS_TOKEN):
        files[_CHECKER] = encoded(cpp_judge(material, with_testlib=True))
        notes.append(
            _("The original TESTER builds nothing: compile checker.cpp, and name the .exe in !test.ini.")
        )
    elif not material.states_comparison:
        notes.append(
            _("TESTER compares tokens, whatever lines they are on. To count lines, use --checker lines.")
        )
    limits, mask = material.limits, "tests\\" + "0" * width
    values = TEMPLATE | {
        "TestInput": mask,
        "TestAnswer": f"{mask}.ans",
        "TestNumber": str(len(tests)),
        "TimeLimit": f"{limits.cpu_seconds:g}",
        "MemoryLimit": f"{limits.memory_bytes / MIB:g}",
        "Checker": _CHECKER if _CHECKER in files else "#TOKEN",
        "GenAnswers": "No",
        "Interrupt": "No",
        "InputFile": material.files.input_name or "#STDIN",
        "OutputFile": material.files.output_name or "#STDOUT",
        "ScorePerTest": f"{FULL_SCORE / len(tests):g}",
        "ScoreAccepted": str(FULL_SCORE),
    }
    return Package({INI_NAME: ini_text(values).replace("\n", "\r\n").encode(), **files}, notes)


TARGET = Target("Timus TESTER", _package, has_subtasks=False, has_files=True)
