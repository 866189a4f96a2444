"""Builds the parser of a grammar, and keeps its tables in the cache, since they are slow to compute."""

from contextlib import suppress
from typing import Any

from lark import Lark

from duipai.toolchains.cache import key_of, place_for


def parser_for(grammar: str, **options: Any) -> Lark:
    """Return an LALR parser. Lark computes the tables again if the saved ones are missing or damaged."""
    folder = place_for("grammars", key_of(grammar))
    with suppress(OSError):
        folder.mkdir(0o700, parents=True, exist_ok=True)
    return Lark(grammar, parser="lalr", cache=str(folder / "tables"), **options)
