"""Shows users' data on a terminal: an excerpt of one text, and two texts side by side where they differ."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, RenderResult
from rich.table import Table
from rich.text import Text

from duipai.comparing.difference import Difference, OutputPlace
from duipai.data import Data, bytes_of, open_data, size_of
from duipai.i18n import _, ngettext
from duipai.report.neighbourhood import neighbourhood
from duipai.text import escaped

_CUT = "..."
_MOST_LINE_BYTES = 4096  # more than fills the widest terminal
_BLOCK_BYTES = 1 << 16
_CONTEXT_LINES = 2
_LEAST_SIDE_WIDTH = 12


@dataclass(frozen=True)
class Excerpt:
    """Shows the first lines of a text, each cut to the width of the screen, and how much there is in all."""

    data: Data
    most_lines: int = 10
    from_end: bool = False  # the last lines instead, for a text that is small enough to hold

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        lines, line_count = _first_lines(self.data, self.most_lines)
        if self.from_end and line_count > len(lines):
            last = bytes_of(self.data).removesuffix(b"\n").rsplit(b"\n", self.most_lines)[1:]
            lines = [line[:_MOST_LINE_BYTES] for line in last]
            yield Text(_CUT, style="dim")
        if not lines:
            yield Text(_("(empty)"), style="dim")
        shown = [_glyphs(line.removesuffix(b"\r")) for line in lines]
        yield from (_cropped(line, options.max_width) for line in shown)
        if line_count > len(lines) or any(line.cell_len > options.max_width for line in map(_joined, shown)):
            total = ngettext(
                "({count:,} line, {size:,} bytes)", "({count:,} lines, {size:,} bytes)", line_count
            )
            yield Text(total.format(count=line_count, size=size_of(self.data)), style="dim")


@dataclass(frozen=True)
class SideBySide:
    """Shows the answer beside the output, with a mark under the first difference if one is known."""

    expected: Data
    actual: Data
    difference: Difference | None

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        if self.difference is None:
            table = _table([_("Expected"), _("Actual")], max(_LEAST_SIDE_WIDTH, options.max_width // 2 - 2))
            table.add_row(Excerpt(self.expected, 5), Excerpt(self.actual, 5))
            yield table
            return
        wanted, found = self.difference.expected, self.difference.actual
        digits = len(str(max(wanted.line, found.line) + _CONTEXT_LINES))
        width = max(_LEAST_SIDE_WIDTH, options.max_width // 2 - digits - 4)
        # Where a blank is the difference, blanks have to be seen.
        blanks = any(place.token.isspace() for place in (wanted, found))
        space = " " if not blanks else "_" if options.ascii_only else "·"
        sides = (
            _Side(self.expected, wanted, "bold green", width, space).rows(digits),
            _Side(self.actual, found, "bold red", width, space).rows(digits),
        )
        table = _table([" " * (digits + 2) + title for title in (_("Expected"), _("Actual"))], None)
        for row in sorted(sides[0].keys() | sides[1].keys()):
            table.add_row(*(side.get(row, "") for side in sides))
        yield table


def _table(titles: list[str], most_width: int | None) -> Table:
    table = Table(box=None, pad_edge=False, header_style="bold")
    for title in titles:
        table.add_column(Text(title), no_wrap=True, overflow="crop", width=most_width)
    return table


class _Glyph(NamedTuple):
    """Says how one character of the data is shown."""

    text: str
    style: str = ""


@dataclass(frozen=True)
class _Side:
    data: Data
    place: OutputPlace
    style: str
    width: int
    space: str

    def rows(self, digits: int) -> dict[int, Text]:
        """Return the rows by their distance from the differing line. The mark takes row 1."""
        near = neighbourhood(self.data, self.place.offset, _CONTEXT_LINES, _CONTEXT_LINES)
        line, mark = self._differing_line(near.left, near.right, near.ends_line)

        def numbered(distance: int, text: Text) -> Text:
            return Text.assemble((f"{self.place.line + distance:>{digits}}  ", "dim"), text)

        rows = {0: numbered(0, line), 1: Text.assemble(" " * (digits + 2), mark)}
        rows |= {k: numbered(k, self._context(text)) for k, text in enumerate(near.above, -len(near.above))}
        return rows | {k + 1: numbered(k, self._context(text)) for k, text in enumerate(near.below, 1)}

    def _context(self, line: bytes) -> Text:
        return _cropped(_glyphs(line[:_MOST_LINE_BYTES].removesuffix(b"\r")), self.width)

    def _differing_line(self, left: bytes, right: bytes, ends_line: bool) -> tuple[Text, Text]:
        showing_blanks = self.space != " "
        right = right[:_MOST_LINE_BYTES] if showing_blanks else right[:_MOST_LINE_BYTES].removesuffix(b"\r")
        before, after = _glyphs(left[-_MOST_LINE_BYTES:], self.space), _glyphs(right, self.space)
        if ends_line and (showing_blanks or not after):
            after.append(_Glyph("\\n", "dim"))
        elif not after:
            after.append(_Glyph(_("(end)"), "dim"))
        marked = max(1, len(_decoded(re.split(rb"\s", right, maxsplit=1)[0])))
        after[:marked] = [_Glyph(glyph.text, self.style) for glyph in after[:marked]]
        room = self.width - min(_joined(after).cell_len, self.width // 2)
        opening = _cropped(before, room, keep_end=True)
        line = opening + _cropped(after, self.width - opening.cell_len)
        return line, Text(" " * opening.cell_len + "^", style=self.style)


def _first_lines(data: Data, most: int) -> tuple[list[bytes], int]:
    """Return the start of each of the first lines, and the number of lines."""
    lines, count, ending = [b""], 0, b"\n"
    with open_data(data) as stream:
        while block := stream.read(_BLOCK_BYTES):
            if len(lines) <= most:
                continued, *others = block.split(b"\n", most)
                lines[-1:] = [line[:_MOST_LINE_BYTES] for line in (lines[-1] + continued, *others)]
            count, ending = count + block.count(b"\n"), block[-1:]
    count += ending != b"\n"
    return lines[: min(most, count)], count


def _decoded(text: bytes) -> str:
    return text.decode("utf-8", "surrogateescape")


def _glyphs(text: bytes, space: str = " ") -> list[_Glyph]:
    characters = _decoded(text)
    shown = (space if character == " " else escaped(character) for character in characters)
    return [_Glyph(new, "" if new == old else "cyan") for old, new in zip(characters, shown, strict=True)]


def _joined(glyphs: list[_Glyph]) -> Text:
    return Text.assemble(*glyphs, no_wrap=True, overflow="crop")


def _cropped(glyphs: list[_Glyph], width: int, keep_end: bool = False) -> Text:
    if sum(cell_len(glyph.text) for glyph in glyphs) <= width:
        return _joined(glyphs)
    kept, room = [], width - len(_CUT)
    for glyph in reversed(glyphs) if keep_end else glyphs:
        room -= cell_len(glyph.text)
        if room < 0:
            break
        kept.append(glyph)
    kept.append(_Glyph(_CUT, "dim"))
    return _joined(kept[::-1] if keep_end else kept)
