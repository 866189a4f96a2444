"""What every report says of a failed run, whatever else it shows."""

from collections.abc import Iterator
from typing import NamedTuple

from rich.console import RenderableType

from duipai.comparing.hints import hint_for
from duipai.i18n import _
from duipai.judging.model import Outcome
from duipai.judging.verdicts import describe_ending, exit_hint, last_words
from duipai.model import Limits, Verdict
from duipai.report.terminal import indented, plain


class Explanation(NamedTuple):
    """Each part may be empty."""

    statement: str = ""
    last_words: str = ""  # of a solution that did not end cleanly
    hint: str = ""

    def lines(self) -> Iterator[RenderableType]:
        if self.statement:
            yield plain(self.statement)
        if self.last_words:
            yield indented(plain(self.last_words, "dim"))
        if self.hint:
            yield plain(self.hint, "yellow")


def explain(outcome: Outcome, limits: Limits) -> Explanation:
    verdict, run, answer, ruling, played, _printed = outcome
    if verdict is Verdict.UB:  # its run looked right
        return Explanation()
    if not ruling:
        hint = (played and played.hint) or exit_hint(run)
        return Explanation(describe_ending(run, limits), last_words(run.errors), hint or "")
    if played:
        return Explanation(ruling.message or _("The interactor rejected the solution."))
    if answer is None or not ruling.difference:
        return Explanation(ruling.message)
    return Explanation(ruling.message, hint=hint_for(answer, run.output, ruling.difference) or "")


def flaky_remark() -> str:
    return _(
        "Flaky: on this input, the result changes from run to run. "
        "Unless that is by design, look for a variable or an array with no initial value."
    )
