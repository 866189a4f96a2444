"""Which program has which role, and under what terms."""

from rich.console import Group
from rich.text import Text

from duipai.i18n import _, with_commas
from duipai.report.terminal import plain
from duipai.search.results import Lineup
from duipai.units import format_bytes, format_seconds


def lineup_report(lineup: Lineup, *, with_seed: bool = True) -> Group:
    roles = (Text.assemble((f"{role.word} ", "dim"), plain(name)) for role, name in lineup.programs.items())
    terms = [
        format_seconds(lineup.limits.cpu_seconds),
        format_bytes(lineup.limits.memory_bytes),
        *([_("seed {seed}").format(seed=lineup.seed)] if with_seed else []),
    ]
    if lineup.comparison:
        terms.insert(0, _("compared as {comparison}").format(comparison=lineup.comparison))
    return Group(Text("  ").join(roles), plain(with_commas(terms), "dim"))
