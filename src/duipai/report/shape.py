"""Shows a learned shape, ready to be saved."""

from typing import TYPE_CHECKING

from duipai.i18n import _, ngettext
from duipai.report.terminal import plain

if TYPE_CHECKING:
    from duipai.search.describe import ShapeResult


def learned_report(learned: ShapeResult) -> str:
    """Return the shape under a comment on where it comes from, ready to be saved."""
    advice = _("Set the bounds and rules to the statement's, and save this as input.shape.")
    if learned.statement:
        origin = _("Read from {name}.")
        advice = _("Save this as input.shape to change it.")
        if learned.unread or learned.open_sizes:
            advice = _("Add or check the following, and save this as input.shape:")
    elif learned.generator:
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
    name = repr(learned.statement or learned.generator)[1:-1]
    comments = (
        origin.format(count=learned.samples, name=name),
        advice,
        *(f"- {text}" for text in learned.unread),
        *("- " + _("The lower bound of {name} is a guess.").format(name=size) for size in learned.open_sizes),
    )
    return "".join(f"# {plain(comment).plain}\n" for comment in comments) + learned.text
