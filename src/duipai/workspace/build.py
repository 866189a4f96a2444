"""Builds programs as packages hold them: as files, folders, commands, or with scripts of their own."""

import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from duipai.data import head_of
from duipai.errors import CompileError, ConfigError
from duipai.folders import Folder, entries_of
from duipai.formats.archive import written_in_cache
from duipai.formats.problem import ONLINE_JUDGE, Named, Problem
from duipai.i18n import _
from duipai.judging.checkers import CheckerProgram
from duipai.judging.file_names import paths_opened_by, source_text
from duipai.judging.protocols import protocol_in
from duipai.model import ANY_FILE_IO, FileIO
from duipai.scratch import scratch_folder
from duipai.text import decode
from duipai.toolchains.builder import Builder
from duipai.toolchains.locate import Source, locate
from duipai.toolchains.program import Program, Runtime
from duipai.toolchains.tools import run_tool
from duipai.workspace.settings import Settings

_SNIFFED_BYTES = 1 << 20
_C_FAMILY = (".c", ".cc", ".cpp", ".cxx", ".c++")
_HYDRO_NAMES = {".cpp": "foo.cc", ".java": "Main.java"}  # of the solution; otherwise foo and its own suffix


def build_member(program: Named, problem: Problem, builder: Builder) -> Program:
    """Build one of the problem's own programs, such as its checker or a validator."""
    includes = _folders_of(problem.judge_files)
    if isinstance(program, Path) and program.is_dir():
        return _build_folder(program, builder)
    if isinstance(program, str):
        program = source_for(program, Folder(problem.folder), builder) or program
    source = runnable(program if isinstance(program, Source) else locate(program, problem.folder), builder)
    if source.path.parent != problem.folder and (problem.folder / "testlib.h").is_file():
        includes.append(problem.folder)
    return builder.build(_made_executable(source, builder), include_folders=includes)


def _made_executable(source: Source, builder: Builder) -> Source:
    """Return an executable copy of a script that lost that right, as in a zip, or that never had it."""
    if source.home or builder.language_of(source.path) or os.access(source.path, os.X_OK):
        return source
    opening = b"#!/bin/sh\n" if source.path.suffix == ".sh" and head_of(source.path, 2) != b"#!" else b""
    [copy] = written_in_cache({source.path.name: opening + source.path.read_bytes()}, "script")
    return replace(source, path=copy)


def build_checker(problem: Problem, builder: Builder, settings: Settings) -> CheckerProgram:
    """Build the checker, and settle how it is called."""
    assert problem.checker
    source, protocol, call = problem.checker.source, problem.checker.protocol, problem.checker.call
    program = build_member(source, problem, builder)
    text = decode(head_of(program.source, _SNIFFED_BYTES)) if program.source and not protocol else ""
    return CheckerProgram(
        program,
        protocol or protocol_in(text),
        settings.limits().loosened(),
        problem.judge_files,
        is_stated=bool(protocol and not call),
        is_named=bool(settings.checker),
        call=call,
    )


def files_of_members(problem: Problem, builder: Builder) -> Iterator[Path]:
    """Yield the files and folders that the problem's checker, interactor and grader need."""
    yield from (problem.folder, *problem.folder.glob("testlib.h"))
    yield from (*problem.grader, *problem.solution_files, *problem.judge_files)
    for program in (member.source for member in (problem.checker, problem.interactor) if member):
        if isinstance(program, Path) and program.is_dir():
            yield from program.rglob("*")
        else:
            source = program if isinstance(program, Source) else locate(program, problem.folder)
            yield from filter(Path.is_file, [] if source.home else [source.path])
            yield from builder.files_needed(runnable(source, builder), _folders_of(problem.judge_files))


def files_for(solution: Program, problem: Problem) -> FileIO:
    """Return the rule on files that this solution is held to on stored tests."""
    files = problem.files
    if files.input_name and files.output_name and paths_opened_by(solution):
        return replace(files, required=True)  # having chosen files, it must get both names right
    # Only C and C++ are given the macro. In another language the source opens files that it would not there.
    text, suffix = source_text(solution)
    lacks_macro = ONLINE_JUDGE in problem.rules.flags and suffix not in _C_FAMILY
    return ANY_FILE_IO if files == FileIO() and lacks_macro and "ONLINE_JUDGE" in text else files


def with_grader(source: Source, problem: Problem, builder: Builder) -> Source:
    """Join a solution with the problem's grader in its language, if there is one."""
    language = builder.language_of(source.path)
    own = [path for path in problem.grader if language and builder.language_of(path) is language]
    return replace(source, linked=(*source.linked, *own))


def with_flags(source: Source, problem: Problem, builder: Builder) -> Source:
    """Give a source in C or C++ its judge's flags."""
    language, rules = builder.language_of(source.path), problem.rules
    flags = {"c": rules.flags, "c++": (*rules.cxxflags, *rules.flags)}.get(
        language.dialect if language else "", ()
    )
    return replace(source, flags=(*source.flags, *flags))


def runnable(source: Source, builder: Builder) -> Source:
    """Elsewhere than on Windows, the source beside a Windows executable stands in for it."""
    if (
        os.name == "nt"
        or source.home
        or source.path.suffix.lower() != ".exe"
        or head_of(source.path, 2) != b"MZ"
    ):
        return source
    if path := source_for(source.path.name, Folder(source.path.parent), builder):
        return replace(source, name=path.name, path=path)
    raise ConfigError(
        _("{name} is a Windows program, which cannot run here.").format(name=source.name),
        _("Put its source beside it, under the same name."),
    )


def source_for(executable: str, folder: Folder, builder: Builder) -> Path | None:
    """Return the source of the same name as a Windows program, which need not exist."""
    stem, _dot, ending = executable.rpartition(".")
    names = (stem + suffix for suffix in builder.languages if ending.lower() == "exe")
    return next(filter(None, map(folder.file, names)), None)


def build_solution(source: Source, problem: Problem, builder: Builder) -> Program:
    """Build a solution as its judge does, with the grader, flags and files that the problem gives to it."""
    extras = problem.solution_files
    if source.path.is_dir():
        if _has_scripts(source.path):
            return replace(_build_folder(source.path, builder), extra_files=extras)
        source = _entry_of(source.path, builder)
    source = with_flags(with_grader(source, problem, builder), problem, builder)
    if any(path.name in ("compile.sh", "execute.sh") for path in extras):
        return _build_by_scripts(source, extras, builder)
    program = builder.build(source, include_folders=_folders_of(extras))
    modules = {"PYTHONPATH": os.curdir} if extras else {}
    return replace(program, environment={**program.environment, **modules}, extra_files=extras)


def _folders_of(files: Sequence[Path]) -> list[Path]:
    return list(dict.fromkeys(path.parent for path in files))


def _build_folder(folder: Path, builder: Builder) -> Program:
    """Build a Kattis program: the scripts `build` and `run`, or sources of which one is the entry."""
    if _has_scripts(folder):
        copy = shutil.copytree(folder, Path(tempfile.mkdtemp(dir=_scratch().name), folder.name))
        if (copy / "build").is_file():
            _run_script("sh", "build", copy)
        (copy / "run").chmod(0o755)
        return replace(builder.build(Source(folder.name, copy / "run")), name=folder.name)
    return builder.build(_entry_of(folder, builder))


def _has_scripts(folder: Path) -> bool:
    return (folder / "build").is_file() or (folder / "run").is_file()


def _entry_of(folder: Path, builder: Builder) -> Source:
    sources = [path for path in entries_of(folder) if builder.language_of(path)]
    if not sources:
        message = _("{name} holds no source in a known language.").format(name=folder.name)
        raise ConfigError(message, _("Give the program with an option."))
    entry = max(
        sources, key=lambda path: (path.stem.strip("_").lower() == "main", b"main" in path.read_bytes())
    )
    language = builder.language_of(entry)
    is_built_whole = language and (language.dialect or language.runtime == Runtime.JVM)
    others = [path for path in sources if path != entry] if is_built_whole else []
    linked = [path for path in others if builder.language_of(path) is language]
    return Source(entry.name, entry, linked=tuple(linked))


def _build_by_scripts(source: Source, extras: tuple[Path, ...], builder: Builder) -> Program:
    """On Hydro, `compile.sh` turns the source into `foo`, and `execute.sh` runs that."""
    if builder.confines:
        raise ConfigError(
            _("A task's compile.sh and execute.sh cannot run in the sandbox."),
            _("If you trust their code with all your files and your network, pass --trust-code."),
        )
    folder = Path(tempfile.mkdtemp(dir=_scratch().name))
    for path in extras:
        copy = Path(shutil.copy(path, folder))
        if path.suffix == ".sh":
            copy.write_bytes(path.read_bytes().replace(b"\r\n", b"\n"))
    suffix = source.path.suffix.lower()
    shutil.copy(source.path, folder / _HYDRO_NAMES.get(suffix, f"foo{suffix}"))
    built = folder / "foo"
    if (folder / "compile.sh").exists():
        _run_script("bash", "compile.sh", folder)
    else:
        program = builder.build(source, include_folders=_folders_of(extras))
        shutil.copy(program.command[0] if len(program.command) == 1 else source.path, built)
    if (folder / "execute.sh").exists():
        files = tuple(filter(Path.is_file, folder.iterdir()))
        return Program(source.name, (_shell("bash"), "execute.sh"), extra_files=files)
    if not built.is_file():
        raise CompileError(_("compile.sh did not make the program foo."), _("Check the solution's language."))
    return Program(source.name, (str(built),), extra_files=extras)


@cache
def _scratch() -> tempfile.TemporaryDirectory[str]:
    """Return the folder for what scripts build, which the cache cannot vouch for.

    It lasts as long as we do.
    """
    return scratch_folder()


def _run_script(shell: str, name: str, folder: Path) -> None:
    result = run_tool([_shell(shell), name], folder, None)
    if not result.succeeded:
        raise CompileError(_("The package's script {name} failed.").format(name=name), "", result.messages)


def _shell(name: str) -> str:
    return str(locate(name).path)
