"""Shows what `doctor` has found of each language and limit."""

from rich.cells import set_cell_size
from rich.console import Group
from rich.text import Text

from duipai.i18n import _
from duipai.report.terminal import indented, plain
from duipai.start.doctor import Ability, Feature
from duipai.start.proofs import Health, Toolchain

_NAME_WIDTH, _HEALTH_WIDTH = 22, 8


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
