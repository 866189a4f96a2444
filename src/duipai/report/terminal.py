"""Provides what all reports share: the console, users' text made safe, and the names of verdicts."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.segment import Segment
from rich.text import Text

from duipai.errors import DuipaiError
from duipai.i18n import _
from duipai.model import Verdict
from duipai.text import escaped

# Rich breaks lines only at spaces. Chinese breaks at any character, but keeps punctuation with its word.
# The range is the Latin, Greek and Cyrillic scripts.
_WORD = re.compile(r"\s*[（“]?(?:[!-\u04ff]+|\S)[，。、：；？！）”…]*\s*")


class _Console(Console):
    def print(self, *objects: Any, crop: bool = False, **options: Any) -> None:
        """Print without cropping, so that an unbroken line is left to the terminal."""
        super().print(*objects, crop=crop, **options)

    def render(self, renderable: RenderableType, options: ConsoleOptions | None = None) -> Iterable[Segment]:
        """Rich renders each part of a table or a group through this, so all text gets our line breaks."""
        options = options or self.options
        text = self.render_str(renderable) if isinstance(renderable, str) else renderable
        if isinstance(text, Text) and not (options.no_wrap if text.no_wrap is None else text.no_wrap):
            renderable = wrapped(text, options.max_width)
        return super().render(renderable, options)


def new_console(stderr: bool = False, **options: Any) -> Console:
    return _Console(stderr=stderr, markup=False, emoji=False, highlight=False, **options)


def wrapped(text: Text, width: int) -> Text:
    """Break the lines of a text that has Chinese in it. A word wider than a line is left to Rich."""
    if text.plain.isascii() or width < 1:
        return text
    paragraphs = text.split(allow_blank=True)
    lines = [line for whole in paragraphs for line in whole.divide(_breaks(whole.plain, width))]
    for line in lines:
        line.rstrip_end(width)
    return text.blank_copy("\n").join(lines)


def _breaks(line: str, width: int) -> Iterator[int]:
    used = 0
    for word in _WORD.finditer(line):
        if used and used + cell_len(word[0].rstrip()) > width:
            yield word.start()
            used = 0
        used += cell_len(word[0])


def plain(text: str | Path, style: str = "") -> Text:
    """Return text that may come from a user, in which control characters are shown and never obeyed."""
    shown = os.fspath(text).replace("\r\n", "\n").expandtabs(4)
    return Text("".join(map(escaped, shown)), style, overflow="fold")


def labelled(label: str, text: str) -> Text:
    """Return a path or a command under its label, on one line."""
    return unbroken((label, "bold"), " ", plain(text))


def unbroken(*parts: str | Text | tuple[str, str]) -> Text:
    """Return a line that only the terminal breaks, so that it can be copied, clicked or matched whole."""
    return Text.assemble(*parts, no_wrap=True, overflow="ignore")


def note_line(note: str) -> Text:
    return Text.assemble((_("note: "), "yellow"), plain(note))


@dataclass(frozen=True)
class _Indented:
    renderable: RenderableType

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        narrower = options.update_width(options.max_width - 2)
        for line in Segment.split_lines(console.render(self.renderable, narrower)):
            yield from (Segment("  "), *line, Segment.line())


def indented(renderable: RenderableType) -> RenderableType:
    """Indent it. Rich's padding would add trailing blanks, which would be copied along with an input."""
    return _Indented(renderable)


def short_path(path: Path) -> str:
    """Return the path as the user would type it here."""
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def error_report(error: DuipaiError) -> Group:
    heading = unbroken((_("error: "), "bold red"), plain(error.message))
    # A compiler marks a column on the next line, which would move if the lines were broken at words.
    details = [unbroken(plain(error.evidence, "dim")), plain(error.hint)]
    return Group(heading, *(indented(detail) for detail in details if detail))


def verdict_style(verdict: Verdict) -> str:
    return {Verdict.AC: "bold green", Verdict.SKIPPED: "dim"}.get(verdict, "bold red")


def verdict_name(verdict: Verdict) -> str:
    return {
        Verdict.AC: _("Accepted"),
        Verdict.WA: _("Wrong answer"),
        Verdict.RE: _("Runtime error"),
        Verdict.TLE: _("Time limit exceeded"),
        Verdict.MLE: _("Memory limit exceeded"),
        Verdict.ILE: _("Idleness limit exceeded"),
        Verdict.OLE: _("Output limit exceeded"),
        Verdict.CE: _("Compile error"),
        Verdict.UB: _("Undefined behaviour"),
        Verdict.SKIPPED: _("Skipped"),
        Verdict.INTERRUPTED: _("Interrupted"),
    }[verdict]
