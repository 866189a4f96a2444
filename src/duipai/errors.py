"""Defines the faults of the set-up. A wrong solution is a result, never one of these."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from duipai.i18n import _, in_a_list


class DuipaiError(Exception):
    """Describes a fault that the user can mend: what is wrong, the evidence, and the next step."""

    def __init__(self, message: str, hint: str = "", evidence: str = "") -> None:
        super().__init__(message, hint, evidence)
        self.message = message
        self.hint = hint
        self.evidence = evidence

    def __str__(self) -> str:
        return "\n".join(part for part in (self.message, self.evidence, self.hint) if part)


class ConfigError(DuipaiError):
    """An option, a settings file, a shape or a package cannot be used as written."""


class AmbiguityError(ConfigError):
    """The programs could be meant in several ways. Each choice is the options that select it."""

    def __init__(self, *texts: str, choices: Sequence[Mapping[str, str]] = (), folder: Path = Path()) -> None:
        super().__init__(*texts)
        self.choices = choices  # the likeliest first
        self.folder = folder  # from which their paths count


class CompileError(DuipaiError):
    """The compiler ran and rejected a source."""


class BrokenProgramError(DuipaiError):
    """A program that has to be trusted (any but the solution) misbehaved."""


def suggest(word: str, choices: Iterable[str]) -> str:
    """Return the hint for a misspelt word: the nearest choice, or else all of them."""
    known = list(dict.fromkeys(choices))
    return did_you_mean(word, known) or _("Choose from: {choices}.").format(choices=in_a_list(known))


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """Return a hint that names the nearest choice, or nothing if none is near."""
    import difflib

    by_folded = {choice.casefold(): choice for choice in choices}
    nearest = difflib.get_close_matches(word.casefold(), by_folded, n=1)
    return _("Did you mean {choice}?").format(choice=by_folded[nearest[0]]) if nearest else ""
