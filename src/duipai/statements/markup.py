"""Turn Markdown, HTML, LaTeX and PDF into lines of text, with `$formulas$` in TeX and `literals` quoted."""

import html
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from duipai.errors import ConfigError
from duipai.i18n import _
from duipai.statements.pasted import mend_pasted
from duipai.statements.pdf import MOST_PAGES, pdf_text
from duipai.text import decode
from duipai.units import format_bytes

_MOST_PAGE_BYTES = 4 << 20  # with its scripts, styles and pictures
_MOST_TEXT_BYTES = 128 << 10

_FORMULA = re.compile(r"(?<!\\)(\${3}|\${2}|\$)((?:\\.|[^$\\])+?)\1|\\\((.+?)\\\)|\\\[(.+?)\\\]", re.DOTALL)
_WRAPPED_FORMULA = re.compile(r"(?s)\$\$.+?\$\$|\$[^$\n]*(?:\n(?!\n)[^$\n]*){0,3}\$")
_BULLETS = re.compile(r"^(?:\s*(?:>|[-*+•](?=\s)|\d+\.(?=\s)))*\s*|(?<=[.:$])-\s+-\s")
_HELD = 0xF0000  # private characters stand in for formulas while Markdown is read


class TextLine(NamedTuple):
    """Holds a line of the statement, or a whole block of code."""

    text: str
    source: str  # as it was typed, which matters if it turns out to be part of a sample
    is_heading: bool = False
    is_code: bool = False


def read_text_lines(path: Path) -> list[TextLine]:
    """Read the file as its suffix says, and anything unknown as plain text."""
    suffix = path.suffix.lower()
    most = _MOST_PAGE_BYTES if suffix in (".html", ".htm", ".pdf") else _MOST_TEXT_BYTES
    try:
        with path.open("rb") as file:
            saved = file.read(most + 1)
    except OSError as error:
        message = _("The statement {name} cannot be read: {reason}.")
        raise ConfigError(message.format(name=path, reason=error.strerror)) from None
    _require_at_most(most, len(saved), path)
    text = _pdf_text(saved, path) if suffix == ".pdf" else "\n".join(decode(saved).splitlines())
    if suffix in (".html", ".htm"):
        lines = list(_html_lines(text))
        _require_at_most(_MOST_TEXT_BYTES, sum(len(line.text) for line in lines), path)
        return lines
    if suffix == ".tex":
        from duipai.statements.latex import latex_text

        return list(_markdown_lines(latex_text(text), inline=False))
    has_scripts = suffix == ".pdf" and "^" in text
    return list(_markdown_lines(text if has_scripts else mend_pasted(text), inline=suffix == ".md"))


def _require_at_most(most: int, size: int, path: Path) -> None:
    if size > most:
        message = _("{name} is larger than {size}, which is too large for a statement.")
        hint = _("Save the text of this one problem as statement.txt.")
        raise ConfigError(message.format(name=path.name, size=format_bytes(most)), hint)


def _with_dollars(text: str) -> str:
    return _FORMULA.sub(lambda found: f"${' '.join((found[2] or found[3] or found[4]).split())}$", text)


@cache
def _markdown() -> Any:
    from markdown_it import MarkdownIt

    return MarkdownIt().disable(["code", "html_block"])


def _markdown_lines(text: str, *, inline: bool) -> Iterator[TextLine]:
    sources, at = text.split("\n"), 0
    for token in _markdown().parse(text) if "```" in text or "~~~" in text else ():
        if token.type == "fence" and token.map:
            yield from _prose_lines(sources[at : token.map[0]], inline=inline)
            if label := re.match(r"(in|out)put", token.info):
                yield TextLine(f"Sample {label[0]}", "", is_heading=True)
            code = re.sub(r"&(?:lt|gt|amp|quot);", lambda found: html.unescape(found[0]), token.content)
            yield TextLine(_with_dollars(code), code, is_code=True)
            at = token.map[1]
    yield from _prose_lines(sources[at:], inline=inline)


def _unwrapped(found: re.Match[str]) -> str:
    """Dollars on several lines may also be the letters of a sample."""
    return found[0].replace("\n", " ") if found[0].startswith("$$") or "\\" in found[0] else found[0]


def _prose_lines(sources: list[str], *, inline: bool) -> Iterator[TextLine]:
    displayed = _WRAPPED_FORMULA.sub(_unwrapped, "\n".join(sources))
    for source in re.split(r"\n|(?<=\$) >\s+(?=> )", displayed):
        heading = re.match(r"\s*#{1,6}\s", source)
        text = source[heading.end() :] if heading else source
        parts = _inline_text(text) if inline else [_with_dollars(text)]
        for number, part in enumerate(parts):
            yield TextLine(_BULLETS.sub(" ", part).strip(), "" if number else source, bool(heading))


def _inline_text(text: str) -> list[str]:
    formulas: dict[int, str] = {}

    def hold(found: re.Match[str]) -> str:
        formulas[_HELD + len(formulas)] = _with_dollars(html.unescape(found[0]))
        return chr(_HELD + len(formulas) - 1)

    text = _FORMULA.sub(hold, text)
    if re.match(r"\s*<(?:p|div|ul|ol)\b", text):
        text = "\n".join(line.text for line in _html_lines(text))
    elif re.search(r"[*_\[<&\\]", text):
        text = "\n".join(line.text for line in _html_lines(_markdown().renderInline(text)))
    return text.translate(formulas).split("\n")


def _html_lines(page: str) -> Iterator[TextLine]:
    from duipai.statements.pages import page_blocks

    for text, is_heading, is_code in page_blocks(page):
        yield TextLine(_with_dollars(text).strip(), text, is_heading, is_code)


def _pdf_text(saved: bytes, path: Path) -> str:
    text = pdf_text(saved)
    hint = _("Save the text of this one problem as statement.txt.")
    if text is None:
        message = _("{name} has more than {most} pages, which is too many for one statement.")
        raise ConfigError(message.format(name=path.name, most=MOST_PAGES), hint)
    if not text.strip():
        raise ConfigError(_("No text can be read from {name}.").format(name=path.name), hint)
    return text
