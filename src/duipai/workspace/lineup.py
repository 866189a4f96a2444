"""The programs that were chosen, as they are to be built and called."""

import shutil
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from duipai.i18n import _
from duipai.model import Role
from duipai.toolchains.locate import Source
from duipai.workspace.evidence import FolderEvidence
from duipai.workspace.files import ProgramFile, is_executable
from duipai.workspace.loop_script import OldLoop
from duipai.workspace.problems import FoundProblem
from duipai.workspace.settings import Settings

# A loop draws all its inputs in one run, so a constant seed serves it. We run it once for each input.
_CONSTANT = rb"[({]\s*\d[\w']*\s*[)}]"
_ENGINE = rb"\b((?:mt19937(?:_64)?|default_random_engine|minstd_rand)\s+\w+)\s*"
_WITHOUT_CONSTANT_SEEDS = (
    (_ENGINE + rb"(?:" + _CONSTANT + rb"|(?=;))", rb"\1{std::random_device{}()}"),
    (rb"\bsrand\s*" + _CONSTANT, rb"rand()"),
    (rb"\b(seed|Random)\s*" + _CONSTANT, rb"\1()"),
)


@dataclass(frozen=True)
class Lineup:
    """The programs for one problem, and what the old loop adds about them."""

    sources: dict[Role, Source]
    problem: FoundProblem
    loop: OldLoop | None
    generator_stdin: str | None  # with `{seed}` in it
    notes: tuple[str, ...]
    unclear_loop: str | None  # the name of that loop, if it does not show which program is the reference


def lineup_of(
    files: Mapping[Role, ProgramFile],
    named: Mapping[Role, Source],
    evidence: FolderEvidence,
    settings: Settings,
) -> Lineup:
    """Return the lineup of these files, among which the user has given those that are `named`."""
    solution, generator = files.get(Role.SOLUTION), files.get(Role.GENERATOR)
    loops = sorted(evidence.loops, key=lambda loop: solution not in loop.solvers)
    own = loops[0] if loops and solution in loops[0].solvers else None
    sources = {
        role: _source(role, files[role], named.get(role), loops, settings) for role in Role if role in files
    }
    is_asked = bool(settings.problem)
    is_settled = (own and own.is_order_sure) or named.keys() & {Role.SOLUTION, Role.REFERENCE}
    return Lineup(
        sources,
        evidence.problems.choose(solution, files.values(), is_asked) if solution else FoundProblem(),
        own,
        _stdin_of(generator, loops) if generator else None,
        tuple(_doubts(own, files, settings)) if own else (),
        own.script.path.name if own and files.get(Role.REFERENCE) in own.solvers and not is_settled else None,
    )


def _stdin_of(generator: ProgramFile, loops: list[OldLoop]) -> str | None:
    """Return what the generator is given to read, or None if nothing shows that it may read."""
    if typed := next((loop.generator_stdin for loop in loops if loop.generator == generator), ""):
        return typed
    return "{seed}\n" if generator.reads_seed else "" if generator.copes_without_input else None


def _source(
    role: Role, file: ProgramFile, named: Source | None, loops: list[OldLoop], settings: Settings
) -> Source:
    """Return the program as the user named it, or as their loop calls it, or else as it lies there."""
    called = next((loop.sources[file.path] for loop in loops if file.path in loop.sources), None)
    if named and (named.arguments or named.tool or not called):
        return named
    source = called or Source(file.path.name, file.path)
    if role is Role.GENERATOR and file.starts_programs:
        source = replace(source, edits=_WITHOUT_CONSTANT_SEEDS)
    if settings.subtasks:  # they give the generator its arguments
        source = replace(source, name=file.path.name, arguments=())
    if file.is_shell and not is_executable(file.path) and (shell := shutil.which("bash")):
        arguments = source.arguments or (("{seed}",) if role is Role.GENERATOR else ())
        return Source(source.name, Path(shell), (str(file.path), *arguments), home=file.path.parent)
    return replace(source, flags=()) if settings.cxxflags else source


def _doubts(loop: OldLoop, files: Mapping[Role, ProgramFile], settings: Settings) -> Iterator[str]:
    """Yield notes on where a search may differ from what the loop did."""
    name = loop.script.path.name
    is_compared = Role.REFERENCE in files and not files.keys() & {Role.CHECKER, Role.INTERACTOR}
    if loop.unusable_judge and is_compared and not settings.checker:
        note = _("{loop} judges with {judge}, which is no checker. Here whole outputs are compared.")
        yield note.format(loop=name, judge=loop.unusable_judge)
