"""Gives a workspace what its statement says, wherever the user has not said otherwise."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from duipai.comparing.comparison import Comparison
from duipai.comparing.named import STOCK_CHECKERS, parse_comparison
from duipai.data import bytes_of, size_of
from duipai.errors import ConfigError
from duipai.i18n import _, in_a_row
from duipai.judging.model import Origin, Test
from duipai.statements.find import STEMS, find_statement, is_statement
from duipai.workspace.model import Workspace
from duipai.workspace.settings import Settings

if TYPE_CHECKING:
    from duipai.statements.limits import StatedJudging
    from duipai.statements.read import Statement

_MOST_SAMPLE_BYTES = 64 << 10  # larger samples would slow the reading, and show no more of the layout


def statement_file(settings: Settings, problem: str = "") -> Path | None:
    """In a folder of several problems only a statement that is named after this one counts."""
    if settings.statement:
        return settings.from_file.get("statement", Path.cwd()) / settings.statement
    path = find_statement(settings.folder, [problem.casefold()] if problem else STEMS)
    return path if path and is_statement(path) else None


def with_statement(workspace: Workspace, problem: str = "") -> Workspace:
    """Add the shape, the samples, the limits and the comparison of the statement, if there is one."""
    settings = workspace.settings
    if not (path := statement_file(settings, problem)):
        return workspace
    from duipai.statements.read import read_statement

    try:
        statement = read_statement(path, _small_samples(workspace))
    except ConfigError as error:
        if settings.statement:
            raise
        return replace(workspace, notes=(*workspace.notes, in_a_row(error.message, error.hint)))
    judged = statement.judged
    settings = replace(
        settings,
        time_limit=settings.time_limit or judged.seconds,
        memory_limit=settings.memory_limit or judged.memory_bytes,
    )
    if not settings.checker:
        comparison = _comparison_of(judged, workspace.comparison)
        workspace = replace(workspace, problem=replace(workspace.problem, comparison=comparison))
    if statement.shape and not workspace.shape:
        workspace = replace(workspace, shape=statement.shape, shape_is_certain=not statement.unread)
    return replace(
        workspace, settings=settings, statement=statement, samples=workspace.samples or _samples_of(statement)
    )


def _comparison_of(judged: StatedJudging, usual: Comparison) -> Comparison:
    stated = parse_comparison(f"float:{judged.tolerance:g}") if judged.tolerance else None
    comparison = stated or (STOCK_CHECKERS["yesno"] if judged.ignores_case else usual)
    if not judged.several_answers:
        return comparison
    return replace(comparison, refusals=frozenset(word.encode() for word in judged.refusals))


def _samples_of(statement: Statement) -> tuple[Test, ...]:
    return tuple(
        Test(given.encode(), None, answer.encode(), Origin.SAMPLE, f"#{number} ({statement.name})")
        for number, (given, answer) in enumerate(statement.samples, 1)
    )


def _small_samples(workspace: Workspace) -> list[bytes]:
    return [bytes_of(test.input) for test in workspace.samples if size_of(test.input) <= _MOST_SAMPLE_BYTES]


def with_ways_around_a_generator(error: ConfigError, workspace: Workspace) -> ConfigError:
    """Add to the error for a missing generator that a statement or a drafted shape will do."""
    from duipai.shapes.learn.learn import learn_shape
    from duipai.shapes.write import format_shape

    hints = [*workspace.notes, error.hint]
    if workspace.statement:
        hints.insert(0, workspace.statement.why_no_shape)
    else:
        hints.append(
            _("Or save the problem's statement beside the programs, as statement.md, .txt, .html or .pdf.")
        )
    if (samples := _small_samples(workspace)) and (draft := learn_shape(samples)):
        hints.append(_("Or set the bounds in this draft from the samples, and save it as input.shape:"))
        hints += (f"    {line}" for line in format_shape(draft).splitlines())
    return ConfigError(error.message, "\n".join(hints), error.evidence)
