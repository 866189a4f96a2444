"""Text as people save it, and as it is safe to show."""


def decode(saved: bytes) -> str:
    """The text in UTF-8, UTF-16, GBK or the Russian Windows code page, without its BOM."""
    import charset_normalizer

    encodings = ["utf_8", "utf_16", "gb18030", "cp1251", "latin_1"]
    readings = charset_normalizer.from_bytes(saved, cp_isolation=encodings, threshold=float("inf"))
    # Valid UTF-8 is no accident, even where a few Chinese words would score better as Cyrillic.
    return str(next((it for it in readings if "utf_8" in it.could_be_from_charset), readings.best()))


def printable(text: bytes) -> str:
    """Bytes from a user's program as text that is safe in a terminal. Line feeds are kept."""
    return "".join(map(escaped, text.decode("utf-8", "surrogateescape")))


def escaped(character: str) -> str:
    if character.isprintable() or character == "\n":
        return character
    if "\udc80" <= character <= "\udcff":  # a byte that is not UTF-8
        return f"\\x{ord(character) - 0xDC00:02x}"
    return ascii(character)[1:-1]


def listed(names: list[str], most: int = 8) -> str:
    return ", ".join(names[:most]) + (f" (+{len(names) - most})" if len(names) > most else "")
