"""Split lines into sentences, and those into words and parsed formulas."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction
from functools import cached_property, lru_cache

from duipai.statements.formulas import Chain, parse_formula, plain_formula
from duipai.statements.pasted import mark_formulas, plain_characters
from duipai.statements.terms import DOTS, Name, Op, Term, names_in_terms

_QUOTED = r"[\"'“‘「]\s*(`[^`]+`|\$[^$]+\$)\s*[\"'”’」]|(?<![A-Za-z])[\"'“‘]([!-~]{1,12}?)[\"'”’](?![A-Za-z])"
_PIECES = re.compile(r"(`[^`]+`|\$[^$]+\$)")
_WORDS = re.compile(r"[a-z]+(?:['’][a-z]+)?|\.\.\.|[^\s\-*\"“”]")
_ABBREVIATIONS = re.compile(r"\b(?:i\.\s?e|e\.\s?g)\.")
_EARLY_STOP = re.compile(r"。\s*(?=(?:它们)?(?:分别|依次)?(?:表示|代表|描述了))")  # the sentence goes on
_CHINESE = re.compile("[\u4e00-\u9fff]")
_NEXT_CHAIN = r"(,)(?=\s*-?\d[^,]*[<≤])"
_SHORT_SENTENCE = 16  # tokens
_TYPE_BITS = {"int": 31, "longint": 31, "long long": 63}  # a type stands for its range
_JOINERS = {",", "、", "and", "和", "与", "及"}


class TokenKind(StrEnum):
    """Says what a token is. Phrases call each kind by its name in capitals, and match it as this letter."""

    WORD = "w"
    NUMBER = "d"
    NAME = "n"
    NAMES = "l"  # a list of them, perhaps with dots
    TERM = "t"
    RELATION = "r"
    LITERAL = "q"
    OTHER = "x"


@dataclass(frozen=True)
class Token:
    """Holds a word, a Chinese character, a mark of punctuation, a quoted literal or a formula."""

    kind: TokenKind
    text: str
    chains: tuple[Chain, ...] = ()

    @property
    def terms(self) -> tuple[Term, ...]:
        """Return the terms of a list, with any brackets around it taken off."""
        terms = self.chains[0].groups[-1] if self.chains else ()
        match terms:
            case [Op("tuple" | "set" | "interval", parts)]:
                return parts
        return terms

    @cached_property
    def names(self) -> list[Name]:
        return list(
            names_in_terms(*(term for chain in self.chains for group in chain.groups for term in group))
        )

    @property
    def limits(self) -> bool:
        return self.compares and bool(set(self.text) & set("<≤∈"))

    @property
    def is_word(self) -> bool:
        """Tell whether it is plain text, and no punctuation."""
        return self.kind == TokenKind.WORD and self.text.isalpha()

    @property
    def compares(self) -> bool:
        """Tell whether this is a comparison, even one that could not be parsed."""
        return self.kind == TokenKind.RELATION or (
            self.kind == TokenKind.OTHER and bool(set(self.text) & set("<≤=≠≥>∈"))
        )


@dataclass(frozen=True, eq=False)
class Sentence:
    """Holds a sentence as it is shown to the user, and its tokens."""

    text: str
    tokens: tuple[Token, ...]
    starts_line: bool = True

    @property
    def names(self) -> list[Name]:
        return [name for token in self.tokens for name in token.names]

    @property
    def is_item(self) -> bool:
        """Tell whether this reads like an item of a list, which has lost its bullet."""
        return not self.text[:1].isupper() or len(self.tokens) < _SHORT_SENTENCE

    @property
    def is_chinese(self) -> bool:
        return bool(_CHINESE.search(self.text))


@lru_cache(maxsize=1024)
def with_formulas(line: str) -> str:
    """Mark the formulas and literals that the markup did not, and put all of them in plain signs."""
    is_chinese = bool(_CHINESE.search(line))
    line = re.sub(r"(?<![`!-~])(`{2,3})([^`]+)\1", r"`\2`", line)
    pieces = _PIECES.split(re.sub(_QUOTED, lambda found: found[1] or f"`{found[2]}`", line))
    pieces[::2] = [mark_formulas(plain_characters(text), is_chinese=is_chinese) for text in pieces[::2]]
    plain = _PIECES.sub(
        lambda found: found[0] if found[0][0] == "`" else f"${plain_formula(found[0][1:-1])}$",
        "".join(pieces),
    )
    return re.sub(r"\$\$|(?<=[≤<])\$ +\$", "", plain)


def sentences_of(lines: Iterable[str]) -> list[Sentence]:
    """Split the lines, after joining those that were only wrapped."""
    joined: list[str] = []
    for line in lines:
        if joined and _is_wrapped(joined[-1], line):
            joined[-1] += " " + line
        else:
            joined.append(line)
    mended = (
        _EARLY_STOP.sub("，", _ABBREVIATIONS.sub("that is", line.replace("．", "。"))) for line in joined
    )
    return [sentence for line in mended for sentence in _split(with_formulas(line))]


def _is_wrapped(line: str, following: str) -> bool:
    if line.count("(") > line.count(")") and following.count("(") < following.count(")"):
        return True
    if re.search(r"^(?=.{35})[^$]*[\u4e00-\u9fff，]$", line) and not re.match(
        r"\*?第|接下来|对于", following
    ):
        return True
    is_open = re.search(r"[a-z,]$|^(?=.{60}).*[^.:;。：；]$", line)
    return bool(is_open and re.match(r"[a-z]{2}|\(", following)) or bool(
        re.search(r"^(?=.{50}).* [a-z]+$", line) and not re.match("[A-Z][a-z]", following)
    )


def _split(line: str) -> Iterator[Sentence]:
    tokens: list[Token] = []
    text, depth, is_first = "", 0, True
    for piece in [*re.findall(r"`[^`]+`|\$[^$]+\$|[^`$.。!?()]+|\.(?!\S)|\.+(?=[$`])|\.+\S?|.", line), ""]:
        text += piece.strip("$")
        depth = max(0, depth + (piece == "(") - (piece == ")"))
        if piece and (depth or piece not in ".。!?"):
            tokens += _tokens(piece)
        elif tokens:
            yield Sentence(" ".join(text.split()), _with_lists(tokens), is_first)
            tokens, text, is_first = [], "", False


def _tokens(piece: str) -> Iterator[Token]:
    if piece.lower().startswith("`subtask"):  # set in typewriter letters for its looks
        yield Token(TokenKind.WORD, "subtask")
    elif piece.startswith(("`", "$")) and (bits := _TYPE_BITS.get(piece.strip("`$ "))):
        yield from _formula_tokens(f"[-2^{{{bits}}},2^{{{bits}}}-1]")
    elif len(piece) > 2 and piece[0] == piece[-1] == "`":
        yield Token(TokenKind.LITERAL, piece[1:-1].strip())
    elif len(piece) > 2 and piece[0] == "$":
        yield from _formula_tokens(piece[1:-1].strip())
    else:
        yield from (
            Token(TokenKind.WORD, word) for word in _WORDS.findall(piece.lower().replace(" - ", " — "))
        )


def _formula_tokens(text: str) -> Iterator[Token]:
    """A formula may hold words, punctuation and remarks in brackets, as in `n (n < 9)`."""
    if re.fullmatch("`[^`]+`", text):
        yield from _tokens(text)
    elif (named := re.fullmatch(rf"([^<≤=≠≥>∈]+?){_NEXT_CHAIN}(.*)", text)) and parse_formula(named[1]):
        yield from (*_formula_tokens(named[1]), *_tokens(named[2]), *_formula_tokens(named[3].strip()))
    elif chains := parse_formula(text):
        yield Token(_kind(chains), text, chains)
    elif sign := re.fullmatch(r"([≤<∈])([^≤<∈]+)", text):  # its subject is in words
        yield from (*_tokens(sign[1]), *_formula_tokens(sign[2].strip()))
    elif sign := re.fullmatch(r"([-\d{}^*. ]+)([≤<])", text):
        yield from (*_formula_tokens(sign[1].strip()), *_tokens(sign[2]))
    elif parts := _separated(text):
        for number, part in enumerate(parts):
            yield from _tokens(part) if number % 2 else _formula_tokens(part.strip())
    elif text:
        yield Token(TokenKind.OTHER, text)


def _separated(text: str) -> list[str] | None:
    """Return formulas at the even places, and what separates them at the odd ones."""
    inner = r"(?:[^()]|\((?:[^()]|\([^()]*\))*\))*"
    if remark := re.fullmatch(rf"(.*?)(\()({inner}[<≤=≠≥>∈]{inner})(\))(.*)", text):
        return list(remark.groups())
    parts = re.split(
        r"([;:∀⇒\u4e00-\u9fff、。]+|^[,.()]|,(?=\s*\d+\s*%$)|[,.(%]$|\b(?:and|or|if|for)\b|(?i:subtask))",
        text,
    )
    if len(parts) == 1:
        parts = re.split(_NEXT_CHAIN, text)
    if len(parts) == 1 and text.count("(") != text.count(")"):
        parts = re.split(r"(\))$" if text.endswith(")") else r"([()])", text)
    return parts if len(parts) > 1 else None


def _kind(chains: tuple[Chain, ...]) -> TokenKind:
    first = chains[0]
    terms = Token(TokenKind.OTHER, "", chains).terms
    are_names = all(isinstance(term, Name) or term == DOTS for term in terms)
    if first.relations:
        defines_list = len(chains) == 1 and first.relations == "=" and are_names and DOTS in terms
        return TokenKind.NAMES if defines_list else TokenKind.RELATION
    if len(terms) > 1 or terms == (DOTS,):
        return TokenKind.NAMES if are_names else TokenKind.TERM
    return (
        TokenKind.NAME
        if are_names
        else TokenKind.NUMBER
        if isinstance(terms[0], Fraction)
        else TokenKind.TERM
    )


def _with_lists(tokens: list[Token]) -> tuple[Token, ...]:
    """Join names that stand apart, as in "$a_1$, ..., and $a_n$", to one list."""
    joined: list[Token] = []
    for token in tokens:
        start = len(joined)
        while start and joined[start - 1].text in _JOINERS:
            start -= 1
        last = joined[start - 1] if start else None
        if (
            last
            and _is_list_part(last)
            and _is_list_part(token)
            and (start < len(joined) or DOTS in (last.terms[-1], token.terms[0]))
        ):
            chain = Chain((last.terms + token.terms,), "")
            joined[start - 1 :] = [Token(TokenKind.NAMES, f"{last.text}, {token.text}", (chain,))]
        elif (
            last
            and last.kind == TokenKind.RELATION
            and (token.kind == TokenKind.RELATION or (token.kind == TokenKind.NAME and _is_open_below(last)))
            and joined[-1].text == ","
            and _is_one_chain(last, token)
        ):
            joined[start - 1 :] = _formula_tokens(f"{last.text}, {token.text}")
        elif (
            last and token.kind == TokenKind.LITERAL and start == len(joined) and last.text[-1:] in ("=", "≠")
        ):
            joined[-1:] = _formula_tokens(f"{last.text}`{token.text}`")
        else:
            joined.append(token)
    return tuple(joined)


def _is_open_below(token: Token) -> bool:
    """Tell whether the formula is like "1 ≤ a", which more names and an upper bound may follow."""
    return bool(re.fullmatch(r"-?\d+\s*[<≤][^<≤]+", token.text))


def _is_one_chain(one: Token, two: Token) -> bool:
    """Tell whether two formulas are halves of one, as in "$1 ≤ n$, $m ≤ 9$"."""
    return 0 < len(parse_formula(f"{one.text}, {two.text}")) < len(one.chains) + len(two.chains)


def _is_list_part(token: Token) -> bool:
    return (
        token.kind in (TokenKind.NAME, TokenKind.NAMES)
        and not token.text.startswith("(")
        and "=" not in token.text
    )
