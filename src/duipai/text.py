"""Text from files as people save them."""


def decode(saved: bytes) -> str:
    """The text in UTF-8, UTF-16, GBK or the Russian Windows code page, without its BOM."""
    import charset_normalizer

    encodings = ["utf_8", "utf_16", "gb18030", "cp1251", "latin_1"]
    readings = charset_normalizer.from_bytes(saved, cp_isolation=encodings, threshold=float("inf"))
    # Valid UTF-8 is no accident, even where a few Chinese words would score better as Cyrillic.
    return str(next((it for it in readings if "utf_8" in it.could_be_from_charset), readings.best()))
