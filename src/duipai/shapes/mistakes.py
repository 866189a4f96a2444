"""A fault in a shape, tied to its line and column."""

from duipai.errors import ConfigError
from duipai.i18n import _
from duipai.shapes.model import Place


class Mistake(Exception):
    def __init__(self, message: str, place: Place, hint: str = "") -> None:
        super().__init__(message, place, hint)
        self.message = message
        self.place = place
        self.hint = hint

    def as_error(self, source: str, text: str = "") -> ConfigError:
        """The error for the user; given the shape's text, it points at the spot."""
        line, column = self.place
        shown = "".join(text.split("\n")[line - 1 : line])
        shown = "".join(letter if letter.isprintable() else " " for letter in shown)
        message = _("{source}, line {line}, column {column}: {problem}")
        return ConfigError(
            message.format(source=source, line=line, column=column, problem=self.message),
            self.hint,
            shown and f"{shown}\n{'^':>{column}}",
        )
