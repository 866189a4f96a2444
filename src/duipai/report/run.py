"""Shows the time and memory of `duipai run`, after the program's own output."""

from rich.text import Text

from duipai.grading.results import CaseResult
from duipai.i18n import _
from duipai.report.terminal import plain, verdict_name, verdict_style
from duipai.units import format_bytes, format_seconds


def run_report(result: CaseResult) -> Text:
    cpu, memory = time_and_memory(result)
    usage = _("CPU {cpu}, wall {wall}, memory {memory}").format(
        cpu=cpu, wall=format_seconds(result.wall_seconds or 0), memory=memory
    )
    if not result.failed:
        return Text(usage, "dim")
    name = (verdict_name(result.verdict), verdict_style(result.verdict))
    return Text.assemble(name, "  ", plain(result.message), (f"\n{usage}", "dim"))


def time_and_memory(result: CaseResult) -> tuple[str, str]:
    memory = format_bytes(result.peak_bytes) if result.peak_bytes else "?"
    return format_seconds(result.cpu_seconds or 0), memory
