"""A fault in a shape, tied to its line and column."""

from duipai.errors import ConfigError
from duipai.i18n import _
from duipai.shapes.model import LENGTH, Field, Place, Where
from duipai.shapes.write import format_expression


class Mistake(Exception):
    def __init__(self, message: str, place: Place, hint: str = "") -> None:
        super().__init__(message, place, hint)
        self.message = message
        self.place = place
        self.hint = hint

    def as_error(self, source: str, text: str = "") -> ConfigError:
        """Return the error for the user; given the shape's text, it points at the spot."""
        line, column = self.place
        shown = "".join(text.split("\n")[line - 1 : line])
        shown = "".join(letter if letter.isprintable() else " " for letter in shown)
        message = f"{source}:{line}:{column}: {self.message}"
        return ConfigError(message, self.hint, shown and f"{shown}\n{'^':>{column}}")


class TooLarge(Mistake):
    """The input would not fit in memory."""


class Unfit(Exception):
    """The values drawn so far leave no way to meet a rule, or a bound of the name."""

    def __init__(self, cause: Where | Field, *, is_arithmetic: bool = False) -> None:
        self.cause = cause
        self.is_arithmetic = is_arithmetic

    def as_mistake(self) -> Mistake:
        if isinstance(self.cause, Where):
            rule = format_expression(self.cause.condition)
            message = _("No input was found that obeys {rule}.").format(rule=rule)
        elif self.is_arithmetic:
            message = _("A bound divides by zero or is too large to work out.")
        elif self.cause.name.startswith(LENGTH):
            message = _("No length lies within these bounds.")
        else:
            message = _("No value of {name} lies within its bounds.").format(name=self.cause.name)
        return Mistake(message, self.cause.place, _("Check the bounds and the rules that lead up to it."))
