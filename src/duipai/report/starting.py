"""What init, doctor and cache say."""

from dataclasses import asdict
from typing import TYPE_CHECKING

from rich.cells import set_cell_size
from rich.console import Group, RenderableType
from rich.text import Text

from duipai.errors import DuipaiError
from duipai.i18n import _, ngettext, with_commas
from duipai.report.terminal import command_line, error_report, indented, plain, short_path
from duipai.starting.doctor import Ability, Feature
from duipai.starting.listening import ListenEvent, Listening, Received
from duipai.starting.proofs import Health, Toolchain
from duipai.starting.templating import Started
from duipai.units import format_bytes, format_seconds

if TYPE_CHECKING:
    from duipai.starting.housekeeping import CacheState

_NAME_WIDTH, _HEALTH_WIDTH = 22, 8


def init_report(started: Started) -> Group:
    folder = short_path(started.folder)
    command = command_line(["duipai", *([] if folder == "." else [folder]), "--for", "3s"])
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
        details.append(Text(_("It is interactive: write an interactor to test it."), "yellow"))
    name, summary = plain(problem.name, "bold"), with_commas(str(term) for term in terms if term)
    return Group(Text.assemble(name, "  ", summary), *map(indented, details))


def listen_next_steps() -> Text:
    return Text(_("In a problem's folder, duipai judge SOLUTION tries the samples, and duipai searches."))


def received_json(received: Received) -> dict[str, object]:
    problem = received.problem
    return {"name": problem.name, "url": problem.url, "samples": len(problem.samples)} | asdict(
        received.started
    )


def _files_report(started: Started) -> list[Text]:
    folder = short_path(started.folder)
    wrote = _("Wrote {names}.") if folder == "." else _("Wrote {names} in {folder}.")
    lines = ((wrote, started.written), (_("Kept your {names}."), started.kept))
    return [plain(line.format(names=_listed(names), folder=folder)) for line, names in lines if names]


def _listed(paths: tuple[str, ...]) -> str:
    """A folder stands for its files."""
    return ", ".join(dict.fromkeys("".join(path.partition("/")[:2]) for path in paths))


def doctor_line(found: Toolchain | Ability) -> Group:
    if isinstance(found, Toolchain):
        runners = f"  ({', '.join(found.runners)})" if found.runners else ""
        name, detail = found.language, Text.assemble(plain(found.tool), (runners, "dim"))
    else:
        name, detail = _feature_name(found.feature), Text()
    word, style = {
        Health.WORKS: (_("works"), "green"),
        Health.MISSING: (_("missing"), "yellow"),
        Health.BROKEN: (_("broken"), "bold red"),
    }[found.health]
    line = Text.assemble(
        set_cell_size(name, _NAME_WIDTH), (set_cell_size(word, _HEALTH_WIDTH), style), detail
    )
    line.rstrip()
    return Group(line, *([indented(plain(found.advice, "dim"))] if found.advice else []))


def _feature_name(feature: Feature) -> str:
    return {
        Feature.CPU: _("time limit"),
        Feature.WALL: _("idleness limit"),
        Feature.MEMORY: _("memory limit"),
        Feature.OUTPUT: _("output limit"),
        Feature.STACK: _("deep recursion"),
        Feature.AUDIT: _("audit of memory"),
        Feature.FAST_RUNNERS: _("fast runners"),
        Feature.SANDBOX: _("sandbox for contests"),
        Feature.CLUSTER: _("cluster"),
    }[feature]


def cache_report(state: "CacheState") -> Group:
    summary = _("{folder} holds {size}; its limit is {limit}.").format(
        folder=state.folder, size=format_bytes(state.size_bytes), limit=format_bytes(state.limit_bytes)
    )
    kinds = (f"  {kind:<12}{format_bytes(size):>11}" for kind, size in state.bytes_by_kind.items())
    lines = [summary, *kinds]
    if state.freed_bytes is not None:
        lines.insert(0, _("Removed {size}.").format(size=format_bytes(state.freed_bytes)))
        lines += [_("The rest is in use, or cannot be removed.")] if state.size_bytes else []
    return Group(*map(plain, lines))
