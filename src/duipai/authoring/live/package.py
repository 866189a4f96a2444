"""Turns a setter's programs into the files of a live package."""

import sys
from contextlib import closing
from dataclasses import replace
from itertools import count
from pathlib import Path

from duipai.authoring.embed import Embedded, with_local_headers
from duipai.authoring.judges import dialect_of, testlib_of
from duipai.authoring.live.rehearse import build_as_hydro, try_out
from duipai.authoring.live.source import LiveSource
from duipai.authoring.package import Package
from duipai.authoring.subtasks import Quota, generator_arguments, quotas_of
from duipai.authoring.targets import hydro
from duipai.authoring.tests_folder import name_of_test, problem_of
from duipai.data import Data
from duipai.errors import CompileError, ConfigError
from duipai.formats.problem import StoredTest
from duipai.i18n import _
from duipai.inputs.generator import Generator
from duipai.inputs.tryout import tried_out
from duipai.judging.programs import Programs
from duipai.model import Request, Role
from duipai.toolchains import sources as source_texts
from duipai.toolchains.locate import Source, split_command
from duipai.toolchains.program import Program
from duipai.workspace.model import Workspace
from duipai.workspace.settings import Settings

INTERACTOR = "checker.cc"
_EMBEDDED = (Role.GENERATOR, Role.REFERENCE, Role.CHECKER)


def require_embeddable(workspace: Workspace) -> None:
    settings = workspace.settings
    live = replace(hydro.TARGET, name="hydro --live")
    if interactor := workspace.roles.get(Role.INTERACTOR):
        raise live.refusal(_("the interactor {name}").format(name=interactor.name))
    if settings.input_file or settings.output_file:
        raise live.refusal(_("a solution that uses files"))
    if workspace.problem.grader:
        raise live.refusal(_("a grader"))
    if any(subtask.gen or subtask.max for subtask in settings.subtasks):
        raise live.refusal(_("subtasks with their own gen or max"))
    hint = _("Write it in C or C++, or run duipai make and export without --live.")
    if Role.GENERATOR not in workspace.roles:
        raise ConfigError(_("A live package needs a generator program; a shape will not do."), hint)
    for role, source in workspace.roles.items():
        if role in _EMBEDDED and not dialect_of(source, settings):
            message = _("The {role} {name} is not a C or C++ source, so it cannot go into a live package.")
            raise ConfigError(message.format(role=role.word, name=source.name), hint)
        if role in (Role.REFERENCE, Role.CHECKER) and source.arguments:
            message = _("In a live package, the {role} cannot have arguments.").format(role=role.word)
            raise ConfigError(message, _("Name only its source."))


def live_package(workspace: Workspace, programs: Programs, scratch: Path) -> tuple[Package, Program]:
    """Return the package and its interactor, which has been built and tried against the separate programs."""
    settings, quotas = workspace.settings, quotas_of(workspace.settings)
    source = _source_for(workspace, programs, quotas)
    path = scratch / INTERACTOR
    # Only on Linux can we see whether a name such as `link` meets one in Hydro's headers.
    encloses = sys.platform != "linux"
    try:
        path.write_bytes(source.text(encloses_reference=encloses))
        interactor = build_as_hydro(path, settings)
    except CompileError:
        path.write_bytes(source.text(encloses_reference=not encloses))
        interactor = build_as_hydro(path, settings)
    try_out(interactor, workspace, programs, source.arguments)
    # Hydro tells the interactor the id of the case, which picks the generator's arguments.
    ids = count(1)
    cases = [
        [{"id": next(ids), "input": "/dev/null", "output": "/dev/null"} for _test in range(quota.tests)]
        for quota in quotas
    ]
    names = (name_of_test(settings, quota.number, k + 1) for quota in quotas for k in range(quota.tests))
    subtasks = problem_of(workspace, [StoredTest(name, b"", None) for name in names]).subtasks
    config = hydro.config(
        {"type": "interactive", "interactor": INTERACTOR}, workspace.limits, subtasks, cases
    )
    return Package({"config.yaml": config, INTERACTOR: path}), interactor


def _source_for(workspace: Workspace, programs: Programs, quotas: list[Quota]) -> LiveSource:
    settings, generator = workspace.settings, workspace.roles[Role.GENERATOR]
    arguments = []
    for quota in quotas:
        turns = generator_arguments(generator.arguments, quota.subtask)
        arguments += [turns[position % len(turns)] for position in range(quota.tests)]
    sample, generator_writes = _first_input(
        tried_out(workspace.build_generator().with_arguments(arguments[0]))
    )
    with programs.by_role[Role.REFERENCE].open_fresh() as runner:
        runner.run_one(Request(sample, 1))
    return LiveSource(
        {role: _embedded(source, settings) for role, source in workspace.roles.items() if role in _EMBEDDED},
        arguments,
        generator_writes,
        runner.private.input_names,
        runner.private.output_name,
        workspace.comparison,
        settings.limits().memory_bytes,
    )


def _first_input(generator: Generator) -> tuple[Data, str | None]:
    """Return an input of the generator, and the name of the file in which it left that, if any."""
    program = generator.ladder.program
    with closing(generator.ladder.open_fresh()) as runner:
        run = runner.run_one(Request(seed=1))
    if not run.clean:
        raise generator.error_for(run)
    named = [program.home / name for name in (*program.file_names, *program.arguments)]
    read = {path.name for path in named if path.is_file() and path.name not in run.files_written}
    if needed := sorted(generator.state_files or read):
        raise ConfigError(
            _("The generator {name} depends on the file {file}, which a live package cannot hold.").format(
                name=program.name, file=needed[0]
            ),
            _("Have it draw everything from its seed, or run duipai make and export without --live."),
        )
    return run.output, runner.private.output_name


def _embedded(source: Source, settings: Settings) -> Embedded:
    is_c = dialect_of(source, settings) == "c"
    flags = [] if is_c else split_command(settings.cxxflags or "")
    definitions = [flag[2:].partition("=") for flag in flags if flag.startswith("-D")]
    opening = "".join(f"#define {name} {value if equals else 1}\n" for name, equals, value in definitions)
    text = with_local_headers(source.path, testlib_of(source, settings))
    return Embedded(opening + source_texts.with_local_paths(text), is_c)
