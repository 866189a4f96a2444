"""Shows how shrinking goes, and why the small input is taken to be legal."""

from rich.console import Group, RenderableType
from rich.text import Text

from duipai.data import bytes_of
from duipai.i18n import _, ngettext
from duipai.report.terminal import indented, plain
from duipai.search.results import Failure, Shrinkage, Shrinking, Validity


def shrinking_line(progress: Shrinking) -> str:
    return ngettext(
        "Shrinking: {before:,} to {now:,} tokens, {runs:,} run  (Ctrl-C keeps the best)",
        "Shrinking: {before:,} to {now:,} tokens, {runs:,} runs  (Ctrl-C keeps the best)",
        progress.runs,
    ).format(before=progress.original_tokens, now=progress.tokens, runs=progress.runs)


def shrunk_from(failure: Failure) -> Text:
    if not failure.shrinkage:
        return Text()
    original, small = failure.shrinkage.original, bytes_of(failure.input)
    before, now = len(original.split()), len(small.split())
    if now == before and len(small) == len(original):
        return Text()
    if now < before:
        words = _("shrunk from {before:,} tokens to {now:,}").format(before=before, now=now)
    else:
        words = _("shrunk from {before:,} bytes to {now:,}").format(before=len(original), now=len(small))
    return Text("  " + words, "dim")


def validity_report(shrinkage: Shrinkage) -> RenderableType:
    if shrinkage.validity is Validity.VALIDATED:
        return plain(_("The small input is legal: {name} accepts it.").format(name=shrinkage.witness), "dim")
    if shrinkage.validity is Validity.GENERATED:
        return Text(_("The small input is the generator's own, from another seed."), "dim")
    if shrinkage.validity is Validity.LOWERED:
        return Text(_("The small input was made by the generator's own code."), "dim")
    rules = "; ".join(map(str.strip, shrinkage.witness.splitlines())).replace(":; ", ": ")
    heading = _("The small input keeps these inferred rules; check that the statement has no others:")
    return Group(Text(heading, "dim"), indented(plain(rules, "dim")))
