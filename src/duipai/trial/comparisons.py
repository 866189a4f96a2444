"""The built-in comparisons of an output with its answer: ours, and those of other judges."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import BinaryIO

from duipai.data import Data, open_data
from duipai.errors import ConfigError, suggest
from duipai.i18n import _
from duipai.trial.difference import BOM, Difference
from duipai.trial.scanning import BLOCK_BYTES, Cursor, first_unequal, pieces_of, resume_offset
from duipai.trial.spacing import Spacing, Units, units_of
from duipai.trial.tolerance import Tolerance


@dataclass(frozen=True)
class Comparison:
    name: str = field(compare=False)  # as shown to the user
    spacing: Spacing
    tolerance: Tolerance | None = None
    ignore_case: bool = False
    any_order: bool = False  # of the tokens

    def first_difference(self, expected: Data, actual: Data) -> Difference | None:
        if expected == actual or self._small_and_alike(expected, actual):
            return None
        with open_data(expected) as expected_stream, open_data(actual) as actual_stream:
            start = resume_offset(expected_stream, actual_stream, self._by_token)
            if start is None:
                return None
            if self.any_order and self._tally(expected_stream, start) == self._tally(actual_stream, start):
                return None
            wanted, found = self._cursor(expected_stream, start), self._cursor(actual_stream, start)
            if self._advance_while_agreeing(wanted, found):
                return None
            return Difference.at(expected, actual, *self._offsets_to_show(wanted, found))

    @property
    def _by_token(self) -> bool:
        return self.tolerance is not None or self.spacing in (Spacing.TOKENS, Spacing.TOKENS_BY_LINE)

    def _units(self, piece: bytes, last: bool) -> Units:
        return units_of(piece, self.spacing, by_token=self._by_token, last=last)

    def _small_and_alike(self, expected: Data, actual: Data) -> bool:
        """The usual case in a search, settled without opening streams."""
        return (
            isinstance(expected, bytes)
            and isinstance(actual, bytes)
            and len(expected) + len(actual) < BLOCK_BYTES
            and self._units(expected, True) == self._units(actual, True)
        )

    def _cursor(self, stream: BinaryIO, start: int) -> Cursor:
        start = stream.seek(start or self._skip_opening(stream))
        pieces = pieces_of(stream, self._by_token)
        if self.ignore_case:
            pieces = ((piece.lower(), last) for piece, last in pieces)
        return Cursor(pieces, start, self._units)

    def _skip_opening(self, stream: BinaryIO) -> int:
        stream.seek(0)
        start = len(BOM) if self.spacing is not Spacing.EXACT and stream.read(len(BOM)) == BOM else 0
        if self.spacing is Spacing.TRIMMED_LINES:
            stream.seek(start)
            opening, _last = next(pieces_of(stream, by_token=False))
            start += len(opening) - len(opening.lstrip())
        return start

    def _advance_while_agreeing(self, wanted: Cursor, found: Cursor) -> bool:
        """Leave both cursors at the first mismatch, and tell whether there was none."""
        while size := min(wanted.available(), found.available()):
            mismatch = self._first_mismatch(wanted.peek(size), found.peek(size))
            wanted.skip(size if mismatch is None else mismatch)
            found.skip(size if mismatch is None else mismatch)
            if mismatch is not None:
                return False
        return not (wanted.available() or found.available())

    def _first_mismatch(self, expected: Units, actual: Units) -> int | None:
        if expected == actual:
            return None
        if self.tolerance and isinstance(expected, list) and isinstance(actual, list):
            return self.tolerance.first_mismatch(expected, actual)
        return first_unequal(expected, actual)

    def _offsets_to_show(self, wanted: Cursor, found: Cursor) -> tuple[int, int]:
        """Where one text merely goes on, show what it goes on with, and not the line end before that."""
        if self.spacing not in (Spacing.EXACT, Spacing.ANY_LINE_END):
            if not found.available() and (self.spacing is Spacing.TOKENS or wanted.skip_line_end()):
                return wanted.offset(), found.end_offset()
            if not wanted.available() and (self.spacing is Spacing.TOKENS or found.skip_line_end()):
                return wanted.end_offset(), found.offset()
        return wanted.offset(), found.offset()

    def _tally(self, stream: BinaryIO, start: int) -> Counter[bytes]:
        stream.seek(start or self._skip_opening(stream))
        return Counter(token for piece, _last in pieces_of(stream, by_token=True) for token in piece.split())


LINES = Comparison("lines", Spacing.LINES)  # also the rule of NOI and Luogu
TOKENS = Comparison("tokens", Spacing.TOKENS)
EXACT = Comparison("exact", Spacing.EXACT)

HYDRO_DEFAULT = Comparison("Hydro default", Spacing.HYDRO_LINES)
HYDRO_STRICT = Comparison("Hydro strict", Spacing.OPTIONAL_FINAL_NEWLINE)
TIMUS_TOKEN = Comparison("#TOKEN", Spacing.TOKENS)
TIMUS_CHAR = Comparison("#CHAR", Spacing.ANY_LINE_END)
OJ = Comparison("oj", Spacing.ANY_LINE_END)
CPH = Comparison("CPH", Spacing.TRIMMED_LINES)
LEMON_LINES = Comparison("LemonLime line by line", Spacing.OPTIONAL_FINAL_EMPTY_LINES)  # mode 0
LEMON_TOKENS = Comparison("LemonLime ignoring spaces", Spacing.TOKENS_BY_LINE)  # mode 1

# testlib accepts only the plain spelling of an integer, so its integer checkers compare text.
STOCK_CHECKERS = {
    comparison.name: comparison
    for comparison in (
        *(Comparison(name, Spacing.TOKENS) for name in ("wcmp", "ncmp", "icmp", "hcmp")),
        *(Comparison(name, Spacing.TOKENS, ignore_case=True) for name in ("yesno", "nyesno")),
        *(Comparison(name, Spacing.TOKENS, Tolerance(1.5e-6)) for name in ("rcmp", "acmp")),
        Comparison("rncmp", Spacing.TOKENS, Tolerance(1.5e-5)),
        Comparison("dcmp", Spacing.TOKENS, Tolerance(1e-6, 1e-6)),
        Comparison("rcmp4", Spacing.TOKENS, Tolerance(1e-4, 1e-4)),
        Comparison("rcmp6", Spacing.TOKENS, Tolerance(1e-6, 1e-6)),
        Comparison("rcmp9", Spacing.TOKENS, Tolerance(1e-9, 1e-9)),
        Comparison("uncmp", Spacing.TOKENS, any_order=True),
        Comparison("lcmp", Spacing.TOKENS_BY_LINE),
        Comparison("fcmp", Spacing.OPTIONAL_FINAL_EMPTY_LINES),
    )
}
_BY_NAME = {"lines": LINES, "tokens": TOKENS, "exact": EXACT} | STOCK_CHECKERS


def parse_comparison(text: str) -> Comparison | None:
    """The comparison with this name, or None if the text may name a program."""
    name = text.strip().lower()
    if name == "float" or name.startswith("float:"):
        return _float_comparison("1e-6" if name == "float" else name.removeprefix("float:").strip())
    if name.startswith("std::"):
        return STOCK_CHECKERS.get(name.removeprefix("std::").removesuffix(".cpp"))
    return _BY_NAME.get(name)


def timus_float(digits: int) -> Comparison:
    return Comparison(f"#FLOAT {digits}", Spacing.TOKENS, Tolerance(float(f"1.1e{-digits}")))


def lemon_reals(precision: int) -> Comparison:
    """LemonLime's mode 3."""
    error = float(f"1e{-precision}")
    return Comparison(f"LemonLime reals 1e{-precision}", Spacing.TOKENS, Tolerance(error, error))


def kattis_default(flags: Sequence[str] = ()) -> Comparison:
    """Kattis' default output validator with these arguments."""
    switches = {"case_sensitive": False, "space_change_sensitive": False}
    errors: dict[str, float | None] = dict.fromkeys(
        ("float_tolerance", "float_absolute_tolerance", "float_relative_tolerance")
    )
    words = iter(flags)
    for flag in words:
        if flag in switches:
            switches[flag] = True
        elif flag in errors:
            errors[flag] = _tolerance_in(next(words, ""), below=math.inf)
        else:
            message = _("The default output validator has no flag {flag}.").format(flag=flag)
            raise ConfigError(message, suggest(flag, [*switches, *errors]))
    either, absolute, relative = errors.values()
    tolerant = any(error is not None for error in errors.values())
    return Comparison(
        " ".join(["Kattis default", *flags]),
        Spacing.ANY_LINE_END if switches["space_change_sensitive"] else Spacing.TOKENS,
        Tolerance(absolute or either or 0.0, relative or either or 0.0) if tolerant else None,
        ignore_case=not switches["case_sensitive"],
    )


def _float_comparison(text: str) -> Comparison:
    # A relative error of 1 would accept 0 for every answer.
    error = _tolerance_in(text, below=1)
    return Comparison(f"float:{text}", Spacing.TOKENS, Tolerance(error, error, exact_integers=True))


def _tolerance_in(text: str, below: float) -> float:
    try:
        error = float(text)
    except ValueError:
        error = math.nan
    if not 0 <= error < below:
        raise ConfigError(
            _('"{text}" cannot be used as a tolerance.').format(text=text),
            _("Give the largest error to accept as a small number, such as 1e-6."),
        )
    return error
