"""Parse one formula: TeX to plain signs, and those to terms, lists of names and chains of comparisons."""

import logging
import re
from collections.abc import Callable
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any, NamedTuple

from lark import Lark, LarkError, Token, Transformer, v_args

from duipai.shapes.grammars import parser_for
from duipai.statements.pasted import plain_characters
from duipai.statements.terms import DOTS, ZERO, Name, Op, Term, op, word

MOST_CHARACTERS = 300
_SCRIPT = r"(?:\{(?:[^{}]|\{[^{}]*\})*\}|\w)"

_GRAMMAR = r"""
start: chain ("," chain)*
chain: term (RELATION term)*
?term: sum | DOTS -> dots | sum "~" sum -> span
?sum: product | sum PLUS product -> binary
?product: signed | product TIMES signed -> binary
?signed: power | PLUS signed -> signed | "∑" run -> total
?run: power | run TIMES power -> binary
?power: atom | atom POWER exponent -> binary
?exponent: atom | PLUS atom -> signed
?atom: NUMBER -> number | WORD -> word | NAME ["_" script] -> name
     | "(" terms ")" -> group | "{" terms "}" -> braces | "[" terms "]" -> interval
     | "⟨" term "⟩" -> absolute | "⌊" term "⌋" -> floor | "⌈" term "⌉" -> ceil
     | FUNCTION ("(" terms ")" | "{" terms "}") -> function
script: NUMBER -> number | NAME -> bare | "{" terms "}" -> braces
terms: term ("," term)*

RELATION: /[<≤=≠≥>∈∣]/
PLUS: /[-+]/
TIMES: /[*\/%]/
POWER: "^"
DOTS: "…"
FUNCTION.2: /(min|max|gcd)(?![a-z])/
NAME: /[A-Za-zα-ωΑ-Ω]+'?/
NUMBER: /\d+(\.\d+)?([eE]\d\d?(?!\d))?/
WORD: /`[^`]+`/
"""
_SIGNS: dict[str, str | Callable[[re.Match[str]], str]] = {
    r"<=|≦|⩽": "≤",
    r">=|≧|⩾": "≥",
    r"!=|≠|≠|̸\s*=": "≠",
    r"[×⋅·∗]": "*",
    r"[−–]": "-",
    r"\.\s?\.(?:\s?\.)*|[⋯⋮]|\*\s*\*\s*\*": "…",
    r"Σ": "∑",
    r"∼": "~",
    r",\s*~": ",",
    r"==": "=",
    r"∈\s*\(([^\[\](),]+),([^\[\]()]+)\]": r"∈[\1+1,\2]",
    r"(?<![A-Za-z])([A-Za-z])\((i|i,\s?j)\)": r"\1_{\2}",
    r"∈\s*\[([^\[\]()]+)\)": r"∈[\1-1]",
    r"∈\s*\(([^\[\](),]+),([^\[\](),]+)\)": r"∈[\1+1,\2-1]",
    r"⟹|→|=>": "⇒",
    r"M(ax|in)(?=[({])": r"m\1",
    r"([^,]+?)\s*(?:(̸)\s*)?≡\s*(\w+)\s*\(\s*mod(.+)\)": lambda found: (
        f"({found[1]})%({found[4]}){'≠' if found[2] else '='}{found[3]}"
    ),
    r"(?<=[\w)}|])\s*(?<![a-z])mod(?![a-z])(?=\s*[\w({])": " %",
    r"(?<![a-z])len\((\w+)\)": r"|\1|",
    r"_\{(max|min)\}": r"\1",
    r"(_\w|_\{\w+\})?(?:\^\{'\}|\^'|(?<=_\w)')": r"'\1",
    r"(?<![\w{])([A-Za-z])(\d)_([ij])": r"\1_{\2,\3}",
    r"(?<=\d)(?:\s|\{,\})+(?=\d{3}(?!\d))": "",
    r"(?<=\d),\s?(?=000|\d{3},\d{3}(?!\d))|(?<=\d,\d{3}),(?=\d{3}(?!\d))": "",
    r"([≤<]\s*\d{1,3}),(?=\d{3}$)": r"\1",
    r"\s*([_^])\s*": r"\1",
    r"([≤<]\s*[\w^{}*]+)\s+(?=-?\d+\s*[≤<])": r"\1,",
    r"\b([A-Za-z])(_[01])\s*~\s*\1_": r"\1\2,…,\1_",
    r"\b([A-Za-z])_\{([01])[\s,2]*[…~][\s,]*([^{}]+)\}": r"\1_\2,…,\1_{\3}",
    r"^([a-z]+)~([a-z]+)~(?=[a-z]+$)": r"\1,\2,",
    r"\^\{\(([ij])\)\}": r"_\1",
    r"(?<![\w{`])([A-Za-z])i(?![\w`])": r"\1_i",
    r"(?<=\])\s*∩\s*[ZN]": "",
    r"^([01])-(\d{2,})$": r"\1~\2",
    r"\]\[": ",",
    r"\{(\{\w+\})\}": r"\1",
    r"(?<=[A-Za-z])\[([^\[\]]+)\]": r"_{\1}",
    r"\{([A-Za-z]+(?:_\w)?)\}(?=_)|(?<![_^])(?<!max)(?<!min)\{([A-Za-z]+_\w)\}": r"\1\2",
}
_INVISIBLE = "displaystyle textstyle rm bf it tt sf limits left right big Big bigl bigr large Large small"
_MACROS = dict.fromkeys(_INVISIBLE.split(), "") | {
    **dict.fromkeys(("frac", "dfrac", "tfrac"), "((%s)/(%s))"),
    **dict.fromkeys(("texttt", "mathtt"), "`%s`"),
    **dict.fromkeys(("text", "textrm", "mathrm", "mathit", "operatorname", "bm", "boldsymbol"), "%s"),
    **dict.fromkeys(("textsf", "mathsf", "textbf", "mathbf"), "%s"),
    **dict.fromkeys(("hspace", "enspace", "space", "quad", "qquad"), " "),
    **dict.fromkeys(("vert", "lvert", "rvert"), "|"),
    **dict.fromkeys(("dots", "dotsc", "dotsb", "ldots", "cdots", "vdots"), "…"),
    **{name: name for name in ("min", "max", "gcd")},
    "lt": "<",
    "gt": ">",
    "ne": "≠",
    "neq": "≠",
    "le": "≤",
    "ge": "≥",
    "leqq": "≤",
    "geqq": "≥",
    "lbrace": "{",
    "rbrace": "}",
    "bmod": " mod ",
    "mod": " mod ",
    "pmod": "(mod %s)",
    "color": "",
    "not": "̸",
}
_ARGUMENTS = {"dfrac": "{{", "tfrac": "{{"} | dict.fromkeys(
    ("operatorname", "bm", "boldsymbol", "color", "textsf", "mathsf", "hspace", "pmod", "textbf"), "{"
)


class Chain(NamedTuple):
    """Holds groups of terms with relations between them, as in `1 ≤ a, b < n`. One group is a list."""

    groups: tuple[tuple[Term, ...], ...]
    relations: str


@cache
def _tex_reader() -> tuple[Any, Any]:
    from pylatexenc import latex2text, latexwalker, macrospec

    logging.getLogger("pylatexenc").addHandler(logging.NullHandler())  # or it prints a writer's slips
    grammar = latexwalker.get_default_latex_context_db()
    specs = [macrospec.MacroSpec(*entry) for entry in _ARGUMENTS.items()]
    grammar.add_context_category("formulas", [*specs, macrospec.MacroSpec("not", "")], prepend=True)
    meanings = latex2text.get_default_latex_context_db().filter_context(keep_which=["macros"])
    texts = [latex2text.MacroTextSpec(name, text or (lambda _node: "")) for name, text in _MACROS.items()]
    meanings.add_context_category("formulas", texts, prepend=True)
    # An unknown command must spoil the formula: without it, the rest may mean something else.
    meanings.set_unknown_macro_spec(latex2text.MacroTextSpec("", "?"))
    reader = latex2text.LatexNodes2Text(meanings, keep_braced_groups=True, keep_braced_groups_minlen=0)
    return reader, grammar


@lru_cache(maxsize=1024)
def plain_formula(tex: str) -> str:
    """Return the formula with one plain sign for each of its meanings."""
    text = re.sub(r"\\verb(.)(.*?)\1", r"`\2`", tex.replace("\\_", "_").strip("~"))
    text = re.sub(r"^\s*\\tt\s*\{?([^\\{}\s])\}?\s*$", r"`\1`", text)
    if "\\" in text and len(text) <= MOST_CHARACTERS:
        reader, grammar = _tex_reader()
        text = re.sub(r"(?:\\ ){3,}", r"\\quad ", text)
        text = re.sub(r"(?<=[\d}])\s*\\q?quad\s*(?=[\d|-].*(?:\\l[et]|[≤<]))", ";", text)
        text = re.sub(r"\\(?:not\s*=|neq?\b)", "≠", text.replace("~", " "))
        try:
            text = reader.latex_to_text(text, latex_context=grammar)
        except Exception:  # pylatexenc has no error of its own for a command without its arguments
            return tex
    text = plain_characters(text).strip()
    for pattern, sign in _SIGNS.items():
        text = re.sub(pattern, sign, text)
    wrapped = re.fullmatch(r"\{([^{}]*[≤<](?:[^{}]|\{[^{}]*\})*)\}", text)
    return " ".join((wrapped[1] if wrapped else text).split())


@cache
def _parser() -> Lark:
    return parser_for(_GRAMMAR, lexer="basic", transformer=_Build())


@lru_cache(maxsize=1024)
def parse_formula(text: str) -> tuple[Chain, ...]:
    """Parse the text that `plain_formula` gave. The result is empty if the grammar does not cover it."""
    if len(text) > MOST_CHARACTERS:
        return ()
    try:
        chains: Any = _parser().parse(_spelt_out(text))
    except LarkError:
        return ()
    has_stray_number = (
        len(chains) > 1 and not chains[-1].relations and isinstance(chains[-1].groups[0][0], Fraction)
    )
    return () if has_stray_number and chains[-2].relations[-1:] in ("<", "≤") else _joined(chains)


def _spelt_out(text: str) -> str:
    """Tell the two ends of `|x|` apart, and write the products that a formula leaves to its reader."""
    text = re.sub(r"(?<![\w)}])[|∣]([^|∣<≤=≥>]+)[|∣]", r"⟨\1⟩", text).replace("|", "∣")
    text = re.sub(r"(?<![\w.{])([A-Za-z]{1,3})(\d)(?!\w)", r"\1_\2", text)
    text = re.sub(rf"∑(?:[_^]{_SCRIPT})*", "∑", text)
    text = re.sub(
        rf"(⟨?[A-Za-z]+)_{_SCRIPT}(⟩?)\s*\+(?:\s*\1_{_SCRIPT}\2\s*\+)*\s*…\s*\+\s*\1_{_SCRIPT}\2",
        r"∑\1_i\2",
        text,
    )
    text = re.sub(r"(?<=[\w}])\s*…\s*([<≤])", r"\1…\1", text)
    text = re.sub(r"(?<=[\w}])\s*…", ",…", re.sub(r"…\s*(?=[\w(])", "…,", text))
    text = re.sub(rf"(([A-Za-z])_{_SCRIPT})\s*(?=\2_.*…)", r"\1,", text)
    text = re.sub(r"_([A-Za-z])(?=[A-Za-z]_)", r"_{\1}", text)
    starts = r"[A-Za-zα-ω(⟨⌊⌈∑]"
    after_term = r"(?<=[\w)}⟩⌋⌉])(?<!min)(?<!max)(?<!gcd)(?<!_)"
    implied = rf"{after_term}(?:\s+(?={starts})|(?=[(⟨⌊⌈])|(?<![^\W\d])(?!e\d)(?={starts}))"
    return re.sub(r"\s", "", re.sub(implied, "*", text))


def _joined(chains: list[Chain]) -> tuple[Chain, ...]:
    """A comma either ends a chain or lists names that share their bounds."""
    joined = [chains[0]]
    for at, chain in enumerate(chains[1:], 1):
        last = joined[-1]
        ends_list = not any(later.relations for later in chains[at:])
        if not last.relations or ends_list or _continues(last, chain):
            middle = last.groups[-1] + chain.groups[0]
            joined[-1] = Chain(
                (*last.groups[:-1], middle, *chain.groups[1:]), last.relations + chain.relations
            )
        else:
            joined.append(chain)
    return tuple(joined)


def _continues(last: Chain, chain: Chain) -> bool:
    low, left, right = last.groups[0][0], last.groups[-1][-1], chain.groups[0][0]
    if (
        isinstance(left, Fraction)
        or isinstance(right, Fraction)
        or set(last.relations + chain.relations) - set("<≤")
    ):
        return False
    is_indexed = [isinstance(term, Name) and bool(term.index) for term in (low, left)]
    return len(last.relations) == 1 and (not isinstance(low, Name) or is_indexed == [False, True])


@v_args(inline=True)
class _Build(Transformer[Token, list[Chain]]):
    """Turns each rule of the grammar into a term."""

    def start(self, *chains: Chain) -> list[Chain]:
        return list(chains)

    def chain(self, *parts: Any) -> Chain:
        relations = "".join(parts[1::2])
        is_order = bool(relations) and set(relations) <= set("<≤")  # so braces only group: 1 ≤ {a, b} ≤ n
        groups = (
            part.parts if is_order and isinstance(part, Op) and part.sign == "set" else (part,)
            for part in parts[::2]
        )
        return Chain(tuple(groups), relations)

    def terms(self, *terms: Term) -> tuple[Term, ...]:
        return terms

    def dots(self, _dots: Token) -> Term:
        return DOTS

    def span(self, low: Term, high: Term) -> Term:
        return Op("interval", (low, high))

    def binary(self, left: Term, sign: Token, right: Term) -> Term:
        return op(str(sign), left, right)

    def signed(self, sign: Token, term: Term) -> Term:
        return op(str(sign), ZERO, term)

    def total(self, term: Term) -> Term:
        return Op("sum", (term,))

    def number(self, digits: Token) -> Term:
        return Fraction(str(digits))

    def word(self, quoted: Token) -> Term:
        return word(quoted[1:-1])

    def bare(self, letters: Token) -> Term:
        return Name(str(letters))

    def name(self, letters: Token, script: Term | None) -> Term:
        if isinstance(script, Op) and script.sign == "set":
            return Name(str(letters), script.parts)
        return Name(str(letters), () if script is None else (script,))

    def group(self, terms: tuple[Term, ...]) -> Term:
        return terms[0] if len(terms) == 1 else Op("tuple", terms)

    def braces(self, terms: tuple[Term, ...]) -> Term:
        return terms[0] if len(terms) == 1 else Op("set", terms)

    def interval(self, terms: tuple[Term, ...]) -> Term:
        return Op("interval" if len(terms) == 2 else "tuple", terms)

    def absolute(self, term: Term) -> Term:
        return op("abs", term)

    def floor(self, term: Term) -> Term:
        return op("floor", term)

    def ceil(self, term: Term) -> Term:
        return op("ceil", term)

    def function(self, name: Token, terms: tuple[Term, ...]) -> Term:
        return op(str(name), *terms)
