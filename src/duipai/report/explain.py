"""Explains a failed run in the words that every report uses."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from rich.console import RenderableType

from duipai.comparing.hints import hint_for
from duipai.i18n import _
from duipai.judging.model import Outcome
from duipai.judging.verdicts import describe_ending, exit_hint, last_words
from duipai.model import Limits, Verdict
from duipai.report.terminal import indented, labelled, plain, short_path
from duipai.toolchains.languages import load_languages
from duipai.toolchains.locate import join_command


class Explanation(NamedTuple):
    """Holds what is said of a failed run. Each part may be empty."""

    statement: str = ""
    last_words: str = ""  # the end of the solution's stderr
    hint: str = ""

    def lines(self) -> Iterator[RenderableType]:
        if self.statement:
            yield plain(self.statement)
        if self.last_words:
            yield plain(_("Stderr"), "bold")
            yield indented(plain(self.last_words, "dim"))
        if self.hint:
            yield plain(self.hint, "yellow")


def explain(outcome: Outcome, limits: Limits) -> Explanation:
    verdict, run, answer, ruling, played, _printed = outcome
    said = last_words(run.errors)
    if verdict is Verdict.UB:  # its run looked right
        return Explanation()
    if not ruling:
        hint = (played and played.hint) or exit_hint(run)
        return Explanation(describe_ending(run, limits), said, hint or "")
    if played:
        return Explanation(ruling.message or _("The interactor rejected the solution."), said)
    if answer is None or not ruling.difference:
        return Explanation(ruling.message, said)
    return Explanation(ruling.message, said, hint_for(answer, run.output, ruling.difference) or "")


def debug_line(source: Path, options: Sequence[str], input: Path) -> Iterator[RenderableType]:
    """Yield the command that opens the input in gdb, if the source is one that gdb can show."""
    if (language := load_languages().get(source.suffix.lower())) and language.dialect:
        words = ["duipai", "run", short_path(source), *options, "--gdb", short_path(input)]
        yield labelled(_("Debug:"), join_command(words))


def flaky_remark() -> str:
    return _(
        "Flaky: on this input, the result changes from run to run. "
        "Unless that is by design, look for a variable or an array with no initial value, "
        "or in Python for the order of a set."
    )
