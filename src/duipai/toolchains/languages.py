"""Loads the table of languages, with the user's changes on top."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import MISSING, dataclass, field, fields
from functools import cache
from pathlib import Path
from typing import Any

from duipai.errors import ConfigError, suggest
from duipai.i18n import _
from duipai.toolchains.program import Runtime

_PLACEHOLDER = re.compile(r"\{(\w+)\}")
_BUILD_PLACEHOLDERS = (
    "tool", "flags", "source", "sources", "in_place", "original", "program", "folder", "main",
    "inside", "host", "separator",
)  # fmt: skip
_RUN_PLACEHOLDERS = (*_BUILD_PLACEHOLDERS, "memory", "stack", "seed")


@dataclass(frozen=True)
class Language:
    """Holds an entry of languages.toml. docs/reference/languages.md explains each key."""

    name: str
    suffixes: Sequence[str]
    tools: Sequence[str]
    run: Sequence[str]
    build: Sequence[str] = ()
    host: Sequence[str] = ()
    flags: Sequence[str] = ()
    standard_option: str = "-std"
    standards: Sequence[str] = ()
    environment: Mapping[str, str] = field(default_factory=dict)
    runtime: str = Runtime.OTHER
    dialect: str = ""
    imports: str = ""
    rewrites: Sequence[Sequence[str]] = ()
    appendix: str = ""
    example: str = ""
    install: Mapping[str, str] = field(default_factory=dict)


def load_languages(overrides: Mapping[str, Mapping[str, Any]] | None = None) -> dict[str, Language]:
    """Return the languages by suffix. An override replaces single keys, or adds a language."""
    overrides = overrides or {}
    tables = {name: dict(table) for name, table in _built_in().items()}
    for name, table in overrides.items():
        # Moved to the end, so that a suffix which two languages claim goes to the user's.
        tables[name] = tables.pop(name, {}) | dict(table)
        _check(name, tables[name])
    languages = [Language(name, **table) for name, table in tables.items()]
    return {suffix.lower(): language for language in languages for suffix in language.suffixes}


def fill(template: Sequence[str], values: Mapping[str, str], **lists: Sequence[str]) -> list[str]:
    """Return the command with its placeholders replaced. Those without a value are left for later.

    A word that is the placeholder of one of the `lists` becomes all of its words.
    """
    command: list[str] = []
    for word in template:
        if (whole := _PLACEHOLDER.fullmatch(word)) and whole[1] in lists:
            command += lists[whole[1]]
        else:
            command.append(_PLACEHOLDER.sub(lambda found: values.get(found[1], found[0]), word))
    return command


@cache
def _built_in() -> dict[str, dict[str, Any]]:
    return tomllib.loads(Path(__file__).with_name("languages.toml").read_text(encoding="utf-8"))


def _check(language: str, table: Mapping[str, Any]) -> None:
    known = {entry.name: entry for entry in fields(Language)[1:]}
    for key, entry in known.items():
        if key not in table and entry.default is MISSING and entry.default_factory is MISSING:
            raise ConfigError(
                _("The language {language} needs the key {key}.").format(language=language, key=key),
                _("Add it under [languages.{language}] in duipai.toml.").format(language=language),
            )
    for key, value in table.items():
        place = f"languages.{language}.{key}"
        if key not in known:
            raise ConfigError(_("There is no setting {key}.").format(key=place), suggest(key, known))
        example = next(builtin[key] for builtin in _built_in().values() if key in builtin)
        if not _is_like(value, example):
            raise ConfigError(
                _("The setting {key} has the wrong type.").format(key=place),
                _("Write it like this: {example}").format(example=repr(example)),
            )
        if key in ("build", "host", "run"):
            _check_placeholders(place, value, _RUN_PLACEHOLDERS if key == "run" else _BUILD_PLACEHOLDERS)
    if table.get("runtime", Runtime.OTHER) not in list(Runtime):
        message = _("There is no runtime {name}.").format(name=table["runtime"])
        raise ConfigError(message, suggest(table["runtime"], Runtime))
    try:
        for pattern, replacement in [(table.get("imports", ""), ""), *table.get("rewrites", ())]:
            re.sub(pattern, replacement, "")
    except (re.error, ValueError) as error:
        message = _("The language {language} has a pattern that cannot be used.").format(language=language)
        raise ConfigError(message, _("Mend its imports or rewrites in duipai.toml."), str(error)) from None


def _check_placeholders(place: str, command: Sequence[str], allowed: Sequence[str]) -> None:
    for name in _PLACEHOLDER.findall(" ".join(command)):
        if name not in allowed:
            message = _("The setting {key} uses the unknown placeholder {name}.").format(key=place, name=name)
            raise ConfigError(message, suggest(name, allowed))


def _is_like(value: object, example: object) -> bool:
    if isinstance(example, list):
        return isinstance(value, list) and all(_is_like(item, example[0]) for item in value)
    if isinstance(example, dict):
        return isinstance(value, dict) and all(isinstance(item, str) for item in value.values())
    return isinstance(value, str)
