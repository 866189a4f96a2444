"""Reads text as people save it, and makes it safe to show."""

import codecs
import re
from collections.abc import Sequence
from contextlib import suppress

from duipai.i18n import _, in_a_list

UTF16_BOMS = (codecs.BOM_LE, codecs.BOM_BE)
_ENCODINGS = ["utf_8", "utf_16", "gb18030", "cp1251", "latin_1"]


def decode(saved: bytes) -> str:
    """Return the text in the encoding that it declares, or else in the first that fits, without its BOM."""
    if not re.search(rb"(?i)coding|charset", saved):  # it declares nothing, and so needs no library
        with suppress(UnicodeDecodeError):
            return saved.decode("utf-8-sig")
    from charset_normalizer import from_bytes

    # With nothing to rate, only validity counts. A few words rate better in a wrong encoding too often.
    return str(
        from_bytes(saved, steps=1, chunk_size=0, threshold=float("inf"), cp_isolation=_ENCODINGS).best()
    )


def without_bom(saved: bytes) -> bytes:
    """Return the text without a BOM and not in UTF-16, since programs and compilers trip over both."""
    return decode(saved).encode() if saved.startswith(UTF16_BOMS) else saved.removeprefix(codecs.BOM_UTF8)


def printable(text: bytes) -> str:
    """Return bytes from a user's program as text that is safe in a terminal. Line feeds are kept."""
    return "".join(map(escaped, text.decode("utf-8", "surrogateescape")))


def escaped(character: str) -> str:
    if character.isprintable() or character == "\n":
        return character
    if "\udc80" <= character <= "\udcff":  # a byte that is not UTF-8
        return f"\\x{ord(character) - 0xDC00:02x}"
    return ascii(character)[1:-1]


def listed(names: Sequence[str], most: int = 8) -> str:
    """Join the first few names, and say how many more there are."""
    first = in_a_list(names[:most])
    if len(names) <= most:
        return first
    return _("{names} (+{count})").format(names=first, count=len(names) - most)
