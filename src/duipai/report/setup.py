"""Which program has which role, and under what terms."""

from rich.console import Group
from rich.text import Text

from duipai.i18n import _, with_commas
from duipai.report.terminal import plain
from duipai.units import format_bytes, format_seconds
from duipai.workspace.model import Setup


def setup_report(setup: Setup, *, with_seed: bool = True) -> Group:
    roles = (Text.assemble((f"{role.word} ", "dim"), plain(name)) for role, name in setup.programs.items())
    terms = [
        format_seconds(setup.limits.cpu_seconds),
        format_bytes(setup.limits.memory_bytes),
        *([_("seed {seed}").format(seed=setup.seed)] if with_seed else []),
    ]
    if setup.comparison:
        terms.insert(0, _("compared as {comparison}").format(comparison=setup.comparison))
    return Group(Text("  ").join(roles), plain(with_commas(terms), "dim"))
