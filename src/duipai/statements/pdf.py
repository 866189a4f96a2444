"""Get the text of a PDF from where its characters stand, so that powers and subscripts are kept."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from ctypes import c_double
from itertools import groupby, pairwise
from typing import Any, NamedTuple

MOST_PAGES = 10

# Each is a share of the height of the letters.
_SCRIPT_REACH = 0.6
_SAME_BASELINE = 0.1
_SPACE = 0.15
_FULL_LINE = 4  # a line that ends this near to the margin was wrapped


class _Glyph(NamedTuple):
    left: float
    right: float
    baseline: float
    size: float
    letter: str


def pdf_text(saved: bytes) -> str | None:
    """Return the text, which is empty if the file is damaged or scanned, or None if it has too many pages."""
    import pypdfium2

    try:
        with pypdfium2.PdfDocument(saved) as document:
            if len(document) > MOST_PAGES:
                return None
            return "".join(_page_text(list(_glyphs(page.get_textpage()))) for page in document)
    except pypdfium2.PdfiumError:
        return ""


def _glyphs(page: Any) -> Iterator[_Glyph]:
    from pypdfium2 import raw

    x, y, matrix = c_double(), c_double(), raw.FS_MATRIX()
    for at in range(page.count_chars()):
        letter = chr(raw.FPDFText_GetUnicode(page, at))
        if unicodedata.category(letter) not in ("Cc", "Cf", "Cs", "Zs"):
            raw.FPDFText_GetCharOrigin(page, at, x, y)
            raw.FPDFText_GetMatrix(page, at, matrix)
            size = raw.FPDFText_GetFontSize(page, at) * abs(matrix.d)
            yield _Glyph(x.value, page.get_charbox(at, loose=True)[2], y.value, size, letter)


def _page_text(glyphs: list[_Glyph]) -> str:
    lines: dict[_Glyph, list[_Glyph]] = defaultdict(list)  # each under its largest glyph
    for glyph in sorted(glyphs, key=lambda glyph: -glyph.size):
        near = (main for main in lines if abs(main.baseline - glyph.baseline) < _SCRIPT_REACH * main.size)
        lines[next(near, glyph)].append(glyph)
    margin = max((glyph.right for glyph in glyphs), default=0)
    text = ""
    for main in sorted(lines, key=lambda main: -main.baseline):
        line = sorted(lines[main])
        words = _line_text(line, main)
        is_wrapped = (
            margin - line[-1].right < _FULL_LINE * main.size
            and len(words) > 30
            and words[-1] not in ".:?!。：？！"
        )
        text += words + (" " if is_wrapped and not words[-1].isdigit() else "\n")
    return text


def _line_text(line: list[_Glyph], main: _Glyph) -> str:
    def script(pair: tuple[_Glyph, _Glyph]) -> str:
        rise = pair[1].baseline - main.baseline
        return (
            ""
            if abs(rise) < _SAME_BASELINE * main.size or pair[1].size >= main.size
            else "^"
            if rise > 0
            else "_"
        )

    text = ""
    for sign, pairs in groupby(pairwise([line[0], *line]), script):
        run = "".join(" " * (now.left - last.right > _SPACE * now.size) + now.letter for last, now in pairs)
        text += f"{sign}{{{run.strip()}}}" if sign else run
    return re.sub(r"[\ue020\u0338] ?=|= ?[\ue020\u0338]", "≠", text)  # its stroke is a glyph of its own
