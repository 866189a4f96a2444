"""Does what Timus TESTER does with its settings: judge, write answers, validate."""

import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from duipai.data import write_data
from duipai.errors import ConfigError
from duipai.folders import Folder
from duipai.formats.problem import Problem, Validator
from duipai.formats.timus import INI_NAME, NO_LIMITS, TEMPLATE, AnswerWriting, TesterSettings, ini_text
from duipai.grading.complete import missing_answers, to_be_answered
from duipai.grading.loop import run_tests
from duipai.grading.prepare import prepare
from duipai.grading.results import CaseResult, JudgeResult
from duipai.grading.run import run_once
from duipai.grading.score import score
from duipai.grading.validate import ValidateResult, validate_problem
from duipai.i18n import _, said_of
from duipai.toolchains.builder import Builder
from duipai.toolchains.locate import Source, locate, split_command
from duipai.workspace.build import runnable, source_for
from duipai.workspace.model import Workspace
from duipai.workspace.settings import load_settings


@dataclass(frozen=True)
class Tested:
    """Gives one test's result, and the answer file if that was written from its output."""

    result: CaseResult
    answer_written: Path | None


def judge_by(tester: TesterSettings, words: Sequence[str], on_test: Callable[[Tested], None]) -> JudgeResult:
    """Judge the program that the words name, or else the one in the settings."""
    problem, settings = _to_judge(tester), load_settings(".")
    builder = Builder(settings.build)
    source = _program(tester, words, builder)
    places = iter(zip(problem.tests, tester.answer_paths, strict=True))

    def on_result(result: CaseResult) -> None:
        test, path = next(places)
        evidence = result.evidence if test.answer is None and not result.failed else None
        if evidence:
            path.parent.mkdir(parents=True, exist_ok=True)
            write_data(evidence.output, path)
        on_test(Tested(result, path if evidence else None))

    workspace, programs = prepare(Workspace(settings, problem), wants_answers=False)
    problem, solution = workspace.problem, workspace.build_solution(source, builder)
    tests = list(map(to_be_answered, problem.tests))
    results = run_tests(
        programs,
        solution,
        problem.rules,
        tests,
        settings.jobs,
        stop_first=tester.interrupt,
        on_result=on_result,
    )
    return score(problem, results)


def validate_by(tester: TesterSettings, words: Sequence[str]) -> ValidateResult:
    settings = load_settings(".")
    builder = Builder(settings.build)
    validator = Validator(_program(tester, words, builder))
    return validate_problem(Workspace(settings, replace(tester.problem, validators=(validator,))))


def time_command(words: Sequence[str]) -> CaseResult:
    builder = Builder()
    return run_once(builder.build(_located(words, builder)), NO_LIMITS)


def write_template() -> Path:
    if existing := Folder(Path()).find(INI_NAME):
        message = _("{name} already exists.").format(name=existing.name)
        raise ConfigError(message, _("Rename or remove it to get a new one."))
    path = Path(INI_NAME)
    explanation = _("; Optional keys: ScorePerTest, ScoreAccepted. duipai-tester -? explains the modes.")
    path.write_text(f"{ini_text(TEMPLATE)}\n{explanation}\n", encoding="utf-8")
    return path


def _to_judge(tester: TesterSettings) -> Problem:
    """Return the problem, in which the tests whose answers are to be written have none."""
    problem = tester.problem
    if tester.answer_writing is AnswerWriting.ALL:
        return replace(
            problem.with_tests([replace(test, answer=None) for test in problem.tests]), checker=None
        )
    lacking = [test for test in problem.tests if test.answer is None]
    if lacking and tester.answer_writing is AnswerWriting.NONE:
        hint = _("Add the answer files, or set GenAnswers = Auto and run a program that you trust.")
        raise ConfigError(missing_answers(lacking).message, hint)
    return problem


def _program(tester: TesterSettings, words: Sequence[str], builder: Builder) -> Source:
    try:
        return _located(words or split_command(tester.program), builder)
    except ConfigError as error:
        if words:
            raise
        hint = _("Set RunProgram to your program or its source, or name it: duipai-tester sol.cpp")
        raise ConfigError(said_of("RunProgram", error.message), hint) from None


def _located(words: Sequence[str], builder: Builder) -> Source:
    """Find a program as Windows does, where a path may hold unquoted spaces and be in any letter case."""
    folder = Folder(Path.cwd())
    for length in range(1, len(words) + 1):
        name = " ".join(words[:length])
        if path := folder.file(name) or folder.file(f"{name}.exe") or source_for(name, folder, builder):
            return runnable(locate(shlex.join([str(path), *words[length:]])), builder)
    arguments = [str(folder.file(word) or word) if "." in word else word for word in words[1:]]
    return locate(shlex.join([*words[:1], *arguments]))
