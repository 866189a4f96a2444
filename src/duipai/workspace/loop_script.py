"""What the user's old stress-testing loop says about the programs that it runs."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from duipai.data import head_of
from duipai.folders import Folder
from duipai.judging.protocols import CasePart, HomemadeCall
from duipai.model import Role
from duipai.text import decode
from duipai.toolchains.locate import Source
from duipai.workspace.files import ProgramFile
from duipai.workspace.homemade import call_of
from duipai.workspace.names import NameKind, trust_in
from duipai.workspace.scripts.facts import UNKNOWN, is_pipe, without_pipes
from duipai.workspace.scripts.flow import DataFlow, Loader, LoopStep, file_key

_MOST_TYPED_BYTES = 1 << 16
_JUDGE_KINDS = (NameKind.CHECKER, NameKind.VALIDATOR, NameKind.INTERACTOR)
_TRUST_OF_KIND = {
    NameKind.REFERENCE: 3,
    NameKind.STANDARD: 2,
    NameKind.TRUSTED: 1,
    NameKind.SOLUTION: -1,
    NameKind.SUSPECT: -2,
}


@dataclass(frozen=True)
class OldLoop:
    """Says which programs the user's old loop runs, in which roles, and how it calls them."""

    script: ProgramFile
    sources: dict[Path, Source]  # each program, as the loop builds and calls it
    generator: ProgramFile | None
    generator_stdin: str  # with `{seed}` in it
    solvers: tuple[ProgramFile, ...]  # the reference and the solutions; the most trusted comes first
    is_order_sure: bool  # something shows that the first of them is the reference
    has_lost_solver: bool  # it runs a further one that cannot be found
    checker: ProgramFile | None
    checker_call: HomemadeCall | None  # if the checker is not called as testlib's are
    unusable_judge: str | None  # a program that judges the output but cannot be called as a checker
    ignores_spaces: bool

    @property
    def gives_verdicts(self) -> bool:
        """Whether it has something to judge an output by, unlike a script that only makes tests."""
        return len(self.solvers) > 1 or self.checker is not None


def read_loop(script: ProgramFile, load: Loader, suffixes: Sequence[str]) -> OldLoop | None:
    """Return the loop in this file, if it runs the user's programs. Nothing is run here."""
    flow = DataFlow(script, load, suffixes)
    if not flow.steps:
        return None
    generators = [step for step in flow.steps if _generates(step, flow.steps)]
    generator = _likeliest(generators, [step for step in flow.steps if step.is_compared])
    # A setter's script has several. Only for the chosen one is it enough that it seems to read nothing.
    makers = [step for step in generators if step is generator or step.kind is NameKind.GENERATOR]
    steps = [step for step in flow.steps if not any(_is_same_program(step, maker) for maker in makers)]
    judges = [step for step in steps if _judges(step, steps)]
    solvers = [step for step in steps if step not in judges]
    if len(compared := [step for step in solvers if step.is_compared]) > 1:
        solvers = compared
        # A script may go on to check some other problem.
        judges = [
            it for it in judges if any(source in solvers for source in (it.fed_by, *it.given, *it.opens))
        ]
    checker = next((step for step in judges if _is_called_as_checker(step, solvers)), None)
    ranked, is_order_sure = _by_trust(solvers, checker, flow.variables)
    call, judge = None, next((it for it in judges if it.file and it.kind is not NameKind.VALIDATOR), None)
    if judge and ranked and not checker and (call := _homemade_call(judge, generator, ranked, flow)):
        checker = judge
    filters = (step.filter for step in compared if step.filter)
    return OldLoop(
        script,
        {
            step.file.path: _source(step.file, step, flow, is_generator=step is generator)
            for step in (*ranked.values(), generator, checker)
            if step and step.file
        },
        generator.file if generator else script if _draws_inputs(script, solvers) else None,
        _stdin_of(generator, flow.folder) if generator else "",
        tuple(ranked),
        is_order_sure,
        has_lost_solver=any(not step.file for step in solvers),
        checker=checker.file if checker else None,
        checker_call=call,
        unusable_judge=None
        if checker
        else judge.file.path.name
        if judge and judge.file
        else next(filters, None),
        ignores_spaces=flow.ignores_spaces,
    )


def _generates(step: LoopStep, steps: list[LoopStep]) -> bool:
    if step.fed_by or any(step.given) or step.is_compared:
        return False
    readers = [other for other in steps if other.fed_by is step]
    if not step.file:
        return not step.command.stdin and bool(readers)
    if step.file.testlib_role:
        return step.file.testlib_role is Role.GENERATOR
    is_named = step.kind is NameKind.GENERATOR and bool(step.typed or not step.command.stdin)
    return is_named or step.file.makes_inputs or step.file.reads_nothing or len(readers) > 1


def _likeliest(generators: list[LoopStep], compared: list[LoopStep]) -> LoopStep | None:
    """Return the run that feeds the compared programs, is named after them, or gets the loop's counter."""
    keys = {step.file.name.key for step in compared if step.file} - {()}

    def likelihood(step: LoopStep) -> tuple[bool, ...]:
        feeds = any(other.fed_by is step for other in compared)
        return feeds, bool(step.file and step.file.name.key in keys), UNKNOWN in "".join(step.arguments)

    return max(generators, key=likelihood, default=None)


def _draws_inputs(script: ProgramFile, solvers: list[LoopStep]) -> bool:
    """Tell whether the loop is its own generator."""
    hands_over = script.writes_file or any(step.typed for step in solvers)
    return bool(script.language) and hands_over and script.varies


def _judges(step: LoopStep, steps: list[LoopStep]) -> bool:
    """Tell whether it looks at a test's outcome, instead of answering the test."""
    if step.is_compared:
        return False
    if (step.file and step.file.testlib_role) or any(
        source in steps for source in (step.fed_by, *step.given, *step.opens)
    ):
        return True
    keeps_output = step.command.label or not is_pipe(step.command.stdout)
    answers_like_a_solver = step.kind is NameKind.CHECKER and step.command.stdin and keeps_output
    return step.kind in _JUDGE_KINDS and not answers_like_a_solver


def _is_called_as_checker(step: LoopStep, solvers: list[LoopStep]) -> bool:
    """Tell whether its arguments are the input, the output and perhaps the answer."""
    if not step.file or step.file.testlib_role:
        return step.file is not None and step.file.testlib_role is Role.CHECKER
    if len(step.given) < 2 or step.given[0] in solvers or step.command.stdin:
        return False
    output = step.given[1]
    return not (output and output.kind is NameKind.REFERENCE)


def _homemade_call(
    judge: LoopStep, generator: LoopStep | None, ranked: dict[ProgramFile, LoopStep], flow: DataFlow
) -> HomemadeCall | None:
    """Return how the loop calls its judge, if we can do so too."""
    solvers = list(ranked.values())
    parts = {generator: CasePart.INPUT, solvers[0]: CasePart.ANSWER, solvers[-1]: CasePart.OUTPUT}
    known = {
        name: parts[step]
        for name, step in flow.contents.items()
        if isinstance(step, LoopStep) and step in parts
    }
    shares_a_file = len({step.command.stdout for step in solvers}) < len(solvers)
    is_compared = any(step.is_compared for step in solvers)
    if not judge.file or shares_a_file or is_compared or UNKNOWN in "".join(judge.arguments):
        return None
    arguments = [file_key(word) if file_key(word) in known else word for word in judge.arguments]
    return call_of(judge.file, known, arguments, file_key(judge.command.stdin or ""))


def _by_trust(
    solvers: list[LoopStep], checker: LoopStep | None, variables: dict[str, str]
) -> tuple[dict[ProgramFile, LoopStep], bool]:
    """Return each program's first step, the most trusted first, and whether anything shows that order."""
    steps = {step.file: step for step in reversed(solvers) if step.file}
    trust = {file: _trust(file, step, checker, variables) for file, step in steps.items()}
    # For want of evidence: a brute force is usually named after the solution, or is the shorter one.
    files = sorted(
        steps, key=lambda file: (trust[file], _extends_another(file, steps), -len(file.text)), reverse=True
    )
    return {file: steps[file] for file in files}, len(files) > 1 and trust[files[0]] > trust[files[1]]


def _trust(
    file: ProgramFile, step: LoopStep, checker: LoopStep | None, variables: dict[str, str]
) -> tuple[int, ...]:
    """Return how far the loop treats the program as the reference, by each of the names that it has there."""
    is_checked = checker is not None and checker.given[1:2] == [step]
    stem, command = file.path.stem, step.command
    aliases = [name for name, value in variables.items() if PurePosixPath(value.strip(" '")).stem == stem]
    label = " ".join([stem, command.words[0], command.stdout, command.label, *aliases, *file.files_written])
    inputs = (PurePosixPath(file_key(name)).stem for name in (command.stdin or "", *file.files_read))
    is_task = stem.lower() in inputs  # a task gives its name to its input, and to its solution
    kind = _TRUST_OF_KIND.get(step.kind or NameKind.BYSTANDER, 0)
    return not is_checked, kind, trust_in(label), not is_task


def _extends_another(file: ProgramFile, others: Iterable[ProgramFile]) -> bool:
    return any(other is not file and other.path.stem.lower() in file.path.stem.lower() for other in others)


def _is_same_program(one: LoopStep, other: LoopStep) -> bool:
    return one is other or (one.file is not None and one.file == other.file)


def _source(file: ProgramFile, step: LoopStep, flow: DataFlow, *, is_generator: bool) -> Source:
    arguments = _generators_arguments(step) if is_generator else ()
    name = Path(os.path.relpath(file.path, flow.folder.path)).as_posix()
    built = (flow.folder.file(word) for word in step.build if flow.is_source(word))
    paths = (Path(os.path.abspath(path)) for path in built if path)
    return Source(
        " ".join([name, *arguments]),
        file.path,
        arguments,
        linked=tuple(path for path in paths if path != file.path),
        flags=tuple(_flags(step.build, flow.folder)) if file.language and file.language.dialect else (),
    )


def _generators_arguments(step: LoopStep) -> tuple[str, ...]:
    arguments = tuple(map(_with_seed, step.arguments))
    if not any("{seed}" in word for word in arguments):
        arguments += ("{seed}",)  # or it would come first, and push the sizes aside
    return () if arguments == ("{seed}",) else arguments


def _stdin_of(generator: LoopStep, folder: Folder) -> str:
    """Of two values that only running would tell, one is a size, which we cannot supply."""
    name = generator.command.stdin
    if name and not (generator.typed or generator.fed_by) and (path := folder.file(name)):
        return decode(head_of(path, _MOST_TYPED_BYTES))
    text = _with_seed(generator.typed or "")
    return f"{text}\n" if text and text.count("{seed}") < 2 else ""


def _with_seed(word: str) -> str:
    return re.sub(f"{UNKNOWN}+", "{seed}", without_pipes(word))


def _flags(build: list[str], folder: Folder) -> Iterator[str]:
    """Yield the flags that decide what the source means. We choose how it is optimised and checked."""
    for word, following in zip(build, [*build[1:], ""], strict=False):
        flag = word + following if word in ("-D", "-U", "-I") else word
        if UNKNOWN in without_pipes(flag):
            continue
        if flag.startswith("-I"):
            yield f"-I{folder.resolve(os.path.expanduser(flag[2:]))}"
        elif flag.startswith(("-D", "-U", "-std=")) and "_GLIBCXX" not in flag:
            yield flag
