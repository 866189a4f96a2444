"""Turn a saved web page into blocks of text, with each formula as TeX between dollars."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

_BLOCKS = {"p", "div", "li", "br", "tr", "center", "section", "blockquote", "dt", "dd", "ul", "ol", "table"}
_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_UNSEEN = """head, script:not([type*="math/tex"]), style, nav, button, .btn, .input-output-copier,
    [class^=MathJax], .MJX_Assistive_MathML"""
_DEEPEST = 200  # elements within each other
_BREAK, _HEADING, _CODE = "\0\1\2"  # a block starts with a break, and then perhaps with its kind


class PageBlock(NamedTuple):
    """Holds a paragraph, a row of a table, a heading or a block of code."""

    text: str
    is_heading: bool
    is_code: bool


def page_blocks(page: str) -> Iterator[PageBlock]:
    """Yield what a reader sees of the page. Of AtCoder's two languages, that is the English."""
    tree = LexborHTMLParser(page)
    for node in reversed(tree.css(_UNSEEN + (", .lang-ja" if tree.css_first(".lang-en") else ""))):
        node.remove()
    for block in _text_of(tree.root, ()).split(_BREAK) if tree.root else ():
        if block.startswith((_HEADING, _CODE)):
            yield PageBlock(block[1:].strip("\n"), block[0] == _HEADING, block[0] == _CODE)
        elif block.strip():
            yield PageBlock(" ".join(block.split()), is_heading=False, is_code=False)


def _text_of(node: LexborNode, around: tuple[str, ...]) -> str:
    """Return the text of an element that stands within the elements `around`."""
    tag, classes = (
        node.tag or "",
        (node.attributes.get("class") or "").split() if node.is_element_node else [],
    )
    if not node.is_element_node or len(around) > _DEEPEST:
        return re.sub("[\0-\2]", "", node.text())
    if "katex" in classes or tag == "script":
        tex = (node.css_first("annotation") or node).text()
        return tex if "var" in around else f"${tex}$"
    text = "".join(_text_of(child, (*around, tag)) for child in node.iter(include_text=True))
    is_in_one_block = "pre" in around or not _HEADINGS.isdisjoint(around)
    if tag in ("sup", "sub"):
        return f"{'^' if tag == 'sup' else '_'}{{{text}}}"
    if tag == "var" or "tex-span" in classes:
        return f"${text}$"
    if (tag in ("code", "tt") or "tex-font-style-tt" in classes) and "pre" not in around:
        return f"`{text}`"
    if "property-title" in classes:
        return f"{text} "
    if is_in_one_block:
        return text + "\n" * (tag in ("br", "div", "li"))
    if tag == "pre" or tag in _HEADINGS:
        return f"{_BREAK}{_CODE if tag == 'pre' else _HEADING}{text}{_BREAK}"
    return f"{_BREAK}{text}{_BREAK}" if tag in _BLOCKS else f"|{text}" if tag in ("td", "th") else text
