"""Reads the values of a package's configuration, keeping the file and line for an error to point at."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from duipai.errors import ConfigError, suggest
from duipai.folders import Folder, is_inside
from duipai.i18n import _
from duipai.text import decode, listed

MOST_CONFIG_BYTES = 16 << 20
_LARGEST_NUMBER = 1e15


def read_config(path: Path) -> str:
    """Return the text of a configuration file, and refuse one that is too large to be that."""
    if path.stat().st_size > MOST_CONFIG_BYTES:
        raise ConfigError(
            _("{file} is larger than {most} MiB.").format(file=path.name, most=MOST_CONFIG_BYTES >> 20),
            _("Check that it is the right file."),
        )
    return decode(path.read_bytes())


@dataclass(frozen=True)
class Setting:
    """Holds the text of one setting, with methods that read it as a number, a choice or a file."""

    file: str
    line: int
    key: str
    text: str

    def placed(self, message: str) -> str:
        return f"{self.file}:{self.line}: {message}"

    def error(self, message: str, hint: str = "") -> ConfigError:
        return ConfigError(self.placed(message), hint)

    def invalid(self, hint: str) -> ConfigError:
        message = _('{key} cannot be "{value}".').format(key=self.key, value=self.text[:80])
        return self.error(message, hint)

    def unknown_key(self, known: Collection[str]) -> ConfigError:
        return self.error(
            _("There is no key {key}.").format(key=self.key[:80]), suggest(self.key[:80], known)
        )

    def number(self, least: float = 0, most: float = _LARGEST_NUMBER) -> float:
        try:
            number = float(self.text)
        except ValueError:
            number = math.nan
        if not least <= number <= most:
            raise self.invalid(_("Give a number from {least:g} to {most:g}.").format(least=least, most=most))
        return number

    def positive(self) -> float:
        return self.number(least=0.001)

    def integer(self, least: float = 0, most: float = _LARGEST_NUMBER) -> int:
        number = self.number(least, most)
        if not number.is_integer():
            raise self.invalid(_("Give a whole number."))
        return int(number)

    def choice[T](self, choices: Mapping[str, T]) -> T:
        for word, meaning in choices.items():
            if word.casefold() == self.text.casefold():
                return meaning
        raise self.invalid(suggest(self.text[:80], choices))

    def file_name(self) -> str:
        """Read it as the name of a file in a program's working folder."""
        if not self.text.strip(".") or not self.text.isprintable() or set(self.text) & set("/\\:"):
            raise self.invalid(_("Give a file name without a folder."))
        return self.text

    def file_in(self, folder: Folder) -> Path:
        path = folder.file(self.text)
        if not is_inside(folder.resolve(self.text), folder.path):
            raise self.invalid(_("A package can only use files in its own folder."))
        if path is None:
            raise self.error(
                _("The file {name} is missing.").format(name=self.text[:200]),
                _("Add the file, or correct its name."),
            )
        return path


def several_problems(place: Path, names: Sequence[str]) -> ConfigError:
    """Make the error that asks which problem is meant."""
    return ConfigError(
        _("{folder} holds several problems: {names}.").format(folder=place.name, names=listed(names)),
        _("Give the folder of one, or name the solution after it."),
    )


def no_limits_note(judge: str) -> str:
    message = _("{judge} keeps the limits on its site. Give them with --time-limit and --memory-limit.")
    return message.format(judge=judge)


def unsupported(kind: str) -> ConfigError:
    """Make the error that refuses a feature of a package by its name."""
    return ConfigError(
        _("This kind of problem is not judged here: {kind}.").format(kind=kind),
        _("Judge it with the tools of its own judge, or remove that feature from a copy of the package."),
    )
