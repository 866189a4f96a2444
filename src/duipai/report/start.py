"""Shows what `init` has written or received."""

from dataclasses import asdict

from rich.console import Group, RenderableType
from rich.text import Text

from duipai.errors import DuipaiError
from duipai.i18n import _, in_a_list, ngettext, with_commas
from duipai.report.terminal import error_report, indented, plain, short_path
from duipai.start.init import NewFolder
from duipai.start.listen import ListenEvent, Listening, Received
from duipai.toolchains.locate import join_command
from duipai.units import format_bytes, format_seconds


def init_report(started: NewFolder) -> Group:
    folder = short_path(started.folder)
    command = join_command(["duipai", *([] if folder == "." else [folder]), "--for", "3s"])
    if started.kept:
        advice = _("The new files are for an example problem. Rewrite them for yours, then run:")
    else:
        advice = _("They solve an example problem; rewrite them for yours. Try them now:")
    return Group(*_files_report(started), Text(advice), indented(plain(command, "bold")))


def listen_report(event: ListenEvent) -> RenderableType:
    if isinstance(event, DuipaiError):
        return error_report(event)
    if isinstance(event, Listening):
        waiting = _(
            "Listening on port {port}. Press Competitive Companion's button on a problem or a contest."
        )
        return Text(waiting.format(port=event.port), "cyan")
    problem = event.problem
    terms = [
        ngettext("{count} sample", "{count} samples", len(problem.samples)).format(
            count=len(problem.samples)
        ),
        problem.time_limit_ms and format_seconds(problem.time_limit_ms / 1000),
        problem.memory_limit_mib and format_bytes(problem.memory_limit_mib << 20),
    ]
    details = _files_report(event.started)
    if problem.interactive:
        details.append(Text(_("It is interactive: duipai init --interactor writes an interactor."), "yellow"))
    name, summary = plain(problem.name, "bold"), with_commas(str(term) for term in terms if term)
    return Group(Text.assemble(name, "  ", summary), *map(indented, details))


def listen_next_steps() -> Text:
    steps = _("In a problem's folder, duipai judge SOLUTION tries the samples, and duipai searches.")
    paste = _("Paste the problem's text into statement.txt there, and you can delete the generator.")
    return Text(f"{steps}\n{paste}")


def received_json(received: Received) -> dict[str, object]:
    problem = received.problem
    return {"name": problem.name, "url": problem.url, "samples": len(problem.samples)} | asdict(
        received.started
    )


def _files_report(started: NewFolder) -> list[Text]:
    folder = short_path(started.folder)
    wrote = _("Wrote {names}.") if folder == "." else _("Wrote {names} in {folder}.")
    lines = ((wrote, started.written), (_("Kept your {names}."), started.kept))
    return [plain(line.format(names=_listed(names), folder=folder)) for line, names in lines if names]


def _listed(paths: tuple[str, ...]) -> str:
    """Join the names of the files, with a folder in place of all that it holds."""
    return in_a_list(dict.fromkeys("".join(path.partition("/")[:2]) for path in paths))
