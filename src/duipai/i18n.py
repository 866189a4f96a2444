"""Holds the message catalogue.

Mark a whole sentence, then fill it: `_("{name} crashed").format(name=name)`.
"""

import gettext
from collections.abc import Iterable
from pathlib import Path

_catalogue = gettext.NullTranslations()
_language = "en"


def set_language(language: str) -> None:
    """Use this language ("en" or "zh") for every message made from now on."""
    global _catalogue, _language
    _language = language
    _catalogue = gettext.translation("duipai", Path(__file__).with_name("locale"), [language], fallback=True)


def chosen_language() -> str:
    return _language


def _(message: str) -> str:
    return _catalogue.gettext(message)


def ngettext(singular: str, plural: str, count: int) -> str:
    return _catalogue.ngettext(singular, plural, count)


def with_commas(phrases: Iterable[str]) -> str:
    """Join phrases in the user's language."""
    return _(", ").join(phrases)


def in_a_list(names: Iterable[str]) -> str:
    """Join names or single words, for which Chinese has a comma of its own."""
    return ("、" if _language == "zh" else ", ").join(names)


def said_of(name: str, message: str) -> str:
    """Put the name of a file, a test or a task before what is said of it."""
    return _("{name}: {message}").format(name=name, message=message)


def in_a_row(*sentences: str) -> str:
    """Join sentences in the user's language. Chinese has no space after a full stop."""
    return ("" if _language == "zh" else " ").join(filter(None, sentences))
