"""Read the letters or the options that a sentence lists."""

import re
import string
from collections.abc import Mapping, Sequence

from duipai.statements.sentences import Token, TokenKind
from duipai.statements.terms import spelling

_LETTER_WORDS = {
    string.ascii_lowercase: ("lowercase", "lower", "small", "小"),
    string.ascii_uppercase: ("uppercase", "upper", "capital", "大"),
    string.digits: ("digit", "digits", "数"),
    string.digits + string.ascii_letters + string.punctuation: ("见",),
}
_NUMBER_WORDS = {"zero": "0", "zeros": "0", "zeroes": "0", "one": "1", "ones": "1"}


def _letters_from(first: str, last: str) -> str:
    return "".join(map(chr, range(ord(first), ord(last) + 1)))


def letters_told(slots: Mapping[str, Sequence[Token]]) -> str:
    """Return the letters that a phrase gives in its slot "digits" or "set"."""
    return slots["digits"][0].text if "digits" in slots else "".join(members_in(slots["set"]))


def members_in(tokens: Sequence[Token]) -> list[str]:
    """Return the literals of a list such as "`a`, `b` (a wall) or digits". A class of letters is one item."""
    members: list[str] = []
    words: set[str] = set()
    depth, before = 0, ""
    for token in tokens:
        depth += (token.text == "(" and token.kind == TokenKind.WORD) - (
            token.text == ")" and token.kind == TokenKind.WORD
        )
        if depth:
            continue
        if token.kind != TokenKind.WORD and before in ("to", "through", "到", "至"):
            members.append(_letters_from(members.pop()[0], token.text[0]))
        elif token.kind == TokenKind.TERM:
            members += map(spelling, token.terms)
        elif token.kind == TokenKind.LITERAL and re.fullmatch(r"\w ?[-~] ?\w", token.text):
            members.append(_letters_from(token.text[0], token.text[-1]))
        elif token.kind == TokenKind.LITERAL and re.fullmatch(r"\S(, ?\S){2,}", token.text):
            members += token.text.replace(" ", "")[::2]
        elif token.kind != TokenKind.WORD or token.text in _NUMBER_WORDS:
            members.append(_NUMBER_WORDS[token.text] if token.kind == TokenKind.WORD else token.text)
            words -= (
                set(_LETTER_WORDS[string.digits]) if before in ("digit", "digits", "from", "字") else set()
            )  # as in "the digits 0 and 1"
        else:
            words.add(token.text)
        before = token.text
    classes = [letters for letters, names in _LETTER_WORDS.items() if words & set(names)]
    if not classes and words & {"english", "latin", "英"}:
        classes = [string.ascii_letters]
    return members + classes
