"""A learned shape, ready to be saved."""

from typing import TYPE_CHECKING

from duipai.i18n import _, ngettext
from duipai.report.terminal import plain

if TYPE_CHECKING:
    from duipai.search.describe import Learned


def learned_report(learned: Learned) -> str:
    """The shape under a comment on where it comes from, ready to be saved."""
    if learned.generator:
        origin = ngettext(
            "Learned from {count} input of {name}.", "Learned from {count} inputs of {name}.", learned.samples
        )
    elif learned.is_draft:
        origin = ngettext(
            "A draft from {count} sample: its rules may hold by chance.",
            "A draft from {count} samples: its rules may hold by chance.",
            learned.samples,
        )
    else:
        origin = ngettext("Learned from {count} input.", "Learned from {count} inputs.", learned.samples)
    comments = (
        plain(origin.format(count=learned.samples, name=repr(learned.generator)[1:-1])).plain,
        _("Set the bounds and rules to the statement's, and save this as input.shape."),
    )
    return "".join(f"# {comment}\n" for comment in comments) + learned.text
