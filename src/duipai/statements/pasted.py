"""Recover the formulas of text that has no markup, such as text copied from a browser or a PDF."""

import re
import unicodedata
from collections import Counter
from functools import cache

_RAISED, _LOWERED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻ⁿ", "₀₁₂₃₄₅₆₇₈₉ᵢⱼₖₙₘ₊₋"
_ITALICS = "\U0001d434-\U0001d467"
_LONGEST_FORMULA = 200
_SIGN_LINE = re.compile(r"(?m)^[^ \n]+\n")
# MathJax ends the line after each formula.
_BROKEN_SENTENCE = re.compile(r"(?m)^(?=.*[A-Za-z] ).*(?:\n(?=[),.;:] |[),.;:]$|-th| [(—a-z]).*)+")
_SCRIPTS_END = re.compile(r"(?:\n ?\u200b\s?\n |\n )+")
_SIGNS = r"≤≥≦≥⩽⩾≠<>=+\-−×⋅·*/^_{}|∣∑Σ∈…⋯⋮"
_ATOM = rf"(?:\\[a-zA-Z]+|[A-Za-z]+|\d+(?:\.\d+)?|\.{{2,}}|!=|[{_SIGNS}(),\[\]])"
_FUNCTIONS = ("min", "max", "gcd")
_COMPARISON = re.compile("[≤≥≦⩽⩾≠<>=]")
# The powers that bounds use. Flattened, 10^5 reads 105, which no statement means as a bound.
_FLAT_POWER = re.compile(r"(?<![\d.^_{])(?:(10)([-−]\d\d?|[2-9]|1[0-8])|(2)(3[0-2]|6[0-4]))(?![\d^]|\.\d)")


def mend_pasted(text: str) -> str:
    """Put back the scripts and the lines that copying a rendered page breaks."""
    if "$" in text:
        return text
    # A space at the end of a line marks a script, so spaces that all lines end with must go first.
    padding = min(
        (len(line) - len(line.rstrip(" \t")) for line in text.split("\n") if line.strip()), default=0
    )
    text = re.sub(rf"(?m)[ \t]{{{padding}}}$", "", text)
    if re.search(rf"(?m)^[{_ITALICS}]$", text):
        return _without_mathml(text)
    text = _with_scripts(text)
    text = _BROKEN_SENTENCE.sub(lambda found: found[0].replace("\n", ""), text)
    return text if re.search(f"[\\^{_RAISED}]", text) else _restore_powers(text)


def _with_scripts(text: str) -> str:
    """KaTeX gives each script a line of its own, and ends a subscript with a zero-width space."""
    text = re.sub(r"\n?\ue020\n?=", "≠", text)
    text = re.sub(r"∑ ?\n(?:[^\n]{1,12}\n){1,2} ?\u200b\s?\n ?", "∑ ", text)
    text = re.sub(r" ?\n([^\n]{1,12})\n ?\u200b\s?\n ?", r"_{\1}", text)
    return re.sub(r"(?<=[\w)]) \n(\S{1,6})(?:\n |\Z)", r"^{\1}", text)


def _without_mathml(text: str) -> str:
    """Chrome copies each of KaTeX's formulas twice: with a line for each sign, and then as it is shown."""
    done, at = "", 0
    while at < len(text):
        end = text.find("\n", at) + 1 or len(text)
        if span := _shown_formula(text, at):
            formula, end = _with_scripts(text[slice(*span)]), span[1]
            if re.search(r"(?:[ (（，、：]|[^\n]{8}[\u4e00-\u9fff])\n\Z", done[-10:]):
                done = done[:-1]
            done += (
                "$" + formula.replace("\n", "?") + "$"
            )  # what is still stacked, such as a fraction, stays unread
        else:
            done += text[at:end]
        at = end
    return done


def _shown_formula(text: str, start: int) -> tuple[int, int] | None:
    """If a formula's signs start here, return where the same signs follow in their usual form."""
    signs: Counter[str] = Counter()
    at = start
    while (line := _SIGN_LINE.match(text, at)) and signs.total() < _LONGEST_FORMULA:
        signs.update(_bare(line[0]))
        left, at = signs.copy(), line.end()
        end = at
        while end < len(text) and left.total() and all(left[sign] for sign in _bare(text[end])):
            left.subtract(_bare(text[end]))
            end += 1
        if signs and not left.total():
            end += len(closing[0]) if (closing := _SCRIPTS_END.match(text, end)) else 0
            if _is_shown_formula(text[start:at], text[at:end], text[end : end + 80]):
                return at, end
    return None


def _is_shown_formula(signs: str, shown: str, following: str) -> bool:
    """Signs may also repeat by chance: within a formula, in a sample, or after a heading."""
    if re.search(f"[{_ITALICS}]", shown) or ("\n" in _with_scripts(shown) and "\u200b" not in shown):
        return False
    if re.fullmatch(r"[^\W\d]{2,}\n", signs):
        return False
    return (
        not signs.isascii()
        or " \n" in shown
        or bool(re.match(rf"[^\n]*[^\W\d]|[.,)\"]| \n[{_ITALICS}]", following))
    )


@cache
def _bare(text: str) -> str:
    """Return the signs in the text, without spaces, strokes and styles."""
    letters = unicodedata.normalize("NFKD", text.replace("∣", "|"))
    return "".join(letter for letter in letters if unicodedata.category(letter)[0] not in "CMZ")


def _restore_powers(text: str) -> str:
    """Samples stay as they are, since only a line with words or signs in it is changed."""
    lines = text.split("\n")
    wordy = re.compile(rf"{_COMPARISON.pattern}.*\d|[a-z]{{3}} [a-z]{{2}}|[\u4e00-\u9fff]")
    return "\n".join(_undoubled_powers(line) if wordy.search(line) else line for line in lines)


def _undoubled_powers(line: str) -> str:
    line = re.sub(rf"(?<![\w{_SIGNS}])([\w{_SIGNS},]{{3,80}}?)\1(?![\w{_SIGNS}])", _once, line)
    return _FLAT_POWER.sub(lambda found: f"{found[1] or found[3]}^{{{found[2] or found[4]}}}", line)


def _once(found: re.Match[str]) -> str:
    return found[0] if found[1].isdigit() and not _FLAT_POWER.fullmatch(found[1]) else found[1]


def plain_characters(text: str) -> str:
    """Replace full-width, italic, raised and lowered characters by ordinary ones."""
    text = re.sub(f"[{_RAISED}]+", r"^{\g<0>}", re.sub(f"[{_LOWERED}]+", r"_{\g<0>}", text))
    return re.sub("[\u200b\u2061-\u2064\uf000-\uf0ff\ufeff]", "", unicodedata.normalize("NFKC", text))


def mark_formulas(text: str, *, is_chinese: bool) -> str:
    """Put dollars around each run of names, numbers and signs in a piece of ordinary text."""
    pieces = re.findall(rf"{_ATOM}|\s+|.", text)
    solid = [at for at, piece in enumerate(pieces) if not piece.isspace()]
    words = ["", *(pieces[at] for at in solid), ""]
    run: list[int] = []
    for at, before, piece, after in zip([*solid, 0], words, words[1:], [*words[2:], ""], strict=False):
        if piece and _is_formula(before, piece, after, is_chinese):
            run.append(at)
        elif run:
            marked = _marked("".join(pieces[run[0] : run[-1] + 1]))
            pieces[run[0] : run[-1] + 1] = [marked, *[""] * (run[-1] - run[0])]
            run = []
    return "".join(pieces)


def _is_formula(before: str, piece: str, after: str, is_chinese: bool) -> bool:
    if not (piece.isascii() and piece.isalpha()):
        return bool(re.fullmatch(_ATOM, piece))
    if _COMPARISON.fullmatch(before) or _COMPARISON.fullmatch(after) or "_" in (before, after):
        return True
    if piece in ("a", "A", "I") and not is_chinese:
        is_in_list = after in ("and", "is", "are", "of") or (piece, after) == ("A", "B")
        return is_in_list or not (after.isalpha() or after in "`\"'")
    if before in ("'", "’") or (piece, after) in (("i", "."), ("e", ".")):
        return False
    is_script = len(piece) == 2 and (piece[1] in "ij" or piece[0] == piece[1] or before == ",")
    is_script &= piece.lower() not in (
        "in",
        "is",
        "it",
        "if",
        "of",
        "or",
        "on",
        "so",
        "to",
        "we",
        "as",
        "at",
        "no",
    )
    return len(piece) == 1 or is_script or piece in _FUNCTIONS or (is_chinese and len(piece) <= 4)


def _marked(run: str) -> str:
    """Punctuation and unmatched brackets at the ends of a run belong to the sentence."""
    start, end = 0, len(run)
    while start < end:
        core = run[start:end]
        opened = core.count("(") - core.count(")")
        if core[0] in ", )/*" or (core[0] == "(" and opened > 0):
            start += 1
        elif core[-1] in ", (-/*" or (core[-1] == ")" and opened < 0):
            end -= 1
        else:
            break
    core = run[start:end]
    if not re.search(r"\w|\.\.\.|[⋯⋮]", core):
        return run
    core = re.sub(r"(?<![\w\\])([A-Za-z](?:[ij\d]|[-−+]1)?)\1(?!\w)", r"\1", core)  # a doubled name
    core = re.sub(r"(?<![\w\\{])([A-Za-z])([ij]|\d+)(?![\w_])", r"\1_{\2}", core)
    core = re.sub(r"(?<=\.\.\.)([, <≤]*[A-Za-z])(\d?[A-Za-z](?:[-−+]1)?)(?!\w)", r"\1_{\2}", core)
    return f"{run[:start]}${core}${run[end:]}"
