"""Shows which program has which role, and under what terms."""

from collections.abc import Mapping

from rich.console import Group
from rich.text import Text

from duipai.errors import AmbiguityError
from duipai.i18n import _, with_commas
from duipai.report.terminal import plain
from duipai.units import format_bytes, format_seconds
from duipai.workspace.model import Setup
from duipai.workspace.setting_values import ROLE_OPTIONS


def choices_report(error: AmbiguityError) -> Group:
    words = {option: role.word for role, option in ROLE_OPTIONS.items()}
    lines = (
        Text.assemble(
            (f"  {number}  ", "bold"), _roles_line({words[option]: name for option, name in choice.items()})
        )
        for number, choice in enumerate(error.choices, 1)
    )
    return Group(plain(error.message), *lines)


def _roles_line(names: Mapping[str, str]) -> Text:
    return Text("  ").join(Text.assemble((f"{word} ", "dim"), plain(name)) for word, name in names.items())


def setup_report(setup: Setup, *, with_seed: bool = True) -> Group:
    roles = _roles_line({role.word: name for role, name in setup.programs.items()})
    terms = [
        format_seconds(setup.limits.cpu_seconds),
        format_bytes(setup.limits.memory_bytes),
        *([_("seed {seed}").format(seed=setup.seed)] if with_seed else []),
    ]
    if setup.comparison:
        terms.insert(0, _("compared as {comparison}").format(comparison=setup.comparison))
    return Group(roles, plain(with_commas(terms), "dim"))
